/* How a fragment's bytes are counted, and which of its accesses write to the journal of
 * core/journal.h. */
#ifndef GFLOPS_TRACER_BLOCK_PROBES_H
#define GFLOPS_TRACER_BLOCK_PROBES_H

#include "instrument/tracer/block/operands.h"
#include "instrument/tracer/cache/sites.h"
#include "instrument/tracer/core/slots.h"

typedef struct gflops_cache_probe {
    gflops_step *step;
    gflops_address address;
    /* Probes whose registers were last written by the same steps differ only by displacement. */
    const gflops_step *base_writer, *index_writer;
    gflops_register_set changed; /* since the block's last probe of an access; all, in its first */
    bool is_needed;
    uint32_t site;    /* 0 if it is left out */
    bool is_of_block; /* and not of an access */
} gflops_cache_probe;

/* Those of the last plan, in the order of their steps. The first and the last have no step. */
extern gflops_cache_probe gflops_probes[];

/* Before anything of a fragment is counted. Takes their bytes from the steps that are to have no
 * counter for them. In a probed run it also gives probes to the steps that need them, and marks as
 * unseen those that can have none. */
void gflops_probe_plan(gflops_run *run, uint32_t module);

/* The items for a step's bytes, with the block metrics that go with them; and for what its probe
 * costs. Each returns their number. */
#define GFLOPS_PROBE_ITEMS 4
size_t gflops_probe_list(const gflops_step *step, uint16_t offset, gflops_item *items);
size_t gflops_probe_list_cost(const gflops_step *step, uint16_t offset, gflops_item *items);

/* Of a block that has been planned. */
gflops_block_shape gflops_probe_block_shape(const gflops_step *first, const gflops_step *end);

#endif
