/* The reports for people. Markdown has the sections of the verbose text, on another kind of page.
 */
#include "lib/base/array.h"
#include "lib/derive/notes.h"
#include "lib/model/format/number.h"
#include "lib/model/profile/benchmark.h"
#include "lib/text/hardware_table.h"
#include "lib/text/summary.h"
#include "tools/formats/sections/ranks.h"
#include "tools/formats/sections/traffic.h"

#include <stdint.h>
#include <string.h>
#include <unistd.h>

static void print_untimed(const gflops_benchmark *benchmark, gflops_page *page)
{
    bool failed = benchmark->status == GFLOPS_STATUS_FAILED;
    gflops_page_item(page, failed ? GFLOPS_TONE_WARNING : GFLOPS_TONE_FAINT,
                     failed ? "Failed: " : "Skipped: ", "%s%s%s", benchmark->entry.name,
                     benchmark->message ? ": " : "", benchmark->message ?: "");
}

static void note_other_benchmarks(const gflops_view *view, gflops_page *page)
{
    const gflops_profile *profile = view->profile;
    size_t failed = 0;
    for (size_t i = 0; i < profile->benchmark_count; i++)
        failed += profile->benchmarks[i].status == GFLOPS_STATUS_FAILED;
    for (size_t i = 0; i < view->benchmark_count; i++)
        failed -= view->benchmarks[i]->benchmark->status == GFLOPS_STATUS_FAILED;
    char others[64] = "";
    if (failed > 0)
        snprintf(others, sizeof others, " Of the others, %zu failed.", failed);
    gflops_page_item(page, failed ? GFLOPS_TONE_WARNING : GFLOPS_TONE_FAINT, "",
                     "%zu of %zu benchmarks are shown.%s", view->benchmark_count,
                     profile->benchmark_count, others);
}

void gflops_report_benchmarks(const gflops_view *view, gflops_page *page)
{
    if (view->benchmark_count == 0)
        return;
    bool moved = false, one_peak = gflops_summary_common_peak(view);
    for (size_t i = 0; i < view->benchmark_count; i++)
        moved |= view->benchmarks[i]->metrics.bytes > 0;

    const gflops_column columns[] = {
        {.title = "Benchmark", .elastic = true, .kept_width = 44},
        {.title = "Runs", .numeric = true, .drop_rank = 8},
        {.title = "Time/run", .numeric = true, .drop_rank = 1},
        {.title = "Flop/run", .numeric = true, .drop_rank = 4},
        GFLOPS_INTEGER_COLUMNS(gflops_summary_shows_integers(view)),
        {.title = "Flop/B", .numeric = true, .drop_rank = 3, .hidden = !moved},
        {.title = "GB/s", .numeric = true, .drop_rank = 2, .hidden = !moved},
        {.title = "GFlops", .numeric = true},
        {.title = "% peak", .numeric = true},
        {.title = "", .bars = true},
        {.title = "Peak", .numeric = true, .drop_rank = 5, .hidden = one_peak},
        {.title = "Allocs", .numeric = true, .drop_rank = 6},
        {.title = "Alloc bytes", .numeric = true, .drop_rank = 7},
    };
    gflops_table table = {.columns = columns, .column_count = LENGTH(columns)};
    for (size_t i = 0; i < view->benchmark_count; i++) {
        const gflops_row *row = view->benchmarks[i];
        gflops_table_add(&table, "%s", gflops_summary_name(row));
        gflops_table_add(&table, "%s", gflops_number_grouped(row->entry->calls).text);
        gflops_summary_add_figure(&table, row, GFLOPS_FIGURE_TIME);
        gflops_summary_add_figure(&table, row, GFLOPS_FIGURE_FLOP);
        gflops_summary_add_integers(&table, row);
        gflops_summary_add_rates(&table, row);
        gflops_table_add(&table, "%s", gflops_number_average(row->benchmark->allocs).text);
        gflops_table_add(&table, "%s", gflops_number_average(row->benchmark->alloc_bytes).text);
    }
    gflops_page_break(page);
    gflops_table_print(&table, page);
    gflops_table_free(&table);
    for (size_t i = 0; i < view->benchmark_count; i++)
        if (!gflops_benchmark_is_timed(view->benchmarks[i]->benchmark))
            print_untimed(view->benchmarks[i]->benchmark, page);
    if (view->benchmark_count < view->profile->benchmark_count)
        note_other_benchmarks(view, page);
}

