#include "lib/derive/compare/comparison.h"

#include "lib/derive/compare/pairs.h"
#include "lib/model/counts/incomplete.h"
#include "lib/model/profile/job.h"

#include <math.h>
#include <stdlib.h>

static const gflops_row *total_rows(const gflops_view *view, size_t *count)
{
    *count = 1;
    return &view->total;
}

static const gflops_row *region_rows(const gflops_view *view, size_t *count)
{
    *count = view->profile->region_count;
    return view->region_rows;
}

static const gflops_row *benchmark_rows(const gflops_view *view, size_t *count)
{
    *count = view->profile->benchmark_count;
    return view->benchmark_rows;
}

static const gflops_row *function_rows(const gflops_view *view, size_t *count)
{
    *count = view->profile->whole.function_count;
    return view->function_rows;
}

const gflops_entry_kind gflops_entry_kinds[GFLOPS_LIST_COUNT] = {
    [GFLOPS_LIST_TOTAL] = {"total", "Process", total_rows},
    [GFLOPS_LIST_REGIONS] = {"regions", "Region", region_rows},
    [GFLOPS_LIST_BENCHMARKS] = {"benchmarks", "Benchmark", benchmark_rows},
    [GFLOPS_LIST_FUNCTIONS] = {"functions", "Function", function_rows},
};

/* Programs read the keys: add rows, and never rename one. */
const gflops_verdict_row gflops_verdicts[GFLOPS_VERDICT_COUNT] = {
    [GFLOPS_VERDICT_ADDED] = {"added", "added", false},
    [GFLOPS_VERDICT_REMOVED] = {"removed", "removed", false},
    [GFLOPS_VERDICT_FAILED] = {"failed", "failed", true},
    [GFLOPS_VERDICT_SKIPPED] = {"skipped", "skipped", false},
    [GFLOPS_VERDICT_WAS_UNTIMED] = {"was-untimed", "was untimed", false},
    [GFLOPS_VERDICT_HAS_BENCHMARKS] = {"not-compared", "not compared", false},
    [GFLOPS_VERDICT_UNKNOWN] = {"unknown", "no time", false},
    [GFLOPS_VERDICT_NO_SAMPLES] = {"no-samples", "no samples", false},
    [GFLOPS_VERDICT_FEW_SAMPLES] = {"few-samples", "few samples", false},
    [GFLOPS_VERDICT_WITHIN_NOISE] = {"within-noise", "within noise", false},
    [GFLOPS_VERDICT_DISTURBED] = {"disturbed", "disturbed", false},
    [GFLOPS_VERDICT_FASTER] = {"faster", "faster", false},
    [GFLOPS_VERDICT_SLOWER] = {"slower", "slower", true},
};

static bool has_status(const gflops_row *row, gflops_status status)
{
    return row->benchmark && row->benchmark->status == status;
}

/* Whether a run says more of an entry than another: a wrong answer does, then a shorter time. */
static bool outranks(const gflops_row *row, const gflops_row *other)
{
    if (has_status(row, GFLOPS_STATUS_FAILED) || has_status(other, GFLOPS_STATUS_FAILED))
        return !has_status(other, GFLOPS_STATUS_FAILED);
    if (isnan(other->entry->seconds))
        return !isnan(row->entry->seconds);
    return row->entry->seconds < other->entry->seconds;
}

static void choose_run(gflops_compared_entry *side, const gflops_runs *runs)
{
    for (size_t i = 0; i < runs->count; i++) {
        const gflops_row *row = side->rows[i];
        if (!row)
            continue;
        side->run_count++;
        side->incomplete |= row->entry->incomplete;
        side->benchmarked |= row->entry->benchmarked;
        if (!side->view || outranks(row, &side->row)) {
            side->row = *row;
            side->original = row;
            side->view = &runs->items[i].view;
            side->seconds = row->entry->seconds;
        }
    }
    if (side->row.function)
        gflops_comparison_pool_samples(side, runs);
}

static void choose_source(gflops_change *change)
{
    /* Those that both sides have, so that the rule for one entry can choose among them. */
    gflops_entry common = {0};
    for (int source = 0; source < GFLOPS_SOURCE_COUNT; source++)
        common.sources[source].known = change->sides[GFLOPS_OLD].row.entry->sources[source].known &&
                                       change->sides[GFLOPS_NEW].row.entry->sources[source].known;
    change->source = gflops_entry_source(&common);
    change->counted = common.sources[change->source].known;
    change->unlike = change->source == GFLOPS_SOURCE_TRACE &&
                     change->sides[GFLOPS_OLD].row.entry->partly_traced !=
                         change->sides[GFLOPS_NEW].row.entry->partly_traced;
}

