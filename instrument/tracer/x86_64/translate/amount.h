/* The code that finds how much an instruction is about to do, where that depends on a mask, a
 * tile's shape or rcx. */
#ifndef GFLOPS_TRACER_X86_64_TRANSLATE_AMOUNT_H
#define GFLOPS_TRACER_X86_64_TRANSLATE_AMOUNT_H

#include "instrument/tracer/x86_64/translate/emit.h"

/* Into rdx. Needs rax, rcx and rdx spilled, and keeps the flags. */
void gflops_amount_find(gflops_emitter *e, const gflops_step *step);

#endif
