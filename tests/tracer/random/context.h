/* What the handlers need of a CPU family: the meaning of a signal's context, and a way to step. */
#ifndef GFLOPS_TESTS_TRACER_RANDOM_CONTEXT_H
#define GFLOPS_TESTS_TRACER_RANDOM_CONTEXT_H

#include "run.h"
#include "tests/tracer/driver.h"

#include <ucontext.h>

uintptr_t context_pc(const ucontext_t *context);
/* Whether it is at an instruction of the program, or at a forbidden place that it has jumped to. */
bool context_is_inside(const program *p, const ucontext_t *context);
/* Of all that must be the same traced as natively. */
uint64_t context_digest(const program *p, const ucontext_t *context, bool is_fault);
/* Does what the program has planned for this fault. False if it has planned none. */
bool context_remedy(const program *p, ucontext_t *context, uintptr_t address);

/* Runs the program with a signal between any two of its instructions. */
void stepped_run(const program *p, const state *start, state *end);
/* If the signal is one of those, adds the work of the instruction before it and returns true. */
bool step_end(const program *p, int number, ucontext_t *context, tally *counts);
/* The next instruction to run is the context's. */
void step_begin(const program *p, const ucontext_t *context);

/* Adds the work of the store-exclusives that have failed since the last call, and of what ran again
 * for them. The CPU decides how many do. */
void add_retries(const program *p, tally *counts);

/* Orders one interruption from the emulator, or cancels it. False if no emulator takes orders. */
bool order_interruption(bool wanted);
/* One scalar mul64. */
void multiply_once(void);

#endif
