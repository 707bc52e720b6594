#include "lib/runtime/attribution/traced.h"

#include "lib/base/clock.h"
#include "lib/base/guest.h"
#include "lib/base/system/gpu.h"
#include "lib/runtime/attribution/callers.h"
#include "lib/runtime/attribution/flush.h"
#include "lib/runtime/attribution/span.h"
#include "lib/runtime/tracer/module.h"

#include <sys/single_threaded.h>

#define READING_LENGTH 256
#define READING_PARTS 1024
#define MAX_ENGAGED 4096
/* More than a heartbeat's arithmetic on times, and far less than a compiled loop's in a moment. */
#define STILL_RUNNING_FLOP 1000

/* A thread that has gone on natively may stay so until the tracing ends. */
#define LASTING_DOUBTS (GFLOPS_INCOMPLETE_UNFOLLOWED | GFLOPS_INCOMPLETE_LIMIT)

static uint64_t read_at;
static gflops_gpu_watch gpu;
static uint32_t doubts; /* GFLOPS_INCOMPLETE_ bits for the regions that are open */

uint32_t gflops_traced_reasons(unsigned tracer_doubts)
{
    return (tracer_doubts & GFLOPS_UNDERCOUNT_THREAD ? GFLOPS_INCOMPLETE_THREAD_UNTRACED : 0) |
           (tracer_doubts & GFLOPS_UNDERCOUNT_UNFOLLOWED ? GFLOPS_INCOMPLETE_UNFOLLOWED : 0) |
           (tracer_doubts & GFLOPS_UNDERCOUNT_LIMIT ? GFLOPS_INCOMPLETE_LIMIT : 0);
}

void gflops_traced_count_under(gflops_thread *giver, gflops_thread *owner, unsigned depth)
{
    unsigned inner = depth;
    for (gflops_thread *thread = owner; thread; inner = thread->lead_depth, thread = thread->lead)
        gflops_spans_receive(thread, inner, giver);

    /* In a host only a benchmark's spans ask for bytes, and those are but a part of a region's. */
    if (!gflops_tracer_is_resident())
        gflops_lanes_drop_bytes(&giver->traced);
    for (; owner && gflops_world.every_path; depth = owner->lead_depth, owner = owner->lead)
        gflops_arrivals_add_traced(owner, depth, &giver->traced);
}

void gflops_traced_give(gflops_thread *giver, gflops_record *record, gflops_account *account,
                        gflops_thread *owner, unsigned depth)
{
    if (giver->traced.length == 0)
        return;
    if (gflops_thread_has_traced_arithmetic(giver)) {
        giver->traced_at = read_at;
        gflops_record_worked(record, giver->traced_from, giver->traced_at);
    }
    gflops_traced_count_under(giver, owner, depth);
    record->node->trace_undercounts |= gflops_lanes_merge(&account->traced, &giver->traced);
    gflops_top_k_merge(&account->hotspots, &giver->hotspots);
    if (gflops_world.publishes && giver->traced.length > 0)
        gflops_publish_lanes(record->node, &giver->traced);
    giver->traced.length = giver->hotspots.length = 0;
}

static bool any_thread_is_aside(void)
{
    GFLOPS_EACH_THREAD (thread)
        if (thread->aside)
            return true;
    return false;
}

/* NULL where the work is not to be counted, or cannot be. */
static gflops_thread *receiver_of(pid_t tid, bool *stranger)
{
    gflops_thread *thread = gflops_world.living;
    while (thread && (thread->tid != tid || tid == 0))
        thread = thread->next;
    if (!thread)
        thread = gflops_foreign.identify(tid);
    *stranger = !thread;
    if (thread)
        return thread->aside ? NULL : thread;

    /* It may be one of the library's own, measuring a peak. */
    if (any_thread_is_aside())
        doubts |= GFLOPS_INCOMPLETE_THREAD_MISSED;
    else if (!(thread = gflops_thread_of_unregistered(tid)))
        doubts |= GFLOPS_INCOMPLETE_LIMIT;
    return thread;
}

/* They wait in the thread for its items, and go where those go. */
static void hand_out_parts(const gflops_traced_part *parts, size_t count)
{
    gflops_thread *thread = NULL;
    bool stranger;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || parts[i].tid != parts[i - 1].tid)
            thread = receiver_of(parts[i].tid, &stranger);
        if (thread)
            gflops_top_k_add(&thread->hotspots, &parts[i].part);
    }
}

