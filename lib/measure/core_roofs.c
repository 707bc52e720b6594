#include "lib/measure/core_roofs.h"

#include "lib/base/message.h"
#include "lib/base/word.h"
#include "lib/measure/kernels/cpu.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Every percentage rests on the peaks, so they get more bursts than the rest. */
#define PEAK_PASSES 64
#define OTHER_PASSES 16

/* A peak that is not round after so many measurements, hours apart, is this core's true one. */
#define MEASUREMENTS_TO_ACCEPT 4

/* The groups of the cache's schedule. */
#define PEAKS "peaks"
#define OTHERS "lower roofs and instructions"

/* Not every core that has mmla is faster with it than with the dot product of the same ISA. */
static bool is_peak(const gflops_kernel *kernel)
{
    const gflops_kernel *roof = gflops_kernel_roof(gflops_kernel_unit(kernel));
    return kernel == roof ||
           (roof && roof->step == GFLOPS_STEP_mmla && strcmp(kernel->isa, roof->isa) == 0);
}

/* The others have too few chains to hide the latency on some cores. */
static bool fills_pipes(const gflops_kernel *kernel)
{
    return is_peak(kernel) && kernel->step == GFLOPS_STEP_fma;
}

const gflops_kernel *gflops_core_next_kernel(const gflops_core_choice *choice,
                                             const gflops_kernel *previous)
{
    const gflops_kernel *kernel = previous;
    while ((kernel = gflops_kernel_next(kernel)))
        if (choice->units >> gflops_kernel_unit(kernel) & 1 &&
            (choice->lower_roofs || is_peak(kernel)) &&
            (!choice->isa || gflops_word_is(choice->isa, kernel->isa)) &&
            (!gflops_kernel_is_matrix(kernel) || gflops_cpu_matrix_is_enabled()))
            break;
    return kernel;
}

static const gflops_timing_loop *next_timing(const gflops_core_choice *choice,
                                             const gflops_timing_loop *previous)
{
    return choice->instructions ? gflops_timing_loop_next(previous) : NULL;
}

static gflops_cache_name kernel_name(const gflops_kernel *kernel, const gflops_core_group *group)
{
    return gflops_cache_name_of("%s %s %s per cycle%s", gflops_precisions[kernel->precision].name,
                                kernel->isa, gflops_kernel_name(kernel), group->suffix);
}

static gflops_cache_name timing_name(const gflops_timing_loop *loop, const gflops_core_group *group)
{
    return gflops_cache_name_of("%s per cycle%s", gflops_timing_names[loop->timing], group->suffix);
}

static bool is_disturbed(const gflops_survey *survey, const gflops_kernel *kernel, double per_cycle)
{
    return fills_pipes(kernel) &&
           gflops_per_cycle_round(per_cycle / gflops_kernel_flop_per_instruction(kernel)) == 0 &&
           gflops_cache_times_measured(&survey->cache, PEAKS) < MEASUREMENTS_TO_ACCEPT;
}

static bool wants_others(const gflops_core_choice *choice)
{
    return choice->lower_roofs || choice->instructions;
}

bool gflops_core_is_due(const gflops_survey *survey, const gflops_core_choice *choice)
{
    if (!gflops_core_next_kernel(choice, NULL) && !next_timing(choice, NULL))
        return false;
    const gflops_cache *cache = &survey->cache;
    bool due = gflops_cache_is_due(cache, wants_others(choice) ? OTHERS : PEAKS);
    gflops_core_group groups[2];
    for (unsigned i = gflops_survey_groups(survey, groups); i-- > 0;) {
        for (const gflops_kernel *at = NULL; (at = gflops_core_next_kernel(choice, at));) {
            double per_cycle = gflops_cache_get(cache, kernel_name(at, &groups[i]).text);
            due |= per_cycle == 0 || is_disturbed(survey, at, per_cycle);
        }
    }
    for (const gflops_timing_loop *loop = NULL; (loop = next_timing(choice, loop));)
        due |= gflops_cache_get(cache, timing_name(loop, groups).text) == 0;
    return due;
}

