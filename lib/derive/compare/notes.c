/* What the reader of a comparison must be told. */
#include "lib/derive/notes.h"
#include "lib/base/array.h"
#include "lib/derive/compare/pairs.h"
#include "lib/derive/whole_program_view.h"
#include "lib/model/format/name_list.h"
#include "lib/model/profile/benchmark.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define TEXT_OF(macro) QUOTED(macro)
#define QUOTED(token) #token

/* Beyond this, a change in a percentage may be the peak's rather than the program's. */
#define SAME_PEAK 0.03
/* Of the runs' own notes. */
#define MOST_REPEATED 50

typedef struct notebook {
    gflops_comparison *comparison;
    bool failed; /* memory ran out */
} notebook;

__attribute__((format(printf, 4, 5))) static void add_note(notebook *book, const char *mark,
                                                           bool warning, const char *format, ...)
{
    gflops_comparison *comparison = book->comparison;
    gflops_note *notes = reallocarray(comparison->notes, comparison->note_count + 1, sizeof *notes);
    if (!notes) {
        book->failed = true;
        return;
    }
    comparison->notes = notes;
    gflops_note *note = &notes[comparison->note_count];
    *note = (gflops_note){.mark = mark, .warning = warning};
    va_list args;
    va_start(args, format);
    if (vasprintf(&note->text, format, args) < 0)
        book->failed = true;
    else
        comparison->note_count++;
    va_end(args);
}

static const char *cpu_of(const gflops_machine *machine)
{
    return *machine->cpu ? machine->cpu : "an unknown CPU";
}

static void note_machines(notebook *book)
{
    const gflops_runs *sides = book->comparison->sides;
    const gflops_compared_run *first = &sides[GFLOPS_OLD].items[0];
    const gflops_machine *own = &first->profile.machine;
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++) {
        for (size_t i = 0; i < sides[side].count; i++) {
            const gflops_compared_run *run = &sides[side].items[i];
            const gflops_machine *other = &run->profile.machine;
            if (gflops_machines_alike(own, other) && own->cores == other->cores &&
                strcmp(own->fingerprint, other->fingerprint) == 0)
                continue;
            add_note(book, "", true,
                     "The machines differ, so a change of time may not be the program's: %s is "
                     "from %s (cores: %u, fingerprint %.8s), %s from %s (cores: %u, fingerprint "
                     "%.8s).",
                     first->label, cpu_of(own), own->cores, own->fingerprint, run->label,
                     cpu_of(other), other->cores, other->fingerprint);
            return;
        }
    }
}

static bool is_failed(const gflops_change *change)
{
    return change->verdict == GFLOPS_VERDICT_FAILED;
}

static bool has_other_sources(const gflops_change *change)
{
    return change->counted && gflops_entry_source(change->sides[GFLOPS_OLD].row.entry) !=
                                  gflops_entry_source(change->sides[GFLOPS_NEW].row.entry);
}

static bool has_no_common_source(const gflops_change *change)
{
    return !change->counted && change->sides[GFLOPS_OLD].row.metrics.counted &&
           change->sides[GFLOPS_NEW].row.metrics.counted &&
           change->sides[GFLOPS_OLD].row.metrics.source !=
               change->sides[GFLOPS_NEW].row.metrics.source;
}

static bool is_unlike(const gflops_change *change)
{
    return change->unlike;
}

static bool is_unsteady(const gflops_change *change)
{
    return change->sides[GFLOPS_OLD].unsteady || change->sides[GFLOPS_NEW].unsteady;
}

/* A function with too few samples has no peak. */
static bool has_other_threads(const gflops_change *change)
{
    if (change->module && !(change->sides[GFLOPS_OLD].row.metrics.with_peak &&
                            change->sides[GFLOPS_NEW].row.metrics.with_peak))
        return false;
    return change->counted && change->sides[GFLOPS_OLD].row.metrics.peak_threads !=
                                  change->sides[GFLOPS_NEW].row.metrics.peak_threads;
}

static bool has_other_peak(const gflops_change *change)
{
    double ratio = change->sides[GFLOPS_NEW].row.metrics.peak_gflops /
                   change->sides[GFLOPS_OLD].row.metrics.peak_gflops;
    return change->counted && !has_other_threads(change) && fabs(ratio - 1) > SAME_PEAK;
}

