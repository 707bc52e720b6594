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

/* As for a built-in type, no warning that a program asks for is given about this one's insides. */
#pragma GCC system_header

#include <gflops/counted/names.h>

extern "C++" {
#include <gflops/counted/complex.h>
#include <gflops/counted/functions.h>
#include <gflops/counted/number.h>
#include <gflops/counted/traits.h>
}

GFLOPS_EACH_NAME_(GFLOPS_RESTORE_)

#endif

#endif
