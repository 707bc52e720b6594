/* The innermost loop around a block, as the ways that one turn of it can take. A way that makes a
 * call counts as leaving the loop. */
#ifndef GFLOPS_TRACE_X86_64_CIRCUIT_H
#define GFLOPS_TRACE_X86_64_CIRCUIT_H

#include "instrument/trace/x86_64/flow.h"

#define GFLOPS_MAX_WAYS 8

/* Indices of flows, in the order that they run. */
typedef struct gflops_way {
    uint16_t flows[GFLOPS_MAX_STEPS];
    size_t length;
    bool has_block; /* that was asked about */
} gflops_way;

typedef struct gflops_circuit {
    /* Blocks overlap where one falls into another, so an instruction can have several. */
    gflops_flow flows[GFLOPS_MAX_STEPS];
    size_t flow_count;
    size_t own_first, own_end; /* the flows that include the block's */
    gflops_way ways[GFLOPS_MAX_WAYS];
    size_t way_count;
    bool falls_out; /* the loop ends if the block's branch is not taken */
} gflops_circuit;

/* NULL if the block is in no loop, in too large a one, or in one around another that has flop. All
 * blocks that get a loop get the same ways. It lasts until the next call. */
const gflops_circuit *gflops_circuit_find(const gflops_step *steps, size_t count,
                                          const gflops_mapping *source);

#endif
