/* What block/soft_float.h needs to know of x86-64's instructions. */
#ifndef GFLOPS_TRACER_X86_64_DECODE_SOFT_FLOAT_H
#define GFLOPS_TRACER_X86_64_DECODE_SOFT_FLOAT_H

#include "instrument/tracer/x86_64/decode/decode.h"

/* Whether the instruction moves xmm0 to or from the stack or a general register, or looks for a
 * leading bit. */
bool gflops_x86_suggests_routine(const ZydisDecodedInstruction *in);

#endif
