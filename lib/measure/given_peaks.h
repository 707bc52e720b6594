/* Peaks that the user gives instead of having them measured: GFLOPS_PEAK=f64=48,f32=96. */
#ifndef GFLOPS_MEASURE_GIVEN_PEAKS_H
#define GFLOPS_MEASURE_GIVEN_PEAKS_H

#include "lib/model/profile/profile.h"

typedef struct gflops_given {
    double gflops[GFLOPS_PRECISION_COUNT]; /* per thread; 0 where none is given */
} gflops_given;

/* Returns NULL, or what is wrong with the text; nothing is given then. */
const char *gflops_given_parse(gflops_given *given, const char *text);

/* Lets the environment's take the place of a machine's own, or of those of a profile's machine and
 * nodes. A bad value gives one warning in a process. Return 0 or -ENOMEM. */
int gflops_machine_take_given_peaks(gflops_machine *machine);
int gflops_profile_take_given_peaks(gflops_profile *profile);

#endif
