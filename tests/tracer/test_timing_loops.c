/* An instruction timing is the time of the instruction that it is named after. The tracer counts
 * them. */
#include "lib/measure/kernels/timing_loop.h"
#include "tests/support.h"
#include "tests/tracer/driver.h"

#include <fenv.h>
#include <stdio.h>
#include <string.h>

#define ITERATIONS 1003
#define INSTRUCTIONS ((uint64_t)ITERATIONS * GFLOPS_TIMING_STEPS)

static gflops_timing_state values;

/* The instructions whose counter begins with an operation's name, and is at this width. */
static uint64_t instructions_of(const tally *counts, const char *counter, const char *width)
{
    static const char *const widths[] = {"scalar", "v64", "v128", "v256", "v512"};
    static const unsigned bits[] = {0, 64, 128, 256, 512};
    uint64_t found = 0;
    for (unsigned kind = 0; kind < GFLOPS_KIND_FIRST_IDLE; kind++) {
        const gflops_counter_row *row = &gflops_counters[gflops_kind_counter(kind)];
        gflops_width own = gflops_kind_width(kind);
        if (counts->of[kind] == 0 || strncmp(row->name, counter, strlen(counter)) != 0 ||
            strcmp(widths[own], width) != 0)
            continue;
        unsigned lanes = bits[own] / (row->precision == GFLOPS_PRECISION_f32 ? 32 : 64);
        found += counts->of[kind] / (lanes ?: 1);
    }
    return found;
}

static uint64_t named_instructions(const tally *counts, const char *name)
{
    char first[16], second[16] = "";
    sscanf(name, "%15[^_]_%15s", first, second);
    if (strcmp(first, "mix") == 0)
        return instructions_of(counts, "add", second) + instructions_of(counts, "mul", second) +
               instructions_of(counts, "fma", second);
    if (strcmp(name, "chain_x87") == 0)
        return instructions_of(counts, "add80", "scalar");
    bool by_width = strcmp(second, "scalar") == 0 || second[0] == 'v';
    return by_width ? instructions_of(counts, first, second)
                    : instructions_of(counts, second, "scalar");
}

static bool computes(const char *name)
{
    return !strstr(name, "load") && !strstr(name, "store") && !strstr(name, "other") &&
           !strstr(name, "issue") && !strstr(name, "gather") && !strstr(name, "scatter");
}

static void each_runs_the_instructions_that_it_is_named_after(void **state)
{
    (void)state;
    need_tracer();
    if (!gflops_timing_loop_next(NULL)) {
        print_message("the instruction timings need AVX\n");
        skip();
    }
    for (const gflops_timing_loop *loop = NULL; (loop = gflops_timing_loop_next(loop));) {
        static tally counts;
        const char *name = gflops_timing_names[loop->timing];
        gflops_timing_prepare(&values);
        int64_t span = span_begin(false);
        loop->run(&values, ITERATIONS);
        assert_int_equal(span_end(span, &counts), 0);
        if (computes(name) && named_instructions(&counts, name) != INSTRUCTIONS)
            fail_msg("%s ran %llu of its instructions", name,
                     (unsigned long long)named_instructions(&counts, name));
    }
}

#ifdef __aarch64__
/* Arm has a flag for a subnormal operand only while it flushes them. */
static bool meets_subnormal(const gflops_timing_loop *loop)
{
    const unsigned flush_to_zero = 1U << 24, input_denormal = 1U << 7;
    fenv_t environment = {.__fpcr = flush_to_zero};
    fesetenv(&environment);
    loop->run(&values, ITERATIONS);
    fegetenv(&environment);
    return environment.__fpsr & input_denormal;
}
#else
static bool meets_subnormal(const gflops_timing_loop *loop)
{
    const unsigned denormal_operand = 1U << 1;
    fesetenv(FE_DFL_ENV);
    loop->run(&values, ITERATIONS);
    return __builtin_ia32_stmxcsr() & denormal_operand;
}
#endif

static void only_those_for_subnormals_leave_the_normal_range(void **state)
{
    (void)state;
    for (const gflops_timing_loop *loop = NULL; (loop = gflops_timing_loop_next(loop));) {
        gflops_timing_prepare(&values);
        bool subnormal = meets_subnormal(loop);
        assert_false(fetestexcept(FE_OVERFLOW | FE_INVALID | FE_DIVBYZERO));
        assert_int_equal(subnormal, strstr(gflops_timing_names[loop->timing], "subnormal") != NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_runs_the_instructions_that_it_is_named_after),
        cmocka_unit_test(only_those_for_subnormals_leave_the_normal_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
