/* What sets functions apart from the other entries of a comparison: there are thousands, and their
 * times are sampled. */
#include "lib/derive/compare/comparison.h"
#include "lib/derive/whole_program_view.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void gflops_comparison_pool_samples(gflops_compared_entry *side, const gflops_runs *runs)
{
    double seconds = 0, sampled_runs = 0;
    for (size_t i = 0; i < runs->count; i++) {
        sampled_runs += runs->items[i].view.samples > 0;
        if (side->rows[i] && !isnan(side->rows[i]->entry->seconds)) {
            seconds += side->rows[i]->entry->seconds;
            side->samples += side->rows[i]->function->samples;
        }
    }
    if (side->samples > 0)
        side->seconds = seconds / sampled_runs;
    if (side->samples >= GFLOPS_SAMPLES_FOR_TRUST)
        side->row.caveats &= ~GFLOPS_CAVEAT_FEW_SAMPLES;
}

/* The logarithm of a count n has a variance of 1/n. One side may have few: a fall from 1,000
 * samples to 20 is no chance. */
double gflops_change_sampling_noise(const gflops_change *change)
{
    double old = (double)change->sides[GFLOPS_OLD].samples;
    double new = (double)change->sides[GFLOPS_NEW].samples;
    if (fmax(old, new) < GFLOPS_SAMPLES_FOR_TRUST || fmin(old, new) == 0)
        return INFINITY;
    return 100 * expm1(GFLOPS_SAMPLING_ERRORS * sqrt(1 / old + 1 / new));
}

/* One that a stray sample found would be added or removed by chance. */
static bool matters(const gflops_comparison *comparison, const gflops_change *change)
{
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++) {
        if (change->sides[side].samples >= GFLOPS_SAMPLES_FOR_A_RATE)
            return true;
        for (size_t run = 0; run < comparison->sides[side].count; run++) {
            const gflops_row *row = change->sides[side].rows[run];
            if (row && (row->metrics.flop > 0 || row->metrics.has_integer_work))
                return true;
        }
    }
    return false;
}

static gflops_wide flop_moved(const gflops_change *change)
{
    gflops_wide old = change->sides[GFLOPS_OLD].row.metrics.flop;
    gflops_wide new = change->sides[GFLOPS_NEW].row.metrics.flop;
    return old > new ? old - new : new - old;
}

static double longer_time(const gflops_change *change)
{
    double seconds = 0;
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++)
        if (change->sides[side].row.entry)
            seconds = fmax(seconds, change->sides[side].seconds);
    return seconds;
}

static int compare_changes(const void *a, const void *b)
{
    const gflops_change *first = a, *second = b;
    if (flop_moved(first) != flop_moved(second))
        return flop_moved(first) > flop_moved(second) ? -1 : 1;
    if (longer_time(first) != longer_time(second))
        return longer_time(first) > longer_time(second) ? -1 : 1;
    int order = strcmp(first->name, second->name) ?: strcmp(first->module, second->module);
    return order
               ?: (first->occurrence > second->occurrence) -
                      (first->occurrence < second->occurrence);
}

void gflops_comparison_choose_functions(gflops_comparison *comparison)
{
    gflops_changes *changes = &comparison->lists[GFLOPS_LIST_FUNCTIONS];
    size_t kept = 0;
    for (size_t i = 0; i < changes->count; i++) {
        if (matters(comparison, &changes->items[i])) {
            changes->items[kept++] = changes->items[i];
            continue;
        }
        for (int side = 0; side < GFLOPS_SIDE_COUNT; side++)
            free(changes->items[i].sides[side].rows);
    }
    changes->count = kept;
    qsort(changes->items, kept, sizeof *changes->items, compare_changes);
}
