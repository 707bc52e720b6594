#include "instrument/tracer/dispatch/dispatch.h"

#include "instrument/tracer/base/program.h"
#include "instrument/tracer/cache/burst.h"
#include "instrument/tracer/cache/simulator.h"
#include "instrument/tracer/core/backend.h"
#include "instrument/tracer/core/paths.h"
#include "instrument/tracer/core/reading.h"
#include "instrument/tracer/dispatch/catchup.h"
#include "instrument/tracer/dispatch/protection.h"
#include "instrument/tracer/dispatch/requests.h"
#include "instrument/tracer/dispatch/sample.h"
#include "instrument/tracer/dispatch/syscalls.h"
#include "instrument/tracer/python/lines.h"

extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

bool gflops_dispatch_owns(uintptr_t pc)
{
    return pc >= (uintptr_t)__ehdr_start && pc < (uintptr_t)__etext;
}

static void go_native(gflops_task *task, uintptr_t pc)
{
    task->lost_at = pc ?: UINTPTR_MAX;
}

/* A whole program may end natively, with no later chance to say so. */
void gflops_dispatch_mark_untraced(gflops_task *task, uintptr_t pc)
{
    go_native(task, pc);
    if (gflops_program)
        gflops_reading_note_undercount(GFLOPS_UNDERCOUNT_UNFOLLOWED);
}

void gflops_dispatch_clear_untraced(gflops_task *task, uintptr_t pc)
{
    uintptr_t lost_at = atomic_exchange(&task->lost_at, 0);
    if (lost_at && lost_at != (pc ?: UINTPTR_MAX))
        gflops_reading_note_undercount(GFLOPS_UNDERCOUNT_UNFOLLOWED);
}

static bool is_wanted(const gflops_task *task)
{
    return gflops_tracing && !task->paused && !task->lost_at &&
           (!task->is_other_process || gflops_program);
}

/* The state is published before the look, and tracing is switched before its states are read, so
 * at least one side sees the other. */
static bool commit(gflops_task *task, gflops_task_state state, uintptr_t jump)
{
    /* Most pauses are short, and so the timer runs on until a sample finds one. */
    if (state == GFLOPS_TASK_NATIVE && (!task->paused || task->sample_timer.in_syscall))
        gflops_sample_timer_suspend(&task->sample_timer, GFLOPS_SAMPLE_PROGRAM);
    gflops_publish_resume(task, state == GFLOPS_TASK_TRACED);
    task->cpu.jump = jump;
    if (state != GFLOPS_TASK_TRACED)
        task->generation = 0;
    if (state != GFLOPS_TASK_NATIVE)
        atomic_store_explicit(&task->cpu.needs_wrappers, true, memory_order_relaxed);
    gflops_task_set_state(task, state);
    if (state == GFLOPS_TASK_TRACED)
        task->unread = true;
    if (is_wanted(task) == (state != GFLOPS_TASK_NATIVE))
        return true;
    gflops_task_set_state(task, GFLOPS_TASK_IN_TRACER);
    return false;
}

/* The way through the stack is the safe one once handlers may be unwrapped. But a thread that is
 * lost may have no stack, and a whole program's handlers stay wrapped. */
static bool detach(gflops_task *task, uintptr_t pc)
{
    gflops_protection_suspend(task);
    bool directly =
        GFLOPS_ARCH_JUMPS_TO_HOST && pc && (gflops_program || (task->lost_at && gflops_tracing));
    if (!commit(task, GFLOPS_TASK_NATIVE, directly ? pc : GFLOPS_JUMP_DETACH))
        return false;
    if (directly)
        task->cpu.needs_wrappers = false;
    return true;
}

static uintptr_t find_code(gflops_task *task, gflops_link *link, bool indirect)
{
    uintptr_t pc = task->cpu.registers.pc;
    int error = EFAULT;
    gflops_catchup_await(task);
    gflops_protection_enter_code(task);
    gflops_burst_update(&task->journal);
    uint64_t began = task->journal.burst.on ? gflops_arch_ticks() : 0;
    task->sample_timer.is_translating = true;
    gflops_mutex_lock(&gflops_tracer_mutex);
    gflops_python_watch(pc, indirect);
    bool fits = gflops_backend_fit_code(task);
    gflops_fragment *fragment =
        !fits || gflops_dispatch_owns(pc) ? NULL : gflops_code_get(task, pc, indirect, &error);
    if (fragment && link)
        gflops_code_link(link, fragment);
    gflops_mutex_unlock(&gflops_tracer_mutex);
    task->sample_timer.is_translating = false;
    if (began)
        gflops_burst_note_translation(&task->journal.burst, gflops_arch_ticks() - began);
    if (fragment)
        return (uintptr_t)fragment->start + fragment->body;

    if (error == ENOMEM)
        gflops_reading_note_undercount(GFLOPS_UNDERCOUNT_LIMIT);
    if (!fits)
        gflops_reading_note_undercount(GFLOPS_UNDERCOUNT_UNFOLLOWED);
    go_native(task, pc);
    return 0;
}

static void resume(gflops_task *task, gflops_link *link, bool indirect)
{
    for (;; link = NULL) {
        uintptr_t pc = task->cpu.registers.pc;
        if (pc == (uintptr_t)gflops_backend_gate) {
            gflops_protection_suspend(task);
            gflops_requests_serve(task);
        } else if (!is_wanted(task)) {
            if (detach(task, pc))
                return;
        } else {
            gflops_sample_resume(task);
            uintptr_t code = find_code(task, link, indirect);
            if (code && commit(task, GFLOPS_TASK_TRACED, code))
                return;
        }
    }
}

