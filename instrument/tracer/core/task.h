/* A task is the tracer's side of one thread: its saved registers, a stack to run the tracer on, and
 * its counters. Tasks are never unmapped; one that has ended serves a later thread. */
#ifndef GFLOPS_TRACER_CORE_TASK_H
#define GFLOPS_TRACER_CORE_TASK_H

#include "instrument/tracer/core/call_paths/shadow_stack.h"
#include "instrument/tracer/core/inspection.h"
#include "instrument/tracer/core/journal.h"
#include "instrument/tracer/core/publish.h"
#include "instrument/tracer/core/python_thread.h"
#include "instrument/tracer/core/slots.h"
#include "instrument/tracer/core/task_arrays.h"
#include "instrument/tracer/linux/actions.h"
#include "instrument/tracer/linux/signal_stack.h"
#include "instrument/tracer/linux/sleep.h"
#include "instrument/tracer/sampler/timer.h"

typedef enum gflops_task_state {
    GFLOPS_TASK_ENDED = GFLOPS_STATE_ENDED,
    GFLOPS_TASK_NATIVE = GFLOPS_STATE_NATIVE,
    GFLOPS_TASK_TRACED,
    /* In these two a thread will look whether tracing is on before it runs the host's code. */
    GFLOPS_TASK_IN_TRACER,
    GFLOPS_TASK_IN_SYSCALL,
} gflops_task_state;

/* Work by kind that no reading has taken yet. */
typedef struct gflops_backlog {
    unsigned length;
    gflops_kind kinds[GFLOPS_KIND_COUNT];
    bool listed[GFLOPS_KIND_COUNT];
    int64_t counts[GFLOPS_KIND_COUNT];
} gflops_backlog;

static inline void gflops_backlog_add(gflops_backlog *backlog, gflops_kind kind, int64_t count)
{
    if (!backlog->listed[kind]) {
        backlog->listed[kind] = true;
        backlog->kinds[backlog->length++] = kind;
    }
    backlog->counts[kind] += count;
}

/* Just below the task. */
#define GFLOPS_TASK_STACK_BYTES (256UL << 10)

typedef struct gflops_task {
    gflops_cpu cpu; /* first: translated code reaches it through the thread's own register */

    struct gflops_task *next;
    _Atomic pid_t tid;
    unsigned number;
    /* While it is traced: it may be in code of this generation or a later one. Else 0. */
    _Atomic uint64_t generation;
    uint64_t landings_generation; /* none that it remembers is older */
    gflops_actions *actions;

    atomic_bool paused;
    uintptr_t paused_frame; /* of the signal that came during a pause */
    /* It runs natively from this address on, though tracing is on. */
    _Atomic uintptr_t lost_at;
    const struct gflops_seccomp_filter *_Atomic filters; /* that are known to bind this thread */
    bool forking;
    bool is_other_process; /* in this one's memory, as after vfork */

    /* takeover.c's. */
    atomic_bool interrupt_sent;
    atomic_bool untraceable;
    bool listed, awaited;
    bool unresponsive; /* it has not answered its last interrupt */
    gflops_sleep
        sleep; /* the last system call that it was seen in, which an interrupt may interrupt */
    uint64_t parked_time;  /* the processor time that it had used when last found parked, plus 1 */
    uint64_t watched_time; /* if it was left alone, the processor time that it had used, plus 1 */
    uint64_t
        progress_from; /* the same, while gflops_siblings_await_progress waits for it; else 0 */

    /* The loader's. */
    gflops_sample_timer sample_timer;
    int timer;
    gflops_signal_stack signal_stack;
    bool debugged;
    uint64_t native_exec;
    void *scratch;
    size_t scratch_size;

    /* protection.c's. */
    struct {
        atomic_bool are_taken;
        bool mask_is_known;
        uint64_t unblocked; /* signals, that the host has blocked */
        uint64_t releases_seen;
    } faults;

    /* reading.c's. */
    atomic_bool unread;
    gflops_backlog backlog;

    gflops_publisher publisher;

    gflops_work_marks marks;
    gflops_python_thread python;
    gflops_gap_state gaps;

    gflops_actions own_actions; /* of another process */
    gflops_active_countdowns active_countdowns;

    gflops_extent extents[GFLOPS_TASK_ARRAY_COUNT], read_extent, given_extent;
    gflops_shadow_room shadow_room;
    gflops_journal journal;
    /* The first 16 MiB take translated code the fewest instructions to reach. */
    GFLOPS_SPARSE gflops_countdown countdowns[GFLOPS_MAX_COUNTDOWNS];
    GFLOPS_SPARSE int64_t counters[GFLOPS_MAX_SLOTS];
    GFLOPS_SPARSE gflops_shadow shadow;
    GFLOPS_SPARSE int64_t counters_read[GFLOPS_MAX_SLOTS];
    GFLOPS_SPARSE int64_t counters_given[GFLOPS_MAX_SLOTS]; /* to Python's lines */
} gflops_task;

/* The list only grows, and may be walked without the mutex. */
extern gflops_task *_Atomic gflops_tasks;

/* NOLINTBEGIN(bugprone-macro-parentheses): a name being declared */
#define GFLOPS_EACH_TASK(task) for (gflops_task *task = gflops_tasks; (task); (task) = (task)->next)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline gflops_task_state gflops_task_state_of(const gflops_task *task)
{
    return (gflops_task_state)atomic_load(&task->cpu.state);
}

static inline void gflops_task_set_state(gflops_task *task, gflops_task_state state)
{
    atomic_store(&task->cpu.state, state);
}

/* Where translated code finds these in its task. The first needs the mutex. */
static inline uint32_t gflops_task_countdown_offset(uint32_t slot)
{
    return (uint32_t)(offsetof(gflops_task, countdowns[0].left) +
                      gflops_inspection_countdown(slot) * sizeof(gflops_countdown));
}

static inline uint32_t gflops_task_landings_offset(bool probed)
{
    return probed ? offsetof(gflops_task, cpu.landings[true])
                  : offsetof(gflops_task, cpu.landings[false]);
}

/* Needs no mutex. NULL for a thread that has no task. */
gflops_task *gflops_task_find(pid_t tid);

/* A native task; NULL when out of memory. The id may be 0 until it is known. Needs the mutex. */
gflops_task *gflops_task_add(pid_t tid);

/* Sets tasks aside, once, for when no more can be placed. Needs the mutex. */
void gflops_task_reserve(unsigned count);

/* Makes the task the calling thread's. False if the host uses the register for itself, or a
 * shadow stack. */
bool gflops_task_bind(gflops_task *task);

bool gflops_task_stack_holds(const gflops_task *task, uintptr_t address);

/* Blocks every signal until the thread leaves the tracer. */
void gflops_task_block_signals(gflops_task *task);

#endif
