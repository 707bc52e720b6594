/* The share of flop that meets subnormal numbers. */
#include "tests/support.h"
#include "tests/tracer/driver.h"
#include "tests/tracer/metric_loops.h"

#include <float.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define N 16384
#define TINY 1e-310

/* The flags and modes. On aarch64 the upper half is FPCR, and no flag is for operands. */
#ifdef __x86_64__
#include <x86intrin.h>

#define DEFAULT_STATUS 0x1f80
#define FLAGS 0x3f
#define OPERAND_FLAG 0x2
#define FLUSH_ALL 0x8040
#define get_status _mm_getcsr
#define set_status _mm_setcsr
#else
#define DEFAULT_STATUS 0
#define FLAGS 0x9f
#define OPERAND_FLAG 0
#define FLUSH_ALL (UINT64_C(1) << 56)

static uint64_t get_status(void)
{
    uint64_t modes, flags;
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(modes), "=r"(flags));
    return modes << 32 | flags;
}

static void set_status(uint64_t status)
{
    __asm__ volatile("msr fpcr, %0; msr fpsr, %1" : : "r"(status >> 32), "r"(status & UINT32_MAX));
}
#endif

/* In which the tracer earns all the credit for looks that it can hold. */
#define REST_TICKS (UINT64_C(1) << 27)

static void rest(void)
{
#ifdef __x86_64__
    for (uint64_t start = __rdtsc(); __rdtsc() - start < REST_TICKS;)
        usleep(5000);
#else
    usleep(REST_TICKS / 2000); /* it has at least two ticks in a nanosecond */
#endif
}

static double a[N], b[N];
static uint64_t probed, subnormal;

static void fill(double *array, size_t from, size_t to, double value)
{
    for (size_t i = from; i < to; i++)
        array[i] = value;
}

static void trace_runs(metric_loop *loop, uint64_t runs, uint64_t n, double x, double y)
{
    need_tracer();
    static tally counts;
    rest();
    span_end(span_begin(false), &counts);

    int64_t span = span_begin(false);
    for (uint64_t run = 0; run < runs; run++)
        loop(n, a, b, x, y);
    assert_int_equal(span_end(span, &counts), 0);
    probed = counts.of[gflops_kind_of_metric(GFLOPS_METRIC_probed_flop)];
    subnormal = counts.of[gflops_kind_of_metric(GFLOPS_METRIC_subnormal_flop)];
    assert_true(probed > 0);
}

static uint64_t percent(metric_loop *loop, uint64_t n, double x, double y)
{
    trace_runs(loop, 1, n, x, y);
    return 100 * subnormal / probed;
}

/* All the flags are up, as after an earlier region that met one. */
static int raise_flags(void **unused)
{
    (void)unused;
    set_status(DEFAULT_STATUS | FLAGS);
#ifdef __x86_64__
    fill(a, 0, N, TINY);
    loop_sum_x87(1, a, b, 0, 0);
#endif
    fill(a, 0, N, 1);
    fill(b, 0, N, 1);
    return 0;
}

static void operands_in_memory(void **unused)
{
    (void)unused;
    fill(a, 0, N, TINY);
    set_status(DEFAULT_STATUS);
    trace_runs(loop_axpy, 1, N, 0, 1e300);
    assert_int_equal(probed, 2 * N);
    assert_int_equal(subnormal, 2 * N);
    assert_int_equal(percent(loop_sum, N, 1, 0), 100);
    assert_int_equal(percent(loop_if_add, N, 1, 0), 100);
}

static void results_in_memory(void **unused)
{
    (void)unused;
    fill(a, 0, N, 1e-300);
    set_status(DEFAULT_STATUS);
    assert_int_equal(percent(loop_scale, N, 0, 1e-10), 100);
    assert_int_equal(percent(loop_scale, N, 0, 1e-5), 0);
}

static void values_in_registers(void **unused)
{
    (void)unused;
    assert_int_equal(percent(loop_decay, N, TINY, 1), 100);
    assert_int_equal(percent(loop_axpy, N, 0, TINY), 100);
    assert_int_equal(percent(loop_decay, N, DBL_MIN, 1), 0);
    assert_int_equal(percent(loop_decay, N, 0, 1), 0);
}

static void the_last_lane_of_a_wide_register(void **unused)
{
    (void)unused;
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx"))
        SKIP_BECAUSE("the CPU has no AVX");
    a[3] = TINY;
#else
    a[1] = TINY;
#endif
    assert_int_equal(percent(loop_max_wide, N, 0, 0), 100);
}

/* Samples are spread evenly over the run, and the ends of the array are clean. */
static void half_of_an_array(void **unused)
{
    (void)unused;
    fill(a, N / 4, N / 4 * 3, TINY);
    trace_runs(loop_sum, 64, N, 1, 0);
    assert_in_range(100 * subnormal / probed, 40, 60);
}

