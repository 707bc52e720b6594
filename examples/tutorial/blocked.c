/* One block of b at a time, which stays in L1 while every row of a passes it. */
#include "gemm.h"

#define DEPTH 12
#define WIDTH 192

void gemm(const double (*restrict a)[N], const double (*restrict b)[N], double (*restrict c)[N])
{
    for (int k0 = 0; k0 < N; k0 += DEPTH)
        for (int j0 = 0; j0 < N; j0 += WIDTH)
            for (int i = 0; i < N; i++)
                for (int k = k0; k < k0 + DEPTH; k++)
                    for (int j = j0; j < j0 + WIDTH; j++)
                        c[i][j] += a[i][k] * b[k][j];
}
