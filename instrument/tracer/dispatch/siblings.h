/* What a reading needs of the threads beside the caller: their counts up to this moment, and
 * whether they are still at work. Threads that the reading lists as engaged are passed over. These
 * are called by one thread at a time, without the tracer's mutex. */
#ifndef GFLOPS_TRACER_DISPATCH_SIBLINGS_H
#define GFLOPS_TRACER_DISPATCH_SIBLINGS_H

#include "instrument/tracer/core/task.h"
#include "instrument/tracer/interface/tracer.h"

/* Whether gflops_siblings_settle has anything to do. Any number of threads may ask at once. */
bool gflops_siblings_are_in_loops(const gflops_trace_reading *reading);

/* Interrupts the threads that are in a loop which is counted as it ends, and waits for its count so
 * far.
 */
void gflops_siblings_settle(const gflops_trace_reading *reading);

/* Waits until each thread that can run has done so for a moment. False if there is none. */
bool gflops_siblings_await_progress(const gflops_trace_reading *reading);

/* False where that would return false at once. Needs no mutex. */
bool gflops_siblings_may_run(const gflops_trace_reading *reading);

#endif
