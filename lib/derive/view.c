#include "lib/derive/view.h"

#include "lib/derive/notes.h"
#include "lib/derive/script_view.h"
#include "lib/derive/selection.h"
#include "lib/derive/traffic.h"
#include "lib/derive/whole_program_view.h"
#include "lib/model/job_peak.h"
#include "lib/model/profile/benchmark.h"

#include <errno.h>
#include <stdlib.h>

/* Calls count as short where entering and leaving regions is this much of the time. */
#define SHORT_CALL_SHARE 0.1
/* Bytes count as partial where this much of the flop has none. Less is a solver's few scalar steps
 * between its kernels, and changes no digit that is shown. */
#define PARTIAL_BYTES_SHARE 0.001
#define TRUSTED_BYTES_ERROR 0.25

/* What the regions inside an entry add up to. */
typedef struct inner_sum {
    gflops_wide flop; /* of its children */
    bool unknown;     /* a child was counted by another source than the entry */
    double calls;     /* of all its descendants, on one of their threads */
    gflops_wide bytes, flop_without_bytes;
} inner_sum;

/* The tracer sees inside a function such as exp. Macros can only say that it was called. */
static bool has_unweighed_calls(const gflops_entry *entry, const gflops_metrics *metrics)
{
    const gflops_tally *macros = &entry->sources[GFLOPS_SOURCE_MACROS];
    for (unsigned i = 0; metrics->source == GFLOPS_SOURCE_MACROS && i < macros->length; i++)
        if (gflops_counters[macros->items[i].counter].operation == GFLOPS_OP_other)
            return true;
    return false;
}

static unsigned caveats_of(const gflops_profile *profile, const gflops_entry *entry,
                           const gflops_metrics *metrics)
{
    unsigned caveats = 0;
    if (metrics->impossible)
        caveats |= GFLOPS_CAVEAT_IMPOSSIBLE;
    else if (metrics->peak_percent > 100)
        caveats |= GFLOPS_CAVEAT_ABOVE_PEAK;
    if (metrics->without_peak)
        caveats |= GFLOPS_CAVEAT_WITHOUT_PEAK;
    if (entry->sources[metrics->source].estimated)
        caveats |= GFLOPS_CAVEAT_FLOP_ESTIMATED;
    if (gflops_traffic_bytes_error(&entry->sources[metrics->bytes_source]) > TRUSTED_BYTES_ERROR)
        caveats |= GFLOPS_CAVEAT_BYTES_ESTIMATED;
    if (entry->seconds_estimated)
        caveats |= GFLOPS_CAVEAT_TIME_ESTIMATED;
    if (entry->seconds_traced)
        caveats |= GFLOPS_CAVEAT_TIME_TRACED;
    if (entry->seconds_traced && !entry->partly_traced && gflops_traffic_slowed(entry, false))
        caveats |= GFLOPS_CAVEAT_TIME_SIMULATED;
    if (entry->partly_traced)
        caveats |= metrics->source == GFLOPS_SOURCE_TRACE ? GFLOPS_CAVEAT_PARTLY_TRACED
                                                          : GFLOPS_CAVEAT_TRACED_INSIDE;
    if (has_unweighed_calls(entry, metrics))
        caveats |= GFLOPS_CAVEAT_UNWEIGHED;
    if (metrics->peak_estimated)
        caveats |= GFLOPS_CAVEAT_PEAK_ESTIMATED;
    if (metrics->peak_disturbed)
        caveats |= GFLOPS_CAVEAT_PEAK_DISTURBED;
    /* A file says how many cores its process had; only a rank's says which. */
    if (profile->process_count > 1 && metrics->with_peak && gflops_job_peak_threads(entry) == 0 &&
        entry->threads_at_once > metrics->peak_threads)
        caveats |= GFLOPS_CAVEAT_PEAK_CAPPED;
    return caveats;
}

gflops_row gflops_row_derive(const gflops_profile *profile, const gflops_entry *entry)
{
    gflops_metrics metrics = gflops_metrics_derive_in(profile, entry);
    return (gflops_row){
        .entry = entry,
        .metrics = metrics,
        .self_flop = metrics.flop,
        .self_known = metrics.counted,
        .caveats = caveats_of(profile, entry, &metrics),
        .unmarked = metrics.covers_nearly_all ? GFLOPS_CAVEAT_WITHOUT_PEAK : 0,
    };
}

