/* Where an instruction accesses memory. */
#ifndef GFLOPS_TRACER_BLOCK_ADDRESS_H
#define GFLOPS_TRACER_BLOCK_ADDRESS_H

#include "instrument/tracer/analysis/index_width.h"

#include <stdbool.h>
#include <stdint.h>

/* How the cache simulator learns of an instruction's accesses. */
typedef enum gflops_reach {
    GFLOPS_REACH_NEAR, /* none; or in the frame, or at a fixed address, and taken to be in L1 */
    GFLOPS_REACH_PROBED,
    GFLOPS_REACH_PAST_CACHES, /* a non-temporal store */
    GFLOPS_REACH_UNSEEN,
} gflops_reach;

typedef struct gflops_bytes_moved {
    unsigned read, written;
} gflops_bytes_moved;

/* base + index * scale + displacement, with the registers from before the instruction. */
typedef struct gflops_address {
    int32_t displacement;
    int8_t base, index; /* general registers, or -1 */
    uint8_t scale;
    uint8_t index_width;
    uint16_t bytes; /* of the access */
    bool stores;
} gflops_address;

#endif
