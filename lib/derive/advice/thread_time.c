/* Cures for the time in which threads run none of the program's loops: in the kernel, in OpenMP's
 * or MPI's runtime, in Python's interpreter, or waiting for a core. */
#include "lib/derive/advice/cures.h"

#include "lib/base/text.h"
#include "lib/model/profile/code_owner.h"
#include "lib/model/profile/job.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of the time in which the threads could have computed. Less is part of any program's life. */
#define SIGNIFICANT_SHARE 0.1
/* A shorter time is a few samples, or any program's start. */
#define SIGNIFICANT_SECONDS 0.05
/* Of the resident memory. More faults than this were for pages that the program had had before. */
#define REFAULT_RATIO 2
/* A program that spends more in the interpreter leaves little to its libraries. */
#define SIGNIFICANT_PYTHON_SHARE 0.3

static double seconds_in(const gflops_entry *entry, gflops_time_part part)
{
    return entry->thread_time ? fmax(entry->thread_time->seconds[part], 0) : 0;
}

/* What so many of the threads' seconds come to in the row's wall time. Time asleep stays. */
static double wall_of(const gflops_explanation *explanation, double seconds)
{
    const gflops_entry *entry = explanation->row->entry;
    double active = 0;
    for (int part = 0; part < GFLOPS_TIME_blocked; part++)
        active += seconds_in(entry, part);
    return seconds * fmin(entry->seconds / active, 1);
}

static bool is_significant(const gflops_explanation *explanation, double wall, double share)
{
    return wall >= SIGNIFICANT_SECONDS && wall >= share * explanation->row->entry->seconds;
}

static void offer_at(gflops_adviser *adviser, gflops_offer offer, const gflops_function *function)
{
    offer.site.function = function;
    if (function)
        offer.site.place = gflops_source_location_of(function);
    gflops_adviser_offer(adviser, offer);
}

static bool is_users(const gflops_function *function)
{
    return gflops_code_origin_of(function->module, function->compiler) <= GFLOPS_ORIGIN_OTHER &&
           gflops_code_owner_of(function->module, function->entry.name) == GFLOPS_OWNER_PROGRAM;
}

/* The functions, where they are all the row's. */
static const gflops_whole *whole_of(const gflops_explanation *explanation)
{
    static const gflops_whole none;
    const gflops_profile *profile = explanation->profile;
    return explanation->row->entry == &profile->total ? &profile->whole : &none;
}

/* The kernel's time is that of page faults where it interrupts code that makes no system call. */
static bool faults_or_frees(const gflops_function *function)
{
    static const char *const names[] = {"memset", "memcpy", "memmove", "alloc",   "free",
                                        "brk",    "mmap",   "munmap",  "madvise", NULL};
    if (gflops_code_owner_of(function->module, function->entry.name) != GFLOPS_OWNER_SYSTEM)
        return true;
    return gflops_text_contains_any(function->entry.name, names);
}

typedef struct kernel_time {
    double seconds, most;
    const gflops_function *chief;
} kernel_time;

static void advise_on_kernel(gflops_adviser *adviser)
{
    const gflops_explanation *explanation = adviser->explanation;
    const gflops_whole *whole = &explanation->profile->whole;
    double wall = wall_of(explanation, seconds_in(explanation->row->entry, GFLOPS_TIME_kernel));
    if (!is_significant(explanation, wall, 0))
        return;
    kernel_time calls = {0}, paging = {0};
    for (size_t i = 0; i < whole->function_count; i++) {
        const gflops_function *function = &whole->functions[i];
        double seconds = seconds_in(&function->entry, GFLOPS_TIME_kernel);
        kernel_time *sum = seconds > 0 && faults_or_frees(function) ? &paging : &calls;
        sum->seconds += seconds;
        if (seconds > sum->most && whole == whole_of(explanation) && is_users(function) &&
            *function->module != '[')
            *sum = (kernel_time){sum->seconds, seconds, function};
    }
    /* A region is taken to split its own as the whole program does. */
    double in_paging = wall * paging.seconds / (paging.seconds + calls.seconds);
    gflops_offer offer = {GFLOPS_CURE_system_calls, GFLOPS_FACTOR_kernel,
                          .site.seconds = wall - in_paging, .at_most = true};
    if (is_significant(explanation, offer.site.seconds, SIGNIFICANT_SHARE))
        offer_at(adviser, offer, calls.chief);

    /* The peak is that of one process, and the faults are those of all. */
    double processes = 0;
    for (size_t i = 0; i < whole->execution_count; i++)
        processes += whole->executions[i].ending != GFLOPS_ENDING_EXEC
                         ? (double)whole->executions[i].entry.calls
                         : 0;
    double runs = explanation->profile->job ? (double)explanation->profile->job->rank_count : 1;
    double ratio = (double)whole->faulted_bytes / (double)whole->resident_bytes;
    ratio /= fmax(processes / runs, 1);
    if (is_significant(explanation, in_paging, 0) && ratio >= REFAULT_RATIO && isfinite(ratio))
        offer_at(adviser,
                 (gflops_offer){GFLOPS_CURE_keep_memory, GFLOPS_FACTOR_kernel,
                                .site.seconds = in_paging, .site.seconds_after = in_paging / ratio},
                 paging.chief);
}

