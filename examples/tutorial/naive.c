/* The textbook's loops: a dot product for each element. */
#include "gemm.h"

void gemm(const double (*restrict a)[N], const double (*restrict b)[N], double (*restrict c)[N])
{
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) {
            double s = c[i][j];
            for (int k = 0; k < N; k++)
                s += a[i][k] * b[k][j];
            c[i][j] = s;
        }
    }
}
