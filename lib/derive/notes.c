#include "lib/derive/notes.h"

#include "lib/base/array.h"
#include "lib/derive/whole_program_view.h"
#include "lib/model/counts/incomplete.h"
#include "lib/model/format/name_list.h"
#include "lib/model/format/number.h"
#include "lib/model/profile/benchmark.h"
#include "lib/model/snapshot.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define TEXT_OF(macro) QUOTED(macro)
#define QUOTED(token) #token

#define SUSPECT "!"
#define PARTIAL GFLOPS_INCOMPLETE_MARK
#define ROUGH "~"

#define OF_RATE (GFLOPS_FIGURE_RATE | GFLOPS_FIGURE_INTEGER_RATE | GFLOPS_FIGURE_PERCENT)
#define OF_BYTES (GFLOPS_FIGURE_BANDWIDTH | GFLOPS_FIGURE_INTENSITY)
#define OF_COUNT (GFLOPS_FIGURE_FLOP | GFLOPS_FIGURE_INTEGER_OPS | OF_RATE | OF_BYTES)
#define OF_TIME (GFLOPS_FIGURE_TIME | OF_RATE | GFLOPS_FIGURE_BANDWIDTH)
#define OF_PEAK (GFLOPS_FIGURE_PEAK | GFLOPS_FIGURE_PERCENT)

/* A figure is marked for the first row that applies to it, so the gravest come first. The sentences
 * are read by users of every language, and name nothing of C's interface. Programs read the keys:
 * add rows, and never rename one. */
static const gflops_caveat caveat_rows[] = {
    {GFLOPS_CAVEAT_IMPOSSIBLE, "impossible", SUSPECT, OF_RATE, true,
     "Impossibly far above the peak", gflops_impossible_sentence},
    {GFLOPS_CAVEAT_ABOVE_PEAK, "above-peak", SUSPECT, GFLOPS_FIGURE_PERCENT, true,
     "Above 100% of peak", gflops_above_peak_sentence},
    {GFLOPS_CAVEAT_CHILDREN_EXCEED, "children-exceed", SUSPECT, GFLOPS_FIGURE_FLOP, true,
     "Counts that do not add up",
     "the regions inside have more flop than the whole, so its own part is unknown"},

    {GFLOPS_CAVEAT_WITHOUT_PEAK, "without-peak", PARTIAL, OF_PEAK, true, "Work without a peak",
     "the percentage leaves out each precision for which no peak is known"},
    {GFLOPS_CAVEAT_PARTLY_TRACED, "partly-traced", PARTIAL, OF_COUNT, false, "Partly traced",
     "the flop is that of the part that ran under the tracer, while the time is that of the whole"},
    {GFLOPS_CAVEAT_TRACED_INSIDE, "traced-inside", PARTIAL, OF_COUNT, false, "Own count only",
     "part of it ran under the tracer, and what only the tracer counted there is left out"},
    {GFLOPS_CAVEAT_UNWEIGHED, "other-operations", PARTIAL, OF_COUNT, false, "Other operations",
     "calls such as exp and floor weigh no flop here; gflops run counts the arithmetic in them"},
    {GFLOPS_CAVEAT_PARTIAL_BYTES, "partial-bytes", PARTIAL, OF_BYTES, true, "Partial bytes",
     "some of the flop is in code that declares no bytes, so GB/s may be too low and flop per byte "
     "too high"},

    {GFLOPS_CAVEAT_PEAK_CAPPED, "peak-capped", ROUGH, OF_PEAK, true, "More threads than cores",
     "the peak is for one process's cores, so the percentage is too high if others were used"},
    {GFLOPS_CAVEAT_PREEMPTED, "preempted", ROUGH, OF_TIME, false, "Busy machine",
     gflops_preempted_sentence},
    {GFLOPS_CAVEAT_UNSTABLE, "unstable", ROUGH, OF_TIME, true, "Unstable timing",
     gflops_unstable_sentence},
    {GFLOPS_CAVEAT_FLOP_ESTIMATED, "flop-estimated", ROUGH, OF_COUNT, false, "Estimated flop",
     "it is split among callers by samples; gflops run --call-paths counts it, but for workers'"},
    {GFLOPS_CAVEAT_BYTES_ESTIMATED, "bytes-estimated", ROUGH, OF_BYTES, false, "Estimated bytes",
     "they are scaled up from short bursts and may be off by over a quarter; add --bytes"},
    {GFLOPS_CAVEAT_TIME_COUNTED, "time-counted", ROUGH, OF_TIME, false, "Slowed by counting",
     "a tiny loop with a branch can take several times its true time; add --native-time"},
    {GFLOPS_CAVEAT_TIME_SIMULATED, "time-simulated", ROUGH, OF_TIME, false, "Slowed by simulation",
     "simulating the caches added a fifth or more to the time; add --native-time"},
    {GFLOPS_CAVEAT_FEW_SAMPLES, "few-samples", ROUGH, OF_TIME, false, "Few samples",
     "a time from under " TEXT_OF(GFLOPS_SAMPLES_FOR_TRUST) //
     " samples may be off by a tenth or more"},
    {GFLOPS_CAVEAT_SHORT_CALLS, "short-calls", ROUGH, OF_TIME, false, "Short calls",
     "each call of a region costs about " TEXT_OF(GFLOPS_REGION_NANOSECONDS) //
     " ns, which here adds a tenth or more to the time"},
    {GFLOPS_CAVEAT_TIME_TRACED, "time-traced", ROUGH, OF_TIME, false, "Traced time",
     "it includes some of the tracer's overhead, which gflops run --native-time avoids"},
    {GFLOPS_CAVEAT_TIME_ESTIMATED, "time-estimated", ROUGH, OF_TIME, false, "Estimated time",
     "it is put together from several processes or runs, whose files do not give it exactly"},
    {GFLOPS_CAVEAT_PEAK_ESTIMATED, "peak-estimated", ROUGH, OF_PEAK, false, "Estimated peak",
     "it is scaled from the one measured for another number of threads"},
    {GFLOPS_CAVEAT_PEAK_DISTURBED, "peak-disturbed", ROUGH, OF_PEAK, false, "Uncertain peak",
     "it was measured on a busy machine, and may be too low"},
};

