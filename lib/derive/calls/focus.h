/* Cuts a profile down to what runs under one function. */
#ifndef GFLOPS_DERIVE_CALLS_FOCUS_H
#define GFLOPS_DERIVE_CALLS_FOCUS_H

#include "lib/derive/calls/function_name.h"

/* Of the profiles as they were. All zeros before the first. */
typedef struct gflops_focus_survey {
    double flop, seconds;
    double unplaced_flop, unplaced_seconds; /* left out, though they may be under the function */
    bool has_function;                      /* itself, and not just its OpenMP bodies */
} gflops_focus_survey;

/* For the profile of one process or rank, before any merge. The total becomes the function with all
 * under it. Regions, benchmarks, processes, Python's lines and the timeline go. Returns 0 or
 * -ENOMEM. */
int gflops_profile_focus(gflops_profile *profile, const gflops_function_name *name,
                         gflops_focus_survey *survey);

/* Gives the merged profile the function's name, and any warning. Returns 0 or -ENOMEM. */
int gflops_profile_note_focus(gflops_profile *merged, const gflops_function_name *name,
                              const gflops_focus_survey *survey);

#endif
