/* The block metrics that are exact: a block's sums, and the links and runs of chains. */
#include "tests/support.h"
#include "tests/tracer/driver.h"
#include "tests/tracer/metric_loops.h"

#define N UINT64_C(1000)
#define RUNS 3

#define METRIC(name) counts.of[gflops_kind_of_metric(GFLOPS_METRIC_##name)]

static double a[N], b[N];
static tally counts;

/* Every fourth element is positive. */
static void trace(metric_loop *loop)
{
    need_tracer();
    for (size_t i = 0; i < N; i++)
        a[i] = i % 4 == 1 ? 1 : -1;
    int64_t span = span_begin(false);
    for (int run = 0; run < RUNS; run++)
        loop(N, a, b, 1, 1);
    assert_int_equal(span_end(span, &counts), 0);
}

static uint64_t all_links(void)
{
    uint64_t links = 0;
#define X(name) links += METRIC(name);
    GFLOPS_CHAIN_METRICS(X)
#undef X
    return links;
}

static void a_block_has_its_sums(void **unused)
{
    (void)unused;
    trace(loop_axpy);
    assert_int_equal(METRIC(instructions), RUNS * N * 9);
    assert_int_equal(METRIC(loads), RUNS * N * 2);
    assert_int_equal(METRIC(stores), RUNS * N);
    assert_int_equal(METRIC(block_bytes), RUNS * N * 24);
    assert_int_equal(all_links() + METRIC(chain_runs), 0);
}

static void a_sum_has_a_link_in_each_iteration(void **unused)
{
    (void)unused;
    trace(loop_sum);
    assert_int_equal(METRIC(chain_add), RUNS * N);
    assert_int_equal(all_links(), RUNS * N);
    assert_int_equal(METRIC(chain_runs), RUNS);

#ifdef __x86_64__
    trace(loop_sum_x87);
    assert_int_equal(METRIC(chain_x87), RUNS * N);
    assert_int_equal(METRIC(chain_runs), RUNS);
#endif
}

static void a_chain_passes_a_way_that_leaves_it_alone(void **unused)
{
    (void)unused;
    trace(loop_if_add);
    assert_int_equal(METRIC(chain_add), RUNS * N / 4);
#ifdef __x86_64__
    assert_int_equal(METRIC(instructions), RUNS * N / 4 * 4);
#else
    assert_int_equal(METRIC(instructions), RUNS * N / 4 * 3); /* a block ends where ways meet */
#endif
}

static void one_way_can_break_it(void **unused)
{
    (void)unused;
    trace(loop_if_restart);
    assert_int_equal(all_links(), 0);
}

static void of_two_chains_side_by_side_one_counts(void **unused)
{
    (void)unused;
    trace(loop_if_else);
    assert_int_equal(METRIC(chain_mul), RUNS * N / 4 * 3);
    assert_int_equal(METRIC(chain_add), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_has_its_sums),
        cmocka_unit_test(a_sum_has_a_link_in_each_iteration),
        cmocka_unit_test(a_chain_passes_a_way_that_leaves_it_alone),
        cmocka_unit_test(one_way_can_break_it),
        cmocka_unit_test(of_two_chains_side_by_side_one_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
