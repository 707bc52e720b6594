#include "lib/runtime/suite/outcome.h"

#include "lib/base/clock.h"
#include "lib/measure/profile_roofs.h"
#include "lib/runtime/benchmark/timer.h"
#include "lib/runtime/process/process.h"
#include "lib/runtime/suite/case.h"

#include <errno.h>
#include <math.h>

#define EMPTY_CALLS 1000
#define EMPTY_CALL_READINGS 100
#define NEARLY_EMPTY_CALL 1.2
#define SURELY_NOT_EMPTY_SECONDS 20e-9

const gflops_doubt_row gflops_doubts[] = {
    [GFLOPS_DOUBT_UNSTABLE] = {"unstable", "the timing is unstable: ", gflops_unstable_sentence,
                               true},
    [GFLOPS_DOUBT_FEW_SAMPLES] = {"few-samples", "there are too few samples to show a spread; ",
                                  "a longer --time gives more", false},
    [GFLOPS_DOUBT_BUSY] = {"busy", "the machine is busy: ",
                           "other work took the core for over a tenth of the time", false},
    [GFLOPS_DOUBT_DISTURBED] = {"disturbed", gflops_disturbed_sentence,
                                "; --wait waits for a quiet moment", false},
    [GFLOPS_DOUBT_SUBNORMALS] = {"subnormals", "a run meets ", gflops_subnormals_sentence, false},
    [GFLOPS_DOUBT_COUNTING] = {"counting", "a run has ", gflops_counting_cost_sentence, false},
    [GFLOPS_DOUBT_EMPTY] = {"empty", "a run takes ", gflops_empty_run_sentence, false},
    [GFLOPS_DOUBT_IMPOSSIBLE] = {"impossible",
                                 "the rate is impossible: ", gflops_impossible_sentence, true},
    [GFLOPS_DOUBT_ABOVE_PEAK] = {"above-peak",
                                 "the rate is above 100%: ", gflops_above_peak_sentence, true},
    [GFLOPS_DOUBT_PARTIAL_PEAK] = {"no-peak", "no peak is known for a precision, ",
                                   "which the percentage leaves out", true},
    [GFLOPS_DOUBT_ROUGH_PEAK] = {"rough-peak",
                                 "the peak was measured on a busy machine, or scaled ",
                                 "from another number of threads; 'gflops peak' measures it well",
                                 true},
    [GFLOPS_DOUBT_INCOMPLETE] = {"incomplete", "the count is incomplete", "", true},
};

gflops_doubt_list gflops_doubt_list_of(unsigned doubts)
{
    gflops_doubt_list list = {""};
    char *end = list.text;
    for (int doubt = 0; doubt < GFLOPS_DOUBT_COUNT; doubt++)
        if (doubts >> doubt & 1)
            end = stpcpy(end > list.text ? stpcpy(end, " ") : end, gflops_doubts[doubt].key);
    return list;
}

static bool is_baseline(const gflops_suite_family *family, size_t variant, const char *chosen)
{
    int index = chosen ? gflops_family_find_variant(family, chosen) : -1;
    return variant == (index < 0 ? 0 : (size_t)index);
}

static void forget_figures(gflops_case_outcome *outcome)
{
    gflops_benchmark *benchmark = &outcome->benchmark;
    char *name = benchmark->entry.name;
    benchmark->entry.name = NULL;
    gflops_entry_free(&benchmark->entry);
    benchmark->entry = (gflops_entry){.name = name, .parent = GFLOPS_NO_PARENT, .seconds = NAN};
    benchmark->cpu_seconds = benchmark->first_seconds = NAN;
    benchmark->allocs = benchmark->alloc_bytes = NAN;
    benchmark->sample_count = outcome->repetition_count = 0;
    benchmark->ipc = benchmark->best_ipc = 0;
    benchmark->quiet_sample_count = 0;
    outcome->doubts = 0;
}

int gflops_outcome_init(gflops_case_outcome *outcome, const gflops_sweep_point *point,
                        size_t variant, const gflops_suite_arguments *request)
{
    const gflops_suite_family *family = point->family;
    gflops_problem_string name;
    gflops_point_name(point, variant, &name);
    gflops_parameter parameters[GFLOPS_MAX_AXES];
    gflops_benchmark borrowed = {
        .entry.name = name.text,
        .kernel = (char *)family->name,
        .variant = (char *)family->variants[variant].name,
        .baseline = is_baseline(family, variant, request->baseline),
        .parameters = parameters,
        .parameter_count = family->axis_count,
        .cold = point->cold,
    };
    for (size_t i = 0; i < family->axis_count; i++) {
        const gflops_axis *axis = &family->axes[i];
        parameters[i] = (gflops_parameter){(char *)axis->name, (char *)point->values[i].text};
        if (!borrowed.size_parameter &&
            (axis->kind == GFLOPS_AXIS_SIZE || axis->kind == GFLOPS_AXIS_SHAPE)) {
            borrowed.size_parameter = parameters[i].name;
            borrowed.size = point->values[i].number;
        }
    }

    *outcome = (gflops_case_outcome){.point = point, .variant = variant};
    outcome->repetitions = calloc(request->repetitions, sizeof *outcome->repetitions);
    int status = gflops_benchmark_copy(&outcome->benchmark, &borrowed);
    forget_figures(outcome);
    return outcome->repetitions ? status : -ENOMEM;
}

