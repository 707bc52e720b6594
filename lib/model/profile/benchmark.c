#include "lib/model/profile/benchmark.h"

#include <math.h>
#include <stdlib.h>

#define NOTICEABLE_PART 1000

#define FEW_SAMPLES 3
#define UNSTABLE_SPREAD 0.10
#define UNSTABLE_MINIMUM 1.05

const char gflops_unstable_sentence[] = "the spread is above 10%, or the minimum moved by more "
                                        "than 5% from one half of the samples to the other";

const char gflops_preempted_sentence[] =
    "even the fastest run was preempted, and was off its core for over a tenth of its time";

const char gflops_counting_cost_sentence[] =
    "a loop that counting keeps from being vectorized in this build, so the rate may be half of "
    "the true one or less; for that, run a build with -DGFLOPS_TIME_ONLY too, and join the two "
    "profiles with 'gflops report --times-from'";

const char *const gflops_status_names[] = {
    [GFLOPS_STATUS_UNCHECKED] = "unchecked",
    [GFLOPS_STATUS_PASSED] = "passed",
    [GFLOPS_STATUS_FAILED] = "failed",
    [GFLOPS_STATUS_SKIPPED] = "skipped",
};

bool gflops_benchmark_is_timed(const gflops_benchmark *benchmark)
{
    return benchmark->status != GFLOPS_STATUS_FAILED && benchmark->status != GFLOPS_STATUS_SKIPPED;
}

bool gflops_benchmark_is_disturbed(const gflops_benchmark *benchmark)
{
    return benchmark->ipc > 0 && !gflops_ipc_is_quiet(benchmark->ipc, benchmark->best_ipc);
}

static int compare_doubles(const void *a, const void *b)
{
    double one = *(const double *)a, other = *(const double *)b;
    return (one > other) - (one < other);
}

double gflops_quantile(double *values, size_t count, double fraction)
{
    qsort(values, count, sizeof *values, compare_doubles);
    double place = fraction * (double)(count - 1);
    size_t below = (size_t)place, above = below + 1 < count ? below + 1 : below;
    return values[below] + (place - (double)below) * (values[above] - values[below]);
}

gflops_sample_statistics gflops_benchmark_statistics(const gflops_benchmark *benchmark)
{
    gflops_sample_statistics found = {.median = NAN, .maximum = NAN, .spread = NAN};
    size_t count = benchmark->sample_count;
    double *samples = count ? calloc(count, sizeof *samples) : NULL;
    if (!samples)
        return found;
    memcpy(samples, benchmark->samples, count * sizeof *samples);

    found.are_few = count < FEW_SAMPLES;
    double drift = 1;
    if (!found.are_few)
        drift = gflops_quantile(samples, count / 2, 0) /
                gflops_quantile(samples + count / 2, count - count / 2, 0);
    found.median = gflops_quantile(samples, count, 0.5);
    found.maximum = gflops_quantile(samples, count, 1);
    if (!found.are_few)
        found.spread =
            (gflops_quantile(samples, count, 0.75) - gflops_quantile(samples, count, 0.25)) /
            found.median;
    found.are_unstable =
        found.spread > UNSTABLE_SPREAD || fmax(drift, 1 / drift) > UNSTABLE_MINIMUM;
    free(samples);
    return found;
}

static uint64_t narrowed(gflops_wide value)
{
    return value < UINT64_MAX ? (uint64_t)value : UINT64_MAX;
}

void gflops_flop_range_add(gflops_flop_range *range, gflops_wide flop, uint64_t runs)
{
    gflops_flop_range batch = {narrowed(flop / runs), narrowed((flop + runs - 1) / runs), true};
    gflops_flop_range_merge(range, &batch);
}

void gflops_flop_range_merge(gflops_flop_range *range, const gflops_flop_range *other)
{
    if (!range->is_known)
        *range = *other;
    if (other->is_known && other->least < range->least)
        range->least = other->least;
    if (other->most > range->most)
        range->most = other->most;
}

uint32_t gflops_flop_range_judge(const gflops_flop_range *range)
{
    bool is_wide = range->most - range->least > range->most / NOTICEABLE_PART;
    return is_wide ? GFLOPS_INCOMPLETE_VARYING : 0;
}

#define MEMBER(member) #member, GFLOPS_MEMBER(gflops_benchmark, member)

