/* Built for the widest vectors. */
#include "kernels.h"

#include <cblas.h>
#include <math.h>
#include <omp.h>

#ifdef __AVX512F__
typedef double vector __attribute__((vector_size(64), aligned(8), may_alias));
#else
typedef double vector __attribute__((vector_size(32), aligned(8), may_alias));
#endif
#define LANES (sizeof(vector) / sizeof(double))

/* A macro, since gflops run gives an inlined function with a loop a row of its own. */
#define FUSE(turns)                            \
    do {                                       \
        vector x = (vector){0} + near_one / 2; \
        ACCUMULATE(FUSED, turns)               \
    } while (0)

void wide_accumulators(void)
{
    FUSE(100000);
}

#define ADDED(n) a##n += x;
#define MULTIPLIED(n) a##n *= x;

void only_additions(void)
{
    vector x = (vector){0} + near_one;
    ACCUMULATE(ADDED, 100000)
}

void only_products(void)
{
    vector x = (vector){0} + near_one;
    ACCUMULATE(MULTIPLIED, 100000)
}

void quotients(void)
{
    EACH_TURN (400)
        for (size_t i = 0; i < SMALL; i++)
            small_y[i] = (small_x[i] + 1) / (small_x[i] + 2);
}

void roots(void)
{
    EACH_TURN (200)
        for (size_t i = 0; i < SMALL; i++)
            small_y[i] = sqrt(small_x[i] * small_x[i] + 1);
}

void float_normalize(void)
{
    EACH_TURN (400)
        for (size_t i = 0; i < SMALL; i++)
            float_y[i] = float_x[i] / sqrtf(float_x[i] * float_x[i] + 1);
}

void one_vector_accumulator(void)
{
    vector s = {0};
    const vector *x = (const vector *)small_x;
    EACH_TURN (800)
        for (size_t i = 0; i < SMALL / LANES; i++)
            s += x[i] * x[i];
    *(vector *)small_y = s;
}

void large_triad(void)
{
    double a = near_one, *restrict z = large_z;
    for (size_t i = 0; i < LARGE; i++)
        z[i] = large_x[i] + a * large_y[i];
}

void large_sum(void)
{
    vector s[4] = {{0}};
    const vector *x = (const vector *)large_x;
    for (size_t i = 0; i < LARGE / LANES; i += 4)
        for (size_t k = 0; k < 4; k++)
            s[k] += x[i + k];
    *(vector *)small_y = s[0] + s[1] + s[2] + s[3];
}

void large_stencil(void)
{
    const double(*restrict from)[GRID] = (const double(*)[GRID])large_x;
    double(*restrict to)[GRID] = (double(*)[GRID])large_z;
    for (size_t i = 1; i < LARGE / GRID - 1; i++)
        for (size_t j = 1; j < GRID - 1; j++)
            to[i][j] = 0.25 * (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]);
}

void medium_axpy(void)
{
    double a = near_one;
    EACH_TURN (100)
        for (size_t i = 0; i < MEDIUM; i++)
            medium_y[i] += a * medium_x[i];
}

void small_axpy(void)
{
    double a = near_one;
    EACH_TURN (2000)
        for (size_t i = 0; i < SMALL; i++)
            small_y[i] += a * small_x[i];
}

void uneven_shares(void)
{
#pragma omp parallel
    {
        long turns = omp_get_thread_num() == 0 ? 2000000 : 200000;
        FUSE(turns);
    }
}

void serial_phase(void)
{
#pragma omp parallel
    {
#pragma omp master
        FUSE(2000000);
#pragma omp barrier
        FUSE(400000);
    }
}

static void subnormal_products_of(const double *restrict x)
{
    double a = near_one / 2;
    EACH_TURN (100)
        for (size_t i = 0; i < SMALL; i++)
            small_y[i] = (((x[i] * a + x[i]) * a + x[i]) * a + x[i]) * a + x[i];
}

void subnormal_products(void)
{
    subnormal_products_of(small_tiny);
}

void normal_products(void)
{
    subnormal_products_of(small_x);
}

void tuned_dgemm(void)
{
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, ORDER, ORDER, ORDER, 1, large_x, ORDER,
                large_y, ORDER, 0, large_z, ORDER);
}
