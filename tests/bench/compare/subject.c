/* A program to compare with itself. Each kernel makes as many passes over its data as the first
 * argument says, and declares the flop of 50: 55 are 10% slower, at equal flop. A second argument
 * chooses one kernel by its number. With -DGFLOPS_DISABLE it has no benchmarks, and is timed whole.
 */
#include <gflops.h>

#include <stdlib.h>

#define DECLARED_PASSES 50
#define VECTOR 1024
#define ORDER 24
#define GRID 32768

static double x[GRID], y[GRID];

/* Bound by the latency of an addition. */
__attribute__((noinline)) static void sum(void)
{
    double total = 0;
    for (size_t i = 0; i < VECTOR; i++)
        total += x[i];
    y[0] = total;
}

/* Bound by the core's pipes, which a neighbour on its other hardware thread shares. */
__attribute__((noinline)) static void gemm(void)
{
    const double *a = x, *b = x + VECTOR;
    for (size_t i = 0; i < ORDER; i++)
        for (size_t k = 0; k < ORDER; k++)
            for (size_t j = 0; j < ORDER; j++)
                y[i * ORDER + j] += a[i * ORDER + k] * b[k * ORDER + j];
}

/* Bound by the second and third level of cache. */
__attribute__((noinline)) static void stencil(void)
{
    for (size_t i = 1; i < GRID - 1; i++)
        y[i] = x[i - 1] + x[i] + x[i + 1];
}

static void repeat(void (*kernel)(void), long passes, uint64_t flop_per_pass)
{
    for (long pass = 0; pass < passes; pass++) {
        kernel();
        GFLOPS_KEEP(y);
    }
    GF_TALLY(add64, DECLARED_PASSES * flop_per_pass);
}

int main(int argc, char **argv)
{
    long passes = argc > 1 ? strtol(argv[1], NULL, 10) : DECLARED_PASSES;
    for (size_t i = 0; i < GRID; i++)
        x[i] = 1 + (double)(i % 7);
    GFLOPS_KEEP(x);

    long only = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    if (only == 0 || only == 1)
        GFLOPS_BENCH(repeat(sum, passes, VECTOR));
    if (only == 0 || only == 2)
        GFLOPS_BENCH(repeat(gemm, passes, 2ULL * ORDER * ORDER * ORDER));
    if (only == 0 || only == 3)
        GFLOPS_BENCH(repeat(stencil, passes, 2ULL * (GRID - 2)));
    return 0;
}