static void add_operation(gflops_table *table, const gflops_row *row, const gflops_tally *tally,
                          const struct gflops_tally_item *item)
{
    const gflops_counter_row *counter = &gflops_counters[item->counter];
    gflops_wide flop = (gflops_wide)item->count * counter->flop;
    gflops_marks marks = gflops_marks_of(row, GFLOPS_FIGURE_FLOP);
    gflops_table_add(table, "%s", gflops_operations[counter->operation].name);
    gflops_table_add(table, "%s", gflops_precisions[counter->precision].title);
    gflops_table_add(table, "%s%s", marks.text, gflops_number_grouped(item->count).text);
    gflops_table_add(table, "%s%s", marks.text, gflops_number_grouped(flop).text);
    double share = 100 * (double)flop / (double)gflops_tally_flop(tally);
    gflops_table_add(table, "%s", flop > 0 ? gflops_number_rate(share, "%").text : "");
}

/* That no macro counted anything is not worth a section where another source did. */
static bool has_operations(const gflops_row *total, gflops_source source)
{
    const gflops_tally *tally = &total->entry->sources[source];
    return tally->known && (tally->length > 0 || source == total->metrics.source);
}

/* A row for each counter, since six precisions of long counts side by side fit no terminal. */
static void print_operations(const gflops_view *view, gflops_source source, gflops_page *page)
{
    static const gflops_column columns[] = {
        {.title = "Operation"},
        {.title = "Precision"},
        {.title = "Count", .numeric = true},
        {.title = "Flop", .numeric = true, .drop_rank = 2},
        {.title = "Share", .numeric = true, .drop_rank = 1},
    };
    const gflops_row *total = &view->total;
    const gflops_tally *tally = &total->entry->sources[source];
    gflops_page_heading(page, "Operations in total (source: %s)", gflops_sources[source].key);
    if (tally->length == 0) {
        gflops_page_item(page, GFLOPS_TONE_PLAIN, "", "No floating-point operation was counted.");
        return;
    }

    /* Those that are no flop come last. */
    gflops_table table = {.columns = columns, .column_count = LENGTH(columns)};
    bool shows_integers = gflops_summary_shows_integers(view);
    for (int weighted = 1; weighted >= 0; weighted--)
        for (unsigned i = 0; i < tally->length; i++)
            if ((gflops_counters[tally->items[i].counter].flop > 0) == weighted &&
                (!gflops_counters[tally->items[i].counter].integer_ops || shows_integers))
                add_operation(&table, total, tally, &tally->items[i]);
    gflops_table_print(&table, page);
    gflops_table_free(&table);
}

static void add_roof(gflops_table *table, const gflops_machine *machine, gflops_peak_need need)
{
    gflops_roof roof;
    if (!gflops_machine_roof(machine, need, &roof))
        return;
    gflops_table_add(table, "%s", gflops_unit_name(need.unit));
    gflops_table_add(table, "%u", need.threads);
    bool is_integer = gflops_unit_is_integer(need.unit);
    gflops_table_add(table, "%s",
                     gflops_number_rate(roof.peak.gflops, is_integer ? " Gops" : "").text);
    char factors[96] = "";
    if (roof.peak.flop_per_cycle > 0)
        snprintf(factors, sizeof factors, ", %.4g %s per cycle at %.3g GHz",
                 roof.peak.flop_per_cycle, is_integer ? "operations" : "flop",
                 roof.peak.gflops / roof.peak.flop_per_cycle);
    if (strcmp(roof.peak.isa, GFLOPS_ISA_GIVEN) == 0)
        gflops_table_add(table, "GFLOPS_PEAK");
    else
        gflops_table_add(table, "%s %s%s%s%s", roof.peak.isa, roof.peak.kernel, factors,
                         roof.estimated ? ", estimated" : "",
                         roof.disturbed ? ", on a busy machine" : "");
}

/* The fewest threads above a number that a row's peak is for, among the rows with a peak in one of
 * these units, or with bytes where there are no units; 0 if none. */
static unsigned next_threads(const gflops_view *view, unsigned units, unsigned above)
{
    unsigned fewest = 0;
    for (size_t i = 0; i < gflops_view_shown_count(view); i++) {
        const gflops_metrics *metrics = &gflops_view_shown(view, i)->metrics;
        bool concerned = units ? metrics->peak_units & units : metrics->bytes > 0;
        if (concerned && metrics->peak_threads > above &&
            (fewest == 0 || metrics->peak_threads < fewest))
            fewest = metrics->peak_threads;
    }
    return fewest;
}

static void add_memory_roofs(gflops_table *table, const gflops_machine *machine, unsigned threads)
{
    for (int level = 0; level < GFLOPS_LEVEL_COUNT; level++) {
        gflops_memory_roof roof;
        if (!gflops_machine_memory_roof(machine, level, threads, &roof))
            continue;
        const gflops_bandwidth *bandwidth = &roof.bandwidth;
        gflops_table_add(table, "%s", gflops_level_name(level));
        gflops_table_add(table, "%u", threads);
        gflops_table_add(table, "%s", gflops_number_rate(bandwidth->gbytes_per_second, "").text);
        gflops_table_add(table, "%s%s%s", *bandwidth->kernel ? bandwidth->kernel : "unknown kernel",
                         roof.estimated ? ", estimated" : "",
                         bandwidth->disturbed ? ", on a busy machine" : "");
    }
}