/* Tells whether it is the work of a thread without regions. */
static bool hand_out(const gflops_traced *item, uint64_t from)
{
    bool stranger;
    gflops_thread *thread = receiver_of(item->tid, &stranger);
    if (!thread)
        return false;
    if (thread->traced.length == 0)
        thread->traced_from = stranger || from > thread->settled_at ? from : thread->settled_at;
    doubts |= gflops_lanes_add(&thread->traced, item->kind, item->count);
    if (stranger)
        gflops_flush_thread(thread, (gflops_intent){0}, gflops_clock_ticks());
    return thread->depth == 0;
}

static size_t list_engaged(pid_t *tids, size_t capacity)
{
    size_t count = 0;
    GFLOPS_EACH_THREAD (thread)
        if (thread->depth > 0 && count < capacity)
            tids[count++] = thread->tid;
    return count;
}

typedef enum purpose {
    DISCARD,
    KEEP,
    KEEP_AFTER_PROGRESS,
} purpose;

typedef struct outcome {
    unsigned spans;         /* that the tracer has open */
    uint64_t unscoped_flop; /* after progress: what threads without regions did meanwhile */
    bool others_may_run;
} outcome;

static outcome read_tracer(purpose why)
{
    static gflops_traced items[READING_LENGTH];
    static gflops_traced_part parts[READING_PARTS];
    static pid_t engaged[MAX_ENGAGED];

    uint64_t from = read_at, unscoped_flop = 0;
    read_at = gflops_clock_ticks();
    gflops_trace_reading reading = {
        items,
        READING_LENGTH,
        .parts = parts,
        .part_capacity = READING_PARTS,
        .engaged = engaged,
        .engaged_count = list_engaged(engaged, MAX_ENGAGED),
        .after_progress = why == KEEP_AFTER_PROGRESS,
    };
    do {
        gflops_tracer_ask(GFLOPS_REQUEST_READ, (uintptr_t)&reading);
        doubts |= gflops_traced_reasons(reading.undercounts);
        if (why != DISCARD)
            hand_out_parts(parts, reading.part_count);
        for (size_t i = 0; why != DISCARD && i < reading.length; i++)
            if (hand_out(&items[i], from) && !gflops_kind_is_idle(items[i].kind) &&
                gflops_kind_is_lanes(items[i].kind))
                unscoped_flop += items[i].count * gflops_kind_arithmetic(items[i].kind);
    } while (reading.next);
    return (outcome){reading.spans, unscoped_flop, reading.others_may_run};
}

/* A span that ends without waiting for the work that it has started lacks the rest of that. */
static void mark_if_still_running(gflops_thread *self, int64_t number)
{
    gflops_span *span = self ? self->spans : NULL;
    bool takes_unscoped_work = gflops_world.engaged_count == 1 || self == gflops_world.main;
    if (__libc_single_threaded || !span || span->number != number || !takes_unscoped_work ||
        read_tracer(KEEP_AFTER_PROGRESS).unscoped_flop < STILL_RUNNING_FLOP)
        return;
    span->incomplete |= GFLOPS_INCOMPLETE_STILL_RUNNING;
    const gflops_frame *frame = &self->frames[span->depth];
    if (span->depth > 0 && !frame->hidden)
        frame->record->node->trace_undercounts |= GFLOPS_INCOMPLETE_STILL_RUNNING;
}

static void spread_doubts(void)
{
    gflops_root.trace_undercounts |= doubts;
    GFLOPS_EACH_THREAD (thread) {
        for (gflops_frame *frame = gflops_top(thread); frame > thread->frames; frame--)
            frame->record->node->trace_undercounts |= doubts;
        for (gflops_span *span = thread->spans; span; span = span->outer)
            span->incomplete |= doubts;
    }
    doubts &= LASTING_DOUBTS;
}

void gflops_traced_doubt(uint32_t reasons)
{
    if (!gflops_world.tracing)
        return;
    gflops_world_hold_all();
    doubts |= reasons;
    spread_doubts();
}

