/* The work of a whole program by call path, for flame graphs and call graphs.
 *
 * Each function's own flop and time are all in the tree. What its stacks do not account for stands
 * under a frame that says so; and where the profile has no stacks for a measure, under the
 * function's module. Nothing is shared out by guesswork. */
#ifndef GFLOPS_DERIVE_CALL_TREE_H
#define GFLOPS_DERIVE_CALL_TREE_H

#include "lib/derive/view.h"

typedef enum gflops_measure {
    GFLOPS_MEASURE_FLOP,
    GFLOPS_MEASURE_TIME,
} gflops_measure;

typedef struct gflops_amounts {
    gflops_wide flop, integer_ops, bytes, samples;
    double seconds; /* summed over threads */
} gflops_amounts;

typedef struct gflops_call {
    size_t parent; /* index of an earlier call, or GFLOPS_NO_PARENT */
    const char *name;
    const gflops_function *function; /* NULL for a frame that stands for no function */
    gflops_amounts own, all;         /* without and with the calls under it */
} gflops_call;

typedef struct gflops_call_tree {
    gflops_call *calls;
    size_t count;
    bool has_paths; /* else it is by module */
    bool owns_names;
} gflops_call_tree;

/* Only the measure's amounts are sure to be whole. The tree points into the profile. Returns 0 or
 * -ENOMEM; free it either way. */
int gflops_call_tree_build(gflops_call_tree *tree, const gflops_whole *whole,
                           gflops_measure measure);
/* The same of the script frames, for both measures. A call is a line, and has no function. */
int gflops_call_tree_build_script(gflops_call_tree *tree, const gflops_profile *profile);
void gflops_call_tree_free(gflops_call_tree *tree);

gflops_amounts gflops_amounts_of(const gflops_cost *cost);
void gflops_amounts_add(gflops_amounts *sum, gflops_amounts part);
/* Stops at 0. */
void gflops_amounts_subtract(gflops_amounts *rest, gflops_amounts part);

/* Flop, or microseconds. */
gflops_wide gflops_amounts_measure(gflops_amounts amounts, gflops_measure measure);

#endif
