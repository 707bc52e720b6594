/* The first lines of a report: what ran, how fast, against which peak, and where the time went. */
#include "tools/formats/sections/headline.h"

#include "lib/derive/explain/explain.h"
#include "lib/derive/imbalance.h"
#include "lib/derive/thread_time.h"
#include "lib/derive/traffic.h"
#include "lib/model/profile/benchmark.h"
#include "lib/text/summary.h"
#include "tools/formats/sections/report.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A share below this percentage is not worth its place in a line. */
#define LEAST_PERCENT 0.5
#define LEAST_LIMIT_PERCENT 3
/* Of the time, for a core to be called shared. */
#define LEAST_SHARED_CORE 0.25
#define MOST_LIMITS 6
/* Further below its roof, the memory's rate explains nothing. */
#define LEAST_ROOF_PERCENT 25

typedef struct line {
    char text[512];
} line;

__attribute__((format(printf, 2, 3))) static void extend(line *words, const char *format, ...)
{
    size_t length = strlen(words->text);
    va_list args;
    va_start(args, format);
    vsnprintf(words->text + length, sizeof words->text - length, format, args);
    va_end(args);
}

static void add_line(gflops_headline *headline, const char *label, const char *text)
{
    gflops_headline_line *added = &headline->lines[headline->count++];
    added->label = label;
    snprintf(added->text, sizeof added->text, "%s", text);
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Of the process that gflops run started, if it exited; otherwise 0. */
static int exit_status_of(const gflops_profile *profile)
{
    for (size_t i = 0; i < profile->whole.execution_count; i++) {
        const gflops_execution *execution = &profile->whole.executions[i];
        if (profile->pid && execution->pid == profile->pid &&
            execution->ending == GFLOPS_ENDING_EXIT)
            return execution->status;
    }
    return 0;
}

static void print_title(const gflops_report *report, const gflops_profile *profile,
                        const char *failure, gflops_page *page)
{
    line rest = {""};
    if (profile->job)
        extend(&rest, ", %s", gflops_job_title_of(profile->job).text);
    else if (profile->process_count > 1)
        extend(&rest, ", %zu processes", profile->process_count);
    else
        extend(&rest, "%s", gflops_role_title_of(&profile->role).text);
    char when[64] = "";
    time_t started = profile->started / 1000000000;
    struct tm date;
    if (!report->after_run && profile->started > 0 && gmtime_r(&started, &date))
        strftime(when, sizeof when, ", %Y-%m-%d %H:%M:%S UTC", &date);
    gflops_page_heading(page, "%s%s%s%s", report->after_run ? "gflops: " : "",
                        profile->whole.command ?: profile->program ?: "Profile", rest.text, when);
    if (failure[0])
        gflops_page_item(page, GFLOPS_TONE_WARNING, "", "%s", failure);
    if (profile->focus)
        gflops_page_item(page, GFLOPS_TONE_FAINT, "", "Only what runs under %s, timed by samples.",
                         profile->focus);
}

/* A program of benchmarks runs each as often as its time allows, so its total says nothing. */
static const gflops_row *subject_of(const gflops_view *view)
{
    const gflops_row *best = &view->total;
    if (view->profile->region_count > 0 || view->profile->whole.function_count > 0)
        return best;
    for (size_t i = 0; i < view->benchmark_count; i++) {
        const gflops_row *row = view->benchmarks[i];
        double rate = gflops_metrics_main_work(&row->metrics).rate;
        if (rate > 0 && (!best->benchmark || rate > gflops_metrics_main_work(&best->metrics).rate))
            best = row;
    }
    return best;
}

static void add_rate(const gflops_view *view, const gflops_row *row, gflops_headline *headline)
{
    line words = {""};
    if (!row->metrics.counted)
        extend(&words, "unknown, since nothing was counted");
    else if (isnan(row->metrics.gflops))
        extend(&words, "unknown, since the time is");
    else
        extend(&words, "%s", gflops_summary_rates_text(row, GFLOPS_FIGURE_RATE).text);
    if (!isnan(row->metrics.peak_percent))
        extend(&words, ", %s of peak", gflops_summary_figure(row, GFLOPS_FIGURE_PERCENT).text);
    if (row->benchmark)
        extend(&words, ", in %s%.200s", view->benchmark_count > 1 ? "the fastest below: " : "",
               gflops_summary_name(row));
    add_line(headline, "Rate", words.text);
}

static void add_peak(const gflops_view *view, const gflops_row *row, gflops_headline *headline)
{
    const gflops_metrics *metrics = &row->metrics;
    const gflops_profile *profile = view->profile;
    if (!metrics->peak_units)
        return;
    line words = {""};
    extend(&words, "%s, for %s on %u thread%s",
           gflops_summary_rates_text(row, GFLOPS_FIGURE_PEAK).text,
           gflops_unit_list_of(metrics->peak_units).text, metrics->peak_threads,
           plural(metrics->peak_threads));
    if (metrics->peak_given)
        extend(&words, ", from GFLOPS_PEAK");
    else if (*profile->machine.cpu && !(profile->job && profile->job->node_count > 1))
        extend(&words, " of %s", profile->machine.cpu);
    if (metrics->clock_ghz > 0)
        extend(&words, " at %.2f GHz", metrics->clock_ghz);
    add_line(headline, "Peak", words.text);
}

static void describe_instructions(line *words, const gflops_tally *tally)
{
    gflops_width_flop flop;
    if (!gflops_tally_split_widths(tally, &flop) || flop.all_active == 0)
        return;
    const char *separator = ": ";
    for (int width = 0; width < GFLOPS_WIDTH_COUNT; width++) {
        double percent = 100 * (double)flop.active[width] / (double)flop.all_active;
        if (percent > LEAST_PERCENT) {
            extend(words, "%s%.0f%% %s", separator, percent, gflops_widths[width].title);
            separator = ", ";
        }
    }
    double fused = 0;
    for (unsigned i = 0; i < tally->length; i++)
        if (gflops_counters[tally->items[i].counter].operation == GFLOPS_OP_fma)
            fused += (double)tally->items[i].count * gflops_counters[tally->items[i].counter].flop;
    extend(words, "; %.0f%% in FMAs", 100 * fused / (double)flop.all_active);
}

static void add_work(const gflops_row *total, gflops_headline *headline)
{
    if (!total->metrics.counted)
        return;
    line words = {""};
    extend(&words, "%s flop", gflops_summary_figure(total, GFLOPS_FIGURE_FLOP).text);
    describe_instructions(&words, &total->entry->sources[total->metrics.source]);
    if (total->metrics.has_integer_work)
        extend(&words, "; %s integer operations",
               gflops_summary_figure(total, GFLOPS_FIGURE_INTEGER_OPS).text);
    add_line(headline, "Work", words.text);
}

static void add_time(const gflops_view *view, gflops_headline *headline)
{
    const gflops_row *total = &view->total;
    line words = {""};
    extend(&words, "%s", gflops_summary_figure(total, GFLOPS_FIGURE_TIME).text);
    gflops_thread_time_text parts = gflops_thread_time_text_of(total->entry);
    if (*parts.text)
        extend(&words, ": %s", parts.text);
    const gflops_whole *whole = &view->profile->whole;
    if (whole->timing == GFLOPS_RUN_TIMING_NATIVE)
        extend(&words, " (from a second run, without the tracer)");
    else if (whole->timing == GFLOPS_RUN_TIMING_TRACED && whole->translation_seconds > 0)
        extend(&words, " (tracer: %s more)",
               gflops_number_seconds(whole->translation_seconds).text);
    add_line(headline, "Time", words.text);
}

/* In a virtual machine, nothing else shows it. */
static void add_shared_core(const gflops_view *view, gflops_headline *headline)
{
    const gflops_machine *machine = &view->profile->machine;
    double share = view->profile->whole.shared_core;
    unsigned threads = view->total.entry->ranks ? 1 : view->total.metrics.peak_threads;
    if (!(share >= LEAST_SHARED_CORE) || threads > (machine->physical_cores ?: machine->cores))
        return;
    line words = {""};
    extend(&words,
           "shared with a busy hardware thread for %.0f%% of the time, which can halve the rate",
           100 * share);
    add_line(headline, "Core", words.text);
}

/* The other parts of the time have their own line. */
static void add_limits(const gflops_view *view, gflops_headline *headline)
{
    gflops_explanation explanation = gflops_explain(view->profile, &view->total);
    double *seconds = explanation.limit_seconds, running = 0;
    seconds[GFLOPS_FACTOR_width] += seconds[GFLOPS_FACTOR_mask];
    seconds[GFLOPS_FACTOR_mask] = 0;
    for (int limit = 0; limit < GFLOPS_LIMIT_COUNT; limit++) {
        if (limit >= GFLOPS_FACTOR_kernel && limit <= GFLOPS_FACTOR_threads)
            seconds[limit] = 0;
        running += seconds[limit];
    }
    if (!(running > seconds[GFLOPS_FACTOR_unexplained]))
        return;
    line words = {"of the running time"};
    for (int count = 0; count < MOST_LIMITS; count++) {
        int most = 0;
        for (int limit = 1; limit < GFLOPS_LIMIT_COUNT; limit++)
            most = seconds[limit] > seconds[most] ? limit : most;
        double percent = 100 * seconds[most] / running;
        if (percent >= LEAST_LIMIT_PERCENT)
            extend(&words, "%s %.0f%% %s", count ? "," : ":", percent, gflops_factors[most].limit);
        seconds[most] = 0;
    }
    add_line(headline, "Limits", words.text);
}

static void add_memory(const gflops_view *view, gflops_headline *headline)
{
    const gflops_row *total = &view->total;
    gflops_traffic traffic =
        gflops_traffic_derive(total->entry, &total->metrics, &view->profile->machine);
    if (!traffic.known || traffic.binding == GFLOPS_LEVEL_COUNT)
        return;
    const gflops_level_traffic *level = &traffic.levels[traffic.binding];
    double percent = gflops_traffic_roof_percent(level);
    if (!(percent >= LEAST_ROOF_PERCENT))
        return;
    line words = {""};
    extend(&words, "%s is the busiest level: about %s GB/s, %.0f%% of its roof, at %s %s per byte",
           gflops_level_name(traffic.binding),
           gflops_number_significant(level->gbytes_per_second).text, percent,
           gflops_number_significant(gflops_metrics_main_work(&total->metrics).count / level->bytes)
               .text,
           gflops_metrics_are_integer(&total->metrics) ? "integer operations" : "flop");
    add_line(headline, "Memory", words.text);
}

static void add_ranks(const gflops_row *total, gflops_headline *headline)
{
    gflops_spread spread = gflops_spread_derive(total->entry);
    if (spread.ranks < 2 || isnan(spread.flop_imbalance))
        return;
    line words = {""};
    if (spread.flop_imbalance <= 1.01)
        extend(&words, "none did over 1%% more flop than the mean");
    else
        extend(&words, "rank %u did the most flop, %s times the mean", spread.busiest,
               gflops_number_rate(spread.flop_imbalance, "").text);
    add_line(headline, "Ranks", words.text);
}

gflops_headline gflops_headline_of(const gflops_view *view)
{
    const gflops_row *subject = subject_of(view);
    gflops_headline headline = {.subject = subject};
    int status = exit_status_of(view->profile);
    if (status != 0)
        snprintf(headline.failure, sizeof headline.failure, "The program exited with status %d.",
                 status);
    /* What is said once for a whole table is marked here. */
    gflops_row marked = *subject;
    marked.unmarked &= GFLOPS_CAVEAT_WITHOUT_PEAK;
    add_rate(view, &marked, &headline);
    add_peak(view, &marked, &headline);
    if (subject != &view->total)
        return headline;
    add_work(subject, &headline);
    add_time(view, &headline);
    add_shared_core(view, &headline);
    add_limits(view, &headline);
    add_memory(view, &headline);
    add_ranks(subject, &headline);
    return headline;
}

void gflops_report_headline(const gflops_report *report, const gflops_view *view, gflops_page *page)
{
    gflops_headline headline = gflops_headline_of(view);
    unsigned most_lines = page->most_lines;
    page->most_lines = most_lines > 0;
    print_title(report, view->profile, headline.failure, page);
    page->most_lines = most_lines;
    for (size_t i = 0; i < headline.count; i++) {
        char label[16];
        snprintf(label, sizeof label, page->markdown ? "%s: " : "%-8s", headline.lines[i].label);
        gflops_page_item(page, GFLOPS_TONE_STRONG, label, "%s", headline.lines[i].text);
    }
}
