#include "lib/measure/kernels/cpu.h"
#include "tests/support.h"

#include <math.h>
#include <stdio.h>
#include <sys/prctl.h>

static const gflops_kernel *next_runnable(const gflops_kernel *kernel)
{
    do
        kernel = gflops_kernel_next(kernel);
    while (kernel && gflops_kernel_is_matrix(kernel) && !gflops_cpu_enable_matrix());
    return kernel;
}

static void need_kernels(void)
{
    if (!gflops_kernel_next(NULL))
        SKIP_BECAUSE("this CPU family has no kernels");
}

static void each_agrees_with_its_twin(void **state)
{
    (void)state;
    need_kernels();
    uint64_t seed = 1;
    for (const gflops_kernel *kernel = NULL; (kernel = next_runnable(kernel));)
        for (int i = 0; i < 5; i++)
            if (!gflops_kernel_check(kernel, random_next(&seed)))
                fail_msg("%s %s %s", gflops_precisions[kernel->precision].name, kernel->isa,
                         gflops_kernel_name(kernel));
    if (gflops_kernel_masked())
        assert_true(gflops_kernel_check(gflops_kernel_masked(), seed));
}

static void twin_notices_a_false_declaration(void **state)
{
    (void)state;
    need_kernels();
    for (const gflops_kernel *kernel = NULL; (kernel = next_runnable(kernel));) {
        gflops_kernel lies[] = {*kernel, *kernel, *kernel, *kernel};
        lies[0].chains--;
        lies[1].lanes /= 2;
        lies[2].step = kernel->step == GFLOPS_STEP_mmla ? GFLOPS_STEP_add : (kernel->step + 1) % 4;
        lies[3].products *= 2;
        for (size_t i = 0; i < LENGTH(lies); i++)
            assert_false(gflops_kernel_check(&lies[i], 7));
    }
}

/* These 6000 steps take a sum in f16 to where it stops growing. */
static void values_settle_among_the_normal_numbers(void **state)
{
    (void)state;
    need_kernels();
    static gflops_kernel_state values;
    for (const gflops_kernel *kernel = NULL; (kernel = next_runnable(kernel));) {
        if (gflops_precision_is_integer(kernel->precision))
            continue;
        gflops_kernel_prepare(kernel, &values);
        kernel->run(&values, 1500);
        for (size_t i = 0; i < (size_t)kernel->chains * kernel->lanes; i++) {
            double value = gflops_kernel_result(kernel, &values, i);
            assert_true(isfinite(value) && value > 1);
            if (kernel->step == GFLOPS_STEP_mul_add)
                assert_true(fabs(value - 3) < 0.01);
            else if (kernel->precision == GFLOPS_PRECISION_f16)
                assert_true(value == 2048);
        }
    }
}

static void every_tier_has_a_roof_within_its_features(void **state)
{
    (void)state;
    need_kernels();
    for (unsigned mask = 0; mask < 64; mask++) {
        gflops_kernel_mask(mask);
        const gflops_kernel *roof = gflops_kernel_roof(GFLOPS_PRECISION_f64);
        assert_non_null(roof);
        for (const gflops_kernel *kernel = NULL; (kernel = gflops_kernel_next(kernel));) {
            assert_int_equal(kernel->features & ~mask, 0);
            if (kernel->precision != GFLOPS_PRECISION_f64)
                continue;
            assert_true(kernel->lanes <= roof->lanes);
            if (kernel->lanes == roof->lanes && kernel->step == GFLOPS_STEP_fma)
                assert_int_equal(roof->step, GFLOPS_STEP_fma);
        }
    }
    gflops_kernel_mask(~0U);
    assert_null(gflops_kernel_roof(GFLOPS_PRECISION_f128));
}

/* Linux tells the length apart from the instruction that the library asks. */
static void the_roof_is_as_wide_as_the_vectors_of_sve(void **state)
{
    (void)state;
    int answer = prctl(PR_SVE_GET_VL), bytes = answer & PR_SVE_VL_LEN_MASK;
    if (answer < 0)
        SKIP_BECAUSE("this CPU has no SVE");
    char isa[16];
    snprintf(isa, sizeof isa, "sve%d", 8 * bytes);
    const gflops_kernel *roof = gflops_kernel_roof(GFLOPS_PRECISION_f64);
    assert_string_equal(roof->isa, isa);
    assert_true(gflops_kernel_flop_per_instruction(roof) == 2.0 * bytes / sizeof(double));
    assert_int_equal(gflops_streams_widest()->vector_bytes, bytes <= 64 ? bytes : 16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_agrees_with_its_twin),
        cmocka_unit_test(twin_notices_a_false_declaration),
        cmocka_unit_test(values_settle_among_the_normal_numbers),
        cmocka_unit_test(every_tier_has_a_roof_within_its_features),
        cmocka_unit_test(the_roof_is_as_wide_as_the_vectors_of_sve),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
