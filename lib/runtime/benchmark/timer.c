#include "lib/runtime/benchmark/timer.h"

#include "lib/base/clock.h"
#include "lib/base/guest.h"
#include "lib/measure/timing/core_clock.h"
#include "lib/runtime/attribution/events.h"
#include "lib/runtime/benchmark/allocs.h"
#include "lib/runtime/benchmark/cpu.h"
#include "lib/runtime/process/thread_lifecycle.h"

#include <errno.h>
#include <math.h>
#include <sys/resource.h>
#include <time.h>

#define CLOCK_READINGS 200
#define CPU_CLOCK_READINGS 20
#define EMPTY_RUNS 4000
/* The same loop takes one cycle or two, by where it lies. */
#define NEARLY_EMPTY 2.2
#define SURELY_NOT_EMPTY_SECONDS 100e-9
/* A neighbour comes and goes within a longer batch, unseen by a probe at its ends. */
#define LONGEST_WATCHED_SECONDS 0.1
#define ONE_THREAD_CPU_SHARE 1.5
#define COLD_CPU_CLOCK_SECONDS 10e-6 /* what reading it may add to a batch */

const char gflops_empty_run_sentence[] =
    "no longer than an empty statement, so the compiler may have removed the work (GFLOPS_KEEP "
    "prevents that)";
const char gflops_subnormals_sentence[] =
    "subnormal numbers or underflow, which many CPUs take far longer over";
const char gflops_disturbed_sentence[] =
    "other work shared the core throughout, so the time may be too long";

/* PAPI's virtual time is the calling thread's alone. */
static uint64_t cpu_nanoseconds(void)
{
    return gflops_clock_read(CLOCK_PROCESS_CPUTIME_ID);
}

long gflops_preemptions(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nivcsw;
}

static uint64_t least_step(uint64_t (*clock)(void), int readings)
{
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < readings; i++) {
        uint64_t start = clock();
        uint64_t step = clock() - start;
        if (step < least)
            least = step;
    }
    return least;
}

static uint64_t beyond(uint64_t value, uint64_t floor)
{
    return value > floor ? value - floor : 0;
}

int gflops_timer_init(gflops_timer *timer, const gflops_site_ *site, gflops_plan plan)
{
    memset(timer, 0, sizeof *timer);
    timer->site = site;
    timer->batch_plan = gflops_batch_plan_start(plan);
    timer->tick_seconds = gflops_clock_tick_seconds();
    timer->clock_ticks = least_step(gflops_drained_ticks, CLOCK_READINGS);
    timer->clock_cpu_nanoseconds = least_step(cpu_nanoseconds, CPU_CLOCK_READINGS);
    timer->first_seconds = timer->allocs = timer->alloc_bytes = NAN;
    timer->watched = gflops_probe_init(&timer->probe, timer->clock_ticks, plan.wait_seconds);
    timer->samples = calloc(plan.max_samples + GFLOPS_LATE_SAMPLES, sizeof *timer->samples);
    return timer->samples ? 0 : -ENOMEM;
}

static bool is_probing(const gflops_timer *timer)
{
    gflops_phase phase = timer->batch_plan.phase;
    return timer->watched && (phase == GFLOPS_PHASE_SAMPLE || phase == GFLOPS_PHASE_WAIT);
}

static void set_running(gflops_timer *timer, bool running)
{
    if (running != timer->running)
        gflops_world.batches += running ? 1 : -1;
    timer->running = running;
}

