/* Runs a random program from a state that its seed fixes. Running does no floating-point arithmetic
 * but the program's. */
#ifndef GFLOPS_TESTS_TRACER_X86_64_RANDOM_RUN_H
#define GFLOPS_TESTS_TRACER_X86_64_RANDOM_RUN_H

#include "tests/tracer/x86_64/random/program.h"

enum {
    VECTOR_STATE_BYTES = 4096,
    VISIBLE_FLAGS = 0xcd5, /* the status flags, and the direction */
    TRAP_FLAG = 0x100,
};

typedef struct registers {
    uint64_t general[16];
    uint64_t flags;
} registers;

/* All that a program can change. */
typedef struct state {
    registers registers;
    uint8_t vectors[VECTOR_STATE_BYTES]; /* as XSAVE stores them, with the x87's and MXCSR */
    uint8_t stack[2 * RED_ZONE];         /* below and above the stack pointer */
    uint8_t data[2][PAGE];
} state;

/* Skips the test on a CPU without XSAVE. */
void need_cpu_support(void);

/* Where a program ends. */
void switch_back(void);

void state_randomize(state *start, const program *p);

void run(const program *p, const state *start, state *end);

/* Prints where the two first differ. */
bool states_agree(const state *found, const state *expected);

#endif
