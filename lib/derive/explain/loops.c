#include "lib/derive/explain/loops.h"

#include "lib/model/profile/code_owner.h"

#include <math.h>
#include <string.h>

/* Loops of fewer iterations spend much on starting and ending. */
#define SHORT_TRIP_COUNT 8
/* So do functions of fewer instructions, and loops that have fewer for each call. */
#define SHORT_CALL_INSTRUCTIONS 40
/* Of the time of such a loop and its parent, for their bounds together. */
#define LEAST_EXPLAINED_NEST 0.5
#define SERIAL_CHAIN_ERROR 1.6

static bool is_child(const gflops_function *function, const gflops_function_loop *loop,
                     const gflops_function_loop *of)
{
    return loop->parent == (of ? (size_t)(of - function->loops) : GFLOPS_NO_PARENT);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a name being declared */
#define EACH_CHILD(child, function, of)                                              \
    for (const gflops_function_loop *child = (of) ? (of) + 1 : (function)->loops;    \
         (child) && (child) < (function)->loops + (function)->loop_count; (child)++) \
        if (is_child(function, child, of))
/* NOLINTEND(bugprone-macro-parentheses) */

static uint64_t less(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

/* The tally is still that of the loops inside too. Samples of a thread that waits for a core, or
 * runs for MPI or OpenMP, are taken to lie evenly in the function. */
static gflops_cost own_time(const gflops_function *function, const gflops_function_loop *loop)
{
    gflops_cost cost = loop ? loop->cost : gflops_function_cost(function);
    if (cost.samples == 0 || strcmp(function->module, "[kernel]") == 0)
        return (gflops_cost){0};
    EACH_CHILD (child, function, loop) {
        cost.samples = less(cost.samples, child->cost.samples);
        cost.seconds -= child->cost.seconds;
    }
    const gflops_thread_time *time = function->entry.thread_time;
    if (time && time->seconds[GFLOPS_TIME_running] < function->thread_seconds)
        cost.seconds *= time->seconds[GFLOPS_TIME_running] / function->thread_seconds;
    return cost.samples > 0 && cost.seconds > 0 ? cost : (gflops_cost){0};
}

static void find_mix(gflops_loop_explanation *found, const gflops_tally *inclusive,
                     const gflops_machine *machine)
{
    struct gflops_lane_count items[GFLOPS_KIND_COUNT];
    gflops_tally own = {.known = inclusive->known, .bytes = inclusive->bytes, .lanes.items = items};
    for (; own.lanes.length < inclusive->lanes.length; own.lanes.length++)
        items[own.lanes.length] = inclusive->lanes.items[own.lanes.length];
    found->is_innermost = found->loop;
    /* Times that are joined from another run are those of whole functions. */
    bool has_all =
        !found->loop && !found->own->executed && found->samples == found->function->samples;
    EACH_CHILD (child, found->function, found->loop) {
        found->is_innermost = false;
        if (has_all)
            break;
        own.bytes = less(own.bytes, child->cost.tally.bytes);
        for (struct gflops_lane_count *item = items; item < items + own.lanes.length; item++)
            item->count =
                less(item->count, gflops_lanes_count(&child->cost.tally.lanes, item->kind));
    }
    gflops_mix_derive(&found->mix, &own, found->own->executed, machine);
}

static bool has_short_loops(const gflops_loop_explanation *found)
{
    double iterations = 0, entries = 0;
    EACH_CHILD (child, found->function, found->loop) {
        iterations += child->own.executed ? (double)child->own.executed->iterations : 0;
        entries += child->own.executed ? (double)child->own.executed->entries : 0;
    }
    return iterations < SHORT_TRIP_COUNT * entries && 2 * entries >= found->mix.iterations;
}

/* Gives one factor the losses of those before it, from the first on. */
static void rename_limit(gflops_breakdown *breakdown, gflops_factor first, gflops_factor limit)
{
    for (gflops_factor factor = first; factor < limit; factor++) {
        breakdown->factors[limit] *= breakdown->factors[factor];
        breakdown->factors[factor] = 1;
    }
    breakdown->chief = breakdown->limit = limit;
}

/* The time in a library of the system is that of calling it, whatever its instructions do. And
 * where there are too many instructions, the structure of the code may tell why. */
static void name_calls_and_short_loops(gflops_loop_explanation *found)
{
    gflops_breakdown *breakdown = &found->breakdown;
    const gflops_mix *mix = &found->mix;
    const gflops_function *function = found->function;
    bool of_system =
        gflops_code_owner_of(function->module, function->entry.name) == GFLOPS_OWNER_SYSTEM;
    if (gflops_module_is_math(function->module) ||
        (of_system && breakdown->limit != GFLOPS_FACTOR_memory)) {
        breakdown->factors[GFLOPS_FACTOR_calls] = breakdown->factors[GFLOPS_FACTOR_unexplained];
        breakdown->factors[GFLOPS_FACTOR_unexplained] = 1;
        rename_limit(breakdown, GFLOPS_FACTOR_scalar, GFLOPS_FACTOR_calls);
    }
    if (breakdown->limit != GFLOPS_FACTOR_instructions)
        return;
    if (mix->instructions <
        SHORT_CALL_INSTRUCTIONS * (mix->calls + (found->loop ? 0 : mix->entries)))
        rename_limit(breakdown, GFLOPS_FACTOR_instructions, GFLOPS_FACTOR_calls);
    else if (has_short_loops(found))
        rename_limit(breakdown, GFLOPS_FACTOR_instructions, GFLOPS_FACTOR_short_loops);
}

static void break_down(gflops_loop_explanation *found)
{
    gflops_timed_bounds work = {
        .resources = &found->resources,
        .taken = found->seconds * 1e9,
        .bytes = found->mix.traffic[GFLOPS_LEVEL_L1],
        .imbalance = 1,
    };
    if (gflops_timings_exist(&found->resources.machine->timings))
        work.bounds = gflops_mix_bounds(&found->mix, &found->resources);
    found->breakdown = gflops_breakdown_derive(&work);
    found->bounds = work.bounds;
}

/* The bursts of a short run cannot tell whether data stays in the last cache. Their guess counts
 * where the time taken bears it out, and nothing else accounts for that. */
static void try_guessed_traffic(gflops_loop_explanation *found)
{
    gflops_loop_explanation trial = *found;
    for (int level = GFLOPS_LEVEL_L2; level < GFLOPS_LEVEL_COUNT; level++)
        trial.mix.traffic[level] += trial.mix.guessed_traffic[level];
    trial.traffic_is_guessed = true;
    break_down(&trial);
    if (trial.breakdown.limit == GFLOPS_FACTOR_memory)
        *found = trial;
}

/* The code does not show whether a call needs the result of the one before, as with a random number
 * generator, nor how far back a dependence through an array reaches. Such a chain counts where it
 * would take about the time taken, and nothing else accounts for that. */
static void try_serial_chain(gflops_loop_explanation *found)
{
    gflops_loop_explanation trial = *found;
    trial.mix.dependency_cycles = trial.mix.serial_cycles;
    break_down(&trial);
    double share = trial.bounds.dependencies / (1e9 * found->seconds);
    if (trial.breakdown.limit == GFLOPS_FACTOR_latency && share > 1 / SERIAL_CHAIN_ERROR &&
        share < SERIAL_CHAIN_ERROR)
        *found = trial;
}

/* A core is in a very short loop and in the code around it at once, so samples cannot tell their
 * times apart. */
static void try_with_parent(gflops_loop_explanation *found, const gflops_profile *profile)
{
    const gflops_function *function = found->function;
    size_t parent = found->loop->parent;
    gflops_loop_explanation outer;
    if (!gflops_loop_explain(profile, function,
                             parent == GFLOPS_NO_PARENT ? NULL : &function->loops[parent], &outer))
        return;
    double bound = gflops_bounds_time(&found->bounds) +
                   fmin(gflops_bounds_time(&outer.bounds), 1e9 * outer.seconds);
    double explained = bound / (1e9 * (found->seconds + outer.seconds));
    gflops_breakdown *breakdown = &found->breakdown;
    if (explained < LEAST_EXPLAINED_NEST ||
        breakdown->factors[GFLOPS_FACTOR_unexplained] > explained)
        return;
    breakdown->factors[GFLOPS_FACTOR_short_loops] *=
        breakdown->factors[GFLOPS_FACTOR_unexplained] / explained;
    breakdown->factors[GFLOPS_FACTOR_unexplained] = explained;
    breakdown->chief = breakdown->limit = GFLOPS_FACTOR_short_loops;
}

static gflops_resources resources_of(const gflops_function *function, const gflops_profile *profile)
{
    const gflops_machine *machine = &profile->machine;
    gflops_metrics metrics = gflops_metrics_derive(&function->entry, machine);
    unsigned threads = metrics.peak_threads = metrics.peak_threads ?: 1;
    gflops_resources resources = gflops_resources_derive(&function->entry, &metrics, machine);
    resources.speedup /= threads;
    /* A shared core runs at half its speed. The peak of more threads than cores allows for that. */
    if (profile->whole.shared_core > 0)
        resources.sharing =
            fmin(resources.speedup, 1) / (1 - fmin(profile->whole.shared_core, 1) / 2);
    for (gflops_level level = 0; level < GFLOPS_LEVEL_COUNT; level++)
        resources.gbytes_per_second[level] /= threads;
    return resources;
}

static void find_limit(gflops_loop_explanation *found, const gflops_profile *profile)
{
    const gflops_entry *entry = &found->function->entry;
    found->traffic_is_guessed = false;
    break_down(found);
    if (found->breakdown.limit == GFLOPS_FACTOR_unexplained)
        try_guessed_traffic(found);
    if (found->breakdown.limit == GFLOPS_FACTOR_unexplained &&
        (!found->loop || found->mix.recurrences > 0))
        try_serial_chain(found);
    if (found->breakdown.limit == GFLOPS_FACTOR_unexplained && found->loop && found->is_innermost &&
        gflops_mix_trip_count(&found->mix) < SHORT_TRIP_COUNT)
        try_with_parent(found, profile);
    name_calls_and_short_loops(found);

    double taken = 1e9 * found->seconds;
    double clock_ghz = entry->clock_ghz > 0 ? entry->clock_ghz : profile->total.clock_ghz;
    bool has_rate = found->samples >= GFLOPS_SAMPLES_FOR_A_RATE;
    found->instructions_per_cycle = found->mix.is_decoded && has_rate && clock_ghz > 0
                                        ? found->mix.instructions / (taken * clock_ghz)
                                        : NAN;
}

/* found has its resources already. */
static void explain_loop(const gflops_profile *profile, const gflops_function *function,
                         const gflops_function_loop *loop, gflops_cost cost,
                         gflops_loop_explanation *found)
{
    found->function = function;
    found->loop = loop;
    found->own = loop ? &loop->own : &function->own;
    found->place = (gflops_source_location){function->entry.name, function->file, function->module,
                                            function->line, loop ? loop->start : function->offset};
    if (loop && loop->file) {
        found->place.file = loop->file;
        found->place.line = loop->first_line;
    }
    found->seconds = cost.seconds;
    found->samples = cost.samples;
    found->share = 1;
    find_mix(found, &cost.tally, &profile->machine);
    find_limit(found, profile);
}

bool gflops_loop_explain(const gflops_profile *profile, const gflops_function *function,
                         const gflops_function_loop *loop, gflops_loop_explanation *found)
{
    gflops_cost cost = own_time(function, loop);
    if (cost.samples == 0)
        return false;
    found->resources = resources_of(function, profile);
    explain_loop(profile, function, loop, cost, found);
    return true;
}

static uint64_t key_of(const gflops_profile *profile, size_t region)
{
    const gflops_entry *entry = &profile->regions[region];
    return gflops_region_key(entry->parent < region ? key_of(profile, entry->parent) : 0,
                             entry->name);
}

/* The loops' seconds in a region include those in the regions inside it. */
static double seconds_in(const gflops_own_code *own, uint64_t key)
{
    double seconds = 0;
    for (size_t i = 0; i < own->region_count; i++)
        seconds += own->regions[i].region == gflops_region_id(key) ? own->regions[i].seconds : 0;
    return seconds;
}

bool gflops_loop_next(gflops_loop_cursor *cursor, gflops_loop_explanation *found)
{
    const gflops_profile *profile = cursor->profile;
    const gflops_row *row = cursor->row;
    size_t region = ((uintptr_t)row->entry - (uintptr_t)profile->regions) / sizeof *row->entry;
    bool is_region = region < profile->region_count;
    size_t count = row->function                                ? 1
                   : is_region || row->entry == &profile->total ? profile->whole.function_count
                                                                : 0;
    if (is_region && !row->entry->thread_time)
        return false;
    uint64_t key = is_region && count > 0 ? key_of(profile, region) : 0;
    for (; cursor->function < count; cursor->function++, cursor->loop = 0) {
        if (cursor->loop == 0)
            cursor->resources.machine = NULL;
        const gflops_function *function =
            row->function ?: &profile->whole.functions[cursor->function];
        while (function->samples > 0 && cursor->loop <= function->loop_count) {
            size_t index = cursor->loop++;
            const gflops_function_loop *loop = index ? &function->loops[index - 1] : NULL;
            double in_row =
                is_region ? seconds_in(loop ? &loop->own : &function->own, key) : INFINITY;
            gflops_cost cost = in_row > 0 ? own_time(function, loop) : (gflops_cost){0};
            if (cost.samples == 0 || fmin(in_row, cost.seconds) < cursor->least_seconds)
                continue;
            if (!cursor->resources.machine)
                cursor->resources = resources_of(function, profile);
            found->resources = cursor->resources;
            explain_loop(profile, function, loop, cost, found);
            found->share = fmin(in_row / cost.seconds, 1);
            return true;
        }
    }
    return false;
}

static double seconds_of_row(const gflops_loop_explanation *loop)
{
    return loop->share * loop->seconds;
}

size_t gflops_loops_hottest(const gflops_profile *profile, const gflops_row *row,
                            gflops_loop_explanation *list, size_t room)
{
    gflops_loop_cursor cursor = {profile, .row = row};
    gflops_loop_explanation next;
    size_t count = 0;
    while (room > 0 && gflops_loop_next(&cursor, &next)) {
        size_t place = count < room ? count++ : room - 1;
        for (; place > 0 && seconds_of_row(&list[place - 1]) < seconds_of_row(&next); place--)
            list[place] = list[place - 1];
        list[place] = next;
        if (count == room)
            cursor.least_seconds = seconds_of_row(&list[room - 1]);
    }
    return count;
}
