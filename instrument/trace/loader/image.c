#include "instrument/trace/loader/image.h"

#include "instrument/trace/actions.h"
#include "instrument/trace/backend.h"
#include "instrument/trace/dispatch.h"
#include "instrument/trace/loader/intercept.h"
#include "instrument/trace/signals.h"
#include "instrument/trace/traffic/hierarchy.h"

#include <sys/mman.h>
#include <time.h>

/* How long a loop that is counted as it ends may keep its count to itself. */
#define SETTLE_NANOSECONDS 50000000

struct gflops_own gflops_own;

static gflops_placed_image forked;

static void doubt(unsigned doubts)
{
    gflops_own.image->doubts |= doubts;
}

static void cut_paths(void)
{
    gflops_own.image->paths_cut = true;
}

static void name_profile(char *path)
{
    gflops_own.image->has_library = true;
    path = gflops_append_text(gflops_append_text(path, gflops_own.tape->folder), "/");
    gflops_append_text(gflops_append_number(path, gflops_own.offset), ".json");
}

static void add_module(uint32_t number, const char *path, uint64_t inode, uintptr_t base)
{
    gflops_module *module = &gflops_own.image->modules[number];
    *module = (gflops_module){base, inode, ""};
    for (size_t i = 0; path[i] && i + 1 < sizeof module->path; i++)
        module->path[i] = path[i];
    gflops_own.image->module_count = number + 1;
}

static void take_seat(gflops_task *task)
{
    gflops_image *image = gflops_own.image;
    if (task->number >= GFLOPS_MAX_SEATS) {
        gflops_own.tape->unplaced++;
        return;
    }
    gflops_seat *seat = &image->seats[task->number];
    if (!seat->counters) {
        uint64_t piece = gflops_tape_take(gflops_own.tape, sizeof task->counters);
        if (!gflops_tape_map(gflops_own.tape, piece, sizeof task->counters, task->counters))
            return;
        seat->counters = piece;
    }
    seat->tid = task->tid;
    seat->threads++;
    task->translating = &seat->translating;
    for (uint32_t count = image->seat_count; count <= task->number;)
        atomic_compare_exchange_weak(&image->seat_count, &count, task->number + 1);
}

static void start_thread(gflops_task *task)
{
    take_seat(task);
    task->timer = task->apart ? -1 : gflops_signal_poke_regularly(task, SETTLE_NANOSECONDS);
}

static void end_thread(gflops_task *task)
{
    if (task->timer >= 0)
        GFLOPS_SYSCALL(timer_delete, task->timer);
    bool is_last = !task->apart;
    GFLOPS_EACH_TASK (other)
        is_last &= other == task || gflops_task_state_of(other) == GFLOPS_TASK_ENDED;
    if (is_last)
        gflops_image_end(GFLOPS_IMAGE_EXITED);
}

void gflops_image_end(gflops_image_state state)
{
    gflops_own.image->ended = gflops_kernel_clock(CLOCK_MONOTONIC);
    gflops_own.image->state = state;
}

/* The child's code names the same slots. The parent makes the copy, since its own image may be gone
 * by the time the child runs. */
static void before_fork(void)
{
    const gflops_image *from = gflops_own.image;
    forked = gflops_tape_add_image(gflops_own.tape, gflops_own.offset);
    bool placed = forked.image != NULL;
    gflops_image *to = placed ? forked.image : gflops_kernel_map(sizeof *to);
    if (!(forked.image = to))
        return;

    memcpy(to->program, from->program,
           offsetof(gflops_image, module_count) - offsetof(gflops_image, program));
    to->module_count = from->module_count;
    memcpy(to->modules, from->modules, from->module_count * sizeof *from->modules);
    to->slots.slot_count = from->slots.slot_count;
    to->slots.item_count = from->slots.item_count;
    memcpy(to->slots.slots, from->slots.slots, from->slots.slot_count * sizeof(gflops_slot));
    memcpy(to->slots.items, from->slots.items, from->slots.item_count * sizeof(gflops_item));
    if (placed)
        gflops_tape_publish(gflops_own.tape, forked);
}

static void begin(void)
{
    gflops_own.image->pid = (pid_t)GFLOPS_SYSCALL(getpid);
    gflops_own.image->started = gflops_kernel_clock(CLOCK_MONOTONIC);
    gflops_own.image->state = GFLOPS_IMAGE_RUNNING;
}

static void become_child(void)
{
    GFLOPS_EACH_TASK (task) {
        task->translating = NULL;
        GFLOPS_SYSCALL(mmap, task->counters, sizeof task->counters + sizeof task->counters_read,
                       PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
    }
    /* With no memory for an image of its own, it must not write to its parent's. */
    if (!forked.image) {
        gflops_tracing = false;
        return;
    }
    gflops_kernel_unmap(gflops_own.image, sizeof *gflops_own.image);
    gflops_own.image = forked.image;
    gflops_own.offset = forked.offset;
    gflops_slots_start(&forked.image->slots);
    begin();
}

static void after_fork(long result)
{
    if (result == 0) {
        become_child();
    } else if (forked.image) {
        if (result < 0)
            forked.image->state = GFLOPS_IMAGE_VOID;
        else if (forked.image->state == GFLOPS_IMAGE_COMING)
            forked.image->pid = (pid_t)result;
        gflops_kernel_unmap(forked.image, sizeof *forked.image);
    }
}

static gflops_program_hooks hooks = {
    .intercept = gflops_intercept,
    .start_thread = start_thread,
    .end_thread = end_thread,
    .doubt = doubt,
    .cut_paths = cut_paths,
    .name_profile = name_profile,
    .add_module = add_module,
    .before_fork = before_fork,
    .after_fork = after_fork,
};

gflops_task *gflops_image_start(void)
{
    gflops_image *image = gflops_own.image;
    hooks.counts_bytes = gflops_own.tape->counts_bytes;
    hooks.follows_calls = gflops_own.tape->follows_calls;
    gflops_program = &hooks;
    gflops_hierarchy_choose(&gflops_own.tape->caches);
    image->module_count = 1;
    gflops_dispatch_bounds(&image->tracer_start, &image->tracer_end);
    image->code_cache = (uintptr_t)&gflops_zones;

    gflops_task *task = NULL;
    if (gflops_backend_start() != 0 || gflops_code_start() != 0 ||
        !gflops_slots_start(&image->slots) ||
        !(task = gflops_task_add((pid_t)GFLOPS_SYSCALL(gettid))) || !gflops_task_bind(task))
        return NULL;
    gflops_actions_expect_pokes();
    gflops_task_set_state(task, GFLOPS_TASK_IN_TRACER);
    gflops_tracing = true;
    start_thread(task);
    begin();
    return task;
}
