/* How an indirect branch finds its fragment.
 *
 * It jumps through a table, by the low bits of its target, to a chain of entries. Each compares the
 * target with its own fragment's address, and the last leads to the dispatcher. A fragment that has
 * an entry starts with a jump to the next of its chain, through the word just before it. Every
 * change is one store of data, so other threads may run through a chain meanwhile. All of this
 * needs the tracer's mutex. */
#ifndef GFLOPS_TRACER_CORE_TARGETS_H
#define GFLOPS_TRACER_CORE_TARGETS_H

#include "instrument/tracer/core/code.h"

#define GFLOPS_TARGET_BUCKETS 65536
/* From a fragment's start, past that jump. */
#define GFLOPS_ENTRY_AT 8

typedef uintptr_t gflops_target_table[GFLOPS_TARGET_BUCKETS];

/* Two of them: without probes, and with. */
extern gflops_target_table *gflops_targets;

/* The back end places the tables, and gives the routine that ends each chain. */
void gflops_targets_start(gflops_target_table tables[2], uintptr_t miss);

static inline uintptr_t *gflops_targets_next(const uint8_t *start)
{
    return (uintptr_t *)start - 1;
}

void gflops_targets_add(const gflops_fragment *fragment);
void gflops_targets_remove(const gflops_fragment *fragment);
void gflops_targets_clear(void);

#endif