const gflops_caveat *gflops_caveat_next(unsigned *caveats)
{
    for (size_t i = 0; *caveats && i < LENGTH(caveat_rows); i++) {
        if (*caveats & caveat_rows[i].bit) {
            *caveats &= ~caveat_rows[i].bit;
            return &caveat_rows[i];
        }
    }
    return NULL;
}

/* The caveat that a figure is marked for. NULL where it has no mark, or that of an incomplete
 * count.
 */
static const gflops_caveat *caveat_at(const gflops_row *row, unsigned figure)
{
    bool incomplete = row->entry->incomplete && (figure & OF_COUNT);
    unsigned caveats = row->caveats & ~row->unmarked;
    for (const gflops_caveat *caveat; (caveat = gflops_caveat_next(&caveats));)
        if (caveat->figures & figure)
            return !incomplete || *caveat->mark == *SUSPECT ? caveat : NULL;
    return NULL;
}

gflops_marks gflops_marks_of(const gflops_row *row, unsigned figure)
{
    const gflops_caveat *caveat = caveat_at(row, figure);
    if (caveat)
        return (gflops_marks){{*caveat->mark}};
    return row->entry->incomplete && (figure & OF_COUNT) ? (gflops_marks){PARTIAL}
                                                         : (gflops_marks){""};
}

/* Every row, shown or not: the regions, benchmarks, functions and processes, the total, then NULL.
 */
static const gflops_row *row_at(const gflops_view *view, size_t index)
{
    const gflops_profile *profile = view->profile;
    if (index < profile->region_count)
        return &view->region_rows[index];
    index -= profile->region_count;
    if (index < profile->benchmark_count)
        return &view->benchmark_rows[index];
    index -= profile->benchmark_count;
    if (index < profile->whole.function_count)
        return &view->function_rows[index];
    index -= profile->whole.function_count;
    if (index < profile->whole.execution_count)
        return &view->execution_rows[index];
    return index == profile->whole.execution_count ? &view->total : NULL;
}

/* Processes go by their program, which many may share, and the total's time speaks for theirs. */
static bool is_process_told(const gflops_view *view, const gflops_row *row,
                            const gflops_name_list *mention, unsigned caveat)
{
    if (caveat & view->total.caveats & GFLOPS_CAVEAT_TIME_TRACED)
        return true;
    for (size_t i = 0; i < mention->count && i < LENGTH(mention->names); i++)
        if (mention->names[i] && row->entry->name &&
            strcmp(mention->names[i], row->entry->name) == 0)
            return true;
    return false;
}

static const char *name_of(const gflops_view *view, const gflops_row *row)
{
    return row == &view->total ? NULL : row->short_name ?: row->entry->name;
}

