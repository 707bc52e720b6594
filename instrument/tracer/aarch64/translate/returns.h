/* Calls, returns and indirect jumps, which the CPU predicts as it does the host's.
 *
 * A call is made by a real bl, to a path that moves the address which that has linked, the landing,
 * into a small table of the thread's, and gives x30 the host's return address. A return takes the
 * landing from there, by the low bits of its target, and goes to it by a real ret. Any landing will
 * do: it goes on with its fragment only if the target is its own, and otherwise looks the target up
 * like any indirect branch. Signed pointers are the host's own, and are checked as it would. */
#ifndef GFLOPS_TRACER_AARCH64_TRANSLATE_RETURNS_H
#define GFLOPS_TRACER_AARCH64_TRANSLATE_RETURNS_H

#include "instrument/tracer/aarch64/translate/emit.h"

/* What is emitted next runs after the return. */
void gflops_returns_call(gflops_emitter *e, const gflops_step *call);
void gflops_returns_return(gflops_emitter *e, const gflops_step *step);
void gflops_returns_jump(gflops_emitter *e, const gflops_step *jump, bool is_stack_jump);

/* A landing for no call. */
void gflops_returns_spare_landing(gflops_emitter *e);

#endif
