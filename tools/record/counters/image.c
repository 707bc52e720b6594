#include "tools/record/counters/image.h"

#include "tools/record/attribute/modules.h"
#include "tools/record/counters/shared_files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Counters or slots that are read at a time. */
#define BATCH 16384
#define SMALLEST_PAGE 4096

typedef struct gflops_slot_reading {
    gflops_slot slot;   /* a copy, with its indices checked */
    double flop;        /* for each step of a counter */
    uint64_t sum;       /* of its counters, while they are read */
    int64_t executions; /* at the last reading */
    bool has_work;      /* itself, or as a call that leads to some */
    gflops_call_path path;
} slot_reading;

typedef struct gflops_thread_record_reading {
    double flop;
} thread_record_reading;

typedef struct gflops_module_reading {
    bool is_told;
    gflops_module_id id;
    uintptr_t base, start, end;
} module_reading;

static uint32_t at_most(uint32_t value, uint32_t limit)
{
    return value < limit ? value : limit;
}

bool gflops_image_open(gflops_image_reader *reader, const gflops_shared_layout *shared_counters,
                       uint64_t offset)
{
    *reader = (gflops_image_reader){.shared_counters = shared_counters, .offset = offset};
    if (offset >= sizeof(gflops_shared_counters))
        reader->image =
            gflops_shared_files_map(shared_counters, offset, sizeof(gflops_image), PROT_READ);
    return reader->image != NULL;
}

/* Some items of one of the image's arrays. On failure they are zeros. */
static void fetch(gflops_image_reader *reader, const gflops_pieces *array, size_t first,
                  size_t count, void *items, size_t item_size)
{
    if (gflops_shared_files_read(reader->shared_counters, array, first * item_size,
                                 count * item_size, items))
        return;
    memset(items, 0, count * item_size);
    reader->incomplete |= GFLOPS_INCOMPLETE_LIMIT;
}

static void punch_out(gflops_image_reader *reader)
{
    const gflops_image *image = reader->image;
    for (uint32_t i = 0; i < reader->thread_record_count; i++) {
        gflops_thread_record thread_record;
        fetch(reader, &image->thread_records, i, 1, &thread_record, sizeof thread_record);
        gflops_shared_files_punch_array(reader->shared_counters, &thread_record.counters);
    }
    gflops_shared_files_punch_array(reader->shared_counters, &image->thread_records);
    gflops_shared_files_punch_array(reader->shared_counters, &image->modules);
    gflops_shared_files_punch_array(reader->shared_counters, &image->slots.slots);
    gflops_shared_files_punch_array(reader->shared_counters, &image->slots.items);
    gflops_shared_files_punch_array(reader->shared_counters, &image->python.records);
    gflops_shared_files_punch(reader->shared_counters, reader->offset, sizeof *image);
}

void gflops_image_close(gflops_image_reader *reader, bool punch)
{
    if (punch)
        punch_out(reader);
    munmap((void *)reader->image, sizeof(gflops_image));
    free(reader->slots);
    free(reader->items);
    free(reader->thread_records);
    free(reader->modules);
    gflops_address_space_free(&reader->space);
}

/* Returns the longer array, whose new items are zeroed; or NULL, and the old one stays. */
static void *lengthen(gflops_image_reader *reader, void *items, size_t length, size_t new_length,
                      size_t item_size)
{
    char *longer = reallocarray(items, new_length, item_size);
    if (longer)
        memset(longer + length * item_size, 0, (new_length - length) * item_size);
    else
        reader->incomplete |= GFLOPS_INCOMPLETE_LIMIT;
    return longer;
}

static void learn_modules(gflops_image_reader *reader)
{
    uint32_t count = at_most(reader->image->module_count, GFLOPS_MAX_MODULES) ?: 1;
    if (count <= reader->module_count)
        return;
    module_reading *modules =
        lengthen(reader, reader->modules, reader->module_count, count, sizeof *modules);
    if (!modules)
        return;
    reader->modules = modules;
    reader->module_count = count;
}

static const module_reading *module_of(gflops_image_reader *reader, uint32_t number,
                                       gflops_attribution *attribution, uint64_t ended)
{
    if (!reader->modules[number].is_told) {
        gflops_module module = {0};
        if (number)
            fetch(reader, &reader->image->modules, number, 1, &module, sizeof module);
        module.path[sizeof module.path - 1] = '\0';
        module.base = gflops_path_is_generated(module.path) ? 0 : module.base;
        gflops_code_mapping mapping = {reader->image->pid, module.path, module.inode, ended};
        reader->modules[number] =
            (module_reading){true, gflops_attribution_module(attribution, &mapping), module.base,
                             module.start, module.end};
    }
    return &reader->modules[number];
}

void gflops_image_add_modules(gflops_image_reader *reader, gflops_attribution *attribution,
                              uint64_t ended)
{
    learn_modules(reader);
    reader->space.pid = reader->image->pid;
    while (reader->modules_told + 1 < reader->module_count) {
        const module_reading *module =
            module_of(reader, ++reader->modules_told, attribution, ended);
        gflops_address_space_add(
            &reader->space, (gflops_area){module->start, module->end, module->base, module->id});
    }
}

