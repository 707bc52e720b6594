/* One round of `gflops compare --run`: each side's command once, and only one at work at a time.
 *
 * A side works until one of its benchmarks asks for a turn (lib/model/turns.h), or until it ends.
 * So programs with benchmarks are both alive and alternate their batches, and any others run one
 * after the other. */
#ifndef GFLOPS_TOOLS_COMMANDS_COMPARE_ROUND_H
#define GFLOPS_TOOLS_COMMANDS_COMPARE_ROUND_H

#include "lib/base/progress.h"
#include "lib/derive/compare/comparison.h"
#include "lib/model/turns.h"
#include "tools/commands/compare/supervisor.h"

/* It lasts from round to round. */
typedef struct gflops_side {
    const char *title, *command; /* for messages */
    gflops_supervised supervised;
    double startup_seconds; /* the least that it took to its first request; starts as NaN */
    int listener;           /* at supervised.turns */

    /* Of the last round. */
    gflops_command_end end;
    gflops_lookup seen; /* the benchmarks that asked for turns */
} gflops_side;

typedef struct gflops_round_plan {
    int first; /* side */
    gflops_turn_answer answer;
    double most_seconds;      /* that a side may work */
    int interrupt;            /* a descriptor that ends the round once it is readable */
    gflops_progress progress; /* is taken away before a message */
} gflops_round_plan;

/* Whether both commands succeeded. If not, it prints why, unless it was interrupted. No process is
 * left either way. */
bool gflops_round_run(gflops_round_plan *round, gflops_side sides[GFLOPS_SIDE_COUNT]);

#endif
