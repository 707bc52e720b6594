/* Private to <gflops/counted.h>: the little that is needed of <type_traits>. */
#ifndef GFLOPS_COUNTED_KINDS_H
#define GFLOPS_COUNTED_KINDS_H

namespace GFLOPS_NUMBERS_
{

using gflops_ops_::common;
using gflops_ops_::format_of;
using gflops_ops_::is_integer;

template <class T> class gflops_counted;

template <bool, class T> struct type_if {
};
template <class T> struct type_if<true, T> {
    using type = T;
};
template <bool condition> using only_if = typename type_if<condition, int>::type;

/* clang-format off */
template <class T> struct stripped { using type = T; };
template <class T> struct stripped<T &> : stripped<T> {};
template <class T> struct stripped<T &&> : stripped<T> {};
template <class T> struct stripped<const T> : stripped<T> {};
template <class T> struct stripped<volatile T> : stripped<T> {};
template <class T> struct stripped<const volatile T> : stripped<T> {};
/* clang-format on */
template <class T> using bare = typename stripped<T>::type;

template <class A, class B> inline constexpr bool is_same = false;
template <class T> inline constexpr bool is_same<T, T> = true;
template <class T, class... U> constexpr bool is_one_of = (... || is_same<bare<T>, U>);

template <class T>
constexpr bool is_integral =
    is_integer<bare<T>> || is_one_of<T, bool, char, signed char, unsigned char, short,
                                     unsigned short, wchar_t, char16_t, char32_t>;
template <class T>
constexpr bool is_real = format_of<bare<T>> != gflops_format_unknown_ && !is_integral<T>;
template <class T> constexpr bool is_plain = is_real<T> || is_integral<T> || __is_enum(T);
template <class T> inline constexpr bool is_counted = false;
template <class T> inline constexpr bool is_counted<gflops_counted<T>> = true;

template <class T> using if_number = only_if<is_plain<T> || is_counted<T>>;
template <class... T>
using if_operands = only_if<(... && (is_plain<T> || is_counted<T>)) && (... || is_counted<T>)>;

} // namespace GFLOPS_NUMBERS_

#endif
