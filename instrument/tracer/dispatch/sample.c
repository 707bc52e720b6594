#include "instrument/tracer/dispatch/sample.h"

#include "instrument/tracer/base/globals.h"
#include "instrument/tracer/core/backend.h"
#include "instrument/tracer/dispatch/dispatch.h"
#include "instrument/tracer/dispatch/signals.h"
#include "instrument/tracer/dispatch/thread_status.h"
#include "instrument/tracer/python/lines.h"

/* Enough for the other threads' samples, which come at the same moment. */
#define MUTEX_TRIES 2000

/* A sample is not worth sleeping for: the next will have its time. */
static bool try_mutex(void)
{
    for (int i = 0; i < MUTEX_TRIES; i++) {
        if (gflops_mutex_try(&gflops_tracer_mutex))
            return true;
        gflops_arch_relax();
    }
    return false;
}

static void sample_translated(gflops_task *task, gflops_registers *registers)
{
    if (!try_mutex())
        return;
    gflops_place place = gflops_code_place(registers->pc);
    if (gflops_python_module) {
        uint32_t slot = 0;
        int64_t progress =
            place.fragment ? gflops_backend_loop_progress(task, place.fragment, *registers, &slot)
                           : 0;
        task->sample_timer.python_frame = gflops_python_sample(task, slot, progress);
    }
    bool has_faulted = place.fragment && gflops_backend_after_fault(registers);
    bool is_added =
        place.link || (place.fragment && !gflops_backend_locate(place.fragment, registers));
    gflops_sample_kind kind = has_faulted ? GFLOPS_SAMPLE_FAULT
                              : is_added  ? GFLOPS_SAMPLE_OVERHEAD
                                          : GFLOPS_SAMPLE_PROGRAM;
    gflops_mapping mapping;
    uint32_t module = gflops_maps_recall(registers->pc, &mapping) ? mapping.module : 0;
    gflops_mutex_unlock(&gflops_tracer_mutex);
    gflops_sample_timer_take(&task->sample_timer, kind, registers, module);
}

static void sample_python_in_syscall(gflops_task *task)
{
    if (!try_mutex())
        return;
    task->sample_timer.python_frame = gflops_python_sample(task, 0, 0);
    gflops_mutex_unlock(&gflops_tracer_mutex);
}

static void sample(gflops_task *task, const ucontext_t *frame)
{
    gflops_registers registers;
    gflops_backend_load_context(&registers, frame);
    /* After a call that the tracer made with all signals blocked, they come as it leaves. */
    bool in_syscall =
        task->sample_timer.in_syscall || (gflops_backend_is_leaving(registers.pc) &&
                                          gflops_backend_after_syscall(&task->cpu.registers));
    if (in_syscall && gflops_python_module)
        sample_python_in_syscall(task);
    if (in_syscall)
        gflops_sample_timer_take(&task->sample_timer, GFLOPS_SAMPLE_SYSCALL, &task->cpu.registers,
                                 0);
    else if (task->sample_timer.is_translating)
        gflops_sample_timer_take(&task->sample_timer, GFLOPS_SAMPLE_TRANSLATION, NULL, 0);
    else if (gflops_task_state_of(task) != GFLOPS_TASK_TRACED || gflops_dispatch_owns(registers.pc))
        gflops_sample_timer_take(&task->sample_timer, GFLOPS_SAMPLE_OVERHEAD, NULL, 0);
    else
        sample_translated(task, &registers);
}

bool gflops_sample_signal(gflops_task *task, const siginfo_t *info, ucontext_t *frame)
{
    gflops_sample_timer *timer = task ? &task->sample_timer : NULL;
    if (!gflops_sample_timer_sent(info))
        return false;
    if (timer && !timer->is_stopped) {
        gflops_sample_timer_enter_handler(timer);
        sample(task, frame);
        task->gaps.resumed = gflops_python_module ? gflops_arch_ticks() : 0;
        if (task->paused && gflops_task_state_of(task) == GFLOPS_TASK_NATIVE)
            gflops_sample_timer_suspend(timer, GFLOPS_SAMPLE_OVERHEAD);
        else if (timer->may_sleep && gflops_task_state_of(task) == GFLOPS_TASK_IN_SYSCALL)
            gflops_sample_timer_suspend(timer, GFLOPS_SAMPLE_SYSCALL);
        gflops_sample_timer_leave_handler(timer);
    }
    return true;
}

void gflops_sample_resume(gflops_task *task)
{
    gflops_sample_timer *timer = &task->sample_timer;
    if (gflops_python_module && timer->stopped_for == GFLOPS_SAMPLE_SYSCALL &&
        gflops_sample_timer_is_overdue(timer))
        sample_python_in_syscall(task);
    gflops_sample_timer_resume(timer, &task->cpu.registers, &task->cpu.deferred);
}

void gflops_sample_cancel_all(void)
{
    GFLOPS_EACH_TASK (task)
        if (gflops_task_state_of(task) != GFLOPS_TASK_ENDED)
            gflops_sample_timer_cancel(&task->sample_timer);
    gflops_polling polling = {.timeout = GFLOPS_INTERRUPT_TIMEOUT_NANOSECONDS};
    GFLOPS_EACH_TASK (task)
        while (gflops_task_state_of(task) != GFLOPS_TASK_ENDED && task->sample_timer.in_handler &&
               gflops_polling_wait(&polling))
            continue;
}
