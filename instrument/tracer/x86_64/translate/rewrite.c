#include "instrument/tracer/x86_64/translate/rewrite.h"

#include "instrument/tracer/base/program.h"
#include "instrument/tracer/x86_64/translate/count.h"
#include "instrument/tracer/x86_64/translate/returns.h"
#include "instrument/tracer/x86_64/translate/shadow.h"

#define CARRY 2
#define NOT_EQUAL 5
#define REX_B 1

static bool is_near(const gflops_emitter *e, const gflops_step *step)
{
    return !step->arch.short_address && gflops_emit_reaches(e, step->target);
}

/* The prefixes stay, so the register is one of the eight that their B bit selects. */
static uint8_t unused_register(const gflops_step *step)
{
    gflops_detail detail;
    gflops_x86_detail(step, &detail);
    unsigned used = gflops_x86_registers_used(&detail);
    uint8_t reg = step->arch.rex & REX_B ? 15 : GFLOPS_RDI;
    while ((used & 1U << reg) || (reg & 7) == GFLOPS_RSP)
        reg--;
    return reg;
}

static void copy_with_far_operand(gflops_emitter *e, const gflops_step *step, uintptr_t next)
{
    uint8_t reg = unused_register(step);
    gflops_emit_store(e, GFLOPS_IN_CPU(far_spill), reg);
    e->state.far_register = reg;
    gflops_emit_fix(e, GFLOPS_FIX_FAR, 0);
    gflops_emit_constant(e, reg, step->target);

    uint8_t *modrm = e->at + step->arch.modrm_at;
    gflops_emit_bytes(e, step->bytes, step->length);
    *modrm = (uint8_t)(0x80 | (*modrm & 0x38) | (reg & 7));
    __builtin_memset(modrm + 1, 0, sizeof(int32_t));

    e->state.pc = next;
    e->state.amount_slot = 0;
    gflops_emit_point(e);
    gflops_emit_load(e, reg, GFLOPS_IN_CPU(far_spill));
}

static void copy(gflops_emitter *e, const gflops_step *step, uintptr_t next)
{
    if (step->arch.relative && !is_near(e, step)) {
        copy_with_far_operand(e, step, next);
        return;
    }
    gflops_emit_fix(e, GFLOPS_FIX_LINEAR, 0);
    uint8_t *start = e->at;
    __builtin_memcpy(start, step->bytes, 16);
    if (step->arch.relative) {
        e->at += step->arch.modrm_at + 1;
        gflops_emit_relative(e, step->target,
                             step->length - step->arch.modrm_at - 1U - sizeof(int32_t));
    }
    e->at = start + step->length;
}

void gflops_rewrite_ahead(gflops_emitter *e, const gflops_step *step)
{
    copy(e, step, step->pc);
    gflops_emit_at(e, step->pc);
}

bool gflops_rewrite_plainly(gflops_emitter *e, const gflops_step *step)
{
    if (step->form != GFLOPS_FORM_PLAIN || step->arch.relative || step->computes ||
        step->bytes_vary || step->loads_sp || !(e->state.fixes & GFLOPS_FIX_LINEAR) ||
        e->state.amount_slot)
        return false;
    __builtin_memcpy(e->at, step->bytes, 16);
    e->at += step->length;
    return true;
}

static void rewrite_short_branch(gflops_emitter *e, const gflops_step *step)
{
    gflops_emit_bytes(e, step->bytes, step->length - 1U);
    GFLOPS_EMIT(e, 2);
    gflops_emit_past_block(e, gflops_step_end(step));
    GFLOPS_EMIT(e, 0xeb, 0);
    uint8_t *taken = e->at;
    gflops_emit_past_block(e, step->target);
    gflops_emit_exit(e, GFLOPS_ALWAYS, GFLOPS_EXIT_BRANCH, step->target);
    taken[-1] = (uint8_t)(e->at - taken);
}

static void note_call(gflops_emitter *e, const gflops_step *step)
{
    if (!gflops_follows_calls())
        return;
    gflops_emit_spill_up_to(e, GFLOPS_RCX);
    gflops_shadow_call(e, step->pc, e->module);
    gflops_emit_unspill_up_to(e, GFLOPS_RCX);
}

