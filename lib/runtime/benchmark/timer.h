/* The engine of GFLOPS_BENCH and of suites: times and counts one piece of code, batch by batch.
 *
 *     for (uint64_t runs; (runs = gflops_timer_start(&timer)) != 0; gflops_timer_stop(&timer))
 *         run the code so many times;
 *
 * Nothing is measured between two batches, so several timers can take turns. */
#ifndef GFLOPS_RUNTIME_BENCHMARK_TIMER_H
#define GFLOPS_RUNTIME_BENCHMARK_TIMER_H

#include "lib/derive/metrics.h"
#include "lib/measure/counters/plan.h"
#include "lib/runtime/benchmark/batch_plan.h"
#include "lib/runtime/benchmark/counted_runs.h"
#include "lib/runtime/benchmark/counting_cost.h"
#include "lib/runtime/benchmark/ipc_probe.h"
#include "lib/runtime/benchmark/quiet.h"
#include "lib/runtime/state/meter.h"

/* Code that was preempted, and ran for less of its time, is on a busy machine. */
#define GFLOPS_BUSY_SHARE 0.9

typedef struct gflops_batch {
    uint64_t runs;
    double seconds;
    double cpu_seconds;   /* of the process */
    double share_of_core; /* under 1 only if it was preempted */
    gflops_work work;
    unsigned threads;
} gflops_batch;

typedef struct gflops_timer {
    const gflops_site_ *site;
    gflops_batch_plan batch_plan;
    gflops_counted_runs counted_runs;   /* set its wanted and frame to use the tracer too */
    gflops_counting_cost counting_cost; /* set its twins and frame to have that checked */
    double tick_seconds;
    uint64_t clock_ticks, clock_cpu_nanoseconds; /* what timing nothing takes */

    bool watched; /* the probe says something about these batches */
    gflops_probe probe;

    /* The batch under way. */
    bool running;
    bool counting_allocs;
    gflops_meter meter;
    uint64_t flags_before;
    uint64_t start_ticks, start_cpu_nanoseconds;
    long start_preemptions; /* only for a single run */
    gflops_readings start_events, batch_events;

    /* Of the timed batches. */
    gflops_batch best;
    double best_clock_ghz; /* just after that batch */
    double *samples;       /* batch_plan.samples of them */
    gflops_flop_range flop_range;
    gflops_quiet quiet;
    uint64_t timed_runs;
    double timed_seconds, timed_cpu_seconds;
    gflops_readings timed_events;
    uint32_t incomplete;
    bool subnormals; /* met by this thread */
    bool traced;     /* inside a COUNT_OPS_AUTO */

    double first_seconds;
    double allocs, alloc_bytes;
} gflops_timer;

/* These two are called as the host, outside any gflops_guest. The first returns the number of runs
 * in the batch that it has started, or 0 when there are no more. */
uint64_t gflops_timer_start(gflops_timer *timer);
void gflops_timer_stop(gflops_timer *timer);

/* Ends a batch that was left by a jump or an exception, and frees the samples. */
void gflops_timer_free(gflops_timer *timer);

/* How often the calling thread has been taken off its core. */
long gflops_preemptions(void);

/* The rest need a gflops_guest. */

/* Returns 0 or -ENOMEM. */
int gflops_timer_init(gflops_timer *timer, const gflops_site_ *site, gflops_plan plan);

/* Adds a finished timer's times and samples to a benchmark that has none, or those of earlier
 * repetitions. The macros' count goes with the best time. Returns 0 or -ENOMEM. */
int gflops_timer_record(const gflops_timer *timer, gflops_benchmark *benchmark);

/* Whether a run takes no longer than an empty statement. A few operations that the compiler removed
 * leave a rate that is possible, and still wrong. */
bool gflops_run_seems_empty(double seconds);

extern const char gflops_empty_run_sentence[], gflops_subnormals_sentence[],
    gflops_disturbed_sentence[];

#endif
