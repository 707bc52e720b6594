/* Taking and mapping pieces of the shared counters. No descriptor is kept, since the program would
 * see it. */
#ifndef GFLOPS_TRACER_LOADER_PIECES_H
#define GFLOPS_TRACER_LOADER_PIECES_H

#include "instrument/tracer/loader/shared_counters.h"

/* Maps the head of the shared counters that have this path. NULL on failure. */
gflops_shared_counters *gflops_shared_counters_open(const char *path);

/* At this address, in the place of what is there; or with NULL anywhere. NULL on failure. */
void *gflops_shared_counters_map(gflops_shared_counters *shared_counters, uint64_t offset,
                                 size_t size, void *address);

/* Takes the pieces for these bytes of an array, side by side, and maps them in the same way. */
void *gflops_shared_counters_extend(gflops_shared_counters *shared_counters, gflops_pieces *pieces,
                                    size_t from, size_t to, void *address);

/* Whether its path still leads to it. Once the reader has gone, that may be another's file. */
bool gflops_shared_counters_is_reachable(const gflops_shared_counters *shared_counters);

typedef struct gflops_placed_image {
    gflops_image *image; /* NULL if it could not be placed */
    uint64_t offset;
} gflops_placed_image;

/* An image that the reader does not know of until it is published. */
gflops_placed_image gflops_shared_counters_add_image(gflops_shared_counters *shared_counters,
                                                     uint64_t origin);
void gflops_shared_counters_publish(gflops_shared_counters *shared_counters,
                                    gflops_placed_image placed);

#endif
