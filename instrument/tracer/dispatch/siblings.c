#include "instrument/tracer/dispatch/siblings.h"

#include "instrument/tracer/base/globals.h"
#include "instrument/tracer/core/reading.h"
#include "instrument/tracer/dispatch/signals.h"
#include "instrument/tracer/dispatch/thread_status.h"

#include <linux/futex.h>

/* Of a thread's own processor time: enough to get from a wake-up to the work that it was woken for.
 */
#define PROGRESS_NANOSECONDS 50000
#define PROGRESS_TIMEOUT_NANOSECONDS 50000000

static bool is_concerned(const gflops_task *task, const gflops_trace_reading *reading)
{
    for (size_t i = 0; i < reading->engaged_count; i++)
        if (reading->engaged[i] == task->tid)
            return false;
    return !task->is_other_process;
}

static bool is_in_loop(const gflops_task *task, const gflops_trace_reading *reading)
{
    return task->cpu.loop_state != GFLOPS_LOOP_COUNTED &&
           gflops_task_state_of(task) != GFLOPS_TASK_ENDED && is_concerned(task, reading);
}

bool gflops_siblings_are_in_loops(const gflops_trace_reading *reading)
{
    GFLOPS_EACH_TASK (task)
        if (is_in_loop(task, reading))
            return true;
    return false;
}

void gflops_siblings_settle(const gflops_trace_reading *reading)
{
    gflops_mutex_lock(&gflops_tracer_mutex);
    gflops_actions_expect_interrupts();
    gflops_mutex_unlock(&gflops_tracer_mutex);
    GFLOPS_EACH_TASK (task) {
        uint8_t running = GFLOPS_LOOP_RUNNING;
        task->awaited =
            is_in_loop(task, reading) &&
            atomic_compare_exchange_strong(&task->cpu.loop_state, &running, GFLOPS_LOOP_AWAITED);
    }

    pid_t pid = (pid_t)GFLOPS_SYSCALL(getpid);
    gflops_polling polling = {.timeout = GFLOPS_INTERRUPT_TIMEOUT_NANOSECONDS};
    for (bool waiting = !gflops_seccomp_forbids_signals; waiting;) {
        waiting = false;
        GFLOPS_EACH_TASK (task)
            waiting |= task->awaited = task->awaited &&
                                       task->cpu.loop_state == GFLOPS_LOOP_AWAITED &&
                                       (task->interrupt_sent || gflops_signal_interrupt(pid, task));
        waiting = waiting && gflops_polling_wait(&polling);
    }
    /* It blocks the interrupt. It stays awaited, so that no later reading waits for it again. */
    GFLOPS_EACH_TASK (task)
        if (task->cpu.loop_state == GFLOPS_LOOP_AWAITED && is_in_loop(task, reading))
            gflops_reading_note_undercount(GFLOPS_UNDERCOUNT_THREAD);
}

static bool is_awake(const gflops_task *task)
{
    gflops_task_state state = gflops_task_state_of(task);
    return state == GFLOPS_TASK_TRACED || state == GFLOPS_TASK_IN_TRACER;
}

/* Then a thread that is still in its system call may be about to run. */
static bool some_thread_has_just_woken_another(void)
{
    GFLOPS_EACH_TASK (task) {
        long operation = task->sleep.arguments[1] & FUTEX_CMD_MASK;
        if (task->sleep.number == SYS_futex && operation == FUTEX_WAKE &&
            gflops_task_state_of(task) != GFLOPS_TASK_ENDED)
            return true;
    }
    return false;
}

bool gflops_siblings_may_run(const gflops_trace_reading *reading)
{
    GFLOPS_EACH_TASK (task)
        if (is_awake(task) && is_concerned(task, reading))
            return true;
    return some_thread_has_just_woken_another();
}

static bool can_run(const gflops_task *task, bool may_be_woken)
{
    return is_awake(task) ||
           (may_be_woken && gflops_task_state_of(task) == GFLOPS_TASK_IN_SYSCALL &&
            gflops_thread_is_busy(task));
}

/* Time spent translating is no progress of the host's. */
static bool has_progressed(gflops_task *task)
{
    uint64_t used = gflops_thread_time_used(task);
    if (gflops_task_state_of(task) == GFLOPS_TASK_IN_TRACER && gflops_tracer_mutex.word)
        task->progress_from = used;
    return used - task->progress_from >= PROGRESS_NANOSECONDS || !can_run(task, true);
}

bool gflops_siblings_await_progress(const gflops_trace_reading *reading)
{
    bool may_be_woken = some_thread_has_just_woken_another(), any = false;
    GFLOPS_EACH_TASK (task) {
        bool awaited = is_concerned(task, reading) && can_run(task, may_be_woken);
        task->progress_from = awaited ? gflops_thread_time_used(task) : 0;
        any |= awaited;
    }
    gflops_polling polling = {.timeout = PROGRESS_TIMEOUT_NANOSECONDS};
    for (bool waiting = any; waiting && gflops_polling_wait(&polling);) {
        waiting = false;
        GFLOPS_EACH_TASK (task) {
            if (task->progress_from && has_progressed(task))
                task->progress_from = 0;
            waiting |= task->progress_from != 0;
        }
    }
    return any;
}