static bool has_size(const void *benchmark)
{
    return ((const gflops_benchmark *)benchmark)->size_parameter;
}

static bool is_case(const void *benchmark)
{
    return ((const gflops_benchmark *)benchmark)->kernel;
}

static bool was_watched(const void *benchmark)
{
    return ((const gflops_benchmark *)benchmark)->ipc > 0;
}

static bool varies(const void *benchmark)
{
    const gflops_flop_range *range = &((const gflops_benchmark *)benchmark)->flop_range;
    return range->least < range->most;
}

static const gflops_field parameter_fields[] = {
    {"name", GFLOPS_MEMBER(gflops_parameter, name), .required = true},
    {"value", GFLOPS_MEMBER(gflops_parameter, value), .required = true},
};
static const gflops_schema parameter_schema = {GFLOPS_SCHEMA(gflops_parameter, parameter_fields)};

static const gflops_field case_fields[] = {
    {MEMBER(kernel)},
    {MEMBER(variant)},
    {MEMBER(baseline)},
    {"parameters", GFLOPS_LIST(gflops_benchmark, parameters, parameter_count, parameter_schema)},
    {MEMBER(size_parameter)},
    {MEMBER(size), .applies = has_size},
    {MEMBER(working_set_bytes), .zero_is_unknown = true},
    {MEMBER(cold)},
};
static const gflops_schema case_schema = {GFLOPS_SCHEMA(gflops_benchmark, case_fields)};

static const gflops_field quiet_fields[] = {
    {MEMBER(ipc), .zero_is_unknown = true},
    {MEMBER(best_ipc), .zero_is_unknown = true},
    {"quiet_samples",
     GFLOPS_ARRAY(gflops_benchmark, quiet_samples, quiet_sample_count, gflops_amount_schema),
     .may_be_cut = true},
};
static const gflops_schema quiet_schema = {GFLOPS_SCHEMA(gflops_benchmark, quiet_fields)};

static const gflops_field range_fields[] = {
    {"least_flop", GFLOPS_MEMBER(gflops_flop_range, least)},
    {"most_flop", GFLOPS_MEMBER(gflops_flop_range, most)},
};
static const gflops_schema range_schema = {GFLOPS_SCHEMA(gflops_flop_range, range_fields)};

static int check(void *record, gflops_cause *cause)
{
    (void)cause;
    gflops_benchmark *benchmark = record;
    benchmark->flop_range.is_known = varies(benchmark);
    benchmark->best_ipc = fmax(benchmark->best_ipc, benchmark->ipc);
    if (!gflops_benchmark_is_timed(benchmark)) {
        benchmark->entry.seconds = benchmark->cpu_seconds = benchmark->first_seconds = NAN;
        benchmark->sample_count = benchmark->quiet_sample_count = 0;
        benchmark->ipc = benchmark->best_ipc = 0;
    }
    return 0;
}

static const gflops_field fields[] = {
    {GFLOPS_GROUP(gflops_entry_schema)},
    {GFLOPS_GROUP(case_schema), .applies = is_case},
    {"status", GFLOPS_CHOICE(gflops_benchmark, status, gflops_status_names, GFLOPS_STATUS_COUNT)},
    {MEMBER(message), .optional = true},
    {MEMBER(cpu_seconds)},
    {MEMBER(first_seconds)},
    {MEMBER(preempted), .sparse = true, .is_time = true},
    {GFLOPS_INLINE(gflops_benchmark, flop_range, range_schema), .applies = varies},
    {GFLOPS_GROUP(quiet_schema), .applies = was_watched},
    {MEMBER(allocs)},
    {MEMBER(alloc_bytes)},
    {"samples", GFLOPS_LIST(gflops_benchmark, samples, sample_count, gflops_amount_schema),
     .is_time = true},
};
const gflops_schema gflops_benchmark_schema = {GFLOPS_SCHEMA(gflops_benchmark, fields),
                                               .check = check};

int gflops_benchmark_copy(gflops_benchmark *copy, const gflops_benchmark *benchmark)
{
    return gflops_record_copy(&gflops_benchmark_schema, copy, benchmark);
}

void gflops_benchmark_free(gflops_benchmark *benchmark)
{
    gflops_record_free(&gflops_benchmark_schema, benchmark);
}
