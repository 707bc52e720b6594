/* The one table of operations and precisions. Everything that names a counter expands these.
 *
 * Append rows, never reorder them: gflops_counts and the enums below follow their order. */
#ifndef GFLOPS_TABLE_H
#define GFLOPS_TABLE_H

/* X(name, flop each, ...) */
#define GFLOPS_OPERATIONS(X, ...) \
    X(add, 1, __VA_ARGS__)        \
    X(sub, 1, __VA_ARGS__)        \
    X(mul, 1, __VA_ARGS__)        \
    X(div, 1, __VA_ARGS__)        \
    X(rem, 1, __VA_ARGS__)        \
    X(fma, 2, __VA_ARGS__)        \
    X(muladd, 2, __VA_ARGS__)     \
    X(sqrt, 1, __VA_ARGS__)       \
    X(abs, 1, __VA_ARGS__)        \
    X(neg, 1, __VA_ARGS__)        \
    X(min, 1, __VA_ARGS__)        \
    X(max, 1, __VA_ARGS__)        \
    X(rcp, 1, __VA_ARGS__)        \
    X(cmp, 0, __VA_ARGS__)        \
    X(cvt, 0, __VA_ARGS__)        \
    X(other, 0, __VA_ARGS__)

/* X(name, suffix of its counters, column title, ...): those with every operation, all in flop. */
#define GFLOPS_PRECISIONS(X, ...)          \
    X(f16, 16, "Float16", __VA_ARGS__)     \
    X(bf16, bf16, "BFloat16", __VA_ARGS__) \
    X(f32, 32, "Float32", __VA_ARGS__)     \
    X(f64, 64, "Float64", __VA_ARGS__)     \
    X(f80, 80, "Float80", __VA_ARGS__)     \
    X(f128, 128, "Float128", __VA_ARGS__)

/* X(name, suffix, column title, unit, ...): precisions that a CPU has for multiply-adds alone. Each
 * has one counter of products, fma and its suffix. A product is 2 of the unit, which is flop or
 * integer: integer operations are never flop. There is room for eight. */
#define GFLOPS_PRODUCT_PRECISIONS(X, ...)     \
    X(int8, i8, "Int8", integer, __VA_ARGS__) \
    X(int16, i16, "Int16", integer, __VA_ARGS__)

/* X(name, bits, ...): the vector widths that the tracer tells apart. A tile is a matrix unit's. */
#define GFLOPS_WIDTHS(X, ...) \
    X(scalar, 0, __VA_ARGS__) \
    X(v64, 64, __VA_ARGS__)   \
    X(v128, 128, __VA_ARGS__) \
    X(v256, 256, __VA_ARGS__) \
    X(v512, 512, __VA_ARGS__) \
    X(tile, 0, __VA_ARGS__)

/* X(counter, operation, precision, flop each) for every counter: X(add64, add, f64, 1). The
 * operations of one precision come together. */
#define GFLOPS_EACH_COUNTER(X) \
    GFLOPS_PRECISIONS(GFLOPS_COUNTERS_OF_, X) GFLOPS_PRODUCT_PRECISIONS(GFLOPS_PRODUCT_OF_, X)
#define GFLOPS_COUNTERS_OF_(precision, suffix, title, X) \
    GFLOPS_OPERATIONS(GFLOPS_COUNTER_OF_, precision, suffix, X)
#define GFLOPS_COUNTER_OF_(op, flop, precision, suffix, X) X(op##suffix, op, precision, flop)
#define GFLOPS_PRODUCT_OF_(precision, suffix, title, unit, X) \
    X(fma##suffix, fma, precision, GFLOPS_FLOP_OF_A_PRODUCT_##unit##_)
#define GFLOPS_FLOP_OF_A_PRODUCT_flop_ 2
#define GFLOPS_FLOP_OF_A_PRODUCT_integer_ 0

#endif
