/* The sizes, offsets and values that programs built against a release have compiled in. None of
 * them may change while the soname stays: a new member takes the place of a spare one. */
#include <gflops.h>

#include "tests/support.h"

#define assert_member(type, member, offset, size)          \
    do {                                                   \
        assert_int_equal(offsetof(type, member), offset);  \
        assert_int_equal(sizeof((type *)0)->member, size); \
    } while (0)

/* A head of 16 words, then a row of 8 words for each of 20 operations. */
#define COUNTS_SIZE (8 * (16 + 20 * 8))
#define COUNTER_OFFSET(row, column) (8 * (16 + (row)*8 + (column)))

#define assert_row(operation, row)                                                \
    do {                                                                          \
        assert_member(gflops_counts, operation##16, COUNTER_OFFSET(row, 0), 8);   \
        assert_member(gflops_counts, operation##bf16, COUNTER_OFFSET(row, 1), 8); \
        assert_member(gflops_counts, operation##32, COUNTER_OFFSET(row, 2), 8);   \
        assert_member(gflops_counts, operation##64, COUNTER_OFFSET(row, 3), 8);   \
        assert_member(gflops_counts, operation##80, COUNTER_OFFSET(row, 4), 8);   \
        assert_member(gflops_counts, operation##128, COUNTER_OFFSET(row, 5), 8);  \
    } while (0)

static void the_head_of_counts(void **state)
{
    (void)state;
    assert_int_equal(sizeof(gflops_counts), COUNTS_SIZE);
    assert_int_equal(_Alignof(gflops_counts), 8);
    assert_member(gflops_counts, source, 0, 4);
    assert_member(gflops_counts, incomplete, 4, 4);
    assert_member(gflops_counts, bytes, 8, 8);
    assert_member(gflops_counts, flop_scalar, 16, 8);
    assert_member(gflops_counts, flop_v64, 24, 8);
    assert_member(gflops_counts, flop_v128, 32, 8);
    assert_member(gflops_counts, flop_v256, 40, 8);
    assert_member(gflops_counts, flop_v512, 48, 8);
    assert_member(gflops_counts, flop_tile, 56, 8);
    assert_member(gflops_counts, idle_flop, 96, 8);
}

static void the_counters(void **state)
{
    (void)state;
    assert_row(add, 0);
    assert_row(sub, 1);
    assert_row(mul, 2);
    assert_row(div, 3);
    assert_row(rem, 4);
    assert_row(fma, 5);
    assert_row(muladd, 6);
    assert_row(sqrt, 7);
    assert_row(abs, 8);
    assert_row(neg, 9);
    assert_row(min, 10);
    assert_row(max, 11);
    assert_row(rcp, 12);
    assert_row(cmp, 13);
    assert_row(cvt, 14);
    assert_row(other, 15);
    assert_member(gflops_counts, fmai8, COUNTER_OFFSET(19, 0), 8);
    assert_member(gflops_counts, fmai16, COUNTER_OFFSET(19, 1), 8);
}

static void a_region(void **state)
{
    (void)state;
    assert_int_equal(sizeof(gflops_region), 128 + COUNTS_SIZE);
    assert_member(gflops_region, calls, 0, 8);
    assert_member(gflops_region, threads, 8, 8);
    assert_member(gflops_region, flop, 16, 8);
    assert_member(gflops_region, seconds, 24, 8);
    assert_member(gflops_region, gflops, 32, 8);
    assert_member(gflops_region, peak_percent, 40, 8);
    assert_member(gflops_region, integer_ops, 48, 8);
    assert_member(gflops_region, integer_gops, 56, 8);
    assert_member(gflops_region, counts, 128, COUNTS_SIZE);
}

static void a_result(void **state)
{
    (void)state;
    assert_int_equal(sizeof(gflops_result), 256 + COUNTS_SIZE);
    assert_member(gflops_result, gflops, 0, 8);
    assert_member(gflops_result, peak_percent, 8, 8);
    assert_member(gflops_result, seconds, 16, 8);
    assert_member(gflops_result, flop, 24, 8);
    assert_member(gflops_result, allocs, 32, 8);
    assert_member(gflops_result, alloc_bytes, 40, 8);
    assert_member(gflops_result, integer_ops, 48, 8);
    assert_member(gflops_result, integer_gops, 56, 8);
    assert_member(gflops_result, counts, 256, COUNTS_SIZE);
}

static void what_the_macros_keep_in_the_program(void **state)
{
    (void)state;
    assert_int_equal(sizeof(gflops_site_), 24);
    assert_member(gflops_site_, file, 0, 8);
    assert_member(gflops_site_, line, 8, 4);
    assert_member(gflops_site_, incomplete, 12, 4);
    assert_member(gflops_site_, team_level, 16, 8);

    assert_int_equal(sizeof(gflops_meter_), 176 * 8);
    assert_member(gflops_meter_, scope, 0, 8);

    assert_int_equal(sizeof(gflops_auto_), 184 * 8);
    assert_member(gflops_auto_, meter, 0, 176 * 8);
    assert_member(gflops_auto_, end, 176 * 8, 8);
}

static void the_constants(void **state)
{
    (void)state;
    const int sources[] = {GFLOPS_SOURCE_MACROS, GFLOPS_SOURCE_TRACE, GFLOPS_SOURCE_HARDWARE};
    for (size_t i = 0; i < LENGTH(sources); i++)
        assert_int_equal(sources[i], i);

    const int types[] = {
        GFLOPS_TYPE_F16, GFLOPS_TYPE_BF16, GFLOPS_TYPE_F32, GFLOPS_TYPE_F64, GFLOPS_TYPE_I8,
        GFLOPS_TYPE_U8,  GFLOPS_TYPE_I16,  GFLOPS_TYPE_I32, GFLOPS_TYPE_I64,
    };
    for (size_t i = 0; i < LENGTH(types); i++)
        assert_int_equal(types[i], i);

    const int reasons[] = {
        GFLOPS_INCOMPLETE_THREAD_MISSED,
        GFLOPS_INCOMPLETE_AMBIGUOUS,
        GFLOPS_INCOMPLETE_UNCLOSED,
        GFLOPS_INCOMPLETE_LIMIT,
        GFLOPS_INCOMPLETE_NOT_COUNTED,
        GFLOPS_INCOMPLETE_OVERFLOW,
        GFLOPS_INCOMPLETE_MIXED_SOURCES,
        GFLOPS_INCOMPLETE_INTERRUPTED,
        GFLOPS_INCOMPLETE_VARYING,
        GFLOPS_INCOMPLETE_NO_TRACER,
        GFLOPS_INCOMPLETE_UNFOLLOWED,
        GFLOPS_INCOMPLETE_THREAD_UNTRACED,
        GFLOPS_INCOMPLETE_PARTLY_TRACED,
        GFLOPS_INCOMPLETE_CUT_SHORT,
        GFLOPS_INCOMPLETE_CHILD_UNTRACED,
        GFLOPS_INCOMPLETE_NO_MACROS,
        GFLOPS_INCOMPLETE_GPU,
        GFLOPS_INCOMPLETE_SOFT_FLOAT,
        GFLOPS_INCOMPLETE_INTERLEAVED,
        GFLOPS_INCOMPLETE_STILL_RUNNING,
    };
    for (size_t i = 0; i < LENGTH(reasons); i++)
        assert_int_equal(reasons[i], 1U << i);

    assert_int_equal(GFLOPS_MAX_RANK, 8);
    assert_int_equal(GFLOPS_BUILD_UNOPTIMISED_, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_head_of_counts),
        cmocka_unit_test(the_counters),
        cmocka_unit_test(a_region),
        cmocka_unit_test(a_result),
        cmocka_unit_test(what_the_macros_keep_in_the_program),
        cmocka_unit_test(the_constants),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