/* While one thread runs a serial function, the others wait. Returns the wall time to be saved. */
static double advise_on_serial_code(gflops_adviser *adviser, double waiting)
{
    const gflops_explanation *explanation = adviser->explanation;
    const gflops_whole *whole = whole_of(explanation);
    double threads = explanation->row->entry->threads_at_once, saved = 0;
    /* Threads that are mostly idle do not count as working at once. */
    for (size_t i = 0; i < whole->function_count; i++)
        threads = fmax(threads, whole->functions[i].entry.threads);
    for (size_t i = 0; threads > 1 && i < whole->function_count; i++) {
        const gflops_function *function = &whole->functions[i];
        double seconds = function->entry.seconds;
        double gain = fmin(seconds * (1 - 1 / threads), waiting - saved);
        if (function->entry.threads != 1 || !(seconds > 0) ||
            !is_significant(explanation, gain, SIGNIFICANT_SHARE / 2) || !is_users(function))
            continue;
        saved += gain;
        offer_at(adviser,
                 (gflops_offer){GFLOPS_CURE_parallelize, GFLOPS_FACTOR_openmp_wait,
                                .site.seconds = seconds, .site.seconds_after = seconds - gain,
                                .at_most = true},
                 function);
    }
    return saved;
}

/* Stands for a caller in the list below. */
#define STARTING_MPI SIZE_MAX

static size_t mpi_caller_of(const gflops_whole *whole, const gflops_stack *stack)
{
    const gflops_function *function = &whole->functions[stack->function];
    const char *name = function->entry.name;
    if (gflops_code_owner_of(function->module, name) != GFLOPS_OWNER_MPI)
        return 0;
    if (strcasestr(name, "mpi_init") || strcasestr(name, "mpi_finalize"))
        return STARTING_MPI;
    return whole->stacks[stack->parent].function + 1;
}

/* Starting and ending MPI is no wait that the program can shorten. The place is that of the
 * function whose calls take longest. */
static void advise_on_mpi(gflops_adviser *adviser, double wall)
{
    const gflops_whole *whole = whole_of(adviser->explanation);
    size_t *callers = calloc(whole->stack_count + 1, sizeof *callers); /* indices plus one */
    double *seconds = calloc(whole->function_count + 1, sizeof *seconds), all = 0, starting = 0;
    size_t best = 0;
    for (size_t i = 0; callers && seconds && i < whole->stack_count; i++) {
        const gflops_stack *stack = &whole->stacks[i];
        if (stack->parent != GFLOPS_NO_PARENT)
            callers[i] = callers[stack->parent] ?: mpi_caller_of(whole, stack);
        double own = callers[i] ? stack->cost.seconds + fmax(stack->asleep_seconds, 0) : 0;
        all += own;
        if (callers[i] == STARTING_MPI)
            starting += own;
        else if ((seconds[callers[i]] += own) > seconds[best])
            best = callers[i];
    }
    free(callers);
    free(seconds);
    wall *= all > 0 ? 1 - starting / all : 1;
    if (is_significant(adviser->explanation, wall, SIGNIFICANT_SHARE))
        offer_at(adviser,
                 (gflops_offer){GFLOPS_CURE_balance_ranks, GFLOPS_FACTOR_mpi, .site.seconds = wall,
                                .at_most = true},
                 best ? &whole->functions[best - 1] : NULL);
}

