/* Loops in assembly, whose every instruction is known. Each takes n iterations, all of them in the
 * loop proper. */
#ifndef GFLOPS_TESTS_TRACER_METRIC_LOOPS_H
#define GFLOPS_TESTS_TRACER_METRIC_LOOPS_H

#include <stdint.h>

typedef double metric_loop(uint64_t n, void *a, void *b, double x, double y);

metric_loop loop_axpy;         /* b[i] += y * a[i] */
metric_loop loop_scale;        /* b[i] = y * a[i], and then the register is used again */
metric_loop loop_sum;          /* x += a[i] */
metric_loop loop_sum_floats;   /* four at a time */
metric_loop loop_max_wide;     /* of the first doubles, in a register: four with AVX, or two */
metric_loop loop_sum_integers; /* x += a[i] of 32 bits */
metric_loop loop_decay;        /* x *= y */
metric_loop loop_decay_upward; /* the same, counting up in 32 bits */
metric_loop loop_with_indices; /* x += y, beside a vector of small integers that is copied */
metric_loop loop_if_add;       /* if (a[i] > 0) x += a[i] */
metric_loop loop_if_restart;   /* if (a[i] > 0) x = 0; x += y */
metric_loop loop_if_else;      /* if (a[i] > 0) x += y; else z *= y */

/* Only on x86-64. */
metric_loop loop_sum_x87;

/* Only on aarch64. */
metric_loop loop_sum_pairs;      /* x += a[2i + 1], loaded as pairs */
metric_loop loop_sum_structures; /* the same, of structures that ld2 takes apart */
metric_loop loop_sum_sve;        /* x += a[i], a vector at a time */
metric_loop loop_scale_by_lane;  /* y in the upper lane, beside an integer, times a[i] */

#endif
