/* Joins the times of the second run to the counts of the first, as far as the two were alike. */
#include "lib/measure/this_machine.h"
#include "lib/merge/merge.h"
#include "tools/record/native.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/* A function or a process that took so much of one run cannot be missed in the other by chance. */
#define SIGNIFICANT_SAMPLES 25
#define SIGNIFICANT_SHARE 0.2
#define SIGNIFICANT_SECONDS 0.25

#define DIFFERENT "The second run did not do the same as the traced one: "

static bool has_name(const gflops_execution *execution, const char *name)
{
    return strncmp(basename(execution->entry.name), name,
                   sizeof(gflops_seen_process){0}.name - 1) == 0;
}

static bool may_be(const gflops_execution *execution, const gflops_seen_process *seen)
{
    return has_name(execution, seen->name) || has_name(execution, seen->former_name) ||
           execution->entry.calls != 1;
}

static double seconds_of(const gflops_seen_process *seen)
{
    return (double)(seen->last - seen->first) / 1e9;
}

/* Both return the name of a process of their own run that the other lacks, or NULL. */

static const char *find_only_native(const gflops_rerun *rerun, const gflops_profile *profile)
{
    for (size_t i = 0; i < rerun->process_count; i++) {
        const gflops_seen_process *seen = &rerun->processes[i];
        bool passes = seconds_of(seen) < SIGNIFICANT_SECONDS;
        for (size_t j = 0; !passes && j < profile->whole.execution_count; j++)
            passes = may_be(&profile->whole.executions[j], seen);
        if (!passes)
            return seen->name;
    }
    return NULL;
}

static const char *find_only_traced(const gflops_rerun *rerun, const gflops_profile *profile)
{
    double significant = fmax(SIGNIFICANT_SECONDS, SIGNIFICANT_SHARE * profile->total.seconds);
    for (size_t i = 0; i < profile->whole.execution_count; i++) {
        const gflops_execution *execution = &profile->whole.executions[i];
        bool passes = !(execution->entry.seconds >= significant) || execution->pid == profile->pid;
        for (size_t j = 0; !passes && j < rerun->process_count; j++)
            passes = may_be(execution, &rerun->processes[j]);
        if (!passes)
            return execution->entry.name;
    }
    return NULL;
}

static bool is_same_function(const gflops_function *a, const gflops_function *b)
{
    return a->offset == b->offset && strcmp(a->module, b->module) == 0;
}

/* Code of no file is elsewhere in each run. */
static const char *find_sampled_only_in(const gflops_whole *one, const gflops_whole *other)
{
    double samples = 0;
    for (size_t i = 0; i < one->function_count; i++)
        samples += (double)one->functions[i].samples;
    for (size_t i = 0; i < one->function_count; i++) {
        const gflops_function *function = &one->functions[i];
        bool passes =
            (double)function->samples < fmax(SIGNIFICANT_SAMPLES, SIGNIFICANT_SHARE * samples) ||
            function->module[0] == '[';
        for (size_t j = 0; !passes && j < other->function_count; j++)
            passes =
                other->functions[j].samples && is_same_function(function, &other->functions[j]);
        if (!passes)
            return function->entry.name;
    }
    return NULL;
}

static void warn_if(gflops_run_result *result, const char *run, const char *deed, const char *name)
{
    if (name)
        GFLOPS_RUN_WARN(result, DIFFERENT "only the %s %s '%s'.", run, deed, name);
}

/* Returns whether the runs differ. */
static bool compare_runs(const gflops_rerun *rerun, gflops_run_result *result)
{
    const gflops_profile *profile = &result->profile;
    size_t warnings = profile->warning_count;
    if (rerun->child.status != result->child.status)
        GFLOPS_RUN_WARN(result, DIFFERENT "its exit status was %d, not %d.",
                        WEXITSTATUS(rerun->child.status), WEXITSTATUS(result->child.status));
    warn_if(result, "second", "ran", find_only_native(rerun, profile));
    warn_if(result, "first", "ran", find_only_traced(rerun, profile));

    const gflops_whole *native = &rerun->sampled.whole;
    if (native->sample_hertz > 0) {
        warn_if(result, "second", "spent time in", find_sampled_only_in(native, &profile->whole));
        warn_if(result, "first", "spent time in", find_sampled_only_in(&profile->whole, native));
    }
    return profile->warning_count > warnings;
}

/* The nth child of a name in one run is the nth in the other, if both have as many. */
static double find_child_seconds(const gflops_rerun *rerun, const gflops_profile *profile,
                                 size_t index)
{
    const gflops_execution *executions = profile->whole.executions;
    const char *name = basename(executions[index].entry.name);
    size_t place = 0, traced = 0, native = 0;
    for (size_t i = 0; i < profile->whole.execution_count; i++) {
        bool is_namesake = executions[i].pid != profile->pid && has_name(&executions[i], name);
        traced += is_namesake;
        place += is_namesake && i < index;
    }
    double seconds = 0;
    for (size_t i = 0; i < rerun->process_count; i++) {
        const gflops_seen_process *seen = &rerun->processes[i];
        if (seen->pid != rerun->child.pid && has_name(&executions[index], seen->name) &&
            native++ == place)
            seconds = seconds_of(seen);
    }
    return native == traced && seconds > 0 ? seconds : NAN;
}

