#include "instrument/tracer/core/slots.h"

#include "instrument/tracer/base/program.h"
#include "instrument/tracer/core/paths.h"
#include "instrument/tracer/core/reading.h"
#include "instrument/tracer/core/task_arrays.h"

/* For the rest of a fragment, and then the slots that single instructions have. */
#define RESERVED_SLOTS 1024
#define RESERVED_ITEMS 4096
#define FIRST_BUCKET_BITS 12
/* Every region boundary looks at every slot, and a JIT never runs out of new addresses. */
#define MAX_GENERATED 4096

gflops_slot_table *gflops_slots;

static uint32_t generated_count; /* in a host: slots with an address that is in no file */

static bool are_short;

static struct {
    unsigned bucket_bits;
    gflops_extent bucket_extent, next_extent;
    GFLOPS_SPARSE uint32_t buckets[GFLOPS_MAX_SLOTS];
    GFLOPS_SPARSE uint32_t next[GFLOPS_MAX_SLOTS];
} * index_;

static bool make_room(gflops_slot_table *table, uint32_t more_slots, uint32_t more_items)
{
    uint32_t count = table->slot_count + more_slots;
    return GFLOPS_GROW(table->slots, table->slot_extent, count) &&
           GFLOPS_GROW(table->items, table->item_extent, table->item_count + more_items) &&
           GFLOPS_GROW(index_->next, index_->next_extent, count) &&
           gflops_task_arrays_grow(GFLOPS_TASK_COUNTERS, count);
}

bool gflops_slots_start(gflops_shared_slots *shared)
{
    static gflops_slot_table *table;

    index_ = index_ ?: gflops_sparse_new(sizeof *index_, GFLOPS_ARCH_MAX_PAGE);
    table = table ?: gflops_sparse_new(sizeof *table, GFLOPS_ARCH_MAX_PAGE);
    if (!index_ || !table)
        return false;
    index_->bucket_bits = FIRST_BUCKET_BITS;
    table->slot_count = 1;
    table->shared = shared;
    table->slot_extent.pieces = shared ? &shared->slots : NULL;
    table->item_extent.pieces = shared ? &shared->items : NULL;
    if (!GFLOPS_GROW(index_->buckets, index_->bucket_extent, 1U << FIRST_BUCKET_BITS) ||
        !make_room(table, RESERVED_SLOTS, RESERVED_ITEMS))
        return false;
    table->slots[0].divisor = 1;
    gflops_slots = table;
    return true;
}

bool gflops_slots_are_short(void)
{
    return are_short;
}

void gflops_slots_replenish(void)
{
    are_short = are_short && !make_room(gflops_slots, RESERVED_SLOTS, RESERVED_ITEMS);
}

void gflops_slots_reserve(uint32_t count)
{
    make_room(gflops_slots, count, count * (RESERVED_ITEMS / RESERVED_SLOTS));
    gflops_task_arrays_grow(GFLOPS_TASK_COUNTDOWNS,
                            count < GFLOPS_MAX_COUNTDOWNS ? count : GFLOPS_MAX_COUNTDOWNS);
}

static uint32_t *bucket_of(const gflops_slot *slot, const gflops_item *items)
{
    const uint64_t golden = 0x9e3779b97f4a7c15;
    uint64_t hash = (slot->address + slot->divisor + ((uint64_t)slot->caller << 32)) * golden;
    for (const gflops_item *item = items; item < items + slot->item_count; item++)
        hash = (hash ^ (item->kind | (uint64_t)item->offset << 16 | (uint64_t)item->count << 32)) *
               golden;
    return &index_->buckets[hash >> (64 - index_->bucket_bits)];
}

static void list(uint32_t number)
{
    const gflops_slot *slot = &gflops_slots->slots[number];
    uint32_t *bucket = bucket_of(slot, gflops_slots->items + slot->first_item);
    index_->next[number] = *bucket;
    *bucket = number;
}

/* Without memory for more buckets, their chains grow longer. */
static void spread(void)
{
    size_t count = (size_t)1 << index_->bucket_bits;
    if (gflops_slots->slot_count != count ||
        !GFLOPS_GROW(index_->buckets, index_->bucket_extent, 4 * count))
        return;
    memset(index_->buckets, 0, count * sizeof *index_->buckets);
    index_->bucket_bits += 2;
    for (uint32_t number = 1; number < count; number++)
        list(number);
}

static bool is_same(const gflops_slot *slot, const gflops_slot *model, const gflops_item *items)
{
    return slot->address == model->address && slot->module == model->module &&
           slot->caller == model->caller && slot->divisor == model->divisor &&
           slot->item_count == model->item_count &&
           memcmp(gflops_slots->items + slot->first_item, items,
                  model->item_count * sizeof *items) == 0;
}

uint32_t gflops_slot_get(gflops_slot model, const gflops_item *items)
{
    bool is_generated = !gflops_program && model.address && !model.module;
    if (gflops_slots_are_short() || (is_generated && generated_count == MAX_GENERATED))
        model.address = model.module = 0;
    for (uint32_t number = *bucket_of(&model, items); number; number = index_->next[number])
        if (is_same(&gflops_slots->slots[number], &model, items))
            return number;

    uint32_t number = gflops_slots->slot_count;
    if (!make_room(gflops_slots, 1, model.item_count)) {
        gflops_reading_note_undercount(GFLOPS_UNDERCOUNT_LIMIT);
        return 0;
    }
    model.first_item = gflops_slots->item_count;
    memcpy(gflops_slots->items + model.first_item, items, model.item_count * sizeof *items);
    gflops_slots->item_count += model.item_count;
    gflops_slots->slots[number] = model;
    gflops_slots->slot_count = number + 1;
    if (gflops_slots->shared)
        gflops_slots->shared->count = number + 1;
    list(number);
    spread();
    are_short = are_short || !make_room(gflops_slots, RESERVED_SLOTS, RESERVED_ITEMS);
    generated_count += is_generated && model.address;
    return number;
}

bool gflops_slot_computes(uint32_t number)
{
    const gflops_slot *slot = &gflops_slots->slots[number];
    for (uint32_t i = 0; i < slot->item_count; i++)
        if (gflops_kind_is_lanes(gflops_slots->items[slot->first_item + i].kind))
            return true;
    return false;
}

void gflops_slot_count_part(gflops_task *task, uint32_t number, unsigned from, unsigned until,
                            int64_t times)
{
    const gflops_slot *slot = &gflops_slots->slots[number];
    gflops_work_marks_set(&task->marks, number);
    for (uint32_t i = 0; i < slot->item_count; i++) {
        gflops_item item = gflops_slots->items[slot->first_item + i];
        if (item.offset < from || item.offset >= until)
            continue;
        gflops_slot part = {slot->address ? slot->address + item.offset : 0, slot->module,
                            .divisor = 1, .item_count = 1};
        int64_t count = item.count;
        item = (gflops_item){item.kind, .count = 1};
        *gflops_paths_counter(task, gflops_slot_get(part, &item)) += times * count;
    }
}
