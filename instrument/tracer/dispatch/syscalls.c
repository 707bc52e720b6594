#include "instrument/tracer/dispatch/syscalls.h"

#include "instrument/tracer/base/program.h"
#include "instrument/tracer/core/backend.h"
#include "instrument/tracer/core/pages.h"
#include "instrument/tracer/core/paths.h"
#include "instrument/tracer/core/reading.h"
#include "instrument/tracer/dispatch/catchup.h"
#include "instrument/tracer/dispatch/dispatch.h"
#include "instrument/tracer/dispatch/protection.h"
#include "instrument/tracer/dispatch/requests.h"
#include "instrument/tracer/dispatch/seccomp.h"
#include "instrument/tracer/dispatch/signals.h"
#include "instrument/tracer/dispatch/writes.h"
#include "instrument/tracer/linux/actions.h"
#include "instrument/tracer/python/lines.h"

#include <linux/sched.h>
#include <sys/mman.h>

typedef struct call {
    gflops_task *task;
    long number;
    long arguments[6];
} call;

static bool answer(const call *c, long result)
{
    gflops_backend_finish_syscall(c->task, result);
    return true;
}

static uintptr_t end_of(long start, long size)
{
    uintptr_t end = gflops_page_up((uintptr_t)start + (uintptr_t)size);
    return end < (uintptr_t)start ? (uintptr_t)start : end;
}

static void note_change(const call *c, long result)
{
    const long *arguments = c->arguments;
    uintptr_t start = (uintptr_t)arguments[0], end = end_of(arguments[0], arguments[1]);
    bool names_range = c->number != SYS_mmap || (arguments[3] & MAP_FIXED);
    if (names_range)
        gflops_pages_drop(start, end);
    if (c->number == SYS_madvise)
        return;
    if (gflops_kernel_failed(result) || c->number == SYS_munmap) {
        if (names_range)
            gflops_maps_forget(start, end);
    } else if (c->number == SYS_mmap) {
        gflops_pages_drop((uintptr_t)result, end_of(result, arguments[1]));
        gflops_maps_note_map((uintptr_t)result, arguments);
        gflops_pages_drop_file(gflops_maps_file_written_through((uintptr_t)result));
    } else if (c->number == SYS_mremap) {
        gflops_pages_drop((uintptr_t)result, end_of(result, arguments[2]));
        gflops_maps_note_move((uintptr_t)result, arguments);
    } else {
        gflops_maps_note_protection(start, end, arguments[2]);
    }
}

/* The mutex keeps other threads from translating the range while it changes. A call that may take
 * long goes without, unless it meets code; what it leaves, and where, is then not known. */
static bool change_memory(call *c, bool may_take_long)
{
    if (c->number != SYS_mmap)
        c->arguments[0] = (long)gflops_untagged((uintptr_t)c->arguments[0]);
    uintptr_t start = (uintptr_t)c->arguments[0], end = end_of(c->arguments[0], c->arguments[1]);
    if (c->number == SYS_mmap && !(c->arguments[3] & MAP_FIXED))
        end = start = 0;
    gflops_mutex_lock(&gflops_tracer_mutex);
    bool matters = !may_take_long || gflops_pages_concern(start, end);
    if (matters) {
        long result = gflops_arch_syscall(c->number, c->arguments);
        note_change(c, result);
        answer(c, result);
    } else if (c->number == SYS_munmap) {
        gflops_maps_forget(start, end);
    } else if (c->number == SYS_mmap) {
        gflops_maps_forget(0, UINTPTR_MAX);
    }
    gflops_mutex_unlock(&gflops_tracer_mutex);
    return matters;
}

/* These calls do not say how much memory they concern. */
static bool change_shared_segment(const call *c)
{
    gflops_mutex_lock(&gflops_tracer_mutex);
    long result = gflops_arch_syscall(c->number, c->arguments);
    uintptr_t start = (uintptr_t)(c->number == SYS_shmdt ? c->arguments[0] : result);
    if (!gflops_kernel_failed(result) && gflops_pages_concern(start, start + 1))
        gflops_pages_drop(0, UINTPTR_MAX);
    gflops_maps_forget(0, UINTPTR_MAX);
    gflops_mutex_unlock(&gflops_tracer_mutex);
    return answer(c, result);
}