uint64_t gflops_timer_start(gflops_timer *timer)
{
    if (timer->batch_plan.phase == GFLOPS_PHASE_ALLOCS) {
        GFLOPS_GUEST_SCOPE();
        timer->counting_allocs = gflops_allocs_start();
        if (!timer->counting_allocs)
            timer->batch_plan.phase = GFLOPS_PHASE_DONE;
    }
    set_running(timer, true);
    uint64_t traced_runs = timer->counting_allocs
                               ? 0
                               : gflops_counted_runs_start(&timer->counted_runs, &timer->batch_plan,
                                                           &timer->meter, timer->site);
    if (traced_runs == 0 && timer->batch_plan.phase == GFLOPS_PHASE_DONE)
        traced_runs = gflops_counting_cost_start(&timer->counting_cost, &timer->best.work,
                                                 &timer->best.seconds);
    if (traced_runs > 0 || timer->batch_plan.phase == GFLOPS_PHASE_DONE) {
        set_running(timer, traced_runs > 0);
        return traced_runs;
    }

    gflops_meter_begin_hidden(&timer->meter, timer->site);
    if (is_probing(timer)) {
        timer->start_preemptions = timer->batch_plan.runs == 1 ? gflops_preemptions() : 0;
        gflops_probe_before(&timer->probe);
    }
    gflops_events_read_all(&timer->start_events);
    timer->flags_before = gflops_subnormals_watch();
    /* With cold caches the first reading takes microseconds, which a single run would show. */
    if (timer->batch_plan.runs == 1)
        cpu_nanoseconds();
    timer->start_cpu_nanoseconds = cpu_nanoseconds();
    timer->start_ticks = gflops_drained_ticks();
    return timer->batch_plan.runs;
}

static gflops_wide flop_of(const gflops_batch *batch)
{
    gflops_wide flop = 0;
    for (size_t i = 0; i < GFLOPS_COUNTER_COUNT; i++)
        flop += (gflops_wide)batch->work.ops[i] * gflops_counters[i].flop;
    return flop;
}

static double seconds_per_run(const gflops_batch *batch)
{
    return batch->seconds / (double)batch->runs;
}

/* The best batch's counts go with its time, so the rate is right even where the work varies. */
static void keep_sample(gflops_timer *timer, const gflops_batch *batch)
{
    bool first = timer->batch_plan.samples == 1;
    if (first) {
        timer->timed_runs = 0;
        timer->timed_seconds = timer->timed_cpu_seconds = 0;
        timer->flop_range = (gflops_flop_range){0};
        timer->quiet.count = 0;
        timer->timed_events = (gflops_readings){0};
    }
    timer->incomplete |= timer->meter.incomplete;
    gflops_flop_range_add(&timer->flop_range, flop_of(batch), batch->runs);

    if (first || seconds_per_run(batch) < seconds_per_run(&timer->best)) {
        timer->best = *batch;
        timer->best_clock_ghz = gflops_core_clock_ghz();
    }
    timer->samples[timer->batch_plan.samples - 1] = seconds_per_run(batch);
    timer->timed_runs += batch->runs;
    timer->timed_seconds += batch->seconds;
    timer->timed_cpu_seconds += batch->cpu_seconds;
    gflops_readings_subtract(&timer->batch_events, &timer->start_events);
    gflops_readings_add(&timer->timed_events, &timer->batch_events);
}

/* A team's threads may be each other's neighbours, and the probe sees only one of their cores. */
static bool can_be_watched(const gflops_timer *timer)
{
    double one_thread = ONE_THREAD_CPU_SHARE * timer->timed_seconds +
                        COLD_CPU_CLOCK_SECONDS * (double)timer->batch_plan.samples;
    return timer->best.seconds < LONGEST_WATCHED_SECONDS && timer->best.threads == 1 &&
           timer->timed_cpu_seconds < one_thread && !timer->traced;
}

/* On a busy machine, every run that is longer than a time slice loses its core for a while. A run
 * that sleeps of its own accord has lost nothing. */
static double share_of_core(const gflops_timer *timer, const gflops_batch *batch)
{
    if (batch->runs > 1 || !(batch->cpu_seconds < batch->seconds) ||
        gflops_preemptions() == timer->start_preemptions)
        return 1;
    return batch->cpu_seconds / batch->seconds;
}

