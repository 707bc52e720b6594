/* What only aarch64 has in a step of block/step.h. */
#ifndef GFLOPS_TRACER_AARCH64_ARCH_ENCODING_H
#define GFLOPS_TRACER_AARCH64_ARCH_ENCODING_H

#include <stdbool.h>
#include <stdint.h>

#define GFLOPS_ARCH_STEP_ADDRESSES 4
#define GFLOPS_ARCH_STEP_FLOWS 5
#define GFLOPS_ARCH_KEPT_BITS 10 /* see block/operands.h */
#define GFLOPS_ARCH_COPIED_BYTES 4

/* The general registers that have a role. */
enum {
    GFLOPS_TASK_REGISTER = 28,
    GFLOPS_FRAME_POINTER,
    GFLOPS_LINK_REGISTER,
    GFLOPS_SP,
};

/* The plain instructions that a translator cannot simply copy, or must keep together. */
typedef enum gflops_step_role {
    GFLOPS_ROLE_NONE,
    GFLOPS_ROLE_ADDRESS, /* adr and adrp: the step's target is the result */
    GFLOPS_ROLE_LITERAL, /* a load or prefetch from the step's target */
    GFLOPS_ROLE_LOAD_EXCLUSIVE,
    GFLOPS_ROLE_STORE_EXCLUSIVE,
    GFLOPS_ROLE_PREFIX,  /* the next instruction must follow at once, as after movprfx */
    GFLOPS_ROLE_BARRIER, /* isb, after which changed code must be seen */
} gflops_step_role;

typedef struct gflops_encoding {
    uint32_t word;
    /* A bit for each general register, also those that it does not name, such as x30 for paciasp.
     * Bit 31 is sp; the zero register has none. */
    uint32_t reads, writes;
    uint16_t predicates_written;
    uint8_t role;
    /* For a step with an amount, which is the number of active elements: its governing predicate,
     * and the base 2 logarithm of an element's bytes. One that repeats has its amount in the
     * general register of this number instead. */
    uint8_t predicate, element_size;
} gflops_encoding;

static inline bool gflops_arch_same_bytes(const uint8_t *first, const uint8_t *second)
{
    return __builtin_memcmp(first, second, GFLOPS_ARCH_COPIED_BYTES) == 0;
}

#endif
