/* COUNT_OPS_AUTO as a region: its value, the ways out of it, and regions inside and around it. */
#include "tests/tracer/spans/expect.h"

static void add_by_macro(int n)
{
    volatile double sum = 0;
    for (int i = 0; i < n; i++)
        sum = GF_ADD(sum, 1);
}

TEST(statements_run_once_and_are_counted_exactly)
{
    int runs = 0;
    EXPECT_ADDS(COUNT_OPS_AUTO(runs++; add(1000)), 1000, 0);
    assert_int_equal(runs, 1);
    add(50);
    gflops_counts nothing = COUNT_OPS_AUTO(), zero = {0};
    assert_true(gflops_counts_equal(&nothing, &zero));
    EXPECT_ADDS(nothing, 0, 0);
}

TEST(kept_arithmetic_on_locals_stays_inside)
{
    double x = 3, y = 0;
    gflops_counts c = COUNT_OPS_AUTO(GFLOPS_KEEP(x); y = x / (x + 1); GFLOPS_KEEP(y));
    assert_true(y == 0.75);
    assert_true(c.div64 == 1 && c.add64 == 1 && gflops_flop(&c) == 2);
}

TEST(macros_count_beside_the_tracer)
{
    gflops_counts traced;
    gflops_counts asked = COUNT_OPS(traced = COUNT_OPS_AUTO(add_by_macro(10); add(5)));
    EXPECT_ADDS(traced, 15, 0);
    assert_true(asked.source == GFLOPS_SOURCE_MACROS && asked.add64 == 10 && !asked.incomplete);
}

static void two_phases(void)
{
    add(1);
    for (int i = 0; i < 3; i++) {
        COUNT_OPS_SCOPE("first");
        add(10);
    }
    COUNT_OPS_SCOPE("second");
    EXPECT_ADDS(COUNT_OPS_AUTO(add(200)), 200, 0);
    add(4000);
}

TEST(regions_inside_get_traced_counts)
{
    EXPECT_ADDS(COUNT_OPS_AUTO(two_phases()), 4231, 0);
    EXPECT_ADDS(region_of("two_phases()").counts, 4231, 0);
    EXPECT_ADDS(region_of("first").counts, 30, 0);
    EXPECT_ADDS(region_of("second").counts, 4200, 0);
}

TEST(a_region_traced_in_part_says_so)
{
    COUNT_OPS_BEGIN("around");
    add(5);
    COUNT_OPS_AUTO(add(10); add_by_macro(3));
    COUNT_OPS_END("around");
    EXPECT_ADDS(region_of("around").counts, 13, GFLOPS_INCOMPLETE_PARTLY_TRACED);
    EXPECT_ADDS(region_of(NULL).counts, 13, GFLOPS_INCOMPLETE_PARTLY_TRACED);
}

TEST(macros_outside_the_span_keep_the_region_theirs)
{
    for (int before = 0; before < 2; before++) {
        gflops_profile_reset();
        COUNT_OPS_BEGIN("around");
        add_by_macro(before ? 100 : 0);
        COUNT_OPS_AUTO(add(10); add_by_macro(3));
        add_by_macro(before ? 0 : 100);
        COUNT_OPS_END("around");
        gflops_counts c = region_of("around").counts;
        assert_true(c.source == GFLOPS_SOURCE_MACROS && c.add64 == 103);
    }
}

static void phase(void)
{
    COUNT_OPS_SCOPE("phase");
    add(10);
}

TEST(a_name_used_inside_and_outside_is_partly_traced)
{
    phase();
    COUNT_OPS_AUTO(phase());
    EXPECT_ADDS(region_of("phase()/phase").counts, 10, 0);
    EXPECT_ADDS(region_of("phase").counts, 10, GFLOPS_INCOMPLETE_PARTLY_TRACED);
}

static void descend(unsigned depth)
{
    if (depth > 0)
        EXPECT_ADDS(COUNT_OPS_AUTO(add(1); descend(depth - 1); add(2)), 3 * depth, 0);
}

TEST(recursion)
{
    descend(20);
    assert_int_equal(region_of(NULL).flop, 60);
}

static int leave_by_return(void)
{
    COUNT_OPS_AUTO(add(1); return 1);
    return 0;
}

TEST(return_break_and_goto_end_the_span)
{
    assert_int_equal(leave_by_return(), 1);
    add(100);
    for (;;)
        COUNT_OPS_AUTO(add(2); break);
    add(100);
    COUNT_OPS_AUTO(add(4); goto out);
    fail();
out:
    add(100);
    assert_int_equal(region_of(NULL).flop, 7);
    expect_tracing_is_off();
}

TEST(an_end_among_the_statements_is_marked)
{
    COUNT_OPS_BEGIN("around");
    gflops_counts c = COUNT_OPS_AUTO(add(1); COUNT_OPS_END("around"); add(2));
    assert_true(c.incomplete & GFLOPS_INCOMPLETE_UNCLOSED);
    expect_tracing_is_off();
}

static void use_the_library(void)
{
    gflops_counts c = COUNT_OPS(add_by_macro(3));
    FILE *file = fopen("/dev/null", "w");
    gflops_counts_print(file, &c);
    fclose(file);
    region_of(NULL);
    char path[] = "/tmp/gflops-test-XXXXXX";
    fclose(fdopen(mkstemp(path), "w"));
    /* Without a cache the peak is measured. */
    setenv("XDG_CACHE_HOME", "/dev/null", true);
    assert_int_equal(gflops_profile_write(path), 0);
    remove(path);
}

TEST(the_librarys_own_arithmetic_is_not_counted)
{
    gflops_counts c = COUNT_OPS_AUTO(use_the_library()), expected = {.add64 = 3};
    EXPECT_ADDS(c, 3, 0);
    assert_true(gflops_counts_equal(&c, &expected));
}

TEST(a_reset_inside_starts_the_profile_again)
{
    gflops_region total;
    EXPECT_ADDS(COUNT_OPS_AUTO(add(5); gflops_profile_reset(); add(2); total = region_of(NULL)), 7,
                0);
    EXPECT_ADDS(total.counts, 2, 0);
}

RUN(CASE(statements_run_once_and_are_counted_exactly), CASE(kept_arithmetic_on_locals_stays_inside),
    CASE(macros_count_beside_the_tracer), CASE(regions_inside_get_traced_counts),
    CASE(a_region_traced_in_part_says_so), CASE(macros_outside_the_span_keep_the_region_theirs),
    CASE(a_name_used_inside_and_outside_is_partly_traced), CASE(recursion),
    CASE(return_break_and_goto_end_the_span), CASE(an_end_among_the_statements_is_marked),
    CASE(the_librarys_own_arithmetic_is_not_counted), CASE(a_reset_inside_starts_the_profile_again))
