/* The code that decrements the countdowns of inspection.h. */
#ifndef GFLOPS_TRACER_X86_64_TRANSLATE_COUNTDOWN_H
#define GFLOPS_TRACER_X86_64_TRANSLATE_COUNTDOWN_H

#include "instrument/tracer/block/metrics.h"
#include "instrument/tracer/x86_64/translate/emit.h"

/* The step before which a block with this slot decrements its countdown, or NULL if it is not
 * watched. */
const gflops_step *gflops_countdown_place(const gflops_emitter *e,
                                          const gflops_block_analysis *analysis, uint32_t slot);

/* There, after the block's counter has been raised. */
void gflops_countdown_decrement(gflops_emitter *e, bool flags_are_dead);

/* A loop that is counted as it ends decrements its countdown then. The distance is in rax if the
 * flags are free; else it is in rdx, and rcx is spilled too. */
void gflops_countdown_decrement_distance(gflops_emitter *e, const gflops_block_analysis *analysis,
                                         uint32_t slot, bool flags_are_dead);

/* A loop whose value can shrink towards subnormal also compares its register, in each iteration,
 * with the value at which the countdown expires. That is free, since the loop waits for its chain
 * anyway. This is the step to do so before, or NULL. */
const gflops_step *gflops_countdown_place_in_loop(const gflops_emitter *e,
                                                  const gflops_block_analysis *analysis,
                                                  uint32_t slot);

#define GFLOPS_COUNTDOWN_MEASURE_BYTES 47

/* Before the first iteration of such a loop, and at that place. */
void gflops_countdown_measure(gflops_emitter *e, const gflops_loop *loop, uint32_t slot);
void gflops_countdown_compare(gflops_emitter *e, const gflops_loop *loop);

#endif
