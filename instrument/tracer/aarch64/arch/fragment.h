/* What a fragment keeps so that the host's state can be had at any of its instructions. */
#ifndef GFLOPS_TRACER_AARCH64_ARCH_FRAGMENT_H
#define GFLOPS_TRACER_AARCH64_ARCH_FRAGMENT_H

#include <stdbool.h>
#include <stdint.h>

/* The most registers that a loop counts in, and the most slots that they stand for. */
#define GFLOPS_LOOP_REGISTERS 8
#define GFLOPS_LOOP_INCREMENTS 16

#define GFLOPS_IN_MEMORY UINT8_MAX

typedef enum gflops_growth {
    GFLOPS_BY_ONE,
    GFLOPS_BY_PREDICATE, /* its active elements */
    /* The same for one that the loop never writes. The block's register is multiplied as that ends.
     */
    GFLOPS_BY_INVARIANT,
    GFLOPS_BY_REGISTER, /* a general one, whose value is kept in the task */
} gflops_growth;

/* One place where a slot's count grows, ahead of the instructions that the slot stands for: by one
 * for a block, or by an amount. */
typedef struct gflops_increment {
    uint32_t slot;
    uint16_t start, end;             /* of those instructions, in the source */
    uint8_t predicate, element_size; /* as in its steps */
    uint8_t holder; /* which of the loop's registers has the count, or GFLOPS_IN_MEMORY */
    uint8_t growth;
} gflops_increment;

/* A stretch at a fragment's start whose branches stay in it, and which counts in registers that it
 * borrows from the host. It is a loop without calls, or a sequence of exclusive accesses. */
typedef struct gflops_loop {
    uint8_t registers[GFLOPS_LOOP_REGISTERS];
    uint8_t register_count;
    uint8_t watched; /* a bit for each that starts from a countdown, and not from 0 */
    bool is_one_block;
    /* The offset of all the fragment's increments, which follow its code. The loop's come first. */
    uint16_t increments;
} gflops_loop;

/* From this place in a fragment until the next point, how to get the host's state back. */
typedef struct gflops_point {
    int32_t pc;    /* from the fragment's */
    uint16_t code; /* the offset in the fragment */
    uint16_t fixes;
    uint16_t made;    /* so many increments come before this place; 0 after a taken branch */
    uint16_t pending; /* a bit for each of the loop's whose count is still in its register */
    uint16_t link;    /* for GFLOPS_FIX_LINK: the return address, from the fragment's pc */
    uint16_t base;    /* the register that holds the task */
} gflops_point;

enum {
    /* The host's values of these are in the task. */
    GFLOPS_FIX_X16_X17 = 1 << 0,
    GFLOPS_FIX_X14_X15 = 1 << 1,
    GFLOPS_FIX_BASE = 1 << 2, /* which is not x28 */
    GFLOPS_FIX_LOOP = 1 << 3, /* its registers */

    GFLOPS_FIX_HOSTS_X28 = 1 << 4,   /* the register has the host's value, */
    GFLOPS_FIX_CHANGED_X28 = 1 << 5, /* and the task's copy may be old */
    GFLOPS_FIX_LINK = 1 << 6,        /* x30 has a landing in the place of the return address */
    GFLOPS_FIX_TARGET = 1 << 7,      /* an indirect branch has been taken, to the address in x16 */
    GFLOPS_FIX_LINEAR = 1 << 8,      /* a run of the host's own instructions */
    GFLOPS_FIX_PUSHED = 1 << 9,      /* the shadow stack is one call ahead, */
    GFLOPS_FIX_POPPED = 1 << 10,     /* or one return */

    /* Nothing to undo. */
    GFLOPS_FIX_OVERHEAD = 1 << 11, /* time spent here is not the program's */
    GFLOPS_FIX_LANDING = 1 << 12,  /* a landing's first instruction */
};

#endif
