/* Each thread of a whole program samples itself, when a timer on the monotonic clock sends it
 * GFLOPS_INTERRUPT_SIGNAL. Timers of processor time would be safer, but stop at the kernel's tick.
 *
 * That signal would cut a sleep, a read or a write short, so the timer is stopped for system calls,
 * and while the thread runs natively. That takes 10 us in a virtual machine, and two classes of
 * call do without (linux/call_class.h). For a brief one the signal is blocked, and its sample then
 * tells of the call. One that the kernel restarts is left to the first sample, which stops the
 * timer. No thread ever waits with the signal blocked, since libc sends it too, for setuid, and
 * waits for every thread's answer.
 *
 * In an emulator or under a debugger, a sample can take longer than the period, and the next would
 * be due before the thread has done anything. So where samples are slow, each delays the next.
 *
 * Nothing here knows of translated code. Unless it says otherwise, a function is for the thread
 * whose timer it is given. */
#ifndef GFLOPS_TRACER_SAMPLER_TIMER_H
#define GFLOPS_TRACER_SAMPLER_TIMER_H

#include "instrument/tracer/base/kernel.h"
#include "instrument/tracer/sampler/samples.h"

#include <signal.h>

/* All zeros is that of a thread that is not sampled. */
typedef struct gflops_sample_timer {
    _Atomic int id_plus_1;
    uint64_t image;
    uint32_t thread;
    pid_t tid;
    uintptr_t stack_top; /* nothing above it is copied, on the stack that the thread began on */

    /* The handler reads these at any moment. */
    volatile bool in_syscall, may_sleep, is_masked, is_stopped, is_translating;
    atomic_bool in_handler;
    gflops_sample_kind stopped_for;

    _Atomic uint64_t region, region_changes;
    uint32_t python_frame; /* for the next sample */

    uint64_t due;   /* the next sample's time */
    uint64_t delay; /* by which that was put off; a multiple of the period */
    /* What the last samples took, with their delivery. The least tells, since any may be held up.
     */
    uint64_t costs[3];
    uint64_t handler_began, handler_due;
    bool may_be_held_up; /* since the last handler: by a system call, a fault or another thread */
    bool found_program;
    uint64_t sleeps, faults, preemptions; /* as last read */
    /* No sample can find the handler at work, or tell the tracer's work around a system call from
     * the call. So those times are added up, and take whole samples of the program and of calls. */
    int64_t handler_owed, calls_owed;
    uint64_t call_entered, ticks_around_calls; /* the second since the last sample */
    uint64_t last_time, last_ticks;
    uint32_t taken;
} gflops_sample_timer;

/* Once for a program, before any thread starts. */
void gflops_sampling_start(gflops_sample_buffer *shared, const gflops_sample_plan *chosen);

/* The signal must be blocked, and come on a stack of its own. Set the thread's names first. */
void gflops_sample_timer_start(gflops_sample_timer *timer);
void gflops_sample_timer_end(gflops_sample_timer *timer);
/* For any thread's, when a seccomp filter is about to forbid what sampling needs. */
void gflops_sample_timer_cancel(gflops_sample_timer *timer);

/* See gflops_resumption. */
void gflops_sample_timer_set_region(gflops_sample_timer *timer, uint64_t region, bool leads);

bool gflops_sample_timer_sent(const siginfo_t *info);

/* Around the handler's work, whether or not it takes a sample. */
void gflops_sample_timer_enter_handler(gflops_sample_timer *timer);
void gflops_sample_timer_leave_handler(gflops_sample_timer *timer);

/* The registers are the host's own, and are not read for overhead. */
void gflops_sample_timer_take(gflops_sample_timer *timer, gflops_sample_kind kind,
                              const gflops_registers *registers, uint32_t module);

/* Before each of the host's system calls. */
void gflops_sample_timer_enter_syscall(gflops_sample_timer *timer, long number,
                                       const long arguments[6]);

/* Once the tracer has only to make that call, if it leaves it to the kernel as it is. */
void gflops_sample_timer_make_syscall(gflops_sample_timer *timer);

/* Before the thread runs natively or sleeps. Until it resumes, its time is of this kind. */
void gflops_sample_timer_suspend(gflops_sample_timer *timer, gflops_sample_kind kind);

/* Whether it has been stopped past a sample's time, so that resuming will take one. */
bool gflops_sample_timer_is_overdue(const gflops_sample_timer *timer);

/* After a call or a suspension. If any signals are blocked for now, ours joins them. */
void gflops_sample_timer_resume(gflops_sample_timer *timer, const gflops_registers *registers,
                                _Atomic uint64_t *deferred);

/* A back end implements these. */

void gflops_backend_dwarf_registers(const gflops_registers *registers, uint64_t *dwarf);
/* Whether the registers of a signal's frame are as a fault leaves them; or a system call. */
bool gflops_backend_after_fault(const gflops_registers *registers);
bool gflops_backend_after_syscall(const gflops_registers *registers);

#endif