void gflops_image_confirm_module(gflops_image_reader *reader, gflops_attribution *attribution,
                                 uint32_t number, uint64_t address)
{
    if (number >= reader->module_count)
        return;
    const module_reading *module = module_of(reader, number, attribution, 0);
    const gflops_area *known = gflops_address_space_find(&reader->space, address);
    if (known && known->module == module->id && known->base == module->base)
        return;
    gflops_area area = {module->start, module->end, module->base, module->id};
    if (address < area.start || address >= area.end) {
        area.start = address - address % SMALLEST_PAGE;
        area.end = area.start + SMALLEST_PAGE;
    }
    gflops_address_space_add(&reader->space, area);
}

/* One of no valid kind has a count of 0. */
static gflops_item item_of(const gflops_image_reader *reader, const gflops_slot *slot, uint32_t i)
{
    gflops_item item = reader->items[slot->first_item + i];
    return item.kind < GFLOPS_KIND_COUNT ? item : (gflops_item){0};
}

/* Which threads work is all that this tells, so integer operations count as flop. */
static double flop_of(gflops_item item)
{
    if (item.kind >= GFLOPS_KIND_FIRST_IDLE)
        return 0;
    return (double)item.count * gflops_kind_arithmetic(item.kind);
}

static bool learn_items(gflops_image_reader *reader, uint32_t count)
{
    if (count <= reader->item_count)
        return true;
    gflops_item *items = lengthen(reader, reader->items, reader->item_count, count, sizeof *items);
    if (!items)
        return false;
    fetch(reader, &reader->image->slots.items, reader->item_count, count - reader->item_count,
          items + reader->item_count, sizeof *items);
    reader->items = items;
    reader->item_count = count;
    return true;
}

/* The next few. False when out of memory. */
static bool learn_batch(gflops_image_reader *reader, uint32_t count)
{
    static gflops_slot batch[BATCH];

    fetch(reader, &reader->image->slots.slots, reader->slot_count, count, batch, sizeof *batch);
    uint32_t item_count = reader->item_count;
    for (gflops_slot *slot = batch; slot < batch + count; slot++) {
        /* Each one's items follow those of the one before. */
        if (slot->divisor == 0 || slot->first_item > item_count || slot->item_count > UINT16_MAX ||
            slot->first_item + slot->item_count > GFLOPS_MAX_ITEMS)
            *slot = (gflops_slot){.divisor = 1};
        if (item_count < slot->first_item + slot->item_count)
            item_count = slot->first_item + slot->item_count;
    }
    if (!learn_items(reader, item_count))
        return false;

    for (const gflops_slot *slot = batch; slot < batch + count; slot++) {
        slot_reading *reading = &reader->slots[reader->slot_count];
        reading->slot = *slot;
        if (slot->caller >= reader->slot_count++)
            reading->slot.caller = 0;
        for (uint32_t i = 0; i < slot->item_count; i++)
            reading->flop += flop_of(item_of(reader, slot, i)) / slot->divisor;
    }
    return true;
}

static void learn_slots(gflops_image_reader *reader)
{
    uint32_t count = at_most(reader->image->slots.count, GFLOPS_MAX_SLOTS);
    if (count <= reader->slot_count)
        return;
    slot_reading *slots = lengthen(reader, reader->slots, reader->slot_count, count, sizeof *slots);
    if (!slots)
        return;
    reader->slots = slots;
    while (reader->slot_count < count &&
           learn_batch(reader, at_most(count - reader->slot_count, BATCH)))
        continue;
}

static void learn_thread_records(gflops_image_reader *reader)
{
    uint32_t count = at_most(reader->image->thread_record_count, GFLOPS_MAX_THREAD_RECORDS);
    if (count <= reader->thread_record_count)
        return;
    thread_record_reading *thread_records = lengthen(
        reader, reader->thread_records, reader->thread_record_count, count, sizeof *thread_records);
    if (!thread_records)
        return;
    reader->thread_records = thread_records;
    reader->thread_record_count = count;
}

/* Adds a thread record's counters to the slots' sums, and returns its flop. */
static double sum_counters(gflops_image_reader *reader, const gflops_pieces *array)
{
    static int64_t counters[BATCH];

    double flop = 0;
    for (uint32_t first = 0; first < reader->slot_count; first += BATCH) {
        uint32_t count = at_most(reader->slot_count - first, BATCH);
        fetch(reader, array, first, count, counters, sizeof *counters);
        for (uint32_t i = 0; i < count; i++) {
            if (counters[i] != 0) {
                reader->slots[first + i].sum += (uint64_t)counters[i];
                flop += (double)counters[i] * reader->slots[first + i].flop;
            }
        }
    }
    return flop;
}

