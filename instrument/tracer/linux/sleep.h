/* The system calls that threads sleep in, and how each goes on after the tracer has interrupted it
 * with a signal, so that the host notices nothing. */
#ifndef GFLOPS_TRACER_LINUX_SLEEP_H
#define GFLOPS_TRACER_LINUX_SLEEP_H

#include "instrument/tracer/base/kernel.h"

#include <time.h>

typedef struct gflops_sleep {
    uintptr_t pc; /* after the call */
    long number;
    long arguments[6];
    /* Where an interrupted nanosleep writes the time left, or 0; and what was there before. */
    uintptr_t remainder;
    struct timespec unwritten;
    bool is_left_to_host; /* which gets EINTR, and makes the call again */
    bool is_over;         /* the thread has been seen running since, natively */
} gflops_sleep;

/* Whether the call can go on with no trace of an interruption. If so, prepares for one. */
bool gflops_sleep_may_be_interrupted(gflops_sleep *sleep, bool host_retries_epoll);

/* Whether its timeout is relative, and known only to the kernel's restart_syscall by now. Any other
 * call is simply made again. */
bool gflops_sleep_needs_restart_syscall(const gflops_sleep *sleep);

/* For such a call that has ended with this result: undoes what the interruption wrote. */
void gflops_sleep_finish(gflops_sleep *sleep, long result);

#endif
