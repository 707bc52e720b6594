#include "lib/derive/whole_program_view.h"

#include "lib/derive/calls/short_name.h"
#include "lib/derive/traffic.h"

#include "lib/base/hash_map.h"
#include "lib/model/format/number.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A runtime's function has so many times less flop than the total, and at most this share of its
 * time for the program. */
#define MOST_FLOP_RATIO 1000
#define MOST_OWN_SHARE 0.1
/* A counter in memory takes 5 to 7 cycles from one addition to the next. */
#define MOST_COUNTER_CYCLES 8
/* From this share of a row's time, loops that wait for their counters mark it. */
#define LEAST_COUNTER_BOUND_SHARE 0.25
#define CAVEATS_OF_RATE (GFLOPS_CAVEAT_IMPOSSIBLE | GFLOPS_CAVEAT_ABOVE_PEAK)

bool gflops_function_has_cost(const gflops_function *function)
{
    const gflops_tally *tally = &function->entry.sources[GFLOPS_SOURCE_TRACE];
    return function->samples > 0 || tally->length > 0 || tally->bytes > 0;
}

bool gflops_loop_may_wait_for_counters(const gflops_profile *profile,
                                       const gflops_function *function,
                                       const gflops_function_loop *loop)
{
    const gflops_executed *ran = loop ? loop->own.executed : NULL;
    const gflops_thread_time *time = function->entry.thread_time;
    if (profile->whole.timing != GFLOPS_RUN_TIMING_TRACED || !ran || !time ||
        gflops_tally_arithmetic(&loop->cost.tally) == 0 ||
        ran->inner_branches < ran->iterations / 2)
        return false;
    double running = time->seconds[GFLOPS_TIME_running] / function->thread_seconds;
    double cycles = loop->cost.seconds * running * function->entry.clock_ghz * 1e9;
    return cycles > 0 && cycles < MOST_COUNTER_CYCLES * (double)ran->iterations;
}

static double counter_bound_seconds(const gflops_profile *profile, const gflops_function *function)
{
    double seconds = 0;
    for (size_t i = 0; i < function->loop_count; i++)
        if (gflops_loop_may_wait_for_counters(profile, function, &function->loops[i]))
            seconds += function->loops[i].cost.seconds;
    return seconds;
}

static void weigh_samples(const gflops_view *view, gflops_row *row, uint64_t samples)
{
    if (view->profile->whole.timing == GFLOPS_RUN_TIMING_TRACED) {
        if (samples > 0 && view->profile->total.seconds_traced)
            row->caveats |= GFLOPS_CAVEAT_TIME_TRACED;
        row->unmarked |= GFLOPS_CAVEAT_TIME_TRACED;
        row->caveats &= ~GFLOPS_CAVEAT_TIME_SIMULATED;
        if (samples >= GFLOPS_SAMPLES_FOR_A_RATE && gflops_traffic_slowed(row->entry, true))
            row->caveats |= GFLOPS_CAVEAT_TIME_SIMULATED;
    }
    if (samples >= GFLOPS_SAMPLES_FOR_TRUST)
        return;
    /* A rate above the peak is then more likely the sampling's error than anything else. */
    row->caveats &= ~CAVEATS_OF_RATE;
    row->metrics.impossible = false;
    if (samples > 0)
        row->caveats |= GFLOPS_CAVEAT_FEW_SAMPLES;
    if (samples >= GFLOPS_SAMPLES_FOR_A_RATE)
        return;

    gflops_metrics *metrics = &row->metrics;
    metrics->gflops = metrics->integer_gops = metrics->gbytes_per_second = NAN;
    metrics->peak_gflops = metrics->peak_integer_gops = metrics->peak_percent = NAN;
    metrics->with_peak = metrics->peak_units = metrics->without_peak = 0;
    row->caveats &= ~GFLOPS_CAVEATS_OF_PEAK;
}

gflops_row gflops_view_cost_row(const gflops_view *view, const gflops_cost *cost,
                                uint32_t incomplete, gflops_entry *entry)
{
    *entry = (gflops_entry){
        .parent = GFLOPS_NO_PARENT,
        .seconds = cost->samples > 0 ? cost->seconds : NAN,
        .clock_ghz = cost->threads ? view->profile->total.clock_ghz : 0,
        .threads = cost->threads,
        .threads_at_once = cost->threads,
        .incomplete = incomplete,
        .sources[GFLOPS_SOURCE_TRACE] = cost->tally,
    };
    gflops_row row = gflops_row_derive(view->profile, entry);
    weigh_samples(view, &row, cost->samples);
    return row;
}

