/* Private to <gflops/counted.h>: what the standard library, Eigen and OpenMP ask of a number. */
#ifndef GFLOPS_COUNTED_TRAITS_H
#define GFLOPS_COUNTED_TRAITS_H

#include <gflops/counted/number.h>
#include <gflops/counted/std.h>

namespace std
{

template <class T> struct numeric_limits<gflops_counted<T>> : numeric_limits<T> {
#define GFLOPS_LIMIT_(name)                            \
    static constexpr gflops_counted<T> name() noexcept \
    {                                                  \
        return numeric_limits<T>::name();              \
    }
    GFLOPS_LIMIT_(min)
    GFLOPS_LIMIT_(max)
    GFLOPS_LIMIT_(lowest)
    GFLOPS_LIMIT_(epsilon)
    GFLOPS_LIMIT_(round_error)
    GFLOPS_LIMIT_(infinity)
    GFLOPS_LIMIT_(quiet_NaN)
    GFLOPS_LIMIT_(signaling_NaN)
    GFLOPS_LIMIT_(denorm_min)
};

/* Many programs have a `hash` of their own, so this waits for the standard's to be there. */
#if defined(_FUNCTIONAL_HASH_H) || defined(_LIBCPP___FUNCTIONAL_HASH_H)
template <class T> struct hash<gflops_counted<T>> {
    size_t operator()(gflops_counted<T> x) const noexcept
    {
        return hash<T>()(x.value_);
    }
};
#endif

} // namespace std

namespace GFLOPS_NUMBERS_
{

template <class A, class B, class = int> struct common_counted {
};
template <class A, class B> struct common_counted<A, B, if_operands<A, B>> {
    using type = decltype(A() + B());
};

/* Joining the threads' parts is not in the source, so it is not counted. */
#ifdef _OPENMP
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are operators and types */
#define GFLOPS_REDUCTION_(T, name, joined, neutral)                                        \
    GFLOPS_PRAGMA_(omp declare reduction(name : gflops_counted<T> : omp_out.value_ = joined) \
                   initializer(omp_priv = gflops_counted<T>(neutral)))
#define GFLOPS_REDUCTIONS_(T, highest)                                                            \
    GFLOPS_REDUCTION_(T, +, omp_out.value_ + omp_in.value_, 0)                                    \
    GFLOPS_REDUCTION_(T, -, omp_out.value_ + omp_in.value_, 0)                                    \
    GFLOPS_REDUCTION_(T, *, omp_out.value_ * omp_in.value_, 1)                                    \
    GFLOPS_REDUCTION_(T, min, GFLOPS_LESSER_(omp_in.value_, omp_out.value_), highest)             \
    GFLOPS_REDUCTION_(T, max, GFLOPS_GREATER_(omp_in.value_, omp_out.value_), -highest)
GFLOPS_REDUCTIONS_(float, __FLT_MAX__)
GFLOPS_REDUCTIONS_(double, __DBL_MAX__)
GFLOPS_REDUCTIONS_(long double, __LDBL_MAX__)
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */
#endif

} // namespace GFLOPS_NUMBERS_

/* Each converts to the other, so the standard's rule finds no common type. */
namespace std
{

template <class T, class U>
struct common_type<gflops_counted<T>, U>
    : GFLOPS_NUMBERS_::common_counted<gflops_counted<T>, GFLOPS_NUMBERS_::bare<U>> {
};
template <class T, class U>
struct common_type<T, gflops_counted<U>>
    : GFLOPS_NUMBERS_::common_counted<GFLOPS_NUMBERS_::bare<T>, gflops_counted<U>> {
};
template <class T, class U>
struct common_type<gflops_counted<T>, gflops_counted<U>>
    : GFLOPS_NUMBERS_::common_counted<gflops_counted<T>, gflops_counted<U>> {
};

} // namespace std

/* Eigen may be included before, after or never, and its name may be the program's own. So if it is
 * still to come, it is asked to include our part. Where the program has taken that hook, Eigen is
 * sure to come. */
#if defined(EIGEN_WORLD_VERSION) || defined(EIGEN_FUNCTORS_PLUGIN)
#include <gflops/counted/eigen.h>
#else
#define EIGEN_FUNCTORS_PLUGIN <gflops/counted/eigen_plugin.h>
#endif

#endif
