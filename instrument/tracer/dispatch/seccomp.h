/* Hosts that confine themselves with seccomp. Their filters reach the kernel unchanged. The tracer
 * keeps copies, and makes no call of its own that one of them forbids.
 *
 * Most of its calls can fail at no more cost than a mark. Those for signals cannot, so without them
 * it goes on only in a whole program that has no handler, and else lets the process run natively.
 * For signals and mutexes, and in spans, a filter of one thread is taken for all threads'. */
#ifndef GFLOPS_TRACER_DISPATCH_SECCOMP_H
#define GFLOPS_TRACER_DISPATCH_SECCOMP_H

#include "instrument/seccomp_filter.h"
#include "instrument/tracer/core/task.h"

/* For a task at a call of prctl or seccomp; answers as gflops_syscall_intercept does. */
bool gflops_seccomp_intercept(gflops_task *task, long number, const long arguments[6]);

/* Takes the filters that the library has seen, in spans and between them. False if no span can
 * begin under them. */
bool gflops_seccomp_adopt(const gflops_seccomp_filter *newest);

/* For a filter that may soon be in force; NULL if it is not known. */
void gflops_seccomp_expect(const gflops_seccomp_filter *coming);

/* Whether the kernel will certainly not carry out this call of the task's. */
bool gflops_seccomp_denies(const gflops_task *task, long number, const long arguments[6]);

/* Whether it may raise SIGSYS. Which threads a filter binds is not known if it came between spans.
 */
bool gflops_seccomp_may_trap(long number, const long arguments[6]);

/* Whether the loader could start under these filters, which it would not know. */
bool gflops_seccomp_lets_loader_run(void);

#endif