static void add_interval(const gflops_image *image, double flop, gflops_counter_delta *delta)
{
    gflops_work_interval *intervals =
        reallocarray(delta->intervals, delta->interval_count + 1, sizeof *intervals);
    if (!intervals)
        return;
    delta->intervals = intervals;
    intervals[delta->interval_count++] =
        (gflops_work_interval){image->started, image->ended ?: UINT64_MAX, flop};
}

static void read_thread_record(gflops_image_reader *reader, uint32_t number,
                               gflops_counter_delta *delta)
{
    gflops_thread_record thread_record;
    fetch(reader, &reader->image->thread_records, number, 1, &thread_record, sizeof thread_record);
    thread_record_reading before = reader->thread_records[number];
    thread_record_reading now = {sum_counters(reader, &thread_record.counters)};
    reader->thread_records[number] = now;
    if (now.flop > before.flop)
        add_interval(reader->image, now.flop - before.flop, delta);
    reader->threads += thread_record.threads;
    reader->working_threads += now.flop > 0 ? thread_record.threads : 0;
}

/* As the shared counters' sums are, this is right modulo 2^64. */
static uint64_t work_of(gflops_item item, uint64_t executions)
{
    return (uint64_t)(int64_t)item.count * executions;
}

void gflops_image_read(gflops_image_reader *reader, gflops_counter_delta *delta)
{
    learn_slots(reader);
    learn_thread_records(reader);
    reader->threads = reader->working_threads = 0;
    for (uint32_t i = 0; i < reader->thread_record_count; i++)
        read_thread_record(reader, i, delta);

    for (uint32_t number = 1; number < reader->slot_count; number++) {
        slot_reading *reading = &reader->slots[number];
        int64_t executions = reading->sum ? (int64_t)reading->sum / reading->slot.divisor : 0;
        uint64_t more = (uint64_t)executions - (uint64_t)reading->executions;
        reading->executions = executions;
        reading->sum = 0;
        for (uint32_t i = 0; more != 0 && i < reading->slot.item_count; i++) {
            gflops_item item = item_of(reader, &reading->slot, i);
            delta->work[item.kind] += work_of(item, more);
        }
    }
}

gflops_slot_work gflops_image_slot(const gflops_image_reader *reader, uint32_t number)
{
    const slot_reading *reading = &reader->slots[number];
    const gflops_slot *slot = &reading->slot;
    return (gflops_slot_work){slot->item_count ? reader->items + slot->first_item : NULL,
                              slot->item_count, slot->divisor,
                              (double)reading->executions * slot->divisor, reading->flop};
}

static gflops_code_address place_of(gflops_image_reader *reader, const gflops_slot *slot,
                                    gflops_attribution *attribution, uint64_t ended)
{
    if (slot->address == 0 || slot->module >= reader->module_count)
        return (gflops_code_address){GFLOPS_MODULE_OTHER, 0};
    const module_reading *module = module_of(reader, slot->module, attribution, ended);
    return (gflops_code_address){module->id, slot->address - module->base};
}

/* A call's slot comes before those that it leads to. */
static void mark_work(gflops_image_reader *reader)
{
    for (uint32_t number = reader->slot_count; number-- > 1;) {
        slot_reading *reading = &reader->slots[number];
        reading->has_work |= reading->executions != 0 && reading->slot.item_count > 0;
        reader->slots[reading->slot.caller].has_work |= reading->has_work;
    }
}

void gflops_image_harvest(gflops_image_reader *reader, gflops_attribution *attribution,
                          uint64_t ended, gflops_lanes *lanes)
{
    learn_modules(reader);
    mark_work(reader);
    uint64_t work[GFLOPS_KIND_COUNT] = {0};
    for (uint32_t number = 1; number < reader->slot_count; number++) {
        slot_reading *reading = &reader->slots[number];
        if (!reading->has_work)
            continue;
        const gflops_slot *slot = &reading->slot;
        gflops_code_address place = place_of(reader, slot, attribution, ended);
        gflops_call_path calls = reader->slots[slot->caller].path;
        if (slot->item_count == 0)
            reading->path = gflops_attribution_call(attribution, calls, place);
        for (uint32_t i = 0; i < slot->item_count; i++) {
            gflops_item item = item_of(reader, slot, i);
            uint64_t count = work_of(item, (uint64_t)reading->executions);
            gflops_code_address instruction = {place.module, place.offset + item.offset};
            gflops_attribution_add_work(attribution, calls, instruction, item.kind, (int64_t)count);
            work[item.kind] += count;
        }
    }
    reader->incomplete |= gflops_work_take(work, lanes);
}

uint32_t gflops_work_take(uint64_t work[GFLOPS_KIND_COUNT], gflops_lanes *lanes)
{
    uint32_t lost = 0;
    for (int kind = 0; kind < GFLOPS_KIND_COUNT; kind++) {
        if ((int64_t)work[kind] > 0) {
            lost |= gflops_lanes_add(lanes, (gflops_kind)kind, work[kind]);
            work[kind] = 0;
        }
    }
    return lost;
}
