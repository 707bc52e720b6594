/* The section on the processes of a whole program. */
#include "lib/text/summary.h"
#include "tools/formats/sections/report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#define CHIEF_PROCESSES 12

static void add_ending(gflops_table *table, const gflops_execution *execution)
{
    bool usual = execution->ending == GFLOPS_ENDING_EXEC;
    if (execution->ending == GFLOPS_ENDING_EXIT) {
        usual = execution->status == 0;
        gflops_table_add(table, "exit %d", execution->status);
    } else if (execution->ending == GFLOPS_ENDING_SIGNAL && execution->status > 0) {
        gflops_table_add(table, "signal %d", execution->status);
    } else {
        gflops_table_add(table, "%s", gflops_ending_names[execution->ending] ?: "");
    }
    gflops_table_tone(table, usual ? GFLOPS_TONE_FAINT : GFLOPS_TONE_WARNING);
}

static void add_pid(gflops_table *table, int64_t pid)
{
    gflops_table_add(table, "%s", pid > 0 ? gflops_number_whole((uint64_t)pid).text : "");
}

static void add_process(gflops_table *table, const gflops_execution *execution,
                        const gflops_row *row)
{
    gflops_table_add(table, "%s", execution->command ?: gflops_summary_name(row));
    gflops_table_add(table, "%u", execution->rank);
    add_pid(table, execution->pid);
    add_pid(table, execution->parent_pid);
    gflops_table_add(table, "%s", gflops_number_seconds(execution->start).text);
    gflops_summary_add_figure(table, row, GFLOPS_FIGURE_TIME);
    gflops_summary_add_figure(table, row, GFLOPS_FIGURE_FLOP);
    gflops_summary_add_integers(table, row);
    gflops_summary_add_figure(table, row, GFLOPS_FIGURE_RATE);
    gflops_summary_add_figure(table, row, GFLOPS_FIGURE_PERCENT);
    add_ending(table, execution);
}

static int compare_places(const void *a, const void *b)
{
    size_t first = *(const size_t *)a, second = *(const size_t *)b;
    return (first > second) - (first < second);
}

/* By flop, and then by time. */
static int compare_work(const void *a, const void *b, void *context)
{
    const gflops_row *rows = context;
    const gflops_row *first = &rows[*(const size_t *)a], *second = &rows[*(const size_t *)b];
    double more = gflops_metrics_main_work(&first->metrics).count -
                  gflops_metrics_main_work(&second->metrics).count;
    if (more != 0)
        return more > 0 ? -1 : 1;
    double seconds = gflops_row_seconds(first), other = gflops_row_seconds(second);
    return seconds == other ? compare_places(a, b) : (seconds < other) - (seconds > other);
}

static void list_untraced(const gflops_whole *whole, size_t most, gflops_page *page)
{
    size_t count = 0;
    for (size_t i = 0; i < whole->execution_count; i++) {
        const gflops_execution *execution = &whole->executions[i];
        if (execution->untraced && count++ < most)
            gflops_page_item(page, GFLOPS_TONE_WARNING, "Not traced: ", "%s (%" PRId64 "): %s",
                             execution->entry.name, execution->pid, execution->untraced);
    }
    if (count > most)
        gflops_page_item(page, GFLOPS_TONE_WARNING, "Not traced: ", "%s more.",
                         gflops_number_grouped(count - most).text);
}

void gflops_report_processes(const gflops_report *report, gflops_page *page)
{
    const gflops_column columns[] = {
        {.title = "Command", .elastic = true},
        {.title = "Rank", .numeric = true, .hidden = !report->view->profile->job},
        {.title = "Pid", .numeric = true},
        {.title = "Parent", .numeric = true, .drop_rank = 5},
        {.title = "Start", .numeric = true, .drop_rank = 4},
        {.title = "Time", .numeric = true, .drop_rank = 1},
        {.title = "Flop", .numeric = true},
        GFLOPS_INTEGER_COLUMNS(gflops_summary_shows_integers(report->view)),
        {.title = "GFlops", .numeric = true, .drop_rank = 2},
        {.title = "% peak", .numeric = true, .drop_rank = 3},
        {.title = "End"},
    };
    const gflops_view *view = report->view;
    const gflops_whole *whole = &view->profile->whole;
    size_t all = whole->execution_count;
    if (all == 0 || (all == 1 && !whole->executions->untraced))
        return;
    size_t *places = calloc(all, sizeof *places);
    if (!places) {
        page->status = -ENOMEM;
        return;
    }
    for (size_t i = 0; i < all; i++)
        places[i] = i;
    size_t count = report->every_thread || all < CHIEF_PROCESSES ? all : CHIEF_PROCESSES;
    qsort_r(places, all, sizeof *places, compare_work, view->execution_rows);
    qsort(places, count, sizeof *places, compare_places);

    gflops_table table = {.columns = columns, .column_count = sizeof columns / sizeof *columns};
    for (size_t i = 0; i < count; i++)
        add_process(&table, &whole->executions[places[i]], &view->execution_rows[places[i]]);
    free(places);
    gflops_report_finish_section(&table, page, "Processes");
    if (count < all)
        gflops_page_item(page, GFLOPS_TONE_FAINT, "",
                         "These are the %zu of %s with most flop; --per-thread lists all.", count,
                         gflops_number_grouped(all).text);
    list_untraced(whole, count, page);
}
