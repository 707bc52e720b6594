/* Lays out a fragment: its blocks, where each one's counter is raised, and the checks in code that
 * may change. */
#include "instrument/tracer/base/program.h"
#include "instrument/tracer/core/backend.h"
#include "instrument/tracer/core/paths.h"
#include "instrument/tracer/x86_64/cpu/cpu.h"
#include "instrument/tracer/x86_64/inspect/loop.h"
#include "instrument/tracer/x86_64/translate/count.h"
#include "instrument/tracer/x86_64/translate/countdown.h"
#include "instrument/tracer/x86_64/translate/probe.h"
#include "instrument/tracer/x86_64/translate/returns.h"
#include "instrument/tracer/x86_64/translate/rewrite.h"

#define CACHE_LINE 64
#define LOOP_START_BYTES 18

/* There is one translation at a time. */
static struct {
    gflops_run run;
    gflops_emitter emitter;
    const gflops_mapping *source;
    const gflops_step *end;
    const gflops_step *checked_until;

    /* Of the loop that the fragment begins with, if it does. */
    const gflops_block_analysis *loop_analysis;
    uint32_t loop_slot;
    const gflops_step *loop_countdown;
} work;

/* Whether the flags, and the carry too, are overwritten before anything could see them. */
static bool flags_are_dead_at(const gflops_step *step)
{
    while (step < work.end && step->arch.ignores_flags)
        step++;
    return step < work.end && step->arch.frees_flags && !step->arch.keeps_carry && !step->computes;
}

/* Up to the next branch. When slots are short, a step that counts has a block to itself. */
static const gflops_step *end_of_block(const gflops_step *first)
{
    bool single = gflops_slots_are_short();
    const gflops_step *step = first;
    do
        step++;
    while (step < work.end && step[-1].form == GFLOPS_FORM_PLAIN &&
           !(single && gflops_step_counts(step)));
    return step;
}

/* A store or a call may change the very next instruction, so a check covers the steps up to one. */
static void guard(gflops_emitter *e, const gflops_step *first)
{
    if (!work.source->is_mutable || first < work.checked_until)
        return;
    const gflops_step *last = first;
    while (last + 1 < work.end && !last->arch.stores && !gflops_step_calls(last))
        last++;
    work.checked_until = last + 1;
    gflops_rewrite_guard(e, first->pc, first->bytes, gflops_step_end(last) - first->pc,
                         gflops_program && work.source->is_protectable);
}

/* NULL leaves it to the block's return, which has a register to spare. */
static const gflops_step *place_for_counter(const gflops_step *first, const gflops_step *end)
{
    if (work.source->is_mutable || gflops_paths_apply_to(work.emitter.state.slot))
        return first;
    for (const gflops_step *step = first; step < end; step++)
        if (step->arch.frees_flags)
            return step;
    for (const gflops_step *step = end - 1; step >= first; step--)
        if (step->arch.only_compares)
            return step;
    return end[-1].form == GFLOPS_FORM_RETURN ? NULL : first;
}

/* A comparison with memory may fault, and must find the host's flags if it does. Once it has run,
 * they are free until it runs again. */
static bool free_flags(gflops_emitter *e, const gflops_step *step)
{
    if (step->arch.frees_flags || !step->arch.only_compares || work.source->is_mutable)
        return step->arch.frees_flags;
    gflops_rewrite_ahead(e, step);
    return true;
}

static void translate_block(gflops_emitter *e, const gflops_step *first, const gflops_step *end)
{
    gflops_emit_past_block(e, first->pc);
    const gflops_block_analysis *analysis = gflops_block_analyze(first, end, work.source);
    e->state.slot = gflops_block_slot(analysis, 1);
    e->state.block = (uint16_t)(first->pc - work.run.steps->pc);
    const gflops_step *counter = e->state.slot ? place_for_counter(first, end) : NULL;
    const gflops_step *countdown = gflops_countdown_place(e, analysis, e->state.slot);
    if (countdown && !counter)
        counter = first;

    bool loaded_sp = false;
    for (const gflops_step *step = first; step < end; step++) {
        if (step > first && step != counter && step != countdown && !step->probe &&
            !work.source->is_mutable && gflops_rewrite_plainly(e, step))
            continue;
        gflops_emit_at(e, step->pc);
        guard(e, step);
        gflops_probe_step(e, step);
        bool flags_are_dead = (step == counter || step == countdown) && free_flags(e, step);
        if (step == counter)
            gflops_count_block(e, flags_are_dead);
        if (step == countdown)
            gflops_countdown_decrement(e, flags_are_dead);
        gflops_count_amount(e, step);
        loaded_sp |= step->loads_sp && work.source->from_file && !work.source->is_mutable;
        gflops_rewrite(e, step, loaded_sp && step->form == GFLOPS_FORM_INDIRECT_JUMP);
        gflops_count_search(e, step);
    }
    if (analysis->run_at)
        gflops_count_chain_run(e, analysis, !work.source->is_mutable && flags_are_dead_at(end));
}

