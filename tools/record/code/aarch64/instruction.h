/* An instruction as the tracer's decoder sees it, at this machine's vector length. */
#ifndef GFLOPS_TOOLS_RECORD_CODE_AARCH64_INSTRUCTION_H
#define GFLOPS_TOOLS_RECORD_CODE_AARCH64_INSTRUCTION_H

#include "instrument/tracer/aarch64/inspect/sum.h"

gflops_a64_instruction gflops_instruction_at(const uint8_t *code, uint64_t address,
                                             gflops_sum *sum);

#endif
