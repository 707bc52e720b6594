/* What only x86-64 has in a step of block/step.h. */
#ifndef GFLOPS_TRACER_X86_64_ARCH_ENCODING_H
#define GFLOPS_TRACER_X86_64_ARCH_ENCODING_H

#include <stdbool.h>
#include <stdint.h>

#define GFLOPS_ARCH_STEP_ADDRESSES 2
/* A step's copy has so many, which hold any instruction. */
#define GFLOPS_ARCH_STEP_FLOWS 1
#define GFLOPS_ARCH_KEPT_BITS 13 /* see block/operands.h */
#define GFLOPS_ARCH_COPIED_BYTES 16

/* What says how many elements are moved. */
typedef enum gflops_mask_kind {
    GFLOPS_MASK_NONE,
    GFLOPS_MASK_BITS,     /* of k1 to k7 */
    GFLOPS_MASK_SIGNS_8,  /* of the bytes of an xmm register */
    GFLOPS_MASK_SIGNS_32, /* of the elements of an xmm or ymm register */
    GFLOPS_MASK_SIGNS_64,
    GFLOPS_MASK_MMX_SIGNS, /* of the bytes of an MMX register */
    GFLOPS_MASK_TILE,      /* its rows and their length; an element is a byte */
} gflops_mask_kind;

typedef struct gflops_mask {
    uint8_t kind;
    uint8_t reg;
    uint8_t lanes; /* a power of two, up to 64 */
} gflops_mask;

typedef struct gflops_encoding {
    uint8_t condition;
    uint8_t modrm_at;
    uint8_t immediate_size;
    uint8_t rex;   /* its X and B bits, from whichever prefix has them */
    bool relative; /* has an operand relative to rip */
    bool short_address, uses_fs;
    /* Overwrites every flag that inc does, reads none, and touches no memory. */
    bool frees_flags;
    bool keeps_carry;
    bool only_compares; /* writes nothing but flags, so it may be run twice */
    bool ignores_flags; /* and cannot fault */

    /* These take its operands, so they are known only in code that may change or if bytes count. */
    bool memory_known;
    bool stores;
    gflops_mask mask;      /* picks the elements that it moves */
    bool searches;         /* repeats until it finds something, as after repe and repne */
    bool suggests_routine; /* see block/soft_float.h */
} gflops_encoding;

static inline bool gflops_arch_same_bytes(const uint8_t *first, const uint8_t *second)
{
    uint64_t a[2], b[2];
    __builtin_memcpy(a, first, sizeof a);
    __builtin_memcpy(b, second, sizeof b);
    return a[0] == b[0] && a[1] == b[1];
}

#endif
