#include "instrument/tracer/aarch64/translate/count.h"

#include "instrument/tracer/aarch64/translate/borrow.h"
#include "instrument/tracer/aarch64/translate/link.h"
#include "instrument/tracer/aarch64/translate/shadow.h"
#include "instrument/tracer/base/program.h"
#include "instrument/tracer/core/paths.h"

#define SIGN_BIT 63
#define NTH(member, index) (GFLOPS_IN_TASK(member) + (uint32_t)((index) * sizeof(uint64_t)))

static const gflops_counting_plan *const plan = &gflops_fragment_plan;

/* Loads the slot's counter into the first of a pair. The second may be its base. */
static gflops_location load_counter(gflops_emitter *e, unsigned pair, uint32_t slot, bool is_amount)
{
    gflops_borrow_pair(e, pair);
    gflops_location counter;
    if (gflops_paths_apply_to(slot)) {
        gflops_shadow_find_slot(e, slot, is_amount);
        counter = gflops_emit_locate_element(e, GFLOPS_IN_TASK(counters), X16, 3, pair + 1);
    } else {
        counter = gflops_emit_locate(e, A64_LDR, NTH(counters, slot), pair + 1);
    }
    gflops_emit_access(e, A64_LDR, pair, counter);
    return counter;
}

/* See gflops_work_marks. This comes after the counter has been raised. */
static void mark_work(gflops_emitter *e, uint32_t slot)
{
    if (!gflops_python_module || !gflops_slot_computes(slot))
        return;
    gflops_borrow_pair(e, X16);
    gflops_emit_constant(e, X16, 1);
    gflops_emit_on_task(e, A64_STRB, X16, GFLOPS_IN_TASK(marks.groups) + gflops_slot_group(slot),
                        X17);
    gflops_emit_on_task(e, A64_STRB, XZR, GFLOPS_IN_TASK(marks.is_clean), X17);
}

static uint32_t addition(unsigned reg, const gflops_increment *increment)
{
    return increment->growth == GFLOPS_BY_ONE
               ? a64_add_immediate(reg, reg, 1)
               : a64_incp(reg, increment->predicate, increment->element_size);
}

static void add_in_memory(gflops_emitter *e, unsigned pair, const gflops_increment *increment)
{
    gflops_location counter =
        load_counter(e, pair, increment->slot, increment->growth != GFLOPS_BY_ONE);
    if (increment->growth == GFLOPS_BY_REGISTER) {
        unsigned other = pair == X16 ? X14 : X16;
        gflops_borrow_pair(e, other);
        GFLOPS_EMIT_ON_CPU(e, A64_LDR, other, amount);
        gflops_emit(e, a64_operate(A64_ADD, pair, pair, other));
    } else {
        gflops_emit(e, addition(pair, increment));
    }
    gflops_emit_access(e, A64_STR, pair, counter);
}

void gflops_count_up_to(gflops_emitter *e, const gflops_planned_block *block, uintptr_t pc)
{
    while (e->state.made < block->increments_end) {
        const gflops_increment *increment = &plan->increments[e->state.made];
        if (increment->growth != GFLOPS_BY_INVARIANT && e->origin + increment->start >= pc)
            return;
        if (increment->holder == GFLOPS_IN_MEMORY)
            add_in_memory(e, block->scratch, increment);
        else if (increment->growth != GFLOPS_BY_INVARIANT)
            gflops_emit(e, addition(e->loop.registers[increment->holder], increment));
        e->state.made++;
        if (increment->holder == GFLOPS_IN_MEMORY)
            mark_work(e, increment->slot);
    }
}

/* A watched register starts as the complement of its countdown, and so expires by losing its sign.
 */
void gflops_count_test(gflops_emitter *e, const gflops_planned_block *block)
{
    uintptr_t target =
        gflops_inspection_target(block->slot, (uint16_t)(block->first->pc - e->origin));
    if (block->holder != GFLOPS_IN_MEMORY) {
        gflops_emit_exit_if(e, a64_test_bit(e->loop.registers[block->holder], SIGN_BIT, false),
                            GFLOPS_EXIT_COUNTDOWN, target);
        return;
    }
    unsigned left = block->scratch;
    gflops_borrow_pair(e, left);
    gflops_location countdown =
        gflops_emit_locate(e, A64_LDR, gflops_task_countdown_offset(block->slot), left + 1);
    gflops_emit_access(e, A64_LDR, left, countdown);
    gflops_emit(e, a64_add_immediate(left, left, -1));
    gflops_emit_access(e, A64_STR, left, countdown);
    gflops_emit_exit_if(e, a64_test_bit(left, SIGN_BIT, true), GFLOPS_EXIT_COUNTDOWN, target);
}

