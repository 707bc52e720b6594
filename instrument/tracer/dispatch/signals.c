#include "instrument/tracer/dispatch/signals.h"

#include "instrument/tracer/base/program.h"
#include "instrument/tracer/cache/burst.h"
#include "instrument/tracer/core/backend.h"
#include "instrument/tracer/core/paths.h"
#include "instrument/tracer/core/reading.h"
#include "instrument/tracer/dispatch/dispatch.h"
#include "instrument/tracer/dispatch/protection.h"
#include "instrument/tracer/dispatch/sample.h"
#include "instrument/tracer/linux/actions.h"

#include <time.h>

static uint64_t *mask_of(ucontext_t *frame)
{
    return (uint64_t *)&frame->uc_sigmask;
}

static void change_mask(int how, uint64_t signals)
{
    GFLOPS_SYSCALL(rt_sigprocmask, how, &signals, NULL, sizeof signals);
}

static void send_again(pid_t tid, int number, const siginfo_t *info)
{
    change_mask(SIG_BLOCK, gflops_signal_bit(number));
    GFLOPS_SYSCALL(rt_tgsigqueueinfo, GFLOPS_SYSCALL(getpid), tid, number, info);
}

/* A recall has si_errno set, so that its handler defers it where it would drop another. */
static long send_interrupt(pid_t pid, const gflops_task *task, bool is_recall)
{
    siginfo_t info = {
        .si_signo = GFLOPS_INTERRUPT_SIGNAL, .si_errno = is_recall, .si_code = SI_QUEUE};
    info.si_value.sival_ptr = (void *)&gflops_tasks;
    return GFLOPS_SYSCALL(rt_tgsigqueueinfo, pid, task->tid, GFLOPS_INTERRUPT_SIGNAL, &info);
}

void gflops_signal_recall(const gflops_task *task)
{
    if (send_interrupt((pid_t)GFLOPS_SYSCALL(getpid), task, true) == -EAGAIN)
        gflops_reading_note_undercount(GFLOPS_UNDERCOUNT_LIMIT);
}

bool gflops_signal_interrupt(pid_t pid, gflops_task *task)
{
    task->interrupt_sent = true;
    long status = send_interrupt(pid, task, false);
    if (status != 0)
        task->interrupt_sent = false;
    return status != -ESRCH;
}