static bool is_unpaired_namesake(const gflops_change *change)
{
    return change->occurrence > 0 && !gflops_change_is_in_both(change);
}

static bool lacks_samples(const gflops_change *change)
{
    bool untested = change->verdict == GFLOPS_VERDICT_NO_SAMPLES ||
                    change->verdict == GFLOPS_VERDICT_FEW_SAMPLES;
    /* More runs would not help a function that each of them seldom sampled. */
    return untested && change->pair_count == 0 &&
           !(change->module && isinf(gflops_change_sampling_noise(change)));
}

static bool lacks_interval(const gflops_change *change)
{
    return change->pair_count > 0 && !change->test;
}

static bool is_old_disturbed(const gflops_change *change)
{
    return change->verdict == GFLOPS_VERDICT_DISTURBED && change->sides[GFLOPS_OLD].disturbed;
}

static bool is_new_disturbed(const gflops_change *change)
{
    return change->verdict == GFLOPS_VERDICT_DISTURBED && change->sides[GFLOPS_NEW].disturbed;
}

static bool is_benchmarked(const gflops_change *change)
{
    return change->verdict == GFLOPS_VERDICT_HAS_BENCHMARKS;
}

#define DISTURBED_SENTENCE                                                                  \
    "other work shared the core throughout, so a change of time cannot be judged; 'gflops " \
    "compare --run' needs no quiet core"

static const struct remark {
    bool (*concerns)(const gflops_change *change);
    bool warning;
    const char *title;
    const char *sentence;
    const char *mark;
} remarks[] = {
    {is_failed, true, "A wrong answer", "a case that failed has no figures to compare", ""},
    {has_other_sources, true, "The sources differ",
     "the counts shown are from the source that both sides have", ""},
    {has_no_common_source, true, "The sources differ",
     "the sides have none in common, so their counts are not compared", ""},
    {is_unlike, true, "Unlike counts", "one side was only partly traced, and the other wholly",
     GFLOPS_INCOMPLETE_MARK},
    {is_unsteady, true, "Counts that differ between the runs of one side",
     "those of the fastest run are shown", GFLOPS_INCOMPLETE_MARK},
    {is_unpaired_namesake, true, "A name that one side has more often",
     "entries of one name are paired in order, which may now be wrong", ""},
    {has_other_threads, true, "The numbers of threads differ",
     "each side is held against the peak for its own", ""},
    {is_old_disturbed, true, "The old side was disturbed", DISTURBED_SENTENCE, ""},
    {is_new_disturbed, true, "The new side was disturbed", DISTURBED_SENTENCE, ""},
    {has_other_peak, false, "The peaks differ",
     "each side is held against its own, so percent of peak can move where the time does not", ""},
    {lacks_interval, false, "No interval", "the time allowed too few rounds; give a longer --time",
     ""},
};

static void note_entries(notebook *book, const struct remark *remark)
{
    gflops_name_list mention = {0};
    for (int list = 0; list < GFLOPS_LIST_COUNT; list++) {
        const gflops_changes *changes = &book->comparison->lists[list];
        for (size_t i = 0; i < changes->count; i++)
            if (remark->concerns(&changes->items[i]))
                gflops_name_list_add(
                    &mention, list == GFLOPS_LIST_TOTAL ? NULL : changes->items[i].short_name);
    }
    if (mention.count == 0)
        return;
    char *names = gflops_name_list_text(&mention);
    if (names)
        add_note(book, remark->mark, remark->warning, "%s in %s: %s.", remark->title, names,
                 remark->sentence);
    else
        book->failed = true;
    free(names);
}

