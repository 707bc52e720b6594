/* Explains a row. Where its loops were decoded, each is explained on its own and they are added
 * up, with the time in which its threads did not run them. Any other row is taken as one loop. */
#include "lib/derive/explain/explain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_UNMODELLED_SHARE 0.1
/* Of the time, beyond which no limit of the rest stands for the row. */
#define MOST_UNKNOWN_SHARE 0.5
/* A row has no limit if the time without one is this many times that of any limit. */
#define NO_LIMIT_MARGIN 3

/* How many times longer the work takes than if its threads had shared it evenly. */
static double imbalance_of(const gflops_row *row)
{
    double threads = row->metrics.peak_threads;
    if (row->function)
        return row->function->thread_seconds > 0
                   ? threads * row->entry->seconds / row->function->thread_seconds
                   : 1;
    gflops_balance balance = gflops_balance_derive(row->entry);
    return balance.threads > 1 ? balance.most_over_mean * threads / (double)balance.threads : 1;
}

bool gflops_explanation_chain_holds(const gflops_explanation *explanation)
{
    return gflops_chain_holds(&explanation->bounds, explanation->row->entry->seconds * 1e9);
}

/* The share of the peak that the factors would leave without the unexplained one. */
static double explained_share(const gflops_explanation *explanation)
{
    double share = 1;
    for (int factor = 0; factor < GFLOPS_FACTOR_unexplained; factor++)
        share *= explanation->factors[factor];
    return share;
}

static void explain_as_one(gflops_explanation *explanation)
{
    const gflops_lanes *lanes = &gflops_explanation_tally(explanation)->lanes;
    gflops_timed_bounds work = {
        .bounds = explanation->bounds,
        .resources = &explanation->resources,
        .taken = explanation->row->entry->seconds * 1e9,
        .bytes = (double)gflops_lanes_metric(lanes, GFLOPS_METRIC_block_bytes),
        .imbalance = imbalance_of(explanation->row),
    };
    gflops_breakdown breakdown = gflops_breakdown_derive(&work);
    memcpy(explanation->factors, breakdown.factors, sizeof breakdown.factors);
    explanation->bounds = work.bounds;
    explanation->chief = breakdown.chief;
    explanation->limit = breakdown.limit;
    explanation->level = breakdown.level;
    explanation->memory_unseen = breakdown.memory_unseen;
}

/* What the loops of a row come to. */
typedef struct loop_sums {
    double start,
        reached[GFLOPS_FACTOR_COUNT]; /* the breakdowns' times, before and after each step */
    double seconds, samples, decoded_seconds, unseen_seconds;
    double at_level[GFLOPS_LEVEL_COUNT];
    struct hottest {
        const gflops_function *function;
        const gflops_function_loop *loop;
        double seconds;
    } hottest[GFLOPS_LIMIT_COUNT];
} loop_sums;

static void add_loop(gflops_explanation *explanation, loop_sums *sums,
                     const gflops_loop_explanation *loop)
{
    const gflops_breakdown *breakdown = &loop->breakdown;
    double seconds = loop->share * loop->seconds, time = loop->share * breakdown->start;
    sums->start += time;
    for (int factor = 0; factor < GFLOPS_FACTOR_COUNT; factor++)
        sums->reached[factor] += time /= breakdown->factors[factor];
    sums->seconds += seconds;
    sums->samples += loop->share * (double)loop->samples;
    sums->decoded_seconds += loop->mix.is_decoded ? seconds : 0;
    sums->unseen_seconds += breakdown->memory_unseen ? seconds : 0;
    sums->at_level[breakdown->level] += seconds * (1 - breakdown->factors[GFLOPS_FACTOR_memory]);
    explanation->limit_seconds[breakdown->limit] += seconds;
    if (seconds > sums->hottest[breakdown->limit].seconds)
        sums->hottest[breakdown->limit] = (struct hottest){loop->function, loop->loop, seconds};
}

/* A function's time has neither the kernel's nor that asleep. Of a thread that is blocked, only the
 * time counts in which it left one of the row's cores idle. */
