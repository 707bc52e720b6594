/* Lays out a fragment: its loop, its blocks and their branches, and the checks in code that may
 * change. */
#include "instrument/tracer/aarch64/translate/borrow.h"
#include "instrument/tracer/aarch64/translate/count.h"
#include "instrument/tracer/aarch64/translate/link.h"
#include "instrument/tracer/aarch64/translate/probe.h"
#include "instrument/tracer/aarch64/translate/returns.h"
#include "instrument/tracer/aarch64/translate/rewrite.h"
#include "instrument/tracer/base/program.h"
#include "instrument/tracer/block/items.h"
#include "instrument/tracer/block/probes.h"
#include "instrument/tracer/core/backend.h"

/* A loop in code that may change is left, and so checked again, when this bit of its iterations is
 * set. Without an isb, the architecture lets old code run on for a while too. */
#define RECHECK_BIT 10
#define SCRATCH (15U << X14)

static const gflops_counting_plan *const plan = &gflops_fragment_plan;

/* There is one translation at a time. */
static struct {
    gflops_run run;
    const gflops_step *end;
    const gflops_mapping *source;
    gflops_loop_steps loop;
    gflops_emitter emitter;

    /* By the number of each step of the loop: its code if it is a target, and its own branch if
     * that stays in the loop. */
    uint32_t *code[GFLOPS_MAX_STEPS], *branch[GFLOPS_MAX_STEPS];
} work;

static void leave(gflops_emitter *e, uintptr_t target)
{
    e->state = gflops_emit_taken(e, target);
    gflops_count_leave_loop(e);
    gflops_emit_exit(e, GFLOPS_EXIT_BRANCH, target);
}

static void emit_taken_path(gflops_emitter *e, const gflops_cold_path *path)
{
    leave(e, path->argument);
}

/* The next instruction is to be that branch. */
static void leave_by_branch(gflops_emitter *e, uintptr_t target)
{
    gflops_emit_cold_path(
        e, (gflops_cold_path){emit_taken_path, target, .state = gflops_emit_taken(e, target)});
}

/* Code that is changed must be followed by an isb, which ends a run, or by a call that has one.
 * Nothing has been decoded at a misaligned pc. */
static void guard(gflops_emitter *e, const gflops_step *first)
{
    if (!work.source->is_mutable || first == work.end || first->pc % first->length != 0)
        return;
    const gflops_step *end = first + 1;
    while (end < work.end && (end <= work.loop.end || !gflops_step_calls(end - 1)))
        end++;
    gflops_rewrite_guard(e, first, end, gflops_program && work.source->is_protectable);
}

/* Any step of the block, which comes before such a jump. */
static bool loads_sp(const gflops_planned_block *block)
{
    for (const gflops_step *step = block->first; step < block->end; step++)
        if (step->loads_sp)
            return work.source->from_file && !work.source->is_mutable;
    return false;
}

/* At each target in the loop, no scratch register is borrowed. */
static void translate_branch(gflops_emitter *e, const gflops_step *step)
{
    bool stays = gflops_loop_target(&work.run, &work.loop, step);
    if (!stays && step->form == GFLOPS_FORM_JUMP) {
        leave(e, step->target);
        return;
    }
    gflops_borrow_prepare(e, step, work.end);
    if (stays) {
        gflops_borrow_give_back(e, SCRATCH);
        work.branch[step - work.run.steps] = e->at;
    } else {
        leave_by_branch(e, step->target);
    }
    gflops_emit_step(e, step->arch.word);
}

static void translate_step(gflops_emitter *e, const gflops_planned_block *block,
                           const gflops_step *step)
{
    switch ((gflops_form)step->form) {
    case GFLOPS_FORM_PLAIN:
        gflops_borrow_prepare(e, step, work.end);
        gflops_rewrite(e, step, work.loop.is_exclusive && step < work.loop.end);
        break;
    case GFLOPS_FORM_BRANCH:
    case GFLOPS_FORM_JUMP:
        translate_branch(e, step);
        break;
    case GFLOPS_FORM_CALL:
    case GFLOPS_FORM_INDIRECT_CALL:
        gflops_returns_call(e, step);
        guard(e, step + 1);
        break;
    case GFLOPS_FORM_INDIRECT_JUMP:
        gflops_returns_jump(e, step, loads_sp(block));
        break;
    case GFLOPS_FORM_RETURN:
        gflops_returns_return(e, step);
        break;
    default:
        e->state.made = 0;
        gflops_emit_exit(
            e, step->form == GFLOPS_FORM_SYSCALL ? GFLOPS_EXIT_SYSCALL : GFLOPS_EXIT_NATIVE,
            step->pc);
    }
}

/* Nothing may come between a prefix and what follows it. */
static uintptr_t end_of_prefixed(const gflops_step *step, const gflops_step *end)
{
    while (step + 1 < end && step->arch.role == GFLOPS_ROLE_PREFIX)
        step++;
    return gflops_step_end(step);
}

