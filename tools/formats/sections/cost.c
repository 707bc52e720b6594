#include "tools/formats/sections/cost.h"

#include "lib/base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PLACE_WIDTH 28

void gflops_report_cost_columns(gflops_column *columns, const gflops_view *view, const char *time)
{
    bool traced = view->profile->total.sources[GFLOPS_SOURCE_TRACE].known;
    bool sampled = view->samples > 0;
    const gflops_column shared[GFLOPS_COST_COLUMN_COUNT] = {
        {.title = "Flop", .numeric = true, .drop_rank = 5, .hidden = !traced},
        {.title = "% flop", .numeric = true, .hidden = !traced},
        {.title = "Width", .drop_rank = 6, .hidden = !traced},
        {.title = "Samples", .numeric = true, .drop_rank = 1, .hidden = !sampled},
        {.title = "% time", .numeric = true, .hidden = !sampled},
        {.title = time, .numeric = true, .drop_rank = 7, .hidden = !sampled},
    };
    memcpy(columns, shared, sizeof shared);
}

double gflops_report_chief_width(const gflops_row *row, int *chief)
{
    const gflops_tally *tally = &row->entry->sources[GFLOPS_SOURCE_TRACE];
    gflops_width_flop flop;
    *chief = 0;
    if (!gflops_tally_split_widths(tally, &flop))
        return 0;
    for (int width = 0; row->metrics.has_integer_work && width < GFLOPS_WIDTH_COUNT; width++) {
        gflops_lanes lanes = gflops_lanes_of_width(&tally->lanes, width, false);
        flop.all_active += gflops_lanes_arithmetic(&lanes) - flop.active[width];
        flop.active[width] = gflops_lanes_arithmetic(&lanes);
    }
    for (int width = 1; width < GFLOPS_WIDTH_COUNT; width++)
        if (flop.active[width] > flop.active[*chief])
            *chief = width;
    return flop.all_active ? 100 * (double)flop.active[*chief] / (double)flop.all_active : 0;
}

gflops_number gflops_report_width(const gflops_row *row)
{
    gflops_number text = {""};
    int most;
    double percent = gflops_report_chief_width(row, &most);
    if (percent == 0)
        return text;
    if (percent < 99.5)
        snprintf(text.text, sizeof text.text, "%s %.0f%%", gflops_widths[most].title, percent);
    else
        snprintf(text.text, sizeof text.text, "%s", gflops_widths[most].title);
    return text;
}

gflops_number gflops_report_share(double percent)
{
    gflops_number share = {""};
    if (percent > 0)
        snprintf(share.text, sizeof share.text, "%s%.1f%%", percent < 0.05 ? "<" : "",
                 fmax(percent, 0.1));
    return share;
}

static void add_share(gflops_table *table, const gflops_row *row, unsigned figure, double percent)
{
    gflops_table_add(table, "%s%s", percent > 0 ? gflops_marks_of(row, figure).text : "",
                     gflops_report_share(percent).text);
}

void gflops_report_add_cost(gflops_table *table, const gflops_view *view, const gflops_row *row,
                            const gflops_cost *cost)
{
    gflops_summary_add_figure(table, row, GFLOPS_FIGURE_FLOP);
    add_share(table, row, GFLOPS_FIGURE_FLOP, gflops_view_flop_percent(view, cost));
    gflops_table_add(table, "%s", gflops_report_width(row).text);
    gflops_table_add(table, "%s", gflops_number_grouped(cost->samples).text);
    add_share(table, row, GFLOPS_FIGURE_TIME, gflops_view_time_percent(view, cost));
    gflops_summary_add_figure(table, row, GFLOPS_FIGURE_TIME);
}

void gflops_report_add_rates(gflops_table *table, const gflops_view *view, const gflops_row *row,
                             const gflops_cost *cost)
{
    gflops_table_add(table, "%s", gflops_report_share(gflops_view_time_percent(view, cost)).text);
    gflops_summary_add_figure(table, row, GFLOPS_FIGURE_TIME);
    double flop = gflops_view_flop_percent(view, cost);
    gflops_table_add(table, "%s%s", flop > 0 ? gflops_marks_of(row, GFLOPS_FIGURE_FLOP).text : "",
                     gflops_report_share(flop).text);
    gflops_summary_add_integers(table, row);
    for (unsigned figure = GFLOPS_FIGURE_RATE; figure <= GFLOPS_FIGURE_PERCENT; figure <<= 1) {
        if (row->metrics.flop > 0 || (figure == GFLOPS_FIGURE_PERCENT && row->metrics.with_peak))
            gflops_summary_add_figure(table, row, figure);
        else
            gflops_table_add(table, "%s", "");
    }
}

void gflops_report_add_place(gflops_table *table, const char *place, const char *ending)
{
    char *text = gflops_text_printable(place);
    if (text)
        gflops_text_shorten(text, PLACE_WIDTH - strlen(ending));
    table->failed |= !text;
    gflops_table_add(table, "%s%s", text ?: "", ending);
    free(text);
}

char *gflops_report_loop_name(const gflops_function_loop *loop)
{
    char *name;
    int length;
    if (!loop->file || loop->first_line == 0)
        length = asprintf(&name, "0x%" PRIx64 "-0x%" PRIx64, loop->start, loop->end);
    else if (loop->last_line > loop->first_line)
        length =
            asprintf(&name, "%s:%u-%u", basename(loop->file), loop->first_line, loop->last_line);
    else
        length = asprintf(&name, "%s:%u", basename(loop->file), loop->first_line);
    return length < 0 ? NULL : name;
}
