/* The decoder's tables. A row is a class of encodings, drawn as in Arm's manual from bit 31 down to
 * bit 0. The first row that matches holds. Words that no row allows are foreign, since a later CPU
 * may give them any meaning.
 *
 * 0 and 1 must match, a dot is any bit, and letters are fields. Registers begin at bit 0, 5, 10 or
 * 16. A capital is one that is written.
 *
 *   x X  general, where 31 is zero        Y  read and written
 *   s S  general, where 31 is sp          r  general, and never 31
 *   v V  vector                           U  read and written
 *   a A  vector, a product's addend       N  read too if only its upper half is written
 *   w    the first of a list of vectors   m  with narrow elements, its top bit is of an index
 *   g    governing predicate              P  predicate
 *
 *   i    signed offset                    z  base 2 logarithm of the bytes of an element in memory
 *   u    unsigned offset                  e  the same in a register
 *   n    number of registers, less one    t  SVE's code for both z and e
 */
#ifndef GFLOPS_TRACER_AARCH64_DECODE_ROW_H
#define GFLOPS_TRACER_AARCH64_DECODE_ROW_H

#include "instrument/tracer/aarch64/classify/classify.h"
#include "instrument/tracer/aarch64/decode/decode.h"

typedef enum gflops_a64_mode {
    GFLOPS_A64_AT_NOTHING,
    GFLOPS_A64_AT_BASE,
    GFLOPS_A64_AT_SCALED,   /* the offset is in elements */
    GFLOPS_A64_AT_UNSCALED, /* it is in bytes; bits 11 and 10 may ask for writeback */
    GFLOPS_A64_AT_GRANULE,  /* the same, in the 16 bytes that a tag covers */
    GFLOPS_A64_AT_PAIR,     /* it is in elements; bits 24 and 23 may ask for writeback */
    GFLOPS_A64_AT_AUTHENTICATED,
    GFLOPS_A64_AT_REGISTER,
    GFLOPS_A64_AT_LITERAL,
    GFLOPS_A64_AT_STRUCTURES, /* NEON's, in whole registers */
    GFLOPS_A64_AT_STRUCTURE,  /* in one lane */
    GFLOPS_A64_AT_RANGE,
    /* SVE's have an offset or an index. */
    GFLOPS_A64_AT_ELEMENTS,
    GFLOPS_A64_AT_REPLICATED, /* 16 or 32 bytes */
    GFLOPS_A64_AT_SPILL,      /* a whole vector or predicate */
    GFLOPS_A64_AT_GATHER,
} gflops_a64_mode;

typedef struct gflops_a64_row {
    char bits[33];
    uint16_t sizes; /* the values that bits 23 and 22 may have: see below. 0 allows all */
    uint8_t form, role;
    bool ends_code, copies;
    gflops_a64_work work;
    struct {
        uint8_t mode;
        bool loads, stores;
        uint8_t size;    /* added to z */
        uint8_t element; /* added to e */
        uint8_t more;    /* the registers that it moves besides the first */
    } memory;
    uint32_t reads, writes; /* general registers that it does not name */
} gflops_a64_row;

extern const gflops_a64_row gflops_a64_immediate_rows[], gflops_a64_register_rows[],
    gflops_a64_control_rows[], gflops_a64_memory_rows[], gflops_a64_sve_memory_rows[],
    gflops_a64_float_rows[], gflops_a64_neon_rows[], gflops_a64_neon_extra_rows[],
    gflops_a64_neon_indexed_rows[], gflops_a64_sve_integer_rows[], gflops_a64_sve_permute_rows[],
    gflops_a64_sve_predicate_rows[], gflops_a64_sve2_integer_rows[], gflops_a64_sve_float_rows[];

static inline char gflops_a64_letter(const gflops_a64_row *row, unsigned bit)
{
    return row->bits[31 - bit];
}

/* The bits under one letter, joined; with their sign if that is i. 0 if there are none. */
int32_t gflops_a64_lettered(const gflops_a64_row *row, uint32_t word, char letter);

/* Fills in the access, and the registers that it adds. False if the encoding is unallocated. */
bool gflops_a64_decode_access(gflops_a64_instruction *instruction, const gflops_a64_row *row,
                              unsigned vector_bytes);

/* A bit for each of so many vector registers, among which v0 follows v31. */
static inline uint32_t gflops_a64_list(unsigned first, unsigned count)
{
    uint64_t list = ((UINT64_C(1) << count) - 1) << first;
    return (uint32_t)(list | list >> 32);
}

#endif