static void advance(gflops_timer *timer, const gflops_batch *batch, bool subnormals)
{
    gflops_batch_plan *batch_plan = &timer->batch_plan;
    double ipc = 0;
    if (is_probing(timer)) {
        ipc = gflops_probe_ipc(&timer->probe) * batch->share_of_core;
        batch_plan->spent += (double)timer->probe.spent * timer->tick_seconds;
    }
    if (!gflops_batch_plan_advance(batch_plan, batch->seconds,
                                   gflops_ipc_is_quiet(ipc, gflops_probe_best(0))))
        return;
    timer->subnormals |= subnormals;
    timer->traced |= gflops_is_tracing();
    keep_sample(timer, batch);
    gflops_quiet_add(&timer->quiet, ipc, seconds_per_run(batch));
    if (batch_plan->phase == GFLOPS_PHASE_SAMPLE)
        return;

    timer->watched &= can_be_watched(timer);
    if (!timer->watched ||
        gflops_quiet_count(&timer->quiet, gflops_probe_best(gflops_quiet_ipc(&timer->quiet))) ==
            GFLOPS_MAX_QUIET_SAMPLES)
        gflops_batch_plan_stop_waiting(batch_plan);
}

/* Out of line, so that no arithmetic of ours moves to where the host's flags would show it. */
__attribute__((noinline)) static void end_batch(gflops_timer *timer, uint64_t ticks, uint64_t cpu,
                                                bool subnormals)
{
    gflops_batch batch = {.runs = timer->batch_plan.runs};
    gflops_meter_finish(&timer->meter, &batch.work);
    batch.threads = timer->meter.threads ?: 1;
    set_running(timer, false);

    GFLOPS_GUEST_SCOPE();
    if (timer->counting_allocs) {
        gflops_allocs allocs = gflops_allocs_stop();
        timer->counting_allocs = false;
        timer->allocs = (double)allocs.calls / (double)batch.runs;
        timer->alloc_bytes = (double)allocs.bytes / (double)batch.runs;
    }
    batch.seconds = (double)beyond(ticks, timer->clock_ticks) * timer->tick_seconds;
    batch.cpu_seconds = (double)beyond(cpu, timer->clock_cpu_nanoseconds) / 1e9;
    batch.share_of_core = share_of_core(timer, &batch);
    if (timer->batch_plan.phase == GFLOPS_PHASE_FIRST)
        timer->first_seconds = batch.seconds;
    advance(timer, &batch, subnormals);
}

/* False if the batch under way is not one that the tracer follows. */
static bool stop_traced(gflops_timer *timer)
{
    if (timer->counted_runs.batch_runs > 0)
        gflops_counted_runs_stop(&timer->counted_runs, &timer->meter);
    else if (timer->counting_cost.span)
        gflops_counting_cost_stop(&timer->counting_cost);
    else
        return false;
    set_running(timer, false);
    return true;
}

void gflops_timer_stop(gflops_timer *timer)
{
    if (stop_traced(timer))
        return;
    uint64_t ticks = beyond(gflops_drained_ticks(), timer->start_ticks);
    uint64_t cpu = beyond(cpu_nanoseconds(), timer->start_cpu_nanoseconds);
    gflops_events_read_all(&timer->batch_events);
    if (is_probing(timer))
        gflops_probe_after(&timer->probe);
    end_batch(timer, ticks, cpu, gflops_subnormals_met(timer->flags_before));
}

void gflops_timer_free(gflops_timer *timer)
{
    if (!stop_traced(timer) && timer->running) {
        gflops_subnormals_met(timer->flags_before);
        gflops_meter_finish(&timer->meter, NULL);
    }
    GFLOPS_GUEST_SCOPE();
    if (timer->counting_allocs)
        gflops_allocs_stop();
    gflops_counted_runs_free(&timer->counted_runs);
    free(timer->samples);
    timer->samples = NULL;
    timer->counting_allocs = false;
    set_running(timer, false);
}

