/* Where an instruction of this CPU can go next. */
#ifndef GFLOPS_TOOLS_RECORD_CODE_DECODE_H
#define GFLOPS_TOOLS_RECORD_CODE_DECODE_H

#include "tools/record/reader/binary.h"

typedef enum gflops_control_flow {
    GFLOPS_CONTROL_ON,
    GFLOPS_CONTROL_PADDING, /* goes on too, and may be there only to align what follows */
    GFLOPS_CONTROL_CALL,
    GFLOPS_CONTROL_BRANCH, /* on, or to its target */
    GFLOPS_CONTROL_JUMP,
    GFLOPS_CONTROL_COMPUTED, /* a jump to a register's value, or through a table */
    GFLOPS_CONTROL_END,      /* a return, a trap, a jump through one pointer, or no instruction */
} gflops_control_flow;

typedef struct gflops_move {
    uint64_t address;
    uint64_t target;  /* 0 where it is not known */
    uint64_t pointer; /* the address that the target is read from, or 0 */
    gflops_control_flow control;
    uint8_t length;           /* at least 1 */
    bool is_glue;             /* a copy or a clearing, as compilers add on their own */
    bool starts_parallel;     /* a call for an OpenMP region, whose loops are in another function */
    bool takes_vector_length; /* into a register, in bytes or elements, as SVE's loops step by it */
} gflops_move;

static inline bool gflops_move_goes_on(const gflops_move *move)
{
    return move->control <= GFLOPS_CONTROL_BRANCH;
}

static inline bool gflops_move_jumps(const gflops_move *move)
{
    return move->control == GFLOPS_CONTROL_BRANCH || move->control == GFLOPS_CONTROL_JUMP;
}

/* NULL if the binary lacks them. */
static inline const uint8_t *gflops_move_bytes(const gflops_binary *binary, const gflops_move *move)
{
    return gflops_binary_bytes(binary,
                               (gflops_address_range){move->address, move->address + move->length});
}

/* The index of the move that begins at an address; SIZE_MAX if none does. */
static inline size_t gflops_move_at(const gflops_move *moves, size_t count, uint64_t address)
{
    size_t index = gflops_count_below(moves, count, sizeof *moves, address);
    return index < count && moves[index].address == address ? index : SIZE_MAX;
}

/* Decodes a range of code, which is not empty, from its start. Returns a list for the caller to
 * free, or NULL where that cannot be done. For the reader's process. */
gflops_move *gflops_decode_moves(const gflops_binary *binary, gflops_address_range range,
                                 size_t *count);

#endif
