#include "tools/record/sampler/perf_events.h"

#include "lib/base/clock.h"
#include "lib/base/guest.h"
#include "tools/record/sampler/jit_watch.h"
#include "tools/record/sampler/perf_ring.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

/* A user may lock 516 KiB for each CPU, and then as much as ulimit -l says. */
#define LARGEST_RING_BYTES (4UL << 20)
#define SMALLEST_RING_BYTES (128UL << 10)
#define BYTES_OF_LARGE_RINGS (8UL << 20)
#define USUAL_RING_BYTES (512UL << 10)
/* Each sample takes the room for a whole stack. */
#define SAMPLES_PER_RING 32
#define MOST_STACK_BYTES (32UL << 10)
/* Lost samples pass for time in the kernel. */
#define TOLERABLE_LOSS 0.02

typedef struct perf_thread {
    pid_t tid;
    bool is_ours; /* libgflops's own */
    uint64_t since;
    gflops_time_part doing; /* on a core it is in the kernel, but for what samples show */
    int64_t nanoseconds[GFLOPS_TIME_PART_COUNT]; /* that have not been attributed */
} perf_thread;

struct gflops_perf_events {
    gflops_sampler sampler;
    gflops_perf_rings rings;
    /* Trees of address spaces and of threads, ordered by the id that each begins with. */
    void *processes, *threads;
    uint64_t records, lost;
    uint64_t read_until;
};

static bool open_rings(gflops_perf_rings *rings, uint64_t period, size_t bytes)
{
    struct perf_event_attr event = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof event,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = period,
        .sample_type =
            PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .sample_regs_user = GFLOPS_PERF_REGISTERS,
        .sample_stack_user = (uint32_t)MIN(bytes / SAMPLES_PER_RING, MOST_STACK_BYTES),
        .disabled = true,
        .inherit = true,
        .enable_on_exec = true,
        .exclude_kernel = true,
        .exclude_hv = true,
        .mmap = true,
        .mmap2 = true,
        .comm = true,
        .task = true,
        .context_switch = true,
        .sample_id_all = true,
        .use_clockid = true,
        .clockid = CLOCK_MONOTONIC,
    };
    return gflops_perf_rings_open(rings, &event, bytes);
}

gflops_perf_events *gflops_perf_events_open(gflops_attribution *attribution, unsigned hertz)
{
    gflops_perf_events made = {.sampler = gflops_sampler_make(attribution, hertz)};
    size_t bytes = LARGEST_RING_BYTES, cpus = (size_t)sysconf(_SC_NPROCESSORS_ONLN);
    while (bytes > USUAL_RING_BYTES && bytes * cpus > BYTES_OF_LARGE_RINGS)
        bytes /= 2;
    while (!open_rings(&made.rings, made.sampler.period, bytes))
        if (errno != ENOMEM || (bytes /= 2) < SMALLEST_RING_BYTES)
            return NULL;
    gflops_perf_events *events = malloc(sizeof *events);
    if (events)
        *events = made;
    else
        gflops_perf_rings_close(&made.rings);
    return events;
}

static void free_space(void *space)
{
    gflops_address_space_free(space);
    free(space);
}

void gflops_perf_events_close(gflops_perf_events *events)
{
    if (!events)
        return;
    tdestroy(events->processes, free_space);
    tdestroy(events->threads, free);
    gflops_perf_rings_close(&events->rings);
    gflops_sampler_free(&events->sampler);
    free(events);
}

static int compare_ids(const void *left, const void *right)
{
    pid_t a = *(const pid_t *)left, b = *(const pid_t *)right;
    return (a > b) - (a < b);
}

/* A new item is all zeros but its id. NULL when out of memory. */
static void *item_of(void **tree, uint32_t id, size_t size)
{
    void **found = tfind(&id, tree, compare_ids);
    if (found)
        return *found;
    pid_t *item = calloc(1, size);
    if (item)
        *item = (pid_t)id;
    if (item && tsearch(item, tree, compare_ids))
        return item;
    free(item);
    return NULL;
}

static gflops_address_space *space_of(gflops_perf_events *events, uint32_t pid)
{
    return item_of(&events->processes, pid, sizeof(gflops_address_space));
}

static void turn_to(perf_thread *thread, gflops_time_part doing, uint64_t time)
{
    if (thread->since && thread->since < time)
        thread->nanoseconds[thread->doing] += (int64_t)(time - thread->since);
    thread->since = time;
    thread->doing = doing;
}

static uint64_t take_rounds(gflops_perf_events *events, perf_thread *thread, gflops_time_part part)
{
    return gflops_sampler_take_rounds(&events->sampler, &thread->nanoseconds[part], UINT64_MAX);
}

static void add_unplaced(gflops_perf_events *events, perf_thread *thread)
{
    gflops_observation seen = {.time = thread->since};
    for (int part = 0; part < GFLOPS_TIME_PART_COUNT; part++)
        seen.rounds[part] = take_rounds(events, thread, part);
    if (!thread->is_ours)
        gflops_sampler_add(&events->sampler, &seen);
}

