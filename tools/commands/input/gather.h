/* From files to the profiles in them, each process once, and from those to one profile. */
#ifndef GFLOPS_TOOLS_COMMANDS_INPUT_GATHER_H
#define GFLOPS_TOOLS_COMMANDS_INPUT_GATHER_H

#include "lib/base/progress.h"
#include "lib/model/profile/bundle.h"
#include "tools/commands/input/input.h"

/* All zeros is empty. */
typedef struct gflops_gathering {
    gflops_bundle counted, timed; /* the second has the run that the times are to come from */
    gflops_profile repeats;       /* only its warnings, of what was given twice */
} gflops_gathering;

/* Reads files, of which there is at least one, and timed. A folder stands for its *.json.
 * Prints the cause of a failure. */
bool gflops_gather(gflops_gathering *gathering, gflops_files files, gflops_files timed,
                   gflops_progress *progress);

/* Takes what it wants from the gathering. The caller frees both either way. False when out of
 * memory, which is not printed. */
bool gflops_gathering_merge(gflops_gathering *gathering, gflops_profile *merged);

/* The same with GFLOPS_PEAK's peaks, and with the parts that gflops_input_read_ranks gives. */
bool gflops_gathering_merge_ranks(gflops_gathering *gathering, gflops_profile *merged);

/* The first for only what runs under a function, as the user named it. Prints the cause of a
 * failure. */
bool gflops_gathering_focus(gflops_gathering *gathering, const char *function,
                            gflops_profile *merged, gflops_progress *progress);

void gflops_gathering_free(gflops_gathering *gathering);

#endif
