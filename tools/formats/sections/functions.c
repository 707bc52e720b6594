/* The sections on where a whole program did its work: functions, modules and loops. */
#include "tools/formats/sections/cost.h"
#include "tools/formats/sections/report.h"

#include <math.h>
#include <stdlib.h>

/* Below this percentage of both flop and time, a loop or a module is left to JSON and CSV. */
#define LEAST_LOOP_WEIGHT 1.0
#define LEAST_MODULE_WEIGHT 0.1
#define MOST_INDENTS 8

/* The columns of a table: a name, the cost's, the integers', those of gflops_summary_add_rates, and
 * one more. */
enum {
    FIRST_COST = 1,
    FIRST_INTEGER = FIRST_COST + GFLOPS_COST_COLUMN_COUNT,
    FIRST_RATE = FIRST_INTEGER + 2,
    LAST = FIRST_RATE + 6,
    COLUMN_COUNT
};

typedef struct cost_table {
    gflops_column columns[COLUMN_COUNT];
    gflops_table table;
} cost_table;

static void begin_table(cost_table *costs, const gflops_view *view, const char *title,
                        bool per_thread)
{
    const gflops_tally *traced = &view->profile->total.sources[GFLOPS_SOURCE_TRACE];
    bool rated = traced->known && view->samples > 0, moved = traced->bytes > 0;
    /* With one thread the two kinds of figure are the same. */
    per_thread &= view->profile->total.threads > 1;
    *costs = (cost_table){
        .columns = {
            {.title = title, .elastic = true},
            [FIRST_INTEGER] = GFLOPS_INTEGER_COLUMNS(gflops_summary_shows_integers(view)),
            {.title = "Flop/B", .numeric = true, .drop_rank = 2, .hidden = !moved},
            {.title = per_thread ? "GB/s/thread" : "GB/s",
             .numeric = true,
             .drop_rank = 8,
             .hidden = !moved || !rated},
            {.title = per_thread ? "GFlops/thread" : "GFlops", .numeric = true, .hidden = !rated},
            {.title = "% peak", .numeric = true, .hidden = !rated},
            {.title = "", .bars = true},
            {.title = "Peak", .numeric = true, .hidden = true},
            {.title = "", .hidden = true},
        }};
    gflops_report_cost_columns(&costs->columns[FIRST_COST], view,
                               per_thread ? "Thread time" : "Time");
    if (per_thread)
        costs->columns[FIRST_INTEGER + 1].title = "Gops/thread";
    costs->table = (gflops_table){.columns = costs->columns, .column_count = COLUMN_COUNT};
}

static void add_figures(gflops_table *table, const gflops_view *view, const gflops_row *row,
                        const gflops_cost *cost)
{
    gflops_report_add_cost(table, view, row, cost);
    gflops_summary_add_integers(table, row);
    /* A rate of 0, marked as rough, would only hide the rows that have one. */
    gflops_row rated = *row;
    if (row->metrics.flop == 0)
        rated.metrics.gflops = NAN;
    gflops_summary_add_rates(table, &rated);
}

static void add_part(gflops_table *table, const gflops_view *view, const gflops_cost *cost,
                     uint32_t incomplete)
{
    gflops_entry entry;
    gflops_row row = gflops_view_cost_row(view, cost, incomplete, &entry);
    add_figures(table, view, &row, cost);
}

void gflops_report_functions_shown(const gflops_view *view, double time, gflops_page *page)
{
    double flop = 0;
    for (size_t i = 0; i < view->function_count; i++) {
        gflops_cost cost = gflops_function_cost(view->functions[i]->function);
        double of_flop = gflops_view_flop_percent(view, &cost);
        double of_time = gflops_view_time_percent(view, &cost);
        flop += of_flop > 0 ? of_flop : 0;
        time += of_time > 0 ? of_time : 0;
    }
    bool counted =
        view->total.metrics.flop > 0 && view->total.metrics.source == GFLOPS_SOURCE_TRACE;
    char of_flop[48] = "", of_time[48] = "";
    if (counted)
        snprintf(of_flop, sizeof of_flop, ", with %.3g%% of the flop", flop);
    if (view->samples > 0)
        snprintf(of_time, sizeof of_time, "%s %.3g%% of the time", counted ? " and" : ", with",
                 time);
    gflops_page_item(page, GFLOPS_TONE_FAINT, "", "%s of %s functions are shown%s%s.",
                     gflops_number_grouped(view->function_count).text,
                     gflops_number_grouped(view->busy_function_count).text, of_flop, of_time);
}

void gflops_report_functions(const gflops_view *view, gflops_page *page)
{
    if (view->function_count == 0)
        return;
    cost_table costs;
    begin_table(&costs, view, "Function", false);
    costs.columns[LAST] =
        (gflops_column){.title = "Module", .drop_rank = 9, .hidden = view->module_count < 2};
    for (size_t i = 0; i < view->function_count; i++) {
        const gflops_row *row = view->functions[i];
        gflops_cost cost = gflops_function_cost(row->function);
        gflops_table_add(&costs.table, "%s", gflops_summary_name(row));
        add_figures(&costs.table, view, row, &cost);
        gflops_table_add(&costs.table, "%s", gflops_function_module_name(row->function));
        gflops_table_tone(&costs.table, GFLOPS_TONE_FAINT);
    }
    gflops_page_break(page);
    gflops_table_print(&costs.table, page);
    gflops_table_free(&costs.table);
    if (view->function_count < view->busy_function_count)
        gflops_report_functions_shown(view, 0, page);
}

