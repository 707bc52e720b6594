#include "lib/runtime/regions/boundary.h"

#include "lib/base/clock.h"
#include "lib/runtime/attribution/callers.h"
#include "lib/runtime/attribution/events.h"
#include "lib/runtime/attribution/flush.h"
#include "lib/runtime/attribution/nesting.h"
#include "lib/runtime/attribution/span.h"
#include "lib/runtime/attribution/traced.h"
#include "lib/runtime/children/collect.h"
#include "lib/runtime/regions/interleave.h"
#include "lib/runtime/state/interrupt.h"
#include "lib/runtime/tracer/module.h"

static void flush_all(gflops_thread *self, uint64_t now)
{
    gflops_world_hold_all();
    gflops_foreign.refresh();
    gflops_flush(self, now);
}

static void engage(gflops_thread *self, const char *name, int team_level)
{
    if (gflops_thread_has_work(self) || self->traced.length > 0)
        gflops_world_hold_all();
    gflops_flush_thread(self, (gflops_intent){name, team_level}, gflops_clock_ticks());
    gflops_anchor_choose(self, name, team_level);
    gflops_thread_set_engaged(self, true);
}

/* A thread that opens a region for the first time may have been taken for a worker under it, when
 * it was a sibling that came late. In an OpenMP team that is put right: see
 * lib/runtime/attribution/sibling_threads.h. */
static void enter_first_time(gflops_thread *self, gflops_record *record, int team_level)
{
    if (self->depth > 0 && gflops_top(self)->team_level > 0)
        gflops_sibling_threads_open_within(gflops_top(self), record->node->name);
    gflops_record_enter(record);
    gflops_family_announce_regions();
    bool worked_under =
        record->work_until > self->started_at || gflops_record_was_opened(record->last_child);
    if (worked_under && team_level == 0)
        gflops_node_mark(record->node, GFLOPS_INCOMPLETE_AMBIGUOUS);
}

static gflops_record *find_record(gflops_thread *self, const char *name)
{
    gflops_record *parent = gflops_top(self)->record;
    if (!name)
        return parent;
    gflops_node *node = gflops_node_get(parent->node, name);
    parent->last_child = node ? gflops_record_get(self, node) : NULL;
    return parent->last_child;
}

/* For a meter that has no frame of its own, and reads the one around it. */
static void update_frames(gflops_thread *self)
{
    uint64_t now = gflops_clock_ticks();
    flush_all(self, now);
    gflops_settle(self, now);
    gflops_anchors_update();
}

static gflops_frame *push(gflops_thread *self, gflops_record *record, const gflops_opening *opening,
                          int team_level)
{
    if (opening->name && !record->entered)
        enter_first_time(self, record, team_level);

    uint64_t now = gflops_clock_ticks();
    bool quiet = gflops_boundary_can_skip_flush(self, record, team_level, now);
    if (!quiet) {
        flush_all(self, now);
        now = gflops_clock_ticks();
    }
    gflops_settle(self, now);

    gflops_frame *frame = gflops_frame_push(self, record, opening->site, team_level, now);
    frame->unflushed = quiet && gflops_world.engaged_count > 1;
    frame->hidden = !opening->name;
    frame->stack = opening->stack;
    frame->lexical = opening->lexical;
    frame->scope.from = opening->from;
    frame->helpers = frame->most_alive = 0;
    gflops_node_mark(record->node, opening->site->incomplete);
    if (opening->name) {
        record->calls += !opening->resumed;
        record->in_team = team_level > 0;
    }
    return frame;
}

uint64_t gflops_boundary_open(gflops_thread *self, const gflops_opening *opening, int team_level)
{
    gflops_foreign.watch();
    gflops_family_require_table();
    gflops_world_lock();
    gflops_world_hold(self);
    gflops_children_collect(NULL, opening->span);
    gflops_traced_take(opening->span);
    gflops_events_take();
    if (self->depth == 0)
        engage(self, opening->name, team_level);
    if (opening->span)
        gflops_traced_start(self);

    gflops_record *record = gflops_thread_reserve(self) ? find_record(self, opening->name) : NULL;
    gflops_frame *namesake = record && opening->name && !opening->resumed
                                 ? gflops_frame_of_namesake(self, record->node)
                                 : NULL;
    uint64_t serial = 0;
    bool needs_path = false;
    unsigned around = self->depth;
    bool checks_callers = record && opening->name && !opening->resumed && !record->callers_checked;
    if (checks_callers)
        record->callers_checked = true;

    if (!record) {
        self->dropped += opening->paired;
        gflops_frame_mark(gflops_top(self), GFLOPS_INCOMPLETE_LIMIT);
    } else if (namesake) {
        gflops_frame_recurse(namesake, opening);
        if (namesake->arrival)
            namesake->arrival->calls++;
    } else {
        serial = push(self, record, opening, team_level)->serial;
        needs_path =
            opening->name && !opening->resumed &&
            (gflops_world.every_path || !gflops_arrival_is_known(record->node, opening->site));
    }

    if (opening->meter) {
        if (!serial)
            update_frames(self);
        gflops_meter_start(opening->meter, self);
    }
    if (opening->span)
        gflops_span_push(self, opening->span);
    gflops_traced_publish_region(self);
    gflops_world_unlock();

    if (checks_callers)
        gflops_interleave_check_callers(self, around);
    if (needs_path)
        gflops_arrival_record(self, opening->site, opening->from);
    return serial;
}