static bool are_equal(const gflops_tally *a, const gflops_tally *b)
{
    if (a->known != b->known || a->length != b->length)
        return false;
    for (unsigned i = 0; i < a->length; i++)
        if (a->items[i].counter != b->items[i].counter || a->items[i].count != b->items[i].count)
            return false;
    return true;
}

static void take_source(gflops_compared_entry *side, gflops_source source, const gflops_runs *runs)
{
    const gflops_tally *tally = &side->row.entry->sources[source];
    for (size_t i = 0; i < runs->count; i++)
        if (side->rows[i] && !are_equal(tally, &side->rows[i]->entry->sources[source]))
            side->unsteady = true;
    bool keeps_time = side->seconds == side->row.entry->seconds || isnan(side->seconds) ||
                      (side->row.function && side->samples < GFLOPS_SAMPLES_FOR_A_RATE);
    if (side->row.metrics.source == source && keeps_time)
        return;

    gflops_entry narrowed = *side->row.entry;
    narrowed.seconds = side->seconds;
    for (gflops_source other = 0; other < GFLOPS_SOURCE_COUNT; other++)
        if (other != source)
            narrowed.sources[other] = (gflops_tally){0};
    side->row.metrics = gflops_metrics_derive(&narrowed, &side->view->profile->machine);
}

/* The difference comes first, since doubles cannot tell two large counts apart. */
static double percent_between(gflops_wide old, gflops_wide new)
{
    if (old == new)
        return 0;
    if (old == 0)
        return NAN;
    return 100 * (new > old ? (double)(new - old) : -(double)(old - new)) / (double)old;
}

static bool has_benchmarks(const gflops_runs *runs)
{
    for (size_t i = 0; i < runs->count; i++)
        if (runs->items[i].profile.benchmark_count > 0)
            return true;
    return false;
}

/* A benchmark runs as often as its time allows, and each run counts towards the total. */
static bool is_benchmarked(const gflops_comparison *comparison, int list,
                           const gflops_change *change, int side)
{
    return change->sides[side].benchmarked ||
           (list == GFLOPS_LIST_TOTAL && has_benchmarks(&comparison->sides[side]));
}

/* Gives a verdict to an entry whose figures cannot be held against each other. */
static bool set_aside(const gflops_comparison *comparison, int list, gflops_change *change)
{
    const gflops_row *old = &change->sides[GFLOPS_OLD].row, *new = &change->sides[GFLOPS_NEW].row;
    if (!new->entry)
        change->verdict = GFLOPS_VERDICT_REMOVED;
    else if (has_status(new, GFLOPS_STATUS_FAILED))
        change->verdict = GFLOPS_VERDICT_FAILED;
    else if (!old->entry)
        change->verdict = GFLOPS_VERDICT_ADDED;
    else if (has_status(new, GFLOPS_STATUS_SKIPPED))
        change->verdict = GFLOPS_VERDICT_SKIPPED;
    else if (has_status(old, GFLOPS_STATUS_FAILED) || has_status(old, GFLOPS_STATUS_SKIPPED))
        change->verdict = GFLOPS_VERDICT_WAS_UNTIMED;
    else if (is_benchmarked(comparison, list, change, GFLOPS_OLD) ||
             is_benchmarked(comparison, list, change, GFLOPS_NEW))
        change->verdict = GFLOPS_VERDICT_HAS_BENCHMARKS;
    else
        return false;
    return true;
}

static bool is_lone_rank(const gflops_compared_entry *side)
{
    return side->view && side->view->profile->job && side->view->profile->job->rank_count == 1;
}

