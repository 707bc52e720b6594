#include "instrument/tracer/x86_64/decode/decode.h"

#include "instrument/tracer/base/program.h"
#include "instrument/tracer/block/soft_float.h"
#include "instrument/tracer/core/slots.h"
#include "instrument/tracer/linux/restartable.h"
#include "instrument/tracer/x86_64/classify/isa_sets.h"
#include "instrument/tracer/x86_64/cpu/cpu.h"
#include "instrument/tracer/x86_64/decode/address.h"
#include "instrument/tracer/x86_64/decode/memo.h"
#include "instrument/tracer/x86_64/decode/soft_float.h"
#include "instrument/tracer/x86_64/decode/widening.h"

/* What follows a conditional branch is translated before it is known to run. More branches mean
 * fewer jumps in hot code, and more time spent on cold code. */
#define MAX_BRANCHES 6
/* Offsets in a fragment have 16 bits. These bound what an instruction can grow into. */
#define MAX_CODE_BYTES 48000
#define PLAIN_CODE_BYTES 16
#define SPECIAL_CODE_BYTES 512
#define PROBE_CODE_BYTES 176

#define REX_B 1
#define REX_X 2

static const ZydisDecoder *decoder(void)
{
    static ZydisDecoder one;
    gflops_x86_lend_cpu();
    if (!one.stack_width)
        ZydisDecoderInit(&one, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return &one;
}

void gflops_x86_detail(const gflops_step *step, gflops_detail *detail)
{
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(decoder(), step->bytes, step->length,
                                             &detail->instruction, detail->operands)))
        detail->instruction.operand_count = 0;
}

int gflops_x86_general(ZydisRegister reg)
{
    reg = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    return reg >= ZYDIS_REGISTER_RAX && reg <= ZYDIS_REGISTER_R15 ? (int)reg - ZYDIS_REGISTER_RAX
                                                                  : -1;
}

static unsigned bit_of(ZydisRegister reg)
{
    int number = gflops_x86_general(reg);
    return number < 0 ? 0 : 1U << number;
}

unsigned gflops_x86_registers_used(const gflops_detail *detail)
{
    unsigned used = 0;
    for (size_t i = 0; i < detail->instruction.operand_count; i++) {
        const ZydisDecodedOperand *operand = &detail->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            used |= bit_of(operand->reg.value);
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            used |= bit_of(operand->mem.base) | bit_of(operand->mem.index);
    }
    return used;
}

/* Zydis does not list the pointers of every string instruction as written. */
unsigned gflops_x86_registers_written(const gflops_detail *detail)
{
    if (detail->instruction.meta.category == ZYDIS_CATEGORY_STRINGOP)
        return gflops_x86_registers_used(detail);
    unsigned written = 0;
    for (size_t i = 0; i < detail->instruction.operand_count; i++) {
        const ZydisDecodedOperand *operand = &detail->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
            written |= bit_of(operand->reg.value);
    }
    return written;
}

static bool uses_gs(const ZydisDecodedInstruction *in)
{
    const unsigned gs = 5;
    switch (in->mnemonic) {
    case ZYDIS_MNEMONIC_RDGSBASE:
    case ZYDIS_MNEMONIC_WRGSBASE:
    case ZYDIS_MNEMONIC_LGS:
        return true;
    case ZYDIS_MNEMONIC_MOV:
        if (in->opcode == 0x8e && in->raw.modrm.reg == gs)
            return true;
        break;
    case ZYDIS_MNEMONIC_POP:
        if (in->opcode == 0xa9)
            return true;
        break;
    case ZYDIS_MNEMONIC_NOP:
        return false;
    default:
        break;
    }
    return in->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_GS;
}