static gflops_row derive_row(gflops_view *view, const gflops_entry *entry)
{
    view->complete &= entry->incomplete == 0;
    return gflops_row_derive(view->profile, entry);
}

static void subtract_inner(gflops_row *row, const inner_sum *inner)
{
    bool exceeded = row->self_known && inner->flop > row->metrics.flop;
    row->self_known &= !inner->unknown && !exceeded;
    row->self_flop = row->self_known ? row->metrics.flop - inner->flop : 0;
    if (exceeded)
        row->caveats |= GFLOPS_CAVEAT_CHILDREN_EXCEED;
}

static void weigh_calls(gflops_row *row, double calls)
{
    double seconds = row->entry->seconds;
    if (seconds > 0 && calls * GFLOPS_REGION_NANOSECONDS / 1e9 > SHORT_CALL_SHARE * seconds)
        row->caveats |= GFLOPS_CAVEAT_SHORT_CALLS;
}

static void weigh_bytes(gflops_row *row, const inner_sum *inner)
{
    const gflops_metrics *metrics = &row->metrics;
    if (metrics->bytes == 0) {
        row->flop_without_bytes = metrics->flop;
        return;
    }
    gflops_wide own_flop = metrics->flop > inner->flop ? metrics->flop - inner->flop : 0;
    /* The only bytes in a region that computes nothing itself stand for all that is inside it. */
    if (own_flop == 0 && inner->bytes == 0)
        return;

    bool own_bytes = metrics->bytes > inner->bytes;
    row->flop_without_bytes = inner->flop_without_bytes + (own_bytes ? 0 : own_flop);
    if ((double)row->flop_without_bytes > PARTIAL_BYTES_SHARE * (double)metrics->flop)
        row->caveats |= GFLOPS_CAVEAT_PARTIAL_BYTES;
}

/* gflops run counts the total itself, and may have the regions only from the program's snapshot. */
static bool regions_are_older(const gflops_profile *profile)
{
    for (size_t i = 0; profile->whole.execution_count > 0 && i < profile->region_count; i++)
        if (profile->regions[i].incomplete & GFLOPS_INCOMPLETE_CUT_SHORT)
            return true;
    return false;
}

/* Children come after their parents, so going backwards finishes each region before its parent. */
static int derive_self(gflops_view *view)
{
    size_t count = view->profile->region_count;
    inner_sum *sums = calloc(count + 1, sizeof *sums);
    if (!sums)
        return -ENOMEM;

    for (size_t i = count; i-- > 0;) {
        gflops_row *row = &view->region_rows[i];
        const gflops_entry *entry = &view->profile->regions[i];
        double calls = sums[i].calls + (double)entry->calls / row->metrics.peak_threads;
        subtract_inner(row, &sums[i]);
        weigh_calls(row, calls);
        weigh_bytes(row, &sums[i]);

        bool outermost = entry->parent == GFLOPS_NO_PARENT;
        const gflops_row *parent = outermost ? &view->total : &view->region_rows[entry->parent];
        const gflops_tally *tally = &entry->sources[parent->metrics.source];
        inner_sum *sum = &sums[outermost ? count : entry->parent];
        sum->flop += gflops_tally_flop(tally);
        sum->unknown |= !tally->known;
        sum->calls += calls;
        sum->bytes += entry->sources[parent->metrics.bytes_source].bytes;
        sum->flop_without_bytes += row->flop_without_bytes;
    }
    view->total.self_known &= !regions_are_older(view->profile);
    subtract_inner(&view->total, &sums[count]);
    weigh_calls(&view->total, sums[count].calls);
    weigh_bytes(&view->total, &sums[count]);
    free(sums);
    return 0;
}

