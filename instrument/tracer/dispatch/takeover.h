/* Brings the other threads into translated code as tracing begins, and out of it as it ends.
 *
 * Each is interrupted with a signal, whose handler redirects it. The exception is a thread asleep
 * in a system call that the signal would visibly cut short (sleep.h). That one is left alone, and
 * if its processor time then grows, the counts are marked as incomplete. A thread that was traced
 * when it went to sleep needs neither: it wakes in the tracer. */
#ifndef GFLOPS_TRACER_DISPATCH_TAKEOVER_H
#define GFLOPS_TRACER_DISPATCH_TAKEOVER_H

#include "instrument/tracer/core/task.h"
#include "instrument/tracer/interface/tracer.h"

/* These two are called after gflops_tracing has changed, by one thread at a time and without the
 * tracer's mutex. The first is called for every span, the `first` or a later one that is open, and
 * tells whether any thread had to be interrupted. */
bool gflops_takeover_begin(gflops_task *self, const gflops_span_start *wanted, bool first);
void gflops_takeover_end(gflops_task *self);

/* Notes an undercount if a thread has run natively since the last check. Needs the mutex. */
void gflops_takeover_check_missed(void);

#endif
