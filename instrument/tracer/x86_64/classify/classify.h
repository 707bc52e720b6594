/* What an x86-64 instruction computes. This is all that the translator knows of counting.
 *
 * It runs inside the translator: no libc, no floating point, no allocation, no state. */
#ifndef GFLOPS_TRACER_X86_64_CLASSIFY_CLASSIFY_H
#define GFLOPS_TRACER_X86_64_CLASSIFY_CLASSIFY_H

#include "instrument/kind.h"

#include <Zydis/Zydis.h>

#define GFLOPS_MAX_TERMS 3

typedef enum gflops_scaling {
    /* Each execution does every term's count. */
    GFLOPS_SCALING_FIXED,
    /* Each term's count is for one mask bit. Of the low `lanes` bits of the mask register, those
     * that are set are active and the others idle. */
    GFLOPS_SCALING_MASK,
    /* Each term's count is for one product of 32-bit elements of tiles, which makes
     * rows(tiles[0]) * bytes_per_row(tiles[0]) / 4 * bytes_per_row(tiles[1]) / 4 of them. */
    GFLOPS_SCALING_TILES,
} gflops_scaling;

typedef struct gflops_term {
    gflops_kind kind; /* never an idle one */
    uint8_t count;
} gflops_term;

typedef struct gflops_effect {
    gflops_term terms[GFLOPS_MAX_TERMS];
    uint8_t term_count;
    uint8_t scaling;
    uint8_t lanes;    /* 1, 2, 4, 8, 16 or 32 */
    uint8_t mask;     /* 1 to 7, for k1 to k7 */
    uint8_t tiles[2]; /* 0 to 7: the destination, and the first source */
} gflops_effect;

/* False for an instruction that does no floating-point arithmetic and no integer multiply-add.
 * That answer takes one look into a table. Needs no operands decoded. */
bool gflops_x86_classify(const ZydisDecodedInstruction *instruction, gflops_effect *effect);

#endif
