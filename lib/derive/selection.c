#include "lib/derive/selection.h"

#include "lib/derive/whole_program_view.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Below this percentage of both flop and time, a function is not among the chief ones. */
#define CHIEF_WEIGHT 0.1
#define BRIEF_WEIGHT 0.5

/* Larger first, and unknown after all that is known. */
static int compare_reals(double a, double b)
{
    if (isnan(a) || isnan(b))
        return !!isnan(a) - !!isnan(b);
    return (a < b) - (a > b);
}

static int compare_counts(gflops_wide a, gflops_wide b)
{
    return (a < b) - (a > b);
}

static int by_entry(const gflops_row *a, const gflops_row *b)
{
    return (a > b) - (a < b);
}

static int by_time(const gflops_row *a, const gflops_row *b)
{
    return compare_reals(a->entry->seconds, b->entry->seconds);
}

static int by_flop(const gflops_row *a, const gflops_row *b)
{
    return compare_counts(a->metrics.flop, b->metrics.flop);
}

static int by_self_flop(const gflops_row *a, const gflops_row *b)
{
    return compare_counts(a->self_flop, b->self_flop);
}

static int by_gflops(const gflops_row *a, const gflops_row *b)
{
    return compare_reals(a->metrics.gflops, b->metrics.gflops);
}

static int by_peak(const gflops_row *a, const gflops_row *b)
{
    return compare_reals(a->metrics.peak_percent, b->metrics.peak_percent);
}

static int by_calls(const gflops_row *a, const gflops_row *b)
{
    return compare_counts(a->entry->calls, b->entry->calls);
}

static int by_name(const gflops_row *a, const gflops_row *b)
{
    return strverscmp(a->entry->name, b->entry->name);
}

const gflops_order gflops_orders[] = {
    {"entry", by_entry},   {"time", by_time}, {"flop", by_flop},   {"self", by_self_flop},
    {"gflops", by_gflops}, {"peak", by_peak}, {"calls", by_calls}, {"name", by_name},
};

typedef struct row_sort {
    int (*compare)(const gflops_row *a, const gflops_row *b);
    bool reverse;
} row_sort;

static int compare_rows(const void *a, const void *b, void *context)
{
    const row_sort *sort = context;
    const gflops_row *first = *(const gflops_row *const *)a;
    const gflops_row *second = *(const gflops_row *const *)b;
    int order = sort->reverse ? sort->compare(second, first) : sort->compare(first, second);
    return order ? order : by_entry(first, second);
}

static void sort_rows(const gflops_row **rows, size_t count, row_sort sort)
{
    qsort_r(rows, count, sizeof(const gflops_row *), compare_rows, &sort);
}

static row_sort shown_order(const gflops_selection *selection)
{
    return (row_sort){selection->order ? selection->order->compare : by_entry, selection->reverse};
}

/* Moves the rows to keep to the front, and returns their number. */
static size_t keep_top(const gflops_selection *selection, const gflops_row **rows, size_t count)
{
    if (selection->top == 0 || count <= selection->top)
        return count;
    sort_rows(rows, count, selection->order ? shown_order(selection) : (row_sort){by_time, false});
    return selection->top;
}

static bool matches(const gflops_selection *selection, const gflops_row *row)
{
    return !selection->filter || regexec(selection->filter, row->entry->name, 0, NULL, 0) == 0 ||
           (row->short_name && regexec(selection->filter, row->short_name, 0, NULL, 0) == 0);
}

/* One for each region, and a last one for the total. Links are NULL where there is no row. */
typedef struct tree_node {
    bool matched, shown;
    const gflops_row *first_child, *next_sibling;
} tree_node;

static tree_node *node_of(const gflops_view *view, tree_node *nodes, const gflops_row *row)
{
    return &nodes[row ? (size_t)(row - view->region_rows) : view->profile->region_count];
}