/* Either the chosen peaks, or all else that is chosen. */
static int measure_part(gflops_survey *survey, const gflops_core_choice *choice,
                        const gflops_core_group *group, bool peaks)
{
    size_t room = 1, kernels = 0;
    for (const gflops_kernel *kernel = NULL; (kernel = gflops_kernel_next(kernel));)
        room++;
    for (const gflops_timing_loop *loop = NULL; (loop = gflops_timing_loop_next(loop));)
        room++;
    gflops_cycle_trial *trials = calloc(room, sizeof *trials);
    if (!trials)
        return -ENOMEM;

    for (const gflops_kernel *kernel = NULL; (kernel = gflops_core_next_kernel(choice, kernel));)
        if (is_peak(kernel) == peaks)
            trials[kernels++] = (gflops_cycle_trial){gflops_kernel_timed(kernel),
                                                     gflops_kernel_flop_per_instruction(kernel),
                                                     .fills_pipes = fills_pipes(kernel)};
    size_t count = kernels;
    for (const gflops_timing_loop *loop = NULL; !peaks && (loop = next_timing(choice, loop));)
        trials[count++] =
            (gflops_cycle_trial){gflops_timing_loop_timed(loop), .units_per_instruction = 1};

    int status =
        gflops_survey_measure(survey, group, trials, count, peaks ? PEAK_PASSES : OTHER_PASSES);
    for (size_t i = 0; i < count; i++) {
        const void *source = trials[i].loop.context;
        gflops_cache_name name =
            i < kernels ? kernel_name(source, group) : timing_name(source, group);
        if (trials[i].wrong)
            gflops_message_warn("no figure for %s: the kernel gives wrong results here", name.text);
        gflops_cache_raise(&survey->cache, name.text, trials[i].per_cycle);
    }
    if (status == 0 && count > 0)
        gflops_cache_note_measured(&survey->cache, peaks ? PEAKS : OTHERS);
    free(trials);
    return status;
}

int gflops_core_measure(gflops_survey *survey, const gflops_core_choice *choice)
{
    gflops_core_group groups[2];
    unsigned count = gflops_survey_groups(survey, groups);
    int status = 0;
    for (unsigned i = 0; status == 0 && i < count; i++) {
        gflops_core_choice own = *choice;
        own.instructions &= i == 0;
        status = measure_part(survey, &own, &groups[i], true)
                     ?: measure_part(survey, &own, &groups[i], false);
    }
    return status;
}

/* One thread's peak says all where the cores are alike. On a hybrid CPU, one more for the end of
 * each group gives the line on which the other numbers of threads lie. */
static int recall_kernel(gflops_machine *machine, const gflops_survey *survey,
                         const gflops_kernel *kernel, double clock_ghz)
{
    gflops_peak peak = gflops_kernel_peak(kernel);
    gflops_core_group groups[2];
    unsigned count = gflops_survey_groups(survey, groups);
    for (unsigned i = 0; i < count; i++) {
        double per_cycle = gflops_cache_get(&survey->cache, kernel_name(kernel, &groups[i]).text);
        if (per_cycle == 0)
            break;
        peak.disturbed |= is_disturbed(survey, kernel, per_cycle);
        unsigned cores = count > 1 ? groups[i].count : 1;
        for (unsigned core = 1; core <= cores && peak.threads < survey->topology.max_threads;
             core++) {
            peak.threads++;
            peak.flop_per_cycle += per_cycle;
            peak.gflops = peak.flop_per_cycle * clock_ghz;
            bool is_corner =
                peak.threads == 1 || core == cores || peak.threads == survey->topology.max_threads;
            if (is_corner && peak.gflops >= GFLOPS_PEAK_MIN_GFLOPS &&
                peak.gflops <= GFLOPS_PEAK_MAX_GFLOPS &&
                gflops_machine_set_peak(machine, &peak) != 0)
                return -ENOMEM;
        }
    }
    return 0;
}

/* None, unless the cache has all that this CPU has loops for. */
static gflops_timings recall_timings(const gflops_survey *survey, double clock_ghz)
{
    gflops_core_group groups[2];
    gflops_survey_groups(survey, groups);
    gflops_timings timings = {0};
    for (const gflops_timing_loop *loop = NULL; (loop = gflops_timing_loop_next(loop));) {
        double per_cycle = gflops_cache_get(&survey->cache, timing_name(loop, groups).text);
        double nanoseconds = 1 / (per_cycle * clock_ghz);
        if (nanoseconds < GFLOPS_TIMING_LEAST_NANOSECONDS ||
            nanoseconds > GFLOPS_TIMING_MOST_NANOSECONDS)
            return (gflops_timings){0};
        timings.nanoseconds[loop->timing] = nanoseconds;
    }
    return timings;
}

int gflops_core_recall(gflops_machine *machine, const gflops_survey *survey,
                       const gflops_core_choice *choice)
{
    double clock_ghz = gflops_survey_clock_ghz(survey);
    if (clock_ghz == 0)
        return 0;
    machine->highest_clock_ghz = clock_ghz;
    int status = 0;
    const gflops_kernel *kernel = NULL;
    while (status == 0 && (kernel = gflops_core_next_kernel(choice, kernel)))
        status = recall_kernel(machine, survey, kernel, clock_ghz);
    if (choice->instructions) {
        machine->timings = recall_timings(survey, clock_ghz);
        for (size_t i = 0; i < machine->peak_count; i++)
            machine->timings.disturbed |= machine->peaks[i].disturbed;
    }
    return status;
}
