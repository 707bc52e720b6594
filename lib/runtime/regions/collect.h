/* From the live tree to a profile's entries, and back to zero. Both need the world stopped. */
#ifndef GFLOPS_RUNTIME_REGIONS_COLLECT_H
#define GFLOPS_RUNTIME_REGIONS_COLLECT_H

#include "lib/model/profile/profile.h"

/* Fills the total and the regions, with open regions so far. The reasons in doubt are added to
 * every entry. Unless wanted is 0, only so many regions are needed: of far more, the others are
 * folded into those around them, which is much quicker, and there are no hardware events. Returns 0
 * or -ENOMEM. */
int gflops_collect(gflops_profile *profile, double tick_seconds, uint32_t doubt, size_t wanted);

/* Attributes every thread's work and time up to now. */
void gflops_regions_catch_up(uint64_t now);

/* Zeroes every figure. Open regions start again now. */
void gflops_regions_clear(uint64_t now);

#endif
