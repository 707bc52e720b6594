#include "instrument/tracer/core/paths.h"

#include "instrument/tracer/base/program.h"
#include "instrument/tracer/core/backend.h"

/* An interpreter goes through millions of paths, so a tree is cleared out at this size. */
#define PATHS_PER_TREE 50000
/* Past the first, recursion saves paths. Past the second, work has none: slots are left to code. */
#define SLOTS_FOR_RECURSION (GFLOPS_MAX_SLOTS / 8)
#define SLOTS_FOR_PATHS (GFLOPS_MAX_SLOTS / 4)

static uint32_t slots_taken;

static uint64_t mix(uint64_t value)
{
    value = (value ^ value >> 31) * 0x9e3779b97f4a7c15;
    value = (value ^ value >> 29) * 0xbf58476d1ce4e5b9;
    return value ^ value >> 32;
}

uint64_t gflops_paths_call_key(uintptr_t site, uint32_t module)
{
    return mix(site ^ (uint64_t)module << 48) << 3;
}

uint64_t gflops_paths_slot_key(uint32_t slot, bool is_amount)
{
    return mix(slot) << 3 | (is_amount ? 4 : 2);
}

static uint32_t current_path(const gflops_task *task)
{
    return task->shadow.doubled_paths[task->cpu.shadow_top] / 2;
}

static void remember(gflops_task *task, uint64_t key, uint32_t value)
{
    uint64_t tag = key + task->shadow.doubled_paths[task->cpu.shadow_top];
    task->shadow.cache->negated_tags[(uint16_t)tag / 2] = -tag;
    task->shadow.cache->values[(uint16_t)tag / 2] = value;
}

static bool lengthen_shadow(gflops_task *task, uint32_t least)
{
    gflops_shadow *shadow = &task->shadow;
    gflops_shadow_room *room = &task->shadow_room;
    if (least <= room->length)
        return true;
    if (!GFLOPS_GROW(shadow->stack_pointers, room->stack_pointers, least) ||
        !GFLOPS_GROW(shadow->doubled_paths, room->doubled_paths, least) ||
        !GFLOPS_GROW(shadow->overflow_guards, room->overflow_guards, least))
        return false;
    if (room->length > 0)
        shadow->overflow_guards[room->length - 1] = 0;
    room->length = (uint32_t)(room->stack_pointers.bytes / sizeof *shadow->stack_pointers);
    if (room->length > room->overflow_guards.bytes / sizeof *shadow->overflow_guards)
        room->length = (uint32_t)(room->overflow_guards.bytes / sizeof *shadow->overflow_guards);
    shadow->overflow_guards[room->length - 1] = 1U << 31;
    return true;
}

/* Without memory, the calls so far are given up. */
static void make_room_for_call(gflops_task *task)
{
    if (lengthen_shadow(task, task->cpu.shadow_top + 2))
        return;
    gflops_paths_reset(task);
    gflops_program->cut_paths();
}

/* Gives a task the paths on the stack of another, or its own, in a tree that may differ. */
static void copy_paths(gflops_task *task, gflops_path_tree *to, const gflops_task *source)
{
    static atomic_uint rounds;

    uint32_t round = ++rounds;
    for (uint32_t i = 0; i <= source->cpu.shadow_top; i++) {
        uint32_t number = source->shadow.doubled_paths[i] / 2;
        uint32_t copy = gflops_path_tree_copy(to, source->shadow_room.tree, number, round);
        if (number && !copy)
            gflops_program->cut_paths();
        task->shadow.doubled_paths[i] = 2 * copy;
    }
}

/* Keeps only the paths on the stack. The others find their slots again if they come back. */
static void clear_out(gflops_task *task)
{
    gflops_shadow_room *room = &task->shadow_room;
    gflops_path_tree *full = room->tree;
    if (full->count < PATHS_PER_TREE + 2 * task->cpu.shadow_top ||
        !gflops_path_tree_renew(&room->spare_tree))
        return;
    copy_paths(task, room->spare_tree, task);
    room->tree = room->spare_tree;
    room->tree->count_for_order = full->count_for_order;
    room->spare_tree = full;
    memset(task->shadow.cache->negated_tags, 0, sizeof task->shadow.cache->negated_tags);
}

bool gflops_paths_learn_call(gflops_task *task, uintptr_t site, uint32_t module)
{
    uint32_t searched = current_path(task);
    make_room_for_call(task);
    clear_out(task);
    gflops_path call = {site, module, .caller = current_path(task)};
    uint32_t number =
        gflops_path_tree_extend(task->shadow_room.tree, call, slots_taken > SLOTS_FOR_RECURSION);
    if (!number)
        gflops_program->cut_paths();
    remember(task, gflops_paths_call_key(site, module), 2 * (number ?: call.caller));
    return call.caller == searched;
}

/* From the outside in, since a slot names its caller's. */
static uint32_t slot_of(gflops_path *paths, uint32_t number)
{
    while (number && !paths[number].slot) {
        gflops_path *outermost = &paths[number];
        while (outermost->caller && !paths[outermost->caller].slot)
            outermost = &paths[outermost->caller];
        gflops_slot slot = {outermost->site, outermost->module, paths[outermost->caller].slot,
                            .divisor = 1};
        if (!(outermost->slot = gflops_slot_get(slot, gflops_slots->items)))
            break;
    }
    return paths[number].slot;
}

