/* Takes the tracer's overhead off times that a clock has measured. */
#ifndef GFLOPS_TOOLS_RECORD_ATTRIBUTE_OVERHEAD_H
#define GFLOPS_TOOLS_RECORD_ATTRIBUTE_OVERHEAD_H

#include "tools/record/attribute/store.h"

/* Gives an entry the time of a traced run, less the overhead. Returns what was taken off. */
double gflops_traced_time_set(gflops_entry *entry, double seconds, double overhead);

/* With the sum of the samples in each region, and those inside it. A region with too few keeps its
 * mark, and is shortened as its parent is. False when out of memory. */
bool gflops_regions_take_overhead_off(gflops_profile *profile, const gflops_time_sum *sums,
                                      double sample_period);

#endif
