/* gflops report --explain: for each row, the way from the peak down to what it achieved. */
#include "lib/base/array.h"
#include "lib/derive/advice/advice.h"
#include "lib/derive/whole_program_view.h"
#include "lib/text/summary.h"
#include "tools/formats/sections/loops.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A factor closer to 1 than this changes no digit that is shown. */
#define NEGLIGIBLE 0.005
/* Unless they were asked for, functions are explained from this percentage of flop or time. */
#define NOTABLE_PERCENT 1

static void add_factor(gflops_table *table, const char *title, double factor, double percent,
                       gflops_tone tone)
{
    gflops_table_add(table, "%s", title);
    gflops_table_tone(table, tone);
    if (isnan(factor))
        gflops_table_add(table, "%s", "");
    else
        gflops_table_add(table, "× %s", gflops_number_significant(factor).text);
    gflops_table_add(table, "%s", gflops_number_rate(percent, "%").text);
    gflops_table_add_bar(table, percent);
}

static void print_factors(const gflops_explanation *explanation, gflops_page *page)
{
    static const gflops_column columns[] = {
        {.title = "From the peak"},
        {.title = "Factor", .numeric = true},
        {.title = "Leaves", .numeric = true},
        {.title = "", .bars = true},
    };
    gflops_table table = {.columns = columns, .column_count = LENGTH(columns)};
    double percent = 100;
    for (int factor = 0; factor < GFLOPS_FACTOR_COUNT; factor++) {
        double value = explanation->factors[factor];
        percent *= value;
        bool chief =
            explanation->diagnosis == GFLOPS_DIAGNOSIS_LIMITED && factor == (int)explanation->chief;
        if (fabs(value - 1) >= NEGLIGIBLE || factor == GFLOPS_FACTOR_unexplained)
            add_factor(&table, gflops_explanation_title(explanation, factor).text, value, percent,
                       chief ? GFLOPS_TONE_STRONG : GFLOPS_TONE_PLAIN);
    }
    gflops_table_print(&table, page);
    gflops_table_free(&table);
}

static void print_heading(const gflops_view *view, const gflops_explanation *explanation,
                          gflops_page *page)
{
    const gflops_row *row = explanation->row, *parent = gflops_view_parent(view, row);
    const char *kind = row->function ? "Function " : row->benchmark ? "Benchmark " : "Region ";
    bool rated = !isnan(row->metrics.peak_percent);
    gflops_page_heading(page, "%s%s%s%s: %s%slimit: %s", row == &view->total ? "" : kind,
                        parent ? gflops_summary_name(parent) : "", parent ? " › " : "",
                        row == &view->total ? "Total" : gflops_summary_name(row),
                        rated ? gflops_summary_figure(row, GFLOPS_FIGURE_PERCENT).text : "",
                        rated ? " of peak, " : "", gflops_explanation_limit(explanation));
}

static void print_explanation(const gflops_view *view, const gflops_explanation *explanation,
                              gflops_page *page)
{
    print_heading(view, explanation, page);
    if (gflops_explanation_has_factors(explanation)) {
        print_factors(explanation, page);
        if (page->markdown)
            gflops_page_break(page);
    }
    gflops_page_item(page, GFLOPS_TONE_PLAIN, "Why:   ", "%s",
                     gflops_explanation_sentence(explanation).text);
    char *place = gflops_source_location_text(&explanation->place);
    if (place)
        gflops_page_item(page, GFLOPS_TONE_PLAIN, "Where: ", "%s", place);
    free(place);
    if (explanation->row->function)
        gflops_report_loop_limits(view, explanation->row, page);
    gflops_sentence advice = gflops_explanation_advice(explanation);
    if (*advice.text)
        gflops_page_item(page, GFLOPS_TONE_PLAIN, "Try:   ", "%s", advice.text);
    gflops_notice notice;
    for (unsigned cursor = 0; gflops_notice_next(explanation, &cursor, &notice);)
        gflops_page_item(page, GFLOPS_TONE_PLAIN, "Also:  ", "%s", notice.words.text);
}

static bool has_notice(const gflops_explanation *explanation)
{
    gflops_notice notice;
    return gflops_notice_next(explanation, &(unsigned){0}, &notice);
}

static bool is_worth_printing(const gflops_report *report, const gflops_explanation *explanation)
{
    const gflops_row *row = explanation->row;
    if (explanation->diagnosis == GFLOPS_DIAGNOSIS_NOT_TRACED)
        return false;
    if (explanation->diagnosis == GFLOPS_DIAGNOSIS_NO_FLOP)
        return has_notice(explanation);
    /* The total of a program with traced parts says nothing that they do not. */
    if (row == &report->view->total)
        return !row->entry->partly_traced && !report->filter;
    if (!row->function || report->chosen)
        return true;
    /* The table already shows that it has too few samples for a rate. */
    if (explanation->diagnosis == GFLOPS_DIAGNOSIS_NO_PERCENT && explanation->seconds == 0 &&
        !has_notice(explanation))
        return false;
    gflops_cost cost = gflops_function_cost(row->function);
    return gflops_view_weight(report->view, &cost) >= NOTABLE_PERCENT;
}

void gflops_report_explanations(const gflops_report *report, gflops_page *page)
{
    const gflops_view *view = report->view;
    gflops_report_hottest_loops(report, page);
    size_t printed = 0, untraced = 0;
    for (size_t i = 0; i < gflops_view_shown_count(view); i++) {
        gflops_explanation explanation = gflops_explain(view->profile, gflops_view_shown(view, i));
        untraced += explanation.diagnosis == GFLOPS_DIAGNOSIS_NOT_TRACED &&
                    gflops_metrics_main_work(&explanation.row->metrics).count > 0;
        if (is_worth_printing(report, &explanation)) {
            print_explanation(view, &explanation, page);
            printed++;
        }
    }
    if (printed > 0 && untraced == 0)
        return;
    bool all_traced = untraced == 0 && view->total.metrics.source == GFLOPS_SOURCE_TRACE;
    gflops_page_break(page);
    gflops_page_item(
        page, GFLOPS_TONE_PLAIN, "", "%s: only traced floating-point work can be explained.%s",
        printed > 0 ? "The limit of the other rows is unknown" : "The limit is unknown",
        all_traced ? "" : " Use 'gflops run'.");
}