/* After the origin come the ABI, the registers, the room for the stack, and the length in use. */
static void take_sample(gflops_perf_events *events, perf_thread *thread,
                        const gflops_address_space *space, const uint64_t *words)
{
    static const uint8_t order[] = {GFLOPS_PERF_ORDER};

    gflops_thread_state where = {.space = space};
    gflops_observation seen = {.time = thread->since};
    if (*words++ == PERF_SAMPLE_REGS_ABI_64) {
        for (size_t i = 0; i < sizeof order; i++)
            *(order[i] < GFLOPS_DWARF_REGISTERS ? &where.registers[order[i]] : &where.pc) =
                *words++;
        uint64_t room = *words++;
        where.stack = (const char *)words;
        where.stack_start = where.registers[GFLOPS_DWARF_SP];
        where.stack_length = room ? words[room / sizeof *words] : 0;
        seen.where = &where;
    }
    thread->nanoseconds[GFLOPS_TIME_kernel] -= (int64_t)events->sampler.period;
    seen.rounds[GFLOPS_TIME_running] = 1;
    seen.rounds[GFLOPS_TIME_waiting_for_core] =
        take_rounds(events, thread, GFLOPS_TIME_waiting_for_core);
    gflops_sampler_add(&events->sampler, &seen);
    add_unplaced(events, thread);
}

static void take_mapping(gflops_perf_events *events, gflops_address_space *space, const void *body)
{
    const struct {
        uint32_t pid, tid;
        uint64_t start, size, offset, device, inode, generation;
        uint32_t protection, flags;
        char path[];
    } *told = body;
    bool has_file = told->inode || strcmp(told->path, "[vdso]") == 0;
    gflops_code_mapping mapping = {space->pid, has_file ? told->path : NULL, .inode = told->inode};
    gflops_address_space_add(
        space,
        (gflops_area){told->start, told->start + told->size,
                      gflops_path_is_generated(mapping.path) ? 0 : told->start - told->offset,
                      gflops_attribution_module(events->sampler.attribution, &mapping)});
}

static void take_fork(gflops_perf_events *events, const gflops_address_space *parent,
                      const void *body)
{
    const struct {
        uint32_t pid, parent_pid, tid, parent_tid;
        uint64_t time;
    } *told = body;
    perf_thread *thread = item_of(&events->threads, told->tid, sizeof *thread);
    if (thread)
        *thread =
            (perf_thread){thread->tid, .since = told->time, .doing = GFLOPS_TIME_waiting_for_core};
    gflops_address_space *child = space_of(events, told->pid);
    if (!child || child == parent)
        return;
    gflops_address_space_free(child);
    for (size_t i = 0; i < parent->area_count; i++)
        gflops_address_space_add(child, parent->areas[i]);
}

static gflops_time_part part_after(const struct perf_event_header *record)
{
    if (record->type != PERF_RECORD_SWITCH || !(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
        return GFLOPS_TIME_kernel;
    return record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? GFLOPS_TIME_waiting_for_core
                                                              : GFLOPS_TIME_blocked;
}

static void take_record(void *context, const struct perf_event_header *record,
                        gflops_perf_origin origin)
{
    gflops_perf_events *events = context;
    const uint64_t *words = (const uint64_t *)(record + 1);
    events->records++;
    if (record->type == PERF_RECORD_LOST)
        events->lost += words[1];
    perf_thread *thread = item_of(&events->threads, origin.tid, sizeof *thread);
    gflops_address_space *space = space_of(events, origin.pid);
    if (!thread || !space)
        return;
    turn_to(thread, part_after(record), origin.time);

    if (record->type == PERF_RECORD_COMM)
        thread->is_ours = strcmp((const char *)(words + 1), GFLOPS_GUEST_THREAD_NAME) == 0;
    if (record->type == PERF_RECORD_SAMPLE && !thread->is_ours) {
        take_sample(events, thread, space, words + sizeof origin / sizeof *words);
        if (space->watched != events->read_until)
            gflops_jit_watch(space, events->sampler.attribution);
        space->watched = events->read_until;
    } else if (record->type == PERF_RECORD_MMAP2) {
        take_mapping(events, space, words);
    } else if (record->type == PERF_RECORD_FORK) {
        take_fork(events, space, words);
    } else if (record->type == PERF_RECORD_COMM && (record->misc & PERF_RECORD_MISC_COMM_EXEC)) {
        gflops_address_space_free(space);
    } else if (record->type == PERF_RECORD_EXIT) {
        add_unplaced(events, thread);
        tdelete(thread, &events->threads, compare_ids);
        free(thread);
    }
}

uint64_t gflops_perf_events_collect(gflops_perf_events *events)
{
    events->read_until = gflops_clock_nanoseconds();
    gflops_perf_rings_read(&events->rings, events->read_until, take_record, events);
    return events->read_until +
           MIN(events->sampler.period * SAMPLES_PER_RING / 4, GFLOPS_COLLECTION_NANOSECONDS);
}

static void finish_thread(const void *node, VISIT visit, void *context)
{
    gflops_perf_events *events = context;
    perf_thread *thread = *(perf_thread *const *)node;
    if (visit != postorder && visit != leaf)
        return;
    if (thread->doing != GFLOPS_TIME_kernel)
        turn_to(thread, thread->doing, events->read_until);
    add_unplaced(events, thread);
}

void gflops_perf_events_finish(gflops_perf_events *events, gflops_recording *recording)
{
    twalk_r(events->threads, finish_thread, events);
    recording->sample_period = gflops_sampler_seconds(&events->sampler, 1);
    recording->user_code_only = true;
    recording->lacks_samples = (double)events->lost > TOLERABLE_LOSS * (double)events->records;
}