static char *mention_rows(const gflops_view *view, const gflops_reason *reason, unsigned caveat)
{
    gflops_name_list mention = {0};
    const gflops_row *row;
    const gflops_profile *profile = view->profile;
    size_t first_process =
        profile->region_count + profile->benchmark_count + profile->whole.function_count;
    size_t all = 0;
    for (; (row = row_at(view, all)); all++) {
        bool concerned = row->caveats & ~row->unmarked & caveat;
        for (uint32_t rest = row->entry->incomplete; rest && !concerned;)
            concerned = gflops_reason_next(&rest) == reason;
        if (concerned && all >= first_process && row != &view->total)
            concerned = !is_process_told(view, row, &mention, caveat);
        if (concerned)
            gflops_name_list_add(&mention, name_of(view, row));
    }
    if (mention.count == all && all > LENGTH(mention.names))
        return strdup("every row");
    return gflops_name_list_text(&mention);
}

__attribute__((format(printf, 4, 5))) static int add_note(gflops_view *view, const char *mark,
                                                          bool warning, const char *format, ...)
{
    gflops_note *note = &view->notes[view->note_count];
    *note = (gflops_note){.mark = mark, .warning = warning};
    va_list args;
    va_start(args, format);
    int length = vasprintf(&note->text, format, args);
    va_end(args);
    if (length < 0)
        return -ENOMEM;
    view->note_count++;
    return 0;
}

static int note_reason(gflops_view *view, const gflops_reason *reason)
{
    char *rows = mention_rows(view, reason, 0);
    if (!rows)
        return -ENOMEM;
    int status = add_note(view, GFLOPS_INCOMPLETE_MARK, true, "Incomplete count in %s: %s.", rows,
                          reason->sentence);
    free(rows);
    return status;
}

/* rows is NULL where the marks alone show which are meant. */
static int note_caveat(gflops_view *view, const gflops_caveat *caveat, const char *rows,
                       unsigned without_peak)
{
    unsigned named = caveat->bit == GFLOPS_CAVEAT_WITHOUT_PEAK ? without_peak : 0;
    return add_note(view, caveat->mark, caveat->warning, "%s%s%s: %s%s%s%s.", caveat->title,
                    rows ? " in " : "", rows ?: "", caveat->sentence, named ? ", here " : "",
                    gflops_unit_list_of(named).text,
                    named ? ". Give it in GFLOPS_PEAK, or " GFLOPS_HOW_TO_ADD_ROOFS : "");
}

static int note_all_caveats(gflops_view *view, unsigned caveats, unsigned without_peak)
{
    /* The sentence on timing explains the mark of few samples, which loops and lines have too. */
    caveats &= ~GFLOPS_CAVEAT_FEW_SAMPLES;
    int status = 0;
    for (const gflops_caveat *caveat; status == 0 && (caveat = gflops_caveat_next(&caveats));) {
        char *rows = mention_rows(view, NULL, caveat->bit);
        status = rows ? note_caveat(view, caveat, rows, without_peak) : -ENOMEM;
        free(rows);
    }
    return status;
}

/* The caveats that the marks of a row stand for in a brief report. */
static unsigned marked_caveats(const gflops_row *row)
{
    unsigned shown = row->function ? GFLOPS_FIGURE_TIME : GFLOPS_FIGURE_TIME | GFLOPS_FIGURE_FLOP;
    shown |= gflops_metrics_main_work(&row->metrics).count > 0 && !isnan(row->metrics.gflops)
                 ? OF_RATE
                 : 0;
    shown |= row->function ? 0 : GFLOPS_FIGURE_PEAK | (row->metrics.bytes > 0 ? OF_BYTES : 0);
    unsigned caveats = 0;
    for (unsigned figure = 1; figure <= shown; figure <<= 1) {
        const gflops_caveat *caveat = figure & shown ? caveat_at(row, figure) : NULL;
        caveats |= caveat ? caveat->bit : 0;
    }
    return caveats;
}

/* A mark on every row of a table says nothing. Takes it off them, and returns its caveats. */
static unsigned unmark_common(const gflops_row **rows, size_t count)
{
    unsigned common = count == 1 ? rows[0]->unmarked : ~0U, any = 0;
    for (size_t i = 0; i < count; i++) {
        const gflops_row *row = rows[i];
        unsigned without = row->metrics.peak_units ? 0 : GFLOPS_CAVEATS_OF_PEAK;
        common &= isnan(row->entry->seconds) ? ~0U : row->caveats | without;
        any |= row->caveats;
    }
    common &= any;
    for (size_t i = 0; i < LENGTH(caveat_rows); i++)
        if (*caveat_rows[i].mark != *ROUGH || caveat_rows[i].warning)
            common &= ~caveat_rows[i].bit;
    for (size_t i = 0; i < count; i++)
        ((gflops_row *)rows[i])->unmarked |= common;
    return common;
}

