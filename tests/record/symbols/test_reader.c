/* However the child fails, that costs one attempt at one job. */
#include "tests/support.h"
#include "tools/record/reader/binary.h"
#include "tools/record/reader/reader.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define ATTEMPTS 2

enum {
    SOUND,
    ABORTS,
    HANGS,
    IS_KILLED,
    ALWAYS_FAILS,
    HAS_LONG_NAME,
    JOBS
};

typedef struct outcome {
    unsigned failures, answers, answering_attempt;
    size_t name_length;
} outcome;

static void read_job(void *context, size_t job, unsigned attempt, gflops_sender *sender)
{
    (void)context;
    if (job == ABORTS && attempt == 0)
        abort();
    if (job == IS_KILLED && attempt == 0)
        raise(SIGKILL);
    if (job == ALWAYS_FAILS)
        _exit(EXIT_SUCCESS);
    if (job == HANGS && attempt == 0) {
        gflops_send_timeout(sender, 0.01);
        for (;;)
            pause();
    }
    static char name[3 * GFLOPS_FINDING_MAX_TEXT];
    memset(name, 'x', job == HAS_LONG_NAME ? sizeof name - 1 : 1);
    gflops_send(sender, &(gflops_symbol_finding){.name = name, .line = attempt});
}

static void take(void *context, size_t job, const gflops_symbol_finding *finding)
{
    outcome *outcomes = context;
    outcomes[job].answers++;
    outcomes[job].answering_attempt = finding->line;
    outcomes[job].name_length = strlen(finding->name);
    assert_null(finding->file);
}

static void forget(void *context, size_t job, unsigned attempt)
{
    outcome *outcomes = context;
    assert_int_equal(attempt, outcomes[job].failures++);
}

static void other_jobs_are_unharmed(void **state)
{
    (void)state;
    outcome outcomes[JOBS] = {0};
    gflops_symbol_reader reading = {JOBS, ATTEMPTS, outcomes, read_job, take, forget};
    assert_int_equal(gflops_reader_run(&reading), 0);

    const outcome expected[JOBS] = {
        [SOUND] = {0, 1, 0, 1},
        [ABORTS] = {1, 1, 1, 1},
        [HANGS] = {1, 1, 1, 1},
        [IS_KILLED] = {1, 1, 1, 1},
        [ALWAYS_FAILS] = {ATTEMPTS, 0, 0, 0},
        [HAS_LONG_NAME] = {0, 1, 0, GFLOPS_FINDING_MAX_TEXT},
    };
    for (size_t job = 0; job < JOBS; job++) {
        assert_int_equal(outcomes[job].failures, expected[job].failures);
        assert_int_equal(outcomes[job].answers, expected[job].answers);
        assert_int_equal(outcomes[job].answering_attempt, expected[job].answering_attempt);
        assert_int_equal(outcomes[job].name_length, expected[job].name_length);
    }
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    assert_int_equal(errno, ECHILD);
}

/* The end of each range is its first place. */
static void starts_are_sorted_stably_and_found(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t count = 0; count < 256; count++) {
        gflops_address_range ranges[256], sorted[256];
        for (size_t i = 0; i < count; i++)
            ranges[i] = (gflops_address_range){(uint64_t)random_next(&seed) % 300 << count % 64, i};
        gflops_sort_by_start(memcpy(sorted, ranges, count * sizeof *ranges), count, sizeof *ranges);
        for (size_t i = 0; i < count; i++) {
            size_t below = 0, equal_before = 0;
            for (size_t k = 0; k < count; k++) {
                below += ranges[k].start < ranges[i].start;
                equal_before += ranges[k].start == ranges[i].start && k < i;
            }
            assert_memory_equal(&sorted[below + equal_before], &ranges[i], sizeof *ranges);
            assert_int_equal(gflops_count_below(sorted, count, sizeof *sorted, ranges[i].start),
                             below);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_jobs_are_unharmed),
        cmocka_unit_test(starts_are_sorted_stably_and_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
