/* What a block does is known when it is translated, and is listed in slots. At run time only their
 * counters have to grow. */
#ifndef GFLOPS_TRACER_BLOCK_ITEMS_H
#define GFLOPS_TRACER_BLOCK_ITEMS_H

#include "instrument/tracer/block/metrics.h"
#include "instrument/tracer/core/code.h"

/* Fills in what a fragment knows of its source. */
void gflops_fragment_describe(gflops_fragment *fragment, const gflops_run *run);

/* The slot for what the block does each time; 0 if that is nothing. */
uint32_t gflops_block_slot(const gflops_block_analysis *analysis, uint32_t divisor);

/* For a block with a run_at: the slot that counts the runs of its chain. */
uint32_t gflops_block_run_slot(const gflops_block_analysis *analysis);

/* The slot for what steps that share an amount do for each unit of it. */
uint32_t gflops_amount_slot(const gflops_step *const *steps, size_t count, uint32_t module);

/* Whether the block is one for a countdown of core/inspection.h, in a fragment of this kind. */
bool gflops_block_may_be_watched(const gflops_block_analysis *analysis, bool probed);

/* Short blocks outside loops, as libm has them, would pay too dearly for a countdown. They are
 * watched only where it is cheap, and there is a reason by the time that they are translated. */
bool gflops_block_is_worth_watching(const gflops_block_analysis *analysis, bool is_cheap);

#endif
