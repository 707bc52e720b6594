/* What overhead costs a program, in rounds whose threads are known. */
#include "tests/support.h"
#include "tools/record/sampler/load.h"

#include <math.h>
#include <stdlib.h>

#define THREADS 6

/* In whatever order the threads tell of a round, those that wait lose what the others do. */
static void test_waiting_threads_do_not_dilute_overhead(void **state)
{
    (void)state;
    gflops_load *load = calloc(1, sizeof *load);
    uint64_t seed = 1;
    double lost = 0, added_waits = 0, told = 0;
    for (uint64_t round = 1; round < 3UL * GFLOPS_LOAD_ROUNDS; round++) {
        double threads[GFLOPS_ACTIVITY_COUNT] = {0};
        for (int thread = 0; thread < THREADS; thread++) {
            gflops_activity activity = random_next(&seed) % GFLOPS_ACTIVITY_COUNT;
            threads[activity]++;
            told += gflops_load_add(load, round, 1, activity);
        }
        double share =
            threads[GFLOPS_ACTIVITY_OVERHEAD] / fmax(THREADS - threads[GFLOPS_ACTIVITY_WAIT], 1);
        lost += share;
        added_waits += share * threads[GFLOPS_ACTIVITY_WAIT];
    }
    assert_true(fabs(load->lost_rounds - lost) < 1e-6);
    assert_true(fabs(told - added_waits) < 1e-6);
    free(load);
}

static void test_a_preempted_thread_holds_up_those_that_wait(void **state)
{
    (void)state;
    for (int waits = 0; waits < 2; waits++) {
        gflops_load *load = calloc(1, sizeof *load);
        for (int thread = 0; thread < 4; thread++)
            gflops_load_add(load, 1, 1,
                            thread < waits ? GFLOPS_ACTIVITY_WAIT : GFLOPS_ACTIVITY_WORK);
        assert_true(gflops_load_add_preemption(load, 2, 1) == (waits ? 3 : 0));
        assert_true(load->lost_rounds == (waits ? 1 : 0.25));
        free(load);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_waiting_threads_do_not_dilute_overhead),
        cmocka_unit_test(test_a_preempted_thread_holds_up_those_that_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
