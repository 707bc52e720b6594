/* What the tracer counted, by kind. Of more than a thousand kinds a program uses a dozen, so this
 * is a short sorted list. Nothing here changes errno or computes in floating point. */
#ifndef GFLOPS_MODEL_COUNTS_LANES_H
#define GFLOPS_MODEL_COUNTS_LANES_H

#include "instrument/counters.h"
#include "instrument/kind.h"

/* Holds any weighted sum of counters exactly. */
typedef unsigned __int128 gflops_wide;

/* All zeros is empty. No count is 0. */
typedef struct gflops_lanes {
    struct gflops_lane_count {
        gflops_kind kind;
        uint64_t count;
    } * items;
    unsigned length, capacity;
} gflops_lanes;

/* Both return 0, or the GFLOPS_INCOMPLETE_ bits for what was lost. */
uint32_t gflops_lanes_add(gflops_lanes *lanes, gflops_kind kind, uint64_t count);
uint32_t gflops_lanes_merge(gflops_lanes *lanes, const gflops_lanes *more);

/* The active or the idle lanes of one width. The result points into the list. */
gflops_lanes gflops_lanes_of_width(const gflops_lanes *lanes, gflops_width width, bool idle);

uint64_t gflops_lanes_count(const gflops_lanes *lanes, gflops_kind kind);
uint64_t gflops_lanes_metric(const gflops_lanes *lanes, gflops_block_metric metric);

/* Bytes and their traffic, but not what the simulation has cost. These take them out; and put those
 * of another list in their place, returning as gflops_lanes_add does. */
bool gflops_kind_is_of_bytes(gflops_kind kind);
void gflops_lanes_drop_bytes(gflops_lanes *lanes);
uint32_t gflops_lanes_replace_bytes(gflops_lanes *lanes, const gflops_lanes *others);

void gflops_lanes_free(gflops_lanes *lanes);

/* The active lanes of all widths together, and the bytes. Returns the same bits. */
uint32_t gflops_lanes_to_work(const gflops_lanes *lanes, gflops_work *work);

typedef struct gflops_width_flop {
    gflops_wide active[GFLOPS_WIDTH_COUNT], idle[GFLOPS_WIDTH_COUNT];
    gflops_wide all_active, all_idle;
} gflops_width_flop;

gflops_width_flop gflops_lanes_flop(const gflops_lanes *lanes);

/* Of the active lanes: see gflops_kind_arithmetic. */
gflops_wide gflops_lanes_arithmetic(const gflops_lanes *lanes);

typedef struct gflops_width_row {
    const char *name;  /* "v256" */
    const char *title; /* "256-bit" */
} gflops_width_row;

extern const gflops_width_row gflops_widths[GFLOPS_WIDTH_COUNT];
extern const char *const gflops_block_metric_names[GFLOPS_METRIC_COUNT];

#endif
