/* The count of one stretch of a thread's run, with what other threads did under it: what COUNT_OPS
 * returns. It holds only the words that the thread has in use. */
#ifndef GFLOPS_RUNTIME_STATE_METER_H
#define GFLOPS_RUNTIME_STATE_METER_H

#include "lib/runtime/state/frame.h"

/* In gflops_meter.within: the meter never started. */
#define GFLOPS_METER_IDLE UINT64_MAX

/* What lies behind a gflops_meter_. */
typedef struct __attribute__((may_alias)) gflops_meter {
    uint64_t scope;            /* the serial of the frame that it closes, or 0 */
    uint64_t within;           /* the serial of the frame that it reads, or 0 */
    int64_t span;              /* the tracer's number for the span that it closes too, or 0 */
    struct gflops_span *ended; /* that span, once it has */
    uint64_t began;            /* in nanoseconds, if it was asked to trace */
    uint64_t own_sum;
    unsigned forks;
    unsigned threads; /* that worked at once; only a hidden frame knows of others */
    uint32_t incomplete;
    unsigned length;
    uint8_t words[GFLOPS_WORDS];
    uint64_t counts[GFLOPS_WORDS]; /* the first reading, and at the end the count */
} gflops_meter;

_Static_assert(sizeof(gflops_meter) <= sizeof(gflops_meter_), "callers reserve the room");

/* These two need the thread settled, and its lock. It starts in the innermost frame. */
GFLOPS_HOT void gflops_meter_start(gflops_meter *meter, const gflops_thread *self)
{
    meter->within = self->depth ? gflops_top(self)->serial : 0;
    meter->forks = gflops_world.forks;
    meter->own_sum = self->cursor.sum;
    meter->length = self->cursor.used_count;
    for (unsigned i = 0; i < self->cursor.used_count; i++)
        meter->counts[i] = gflops_frames_read(self, self->depth, self->cursor.used[i]);
}

GFLOPS_HOT void gflops_meter_stop(gflops_meter *meter, const gflops_thread *self, unsigned depth)
{
    /* A forked child's counters start again from zero. */
    unsigned started = meter->forks == gflops_world.forks ? meter->length : 0;
    meter->length = self->cursor.used_count;
    for (unsigned i = 0; i < self->cursor.used_count; i++) {
        uint8_t word = self->cursor.used[i];
        meter->words[i] = word;
        meter->counts[i] =
            gflops_frames_read(self, depth, word) - (i < started ? meter->counts[i] : 0);
    }

    const gflops_frame *frame = &self->frames[depth];
    meter->incomplete |= frame->incomplete;
    meter->threads = self->cursor.sum != meter->own_sum;
    if (frame->hidden)
        meter->threads += frame->helpers < frame->most_alive ? frame->helpers : frame->most_alive;
}

/* Counts as COUNT_OPS does, but is no region. */
void gflops_meter_begin_hidden(gflops_meter *meter, const gflops_site_ *site);

/* Ends it. The count goes to work, unless that is NULL. */
void gflops_meter_finish(gflops_meter *meter, gflops_work *work);

#endif
