/* What each mnemonic computes, apart from what its encoding adds: the width, the mask and the
 * immediate. docs/counting.md says the same for users. */
#ifndef GFLOPS_TRACER_X86_64_CLASSIFY_CLASSIFY_TABLE_H
#define GFLOPS_TRACER_X86_64_CLASSIFY_CLASSIFY_TABLE_H

#include <Zydis/Zydis.h>

#include <stdint.h>

/* The work in one lane. */
typedef enum gflops_lane_work {
    GFLOPS_WORK_NONE,
    GFLOPS_WORK_ONCE, /* the row's operation, so many times */
    GFLOPS_WORK_TWICE,
    GFLOPS_WORK_FOUR_TIMES,
    GFLOPS_WORK_EIGHT_TIMES,
    GFLOPS_WORK_ADD_SUB,     /* the lane is a pair: one sum and one difference */
    GFLOPS_WORK_DOT,         /* the lane is 128 bits, whose products the immediate picks */
    GFLOPS_WORK_RANGE,       /* the immediate picks the minimum or the maximum */
    GFLOPS_WORK_COMPLEX_MUL, /* the lane is a complex number */
    GFLOPS_WORK_COMPLEX_FMA,
    GFLOPS_WORK_X87_MOVE, /* a conversion if the memory holds f32 or f64, else nothing */
} gflops_lane_work;

typedef enum gflops_shape {
    GFLOPS_SHAPE_SCALAR,
    GFLOPS_SHAPE_MMX,    /* 64 bits */
    GFLOPS_SHAPE_VECTOR, /* 128 bits, unless a VEX, XOP or EVEX prefix says more */
    GFLOPS_SHAPE_TILE,
} gflops_shape;

typedef struct gflops_mnemonic_row {
    uint8_t work;
    uint8_t operation;
    uint8_t precision;
    uint8_t shape;
    /* A lane is what one bit of a mask governs. The vector length of a conversion is that of its
     * wider side, so its lane is too. */
    uint8_t lane_bits;
} gflops_mnemonic_row;

extern const gflops_mnemonic_row gflops_x86_mnemonics[ZYDIS_MNEMONIC_MAX_VALUE + 1];

#endif
