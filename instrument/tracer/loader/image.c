#include "instrument/tracer/loader/image.h"

#include "instrument/tracer/cache/hierarchy.h"
#include "instrument/tracer/core/backend.h"
#include "instrument/tracer/dispatch/sample.h"
#include "instrument/tracer/dispatch/signals.h"
#include "instrument/tracer/linux/actions.h"
#include "instrument/tracer/loader/intercept.h"
#include "instrument/tracer/python/lines.h"

#include <sys/mman.h>
#include <time.h>

/* How long a loop that is counted as it ends may keep its count to itself. */
#define SETTLE_NANOSECONDS 50000000

struct gflops_own gflops_own;

static gflops_placed_image forked;

static struct {
    gflops_extent thread_record_extent, module_extent;
    GFLOPS_SPARSE gflops_thread_record thread_records[GFLOPS_MAX_THREAD_RECORDS];
    GFLOPS_SPARSE gflops_module modules[GFLOPS_MAX_MODULES];
} * tables;

static void note_undercount(unsigned undercounts)
{
    gflops_own.image->undercounts |= undercounts;
}

static void cut_paths(void)
{
    gflops_own.image->paths_cut = true;
}

static void name_profile(char *path)
{
    gflops_own.image->has_library = true;
    path = gflops_append_text(gflops_append_text(path, gflops_own.shared_counters->folder), "/");
    gflops_append_text(gflops_append_number(path, gflops_own.offset), ".json");
}

static void share(void *array, gflops_pieces *pieces, size_t from, size_t to)
{
    gflops_shared_counters_extend(gflops_own.shared_counters, pieces, from, to,
                                  (char *)array + from);
}

static bool add_module(uint32_t number, const char *path, uint64_t inode, uintptr_t base,
                       uintptr_t start, uintptr_t end)
{
    if (!GFLOPS_GROW(tables->modules, tables->module_extent, number + 1))
        return false;
    gflops_module *module = &tables->modules[number];
    *module = (gflops_module){base, start, end, inode, ""};
    for (size_t i = 0; path[i] && i + 1 < sizeof module->path; i++)
        module->path[i] = path[i];
    gflops_own.image->module_count = number + 1;
    return true;
}

static bool place_task(gflops_task *task)
{
    if (!GFLOPS_GROW(tables->thread_records, tables->thread_record_extent, task->number + 1))
        return false;
    task->extents[GFLOPS_TASK_COUNTERS].pieces = &tables->thread_records[task->number].counters;
    if (gflops_own.image->thread_record_count <= task->number)
        gflops_own.image->thread_record_count = task->number + 1;
    return true;
}

/* The child of a fork keeps its stack, and no timer. */
static void start_sampling(gflops_task *task)
{
    task->sample_timer = (gflops_sample_timer){
        .image = gflops_own.offset,
        .thread = task->number,
        .tid = task->tid,
        .stack_top = task->sample_timer.stack_top ?: gflops_sp(&task->cpu.registers),
    };
    if (!task->is_other_process && task->signal_stack.installed)
        gflops_sample_timer_start(&task->sample_timer);
}

static void start_thread(gflops_task *task)
{
    tables->thread_records[task->number].threads++;
    gflops_signal_stack_install(&task->signal_stack);
    task->timer =
        task->is_other_process ? -1 : gflops_signal_interrupt_regularly(task, SETTLE_NANOSECONDS);
    start_sampling(task);
}

static void stop_timer(gflops_task *task)
{
    int timer = __atomic_exchange_n(&task->timer, -1, __ATOMIC_RELAXED);
    if (timer >= 0)
        GFLOPS_SYSCALL(timer_delete, timer);
}

static void stop_signals(void)
{
    gflops_sample_cancel_all();
    GFLOPS_EACH_TASK (task)
        if (gflops_task_state_of(task) != GFLOPS_TASK_ENDED)
            stop_timer(task);
}

