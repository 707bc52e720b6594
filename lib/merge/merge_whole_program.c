/* Merges how several runs were timed, their processes and their timelines. Time in the merged
 * profile passes only while some run is alive, as its total's does. */
#include "lib/merge/merge_whole_program.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

bool gflops_whole_is_sampled(const gflops_whole *whole)
{
    for (size_t i = 0; i < whole->function_count; i++)
        if (whole->functions[i].samples > 0)
            return true;
    return whole->sample_hertz > 0;
}

static double timeline_end(const gflops_timeline *timeline)
{
    return timeline->step_count > 0 ? timeline->steps[timeline->step_count - 1].end : 0;
}

/* Fills in when each part starts in the merged profile, and returns when the last ends. */
static double place_parts(const gflops_part *parts, size_t count, double *starts)
{
    double end = 0;
    for (size_t i = 0; i < count; i++) {
        const gflops_profile *profile = &parts[i].profile;
        int64_t before = i > 0 ? parts[i - 1].profile.started : 0;
        starts[i] = end;
        if (before != 0)
            starts[i] = fmin(end, starts[i - 1] + (double)(profile->started - before) / 1e9);
        double length = timeline_end(&profile->whole.timeline);
        end = fmax(end, starts[i] + (length > 0 ? length : fmax(profile->total.seconds, 0)));
    }
    return end;
}

static uint64_t share_of(uint64_t count, double fraction)
{
    return fraction >= 1 ? count : (uint64_t)fmin((double)count * fraction, 0x1.fffffffffffffp63);
}

/* Shares a step's work among the merged steps that it overlaps, so that none is lost. */
static void spread(gflops_work *works, size_t count, double grain, double start, double end,
                   const gflops_tally *tally)
{
    size_t first = (size_t)fmin(start / grain, (double)(count - 1));
    uint32_t overflow = 0; /* which the total has too */
    for (unsigned item = 0; item < tally->length; item++) {
        uint64_t all = tally->items[item].count, given = 0;
        for (size_t i = first; given < all; i++) {
            double until = grain * (double)(i + 1);
            bool last = i == count - 1 || until >= end;
            uint64_t due = last ? all : share_of(all, fmax(until - start, 0) / (end - start));
            uint64_t *sum = &works[i].ops[tally->items[item].counter];
            due = due < all ? due : all;
            *sum = gflops_count_add(*sum, due - given, &overflow);
            given = due;
        }
    }
}

/* No finer than the coarsest of the parts. 0 where none has a timeline. */
static size_t count_steps(const gflops_part *parts, size_t count, double length)
{
    double grain = 0;
    for (size_t i = 0; i < count; i++) {
        const gflops_timeline *timeline = &parts[i].profile.whole.timeline;
        if (timeline->step_count > 0)
            grain = fmax(grain, timeline_end(timeline) / (double)timeline->step_count);
    }
    return grain > 0 ? (size_t)fmin(fmax(round(length / grain), 1), GFLOPS_PROFILE_MAX_STEPS) : 0;
}

static int merge_timelines(gflops_timeline *merged, const gflops_part *parts, size_t count,
                           const double *starts, double length)
{
    size_t steps = count_steps(parts, count, length);
    if (steps == 0)
        return 0;
    double grain = length / (double)steps;
    gflops_work *works = calloc(steps, sizeof *works);
    merged->steps = calloc(steps, sizeof *merged->steps);
    int status = works && merged->steps ? 0 : -ENOMEM;

    for (size_t i = 0; status == 0 && i < count; i++) {
        const gflops_timeline *timeline = &parts[i].profile.whole.timeline;
        for (size_t j = 0; j < timeline->step_count; j++)
            spread(works, steps, grain, starts[i] + (j > 0 ? timeline->steps[j - 1].end : 0),
                   starts[i] + timeline->steps[j].end, &timeline->steps[j].tally);
    }
    for (size_t i = 0; status == 0 && i < steps; i++) {
        gflops_interval *step = &merged->steps[merged->step_count++];
        step->end = grain * (double)(i + 1);
        status = gflops_tally_set(&step->tally, &works[i]);
    }
    free(works);
    return status;
}

static int move_executions(gflops_whole *merged, gflops_part *parts, size_t count,
                           const double *starts)
{
    size_t all = 1;
    for (size_t i = 0; i < count; i++)
        all += parts[i].profile.whole.execution_count;
    merged->executions = calloc(all, sizeof *merged->executions);
    if (!merged->executions)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++) {
        gflops_whole *whole = &parts[i].profile.whole;
        for (size_t j = 0; j < whole->execution_count; j++) {
            whole->executions[j].start += starts[i];
            merged->executions[merged->execution_count++] = whole->executions[j];
        }
        whole->execution_count = 0;
    }
    return 0;
}

/* The traced run's length is known of single runs only. The overhead is the largest of any. */
static int merge_methods(gflops_profile *merged, gflops_part *parts, size_t count)
{
    gflops_whole *sum = &merged->whole;
    const char *plain = NULL;
    bool first = true;
    uint32_t ignored = 0;
    for (size_t i = 0; i < count; i++) {
        gflops_whole *whole = &parts[i].profile.whole;
        if (!gflops_whole_exists(whole)) {
            plain = parts[i].label;
        } else if (first) {
            *sum = (gflops_whole){.command = whole->command,
                                  .timing = whole->timing,
                                  .sample_hertz = whole->sample_hertz,
                                  .translation_seconds = whole->translation_seconds,
                                  .stacks_counted = whole->stacks_counted};
            whole->command = NULL;
            first = false;
        } else {
            sum->timing = sum->timing == whole->timing ? sum->timing : GFLOPS_RUN_TIMING_MIXED;
            sum->sample_hertz = sum->sample_hertz == whole->sample_hertz ? sum->sample_hertz : 0;
            sum->translation_seconds = fmax(sum->translation_seconds, whole->translation_seconds);
            sum->stacks_counted &= whole->stacks_counted;
        }
        sum->shared_core += fmax(whole->shared_core, 0) / (double)count;
        sum->faulted_bytes = gflops_count_add(sum->faulted_bytes, whole->faulted_bytes, &ignored);
        sum->resident_bytes =
            gflops_count_add(sum->resident_bytes, whole->resident_bytes, &ignored);
    }
    if (!plain)
        return 0;
    return gflops_profile_warn(merged,
                               "%s is not from gflops run, so its work is in the total but in no "
                               "function, process or step of the timeline.",
                               plain);
}

int gflops_whole_merge(gflops_profile *merged, gflops_part *parts, size_t count)
{
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        gflops_whole *whole = &parts[i].profile.whole;
        any |= gflops_whole_exists(whole);
        for (size_t j = 0; j < whole->execution_count; j++)
            whole->executions[j].rank = parts[i].profile.role.rank;
    }
    if (!any)
        return 0;
    if (count == 1) {
        merged->whole = parts->profile.whole;
        parts->profile.whole = (gflops_whole){0};
        return 0;
    }

    double *starts = calloc(count, sizeof *starts);
    if (!starts)
        return -ENOMEM;
    double length = place_parts(parts, count, starts);
    bool done = merge_methods(merged, parts, count) == 0 &&
                merge_timelines(&merged->whole.timeline, parts, count, starts, length) == 0 &&
                move_executions(&merged->whole, parts, count, starts) == 0 &&
                gflops_functions_merge(merged, parts, count) == 0;
    free(starts);
    return done ? 0 : -ENOMEM;
}
