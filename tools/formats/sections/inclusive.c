/* The section on functions with all that runs under them. */
#include "lib/base/array.h"
#include "tools/formats/sections/cost.h"
#include "tools/formats/sections/report.h"

#include <math.h>

/* A function is listed if its calls have this percentage of the flop or of the time. */
#define LEAST_WEIGHT 1.0
#define MOST_ROWS 15

static bool calls_much(const gflops_view *view, const gflops_row *row)
{
    const gflops_stack_sum *sum = &gflops_view_inclusive(view, row)->sum;
    double flop = (double)(sum->flop - row->metrics.flop) / (double)view->total.metrics.flop;
    double time = (sum->thread_seconds - row->function->thread_seconds) / view->sampled_seconds;
    return 100 * fmax(flop, time) >= LEAST_WEIGHT;
}

static void add_percent(gflops_table *table, const char *mark, double part, double whole)
{
    if (part > 0 && whole > 0)
        gflops_table_add(table, "%s%.1f%%", mark, 100 * part / whole);
    else
        gflops_table_add(table, "%s", "");
}

static void add_caller(gflops_table *table, const gflops_view *view, const gflops_row *row)
{
    const gflops_inclusive *inclusive = gflops_view_inclusive(view, row);
    const gflops_stack_sum *sum = &inclusive->sum;
    const char *of_flop = row->entry->incomplete                                         ? "*"
                          : inclusive->estimated && gflops_stack_sum_arithmetic(sum) > 0 ? "~"
                                                                                         : "";
    const char *of_time = sum->samples > 0 && inclusive->time_estimated ? "~" : "";
    double gflops = sum->flop > 0 ? gflops_view_inclusive_gflops(view, row) : NAN;
    gflops_table_add(table, "%s", gflops_summary_name(row));
    gflops_table_add(table, "%s%s", of_flop, gflops_number_grouped(sum->flop).text);
    add_percent(table, of_flop, (double)sum->flop, (double)view->total.metrics.flop);
    add_percent(table, "", (double)row->metrics.flop, (double)view->total.metrics.flop);
    gflops_table_add(table, "%s%s", of_flop, gflops_number_grouped(sum->integer_ops).text);
    gflops_table_add(table, "%s%s", of_time, gflops_number_seconds(sum->seconds).text);
    add_percent(table, of_time, sum->seconds, view->total.entry->seconds);
    gflops_table_add(table, "%s",
                     row->function->samples ? gflops_summary_figure(row, GFLOPS_FIGURE_TIME).text
                                            : "");
    gflops_table_add(table, "%s%s",
                     isnan(gflops) ? ""
                     : *of_flop    ? of_flop
                                   : of_time,
                     gflops_number_rate(gflops, "").text);
}

void gflops_report_inclusive(const gflops_report *report, gflops_page *page)
{
    const gflops_view *view = report->view;
    bool traced = view->total.entry->sources[GFLOPS_SOURCE_TRACE].known,
         sampled = view->samples > 0;
    const gflops_column columns[] = {
        {.title = "Caller", .elastic = true},
        {.title = "Flop", .numeric = true, .drop_rank = 3, .hidden = !traced},
        {.title = "% flop", .numeric = true, .hidden = !traced},
        {.title = "Own", .numeric = true, .drop_rank = 1, .hidden = !traced},
        {.title = "Integer ops", .numeric = true, .hidden = !view->total.metrics.has_integer_work},
        {.title = "Time", .numeric = true, .hidden = !sampled},
        {.title = "% time", .numeric = true, .hidden = !sampled},
        {.title = "Own", .numeric = true, .drop_rank = 2, .hidden = !sampled},
        {.title = "GFlops", .numeric = true, .hidden = !traced || !sampled},
    };
    gflops_table table = {.columns = columns, .column_count = LENGTH(columns)};
    size_t shown = 0;
    bool estimated = false;
    for (size_t i = 0; i < view->caller_count && (shown < MOST_ROWS || report->chosen); i++) {
        if (!report->chosen && !calls_much(view, view->callers[i]))
            continue;
        add_caller(&table, view, view->callers[i]);
        estimated |= gflops_view_inclusive(view, view->callers[i])->estimated;
        shown++;
    }
    gflops_report_finish_section(
        &table, page, "Callers, each with all that runs under it; --focus NAME shows one alone");
    if (estimated && traced)
        gflops_page_item(
            page, GFLOPS_TONE_FAINT, "",
            view->profile->whole.stacks_counted
                ? "~ Worker threads' flop is split among callers as the calling thread's is."
                : "~ Each function's flop is split among its callers by its samples; "
                  "gflops run --call-paths counts it for each.");
}
