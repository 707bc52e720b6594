/* Where in the host a time sample has found its thread. See sampler/timer.h. */
#ifndef GFLOPS_TRACER_DISPATCH_SAMPLE_H
#define GFLOPS_TRACER_DISPATCH_SAMPLE_H

#include "instrument/tracer/core/task.h"

/* Takes the sample if the signal is the timer's, and answers if it is the wake-up below. False for
 * any other signal. The registers stay as they are. The task may be NULL. */
bool gflops_sample_signal(gflops_task *task, const siginfo_t *info, ucontext_t *frame);

/* For a system call of the host's. libc sends GFLOPS_INTERRUPT_SIGNAL too, for setuid, and waits
 * for an answer. So a thread that sleeps with it blocked is woken by another signal of libc's.
 * Returns whether it has made the call. */
bool gflops_sample_send_and_wake(long number, const long arguments[6], long *result);

/* Ends all threads' sampling, and waits for the handlers that are under way. */
void gflops_sample_cancel_all(void);

#endif
