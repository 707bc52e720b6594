#include "instrument/tracer/dispatch/takeover.h"

#include "instrument/tracer/base/program.h"
#include "instrument/tracer/core/backend.h"
#include "instrument/tracer/core/reading.h"
#include "instrument/tracer/dispatch/dispatch.h"
#include "instrument/tracer/dispatch/signals.h"
#include "instrument/tracer/dispatch/thread_status.h"
#include "instrument/tracer/linux/actions.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>

/* Threads that start threads as fast as they are listed. */
#define MAX_LISTINGS 16

/* Threads may be running that are neither traced nor watched, until the next takeover. */
static atomic_bool some_are_missed;

/* Notes the thread's processor time. If that grows, it has run uncounted. */
static void watch_untraced(gflops_task *task)
{
    /* A native handler has taken it out of the call that it was parked in. */
    uint32_t parked = GFLOPS_TASK_IN_SYSCALL;
    atomic_compare_exchange_strong(&task->cpu.state, &parked, GFLOPS_TASK_NATIVE);

    gflops_mutex_lock(&gflops_tracer_mutex);
    if (!task->watched_time)
        task->watched_time = gflops_thread_time_used(task);
    gflops_mutex_unlock(&gflops_tracer_mutex);
}

void gflops_takeover_check_missed(void)
{
    GFLOPS_EACH_TASK (task) {
        if (task->lost_at)
            gflops_reading_note_undercount(GFLOPS_UNDERCOUNT_UNFOLLOWED);
        if (!task->watched_time)
            continue;
        bool joined = gflops_task_state_of(task) != GFLOPS_TASK_NATIVE;
        uint64_t now = gflops_thread_time_used(task);
        /* It may have started others. */
        if (now != task->watched_time)
            some_are_missed = true;
        task->watched_time = joined ? 0 : now;
    }
    if (some_are_missed)
        gflops_reading_note_undercount(GFLOPS_UNDERCOUNT_THREAD);
}

typedef enum approach {
    INTERRUPT_SIGNAL,
    WATCH_UNTRACED,
    NO_NEED,
} approach;

static approach choose_approach(gflops_task *task, const gflops_span_start *wanted)
{
    gflops_sleep sleep;
    uint64_t time_used = gflops_thread_time_used(task);
    long asleep = gflops_thread_read_sleep(task, &sleep);
    if (asleep == 0 && gflops_task_state_of(task) == GFLOPS_TASK_NATIVE)
        task->sleep.is_over = true;
    if (asleep == 0 || asleep == -ENOENT || asleep == -ESRCH)
        return INTERRUPT_SIGNAL;
    if (asleep < 0)
        return gflops_thread_is_ending(task) ? NO_NEED : WATCH_UNTRACED;

    /* Without a pc it is the kernel's own, or has ended. */
    if (sleep.pc == 0 || gflops_backend_is_parked(sleep.pc)) {
        task->parked_time = time_used;
        return NO_NEED;
    }
    bool harmless = gflops_sleep_may_be_interrupted(&sleep, wanted->retries_epoll);
    task->sleep = sleep;
    return harmless || gflops_thread_is_busy(task) ? INTERRUPT_SIGNAL : WATCH_UNTRACED;
}

/* Sending a signal wakes its thread at once, unless that blocks it. */
static bool sleeps_through_interrupt(const gflops_task *task)
{
    gflops_sleep sleep;
    return gflops_tracing && task->interrupt_sent && gflops_thread_read_sleep(task, &sleep) > 0 &&
           sleep.pc == task->sleep.pc && !gflops_thread_is_busy(task) && task->interrupt_sent;
}

static void mark_ended(gflops_task *task)
{
    gflops_dispatch_clear_untraced(task, 0);
    task->generation = 0;
    gflops_task_set_state(task, GFLOPS_TASK_ENDED);
}

/* Whether the thread has entered translated code, or has left it if tracing is off. A native
 * handler can jump out of a system call that the tracer makes, so a task that seems to be in one
 * may be anywhere unless /proc or an interrupt has shown otherwise. */
