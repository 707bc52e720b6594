#include "lib/runtime/children/macros.h"

#include "lib/base/clock.h"
#include "lib/base/guest.h"
#include "lib/base/system/gpu.h"
#include "lib/base/system/proc.h"
#include "lib/runtime/children/process_table.h"
#include "lib/runtime/state/thread.h"

#include <unistd.h>

#define TRIES 8
#define MAX_THREADS 100000

void gflops_macros_announce(gflops_descendant *slot)
{
    if (!gflops_world.cookie)
        gflops_world.cookie = gflops_clock_ticks() | 1;
    slot->world = 0;
    for (unsigned word = 0; word < GFLOPS_WORDS; word++)
        gflops_words(&slot->earlier)[word] = slot->macros[word];
    slot->region = GFLOPS_SHARED_OUTSIDE;
    slot->cookie = gflops_world.cookie;
    slot->world = (uintptr_t)&gflops_world;
}

/* A pid of 0 is this process. */
GFLOPS_READS_RUNNING_THREAD static bool peek(pid_t pid, const void *from, void *to, size_t size)
{
    if (pid)
        return gflops_proc_peek(pid, (uintptr_t)from, to, size) == size;
    for (size_t i = 0; i < size; i++)
        ((char *)to)[i] = ((const volatile char *)from)[i];
    return true;
}

/* Another thread's counters are unmapped when it ends, so only the kernel can read them safely. */
static bool peek_counters(pid_t pid, const gflops_live *counters, gflops_work *work)
{
    if (!pid && counters != &gflops_tls_block)
        pid = getpid();
    return peek(pid, &counters->work, work, sizeof *work);
}

/* Nothing that is read before or after this is read across it. */
static bool peek_removals(pid_t pid, const struct gflops_world *world, unsigned *removals)
{
    __sync_synchronize();
    bool is_known = peek(pid, &world->removals, removals, sizeof *removals);
    __sync_synchronize();
    return is_known;
}

static bool sum_threads(pid_t pid, const gflops_descendant *slot, const struct gflops_world *world,
                        gflops_work *sum, uint32_t *workers)
{
    struct gflops_world copy;
    unsigned before, after;
    if (!peek_removals(pid, world, &before) || before % 2 ||
        !peek(pid, world, &copy, sizeof copy) || copy.cookie != slot->cookie)
        return false;
    *sum = copy.retired;
    *workers = 0;

    gflops_thread thread = {.next = copy.living};
    for (unsigned i = 0; thread.next; i++) {
        gflops_work work = {0};
        if (i == MAX_THREADS ||
            !peek(pid, thread.next, &thread, offsetof(gflops_thread, engaged)) ||
            (thread.counters && !peek_counters(pid, thread.counters, &work)))
            return false;
        gflops_work_add(sum, &work);
        *workers += gflops_work_sum(&work) != 0;
    }
    return peek_removals(pid, world, &after) && after == before;
}

static void raise_total(gflops_descendant *slot, const gflops_work *total, uint32_t workers)
{
    bool worked = false;
    for (unsigned word = 0; word < GFLOPS_WORDS; word++) {
        uint64_t count = gflops_words(total)[word] + gflops_words(&slot->earlier)[word];
        for (uint64_t known = slot->macros[word]; known < count; worked = true)
            atomic_compare_exchange_weak(&slot->macros[word], &known, count);
    }
    if (!worked)
        return;
    gflops_descendant_note_threads(slot, workers);
    slot->worked_at = gflops_clock_ticks();
    slot->changed = true;
}

bool gflops_macros_read(gflops_descendant *slot, pid_t pid)
{
    for (int i = 0; i < TRIES; i++) {
        const struct gflops_world *world = (const struct gflops_world *)(uintptr_t)slot->world;
        uint64_t cookie = slot->cookie;
        gflops_work total;
        uint32_t workers;
        if (!world)
            return true;
        if (sum_threads(pid, slot, world, &total, &workers) && slot->world &&
            slot->cookie == cookie) {
            raise_total(slot, &total, workers);
            return true;
        }
    }
    return false;
}

/* A child of vfork has its parent's memory. */
static bool has_slots(void)
{
    return !gflops_guest_confined && gflops_family.uplink_count > 0 &&
           getpid() == gflops_family.pid;
}

void gflops_macros_finish(bool exits)
{
    if (!has_slots())
        return;
    bool used_gpu = gflops_gpu_look(&(gflops_gpu_watch){0}, 0, true);
    GFLOPS_EACH_UPLINK (link) {
        if (used_gpu)
            link->table->used_gpu = true;
        if (!gflops_macros_read(link->slot, 0))
            continue;
        link->slot->world = 0;
        if (exits && !link->slot->traced)
            link->slot->ended = true;
    }
}

void gflops_macros_reopen(void)
{
    if (has_slots())
        GFLOPS_EACH_UPLINK (link)
            link->slot->world = (uintptr_t)&gflops_world;
}

GFLOPS_READS_RUNNING_THREAD void gflops_macros_note_threads(void)
{
    uint32_t workers = 0;
    GFLOPS_EACH_THREAD (thread)
        workers += thread->counters && gflops_live_sum(thread->counters) != 0;
    GFLOPS_EACH_UPLINK (link)
        gflops_descendant_note_threads(link->slot, workers);
}
