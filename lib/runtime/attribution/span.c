#include "lib/runtime/attribution/span.h"

static _Atomic uint64_t last_serial;

bool gflops_span_was_ever_opened(void)
{
    return last_serial > 0;
}

void gflops_span_push(gflops_thread *thread, int64_t number)
{
    gflops_span *span = gflops_allocate(sizeof *span);
    if (!span) {
        gflops_frame_mark(gflops_top(thread), GFLOPS_INCOMPLETE_LIMIT);
        return;
    }
    *span = (gflops_span){thread->spans, number, ++last_serial, .depth = thread->depth};
    span->keeps_hotspots =
        gflops_top(thread)->hidden || (span->outer && span->outer->keeps_hotspots);
    thread->spans = span;
    gflops_world.spans++;
}

void gflops_span_free(gflops_span *span)
{
    gflops_lanes_free(&span->lanes);
    gflops_top_k_free(&span->hotspots);
    gflops_thread_work_free(&span->thread_work);
    free(span);
}

static gflops_span *take_out(gflops_span **link)
{
    gflops_span *span = *link, *outer = span->outer;
    *link = outer;
    gflops_world.spans--;
    if (outer) {
        outer->incomplete |= gflops_lanes_merge(&outer->lanes, &span->lanes);
        gflops_top_k_merge(&outer->hotspots, &span->hotspots);
        if (outer->keeps_hotspots)
            gflops_thread_work_merge(&outer->thread_work, &span->thread_work);
    }
    if (span->earlier) {
        span->incomplete |=
            span->earlier->incomplete | gflops_lanes_merge(&span->lanes, &span->earlier->lanes);
        gflops_span_free(span->earlier);
        span->earlier = NULL;
    }
    return span;
}

static void discard(gflops_span **link)
{
    gflops_span_free(take_out(link));
}

static void discard_until(gflops_thread *thread, int64_t number)
{
    while (thread->spans && thread->spans->number != number)
        discard(&thread->spans);
}

gflops_span *gflops_span_pop(gflops_thread *thread, int64_t number)
{
    const gflops_span *span = thread->spans;
    while (span && span->number != number)
        span = span->outer;
    if (span)
        discard_until(thread, number);
    return span && thread->spans ? take_out(&thread->spans) : NULL;
}

void gflops_spans_abandon(gflops_thread *thread, int64_t kept)
{
    discard_until(thread, kept);
    while (thread->spans && thread->spans->outer)
        discard(&thread->spans->outer);
}

void gflops_spans_follow(gflops_thread *thread)
{
    for (gflops_span *span = thread->spans; span && span->depth > thread->depth;
         span = span->outer) {
        span->depth = thread->depth;
        span->incomplete |= GFLOPS_INCOMPLETE_UNCLOSED;
    }
}

/* A giver has been counted in every span around it that is no younger than the last one it met. */
static void count_worker(gflops_span *innermost, gflops_thread *giver)
{
    unsigned living = gflops_world.living_count + gflops_world.process_rows +
                      (giver->counters == NULL && !giver->pid);
    for (gflops_span *span = innermost; span; span = span->outer) {
        span->workers += span->serial > giver->last_span;
        if (span->most_alive < living)
            span->most_alive = living;
    }
    if (giver->last_span < innermost->serial)
        giver->last_span = innermost->serial;
}

void gflops_spans_receive(gflops_thread *thread, unsigned depth, gflops_thread *giver)
{
    gflops_span *span = thread->spans;
    while (span && span->depth > depth)
        span = span->outer;
    if (!span)
        return;
    span->incomplete |= gflops_lanes_merge(&span->lanes, &giver->traced);
    if (span->keeps_hotspots)
        gflops_top_k_merge(&span->hotspots, &giver->hotspots);
    if (gflops_lanes_arithmetic(&giver->traced) == 0)
        return;
    count_worker(span, giver);
    if (span->keeps_hotspots)
        gflops_thread_work_add(&span->thread_work, giver->number, &giver->traced);
}

void gflops_spans_inherit(gflops_thread *self, const gflops_thread *old)
{
    self->spans = old->spans;
    for (gflops_span *span = self->spans; span; span = span->outer) {
        gflops_abandon(span->lanes.items);
        gflops_abandon(span->hotspots.parts);
        gflops_abandon(span->thread_work.items);
        gflops_abandon(span->earlier);
        *span = (gflops_span){span->outer, span->number, span->serial, .depth = span->depth,
                              .keeps_hotspots = span->keeps_hotspots};
        gflops_world.spans++;
    }
    gflops_world.tracing = self->spans != NULL;
}
