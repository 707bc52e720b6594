/* The sections on loops as their limits are found: each with its own code, and not that of the
 * loops inside it. */
#include "tools/formats/sections/loops.h"

#include "lib/base/array.h"
#include "lib/derive/explain/explain.h"
#include "tools/formats/sections/cost.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_LOOPS 20
#define LEAST_PERCENT 1.0
/* Of a function, so many loops are told of, if each has this share of its time. */
#define MOST_OWN_LOOPS 4
#define LEAST_OWN_SHARE 0.1
/* A longer loop is listed only around the instructions with LEAST_PERCENT of its time. */
#define MOST_INSTRUCTIONS 64

typedef struct loop_list {
    gflops_loop_explanation *items;
    size_t count;
} loop_list;

/* The caller frees the items. */
static loop_list hottest_loops(const gflops_view *view, const gflops_row *row, size_t most,
                               gflops_page *page)
{
    loop_list list = {malloc(most * sizeof *list.items), 0};
    if (list.items)
        list.count = gflops_loops_hottest(view->profile, row, list.items, most);
    else
        page->status = -ENOMEM;
    return list;
}

/* Those that matter to a function. */
static loop_list own_loops(const gflops_view *view, const gflops_row *row, gflops_page *page)
{
    loop_list list = hottest_loops(view, row, MOST_OWN_LOOPS, page);
    const gflops_thread_time *time = row->entry->thread_time;
    double running =
        fmin(row->function->thread_seconds, time ? time->seconds[GFLOPS_TIME_running] : NAN);
    while (list.count > 1 && list.items[list.count - 1].seconds < LEAST_OWN_SHARE * running)
        list.count--;
    return list;
}

typedef struct loop_name {
    char text[160];
} loop_name;

static loop_name name_of(const gflops_loop_explanation *loop)
{
    loop_name name = {"outside loops"};
    char *text = loop->loop ? gflops_report_loop_name(loop->loop) : NULL;
    if (text)
        snprintf(name.text, sizeof name.text, "%s", text);
    free(text);
    return name;
}

gflops_number gflops_report_limit(gflops_factor limit, gflops_level level)
{
    gflops_number text;
    if (limit == GFLOPS_FACTOR_memory && level < GFLOPS_LEVEL_COUNT)
        snprintf(text.text, sizeof text.text, "memory (%s)", gflops_level_name(level));
    else
        snprintf(text.text, sizeof text.text, "%s", gflops_factors[limit].limit);
    return text;
}

/* The costliest kind among the accesses that move. */
static gflops_number describe_accesses(const gflops_mix *mix)
{
    double strided = mix->strided_loads + mix->strided_stores;
    double indirect = mix->indirect_loads + mix->indirect_stores;
    double moving = mix->sequential_loads + mix->sequential_stores + strided + indirect;
    gflops_number text = {""};
    if (mix->gathered_elements > 0)
        snprintf(text.text, sizeof text.text, "gathers");
    else if (100 * fmax(strided, indirect) > LEAST_PERCENT * moving)
        snprintf(text.text, sizeof text.text, "%.0f%% %s", 100 * fmax(strided, indirect) / moving,
                 strided > indirect                       ? "strided"
                 : 2 * mix->nonaffine_accesses > indirect ? "non-affine"
                                                          : "indirect");
    else if (moving > 0)
        snprintf(text.text, sizeof text.text, "sequential");
    return text;
}

static void add_known(gflops_table *table, double value)
{
    gflops_table_add(table, "%s", isfinite(value) ? gflops_number_significant(value).text : "");
}

