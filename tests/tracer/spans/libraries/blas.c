/* OpenBLAS: assembly kernels, and a pool that starts before main. */
#include "tests/tracer/spans/expect.h"

#include <cblas.h>

enum {
    COUNT = 1000,
    N = 512
};

static double a[N * N], b[N * N], native[N * N], traced[N * N];

static void fill(void)
{
    uint64_t seed = 1;
    for (int i = 0; i < N * N; i++) {
        a[i] = random_next(&seed) / 0x1p32;
        b[i] = random_next(&seed) / 0x1p32;
    }
}

TEST(ddot_is_2n_and_a_reduction)
{
    fill();
    double expected = cblas_ddot(COUNT, a, 1, b, 1), s;
    gflops_counts c = COUNT_OPS_AUTO(s = cblas_ddot(COUNT, a, 1, b, 1));
    assert_true(s == expected && reliable_marks(c.incomplete) == 0);
    assert_in_range(gflops_flop(&c), 2 * COUNT, 2 * COUNT + 100);
}

static void multiply(double *product)
{
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, a, N, b, N, 0, product, N);
}

TEST(dgemm_is_2n3_on_one_thread_and_two)
{
    const uint64_t textbook = UINT64_C(2) * N * N * N;
    fill();
    for (int threads = 1; threads <= 2; threads++) {
        openblas_set_num_threads(threads);
        multiply(native);
        gflops_profile_reset();
        gflops_counts c = COUNT_OPS_AUTO(multiply(traced));
        assert_memory_equal(native, traced, sizeof native);
        assert_int_equal(reliable_marks(c.incomplete), 0);
        assert_in_range(gflops_flop(&c), textbook, textbook + textbook / 100);
        assert_int_equal(region_of("multiply(traced)").threads, openblas_get_num_threads());
    }
}

RUN(CASE(ddot_is_2n_and_a_reduction), CASE(dgemm_is_2n3_on_one_thread_and_two))
