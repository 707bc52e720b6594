/* A fragment may begin between the two steps, as after a signal, and the count must not depend on
 * that. So the first step is looked for in the bytes before the second, and not in the fragment.
 * From each place that looks like one, the code is decoded forwards to follow its result. Bytes in
 * the middle of an instruction would have to hand the right register to the second step as well. */
#include "instrument/tracer/x86_64/decode/widening.h"

/* Enough for unoptimized code, which passes each operand through the stack. */
#define WINDOW_BYTES 512
#define MAX_HOLDERS 16

/* The registers and places in memory that hold the sums, and 0 in the free entries. */
typedef uint64_t holders[MAX_HOLDERS];

/* 0 for an operand that is not followed. */
static uint64_t key_of(const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return (uint64_t)operand->mem.base << 48 | (uint64_t)operand->mem.index << 32 |
               (uint32_t)operand->mem.disp.value;
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER || operand->size < 64 ||
        ZydisRegisterGetClass(operand->reg.value) == ZYDIS_REGCLASS_MASK)
        return 0;
    return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value)
               ?: operand->reg.value;
}

static uint64_t *find(holders held, uint64_t key)
{
    for (size_t i = 0; i < MAX_HOLDERS; i++)
        if (held[i] == key)
            return &held[i];
    return NULL;
}

static bool reads_sums(holders held, const gflops_detail *detail)
{
    for (size_t i = 0; i < detail->instruction.operand_count_visible; i++) {
        uint64_t key = key_of(&detail->operands[i]);
        if (key && (detail->operands[i].actions & ZYDIS_OPERAND_ACTION_READ) && find(held, key))
            return true;
    }
    return false;
}

static bool passes_sums_on(const ZydisDecodedInstruction *in)
{
    switch (in->mnemonic) {
    case ZYDIS_MNEMONIC_PADDW:
    case ZYDIS_MNEMONIC_PADDSW:
    case ZYDIS_MNEMONIC_PSUBW:
    case ZYDIS_MNEMONIC_PSUBSW:
    case ZYDIS_MNEMONIC_VPADDW:
    case ZYDIS_MNEMONIC_VPADDSW:
    case ZYDIS_MNEMONIC_VPSUBW:
    case ZYDIS_MNEMONIC_VPSUBSW:
        return true;
    default:
        return in->meta.category == ZYDIS_CATEGORY_DATAXFER;
    }
}

static void follow(holders held, const gflops_detail *detail)
{
    const ZydisDecodedInstruction *in = &detail->instruction;
    uint64_t key = in->operand_count_visible ? key_of(detail->operands) : 0;
    if (!key || !(detail->operands->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return;
    bool has_sums = in->mnemonic == ZYDIS_MNEMONIC_PMADDUBSW ||
                    in->mnemonic == ZYDIS_MNEMONIC_VPMADDUBSW ||
                    (passes_sums_on(in) && reads_sums(held, detail));
    uint64_t *entry = find(held, key) ?: find(held, 0);
    if (entry)
        *entry = has_sums ? key : 0;
}

static bool hands_sums_to(uintptr_t pc, const gflops_step *second, const gflops_mapping *source)
{
    holders held = {0};
    gflops_detail detail;
    while (pc < second->pc) {
        gflops_step step;
        uint8_t copy[GFLOPS_STEP_COPY_BYTES];
        gflops_x86_decode_step(&step, pc, copy, source);
        if (step.form > GFLOPS_FORM_SHORT_BRANCH)
            return false;
        gflops_x86_detail(&step, &detail);
        follow(held, &detail);
        pc = gflops_step_end(&step);
    }
    gflops_x86_detail(second, &detail);
    return pc == second->pc && reads_sums(held, &detail);
}

/* It has the opcode 4 in the map 0F38: after 66, REX or both, or in VEX or EVEX. */
static bool looks_like_pmaddubsw(const uint8_t *bytes)
{
    if (bytes[0] == 0xc4 || bytes[0] == 0x62)
        return (bytes[1] & 7) == 2 && bytes[bytes[0] == 0xc4 ? 3 : 4] == 4;
    bytes += *bytes == 0x66;
    bytes += (*bytes & 0xf0) == 0x40;
    return bytes[0] == 0x0f && bytes[1] == 0x38 && bytes[2] == 4;
}

static bool is_second_step(const gflops_step *step, const gflops_mapping *source)
{
    const uint8_t pmaddwd = 0xf5;
    const gflops_counter counter = gflops_kind_counter(step->effect.terms->kind);
    if (counter != GFLOPS_COUNTER_fmai16 || step->bytes[step->modrm_at - 1] != pmaddwd)
        return false;
    for (uintptr_t back = 4; back <= WINDOW_BYTES && back <= step->pc - source->start; back++)
        if (looks_like_pmaddubsw((const uint8_t *)(step->pc - back)) &&
            hands_sums_to(step->pc - back, step, source))
            return true;
    return false;
}

void gflops_x86_find_widening(gflops_run *run, const gflops_mapping *source)
{
    for (gflops_step *step = run->steps; step < run->steps + run->count; step++)
        if (step->computes && is_second_step(step, source))
            step->computes = false;
}
