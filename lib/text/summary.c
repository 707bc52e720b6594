#include "lib/text/summary.h"

#include "lib/derive/notes.h"
#include "lib/model/format/number.h"
#include "lib/text/hardware_table.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Deeper regions show their depth as a number, so that a row's length does not grow with it. */
#define MAX_DRAWN_LEVELS 16
#define MIN_DRAWN_LEVELS 3
#define REGIONS_AT_EXIT 30
/* Stray operations of another precision move a peak by less. */
#define SAME_PEAK_TOLERANCE 0.01

const char *gflops_summary_name(const gflops_row *row)
{
    const char *name = row->short_name ?: row->entry->name;
    return *name ? name : "(empty name)";
}

static gflops_number unmarked_figure(const gflops_row *row, unsigned figure)
{
    const gflops_metrics *metrics = &row->metrics;
    switch (figure) {
    case GFLOPS_FIGURE_TIME:
        return gflops_number_seconds(row->entry->seconds);
    case GFLOPS_FIGURE_FLOP:
        return metrics->counted ? gflops_number_grouped(metrics->flop)
                                : (gflops_number){GFLOPS_UNKNOWN_TEXT};
    case GFLOPS_FIGURE_RATE:
        return gflops_number_rate(metrics->gflops, "");
    case GFLOPS_FIGURE_PERCENT:
        return gflops_number_rate(metrics->peak_percent, "%");
    case GFLOPS_FIGURE_BANDWIDTH:
        return gflops_number_rate(metrics->gbytes_per_second, "");
    case GFLOPS_FIGURE_INTENSITY:
        return gflops_number_significant(metrics->flop_per_byte);
    case GFLOPS_FIGURE_INTEGER_OPS:
        return gflops_number_grouped(metrics->integer_ops);
    case GFLOPS_FIGURE_INTEGER_RATE:
        return gflops_number_rate(metrics->integer_gops, "");
    default:
        return gflops_number_rate(gflops_metrics_main_work(metrics).peak,
                                  gflops_metrics_are_integer(metrics) ? " Gops" : "");
    }
}

gflops_figure gflops_summary_figure(const gflops_row *row, unsigned figure)
{
    gflops_marks marks = gflops_marks_of(row, figure);
    gflops_number number = unmarked_figure(row, figure);
    bool unknown = strcmp(number.text, GFLOPS_UNKNOWN_TEXT) == 0;
    /* An unknown quotient needs no caution. The marks at the flop and the peak say why it is. */
    if (unknown && !(figure & (GFLOPS_FIGURE_TIME | GFLOPS_FIGURE_FLOP | GFLOPS_FIGURE_PEAK)))
        *marks.text = '\0';

    gflops_figure shown = {.tone = unknown ? GFLOPS_TONE_FAINT : GFLOPS_TONE_PLAIN};
    if (*marks.text)
        shown.tone = GFLOPS_TONE_WARNING;
    snprintf(shown.text, sizeof shown.text, "%s%s", marks.text, number.text);
    return shown;
}

void gflops_summary_add_figure(gflops_table *table, const gflops_row *row, unsigned figure)
{
    gflops_figure shown = gflops_summary_figure(row, figure);
    gflops_table_add(table, "%s", shown.text);
    gflops_table_tone(table, shown.tone);
}

gflops_rates_text gflops_summary_rates_text(const gflops_row *row, unsigned figure)
{
    const gflops_metrics *metrics = &row->metrics;
    bool of_peak = figure == GFLOPS_FIGURE_PEAK;
    double integer = of_peak ? metrics->peak_integer_gops : metrics->integer_gops;
    double real = of_peak ? metrics->peak_gflops : metrics->gflops;
    bool with_integer = metrics->has_integer_work && integer > 0, with_real = !with_integer;
    for (gflops_unit unit = 0; unit < GFLOPS_UNIT_COUNT; unit++)
        with_real |= real > 0 && !gflops_unit_is_integer(unit) &&
                     (!metrics->peak_units || metrics->peak_units >> unit & 1);

    gflops_marks marks = gflops_marks_of(row, figure);
    gflops_rates_text rates = {""};
    char *end = rates.text;
    if (with_real)
        end += sprintf(end, "%s%s GFlops", marks.text, gflops_number_rate(real, "").text);
    if (with_integer)
        sprintf(end, "%s%s%s Gops", with_real ? " and " : "", marks.text,
                gflops_number_rate(integer, "").text);
    return rates;
}

