/* The roofs of a roofline, and the rate that they allow. Uses only what a machine has stored. */
#ifndef GFLOPS_DERIVE_ROOFS_H
#define GFLOPS_DERIVE_ROOFS_H

#include "lib/derive/metrics.h"

/* Above the number of ISAs times kernels on any CPU. */
#define GFLOPS_MAX_COMPUTE_ROOFS 24

typedef struct gflops_roofs {
    gflops_peak_need need; /* with the threads capped at the machine's cores */
    gflops_roof compute[GFLOPS_MAX_COMPUTE_ROOFS]; /* one for an ISA and kernel, highest first */
    size_t compute_count;
    bool compute_left_out; /* there were more, and lower */
    size_t peak;           /* the index of the one that is 100%, or SIZE_MAX */
    gflops_memory_roof memory[GFLOPS_LEVEL_COUNT]; /* L1 first */
    size_t memory_count;
} gflops_roofs;

void gflops_roofs_find(gflops_roofs *roofs, const gflops_machine *machine, gflops_peak_need need);

/* The precision that has most of a row's main work, among those with a peak if any has one, and the
 * threads of its peak. */
gflops_peak_need gflops_roofs_need_of(const gflops_entry *entry, const gflops_metrics *metrics);

/* The GFlops that the peak and one level's bandwidth allow at this flop per byte. NaN unless all
 * three are known. */
double gflops_roofs_attainable(const gflops_metrics *metrics, const gflops_machine *machine,
                               gflops_level level);

#endif
