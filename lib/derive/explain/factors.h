/* The limits that code can have, and the way from a set of bounds to one of them. */
#ifndef GFLOPS_DERIVE_EXPLAIN_FACTORS_H
#define GFLOPS_DERIVE_EXPLAIN_FACTORS_H

#include "lib/derive/explain/bounds.h"

/* X(name, title, the key of the limit that it stands for), from the peak downwards. */
#define GFLOPS_FACTORS(X)                                         \
    X(scalar, "Scalar instructions", "scalar")                    \
    X(width, "Narrow vectors", "width")                           \
    X(mask, "Masked lanes", "width")                              \
    X(fma, "Share of FMA", "no-fma")                              \
    X(divide, "Divisions and roots", "divide")                    \
    X(latency, "Dependency chain", "latency")                     \
    X(instructions, "Instruction issue", "issue")                 \
    X(gather, "Gathers and scatters", "gather")                   \
    X(memory, "Memory", "memory")                                 \
    X(cache_latency, "Cache latency", "cache-latency")            \
    X(subnormal, "Subnormals", "subnormal")                       \
    X(branches, "Mispredicted branches", "branches")              \
    X(short_loops, "Short loops", "short-loops")                  \
    X(calls, "Calls", "calls")                                    \
    X(kernel, "Page faults and system calls", "kernel")           \
    X(openmp_wait, "Waiting in OpenMP", "openmp-wait")            \
    X(mpi, "MPI", "mpi")                                          \
    X(waiting_for_core, "Waiting for a core", "waiting-for-core") \
    X(blocked, "Blocked", "blocked")                              \
    X(threads, "Unbalanced threads", "threads")                   \
    X(shared_core, "Shared core", "shared-core")                  \
    X(unexplained, "Unexplained", "unknown")

typedef enum gflops_factor {
#define X(name, ...) GFLOPS_FACTOR_##name,
    GFLOPS_FACTORS(X)
#undef X
    GFLOPS_FACTOR_COUNT
} gflops_factor;

/* As a limit: nothing holds the code back much. An unknown limit is GFLOPS_FACTOR_unexplained. */
#define GFLOPS_NO_LIMIT GFLOPS_FACTOR_COUNT
#define GFLOPS_LIMIT_COUNT (GFLOPS_NO_LIMIT + 1)

typedef struct gflops_factor_row {
    const char *key, *title, *limit;
} gflops_factor_row;

/* With a row for GFLOPS_NO_LIMIT. */
extern const gflops_factor_row gflops_factors[GFLOPS_LIMIT_COUNT];

typedef struct gflops_breakdown {
    double start;                        /* the time at the peak; next to nothing without flop */
    double factors[GFLOPS_FACTOR_COUNT]; /* their product is that over the time taken */
    gflops_factor chief;                 /* the one to fix first, of those that are known */
    gflops_factor limit;                 /* the same, if they account for the time */
    gflops_level level;                  /* of the memory factor */
    bool memory_unseen; /* it uses some, whose traffic or roofs are unknown or refuted */
} gflops_breakdown;

typedef struct gflops_timed_bounds {
    gflops_bounds bounds;
    const gflops_resources *resources;
    double taken;     /* in nanoseconds */
    double bytes;     /* loaded and stored */
    double imbalance; /* how many times longer it took than if its threads had shared it evenly */
} gflops_timed_bounds;

/* Clears roofs_known where a roof is too doubtful to use, and a decoded loop's chain and
 * dependencies where the time taken shows that they overlapped. */
gflops_breakdown gflops_breakdown_derive(gflops_timed_bounds *work);

/* False where the time taken shows that the chains overlapped. */
bool gflops_chain_holds(const gflops_bounds *bounds, double taken);

#endif