bool gflops_summary_shows_integers(const gflops_view *view)
{
    for (size_t i = 0; i < gflops_view_shown_count(view); i++)
        if (gflops_view_shown(view, i)->metrics.has_integer_work)
            return true;
    return false;
}

void gflops_summary_add_integers(gflops_table *table, const gflops_row *row)
{
    for (unsigned figure = GFLOPS_FIGURE_INTEGER_OPS; figure <= GFLOPS_FIGURE_INTEGER_RATE;
         figure <<= 1)
        if (row->metrics.integer_ops > 0)
            gflops_summary_add_figure(table, row, figure);
        else
            gflops_table_add(table, "%s", "");
}

void gflops_summary_add_rates(gflops_table *table, const gflops_row *row)
{
    gflops_summary_add_figure(table, row, GFLOPS_FIGURE_INTENSITY);
    gflops_summary_add_figure(table, row, GFLOPS_FIGURE_BANDWIDTH);
    gflops_summary_add_figure(table, row, GFLOPS_FIGURE_RATE);
    gflops_summary_add_figure(table, row, GFLOPS_FIGURE_PERCENT);
    gflops_table_add_bar(table, row->metrics.peak_percent);
    if (*gflops_marks_of(row, GFLOPS_FIGURE_PERCENT).text)
        gflops_table_tone(table, GFLOPS_TONE_WARNING);
    gflops_summary_add_figure(table, row, GFLOPS_FIGURE_PEAK);
}

const gflops_row *gflops_summary_common_peak(const gflops_view *view)
{
    const gflops_row *common = NULL;
    for (size_t i = 0; i < gflops_view_shown_count(view); i++) {
        const gflops_row *row = gflops_view_shown(view, i);
        const gflops_metrics *metrics = &row->metrics;
        if ((metrics->without_peak && !metrics->covers_nearly_all) ||
            __builtin_popcount(metrics->peak_units) > 1)
            return NULL;
        if (metrics->peak_units == 0)
            continue;
        common = common ?: row;
        if (common->metrics.peak_units != metrics->peak_units ||
            common->metrics.peak_threads != metrics->peak_threads ||
            fabs(gflops_metrics_main_work(metrics).peak /
                     gflops_metrics_main_work(&common->metrics).peak -
                 1) > SAME_PEAK_TOLERANCE)
            return NULL;
    }
    return common;
}

static unsigned drawn_levels(const gflops_page *page)
{
    unsigned levels = page->width / 14;
    if (page->width == 0 || levels > MAX_DRAWN_LEVELS)
        return MAX_DRAWN_LEVELS;
    return levels < MIN_DRAWN_LEVELS ? MIN_DRAWN_LEVELS : levels;
}

/* last says of each level down to the row's own whether its region is the last of its siblings. */
static void add_branch(gflops_table *table, const gflops_page *page, const gflops_row *row,
                       const bool *last)
{
    /* Markdown would fold a run of plain spaces into one. */
    const char *open = page->markdown ? "│\u00a0\u00a0" : "│  ";
    const char *closed = page->markdown ? "\u00a0\u00a0\u00a0" : "   ";

    char lines[MAX_DRAWN_LEVELS * sizeof "│\u00a0\u00a0"] = "";
    char *end = lines;
    unsigned levels = drawn_levels(page);
    for (unsigned level = 1; level < row->depth && level < levels; level++)
        end = stpcpy(end, last[level] ? closed : open);

    const char *name = gflops_summary_name(row);
    if (row->depth > levels)
        gflops_table_add(table, "%s┆ %u: %s", lines, row->depth, name);
    else
        gflops_table_add(table, "%s%s %s", lines, row->last ? "└─" : "├─", name);
}

