/* What the tests of COUNT_OPS_AUTO share. Their work is plain C, which no macro counts. */
#ifndef GFLOPS_TESTS_TRACER_SPANS_EXPECT_H
#define GFLOPS_TESTS_TRACER_SPANS_EXPECT_H

#include "tests/support.h"

#include <gflops.h>

#define SHOWS_OWN_CALLS "/proc shows the calls of qemu-user, and not those of its threads"

static inline void skip_under_emulator(const char *because)
{
    if (is_emulated())
        SKIP_BECAUSE(because);
}

/* The emulator has a thread of its own, which cannot be traced, and runs now and then. */
static inline uint32_t reliable_marks(uint32_t marks)
{
    return is_emulated() ? marks & ~(uint32_t)GFLOPS_INCOMPLETE_THREAD_UNTRACED : marks;
}

/* Exactly n scalar additions, whatever the compiler. */
__attribute__((noinline, unused)) static double add(uint64_t n)
{
    volatile double sum = 0;
    for (uint64_t i = 0; i < n; i++)
        sum = sum + 1;
    return sum;
}

#define EXPECT_ADDS(counts, n, reasons)                                                \
    do {                                                                               \
        const gflops_counts counts_ = counts;                                          \
        assert_int_equal(counts_.source, GFLOPS_SOURCE_TRACE);                         \
        assert_int_equal(reliable_marks(counts_.incomplete), reliable_marks(reasons)); \
        assert_int_equal(counts_.add64, n);                                            \
        assert_int_equal(gflops_flop(&counts_), n);                                    \
    } while (0)

/* Runs the statements natively, then twice traced: as they are translated, and once they have been.
 * They check their own results. */
#define EXPECT_SAME_TRACED(n, ...)                          \
    do {                                                    \
        {                                                   \
            __VA_ARGS__;                                    \
        }                                                   \
        for (volatile int pass_ = 0; pass_ < 2; pass_++)    \
            EXPECT_ADDS(COUNT_OPS_AUTO(__VA_ARGS__), n, 0); \
    } while (0)

static inline gflops_region region_of(const char *name)
{
    gflops_region region;
    assert_int_equal(gflops_region_get(name, &region), 0);
    return region;
}

/* After a span that was left early: nothing is being traced, and the next span is exact. */
static inline void expect_tracing_is_off(void)
{
    COUNT_OPS_BEGIN("afterwards");
    add(100);
    COUNT_OPS_END("afterwards");
    assert_int_equal(region_of("afterwards").counts.source, GFLOPS_SOURCE_MACROS);
    EXPECT_ADDS(COUNT_OPS_AUTO(add(7)), 7, 0);
}

static inline int reset_profile(void **state)
{
    (void)state;
    gflops_profile_reset();
    return 0;
}

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define CASE(name) cmocka_unit_test_setup(name, reset_profile)
#define RUN(...)                                          \
    int main(void)                                        \
    {                                                     \
        const struct CMUnitTest tests[] = {__VA_ARGS__};  \
        return cmocka_run_group_tests(tests, NULL, NULL); \
    }

#endif
