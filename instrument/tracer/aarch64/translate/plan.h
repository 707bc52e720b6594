/* Works out a fragment's blocks and increments, and which of those its loop keeps in registers. */
#ifndef GFLOPS_TRACER_AARCH64_TRANSLATE_PLAN_H
#define GFLOPS_TRACER_AARCH64_TRANSLATE_PLAN_H

#include "instrument/tracer/aarch64/translate/run.h"

typedef struct gflops_planned_block {
    const gflops_step *first, *end;
    size_t increments_end; /* its own are those after the block before's */
    uint32_t slot;
    uint8_t holder;  /* of that slot's increment */
    uint8_t scratch; /* the first of the pair that it counts with in memory */

    /* For core/inspection.h: the step before which its countdown is tested. That is its end if it
     * has no branch, and for most loops of one block, which are looked at only as they end; or
     * NULL. */
    const gflops_step *tested_at;
} gflops_planned_block;

typedef struct gflops_counting_plan {
    gflops_planned_block blocks[GFLOPS_MAX_STEPS];
    gflops_increment increments[3 * GFLOPS_MAX_STEPS];
    size_t block_count, increment_count;

    gflops_loop loop;
    unsigned base;    /* the register for the task in the loop */
    uint16_t pending; /* as a point in the loop has it */
    /* In code that may change, the loop's first register counts its iterations. */
    bool counts_iterations;
} gflops_counting_plan;

/* There is one translation at a time. */
extern gflops_counting_plan gflops_fragment_plan;

void gflops_plan_make(const gflops_run *run, const gflops_loop_steps *loop,
                      const gflops_mapping *source);

#endif