static void add_figures(gflops_table *table, const gflops_row *row)
{
    const gflops_metrics *metrics = &row->metrics;
    gflops_table_add(table, "%s", row->depth ? gflops_number_grouped(row->entry->calls).text : "");
    gflops_table_add(table, "%u", row->entry->threads);
    gflops_summary_add_figure(table, row, GFLOPS_FIGURE_TIME);
    gflops_summary_add_figure(table, row, GFLOPS_FIGURE_FLOP);
    if (row->self_known)
        gflops_table_add(table, "%s%s", gflops_marks_of(row, GFLOPS_FIGURE_FLOP).text,
                         gflops_number_grouped(row->self_flop).text);
    else
        gflops_table_add(table, GFLOPS_UNKNOWN_TEXT);
    gflops_summary_add_integers(table, row);
    gflops_summary_add_rates(table, row);
    if (metrics->peak_units)
        gflops_table_add(table, "%s × %u", gflops_unit_list_of(metrics->peak_units).text,
                         metrics->peak_threads);
    else
        gflops_table_add(table, "%s", "");
    gflops_table_tone(table, GFLOPS_TONE_FAINT);
    gflops_table_add(table, "%s", metrics->counted ? gflops_sources[metrics->source].key : "");
}

void gflops_summary_print_regions(const gflops_view *view, gflops_page *page, bool brief)
{
    bool threaded = view->total.entry->threads > 1, nested = false, mixed = false;
    bool moved = view->total.metrics.bytes > 0, one_peak = gflops_summary_common_peak(view);
    for (size_t i = 0; i < view->region_count; i++) {
        const gflops_row *row = view->regions[i];
        threaded |= row->entry->threads > 1;
        moved |= row->metrics.bytes > 0;
        nested |= row->depth > 1;
        mixed |= row->metrics.counted && row->metrics.source != view->total.metrics.source;
    }
    const gflops_column columns[] = {
        {.title = "Region", .elastic = true},
        {.title = "Calls", .numeric = true, .drop_rank = 5, .hidden = view->region_count == 0},
        {.title = "Threads", .numeric = true, .drop_rank = 7, .hidden = !threaded},
        {.title = "Time", .numeric = true, .drop_rank = 1},
        {.title = "Flop", .numeric = true, .drop_rank = 4},
        {.title = "Self flop", .numeric = true, .drop_rank = 9, .hidden = brief || !nested},
        GFLOPS_INTEGER_COLUMNS(gflops_summary_shows_integers(view)),
        {.title = "Flop/B", .numeric = true, .drop_rank = 3, .hidden = !moved},
        {.title = "GB/s", .numeric = true, .drop_rank = 2, .hidden = !moved},
        {.title = "GFlops", .numeric = true},
        {.title = "% peak", .numeric = true},
        {.title = "", .bars = true},
        {.title = "Peak", .numeric = true, .drop_rank = 6, .hidden = one_peak},
        {.title = "Peak of", .drop_rank = 8, .hidden = brief || one_peak},
        {.title = "Source", .drop_rank = 6, .hidden = !mixed},
    };
    gflops_table table = {.columns = columns, .column_count = sizeof columns / sizeof *columns};

    gflops_table_add(&table, "total");
    gflops_table_tone(&table, GFLOPS_TONE_STRONG);
    add_figures(&table, &view->total);
    bool last[MAX_DRAWN_LEVELS + 1] = {0};
    for (size_t i = 0; i < view->region_count; i++) {
        const gflops_row *row = view->regions[i];
        if (row->depth <= MAX_DRAWN_LEVELS)
            last[row->depth] = row->last;
        add_branch(&table, page, row, last);
        add_figures(&table, row);
    }
    gflops_table_print(&table, page);
    gflops_table_free(&table);

    size_t all = view->profile->region_count;
    if (view->region_count < all)
        gflops_page_item(page, GFLOPS_TONE_FAINT, "", "%s of %s regions are shown.",
                         gflops_number_grouped(view->region_count).text,
                         gflops_number_grouped(all).text);
}