static void move_loop_registers(gflops_emitter *e, bool spills)
{
    const uint8_t *registers = e->loop.registers;
    for (unsigned i = 0; i < e->loop.register_count; i += 2) {
        uint32_t offset = NTH(cpu.loop_spills, i);
        gflops_emit(
            e, i + 1 < e->loop.register_count
                   ? a64_pair(spills ? A64_STP : A64_LDP, registers[i], registers[i + 1],
                              e->state.base, offset)
                   : a64_access(spills ? A64_STR : A64_LDR, registers[i], e->state.base, offset));
    }
    gflops_emit_fix(e, spills ? GFLOPS_FIX_LOOP : 0, GFLOPS_FIX_LOOP);
}

static bool is_watched(const gflops_emitter *e, unsigned holder)
{
    return e->loop.watched >> holder & 1;
}

void gflops_count_enter_loop(gflops_emitter *e, const gflops_loop_steps *steps)
{
    gflops_borrow_give_back(e, GFLOPS_ALL_REGISTERS);
    if (plan->base != GFLOPS_TASK_REGISTER)
        gflops_borrow_base(e, plan->base);
    if (steps->written & 1U << GFLOPS_TASK_REGISTER)
        gflops_emit_fix(e, GFLOPS_FIX_CHANGED_X28, 0);
    if (e->loop.register_count == 0)
        return;

    move_loop_registers(e, true);
    if (plan->pending) {
        gflops_emit_constant(e, *e->loop.registers, GFLOPS_LOOP_RUNNING);
        GFLOPS_EMIT_ON_CPU(e, A64_STRB, *e->loop.registers, loop_state);
    }
    for (unsigned i = 0; i < e->loop.register_count; i++)
        if (!is_watched(e, i))
            gflops_emit_constant(e, e->loop.registers[i], 0);
    for (const gflops_planned_block *block = plan->blocks; block < plan->blocks + plan->block_count;
         block++) {
        if (block->holder == GFLOPS_IN_MEMORY || !is_watched(e, block->holder))
            continue;
        unsigned reg = e->loop.registers[block->holder];
        gflops_emit_on_task(e, A64_LDR, reg, gflops_task_countdown_offset(block->slot), reg);
        gflops_emit(e, a64_operate(A64_ORN, reg, XZR, reg));
        gflops_emit_on_task(e, A64_STR, reg, NTH(cpu.loop_starts, block->holder), reg);
    }
    e->state.pending = plan->pending;
}

/* As count_in_register in recover.c. Returns the register that has it. */
static unsigned emit_count(gflops_emitter *e, const gflops_increment *increment)
{
    unsigned count = e->loop.registers[increment->holder];
    if (is_watched(e, increment->holder)) {
        gflops_borrow_four(e);
        gflops_emit_on_task(e, A64_LDR, X14, NTH(cpu.loop_starts, increment->holder), X14);
        gflops_emit(e, a64_operate(A64_SUB, X14, count, X14));
        count = X14;
    }
    if (increment->growth == GFLOPS_BY_INVARIANT) {
        gflops_borrow_four(e);
        gflops_emit(e, a64_cntp(X15, increment->predicate, increment->element_size));
        gflops_emit(e, a64_operate(A64_MUL, X14, count, X15));
        count = X14;
    }
    return count;
}

static void settle(gflops_emitter *e, unsigned index)
{
    const gflops_increment *increment = &plan->increments[index];
    bool is_amount = increment->growth != GFLOPS_BY_ONE;
    gflops_location counter = load_counter(e, X16, increment->slot, is_amount);
    gflops_emit(e, a64_operate(A64_ADD, X16, X16, emit_count(e, increment)));
    gflops_emit_access(e, A64_STR, X16, counter);
    e->state.pending &= (uint16_t) ~(1U << index);
    mark_work(e, increment->slot);
    if (!is_amount && is_watched(e, increment->holder)) {
        gflops_emit(e, a64_operate(A64_ORN, X16, XZR, e->loop.registers[increment->holder]));
        gflops_emit_on_task(e, A64_STR, X16, gflops_task_countdown_offset(increment->slot), X17);
    }
}

/* Whoever sees the loop's new state must see its counts, so that store is a release. */
void gflops_count_leave_loop(gflops_emitter *e)
{
    if (!(e->state.fixes & GFLOPS_FIX_LOOP))
        return;
    while (e->state.pending)
        settle(e, (unsigned)__builtin_ctz(e->state.pending));
    if (plan->pending) {
        gflops_emit_sum(e, X17, e->state.base, GFLOPS_IN_TASK(cpu.loop_state));
        gflops_emit(e, a64_stlrb(XZR, X17));
    }
    move_loop_registers(e, false);
}
