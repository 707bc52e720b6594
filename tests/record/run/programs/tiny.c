/* One function works on subnormal numbers, and a later one on others. */
#include <time.h>

#define N 4096
#define RUNS 8
/* Long enough for a few bursts. */
#define TICKS (CLOCKS_PER_SEC / 5)
#define KERNEL __attribute__((noinline))

double x[N], y[N];

KERNEL void tiny(double factor, int n)
{
    for (int i = 0; i < n; i++)
        y[i] += factor * x[i];
}

KERNEL void ordinary(double factor, int n)
{
    for (int i = 0; i < n; i++)
        y[i] = factor * y[i] + 0.5;
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int i = 0; i < N; i++)
        x[i] = 1e-320;
    for (clock_t start = clock(); clock() - start < TICKS;)
        for (int run = 0; run < RUNS; run++)
            tiny(argc, N * argc);
    for (int i = 0; i < N; i++)
        y[i] = 1;
    for (clock_t start = clock(); clock() - start < TICKS;)
        for (int run = 0; run < RUNS; run++)
            ordinary(argc, N * argc);
    return 0;
}