static gflops_form form_of(const ZydisDecodedInstruction *in)
{
    if (uses_gs(in) || in->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
        return GFLOPS_FORM_FOREIGN;
    bool direct = in->raw.imm[0].is_relative;
    switch (in->mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
        return direct ? GFLOPS_FORM_JUMP : GFLOPS_FORM_INDIRECT_JUMP;
    case ZYDIS_MNEMONIC_CALL:
        return direct ? GFLOPS_FORM_CALL : GFLOPS_FORM_INDIRECT_CALL;
    case ZYDIS_MNEMONIC_RET:
        return GFLOPS_FORM_RETURN;
    case ZYDIS_MNEMONIC_XBEGIN:
        return GFLOPS_FORM_TRANSACTION;
    case ZYDIS_MNEMONIC_SYSCALL:
        return in->length == 2 ? GFLOPS_FORM_SYSCALL : GFLOPS_FORM_FOREIGN;
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_SYSENTER:
    case ZYDIS_MNEMONIC_IRET:
    case ZYDIS_MNEMONIC_IRETD:
    case ZYDIS_MNEMONIC_IRETQ:
    case ZYDIS_MNEMONIC_UIRET:
    case ZYDIS_MNEMONIC_ENCLU:
        return GFLOPS_FORM_FOREIGN;
    default:
        if (!direct)
            return GFLOPS_FORM_PLAIN;
        return (in->opcode & 0xfc) == 0xe0 ? GFLOPS_FORM_SHORT_BRANCH : GFLOPS_FORM_BRANCH;
    }
}

/* By name, since a flag that the manuals call undefined may well be left as it was. */
static bool overwrites_flags(ZydisMnemonic mnemonic)
{
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_CMP:
    case ZYDIS_MNEMONIC_NEG:
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
    case ZYDIS_MNEMONIC_AND:
    case ZYDIS_MNEMONIC_OR:
    case ZYDIS_MNEMONIC_XOR:
    case ZYDIS_MNEMONIC_TEST:
    case ZYDIS_MNEMONIC_COMISS:
    case ZYDIS_MNEMONIC_COMISD:
    case ZYDIS_MNEMONIC_UCOMISS:
    case ZYDIS_MNEMONIC_UCOMISD:
    case ZYDIS_MNEMONIC_VCOMISS:
    case ZYDIS_MNEMONIC_VCOMISD:
    case ZYDIS_MNEMONIC_VUCOMISS:
    case ZYDIS_MNEMONIC_VUCOMISD:
        return true;
    default:
        return false;
    }
}

/* Integers in memory other than the stack may be a device's, which a second load could change. */
static bool only_compares(const ZydisDecodedInstruction *in, bool in_registers)
{
    if (in->mnemonic == ZYDIS_MNEMONIC_CMP || in->mnemonic == ZYDIS_MNEMONIC_TEST)
        return in_registers ||
               (in->raw.modrm.rm == GFLOPS_RSP && !in->raw.rex.B && in->raw.sib.base == GFLOPS_RSP);
    return in->opcode_map == ZYDIS_OPCODE_MAP_0F && overwrites_flags(in->mnemonic);
}

static uint8_t rex_of(const ZydisDecodedInstruction *in)
{
    switch (in->encoding) {
    case ZYDIS_INSTRUCTION_ENCODING_VEX:
        return in->raw.vex.size == 3 && !in->raw.vex.B ? REX_B : 0;
    case ZYDIS_INSTRUCTION_ENCODING_XOP:
        return in->raw.xop.B ? 0 : REX_B;
    case ZYDIS_INSTRUCTION_ENCODING_EVEX:
        return in->raw.evex.B ? 0 : REX_B;
    default:
        return (in->raw.rex.B ? REX_B : 0) | (in->raw.rex.X ? REX_X : 0);
    }
}

/* mov to rsp, but not the one from rbp that ends a function. */
static bool loads_sp(const ZydisDecodedInstruction *in)
{
    if (in->mnemonic != ZYDIS_MNEMONIC_MOV || (in->opcode != 0x89 && in->opcode != 0x8b))
        return false;
    unsigned reg = in->raw.modrm.reg | (unsigned)in->raw.rex.R << 3;
    unsigned rm = in->raw.modrm.mod == 3 ? in->raw.modrm.rm | (unsigned)in->raw.rex.B << 3 : 16;
    return in->opcode == 0x89 ? rm == GFLOPS_RSP && reg != GFLOPS_RBP
                              : reg == GFLOPS_RSP && rm != GFLOPS_RBP;
}

static void describe(gflops_step *step, const ZydisDecodedInstruction *in)
{
    bool has_modrm = in->attributes & ZYDIS_ATTRIB_HAS_MODRM;
    bool in_registers = !has_modrm || in->raw.modrm.mod == 3;
    step->length = in->length;
    step->form = form_of(in);
    step->arch.condition = in->opcode & 0xf;
    step->arch.modrm_at = in->raw.modrm.offset;
    step->arch.rex = rex_of(in);
    step->arch.relative = has_modrm && in->raw.modrm.mod == 0 && in->raw.modrm.rm == 5;
    step->arch.short_address = in->address_width == 32;
    step->arch.uses_fs = in->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_FS;
    step->arch.frees_flags = in_registers && overwrites_flags(in->mnemonic);
    step->arch.keeps_carry =
        in->mnemonic == ZYDIS_MNEMONIC_INC || in->mnemonic == ZYDIS_MNEMONIC_DEC;
    step->arch.only_compares = only_compares(in, in_registers);
    step->arch.ignores_flags = in->mnemonic == ZYDIS_MNEMONIC_LEA ||
                               in->mnemonic == ZYDIS_MNEMONIC_NOP ||
                               in->mnemonic == ZYDIS_MNEMONIC_ENDBR64 ||
                               (in->meta.category == ZYDIS_CATEGORY_DATAXFER && in_registers &&
                                (has_modrm || (in->opcode & 0xf0) == 0xb0));
    step->loads_sp = loads_sp(in);
    step->computes = gflops_x86_classify(in, &step->effect);
    step->arch.suggests_routine = gflops_x86_suggests_routine(in);
    step->ends_code = in->mnemonic == ZYDIS_MNEMONIC_UD2 || in->mnemonic == ZYDIS_MNEMONIC_HLT;
    step->arch.immediate_size = in->raw.imm[0].size / 8;
}

