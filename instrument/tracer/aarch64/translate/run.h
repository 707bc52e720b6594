/* Decides which instructions make a fragment, and which of them are its gflops_loop.
 *
 * A store-exclusive may fail for ever if any other access to memory comes between it and its load.
 * So each such sequence begins a fragment and is its loop, which counts in registers and has no
 * probes. */
#ifndef GFLOPS_TRACER_AARCH64_TRANSLATE_RUN_H
#define GFLOPS_TRACER_AARCH64_TRANSLATE_RUN_H

#include "instrument/tracer/block/step.h"

typedef struct gflops_loop_steps {
    const gflops_step *end; /* the run's first step if there is no loop */
    bool is_exclusive;
    gflops_register_set named, written;
    uint16_t predicates_written;
} gflops_loop_steps;

/* At least one step, and at most about so many. */
gflops_loop_steps gflops_run_decode(gflops_run *run, uintptr_t pc, const gflops_mapping *source,
                                    size_t most);

/* The step of the loop that this one of its steps branches to, or NULL. */
const gflops_step *gflops_loop_target(const gflops_run *run, const gflops_loop_steps *loop,
                                      const gflops_step *step);

static inline bool gflops_step_goes_on(const gflops_step *step)
{
    return step->form < GFLOPS_FORM_JUMP && !step->ends_code;
}

static inline bool gflops_step_branches_directly(const gflops_step *step)
{
    return step->form == GFLOPS_FORM_BRANCH || step->form == GFLOPS_FORM_JUMP;
}

#endif
