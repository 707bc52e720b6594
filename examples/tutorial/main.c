/* Checks one of the tutorial's matrix products, and times it. docs/tutorial.md has the steps. */
#include "gemm.h"

#include <gflops.h>

#include <stdio.h>

static _Alignas(64) double a[N][N], b[N][N], c[N][N];

int main(void)
{
    /* Small whole numbers, so that every order of summing gives exactly the same product. */
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) {
            a[i][j] = (i + 2 * j) % 7;
            b[i][j] = (3 * i + j) % 5;
        }
    }

    gemm(a, b, c);
    for (int i = 0; i < N; i++) {
        for (int j = i % 5; j < N; j += 5) {
            double expected = 0;
            for (int k = 0; k < N; k++)
                expected += a[i][k] * b[k][j];
            if (c[i][j] != expected) {
                fprintf(stderr, "c[%d][%d] is %g, not %g\n", i, j, c[i][j], expected);
                return 1;
            }
        }
    }

    GFLOPS_BENCH_AUTO(gemm(a, b, c));
    return 0;
}
