#include "instrument/tracer/x86_64/translate/count.h"

#include "instrument/tracer/base/program.h"
#include "instrument/tracer/core/paths.h"
#include "instrument/tracer/x86_64/translate/amount.h"
#include "instrument/tracer/x86_64/translate/countdown.h"
#include "instrument/tracer/x86_64/translate/shadow.h"

#define ADD_TO_MEMORY 0x01
#define SUBTRACT_MEMORY 0x2b
#define STORE_BYTE 0xc6

static uint32_t counter_of(uint32_t slot)
{
    return (uint32_t)(offsetof(gflops_task, counters) + slot * sizeof(int64_t));
}

/* See gflops_work_marks. This comes after the counter has been raised. */
static void mark_work(gflops_emitter *e, uint32_t slot)
{
    if (!gflops_python_module || !gflops_slot_computes(slot))
        return;
    gflops_emit_on_task(e, false, STORE_BYTE, 0,
                        (uint32_t)offsetof(gflops_task, marks.groups) + gflops_slot_group(slot));
    GFLOPS_EMIT(e, 1);
    gflops_emit_on_task(e, false, STORE_BYTE, 0, offsetof(gflops_task, marks.is_clean));
    GFLOPS_EMIT(e, false);
}

static void note_counted(gflops_emitter *e)
{
    gflops_emit_fix(e, GFLOPS_FIX_COUNTED, 0);
    mark_work(e, e->state.slot);
}

/* Adds 1, or else rdx, to the slot's counter on the current path. Needs rax and rcx spilled. */
static void add_on_path(gflops_emitter *e, uint32_t slot, bool one)
{
    gflops_shadow_find_slot(e, slot, slot != e->state.slot);
    gflops_emit_on_array(e, true, 0x8b, GFLOPS_RCX, counter_of(0), GFLOPS_RAX);
    if (one)
        GFLOPS_EMIT(e, 0x48, 0x8d, 0x49, 1); /* lea rcx, [rcx + 1] */
    else
        gflops_emit_sum(e, true, GFLOPS_RCX, GFLOPS_RCX, GFLOPS_RDX, 0);
    gflops_emit_on_array(e, true, 0x89, GFLOPS_RCX, counter_of(0), GFLOPS_RAX);
}

/* Adds rdx to the slot's counter, by its last instruction. Needs rax and rcx spilled. */
static void add_rdx(gflops_emitter *e, uint32_t slot)
{
    if (gflops_paths_apply_to(slot)) {
        add_on_path(e, slot, false);
        return;
    }
    gflops_emit_load(e, GFLOPS_RAX, counter_of(slot));
    gflops_emit_sum(e, true, GFLOPS_RAX, GFLOPS_RAX, GFLOPS_RDX, 0);
    gflops_emit_store(e, counter_of(slot), GFLOPS_RAX);
}

static void add_one(gflops_emitter *e, uint32_t slot, gflops_register scratch)
{
    gflops_emit_load(e, scratch, counter_of(slot));
    GFLOPS_EMIT(e, 0x48, 0x8d, (uint8_t)(0x40 | scratch << 3 | scratch), 1); /* lea: plus 1 */
    gflops_emit_store(e, counter_of(slot), scratch);
}

void gflops_count_block_with(gflops_emitter *e, gflops_register scratch)
{
    add_one(e, e->state.slot, scratch);
    note_counted(e);
}

void gflops_count_block(gflops_emitter *e, bool flags_are_dead)
{
    if (gflops_paths_apply_to(e->state.slot)) {
        gflops_emit_spill_up_to(e, GFLOPS_RCX);
        add_on_path(e, e->state.slot, true);
        note_counted(e);
        gflops_emit_unspill_up_to(e, GFLOPS_RCX);
        return;
    }
    if (flags_are_dead) {
        gflops_emit_on_task(e, true, 0xff, 0, counter_of(e->state.slot)); /* inc */
        note_counted(e);
        return;
    }
    gflops_emit_spill(e, GFLOPS_RDX);
    gflops_count_block_with(e, GFLOPS_RDX);
    gflops_emit_unspill(e, GFLOPS_RDX);
}

/* Needs rax and rcx spilled, unless the flags are free and there are no call paths. A signal just
 * before loses the run, and no point need say more. */
static void add_run(gflops_emitter *e, const gflops_block_analysis *analysis, bool flags_are_dead)
{
    if (!analysis->run_at)
        return;
    uint32_t slot = gflops_block_run_slot(analysis);
    if (gflops_follows_calls())
        add_on_path(e, slot, true);
    else if (flags_are_dead)
        gflops_emit_on_task(e, true, 0xff, 0, counter_of(slot)); /* inc */
    else
        add_one(e, slot, GFLOPS_RAX);
}

void gflops_count_chain_run(gflops_emitter *e, const gflops_block_analysis *analysis,
                            bool flags_are_dead)
{
    gflops_emit_past_block(e, gflops_step_end(analysis->end - 1));
    bool spills = !flags_are_dead || gflops_follows_calls();
    if (spills)
        gflops_emit_spill_up_to(e, GFLOPS_RCX);
    add_run(e, analysis, flags_are_dead);
    if (spills)
        gflops_emit_unspill_up_to(e, GFLOPS_RCX);
}

