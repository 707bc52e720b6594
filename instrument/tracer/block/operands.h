/* What an instruction's operands tell. The last answers are kept: each block of a loop
 * asks about all the others, and each burst translates some code again. */
#ifndef GFLOPS_TRACER_BLOCK_OPERANDS_H
#define GFLOPS_TRACER_BLOCK_OPERANDS_H

#include "instrument/tracer/block/step.h"

typedef struct gflops_operand_summary {
    gflops_flow flows[GFLOPS_ARCH_STEP_FLOWS];
    uint8_t flow_count;
    gflops_register_set general_written; /* by any of them */
    gflops_bytes_moved moved;
    /* Of a step that is to be probed: the first byte of each access, and more of a wide one. */
    gflops_address addresses[GFLOPS_ARCH_STEP_ADDRESSES];
    uint8_t address_count;
} gflops_operand_summary;

/* Valid until the next call. */
const gflops_operand_summary *gflops_operands_of(const gflops_step *step);

/* From the back end. */
void gflops_backend_summarize(gflops_operand_summary *operands, const gflops_step *step);

#endif
