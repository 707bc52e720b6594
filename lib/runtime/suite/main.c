/* The ready main of a suite: the order of its steps, its files and its signals. */
#include "lib/base/clock.h"
#include "lib/base/files/file.h"
#include "lib/base/guest.h"
#include "lib/base/message.h"
#include "lib/runtime/suite/results.h"
#include "lib/runtime/suite/runner.h"

#include <gflops.h>

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_ALL_SKIPPED = 77,
    EXIT_SIGNAL = 128
};

/* timeout(1) sends its signal twice at once, which is not a user who insists. */
#define SAME_SIGNAL_NANOSECONDS 200000000
/* Saving as we go may take this part of the time. */
#define SAVING_SHARE 20
#define UNKNOWN_CACHE_BYTES ((size_t)64 << 20)

static const int stop_signals[] = {SIGINT, SIGTERM};
#define STOP_SIGNAL_COUNT (sizeof stop_signals / sizeof *stop_signals)

static atomic_int interrupted;
static _Atomic uint64_t interrupted_at;

typedef struct suite_run {
    gflops_suite_arguments request;
    gflops_run_list run_list;
    gflops_results results;
    gflops_runner runner;
    struct sigaction host_actions[STOP_SIGNAL_COUNT];
    uint64_t next_save;
    int error; /* a negative errno value that ended the run */
} suite_run;

/* The first signal lets the batch under way end. A later one is for a batch that does not. */
static void on_signal(int number)
{
    int saved_errno = errno;
    uint64_t now = gflops_clock_nanoseconds(), first = 0;
    if (atomic_compare_exchange_strong(&interrupted_at, &first, now)) {
        interrupted = number;
    } else if (now > first + SAME_SIGNAL_NANOSECONDS) {
        signal(number, SIG_DFL);
        raise(number);
    }
    errno = saved_errno;
}

static void catch_signals(suite_run *run)
{
    interrupted = 0;
    interrupted_at = 0;
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < STOP_SIGNAL_COUNT; i++) {
        sigaction(stop_signals[i], NULL, &run->host_actions[i]);
        if (run->host_actions[i].sa_handler != SIG_IGN)
            sigaction(stop_signals[i], &action, NULL);
    }
}

static void release_signals(const suite_run *run)
{
    for (size_t i = 0; i < STOP_SIGNAL_COUNT; i++)
        sigaction(stop_signals[i], &run->host_actions[i], NULL);
}

static bool is_batch_file(const gflops_suite_arguments *request, const struct stat *file)
{
    for (size_t i = 0; i < request->selector_count; i++) {
        struct stat batch;
        if (request->selectors[i].kind == GFLOPS_SELECTOR_BATCH_FILE &&
            stat(request->selectors[i].text, &batch) == 0 && batch.st_dev == file->st_dev &&
            batch.st_ino == file->st_ino)
            return true;
    }
    return false;
}

/* Better known before an hour of timing than after it. */
static bool check_writable(const gflops_suite_arguments *request, const char *path,
                           gflops_cause *cause)
{
    struct stat status;
    if (!path)
        return true;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return gflops_cause_set(cause, "cannot write %.200s: %s", path, strerror(EISDIR));
    if (exists && S_ISREG(status.st_mode) && is_batch_file(request, &status))
        return gflops_cause_set(cause, "%.200s: the output would overwrite this batch file", path);
    char *copy = exists ? NULL : strdup(path);
    bool writable = !copy || strchr(copy, '%') || access(dirname(copy), W_OK) == 0 ||
                    gflops_cause_set(cause, "cannot write %.200s: %s", path, strerror(errno));
    free(copy);
    return writable;
}

/* Only a plain file can be written again. */
static bool is_replaceable(const char *path)
{
    struct stat status;
    return lstat(path, &status) != 0 || S_ISREG(status.st_mode);
}

static bool save(const suite_run *run, bool last)
{
    const char *json = run->request.json_path, *profile = run->request.profile_path;
    int status = 0;
    if (json && (last || is_replaceable(json)))
        status = gflops_file_replace(json, gflops_json_printer.end, &run->results);
    if (status != 0)
        gflops_message_error("cannot write %s: %s", json, strerror(-status));
    if (profile && (last || is_replaceable(profile)))
        status |= gflops_profile_write(profile);
    return status == 0;
}

/* So that a case which crashes or hangs does not take the finished ones with it. */
static void save_progress(suite_run *run)
{
    uint64_t start = gflops_clock_nanoseconds();
    if (start < run->next_save || run->results.count == run->run_list.case_count)
        return;
    bool saved = save(run, false);
    uint64_t end = gflops_clock_nanoseconds();
    run->next_save = saved ? end + SAVING_SHARE * (end - start) : UINT64_MAX;
}