/* From 1 it takes 708.4 / 0.001 iterations to fall below 2^-1022, and it never reaches 0. A look
 * stands for up to 3/8 of the iterations so far, and as many at the end can go without one. */
static void a_value_that_dwindles_halfway(void **unused)
{
    (void)unused;
    set_status(DEFAULT_STATUS);
    assert_in_range(percent(loop_decay, 1416000, 1, 0.999), 20, 70);
    assert_in_range(percent(loop_decay_upward, 1416000, 1, 0.999), 20, 70);
    assert_int_equal(percent(loop_decay, 700000, 1, 0.999), 0);
}

static void earlier_flags_blame_nobody(void **unused)
{
    (void)unused;
    assert_int_equal(percent(loop_axpy, N, TINY, 2), 0);
    assert_int_equal(percent(loop_sum, N, 1, TINY), 0);
    assert_int_equal(percent(loop_if_add, N, 1, 0), 0);
}

static void integers_are_no_numbers(void **unused)
{
    (void)unused;
    memset(a, 0, sizeof a);
    for (size_t i = 0; i < N; i++)
        memcpy((char *)a + 4 * i, &(int32_t){7}, sizeof(int32_t));
    assert_int_equal(percent(loop_with_indices, N, 1, 1), 0);
    assert_int_equal(percent(loop_sum_integers, N, 0, 0), 0);
}

/* The lower half of this double is a subnormal float. */
static void precision_decides(void **unused)
{
    (void)unused;
    fill(a, 0, N, 1 + DBL_EPSILON);
    assert_int_equal(percent(loop_sum, N, 0, 0), 0);
    assert_int_equal(percent(loop_sum_floats, N / 2, 0, 0), 100);
}

static void none_when_they_are_taken_as_zero(void **unused)
{
    (void)unused;
    fill(a, 0, N, TINY);
    set_status(DEFAULT_STATUS | FLAGS | FLUSH_ALL);
    assert_int_equal(percent(loop_scale, N, 0, 1), 0);
#ifdef __x86_64__
    set_status(DEFAULT_STATUS | FLAGS | _MM_FLUSH_ZERO_ON);
    assert_int_equal(percent(loop_scale, N, 0, 1), 100);
#endif
}

static void the_flags_are_left_alone(void **unused)
{
    (void)unused;
    set_status(DEFAULT_STATUS);
    assert_int_equal(percent(loop_sum, N, 0, 0), 0);
    assert_int_equal(get_status(), DEFAULT_STATUS);
    fill(a, 0, N, DBL_TRUE_MIN);
    assert_int_equal(percent(loop_sum, N, 0, 0), 100);
    assert_int_equal(get_status(), DEFAULT_STATUS | OPERAND_FLAG);
}

static void what_only_this_family_has(void **unused)
{
    (void)unused;
#ifdef __x86_64__
    assert_int_equal(percent(loop_sum_x87, N, 0, 0), 0);
    fill(a, 0, N, TINY);
    set_status(DEFAULT_STATUS);
    assert_int_equal(percent(loop_sum_x87, N, 0, 0), 100);
#else
    assert_int_equal(percent(loop_scale_by_lane, N, 0, 2), 0);
    for (size_t i = 0; i < N; i += 2)
        a[i] = TINY;
    assert_int_equal(percent(loop_sum_pairs, N / 2, 1, 0), 0);
    assert_int_equal(percent(loop_sum_structures, N / 4, 1, 0), 0);
    fill(a, 0, N, TINY);
    assert_int_equal(percent(loop_sum_pairs, N / 2, 1, 0), 100);
    assert_int_equal(percent(loop_sum_structures, N / 4, 1, 0), 100);
    if (getauxval(AT_HWCAP) & HWCAP_SVE)
        assert_int_equal(percent(loop_sum_sve, N / 32, 1, 0), 100);
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(operands_in_memory, raise_flags),
        cmocka_unit_test_setup(results_in_memory, raise_flags),
        cmocka_unit_test_setup(values_in_registers, raise_flags),
        cmocka_unit_test_setup(the_last_lane_of_a_wide_register, raise_flags),
        cmocka_unit_test_setup(half_of_an_array, raise_flags),
        cmocka_unit_test_setup(a_value_that_dwindles_halfway, raise_flags),
        cmocka_unit_test_setup(earlier_flags_blame_nobody, raise_flags),
        cmocka_unit_test_setup(integers_are_no_numbers, raise_flags),
        cmocka_unit_test_setup(precision_decides, raise_flags),
        cmocka_unit_test_setup(none_when_they_are_taken_as_zero, raise_flags),
        cmocka_unit_test_setup(the_flags_are_left_alone, raise_flags),
        cmocka_unit_test_setup(what_only_this_family_has, raise_flags),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
