/* Attributes the tracer's counts to regions, by the same rules as the macros' counts.
 *
 * The tracer counts for each thread and knows nothing of regions. So while the process is traced,
 * every opening or closing of a region takes the slow path and reads the counts of all threads. A
 * thread with regions open gives its counts to the innermost at once. An unscoped thread keeps them
 * for the flush that follows (see flush.h).
 *
 * Tracing lasts while any span is open (see span.h), and under `gflops run` for the whole run. What
 * the tracer counts before the first span's region opens, or after the last one's closes, belongs
 * to nothing. */
#ifndef GFLOPS_RUNTIME_ATTRIBUTION_TRACED_H
#define GFLOPS_RUNTIME_ATTRIBUTION_TRACED_H

#include "lib/runtime/state/frame.h"
#include "lib/runtime/state/meter.h"

/* Keeps the library's own arithmetic out of the counts, from now on. */
void gflops_traced_exclude_guests(void);

/* The rest need the world's lock, and stop the world if there is anything to do. */

/* Reads the tracer, if the process is traced. The number is that of a span which the calling thread
 * is opening or closing, or 0. */
void gflops_traced_take(int64_t span);

/* Begins tracing, unless it is on, for an engaged thread that is about to open a span. */
void gflops_traced_start(gflops_thread *self);

/* Ends it, if no span is left. */
void gflops_traced_review(void);

/* After a boundary: time samples of gflops run are now of the thread's innermost region. */
void gflops_traced_publish_region(gflops_thread *thread);

/* Empties the giver's traced work into an account of its record, and counts it under the owner's
 * frame at this depth. The owner is NULL for work outside all regions. */
void gflops_traced_give(gflops_thread *giver, gflops_record *record, gflops_account *account,
                        gflops_thread *owner, unsigned depth);

/* A part of that: counts it in the spans and call paths around the frame, and leaves in the giver
 * what an account is to get. */
void gflops_traced_count_under(gflops_thread *giver, gflops_thread *owner, unsigned depth);

/* Marks the traced counts of all that is open, if the process is traced. */
void gflops_traced_doubt(uint32_t reasons);

/* The GFLOPS_INCOMPLETE_ bits for these GFLOPS_UNDERCOUNT_ bits. */
uint32_t gflops_traced_reasons(unsigned tracer_doubts);

/* For a frame whose time up to now is being added to its record. */
static inline void gflops_traced_add_time(const gflops_thread *thread, const gflops_frame *frame,
                                          uint64_t now)
{
    if (gflops_frame_is_traced(thread, frame) && !frame->hidden && now > frame->start)
        frame->record->traced_ticks += now - frame->start;
}

#endif