gflops_time_part gflops_view_runtime_of(const gflops_view *view, const gflops_row *row)
{
    if (!row->entry->thread_time || row->metrics.flop > view->total.metrics.flop / MOST_FLOP_RATIO)
        return GFLOPS_TIME_running;
    const double *seconds = row->entry->thread_time->seconds;
    gflops_time_part most = seconds[GFLOPS_TIME_mpi] > seconds[GFLOPS_TIME_openmp_wait]
                                ? GFLOPS_TIME_mpi
                                : GFLOPS_TIME_openmp_wait;
    double own = seconds[GFLOPS_TIME_running] + fmax(seconds[GFLOPS_TIME_kernel], 0);
    return own < MOST_OWN_SHARE * seconds[most] ? most : GFLOPS_TIME_running;
}

const gflops_row *gflops_view_function_row(const gflops_view *view, const gflops_function *function)
{
    return &view->function_rows[function - view->profile->whole.functions];
}

const gflops_inclusive *gflops_view_inclusive(const gflops_view *view, const gflops_row *row)
{
    return &view->inclusive[row - view->function_rows];
}

double gflops_view_inclusive_gflops(const gflops_view *view, const gflops_row *row)
{
    const gflops_stack_sum *sum = &gflops_view_inclusive(view, row)->sum;
    bool rated = view->profile->total.sources[GFLOPS_SOURCE_TRACE].known &&
                 sum->samples >= GFLOPS_SAMPLES_FOR_A_RATE && sum->seconds > 0;
    return rated ? (double)sum->flop / 1e9 / sum->seconds : NAN;
}

double gflops_view_flop_percent(const gflops_view *view, const gflops_cost *cost)
{
    gflops_wide all = gflops_tally_flop(&view->profile->total.sources[GFLOPS_SOURCE_TRACE]);
    if (!cost->tally.known || all == 0)
        return NAN;
    return 100 * (double)gflops_tally_flop(&cost->tally) / (double)all;
}

double gflops_view_time_percent(const gflops_view *view, const gflops_cost *cost)
{
    double percent = 100 * cost->seconds / view->sampled_seconds;
    return cost->samples > 0 && isfinite(percent) ? percent : NAN;
}

double gflops_view_weight(const gflops_view *view, const gflops_cost *cost)
{
    const gflops_metrics *total = &view->total.metrics;
    double integers =
        total->has_integer_work
            ? 100 * (double)gflops_tally_integer_ops(&cost->tally) / (double)total->integer_ops
            : 0;
    return fmax(fmax(gflops_view_flop_percent(view, cost), gflops_view_time_percent(view, cost)),
                integers);
}

static int add_to_module(gflops_view *view, gflops_lookup *lookup, const gflops_function *function)
{
    size_t place =
        gflops_lookup_add(lookup, gflops_key_of(0, 0, function->module, NULL), view->module_count);
    if (place == GFLOPS_NOT_FOUND)
        return -ENOMEM;
    gflops_module_sum *module = &view->modules[place];
    if (place == view->module_count) {
        view->module_count++;
        module->first = function;
    }
    module->function_count++;
    module->incomplete |= function->entry.incomplete;
    gflops_cost cost = gflops_function_cost(function);
    return gflops_cost_add(&module->cost, &cost, &module->incomplete);
}

static int compare_modules(const void *a, const void *b)
{
    const gflops_module_sum *first = a, *second = b;
    gflops_wide flop = gflops_tally_flop(&first->cost.tally);
    gflops_wide other = gflops_tally_flop(&second->cost.tally);
    if (flop != other)
        return flop > other ? -1 : 1;
    if (first->cost.seconds != second->cost.seconds)
        return first->cost.seconds > second->cost.seconds ? -1 : 1;
    return strcmp(first->first->module, second->first->module);
}