static void note_method(notebook *book)
{
    static const struct remark untested = {lacks_samples, false, "No rank test",
                                           "there are too few samples to tell a change of time "
                                           "from noise; use --run, or a folder of " //
                                           TEXT_OF(GFLOPS_COMPARE_WANTED_RUNS) " runs a side",
                                           ""};
    const gflops_comparison *comparison = book->comparison;
    if (!comparison->pairs)
        note_entries(book, &untested);
    else if (comparison->pairs->unaligned)
        add_note(book, "", false,
                 "The benchmarks' batches did not alternate, which needs more rounds: a side is "
                 "linked with an earlier libgflops, or did not get GFLOPS_TURNS.");
    size_t runs = comparison->sides[GFLOPS_OLD].count + comparison->sides[GFLOPS_NEW].count;
    if (runs >= 2 * GFLOPS_COMPARE_WANTED_RUNS - 1 && !comparison->alternated)
        add_note(book, "", true,
                 "The runs did not alternate (old, new, old, new), so a change in the machine's "
                 "state can pass for one in the program.");
}

/* Without regions the total is not shown, and needs no word. */
static void note_benchmarked(notebook *book)
{
    static const struct remark remark = {is_benchmarked, false, "Figures that follow the clock",
                                         "a benchmark runs as often as its time allows, so what is "
                                         "around or inside one is not compared",
                                         ""};
    if (book->comparison->lists[GFLOPS_LIST_REGIONS].count > 0)
        note_entries(book, &remark);
}

static void note_timing(notebook *book)
{
    const gflops_runs *sides = book->comparison->sides;
    const gflops_compared_run *first = &sides[GFLOPS_OLD].items[0];
    gflops_run_timing timing = first->profile.whole.timing;
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++) {
        for (size_t i = 0; i < sides[side].count; i++) {
            const gflops_compared_run *run = &sides[side].items[i];
            if ((run->profile.whole.timing == GFLOPS_RUN_TIMING_TRACED) ==
                (timing == GFLOPS_RUN_TIMING_TRACED))
                continue;
            add_note(book, "", true,
                     "Only one of %s and %s has its times from a traced run, so a change of time "
                     "may be the tracer's.",
                     first->label, run->label);
            return;
        }
    }
    if (book->comparison->lists[GFLOPS_LIST_FUNCTIONS].count > 0)
        add_note(book, "", false,
                 "Times of functions are sampled%s. Under %d samples they are rough (~), and %s.",
                 timing == GFLOPS_RUN_TIMING_TRACED ? " in the traced runs" : "",
                 GFLOPS_SAMPLES_FOR_TRUST,
                 book->comparison->pairs ? "the time gate leaves them all out"
                                         : "one side must have so many for a verdict");
}

static bool has_note(const gflops_runs *runs, size_t run_count, const char *text)
{
    for (size_t run = 0; run < run_count; run++)
        for (size_t i = 0; i < runs->items[run].view.note_count; i++)
            if (strcmp(runs->items[run].view.notes[i].text, text) == 0)
                return true;
    return false;
}

/* The runs' own notes, each once, and with its side unless both have it. */
static void repeat_notes(notebook *book, int side)
{
    const gflops_runs *own = &book->comparison->sides[side];
    const gflops_runs *other = &book->comparison->sides[!side];
    size_t repeated = 0;
    for (size_t run = 0; run < own->count; run++) {
        const gflops_view *view = &own->items[run].view;
        for (const gflops_note *note = view->notes; note < view->notes + view->note_count; note++) {
            /* How a run was timed is said once for all. */
            if ((!*note->mark && !note->warning) || has_note(own, run, note->text))
                continue;
            /* The first round gave only its counts, so just the marks on those need their notes. */
            if (book->comparison->pairs &&
                (!*note->mark || strstr(note->text, gflops_unstable_sentence)))
                continue;
            if (repeated++ == MOST_REPEATED) {
                add_note(book, "", true, "%s has more warnings; 'gflops report' lists them.",
                         own->label);
                return;
            }
            if (!has_note(other, other->count, note->text))
                add_note(book, note->mark, note->warning, "%s: %s", own->label, note->text);
            else if (side == GFLOPS_OLD)
                add_note(book, note->mark, note->warning, "%s", note->text);
        }
    }
}

int gflops_comparison_collect_notes(gflops_comparison *comparison)
{
    notebook book = {.comparison = comparison};
    if (!comparison->pairs)
        note_machines(&book);
    for (size_t i = 0; i < LENGTH(remarks); i++)
        note_entries(&book, &remarks[i]);
    note_method(&book);
    note_benchmarked(&book);
    note_timing(&book);
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++)
        repeat_notes(&book, side);
    return book.failed ? -ENOMEM : 0;
}
