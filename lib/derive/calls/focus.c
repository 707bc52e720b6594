#include "lib/derive/calls/focus.h"

#include "lib/derive/calls/stacks.h"
#include "lib/model/profile/benchmark.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* In this file integer operations go with the flop. A smaller part of it neither gets a warning nor
 * raises the peak. */
#define NOTICEABLE 0.01

/* The part of a stack that is under the focus. */
typedef struct inside {
    double flop, time;
} inside;

typedef struct focused_function {
    bool chosen;
    inside of_workers; /* that call it for others */
    gflops_stack_sum sum;
    gflops_wide placed_flop; /* inside or outside for sure */
    double placed_bytes;     /* some are counted without their callers */
    gflops_tally tally;      /* of its stacks, where those are counted */
} focused_function;

typedef struct focusing {
    gflops_profile *profile;
    gflops_stack_node *nodes;
    inside *stacks;
    focused_function *functions;
    gflops_stack_sum sum;
} focusing;

/* Shares that add up to the whole are the whole, whatever their rounding. */
static double settled(double share)
{
    return share > 1 - 1e-9 ? 1 : share;
}

/* Leaders' stacks come first, since their workers' follow from them. */
static void find_inside(focusing *f, bool of_workers)
{
    const gflops_whole *whole = &f->profile->whole;
    for (size_t i = 0; i < whole->stack_count; i++) {
        const gflops_stack *stack = &whole->stacks[i];
        const gflops_stack_node *node = &f->nodes[i];
        focused_function *function = &f->functions[stack->function];
        if ((node->task != GFLOPS_NO_PARENT) != of_workers)
            continue;
        inside *part = &f->stacks[i];
        if (stack->parent != GFLOPS_NO_PARENT)
            *part = f->stacks[stack->parent];
        if (node->task == i)
            *part = (inside){fmax(part->flop, settled(function->of_workers.flop)),
                             fmax(part->time, settled(function->of_workers.time))};
        if (function->chosen)
            *part = (inside){1, 1};
        function->of_workers.flop += node->flop_share * part->flop;
        function->of_workers.time += node->time_share * part->time;
    }
}

static int cut_stacks(focusing *f)
{
    gflops_whole *whole = &f->profile->whole;
    for (size_t i = 0; i < whole->stack_count; i++) {
        gflops_cost *cost = &whole->stacks[i].cost;
        focused_function *function = &f->functions[whole->stacks[i].function];
        const gflops_stack_node *node = &f->nodes[i];
        inside part = f->stacks[i];
        gflops_stack_sum_add(&function->sum, node->own, part.flop, part.time);
        gflops_stack_sum_add(&f->sum, node->own, part.flop, part.time);
        if (!node->other_thread || node->task != GFLOPS_NO_PARENT || part.flop > 0)
            function->placed_flop += node->own.flop + node->own.integer_ops;
        if (whole->stacks[i].parent != GFLOPS_NO_PARENT)
            function->placed_bytes += (double)cost->tally.bytes;
        gflops_record_scale(&gflops_stack_schema, &whole->stacks[i],
                            (gflops_scale){part.flop, part.time, part.time});
        if (gflops_tally_add(&function->tally, &cost->tally, &f->profile->total.incomplete) != 0)
            return -ENOMEM;
    }
    return 0;
}

/* Gives the counts of the stacks inside their part of all of the function's bytes and traffic. */
static int add_bytes(focused_function *focused, const gflops_tally *all)
{
    gflops_tally part = {0};
    uint32_t lost = 0;
    int status = gflops_tally_add(&part, all, &lost);
    gflops_tally_scale(&part, (double)focused->tally.bytes / fmax(focused->placed_bytes, 1));
    lost = gflops_lanes_replace_bytes(&focused->tally.lanes, &part.lanes);
    focused->tally.bytes = part.bytes;
    focused->tally.known = all->known;
    gflops_tally_free(&part);
    return status ?: lost ? -ENOMEM : 0;
}