static void add_time_parts(gflops_explanation *explanation, double running)
{
    static const gflops_factor factors[GFLOPS_TIME_PART_COUNT] = {
        [GFLOPS_TIME_kernel] = GFLOPS_FACTOR_kernel,
        [GFLOPS_TIME_openmp_wait] = GFLOPS_FACTOR_openmp_wait,
        [GFLOPS_TIME_mpi] = GFLOPS_FACTOR_mpi,
        [GFLOPS_TIME_waiting_for_core] = GFLOPS_FACTOR_waiting_for_core,
        [GFLOPS_TIME_blocked] = GFLOPS_FACTOR_blocked,
    };
    const gflops_row *row = explanation->row;
    const gflops_thread_time *time = row->entry->thread_time;
    double all = row->entry->seconds * (row->metrics.peak_threads ?: 1), sum = running;
    if (row->function && strcmp(row->function->module, "[kernel]") == 0)
        explanation->limit_seconds[GFLOPS_FACTOR_kernel] = row->function->thread_seconds;
    for (int part = GFLOPS_TIME_kernel; time && part < GFLOPS_TIME_PART_COUNT; part++) {
        double seconds = fmax(time->seconds[part], 0), room = fmax(all - sum, 0);
        if (row->function && (part == GFLOPS_TIME_kernel || part == GFLOPS_TIME_blocked))
            continue;
        explanation->limit_seconds[factors[part]] =
            part == GFLOPS_TIME_blocked ? fmin(seconds, room) : seconds;
        if (sum > 0)
            explanation->factors[factors[part]] = sum / (sum + fmin(seconds, room));
        sum += fmin(seconds, room);
    }
    if (row->metrics.peak_threads > 1 && sum > 0 && all > sum) {
        explanation->limit_seconds[GFLOPS_FACTOR_threads] = all - sum;
        explanation->factors[GFLOPS_FACTOR_threads] = sum / all;
    }
}

/* As far as the threads' shares of the flop differ, that is why they wait. */
static void blame_imbalance(gflops_explanation *explanation, double running)
{
    double *seconds = explanation->limit_seconds, *factors = explanation->factors;
    double waited = seconds[GFLOPS_FACTOR_openmp_wait];
    double idle = running * (imbalance_of(explanation->row) - 1) - seconds[GFLOPS_FACTOR_threads];
    if (explanation->row->function || !(idle > 0 && waited > 0))
        return;
    double share = fmin(idle / waited, 1), moved = pow(factors[GFLOPS_FACTOR_openmp_wait], share);
    seconds[GFLOPS_FACTOR_threads] += share * waited;
    seconds[GFLOPS_FACTOR_openmp_wait] -= share * waited;
    factors[GFLOPS_FACTOR_threads] *= moved;
    factors[GFLOPS_FACTOR_openmp_wait] /= moved;
}

static void choose_limit(gflops_explanation *explanation, const loop_sums *sums)
{
    const double *seconds = explanation->limit_seconds;
    gflops_factor chief = 0;
    for (gflops_factor limit = 0; limit < GFLOPS_LIMIT_COUNT; limit++) {
        explanation->seconds += seconds[limit];
        if (limit < GFLOPS_FACTOR_unexplained && seconds[limit] > seconds[chief])
            chief = limit;
    }
    explanation->chief = chief;
    explanation->limit =
        seconds[GFLOPS_FACTOR_unexplained] >= MOST_UNKNOWN_SHARE * explanation->seconds
            ? GFLOPS_FACTOR_unexplained
        : seconds[GFLOPS_NO_LIMIT] > NO_LIMIT_MARGIN * seconds[chief] ? GFLOPS_NO_LIMIT
                                                                      : chief;
    explanation->function = sums->hottest[explanation->limit].function;
    explanation->loop = sums->hottest[explanation->limit].loop;
    for (gflops_level level = 0; level < GFLOPS_LEVEL_COUNT; level++)
        if (sums->at_level[level] > sums->at_level[explanation->level])
            explanation->level = level;
    explanation->memory_unseen = sums->unseen_seconds > sums->seconds / 2;
}

/* False where too few samples tell of them, or most were not decoded. */
static bool explain_by_loops(gflops_explanation *explanation)
{
    gflops_loop_cursor cursor = {explanation->profile, .row = explanation->row};
    gflops_loop_explanation loop;
    loop_sums sums = {0};
    while (gflops_loop_next(&cursor, &loop))
        add_loop(explanation, &sums, &loop);
    for (int factor = 0; factor < GFLOPS_FACTOR_COUNT; factor++)
        explanation->factors[factor] =
            sums.start > 0 ? (factor ? sums.reached[factor - 1] : sums.start) / sums.reached[factor]
                           : 1;
    add_time_parts(explanation, sums.seconds);
    blame_imbalance(explanation, sums.seconds);
    choose_limit(explanation, &sums);
    bool mostly_waits = sums.seconds < explanation->seconds / 2;
    if (sums.samples >= GFLOPS_SAMPLES_FOR_A_RATE ? sums.decoded_seconds > 0 : mostly_waits)
        return true;
    *explanation =
        (gflops_explanation){explanation->profile, explanation->row, explanation->machine,
                             explanation->diagnosis, .limit = GFLOPS_FACTOR_unexplained};
    return false;
}

