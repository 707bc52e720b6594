/* The A64 decoder. It keeps no state and needs no library, so the command links it too, on any
 * machine. step.c makes the tracer's steps of what it finds. */
#ifndef GFLOPS_TRACER_AARCH64_DECODE_DECODE_H
#define GFLOPS_TRACER_AARCH64_DECODE_DECODE_H

#include "instrument/tracer/aarch64/arch/encoding.h"
#include "instrument/tracer/block/address.h"
#include "instrument/tracer/block/effect.h"
#include "instrument/tracer/block/form.h"

#include <stddef.h>

#define GFLOPS_A64_NO_REGISTER (-1)

typedef enum gflops_a64_pattern {
    GFLOPS_A64_NO_ACCESS, /* as of a prefetch */
    GFLOPS_A64_CONTIGUOUS,
    GFLOPS_A64_LITERAL, /* at the instruction's target */
    GFLOPS_A64_GATHER,  /* or scatter: the base or the index is a vector, and is not given */
    GFLOPS_A64_UNKNOWN, /* a range whose size is not in the instruction, as of memory copies */
} gflops_a64_pattern;

typedef struct gflops_a64_access {
    /* With `mul vl` resolved, and 0 as the displacement if it is post-indexed. A register that is
     * missing or is the zero register is GFLOPS_A64_NO_REGISTER. */
    gflops_address address;
    gflops_bytes_moved moved; /* if all elements are active */
    uint16_t element_bytes;   /* moved for each active element; 0 if no predicate picks them */
    uint8_t pattern;

    /* Writeback adds the increment to the base, and the register if there is one. */
    bool writes_back;
    int8_t increment_register;
    int16_t increment;
} gflops_a64_access;

/* Vector registers, whether they are named b0, d0, v0 or z0. */
typedef struct gflops_a64_vectors {
    /* A bit for each. A destination is read too if it keeps some lanes or is added to. */
    uint32_t reads, writes;
    int8_t addend; /* the one that a product is added to, or GFLOPS_A64_NO_REGISTER */
    /* For fmov, mov and movprfx, which copy one whole source lane for lane: its bytes. Else 0. */
    uint16_t copied_bytes;
} gflops_a64_vectors;

typedef struct gflops_a64_instruction {
    gflops_encoding encoding; /* with the general registers */
    uint8_t form;             /* a gflops_form. A foreign instruction has nothing else */
    uintptr_t target;         /* of a direct branch, a literal, adr or adrp */
    bool loads_sp, ends_code; /* as in block/step.h */
    bool is_sve;
    bool computes;
    gflops_effect effect;
    gflops_a64_access access;
    gflops_a64_vectors vectors;
} gflops_a64_instruction;

/* vector_bytes is SVE's vector length, or 0 on a CPU without SVE. */
void gflops_a64_decode(gflops_a64_instruction *instruction, uint32_t word, uintptr_t pc,
                       unsigned vector_bytes);

gflops_reach gflops_a64_reach(const gflops_a64_instruction *instruction);

/* For the probes of an instruction whose reach is GFLOPS_REACH_PROBED: an address in each cache
 * line that it may touch. Returns how many, which is 0 for any other reach. */
size_t gflops_a64_addresses(const gflops_a64_instruction *instruction,
                            gflops_address addresses[GFLOPS_ARCH_STEP_ADDRESSES]);

static inline unsigned gflops_a64_field(uint32_t word, unsigned low, unsigned bits)
{
    return word >> low & ((1U << bits) - 1);
}

static inline int32_t gflops_a64_signed_field(uint32_t word, unsigned low, unsigned bits)
{
    return (int32_t)(word << (32 - low - bits)) >> (32 - bits);
}

#endif
