/* The chains of loops as compilers write them: see compiled_loops.c. */
#include "tests/support.h"
#include "tests/tracer/driver.h"

#include <sys/auxv.h>

#define N 4096
#define METRIC(name) counts.of[gflops_kind_of_metric(GFLOPS_METRIC_##name)]

typedef void (*const compiled_loop)(int n, double *a, double *b);
enum {
    SUM,
    HORNER,
    CELL,
    RECURRENCE,
    AXPY,
    TURN,
    COLUMN
};

extern compiled_loop unoptimized[], optimized[], unrolled[], for_sve[];

static tally counts;

/* Returns the number of links. */
static uint64_t trace(compiled_loop loop)
{
    static double a[2 * N + 1], b[2 * N + 1];
    for (size_t i = 0; i < LENGTH(a); i++)
        a[i] = b[i] = 1;
    int64_t span = span_begin(false);
    loop(N, a, b);
    assert_int_equal(span_end(span, &counts), 0);
    uint64_t links = 0;
#define X(name) links += METRIC(name);
    GFLOPS_CHAIN_METRICS(X)
#undef X
    return links;
}

/* The first iterations may be in a block of their own, or be peeled. */
#define assert_one_in_each_iteration(links) assert_in_range(links, N - 8, N)

static void check(compiled_loop *loops)
{
    need_tracer();
    /* fadda is one link for a whole vector. */
    trace(loops[SUM]);
    assert_in_range(METRIC(chain_add), loops == for_sve ? N / 64 : N - 8, N);
    trace(loops[HORNER]);
    assert_one_in_each_iteration(METRIC(chain_fma) + METRIC(chain_mul));
    for (int loop = CELL; loop <= RECURRENCE; loop++) {
        trace(loops[loop]);
        assert_one_in_each_iteration(METRIC(chain_div64));
        assert_one_in_each_iteration(METRIC(chain_store));
    }
    for (int loop = AXPY; loop <= COLUMN; loop++) {
        assert_int_equal(trace(loops[loop]), 0);
        assert_true(METRIC(instructions) > 0);
    }
}

static void without_sve(void **unused)
{
    (void)unused;
    check(unoptimized);
    check(optimized);
    check(unrolled);
}

static void with_sve(void **unused)
{
    (void)unused;
    if (!(getauxval(AT_HWCAP) & HWCAP_SVE))
        SKIP_BECAUSE("the CPU has no SVE");
    check(for_sve);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_sve),
        cmocka_unit_test(with_sve),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
