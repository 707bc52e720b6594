/* A comparison for people. Text and Markdown are the same sections on two kinds of page. */
#include "lib/base/array.h"
#include "lib/derive/calls/short_name.h"
#include "lib/derive/compare/pairs.h"
#include "lib/model/format/number.h"
#include "lib/text/summary.h"
#include "lib/text/table.h"
#include "tools/formats/compare.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* Deeper regions are indented no further. */
#define MOST_INDENTS 12
/* Of a region's path, in a sentence. */
#define MOST_ANCESTORS 3
/* Of the entries with one outcome, under a gate. */
#define MOST_FINDINGS 20
#define MOST_FUNCTIONS 25

typedef struct change_text {
    char text[sizeof(gflops_number) + 8];
} change_text;

static change_text percent_text(double percent)
{
    change_text change = {""};
    if (!isnan(percent))
        snprintf(change.text, sizeof change.text, fabs(percent) < 1e6 ? "%+.1f%%" : "%+.1e%%",
                 percent);
    return change;
}

static change_text interval_text(const gflops_change *change)
{
    change_text interval = {""};
    if (!isnan(change->low_percent))
        snprintf(interval.text, sizeof interval.text, "%.20s to %.20s",
                 percent_text(change->low_percent).text, percent_text(change->high_percent).text);
    return interval;
}

static change_text difference_text(gflops_wide old, gflops_wide new)
{
    change_text change;
    snprintf(change.text, sizeof change.text, "%c%s", new < old ? '-' : '+',
             gflops_number_grouped(new < old ? old - new : new - old).text);
    return change;
}

/* The difference itself, where a percentage would hide it or there is none. */
static change_text count_text(gflops_wide old, gflops_wide new)
{
    if (old == new)
        return (change_text){"same"};
    double percent = old > 0 ? 100 * ((double)new - (double)old) / (double)old : 0;
    return fabs(percent) >= 0.1 ? percent_text(percent) : difference_text(old, new);
}

static change_text flop_text(const gflops_change *change)
{
    return change->counted ? count_text(change->sides[GFLOPS_OLD].row.metrics.flop,
                                        change->sides[GFLOPS_NEW].row.metrics.flop)
                           : (change_text){""};
}

/* Empty unless a side has integer work. */
static change_text integer_text(const gflops_change *change)
{
    const gflops_metrics *old = &change->sides[GFLOPS_OLD].row.metrics;
    const gflops_metrics *new = &change->sides[GFLOPS_NEW].row.metrics;
    bool is_shown = change->counted && (old->has_integer_work || new->has_integer_work);
    return is_shown ? count_text(old->integer_ops, new->integer_ops) : (change_text){""};
}

static gflops_number figure_of(const gflops_compared_entry *side, unsigned figure)
{
    const gflops_row *row = &side->row;
    if (figure == GFLOPS_FIGURE_TIME)
        return gflops_number_seconds(side->seconds);
    if (figure == GFLOPS_FIGURE_PERCENT)
        return gflops_number_rate(row->metrics.peak_percent, "%");
    return row->metrics.counted ? gflops_number_grouped(row->metrics.flop)
                                : (gflops_number){GFLOPS_UNKNOWN_TEXT};
}

static void add_figures(gflops_table *table, const gflops_change *change, unsigned figure)
{
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++) {
        const gflops_row *row = &change->sides[side].row;
        if (row->entry && figure == GFLOPS_FIGURE_PERCENT && isnan(row->metrics.peak_percent))
            gflops_table_add(table, GFLOPS_UNKNOWN_TEXT);
        else if (row->entry)
            gflops_table_add(table, "%s%s", gflops_marks_of(row, figure).text,
                             figure_of(&change->sides[side], figure).text);
        else
            gflops_table_add(table, "%s", "");
    }
}

static void write_name(FILE *file, const gflops_change *change)
{
    fputs(*change->short_name ? change->short_name : "(empty name)", file);
    if (change->occurrence > 0 && !change->module)
        fprintf(file, " (%zu)", change->occurrence + 1);
}

