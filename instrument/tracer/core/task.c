#include "instrument/tracer/core/task.h"

#include "instrument/tracer/base/program.h"
#include "instrument/tracer/core/backend.h"
#include "instrument/tracer/core/paths.h"
#include "instrument/tracer/core/reading.h"

#include <signal.h>
#include <sys/mman.h>

/* Ended tasks keep their counts under their own id until there are more than this many. */
#define MAX_UNREAD 64

GFLOPS_CHECK_OFFSET(jump, GFLOPS_AT_JUMP);
GFLOPS_CHECK_OFFSET(deferred, GFLOPS_AT_DEFERRED);
GFLOPS_CHECK_OFFSET(state, GFLOPS_AT_STATE);
GFLOPS_CHECK_OFFSET(needs_wrappers, GFLOPS_AT_NEEDS_WRAPPERS);
GFLOPS_CHECK_OFFSET(signal_stack, GFLOPS_AT_SIGNAL_STACK);
GFLOPS_CHECK_OFFSET(signal_stack_size, GFLOPS_AT_SIGNAL_STACK_SIZE);
GFLOPS_CHECK_OFFSET(scratch, GFLOPS_AT_SCRATCH);

gflops_task *_Atomic gflops_tasks;

static bool has_reserved;

gflops_task *gflops_task_find(pid_t tid)
{
    GFLOPS_EACH_TASK (task)
        if (task->tid == tid && gflops_task_state_of(task) != GFLOPS_TASK_ENDED)
            return task;
    return NULL;
}

static gflops_task *reuse(void)
{
    gflops_task *last = NULL;
    unsigned unread = 0;
    GFLOPS_EACH_TASK (task) {
        if (gflops_task_state_of(task) != GFLOPS_TASK_ENDED)
            continue;
        if (!task->unread)
            return task;
        last = task;
        unread++;
    }
    if (unread <= (has_reserved ? 0 : MAX_UNREAD))
        return NULL;
    gflops_reading_disown(last);
    return last;
}

static gflops_task *create(void)
{
    char *memory = gflops_sparse_new(GFLOPS_TASK_STACK_BYTES + sizeof(gflops_task),
                                     GFLOPS_TASK_STACK_BYTES + offsetof(gflops_task, countdowns));
    if (!memory)
        return NULL;
    GFLOPS_SYSCALL(mprotect, memory, gflops_page_size, PROT_NONE);
    gflops_task *task = (gflops_task *)(memory + GFLOPS_TASK_STACK_BYTES);
    task->next = gflops_tasks;
    task->number = task->next ? task->next->number + 1 : 0;
    gflops_tasks = task;
    return task;
}

gflops_task *gflops_task_add(pid_t tid)
{
    gflops_task *task = reuse() ?: create();
    if (!task || !gflops_task_arrays_catch_up(task))
        return NULL;
    task->cpu.deferred = task->cpu.signal_stack_size = 0;
    task->cpu.needs_wrappers = false;
    gflops_journal_reset(&task->journal);
    task->tid = tid;
    task->timer = -1;
    task->sample_timer = (gflops_sample_timer){0};
    task->generation = task->lost_at = task->paused_frame = task->sleep.pc = 0;
    task->watched_time = task->native_exec = 0;
    task->debugged = task->signal_stack.installed = false;
    if (gflops_follows_calls())
        gflops_paths_reset(task);
    memset(&task->faults, 0, sizeof task->faults);
    task->marks.is_clean = false;
    task->filters = NULL;
    task->paused = false;
    task->is_other_process = false;
    task->interrupt_sent = false;
    task->untraceable = false;
    task->unresponsive = false;
    task->listed = false;
    task->actions = &gflops_process_actions;
    gflops_task_set_state(task, GFLOPS_TASK_NATIVE);
    return task;
}

void gflops_task_reserve(unsigned count)
{
    for (unsigned i = 0; !has_reserved && i < count; i++) {
        gflops_task *task = create();
        if (!task || !gflops_task_arrays_catch_up(task))
            break;
    }
    has_reserved = true;
}

bool gflops_task_bind(gflops_task *task)
{
    return !gflops_backend_has_shadow_stack() && gflops_backend_bind(task);
}

bool gflops_task_stack_holds(const gflops_task *task, uintptr_t address)
{
    return (uintptr_t)task - address <= GFLOPS_TASK_STACK_BYTES;
}

void gflops_task_block_signals(gflops_task *task)
{
    uint64_t all = ~UINT64_C(0), before = all;
    GFLOPS_SYSCALL(rt_sigprocmask, SIG_BLOCK, &all, &before, sizeof all);
    task->cpu.deferred |= ~before;
    task->cpu.needs_wrappers = false;
}