/* mov rax, with the branch's own operand. */
static void load_target(gflops_emitter *e, const gflops_step *step)
{
    bool far = step->arch.relative && !is_near(e, step);
    if (far)
        gflops_emit_constant(e, GFLOPS_RAX, step->target);
    if (step->arch.uses_fs)
        GFLOPS_EMIT(e, 0x64);
    if (step->arch.short_address)
        GFLOPS_EMIT(e, 0x67);
    if (far) {
        GFLOPS_EMIT(e, 0x48, 0x8b, 0x00);
        return;
    }
    GFLOPS_EMIT(e, (uint8_t)(0x48 | step->arch.rex), 0x8b,
                (uint8_t)(step->bytes[step->arch.modrm_at] & 0xc7));
    if (step->arch.relative)
        gflops_emit_relative(e, step->target, 0);
    else
        gflops_emit_bytes(e, step->bytes + step->arch.modrm_at + 1,
                          step->length - step->arch.modrm_at - 1U);
}

static void pop_target(gflops_emitter *e, const gflops_step *step)
{
    if (e->state.slot && !(e->state.fixes & GFLOPS_FIX_COUNTED))
        gflops_count_block_with(e, GFLOPS_RCX);
    if (gflops_follows_calls())
        gflops_shadow_return(e);
    if (step->target == 0) {
        GFLOPS_EMIT(e, 0x58);
        return;
    }
    GFLOPS_EMIT(e, 0x48, 0x8b, 0x04, 0x24); /* mov rax, [rsp] */
    GFLOPS_EMIT(e, 0x48, 0x8d, 0xa4, 0x24); /* lea rsp, [rsp + ...] */
    gflops_emit_32(e, (uint32_t)(sizeof(uintptr_t) + step->target));
}

/* See gflops_work_marks. */
static void jump_to_next_bytecode(gflops_emitter *e)
{
    gflops_emit_on_task(e, false, 0x0fb7, GFLOPS_RCX, offsetof(gflops_task, marks)); /* movzx */
    GFLOPS_EMIT(e, 0xe3, 0);                                                         /* jrcxz */
    uint8_t *after = e->at;
    gflops_emit_lookup(e);
    after[-1] = (uint8_t)(e->at - after);
    gflops_emit_exit(e, GFLOPS_ALWAYS, GFLOPS_EXIT_BYTECODE, 0);
    gflops_emit_lookup(e);
}

static void rewrite_indirect(gflops_emitter *e, const gflops_step *step, bool is_stack_jump)
{
    if (step->form == GFLOPS_FORM_INDIRECT_CALL)
        note_call(e, step);
    gflops_emit_spill_up_to(e, GFLOPS_RCX);
    if (step->form == GFLOPS_FORM_RETURN)
        pop_target(e, step);
    else
        load_target(e, step);
    if (step->form == GFLOPS_FORM_INDIRECT_CALL) {
        gflops_returns_call(e, step);
        return;
    }

    e->state.slot = 0;
    gflops_emit_fix(e, GFLOPS_FIX_TARGET, GFLOPS_FIX_PUSHED | GFLOPS_FIX_POPPED);
    if (is_stack_jump)
        gflops_emit_jump_to(e, GFLOPS_ROUTINE_STACK_JUMP);
    else if (step->form == GFLOPS_FORM_RETURN && step->target == 0)
        gflops_returns_return(e);
    else if (gflops_python_module && e->module == gflops_python_module && !step->arch.relative)
        jump_to_next_bytecode(e);
    else
        gflops_emit_lookup(e);
}

void gflops_rewrite(gflops_emitter *e, const gflops_step *step, bool is_stack_jump)
{
    switch ((gflops_form)step->form) {
    case GFLOPS_FORM_PLAIN:
        copy(e, step, gflops_step_end(step));
        break;
    case GFLOPS_FORM_BRANCH:
        gflops_emit_exit(e, step->arch.condition, GFLOPS_EXIT_BRANCH, step->target);
        break;
    case GFLOPS_FORM_SHORT_BRANCH:
        rewrite_short_branch(e, step);
        break;
    case GFLOPS_FORM_TRANSACTION:
        /* It would abort at the first visit to the dispatcher, and may at any time. */
        GFLOPS_EMIT(e, 0xb8, 0, 0, 0, 0);
        gflops_emit_past_block(e, step->target);
        __attribute__((fallthrough));
    case GFLOPS_FORM_JUMP:
        gflops_emit_exit(e, GFLOPS_ALWAYS, GFLOPS_EXIT_BRANCH, step->target);
        break;
    case GFLOPS_FORM_CALL:
        note_call(e, step);
        gflops_returns_call(e, step);
        break;
    case GFLOPS_FORM_INDIRECT_JUMP:
    case GFLOPS_FORM_INDIRECT_CALL:
    case GFLOPS_FORM_RETURN:
        rewrite_indirect(e, step, is_stack_jump);
        break;
    case GFLOPS_FORM_SYSCALL:
        gflops_emit_exit(e, GFLOPS_ALWAYS, GFLOPS_EXIT_SYSCALL, step->pc);
        break;
    case GFLOPS_FORM_FOREIGN:
        gflops_emit_exit(e, GFLOPS_ALWAYS, GFLOPS_EXIT_NATIVE, step->pc);
        break;
    }
}

