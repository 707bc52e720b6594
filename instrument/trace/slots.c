#include "instrument/trace/slots.h"

#include "instrument/trace/paths.h"
#include "instrument/trace/program.h"
#include "instrument/trace/reading.h"

#define BUCKETS (1U << 16)
/* More than one fragment takes, together with every slot that a single instruction can have. */
#define RESERVED_SLOTS (1U << 14)
#define RESERVED_ITEMS (1U << 17)
/* Every region boundary looks at every slot, and a JIT never runs out of new addresses. */
#define MAX_GENERATED 4096

gflops_slot_table *gflops_slots;

static uint32_t generated_count; /* in a host: slots with an address that is in no file */

static struct {
    uint32_t buckets[BUCKETS];
    uint32_t next[GFLOPS_MAX_SLOTS];
} * index_;

bool gflops_slots_start(gflops_slot_table *table)
{
    if (!index_)
        index_ = gflops_kernel_map(sizeof *index_);
    if (!table || !index_)
        return false;
    table->slots[0].divisor = 1;
    if (table->slot_count == 0)
        table->slot_count = 1;
    gflops_slots = table;
    return true;
}

bool gflops_slots_are_short(void)
{
    return gflops_slots->slot_count > GFLOPS_MAX_SLOTS - RESERVED_SLOTS ||
           gflops_slots->item_count > GFLOPS_MAX_ITEMS - RESERVED_ITEMS;
}

static uint32_t *bucket_of(const gflops_slot *slot, const gflops_item *items)
{
    const uint64_t golden = 0x9e3779b97f4a7c15;
    uint64_t hash = (slot->address + slot->divisor + ((uint64_t)slot->caller << 32)) * golden;
    for (const gflops_item *item = items; item < items + slot->item_count; item++)
        hash = (hash ^ (item->kind | (uint64_t)item->offset << 16 | (uint64_t)item->count << 32)) *
               golden;
    return &index_->buckets[(hash >> 40) % BUCKETS];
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
    uint32_t *bucket = bucket_of(&model, items);
    for (uint32_t number = *bucket; number; number = index_->next[number])
        if (is_same(&gflops_slots->slots[number], &model, items))
            return number;

    uint32_t number = gflops_slots->slot_count;
    if (number == GFLOPS_MAX_SLOTS ||
        gflops_slots->item_count + model.item_count > GFLOPS_MAX_ITEMS) {
        gflops_reading_doubt(GFLOPS_DOUBT_LIMIT);
        return 0;
    }
    model.first_item = gflops_slots->item_count;
    memcpy(gflops_slots->items + model.first_item, items, model.item_count * sizeof *items);
    gflops_slots->item_count += model.item_count;
    gflops_slots->slots[number] = model;
    gflops_slots->slot_count = number + 1;
    index_->next[number] = *bucket;
    *bucket = number;
    generated_count += is_generated && model.address;
    return number;
}

void gflops_slot_count_part(gflops_task *task, uint32_t number, unsigned from, unsigned until,
                            int sign)
{
    const gflops_slot *slot = &gflops_slots->slots[number];
    for (uint32_t i = 0; i < slot->item_count; i++) {
        gflops_item item = gflops_slots->items[slot->first_item + i];
        if (item.offset < from || item.offset >= until)
            continue;
        gflops_slot part = {slot->address ? slot->address + item.offset : 0, slot->module,
                            .divisor = 1, .item_count = 1};
        int64_t count = item.count;
        item = (gflops_item){item.kind, .count = 1};
        *gflops_paths_counter(task, gflops_slot_get(part, &item)) += sign * count;
    }
}
