/* The paired times of `gflops compare --run`. In a round each side runs once, as a new process.
 *
 * Alternating batches gives both sides the same neighbours, but not the same addresses of data and
 * code, which can slow one process throughout. So however many batches there are, a round gives an
 * entry one pair of times, and the interval is for the median ratio of those pairs. */
#ifndef GFLOPS_DERIVE_COMPARE_PAIRS_H
#define GFLOPS_DERIVE_COMPARE_PAIRS_H

#include "lib/derive/compare/comparison.h"

/* The chance that any interval of a comparison ever misses its true change. */
#define GFLOPS_PAIRS_ERROR_RATE 0.05
/* A smaller change is called none: two copies of one file can differ so. */
#define GFLOPS_LEAST_CHANGE_PERCENT 1.0

/* All zeros is empty. */
typedef struct gflops_pairs {
    size_t rounds;  /* at most GFLOPS_COMPARE_MAX_RUNS */
    bool unaligned; /* there are benchmarks, and their batches did not alternate */
    gflops_lookup places;
    struct gflops_paired_times {
        struct gflops_pair {
            double seconds[GFLOPS_SIDE_COUNT];
            double ratio; /* of new to old */
        } * items;
        size_t count;
    } * entries;
    size_t entry_count;
} gflops_pairs;

/* Each side is one run. Returns 0 or -ENOMEM. */
int gflops_pairs_add(gflops_pairs *pairs, const gflops_runs sides[GFLOPS_SIDE_COUNT]);
void gflops_pairs_free(gflops_pairs *pairs);

/* Gives an entry its times, their change, its interval and its verdict. False if it has no pair. */
bool gflops_pairs_judge(const gflops_pairs *pairs, gflops_change *change);

/* An interval for the median of so many values runs from the nth least to the nth greatest. Returns
 * that n, or 0 where they are too few. The error rate holds for all counts together, so one may
 * look after each new value and stop at will. */
size_t gflops_median_interval_rank(size_t count, double error_rate);

/* That n for an entry with so many pairs. The entries share the error rate equally. */
size_t gflops_pairs_rank(const gflops_pairs *pairs, size_t pair_count);

#endif
