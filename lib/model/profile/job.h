/* The ranks of one job, and where they ran. A merge derives this from the ranks' files, and no file
 * stores it. The rules of profile.h hold. */
#ifndef GFLOPS_MODEL_PROFILE_JOB_H
#define GFLOPS_MODEL_PROFILE_JOB_H

#include "lib/model/format/rank_ranges.h"
#include "lib/model/profile/profile.h"

typedef struct gflops_job_node {
    char *host; /* or NULL */
    /* Has the CPUs of all its ranks, and the best of their peaks. A peak's threads are on cores of
     * their own. */
    gflops_machine machine;
    size_t rank_count;
} gflops_job_node;

/* CPUs of one node that one rank has, or several share. */
typedef struct gflops_binding {
    size_t node;
    char *cpus, *cores;                /* as in a role */
    unsigned most_threads, most_cores; /* that can work there at once; 0 where it is unknown */
} gflops_binding;

typedef struct gflops_rank {
    unsigned number;
    size_t binding;
    bool missing; /* only its children have files */
    bool cut_short;
} gflops_rank;

typedef struct gflops_job {
    char *launcher, *id; /* or NULL */
    unsigned size;       /* 0 where it is unknown */
    gflops_rank *ranks;  /* those with a file, or a child's, by number */
    size_t rank_count;
    gflops_binding *bindings;
    size_t binding_count;
    gflops_job_node *nodes; /* in the order of their first ranks */
    size_t node_count;
    gflops_range *missing; /* ranks without a file of their own */
    size_t missing_count;
    /* Every rank's host and CPUs are known, so entries are held against the nodes' peaks, and not
     * against those of the profile's machine. */
    bool placed;
} gflops_job;

void gflops_job_free(gflops_job *job);

/* The index of a rank's node. */
size_t gflops_job_node_of(const gflops_job *job, size_t rank);

/* Whether a rank is missing or was cut short. */
bool gflops_job_is_partial(const gflops_job *job);

/* "3 of 4 ranks on 2 nodes". */
typedef struct gflops_job_title {
    char text[80];
} gflops_job_title;
gflops_job_title gflops_job_title_of(const gflops_job *job);

/* One rank's part of an entry, with its threads and children. */
typedef struct gflops_portion {
    gflops_wide flop;
    bool worked; /* it has flop or integer operations */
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

extern const gflops_schema gflops_ranks_schema;

/* The number of the rank that has the portion at this index. */
unsigned gflops_ranks_number_at(const gflops_ranks *ranks, size_t index);

#endif
