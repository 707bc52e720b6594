/* What an instruction computes. This is all that a translator knows of counting. */
#ifndef GFLOPS_TRACER_BLOCK_EFFECT_H
#define GFLOPS_TRACER_BLOCK_EFFECT_H

#include "instrument/kind.h"

#define GFLOPS_MAX_TERMS 3

typedef enum gflops_scaling {
    /* Each execution does every term's count. */
    GFLOPS_SCALING_FIXED,
    /* Each term's count is for one lane. A mask, which Arm calls a predicate, makes some of the
     * lanes active and the others idle. */
    GFLOPS_SCALING_MASK,
    /* Each term's count is for one product of 32-bit elements of tiles, which makes
     * rows(tiles[0]) * bytes_per_row(tiles[0]) / 4 * bytes_per_row(tiles[1]) / 4 of them. */
    GFLOPS_SCALING_TILES,
} gflops_scaling;

/* In a product of tiles, two lengths in bytes stand for counts of 32-bit elements. */
#define GFLOPS_TILE_DIVISOR 16

typedef struct gflops_term {
    gflops_kind kind; /* never an idle one */
    uint16_t count;
} gflops_term;

typedef struct gflops_effect {
    gflops_term terms[GFLOPS_MAX_TERMS];
    uint16_t lanes;
    uint8_t term_count;
    uint8_t scaling;
    uint8_t mask;     /* the number of its register */
    uint8_t tiles[2]; /* 0 to 7: the destination, and the first source */
} gflops_effect;

#endif
