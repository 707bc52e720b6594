/* FFTW says how many operations its plans make. */
#include "tests/tracer/spans/expect.h"

#include <fftw3.h>

TEST(a_plan_without_simd_equals_fftw_flops)
{
    static const int sizes[] = {16, 64, 1024, 4096};
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        fftw_complex *in = fftw_alloc_complex(sizes[i]), *out = fftw_alloc_complex(sizes[i]);
        fftw_plan plan =
            fftw_plan_dft_1d(sizes[i], in, out, FFTW_FORWARD, FFTW_ESTIMATE | FFTW_NO_SIMD);
        for (int j = 0; j < sizes[i]; j++)
            in[j][0] = in[j][1] = 1;
        double adds, muls, fmas;
        fftw_flops(plan, &adds, &muls, &fmas);

        gflops_counts c = COUNT_OPS_AUTO(fftw_execute(plan));
        assert_true(out[0][0] == sizes[i] && c.incomplete == 0);
        /* A compiler that fuses multiplications repeats each one whose product is used twice. */
        uint64_t sums = c.add64 + c.sub64 + c.fma64, products = gflops_flop(&c) - sums;
        assert_int_equal(sums, (uint64_t)(adds + fmas));
        assert_in_range(products, (uint64_t)(muls + fmas), (uint64_t)(muls + fmas) + c.fma64 / 2);
        fftw_destroy_plan(plan);
        fftw_free(in);
        fftw_free(out);
    }
    fftw_cleanup();
}

RUN(CASE(a_plan_without_simd_equals_fftw_flops))
