/* The sites of journal.h, and the slots that their traffic is counted in. */
#ifndef GFLOPS_TRACER_CACHE_SITES_H
#define GFLOPS_TRACER_CACHE_SITES_H

#include "instrument/caches.h"
#include "instrument/tracer/core/task.h"

#define GFLOPS_MAX_SITES (1U << 22)

/* What is counted of the lines that come to a cache. */
typedef enum gflops_line_event {
    GFLOPS_LINE_FETCHED,
    GFLOPS_LINE_DIRTIED,
    GFLOPS_LINE_GUESSED,
    GFLOPS_LINE_ARRIVED,
    GFLOPS_LINE_SCATTERED,
    GFLOPS_LINE_CONFLICTS, /* only of L1 */
    GFLOPS_LINE_CARRIED,   /* likewise */
    GFLOPS_LINE_EVENT_COUNT,
} gflops_line_event;

typedef enum gflops_block_event {
    GFLOPS_BLOCK_SEEN,
    GFLOPS_BLOCK_TAKEN,
    GFLOPS_BLOCK_MISPREDICTED,
} gflops_block_event;

/* A block, up to the next branch or the end of its fragment. */
typedef struct gflops_block_shape {
    uint16_t length; /* in bytes */
    uint16_t last;   /* the offset of its last instruction */
    bool is_cut;     /* that is no branch */
    bool is_conditional;
    bool is_counted; /* between bursts too */
} gflops_block_shape;

/* The items that count one run of a block, as a metric of GFLOPS_FLOW_METRICS. At most two. */
static inline uint32_t gflops_block_list_run(gflops_block_shape block, gflops_block_metric metric,
                                             gflops_item *items)
{
    items[0] = (gflops_item){gflops_kind_of_metric(metric), 0, 1};
    items[1] = (gflops_item){gflops_kind_of_metric(metric), block.length, -1};
    return 1 + block.is_cut;
}

typedef struct gflops_site {
    uintptr_t address;
    uint32_t module;
    bool loads, stores;
    uint8_t element_bytes;    /* of a repeated string instruction; else 0 */
    gflops_block_shape block; /* of no length for an access */
    /* Made as needed. A block has the first of them, by its events. */
    _Atomic uint32_t slots[GFLOPS_CACHE_LEVELS][GFLOPS_LINE_EVENT_COUNT];
    _Atomic uint32_t cost_slots[2]; /* for probe_cycles and simulator_cycles */
} gflops_site;

/* Site 0 is none. They are only ever added. */
typedef struct gflops_site_table {
    uint32_t count;
    gflops_extent extent;
    GFLOPS_SPARSE gflops_site sites[GFLOPS_MAX_SITES];
} gflops_site_table;

extern gflops_site_table *gflops_sites;

/* Returns its number, or 0 if there is no room. Needs the mutex. */
uint32_t gflops_site_add(const gflops_site *site);

/* These take the mutex. Each 1 in the first one's counter stands for 2^shift lines. */
void gflops_site_make_slot(gflops_site *site, unsigned level, gflops_line_event event,
                           unsigned shift);
void gflops_site_count_block(gflops_task *task, gflops_site *site, gflops_block_event event);
void gflops_site_count_cost(gflops_task *task, gflops_site *site, gflops_block_metric metric,
                            uint64_t ticks);

static inline void gflops_site_count(gflops_task *task, gflops_site *site, unsigned level,
                                     gflops_line_event event, unsigned shift, unsigned amount)
{
    if (!site->slots[level][event])
        gflops_site_make_slot(site, level, event, shift);
    task->counters[site->slots[level][event]] += amount;
}

#endif