static bool has_switched(const gflops_task *task)
{
    gflops_task_state state = gflops_task_state_of(task);
    if (!gflops_tracing)
        return state == GFLOPS_TASK_ENDED || !task->cpu.needs_wrappers ||
               (gflops_program && state == GFLOPS_TASK_IN_SYSCALL);
    if (state == GFLOPS_TASK_IN_SYSCALL)
        return !task->interrupt_sent;
    return state != GFLOPS_TASK_NATIVE || task->paused || task->lost_at;
}

/* One round for one awaited task. False when there is no more to wait for. */
static bool poll_task(pid_t pid, gflops_task *task, bool late)
{
    if (has_switched(task))
        return false;
    if (task->untraceable && gflops_tracing) {
        watch_untraced(task);
        return false;
    }
    /* It is on its way out of the tracer. */
    if (!gflops_tracing && !late && gflops_task_state_of(task) != GFLOPS_TASK_TRACED)
        return true;
    bool alive = task->interrupt_sent ? !late || GFLOPS_SYSCALL(tgkill, pid, task->tid, 0) != -ESRCH
                                      : gflops_signal_interrupt(pid, task);
    if (!alive)
        mark_ended(task);
    return alive;
}

static void await(pid_t pid)
{
    gflops_polling polling = {.timeout = GFLOPS_INTERRUPT_TIMEOUT_NANOSECONDS};
    for (bool in_time = true;; in_time = gflops_polling_wait(&polling)) {
        bool waiting = false, late = polling.deadline != 0;
        GFLOPS_EACH_TASK (task) {
            task->awaited = task->awaited && poll_task(pid, task, late);
            if (task->awaited && (!in_time || (late && sleeps_through_interrupt(task)))) {
                task->awaited = false;
                task->unresponsive = true;
                watch_untraced(task);
            }
            waiting |= task->awaited;
        }
        if (!waiting)
            return;
    }
}

static void expect_interrupts(void)
{
    gflops_mutex_lock(&gflops_tracer_mutex);
    gflops_actions_expect_interrupts();
    gflops_mutex_unlock(&gflops_tracer_mutex);
}

/* A thread that a traced one is starting has no id in its task yet. */
static gflops_task *task_for(pid_t tid)
{
    for (;; GFLOPS_SYSCALL(sched_yield)) {
        gflops_mutex_lock(&gflops_tracer_mutex);
        bool starting = gflops_task_find(0) != NULL;
        gflops_task *task = gflops_task_find(tid);
        if (!task && !starting)
            task = gflops_task_add(tid);
        gflops_mutex_unlock(&gflops_tracer_mutex);
        if (task || !starting)
            return task;
    }
}

/* True if the thread was running natively, and so may have started others. */
static bool take(pid_t pid, pid_t tid, const gflops_span_start *wanted)
{
    gflops_task *task = task_for(tid);
    if (!task)
        gflops_reading_note_undercount(GFLOPS_UNDERCOUNT_LIMIT);
    if (!task || task->listed)
        return false;
    task->listed = true;
    gflops_task_state state = gflops_task_state_of(task);
    if (state == GFLOPS_TASK_TRACED || state == GFLOPS_TASK_IN_TRACER || task->paused)
        return false;

    task->unresponsive &= task->interrupt_sent;
    approach how = task->unresponsive ? WATCH_UNTRACED : choose_approach(task, wanted);
    if (how == WATCH_UNTRACED)
        watch_untraced(task);
    if (how != INTERRUPT_SIGNAL)
        return false;
    task->untraceable = false;
    task->awaited = gflops_signal_interrupt(pid, task);
    if (!task->awaited)
        mark_ended(task);
    return true;
}

