/* Counting a stretch of the calling thread's run with the tracer: COUNT_OPS_AUTO, and the counted
 * runs of a benchmark. Both are called as the host, outside any gflops_guest. */
#ifndef GFLOPS_RUNTIME_API_AUTO_H
#define GFLOPS_RUNTIME_API_AUTO_H

#include "lib/runtime/state/meter.h"
#include "lib/runtime/support/thread_work.h"

#include <gflops/binding.h>

typedef struct gflops_trace_count {
    gflops_lanes lanes; /* the caller frees these three */
    gflops_top_k hotspots;
    gflops_thread_work thread_work;
    uint64_t nanoseconds;
    unsigned threads; /* that did flop at once */
    uint32_t incomplete;
    bool known; /* false where nothing was traced */
} gflops_trace_count;

/* Without a name it is no region. For the frame, see gflops_span_start; from is the return address
 * into the user's code. */
void gflops_trace_begin(gflops_meter *meter, const char *name, const gflops_site_ *site,
                        const void *frame, const void *from);
/* For a benchmark: counts bytes and their traffic too, unless something else is being traced. The
 * simulated caches are as the last such count left them, or else cold. */
void gflops_trace_begin_simulating(gflops_meter *meter, const gflops_site_ *site, const void *frame,
                                   bool cold);
gflops_trace_count gflops_trace_end(gflops_meter *meter);

/* The same, in the form that users get. */
void gflops_trace_end_measurement(gflops_meter *meter, gflops_measurement *measurement);

/* A span that is only asked for its hotspots, and of which no region learns. Returns its number, or
 * 0, without a word, if the tracer cannot work or is at work already. */
int64_t gflops_trace_begin_unrecorded(const void *frame);
/* The caller frees them. */
gflops_top_k gflops_trace_end_unrecorded(int64_t span);

#endif
