/* Which nodes get entries in a profile. Needs the world stopped. */
#ifndef GFLOPS_RUNTIME_REGIONS_CHOOSE_H
#define GFLOPS_RUNTIME_REGIONS_CHOOSE_H

#include <stddef.h>

/* Sets each node's place, and returns the last. Of far more nodes than are wanted, those with the
 * most time get one, and the open ones, and all around those. With 0, every node does. */
unsigned gflops_regions_choose(size_t wanted);

#endif
