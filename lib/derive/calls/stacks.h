/* What each stack of a profile stands for, on the way to inclusive figures and to a focus.
 *
 * Unless every call was followed, a function's flop is split among its stacks by their samples.
 *
 * A worker of a thread pool has a stack that does not say whom it works for. But the thread that
 * started the work runs the same function too, under its real callers. So the worker's call of that
 * function is split among those callers, in the proportions of what they did there themselves. */
#ifndef GFLOPS_DERIVE_CALLS_STACKS_H
#define GFLOPS_DERIVE_CALLS_STACKS_H

#include "lib/model/profile/profile.h"

typedef struct gflops_stack_sum {
    gflops_wide flop, integer_ops;
    double samples, thread_seconds;
    double seconds;       /* the wall time that it adds to its callers', in a main thread */
    double other_seconds; /* in other threads, which run meanwhile; a worker adds none */
} gflops_stack_sum;

static inline double gflops_stack_sum_arithmetic(const gflops_stack_sum *sum)
{
    return (double)(sum->flop + sum->integer_ops);
}

typedef struct gflops_stack_node {
    gflops_stack_sum own, all; /* without and with the calls under it, and their workers */
    size_t root;
    /* The outermost call on its stack that a worker made for others, or GFLOPS_NO_PARENT. */
    size_t task;
    /* Of a call that workers made too: the parts of their flop and time that are for its callers.
     */
    double flop_share, time_share;
    bool outermost;    /* its function is not among its callers */
    bool other_thread; /* its stack does not begin as a main thread's does */
    bool is_internal;  /* to the C library, its loader, OpenMP or MPI */
    bool guessed;      /* all has workers' flop that may be another caller's */
} gflops_stack_node;

/* One for each stack, which the caller frees. NULL when out of memory. */
gflops_stack_node *gflops_stack_nodes_of(const gflops_profile *profile);

void gflops_stack_sum_add(gflops_stack_sum *sum, gflops_stack_sum part, double flop_share,
                          double time_share);

/* The wall time for which the main thread has no stack, or 0 if that is little. A sampler may see
 * neither sleep nor the kernel. */
double gflops_stacks_unplaced_seconds(const gflops_profile *profile,
                                      const gflops_stack_node *nodes);

/* A function with all that runs under it. */
typedef struct gflops_inclusive {
    gflops_stack_sum sum; /* its seconds are NaN without a sample */
    bool on_stacks;       /* else nothing is known of what it calls, and the sum is its own */
    bool estimated;       /* the flop is */
    bool time_estimated;
    bool is_internal; /* wherever it is called */
} gflops_inclusive;

/* One for each function, which the caller frees. NULL when out of memory. */
gflops_inclusive *gflops_inclusive_of(const gflops_profile *profile);

/* The wall time of a sum over stacks, which holds a piece of code that took so long by itself. */
double gflops_stack_sum_seconds(const gflops_profile *profile, gflops_stack_sum sum, double longest,
                                unsigned threads);

#endif
