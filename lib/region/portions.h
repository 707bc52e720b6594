/* A span's traced work by thread, from which a benchmark gets its shares. */
#ifndef GFLOPS_REGION_PORTIONS_H
#define GFLOPS_REGION_PORTIONS_H

#include "lib/profile/entry.h"

/* Far more threads than work at once; a span of ever new ones must not grow without end. */
#define GFLOPS_MAX_PORTIONS 4096

/* All zeros is empty. */
typedef struct gflops_portions {
    struct gflops_portion {
        unsigned thread;
        gflops_lanes lanes;
    } * items;
    size_t count;
    bool lost; /* some work is in none of them */
} gflops_portions;

/* These two keep errno, and compute in integers. */
void gflops_portions_add(gflops_portions *portions, unsigned thread, const gflops_lanes *lanes);
void gflops_portions_merge(gflops_portions *portions, const gflops_portions *more);

/* Gives an entry without shares those of one of so many runs. Returns 0 or -ENOMEM. */
int gflops_portions_record(const gflops_portions *portions, uint64_t runs, gflops_entry *entry);

void gflops_portions_free(gflops_portions *portions);

#endif
