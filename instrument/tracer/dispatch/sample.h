/* Where in the host a time sample has found its thread. See sampler/timer.h. */
#ifndef GFLOPS_TRACER_DISPATCH_SAMPLE_H
#define GFLOPS_TRACER_DISPATCH_SAMPLE_H

#include "instrument/tracer/core/task.h"

/* Takes the sample if the signal is the timer's. False for any other signal. The registers stay as
 * they are. The task may be NULL. */
bool gflops_sample_signal(gflops_task *task, const siginfo_t *info, ucontext_t *frame);

/* Before the thread runs translated code again. Takes the sample that a stopped timer missed. */
void gflops_sample_resume(gflops_task *task);

/* Ends all threads' sampling, and waits for the handlers that are under way. */
void gflops_sample_cancel_all(void);

#endif