static void add_loop(gflops_table *table, const gflops_view *view,
                     const gflops_loop_explanation *loop)
{
    const gflops_mix *mix = &loop->mix;
    bool counted = mix->is_decoded && loop->loop;
    gflops_width width = gflops_mix_width(mix);
    gflops_table_add(table, "%s", gflops_view_function_row(view, loop->function)->short_name);
    gflops_report_add_place(table, name_of(loop).text, "");
    const char *mark = loop->samples < GFLOPS_SAMPLES_FOR_TRUST ? "~" : "";
    gflops_table_add(table, "%s%s", mark, gflops_number_seconds(loop->seconds).text);
    add_known(table, counted ? gflops_mix_trip_count(mix) : NAN);
    add_known(table, counted ? mix->instructions / mix->iterations : NAN);
    if (isnan(loop->instructions_per_cycle))
        gflops_table_add(table, "%s", "");
    else
        gflops_table_add(table, "%s%s", mark,
                         gflops_number_rate(loop->instructions_per_cycle, "").text);
    gflops_table_add(table, "%s", width < GFLOPS_WIDTH_COUNT ? gflops_widths[width].title : "");
    gflops_table_add(table, "%s", counted ? describe_accesses(mix).text : "");
    gflops_table_add(table, "%s",
                     gflops_report_limit(loop->breakdown.limit, loop->breakdown.level).text);
}

static bool is_shown(const gflops_view *view, const gflops_function *function)
{
    for (size_t i = 0; i < view->function_count; i++)
        if (view->functions[i]->function == function)
            return true;
    return false;
}

void gflops_report_hottest_loops(const gflops_report *report, gflops_page *page)
{
    const gflops_view *view = report->view;
    const gflops_row *row =
        report->chosen && view->function_count == 1 ? view->functions[0] : &view->total;
    loop_list list = hottest_loops(view, row, MOST_LOOPS, page);
    bool decoded = false;
    for (size_t i = 0; i < list.count; i++)
        decoded |= list.items[i].mix.is_decoded;
    const gflops_column columns[] = {
        {.title = "Function", .elastic = true},
        {.title = "Loop"},
        {.title = "Running", .numeric = true},
        {.title = "Trips", .numeric = true, .drop_rank = 2, .hidden = !decoded},
        {.title = "Instr", .numeric = true, .drop_rank = 5, .hidden = !decoded},
        {.title = "IPC", .numeric = true, .drop_rank = 1, .hidden = !decoded},
        {.title = "Width", .drop_rank = 3},
        {.title = "Accesses", .drop_rank = 4, .hidden = !decoded},
        {.title = "Limit"},
    };
    gflops_table table = {.columns = columns, .column_count = LENGTH(columns)};
    for (const gflops_loop_explanation *loop = list.items; loop < list.items + list.count; loop++)
        if (100 * loop->seconds >= LEAST_PERCENT * list.items->seconds &&
            is_shown(view, loop->function))
            add_loop(&table, view, loop);
    bool any = table.cell_count > 0;
    gflops_report_finish_section(&table, page, "Hottest loops, each without those inside it");
    if (any)
        gflops_page_item(page, GFLOPS_TONE_FAINT, "", "%s~ is from under %d samples.",
                         decoded
                             ? "Trips are iterations for each entry, and Instr the instructions "
                               "of one iteration; "
                             : "",
                         GFLOPS_SAMPLES_FOR_TRUST);
    free(list.items);
}

void gflops_report_loop_limits(const gflops_view *view, const gflops_row *row, gflops_page *page)
{
    loop_list list = own_loops(view, row, page);
    /* The function's own sentence is that of its only loop. */
    for (size_t i = 0; list.count > 1 && i < list.count; i++)
        gflops_page_item(page, GFLOPS_TONE_PLAIN, "Loop:  ", "%s, %s: %s",
                         name_of(&list.items[i]).text,
                         gflops_number_seconds(list.items[i].seconds).text,
                         gflops_loop_sentence(&list.items[i]).text);
    free(list.items);
}

static bool holds(const gflops_function_loop *loop, uint64_t offset)
{
    return offset >= loop->start && offset < loop->end;
}

static bool is_own(const gflops_loop_explanation *loop, uint64_t offset)
{
    const gflops_function *function = loop->function;
    size_t index = loop->loop ? (size_t)(loop->loop - function->loops) : GFLOPS_NO_PARENT;
    if (loop->loop && !holds(loop->loop, offset))
        return false;
    for (size_t i = 0; i < function->loop_count; i++)
        if (function->loops[i].parent == index && holds(&function->loops[i], offset))
            return false;
    return true;
}

