/* The table of Python's functions and their chief lines. */
#include "lib/derive/script_view.h"
#include "tools/formats/sections/cost.h"
#include "tools/formats/sections/report.h"

static void add_row(gflops_table *table, const gflops_script_view *script, gflops_script_row shown)
{
    gflops_cost cost;
    gflops_entry entry;
    gflops_row row = gflops_script_row_derive(script, shown, &cost, &entry);
    if (shown.line)
        gflops_table_add(table, "  %s:%u", basename(shown.line->file), shown.line->number);
    else
        gflops_table_add(table, "%s", shown.function->entry.name);
    gflops_report_add_rates(table, &script->view, &row, &cost);
    gflops_summary_add_figure(table, &row, GFLOPS_FIGURE_FLOP);
    gflops_table_add(table, "%u", cost.threads);
    gflops_table_add(table, "%s", gflops_report_width(&row).text);
}

void gflops_report_script(const gflops_view *view, gflops_page *page)
{
    const gflops_script_view *script = gflops_view_leading_script(view);
    if (!script || script->row_count == 0)
        return;
    const gflops_column columns[] = {
        {.title = "Python function and line", .elastic = true},
        {.title = "% time", .numeric = true},
        {.title = "Time", .numeric = true, .drop_rank = 4},
        {.title = "% flop", .numeric = true, .drop_rank = 5},
        GFLOPS_INTEGER_COLUMNS(view->total.metrics.has_integer_work),
        {.title = "GFlops", .numeric = true},
        {.title = "% peak", .numeric = true},
        {.title = "Flop", .numeric = true, .drop_rank = 3},
        {.title = "Threads", .numeric = true, .drop_rank = 2, .hidden = script->sum.threads < 2},
        {.title = "Width", .drop_rank = 1},
    };
    gflops_table table = {.columns = columns, .column_count = LENGTH(columns)};
    for (size_t i = 0; i < script->row_count; i++)
        add_row(&table, script, script->rows[i]);
    gflops_page_break(page);
    gflops_table_print(&table, page);
    gflops_table_free(&table);
    gflops_page_item(page, GFLOPS_TONE_FAINT, "", "%s", gflops_script_view_sentence(view).text);
}
