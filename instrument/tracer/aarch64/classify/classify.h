/* What an A64 instruction computes, from its row in the decoder's tables. docs/counting.md says the
 * same for users. */
#ifndef GFLOPS_TRACER_AARCH64_CLASSIFY_CLASSIFY_H
#define GFLOPS_TRACER_AARCH64_CLASSIFY_CLASSIFY_H

#include "instrument/tracer/block/effect.h"

/* The precision that is counted: a fixed one, or one that bits 23 and 22 give. */
typedef enum gflops_a64_element {
    GFLOPS_A64_f16 = GFLOPS_PRECISION_f16,
    GFLOPS_A64_bf16 = GFLOPS_PRECISION_bf16,
    GFLOPS_A64_f32 = GFLOPS_PRECISION_f32,
    GFLOPS_A64_f64 = GFLOPS_PRECISION_f64,
    GFLOPS_A64_int8 = GFLOPS_PRECISION_int8,
    GFLOPS_A64_int16 = GFLOPS_PRECISION_int16,
    GFLOPS_A64_ftype = GFLOPS_PRECISION_COUNT, /* f32, f64, none, f16 */
    GFLOPS_A64_sz,                             /* f32, f64, by bit 22 alone */
    GFLOPS_A64_half_sz,                        /* f16, f32, by bit 22 alone */
    GFLOPS_A64_size,                           /* none, f16, f32, f64 */
    GFLOPS_A64_int_size,                       /* int8, int16, none, none */
    GFLOPS_A64_half_int_size,                  /* none, int8, int16, none */
} gflops_a64_element;

typedef enum gflops_a64_shape {
    GFLOPS_A64_LANES,
    GFLOPS_A64_LONG,   /* in NEON its wider side has 128 bits, and bit 30 picks a half */
    GFLOPS_A64_ACROSS, /* a NEON reduction, which has one operation fewer than elements */
    GFLOPS_A64_MATRIX, /* works on whole groups of four lanes */
} gflops_a64_shape;

typedef struct gflops_a64_work {
    uint8_t operation, element;
    uint8_t widening; /* a lane is as wide as so many elements */
    uint8_t count;    /* in each lane; 0 if nothing is computed */
    uint8_t shape;
} gflops_a64_work;

/* vector_bytes is 0 for a scalar instruction, and predicate is -1 if none governs it. Returns the
 * bytes of a lane, or 0 if it computes nothing that counts. */
unsigned gflops_a64_classify(gflops_effect *effect, const gflops_a64_work *work, uint32_t word,
                             unsigned vector_bytes, int predicate);

#endif