static int64_t signed_at(const uint8_t *bytes, size_t size)
{
    int32_t wide;
    __builtin_memcpy(&wide, bytes, sizeof wide);
    return size == 1 ? (int8_t)wide : size == 2 ? (int16_t)wide : size == 4 ? wide : 0;
}

static uintptr_t target_of(const gflops_step *step)
{
    if (step->arch.relative)
        return gflops_step_end(step) +
               (uint64_t)signed_at(step->bytes + step->arch.modrm_at + 1, 4);
    int64_t immediate = signed_at(step->bytes + step->length - step->arch.immediate_size,
                                  step->arch.immediate_size);
    return step->form == GFLOPS_FORM_RETURN ? (uint16_t)immediate
                                            : gflops_step_end(step) + (uint64_t)immediate;
}

static bool only_names_memory(ZydisInstructionCategory category)
{
    return category == ZYDIS_CATEGORY_NOP || category == ZYDIS_CATEGORY_WIDENOP ||
           category == ZYDIS_CATEGORY_PREFETCH || category == ZYDIS_CATEGORY_PREFETCHWT1;
}

static unsigned bytes_of(const gflops_detail *detail, const ZydisDecodedOperand *operand)
{
    bool gathers = operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB;
    return operand->size / 8 * (gathers ? gflops_x86_gathered(&detail->instruction, operand) : 1);
}

bool gflops_x86_touches_memory(const gflops_detail *detail, const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
           operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN &&
           !only_names_memory(detail->instruction.meta.category);
}

gflops_bytes_moved gflops_x86_bytes_moved(const gflops_detail *detail)
{
    gflops_bytes_moved moved = {0};
    for (size_t i = 0; i < detail->instruction.operand_count; i++) {
        const ZydisDecodedOperand *operand = &detail->operands[i];
        if (!gflops_x86_touches_memory(detail, operand))
            continue;
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
            moved.read += bytes_of(detail, operand);
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            moved.written += bytes_of(detail, operand);
    }
    return moved;
}

static void describe_memory(gflops_step *step, const ZydisDecodedInstruction *in,
                            const ZydisDecoderContext *context, bool count_bytes)
{
    gflops_detail detail;
    detail.instruction = *in;
    ZydisDecoderDecodeOperands(decoder(), context, in, detail.operands, in->operand_count);
    for (size_t i = 0; i < in->operand_count; i++) {
        const ZydisDecodedOperand *operand = &detail.operands[i];
        step->arch.stores |= gflops_x86_touches_memory(&detail, operand) &&
                             (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) &&
                             operand->mem.base != ZYDIS_REGISTER_RSP;
    }
    if (count_bytes) {
        gflops_bytes_moved moved = gflops_x86_bytes_moved(&detail);
        step->memory_bytes = (uint16_t)(moved.read + moved.written);
        step->arch.mask = gflops_x86_mask_of(in, detail.operands);
    }
    if (step->arch.mask.kind != GFLOPS_MASK_NONE)
        step->memory_bytes = step->arch.mask.kind == GFLOPS_MASK_TILE
                                 ? 1
                                 : step->memory_bytes / step->arch.mask.lanes;
    if (step->memory_bytes)
        step->reach = gflops_x86_reach(step, &detail);
    step->arch.memory_known = true;
    step->repeats = step->memory_bytes && (in->attributes & ZYDIS_ATTRIB_HAS_REP);
    step->arch.searches =
        step->memory_bytes && (in->attributes & (ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE));
    step->bytes_vary =
        step->repeats || step->arch.searches || step->arch.mask.kind != GFLOPS_MASK_NONE;
    if (step->arch.searches)
        step->reach = GFLOPS_REACH_UNSEEN;
}

