/* What an instruction's operands tell. The last few thousand answers are kept: each block of a loop
 * asks about all the others, and each burst translates some code again. */
#ifndef GFLOPS_TRACER_BLOCK_OPERANDS_H
#define GFLOPS_TRACER_BLOCK_OPERANDS_H

#include "instrument/tracer/block/step.h"

typedef struct gflops_bytes_moved {
    unsigned read, written;
} gflops_bytes_moved;

typedef enum gflops_index_width {
    GFLOPS_INDEX_64,
    GFLOPS_INDEX_UNSIGNED_32,
    GFLOPS_INDEX_SIGNED_32,
} gflops_index_width;

/* base + index * scale + displacement, with the registers from before the instruction. */
typedef struct gflops_address {
    int32_t displacement;
    int8_t base, index; /* general registers, or -1 */
    uint8_t scale;
    uint8_t index_width;
    uint16_t bytes; /* of the access */
    bool stores;
} gflops_address;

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
