/* Every percent of peak rests on the flop that the peak kernels declare. The tracer counts them. */
#include "lib/measure/kernels/cpu.h"
#include "tests/support.h"
#include "tests/tracer/driver.h"

static void check_kernel(const gflops_kernel *kernel, uint64_t iterations)
{
    static gflops_kernel_state values;
    static tally counts;
    gflops_kernel_prepare(kernel, &values);
    int64_t span = span_begin(false);
    kernel->run(&values, iterations);
    assert_int_equal(span_end(span, &counts), 0);

    uint64_t flop = 0;
    for (unsigned kind = 0; kind < GFLOPS_KIND_BYTES; kind++) {
        if (counts.of[kind] == 0)
            continue;
        const gflops_counter_row *counter = &gflops_counters[gflops_kind_counter(kind)];
        if (gflops_kind_is_idle(kind)) {
            assert_ptr_equal(kernel, gflops_kernel_masked());
            continue;
        }
        assert_int_equal(counter->precision, kernel->precision);
        assert_int_equal(gflops_kind_width(kind) == GFLOPS_WIDTH_tile,
                         gflops_kernel_is_matrix(kernel));
        flop += counts.of[kind] * gflops_kind_arithmetic(kind);
    }
    uint64_t declared = iterations * gflops_kernel_flop_per_iteration(kernel);
    if (flop != declared)
        fail_msg("%s %s %s: %llu flop ran, and %llu are declared",
                 gflops_precisions[kernel->precision].name, kernel->isa, gflops_kernel_name(kernel),
                 (unsigned long long)flop, (unsigned long long)declared);
}

static void each_does_the_flop_that_it_declares(void **state)
{
    (void)state;
    need_tracer();
    assert_non_null(gflops_kernel_next(NULL));
    for (const gflops_kernel *kernel = NULL; (kernel = gflops_kernel_next(kernel));) {
        if (gflops_kernel_is_matrix(kernel) && !gflops_cpu_enable_matrix())
            continue;
        check_kernel(kernel, 1);
        check_kernel(kernel, 1003);
    }
    if (gflops_kernel_masked())
        check_kernel(gflops_kernel_masked(), 1003);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_does_the_flop_that_it_declares),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
