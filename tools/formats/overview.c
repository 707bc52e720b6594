/* The report that fits a screen, which gflops run and gflops report print: the headline, the top
 * rows of each table, the best advice and the notes on what is shown.
 *
 * How many lines each part needs depends on the others, since a note is there only while its mark
 * is. So the page is drafted, and drafted again with less in it, until it is short enough. */
#include "lib/base/files/output_file.h"
#include "lib/text/hardware_table.h"
#include "lib/text/summary.h"
#include "tools/formats/sections/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define SCREEN_LINES 50
#define TOP_FUNCTIONS 12
#define FILTERED_FUNCTIONS 20
#define TOP_ADVICE 3
/* Tables are cut to this many rows before anything else is shortened. */
#define FEW_ROWS 5

typedef struct draft {
    gflops_selection selection;
    size_t notes;        /* at most so many warnings, and as many notes on marks */
    unsigned item_lines; /* of a note, or of what to try */
    bool counters;
    const gflops_report *report;
} draft;

static void print_notes(const gflops_view *view, size_t most, gflops_page *page)
{
    gflops_page_break(page);
    size_t warnings = 0, marks = 0, left_out = 0;
    for (const gflops_note *note = view->notes; note < view->notes + view->note_count; note++) {
        if (++*(note->warning && !*note->mark ? &warnings : &marks) <= most)
            gflops_summary_print_note(note, page);
        else
            left_out++;
    }
    if (left_out > 0)
        gflops_page_item(
            page, GFLOPS_TONE_WARNING, "", "gflops report --verbose has %s more warning%s.",
            gflops_number_grouped(left_out).text, left_out == 1 ? " or note" : "s and notes");
    const char *bytes =
        view->region_count + view->benchmark_count > 0 ? gflops_summary_bytes_sentence(view) : NULL;
    if (bytes)
        gflops_page_item(page, GFLOPS_TONE_FAINT, "", "%s", bytes);
}

static void print_ending(const gflops_report *report, const gflops_view *view, gflops_page *page)
{
    const gflops_profile *profile = view->profile;
    if (report->after_run && !report->saved_as)
        return;
    if (report->after_run && profile->role.in_job)
        gflops_page_item(page, GFLOPS_TONE_FAINT, "",
                         "gflops: this rank's profile is in %s; for the whole job, give all ranks' "
                         "files to 'gflops report'",
                         report->saved_as);
    else if (report->after_run)
        gflops_page_item(page, GFLOPS_TONE_FAINT, "",
                         "gflops: the profile is in %s; for more, %s 'gflops report --explain' or "
                         "'gflops dashboard'",
                         report->saved_as,
                         strcmp(report->saved_as, GFLOPS_DEFAULT_PROFILE) == 0 ? "see"
                                                                               : "give it to");
    else
        gflops_page_item(page, GFLOPS_TONE_FAINT, "", "--verbose has every table and note%s%s.",
                         view->total.metrics.source == GFLOPS_SOURCE_TRACE
                             ? "; --explain says why each row is not at peak"
                             : "",
                         view->function_count > 0 ? "; --format source shows the lines" : "");
}

static void print_draft(const gflops_view *view, const draft *plan, gflops_page *page)
{
    page->most_lines = plan->item_lines;
    gflops_report_headline(plan->report, view, page);
    if (view->region_count > 0) {
        gflops_page_break(page);
        gflops_summary_print_regions(view, page, true);
    }
    gflops_report_benchmarks(view, page);
    gflops_report_script(view, page);
    gflops_report_top_functions(view, page);
    if (plan->counters)
        gflops_hardware_print(view, page);
    gflops_report_advice(view, TOP_ADVICE, page);
    print_notes(view, plan->notes, page);
    print_ending(plan->report, view, page);
}

/* The text as the page would have it, which the caller frees. NULL when out of memory. */
static char *write_draft(const gflops_view *view, const draft *plan, gflops_page page)
{
    char *text = NULL;
    size_t size;
    page.file = open_memstream(&text, &size);
    if (!page.file)
        return NULL;
    print_draft(view, plan, &page);
    bool failed = ferror(page.file) || page.status != 0;
    if (fclose(page.file) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}

static size_t count_lines(const char *text)
{
    size_t lines = 0;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

/* Takes up to so many rows away, each from the longest table. False if none is above the least. */
static bool drop_rows(const gflops_view *view, gflops_selection *selection, size_t count,
                      size_t least)
{
    size_t *limits[] = {&selection->chief_regions, &selection->chief_benchmarks,
                        &selection->chief_functions};
    size_t rows[] = {view->region_count, view->benchmark_count, view->function_count};
    size_t dropped = 0;
    for (; dropped < count; dropped++) {
        size_t longest = rows[1] > rows[0];
        longest = rows[2] > rows[longest] ? 2 : longest;
        if (rows[longest] <= least)
            break;
        *limits[longest] = --rows[longest];
    }
    return dropped > 0;
}

/* Gives up the least that is left to give up. False where nothing is. */
static bool shorten(const gflops_view *view, draft *plan, size_t excess)
{
    /* A row can have a second line elsewhere, so half of the excess may be enough. */
    size_t rows = (excess + 1) / 2;
    if (drop_rows(view, &plan->selection, rows, FEW_ROWS))
        return true;
    if (plan->notes > 3)
        plan->notes = 3;
    else if (plan->item_lines > 2)
        plan->item_lines = 2;
    else if (drop_rows(view, &plan->selection, rows, 1))
        return true;
    else if (plan->item_lines > 1)
        plan->item_lines = 1;
    else if (plan->counters)
        plan->counters = false;
    else
        return false;
    return true;
}

void gflops_report_overview(const gflops_report *report, gflops_view *view, gflops_page *page)
{
    draft plan = {report->selection, .notes = 8, .item_lines = 4, .counters = true, report};
    gflops_selection *selection = &plan.selection;
    selection->brief = true;
    selection->chief_functions = selection->filter ? FILTERED_FUNCTIONS : TOP_FUNCTIONS;
    /* Rows that the user asked for are all shown. */
    bool bounded = !selection->top && !selection->filter;
    if (bounded)
        selection->chief_regions = selection->chief_benchmarks = SCREEN_LINES;

    for (bool done = false; !done;) {
        char *text = gflops_view_select(view, selection) ? NULL : write_draft(view, &plan, *page);
        if (!text) {
            page->status = -ENOMEM;
            return;
        }
        size_t lines = bounded ? count_lines(text) : 0;
        done = lines <= SCREEN_LINES || !shorten(view, &plan, lines - SCREEN_LINES);
        if (done)
            fputs(text, page->file);
        free(text);
    }
}

static void print_after_run(gflops_view *view, gflops_page *page, const void *saved_as)
{
    gflops_page_limit_width(page);
    gflops_report_overview(&(gflops_report){.after_run = true, .saved_as = saved_as}, view, page);
}

int gflops_report_after_run(const gflops_profile *profile, const char *saved_as, int fd)
{
    return gflops_summary_write(profile, &(gflops_selection){.top = 1}, fd, print_after_run,
                                saved_as);
}