static void give_to_own_frames(gflops_thread *thread)
{
    gflops_record *record = gflops_top(thread)->record;
    /* Marks that some of the frame is booked, so that it cannot move whole. */
    gflops_settle_remote(thread, record, NULL, gflops_clock_ticks());
    for (gflops_frame *frame = gflops_top(thread); frame > thread->frames; frame--)
        frame->record->computed |= !frame->hidden && gflops_thread_has_traced_arithmetic(thread);
    gflops_traced_give(thread, record, &record->self, thread, thread->depth);
}

/* So that each record knows whether its macros' work was done under the tracer. */
static void settle_everyone(gflops_thread *self)
{
    uint64_t now = gflops_clock_ticks();
    gflops_foreign.refresh();
    gflops_flush(self, now);
    GFLOPS_EACH_THREAD (thread)
        if (thread->depth > 0)
            gflops_settle_remote(thread, gflops_top(thread)->record, NULL, now);
}

static bool has_reason_to_trace(void)
{
    return gflops_world.spans > 0 || gflops_tracer_is_resident();
}

static void stop(void)
{
    gflops_world.tracing = false;
    gflops_world.traced_throughout = false;
}

/* The tracer says only how many spans are open, so which ones a longjmp has ended is known once it
 * has none but the caller's. Until then the process is traced, whichever they are. */
static void drop_abandoned(unsigned open, int64_t own)
{
    if (open > (own != 0))
        return;
    GFLOPS_EACH_THREAD (thread)
        gflops_spans_abandon(thread, open > 0 && thread == gflops_here.thread ? own : 0);
    if (has_reason_to_trace())
        return;
    /* What macros have counted since the last boundary may have come after the jump. */
    stop();
    settle_everyone(gflops_here.thread);
}

void gflops_traced_take(int64_t span)
{
    if (!gflops_world.tracing)
        return;
    gflops_world_hold_all();
    outcome found = read_tracer(KEEP);
    if (found.others_may_run)
        mark_if_still_running(gflops_here.thread, span);
    if (gflops_gpu_look(&gpu, 0, false))
        doubts |= GFLOPS_INCOMPLETE_GPU;
    if (doubts)
        spread_doubts();
    drop_abandoned(found.spans, span);
    GFLOPS_EACH_THREAD (thread)
        if (thread->depth > 0 && thread->traced.length > 0)
            give_to_own_frames(thread);
}

void gflops_traced_start(gflops_thread *self)
{
    if (gflops_world.tracing)
        return;
    gflops_world_hold_all();
    settle_everyone(self);
    GFLOPS_EACH_THREAD (thread)
        thread->untraced_serial = thread->serial;
    doubts = 0;
    read_tracer(DISCARD);
    gflops_world.tracing = true;
}

void gflops_traced_review(void)
{
    if (!gflops_world.tracing || has_reason_to_trace())
        return;
    gflops_world_hold_all();
    settle_everyone(gflops_here.thread);
    stop();
}

static void note_region(gflops_thread *self)
{
    bool in_region = self && self->depth > 0;
    gflops_tracer_note_region(in_region ? gflops_top(self)->record->node->path_key : 0,
                              in_region && !self->lead);
}

void gflops_traced_publish_region(gflops_thread *thread)
{
    if (!gflops_world.tracing || thread != gflops_here.thread || !gflops_tracer_is_resident())
        return;
    note_region(thread);
    gflops_tracer_publish_region(thread->tid);
}

/* A thread that is not traced when it enters cannot pause, and may be taken over before it leaves.
 * It stands aside instead: what is counted for it meanwhile is dropped. */
static void on_guest_enter(void)
{
    gflops_thread *self = gflops_here.thread;
    gflops_here.paused = gflops_world.tracing;
    if (gflops_here.paused)
        gflops_tracer_pause(self ? self->tid : 0);
    else if (self)
        self->aside = true;
}

static void on_guest_leave(void)
{
    gflops_thread *self = gflops_here.thread;
    if (gflops_here.paused) {
        note_region(self);
        gflops_tracer_resume(self ? self->tid : 0);
    } else if (self && self->aside && gflops_world.tracing && !gflops_world_is_mine()) {
        bool was_inside = gflops_here.inside;
        gflops_here.inside = true;
        gflops_world_lock();
        gflops_traced_take(0);
        gflops_world_unlock();
        gflops_here.inside = was_inside;
    }
    if (self)
        self->aside = false;
}

void gflops_traced_exclude_guests(void)
{
    static const gflops_guest_hooks hooks = {on_guest_enter, on_guest_leave};
    gflops_guest_set_hooks(&hooks);
}
