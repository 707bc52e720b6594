#include "lib/merge/overlap.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

/* A process starts, or ends. */
typedef struct life_event {
    double time;
    int processes;
    int64_t threads;
} life_event;

typedef struct time_bounds {
    double least, most;
} time_bounds;

gflops_stay gflops_stay_of(size_t region, const gflops_entry *entry, const gflops_profile *profile,
                           int64_t origin)
{
    bool dated = profile->started != 0 && !isnan(gflops_profile_lifetime(profile));
    double start = dated ? (double)(profile->started - origin) / 1e9 : NAN;
    gflops_source source = gflops_entry_source(entry);
    return (gflops_stay){
        .region = region,
        .start = start,
        .end = start + gflops_profile_lifetime(profile),
        .seconds = entry->seconds,
        .clock_ghz = entry->clock_ghz,
        .threads = entry->threads,
        .threads_at_once = entry->threads_at_once,
        .flop = gflops_tally_flop(&entry->sources[source]),
        .worked = gflops_tally_arithmetic(&entry->sources[source]) > 0,
        .calls = entry->calls,
        .rank = profile->role.index,
        .source = source,
        .estimated = entry->seconds_estimated,
        .counted = entry->sources[source].known,
    };
}

int gflops_stay_compare_starts(const gflops_stay *first, const gflops_stay *second)
{
    double first_start = fmax(first->start, -1), second_start = fmax(second->start, -1);
    return (first_start > second_start) - (first_start < second_start);
}

static int compare_stays(const void *a, const void *b)
{
    const gflops_stay *first = a, *second = b;
    if (first->region != second->region)
        return first->region < second->region ? -1 : 1;
    return gflops_stay_compare_starts(first, second);
}

void gflops_stays_sort(gflops_stay *stays, size_t count)
{
    qsort(stays, count, sizeof *stays, compare_stays);
}

/* A process that ends as another starts never ran with it. */
static int compare_events(const void *a, const void *b)
{
    const life_event *first = a, *second = b;
    if (first->time != second->time)
        return first->time < second->time ? -1 : 1;
    return first->processes - second->processes;
}

/* The number of stays at the front whose lives overlap one another in a chain. */
static size_t chain_length(const gflops_stay *stays, size_t count)
{
    double end = stays[0].end;
    size_t length = 1;
    for (; length < count && stays[length].start < end; length++)
        end = fmax(end, stays[length].end);
    return length;
}

static void raise_to(unsigned *figure, int64_t value)
{
    if (value > *figure)
        *figure = value > UINT_MAX ? UINT_MAX : (unsigned)value;
}

/* Raises the entry's threads to those of a chain, and returns its most processes alive at once. */
static int count_threads(gflops_entry *entry, const gflops_stay *stays, size_t count,
                         bool any_worked, life_event *events)
{
    int64_t threads = 0;
    for (size_t i = 0; i < count; i++) {
        bool counts = stays[i].worked || !any_worked;
        int64_t at_once = counts ? stays[i].threads_at_once : 0;
        events[2 * i] = (life_event){stays[i].start, 1, at_once};
        events[2 * i + 1] = (life_event){stays[i].end, -1, -at_once};
        threads += counts ? stays[i].threads : 0;
        raise_to(&entry->threads_at_once, at_once);
    }
    raise_to(&entry->threads, threads);
    if (count == 1)
        return 1;

    qsort(events, 2 * count, sizeof *events, compare_events);
    life_event alive = {0};
    int most_alive = 1;
    for (size_t i = 0; i < 2 * count; i++) {
        alive.processes += events[i].processes;
        alive.threads += events[i].threads;
        most_alive = alive.processes > most_alive ? alive.processes : most_alive;
        raise_to(&entry->threads_at_once, alive.threads);
    }
    return most_alive;
}

static time_bounds bound_time(const gflops_stay *stays, size_t count, int most_alive)
{
    double sum = 0, longest = 0, lives = 0, end = stays[0].end;
    for (size_t i = 0; i < count; i++) {
        sum += stays[i].seconds;
        longest = fmax(longest, stays[i].seconds);
        lives += stays[i].end - stays[i].start;
        end = fmax(end, stays[i].end);
    }
    if (count == 1 || isnan(sum))
        return (time_bounds){sum, sum};

    /* No more of the sum can have been simultaneous than of the lives themselves. */
    double span = end - stays[0].start;
    double least = fmax(fmax(longest, sum / most_alive), sum - (lives - span));
    return (time_bounds){least, fmin(sum, span)};
}

static double mean_clock(const gflops_stay *stays, size_t count)
{
    double gigacycles = 0, seconds = 0;
    for (size_t i = 0; i < count; i++) {
        if (stays[i].clock_ghz > 0 && stays[i].seconds > 0) {
            gigacycles += stays[i].clock_ghz * stays[i].seconds;
            seconds += stays[i].seconds;
        }
    }
    return seconds > 0 ? gigacycles / seconds : 0;
}

int gflops_overlap_settle(gflops_entry *entry, const gflops_stay *stays, size_t count)
{
    life_event *events = calloc(2 * count, sizeof *events);
    if (!events)
        return -ENOMEM;

    bool any_worked = false, any_undated = false;
    for (size_t i = 0; i < count; i++) {
        any_worked |= stays[i].worked;
        any_undated |= isnan(stays[i].start);
    }

    time_bounds total = {0, 0};
    entry->threads = entry->threads_at_once = 0;
    for (size_t at = 0, length; at < count; at += length) {
        length = chain_length(stays + at, count - at);
        int most_alive = count_threads(entry, stays + at, length, any_worked, events);
        time_bounds chain = bound_time(stays + at, length, most_alive);
        total.least += chain.least;
        total.most += chain.most;
    }
    free(events);

    entry->seconds = total.least;
    entry->clock_ghz = mean_clock(stays, count);
    entry->seconds_estimated |= total.most - total.least > GFLOPS_EXACT_WITHIN * total.most;
    entry->seconds_estimated |= any_undated && count > 1;
    return 0;
}
