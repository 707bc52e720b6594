/* Explains the loops of a row one by one. Each stands for its own code, without the loops inside
 * it, and what a function has outside all loops counts as one more. So their times add up. */
#ifndef GFLOPS_DERIVE_EXPLAIN_LOOPS_H
#define GFLOPS_DERIVE_EXPLAIN_LOOPS_H

#include "lib/derive/explain/factors.h"
#include "lib/derive/view.h"

/* In the profile, which it points into. Any member may be unknown: NULL, or a line of 0. */
typedef struct gflops_source_location {
    const char *function, *file, *module;
    unsigned line;
    uint64_t offset; /* in the module */
} gflops_source_location;

/* Over 10 kB, so not one for long lists. */
typedef struct gflops_loop_explanation {
    const gflops_function *function;
    const gflops_function_loop *loop; /* NULL for the code outside loops */
    const gflops_own_code *own;
    gflops_source_location place;
    bool is_innermost;

    /* In all of the run, summed over threads: running its own instructions, and so neither in the
     * kernel nor waiting. */
    double seconds;
    uint64_t samples;
    double share; /* of those seconds, the part that is the row's: 1 but for a region */

    gflops_mix mix;
    gflops_resources resources;    /* of one thread */
    gflops_bounds bounds;          /* gflops_mix_bounds of those two, to hold against the seconds */
    gflops_breakdown breakdown;    /* which has its limit */
    bool traffic_is_guessed;       /* only the guess of too short a run accounts for its time */
    double instructions_per_cycle; /* NaN where unknown */
} gflops_loop_explanation;

/* Set the first two, and leave the rest zero. */
typedef struct gflops_loop_cursor {
    const gflops_profile *profile;
    const gflops_row *row;
    double least_seconds; /* passes over the loops that have less of the row's time */
    size_t function, loop;
    gflops_resources resources; /* of one thread of that function, once they are needed */
} gflops_loop_cursor;

/* Finds the next loop that samples found running, in no order. Only the total, functions and
 * regions of gflops run have any. */
bool gflops_loop_next(gflops_loop_cursor *cursor, gflops_loop_explanation *found);

/* The same for one loop, or with NULL the code outside them. False if no sample found it. */
bool gflops_loop_explain(const gflops_profile *profile, const gflops_function *function,
                         const gflops_function_loop *loop, gflops_loop_explanation *found);

/* Fills the list with the loops that have most of the row's time, and returns their number. */
size_t gflops_loops_hottest(const gflops_profile *profile, const gflops_row *row,
                            gflops_loop_explanation *list, size_t room);

#endif
