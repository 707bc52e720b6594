/* What both sources of time samples share: timer_samples.h for traced runs, and perf_events.h for
 * others. Time is cut into rounds of one period, and in each round a thread does one thing. */
#ifndef GFLOPS_TOOLS_RECORD_SAMPLER_SAMPLER_H
#define GFLOPS_TOOLS_RECORD_SAMPLER_SAMPLER_H

#include "tools/record/sampler/unwind.h"

#define GFLOPS_DEFAULT_SAMPLE_HERTZ 1000
#define GFLOPS_LEAST_SAMPLE_HERTZ 10
#define GFLOPS_MOST_SAMPLE_HERTZ 10000

/* Samples must be collected this often. */
#define GFLOPS_COLLECTION_NANOSECONDS 10000000

typedef struct gflops_sampler {
    gflops_attribution *attribution;
    uint64_t period; /* in nanoseconds */
    gflops_unwinder unwinder;
    double clock_ghz_sum; /* over the samples of running threads that read it */
    uint64_t clock_readings;
    /* Rounds in which a thread waited for one that the tracer held up. So many waits are left out.
     */
    double added_waits;
} gflops_sampler;

gflops_sampler gflops_sampler_make(gflops_attribution *attribution, unsigned hertz);
void gflops_sampler_free(gflops_sampler *sampler);

static inline double gflops_sampler_seconds(const gflops_sampler *sampler, double rounds)
{
    return rounds * (double)sampler->period / 1e9;
}

/* Takes the nearest number of rounds out of some nanoseconds, up to a limit. What is left, or is
 * owed, counts the next time. */
uint64_t gflops_sampler_take_rounds(const gflops_sampler *sampler, int64_t *nanoseconds,
                                    uint64_t most);

/* What one thread did in the rounds up to a time. */
typedef struct gflops_observation {
    const gflops_thread_state *where; /* NULL if that is not known */
    uint64_t time;
    uint64_t rounds[GFLOPS_TIME_PART_COUNT];
    bool waited_in_kernel;
    uint64_t region;
    double clock_ghz;      /* or 0 */
    gflops_call_path path; /* of an earlier one, in place of where; or 0 */
} gflops_observation;

/* Returns what gflops_attribution_add_sample does. */
gflops_call_path gflops_sampler_add(gflops_sampler *sampler, const gflops_observation *seen);

#endif
