/* The host's errno and floating-point state pass through both ends of a span, and libm's bits. */
#include "family.h"
#include "tests/tracer/spans/expect.h"

#include <execinfo.h>
#include <fenv.h>
#include <math.h>

TEST(errno_and_the_rounding_mode)
{
    volatile double one = 1, three = 3, third;
    int errno_inside, mode_inside, flags_inside;
    fesetround(FE_UPWARD);
    volatile double upward = one / three;
    feclearexcept(FE_ALL_EXCEPT);
    errno = EXDEV;
    COUNT_OPS_AUTO(errno_inside = errno; mode_inside = fegetround();
                   flags_inside = fetestexcept(FE_ALL_EXCEPT); third = one / three;
                   fesetround(FE_DOWNWARD); errno = EBADF);
    int errno_after = errno, mode_after = fegetround(), flags_after = fetestexcept(FE_ALL_EXCEPT);
    fesetenv(FE_DFL_ENV);

    assert_true(errno_inside == EXDEV && mode_inside == FE_UPWARD && flags_inside == 0);
    assert_true(errno_after == EBADF && mode_after == FE_DOWNWARD && flags_after == FE_INEXACT);
    assert_true(third == upward && third > 1.0 / 3);
}

enum {
    POINTS = 500
};

static void tabulate(double table[POINTS][4])
{
    for (int i = 0; i < POINTS; i++) {
        volatile double x = i * 0.37;
        table[i][0] = sin(x);
        table[i][1] = exp(-x);
        table[i][2] = pow(x, 1.3);
        table[i][3] = (double)log1pl(x);
    }
}

TEST(libm_gives_the_same_bits_and_repeats_its_count)
{
    static double native[POINTS][4], traced[POINTS][4];
    tabulate(native);
    gflops_counts once = COUNT_OPS_AUTO(tabulate(traced));
    gflops_counts thrice = COUNT_OPS_AUTO(tabulate(traced); tabulate(traced); tabulate(traced));
    assert_memory_equal(native, traced, sizeof native);

    /* No polynomial of less than five terms reaches double precision on a table's interval. */
    assert_true(gflops_flop(&once) > POINTS * 3 * 10 && once.incomplete == 0);
    gflops_counts expected = gflops_counts_scale(&once, 3);
    assert_true(gflops_counts_equal(&thrice, &expected));
}

TEST(libms_square_root_is_one_instruction)
{
    double (*volatile root)(double) = sqrt;
    gflops_counts c = COUNT_OPS_AUTO(root(2));
    assert_true(c.sqrt64 == 1 && gflops_flop(&c) == 1);
}

__attribute__((noinline)) static void *outermost_caller(void)
{
    void *frames[64];
    return frames[backtrace(frames, LENGTH(frames)) - 1];
}

TEST(the_stack_holds_the_programs_addresses)
{
    void *native = outermost_caller();
    EXPECT_SAME_TRACED(0, assert_ptr_equal(outermost_caller(), native));
}

void lose_the_tracer(void);
__asm__(".pushsection .text; lose_the_tracer:" UNFOLLOWED "ret; .popsection");

TEST(code_that_cannot_be_followed_runs_and_is_owned_up_to)
{
    double sum;
    gflops_counts c = COUNT_OPS_AUTO(add(3); lose_the_tracer(); sum = add(5));
    assert_true(sum == 5 && c.add64 >= 3);
    assert_int_equal(c.incomplete, GFLOPS_INCOMPLETE_UNFOLLOWED);
    expect_tracing_is_off();
}

RUN(CASE(errno_and_the_rounding_mode), CASE(libm_gives_the_same_bits_and_repeats_its_count),
    CASE(libms_square_root_is_one_instruction), CASE(the_stack_holds_the_programs_addresses),
    CASE(code_that_cannot_be_followed_runs_and_is_owned_up_to))
