#include "instrument/tracer/block/items.h"

#include "instrument/tracer/base/program.h"
#include "instrument/tracer/block/probes.h"
#include "instrument/tracer/cache/burst.h"
#include "instrument/tracer/core/backend.h"

/* In a block of so many instructions the cost of a countdown is negligible. */
#define LONG_BLOCK 48

/* There is one translation at a time. */
static gflops_item listed[GFLOPS_MAX_STEPS * (2 * GFLOPS_MAX_TERMS + GFLOPS_PROBE_ITEMS) +
                          GFLOPS_MAX_METRIC_ITEMS + 2];

void gflops_fragment_describe(gflops_fragment *fragment, const gflops_run *run)
{
    const gflops_step *end = run->steps + run->count;
    fragment->pc = run->steps->pc;
    fragment->source_size = (uint16_t)(gflops_step_end(end - 1) - fragment->pc);
    for (const gflops_step *step = run->steps; step < end && !fragment->computes; step++)
        fragment->computes = step->computes || step->is_soft_float;
}

/* A masked instruction is all idle lanes until its amount says how many were not. */
static size_t list_fixed(const gflops_step *step, uint16_t offset, gflops_item *items)
{
    const gflops_effect *effect = &step->effect;
    size_t count = 0;
    for (size_t i = 0; step->computes && i < effect->term_count; i++) {
        const gflops_term *term = &effect->terms[i];
        if (effect->scaling == GFLOPS_SCALING_FIXED)
            items[count++] = (gflops_item){term->kind, offset, term->count};
        if (effect->scaling == GFLOPS_SCALING_MASK)
            items[count++] =
                (gflops_item){gflops_kind_idle(term->kind), offset, term->count * effect->lanes};
    }
    if (step->is_soft_float)
        items[count++] = (gflops_item){step->routine, offset, 1};
    if (step->memory_bytes && !step->bytes_vary)
        count += gflops_probe_list(step, offset, items + count);
    return count + gflops_probe_list_cost(step, offset, items + count);
}

uint32_t gflops_block_slot(const gflops_block_analysis *analysis, uint32_t divisor)
{
    gflops_item *items = listed;
    const gflops_step *steps = analysis->first;
    gflops_slot slot = {steps->pc, analysis->module, .divisor = divisor};
    for (const gflops_step *step = steps; step < analysis->end; step++)
        slot.item_count +=
            list_fixed(step, (uint16_t)(step->pc - steps->pc), items + slot.item_count);
    memcpy(items + slot.item_count, analysis->items, analysis->item_count * sizeof *items);
    slot.item_count += (uint32_t)analysis->item_count;
    if (slot.item_count == 0)
        return 0;
    gflops_block_shape block = gflops_probe_block_shape(steps, analysis->end);
    if (gflops_program && block.is_counted && !gflops_slots_are_short())
        slot.item_count +=
            gflops_block_list_run(block, GFLOPS_METRIC_block_runs, items + slot.item_count);
    return gflops_slot_get(slot, items);
}

uint32_t gflops_block_run_slot(const gflops_block_analysis *analysis)
{
    gflops_item item = {gflops_kind_of_metric(GFLOPS_METRIC_chain_runs), .count = 1};
    gflops_slot model = {analysis->run_at, analysis->module, .divisor = 1, .item_count = 1};
    return gflops_slot_get(model, &item);
}

static size_t list_varying(const gflops_step *step, uint16_t offset, gflops_item *items)
{
    const gflops_effect *effect = &step->effect;
    size_t count = step->bytes_vary ? gflops_probe_list(step, offset, items) : 0;
    for (size_t i = 0; step->computes && i < effect->term_count; i++) {
        const gflops_term *term = &effect->terms[i];
        items[count++] = (gflops_item){term->kind, offset, term->count};
        if (effect->scaling == GFLOPS_SCALING_MASK)
            items[count++] = (gflops_item){gflops_kind_idle(term->kind), offset, -term->count};
    }
    return count;
}

uint32_t gflops_amount_slot(const gflops_step *const *steps, size_t count, uint32_t module)
{
    const gflops_step *first = *steps;
    bool has_tiles = first->computes && first->effect.scaling != GFLOPS_SCALING_MASK;
    gflops_slot slot = {first->pc, module, .divisor = has_tiles ? GFLOPS_TILE_DIVISOR : 1};
    for (size_t i = 0; i < count; i++)
        slot.item_count += (uint32_t)list_varying(steps[i], (uint16_t)(steps[i]->pc - first->pc),
                                                  listed + slot.item_count);
    return gflops_slot_get(slot, listed);
}

/* Where bursts are samples of the run, they serve for this too, and other code pays nothing. */
bool gflops_block_may_be_watched(const gflops_block_analysis *analysis, bool probed)
{
    return analysis->last_flop && (probed || !gflops_simulating || !gflops_bursts_are_samples());
}

bool gflops_block_is_worth_watching(const gflops_block_analysis *analysis, bool is_cheap)
{
    return analysis->in_loop || analysis->end - analysis->first >= LONG_BLOCK ||
           (is_cheap && gflops_backend_subnormal_candidates().flagged);
}
