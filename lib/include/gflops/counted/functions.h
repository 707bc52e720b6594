/* Private to <gflops/counted.h>: the functions of <cmath>. They call the compiler's built-ins, as
 * <cmath> does. */
#ifndef GFLOPS_COUNTED_FUNCTIONS_H
#define GFLOPS_COUNTED_FUNCTIONS_H

#include <gflops/counted/complex.h>
#include <gflops/counted/number.h>

/* Each list is of functions that are defined and counted alike. Some of the first are for complex
 * numbers too. */
/* clang-format off */
#define GFLOPS_OTHERS_OF_ONE_(X)                                                           \
    GFLOPS_COMPLEX_OTHERS_(X) X(exp2) X(expm1) X(log2) X(log1p) X(logb) X(cbrt) X(erf)     \
    X(erfc) X(tgamma) X(lgamma) X(ceil) X(floor) X(trunc) X(round) X(nearbyint) X(rint)
#define GFLOPS_OTHERS_OF_TWO_(X) X(pow) X(atan2) X(copysign) X(nextafter) X(fdim) X(remainder)
#define GFLOPS_OTHERS_WITH_EXPONENT_(X) X(ldexp) X(scalbn) X(scalbln) X(frexp)
#define GFLOPS_TO_INTEGERS_(X) X(lround) X(llround) X(lrint) X(llrint) X(ilogb)
#define GFLOPS_CLASSIFIERS_(X) X(isnan) X(isinf) X(isfinite) X(isnormal) X(signbit)
#define GFLOPS_QUIET_COMPARISONS_(X) \
    X(isless) X(islessequal) X(isgreater) X(isgreaterequal) X(islessgreater) X(isunordered)
#define GFLOPS_SINGULARS_(X) \
    X(abs) X(fabs) X(sqrt) X(fma) X(fmin) X(fmax) X(fmod) X(hypot) X(modf) X(fpclassify)
/* clang-format on */