static size_t choose_regions(const gflops_selection *selection, gflops_view *view, tree_node *nodes)
{
    size_t count = 0;
    for (size_t i = 0; i < view->profile->region_count; i++) {
        const gflops_row *row = &view->region_rows[i];
        nodes[i].matched =
            node_of(view, nodes, gflops_view_parent(view, row))->matched || matches(selection, row);
        if (nodes[i].matched && (selection->depth == 0 || row->depth <= selection->depth))
            view->regions[count++] = row;
    }
    gflops_selection chief = *selection;
    chief.top = selection->top ?: selection->chief_regions;
    return keep_top(&chief, view->regions, count);
}

static size_t add_ancestors(gflops_view *view, tree_node *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        node_of(view, nodes, view->regions[i])->shown = true;
    for (size_t i = 0; i < count; i++) {
        const gflops_row *parent = gflops_view_parent(view, view->regions[i]);
        if (parent && !node_of(view, nodes, parent)->shown) {
            node_of(view, nodes, parent)->shown = true;
            view->regions[count++] = parent;
        }
    }
    return count;
}

static int by_depth_then_time(const gflops_row *a, const gflops_row *b)
{
    return (a->depth > b->depth) - (a->depth < b->depth) ?: by_time(a, b);
}

/* Where ancestors have made the regions too many, the deepest go. */
static void keep_outermost(gflops_view *view, size_t most)
{
    if (view->region_count <= most)
        return;
    sort_rows(view->regions, view->region_count, (row_sort){by_depth_then_time, false});
    view->region_count = most;
}

/* Turns the sorted list into a tree whose siblings are in that order, and that into a list. */
static void arrange_as_tree(gflops_view *view, tree_node *nodes)
{
    for (size_t i = view->region_count; i-- > 0;) {
        const gflops_row *row = view->regions[i];
        tree_node *parent = node_of(view, nodes, gflops_view_parent(view, row));
        node_of(view, nodes, row)->next_sibling = parent->first_child;
        view->region_rows[row - view->region_rows].last = parent->first_child == NULL;
        parent->first_child = row;
    }

    size_t count = 0;
    const gflops_row *row = node_of(view, nodes, NULL)->first_child;
    while (row) {
        view->regions[count++] = row;
        const gflops_row *next = node_of(view, nodes, row)->first_child;
        for (; row && !next; row = gflops_view_parent(view, row))
            next = node_of(view, nodes, row)->next_sibling;
        row = next;
    }
}

static void select_benchmarks(const gflops_selection *selection, gflops_view *view)
{
    size_t count = 0;
    for (size_t i = 0; i < view->profile->benchmark_count; i++)
        if (matches(selection, &view->benchmark_rows[i]))
            view->benchmarks[count++] = &view->benchmark_rows[i];
    view->benchmark_count = keep_top(selection, view->benchmarks, count);
    sort_rows(view->benchmarks, view->benchmark_count, shown_order(selection));
    size_t most = selection->top ?: selection->chief_benchmarks;
    if (most > 0 && view->benchmark_count > most)
        view->benchmark_count = most;
}

static int by_flop_then_time(const gflops_row *a, const gflops_row *b)
{
    return by_flop(a, b) ?: by_time(a, b) ?: by_name(a, b);
}

static int by_thread_time_then_flop(const gflops_row *a, const gflops_row *b)
{
    return compare_reals(a->function->thread_seconds, b->function->thread_seconds)
               ?: by_flop_then_time(a, b);
}

static double weight_of(const gflops_view *view, const gflops_row *row)
{
    gflops_cost cost = gflops_function_cost(row->function);
    return gflops_view_weight(view, &cost);
}

static int compare_weights(const void *a, const void *b, void *view)
{
    const gflops_row *first = *(const gflops_row *const *)a;
    const gflops_row *second = *(const gflops_row *const *)b;
    return compare_reals(weight_of(view, first), weight_of(view, second))
               ?: by_entry(first, second);
}

