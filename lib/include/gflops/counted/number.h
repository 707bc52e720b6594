/* Private to <gflops/counted.h>: the type, its conversions and its operators.
 *
 * Before version 19 clang forgets the type of a class that is copied whole into or out of a local
 * variable. The copy may then alias the counters, which stay in memory, and the loop is not
 * vectorized. So counted operands go by reference, and results are assigned member by member. */
#ifndef GFLOPS_COUNTED_NUMBER_H
#define GFLOPS_COUNTED_NUMBER_H

#include <gflops/counted/kinds.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are operators and names */
namespace GFLOPS_NUMBERS_
{

/* The built-in number in an operand, promoted as C would. */
template <class T> GFLOPS_FUNCTION_ T plain(const gflops_counted<T> &x)
{
    return x.value_;
}

template <class T, only_if<is_plain<T>> = 0> GFLOPS_FUNCTION_ auto plain(T x)
{
    return +x;
}

template <class T> GFLOPS_FUNCTION_ gflops_counted<T> counted(T x)
{
    return x;
}

/* For the operations that have no macro. */
#define GFLOPS_COUNT_ONE_(op)                                \
    template <class Real> GFLOPS_FUNCTION_ void count_##op() \
    {                                                        \
        GFLOPS_COUNT_(op, 1)                                 \
    }
GFLOPS_COUNT_ONE_(cmp)
GFLOPS_COUNT_ONE_(cvt)
GFLOPS_COUNT_ONE_(other)

template <class U, class T> GFLOPS_FUNCTION_ U convert(T x)
{
    if constexpr (is_one_of<U, bool>)
        count_cmp<T>();
    else if constexpr (format_of<bare<U>> != format_of<T>)
        count_cvt<T>();
    return static_cast<U>(x);
}

#define GFLOPS_EACH_OPERATOR_(X) X(+, +=, ADD_) X(-, -=, SUB_) X(*, *=, MUL_) X(/, /=, DIV_)

template <class T> class gflops_counted
{
    static_assert(is_real<T>, "gflops_counted takes a real floating-point type; a complex number "
                              "is std::complex<gflops_counted<double>>");

  public:
    gflops_counted() = default;

    template <class U, only_if<is_plain<U>> = 0>
    GFLOPS_FUNCTION_ gflops_counted(U x) noexcept : value_(static_cast<T>(x))
    {
    }

    template <class U>
    GFLOPS_FUNCTION_ gflops_counted(const gflops_counted<U> &x) noexcept
        : value_(convert<T>(plain(x)))
    {
    }

    /* To every real type alike. A call that finds only the plain overloads of std::sqrt is then
     * ambiguous, rather than uncounted. */
    template <class U, only_if<is_real<U>> = 0> GFLOPS_FUNCTION_ operator U() const noexcept
    {
        return convert<U>(value_);
    }

    /* Explicit, so that `x > 0 ? x : 0` has one meaning. */
    template <class U, only_if<is_integral<U>> = 0>
    GFLOPS_FUNCTION_ explicit operator U() const noexcept
    {
        return convert<U>(value_);
    }

#if defined(__clang__) && __clang_major__ < 19
    /* A template is no copy or move assignment, so the type stays trivially copyable. */
    gflops_counted(const gflops_counted &) = default;
    gflops_counted &operator=(const gflops_counted &) = default;
    template <class U, only_if<is_same<U &, gflops_counted &>> = 0>
    GFLOPS_FUNCTION_ gflops_counted &operator=(U &&x) noexcept
    {
        value_ = x.value_;
        return *this;
    }

    template <class U, only_if<is_plain<U>> = 0>
    GFLOPS_FUNCTION_ gflops_counted &operator=(U x) noexcept
    {
        value_ = static_cast<T>(x);
        return *this;
    }
#endif

#define GFLOPS_ASSIGNMENT_(symbol, assignment, op)                                            \
    template <class U, only_if<is_plain<U>> = 0>                                              \
    GFLOPS_FUNCTION_ gflops_counted &operator assignment(U x) noexcept                        \
    {                                                                                         \
        value_ = static_cast<T>(gflops_ops_::op_##op(value_, plain(x)));                      \
        return *this;                                                                         \
    }                                                                                         \
    template <class U>                                                                        \
    GFLOPS_FUNCTION_ gflops_counted &operator assignment(const gflops_counted<U> &x) noexcept \
    {                                                                                         \
        return *this assignment plain(x);                                                     \
    }
    GFLOPS_EACH_OPERATOR_(GFLOPS_ASSIGNMENT_)

#define GFLOPS_STEP_(symbol, assignment)                          \
    GFLOPS_FUNCTION_ gflops_counted &operator symbol() noexcept   \
    {                                                             \
        return *this assignment 1;                                \
    }                                                             \
    GFLOPS_FUNCTION_ gflops_counted operator symbol(int) noexcept \
    {                                                             \
        gflops_counted before = *this;                            \
        *this assignment 1;                                       \
        return before;                                            \
    }
    GFLOPS_STEP_(++, +=)
    GFLOPS_STEP_(--, -=)

    GFLOPS_FUNCTION_ gflops_counted operator+() const noexcept
    {
        return value_;
    }

    GFLOPS_FUNCTION_ gflops_counted operator-() const noexcept
    {
        return gflops_ops_::op_NEG_(value_);
    }

    /* Public, as a template argument's members must be. */
    T value_;
};

/* A plain operand goes by value, since it may be a constant that has no address. */
/* clang-format off */
#define GFLOPS_EACH_MIX_(X, ...)                                         \
    template <class A, class B>                                          \
    X(const gflops_counted<A> &, const gflops_counted<B> &, __VA_ARGS__) \
    template <class A, class B, only_if<is_plain<B>> = 0>                \
    X(const gflops_counted<A> &, B, __VA_ARGS__)                         \
    template <class A, class B, only_if<is_plain<A>> = 0>                \
    X(A, const gflops_counted<B> &, __VA_ARGS__)
/* clang-format on */

#define GFLOPS_OPERATOR_(Left, Right, symbol, op)                   \
    GFLOPS_FUNCTION_ auto operator symbol(Left a, Right b) noexcept \
    {                                                               \
        return counted(gflops_ops_::op_##op(plain(a), plain(b)));   \
    }
#define GFLOPS_OPERATORS_(symbol, assignment, op)                                      \
    GFLOPS_EACH_MIX_(GFLOPS_OPERATOR_, symbol, op)                                     \
    template <class A, class T, only_if<is_real<A> || is_integral<A>> = 0>             \
    GFLOPS_FUNCTION_ A &operator assignment(A &a, const gflops_counted<T> &b) noexcept \
    {                                                                                  \
        a = static_cast<A>(gflops_ops_::op_##op(+a, plain(b)));                        \
        return a;                                                                      \
    }
GFLOPS_EACH_OPERATOR_(GFLOPS_OPERATORS_)

#define GFLOPS_COMPARE_(Left, Right, symbol)                                   \
    GFLOPS_FUNCTION_ auto operator symbol(Left a, Right b) noexcept            \
    {                                                                          \
        using Real = common<decltype(plain(a)), decltype(plain(b))>;           \
        count_cmp<Real>();                                                     \
        return static_cast<Real>(plain(a)) symbol static_cast<Real>(plain(b)); \
    }
#define GFLOPS_COMPARISON_(symbol) GFLOPS_EACH_MIX_(GFLOPS_COMPARE_, symbol)
GFLOPS_COMPARISON_(==)
GFLOPS_COMPARISON_(!=)
GFLOPS_COMPARISON_(<)
GFLOPS_COMPARISON_(>)
GFLOPS_COMPARISON_(<=)
GFLOPS_COMPARISON_(>=)
#ifdef __cpp_impl_three_way_comparison
GFLOPS_COMPARISON_(<=>)
#endif

/* A stream is known by its shape. */
#define GFLOPS_STREAM_OPERATOR_(symbol, qualifier)                       \
    template <class Stream, class T>                                     \
    auto operator symbol(Stream &stream, qualifier gflops_counted<T> &x) \
        ->decltype(stream.rdbuf(), stream.operator symbol(x.value_))     \
    {                                                                    \
        return stream.operator symbol(x.value_);                         \
    }
GFLOPS_STREAM_OPERATOR_(<<, const)
GFLOPS_STREAM_OPERATOR_(>>, )

} // namespace GFLOPS_NUMBERS_
/* NOLINTEND(bugprone-macro-parentheses) */

using GFLOPS_NUMBERS_::gflops_counted;

#endif
