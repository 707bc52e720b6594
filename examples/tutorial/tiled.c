/* A tile of c stays in twelve registers: eight loads then feed twelve FMAs, and nothing is stored
 * in the inner loop. A panel of b is first copied into the order in which the tiles read it. */
#include "gemm.h"

#include <string.h>

#ifdef __AVX512F__
#define LANES 8
#else
#define LANES 4
#endif
typedef double vector __attribute__((vector_size(8 * LANES), aligned(8), may_alias));

#define ROWS 6
#define VECTORS 2
#define COLUMNS (VECTORS * LANES)
#define TILES (N / COLUMNS)
#define DEPTH 64

static void add_tile(const double (*restrict a)[N], const vector (*restrict block)[VECTORS],
                     double (*restrict c)[N], int k0, int j0)
{
    vector tile[ROWS][VECTORS];
    for (int i = 0; i < ROWS; i++)
        for (int v = 0; v < VECTORS; v++)
            tile[i][v] = *(vector *)&c[i][j0 + v * LANES];
    for (int k = 0; k < DEPTH; k++)
        for (int i = 0; i < ROWS; i++)
            for (int v = 0; v < VECTORS; v++)
                tile[i][v] += a[i][k0 + k] * block[k][v];
    for (int i = 0; i < ROWS; i++)
        for (int v = 0; v < VECTORS; v++)
            *(vector *)&c[i][j0 + v * LANES] = tile[i][v];
}

void gemm(const double (*restrict a)[N], const double (*restrict b)[N], double (*restrict c)[N])
{
    static _Alignas(64) vector panel[TILES][DEPTH][VECTORS];
    for (int k0 = 0; k0 < N; k0 += DEPTH) {
        for (int k = 0; k < DEPTH; k++)
            for (int t = 0; t < TILES; t++)
                memcpy(panel[t][k], &b[k0 + k][t * COLUMNS], sizeof panel[t][k]);
        for (int i0 = 0; i0 < N; i0 += ROWS)
            for (int t = 0; t < TILES; t++)
                add_tile(&a[i0], panel[t], &c[i0], k0, t * COLUMNS);
    }
}
