/* The host's signal actions. While tracing is on, the kernel has the tracer's handler in the place
 * of each of the host's, which are kept here. Needs the tracer's mutex unless it says otherwise. */
#ifndef GFLOPS_TRACER_LINUX_ACTIONS_H
#define GFLOPS_TRACER_LINUX_ACTIONS_H

#include "instrument/tracer/base/kernel.h"

#define GFLOPS_SIGNALS 64

/* The signal that asks a thread to look whether tracing is on. It is glibc's for setuid, so no
 * thread blocks it, no program uses it, and glibc's handler passes over ours if it comes late. */
#define GFLOPS_INTERRUPT_SIGNAL 33

/* As the kernel has it. */
typedef struct gflops_action {
    uintptr_t handler;
    unsigned long flags;
    uintptr_t restorer;
    uint64_t mask;
} gflops_action;

typedef struct gflops_actions {
    gflops_action of[GFLOPS_SIGNALS + 1];
    uint64_t handled; /* a bit for each signal that had a handler at the last look */
    uint64_t wrapped;
} gflops_actions;

extern gflops_actions gflops_process_actions;

static inline uint64_t gflops_signal_bit(int number)
{
    return UINT64_C(1) << (number - 1);
}

static inline bool gflops_action_is_handler(const gflops_action *action)
{
    return action->handler > 1; /* SIG_DFL and SIG_IGN */
}

void gflops_actions_wrap(void);
void gflops_actions_unwrap(void);

/* Makes sure that an interrupt reaches the tracer. */
void gflops_actions_expect_interrupts(void);

/* The same for SIGSEGV, unless the host ignores it. From now on every signal comes on the alternate
 * stack, since the kernel could not build its frame on a page that is protected. */
void gflops_actions_expect_faults(void);

/* For when no interrupt or fault of the tracer's will come again: the host's handler, if it has
 * one, runs natively from now on. */
void gflops_actions_give_back_interrupt(void);

/* What rt_sigaction does, as the host must see it. */
long gflops_actions_change(gflops_actions *actions, const long arguments[6]);

/* The action to take for a signal that has come. Needs no mutex. */
gflops_action gflops_actions_take(gflops_actions *actions, int number);

#endif