static void translate_loop(gflops_emitter *e, const gflops_step *end, const gflops_loop *loop)
{
    const gflops_step *first = work.run.steps, *branch = end - 1;
    gflops_emit_past_block(e, first->pc);
    if (work.loop_countdown)
        gflops_countdown_measure(e, loop, work.loop_slot);
    gflops_count_loop_start(e, loop);
    uint8_t *head = e->at;
    e->state.slot = work.loop_slot;
    e->state.fixes = GFLOPS_FIX_LOOP;
    for (const gflops_step *step = first; step < branch; step++) {
        gflops_emit_at(e, step->pc);
        gflops_probe_step(e, step);
        if (step == work.loop_countdown)
            gflops_countdown_compare(e, loop);
        gflops_count_amount(e, step);
        gflops_rewrite(e, step, false);
        gflops_count_search(e, step);
    }

    gflops_emit_at(e, branch->pc);
    if (e->at + 2 - head <= -INT8_MIN) {
        GFLOPS_EMIT(e, (uint8_t)(0x70 | branch->arch.condition), (uint8_t)(head - (e->at + 2)));
    } else {
        GFLOPS_EMIT(e, 0x0f, (uint8_t)(0x80 | branch->arch.condition));
        gflops_emit_relative(e, (uintptr_t)head, 0);
    }

    /* If the flags are not free, the loop's last comparison can make them anew. */
    const gflops_step *test = branch - 1;
    bool repeats_test = !flags_are_dead_at(end) && test->arch.only_compares &&
                        test->arch.frees_flags && !test->computes;
    gflops_emit_at(e, repeats_test ? test->pc : gflops_step_end(branch));
    gflops_count_loop_end(e, loop, work.loop_analysis, repeats_test || flags_are_dead_at(end));
    if (repeats_test)
        gflops_rewrite(e, test, false);
}

static gflops_loop find_loop(const gflops_step *end)
{
    const gflops_step *first = work.run.steps, *branch = end - 1;
    bool counts = false;
    for (const gflops_step *step = first; step < branch; step++)
        counts |= (step->computes && step->effect.scaling != GFLOPS_SCALING_TILES) ||
                  (step->memory_bytes && !step->bytes_vary);
    if (!counts || branch->form != GFLOPS_FORM_BRANCH || branch->target != first->pc ||
        work.source->is_mutable || gflops_slots_are_short())
        return (gflops_loop){0};
    return gflops_x86_find_loop(first, (size_t)(end - first));
}

static void analyze_loop(const gflops_step *end, const gflops_loop *loop)
{
    work.loop_analysis = gflops_block_analyze(work.run.steps, end, work.source);
    work.loop_slot = gflops_block_slot(work.loop_analysis,
                                       (uint32_t)(loop->step < 0 ? -loop->step : loop->step));
    work.loop_countdown =
        gflops_countdown_place_in_loop(&work.emitter, work.loop_analysis, work.loop_slot);
}

static bool branches_to_head(void)
{
    for (const gflops_step *step = work.run.steps; step < work.end; step++)
        if (step->form != GFLOPS_FORM_PLAIN && !step->arch.relative && !gflops_step_calls(step) &&
            step->target == work.run.steps->pc)
            return true;
    return false;
}

/* A loop's head begins a cache line. An entry has a word before it, which must be aligned. */
static uint8_t *choose_start(const gflops_zone *zone, bool indirect, const gflops_loop *loop)
{
    uintptr_t start = (uintptr_t)zone->next + (indirect ? sizeof(uintptr_t) : 0);
    if (indirect)
        return (uint8_t *)((start + 7) & -(uintptr_t)8);
    if (!branches_to_head())
        return (uint8_t *)start;
    size_t ahead = loop->step ? LOOP_START_BYTES : 0;
    if (loop->step && work.loop_countdown)
        ahead += GFLOPS_COUNTDOWN_MEASURE_BYTES;
    return (uint8_t *)(((start + ahead + CACHE_LINE - 1) & -(uintptr_t)CACHE_LINE) - ahead);
}

static gflops_fragment *finish(const gflops_emitter *e, gflops_link *links_before)
{
    return gflops_code_add_fragment(
        e->zone,
        &(gflops_written){e->start, e->at, links_before, e->points, e->point_count, e->probed});
}

gflops_fragment *gflops_backend_spare_landing(gflops_zone *zone, bool probed)
{
    gflops_emitter *e = &work.emitter;
    e->zone = zone;
    e->probed = probed;
    e->start = e->at = zone->next;
    e->point_count = 0;
    gflops_returns_spare_landing(e);
    return finish(e, zone->links);
}

gflops_fragment *gflops_backend_translate(gflops_zone *zone, uintptr_t pc,
                                          const gflops_mapping *source, bool indirect, bool probed)
{
    work.run.probed = work.emitter.probed = probed;
    gflops_x86_decode(&work.run, pc, source);
    gflops_probe_plan(&work.run, source->module);
    work.source = source;
    work.end = work.run.steps + work.run.count;
    work.checked_until = work.run.steps;
    const gflops_step *step = work.run.steps;
    gflops_loop loop = find_loop(end_of_block(step));
    if (loop.step)
        analyze_loop(end_of_block(step), &loop);

    gflops_emitter *e = &work.emitter;
    gflops_link *links_before = zone->links;
    e->zone = zone;
    e->origin = pc;
    e->module = source->module;
    e->start = e->at = choose_start(zone, indirect, &loop);
    e->point_count = 0;
    if (indirect)
        gflops_emit_entry(e, pc);
    uint16_t body = (uint16_t)(e->at - e->start);

    if (loop.step)
        translate_loop(e, step = end_of_block(step), &loop);
    for (const gflops_step *end; step < work.end; step = end)
        translate_block(e, step, end = end_of_block(step));
    if (work.end[-1].form < GFLOPS_FORM_JUMP) {
        gflops_emit_past_block(e, gflops_step_end(work.end - 1));
        gflops_emit_exit(e, GFLOPS_ALWAYS, GFLOPS_EXIT_BRANCH, e->state.pc);
    }
    gflops_x86_reclaim_cpu();

    gflops_fragment *fragment = finish(e, links_before);
    if (fragment) {
        gflops_fragment_describe(fragment, &work.run);
        fragment->body = body;
        fragment->indirect = indirect;
        fragment->loop = loop;
    }
    return fragment;
}
