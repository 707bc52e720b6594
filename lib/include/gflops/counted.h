/* gflops_counted<T>: a float, double or long double whose arithmetic counts itself, as the macros
 * of <gflops/ops.h> do. Give it to a template in place of T.
 *
 * It has T's size and layout, and mixes with built-in numbers by C's rules. It works with <cmath>,
 * std::complex, streams, OpenMP's reductions and Eigen. Include this before templates that call
 * std::sqrt and its kin by their full names. A function whose cost depends on its argument, such as
 * exp, counts as one `other`, which weighs no flop.
 *
 * This header is empty in C, and with GFLOPS_NO_COUNTED. Those under gflops/counted/ are private.
 */
#ifndef GFLOPS_COUNTED_H
#define GFLOPS_COUNTED_H

#if defined(__cplusplus) && !defined(GFLOPS_NO_COUNTED)

#include <gflops/ops.h>

/* The linker keeps one copy of a template's instance, so a type that counts nothing is another. */
#if defined(GFLOPS_DISABLE) || defined(GFLOPS_TIME_ONLY)
#define GFLOPS_NUMBERS_ gflops_plain_
#else
#define GFLOPS_NUMBERS_ gflops_counting_
#endif

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wfloat-equal"
#ifdef __clang__
#pragma clang diagnostic ignored "-Wc++17-extensions"
#endif

/* Numerical code often makes macros of these names. */
#pragma push_macro("A")
#pragma push_macro("B")
#pragma push_macro("C")
#pragma push_macro("T")
#pragma push_macro("U")
#pragma push_macro("Real")
#pragma push_macro("real")
#pragma push_macro("imag")
#pragma push_macro("complex")
#pragma push_macro("abs")
#pragma push_macro("min")
#pragma push_macro("max")
#undef A
#undef B
#undef C
#undef T
#undef U
#undef Real
#undef real
#undef imag
#undef complex
#undef abs
#undef min
#undef max

/* Only the lightest standard headers: the rest is named, and needed only by code that uses it. */
extern "C++" {
#include <iosfwd>
#include <limits>
#include <type_traits>
#include <typeindex> /* declares std::hash */

#include <gflops/counted/complex.h>
#include <gflops/counted/functions.h>
#include <gflops/counted/number.h>
#include <gflops/counted/traits.h>
}

#pragma pop_macro("A")
#pragma pop_macro("B")
#pragma pop_macro("C")
#pragma pop_macro("T")
#pragma pop_macro("U")
#pragma pop_macro("Real")
#pragma pop_macro("real")
#pragma pop_macro("imag")
#pragma pop_macro("complex")
#pragma pop_macro("abs")
#pragma pop_macro("min")
#pragma pop_macro("max")

#pragma GCC diagnostic pop

#endif

#endif
