/* Built without vectorizing. */
#include "kernels.h"

#include <stdint.h>

void scalar_accumulators(void)
{
    double x = near_one / 2;
    ACCUMULATE(FUSED, 100000)
}

void scalar_axpy(void)
{
    double a = near_one;
    EACH_TURN (500)
        for (size_t i = 0; i < SMALL; i++)
            small_y[i] += a * small_x[i];
}

void scalar_polynomial(void)
{
    EACH_TURN (200)
        for (size_t i = 0; i < SMALL; i++)
            small_y[i] = QUINTIC(small_x[i]);
}

void scalar_float_stencil(void)
{
    EACH_TURN (300)
        for (size_t i = 1; i < SMALL - 1; i++)
            float_y[i] = 0.25F * (float_x[i - 1] + float_x[i + 1]) + 0.5F * float_x[i];
}

void scalar_quotients(void)
{
    EACH_TURN (100)
        for (size_t i = 0; i < SMALL; i++)
            small_y[i] = 3 / small_x[i];
}

void sum(void)
{
    double s = 0;
    EACH_TURN (200)
        for (size_t i = 0; i < SMALL; i++)
            s += small_x[i];
    result = s;
}

void float_dot(void)
{
    float s = 0;
    EACH_TURN (200)
        for (size_t i = 0; i < SMALL; i++)
            s += float_x[i] * float_x[i];
    result = s;
}

void horner(void)
{
    double s = 0, x = near_one / 2;
    EACH_TURN (200)
        for (size_t i = 0; i < SMALL; i++)
            s = s * x + small_x[i];
    result = s;
}

void sum_through_memory(void)
{
    volatile double *s = &result;
    EACH_TURN (50)
        for (size_t i = 0; i < SMALL; i++)
            *s += small_x[i];
}

void scalar_large_triad(void)
{
    double a = near_one;
    for (size_t i = 0; i < LARGE; i++)
        large_z[i] = large_x[i] + a * large_y[i];
}

void scattered_update(void)
{
    double a = near_one;
    for (uint32_t i = 0; i < LARGE / 8; i++)
        large_z[(size_t)(i * 2654435761U % (LARGE / 8)) * 8] += a;
}

static __attribute__((noinline)) uint64_t scramble(uint64_t state)
{
    for (int round = 0; round < 100; round++)
        state = (state ^ state >> 29) * 0x9e3779b97f4a7c15U;
    return state;
}

void mostly_hashing(void)
{
    uint64_t state = 1;
    for (size_t i = 0; i < SMALL; i++) {
        state = scramble(state);
        small_y[i] = near_one * (double)(state >> 40);
    }
}