/* Fewer threads may have been in the function under the focus than elsewhere. */
static void set_wall_time(gflops_function *function, double least)
{
    gflops_entry *entry = &function->entry;
    entry->seconds = fmax(entry->seconds, least);
    double threads = ceil(function->thread_seconds / entry->seconds - NOTICEABLE);
    entry->threads_at_once = (unsigned)fmin(entry->threads_at_once, fmax(threads, 1));
}

/* Loops and lines have no stacks, and so shrink alike. */
static int cut_function(gflops_function *function, focused_function *focused, bool counted)
{
    gflops_tally *tally = &function->entry.sources[GFLOPS_SOURCE_TRACE];
    const gflops_stack_sum *sum = &focused->sum;
    double flop = (double)gflops_tally_arithmetic(tally);
    double samples = settled(sum->samples / fmax((double)function->samples, 1));
    gflops_scale scale = {
        counted && flop > 0 ? settled(gflops_stack_sum_arithmetic(sum) / flop) : samples, samples,
        settled(fmax(sum->thread_seconds / function->thread_seconds, 0))};
    bool has_few_samples = function->samples < GFLOPS_SAMPLES_FOR_TRUST;
    int status = counted ? add_bytes(focused, tally) : 0;
    double seconds = function->entry.seconds;
    gflops_function_scale(function, scale);
    /* Its parts, such as sleep, need not shrink as its samples do. */
    if (scale.seconds < 1) {
        free(function->entry.thread_time);
        function->entry.thread_time = NULL;
    }
    if (scale.seconds < 1 && function->entry.seconds > 0)
        set_wall_time(function, fmin(seconds, fmax(sum->seconds, sum->other_seconds)));
    if (counted) {
        gflops_tally_free(tally);
        *tally = focused->tally;
        focused->tally = (gflops_tally){0};
    } else {
        tally->estimated |= has_few_samples && gflops_tally_arithmetic(tally) > 0;
    }
    return status;
}

static int replace_total(focusing *f)
{
    gflops_profile *profile = f->profile;
    const gflops_entry *old = &profile->total;
    gflops_entry total = {.parent = GFLOPS_NO_PARENT,
                          .calls = 1,
                          .clock_ghz = old->clock_ghz,
                          .incomplete = old->incomplete,
                          .seconds_traced = old->seconds_traced,
                          .threads = 1,
                          .threads_at_once = 1};
    gflops_tally *tally = &total.sources[GFLOPS_SOURCE_TRACE];
    tally->known = old->sources[GFLOPS_SOURCE_TRACE].known;
    unsigned most_threads = old->threads_at_once;
    double longest = 0, gigacycles = 0, clocked_seconds = 0;
    int status = 0;
    for (size_t i = 0; i < profile->whole.function_count; i++) {
        gflops_entry *entry = &profile->whole.functions[i].entry;
        status |= gflops_tally_add(tally, &entry->sources[GFLOPS_SOURCE_TRACE], &total.incomplete);
        if (entry->clock_ghz > 0) {
            gigacycles += entry->clock_ghz * profile->whole.functions[i].thread_seconds;
            clocked_seconds += profile->whole.functions[i].thread_seconds;
        }
        longest = fmax(longest, entry->seconds);
        most_threads = MAX(most_threads, entry->threads_at_once);
        total.seconds_estimated |= entry->seconds_estimated && entry->seconds > 0;
        double flop = (double)gflops_tally_arithmetic(&entry->sources[GFLOPS_SOURCE_TRACE]);
        if (flop > NOTICEABLE * gflops_stack_sum_arithmetic(&f->sum)) {
            total.threads = MAX(total.threads, entry->threads);
            total.threads_at_once = MAX(total.threads_at_once, entry->threads_at_once);
        }
    }
    if (clocked_seconds > 0)
        total.clock_ghz = gigacycles / clocked_seconds;
    tally->estimated |= tally->known && !profile->whole.stacks_counted;
    /* As in a merge of functions, a process without a sample there took next to no time. */
    total.seconds = fmax(gflops_stack_sum_seconds(profile, f->sum, longest, most_threads), 0);

    profile->lifetime = old->seconds;
    gflops_entry_free(&profile->total);
    profile->total = total;
    return status ? -ENOMEM : 0;
}