static void time_processes(const gflops_rerun *rerun, gflops_profile *profile)
{
    gflops_whole *whole = &profile->whole;
    size_t programs = 0; /* that the first process ran, one after the other */
    for (size_t i = 0; i < whole->execution_count; i++)
        programs += whole->executions[i].pid == profile->pid;
    for (size_t i = 0; i < whole->execution_count; i++) {
        gflops_entry *entry = &whole->executions[i].entry;
        bool is_first = whole->executions[i].pid == profile->pid;
        if (is_first)
            entry->seconds = programs == 1 ? profile->total.seconds : NAN;
        else
            entry->seconds = find_child_seconds(rerun, profile, i);
        entry->seconds_estimated = !is_first;
        entry->seconds_traced = profile->total.seconds_traced;
    }
}

#define SWAP(a, b)                 \
    do {                           \
        __typeof__(a) first = (a); \
        (a) = (b);                 \
        (b) = first;               \
    } while (0)

static void take_samples(gflops_profile *sampled, gflops_profile *profile)
{
    gflops_whole *from = &sampled->whole, *to = &profile->whole;
    for (size_t i = 0; i < profile->region_count; i++) {
        free(profile->regions[i].thread_time);
        profile->regions[i].thread_time = NULL;
    }
    SWAP(profile->total.thread_time, sampled->total.thread_time);
    if (from->sample_hertz == 0) {
        for (size_t i = 0; i < to->function_count; i++)
            to->functions[i].entry.seconds_traced |= to->functions[i].samples > 0;
        return;
    }
    SWAP(to->functions, from->functions);
    SWAP(to->function_count, from->function_count);
    SWAP(to->stacks, from->stacks);
    SWAP(to->stack_count, from->stack_count);
}

/* The second run's own profile serves for its times alone. Its macros count as the first run's did.
 */
static void take_times(gflops_rerun *rerun, gflops_run_result *result)
{
    gflops_profile *timed = &rerun->own;
    gflops_hardware *counters = timed->total.hardware;
    const gflops_hardware *first = result->profile.total.hardware;
    if (counters && first)
        counters->doubts |= first->doubts & GFLOPS_HARDWARE_PARTIAL;
    bool traced = timed->total.seconds_traced;
    timed->total.hardware = NULL;
    gflops_entry_free(&timed->total);
    timed->total.hardware = counters;
    timed->total.calls = 1;
    timed->total.seconds_traced = traced;
    timed->total.seconds = (double)(rerun->child.ended - rerun->child.started) / 1e9;
    while (timed->warning_count > 0)
        free(timed->warnings[--timed->warning_count]);
    gflops_machine_free(&timed->machine);
    gflops_machine_describe(&timed->machine);

    gflops_whole whole = result->profile.whole;
    result->profile.whole = (gflops_whole){0};
    result->out_of_memory |= gflops_profile_take_times(&result->profile, timed) != 0;
    result->profile.whole = whole;
    result->profile.whole.shared_core = 0;
    result->profile.whole.timing = traced ? GFLOPS_RUN_TIMING_TRACED : GFLOPS_RUN_TIMING_NATIVE;
    if (traced) {
        result->profile.whole.translation_seconds = 0;
        GFLOPS_RUN_WARN(result, "The second run started the tracer too, since GFLOPS_TRACER=none "
                                "did not reach it, so its times are not native.");
    }
    time_processes(rerun, &result->profile);
    take_samples(&rerun->sampled, &result->profile);
}

static void doubt_times(gflops_profile *profile)
{
    profile->total.seconds_estimated = true;
    for (size_t i = 0; i < profile->whole.function_count; i++)
        profile->whole.functions[i].entry.seconds_estimated = true;
    for (size_t i = 0; i < profile->whole.execution_count; i++)
        profile->whole.executions[i].entry.seconds_estimated = true;
}

void gflops_rerun_join(gflops_rerun *rerun, gflops_run_result *result)
{
    if (rerun->child.pid && gflops_child_was_cut_short(&rerun->child)) {
        GFLOPS_RUN_WARN(result, "A signal cut the second run short, so the times are the traced "
                                "run's.");
        /* A script that the user has interrupted must not go on as if nothing had happened. */
        if (rerun->child.interruption)
            result->child.status = rerun->child.status;
    } else if (rerun->child.pid && result->profile.role.in_job &&
               rerun->child.status != result->child.status) {
        GFLOPS_RUN_WARN(result,
                        "The second run ended otherwise, as when a rank starts MPI twice: the "
                        "times are the traced run's.");
    } else if (rerun->child.pid) {
        bool differ = compare_runs(rerun, result);
        take_times(rerun, result);
        if (differ)
            doubt_times(&result->profile);
    }
    gflops_profile_free(&rerun->own);
    gflops_profile_free(&rerun->sampled);
    free(rerun->processes);
}