static void set_loop_state(gflops_emitter *e, gflops_loop_state state)
{
    gflops_emit_on_task(e, false, STORE_BYTE, 0, GFLOPS_IN_CPU(loop_state));
    GFLOPS_EMIT(e, (uint8_t)state);
}

void gflops_count_loop_start(gflops_emitter *e, const gflops_loop *loop)
{
    set_loop_state(e, GFLOPS_LOOP_RUNNING);
    gflops_emit_store(e, GFLOPS_IN_CPU(loop_start), loop->reg);
}

static void emit_copy(gflops_emitter *e, unsigned to, unsigned from)
{
    GFLOPS_EMIT(e, (uint8_t)(0x48 | from >> 3), 0x8b, (uint8_t)(0xc0 | to << 3 | (from & 7)));
}

static void emit_unary(gflops_emitter *e, unsigned operation, unsigned reg)
{
    GFLOPS_EMIT(e, 0x48, 0xf7, (uint8_t)(0xc0 | operation << 3 | reg));
}

enum {
    NOT = 2,
    NEGATE = 3
};

static void finish_loop(gflops_emitter *e, const gflops_block_analysis *analysis,
                        bool flags_are_dead)
{
    uint32_t slot = e->state.slot;
    e->state.slot = 0;
    gflops_emit_fix(e, 0, GFLOPS_FIX_LOOP);
    mark_work(e, slot);
    set_loop_state(e, GFLOPS_LOOP_COUNTED);
    add_run(e, analysis, flags_are_dead);
    gflops_countdown_decrement_distance(e, analysis, slot, flags_are_dead);
}

/* As loop_distance in recover.c, into rdx. Without flags, a - b is a + ~b + 1. */
static void emit_distance(gflops_emitter *e, const gflops_loop *loop)
{
    int32_t step = loop->step < 0 ? -loop->step : loop->step;
    emit_copy(e, GFLOPS_RDX, loop->reg);
    gflops_emit_load(e, GFLOPS_RAX, GFLOPS_IN_CPU(loop_start));
    emit_unary(e, NOT, loop->step < 0 ? GFLOPS_RDX : GFLOPS_RAX);
    gflops_emit_sum(e, loop->bits == 64, GFLOPS_RDX, GFLOPS_RDX, GFLOPS_RAX, 1 - step);
    GFLOPS_EMIT(e, 0x48, 0x8d, 0x92); /* lea rdx, [rdx + ...] */
    gflops_emit_32(e, (uint32_t)step);
}

void gflops_count_loop_end(gflops_emitter *e, const gflops_loop *loop,
                           const gflops_block_analysis *analysis, bool flags_are_dead)
{
    if (!flags_are_dead || loop->bits != 64 || gflops_paths_apply_to(e->state.slot) ||
        (analysis->run_at && gflops_follows_calls())) {
        gflops_emit_spill_up_to(e, GFLOPS_RDX);
        emit_distance(e, loop);
        add_rdx(e, e->state.slot);
        finish_loop(e, analysis, false);
        gflops_emit_unspill_up_to(e, GFLOPS_RDX);
        return;
    }
    gflops_emit_spill(e, GFLOPS_RAX);
    emit_copy(e, GFLOPS_RAX, loop->reg);
    gflops_emit_on_task(e, true, SUBTRACT_MEMORY, GFLOPS_RAX, GFLOPS_IN_CPU(loop_start));
    if (loop->step < 0)
        emit_unary(e, NEGATE, GFLOPS_RAX);
    gflops_emit_on_task(e, true, ADD_TO_MEMORY, GFLOPS_RAX, counter_of(e->state.slot));
    finish_loop(e, analysis, true);
    gflops_emit_unspill(e, GFLOPS_RAX);
}

void gflops_count_amount(gflops_emitter *e, const gflops_step *step)
{
    if (!gflops_step_has_amount(step))
        return;
    if (step->arch.searches) {
        gflops_emit_store(e, GFLOPS_IN_CPU(amount), GFLOPS_RCX);
        return;
    }
    uint32_t slot = gflops_amount_slot(&step, 1, e->module);
    gflops_emit_spill_up_to(e, GFLOPS_RDX);
    gflops_amount_find(e, step);
    gflops_emit_store(e, GFLOPS_IN_CPU(amount), GFLOPS_RDX);
    add_rdx(e, slot);
    e->state.amount_slot = slot;
    gflops_emit_fix(e, step->repeats ? GFLOPS_FIX_REPEAT : 0, 0);
    mark_work(e, slot);
    gflops_emit_unspill_up_to(e, GFLOPS_RDX);
}

void gflops_count_search(gflops_emitter *e, const gflops_step *step)
{
    if (!step->arch.searches)
        return;
    gflops_emit_at(e, gflops_step_end(step));
    gflops_emit_spill_up_to(e, GFLOPS_RDX);
    gflops_emit_load(e, GFLOPS_RAX, GFLOPS_IN_CPU(amount));
    emit_unary(e, NOT, GFLOPS_RCX);
    gflops_emit_sum(e, !step->arch.short_address, GFLOPS_RDX, GFLOPS_RAX, GFLOPS_RCX, 1);
    add_rdx(e, gflops_amount_slot(&step, 1, e->module));
    gflops_emit_unspill_up_to(e, GFLOPS_RDX);
}