const char *gflops_summary_bytes_sentence(const gflops_view *view)
{
    bool declared = false, counted = false;
    for (size_t i = 0; i < gflops_view_shown_count(view); i++) {
        const gflops_metrics *metrics = &gflops_view_shown(view, i)->metrics;
        declared |= metrics->bytes > 0 && metrics->bytes_source == GFLOPS_SOURCE_MACROS;
        counted |= metrics->bytes > 0 && metrics->bytes_source != GFLOPS_SOURCE_MACROS;
    }
    if (!declared)
        return NULL;
    return counted ? "Some of the bytes were declared by the program, not measured."
                   : "The bytes were declared by the program, not measured.";
}

void gflops_summary_print_notes(const gflops_view *view, gflops_page *page)
{
    const gflops_row *row = gflops_summary_common_peak(view);
    if (row)
        gflops_page_item(page, GFLOPS_TONE_FAINT, "", "The peak is %s, for %s on %u thread%s.",
                         gflops_summary_rates_text(row, GFLOPS_FIGURE_PEAK).text,
                         gflops_unit_list_of(row->metrics.peak_units).text,
                         row->metrics.peak_threads, row->metrics.peak_threads == 1 ? "" : "s");
    const char *bytes = gflops_summary_bytes_sentence(view);
    if (bytes)
        gflops_page_item(page, GFLOPS_TONE_FAINT, "", "%s", bytes);

    for (size_t i = 0; i < view->note_count; i++)
        gflops_summary_print_note(&view->notes[i], page);
}

void gflops_summary_print_note(const gflops_note *note, gflops_page *page)
{
    if (!*note->mark && !note->warning) {
        gflops_page_item(page, GFLOPS_TONE_FAINT, "", "%s", note->text);
        return;
    }
    char label[16];
    snprintf(label, sizeof label, "%s ", *note->mark ? note->mark : "Warning:");
    gflops_page_item(page, GFLOPS_TONE_WARNING, label, "%s", note->text);
}

int gflops_summary_write(const gflops_profile *profile, const gflops_selection *selection, int fd,
                         void (*print)(gflops_view *view, gflops_page *page, const void *context),
                         const void *context)
{
    /* One write, so that the tables of processes that end together do not interleave. */
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    if (!file)
        return -ENOMEM;

    gflops_view view;
    gflops_page page = gflops_page_text(file, fd);
    page.status = gflops_view_build(&view, profile, selection);
    if (page.status == 0)
        print(&view, &page, context);
    gflops_view_free(&view);

    bool failed = ferror(file);
    int status = fclose(file) != 0 || failed ? -ENOMEM : page.status;
    for (size_t done = 0; status == 0 && done < size;) {
        ssize_t written = write(fd, text + done, size - done);
        if (written >= 0)
            done += written;
        else if (errno != EINTR)
            status = -errno;
    }
    free(text);
    return status;
}

static void print_at_exit(gflops_view *view, gflops_page *page, const void *unused)
{
    (void)unused;
    gflops_page_heading(page, "gflops: %s%s", view->profile->program ?: "regions",
                        gflops_role_title_of(&view->profile->role).text);
    gflops_summary_print_regions(view, page, true);
    if (view->region_count < view->profile->region_count)
        gflops_page_item(page, GFLOPS_TONE_FAINT, "",
                         "For all, set GFLOPS_OUT=gflops.json and run gflops report --verbose.");
    const gflops_row *total = &view->total;
    if (total->metrics.source == GFLOPS_SOURCE_MACROS && !total->entry->incomplete &&
        !total->entry->partly_traced && total->entry->sources[GFLOPS_SOURCE_MACROS].length == 0)
        gflops_page_item(page, GFLOPS_TONE_FAINT, "",
                         "No GF_ macro counted anything. To count plain code, use gflops run or "
                         "COUNT_OPS_AUTO.");
    gflops_summary_print_notes(view, page);
    gflops_hardware_print(view, page);
}

int gflops_profile_print(const gflops_profile *profile, int fd)
{
    /* Each benchmark has printed its own figures and notes. */
    gflops_profile regions = *profile;
    regions.benchmark_count = 0;
    return gflops_summary_write(&regions, &(gflops_selection){.top = REGIONS_AT_EXIT}, fd,
                                print_at_exit, NULL);
}
