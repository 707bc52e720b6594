/* The wall time and threads of a region that several processes entered.
 *
 * A file says when its process lived and how long it was in the region, not when. That is enough
 * where the lives do not overlap, or the region filled them. Otherwise the time lies between two
 * bounds, and we give the lower: processes that run together are mostly at the same work. */
#ifndef GFLOPS_MERGE_OVERLAP_H
#define GFLOPS_MERGE_OVERLAP_H

#include "lib/model/profile/profile.h"

/* Bounds this close agree in the three digits that a report shows. */
#define GFLOPS_EXACT_WITHIN 1e-3

/* One process's part in a region. */
typedef struct gflops_stay {
    size_t region;
    double start, end; /* of the process, in seconds from any origin; NaN where unknown */
    double seconds, clock_ghz;
    unsigned threads, threads_at_once;
    gflops_wide flop;
    bool worked; /* one without arithmetic only waited, and raises no peak */
    uint64_t calls;
    size_t rank; /* its index, where a job is merged */
    gflops_source source;
    bool counted, estimated; /* the flop is known; the time is not exact */
} gflops_stay;

/* origin is a time as gflops_profile.started is. */
gflops_stay gflops_stay_of(size_t region, const gflops_entry *entry, const gflops_profile *profile,
                           int64_t origin);

/* The undated first. */
int gflops_stay_compare_starts(const gflops_stay *first, const gflops_stay *second);

/* By region, and there by start. */
void gflops_stays_sort(gflops_stay *stays, size_t count);

/* Sets the entry's time, clock and threads from stays that are in order of their start. Returns 0
 * or -ENOMEM. */
int gflops_overlap_settle(gflops_entry *entry, const gflops_stay *stays, size_t count);

#endif