void gflops_outcome_free(gflops_case_outcome *outcome)
{
    gflops_benchmark_free(&outcome->benchmark);
    free(outcome->repetitions);
    outcome->repetitions = NULL;
}

void gflops_outcome_set_status(gflops_case_outcome *outcome, gflops_status status,
                               const char *message)
{
    gflops_benchmark *benchmark = &outcome->benchmark;
    benchmark->status = status;
    free(benchmark->message);
    benchmark->message = *message ? strdup(message) : NULL;
    if (!gflops_benchmark_is_timed(benchmark))
        forget_figures(outcome);
}

static void derive_statistics(gflops_case_outcome *outcome)
{
    gflops_sample_statistics statistics = gflops_benchmark_statistics(&outcome->benchmark);
    outcome->median = statistics.median;
    outcome->maximum = statistics.maximum;
    outcome->spread = statistics.spread;
    if (statistics.are_few)
        outcome->doubts |= 1U << GFLOPS_DOUBT_FEW_SAMPLES;
    if (statistics.are_unstable)
        outcome->doubts |= 1U << GFLOPS_DOUBT_UNSTABLE;
}

static void do_nothing(void *state)
{
    (void)state;
}

static bool seems_empty(const gflops_variant *variant, double seconds)
{
    if (variant->loop)
        return gflops_run_seems_empty(seconds);
    if (!(seconds < SURELY_NOT_EMPTY_SECONDS))
        return false;
    static const gflops_variant empty = {.run = do_nothing};
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < EMPTY_CALL_READINGS; i++) {
        uint64_t start = gflops_clock_ticks();
        gflops_variant_run(&empty, NULL, EMPTY_CALLS);
        uint64_t ticks = gflops_clock_ticks() - start;
        if (ticks < least)
            least = ticks;
    }
    return seconds < NEARLY_EMPTY_CALL * (double)least * gflops_clock_tick_seconds() / EMPTY_CALLS;
}

static void derive_rates(gflops_case_outcome *outcome, gflops_machine *machine)
{
    const gflops_entry *entry = &outcome->benchmark.entry;
    gflops_entry_require_peaks(entry, machine, true);
    outcome->metrics = gflops_metrics_derive(entry, machine);

    const gflops_metrics *metrics = &outcome->metrics;
    bool impossible = gflops_benchmark_is_impossible(metrics, entry);
    const bool doubts[GFLOPS_DOUBT_COUNT] = {
        [GFLOPS_DOUBT_DISTURBED] = gflops_benchmark_is_disturbed(&outcome->benchmark),
        [GFLOPS_DOUBT_EMPTY] =
            !impossible &&
            seems_empty(&outcome->point->family->variants[outcome->variant], entry->seconds),
        [GFLOPS_DOUBT_IMPOSSIBLE] = impossible,
        [GFLOPS_DOUBT_ABOVE_PEAK] = !impossible && metrics->peak_percent > 100,
        [GFLOPS_DOUBT_PARTIAL_PEAK] = metrics->without_peak != 0,
        [GFLOPS_DOUBT_ROUGH_PEAK] = metrics->peak_estimated || metrics->peak_disturbed,
        [GFLOPS_DOUBT_INCOMPLETE] = entry->incomplete != 0,
    };
    for (int doubt = 0; doubt < GFLOPS_DOUBT_COUNT; doubt++)
        outcome->doubts |= (unsigned)doubts[doubt] << doubt;
}

void gflops_outcomes_derive(gflops_case_outcome *outcomes, size_t count, gflops_machine *machine)
{
    double baseline_seconds = NAN;
    for (size_t i = 0; i < count; i++)
        if (outcomes[i].benchmark.baseline)
            baseline_seconds = outcomes[i].benchmark.entry.seconds;
    for (size_t i = 0; i < count; i++) {
        derive_statistics(&outcomes[i]);
        derive_rates(&outcomes[i], machine);
        outcomes[i].speedup = baseline_seconds / outcomes[i].benchmark.entry.seconds;
    }
}