/* glibc's handler for setuid computes nothing, and can run natively. */
static bool change_action_without_signals(const call *c)
{
    gflops_action action = {0};
    if ((int)c->arguments[0] == GFLOPS_INTERRUPT_SIGNAL || !c->arguments[1] ||
        !gflops_kernel_read(&action, (uintptr_t)c->arguments[1], sizeof action) ||
        !gflops_action_is_handler(&action))
        return false;
    gflops_requests_give_up(c->task);
    return true;
}

static bool change_action(const call *c)
{
    if (gflops_seccomp_forbids_signals)
        return change_action_without_signals(c);
    gflops_mutex_lock(&gflops_tracer_mutex);
    /* Once the last span has given the host its handlers back, none may be wrapped again. */
    long result = gflops_tracing ? gflops_actions_change(c->task->actions, c->arguments)
                                 : gflops_arch_syscall(c->number, c->arguments);
    gflops_mutex_unlock(&gflops_tracer_mutex);
    return answer(c, result);
}

void gflops_syscall_start_child(gflops_task *child)
{
    pid_t tid = (pid_t)GFLOPS_SYSCALL(gettid);
    /* If a filter forbids asking, any number serves that no thread has. */
    if (tid < 0)
        tid = INT32_MAX - (pid_t)child->number;
    /* A thread that ended natively may have had the same id. */
    gflops_task *namesake = gflops_task_find(tid);
    if (namesake && namesake != child)
        gflops_task_set_state(namesake, GFLOPS_TASK_ENDED);
    child->tid = tid;
    gflops_backend_bind(child);
    if (child->forking && gflops_program)
        gflops_program->after_fork(0);
    if (child->forking)
        gflops_requests_after_fork(child);
    child->forking = false;
    if (gflops_program && gflops_tracing)
        gflops_program->start_thread(child);
}

static bool start_thread(const call *c, uint64_t flags)
{
    gflops_mutex_lock(&gflops_tracer_mutex);
    gflops_task *child = gflops_task_add(0);
    if (child) {
        child->filters = c->task->filters;
        gflops_task_set_state(child, GFLOPS_TASK_IN_TRACER);
    }
    gflops_mutex_unlock(&gflops_tracer_mutex);
    if (!child && gflops_program)
        return answer(c, -ENOMEM);
    if (!child) {
        gflops_reading_note_undercount(GFLOPS_UNDERCOUNT_LIMIT);
        gflops_dispatch_mark_untraced(c->task, c->task->cpu.registers.pc);
        return true;
    }

    child->is_other_process = !(flags & CLONE_THREAD);
    child->publisher.creator = c->task->publisher.creator;
    if (child->is_other_process && !gflops_program)
        gflops_publish_untraced(c->task, true);
    child->actions = c->task->actions;
    if (!(flags & CLONE_SIGHAND)) {
        child->own_actions = *child->actions;
        child->actions = &child->own_actions;
    }
    if ((flags & CLONE_VFORK) && gflops_follows_calls())
        gflops_paths_inherit(child, c->task);
    child->cpu.registers = c->task->cpu.registers;
    child->cpu.deferred = c->task->cpu.deferred;
    gflops_backend_finish_syscall(child, 0);

    long result = gflops_backend_clone(c->number, c->arguments, child);
    if (result < 0 || (flags & CLONE_VFORK)) {
        child->generation = 0;
        gflops_task_set_state(child, GFLOPS_TASK_ENDED);
    }
    return answer(c, result);
}

/* The child of a call that gives it a stack of its own cannot return from here, so it begins as a
 * thread does. Either way, it has a copy of the mutexes as held. */
static bool start_process(const call *c, bool has_stack)
{
    gflops_task *task = c->task;
    gflops_requests_before_fork();
    if (gflops_program)
        gflops_program->before_fork();
    gflops_backend_finish_syscall(task, 0);
    task->forking = true;
    long result = has_stack ? gflops_backend_clone(c->number, c->arguments, task)
                            : gflops_arch_syscall(c->number, c->arguments);
    if (result == 0) {
        gflops_syscall_start_child(task);
        return true;
    }
    task->forking = false;
    if (gflops_program)
        gflops_program->after_fork(result);
    gflops_requests_after_fork(NULL);
    *gflops_result_register(&task->cpu.registers) = (uint64_t)result;
    return true;
}