static int derive_functions(gflops_view *view)
{
    const gflops_whole *whole = &view->profile->whole;
    gflops_lookup lookup = {0};
    int status = 0;
    double all_counter_bound = 0;
    for (size_t i = 0; status == 0 && i < whole->function_count; i++) {
        const gflops_function *function = &whole->functions[i];
        gflops_row *row = &view->function_rows[i];
        *row = gflops_row_derive(view->profile, &function->entry);
        row->function = function;
        row->short_name = view->short_names[i].text;
        row->flop_without_bytes = row->metrics.bytes > 0 ? 0 : row->metrics.flop;
        weigh_samples(view, row, function->samples);
        double counter_bound = counter_bound_seconds(view->profile, function);
        if (counter_bound > LEAST_COUNTER_BOUND_SHARE * function->thread_seconds)
            row->caveats |= GFLOPS_CAVEAT_TIME_COUNTED;
        all_counter_bound += counter_bound;
        view->complete &= function->entry.incomplete == 0;
        view->sampled_seconds += function->thread_seconds;
        view->samples += function->samples;
        if (gflops_function_has_cost(function))
            status = add_to_module(view, &lookup, function);
    }
    if (all_counter_bound > LEAST_COUNTER_BOUND_SHARE * view->sampled_seconds)
        view->total.caveats |= GFLOPS_CAVEAT_TIME_COUNTED;
    gflops_lookup_free(&lookup);
    qsort(view->modules, view->module_count, sizeof *view->modules, compare_modules);
    return status;
}

int gflops_view_derive_whole(gflops_view *view)
{
    const gflops_whole *whole = &view->profile->whole;
    view->function_rows = calloc(whole->function_count + 1, sizeof *view->function_rows);
    view->modules = calloc(whole->function_count + 1, sizeof *view->modules);
    view->execution_rows = calloc(whole->execution_count + 1, sizeof *view->execution_rows);
    view->inclusive = gflops_inclusive_of(view->profile);
    view->short_names = gflops_short_names_of(whole);
    if (!view->inclusive || !view->short_names || !view->function_rows || !view->modules ||
        !view->execution_rows)
        return -ENOMEM;

    for (size_t i = 0; i < whole->execution_count; i++) {
        gflops_row *row = &view->execution_rows[i];
        *row = gflops_row_derive(view->profile, &whole->executions[i].entry);
        row->flop_without_bytes = row->metrics.bytes > 0 ? 0 : row->metrics.flop;
        view->complete &= row->entry->incomplete == 0;
    }
    int status = derive_functions(view);
    if (view->profile->focus)
        weigh_samples(view, &view->total, (uint64_t)view->samples);
    return status;
}

void gflops_view_free_whole(gflops_view *view)
{
    for (size_t i = 0; i < view->module_count; i++)
        gflops_tally_free(&view->modules[i].cost.tally);
    free(view->modules);
    free(view->inclusive);
    free(view->short_names);
    free(view->function_rows);
    free(view->execution_rows);
}

gflops_run_timing_sentence gflops_view_timing_sentence(const gflops_view *view)
{
    static const char *const origins[GFLOPS_RUN_TIMING_COUNT] = {
        [GFLOPS_RUN_TIMING_UNKNOWN] = "The profile does not say which run its times are from",
        [GFLOPS_RUN_TIMING_TRACED] = "Times are from the traced run, less the tracer's overhead",
        [GFLOPS_RUN_TIMING_NATIVE] = "Times are from a second run, without the tracer",
        [GFLOPS_RUN_TIMING_UNTRACED] = "Times are from a run without the tracer",
        [GFLOPS_RUN_TIMING_MIXED] = "Times are from runs that were not all timed alike",
    };
    const gflops_whole *whole = &view->profile->whole;
    gflops_run_timing_sentence sentence = {""};
    if (!gflops_whole_exists(whole))
        return sentence;

    char rate[80] = "", samples[240] = "";
    if (whole->sample_hertz > 0)
        snprintf(rate, sizeof rate, " at %s Hz",
                 gflops_number_significant(whole->sample_hertz).text);
    if (view->samples > 0)
        snprintf(samples, sizeof samples,
                 " Those of functions are from %s sample%s%s; under %d a figure is rough (~), and "
                 "under %d there is no rate.",
                 gflops_number_grouped(view->samples).text, view->samples == 1 ? "" : "s", rate,
                 GFLOPS_SAMPLES_FOR_TRUST, GFLOPS_SAMPLES_FOR_A_RATE);
    snprintf(sentence.text, sizeof sentence.text, "%s.%s", origins[whole->timing], samples);
    return sentence;
}