/* Bytes of the host's, and what they were when they were decoded. */
typedef struct original {
    uintptr_t pc;
    const uint8_t *bytes;
    size_t size;
    bool near; /* else rdx holds the pc */
} original;

static void name_word(gflops_emitter *e, unsigned reg, const original *o, uintptr_t address,
                      size_t trailing)
{
    GFLOPS_EMIT(e, (uint8_t)(reg << 3 | (o->near ? 0x05 : 0x80 | GFLOPS_RDX)));
    if (o->near)
        gflops_emit_relative(e, address, trailing);
    else
        gflops_emit_32(e, (uint32_t)(address - o->pc));
}

static void emit_word(gflops_emitter *e, const original *o, uintptr_t address, size_t width)
{
    for (uintptr_t at = address; at < address + width; at++)
        GFLOPS_EMIT(e, at - o->pc < o->size ? o->bytes[at - o->pc] : *(const uint8_t *)at);
}

static void compare(gflops_emitter *e, const original *o, uintptr_t address, size_t width)
{
    const unsigned cmp_immediate = 7;
    if (width == sizeof(uint64_t)) {
        GFLOPS_EMIT(e, 0x48, 0xb9); /* mov rcx */
        emit_word(e, o, address, width);
        GFLOPS_EMIT(e, 0x48, 0x3b);
        name_word(e, GFLOPS_RCX, o, address, 0);
    } else {
        GFLOPS_EMIT(e, 0x81);
        name_word(e, cmp_immediate, o, address, width);
        emit_word(e, o, address, width);
    }
}

/* The words are aligned, since the host may have the alignment check on, as Java does to tell CPUs
 * apart. So up to three bytes on either side are compared as well. */
void gflops_rewrite_guard(gflops_emitter *e, uintptr_t pc, const uint8_t *bytes, size_t size,
                          bool counts)
{
    bool near = gflops_emit_reaches(e, pc - UINT16_MAX) && gflops_emit_reaches(e, pc + UINT16_MAX);
    const original o = {pc, bytes, size, near};
    bool wide = size > 16;
    if (wide)
        gflops_emit_spill(e, GFLOPS_RCX);
    if (!near) {
        gflops_emit_spill(e, GFLOPS_RDX);
        gflops_emit_constant(e, GFLOPS_RDX, pc);
    }
    /* The flags are never known to be free: what overwrites them may be what has changed. */
    gflops_emit_spill(e, GFLOPS_RAX);
    GFLOPS_EMIT(e, 0x9f, 0x0f, 0x90, 0xc0); /* lahf; seto al */
    gflops_emit_fix(e, GFLOPS_FIX_FLAGS, 0);

    /* All comparisons share the first one's way out. */
    uint8_t *way_out = NULL;
    for (uintptr_t at = pc & -(uintptr_t)4, width; at < pc + size; at += width) {
        width = wide && at % 8 == 0 && at + 4 < pc + size ? 8 : 4;
        compare(e, &o, at, width);
        if (way_out) {
            GFLOPS_EMIT(e, 0x0f, 0x80 | NOT_EQUAL);
            gflops_emit_relative(e, (uintptr_t)way_out, 0);
        } else {
            gflops_emit_exit(e, NOT_EQUAL, GFLOPS_EXIT_STALE, pc);
            way_out = e->zone->links->stub;
        }
    }

    if (counts) {
        gflops_emit_on_task(e, false, 0x81, 0, GFLOPS_IN_CPU(comparisons)); /* add */
        gflops_emit_32(e, gflops_guard_cost(size));
        gflops_emit_exit(e, CARRY, GFLOPS_EXIT_HOT, pc);
    }

    GFLOPS_EMIT(e, 0x3c, 0x81, 0x9e); /* cmp al, -127, which overflows if al is 1; sahf */
    gflops_emit_fix(e, 0, GFLOPS_FIX_FLAGS);
    gflops_emit_unspill(e, GFLOPS_RAX);
    if (!near)
        gflops_emit_unspill(e, GFLOPS_RDX);
    if (wide)
        gflops_emit_unspill(e, GFLOPS_RCX);
}
