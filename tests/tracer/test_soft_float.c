/* Floating point in software, as a compiler's runtime and the stripped libm have it. */
#include "tests/support.h"
#include "tests/tracer/driver.h"

#include <dlfcn.h>
#include <fenv.h>
#include <signal.h>
#include <sys/time.h>

#define N 1000
#define SCALAR(op, precision) \
    gflops_kind_of(GFLOPS_OP_##op, GFLOPS_PRECISION_##precision, GFLOPS_WIDTH_scalar)
#define UNCOUNTED gflops_kind_of_metric(GFLOPS_METRIC_soft_float)

#ifdef __x86_64__
typedef __float128 quad;
#else
typedef long double quad;
#endif

static volatile quad a, b, result;
static tally counts;

static void expect_only(gflops_kind kind, uint64_t count)
{
    static tally expected;
    expected = (tally){0};
    expected.of[kind] = count;
    assert_true(tallies_agree(&counts, &expected));
    assert_int_equal(counts.of[UNCOUNTED], 0);
}

#define TRACE(times, statement)                       \
    do {                                              \
        need_tracer();                                \
        int64_t span = span_begin(true);              \
        for (int i = 0; i < (times); i++)             \
            (void)(statement);                        \
        assert_int_equal(span_end(span, &counts), 0); \
    } while (0)

#define EXPECT(op, precision, statement)       \
    do {                                       \
        TRACE(N, statement);                   \
        expect_only(SCALAR(op, precision), N); \
    } while (0)

/* Any bits at all are mostly far apart in size. So there are zeros, infinities, NaNs, subnormals
 * and numbers near 1 too, which between them raise every exception. */
static quad any_number(uint64_t *seed)
{
    static const uint16_t exponents[] = {0, 1, 0x3fff, 0x4000, 0x7ffe, 0x7fff};
    union {
        uint16_t words[8];
        quad number;
    } bits = {0};
    for (size_t i = random_next(seed) % 2 ? 0 : 7; i < 8; i++)
        bits.words[i] = (uint16_t)random_next(seed);
    if (random_next(seed) % 4)
        bits.words[7] = (bits.words[7] & 0x8000) | exponents[random_next(seed) % LENGTH(exponents)];
    return bits.number;
}

static void arithmetic_counts_once_whatever_the_operands(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    feclearexcept(FE_ALL_EXCEPT);
    EXPECT(add, f128, result = any_number(&seed) + any_number(&seed));
    EXPECT(mul, f128, result = any_number(&seed) * any_number(&seed));
    EXPECT(div, f128, result = any_number(&seed) / any_number(&seed));
#ifdef LLVM_ROUTINES
    /* They subtract by changing a sign and jumping to the addition. */
    EXPECT(add, f128, result = any_number(&seed) - any_number(&seed));
#else
    EXPECT(sub, f128, result = any_number(&seed) - any_number(&seed));
    assert_int_equal(fetestexcept(FE_ALL_EXCEPT), FE_ALL_EXCEPT);
#endif
}

static void comparisons_and_conversions_are_no_flop(void **unused)
{
    (void)unused;
    static volatile int whole;
    static volatile unsigned long large;
    static volatile float single;
    static volatile double twice;
    uint64_t seed = 2;
    EXPECT(cmp, f128, whole = any_number(&seed) < any_number(&seed));
    EXPECT(cmp, f128, whole = any_number(&seed) >= any_number(&seed));
    EXPECT(cmp, f128, whole = any_number(&seed) == any_number(&seed));
    EXPECT(cmp, f128, whole = __builtin_isunordered(a, b));
    EXPECT(cvt, f128, result = (whole = i - 500));
    EXPECT(cvt, f128, result = (large = (unsigned long)(i - 500)));
    EXPECT(cvt, f128, whole = (int)any_number(&seed));
    EXPECT(cvt, f128, large = (unsigned long)any_number(&seed));
    EXPECT(cvt, f128, single = (float)any_number(&seed));
    EXPECT(cvt, f128, twice = (double)any_number(&seed));
    EXPECT(cvt, f32, result = single);
    EXPECT(cvt, f64, result = twice);
#ifdef __x86_64__
    static volatile long double extended = 3;
    EXPECT(cvt, f80, result = extended);
    EXPECT(cvt, f128, extended = (long double)any_number(&seed));
#endif
}

/* Without F16C each operand is widened by a routine, and the result is narrowed by another. */
static void half_precision_is_computed_in_single(void **unused)
{
    (void)unused;
#if defined(__x86_64__) && defined(__FLT16_MANT_DIG__) && !defined(__F16C__)
    static volatile _Float16 x = 3, y = 0.1, z;
    TRACE(N, z = x * y);
    (void)z;
    tally expected = {0};
    expected.of[SCALAR(cvt, f16)] = 2 * N;
    expected.of[SCALAR(mul, f32)] = expected.of[SCALAR(cvt, f32)] = N;
    assert_true(tallies_agree(&counts, &expected));
#else
    SKIP_BECAUSE("this build has no _Float16 in software");
#endif
}

static uint64_t all_flop(void)
{
    uint64_t flop = 0;
    for (unsigned kind = 0; kind < GFLOPS_KIND_FIRST_IDLE; kind++)
        flop += counts.of[kind] * gflops_kind_flop(kind);
    return flop;
}

static void copies_without_symbols_count(void **unused)
{
    (void)unused;
    void *libm = dlopen("libm.so.6", RTLD_NOW);
    quad (*difference)(quad, quad) = dlsym(libm, "fdimf128");
    quad (*root)(quad) = dlsym(libm, "sqrtf128");
    a = 3;
    b = 0.1;
    TRACE(N, result = difference(a, b));
    assert_int_equal(counts.of[SCALAR(sub, f128)], N);
    assert_int_equal(all_flop(), N);
    TRACE(N, result = root(a));
    assert_int_equal(counts.of[SCALAR(sqrt, f128)], N);
    assert_int_equal(all_flop(), N);
    dlclose(libm);
}

/* The first only jumps to a routine and the second only calls one. The third takes both exponents,
 * as a routine does, and goes on with an instruction that the tracer does not interpret. */
quad jumps_to_add(quad, quad), calls_add(quad, quad), unheard_of(quad, quad);
#ifdef __x86_64__
__asm__(".pushsection .text\n"
        "jumps_to_add: movaps %xmm0, -24(%rsp); jmp __addtf3@PLT\n"
        "calls_add: sub $24, %rsp; movaps %xmm0, (%rsp); call __addtf3@PLT; add $24, %rsp; ret\n"
        "unheard_of: movaps %xmm0, -24(%rsp); movaps %xmm1, -40(%rsp)\n"
        "movzwl -10(%rsp), %eax; movzwl -26(%rsp), %edx; bswap %eax; ret\n"
        ".popsection");
#else
__asm__(".pushsection .text\n"
        "jumps_to_add: stp q0, q1, [sp, #-32]!; ldp q1, q0, [sp], #32; b __addtf3\n"
        "calls_add: str x30, [sp, #-32]!; str q0, [sp, #16]; bl __addtf3; ldr x30, [sp], #32; ret\n"
        "unheard_of: umov w0, v0.h[7]; umov w1, v1.h[7]; rev w0, w0; ret\n"
        ".popsection");
#endif

static void a_wrapper_is_not_counted_again(void **unused)
{
    (void)unused;
    EXPECT(add, f128, result = jumps_to_add(a, b));
    EXPECT(add, f128, result = calls_add(a, b));
}

static void a_routine_that_cannot_be_named_is_noticed(void **unused)
{
    (void)unused;
    TRACE(N, result = unheard_of(a, b));
    assert_int_equal(counts.of[UNCOUNTED], N);
}

static void decimal_arithmetic_is_noticed(void **unused)
{
    (void)unused;
#ifdef __DEC64_MANT_DIG__
#define NOTICE(type, operator)                  \
    do {                                        \
        static volatile type x = 7, y = 3, z;   \
        TRACE(N, z = x operator y);             \
        (void)z;                                \
        assert_true(counts.of[UNCOUNTED] >= N); \
    } while (0)
#define NOTICE_ALL(type) \
    NOTICE(type, +);     \
    NOTICE(type, -);     \
    NOTICE(type, *);     \
    NOTICE(type, /)
    NOTICE_ALL(_Decimal32);
    NOTICE_ALL(_Decimal64);
    NOTICE_ALL(_Decimal128);
#else
    SKIP_BECAUSE("this compiler has no decimal floating point");
#endif
}

static volatile sig_atomic_t signals;

static void note_signal(int number)
{
    (void)number;
    signals++;
}

/* Each signal has a new fragment begin in the middle of a routine. */
static void signals_change_no_count(void **unused)
{
    (void)unused;
    const int enough_signals = 3000, most = 2000000;
    need_tracer();
    a = 1;
    b = 0.3;
    signal(SIGALRM, note_signal);
    int64_t span = span_begin(true);
    setitimer(ITIMER_REAL, &(struct itimerval){{.tv_usec = 70}, {.tv_usec = 70}}, NULL);
    int done = 0;
    for (; signals < enough_signals && done < most; done++)
        result = (a + b) * b / a;
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    assert_int_equal(span_end(span, &counts), 0);

    tally expected = {0};
    expected.of[SCALAR(add, f128)] = expected.of[SCALAR(mul, f128)] =
        expected.of[SCALAR(div, f128)] = (uint64_t)done;
    assert_true(tallies_agree(&counts, &expected));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic_counts_once_whatever_the_operands),
        cmocka_unit_test(comparisons_and_conversions_are_no_flop),
        cmocka_unit_test(half_precision_is_computed_in_single),
        cmocka_unit_test(copies_without_symbols_count),
        cmocka_unit_test(a_wrapper_is_not_counted_again),
        cmocka_unit_test(a_routine_that_cannot_be_named_is_noticed),
        cmocka_unit_test(decimal_arithmetic_is_noticed),
        cmocka_unit_test(signals_change_no_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