bool gflops_paths_apply_to(uint32_t number)
{
    const gflops_slot *slot = &gflops_slots->slots[number];
    for (uint32_t i = 0; gflops_follows_calls() && i < slot->item_count; i++) {
        gflops_kind kind = gflops_slots->items[slot->first_item + i].kind;
        bool is_metric_of_flop = kind >= gflops_kind_of_metric(GFLOPS_METRIC_instructions) &&
                                 kind <= gflops_kind_of_metric(GFLOPS_METRIC_subnormal_flop);
        if (gflops_kind_is_lanes(kind) || is_metric_of_flop)
            return true;
    }
    return false;
}

static uint32_t copy_of(const gflops_task *task, uint32_t slot)
{
    gflops_path *paths = task->shadow_room.tree->paths;
    bool is_full = gflops_slots_are_short() || slots_taken > SLOTS_FOR_PATHS;
    if (is_full || paths[current_path(task)].is_cut)
        gflops_program->cut_paths();
    if (is_full)
        return slot;
    uint32_t before = gflops_slots->slot_count;
    gflops_slot model = gflops_slots->slots[slot];
    model.caller = slot_of(paths, current_path(task));
    uint32_t copy = gflops_slot_get(model, gflops_slots->items + model.first_item);
    slots_taken += gflops_slots->slot_count - before;
    return copy;
}

void gflops_paths_learn_slot(gflops_task *task, uint32_t slot, bool is_amount)
{
    remember(task, gflops_paths_slot_key(slot, is_amount), copy_of(task, slot));
}

int64_t *gflops_paths_counter(gflops_task *task, uint32_t slot)
{
    gflops_work_marks_set(&task->marks, slot);
    return &task->counters[gflops_paths_apply_to(slot) ? copy_of(task, slot) : slot];
}

bool gflops_paths_prepare(gflops_task *task)
{
    gflops_shadow_room *room = &task->shadow_room;
    return GFLOPS_GROW(task->shadow.cache, room->cache, 1) && lengthen_shadow(task, 2) &&
           ((room->tree && room->tree->count > 0) || gflops_path_tree_renew(&room->tree));
}

void gflops_paths_reset(gflops_task *task)
{
    task->cpu.shadow_top = 0;
    task->shadow.stack_pointers[0] = UINTPTR_MAX;
    task->shadow.doubled_paths[0] = 0;
}

void gflops_paths_inherit(gflops_task *child, const gflops_task *parent)
{
    if (!lengthen_shadow(child, parent->cpu.shadow_top + 1))
        return;
    child->cpu.shadow_top = parent->cpu.shadow_top;
    memcpy(child->shadow.stack_pointers, parent->shadow.stack_pointers,
           (parent->cpu.shadow_top + 1) * sizeof(uintptr_t));
    copy_paths(child, child->shadow_room.tree, parent);
}

void gflops_paths_unwind(gflops_task *task, uintptr_t sp)
{
    while (task->shadow.stack_pointers[task->cpu.shadow_top] < sp)
        task->cpu.shadow_top--;
}

void gflops_paths_expect_return(gflops_task *task, uintptr_t sp)
{
    make_room_for_call(task);
    uint32_t current = task->shadow.doubled_paths[task->cpu.shadow_top];
    task->cpu.shadow_top++;
    task->shadow.stack_pointers[task->cpu.shadow_top] = sp;
    task->shadow.doubled_paths[task->cpu.shadow_top] = current;
}

/* No return address is at an odd place. Such an entry says that the calls above it may have been
 * made natively, and it moves outwards as they return. */
static void mark_unseen(gflops_task *task, uintptr_t sp)
{
    gflops_paths_unwind(task, sp + 2);
    gflops_paths_expect_return(task, sp + 1);
}

void gflops_paths_resume(gflops_task *task, uintptr_t sp)
{
    mark_unseen(task, sp - sizeof(uintptr_t));
}

/* A function may move its return address, as libffi's call does. */
static bool returns_from_top(const gflops_task *task, uintptr_t target)
{
    uintptr_t site = task->shadow_room.tree->paths[current_path(task)].site;
    return site && target > site && target - site <= GFLOPS_ARCH_INSTRUCTION_BYTES;
}

void gflops_paths_fix(gflops_task *task)
{
    uintptr_t target = gflops_backend_return_address(task);
    uintptr_t sp = gflops_backend_return_place(&task->cpu.registers);
    uintptr_t *calls = task->shadow.stack_pointers;
    bool may_be_unseen = false;
    uint32_t below = task->cpu.shadow_top;
    for (; calls[below] < sp; below--)
        may_be_unseen |= calls[below] % 2;
    /* On aarch64, swapcontext makes a call without moving sp, and that call never returns. */
    while (below > 0 && calls[below - 1] == calls[below])
        below--;

    if (may_be_unseen) {
        mark_unseen(task, sp);
        gflops_paths_expect_return(task, sp);
    } else if (calls[below] == sp) {
        task->cpu.shadow_top = below;
    } else if (returns_from_top(task, target)) {
        calls[task->cpu.shadow_top] = sp;
    } else {
        /* The program has changed stacks, and the path on this one is not known. */
        gflops_program->cut_paths();
        task->cpu.shadow_top = below;
        gflops_paths_expect_return(task, sp);
    }
}
