/* The integer arithmetic of A64, as far as analysis/flow.h follows it. */
#ifndef GFLOPS_TRACER_AARCH64_INSPECT_SUM_H
#define GFLOPS_TRACER_AARCH64_INSPECT_SUM_H

#include "instrument/tracer/aarch64/decode/decode.h"
#include "instrument/tracer/analysis/flow.h"

/* Of an instruction that does not access memory. vector_bytes is as for the decoder. */
gflops_sum gflops_a64_sum(const gflops_a64_instruction *instruction, unsigned vector_bytes);

/* For a field in which 31 is the zero register. A sum that reads that has the constant 0. */
static inline uint8_t gflops_a64_register_or_zero(uint32_t word, unsigned low)
{
    unsigned number = gflops_a64_field(word, low, 5);
    return (uint8_t)(number == GFLOPS_SP ? GFLOPS_OPERAND_CONSTANT : number);
}

#endif