static int note_marked(gflops_view *view, const gflops_caveat *caveat, unsigned marked,
                       unsigned without_peak)
{
    size_t namesakes = *caveat->mark == *PARTIAL && !view->complete;
    for (const gflops_caveat *other; (other = gflops_caveat_next(&marked));)
        namesakes += *other->mark == *caveat->mark;
    if (namesakes == 1)
        return note_caveat(view, caveat, NULL, without_peak);

    gflops_name_list mention = {0};
    for (size_t i = 0; i < gflops_view_shown_count(view); i++)
        if (marked_caveats(gflops_view_shown(view, i)) & caveat->bit)
            gflops_name_list_add(&mention, name_of(view, gflops_view_shown(view, i)));
    char *rows = gflops_name_list_text(&mention);
    int status = rows ? note_caveat(view, caveat, rows, without_peak) : -ENOMEM;
    free(rows);
    return status;
}

/* One note for each cause of a mark that can be seen, and for each that a whole table has. */
static int note_shown_caveats(gflops_view *view, unsigned without_peak)
{
    const struct {
        const char *rows;
        unsigned caveats;
    } common[] = {
        {"every region", unmark_common(view->regions, view->region_count)},
        {"every benchmark", unmark_common(view->benchmarks, view->benchmark_count)},
        {"every function", unmark_common(view->functions, view->function_count)},
    };
    unsigned marked = 0;
    for (size_t i = 0; i < gflops_view_shown_count(view); i++)
        marked |= marked_caveats(gflops_view_shown(view, i));

    unsigned said_once = common[0].caveats | common[1].caveats | common[2].caveats;
    int status = 0;
    for (size_t i = 0; status == 0 && i < LENGTH(caveat_rows); i++) {
        const gflops_caveat *caveat = &caveat_rows[i];
        const char *rows = NULL;
        for (size_t table = 0; table < LENGTH(common); table++)
            if (common[table].caveats & caveat->bit)
                rows = rows ? "every row" : common[table].rows;
        if (rows && marked & caveat->bit)
            rows = marked_caveats(&view->total) & caveat->bit ? "every row" : "most rows";
        if (rows)
            status = note_caveat(view, caveat, rows, without_peak);
        else if (marked & caveat->bit)
            status = note_marked(view, caveat, marked & ~said_once, without_peak);
    }
    return status;
}

static int note_snapshot(gflops_view *view)
{
    const gflops_profile *profile = view->profile;
    return add_note(view, "", true,
                    "%s of %s, from before the program's end. A loop that was running may not "
                    "have added its count yet, so rates may be too low.",
                    profile->process_count > 1 ? "This holds snapshots, the oldest"
                                               : "This is a snapshot",
                    gflops_stamp_text(profile->snapshot).text);
}

int gflops_notes_collect(gflops_view *view, bool brief)
{
    uint32_t incomplete = 0;
    unsigned caveats = 0, without_peak = 0;
    const gflops_row *row;
    for (size_t i = 0; (row = row_at(view, i)); i++) {
        incomplete |= row->entry->incomplete;
        caveats |= row->caveats & ~row->unmarked;
        without_peak |= row->metrics.without_peak;
    }

    const gflops_profile *profile = view->profile;
    size_t most = profile->warning_count + __builtin_popcount(incomplete) + LENGTH(caveat_rows) + 3;
    view->notes = calloc(most + (profile->snapshot.taken > 0), sizeof *view->notes);
    int status = view->notes ? 0 : -ENOMEM;
    if (status == 0 && profile->snapshot.taken)
        status = note_snapshot(view);
    for (size_t i = 0; status == 0 && i < profile->warning_count; i++)
        /* A suite warns of what its unstable cases' marks say too. */
        if (!brief || !(caveats & GFLOPS_CAVEAT_UNSTABLE) ||
            !strstr(profile->warnings[i], gflops_unstable_sentence))
            status = add_note(view, "", true, "%s", profile->warnings[i]);
    if (status == 0 && profile->whole.timing == GFLOPS_RUN_TIMING_UNTRACED &&
        !view->total.metrics.counted && !incomplete && !profile->snapshot.taken)
        status = add_note(view, "", true,
                          "Nothing was counted: with --no-trace only a program that is linked with "
                          "libgflops counts, and only if it ends by exit.");
    gflops_run_timing_sentence timing = gflops_view_timing_sentence(view);
    if (status == 0 && *timing.text && !brief)
        status = add_note(view, "", false, "%s", timing.text);
    for (const gflops_reason *reason; status == 0 && (reason = gflops_reason_next(&incomplete));)
        status = note_reason(view, reason);
    if (status != 0)
        return status;
    return brief ? note_shown_caveats(view, without_peak)
                 : note_all_caveats(view, caveats, without_peak);
}
