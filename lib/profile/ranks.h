/* An entry of a merged job, rank by rank, and the cores that it kept busy. */
#ifndef GFLOPS_PROFILE_RANKS_H
#define GFLOPS_PROFILE_RANKS_H

#include "lib/profile/job.h"
#include "lib/profile/overlap.h"

/* One rank's part of an entry, with its threads and children. */
typedef struct gflops_portion {
    gflops_wide flop;
    size_t rank; /* index in the job's ranks */
    uint64_t calls;
    double seconds;
    unsigned threads; /* that worked at once */
    bool counted;     /* by the source of the entry's own figures */
} gflops_portion;

/* What worked at once on one node: threads, as far as there were CPUs for them, and their cores. */
typedef struct gflops_use {
    size_t node;
    unsigned threads, cores;
} gflops_use;

typedef struct gflops_ranks {
    const gflops_job *job;    /* the profile's */
    gflops_portion *portions; /* of the ranks that entered, by number */
    size_t count;
    gflops_use *uses; /* none unless the job is placed */
    size_t use_count;
    bool seconds_estimated; /* of some rank */
    bool threads_unlisted;  /* the entry's shares are too many for a page */
} gflops_ranks;

/* Gives an entry its ranks, after gflops_overlap_settle; nothing where job is NULL. Reorders the
 * stays. Returns 0 or -ENOMEM. */
int gflops_ranks_settle(gflops_entry *entry, const gflops_job *job, gflops_stay *stays,
                        size_t count);
void gflops_ranks_free(gflops_ranks *ranks);

/* Each rank takes the time of the same rank in another run, where it made the same calls there.
 * timed may be NULL. */
void gflops_ranks_take_times(gflops_entry *entry, const gflops_entry *timed);

/* A figure over the ranks that entered. The means and imbalances are NaN unless every such rank has
 * the figure; an imbalance is the most over the mean, and NaN where that is 0. */
typedef struct gflops_spread {
    size_t ranks; /* 0 for an entry that is not of a merged job */
    gflops_wide least_flop, most_flop;
    double mean_flop, flop_imbalance;
    double least_seconds, most_seconds, mean_seconds, time_imbalance;
    unsigned busiest, slowest; /* the numbers of the first ranks with the most of each */
} gflops_spread;

gflops_spread gflops_spread_derive(const gflops_entry *entry);

#endif
