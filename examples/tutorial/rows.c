/* The inner loops interchanged: iterations are independent, and walk along rows. */
#include "gemm.h"

void gemm(const double (*restrict a)[N], const double (*restrict b)[N], double (*restrict c)[N])
{
    for (int i = 0; i < N; i++)
        for (int k = 0; k < N; k++)
            for (int j = 0; j < N; j++)
                c[i][j] += a[i][k] * b[k][j];
}
