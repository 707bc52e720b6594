#include "lib/derive/compare/pairs.h"

#include "lib/base/array.h"
#include "lib/model/profile/benchmark.h"

#include <math.h>

/* A benchmark's batches are summed up by so many quantiles. It is odd. */
#define QUANTILES 15

/* A sequential sign test. Each value is below the true median with probability 1/2. The likelihood
 * of the signs under Jeffreys's prior, over that under 1/2, is then a martingale, and by Ville's
 * inequality it ever reaches 1 / error_rate with at most that probability. */
size_t gflops_median_interval_rank(size_t count, double error_rate)
{
    double evidence = 1; /* against a median that has rank values below it */
    for (size_t i = 0; i < count; i++)
        evidence *= (2 * (double)i + 1) / ((double)i + 1);
    size_t rank = 0;
    for (; 2 * rank < count && evidence * error_rate >= 1; rank++)
        evidence *= ((double)rank + 0.5) / ((double)(count - rank) - 0.5);
    return rank;
}

size_t gflops_pairs_rank(const gflops_pairs *pairs, size_t pair_count)
{
    return gflops_median_interval_rank(pair_count,
                                       GFLOPS_PAIRS_ERROR_RATE / (double)pairs->entry_count);
}

/* False for an entry that has no time of its own, or when out of memory. */
static bool find_quantiles(const gflops_row *row, const gflops_compared_run *run,
                           double quantiles[QUANTILES])
{
    if (!row || row->entry->benchmarked ||
        (row == &run->view.total && run->profile.benchmark_count > 0))
        return false;
    bool has_batches = row->benchmark && row->benchmark->sample_count > 0;
    size_t count = has_batches ? row->benchmark->sample_count : 1;
    double *samples = calloc(count, sizeof *samples);
    if (!samples)
        return false;
    memcpy(samples, has_batches ? row->benchmark->samples : &row->entry->seconds,
           count * sizeof *samples);
    for (size_t i = 0; i < QUANTILES; i++)
        quantiles[i] = gflops_quantile(samples, count, ((double)i + 0.5) / QUANTILES);
    free(samples);
    return quantiles[0] > 0;
}

/* The ratio is Hodges and Lehmann's: the median over all ways to take a batch of each side. Where a
 * neighbour slowed half of the batches, it holds steady while either side's median jumps. */
static bool add_pair(gflops_pairs *pairs, const gflops_change *change, const gflops_runs *sides)
{
    double old[QUANTILES], new[QUANTILES], ratios[QUANTILES * QUANTILES];
    if (!find_quantiles(change->sides[GFLOPS_OLD].rows[0], sides[GFLOPS_OLD].items, old) ||
        !find_quantiles(change->sides[GFLOPS_NEW].rows[0], sides[GFLOPS_NEW].items, new))
        return true;
    for (size_t i = 0; i < LENGTH(ratios); i++)
        ratios[i] = new[i / QUANTILES] / old[i % QUANTILES];
    size_t place = gflops_lookup_add(&pairs->places, change->key, pairs->entry_count);
    if (place == GFLOPS_NOT_FOUND ||
        (place == pairs->entry_count && !GFLOPS_APPEND(pairs->entries, pairs->entry_count)))
        return false;
    struct gflops_paired_times *times = &pairs->entries[place];
    struct gflops_pair *pair = GFLOPS_APPEND(times->items, times->count);
    if (pair)
        *pair = (struct gflops_pair){{old[QUANTILES / 2], new[QUANTILES / 2]},
                                     gflops_quantile(ratios, LENGTH(ratios), 0.5)};
    return pair;
}

int gflops_pairs_add(gflops_pairs *pairs, const gflops_runs sides[GFLOPS_SIDE_COUNT])
{
    gflops_comparison round = {.sides = {sides[GFLOPS_OLD], sides[GFLOPS_NEW]}};
    bool added = true;
    for (int list = 0; added && list < GFLOPS_LIST_FUNCTIONS; list++) {
        added = gflops_comparison_pair(&round, list) == 0;
        for (size_t i = 0; added && i < round.lists[list].count; i++)
            added = add_pair(pairs, &round.lists[list].items[i], sides);
    }
    gflops_comparison_free(&round);
    pairs->rounds++;
    return added ? 0 : -ENOMEM;
}

void gflops_pairs_free(gflops_pairs *pairs)
{
    for (size_t i = 0; i < pairs->entry_count; i++)
        free(pairs->entries[i].items);
    free(pairs->entries);
    gflops_lookup_free(&pairs->places);
    *pairs = (gflops_pairs){0};
}

bool gflops_pairs_judge(const gflops_pairs *pairs, gflops_change *change)
{
    size_t place = gflops_lookup_find(&pairs->places, change->key);
    if (place == GFLOPS_NOT_FOUND)
        return false;
    const struct gflops_paired_times *times = &pairs->entries[place];
    size_t count = times->count;
    double values[GFLOPS_COMPARE_MAX_RUNS];
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++) {
        for (size_t i = 0; i < count; i++)
            values[i] = times->items[i].seconds[side];
        change->sides[side].seconds = gflops_quantile(values, count, 0.5);
        change->sides[side].run_count = count;
        change->sides[side].row.caveats &= ~GFLOPS_CAVEAT_UNSTABLE;
    }
    for (size_t i = 0; i < count; i++)
        values[i] = log(times->items[i].ratio);
    change->pair_count = count;
    change->time_percent = 100 * expm1(gflops_quantile(values, count, 0.5));
    change->verdict = GFLOPS_VERDICT_FEW_SAMPLES;

    size_t rank = gflops_pairs_rank(pairs, count);
    if (rank == 0)
        return true;
    change->test = "pairs";
    change->low_percent = 100 * expm1(values[rank - 1]);
    change->high_percent = 100 * expm1(values[count - rank]);
    if (change->low_percent > 0 && change->time_percent > GFLOPS_LEAST_CHANGE_PERCENT)
        change->verdict = GFLOPS_VERDICT_SLOWER;
    else if (change->high_percent < 0 && change->time_percent < -GFLOPS_LEAST_CHANGE_PERCENT)
        change->verdict = GFLOPS_VERDICT_FASTER;
    else
        change->verdict = GFLOPS_VERDICT_WITHIN_NOISE;
    return true;
}
