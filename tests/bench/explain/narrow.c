/* Built for 128-bit vectors. */
#include "kernels.h"

typedef double pair __attribute__((vector_size(16)));

void narrow_accumulators(void)
{
    pair x = {near_one / 2, near_one / 3};
    ACCUMULATE(FUSED, 100000)
}

void narrow_polynomial(void)
{
    EACH_TURN (400)
        for (size_t i = 0; i < SMALL; i++)
            small_y[i] = QUINTIC(small_x[i]);
}

void narrow_float_polynomial(void)
{
    EACH_TURN (800)
        for (size_t i = 0; i < SMALL; i++)
            float_y[i] = QUINTIC(float_x[i]);
}