static int derive_rows(gflops_view *view)
{
    const gflops_profile *profile = view->profile;
    view->region_rows = calloc(profile->region_count + 1, sizeof *view->region_rows);
    view->benchmark_rows = calloc(profile->benchmark_count + 1, sizeof *view->benchmark_rows);
    if (!view->region_rows || !view->benchmark_rows)
        return -ENOMEM;

    view->total = derive_row(view, &profile->total);
    for (size_t i = 0; i < profile->region_count; i++) {
        size_t parent = profile->regions[i].parent;
        gflops_row *row = &view->region_rows[i];
        *row = derive_row(view, &profile->regions[i]);
        row->depth = parent == GFLOPS_NO_PARENT ? 1 : view->region_rows[parent].depth + 1;
    }
    for (size_t i = 0; i < profile->benchmark_count; i++) {
        gflops_row *row = &view->benchmark_rows[i];
        *row = derive_row(view, &profile->benchmarks[i].entry);
        row->benchmark = &profile->benchmarks[i];
        if (gflops_metrics_have_work(&row->metrics) && row->entry->seconds == 0)
            row->caveats |= GFLOPS_CAVEAT_IMPOSSIBLE;
        if (row->benchmark->kernel && gflops_benchmark_statistics(row->benchmark).are_unstable)
            row->caveats |= GFLOPS_CAVEAT_UNSTABLE;
        if (row->benchmark->preempted)
            row->caveats |= GFLOPS_CAVEAT_PREEMPTED;
    }
    return derive_self(view);
}

static int make_room_for_explanations(gflops_view *view)
{
    size_t regions = view->profile->region_count, functions = view->profile->whole.function_count;
    view->explanations = calloc(1 + regions + functions, sizeof(struct gflops_explanation *));
    if (!view->explanations)
        return -ENOMEM;
    view->total.explained = &view->explanations[view->explanation_count++];
    for (size_t i = 0; i < regions; i++)
        view->region_rows[i].explained = &view->explanations[view->explanation_count++];
    for (size_t i = 0; i < functions; i++)
        view->function_rows[i].explained = &view->explanations[view->explanation_count++];
    return 0;
}

static void forget_selection(gflops_view *view)
{
    free(view->regions);
    free(view->benchmarks);
    free(view->functions);
    free(view->callers);
    for (size_t i = 0; i < view->note_count; i++)
        free(view->notes[i].text);
    free(view->notes);
    view->notes = NULL;
    view->note_count = view->caller_count = view->busy_function_count = 0;
}

int gflops_view_select(gflops_view *view, const gflops_selection *selection)
{
    forget_selection(view);
    if (view->script && gflops_script_view_select(view->script, selection) != 0)
        return -ENOMEM;
    return gflops_selection_apply(selection, view) ?: gflops_notes_collect(view, selection->brief);
}

int gflops_view_build(gflops_view *view, const gflops_profile *profile,
                      const gflops_selection *selection)
{
    *view = (gflops_view){.profile = profile, .complete = true};
    int status = derive_rows(view) ?: gflops_view_derive_whole(view) ?: make_room_for_explanations(view);
    return status ?: gflops_script_view_build(view, selection) ?: gflops_view_select(view, selection);
}

void gflops_view_free(gflops_view *view)
{
    free(view->region_rows);
    free(view->benchmark_rows);
    for (size_t i = 0; i < view->explanation_count; i++)
        free(view->explanations[i]);
    free(view->explanations);
    forget_selection(view);
    gflops_view_free_whole(view);
    gflops_script_view_free(view->script);
    *view = (gflops_view){0};
}

size_t gflops_view_shown_count(const gflops_view *view)
{
    return 1 + view->region_count + view->benchmark_count + view->function_count;
}

const gflops_row *gflops_view_shown(const gflops_view *view, size_t index)
{
    if (index-- == 0)
        return &view->total;
    if (index < view->region_count)
        return view->regions[index];
    index -= view->region_count;
    return index < view->benchmark_count ? view->benchmarks[index]
                                         : view->functions[index - view->benchmark_count];
}

double gflops_row_seconds(const gflops_row *row)
{
    double seconds = row->entry->seconds * (row->benchmark ? (double)row->entry->calls : 1);
    return seconds > 0 ? seconds : 0;
}

const gflops_row *gflops_view_pick(const gflops_view *view, const regex_t *filter, size_t *count)
{
    const gflops_row *longest = &view->total;
    *count = 0;
    for (size_t i = 1; filter && i < gflops_view_shown_count(view); i++) {
        const gflops_row *row = gflops_view_shown(view, i);
        if (regexec(filter, row->entry->name, 0, NULL, 0) != 0)
            continue;
        if (++*count == 1 || gflops_row_seconds(row) > gflops_row_seconds(longest))
            longest = row;
    }
    return longest;
}

const gflops_row *gflops_view_parent(const gflops_view *view, const gflops_row *row)
{
    return row->depth > 1 ? &view->region_rows[row->entry->parent] : NULL;
}
