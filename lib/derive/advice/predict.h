/* What a cure does to a loop's instruction mix, and how long the changed loop would take. */
#ifndef GFLOPS_DERIVE_ADVICE_PREDICT_H
#define GFLOPS_DERIVE_ADVICE_PREDICT_H

#include "lib/derive/explain/loops.h"

/* Floating-point instructions, of one operation or of one width. */
double gflops_mix_instructions_of(const gflops_mix *mix, gflops_operation operation);
double gflops_mix_instructions_at(const gflops_mix *mix, gflops_width width);

/* The pairs of a multiplication and an addition. */
double gflops_mix_fusable(const gflops_mix *mix);

/* Of the precision that has most of the instructions. */
double gflops_mix_lanes_at(const gflops_mix *mix, gflops_width width);

/* Loads and stores whose address does not follow on the one before; and all that move. */
double gflops_mix_irregular_accesses(const gflops_mix *mix);
double gflops_mix_moving_accesses(const gflops_mix *mix);

/* False if another chain takes longer, such as that of a random number generator. */
bool gflops_mix_waits_for_sum(const gflops_mix *mix);

/* Each changes a mix into that of the loop after a cure. */

/* Variables move from the stack into registers. */
void gflops_mix_optimize(gflops_mix *mix);
/* All its arithmetic goes into vectors of this width, and both sides of each branch are run. */
void gflops_mix_vectorize(gflops_mix *mix, gflops_width width);
void gflops_mix_fuse(gflops_mix *mix);
/* Divisions by what stays the same in the loop become multiplications. */
void gflops_mix_hoist_divisions(gflops_mix *mix);
/* A sum goes into so many accumulators. */
void gflops_mix_split_sum(gflops_mix *mix, double count);
/* Strided accesses become sequential, and a sum goes through memory, an element each iteration. */
void gflops_mix_interchange(gflops_mix *mix);
/* A matrix product is blocked for the caches, with a tile of its results in registers. */
void gflops_mix_tile(gflops_mix *mix);

/* Raises a loop's traffic from what is sure to what a promise must allow for. */
void gflops_loop_expect_traffic(gflops_loop_explanation *loop, const gflops_profile *profile);

/* The seconds that a loop would take with another mix. */
double gflops_predict(const gflops_loop_explanation *loop, const gflops_mix *changed);

/* The same where the change also removes what the model does not see, such as conflict misses. */
double gflops_predict_anew(const gflops_loop_explanation *loop, const gflops_mix *changed);

#endif