static void write_path(FILE *file, const gflops_changes *list, const gflops_change *change,
                       unsigned ancestors)
{
    if (change->parent != GFLOPS_NO_PARENT) {
        if (ancestors > 0)
            write_path(file, list, &list->items[change->parent], ancestors - 1);
        fputs(ancestors > 0 ? " › " : "… › ", file);
    }
    write_name(file, change);
}

/* With its path where the list is given, and else indented. The caller frees it. */
static char *name_of(gflops_page *page, const gflops_changes *list, const gflops_change *change)
{
    char *text = NULL;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    if (file && list) {
        write_path(file, list, change, MOST_ANCESTORS);
    } else if (file) {
        for (unsigned i = 0; i < change->depth && i < MOST_INDENTS; i++)
            fputs("· ", file);
        write_name(file, change);
    }
    if (!file || fclose(file) != 0)
        page->status = -ENOMEM;
    return text;
}

static void add_name(gflops_table *table, gflops_page *page, const gflops_changes *list,
                     const gflops_change *change)
{
    char *name = name_of(page, list, change);
    gflops_table_add(table, "%s", name ? name : "");
    free(name);
}

static void add_change(gflops_table *table, gflops_page *page, const gflops_change *change)
{
    add_name(table, page, NULL, change);

    add_figures(table, change, GFLOPS_FIGURE_FLOP);
    bool rough = change->counted && !gflops_change_is_exact(change);
    gflops_table_add(table, "%s%s", rough ? GFLOPS_INCOMPLETE_MARK : "", flop_text(change).text);
    if (change->counted && !(change->flop_percent <= 0))
        gflops_table_tone(table, GFLOPS_TONE_WARNING);
    change_text integers = integer_text(change);
    gflops_table_add(table, "%s%s", rough && *integers.text ? GFLOPS_INCOMPLETE_MARK : "",
                     integers.text);

    add_figures(table, change, GFLOPS_FIGURE_TIME);
    gflops_table_add(table, "%s", percent_text(change->time_percent).text);
    bool noise = change->verdict == GFLOPS_VERDICT_WITHIN_NOISE ||
                 change->verdict == GFLOPS_VERDICT_DISTURBED;
    gflops_table_tone(table, noise ? GFLOPS_TONE_FAINT : GFLOPS_TONE_PLAIN);
    if (change->pair_count > 0)
        gflops_table_add(table, "%s", interval_text(change).text);
    else if (change->p_value >= GFLOPS_COMPARE_LEVEL &&
             fabs(change->time_percent) > change->noise_percent)
        gflops_table_add(table, "p=%.2f", change->p_value);
    else if (change->test)
        gflops_table_add(table, "%.0f%%", change->noise_percent);
    else
        gflops_table_add(table, "%s", "");

    const gflops_verdict_row *verdict = &gflops_verdicts[change->verdict];
    gflops_table_add(table, "%s", verdict->text);
    gflops_table_tone(table, verdict->warning ? GFLOPS_TONE_WARNING : GFLOPS_TONE_PLAIN);
    add_figures(table, change, GFLOPS_FIGURE_PERCENT);
    gflops_table_add(table, "%s", change->module ?: "");
}

static size_t count_listed(const gflops_comparison *comparison, int index)
{
    size_t count = comparison->lists[index].count;
    return index == GFLOPS_LIST_FUNCTIONS && count > MOST_FUNCTIONS ? MOST_FUNCTIONS : count;
}

