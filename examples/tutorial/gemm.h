#ifndef GEMM_H
#define GEMM_H

#define N 576

/* c += a b */
void gemm(const double (*restrict a)[N], const double (*restrict b)[N], double (*restrict c)[N]);

#endif
