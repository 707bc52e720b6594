/* The runs of a benchmark that the tracer counts. None of them is timed. Two single runs follow the
 * warm-up and a whole batch follows the timed ones, so work that alternates or drifts shows. */
#ifndef GFLOPS_RUNTIME_BENCHMARK_COUNTED_RUNS_H
#define GFLOPS_RUNTIME_BENCHMARK_COUNTED_RUNS_H

#include "lib/model/profile/benchmark.h"
#include "lib/runtime/api/auto.h"
#include "lib/runtime/benchmark/batch_plan.h"
#include "lib/runtime/benchmark/steady_traffic.h"

/* All zeros is one that wants no runs. */
typedef struct gflops_counted_runs {
    bool wanted;
    bool cold;         /* each run begins with empty caches */
    const void *frame; /* see gflops_span_start; may be NULL */

    unsigned batches;
    uint64_t batch_runs; /* of the one under way, or 0 */
    uint64_t runs;
    gflops_lanes lanes; /* of all those runs */
    gflops_flop_range flop_range, arithmetic_range;
    gflops_steady_traffic steady;
    gflops_top_k hotspots;
    gflops_thread_work thread_work; /* of the latest batch that had the same threads throughout */
    uint64_t thread_work_runs;
    unsigned threads;
    uint32_t incomplete;
} gflops_counted_runs;

/* Starts a traced batch on the meter, if one is due, and returns its runs; else 0. These two are
 * called as the host, and use integers alone. */
uint64_t gflops_counted_runs_start(gflops_counted_runs *counted_runs,
                                   const gflops_batch_plan *batch_plan, gflops_meter *meter,
                                   const gflops_site_ *site);
void gflops_counted_runs_stop(gflops_counted_runs *counted_runs, gflops_meter *meter);

/* Gives the entry the count of one run, if there is any. Returns 0 or -ENOMEM. */
int gflops_counted_runs_record(const gflops_counted_runs *counted_runs, gflops_entry *entry);

void gflops_counted_runs_free(gflops_counted_runs *counted_runs);

#endif