static void print_list(const gflops_comparison *comparison, int index, gflops_page *page)
{
    const gflops_changes *list = &comparison->lists[index];
    const gflops_change *total = comparison->lists[GFLOPS_LIST_TOTAL].items;
    /* The total ends the table of regions. */
    bool with_total =
        index == GFLOPS_LIST_REGIONS && total->verdict != GFLOPS_VERDICT_HAS_BENCHMARKS;
    if (index == GFLOPS_LIST_TOTAL || (list->count == 0 && !with_total))
        return;
    bool tested = with_total && total->test;
    for (size_t i = 0; i < list->count; i++)
        tested |= list->items[i].test != NULL;
    bool has_integers = with_total && *integer_text(total).text;
    for (size_t i = 0; i < count_listed(comparison, index); i++)
        has_integers |= *integer_text(&list->items[i]).text != '\0';
    bool paired = comparison->pairs && index != GFLOPS_LIST_FUNCTIONS;
    bool bare = list->count == 0 && !total->counted;

    const gflops_column columns[] = {
        {.title = gflops_entry_kinds[list->count ? index : GFLOPS_LIST_TOTAL].title,
         .elastic = true,
         .kept_width = GFLOPS_SHORT_NAME_MAX},
        {.title = "Old flop", .numeric = true, .drop_rank = 7, .hidden = bare},
        {.title = "New flop", .numeric = true, .drop_rank = 6, .hidden = bare},
        {.title = "Flop", .numeric = true, .hidden = bare},
        {.title = "Integer ops", .numeric = true, .hidden = !has_integers},
        {.title = "Old time", .numeric = true, .drop_rank = 2},
        {.title = "New time", .numeric = true, .drop_rank = 1},
        {.title = "Time", .numeric = true},
        {.title = paired ? "95% interval" : "Noise",
         .numeric = true,
         .drop_rank = paired ? 0 : 5,
         .hidden = !tested},
        {.title = "Verdict"},
        {.title = "Old %peak", .numeric = true, .drop_rank = 4, .hidden = bare},
        {.title = "New %peak", .numeric = true, .drop_rank = 3, .hidden = bare},
        {.title = "Module", .drop_rank = 8, .hidden = index != GFLOPS_LIST_FUNCTIONS},
    };
    gflops_table table = {.columns = columns, .column_count = LENGTH(columns)};
    for (size_t i = 0; i < count_listed(comparison, index); i++)
        add_change(&table, page, &list->items[i]);
    if (with_total)
        add_change(&table, page, total);
    gflops_page_break(page);
    gflops_table_print(&table, page);
    gflops_table_free(&table);
    if (count_listed(comparison, index) < list->count)
        gflops_page_item(page, GFLOPS_TONE_FAINT, "",
                         "%d of %zu functions are shown; JSON has all.", MOST_FUNCTIONS,
                         list->count);
}

static void print_why(const gflops_comparison *comparison, gflops_page *page)
{
    size_t printed = 0;
    for (int index = 0; index < GFLOPS_LIST_COUNT; index++) {
        const gflops_changes *list = &comparison->lists[index];
        for (size_t i = 0; i < count_listed(comparison, index); i++) {
            gflops_why why[GFLOPS_WHY_COUNT];
            char text[GFLOPS_WHY_COUNT * (sizeof why->text + 16)];
            int length = 0;
            for (size_t at = 0, count = gflops_compare_why(&list->items[i], why); at < count; at++)
                length += snprintf(text + length, sizeof text - length, "; %s %s", why[at].key,
                                   why[at].text);
            if (length == 0)
                continue;
            if (printed++ == 0)
                gflops_page_heading(page, "Why times changed");
            char *name = name_of(page, list, &list->items[i]);
            gflops_page_item(page, GFLOPS_TONE_PLAIN, "  ", "%s: time %s%s", name ?: "",
                             percent_text(list->items[i].time_percent).text, text);
            free(name);
        }
    }
}

static void add_mix(gflops_table *table, gflops_page *page, const gflops_changes *list,
                    const gflops_change *change)
{
    gflops_counter_change mix[GFLOPS_COUNTER_COUNT];
    size_t count = gflops_change_mix(change, mix);
    const char *mark = gflops_change_is_exact(change) ? "" : GFLOPS_INCOMPLETE_MARK;
    for (size_t i = 0; i < count; i++) {
        const uint64_t *counts = mix[i].counts;
        if (i == 0)
            add_name(table, page, list, change);
        else
            gflops_table_add(table, "%s", "");
        gflops_table_add(table, "%s", gflops_counters[mix[i].counter].name);
        for (int side = 0; side < GFLOPS_SIDE_COUNT; side++)
            gflops_table_add(table, "%s", gflops_number_grouped(counts[side]).text);
        gflops_table_add(table, "%s%s", mark,
                         difference_text(counts[GFLOPS_OLD], counts[GFLOPS_NEW]).text);
    }
}

