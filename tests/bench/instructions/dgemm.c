#include "workloads.h"

#include <cblas.h>

#define N 512

static double a[N * N], b[N * N], c[N * N];

__attribute__((constructor)) static void fill(void)
{
    for (int i = 0; i < N * N; i++)
        a[i] = b[i] = 1 + i % 7 / 7.0;
}

static void dgemm(void)
{
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, a, N, b, N, 0, c, N);
}

const workload workloads[] = {{"dgemm", dgemm, 1}, {0}};
