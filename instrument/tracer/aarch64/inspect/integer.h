/* The results and flags of A64's integer instructions, for interpret.c. */
#ifndef GFLOPS_TRACER_AARCH64_INSPECT_INTEGER_H
#define GFLOPS_TRACER_AARCH64_INSPECT_INTEGER_H

#include "instrument/tracer/aarch64/decode/decode.h"

/* The flags are N, Z, C and V, from bit 3 down. */
bool gflops_a64_condition_holds(unsigned flags, unsigned condition);

/* Of an instruction that processes general registers; general[31] is sp. False for one that is not
 * known here. */
bool gflops_a64_compute(uint32_t word, const uint64_t general[32], unsigned *flags,
                        uint64_t *result);

#endif
