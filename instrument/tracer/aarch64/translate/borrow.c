#include "instrument/tracer/aarch64/translate/borrow.h"

#define HOSTS(reg) registers.general[reg]

static void move_pair(gflops_emitter *e, uint32_t operation, unsigned first)
{
    unsigned fix = first == X16 ? GFLOPS_FIX_X16_X17 : GFLOPS_FIX_X14_X15;
    uint32_t offset = first == X16 ? GFLOPS_IN_TASK(cpu.HOSTS(X16)) : GFLOPS_IN_TASK(cpu.spills);
    bool spills = operation == A64_STP;
    if (spills == !!(e->state.fixes & fix))
        return;
    gflops_emit(e, a64_pair(operation, first, first + 1, e->state.base, offset));
    gflops_emit_fix(e, spills ? fix : 0, fix);
}

void gflops_borrow_pair(gflops_emitter *e, unsigned first)
{
    move_pair(e, A64_STP, first);
}

void gflops_borrow_four(gflops_emitter *e)
{
    move_pair(e, A64_STP, X16);
    move_pair(e, A64_STP, X14);
}

void gflops_borrow_base(gflops_emitter *e, unsigned base)
{
    GFLOPS_EMIT_ON_CPU(e, A64_STR, base, base_spill);
    gflops_emit(e, a64_mov(base, GFLOPS_TASK_REGISTER));
    e->state.base = (uint16_t)base;
    gflops_emit_fix(e, GFLOPS_FIX_BASE, 0);
    GFLOPS_EMIT_ON_CPU(e, A64_LDR, GFLOPS_TASK_REGISTER, HOSTS(GFLOPS_TASK_REGISTER));
    gflops_emit_fix(e, GFLOPS_FIX_HOSTS_X28, 0);
}

static void give_back_base(gflops_emitter *e)
{
    if (e->state.fixes & GFLOPS_FIX_CHANGED_X28)
        GFLOPS_EMIT_ON_CPU(e, A64_STR, GFLOPS_TASK_REGISTER, HOSTS(GFLOPS_TASK_REGISTER));
    gflops_emit_fix(e, 0, GFLOPS_FIX_HOSTS_X28 | GFLOPS_FIX_CHANGED_X28);
    gflops_emit(e, a64_mov(GFLOPS_TASK_REGISTER, e->state.base));
    GFLOPS_EMIT_ON_CPU(e, A64_LDR, e->state.base, base_spill);
    e->state.base = GFLOPS_TASK_REGISTER;
    gflops_emit_fix(e, 0, GFLOPS_FIX_BASE);
}

void gflops_borrow_give_back(gflops_emitter *e, gflops_register_set registers)
{
    if (registers & 3U << X14)
        move_pair(e, A64_LDP, X14);
    if (registers & 3U << X16)
        move_pair(e, A64_LDP, X16);
    if (e->state.fixes & GFLOPS_FIX_BASE && registers & 1U << e->state.base)
        give_back_base(e);
}

/* The one that the host names last. */
static unsigned choose_base(gflops_register_set named, const gflops_step *step,
                            const gflops_step *end)
{
    gflops_register_set spare = GFLOPS_BORROWABLE & ~named;
    for (; step < end && spare & ~gflops_step_registers(step); step++)
        spare &= ~gflops_step_registers(step);
    return gflops_take_register(&spare);
}

void gflops_borrow_prepare(gflops_emitter *e, const gflops_step *step, const gflops_step *end)
{
    gflops_register_set named = 0, written = 0;
    do {
        named |= gflops_step_registers(step);
        written |= step->arch.writes;
    } while (step++->arch.role == GFLOPS_ROLE_PREFIX && step < end);

    gflops_borrow_give_back(e, named);
    if (named & 1U << GFLOPS_TASK_REGISTER && !(e->state.fixes & GFLOPS_FIX_BASE))
        gflops_borrow_base(e, choose_base(named, step, end));
    if (written & 1U << GFLOPS_TASK_REGISTER)
        gflops_emit_fix(e, GFLOPS_FIX_CHANGED_X28, 0);
}

void gflops_borrow_as_in(gflops_emitter *e, const gflops_point *state)
{
    move_pair(e, state->fixes & GFLOPS_FIX_X14_X15 ? A64_STP : A64_LDP, X14);
    move_pair(e, state->fixes & GFLOPS_FIX_X16_X17 ? A64_STP : A64_LDP, X16);
    if (e->state.base != state->base)
        gflops_borrow_base(e, state->base);
}