/* For the threads of the rows that have bytes, or else for the total's. */
static void print_memory(const gflops_view *view, gflops_page *page)
{
    static const gflops_column columns[] = {
        {.title = "Memory "},
        {.title = "Threads", .numeric = true},
        {.title = "GB/s", .numeric = true},
        {.title = "From", .elastic = true},
    };
    const gflops_machine *machine = &view->profile->machine;
    gflops_table table = {.columns = columns, .column_count = LENGTH(columns)};
    unsigned threads = next_threads(view, 0, 0);
    bool moved = threads > 0;
    if (!moved)
        add_memory_roofs(&table, machine, view->total.metrics.peak_threads);
    for (; threads > 0; threads = next_threads(view, 0, threads))
        add_memory_roofs(&table, machine, threads);

    if (table.cell_count > 0 || table.failed) {
        gflops_page_break(page);
        gflops_table_print(&table, page);
    } else if (moved) {
        gflops_page_item(page, GFLOPS_TONE_FAINT, "",
                         "The profile has no memory roofs; " GFLOPS_HOW_TO_ADD_ROOFS ".");
    }
    gflops_table_free(&table);
}

static void print_machine(const gflops_view *view, gflops_page *page)
{
    static const gflops_column columns[] = {
        {.title = "Peak of"},
        {.title = "Threads", .numeric = true},
        {.title = "GFlops", .numeric = true},
        {.title = "From", .elastic = true},
    };
    const gflops_machine *machine = &view->profile->machine;
    char cores[32] = "";
    if (machine->cores > 0)
        snprintf(cores, sizeof cores, ", %u core%s", machine->cores,
                 machine->cores == 1 ? "" : "s");
    gflops_page_heading(page, "Machine: %s%s%s%s", *machine->cpu ? machine->cpu : "unknown CPU",
                        *machine->arch ? ", " : "", machine->arch, cores);

    gflops_table table = {.columns = columns, .column_count = LENGTH(columns)};
    for (gflops_unit unit = 0; unit < GFLOPS_UNIT_COUNT; unit++)
        for (unsigned threads = 0; (threads = next_threads(view, 1U << unit, threads));)
            add_roof(&table, machine, (gflops_peak_need){unit, threads});
    if (table.cell_count > 0 || table.failed)
        gflops_table_print(&table, page);
    gflops_table_free(&table);
}

static int print_report(const gflops_report *report, gflops_page page)
{
    const gflops_view *view = report->view;
    bool verbose = report->verbose || page.markdown;
    if (!verbose)
        gflops_page_limit_width(&page);
    gflops_report_headline(report, view, &page);
    gflops_page_break(&page);
    if (verbose || view->region_count > 0)
        gflops_summary_print_regions(view, &page, !verbose);
    gflops_report_benchmarks(view, &page);
    gflops_report_script(view, &page);
    (verbose ? gflops_report_functions : gflops_report_top_functions)(view, &page);
    gflops_report_advice(view, SIZE_MAX, &page);
    gflops_page_break(&page);
    if (verbose)
        gflops_summary_print_notes(view, &page);
    for (size_t i = 0; !verbose && i < view->note_count; i++)
        gflops_summary_print_note(&view->notes[i], &page);
    if (report->explain)
        gflops_report_explanations(report, &page);
    if (report->explain && !report->verbose)
        return page.status;
    gflops_report_whole_names(view, &page);
    gflops_report_inclusive(report, &page);
    gflops_report_ranks(view, &page);
    gflops_report_modules(view, &page);
    gflops_report_loops(report, &page);
    gflops_report_traffic(view, &page);
    gflops_report_processes(report, &page);
    gflops_report_trace(report, &page);
    gflops_hardware_print(view, &page);
    gflops_report_threads(report, &page);
    gflops_report_callers(report, &page);
    for (int source = 0; source < GFLOPS_SOURCE_COUNT; source++)
        if (has_operations(&view->total, source))
            print_operations(view, source, &page);
    if (!gflops_report_nodes(report, &page))
        print_machine(view, &page);
    print_memory(view, &page);
    return page.status;
}

int gflops_report_text(const gflops_report *report, FILE *file)
{
    gflops_page page = gflops_page_text(file, report->is_buffered ? STDOUT_FILENO : fileno(file));
    if (report->verbose || report->explain)
        return print_report(report, page);
    gflops_page_limit_width(&page);
    gflops_report_overview(report, report->view, &page);
    return page.status;
}

int gflops_report_markdown(const gflops_report *report, FILE *file)
{
    return print_report(report, gflops_page_markdown(file));
}
