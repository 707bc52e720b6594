/* <gflops/counts.h>, and the line that a benchmark prints. */
#include "lib/base/guest.h"
#include "lib/derive/traffic.h"
#include "lib/model/counts.h"
#include "lib/text/summary.h"
#include "tests/support.h"

#include <errno.h>
#include <math.h>
#include <string.h>

static char printed[2048];

static const char *table_of(gflops_counts counts)
{
    FILE *file = fmemopen(printed, sizeof printed, "w");
    assert_int_equal(gflops_counts_print(file, &counts), 0);
    fclose(file);
    return printed;
}

static void integer_operations_are_never_flop(void **state)
{
    (void)state;
    gflops_counts counts = {.fma32 = 5, .fmai8 = 300, .fmai16 = 20};
    assert_int_equal(gflops_flop(&counts), 10);
    assert_int_equal(gflops_integer_ops(&counts), 640);
    assert_string_equal(table_of(counts), "Flop Counter: 10 flop\n"
                                          "┌─────┬─────────┬──────┬───────┐\n"
                                          "│     │ Float32 │ Int8 │ Int16 │\n"
                                          "├─────┼─────────┼──────┼───────┤\n"
                                          "│ fma │       5 │  300 │    20 │\n"
                                          "└─────┴─────────┴──────┴───────┘\n"
                                          "Integer operations: 640\n");
    assert_int_equal(gflops_integer_ops(&(gflops_counts){.fmai8 = UINT64_MAX}), UINT64_MAX);
}

static void prints_only_the_rows_and_columns_in_use(void **state)
{
    (void)state;
    assert_string_equal(table_of((gflops_counts){.add64 = 999}), "Flop Counter: 999 flop\n"
                                                                 "┌─────┬─────────┐\n"
                                                                 "│     │ Float64 │\n"
                                                                 "├─────┼─────────┤\n"
                                                                 "│ add │     999 │\n"
                                                                 "└─────┴─────────┘\n");
    assert_string_equal(table_of((gflops_counts){.mul32 = 1000, .muladd64 = 123456789}),
                        "Flop Counter: 246914578 flop\n"
                        "┌────────┬─────────┬───────────┐\n"
                        "│        │ Float32 │   Float64 │\n"
                        "├────────┼─────────┼───────────┤\n"
                        "│    mul │    1000 │         0 │\n"
                        "│ muladd │       0 │ 123456789 │\n"
                        "└────────┴─────────┴───────────┘\n");
}

static void tells_nothing_from_unknown(void **state)
{
    (void)state;
    assert_string_equal(table_of((gflops_counts){0}),
                        "Flop Counter: 0 flop\nNo floating-point operation was counted.\n");
    table_of((gflops_counts){.incomplete = GFLOPS_INCOMPLETE_NOT_COUNTED});
    assert_non_null(strstr(printed, "n/a flop\nIncomplete: code built with GFLOPS_DISABLE"));
    for (int bit = 0; bit < 32; bit++)
        assert_non_null(strstr(table_of((gflops_counts){.incomplete = 1U << bit}), "Incomplete: "));
}

static void says_where_bytes_are_from(void **state)
{
    (void)state;
    assert_non_null(strstr(table_of((gflops_counts){.bytes = 8}), "Declared bytes: 8\n"));
    table_of((gflops_counts){.source = GFLOPS_SOURCE_TRACE, .bytes = 8});
    assert_non_null(strstr(printed, "Bytes loaded and stored: 8\n"));
}

static void weighs_each_operation(void **state)
{
    (void)state;
    gflops_counts counts = {.add16 = 1, .fmabf16 = 10, .muladd128 = 100, .cmp64 = 7, .cvt32 = 7};
    assert_int_equal(gflops_flop(&counts), 221);
    counts = (gflops_counts){.fma64 = UINT64_MAX};
    assert_true(gflops_flop(&counts) == UINT64_MAX);
    assert_non_null(strstr(table_of(counts), " 36893488147419103230 flop"));
}

static void arithmetic_obeys_its_laws(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 100; round++) {
        gflops_work work = {.bytes = 1 + random_next(&seed)};
        for (int counter = 0; counter < GFLOPS_COUNTER_COUNT; counter++)
            work.ops[counter] = random_next(&seed);
        gflops_counts a;
        gflops_counts_from_work(&a, &work);
        gflops_counts twice = gflops_counts_add(&a, &a), thrice = gflops_counts_scale(&a, 3);
        gflops_counts back = gflops_counts_sub(&thrice, &twice);
        assert_true(gflops_counts_equal(&back, &a));
        assert_false(gflops_counts_equal(&twice, &a));
        assert_int_equal(gflops_flop(&thrice), 3 * gflops_flop(&a));
        assert_int_equal(twice.bytes, 2 * a.bytes);
        assert_int_equal(back.incomplete, 0);
    }
}

static void arithmetic_stops_at_the_edges(void **state)
{
    (void)state;
    gflops_counts big = {.add64 = UINT64_MAX - 1}, two = {.add64 = 2};
    gflops_counts results[] = {gflops_counts_add(&big, &two), gflops_counts_scale(&big, 2),
                               gflops_counts_sub(&two, &big)};
    assert_true(results[0].add64 == UINT64_MAX && results[1].add64 == UINT64_MAX);
    assert_int_equal(results[2].add64, 0);
    for (size_t i = 0; i < LENGTH(results); i++)
        assert_int_equal(results[i].incomplete, GFLOPS_INCOMPLETE_OVERFLOW);
}