static void list_cases(const gflops_run_list *run_list)
{
    gflops_problem_string name;
    for (size_t i = 0; i < run_list->point_count; i++) {
        for (size_t variant = 0; variant < run_list->points[i]->family->variant_count; variant++) {
            if (!gflops_point_has(run_list->points[i], variant))
                continue;
            gflops_point_name(run_list->points[i], variant, &name);
            puts(name.text);
        }
    }
}

/* A reader that has seen enough, such as head, is no failure. */
static bool flush_output(void)
{
    errno = 0;
    if ((fflush(stdout) == 0 && !ferror(stdout)) || gflops_file_reader_has_left(STDOUT_FILENO))
        return true;
    gflops_message_error("cannot write to standard output%s%s", errno ? ": " : "",
                         errno ? strerror(errno) : "");
    return false;
}

static size_t eviction_bytes(const gflops_system_state *around)
{
    size_t bytes = 0;
    for (size_t i = 0; i < around->cache_count; i++)
        bytes += around->caches[i].bytes;
    return 2 * (bytes ?: UNKNOWN_CACHE_BYTES);
}

/* Whether there are cases to run. If not, status is the exit status. */
static bool begin(suite_run *run, const gflops_suite *suite, int argc, char **argv, int *status)
{
    GFLOPS_GUEST_SCOPE();
    gflops_suite_arguments *request = &run->request;
    gflops_cause cause;
    *status = EXIT_USAGE;
    if (!gflops_suite_is_sound(suite, &cause) ||
        !gflops_suite_arguments_parse(request, argc, argv, &cause) ||
        (!request->help && !gflops_run_list_build(&run->run_list, suite, request, &cause)) ||
        !check_writable(request, request->json_path, &cause) ||
        !check_writable(request, request->profile_path, &cause)) {
        gflops_message_error("%s", cause.text);
        return false;
    }
    if (request->help || request->list) {
        if (request->help)
            gflops_suite_arguments_print_help(request, suite, stdout);
        else
            list_cases(&run->run_list);
        *status = flush_output() ? EXIT_SUCCESS : EXIT_USAGE;
        return false;
    }

    catch_signals(run);
    run->results = (gflops_results){.suite = suite, .request = request, .run_list = &run->run_list};
    run->error = gflops_results_begin(&run->results);
    run->runner =
        (gflops_runner){request, &interrupted, {eviction_bytes(&run->results.around), NULL}};
    return true;
}

/* With nobody left to read and no file to write, there is no reason to go on. */
static bool is_wanted(const suite_run *run)
{
    return run->error == 0 && !interrupted &&
           (!ferror(stdout) || run->request.json_path || run->request.profile_path);
}

static void run_point(suite_run *run, const gflops_sweep_point *point)
{
    gflops_results *results = &run->results;
    int count = gflops_runner_run(&run->runner, point, &results->outcomes[results->count]);
    GFLOPS_GUEST_SCOPE();
    run->error = count < 0 ? count : gflops_results_add(results, (size_t)count);
    if (count > 0)
        save_progress(run);
}

static int end(suite_run *run)
{
    GFLOPS_GUEST_SCOPE();
    const gflops_results *results = &run->results;
    int error = gflops_results_end(results) ?: run->error;
    if (error)
        gflops_message_error("%s", strerror(-error));
    /* A run that finished nothing leaves the files of the one before. */
    bool written = flush_output();
    written &= results->count == 0 || save(run, true);
    release_signals(run);

    if (interrupted)
        return EXIT_SIGNAL + interrupted;
    if (error || !written)
        return EXIT_USAGE;
    if (results->totals[GFLOPS_STATUS_FAILED] > 0)
        return EXIT_FAILED;
    /* The reader left, and cases that were never checked must not pass for right. */
    if (results->count < run->run_list.case_count)
        return EXIT_SIGNAL + SIGPIPE;
    return results->totals[GFLOPS_STATUS_SKIPPED] == results->count ? EXIT_ALL_SKIPPED
                                                                    : EXIT_SUCCESS;
}

int gflops_suite_main(gflops_suite *suite, int argc, char **argv)
{
    suite_run run = {0};
    int status;
    if (begin(&run, suite, argc, argv, &status)) {
        for (size_t i = 0; i < run.run_list.point_count && is_wanted(&run); i++)
            run_point(&run, run.run_list.points[i]);
        status = end(&run);
    }

    GFLOPS_GUEST_SCOPE();
    free(run.runner.evictor.buffer);
    gflops_results_free(&run.results);
    gflops_run_list_free(&run.run_list);
    free(run.request.selectors);
    gflops_suite_free(suite);
    return status;
}