static bool take_all(pid_t pid, const gflops_span_start *wanted)
{
    long fd = GFLOPS_SYSCALL(openat, AT_FDCWD, "/proc/self/task", O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        some_are_missed = true;
        return false;
    }
    _Alignas(struct dirent64) char entries[GFLOPS_MIN_PAGE] = {0};
    bool any = false;
    for (long size; (size = GFLOPS_SYSCALL(getdents64, fd, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < size; at += ((struct dirent64 *)(entries + at))->d_reclen) {
            const char *name = ((struct dirent64 *)(entries + at))->d_name;
            pid_t tid = (pid_t)gflops_parse_number(&name, 10);
            if (tid && tid != wanted->exempt)
                any |= take(pid, tid, wanted);
        }
    }
    GFLOPS_SYSCALL(close, fd);
    await(pid);
    return any;
}

/* While tracing is on, traced threads start traced ones, so only a native one can hide any. */
static bool all_are_traced(void)
{
    GFLOPS_EACH_TASK (task)
        if (task->watched_time || task->lost_at ||
            (gflops_task_state_of(task) == GFLOPS_TASK_NATIVE && !task->paused))
            return false;
    return !some_are_missed;
}

/* Whether the process has no other threads than those that were parked at the last takeover, and
 * have not run since. Their clocks tell that in a tenth of the time that /proc takes. */
static bool all_are_parked(const gflops_task *self, const gflops_span_start *wanted)
{
    unsigned known = 1 + (wanted->exempt != 0);
    GFLOPS_EACH_TASK (task) {
        if (task == self || gflops_task_state_of(task) == GFLOPS_TASK_ENDED)
            continue;
        if (gflops_task_state_of(task) != GFLOPS_TASK_IN_SYSCALL || task->is_other_process ||
            task->parked_time <= 1 || task->parked_time != gflops_thread_time_used(task))
            return false;
        known++;
    }
    /* A folder has two links, and one for each folder in it. */
    struct stat threads = {0};
    return GFLOPS_SYSCALL(newfstatat, AT_FDCWD, "/proc/self/task", &threads, 0) == 0 &&
           threads.st_nlink == 2 + known;
}

bool gflops_takeover_begin(gflops_task *self, const gflops_span_start *wanted, bool first)
{
    if (!first && all_are_traced())
        return false;
    expect_interrupts();
    if (first && all_are_parked(self, wanted))
        return false;
    pid_t pid = (pid_t)GFLOPS_SYSCALL(getpid);
    gflops_mutex_lock(&gflops_tracer_mutex);
    gflops_takeover_check_missed();
    some_are_missed = false;
    gflops_mutex_unlock(&gflops_tracer_mutex);
    GFLOPS_EACH_TASK (task)
        task->listed = task == self;

    unsigned listings = 1;
    while (take_all(pid, wanted) && listings < MAX_LISTINGS)
        listings++;
    if (listings == MAX_LISTINGS)
        some_are_missed = true;

    GFLOPS_EACH_TASK (task) {
        gflops_task_state state = gflops_task_state_of(task);
        if (!task->listed && !task->is_other_process &&
            (state == GFLOPS_TASK_NATIVE || state == GFLOPS_TASK_IN_SYSCALL) &&
            GFLOPS_SYSCALL(tgkill, pid, task->tid, 0) == -ESRCH)
            mark_ended(task);
    }
    return listings > 1;
}

void gflops_takeover_end(gflops_task *self)
{
    bool any = false;
    GFLOPS_EACH_TASK (task)
        any |= task->awaited = task != self && !has_switched(task);
    if (any && !gflops_seccomp_forbids_signals) {
        expect_interrupts();
        await((pid_t)GFLOPS_SYSCALL(getpid));
    }

    gflops_mutex_lock(&gflops_tracer_mutex);
    gflops_takeover_check_missed();
    GFLOPS_EACH_TASK (task) {
        task->watched_time = 0;
        task->lost_at = 0;
        if (task != self)
            gflops_reading_drop_negative(task);
    }
    some_are_missed = false;
    gflops_mutex_unlock(&gflops_tracer_mutex);
}
