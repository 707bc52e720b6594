#include "lib/runtime/state/thread.h"

#include "lib/base/clock.h"
#include "lib/runtime/state/interrupt.h"

#include <stdlib.h>

#define FIRST_CAPACITY 8
/* A frame's serial is its thread's number above this bit, and a count below. */
#define SERIAL_BITS 48

_Atomic bool gflops_lacks_macros;
atomic_uint gflops_refusals;
gflops_foreign_hooks gflops_foreign;

__thread gflops_local gflops_here;
struct gflops_world gflops_world;

static struct {
    GFLOPS_CACHE_ALIGNED gflops_lock lock;
    gflops_thread *held;
    gflops_thread *ended; /* the last to end first */
    unsigned rows;        /* numbers given out, the main thread's aside */
} registry;

void gflops_world_lock(void)
{
    gflops_lock_take(&registry.lock);
}

bool gflops_world_try_lock(void)
{
    return gflops_lock_try(&registry.lock);
}

bool gflops_world_is_mine(void)
{
    return atomic_load_explicit(&registry.lock.holder, memory_order_relaxed) == gflops_lock_self();
}

void gflops_world_hold(gflops_thread *thread)
{
    if (thread->held)
        return;
    if (!gflops_lock_try(&thread->lock)) {
        thread->wanted = true;
        gflops_lock_wait(&thread->lock, true);
        thread->wanted = false;
    }
    thread->held = true;
    thread->next_held = registry.held;
    registry.held = thread;
}

void gflops_thread_give_way(gflops_thread *self)
{
    if (!self->in_handler && gflops_lock_spin_until_clear(&self->wanted))
        return;
    gflops_world_lock();
    gflops_interrupt_review(self);
    gflops_world_unlock();
}

void gflops_world_hold_all(void)
{
    GFLOPS_EACH_THREAD (thread)
        gflops_world_hold(thread);
}

void gflops_world_release_all(void)
{
    while (registry.held) {
        gflops_thread *thread = registry.held;
        registry.held = thread->next_held;
        thread->held = false;
        gflops_lock_release(&thread->lock);
    }
}

void gflops_world_unlock(void)
{
    gflops_world_release_all();
    gflops_lock_release(&registry.lock);
}

void gflops_world_abandon(void)
{
    memset(&registry, 0, sizeof registry);
    gflops_lock_tid = 0;
    gflops_world.living = gflops_world.main = NULL;
    gflops_world.living_count = gflops_world.engaged_count = gflops_world.unwrapped_count = 0;
    gflops_world.spans = 0;
    gflops_world.rows_shared = false;
    gflops_world.tracing = false;
    gflops_world.forks++;
    gflops_world.publishes = false;
    gflops_world.cookie = gflops_world.process_rows = 0;
    gflops_world.removals = 0;
    gflops_world.retired = (gflops_work){0};
}

static gflops_thread *create(unsigned number)
{
    gflops_thread *thread = gflops_allocate_aligned(sizeof *thread);
    if (!thread)
        return NULL;
    thread->number = number;
    thread->serial = (uint64_t)number << SERIAL_BITS;
    thread->capacity = FIRST_CAPACITY;
    thread->frames = gflops_allocate_aligned(FIRST_CAPACITY * sizeof *thread->frames);
    thread->top = thread->frames;
    if (thread->frames && gflops_record_get(thread, &gflops_root))
        return thread;
    gflops_free_aligned(thread->frames);
    gflops_free_aligned(thread);
    return NULL;
}

static bool has_figures(const gflops_thread *thread)
{
    return thread->records.count > 1 ||
           gflops_record_has_counts(gflops_record_find(thread, &gflops_root));
}

static gflops_thread *reuse(void)
{
    gflops_thread *thread = registry.ended;
    if (!thread)
        return NULL;
    if (has_figures(thread)) {
        if (registry.rows < GFLOPS_MAX_THREAD_ROWS)
            return NULL;
        gflops_world.rows_shared = true;
    }
    registry.ended = thread->next;
    return thread;
}

