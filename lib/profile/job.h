/* The ranks of one job, and where they ran. A merge derives this from the ranks' files, and no file
 * stores it. The rules of profile.h hold. */
#ifndef GFLOPS_PROFILE_JOB_H
#define GFLOPS_PROFILE_JOB_H

#include "lib/profile/merge.h"
#include "lib/profile/ranges.h"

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

/* Lists the processes of one job, which are in the order of gflops_role_compare, and sets the index
 * in their roles. NULL when out of memory. */
gflops_job *gflops_job_enrol(gflops_part *parts, size_t count);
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

#endif
