/* Whether a time has changed between runs that were read from files.
 *
 * The time is the least of all runs, since a neighbour on the machine only ever adds to it. Such a
 * neighbour stays for seconds, so the samples of one run share its mood, and a rank test alone
 * finds a program slower than itself in up to two of five tries. The change must therefore also
 * pass the noise, which is judged from how closely the samples gather at the least one: undisturbed
 * code repeats its best time, and disturbed code only touches it.
 *
 * A steady neighbour escapes that. So a benchmark also brings the IPC of its core, and the samples
 * that were taken while that was at its best. */
#include "lib/derive/compare/comparison.h"
#include "lib/model/profile/benchmark.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Alternating runs share the clock's drift. What is left is the placement of code and data. */
#define DRIFT_WHEN_ALTERNATED 0.01
/* How far the least sample may be above the undisturbed time, in units of its distance from the
 * lower quartile. With 2, kernels that share a core raised false alarms in 7% of tries. */
#define SPREAD_FACTOR 3.0
/* A neighbour on the same core takes at most half of it. */
#define MOST_DISTURBANCE 1.0
#define SLIGHT_SECONDS 1e-3
#define SLIGHT_SHARE 0.01

typedef struct series {
    double *values; /* in rising order */
    size_t count;
} series;

typedef struct rank_test {
    bool possible; /* there are enough values to reach the level */
    bool rose;
    double p_value;
} rank_test;

static int compare_values(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double take_equal(const series *values, size_t *at, double value)
{
    size_t first = *at;
    while (*at < values->count && values->values[*at] == value)
        (*at)++;
    return (double)(*at - first);
}

static double two_sided_p(double distance, double variance)
{
    return distance > 0.5 && variance > 0 ? erfc((distance - 0.5) / sqrt(2 * variance)) : 1;
}

/* Mann and Whitney's test, by the normal approximation with corrections for ties and continuity. */
static rank_test rank(const series *old, const series *new)
{
    if (old->count == 0 || new->count == 0)
        return (rank_test){0};
    double rises = 0, ties = 0;
    for (size_t i = 0, j = 0; i < old->count || j < new->count;) {
        double value = fmin(i < old->count ? old->values[i] : INFINITY,
                            j < new->count ? new->values[j] : INFINITY);
        double below = (double)i;
        double of_old = take_equal(old, &i, value), of_new = take_equal(new, &j, value);
        double tied = of_old + of_new;
        rises += of_new * (below + of_old / 2);
        ties += tied * tied * tied - tied;
    }
    double pairs = (double)old->count * (double)new->count;
    double all = (double)(old->count + new->count);
    double variance = pairs / 12 * (all + 1 - ties / (all * (all - 1)));
    return (rank_test){
        .possible = two_sided_p(pairs / 2, pairs / 12 * (all + 1)) < GFLOPS_COMPARE_LEVEL,
        .rose = rises > pairs / 2,
        .p_value = two_sided_p(fabs(rises - pairs / 2), variance),
    };
}

/* Rounds the place up, so that a few samples do not give the least one. */
static double lower_quartile(const series *samples)
{
    return samples->count > 0 ? samples->values[(samples->count + 2) / 4] : INFINITY;
}

/* What one side gives the tests. */
typedef struct evidence {
    series runs;    /* the time of each */
    series samples; /* of the run with the least lower quartile */
    series quiet;   /* the same, of the quiet runs' quiet samples */
    bool disturbed; /* in every run */
} evidence;

static bool consider_samples(series *quietest, const double *values, size_t count)
{
    series samples = {calloc(count + 1, sizeof(double)), 0};
    if (!samples.values)
        return false;
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i]))
            samples.values[samples.count++] = values[i];
    qsort(samples.values, samples.count, sizeof(double), compare_values);

    if (lower_quartile(&samples) < lower_quartile(quietest)) {
        free(quietest->values);
        *quietest = samples;
    } else {
        free(samples.values);
    }
    return true;
}

/* A machine's first runs may not have seen its best yet, which a later one has. 0 where the runs
 * are from several machines. */
static double common_best_ipc(const gflops_comparison *comparison, const gflops_change *change)
{
    const char *first = comparison->sides[GFLOPS_OLD].items[0].profile.machine.fingerprint;
    double best = 0;
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++) {
        for (size_t i = 0; i < comparison->sides[side].count; i++) {
            const gflops_row *row = change->sides[side].rows[i];
            if (strcmp(comparison->sides[side].items[i].profile.machine.fingerprint, first) != 0)
                return 0;
            if (row && row->benchmark)
                best = fmax(best, row->benchmark->best_ipc);
        }
    }
    return best;
}

static bool consider_benchmark(evidence *found, const gflops_benchmark *benchmark, double best_ipc)
{
    best_ipc = fmax(best_ipc, benchmark->best_ipc);
    bool quiet = gflops_ipc_is_quiet(benchmark->ipc, best_ipc);
    found->disturbed &= benchmark->ipc > 0 && !quiet;
    if (quiet && benchmark->quiet_sample_count >= GFLOPS_LEAST_QUIET_SAMPLES &&
        !consider_samples(&found->quiet, benchmark->quiet_samples, benchmark->quiet_sample_count))
        return false;
    return consider_samples(&found->samples, benchmark->samples, benchmark->sample_count);
}

static bool gather(evidence *found, const gflops_compared_entry *side, size_t run_count,
                   double best_ipc)
{
    series *runs = &found->runs;
    runs->values = calloc(run_count, sizeof(double));
    if (!runs->values)
        return false;
    found->disturbed = side->row.benchmark != NULL;
    for (size_t i = 0; i < run_count; i++) {
        const gflops_row *row = side->rows[i];
        bool timed = row && isfinite(row->entry->seconds);
        /* A function that no sample found took next to no time. */
        if (timed || side->row.function)
            runs->values[runs->count++] = timed ? row->entry->seconds : 0;
        if (timed && row->benchmark && !consider_benchmark(found, row->benchmark, best_ipc))
            return false;
    }
    qsort(runs->values, runs->count, sizeof(double), compare_values);
    return true;
}

