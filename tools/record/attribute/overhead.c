#include "tools/record/attribute/overhead.h"

#include <math.h>
#include <stdlib.h>

/* Not all overhead shows in samples. With more than this share, or with no sample of any, the rest
 * may matter. */
#define TRUSTED_OVERHEAD 0.25
/* A few samples can stand for more time than a short run had. */
#define MOST_OVERHEAD 0.95

double gflops_traced_time_set(gflops_entry *entry, double seconds, double overhead)
{
    overhead = fmin(overhead, MOST_OVERHEAD * seconds);
    entry->seconds = seconds - overhead;
    entry->seconds_traced = overhead > TRUSTED_OVERHEAD * seconds || overhead == 0;
    return overhead;
}

/* The samples are summed over threads. Some of those in overhead were at the region's boundaries,
 * which its clock leaves out, so it keeps at least the time of the others. */
static double overhead_of(const gflops_entry *region, const gflops_time_sum *sum, double active)
{
    double threads = fmax((active + sum->overhead_seconds) / region->seconds, 1);
    double least = active / fmax(ceil(threads - TRUSTED_OVERHEAD), region->threads_at_once);
    return fmax(fmin(sum->overhead_seconds / threads, region->seconds - least), 0);
}

static void scale_parts(gflops_entry *region, double factor)
{
    for (size_t i = 0; i < region->share_count; i++)
        region->shares[i].seconds *= factor;
    for (size_t i = 0; i < region->caller_count; i++)
        region->callers[i].seconds *= factor;
}

bool gflops_regions_take_overhead_off(gflops_profile *profile, const gflops_time_sum *sums,
                                      double sample_period)
{
    double *factors = calloc(profile->region_count + 1, sizeof *factors);
    for (size_t i = 0; factors && i < profile->region_count; i++) {
        gflops_entry *region = &profile->regions[i];
        bool is_inner = region->parent < i;
        const gflops_entry *parent = is_inner ? &profile->regions[region->parent] : &profile->total;
        double parent_factor = is_inner ? factors[region->parent] : 1;
        double parent_measured =
            is_inner ? parent->seconds / parent_factor : profile->whole.traced_seconds;
        double measured = region->seconds, active = 0;
        factors[i] = 1;
        if (!region->seconds_traced || region->benchmarked || !(measured > 0))
            continue;
        for (int part = 0; part < GFLOPS_TIME_PART_COUNT; part++)
            active += part == GFLOPS_TIME_blocked ? 0 : sums[i].time.seconds[part];
        if (active >= GFLOPS_SAMPLES_FOR_TRUST * sample_period)
            gflops_traced_time_set(region, measured, overhead_of(region, &sums[i], active));
        else
            region->seconds *= parent_factor;
        /* What fitted in its parent still does. But a region that keeps its mark has its overhead
         * too, and the total does not. */
        if (measured <= parent_measured && (is_inner || !region->seconds_traced))
            region->seconds = fmin(region->seconds, parent->seconds);
        factors[i] = region->seconds / measured;
        scale_parts(region, factors[i]);
    }
    bool had_memory = factors != NULL;
    free(factors);
    return had_memory;
}
