/* How work is counted at the cost of one increment. A slot stands for instructions that always run
 * together, and its items list the work that one execution of them does. Each thread has a counter
 * for each slot, so its work is the sum of counters times items. Translated code knows only the
 * slot's number. All of this needs the tracer's mutex.
 *
 * Counters are signed: when a signal cuts a block short, what was counted ahead is taken back. */
#ifndef GFLOPS_TRACER_CORE_SLOTS_H
#define GFLOPS_TRACER_CORE_SLOTS_H

#include "instrument/kind.h"
#include "instrument/tracer/base/sparse.h"

#include <stddef.h>

#define GFLOPS_MAX_SLOTS (1U << 22)
#define GFLOPS_MAX_ITEMS (1U << 26)

typedef struct gflops_item {
    gflops_kind kind;
    uint16_t offset; /* of its instruction from the slot's address */
    int32_t count;
} gflops_item;

typedef struct gflops_slot {
    uintptr_t address; /* 0 where slots have run short */
    uint32_t module;
    /* With call paths: a slot without items, whose address is that of the call that led here, and
     * so on outwards; 0 at the outermost. */
    uint32_t caller;
    uint32_t divisor; /* the counter rises by this much for each execution */
    uint32_t first_item, item_count;
} gflops_slot;

/* What gflops run knows of the slots. */
typedef struct gflops_shared_slots {
    _Atomic uint32_t count;
    gflops_pieces slots, items;
} gflops_shared_slots;

/* Slot 0 is none. Slots and items are only ever added. */
typedef struct gflops_slot_table {
    uint32_t slot_count, item_count;
    gflops_shared_slots *shared; /* NULL in a host */
    gflops_extent slot_extent, item_extent;
    GFLOPS_SPARSE gflops_slot slots[GFLOPS_MAX_SLOTS];
    GFLOPS_SPARSE gflops_item items[GFLOPS_MAX_ITEMS];
} gflops_slot_table;

extern gflops_slot_table *gflops_slots;

/* False when out of memory. */
bool gflops_slots_start(gflops_shared_slots *shared);

/* If slots are short, sees whether there is memory for more by now. */
void gflops_slots_replenish(void);

/* Makes room for so many more, ahead of need. */
void gflops_slots_reserve(uint32_t count);

/* Whether slots are so short that each must be for one instruction, at offset 0, with a divisor of
 * its own kind's. There are few such slots, so they never run out. */
bool gflops_slots_are_short(void);

/* Finds or adds the slot with these items. The model's first_item is not read. */
uint32_t gflops_slot_get(gflops_slot model, const gflops_item *items);

/* Whether any of its items is floating-point work. */
bool gflops_slot_computes(uint32_t number);

/* Adds to the task's counters so many executions, or takes them back, of those
 * instructions of the slot whose offset is at least from and less than until. */
struct gflops_task;
void gflops_slot_count_part(struct gflops_task *task, uint32_t number, unsigned from,
                            unsigned until, int64_t times);

#endif
