/* The sections that split a region's figures: by thread, and by caller. */
#include "lib/base/array.h"
#include "lib/derive/imbalance.h"
#include "lib/derive/notes.h"
#include "lib/model/format/number.h"
#include "lib/model/profile/job.h"
#include "lib/text/summary.h"
#include "tools/formats/sections/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void gflops_report_add_region(gflops_table *table, const gflops_view *view, const gflops_row *row)
{
    const gflops_row *parent = gflops_view_parent(view, row);
    if (row == &view->total)
        gflops_table_add(table, "total");
    else if (parent)
        gflops_table_add(table, "%s%s › %s", parent->depth > 1 ? "… › " : "",
                         gflops_summary_name(parent), gflops_summary_name(row));
    else
        gflops_table_add(table, "%s", gflops_summary_name(row));
}

static void add_flop(gflops_table *table, const gflops_row *row, bool known, gflops_wide flop)
{
    gflops_table_add(table, "%s%s", gflops_marks_of(row, GFLOPS_FIGURE_FLOP).text,
                     known ? gflops_number_grouped(flop).text : GFLOPS_UNKNOWN_TEXT);
}

/* Calls, time, flop and share of the region's main work. */
static void add_part(gflops_table *table, const gflops_row *row, uint64_t calls, double seconds,
                     const gflops_tally *tally)
{
    bool are_integer = gflops_metrics_are_integer(&row->metrics);
    gflops_wide flop = gflops_tally_flop(tally);
    double own = (double)(are_integer ? gflops_tally_integer_ops(tally) : flop);
    double share = tally->known ? 100 * own / gflops_metrics_main_work(&row->metrics).count : NAN;
    gflops_table_add(table, "%s", gflops_number_grouped(calls).text);
    gflops_table_add(table, "%s", gflops_number_seconds(seconds).text);
    add_flop(table, row, tally->known, flop);
    gflops_table_add(table, "%s", gflops_number_rate(share, "%").text);
}

void gflops_report_finish_section(gflops_table *table, gflops_page *page, const char *heading)
{
    if (table->cell_count > 0 || table->failed) {
        gflops_page_heading(page, "%s", heading);
        gflops_table_print(table, page);
    }
    gflops_table_free(table);
}

static void add_shares(gflops_table *table, const gflops_view *view, const gflops_row *row)
{
    for (size_t i = 0; i < row->entry->share_count; i++) {
        const gflops_share *share = &row->entry->shares[i];
        if (i == 0)
            gflops_report_add_region(table, view, row);
        else
            gflops_table_add(table, "%s", "");
        gflops_table_add(table, "%s",
                         row->entry->ranks ? gflops_number_whole(share->rank).text : "");
        gflops_table_add(table, "%" PRId64, share->pid);
        gflops_table_add(table, "%u", share->thread);
        add_part(table, row, share->calls, share->seconds, &share->tally);
        double rate = gflops_tally_gflops(&share->tally, share->seconds);
        gflops_table_add(table, "%s%s", row->entry->incomplete ? GFLOPS_INCOMPLETE_MARK : "",
                         gflops_number_rate(rate, "").text);
    }
}

static void print_every_thread(const gflops_view *view, gflops_page *page)
{
    const gflops_column columns[] = {
        {.title = "Region", .elastic = true},
        {.title = "Rank", .numeric = true, .hidden = !view->profile->total.ranks},
        {.title = "Process", .numeric = true, .hidden = view->profile->process_count < 2},
        {.title = "Thread", .numeric = true},
        {.title = "Calls", .numeric = true, .drop_rank = 3},
        {.title = "Time", .numeric = true, .drop_rank = 1},
        {.title = "Flop", .numeric = true},
        {.title = "Share", .numeric = true, .drop_rank = 4},
        {.title = "GFlops", .numeric = true, .drop_rank = 2},
    };
    gflops_table table = {.columns = columns, .column_count = LENGTH(columns)};
    for (size_t i = 0; i <= view->region_count + view->benchmark_count; i++)
        add_shares(&table, view, gflops_view_shown(view, i));
    gflops_report_finish_section(&table, page, "Threads");
}

static void print_balance(const gflops_view *view, gflops_page *page)
{
    static const gflops_column columns[] = {
        {.title = "Region", .elastic = true},
        {.title = "Threads", .numeric = true},
        {.title = "Least flop", .numeric = true, .drop_rank = 2},
        {.title = "Most flop", .numeric = true, .drop_rank = 1},
        {.title = "Most/mean", .numeric = true},
    };
    gflops_table table = {.columns = columns, .column_count = LENGTH(columns)};
    for (size_t i = 0; i <= view->region_count + view->benchmark_count; i++) {
        const gflops_row *row = gflops_view_shown(view, i);
        gflops_balance balance = gflops_balance_derive(row->entry);
        /* With a thread in each rank, the table of ranks has said it all. */
        if (balance.threads < 2 || balance.threads <= gflops_spread_derive(row->entry).ranks)
            continue;
        gflops_report_add_region(&table, view, row);
        gflops_table_add(&table, "%zu", balance.threads);
        add_flop(&table, row, true, balance.least);
        add_flop(&table, row, true, balance.most);
        gflops_table_add(&table, "%s", gflops_number_rate(balance.most_over_mean, "").text);
    }
    gflops_report_finish_section(&table, page, "Threads that did work (--per-thread lists each)");
}

void gflops_report_threads(const gflops_report *report, gflops_page *page)
{
    if (report->every_thread)
        print_every_thread(report->view, page);
    else
        print_balance(report->view, page);
}

static bool is_recorded(const gflops_caller *caller)
{
    return caller->calls > 0 || caller->tally.known;
}

static const char *site_of(const gflops_caller *caller)
{
    return caller->site ? caller->site : "unknown site";
}