static void sources_are_never_summed(void **state)
{
    (void)state;
    gflops_counts macros = {.add64 = 1}, traced = {.source = GFLOPS_SOURCE_TRACE, .add64 = 5};
    gflops_counts sum = gflops_counts_add(&macros, &traced);
    assert_int_equal(sum.add64, 1);
    assert_int_equal(sum.incomplete, GFLOPS_INCOMPLETE_MIXED_SOURCES);
    sum = gflops_counts_add(&(gflops_counts){0}, &traced);
    assert_memory_equal(&sum, &traced, sizeof sum);
}

static void null_is_tolerated(void **state)
{
    (void)state;
    gflops_counts one = {.add64 = 1};
    assert_int_equal(gflops_flop(NULL), 0);
    assert_false(gflops_counts_equal(&one, NULL));
    assert_int_equal(gflops_counts_add(NULL, &one).incomplete, GFLOPS_INCOMPLETE_NOT_COUNTED);
    assert_int_equal(gflops_counts_sub(&one, NULL).add64, 1);
    assert_int_equal(gflops_counts_scale(NULL, 2).add64, 0);
    assert_int_equal(gflops_counts_print(stdout, NULL), -EINVAL);
    assert_int_equal(gflops_counts_print(NULL, &one), -EINVAL);
}

static void a_failed_write_is_returned_and_errno_kept(void **state)
{
    (void)state;
    FILE *full = fopen("/dev/full", "w");
    if (!full)
        SKIP_BECAUSE("there is no /dev/full");
    setbuf(full, NULL);
    errno = EDOM;
    assert_int_equal(gflops_counts_print(full, &(gflops_counts){.add64 = 1}), -ENOSPC);
    assert_int_equal(errno, EDOM);
    fclose(full);
}

static const char *line_of(gflops_counter counter, uint64_t count, double seconds, double allocs)
{
    GFLOPS_GUEST_SCOPE();
    gflops_peak peak = {.precision = GFLOPS_PRECISION_f64,
                        .isa = "avx2",
                        .kernel = "fma",
                        .threads = 1,
                        .gflops = 50};
    gflops_machine machine = {.cores = 1, .peaks = &peak, .peak_count = 1};
    gflops_benchmark benchmark = {
        .entry.seconds = seconds, .allocs = allocs, .alloc_bytes = 8000 * allocs};
    struct gflops_tally_item item = {counter, count};
    benchmark.entry.sources[0] = (gflops_tally){.items = &item, .length = count > 0, .known = true};

    FILE *file = fmemopen(printed, sizeof printed, "w");
    assert_int_equal(gflops_benchmark_print(file, &benchmark, &machine), 0);
    fclose(file);
    return printed;
}

static void a_benchmark_prints_one_line(void **state)
{
    (void)state;
    assert_string_equal(
        line_of(GFLOPS_COUNTER_add64, 999, 1e-7, 0),
        "  9.99 GFlops,  19.98% peak  (9.99e+02 flop, 1.00e-07 s, 0 alloc: 0 bytes)\n");
    assert_string_equal(
        line_of(GFLOPS_COUNTER_add64, 1, 1e-6, 2),
        "  0.0010 GFlops,  0.0020% peak  (1.00e+00 flop, 1.00e-06 s, 2 alloc: 16000 bytes)\n");
}

static void a_benchmark_says_what_is_wrong(void **state)
{
    (void)state;
    assert_non_null(strstr(line_of(GFLOPS_COUNTER_add64, 0, 1e-7, 0), "no GF_ macro"));
    assert_non_null(strstr(line_of(GFLOPS_COUNTER_add64, 999, 1e-9, 0), "impossible"));
    assert_non_null(strstr(line_of(GFLOPS_COUNTER_add64, 999, 0, 0), "impossible"));
    assert_non_null(strstr(printed, "  n/a GFlops,  n/a peak  ("));
    assert_non_null(strstr(line_of(GFLOPS_COUNTER_add64, 60, 1e-9, 0), "120.00% peak"));
    assert_non_null(strstr(printed, "Above 100%"));
    assert_non_null(strstr(line_of(GFLOPS_COUNTER_add80, 1, 1e-9, NAN), "known for f80"));
    assert_non_null(strstr(printed, "n/a alloc: n/a bytes"));
}

static void the_simulator_is_taken_off_a_time(void **state)
{
    (void)state;
    struct gflops_lane_count ticks = {gflops_kind_of_metric(GFLOPS_METRIC_simulator_cycles), 12};
    gflops_tally tally = {.known = true, .lanes = {&ticks, .length = 1}};
    gflops_share shares[] = {{.seconds = 5, .tally = tally}, {.seconds = 2, .tally = tally}};
    gflops_entry entry = {.seconds = 4,
                          .threads_at_once = 2,
                          .sources[GFLOPS_SOURCE_TRACE] = tally,
                          .shares = shares,
                          .share_count = 2};
    gflops_traffic_discount(&entry, 0.25);
    assert_true(entry.seconds == 4 - 3.0 / 2);
    assert_true(shares[0].seconds == 5 - 3);
    assert_true(shares[1].seconds == 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integer_operations_are_never_flop),
        cmocka_unit_test(prints_only_the_rows_and_columns_in_use),
        cmocka_unit_test(tells_nothing_from_unknown),
        cmocka_unit_test(says_where_bytes_are_from),
        cmocka_unit_test(weighs_each_operation),
        cmocka_unit_test(arithmetic_obeys_its_laws),
        cmocka_unit_test(arithmetic_stops_at_the_edges),
        cmocka_unit_test(sources_are_never_summed),
        cmocka_unit_test(null_is_tolerated),
        cmocka_unit_test(a_failed_write_is_returned_and_errno_kept),
        cmocka_unit_test(a_benchmark_prints_one_line),
        cmocka_unit_test(a_benchmark_says_what_is_wrong),
        cmocka_unit_test(the_simulator_is_taken_off_a_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
