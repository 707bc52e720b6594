/* What a benchmark and `gflops compare --run` say to each other, so that two programs take turns.
 *
 * GFLOPS_TURNS is the path of a Unix socket. For each turn the benchmark connects, sends a request,
 * and waits for the answer. The turn lasts until the program's next request, or its end. Programs
 * of any release may meet, so members are only ever added at the end. */
#ifndef GFLOPS_MODEL_TURNS_H
#define GFLOPS_MODEL_TURNS_H

#include "lib/base/hash_map.h"

typedef struct gflops_turn_request {
    gflops_key name; /* of the benchmark */
    uint64_t turns;  /* that it has had */
} gflops_turn_request;

typedef struct gflops_turn_answer {
    uint32_t microseconds; /* for all of a benchmark's timed batches */
    int32_t cpu;           /* on which both programs are to wake up, or -1 */
    uint32_t counts;       /* whether the tracer's counts are wanted too */
} gflops_turn_answer;

#endif