int gflops_signal_interrupt_regularly(const gflops_task *task, long nanoseconds)
{
    struct sigevent event = {.sigev_value.sival_ptr = (void *)&gflops_tasks,
                             .sigev_signo = GFLOPS_INTERRUPT_SIGNAL,
                             .sigev_notify = SIGEV_THREAD_ID};
    event._sigev_un._tid = task->tid;
    const struct itimerspec period = {{0, nanoseconds}, {0, nanoseconds}};
    int timer = -1;
    if (GFLOPS_SYSCALL(timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0)
        return -1;
    GFLOPS_SYSCALL(timer_settime, timer, 0, &period, NULL);
    return timer;
}

static bool is_interrupt(const siginfo_t *info)
{
    return info->si_signo == GFLOPS_INTERRUPT_SIGNAL &&
           (info->si_code == SI_QUEUE || info->si_code == SI_TIMER) &&
           info->si_value.sival_ptr == &gflops_tasks;
}

typedef enum pc_location {
    IN_HOST,   /* the registers have been made the host's */
    IN_TRACER, /* and it will leave by way of the dispatcher */
    /* In the wrapper of another signal, which may never come to the dispatcher; or in a handler
     * that an untraced thread has set, over the tracer or translated code. */
    IN_HANDLER,
} pc_location;

static pc_location recover_translated(gflops_task *task, gflops_registers *registers,
                                      pc_location elsewhere)
{
    gflops_mutex_lock(&gflops_tracer_mutex);
    gflops_place place = gflops_code_place(registers->pc);
    bool in_stub = place.link && (place.link->exit >= GFLOPS_EXIT_STALE ||
                                  !gflops_backend_recover_stub(task, place.link, registers));
    if (place.fragment)
        gflops_backend_recover(task, place.fragment, registers);
    if (place.link && !in_stub) {
        gflops_arch_unbind(&task->cpu, registers);
        registers->pc = place.link->target;
    }
    gflops_mutex_unlock(&gflops_tracer_mutex);
    return in_stub ? IN_TRACER : place.fragment || place.link ? IN_HOST : elsewhere;
}

static pc_location recover(gflops_task *task, gflops_registers *registers, ucontext_t *frame)
{
    gflops_task_state state = gflops_task_state_of(task);
    if (gflops_backend_is_leaving(registers->pc)) {
        *registers = task->cpu.registers;
        *mask_of(frame) &= ~task->cpu.deferred;
        /* After GFLOPS_EXIT_JOURNAL and later exits they are those of translated code. */
        return state == GFLOPS_TASK_TRACED ? recover_translated(task, registers, IN_HOST) : IN_HOST;
    }
    bool returned = gflops_backend_has_returned(registers->pc), over;
    if (returned) {
        gflops_arch_unbind(&task->cpu, registers);
        registers->pc = task->cpu.registers.pc;
    }
    if (gflops_backend_recover_routine(task, registers)) {
        *mask_of(frame) &= ~task->cpu.deferred;
        /* The routine may have set it, and not yet have seen that it was too late. */
        if (!returned)
            task->cpu.needs_wrappers = false;
        return IN_HOST;
    }
    if (returned || gflops_backend_sleeping_frame(registers, &over))
        return IN_HOST;
    if (state == GFLOPS_TASK_IN_TRACER || gflops_task_stack_holds(task, gflops_sp(registers)))
        return IN_TRACER;
    if (gflops_dispatch_owns(registers->pc))
        return state == GFLOPS_TASK_NATIVE ? IN_HANDLER : IN_TRACER;
    if (state == GFLOPS_TASK_TRACED)
        return recover_translated(task, registers, IN_HANDLER);
    return task->cpu.needs_wrappers ? IN_HANDLER : IN_HOST;
}

/* False if the host may have its handlers back by now. This thread sets needs_wrappers and then
 * reads gflops_tracing; the one that ends a span does the reverse. So one sees the other's write.
 */
static bool hold_wrappers(gflops_task *task)
{
    if (task->cpu.needs_wrappers || !gflops_tracing)
        return task->cpu.needs_wrappers;
    task->cpu.needs_wrappers = true;
    if (!gflops_tracing)
        task->cpu.needs_wrappers = false;
    return task->cpu.needs_wrappers;
}

static void detach(gflops_task *task)
{
    gflops_protection_suspend(task);
    gflops_sample_timer_suspend(&task->sample_timer, GFLOPS_SAMPLE_PROGRAM);
    gflops_task_set_state(task, GFLOPS_TASK_NATIVE);
    task->cpu.needs_wrappers = false;
}

static uintptr_t defer(gflops_task *task, const siginfo_t *info, ucontext_t *frame, uintptr_t pc)
{
    send_again(task->tid, info->si_signo, info);
    *mask_of(frame) |= gflops_signal_bit(info->si_signo);
    if (!gflops_backend_is_returning(pc))
        task->cpu.deferred |= gflops_signal_bit(info->si_signo);
    return GFLOPS_SIGNAL_RETURN;
}

/* The handler, or 0 if the host has none by now, and the kernel will do what it does by default. */
static uintptr_t take_handler(gflops_task *task, pid_t tid, int number, siginfo_t *info)
{
    gflops_action action =
        gflops_actions_take(task ? task->actions : &gflops_process_actions, number);
    if (!gflops_action_is_handler(&action)) {
        send_again(tid, number, info);
        return 0;
    }
    if (task && !(action.flags & SA_NODEFER))
        action.mask |= gflops_signal_bit(number);
    if (task)
        task->cpu.deferred &= ~action.mask;
    return action.handler;
}

static void enter_tracer(gflops_task *task, uintptr_t pc, const ucontext_t *frame)
{
    gflops_task_set_state(task, GFLOPS_TASK_IN_TRACER);
    gflops_dispatch_clear_untraced(task, pc);
    task->cpu.signal_stack = (uintptr_t)frame->uc_stack.ss_sp;
    task->cpu.signal_stack_size = frame->uc_stack.ss_size;
}

/* Returns from the signal into the dispatcher, unless the thread is to go on natively. */
static void resume_traced(gflops_task *task, ucontext_t *frame)
{
    gflops_registers registers;
    gflops_backend_load_context(&registers, frame);
    if (!task->cpu.needs_wrappers) {
        task->cpu.deferred = 0;
        gflops_task_set_state(task, GFLOPS_TASK_NATIVE);
        task->untraceable = gflops_backend_must_be_native(&registers) || !gflops_task_bind(task);
        if (task->untraceable || !hold_wrappers(task))
            return;
    }
    enter_tracer(task, registers.pc, frame);
    gflops_backend_sigreturn(task, frame);
}

/* A handler over gflops_backend_finish_sleep has ended that sleep, so both frames are left. */
static ucontext_t *outermost(gflops_task *task, ucontext_t *frame)
{
    gflops_registers registers;
    bool over;
    gflops_backend_load_context(&registers, frame);
    ucontext_t *sleeping = gflops_backend_sleeping_frame(&registers, &over);
    if (sleeping)
        gflops_sleep_finish(&task->sleep, over ? 0 : -EINTR);
    return sleeping ?: frame;
}

/* Whether a signal that the host handles is pending. Its system call would then have failed with
 * EINTR even without our interrupt, and must not be restarted. */
static bool handler_is_due(const gflops_task *task, ucontext_t *frame)
{
    uint64_t pending = 0;
    GFLOPS_SYSCALL(rt_sigpending, &pending, sizeof pending);
    return pending & ~*mask_of(frame) & task->actions->handled &
           ~gflops_signal_bit(GFLOPS_INTERRUPT_SIGNAL);
}

/* Sleeps out the rest of an interrupted call. As it wakes, the thread checks whether tracing is on.
 */
static _Noreturn void finish_sleep(gflops_task *task, ucontext_t *frame)
{
    gflops_task_set_state(task, GFLOPS_TASK_IN_SYSCALL);
    task->cpu.needs_wrappers = false;
    task->interrupt_sent = false;
    gflops_backend_finish_sleep(frame);
}

void gflops_signal_woken(ucontext_t *frame)
{
    gflops_task *task = gflops_task_find((pid_t)GFLOPS_SYSCALL(gettid));
    gflops_registers registers;
    gflops_backend_load_context(&registers, frame);
    if (!task)
        return;
    gflops_sleep_finish(&task->sleep, (long)*gflops_result_register(&registers));
    resume_traced(task, frame);
}

/* An interrupt that comes at a bad moment is dropped; its sender tries again if need be. */
static void on_interrupt(gflops_task *task, const siginfo_t *info, ucontext_t *frame)
{
    gflops_registers registers;
    gflops_backend_load_context(&registers, frame);
    /* Returning from this frame would end the sleep, so it is abandoned. */
    bool over = false;
    ucontext_t *sleeping = gflops_backend_sleeping_frame(&registers, &over);
    if (sleeping && !over)
        finish_sleep(task, sleeping);

    /* A timer of processor time fires as a call returns, so an EINTR is another signal's. */
    gflops_task_state state = gflops_task_state_of(task);
    bool may_have_slept = info->si_code != SI_TIMER && state != GFLOPS_TASK_TRACED &&
                          !gflops_backend_is_past_syscall(registers.pc);
    uintptr_t interrupted = registers.pc;
    pc_location where = sleeping ? IN_TRACER : recover(task, &registers, frame);
    if (where == IN_HANDLER && state == GFLOPS_TASK_TRACED)
        gflops_reading_note_undercount(GFLOPS_UNDERCOUNT_THREAD);
    if (where == IN_TRACER && info->si_errno)
        defer(task, info, frame, interrupted);
    if (where != IN_HOST) {
        task->interrupt_sent = false;
        return;
    }

    gflops_burst_is_due(&task->journal.burst);
    gflops_backend_store_context(frame, &registers);
    if (may_have_slept && gflops_backend_interrupted_syscall(&registers, &task->sleep)) {
        if (gflops_sleep_needs_restart_syscall(&task->sleep) && !gflops_program &&
            !gflops_backend_has_shadow_stack())
            finish_sleep(task, frame);
        if (!task->sleep.is_left_to_host && !handler_is_due(task, frame))
            gflops_backend_restart_syscall(&registers, &task->sleep);
        gflops_backend_store_context(frame, &registers);
    }
    /* It has left its system call. Say so before interrupt_sent lets the sender go on. */
    if (state == GFLOPS_TASK_IN_SYSCALL)
        gflops_task_set_state(task, GFLOPS_TASK_NATIVE);
    task->interrupt_sent = false;
    resume_traced(task, frame);
}

static uintptr_t run_natively(pid_t tid, int number, siginfo_t *info)
{
    return take_handler(NULL, tid, number, info) ?: GFLOPS_SIGNAL_RETURN;
}

/* False if the signal has come only because pages are protected. One that the host has blocked is
 * left pending, for any thread if it was sent to the process. */
static bool is_for_host(gflops_task *task, const siginfo_t *info, ucontext_t *frame, uintptr_t sp)
{
    if (gflops_protection_explains_signal(task, info))
        return false;
    uint64_t blocked = gflops_protection_before_handler(task, info->si_signo, sp);
    *mask_of(frame) |= blocked;
    if (!(blocked & gflops_signal_bit(info->si_signo)))
        return true;
    if (info->si_code == SI_USER)
        GFLOPS_SYSCALL(kill, GFLOPS_SYSCALL(getpid), info->si_signo);
    else
        send_again(task->tid, info->si_signo, info);
    return false;
}

uintptr_t gflops_signal_arrived(int number, siginfo_t **its_info, ucontext_t **its_frame)
{
    siginfo_t *info = *its_info;
    ucontext_t *frame = *its_frame;
    pid_t tid = (pid_t)GFLOPS_SYSCALL(gettid);
    gflops_task *task = gflops_task_find(tid);
    if (gflops_sample_signal(task, info, frame)) {
        if (task && gflops_burst_is_due(&task->journal.burst) &&
            gflops_task_state_of(task) == GFLOPS_TASK_TRACED)
            on_interrupt(task, info, frame);
        return GFLOPS_SIGNAL_RETURN;
    }
    if (is_interrupt(info)) {
        if (task)
            on_interrupt(task, info, frame);
        return GFLOPS_SIGNAL_RETURN;
    }
    if (!task)
        return run_natively(tid, number, info);

    gflops_registers registers;
    gflops_backend_load_context(&registers, frame);
    uintptr_t interrupted = registers.pc;
    pc_location where = recover(task, &registers, frame);
    if (where == IN_TRACER)
        return defer(task, info, frame, interrupted);
    if (task->sample_timer.is_masked)
        *mask_of(frame) &= ~gflops_signal_bit(GFLOPS_INTERRUPT_SIGNAL);
    if (where == IN_HANDLER) {
        if (gflops_tracing && number != GFLOPS_INTERRUPT_SIGNAL)
            gflops_reading_note_undercount(GFLOPS_UNDERCOUNT_THREAD);
        return run_natively(tid, number, info);
    }
    gflops_backend_store_context(frame, &registers);
    if (!is_for_host(task, info, frame, gflops_sp(&registers))) {
        resume_traced(task, frame);
        return GFLOPS_SIGNAL_RETURN;
    }
    if (gflops_backend_must_be_native(&registers) || !gflops_task_bind(task)) {
        gflops_dispatch_mark_untraced(task, registers.pc);
        detach(task);
        return run_natively(tid, number, info);
    }

    if (!hold_wrappers(task))
        gflops_task_block_signals(task);
    enter_tracer(task, gflops_backend_breakpoint_before(info, registers.pc), frame);
    bool names_instruction =
        number == SIGILL || number == SIGFPE || number == SIGTRAP || number == SIGSYS;
    if (names_instruction && info->si_code > 0 && (uintptr_t)info->si_addr == interrupted)
        info->si_addr = (void *)registers.pc;
    bool wants_alternate =
        number == GFLOPS_INTERRUPT_SIGNAL || (task->actions->of[number].flags & SA_ONSTACK);
    task->cpu.registers.pc = take_handler(task, tid, number, info);
    if (!task->cpu.registers.pc) {
        resume_traced(task, outermost(task, frame));
        return GFLOPS_SIGNAL_RETURN;
    }
    gflops_signal_stack_deliver(&task->signal_stack, wants_alternate, its_info, its_frame);
    if (gflops_follows_calls())
        gflops_paths_expect_return(task, gflops_backend_handler_sp(*its_frame));
    /* The handler is the host's work, even if the pause that it interrupts is not. */
    if (atomic_exchange(&task->paused, false))
        task->paused_frame = (uintptr_t)*its_frame;
    return GFLOPS_SIGNAL_DISPATCH;
}

void gflops_signal_return(gflops_task *task)
{
    ucontext_t *frame = gflops_backend_frame_of(task);
    if (task->paused_frame == (uintptr_t)frame) {
        task->paused_frame = 0;
        task->paused = true;
    }
    frame = outermost(task, frame);
    gflops_registers registers;
    gflops_backend_load_context(&registers, frame);
    if (gflops_backend_must_be_native(&registers)) {
        gflops_dispatch_mark_untraced(task, registers.pc);
        detach(task);
        gflops_backend_sigreturn_natively(frame);
    }
    gflops_signal_stack_return(&task->signal_stack, frame);
    gflops_backend_sigreturn(task, frame);
}
