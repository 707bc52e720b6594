/* Runs a random program from a state that its seed fixes. Running does no floating-point arithmetic
 * but the program's. */
#ifndef GFLOPS_TESTS_TRACER_AARCH64_RANDOM_RUN_H
#define GFLOPS_TESTS_TRACER_AARCH64_RANDOM_RUN_H

#include "tests/tracer/aarch64/random/program.h"

enum {
    MAX_VECTOR_BYTES = 256,
    VISIBLE_STACK = 256, /* above the stack pointer; signals overwrite what is below */
};

typedef struct registers {
    uint64_t general[32];
    uint64_t flags, fpcr, fpsr;
} registers;

/* All that a program can change. Vectors and predicates lie side by side at the CPU's length. */
typedef struct state {
    registers registers;
    uint8_t predicates[17 * MAX_VECTOR_BYTES / 8]; /* the last is FFR */
    uint8_t vectors[32 * MAX_VECTOR_BYTES];
    uint8_t stack[VISIBLE_STACK];
    uint8_t data[2][DATA_BYTES];
} state;

/* Any CPU will do: a program has what the CPU has. */
void need_cpu_support(void);

/* Where a program ends. */
void switch_back(void);

void state_randomize(state *start, const program *p);
void run(const program *p, const state *start, state *end);

/* Prints where the two first differ. */
bool states_agree(const state *found, const state *expected);

#endif