static void begin_again(gflops_task *task, gflops_link *link)
{
    gflops_mutex_lock(&gflops_tracer_mutex);
    task->cpu.registers.pc = (uintptr_t)link->owner->start + link->site;
    gflops_backend_recover(task, link->owner, &task->cpu.registers);
    if (link->exit == GFLOPS_EXIT_STALE)
        gflops_code_drop(link->owner);
    else if (link->exit == GFLOPS_EXIT_HOT)
        gflops_protection_consider(task, link->owner);
    else if (link->exit == GFLOPS_EXIT_COUNTDOWN)
        gflops_inspection_run(task, link);
    else if (link->exit == GFLOPS_EXIT_ODD_RETURN)
        gflops_paths_fix(task);
    gflops_mutex_unlock(&gflops_tracer_mutex);
}

static bool learn_path(gflops_task *task, const gflops_link *link)
{
    gflops_registers call = task->cpu.registers;
    call.pc = (uintptr_t)link->owner->start + link->site;
    gflops_backend_locate(link->owner, &call);
    bool may_go_on = true;
    gflops_mutex_lock(&gflops_tracer_mutex);
    if (link->exit == GFLOPS_EXIT_NEW_CALL)
        may_go_on = gflops_paths_learn_call(task, call.pc, (uint32_t)link->target);
    else
        gflops_paths_learn_slot(task, (uint32_t)link->target, link->exit == GFLOPS_EXIT_NEW_AMOUNT);
    gflops_mutex_unlock(&gflops_tracer_mutex);
    return may_go_on;
}

/* For the exits after which the code goes on. False if it cannot. */
static bool go_on(gflops_task *task, const gflops_link *link)
{
    task->cpu.registers.pc = gflops_backend_after(link);
    if (link->exit == GFLOPS_EXIT_JOURNAL)
        gflops_burst_update(&task->journal);
    else if (link->exit == GFLOPS_EXIT_BYTECODE)
        gflops_python_end_bytecode(task);
    else if (!learn_path(task, link))
        return false;
    return task->journal.burst.on == link->owner->probed && !link->owner->dropped &&
           commit(task, GFLOPS_TASK_TRACED, task->cpu.registers.pc);
}

/* A debugger knows its breakpoint only by its address, and may have taken it out by the next time.
 * The host's own comes straight back as a signal, and nothing is lost. */
static void run_natively(gflops_task *task, gflops_link *link)
{
    gflops_mutex_lock(&gflops_tracer_mutex);
    gflops_code_drop(link->owner);
    gflops_mutex_unlock(&gflops_tracer_mutex);
    if (gflops_backend_is_breakpoint(link->target) &&
        (task->actions->handled & gflops_signal_bit(SIGTRAP)))
        go_native(task, link->target);
    else
        gflops_dispatch_mark_untraced(task, link->target);
}

static uintptr_t prepare_syscall(gflops_task *task)
{
    gflops_sleep *sleep = &task->sleep;
    sleep->number = gflops_backend_syscall_of(task, sleep->arguments);
    sleep->pc = task->cpu.registers.pc + GFLOPS_ARCH_SYSCALL_BYTES;
    sleep->remainder = 0;
    sleep->is_left_to_host = sleep->is_over = false;
    return gflops_backend_make_syscall(task);
}

static void take_exit(gflops_task *task, gflops_link *link)
{
    task->cpu.registers.pc = link->target;
    switch ((gflops_exit)link->exit) {
    case GFLOPS_EXIT_BRANCH:
        resume(task, link, false);
        return;
    case GFLOPS_EXIT_SYSCALL:
        if (!is_wanted(task) || gflops_syscall_intercept(task))
            break;
        gflops_sample_timer_make_syscall(&task->sample_timer);
        if (commit(task, GFLOPS_TASK_IN_SYSCALL, prepare_syscall(task)))
            return;
        break;
    case GFLOPS_EXIT_NATIVE:
        run_natively(task, link);
        break;
    default:
        if (link->exit >= GFLOPS_EXIT_JOURNAL && go_on(task, link))
            return;
        begin_again(task, link);
        break;
    }
    resume(task, NULL, false);
}

/* It may have met a protected page through a pointer that call_targets.h does not know of. */
static void retry_failed_syscall(gflops_task *task)
{
    gflops_registers *registers = &task->cpu.registers;
    if (registers->pc == task->sleep.pc && (long)*gflops_result_register(registers) == -EFAULT &&
        gflops_protection_explains_failure(task))
        gflops_backend_restart_syscall(registers, &task->sleep);
}

void gflops_dispatch(gflops_task *task, uintptr_t reason)
{
    gflops_task_set_state(task, GFLOPS_TASK_IN_TRACER);
    if (gflops_journal_length(&task->journal) > 0)
        gflops_simulator_run(task, reason > GFLOPS_ENTER_STACK_JUMP &&
                                       ((gflops_link *)reason)->exit == GFLOPS_EXIT_SYSCALL);
    switch (reason) {
    case GFLOPS_ENTER_STACK_JUMP:
        gflops_requests_note_stack_jump(task);
        if (gflops_follows_calls())
            gflops_paths_unwind(task, gflops_sp(&task->cpu.registers));
        resume(task, NULL, false);
        break;
    case GFLOPS_ENTER_MISS:
        resume(task, NULL, true);
        break;
    case GFLOPS_ENTER_RESUME:
        /* A handler that began natively may return into one of the back end's routines. */
        gflops_backend_recover_routine(task, &task->cpu.registers);
        retry_failed_syscall(task);
        resume(task, NULL, false);
        break;
    default:
        take_exit(task, (gflops_link *)reason);
    }
}