gflops_thread *gflops_thread_add(gflops_thread *creator, bool is_main)
{
    gflops_thread *thread = is_main ? create(0) : reuse();
    if (!thread && !is_main && (thread = create(registry.rows + 1)))
        registry.rows++;
    if (!thread)
        return NULL;

    gflops_world_hold(thread);
    gflops_records_pass_on(thread);
    thread->counters = NULL;
    thread->tid = thread->pid = 0;
    thread->width = 1;
    thread->creator = creator;
    thread->frames[0].record = gflops_record_find(thread, &gflops_root);
    thread->cursor = (gflops_cursor){0};
    thread->rewound = (gflops_work){0};
    thread->result = (gflops_counts){.source = GFLOPS_SOURCE_MACROS};
    thread->orphan = thread->started_threads = false;
    if (creator)
        creator->started_threads = true;
    thread->dropped = thread->helped = thread->untraced_serial = thread->last_span = 0;
    thread->settled_at = thread->started_at = gflops_clock_ticks();

    thread->next = gflops_world.living;
    gflops_world.living = thread;
    gflops_world.living_count++;
    if (is_main)
        gflops_world.main = thread;
    return thread;
}

void gflops_thread_remove(gflops_thread *thread)
{
    gflops_thread_set_engaged(thread, false);
    gflops_world.removals++;
    __sync_synchronize();
    gflops_work_add(&gflops_world.retired, &thread->cursor.work);
    thread->counters = NULL;
    thread->depth = 0;
    thread->top = thread->frames;
    thread->lead = NULL;
    thread->anchored = false;
    thread->outlived = thread->cut.node = NULL;
    gflops_free_aligned(thread->log.intervals);
    gflops_free_aligned(thread->taken.intervals);
    thread->log = thread->taken = (gflops_log){0};
    free(thread->foreign_thread);
    thread->foreign_thread = NULL;
    gflops_world.unwrapped_count -= thread->unwrapped;
    thread->unwrapped = false;

    for (gflops_thread **link = &gflops_world.living; *link;) {
        if ((*link)->creator == thread) {
            (*link)->creator = thread->creator;
            (*link)->orphan = true;
        }
        if (*link == thread)
            *link = thread->next;
        else
            link = &(*link)->next;
    }
    gflops_world.living_count--;
    gflops_world.removals++;

    if (thread == gflops_world.main) {
        gflops_world.main = NULL;
    } else {
        thread->next = registry.ended;
        registry.ended = thread;
    }
}

gflops_thread *gflops_thread_of_unregistered(pid_t tid)
{
    gflops_thread *thread = registry.ended;
    while (thread && thread->tid != tid)
        thread = thread->next;
    if (!thread && (thread = gflops_thread_add(NULL, false))) {
        thread->tid = tid;
        gflops_thread_remove(thread);
    }
    if (thread)
        thread->creator = NULL;
    return thread;
}

gflops_thread *gflops_thread_of_process(pid_t pid)
{
    gflops_thread *row = gflops_thread_add(NULL, false);
    if (!row)
        return NULL;
    row->tid = row->pid = pid;
    gflops_thread_remove(row);
    registry.ended = row->next;
    gflops_world.process_rows++;
    return row;
}

void gflops_thread_end_process(gflops_thread *row)
{
    row->next = registry.ended;
    registry.ended = row;
    gflops_world.process_rows--;
}

void gflops_thread_set_engaged(gflops_thread *thread, bool engaged)
{
    if (thread->engaged == engaged)
        return;
    thread->engaged = engaged;
    if (engaged)
        gflops_world.engaged_count++;
    else
        gflops_world.engaged_count--;
}

static bool reserve_log(gflops_log *log)
{
    if (!log->intervals)
        log->intervals = gflops_allocate_aligned(GFLOPS_LOG_LENGTH * sizeof *log->intervals);
    return log->intervals != NULL;
}

bool gflops_thread_nests_under(const gflops_thread *thread, const gflops_thread *lead)
{
    while (thread && thread != lead)
        thread = thread->lead;
    return thread != NULL;
}

bool gflops_thread_reserve(gflops_thread *thread)
{
    if (!reserve_log(&thread->log) || !reserve_log(&thread->taken))
        return false;
    if (thread->depth + 1 < thread->capacity)
        return true;

    gflops_frame *old = thread->frames;
    gflops_frame *frames = gflops_allocate_aligned(2 * thread->capacity * sizeof *frames);
    if (!frames)
        return false;
    thread->frames = memcpy(frames, old, thread->capacity * sizeof *frames);
    thread->top = frames + thread->depth;
    thread->capacity *= 2;
    gflops_free_aligned(old);
    return true;
}