static void print_mix(const gflops_comparison *comparison, gflops_page *page)
{
    static const gflops_column columns[] = {
        {.title = "In", .elastic = true},
        {.title = "Operation"},
        {.title = "Old", .numeric = true, .drop_rank = 2},
        {.title = "New", .numeric = true, .drop_rank = 1},
        {.title = "Change", .numeric = true},
    };
    gflops_table table = {.columns = columns, .column_count = LENGTH(columns)};
    for (int index = 0; index < GFLOPS_LIST_COUNT; index++) {
        const gflops_changes *list = &comparison->lists[index];
        for (size_t i = 0; i < count_listed(comparison, index); i++)
            add_mix(&table, page, list, &list->items[i]);
    }
    if (table.cell_count > 0 || table.failed) {
        gflops_page_heading(page, "Operations that changed");
        gflops_table_print(&table, page);
    }
    gflops_table_free(&table);
}

static void print_finding(const gflops_changes *list, const gflops_change *change, int gate,
                          gflops_gate_result finding, gflops_page *page)
{
    char figure[2 * sizeof(change_text) + 24] = "";
    change_text integers = integer_text(change);
    if (gate == GFLOPS_GATE_TIME && !isnan(change->time_percent))
        snprintf(figure, sizeof figure, isnan(change->low_percent) ? "%s%s, " : "%s (%s), ",
                 percent_text(change->time_percent).text, interval_text(change).text);
    else if (finding.outcome == GFLOPS_OUTCOME_BEYOND)
        snprintf(figure, sizeof figure, *integers.text ? "%s flop, %s integer ops, " : "%s%s, ",
                 flop_text(change).text, integers.text);
    char *name = name_of(page, list, change);
    gflops_page_item(page, GFLOPS_TONE_PLAIN, "  ", finding.remark ? "%s: %s%s (%s)" : "%s: %s%s%s",
                     name ?: "", figure, gflops_outcome_texts[finding.outcome],
                     finding.remark ?: "");
    free(name);
}

static void print_findings(const gflops_comparison *comparison, const gflops_gates *gates, int gate,
                           gflops_gate_outcome outcome, gflops_page *page)
{
    size_t printed = 0;
    for (int index = 0; index < GFLOPS_LIST_COUNT; index++) {
        const gflops_changes *list = &comparison->lists[index];
        for (size_t i = 0; i < list->count && printed < MOST_FINDINGS; i++) {
            gflops_gate_result finding = gflops_gates_judge(gates, gate, &list->items[i]);
            if (finding.outcome != outcome)
                continue;
            print_finding(list, &list->items[i], gate, finding, page);
            printed++;
        }
    }
    size_t rest = gates->items[gate].counts[outcome] - printed;
    if (rest > 0)
        gflops_page_item(page, GFLOPS_TONE_PLAIN, "  ", "and %zu more %s", rest,
                         gflops_outcome_texts[outcome]);
}