static int derive(const gflops_comparison *comparison, int list, gflops_change *change)
{
    change->flop_percent = change->time_percent = change->noise_percent = change->p_value = NAN;
    change->low_percent = change->high_percent = NAN;
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++)
        choose_run(&change->sides[side], &comparison->sides[side]);
    /* One rank can be held against one, although neither is its whole job. */
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++)
        if (is_lone_rank(&change->sides[GFLOPS_OLD]) && is_lone_rank(&change->sides[GFLOPS_NEW]))
            change->sides[side].incomplete &= ~GFLOPS_INCOMPLETE_PARTIAL_JOB;
    if (set_aside(comparison, list, change))
        return 0;

    bool paired = comparison->pairs && gflops_pairs_judge(comparison->pairs, change);
    change->total_seconds = comparison->lists[GFLOPS_LIST_TOTAL].items->sides[GFLOPS_OLD].seconds;
    choose_source(change);
    if (change->counted) {
        for (int side = 0; side < GFLOPS_SIDE_COUNT; side++)
            take_source(&change->sides[side], change->source, &comparison->sides[side]);
        change->flop_percent = percent_between(change->sides[GFLOPS_OLD].row.metrics.flop,
                                               change->sides[GFLOPS_NEW].row.metrics.flop);
    }
    return paired ? 0 : gflops_comparison_judge_time(comparison, change);
}

static size_t count_earlier(const gflops_runs *runs, int64_t started)
{
    size_t count = 0;
    for (size_t i = 0; i < runs->count; i++)
        count += runs->items[i].profile.started < started;
    return count;
}

/* Whether neither side was ever more than two runs ahead, which allows for ABBA. */
static bool runs_alternated(const gflops_runs sides[GFLOPS_SIDE_COUNT])
{
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++) {
        for (size_t i = 0; i < sides[side].count; i++) {
            int64_t started = sides[side].items[i].profile.started;
            if (started <= 0 ||
                count_earlier(&sides[side], started) > count_earlier(&sides[!side], started) + 1)
                return false;
        }
    }
    return true;
}

int gflops_comparison_build(gflops_comparison *comparison, gflops_runs old, gflops_runs new,
                            const gflops_pairs *pairs)
{
    *comparison = (gflops_comparison){.sides = {old, new}, .pairs = pairs};
    comparison->alternated = runs_alternated(comparison->sides);
    int status = 0;
    for (int list = 0; status == 0 && list < GFLOPS_LIST_COUNT; list++) {
        gflops_changes *changes = &comparison->lists[list];
        status = gflops_comparison_pair(comparison, list);
        for (size_t i = 0; status == 0 && i < changes->count; i++)
            status = derive(comparison, list, &changes->items[i]);
        if (status == 0 && list == GFLOPS_LIST_FUNCTIONS)
            gflops_comparison_choose_functions(comparison);
        for (size_t i = 0; i < changes->count; i++)
            changes->in_both += gflops_change_is_in_both(&changes->items[i]);
        if (list != GFLOPS_LIST_TOTAL || (status == 0 && changes->items->pair_count > 0))
            comparison->in_both += changes->in_both;
    }
    return status == 0 ? gflops_comparison_collect_notes(comparison) : status;
}

void gflops_comparison_free(gflops_comparison *comparison)
{
    for (int list = 0; list < GFLOPS_LIST_COUNT; list++) {
        gflops_changes *changes = &comparison->lists[list];
        for (size_t i = 0; i < changes->count; i++)
            for (int side = 0; side < GFLOPS_SIDE_COUNT; side++)
                free(changes->items[i].sides[side].rows);
        free(changes->items);
    }
    for (size_t i = 0; i < comparison->note_count; i++)
        free(comparison->notes[i].text);
    free(comparison->notes);
    *comparison = (gflops_comparison){0};
}

bool gflops_change_is_in_both(const gflops_change *change)
{
    return change->sides[GFLOPS_OLD].row.entry && change->sides[GFLOPS_NEW].row.entry;
}

bool gflops_change_is_exact(const gflops_change *change)
{
    const gflops_compared_entry *old = &change->sides[GFLOPS_OLD],
                                *new = &change->sides[GFLOPS_NEW];
    return change->counted && !change->unlike && !old->incomplete && !new->incomplete &&
           !old->unsteady && !new->unsteady;
}

size_t gflops_change_mix(const gflops_change *change,
                         gflops_counter_change mix[GFLOPS_COUNTER_COUNT])
{
    if (!change->counted)
        return 0;
    gflops_work old, new;
    gflops_tally_get(&change->sides[GFLOPS_OLD].row.entry->sources[change->source], &old);
    gflops_tally_get(&change->sides[GFLOPS_NEW].row.entry->sources[change->source], &new);
    size_t count = 0;
    for (int i = 0; i < GFLOPS_COUNTER_COUNT; i++)
        if (old.ops[i] != new.ops[i])
            mix[count++] = (gflops_counter_change){i, {old.ops[i], new.ops[i]}};
    return count;
}
