/* Recognizes floating point that is computed with integers: the routines that compilers call for
 * binary128 and for conversions of 16-bit formats, such as __addtf3. Libraries have stripped
 * copies of them, from any compiler, so a routine is known by what it returns for some arguments.
 */
#ifndef GFLOPS_TRACER_BLOCK_SOFT_FLOAT_H
#define GFLOPS_TRACER_BLOCK_SOFT_FLOAT_H

#include "instrument/tracer/block/step.h"

/* Sets the routine in the one step that counts it, and takes the work from the steps that only
 * raise its exceptions. */
void gflops_find_soft_float(gflops_run *run, const gflops_mapping *source);

typedef unsigned __int128 gflops_bits;

typedef struct gflops_arguments {
    gflops_bits vectors[2];
    gflops_bits integer; /* in two general registers */
    gflops_bits on_stack;
    unsigned seed;
    /* The outcome says whether each of these was ever written to a general register. */
    uint64_t watched[2];
} gflops_arguments;

/* What a place holds that the calling convention gives no value. No memory has it as an address. */
static inline uint64_t gflops_arbitrary_bits(const gflops_arguments *arguments, unsigned place)
{
    return (place + 64 * arguments->seed + 1) * UINT64_C(0x9e3779b97f4a7c15) | UINT64_C(1) << 63;
}

typedef enum gflops_stop {
    GFLOPS_STOP_RETURNED, /* to its caller, with the registers that it must keep */
    GFLOPS_STOP_UNABLE,   /* at an integer instruction that the interpreter lacks */
    GFLOPS_STOP_OTHER,
} gflops_stop;

typedef struct gflops_outcome {
    gflops_stop stop;
    gflops_bits vector, on_stack; /* the latter is the top of a register stack */
    uint64_t integer;
    bool saw[2];
} gflops_outcome;

/* A square root takes some thirty instructions for each of its 113 bits. Other code may loop for
 * ever on arbitrary values, so it gets few until it has come upon the first watched one. */
static inline unsigned gflops_most_interpreted(const gflops_outcome *so_far)
{
    return so_far->saw[0] ? 8192 : 400;
}

/* From the back end. */

/* Whether the instruction is of a kind that every routine has early on, before it computes or
 * calls. Code without one is left unexamined. */
bool gflops_backend_suggests_routine(const gflops_step *step);

/* Works out what a function of the host's would return, without running it. It knows the integer
 * instructions that floating point in software is compiled to, and stops at any other, and at an
 * access to anything but its own stack and the data that the code names. It follows a call
 * only as long as that uses no vector register, as one that asks for the rounding mode does. */
gflops_outcome gflops_backend_interpret(uintptr_t pc, const gflops_mapping *source,
                                        const gflops_arguments *arguments);

/* The constant of 64 bits that the instruction has, or 0. */
uint64_t gflops_backend_constant(const gflops_step *step);

/* Whether a step that computes does so only to raise a routine's exception. */
bool gflops_backend_only_raises_exception(const gflops_step *step, const gflops_mapping *source);

#endif
