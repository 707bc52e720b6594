/* What an instruction's operands tell. The last few thousand answers are kept: each block of a loop
 * asks about all the others, and each burst translates some code again. */
#ifndef GFLOPS_TRACER_X86_64_INSPECT_OPERANDS_H
#define GFLOPS_TRACER_X86_64_INSPECT_OPERANDS_H

#include "instrument/tracer/x86_64/decode/address.h"

typedef struct gflops_operand_summary {
    gflops_flow flow;
    gflops_bytes_moved moved;
    gflops_address addresses[GFLOPS_STEP_ADDRESSES];
    uint8_t address_count;
} gflops_operand_summary;

/* Valid until the next call. */
const gflops_operand_summary *gflops_operands_of(const gflops_step *step);

#endif
