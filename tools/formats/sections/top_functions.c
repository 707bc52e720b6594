/* The short table of functions: where each is in the source, its time, its rate and its limit. */
#include "lib/base/array.h"
#include "lib/derive/calls/short_name.h"
#include "lib/derive/explain/explain.h"
#include "tools/formats/sections/cost.h"
#include "tools/formats/sections/loops.h"

#include <math.h>
#include <string.h>

#define LEAST_RUNTIME_PERCENT 0.5

/* "solver.c:42", or without debug information the module. */
static void add_where(gflops_table *table, const gflops_function *function)
{
    gflops_source_location source = gflops_source_location_of(function);
    const char *place = source.file ? basename(source.file) : gflops_function_module_name(function);
    char line[16] = "";
    if (source.file && source.line > 0)
        snprintf(line, sizeof line, ":%u", source.line);
    gflops_report_add_place(table, strcmp(place, function->entry.name) == 0 ? "" : place, line);
    gflops_table_tone(table, GFLOPS_TONE_FAINT);
}

/* A row without a rate has nothing to explain, unless its limit is known all the same. */
gflops_number gflops_report_function_limit(const gflops_view *view, const gflops_row *row)
{
    gflops_explanation found = gflops_explain(view->profile, row);
    /* On a busy machine every row waits for a core, which the headline says once. */
    if (found.limit == GFLOPS_FACTOR_waiting_for_core) {
        found.limit_seconds[found.limit] = 0;
        found.limit = GFLOPS_FACTOR_unexplained;
        for (gflops_factor limit = 0; limit < GFLOPS_LIMIT_COUNT; limit++)
            if (found.limit_seconds[limit] > found.limit_seconds[found.limit])
                found.limit = limit;
    }
    gflops_level level = gflops_explanation_has_factors(&found) ? found.level : GFLOPS_LEVEL_COUNT;
    bool blank = found.limit == GFLOPS_FACTOR_unexplained && isnan(row->metrics.peak_percent);
    return blank ? (gflops_number){""} : gflops_report_limit(found.limit, level);
}

static void add_top_function(gflops_table *table, const gflops_view *view, const gflops_row *row)
{
    gflops_cost cost = gflops_function_cost(row->function);
    gflops_table_add(table, "%s", gflops_summary_name(row));
    add_where(table, row->function);
    gflops_report_add_rates(table, view, row, &cost);
    gflops_table_add(table, "%s", gflops_report_width(row).text);
    gflops_table_add(table, "%s", gflops_report_function_limit(view, row).text);
}

/* The functions of OpenMP or MPI, whose names mean nothing to their user, as one row. */
typedef struct runtime_sum {
    gflops_time_part part;
    const char *name;
    const gflops_function *chief;
    double percent; /* of the time; 0 if it is not to be shown, or has been */
} runtime_sum;

static double sum_runtime(const gflops_view *view, runtime_sum *sum)
{
    for (size_t i = 0; view->without_runtimes && i < view->profile->whole.function_count; i++) {
        const gflops_function *function = &view->profile->whole.functions[i];
        if (!(function->thread_seconds > 0) ||
            gflops_view_runtime_of(view, &view->function_rows[i]) != sum->part)
            continue;
        sum->percent += 100 * function->thread_seconds / view->sampled_seconds;
        if (!sum->chief || function->thread_seconds > sum->chief->thread_seconds)
            sum->chief = function;
    }
    if (!(sum->percent >= LEAST_RUNTIME_PERCENT))
        sum->percent = 0;
    return sum->percent;
}

static void add_runtime_above(gflops_table *table, runtime_sum *sum, double percent)
{
    if (!(sum->percent > percent))
        return;
    gflops_table_add(table, "%s", sum->name);
    gflops_report_add_place(table, gflops_function_module_name(sum->chief), "");
    gflops_table_tone(table, GFLOPS_TONE_FAINT);
    gflops_table_add(table, "%s", gflops_report_share(sum->percent).text);
    while (!table->failed && table->cell_count % table->column_count != 0)
        gflops_table_add(table, "%s", "");
    sum->percent = 0;
}

void gflops_report_top_functions(const gflops_view *view, gflops_page *page)
{
    if (view->function_count == 0)
        return;
    bool traced = view->total.entry->sources[GFLOPS_SOURCE_TRACE].known,
         sampled = view->samples > 0;
    const gflops_column columns[] = {
        {.title = "Function", .elastic = true, .kept_width = GFLOPS_SHORT_NAME_MAX},
        {.title = "Where", .drop_rank = 2},
        {.title = "% time", .numeric = true, .hidden = !sampled},
        {.title = "Time", .numeric = true, .drop_rank = 4, .hidden = !sampled},
        {.title = "% flop", .numeric = true, .drop_rank = sampled ? 5 : 0, .hidden = !traced},
        GFLOPS_INTEGER_COLUMNS(gflops_summary_shows_integers(view)),
        {.title = "GFlops", .numeric = true, .hidden = !traced || !sampled},
        {.title = "% peak", .numeric = true, .hidden = !traced || !sampled},
        {.title = "Width", .drop_rank = 3, .hidden = !traced},
        {.title = "Limit", .drop_rank = 1, .hidden = !traced || !sampled},
    };
    gflops_table table = {.columns = columns, .column_count = LENGTH(columns)};
    runtime_sum runtimes[] = {{GFLOPS_TIME_openmp_wait, .name = "[OpenMP]"},
                              {GFLOPS_TIME_mpi, .name = "[MPI]"}};
    double summed = sum_runtime(view, &runtimes[0]) + sum_runtime(view, &runtimes[1]);
    size_t first = runtimes[1].percent > runtimes[0].percent;
    for (size_t i = 0; i <= view->function_count; i++) {
        const gflops_row *row = i < view->function_count ? view->functions[i] : NULL;
        double percent = row ? 100 * row->function->thread_seconds / view->sampled_seconds : 0;
        add_runtime_above(&table, &runtimes[first], percent);
        add_runtime_above(&table, &runtimes[!first], percent);
        if (row)
            add_top_function(&table, view, row);
    }
    gflops_page_break(page);
    gflops_table_print(&table, page);
    gflops_table_free(&table);
    if (view->function_count < view->busy_function_count)
        gflops_report_functions_shown(view, summed, page);
}

void gflops_report_whole_names(const gflops_view *view, gflops_page *page)
{
    static const gflops_column columns[] = {
        {.title = "Short name"},
        {.title = "Where", .drop_rank = 1},
        {.title = "Whole name", .elastic = true},
    };
    gflops_table table = {.columns = columns, .column_count = LENGTH(columns)};
    for (size_t i = 0; i < view->function_count; i++) {
        const gflops_row *row = view->functions[i];
        bool shortened = strcmp(row->short_name, row->entry->name) != 0;
        if (!shortened && !gflops_source_location_of(row->function).file)
            continue;
        gflops_table_add(&table, "%s", row->short_name);
        add_where(&table, row->function);
        gflops_table_add(&table, "%s", shortened ? row->entry->name : "");
    }
    gflops_report_finish_section(&table, page, "Functions in the source");
}
