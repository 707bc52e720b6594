/* What watches a random program through signals: the oracle, the handler of its faults, and a storm
 * of interruptions. */
#ifndef GFLOPS_TESTS_TRACER_RANDOM_HANDLERS_H
#define GFLOPS_TESTS_TRACER_RANDOM_HANDLERS_H

#include "tests/tracer/random/context.h"

/* What the handlers have seen. */
typedef struct observations {
    unsigned faults;
    uint64_t fault_digest; /* of each fault's signal, address and context, in order */
    unsigned interruptions;
    unsigned interruptions_inside; /* the program */
    /* Of contexts that the program never has when it runs natively. */
    unsigned strange_contexts;
    uintptr_t strange_pc;
} observations;

extern volatile observations seen;

/* Between these two, the handlers are those of this program. */
void handlers_install(const program *p);
void handlers_remove(void);

/* Runs the program natively, one instruction at a time, and adds up the notes of those that
 * complete. It also learns every context that the program passes through. */
void oracle_run(const state *start, tally *counts, state *end);

/* Keeps interruptions coming at random moments, if called now and then. The handler does one scalar
 * mul64 for each. */
void storm_feed(void);
void storm_stop(void);

#endif