static void end_thread(gflops_task *task)
{
    stop_timer(task);
    if (gflops_python_module)
        gflops_python_end_thread(task);
    gflops_sample_timer_end(&task->sample_timer);
    bool is_last = !task->is_other_process;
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

/* An array that the child of a fork has a copy of, since its code names the same slots. */
typedef struct inherited {
    void *array;
    gflops_extent *extent;
    size_t used;
    gflops_pieces *pieces; /* the child's */
} inherited;

static bool each_inherited(bool (*visit)(const inherited *))
{
    gflops_slot_table *t = gflops_slots;
    gflops_image *to = forked.image;
    const inherited all[] = {
        {t->slots, &t->slot_extent, t->slot_count * sizeof *t->slots, &to->slots.slots},
        {t->items, &t->item_extent, t->item_count * sizeof *t->items, &to->slots.items},
        {tables->modules, &tables->module_extent, to->module_count * sizeof *tables->modules,
         &to->modules},
    };
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        if (!visit(&all[i]))
            return false;
    return true;
}

static bool copy_for_child(const inherited *a)
{
    void *copy = gflops_shared_counters_extend(gflops_own.shared_counters, a->pieces, 0,
                                               a->extent->bytes, NULL);
    if (!copy)
        return false;
    memcpy(copy, a->array, a->used);
    gflops_kernel_unmap(copy, a->extent->bytes);
    return true;
}

static bool adopt_copy(const inherited *a)
{
    a->extent->pieces = a->pieces;
    return gflops_shared_counters_map(gflops_own.shared_counters, a->pieces->offsets[0],
                                      a->extent->bytes, a->array);
}

/* The parent makes the copy, since its own image may be gone by the time the child runs. */
static void before_fork(void)
{
    const gflops_image *from = gflops_own.image;
    forked = gflops_shared_counters_add_image(gflops_own.shared_counters, gflops_own.offset);
    gflops_image *to = forked.image;
    if (!to)
        return;

    memcpy(to->program, from->program,
           offsetof(gflops_image, module_count) - offsetof(gflops_image, program));
    to->module_count = from->module_count;
    to->slots.count = gflops_slots->slot_count;
    if (each_inherited(copy_for_child)) {
        gflops_shared_counters_publish(gflops_own.shared_counters, forked);
    } else {
        gflops_kernel_unmap(to, sizeof *to);
        forked.image = NULL;
    }
}

static void begin(void)
{
    gflops_own.image->pid = (pid_t)GFLOPS_SYSCALL(getpid);
    gflops_own.image->started = gflops_kernel_clock(CLOCK_MONOTONIC);
    gflops_own.image->state = GFLOPS_IMAGE_RUNNING;
    if (gflops_own.shared_counters->follows_python)
        gflops_python_start(&gflops_own.image->python);
}

static void become_child(void)
{
    gflops_task *survivor = (gflops_task *)gflops_backend_bound();
    survivor->sample_timer.id_plus_1 = 0;
    GFLOPS_EACH_TASK (task) {
        gflops_sparse_empty(task->counters, &task->extents[GFLOPS_TASK_COUNTERS]);
        gflops_sparse_empty(task->counters_read, &task->read_extent);
    }
    gflops_sparse_empty(tables->thread_records, &tables->thread_record_extent);
    if (forked.image) {
        gflops_kernel_unmap(gflops_own.image, sizeof *gflops_own.image);
        gflops_own.image = forked.image;
        gflops_own.offset = forked.offset;
        gflops_slots->shared = &forked.image->slots;
        tables->thread_record_extent.pieces = &forked.image->thread_records;
        begin();
    }
    /* With no memory for arrays of its own, it must not write to its parent's. */
    if (!forked.image || !each_inherited(adopt_copy) || !gflops_task_arrays_catch_up(survivor)) {
        gflops_own.shared_counters->unplaced++;
        gflops_tracing = gflops_simulating = false;
        gflops_python_module = 0;
        survivor->active_countdowns.count = 0;
    }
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
    .note_undercount = note_undercount,
    .cut_paths = cut_paths,
    .name_profile = name_profile,
    .share = share,
    .place_task = place_task,
    .add_module = add_module,
    .stop_signals = stop_signals,
    .before_fork = before_fork,
    .after_fork = after_fork,
};

gflops_task *gflops_image_start(void)
{
    gflops_image *image = gflops_own.image;
    hooks.counts_bytes = gflops_own.shared_counters->counts_bytes;
    hooks.follows_calls = gflops_own.shared_counters->follows_calls;
    gflops_program = &hooks;
    gflops_publish_start(&gflops_own.shared_counters->directory, &image->ancestry);
    gflops_hierarchy_choose(&gflops_own.shared_counters->caches);
    const gflops_sample_plan plan = gflops_own.shared_counters->sample_plan;
    gflops_sampling_start(gflops_shared_counters_map(gflops_own.shared_counters,
                                                     gflops_own.shared_counters->sample_buffer,
                                                     gflops_sample_buffer_bytes(&plan), NULL),
                          &plan);

    if (!(tables = gflops_sparse_new(sizeof *tables, GFLOPS_ARCH_MAX_PAGE)))
        return NULL;
    tables->thread_record_extent.pieces = &image->thread_records;
    tables->module_extent.pieces = &image->modules;

    gflops_task *task = NULL;
    if (!add_module(0, "", 0, 0, 0, 0) || gflops_backend_start() != 0 || gflops_code_start() != 0 ||
        !gflops_slots_start(&image->slots) ||
        !(task = gflops_task_add((pid_t)GFLOPS_SYSCALL(gettid))) || !gflops_task_bind(task))
        return NULL;
    gflops_actions_expect_interrupts();
    gflops_task_set_state(task, GFLOPS_TASK_IN_TRACER);
    gflops_tracing = true;
    /* The program's stack will begin just below. */
    task->sample_timer.stack_top = (uintptr_t)__builtin_frame_address(0);
    begin();
    start_thread(task);
    return task;
}
