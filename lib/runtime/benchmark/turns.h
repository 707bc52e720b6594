/* A benchmark's side of `gflops compare --run`: see lib/model/turns.h. Where nobody answers, it
 * goes on as if it were alone. These are called between batches, with or without a gflops_guest. */
#ifndef GFLOPS_RUNTIME_BENCHMARK_TURNS_H
#define GFLOPS_RUNTIME_BENCHMARK_TURNS_H

#include "lib/model/turns.h"
#include "lib/runtime/benchmark/batch_plan.h"

typedef struct gflops_turns {
    bool taken;
    bool time_only; /* the counts are known from an earlier process */
    gflops_turn_request request;
    uint64_t budget, start; /* in nanoseconds: of the benchmark, and of this turn */
    int cpu;
    unsigned batches; /* in this turn */
} gflops_turns;

/* Waits for the first turn, if the program runs under that command. */
gflops_turns gflops_turns_begin(gflops_key name);

/* The plan, made as short as was asked for. Needs a gflops_guest. */
gflops_plan gflops_turns_plan(const gflops_turns *turns, gflops_plan plan);

/* Counts a batch, and tells whether the turn is over. */
bool gflops_turns_end_batch(gflops_turns *turns);

void gflops_turns_wait(gflops_turns *turns);

#endif