/* GFLOPS_DIAGNOSIS_LIMITED where nothing stands in the way. */
static gflops_diagnosis find_obstacle(const gflops_explanation *explanation)
{
    const gflops_row *row = explanation->row;
    const gflops_tally *traced = gflops_explanation_tally(explanation);
    gflops_width_flop widths;
    if (!traced->known)
        return GFLOPS_DIAGNOSIS_NOT_TRACED;
    if (row->metrics.flop == 0 && !row->metrics.has_integer_work)
        return GFLOPS_DIAGNOSIS_NO_FLOP;
    /* Work that varies or was cut short still has the time that belongs to it. */
    uint32_t harmless = GFLOPS_INCOMPLETE_VARYING | GFLOPS_INCOMPLETE_CUT_SHORT;
    if (row->entry->incomplete & ~harmless || row->entry->partly_traced)
        return GFLOPS_DIAGNOSIS_INCOMPLETE;
    if (!(row->metrics.peak_percent > 0) || row->caveats & GFLOPS_CAVEAT_IMPOSSIBLE)
        return GFLOPS_DIAGNOSIS_NO_PERCENT;
    if (gflops_lanes_metric(&traced->lanes, GFLOPS_METRIC_instructions) == 0 ||
        !gflops_tally_split_widths(traced, &widths))
        return GFLOPS_DIAGNOSIS_NO_METRICS;
    return gflops_timings_exist(&explanation->machine->timings) ? GFLOPS_DIAGNOSIS_LIMITED
                                                                : GFLOPS_DIAGNOSIS_NO_TIMINGS;
}

static gflops_explanation explain_row(const gflops_profile *profile, const gflops_row *row)
{
    gflops_explanation explanation = {profile, row, &profile->machine,
                                      .limit = GFLOPS_FACTOR_unexplained};
    explanation.diagnosis = find_obstacle(&explanation);
    bool by_loops = (gflops_explanation_has_factors(&explanation) ||
                     explanation.diagnosis == GFLOPS_DIAGNOSIS_NO_FLOP) &&
                    explain_by_loops(&explanation);
    if (!gflops_explanation_has_factors(&explanation))
        return explanation;

    explanation.resources = gflops_resources_derive(row->entry, &row->metrics, &profile->machine);
    explanation.bounds =
        gflops_bounds_derive(gflops_explanation_tally(&explanation), &explanation.resources);
    if (explanation.bounds.unmodelled_flop >
            MOST_UNMODELLED_SHARE * gflops_metrics_main_work(&row->metrics).count ||
        !(explanation.bounds.peak > 0)) {
        explanation.diagnosis = GFLOPS_DIAGNOSIS_NO_MODEL;
        return explanation;
    }
    if (!by_loops)
        explain_as_one(&explanation);
    explanation.factors[GFLOPS_FACTOR_unexplained] =
        row->metrics.peak_percent / 100 / explained_share(&explanation);
    explanation.diagnosis = explanation.limit == GFLOPS_NO_LIMIT ? GFLOPS_DIAGNOSIS_NEAR_PEAK
                            : explanation.limit == GFLOPS_FACTOR_unexplained
                                ? GFLOPS_DIAGNOSIS_WEAK
                                : GFLOPS_DIAGNOSIS_LIMITED;
    explanation.rough =
        profile->machine.timings.disturbed ||
        (explanation.level > GFLOPS_LEVEL_L1 &&
         explanation.resources.disturbed[explanation.level]) ||
        row->caveats & (GFLOPS_CAVEAT_FEW_SAMPLES | GFLOPS_CAVEAT_TIME_ESTIMATED |
                        GFLOPS_CAVEAT_TIME_SIMULATED | GFLOPS_CAVEAT_PEAK_DISTURBED);
    explanation.place = gflops_source_location_find(profile, &explanation);
    return explanation;
}

/* Only going through the loops takes long enough for its result to be kept. */
gflops_explanation gflops_explain(const gflops_profile *profile, const gflops_row *row)
{
    gflops_explanation **kept = row->explained;
    if (kept && *kept && (*kept)->row == row)
        return **kept;
    gflops_explanation explanation = explain_row(profile, row);
    if (kept && !*kept && explanation.seconds > 0 && (*kept = malloc(sizeof explanation)))
        **kept = explanation;
    return explanation;
}

const gflops_tally *gflops_explanation_tally(const gflops_explanation *explanation)
{
    return &explanation->row->entry->sources[GFLOPS_SOURCE_TRACE];
}

const char *gflops_explanation_limit(const gflops_explanation *explanation)
{
    return gflops_factors[explanation->limit].limit;
}