static bool start(const call *c)
{
    struct clone_args wanted = {0};
    if (c->number == SYS_clone)
        wanted = (struct clone_args){.flags = (uint32_t)c->arguments[0],
                                     .stack = (uint64_t)c->arguments[1]};
    else if (c->number == GFLOPS_ARCH_VFORK)
        wanted.flags = CLONE_VM | CLONE_VFORK;
    else if (c->number == SYS_clone3 &&
             (c->arguments[1] < CLONE_ARGS_SIZE_VER0 ||
              !gflops_kernel_read(&wanted, (uintptr_t)c->arguments[0], CLONE_ARGS_SIZE_VER0)))
        return false;

    if (!(wanted.flags & CLONE_THREAD))
        gflops_protection_suspend(c->task);
    gflops_task_block_signals(c->task);
    return wanted.flags & CLONE_VM ? start_thread(c, wanted.flags)
                                   : start_process(c, wanted.stack != 0);
}

static _Noreturn void end_thread(const call *c)
{
    gflops_requests_end_all(c->task);
    gflops_task_block_signals(c->task);
    if (gflops_program)
        gflops_program->end_thread(c->task);
    c->task->generation = 0;
    gflops_backend_exit(c->task, c->arguments[0]);
}

/* glibc asks for a shadow stack as a program starts, and does without if the CPU has none. */
static bool change_thread_state(const call *c)
{
    bool adds_shadow_stack = gflops_backend_syscall_adds_shadow_stack(c->number, c->arguments);
    if (adds_shadow_stack && gflops_program)
        return answer(c, -EOPNOTSUPP);
    if (!adds_shadow_stack && !gflops_backend_syscall_unbinds(c->number, c->arguments))
        return false;
    gflops_dispatch_mark_untraced(c->task, c->task->cpu.registers.pc);
    return true;
}

bool gflops_syscall_intercept(gflops_task *task)
{
    call c = {.task = task};
    c.number = gflops_backend_syscall_of(task, c.arguments);
    gflops_protection_before_syscall(task, c.number, c.arguments);
    gflops_publish_before_syscall(task, c.number, c.arguments);
    if (gflops_python_module)
        gflops_python_before_syscall(task, c.number, c.arguments);
    gflops_sample_timer_enter_syscall(&task->sample_timer, c.number, c.arguments);
    if (gflops_seccomp_denies(task, c.number, c.arguments))
        return false;
    if (gflops_seccomp_may_trap(c.number, c.arguments)) {
        gflops_dispatch_mark_untraced(task, task->cpu.registers.pc);
        return true;
    }
    if (gflops_program && gflops_program->intercept(task, c.number, c.arguments))
        return true;
    switch (c.number) {
    case SYS_prctl:
    case SYS_seccomp:
        return gflops_seccomp_intercept(task, c.number, c.arguments);
    case SYS_mmap:
        if ((c.arguments[2] & PROT_WRITE) &&
            (c.arguments[3] & (MAP_SHARED | MAP_ANONYMOUS)) == MAP_SHARED)
            gflops_catchup_verify_mappings(task->tid);
        return change_memory(&c, (c.arguments[3] & (MAP_POPULATE | MAP_LOCKED)) &&
                                     !(c.arguments[2] & PROT_EXEC));
    case SYS_mprotect:
    case SYS_pkey_mprotect:
    case SYS_mremap:
        return change_memory(&c, false);
    case SYS_munmap:
    case SYS_madvise:
        return change_memory(&c, true);
    case SYS_shmat:
    case SYS_shmdt:
        return change_shared_segment(&c);
    case SYS_rt_sigaction:
        return change_action(&c);
    case SYS_rt_sigreturn:
        gflops_signal_return(task);
    case SYS_clone:
    case SYS_clone3:
    case GFLOPS_ARCH_FORK:
    case GFLOPS_ARCH_VFORK:
        return start(&c);
    case SYS_exit:
        end_thread(&c);
    default:
        return gflops_writes_intercept(task, c.number, c.arguments) || change_thread_state(&c);
    }
}
