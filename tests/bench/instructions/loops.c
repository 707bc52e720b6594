/* Tight loops, as a compiler makes them with the options that the build gives. */
#include "workloads.h"

enum {
    N = 1000,
    SIDE = 32,
};

static double x[SIDE * SIDE], y[SIDE * SIDE], z[SIDE * SIDE];
static unsigned keys[N];
static volatile double sink;

__attribute__((constructor)) static void fill(void)
{
    for (unsigned i = 0; i < N; i++) {
        keys[i] = i * 2654435761u;
        x[i] = (keys[i] >> 24) / 128.0 - 1;
        y[i] = 1;
    }
}

static void daxpy(void)
{
    for (int i = 0; i < N; i++)
        y[i] += 1e-9 * x[i];
}

static void dot(void)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < N; i++)
        sum += x[i] * y[i];
    sink = sum;
}

static void stencil(void)
{
    for (int i = 1; i <= N; i++)
        y[i] = 0.25 * (x[i - 1] + x[i + 1]) + 0.5 * x[i];
}

/* Its inner loop is short. */
static void naive_gemm(void)
{
    for (int i = 0; i < SIDE; i++) {
        for (int j = 0; j < SIDE; j++) {
            double sum = 0;
            for (int k = 0; k < SIDE; k++)
                sum += x[i * SIDE + k] * y[k * SIDE + j];
            z[i * SIDE + j] = sum;
        }
    }
    sink = z[keys[1] % SIDE];
}

static void with_a_branch(void)
{
    for (int i = 0; i < N; i++)
        if (x[i] > 0)
            y[i] = 0.5 * y[i] + x[i];
}

__attribute__((noinline)) static double polynomial(double t)
{
    return (0.25 * t + 0.5) * t + 1;
}

static void with_a_call(void)
{
    for (int i = 0; i < N; i++)
        y[i] = polynomial(x[i]);
}

static void integer(void)
{
    for (int i = 0; i < N; i++)
        keys[i] ^= keys[i] >> 7;
}

const workload workloads[] = {
    {"daxpy", daxpy, 200},          {"dot", dot, 200},
    {"stencil", stencil, 200},      {"naive-gemm", naive_gemm, 8},
    {"branch", with_a_branch, 200}, {"call", with_a_call, 100},
    {"integer", integer, 200},      {0},
};
