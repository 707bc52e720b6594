/* The functions behind GFLOPS_BENCH. The macro runs the statements in the batches that a timer asks
 * for; this file prints and stores the result. */
#include "lib/base/clock.h"
#include "lib/base/duration.h"
#include "lib/base/guest.h"
#include "lib/base/message.h"
#include "lib/measure/profile_roofs.h"
#include "lib/measure/this_machine.h"
#include "lib/model/profile/benchmark.h"
#include "lib/runtime/benchmark/timer.h"
#include "lib/runtime/benchmark/turns.h"
#include "lib/runtime/output/results.h"
#include "lib/runtime/process/process.h"
#include "lib/runtime/process/thread_lifecycle.h"
#include "lib/text/summary.h"

#include <gflops/binding.h>

#include <math.h>

struct gflops_bench_ {
    const char *name;
    bool automatic;
    gflops_turns turns;
    gflops_timer timer;
};

gflops_bench_ *gflops_bench_begin(const char *name, const gflops_site_ *site)
{
    GFLOPS_GUEST_SCOPE();
    gflops_bench_ *bench = malloc(sizeof *bench);
    gflops_turns turns = gflops_turns_begin(gflops_key_of(0, 0, name, NULL));
    gflops_plan plan = gflops_turns_plan(&turns, GFLOPS_BENCH_PLAN(gflops_duration_of_wait()));
    if (!bench || gflops_timer_init(&bench->timer, site, plan) != 0) {
        gflops_message_error("out of memory: the benchmark of \"%s\" did not run", name);
        free(bench);
        return NULL;
    }
    bench->name = name;
    bench->automatic = false;
    bench->turns = turns;
    return bench;
}

gflops_bench_ *gflops_bench_auto_begin(const char *name, const gflops_site_ *site,
                                       const void *frame)
{
    gflops_bench_ *bench = gflops_bench_begin(name, site);
    if (!bench)
        return NULL;
    bench->automatic = true;
    bench->timer.counted_runs =
        (gflops_counted_runs){.wanted = !bench->turns.time_only, .frame = frame};
    return bench;
}

gflops_bench_ *gflops_bench_set_twins(gflops_bench_ *bench, gflops_twins_ *twins)
{
    /* The statements run in the caller's frame, which ends where this one begins. */
    if (bench && !bench->turns.time_only)
        bench->timer.counting_cost = (gflops_counting_cost){twins, .frame = __builtin_dwarf_cfa()};
    return bench;
}

void gflops_bench_set_allocs(gflops_bench_ *bench, double allocs, double bytes)
{
    if (!bench)
        return;
    bench->timer.allocs = allocs;
    bench->timer.alloc_bytes = bytes;
}

uint64_t gflops_bench_next(gflops_bench_ *bench)
{
    if (!bench)
        return 0;
    if (bench->timer.running)
        gflops_timer_stop(&bench->timer);
    if (gflops_turns_end_batch(&bench->turns))
        gflops_turns_wait(&bench->turns);
    return gflops_timer_start(&bench->timer);
}

/* Prints "A run", the verb and the sentence, and keeps them for the profile. */
static void warn(const gflops_bench_ *bench, FILE *file, const char *verb, const char *sentence)
{
    fprintf(file, "  A run %s %s.\n", verb, sentence);
    char *text;
    if (asprintf(&text, "a run of \"%s\" %s %s", bench->name, verb, sentence) < 0)
        return;
    if (gflops_enter()) {
        gflops_results_warn(text);
        gflops_leave();
    }
    free(text);
}

static void store(const gflops_benchmark *benchmark, uint64_t delay)
{
    bool stored = false;
    if (gflops_enter()) {
        stored = gflops_results_add_benchmark(benchmark) == 0;
        gflops_results_note_delay("GFLOPS_BENCH", delay);
        gflops_leave();
    }
    if (!stored)
        gflops_message_error("the benchmark of \"%s\" is not in the profile",
                             benchmark->entry.name);
}

gflops_result gflops_bench_finish(gflops_bench_ *bench, FILE *file)
{
    GFLOPS_GUEST_SCOPE();
    gflops_result result = {NAN, NAN, NAN, .allocs = NAN, .alloc_bytes = NAN, .integer_gops = NAN};
    result.counts.incomplete = GFLOPS_INCOMPLETE_NOT_COUNTED | GFLOPS_INCOMPLETE_LIMIT;
    if (!bench)
        return result;
    gflops_benchmark benchmark = {.entry.name = strdup(bench->name)};
    if (!benchmark.entry.name || gflops_timer_record(&bench->timer, &benchmark) != 0) {
        gflops_benchmark_free(&benchmark);
        return result;
    }

    uint64_t start = gflops_clock_nanoseconds();
    gflops_machine machine;
    gflops_machine_describe(&machine);
    gflops_entry_require_peaks(&benchmark.entry, &machine, true);
    gflops_benchmark_print(file, &benchmark, &machine);
    store(&benchmark, gflops_clock_nanoseconds() - start);

    gflops_metrics metrics = gflops_metrics_derive(&benchmark.entry, &machine);
    if (gflops_metrics_have_work(&metrics) && !metrics.impossible &&
        gflops_run_seems_empty(benchmark.entry.seconds))
        warn(bench, file, "takes", gflops_empty_run_sentence);
    if (bench->timer.counting_cost.is_high)
        warn(bench, file, "has", gflops_counting_cost_sentence);
    if (bench->timer.subnormals)
        warn(bench, file, "meets", gflops_subnormals_sentence);
    if (bench->timer.batch_plan.plan.wait_seconds > 0 && gflops_benchmark_is_disturbed(&benchmark))
        fprintf(file, "  No quiet moment came: %s.\n", gflops_disturbed_sentence);
    gflops_entry_counts(&benchmark.entry, &result.counts);
    if (bench->automatic && !metrics.counted)
        result.counts.source = GFLOPS_SOURCE_TRACE;
    result.gflops = metrics.gflops;
    result.peak_percent = metrics.peak_percent;
    result.seconds = benchmark.entry.seconds;
    result.flop = gflops_flop(&result.counts);
    result.integer_ops = gflops_integer_ops(&result.counts);
    result.integer_gops = metrics.integer_gops;
    result.allocs = benchmark.allocs;
    result.alloc_bytes = benchmark.alloc_bytes;

    gflops_benchmark_free(&benchmark);
    gflops_machine_free(&machine);
    return result;
}

gflops_result gflops_bench_end(gflops_bench_ *bench)
{
    return gflops_bench_finish(bench, stdout);
}

void gflops_bench_free(gflops_bench_ *const *bench)
{
    if (!*bench)
        return;
    gflops_timer_free(&(*bench)->timer);
    GFLOPS_GUEST_SCOPE();
    free(*bench);
}