/* Returns what the built-in function for Real does. */
#define GFLOPS_RETURN_BUILTIN_(convert, name, ...)                                             \
    static_assert(sizeof(Real) <= sizeof(double) || format_of<Real> == format_of<long double>, \
                  "<cmath> has no " #name " for this type");                                   \
    if constexpr (sizeof(Real) <= sizeof(float))                                               \
        return convert(__builtin_##name##f(__VA_ARGS__));                                      \
    else if constexpr (sizeof(Real) == sizeof(double))                                         \
        return convert(__builtin_##name(__VA_ARGS__));                                         \
    else                                                                                       \
        return convert(__builtin_##name##l(__VA_ARGS__))

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are names */
namespace GFLOPS_NUMBERS_
{

/* In <cmath>, unlike in an operator, an integer stands for a double. */
template <class T, bool = is_real<T>> struct real_of : type_if<true, T> {
};
template <class T> struct real_of<T, false> : type_if<true, double> {
};
template <class... T> using promoted = common<typename real_of<decltype(plain(T()))>::type...>;

template <class Real, class T> GFLOPS_FUNCTION_ Real as(const T &x)
{
    return static_cast<Real>(plain(x));
}

#define GFLOPS_AS_MACRO_OF_ONE_(name, op)                                     \
    template <class Real>                                                     \
    GFLOPS_FUNCTION_ gflops_counted<Real> name(const gflops_counted<Real> &x) \
    {                                                                         \
        return gflops_ops_::op_##op(plain(x));                                \
    }
GFLOPS_AS_MACRO_OF_ONE_(abs, ABS_)
GFLOPS_AS_MACRO_OF_ONE_(fabs, ABS_)
GFLOPS_AS_MACRO_OF_ONE_(sqrt, SQRT_)

#define GFLOPS_AS_MACRO_OF_TWO_(Left, Right, name, op)                  \
    GFLOPS_FUNCTION_ auto name(Left a, Right b)                         \
    {                                                                   \
        using Real = promoted<A, B>;                                    \
        return counted(gflops_ops_::op_##op(as<Real>(a), as<Real>(b))); \
    }
GFLOPS_EACH_MIX_(GFLOPS_AS_MACRO_OF_TWO_, fmin, MIN_)
GFLOPS_EACH_MIX_(GFLOPS_AS_MACRO_OF_TWO_, fmax, MAX_)
GFLOPS_EACH_MIX_(GFLOPS_AS_MACRO_OF_TWO_, fmod, REM_)

template <class A, class B, class C, if_operands<A, B, C> = 0>
GFLOPS_FUNCTION_ auto fma(const A &a, const B &b, const C &c)
{
    using Real = promoted<A, B, C>;
    return counted(gflops_ops_::op_FMA_(as<Real>(a), as<Real>(b), as<Real>(c)));
}

/* Counted as the modulus of a complex number is. */
template <class A, class B, if_operands<A, B> = 0> GFLOPS_FUNCTION_ auto hypot(A a, B b)
{
    using Real = promoted<A, B>;
    GFLOPS_COST_ABS_(GFLOPS_COUNT_, 1);
    GFLOPS_RETURN_BUILTIN_(gflops_counted<Real>, hypot, as<Real>(a), as<Real>(b));
}

#define GFLOPS_OTHER_OF_ONE_(name)                                                  \
    template <class Real> GFLOPS_FUNCTION_ auto name(const gflops_counted<Real> &x) \
    {                                                                               \
        count_other<Real>();                                                        \
        GFLOPS_RETURN_BUILTIN_(gflops_counted<Real>, name, plain(x));               \
    }
GFLOPS_OTHERS_OF_ONE_(GFLOPS_OTHER_OF_ONE_)

#define GFLOPS_OTHER_OF_TWO_(name)                                                          \
    template <class A, class B, if_operands<A, B> = 0> GFLOPS_FUNCTION_ auto name(A a, B b) \
    {                                                                                       \
        using Real = promoted<A, B>;                                                        \
        count_other<Real>();                                                                \
        GFLOPS_RETURN_BUILTIN_(gflops_counted<Real>, name, as<Real>(a), as<Real>(b));       \
    }
GFLOPS_OTHERS_OF_TWO_(GFLOPS_OTHER_OF_TWO_)

#define GFLOPS_OTHER_WITH_EXPONENT_(name)                                       \
    template <class Real, class U>                                              \
    GFLOPS_FUNCTION_ auto name(const gflops_counted<Real> &x, U exponent)       \
    {                                                                           \
        count_other<Real>();                                                    \
        GFLOPS_RETURN_BUILTIN_(gflops_counted<Real>, name, plain(x), exponent); \
    }
GFLOPS_OTHERS_WITH_EXPONENT_(GFLOPS_OTHER_WITH_EXPONENT_)

template <class Real>
GFLOPS_FUNCTION_ auto modf(const gflops_counted<Real> &x, gflops_counted<Real> *whole)
{
    count_other<Real>();
    GFLOPS_RETURN_BUILTIN_(gflops_counted<Real>, modf, plain(x), &whole->value_);
}

#define GFLOPS_TO_INTEGER_(name)                                                    \
    template <class Real> GFLOPS_FUNCTION_ auto name(const gflops_counted<Real> &x) \
    {                                                                               \
        count_cvt<Real>();                                                          \
        GFLOPS_RETURN_BUILTIN_(+, name, plain(x));                                  \
    }
GFLOPS_TO_INTEGERS_(GFLOPS_TO_INTEGER_)

#define GFLOPS_CLASSIFIER_(name)                                                    \
    template <class Real> GFLOPS_FUNCTION_ bool name(const gflops_counted<Real> &x) \
    {                                                                               \
        return __builtin_##name(plain(x));                                          \
    }
GFLOPS_CLASSIFIERS_(GFLOPS_CLASSIFIER_)

/* The numbers are Linux's FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL and FP_ZERO. */
template <class Real> GFLOPS_FUNCTION_ int fpclassify(const gflops_counted<Real> &x)
{
    return __builtin_fpclassify(0, 1, 4, 3, 2, plain(x));
}

#define GFLOPS_QUIET_COMPARISON_(name)                                                      \
    template <class A, class B, if_operands<A, B> = 0> GFLOPS_FUNCTION_ bool name(A a, B b) \
    {                                                                                       \
        using Real = promoted<A, B>;                                                        \
        count_cmp<Real>();                                                                  \
        return __builtin_##name(as<Real>(a), as<Real>(b));                                  \
    }
GFLOPS_QUIET_COMPARISONS_(GFLOPS_QUIET_COMPARISON_)

} // namespace GFLOPS_NUMBERS_

/* The standard leaves std to itself, but much code writes std::sqrt(x), and finds nothing else. */
namespace std
{
#define GFLOPS_USING_(name) using GFLOPS_NUMBERS_::name;
GFLOPS_OTHERS_OF_ONE_(GFLOPS_USING_)
GFLOPS_OTHERS_OF_TWO_(GFLOPS_USING_)
GFLOPS_OTHERS_WITH_EXPONENT_(GFLOPS_USING_)
GFLOPS_TO_INTEGERS_(GFLOPS_USING_)
GFLOPS_CLASSIFIERS_(GFLOPS_USING_)
GFLOPS_QUIET_COMPARISONS_(GFLOPS_USING_)
GFLOPS_SINGULARS_(GFLOPS_USING_)
} // namespace std
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
