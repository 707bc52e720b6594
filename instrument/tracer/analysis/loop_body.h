/* The body of the innermost loop around a block: its instructions, and the ways that one iteration
 * can take through its branches. A way that makes a call counts as leaving the loop. */
#ifndef GFLOPS_TRACER_ANALYSIS_LOOP_BODY_H
#define GFLOPS_TRACER_ANALYSIS_LOOP_BODY_H

#include "instrument/tracer/analysis/flow.h"
#include "instrument/tracer/linux/maps.h"

#define GFLOPS_MAX_WAYS 8

/* Indices of flows, in the order that they run. */
typedef struct gflops_loop_way {
    uint16_t flows[GFLOPS_MAX_STEPS];
    size_t length;
    bool has_block; /* that was asked about */
} gflops_loop_way;

typedef struct gflops_loop_body {
    /* Blocks overlap where one falls into another, so an instruction can have several. */
    gflops_flow flows[GFLOPS_MAX_STEPS + GFLOPS_ARCH_STEP_FLOWS];
    size_t flow_count;
    size_t own_first, own_end; /* the flows that include the block's */
    gflops_loop_way ways[GFLOPS_MAX_WAYS];
    size_t way_count;
    bool calls;     /* on a way that would come back; only gflops_loop_body_around tells */
    bool falls_out; /* the loop ends if the block's branch is not taken */
} gflops_loop_body;

/* A block, from an address to the next branch, as far as it has been decoded. */
typedef struct gflops_block_outline {
    uintptr_t start, end;
    uintptr_t taken, fallen; /* where it leads, or 0 */
    size_t length;           /* in instructions */
    bool has_arithmetic;
    bool is_closed; /* its last instruction does not simply go on to the next */
    bool ends_in_call;
} gflops_block_outline;

/* NULL if the block is in no loop, in too large a one, or in one around another that has flop. All
 * blocks that get a loop get the same ways. It lasts until the next call. */
const gflops_loop_body *gflops_loop_body_find(const gflops_block_outline *first,
                                              const gflops_mapping *source);

/* The same for whoever can tell a loop from a nest: the innermost cycle around the block, or the
 * one around that, with the first of its ways if they are too many. NULL if there is none. */
const gflops_loop_body *gflops_loop_body_around(const gflops_block_outline *first,
                                                const gflops_mapping *source, bool wider);

/* From the back end. The first adds the instruction at the outline's end. The second gives the
 * flows of the instruction at *pc, returns their number, and moves *pc past it. */
void gflops_backend_extend_outline(gflops_block_outline *outline, const gflops_mapping *source);
size_t gflops_backend_describe_flows(gflops_flow flows[GFLOPS_ARCH_STEP_FLOWS], uintptr_t *pc,
                                     const gflops_mapping *source);

#endif