static void stop_meter(gflops_thread *self, gflops_meter *meter, unsigned depth)
{
    gflops_meter_stop(meter, self, depth);
    if (meter->span)
        meter->ended = gflops_span_pop(self, meter->span);
}

uint64_t gflops_boundary_settle(gflops_thread *thread)
{
    uint64_t now = gflops_clock_ticks();
    gflops_children_collect(NULL, false);
    gflops_traced_take(0);
    gflops_events_take();
    gflops_settle_remote(thread, gflops_top(thread)->record, NULL, now);
    flush_all(thread, now);
    return now;
}

void gflops_boundary_pop(gflops_thread *self, gflops_meter *meter, uint64_t now)
{
    if (gflops_top(self)->has_guests)
        gflops_anchors_evict(self, now);
    if (meter)
        stop_meter(self, meter, self->depth);
    gflops_arrival_charge(self, self->depth, now);
    if (self->depth == 1 && self->outlived)
        gflops_anchor_review(self);
    if (self->log.length == GFLOPS_LOG_LENGTH)
        gflops_wall_merge(now);
    gflops_traced_add_time(self, gflops_top(self), now);
    gflops_frame_pop(self, now);
    gflops_spans_follow(self);
    gflops_traced_publish_region(self);
}

static void pop_unclosed(gflops_thread *self, unsigned down_to, uint64_t now)
{
    while (self->depth > down_to) {
        gflops_frame_mark(gflops_top(self), GFLOPS_INCOMPLETE_UNCLOSED);
        gflops_boundary_pop(self, NULL, now);
    }
}

void gflops_boundary_close(gflops_thread *self, unsigned depth, gflops_meter *meter)
{
    gflops_foreign.watch();
    gflops_world_stop();
    uint64_t now = gflops_clock_ticks();
    gflops_children_collect(&self->frames[depth], false);
    gflops_traced_take(meter ? meter->span : 0);
    gflops_events_take();
    gflops_frame *frame = &self->frames[depth];

    gflops_settle(self, now);
    if (depth != self->depth || frame->has_guests ||
        !gflops_boundary_can_skip_flush(self, frame->record, frame->team_level, now)) {
        gflops_frame_count_crowd(frame);
        gflops_sibling_threads_observe(self);
        flush_all(self, now);
        if (frame->has_foreign || frame->has_guests)
            frame->record->crowd = 0;
    }
    if (depth < self->depth)
        gflops_interleave_note_cut(self, depth);
    pop_unclosed(self, depth, now);
    if (frame->repeats > 0)
        gflops_frame_mark(frame, GFLOPS_INCOMPLETE_UNCLOSED);
    gflops_boundary_pop(self, meter, now);
    gflops_traced_review();
    gflops_world_unlock();
}

void gflops_boundary_read(gflops_thread *self, gflops_meter *meter)
{
    gflops_foreign.watch();
    gflops_world_stop();
    gflops_children_collect(gflops_top(self), false);
    gflops_traced_take(meter->span);
    update_frames(self);

    unsigned depth = gflops_frame_find(self, meter->within);
    if (depth > 0 || meter->within == 0) {
        stop_meter(self, meter, depth);
    } else {
        /* A COUNT_OPS_END among the statements closed the frame, and the reading went with it. */
        stop_meter(self, meter, 0);
        memset(meter->counts, 0, sizeof meter->counts);
        meter->incomplete |= GFLOPS_INCOMPLETE_UNCLOSED;
    }
    gflops_traced_review();
    gflops_world_unlock();
}

void gflops_boundary_abandon(gflops_thread *self, uint64_t now)
{
    gflops_interrupt_review(self);
    if (self->depth > 0) {
        flush_all(self, now);
        gflops_settle(self, now);
        pop_unclosed(self, 0, now);
    }
    gflops_spans_abandon(self, 0);
    gflops_traced_review();
}