static bool begins_restartable_sequence(const gflops_step *lea, const gflops_step *store)
{
    return lea->arch.relative && lea->bytes[lea->arch.modrm_at - 1] == 0x8d &&
           store->arch.modrm_at > 0 && store->bytes[store->arch.modrm_at - 1] == 0x89 &&
           store->bytes[store->arch.modrm_at] < 0xc0 &&
           gflops_restartable_sequence_begins(gflops_step_end(store), lea->target);
}

static void decode_afresh(gflops_step *step, size_t available, bool count_bytes, bool is_mutable)
{
    const uint8_t *bytes = step->bytes;
    *step = (gflops_step){.pc = step->pc, .bytes = bytes};
    ZydisDecodedInstruction in;
    ZydisDecoderContext context;
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(decoder(), &context, bytes, available, &in)) ||
        !gflops_x86_is_checked(&in, bytes)) {
        step->form = GFLOPS_FORM_FOREIGN;
        step->length = (uint8_t)available;
        return;
    }
    describe(step, &in);
    if (is_mutable || count_bytes)
        describe_memory(step, &in, &context, count_bytes);
    gflops_memo_keep(step, &in, count_bytes);
}

void gflops_backend_decode_step(gflops_step *step, uintptr_t pc, uint8_t *copy,
                                const gflops_mapping *source)
{
    size_t available = source->end - pc;
    if (available >= 16)
        __builtin_memcpy(copy, (const void *)pc, 16);
    else
        memcpy(copy, (const void *)pc, available);

    step->pc = pc;
    step->bytes = copy;
    if (available < 16 || !gflops_memo_recall(step, gflops_counts_bytes()) ||
        (source->is_mutable && !step->arch.memory_known))
        decode_afresh(step, available < 16 ? available : GFLOPS_ARCH_INSTRUCTION_BYTES,
                      gflops_counts_bytes(), source->is_mutable);
    step->target = target_of(step);
}

static size_t most_code_for(const gflops_step *step, const gflops_mapping *source,
                            bool short_of_slots)
{
    bool special = step->form != GFLOPS_FORM_PLAIN || step->bytes_vary || short_of_slots ||
                   (source->is_mutable && step->arch.stores) ||
                   (step->computes && step->effect.scaling != GFLOPS_SCALING_FIXED);
    return special ? SPECIAL_CODE_BYTES
                   : PLAIN_CODE_BYTES * (1 + 3 * (step->arch.relative + step->computes +
                                                  source->is_mutable + (step->memory_bytes > 0)));
}

static void decode_run(gflops_run *run, uintptr_t pc, const gflops_mapping *source)
{
    /* A page that may never run may not be readable either, as past the end of a file. */
    uintptr_t until = pc + GFLOPS_MIN_PAGE - 16;
    size_t code_bytes = 0, branches = 0;
    bool short_of_slots = gflops_slots_are_short();
    run->count = 0;
    for (uintptr_t at = pc;;) {
        gflops_step *step = &run->steps[run->count++];
        uint8_t *copy = run->source + (at - pc);
        gflops_backend_decode_step(step, at, copy, source);
        bool goes_on = step->form < GFLOPS_FORM_JUMP && !step->ends_code;
        if (run->count > 1 && begins_restartable_sequence(step - 1, step)) {
            step->form = GFLOPS_FORM_FOREIGN;
            return;
        }
        /* It may only have been cut off by the end of the mapping. */
        if (step->form == GFLOPS_FORM_FOREIGN && run->count > 1)
            run->count--;

        if (step->form != GFLOPS_FORM_PLAIN && branches++ == 0 &&
            gflops_min_page_up(at + 1) < until)
            until = gflops_min_page_up(at + 1) - GFLOPS_ARCH_INSTRUCTION_BYTES;
        at = gflops_step_end(step);
        code_bytes += most_code_for(step, source, short_of_slots);
        if (run->probed && step->reach == GFLOPS_REACH_PROBED)
            code_bytes += (size_t)GFLOPS_ARCH_STEP_ADDRESSES * PROBE_CODE_BYTES;
        if (!goes_on || branches > MAX_BRANCHES || at >= until || at >= source->end ||
            code_bytes > MAX_CODE_BYTES || run->count == GFLOPS_MAX_STEPS)
            return;
    }
}

void gflops_x86_decode(gflops_run *run, uintptr_t pc, const gflops_mapping *source)
{
    decode_run(run, pc, source);
    gflops_find_soft_float(run, source);
    gflops_x86_find_widening(run, source);
}