static uint64_t per_run(uint64_t count, uint64_t runs)
{
    return (uint64_t)(((gflops_wide)count + runs / 2) / runs);
}

static int record_best(const gflops_timer *timer, gflops_benchmark *benchmark)
{
    const gflops_batch *best = &timer->best;
    gflops_entry *entry = &benchmark->entry;
    entry->seconds = seconds_per_run(best);
    entry->clock_ghz = timer->best_clock_ghz;
    entry->threads = entry->threads_at_once = best->threads;
    benchmark->preempted = best->share_of_core < GFLOPS_BUSY_SHARE;
    benchmark->allocs = timer->allocs;
    benchmark->alloc_bytes = timer->alloc_bytes;

    gflops_work work = {.bytes = per_run(best->work.bytes, best->runs)};
    for (size_t i = 0; i < GFLOPS_COUNTER_COUNT; i++)
        work.ops[i] = per_run(best->work.ops[i], best->runs);
    return gflops_tally_set_counted(&entry->sources[GFLOPS_SOURCE_MACROS], &work,
                                    timer->incomplete);
}

int gflops_timer_record(const gflops_timer *timer, gflops_benchmark *benchmark)
{
    size_t earlier = benchmark->sample_count, added = timer->batch_plan.samples;
    double *samples = reallocarray(benchmark->samples, earlier + added, sizeof *samples);
    if (!samples)
        return -ENOMEM;
    memcpy(samples + earlier, timer->samples, added * sizeof *samples);
    benchmark->samples = samples;
    benchmark->sample_count += added;

    gflops_entry *entry = &benchmark->entry;
    double earlier_cpu_seconds = earlier ? benchmark->cpu_seconds * (double)entry->calls : 0;
    entry->parent = GFLOPS_NO_PARENT;
    entry->calls += timer->timed_runs;
    gflops_flop_range_merge(&benchmark->flop_range, timer->counted_runs.runs
                                                        ? &timer->counted_runs.flop_range
                                                        : &timer->flop_range);
    entry->incomplete |= timer->incomplete | gflops_flop_range_judge(&timer->flop_range) |
                         gflops_flop_range_judge(&benchmark->flop_range);
    /* Where integer operations are the main work, they must not vary either. */
    const gflops_counted_runs *counted = &timer->counted_runs;
    if (counted->arithmetic_range.most / 2 > counted->flop_range.most)
        entry->incomplete |= gflops_flop_range_judge(&counted->arithmetic_range);
    benchmark->cpu_seconds =
        (earlier_cpu_seconds + timer->timed_cpu_seconds) / (double)entry->calls;
    if (!earlier)
        benchmark->first_seconds = timer->first_seconds;
    entry->seconds_traced |= timer->traced;
    if (timer->watched) {
        gflops_quiet_record(&timer->quiet, gflops_probe_best(0), benchmark);
        gflops_probe_save();
    }
    bool is_best = !earlier || entry->seconds > seconds_per_run(&timer->best);
    int status = is_best ? record_best(timer, benchmark) : 0;
    if (status == 0 && is_best)
        status = gflops_events_record(entry, &timer->timed_events, timer->timed_runs,
                                      timer->timed_seconds);
    return status ?: gflops_counted_runs_record(&timer->counted_runs, entry);
}

/* Times the loop of GFLOPS_BENCH, around nothing. */
bool gflops_run_seems_empty(double seconds)
{
    if (!(seconds < SURELY_NOT_EMPTY_SECONDS))
        return false;
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < CLOCK_READINGS; i++) {
        uint64_t start = gflops_clock_ticks();
        for (uint64_t runs = EMPTY_RUNS; runs > 0; runs--)
            __asm__ volatile("" : : : "memory");
        uint64_t ticks = gflops_clock_ticks() - start;
        if (ticks < least)
            least = ticks;
    }
    return seconds < NEARLY_EMPTY * (double)least * gflops_clock_tick_seconds() / EMPTY_RUNS;
}
