/* Follows the values through some iterations of a loop, to learn how its addresses move and how
 * long its instructions wait for each other.
 *
 * Integer arithmetic is done on random values, and any other result is a hash of its inputs. So an
 * address that moves by a constant shows that constant, and one that comes from data is erratic.
 * Times are those of a core with units to spare, but a limited window. Values follow the likeliest
 * path, and times all paths, each weighed by how often it ran. For the reader's process. */
#ifndef GFLOPS_TOOLS_RECORD_CODE_DATAFLOW_H
#define GFLOPS_TOOLS_RECORD_CODE_DATAFLOW_H

#include "tools/record/code/usage.h"
#include "tools/record/code/weights.h"

typedef enum gflops_access_pattern {
    GFLOPS_ACCESS_FIXED,
    GFLOPS_ACCESS_SEQUENTIAL,
    GFLOPS_ACCESS_SHORT_STRIDE, /* which a prefetcher follows */
    GFLOPS_ACCESS_STRIDED,
    GFLOPS_ACCESS_INDIRECT,
} gflops_access_pattern;

typedef struct gflops_move_flow {
    gflops_usage usage;
    gflops_access_pattern pattern;
    bool chases;       /* a load whose address comes from its own result before */
    bool follows_data; /* its address comes from a load that moves, a call or a branch */
    bool keeps_divisor;
    bool is_interleaved;      /* sequential only together with two or more other accesses */
    bool is_adjacent_outside; /* the loop around its own moves it to the next element */
    double depth;             /* cycles from the start of an iteration until its result is there */
    double cycles;            /* its share of the loop's time, for each execution */
} gflops_move_flow;

/* Values that go from one iteration to the next. */
typedef struct gflops_carried {
    unsigned reductions, recurrences;
} gflops_carried;

gflops_usage gflops_usage_of(const gflops_binary *binary, const gflops_move *move);

/* The flows, one for each move, have their usage. Fills in those of the loop's own moves. Loop 0
 * is the function, as if it were called again and again. */
gflops_carried gflops_dataflow_follow(const gflops_weighed_code *code, uint32_t loop,
                                      gflops_move_flow *flows);

#endif
