/* Emits the instructions that count, into a block's translation.
 *
 * A counter must leave the host's registers and flags as they were. That
 * is one inc where the flags are dead, and otherwise a load, lea and store through a spilled
 * register. A loop whose register moves by a constant needs nothing inside: that register is taken
 * off the counter before the first iteration, and added after the last. */
#ifndef GFLOPS_TRACER_X86_64_TRANSLATE_COUNT_H
#define GFLOPS_TRACER_X86_64_TRANSLATE_COUNT_H

#include "instrument/tracer/block/items.h"
#include "instrument/tracer/x86_64/translate/emit.h"

/* Raises the counter of the block under way by one. */
void gflops_count_block(gflops_emitter *e, bool flags_are_dead);

/* The same with a register that is spilled already. */
void gflops_count_block_with(gflops_emitter *e, gflops_register scratch);

/* Before a loop's first iteration, and after its last. */
void gflops_count_loop_start(gflops_emitter *e, const gflops_loop *loop);
void gflops_count_loop_end(gflops_emitter *e, const gflops_loop *loop,
                           const gflops_block_analysis *analysis, bool flags_are_dead);

/* After a block whose branch was not taken, and so has ended the run of a chain. */
void gflops_count_chain_run(gflops_emitter *e, const gflops_block_analysis *analysis,
                            bool flags_are_dead);

/* Just before a step, counts what depends on a mask, a tile's shape or rcx, if anything does. */
void gflops_count_amount(gflops_emitter *e, const gflops_step *step);

/* Just after a step, counts how far it has searched, if it does. A signal loses the way so far. */
void gflops_count_search(gflops_emitter *e, const gflops_step *step);

#endif
