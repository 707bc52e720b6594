/* Emits the instructions that count, as plan.h has laid them out.
 *
 * A counter in memory takes a load, an addition and a store. In a fragment's loop, a count takes
 * one addition to a register, and each way out adds the registers to their counters. */
#ifndef GFLOPS_TRACER_AARCH64_TRANSLATE_COUNT_H
#define GFLOPS_TRACER_AARCH64_TRANSLATE_COUNT_H

#include "instrument/tracer/aarch64/translate/emit.h"
#include "instrument/tracer/aarch64/translate/plan.h"

/* Makes the block's increments that are due before this address. */
void gflops_count_up_to(gflops_emitter *e, const gflops_planned_block *block, uintptr_t pc);

/* Leaves if the block's countdown has expired. */
void gflops_count_test(gflops_emitter *e, const gflops_planned_block *block);

/* Before the loop's head; and on any way out, which does nothing outside it. */
void gflops_count_enter_loop(gflops_emitter *e, const gflops_loop_steps *steps);
void gflops_count_leave_loop(gflops_emitter *e);

#endif
