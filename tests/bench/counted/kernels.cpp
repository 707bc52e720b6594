/* Plain loops as templates, for ../overhead to time with gflops_counted and with the built-in type.
 * Each build names its two tables with -DKERNELS=name. */
#include <gflops.h>

#include <cmath>
#include <numeric>

#include "tests/bench/overhead/kernels.h"

namespace
{

template <class T, class Plain> T *as(Plain *numbers)
{
    return reinterpret_cast<T *>(numbers);
}

template <class T> void sum(workspace *w)
{
    const T *x = as<T>(w->x);
    T s = 0;
    for (size_t i = 0; i < w->n; i++)
        s += x[i];
    w->results.out[0] = s;
}

template <class T> void inner_product(workspace *w)
{
    const T *x = as<T>(w->x);
    w->results.out[0] = std::inner_product(x, x + w->n, as<T>(w->y), T(0));
}

template <class T> __attribute__((noinline)) void axpy_loop(size_t n, T a, const T *x, T *y)
{
    for (size_t i = 0; i < n; i++)
        y[i] = a * x[i] + y[i];
}

template <class T> void axpy(workspace *w)
{
    axpy_loop<T>(w->n, w->y[0], as<T>(w->x), as<T>(w->results.out));
}

template <class T> void axpy_float(workspace *w)
{
    axpy_loop<T>(w->n, w->yf[0], as<T>(w->xf), as<T>(w->results.outf));
}

template <class T> __attribute__((noinline)) void stencil_loop(size_t n, const T *x, T *y)
{
    for (size_t i = 1; i + 1 < n; i++)
        y[i] = 0.5 * x[i] + 0.25 * (x[i - 1] + x[i + 1]);
}

template <class T> void stencil(workspace *w)
{
    stencil_loop(w->n, as<T>(w->x), as<T>(w->results.out));
}

template <class T> __attribute__((noinline)) void normalize_loop(size_t n, const T *x, T *y)
{
    for (size_t i = 0; i < n; i++)
        y[i] = x[i] / std::sqrt(1 + x[i] * x[i]);
}

template <class T> __attribute__((noinline)) void horner_loop(size_t n, const T *x, T *y)
{
    for (size_t i = 0; i < n; i++) {
        const T t = x[i];
        T p = (2 * t + 3) * t;
        y[i] = p;
    }
}

template <class T> void horner(workspace *w)
{
    horner_loop(w->n, as<T>(w->x), as<T>(w->results.out));
}

template <class T> void normalize(workspace *w)
{
    normalize_loop(w->n, as<T>(w->x), as<T>(w->results.out));
}

template <class T> __attribute__((noinline)) void gemm_loop(size_t n, const T *a, const T *b, T *c)
{
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k < n; k++) {
            T factor = a[i * n + k];
            for (size_t j = 0; j < n; j++)
                c[i * n + j] += factor * b[k * n + j];
        }
}

template <class T> void gemm(workspace *w)
{
    gemm_loop(w->side, as<T>(w->x), as<T>(w->y), as<T>(w->results.out));
}

template <class T> __attribute__((noinline)) void clip_loop(size_t n, const T *x, T *y)
{
    for (size_t i = 0; i < n; i++)
        y[i] = x[i] > 0 ? x[i] * x[i] : 0;
}

template <class T> void clip(workspace *w)
{
    clip_loop(w->n, as<T>(w->x), as<T>(w->results.out));
}

} // namespace

/* clang-format off */
#define TABLE(D, F)                                                                         \
    {                                                                                       \
        {"sum", sum<D>, NO_OBSTACLE, {.add64 = N}},                                         \
        {"inner_product", inner_product<D>, NO_OBSTACLE, {.add64 = N, .mul64 = N}},         \
        {"axpy", axpy<D>, NO_OBSTACLE, {.add64 = N, .mul64 = N}},                           \
        {"axpy_float", axpy_float<F>, NO_OBSTACLE, {.add32 = N, .mul32 = N}},               \
        {"stencil", stencil<D>, NO_OBSTACLE, {.add64 = 2 * (N - 2), .mul64 = 2 * (N - 2)}}, \
        {"normalize", normalize<D>, NO_OBSTACLE,                                            \
         {.add64 = N, .mul64 = N, .div64 = N, .sqrt64 = N}},                                \
        {"horner", horner<D>, NO_OBSTACLE, {.add64 = N, .mul64 = 2 * N}},                   \
        {"gemm", gemm<D>, NO_OBSTACLE, {.add64 = N * SIDE, .mul64 = N * SIDE}},             \
        {"clip", clip<D>, BRANCHES, {.mul64 = N / 2, .cmp64 = N}},                          \
        {},                                                                                 \
    }
/* clang-format on */

extern "C" const kernel GFLOPS_JOIN_(KERNELS, _counted)[] = TABLE(gflops_counted<double>,
                                                                  gflops_counted<float>);
extern "C" const kernel GFLOPS_JOIN_(KERNELS, _disabled)[] = TABLE(double, float);
