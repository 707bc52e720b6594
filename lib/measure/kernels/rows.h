/* Makes a family's tables of cpu.h from lists of its assembly loops. */
#ifndef GFLOPS_MEASURE_KERNELS_ROWS_H
#define GFLOPS_MEASURE_KERNELS_ROWS_H

#include "lib/measure/kernels/cpu.h"

/* The family defines GFLOPS_FEATURES_OF(name), the bits of a feature that these lists name. */

/* X(ISA, loop, precision, step, chains, lanes, products, feature) */
#define GFLOPS_DECLARE_KERNEL(isa, loop, precision, step, ...) \
    gflops_kernel_function gflops_loop_##loop##_##precision##_##step;
#define GFLOPS_KERNEL_ROW(isa, loop, precision, step, chains, lanes, products, feature) \
    {isa,                                                                               \
     gflops_loop_##loop##_##precision##_##step,                                         \
     GFLOPS_PRECISION_##precision,                                                      \
     GFLOPS_STEP_##step,                                                                \
     chains,                                                                            \
     lanes,                                                                             \
     products,                                                                          \
     GFLOPS_FEATURES_OF(feature)},

/* X(loop, timing, feature) */
#define GFLOPS_DECLARE_TIMING(loop, ...) gflops_timing_function gflops_loop_##loop;
#define GFLOPS_TIMING_ROW(loop, timing, feature) \
    {gflops_loop_##loop, GFLOPS_TIMING_##timing, GFLOPS_FEATURES_OF(feature)},

#define GFLOPS_LOOP(X, name, feature) X(name, name, feature)

/* What every family times. The features are those of plain arithmetic, and of FMA. */
#define GFLOPS_SCALAR_LOOPS(X, plain, fused) \
    GFLOPS_LOOP(X, chain_add, plain)         \
    GFLOPS_LOOP(X, chain_mul, plain)         \
    GFLOPS_LOOP(X, chain_fma, fused)         \
    GFLOPS_LOOP(X, chain_div32, plain)       \
    GFLOPS_LOOP(X, chain_div64, plain)       \
    GFLOPS_LOOP(X, chain_sqrt32, plain)      \
    GFLOPS_LOOP(X, chain_sqrt64, plain)      \
    GFLOPS_LOOP(X, chain_store, plain)       \
    GFLOPS_LOOP(X, chain_other, plain)       \
    GFLOPS_LOOP(X, issue, plain)             \
    GFLOPS_LOOP(X, subnormal_add, plain)     \
    GFLOPS_LOOP(X, subnormal_mul, plain)     \
    GFLOPS_LOOP(X, subnormal_fma, fused)     \
    GFLOPS_LOOP(X, conflict_store, plain)    \
    GFLOPS_LOOP(X, conflict_load, plain)     \
    GFLOPS_WIDTH_LOOPS(X, scalar, scalar, plain, fused)

#define GFLOPS_WIDTH_LOOPS(X, loop, width, plain, fused) \
    X(add_##loop, add_##width, plain)                    \
    X(mul_##loop, mul_##width, plain)                    \
    X(fma_##loop, fma_##width, fused)                    \
    X(mul_add_##loop, mix_##width, plain)                \
    X(fma_add_##loop, mix_##width, fused)                \
    X(div32_##loop, div32_##width, plain)                \
    X(div64_##loop, div64_##width, plain)                \
    X(sqrt32_##loop, sqrt32_##width, plain)              \
    X(sqrt64_##loop, sqrt64_##width, plain)              \
    X(load_##loop, load_##width, plain)                  \
    X(store_##loop, store_##width, plain)

#endif
