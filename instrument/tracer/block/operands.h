/* What an instruction's operands tell. The last few thousand answers are kept: each block of a loop
 * asks about all the others, and each burst translates some code again. */
#ifndef GFLOPS_TRACER_BLOCK_OPERANDS_H
#define GFLOPS_TRACER_BLOCK_OPERANDS_H

#include "instrument/tracer/block/step.h"

typedef struct gflops_operand_summary {
    gflops_flow flow;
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