void gflops_report_modules(const gflops_view *view, gflops_page *page)
{
    if (view->module_count < 2)
        return;
    cost_table costs;
    begin_table(&costs, view, "Module", true);
    costs.columns[LAST] = (gflops_column){.title = "Functions", .numeric = true, .drop_rank = 9};
    size_t shown = 0;
    for (size_t i = 0; i < view->module_count; i++) {
        const gflops_module_sum *module = &view->modules[i];
        if (gflops_view_weight(view, &module->cost) < LEAST_MODULE_WEIGHT)
            continue;
        shown++;
        gflops_table_add(&costs.table, "%s", gflops_function_module_name(module->first));
        add_part(&costs.table, view, &module->cost, module->incomplete);
        gflops_table_add(&costs.table, "%s", gflops_number_grouped(module->function_count).text);
    }
    gflops_report_finish_section(&costs.table, page, "Modules");
    if (shown > 0 && shown < view->module_count)
        gflops_page_item(page, GFLOPS_TONE_FAINT, "",
                         "%zu more have under %g%% of the flop and of the time each.",
                         view->module_count - shown, LEAST_MODULE_WEIGHT);
}

/* A loop that is listed, and the way to the next. Links are indices, or GFLOPS_NO_PARENT. */
typedef struct loop_node {
    size_t first_child, next_sibling;
    size_t outer; /* the nearest loop around it that is listed */
    bool is_listed;
    unsigned depth;
} loop_node;

static void add_loop(gflops_table *table, const gflops_view *view, const gflops_function *function,
                     size_t index, unsigned depth)
{
    const gflops_function_loop *loop = &function->loops[index];
    char *name = gflops_report_loop_name(loop);
    char indent[MOST_INDENTS * sizeof "· "] = "";
    for (unsigned i = 0; i < depth && i < MOST_INDENTS; i++)
        snprintf(indent + i * (sizeof "· " - 1), sizeof "· ", "· ");
    table->failed |= !name;
    gflops_table_add(table, "%s%s", indent, name ? name : "");
    free(name);
    add_part(table, view, &loop->cost, function->entry.incomplete);
    gflops_table_add(table, "%s", "");
}

/* An interpreter's jumps back make many loops of one stretch of code, each inside the last. */
static bool is_worth_listing(const gflops_view *view, const gflops_function *function, size_t index)
{
    const gflops_function_loop *loop = &function->loops[index];
    if (gflops_view_flop_percent(view, &loop->cost) >= LEAST_LOOP_WEIGHT)
        return true;
    if (loop->parent != GFLOPS_NO_PARENT && function->loops[loop->parent].end == loop->end)
        return false;
    return loop->cost.samples >= GFLOPS_SAMPLES_FOR_A_RATE &&
           gflops_view_time_percent(view, &loop->cost) >= LEAST_LOOP_WEIGHT;
}

/* The last node stands for the function. */
static void link_loops(loop_node *nodes, const gflops_view *view, const gflops_function *function,
                       bool all)
{
    size_t count = function->loop_count;
    for (size_t i = 0; i <= count; i++)
        nodes[i] = (loop_node){GFLOPS_NO_PARENT, GFLOPS_NO_PARENT, .outer = GFLOPS_NO_PARENT};
    for (size_t i = 0; i < count; i++) {
        size_t parent = function->loops[i].parent;
        if (parent != GFLOPS_NO_PARENT)
            nodes[i].outer = nodes[parent].is_listed ? parent : nodes[parent].outer;
        nodes[i].is_listed = all || is_worth_listing(view, function, i);
    }
    for (size_t i = count; i-- > 0;) {
        if (!nodes[i].is_listed)
            continue;
        loop_node *outer = &nodes[nodes[i].outer == GFLOPS_NO_PARENT ? count : nodes[i].outer];
        nodes[i].next_sibling = outer->first_child;
        outer->first_child = i;
    }
}

static void add_loops(gflops_table *table, const gflops_view *view, const gflops_row *row, bool all)
{
    const gflops_function *function = row->function;
    loop_node *nodes = calloc(function->loop_count + 1, sizeof *nodes);
    if (!nodes) {
        table->failed = true;
        return;
    }
    link_loops(nodes, view, function, all);
    size_t at = nodes[function->loop_count].first_child;
    if (at != GFLOPS_NO_PARENT) {
        gflops_table_add(table, "%s", gflops_summary_name(row));
        gflops_table_tone(table, GFLOPS_TONE_STRONG);
        for (int column = 1; column < COLUMN_COUNT; column++)
            gflops_table_add(table, "%s", "");
    }
    while (at != GFLOPS_NO_PARENT) {
        size_t parent = nodes[at].outer;
        nodes[at].depth = parent == GFLOPS_NO_PARENT ? 1 : nodes[parent].depth + 1;
        add_loop(table, view, function, at, nodes[at].depth);
        size_t next = nodes[at].first_child;
        for (; at != GFLOPS_NO_PARENT && next == GFLOPS_NO_PARENT; at = nodes[at].outer)
            next = nodes[at].next_sibling;
        at = next;
    }
    free(nodes);
}

void gflops_report_loops(const gflops_report *report, gflops_page *page)
{
    const gflops_view *view = report->view;
    cost_table costs;
    begin_table(&costs, view, "Loop", true);
    for (size_t i = 0; i < view->function_count; i++)
        add_loops(&costs.table, view, view->functions[i], report->chosen);
    gflops_report_finish_section(
        &costs.table, page,
        report->chosen ? "Loops, each with those inside it"
                       : "Loops with 1% of the flop or time, each with those inside it");
}
