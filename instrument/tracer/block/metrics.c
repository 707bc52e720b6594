#include "instrument/tracer/block/metrics.h"

#include "instrument/tracer/analysis/chain.h"
#include "instrument/tracer/block/operands.h"
#include "instrument/tracer/block/outline.h"

static gflops_block_analysis analysis;

static void list(gflops_block_metric metric, uintptr_t pc, size_t count)
{
    if (count > 0)
        analysis.items[analysis.item_count++] = (gflops_item){
            gflops_kind_of_metric(metric), (uint16_t)(pc - analysis.first->pc), (int32_t)count};
}

/* They go with one of its floating-point instructions, so that no line, loop or thread has block
 * metrics without work. */
static void list_sums(const gflops_step *bearer)
{
    size_t loads = 0, stores = 0, bytes = 0;
    for (const gflops_step *step = analysis.first; step < analysis.end; step++) {
        gflops_bytes_moved moved = gflops_operands_of(step)->moved;
        loads += moved.read > 0;
        stores += moved.written > 0;
        bytes += moved.read + moved.written;
    }
    list(GFLOPS_METRIC_instructions, bearer->pc, (size_t)(analysis.end - analysis.first));
    list(GFLOPS_METRIC_loads, bearer->pc, loads);
    list(GFLOPS_METRIC_stores, bearer->pc, stores);
    list(GFLOPS_METRIC_block_bytes, bearer->pc, bytes);
}

static void list_links(const gflops_mapping *source)
{
    const gflops_loop_body *loop_body =
        gflops_loop_body_of_steps(analysis.first, (size_t)(analysis.end - analysis.first), source);
    analysis.in_loop = loop_body;
    const gflops_chain *chain = loop_body ? gflops_chain_find(loop_body) : NULL;
    if (!chain)
        return;

    analysis.scales = chain->scales;
    for (size_t i = loop_body->own_first; i < loop_body->own_end; i++) {
        const gflops_flow *flow = &loop_body->flows[i];
        if (!chain->is_link[i] || flow->pc < analysis.first->pc || flow->pc > analysis.end[-1].pc)
            continue;
        list(flow->link, flow->pc, 1);
        if (loop_body->falls_out && !analysis.run_at)
            analysis.run_at = flow->pc;
    }
}

const gflops_block_analysis *gflops_block_analyze(const gflops_step *first, const gflops_step *end,
                                                  const gflops_mapping *source)
{
    analysis.first = first;
    analysis.end = end;
    analysis.module = source->module;
    analysis.item_count = analysis.run_at = 0;
    analysis.last_flop = NULL;
    analysis.in_loop = analysis.scales = false;

    const gflops_step *bearer = first;
    while (bearer < end && !bearer->computes)
        bearer++;
    if (bearer == end || gflops_slots_are_short())
        return &analysis;
    list_sums(bearer);

    bool has_arithmetic = false;
    for (const gflops_step *step = bearer; step < end; step++) {
        has_arithmetic |= gflops_step_has_arithmetic(step);
        if (gflops_step_flop(step) > 0 && step->effect.scaling == GFLOPS_SCALING_FIXED)
            analysis.last_flop = step;
    }
    if (has_arithmetic)
        list_links(source);
    return &analysis;
}