static void translate_block(gflops_emitter *e, const gflops_planned_block *block)
{
    bool in_loop = block->first < work.loop.end;
    gflops_emit_set_pc(e, block->first->pc);
    e->state.made = (uint16_t)(block > plan->blocks ? block[-1].increments_end : 0);
    for (const gflops_step *step = block->first; step < block->end; step++) {
        if (!(in_loop && work.loop.is_exclusive))
            gflops_probe_step(e, step, work.end);
        if (step->repeats) {
            gflops_borrow_prepare(e, step, work.end);
            GFLOPS_EMIT_ON_CPU(e, A64_STR, step->arch.predicate, amount);
        }
        gflops_count_up_to(e, block, end_of_prefixed(step, block->end));
        if (step == block->tested_at)
            gflops_count_test(e, block);
        if (in_loop && step->form != GFLOPS_FORM_PLAIN && !gflops_step_branches_directly(step))
            leave(e, step->pc);
        else
            translate_step(e, block, step);
    }
}

/* What follows a block only if its branch is not taken. */
static void fall_through(gflops_emitter *e, const gflops_planned_block *block)
{
    if (block->end[-1].form == GFLOPS_FORM_BRANCH)
        gflops_count_up_to(e, block, UINTPTR_MAX);
    if (block->tested_at == block->end)
        gflops_count_test(e, block);
}

static void count_iteration(gflops_emitter *e)
{
    gflops_emit(e, a64_add_immediate(*e->loop.registers, *e->loop.registers, 1));
    leave_by_branch(e, e->origin);
    gflops_emit(e, a64_test_bit(*e->loop.registers, RECHECK_BIT, true));
}

/* Returns the first block after it, or NULL if the code does not go on there. */
static const gflops_planned_block *translate_loop(gflops_emitter *e)
{
    gflops_count_enter_loop(e, &work.loop);
    const gflops_point at_targets = e->state;
    const gflops_planned_block *block = plan->blocks;
    bool falls_in = true;
    for (; block < plan->blocks + plan->block_count && block->first < work.loop.end; block++) {
        work.branch[block->end - 1 - work.run.steps] = NULL;
        if (!falls_in && !block->first->is_target)
            continue;
        if (!falls_in)
            e->state = at_targets;
        if (block->first->is_target)
            gflops_borrow_give_back(e, SCRATCH);
        work.code[block->first - work.run.steps] = e->at;
        if (block == plan->blocks && plan->counts_iterations)
            count_iteration(e);
        translate_block(e, block);
        falls_in = block->end[-1].form <= GFLOPS_FORM_BRANCH;
        if (falls_in)
            fall_through(e, block);
    }

    for (const gflops_step *step = work.run.steps; step < work.loop.end && !e->is_full; step++) {
        const gflops_step *target = gflops_loop_target(&work.run, &work.loop, step);
        if (target && work.branch[step - work.run.steps])
            gflops_emit_aim(work.branch[step - work.run.steps], work.code[target - work.run.steps]);
    }
    if (!falls_in)
        return NULL;

    gflops_count_leave_loop(e);
    return block;
}

/* Returns the offset of its body. */
static uint16_t emit_fragment(gflops_emitter *e, bool indirect)
{
    e->module = work.source->module;
    e->loop = plan->loop;
    gflops_emit_entry(e, indirect);
    uint16_t body = (uint16_t)((uint8_t *)e->at - (uint8_t *)e->start);
    guard(e, work.run.steps);
    const gflops_planned_block *block =
        work.loop.end > work.run.steps ? translate_loop(e) : plan->blocks;
    for (; block && block < plan->blocks + plan->block_count; block++) {
        translate_block(e, block);
        fall_through(e, block);
    }
    if (block && work.end[-1].form < GFLOPS_FORM_JUMP)
        leave(e, gflops_step_end(work.end - 1));
    gflops_emit_end(e);

    size_t size = plan->increment_count * sizeof *plan->increments;
    uint8_t *increments = gflops_emit_data(e, size);
    if (increments) {
        memcpy(increments, plan->increments, size);
        e->loop.increments = (uint16_t)(increments - (uint8_t *)e->start);
    }
    return body;
}

static gflops_fragment *finish(const gflops_emitter *e)
{
    gflops_publish_code(e->start, e->at);
    gflops_publish_code(e->zone->links, e->older_links);
    return gflops_code_add_fragment(
        e->zone, &(gflops_written){(uint8_t *)e->start, (uint8_t *)e->at, e->older_links, e->points,
                                   e->point_count, e->probed});
}

gflops_fragment *gflops_backend_spare_landing(gflops_zone *zone, bool probed)
{
    gflops_emitter *e = &work.emitter;
    gflops_emit_begin(e, zone, 0, probed);
    gflops_returns_spare_landing(e);
    gflops_emit_end(e);
    return finish(e);
}

gflops_fragment *gflops_backend_translate(gflops_zone *zone, uintptr_t pc,
                                          const gflops_mapping *source, bool indirect, bool probed)
{
    gflops_emitter *e = &work.emitter;
    work.run.probed = probed;
    work.source = source;
    uint16_t body;
    for (size_t most = GFLOPS_MAX_STEPS;; most = work.run.count / 2) {
        work.loop = gflops_run_decode(&work.run, pc, source, most);
        work.end = work.run.steps + work.run.count;
        gflops_probe_plan(&work.run, source->module);
        gflops_plan_make(&work.run, &work.loop, source);
        gflops_emit_begin(e, zone, pc, probed);
        body = emit_fragment(e, indirect);
        if (!e->is_full)
            break;
        zone->links = e->older_links;
        if (work.run.count >= most + 2)
            return NULL;
    }

    gflops_fragment *fragment = finish(e);
    if (fragment) {
        gflops_fragment_describe(fragment, &work.run);
        fragment->body = body;
        fragment->indirect = indirect;
        fragment->loop = e->loop;
    }
    return fragment;
}