/* Only the slower side's disturbance can have made up the difference. The IPC tells that there was
 * one, but not its size: a neighbour that took a tenth of it made an element-wise product 75%
 * slower. */
static double noise_of(const evidence *slower, const series *samples)
{
    double spread =
        slower->disturbed ? INFINITY : lower_quartile(samples) / slower->runs.values[0] - 1;
    return (1 + GFLOPS_CLOCK_DRIFT) *
               (1 + fmin(SPREAD_FACTOR * fmax(spread, 0), MOST_DISTURBANCE)) -
           1;
}

/* Records a test's outcome, and tells whether it found a change. */
static bool decide(gflops_change *change, const char *name, rank_test test, double noise)
{
    double ratio = 1 + change->time_percent / 100;
    bool rose = ratio > 1;
    bool found = test.p_value < GFLOPS_COMPARE_LEVEL && test.rose == rose &&
                 fmax(ratio, 1 / ratio) > 1 + noise;
    change->test = name;
    change->p_value = test.p_value;
    change->noise_percent = 100 * (rose ? noise : noise / (1 + noise));
    change->verdict = GFLOPS_VERDICT_WITHIN_NOISE;
    if (found)
        change->verdict = rose ? GFLOPS_VERDICT_SLOWER : GFLOPS_VERDICT_FASTER;
    return found;
}

/* A function's pooled samples say nothing of the neighbours, so they find only a change that is
 * more than any neighbour makes. */
static void judge_function(gflops_change *change, rank_test of_runs, double drift)
{
    double sampling = gflops_change_sampling_noise(change) / 100;
    if (of_runs.possible && decide(change, "runs", of_runs, fmax(drift, sampling)))
        return;
    double noise = (1 + sampling) * (1 + GFLOPS_CLOCK_DRIFT) * (1 + MOST_DISTURBANCE) - 1;
    double distance = fabs(log1p(change->time_percent / 100));
    double errors = GFLOPS_SAMPLING_ERRORS * distance / log1p(sampling);
    if (distance > log1p(noise))
        decide(change, "samples",
               (rank_test){true, change->time_percent > 0, erfc(errors / M_SQRT2)}, noise);
}

static void judge(gflops_change *change, const evidence *old, const evidence *new, bool alternated)
{
    bool single = old->runs.count < 2 && new->runs.count < 2 &&
                  (old->samples.count == 0 || new->samples.count == 0);
    change->verdict = single ? GFLOPS_VERDICT_NO_SAMPLES : GFLOPS_VERDICT_FEW_SAMPLES;

    const evidence *slower = change->time_percent > 0 ? new : old;
    bool quiet = old->quiet.count > 0 && new->quiet.count > 0;
    rank_test of_samples =
        quiet ? rank(&old->quiet, &new->quiet) : rank(&old->samples, &new->samples);
    rank_test of_runs = rank(&old->runs, &new->runs);
    double drift = alternated ? DRIFT_WHEN_ALTERNATED : GFLOPS_CLOCK_DRIFT;
    if (change->module) {
        judge_function(change, of_runs, drift);
        return;
    }

    /* Unless the runs alternated, a neighbour may have stayed for all of one side's, and the
     * samples are the better evidence. So they are where one is known to have stayed. */
    if (of_runs.possible && ((alternated && !slower->disturbed) || !of_samples.possible) &&
        decide(change, "runs", of_runs, drift))
        return;
    if (of_samples.possible &&
        !decide(change, "samples", of_samples,
                noise_of(slower, quiet ? &slower->quiet : &slower->samples)) &&
        (old->disturbed || new->disturbed))
        change->verdict = GFLOPS_VERDICT_DISTURBED;
}

bool gflops_change_is_slight(const gflops_change *change, double percent)
{
    const gflops_compared_entry *old = &change->sides[GFLOPS_OLD];
    double added = old->seconds * percent / 100;
    return !old->row.benchmark && added < SLIGHT_SECONDS &&
           added < SLIGHT_SHARE * change->total_seconds;
}

int gflops_comparison_judge_time(const gflops_comparison *comparison, gflops_change *change)
{
    double old = change->sides[GFLOPS_OLD].seconds;
    double new = change->sides[GFLOPS_NEW].seconds;
    double percent = old == new ? 0 : 100 * (new - old) / old;
    change->verdict = GFLOPS_VERDICT_UNKNOWN;
    if (!isfinite(percent))
        return 0;
    change->time_percent = percent;
    if (change->module && isinf(gflops_change_sampling_noise(change))) {
        change->verdict = GFLOPS_VERDICT_FEW_SAMPLES;
        return 0;
    }

    evidence sides[GFLOPS_SIDE_COUNT] = {0};
    bool gathered = true;
    double best_ipc = common_best_ipc(comparison, change);
    for (int side = 0; gathered && side < GFLOPS_SIDE_COUNT; side++) {
        gathered =
            gather(&sides[side], &change->sides[side], comparison->sides[side].count, best_ipc);
        change->sides[side].disturbed = sides[side].disturbed;
    }
    if (gathered)
        judge(change, &sides[GFLOPS_OLD], &sides[GFLOPS_NEW], comparison->alternated);
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++) {
        free(sides[side].runs.values);
        free(sides[side].samples.values);
        free(sides[side].quiet.values);
    }
    return gathered ? 0 : -ENOMEM;
}
