/* What an x86-64 instruction computes.
 *
 * It runs inside the translator: no libc, no floating point, no allocation, no state. */
#ifndef GFLOPS_TRACER_X86_64_CLASSIFY_CLASSIFY_H
#define GFLOPS_TRACER_X86_64_CLASSIFY_CLASSIFY_H

#include "instrument/tracer/block/effect.h"

#include <Zydis/Zydis.h>

/* False for an instruction that does no floating-point arithmetic and no integer multiply-add.
 * That answer takes one look into a table. Needs no operands decoded. */
bool gflops_x86_classify(const ZydisDecodedInstruction *instruction, gflops_effect *effect);

#endif