static void drop_the_rest(gflops_profile *profile)
{
    gflops_whole *whole = &profile->whole;
    while (profile->region_count > 0)
        gflops_entry_free(&profile->regions[--profile->region_count]);
    while (profile->benchmark_count > 0)
        gflops_benchmark_free(&profile->benchmarks[--profile->benchmark_count]);
    while (whole->execution_count > 0)
        gflops_execution_free(&whole->executions[--whole->execution_count]);
    gflops_timeline_free(&whole->timeline);
    gflops_whole script = {.script_frames = whole->script_frames,
                           .script_frame_count = whole->script_frame_count};
    gflops_whole_free(&script);
    whole->script_frames = NULL;
    whole->script_frame_count = 0;
}

int gflops_profile_focus(gflops_profile *profile, const gflops_function_name *name,
                         gflops_focus_survey *survey)
{
    gflops_whole *whole = &profile->whole;
    focusing f = {profile, gflops_stack_nodes_of(profile),
                  calloc(whole->stack_count + 1, sizeof *f.stacks),
                  .functions = calloc(whole->function_count + 1, sizeof *f.functions)};
    int status = f.nodes && f.stacks && f.functions ? 0 : -ENOMEM;
    if (status == 0) {
        for (size_t i = 0; i < whole->function_count; i++)
            f.functions[i].chosen = gflops_function_is_named(&whole->functions[i], name);
        survey->seconds += fmax(profile->total.seconds, 0);
        survey->unplaced_seconds += gflops_stacks_unplaced_seconds(profile, f.nodes);
        find_inside(&f, false);
        find_inside(&f, true);
        status = cut_stacks(&f);
    }
    for (size_t i = 0; f.functions && i < whole->function_count; i++) {
        gflops_function *function = &whole->functions[i];
        focused_function *focused = &f.functions[i];
        gflops_wide flop = gflops_tally_arithmetic(&function->entry.sources[GFLOPS_SOURCE_TRACE]);
        survey->flop += (double)flop;
        if (focused->chosen) {
            survey->has_function |=
                name->is_whole || !strstr(function->entry.name, GFLOPS_OPENMP_BODY_SUFFIX);
            f.sum.samples += fmax((double)function->samples - focused->sum.samples, 0);
        } else if (status == 0) {
            survey->unplaced_flop += (double)(flop - MIN(flop, focused->placed_flop));
            status = cut_function(function, focused, whole->stacks_counted);
        }
        gflops_tally_free(&focused->tally);
    }
    status = status ?: replace_total(&f);
    drop_the_rest(profile);
    free(f.nodes);
    free(f.stacks);
    free(f.functions);
    return status;
}

int gflops_profile_note_focus(gflops_profile *merged, const gflops_function_name *name,
                              const gflops_focus_survey *survey)
{
    if (!(merged->focus = strdup(name->text)))
        return -ENOMEM;
    /* Too short for a sample is not the same as no time at all. */
    if (merged->total.seconds == 0)
        merged->total.seconds = NAN;
    int status = 0;
    if (!survey->has_function)
        status = gflops_profile_warn(merged,
                                     "'%s' was inlined and is on no stack, so this has only its "
                                     "OpenMP regions, and nothing else that it calls.",
                                     name->text);
    if (status == 0 && survey->unplaced_flop > NOTICEABLE * survey->flop) {
        merged->total.sources[GFLOPS_SOURCE_TRACE].estimated = true;
        status = gflops_profile_warn(
            merged,
            "%.0f%% of the run's flop is left out, though it may be work for '%s': "
            "it is in threads of their own, or in functions without a call path.",
            100 * survey->unplaced_flop / survey->flop, name->text);
    }
    if (status != 0 || survey->unplaced_seconds <= NOTICEABLE * survey->seconds)
        return status;
    merged->total.seconds_estimated = true;
    return gflops_profile_warn(
        merged,
        "%.0f%% of the run's time is left out, though it may be under '%s': the "
        "samples do not say where it slept or was in the kernel.",
        100 * survey->unplaced_seconds / survey->seconds, name->text);
}
