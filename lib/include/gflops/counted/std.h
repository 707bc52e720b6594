/* Private to <gflops/counted.h>: the templates of the standard library that it specializes.
 *
 * No standard header is included. Even the lightest declares names such as `rank` and `string`,
 * which under `using namespace std` would clash with a program's own; <cmath> claims y0 and j1; and
 * any of them fixes settings such as _GLIBCXX_DEBUG, which a program may define later. */
#ifndef GFLOPS_COUNTED_STD_H
#define GFLOPS_COUNTED_STD_H

/* libc++ keeps its names in an inline namespace. */
#if __has_include(<__config>)
#include <__config>
#define GFLOPS_STD_BEGIN_ _LIBCPP_BEGIN_NAMESPACE_STD
#define GFLOPS_STD_END_ _LIBCPP_END_NAMESPACE_STD
#else
#define GFLOPS_STD_BEGIN_                                \
    namespace std __attribute__((visibility("default"))) \
    {
#define GFLOPS_STD_END_ }
#endif

/* NOLINTBEGIN(readability-redundant-declaration) */
GFLOPS_STD_BEGIN_
template <class> class complex;
template <class> struct numeric_limits;
template <class...> struct common_type;
GFLOPS_STD_END_
/* NOLINTEND(readability-redundant-declaration) */

#endif
