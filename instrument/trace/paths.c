#include "instrument/trace/paths.h"

#include "instrument/trace/program.h"

#define MAX_PATHS (1U << 22)
#define BUCKETS (1U << 18)
#define MAX_DEPTH 1024

/* Path 0 is the empty one. Few paths lead to floating-point work, so only those get a slot. */
typedef struct path {
    uintptr_t site;
    uint32_t module;
    uint32_t caller, same_bucket;
    uint32_t slot;
    uint32_t depth;
} path;

static struct {
    uint32_t count;
    uint32_t buckets[BUCKETS];
    path paths[MAX_PATHS];
} * tree;

static uint64_t mix(uint64_t value)
{
    value = (value ^ value >> 31) * 0x9e3779b97f4a7c15;
    value = (value ^ value >> 29) * 0xbf58476d1ce4e5b9;
    return value ^ value >> 32;
}

uint64_t gflops_paths_call_key(uintptr_t site, uint32_t module)
{
    return mix(site ^ (uint64_t)module << 48) << 2;
}

uint64_t gflops_paths_slot_key(uint32_t slot, bool is_amount)
{
    return mix(slot) << 2 | (is_amount ? 2 : 1);
}

static uint32_t current_path(const gflops_task *task)
{
    return task->shadow.paths[task->cpu.shadow_top];
}

static void remember(gflops_task *task, uint64_t key, uint32_t value)
{
    uint64_t tag = key + current_path(task);
    task->shadow.negated_tags[(uint16_t)tag] = -tag;
    task->shadow.values[(uint16_t)tag] = value;
}

static uint32_t extend(uint32_t caller, uintptr_t site, uint32_t module)
{
    if (!tree && !(tree = gflops_kernel_map(sizeof *tree))) {
        gflops_program->cut_paths();
        return 0;
    }
    uint32_t *bucket = &tree->buckets[(gflops_paths_call_key(site, module) + caller) % BUCKETS];
    for (uint32_t known = *bucket; known; known = tree->paths[known].same_bucket)
        if (tree->paths[known].site == site && tree->paths[known].module == module &&
            tree->paths[known].caller == caller)
            return known;
    for (uint32_t outer = caller; outer; outer = tree->paths[outer].caller)
        if (tree->paths[outer].site == site && tree->paths[outer].module == module)
            return outer;

    if (tree->count + 1 == MAX_PATHS || tree->paths[caller].depth == MAX_DEPTH) {
        gflops_program->cut_paths();
        return caller;
    }
    tree->paths[++tree->count] =
        (path){site, module, caller, *bucket, .depth = tree->paths[caller].depth + 1};
    return *bucket = tree->count;
}

void gflops_paths_learn_call(gflops_task *task, uintptr_t site, uint32_t module)
{
    remember(task, gflops_paths_call_key(site, module), extend(current_path(task), site, module));
}

/* From the outside in, since a slot names its caller's. */
static uint32_t slot_of(uint32_t number)
{
    while (number && !tree->paths[number].slot) {
        path *outermost = &tree->paths[number];
        while (outermost->caller && !tree->paths[outermost->caller].slot)
            outermost = &tree->paths[outermost->caller];
        gflops_slot slot = {outermost->site, outermost->module, tree->paths[outermost->caller].slot,
                            .divisor = 1};
        outermost->slot = gflops_slot_get(slot, gflops_slots->items);
    }
    return number ? tree->paths[number].slot : 0;
}

bool gflops_paths_apply_to(uint32_t number)
{
    const gflops_slot *slot = &gflops_slots->slots[number];
    for (uint32_t i = 0; gflops_follows_calls() && i < slot->item_count; i++) {
        gflops_kind kind = gflops_slots->items[slot->first_item + i].kind;
        bool is_clue_of_flop = kind >= gflops_kind_of_clue(GFLOPS_CLUE_instructions) &&
                               kind <= gflops_kind_of_clue(GFLOPS_CLUE_subnormal_flop);
        if (gflops_kind_is_lanes(kind) || is_clue_of_flop)
            return true;
    }
    return false;
}

static uint32_t copy_of(const gflops_task *task, uint32_t slot)
{
    if (gflops_slots_are_short()) {
        gflops_program->cut_paths();
        return slot;
    }
    gflops_slot model = gflops_slots->slots[slot];
    model.caller = slot_of(current_path(task));
    return gflops_slot_get(model, gflops_slots->items + model.first_item);
}

void gflops_paths_learn_slot(gflops_task *task, uint32_t slot, bool is_amount)
{
    remember(task, gflops_paths_slot_key(slot, is_amount), copy_of(task, slot));
}

int64_t *gflops_paths_counter(gflops_task *task, uint32_t slot)
{
    return &task->counters[gflops_paths_apply_to(slot) ? copy_of(task, slot) : slot];
}

void gflops_paths_reset(gflops_task *task)
{
    task->cpu.shadow_top = 0;
    task->shadow.stack_pointers[0] = UINTPTR_MAX;
    task->shadow.paths[0] = 0;
}

void gflops_paths_inherit(gflops_task *child, const gflops_task *parent)
{
    child->cpu.shadow_top = parent->cpu.shadow_top;
    for (unsigned i = 0; i <= parent->cpu.shadow_top; i++) {
        child->shadow.stack_pointers[i] = parent->shadow.stack_pointers[i];
        child->shadow.paths[i] = parent->shadow.paths[i];
    }
}

void gflops_paths_unwind(gflops_task *task, uintptr_t sp)
{
    for (unsigned dropped = 0; task->shadow.stack_pointers[task->cpu.shadow_top] < sp; dropped++) {
        task->cpu.shadow_top--;
        /* The shadow is a ring, and a very deep stack has written over its outer calls. */
        if (dropped == GFLOPS_SHADOW_LENGTH) {
            gflops_paths_reset(task);
            gflops_program->cut_paths();
        }
    }
}

void gflops_paths_expect_return(gflops_task *task, uintptr_t sp)
{
    uint32_t current = current_path(task);
    task->cpu.shadow_top++;
    task->shadow.stack_pointers[task->cpu.shadow_top] = sp;
    task->shadow.paths[task->cpu.shadow_top] = current;
}

void gflops_paths_mend(gflops_task *task, uintptr_t sp)
{
    gflops_paths_unwind(task, sp);
    if (task->shadow.stack_pointers[task->cpu.shadow_top] == sp)
        return;
    /* The program has changed stacks, and the path on this one is not known. */
    gflops_program->cut_paths();
    gflops_paths_expect_return(task, sp);
}
