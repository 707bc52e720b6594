/* How many threads were at work in the latest rounds, and what the tracer's overhead cost them. */
#ifndef GFLOPS_TOOLS_RECORD_SAMPLER_LOAD_H
#define GFLOPS_TOOLS_RECORD_SAMPLER_LOAD_H

#include <stdbool.h>
#include <stdint.h>

#define GFLOPS_LOAD_ROUNDS 2048

typedef enum gflops_activity {
    GFLOPS_ACTIVITY_WORK,
    GFLOPS_ACTIVITY_WAIT, /* in MPI or OpenMP */
    GFLOPS_ACTIVITY_OVERHEAD,
    GFLOPS_ACTIVITY_COUNT,
} gflops_activity;

/* All zeros is empty. */
typedef struct gflops_load {
    struct gflops_round_load {
        uint64_t round;
        uint32_t threads[GFLOPS_ACTIVITY_COUNT];
    } rounds[GFLOPS_LOAD_ROUNDS];
    uint64_t taken; /* the last round that gflops_load_take_threads has looked at */

    uint64_t overhead_rounds; /* summed over threads */
    /* By which that held the program up: of each round, the share in overhead of the threads that
     * are not waiting for others. */
    double lost_rounds;
    bool has_waits;
} gflops_load;

/* One thread, on a core or waiting to get it back, in so many rounds up to the last. Returns
 * by how many rounds that changes the waiting that overhead has caused. */
double gflops_load_add(gflops_load *load, uint64_t last, uint64_t count, gflops_activity activity);

/* For rounds in which `gflops run` itself took a thread's core. They come one by one, so where
 * threads wait for each other, all of them do. Returns the same. */
double gflops_load_add_preemption(gflops_load *load, uint64_t last, uint64_t count);

/* The most threads at once since the last call, but for a tenth of the time; 0 if none was seen. */
unsigned gflops_load_take_threads(gflops_load *load, uint64_t round);

#endif