static void print_gate(const gflops_comparison *comparison, const gflops_gates *gates, int index,
                       gflops_page *page)
{
    const struct gflops_gate *gate = &gates->items[index];
    char tally[512] = "";
    int length = gate->empty ? snprintf(tally, sizeof tally, "it had nothing to judge") : 0;
    for (int outcome = GFLOPS_OUTCOME_COUNT - 1; outcome >= GFLOPS_OUTCOME_WITHIN; outcome--)
        if (gate->counts[outcome] > 0 && comparison->in_both > 0)
            length +=
                snprintf(tally + length, sizeof tally - length, "%s%zu %s", length > 0 ? ", " : "",
                         gate->counts[outcome], gflops_outcome_texts[outcome]);
    gflops_page_heading(page, "%s --%s %.13g: %s", gate->passed ? "Passed" : "FAILED",
                        gflops_gate_kinds[index].name, gflops_limit_percent(gate->limit), tally);
    for (int outcome = GFLOPS_OUTCOME_COUNT - 1; outcome > GFLOPS_OUTCOME_WITHIN; outcome--)
        print_findings(comparison, gates, index, outcome, page);
    if (index == GFLOPS_GATE_TIME && gate->counts[GFLOPS_OUTCOME_UNJUDGED] > 0)
        gflops_page_item(page, GFLOPS_TONE_FAINT, "  ", "For a verdict, %s.",
                         comparison->pairs
                             ? "give a longer --time"
                             : "let 'gflops compare --run OLD NEW' run the two programs in turns");
    if (gate->counts[GFLOPS_OUTCOME_UNJUDGED] > 0 && !gates->allow_unjudged && !gate->empty)
        gflops_page_item(page, GFLOPS_TONE_FAINT, "  ",
                         "--allow-unjudged lets what was not judged pass.");
}

static void print_title(const gflops_comparison *comparison, gflops_page *page)
{
    char runs[GFLOPS_SIDE_COUNT][48] = {"", ""};
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++)
        if (comparison->sides[side].count > 1)
            snprintf(runs[side], sizeof *runs, " (%zu runs)", comparison->sides[side].count);
    gflops_page_heading(page, "%s%s → %s%s", comparison->sides[GFLOPS_OLD].label, runs[GFLOPS_OLD],
                        comparison->sides[GFLOPS_NEW].label, runs[GFLOPS_NEW]);
}

static void print_totals(const gflops_comparison *comparison, gflops_page *page)
{
    size_t only[GFLOPS_SIDE_COUNT] = {0};
    for (int index = 0; index < GFLOPS_LIST_COUNT; index++) {
        const gflops_changes *list = &comparison->lists[index];
        for (size_t i = 0; i < list->count; i++)
            for (int side = 0; side < GFLOPS_SIDE_COUNT; side++)
                only[side] += !list->items[i].sides[!side].row.entry;
    }
    gflops_page_item(page, comparison->in_both ? GFLOPS_TONE_PLAIN : GFLOPS_TONE_WARNING, "",
                     "%s%zu in both, %zu added, %zu removed.",
                     comparison->in_both ? "" : "Nothing to compare: ", comparison->in_both,
                     only[GFLOPS_NEW], only[GFLOPS_OLD]);
    if (comparison->pairs && comparison->in_both > 0)
        gflops_page_item(page, GFLOPS_TONE_PLAIN, "",
                         "Times and their change are medians of %zu round%s.",
                         comparison->pairs->rounds, comparison->pairs->rounds == 1 ? "" : "s");
}

static int print_comparison(const gflops_comparison *comparison, const gflops_gates *gates,
                            gflops_page page)
{
    print_title(comparison, &page);
    print_totals(comparison, &page);
    for (int list = 0; list < GFLOPS_LIST_COUNT; list++)
        print_list(comparison, list, &page);
    print_why(comparison, &page);
    print_mix(comparison, &page);
    if (comparison->note_count > 0)
        gflops_page_break(&page);
    for (size_t i = 0; i < comparison->note_count; i++)
        gflops_summary_print_note(&comparison->notes[i], &page);
    for (int gate = 0; gate < GFLOPS_GATE_COUNT; gate++)
        if (gates->items[gate].set)
            print_gate(comparison, gates, gate, &page);
    return page.status;
}

int gflops_compare_text(const gflops_comparison *comparison, const gflops_gates *gates, FILE *file)
{
    gflops_page page = gflops_page_text(file, fileno(file));
    gflops_page_limit_width(&page);
    return print_comparison(comparison, gates, page);
}

int gflops_compare_markdown(const gflops_comparison *comparison, const gflops_gates *gates,
                            FILE *file)
{
    return print_comparison(comparison, gates, gflops_page_markdown(file));
}