/* Whose code the threads ran side by side, for the most part. */
static gflops_code_origin origin_of_parallel_code(const gflops_whole *whole)
{
    double lead = 0;
    for (const gflops_function *function = whole->functions;
         function && function < whole->functions + whole->function_count; function++)
        if (function->entry.threads > 1)
            lead +=
                (is_users(function) ? 1 : -1) * seconds_in(&function->entry, GFLOPS_TIME_running);
    return lead >= 0 ? GFLOPS_ORIGIN_OWN : GFLOPS_ORIGIN_INSTALLED;
}

static void advise_on_waiting(gflops_adviser *adviser)
{
    const gflops_explanation *explanation = adviser->explanation;
    const gflops_entry *entry = explanation->row->entry;
    double for_core = wall_of(explanation, seconds_in(entry, GFLOPS_TIME_waiting_for_core));
    double in_openmp = wall_of(explanation, seconds_in(entry, GFLOPS_TIME_openmp_wait));
    double in_mpi = wall_of(explanation, seconds_in(entry, GFLOPS_TIME_mpi));
    unsigned cores = explanation->machine->cores;
    if (is_significant(explanation, for_core, SIGNIFICANT_SHARE)) {
        /* The work stays, and so does sleep: with fewer threads only the waits for each other go.
         */
        bool too_many = !entry->ranks && cores > 0 && entry->threads_at_once > cores;
        double active =
            seconds_in(entry, GFLOPS_TIME_running) + seconds_in(entry, GFLOPS_TIME_kernel);
        double waits = seconds_in(entry, GFLOPS_TIME_waiting_for_core) +
                       seconds_in(entry, GFLOPS_TIME_openmp_wait);
        gflops_offer offer = {too_many ? GFLOPS_CURE_fewer_threads : GFLOPS_CURE_free_cores,
                              GFLOPS_FACTOR_waiting_for_core, .site.seconds = entry->seconds,
                              .site.seconds_after =
                                  too_many ? fmax(active, entry->seconds * cores - waits) / cores
                                           : entry->seconds - for_core,
                              .at_most = too_many};
        offer_at(adviser, offer, NULL);
        if (too_many)
            in_openmp = 0;
    }
    if (is_significant(explanation, in_openmp, SIGNIFICANT_SHARE))
        in_openmp -= advise_on_serial_code(adviser, in_openmp);
    if (is_significant(explanation, in_openmp, SIGNIFICANT_SHARE))
        offer_at(
            adviser,
            (gflops_offer){GFLOPS_CURE_balance_threads, GFLOPS_FACTOR_openmp_wait,
                           .site.seconds = in_openmp, .at_most = true,
                           .build.origin = origin_of_parallel_code(&explanation->profile->whole)},
            NULL);
    if (in_mpi > 0)
        advise_on_mpi(adviser, in_mpi);
}

static void advise_on_python(gflops_adviser *adviser)
{
    const gflops_whole *whole = whole_of(adviser->explanation);
    double seconds = 0;
    for (size_t i = 0; i < whole->function_count; i++)
        if (whole->functions[i].samples > 0 && gflops_module_is_python(whole->functions[i].module))
            seconds += seconds_in(&whole->functions[i].entry, GFLOPS_TIME_running);
    seconds = wall_of(adviser->explanation, seconds);
    /* Importing NumPy alone takes a few tenths of a second. */
    if (is_significant(adviser->explanation, seconds, SIGNIFICANT_PYTHON_SHARE) &&
        seconds > 10 * SIGNIFICANT_SECONDS)
        offer_at(adviser,
                 (gflops_offer){GFLOPS_CURE_arrays, GFLOPS_FACTOR_instructions,
                                .site.seconds = seconds, .at_most = true},
                 NULL);
}

void gflops_advise_on_thread_time(gflops_adviser *adviser)
{
    const gflops_explanation *explanation = adviser->explanation;
    const gflops_row *row = explanation->row;
    if (row->function)
        return;
    if (row->entry->thread_time) {
        advise_on_kernel(adviser);
        advise_on_waiting(adviser);
        advise_on_python(adviser);
    } else if (explanation->limit == GFLOPS_FACTOR_threads) {
        double seconds = row->entry->seconds;
        offer_at(adviser,
                 (gflops_offer){
                     GFLOPS_CURE_balance_threads, GFLOPS_FACTOR_threads, .site.seconds = seconds,
                     .site.seconds_after = seconds * explanation->factors[GFLOPS_FACTOR_threads]},
                 NULL);
    }
}
