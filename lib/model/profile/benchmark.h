/* What a benchmark has beyond an entry. */
#ifndef GFLOPS_MODEL_PROFILE_BENCHMARK_H
#define GFLOPS_MODEL_PROFILE_BENCHMARK_H

#include "lib/model/profile/profile.h"

/* The statuses as files and reports name them. */
extern const char *const gflops_status_names[GFLOPS_STATUS_COUNT];

/* Ends a warning about a benchmark or a case, which times from another run make void. */
extern const char gflops_counting_cost_sentence[];

/* False for a case that failed or was skipped: it has no time, and so no rate. */
bool gflops_benchmark_is_timed(const gflops_benchmark *benchmark);

/* A benchmark saw a quiet moment if so many of its batches were quiet. */
#define GFLOPS_LEAST_QUIET_SAMPLES 5

/* A neighbour that took 8% of the IPC already slowed a matrix product by a fifth. */
static inline bool gflops_ipc_is_quiet(double ipc, double best_ipc)
{
    return ipc >= 0.97 * best_ipc;
}

/* Whether its core was watched, and was shared throughout. */
bool gflops_benchmark_is_disturbed(const gflops_benchmark *benchmark);

/* Sorts the values, of which there is at least one, and interpolates between the nearest two. */
double gflops_quantile(double *values, size_t count, double fraction);

/* The figures are NaN without samples, or when out of memory. */
typedef struct gflops_sample_statistics {
    double median, maximum;
    double spread;     /* the range of their middle half, over the median */
    bool are_few;      /* too few for a spread */
    bool are_unstable; /* as gflops_unstable_sentence says */
} gflops_sample_statistics;
gflops_sample_statistics gflops_benchmark_statistics(const gflops_benchmark *benchmark);

extern const char gflops_unstable_sentence[];
extern const char gflops_preempted_sentence[];

/* These use integers alone. */
void gflops_flop_range_add(gflops_flop_range *range, gflops_wide flop, uint64_t runs);
void gflops_flop_range_merge(gflops_flop_range *range, const gflops_flop_range *other);

/* GFLOPS_INCOMPLETE_VARYING if it is wide enough to show in a figure of three digits, else 0. */
uint32_t gflops_flop_range_judge(const gflops_flop_range *range);

extern const gflops_schema gflops_benchmark_schema;

/* Returns 0, or -ENOMEM with nothing to free. */
int gflops_benchmark_copy(gflops_benchmark *copy, const gflops_benchmark *benchmark);
void gflops_benchmark_free(gflops_benchmark *benchmark);

#endif