static int compare_offsets(const void *a, const void *b)
{
    const gflops_instruction *first = a, *second = b;
    return (first->offset > second->offset) - (first->offset < second->offset);
}

/* A sample mostly lands just after the instruction that took the time, so both are listed. */
static bool is_hot(const gflops_instruction *instructions, size_t at, size_t count, double seconds)
{
    double most = fmax(instructions[at].seconds, at + 1 < count ? instructions[at + 1].seconds : 0);
    return 100 * most >= LEAST_PERCENT * seconds;
}

static void list_instructions(const gflops_instruction *instructions, size_t count, bool all,
                              gflops_page *page)
{
    static const gflops_column columns[] = {
        {.title = "% loop", .numeric = true},
        {.title = "Executions", .numeric = true, .drop_rank = 1},
        {.title = "Address", .numeric = true, .drop_rank = 2},
        {.title = "Line", .numeric = true},
        {.title = "Instruction", .elastic = true, .prose = true, .kept_width = 50},
    };
    double seconds = 0;
    for (size_t i = 0; i < count; i++)
        seconds += instructions[i].seconds;
    gflops_table table = {.columns = columns, .column_count = LENGTH(columns)};
    size_t shown = 0;
    for (size_t i = 0, next = 0; i < count; i++) {
        const gflops_instruction *one = &instructions[i];
        if (!all && !is_hot(instructions, i, count, seconds))
            continue;
        for (size_t column = 0; shown > 0 && i > next && column < LENGTH(columns); column++)
            gflops_table_add(&table, "%s", column + 1 == LENGTH(columns) ? "⋮" : "");
        next = i + 1;
        shown++;
        gflops_table_add(&table, "%s", gflops_report_share(100 * one->seconds / seconds).text);
        /* They are partly estimated, so more digits would mislead. */
        if (one->executions > 0)
            gflops_table_add(&table, "%.3g", (double)one->executions);
        else
            gflops_table_add(&table, "%s", "");
        gflops_table_add(&table, "%" PRIx64, one->offset);
        gflops_table_tone(&table, GFLOPS_TONE_FAINT);
        gflops_table_add(&table, "%s", one->line ? gflops_number_whole(one->line).text : "");
        gflops_table_tone(&table, GFLOPS_TONE_FAINT);
        gflops_table_add(&table, "%s", one->text ?: "");
    }
    gflops_table_print(&table, page);
    gflops_table_free(&table);
    if (shown < count)
        gflops_page_item(page, GFLOPS_TONE_FAINT, "",
                         "These are the hottest %zu of its %zu instructions; --verbose lists all.",
                         shown, count);
}

static void print_instructions(const gflops_report *report, const gflops_loop_explanation *loop,
                               gflops_page *page)
{
    const gflops_function *function = loop->function;
    gflops_instruction *own = malloc((function->instruction_count + 1) * sizeof *own);
    size_t count = 0;
    for (size_t i = 0; own && i < function->instruction_count; i++)
        if (is_own(loop, function->instructions[i].offset))
            own[count++] = function->instructions[i];
    if (!own)
        page->status = -ENOMEM;
    if (count > 0) {
        qsort(own, count, sizeof *own, compare_offsets);
        gflops_page_break(page);
        gflops_page_item(page, GFLOPS_TONE_STRONG, "", "Instructions %s%s: %s, limit: %s",
                         loop->loop ? "of the loop at " : "", name_of(loop).text,
                         gflops_number_seconds(loop->seconds).text,
                         gflops_report_limit(loop->breakdown.limit, loop->breakdown.level).text);
        list_instructions(own, count, report->verbose || count <= MOST_INSTRUCTIONS, page);
    }
    free(own);
}

void gflops_report_instructions(const gflops_report *report, const gflops_row *row,
                                gflops_page *page)
{
    loop_list list = own_loops(report->view, row, page);
    for (size_t i = 0; i < list.count; i++)
        print_instructions(report, &list.items[i], page);
    free(list.items);
}
