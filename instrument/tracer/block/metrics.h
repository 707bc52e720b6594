/* Finds the block metrics that can be read from a block's code, such as its loads and its chain's
 * links. They become items of its slot, and so cost nothing as it runs. */
#ifndef GFLOPS_TRACER_BLOCK_METRICS_H
#define GFLOPS_TRACER_BLOCK_METRICS_H

#include "instrument/tracer/block/step.h"
#include "instrument/tracer/core/slots.h"

/* The block's sums, and a link for each instruction. */
#define GFLOPS_MAX_METRIC_ITEMS (4 + GFLOPS_MAX_STEPS)

typedef struct gflops_block_analysis {
    const gflops_step *first, *end;
    uint32_t module;
    gflops_item items[GFLOPS_MAX_METRIC_ITEMS];
    size_t item_count;            /* 0 for a block without floating-point work */
    const gflops_step *last_flop; /* that is under no mask, or NULL */
    bool in_loop;
    bool scales; /* see gflops_chain */
    /* If it has links and its branch ends their loop: the first link, where the run is counted. */
    uintptr_t run_at;
} gflops_block_analysis;

/* The result lasts until the next call. */
const gflops_block_analysis *gflops_block_analyze(const gflops_step *first, const gflops_step *end,
                                                  const gflops_mapping *source);

#endif
