/* Tests find lines by the comments at their ends. */
#include <stdlib.h>

#ifdef __aarch64__
#include <arm_neon.h>
#define PAIR float64x2_t
#define DIVIDE_PAIRS vdivq_f64
#else
#include <emmintrin.h>
#define PAIR __m128d
#define DIVIDE_PAIRS _mm_div_pd
#endif

#define INLINED static inline __attribute__((always_inline))

double sin(double);
void complain(void) __attribute__((cold));

void gemv(int n, const double *a, const double *x, double *y) /* gemv */
{
    for (int i = 0; i < n; i++) { /* rows */
        double sum = 0;
        for (int j = 0; j < n; j++)     /* columns */
            sum += a[i * n + j] * x[j]; /* product */
        y[i] /= sum;                    /* quotient */
    }
}

INLINED double square(double x)
{
    return x * x; /* square */
}

INLINED double norm(int n, const double *x) /* norm */
{
    double sum = 0;
    for (int i = 0; i < n; i++) /* norm's loop */
        sum += square(x[i]);    /* norm's sum */
    return sum;
}

double ratio(int n, const double *x, int m, const double *y)
{
    return norm(n, x) / norm(m, y); /* ratio */
}

PAIR intrinsic(PAIR a, PAIR b)
{
    return DIVIDE_PAIRS(a, b); /* intrinsic */
}

double with_cold_part(double x, double y)
{
    if (x < 0) {
        complain();
        return sin(x / y) - y;
    }
    return x * y;
}

__attribute__((noinline)) static double cloned(double x, int unused, int n)
{
    (void)unused;
    return x / n;
}

double calls_clone(double x)
{
    return cloned(x, 1, 7);
}

double __aliased_inside(double x)
{
    return x + 3;
}
double aliased(double x) __attribute__((weak, alias("__aliased_inside")));

double dispatch(int n, const char *code, double x, double y)
{
    for (int i = 0; i < n; i++) {
        switch (code[i]) {
        case 0:
            x += y;
            break;
        case 1:
            x -= y;
            break;
        case 2:
            x *= y;
            break;
        case 3:
            x /= y;
            break;
        case 4:
            y /= x;
            break;
        default:
            abort();
        }
    }
    return x;
}