static size_t common_frames(const gflops_caller *a, const gflops_caller *b)
{
    size_t count = 0;
    while (count < a->frame_count && count < b->frame_count &&
           strcmp(a->frames[count], b->frames[count]) == 0)
        count++;
    return count;
}

static int by_path(const void *left, const void *right)
{
    const gflops_caller *a = *(const gflops_caller *const *)left;
    const gflops_caller *b = *(const gflops_caller *const *)right;
    size_t common = common_frames(a, b);
    if (common < a->frame_count && common < b->frame_count)
        return strcmp(a->frames[common], b->frames[common]);
    return (a->frame_count > common) - (b->frame_count > common);
}

/* For each caller, the first frame in which it differs from every other. Sorted by path, the most
 * alike are neighbours. NULL when out of memory. */
static size_t *find_partings(const gflops_entry *entry)
{
    size_t *partings = calloc(entry->caller_count, sizeof *partings);
    const gflops_caller **sorted = calloc(entry->caller_count, sizeof(void *));
    for (size_t i = 0; sorted && i < entry->caller_count; i++)
        sorted[i] = &entry->callers[i];
    if (partings && sorted) {
        qsort(sorted, entry->caller_count, sizeof(void *), by_path);
        for (size_t i = 1; i < entry->caller_count; i++) {
            size_t common = common_frames(sorted[i - 1], sorted[i]);
            size_t *previous = &partings[sorted[i - 1] - entry->callers];
            *previous = common > *previous ? common : *previous;
            partings[sorted[i] - entry->callers] = common;
        }
    }
    free(sorted);
    return partings;
}

/* Frame 0 is the site itself, so a caller is frame 1, and a further one where that is not enough.
 */
static void add_caller_name(gflops_table *table, const gflops_caller *caller, size_t parting)
{
    if (caller->frame_count < 2)
        gflops_table_add(table, "  %s", site_of(caller));
    else if (parting < 2 || parting >= caller->frame_count)
        gflops_table_add(table, "  %s from %s", site_of(caller), caller->frames[1]);
    else
        gflops_table_add(table, "  %s from %s ‹ %s%s", site_of(caller), caller->frames[1],
                         parting > 2 ? "… ‹ " : "", caller->frames[parting]);
}

static void add_blank_row(gflops_table *table, const char *text)
{
    gflops_table_add(table, "    %s", text);
    gflops_table_tone(table, GFLOPS_TONE_FAINT);
    for (size_t column = 1; column < table->column_count; column++)
        gflops_table_add(table, "%s", "");
}

static void add_callers(gflops_table *table, const gflops_report *report, const gflops_row *row)
{
    const gflops_entry *entry = row->entry;
    size_t recorded = 0;
    uint64_t calls = 0;
    for (size_t i = 0; i < entry->caller_count; i++) {
        recorded += is_recorded(&entry->callers[i]);
        calls += entry->callers[i].calls;
    }
    if (recorded == 0)
        return;

    size_t *partings = find_partings(entry);
    gflops_report_add_region(table, report->view, row);
    gflops_table_tone(table, GFLOPS_TONE_STRONG);
    for (size_t column = 1; column < table->column_count; column++)
        gflops_table_add(table, "%s", "");
    for (size_t i = 0; i < entry->caller_count; i++) {
        const gflops_caller *caller = &entry->callers[i];
        if (!is_recorded(caller))
            continue;
        add_caller_name(table, caller, partings ? partings[i] : 0);
        add_part(table, row, caller->calls, caller->seconds, &caller->tally);
        for (size_t frame = 0; report->call_paths && frame < caller->frame_count; frame++)
            add_blank_row(table, caller->frames[frame]);
    }
    free(partings);
    if (calls < entry->calls) {
        gflops_table_add(table, "  not recorded");
        add_part(table, row, entry->calls - calls, NAN, &(gflops_tally){0});
    }
}

static void print_split(const gflops_report *report, gflops_page *page)
{
    static const gflops_column columns[] = {
        {.title = "Region and caller", .elastic = true},
        {.title = "Calls", .numeric = true, .drop_rank = 1},
        {.title = "Time", .numeric = true, .drop_rank = 2},
        {.title = "Flop", .numeric = true},
        {.title = "Share", .numeric = true, .drop_rank = 3},
    };
    gflops_table table = {.columns = columns, .column_count = LENGTH(columns)};
    for (size_t i = 0; i < report->view->region_count; i++)
        add_callers(&table, report, report->view->regions[i]);
    gflops_report_finish_section(&table, page, "Callers (time is summed over threads)");
}

static void add_first_entries(gflops_table *table, const gflops_view *view, const gflops_row *row)
{
    bool named = false;
    for (size_t i = 0; i < row->entry->caller_count; i++) {
        const gflops_caller *caller = &row->entry->callers[i];
        if (is_recorded(caller))
            continue;
        if (!named) {
            gflops_report_add_region(table, view, row);
            gflops_table_tone(table, GFLOPS_TONE_STRONG);
        }
        named = true;
        gflops_table_add(table, "  %s", site_of(caller));
        for (size_t frame = 0; frame < caller->frame_count; frame++)
            add_blank_row(table, caller->frames[frame]);
    }
}

void gflops_report_callers(const gflops_report *report, gflops_page *page)
{
    static const gflops_column column = {.title = "Region, site and callers", .elastic = true};

    print_split(report, page);
    if (!report->call_paths)
        return;
    gflops_table table = {.columns = &column, .column_count = 1};
    for (size_t i = 0; i < report->view->region_count; i++)
        add_first_entries(&table, report->view, report->view->regions[i]);
    gflops_report_finish_section(
        &table, page, "First entries (run with GFLOPS_CALL_PATHS=1 to record every entry)");
}