static void select_functions(const gflops_selection *selection, gflops_view *view)
{
    const gflops_row **rows = view->functions;
    view->without_runtimes = selection->brief && !selection->filter && !selection->top &&
                             !selection->order && !selection->reverse;
    size_t count = 0;
    for (size_t i = 0; i < view->profile->whole.function_count; i++) {
        const gflops_row *row = &view->function_rows[i];
        if (!gflops_function_has_cost(row->function))
            continue;
        view->busy_function_count++;
        if (view->without_runtimes ? gflops_view_runtime_of(view, row) == GFLOPS_TIME_running
                                   : matches(selection, row))
            rows[count++] = row;
    }

    row_sort order = shown_order(selection);
    if (order.compare == by_entry)
        order.compare = selection->brief ? by_thread_time_then_flop : by_flop_then_time;
    if (selection->top > 0 && selection->order)
        sort_rows(rows, count, order);
    else
        qsort_r(rows, count, sizeof(const gflops_row *), compare_weights, view);

    size_t most = selection->top ?: selection->chief_functions;
    bool too_many = most > 0 && count > most;
    if (too_many)
        count = most;
    double least = selection->brief ? BRIEF_WEIGHT : too_many ? CHIEF_WEIGHT : 0;
    while (!selection->top && !selection->filter && count > 1 &&
           weight_of(view, rows[count - 1]) < least)
        count--;
    view->function_count = count;
    sort_rows(rows, count, order);
}

static int compare_callers(const void *a, const void *b, void *view)
{
    const gflops_row *first = *(const gflops_row *const *)a,
                     *second = *(const gflops_row *const *)b;
    const gflops_stack_sum *one = &gflops_view_inclusive(view, first)->sum;
    const gflops_stack_sum *other = &gflops_view_inclusive(view, second)->sum;
    return compare_reals(one->seconds, other->seconds) ?: compare_counts(one->flop, other->flop) ?: by_entry(first, second);
}

static void select_callers(const gflops_selection *selection, gflops_view *view)
{
    for (size_t i = 0; i < view->profile->whole.function_count; i++) {
        const gflops_row *row = &view->function_rows[i];
        const gflops_inclusive *inclusive = &view->inclusive[i];
        bool calls = inclusive->sum.flop > row->metrics.flop ||
                     (view->total.metrics.has_integer_work &&
                      inclusive->sum.integer_ops > row->metrics.integer_ops) ||
                     inclusive->sum.samples > (double)row->function->samples;
        if (calls && !inclusive->is_internal && matches(selection, row))
            view->callers[view->caller_count++] = row;
    }
    qsort_r(view->callers, view->caller_count, sizeof(const gflops_row *), compare_callers, view);
    if (selection->top > 0 && view->caller_count > selection->top)
        view->caller_count = selection->top;
}

int gflops_selection_apply(const gflops_selection *selection, gflops_view *view)
{
    const gflops_profile *profile = view->profile;
    view->regions = calloc(profile->region_count + 1, sizeof(const gflops_row *));
    view->benchmarks = calloc(profile->benchmark_count + 1, sizeof(const gflops_row *));
    view->functions = calloc(profile->whole.function_count + 1, sizeof(const gflops_row *));
    view->callers = calloc(profile->whole.function_count + 1, sizeof(const gflops_row *));
    tree_node *nodes = calloc(profile->region_count + 1, sizeof *nodes);
    if (!view->regions || !view->benchmarks || !view->functions || !view->callers || !nodes) {
        free(nodes);
        return -ENOMEM;
    }

    view->region_count = add_ancestors(view, nodes, choose_regions(selection, view, nodes));
    if (!selection->top && selection->chief_regions)
        keep_outermost(view, selection->chief_regions);
    sort_rows(view->regions, view->region_count, shown_order(selection));
    arrange_as_tree(view, nodes);
    free(nodes);
    select_benchmarks(selection, view);
    select_functions(selection, view);
    select_callers(selection, view);
    return 0;
}
