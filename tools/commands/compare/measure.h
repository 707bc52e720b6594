/* `gflops compare --run`: runs rounds of two commands until their times are decided. */
#ifndef GFLOPS_TOOLS_COMMANDS_COMPARE_MEASURE_H
#define GFLOPS_TOOLS_COMMANDS_COMPARE_MEASURE_H

#include "lib/derive/compare/gate.h"
#include "lib/derive/compare/pairs.h"

/* The commands are for the shell. A budget of 0 seconds stands for the default. Each side gets one
 * run, for its counts. Prints the cause of a failure, and dies of a signal that interrupts it. Free
 * the sides and the pairs either way. */
bool gflops_compare_measure(char *const commands[GFLOPS_SIDE_COUNT], double budget,
                            const gflops_gates *gates, gflops_runs sides[GFLOPS_SIDE_COUNT],
                            gflops_pairs *pairs);

#endif
