#include "lib/runtime/regions/collect.h"

#include "lib/base/clock.h"
#include "lib/derive/traffic.h"
#include "lib/model/counts/incomplete.h"
#include "lib/model/profile/hotspots.h"
#include "lib/runtime/attribution/callers.h"
#include "lib/runtime/attribution/events.h"
#include "lib/runtime/attribution/flush.h"
#include "lib/runtime/attribution/nesting.h"
#include "lib/runtime/attribution/subtotal.h"
#include "lib/runtime/attribution/traced.h"
#include "lib/runtime/children/collect.h"
#include "lib/runtime/regions/choose.h"
#include "lib/runtime/state/frame.h"
#include "lib/runtime/state/interrupt.h"
#include "lib/runtime/tracer/hotspots.h"

#include <errno.h>
#include <math.h>

typedef struct gflops_subtotal subtotal;

/* What makes a child's count wrong makes its parent's wrong too. The other reasons are about which
 * of two regions the work belongs to, or are set on each region that they concern. */
#define INHERITED (GFLOPS_INCOMPLETE_BLIND | GFLOPS_INCOMPLETE_OVERFLOW)

typedef struct collector {
    double tick_seconds;
    uint32_t doubt;
    bool out_of_memory;
    double clock_ghz_ticks, clock_ticks; /* summed over the regions that computed */
} collector;

void gflops_regions_catch_up(uint64_t now)
{
    gflops_interrupt_review(gflops_here.thread);
    gflops_children_collect(NULL, false);
    gflops_foreign.refresh();
    gflops_flush(NULL, now);
    GFLOPS_EACH_THREAD (thread)
        gflops_thread_catch_up(thread, now);
    gflops_anchors_update();
    gflops_wall_merge(now);
}

void gflops_regions_clear(uint64_t now)
{
    gflops_tree_clear(now);
    gflops_events_clear();
    gflops_world.epoch = now;
    gflops_world.traced_throughout = gflops_world.tracing;
    GFLOPS_EACH_THREAD (thread) {
        thread->settled_at = now;
        thread->log.length = 0;
        thread->untraced_serial = 0;
        for (gflops_frame *frame = gflops_top(thread); frame > thread->frames; frame--) {
            frame->start = now;
            frame->record->calls += !frame->hidden;
        }
    }
    gflops_arrivals_clear(now);
}

static void *checked(collector *c, void *memory)
{
    c->out_of_memory |= !memory;
    return memory;
}

static subtotal *subtotal_of(collector *c, gflops_record *record)
{
    if (checked(c, record) && !record->subtotal)
        record->subtotal = checked(c, gflops_allocate(sizeof *record->subtotal));
    return record ? record->subtotal : NULL;
}

static void widen(subtotal *s, uint64_t from, uint64_t until)
{
    if (until == 0)
        return;
    if (s->work_until == 0 || from < s->work_from)
        s->work_from = from;
    if (until > s->work_until)
        s->work_until = until;
}

static void add_subtotal(subtotal *to, const subtotal *from)
{
    if (!gflops_work_accumulate(&to->work, &from->work))
        to->incomplete |= GFLOPS_INCOMPLETE_OVERFLOW;
    widen(to, from->work_from, from->work_until);
    to->incomplete |=
        (from->incomplete & INHERITED) | gflops_lanes_merge(&to->traced, &from->traced);
    gflops_top_k_merge(&to->hotspots, &from->hotspots);
    to->any_traced |= from->any_traced;
    to->worked_untraced |= from->worked_untraced;
    to->benchmarked |= from->benchmarked;
}

static void free_traced(subtotal *s)
{
    gflops_lanes_free(&s->traced);
    gflops_top_k_free(&s->hotspots);
}

static void note_open_frames(collector *c, uint64_t now)
{
    GFLOPS_EACH_THREAD (thread) {
        for (unsigned depth = 1; depth <= thread->depth; depth++) {
            const gflops_frame *frame = &thread->frames[depth];
            subtotal *s = frame->hidden ? NULL : subtotal_of(c, frame->record);
            if (!s)
                continue;
            s->open_ticks = now > frame->start ? now - frame->start : 0;
            if (!(c->doubt & GFLOPS_INCOMPLETE_CUT_SHORT))
                s->incomplete |= GFLOPS_INCOMPLETE_UNCLOSED;
            s->open_untraced = !gflops_frame_is_traced(thread, frame);
            s->any_traced |= !s->open_untraced;
            gflops_arrival_charge(thread, depth, now);
        }
    }
}

static void set_tally(collector *c, gflops_tally *tally, const gflops_work *work,
                      uint32_t incomplete)
{
    c->out_of_memory |= gflops_tally_set_counted(tally, work, incomplete) != 0;
}

/* A part of an entry is of the same source as the entry's own figures. */
static void set_part(collector *c, gflops_tally *tally, gflops_entry *entry,
                     const gflops_work *work, const gflops_lanes *traced)
{
    if (entry->sources[GFLOPS_SOURCE_TRACE].known)
        c->out_of_memory |= gflops_tally_set_lanes(tally, traced, &entry->incomplete) != 0;
    else
        set_tally(c, tally, work, entry->incomplete);
}

static int by_thread(const void *a, const void *b)
{
    unsigned x = ((const gflops_share *)a)->thread, y = ((const gflops_share *)b)->thread;
    return (x > y) - (x < y);
}

static bool took_part(const gflops_record *record)
{
    return record->subtotal && (record->calls > 0 || record->subtotal->work_until > 0);
}

static void fill_shares(collector *c, gflops_entry *entry, const gflops_node *node)
{
    size_t count = 0;
    bool others = false;
    for (const gflops_record *record = node->records; record; record = record->next) {
        count += took_part(record);
        others |= took_part(record) && record->thread->number != 0;
    }
    if (!others || !(entry->shares = checked(c, calloc(count, sizeof *entry->shares))))
        return;

    for (const gflops_record *record = node->records; record; record = record->next) {
        if (!took_part(record))
            continue;
        gflops_share *share = &entry->shares[entry->share_count++];
        uint64_t ticks = record->ticks + record->subtotal->open_ticks;
        share->thread = record->thread->number;
        share->pid = record->thread->pid;
        share->calls = record->calls;
        share->seconds = record->calls ? (double)ticks * c->tick_seconds : NAN;
        set_part(c, &share->tally, entry, &record->subtotal->work, &record->subtotal->traced);
    }
    qsort(entry->shares, count, sizeof *entry->shares, by_thread);
}

static void fill_caller(collector *c, gflops_caller *caller, const gflops_arrival *arrival,
                        gflops_entry *entry)
{
    caller->site = checked(c, strdup(arrival->site_text));
    size_t length = arrival->path ? arrival->path->length : 0;
    if (length > 0 && (caller->frames = checked(c, calloc(length, sizeof *caller->frames))))
        for (; caller->frame_count < length; caller->frame_count++)
            caller->frames[caller->frame_count] =
                checked(c, gflops_path_frame(arrival->path, caller->frame_count));

    caller->calls = arrival->calls;
    caller->seconds = arrival->work ? (double)arrival->ticks * c->tick_seconds : NAN;
    if (arrival->work)
        set_part(c, &caller->tally, entry, arrival->work, &arrival->traced);
}

static bool is_current(const gflops_arrival *arrival)
{
    return !arrival->work || arrival->calls > 0;
}

static void fill_callers(collector *c, gflops_entry *entry, const gflops_node *node)
{
    size_t count = 0;
    for (const gflops_arrival *arrival = node->arrivals; arrival; arrival = arrival->next)
        count += is_current(arrival);
    if (count == 0 || !(entry->callers = checked(c, calloc(count, sizeof *entry->callers))))
        return;
    entry->caller_count = count;
    for (const gflops_arrival *arrival = node->arrivals; arrival; arrival = arrival->next)
        if (is_current(arrival))
            fill_caller(c, &entry->callers[--count], arrival, entry);
}

static void read_record(subtotal *s, const gflops_record *record)
{
    if (!gflops_account_read(&record->self, &s->work) ||
        !gflops_account_read(&record->provisional, &s->work))
        s->incomplete |= GFLOPS_INCOMPLETE_OVERFLOW;
    widen(s, record->work_from, record->work_until);
    s->incomplete |= record->node->incomplete & INHERITED;
    s->benchmarked |= record->benchmarked;
    s->incomplete |= gflops_lanes_merge(&s->traced, &record->self.traced) |
                     gflops_lanes_merge(&s->traced, &record->provisional.traced);
    gflops_top_k_merge(&s->hotspots, &record->self.hotspots);
    gflops_top_k_merge(&s->hotspots, &record->provisional.hotspots);
    s->any_traced |= record->traced_ticks > 0 || s->traced.length > 0;
    s->worked_untraced |= record->worked_untraced;
}

static bool is_wholly_traced(const gflops_node *node)
{
    if (node == &gflops_root)
        return gflops_world.traced_throughout;
    for (const gflops_record *record = node->records; record; record = record->next)
        if (record->traced_ticks != record->ticks ||
            (record->subtotal && record->subtotal->open_untraced))
            return false;
    return true;
}

/* A traced count that is known to lack work would take the place of the macros', which has it. */
static void fill_traced(collector *c, gflops_entry *entry, const gflops_node *node,
                        const subtotal *sum)
{
    if (!sum->any_traced && !(node == &gflops_root && gflops_world.traced_throughout))
        return;
    entry->seconds_traced = true;
    entry->partly_traced = !is_wholly_traced(node);
    if (entry->partly_traced && sum->worked_untraced)
        return;
    /* The tracer does not depend on knowing the threads; only macros do. */
    if (gflops_lacks_macros && gflops_work_sum(&sum->work) == 0)
        entry->incomplete &=
            ~(GFLOPS_INCOMPLETE_NO_MACROS | GFLOPS_INCOMPLETE_THREAD_MISSED) | c->doubt;
    /* Nor on reading a child's memory. */
    entry->incomplete &= ~GFLOPS_INCOMPLETE_CHILD_UNTRACED;
    entry->incomplete |= node->trace_undercounts;
    if (!entry->partly_traced)
        entry->incomplete &= ~GFLOPS_INCOMPLETE_NOT_COUNTED;
    gflops_tally *tally = &entry->sources[GFLOPS_SOURCE_TRACE];
    c->out_of_memory |= gflops_tally_set_lanes(tally, &sum->traced, &entry->incomplete) != 0;
    c->out_of_memory |= gflops_entry_set_hotspots(entry, &sum->hotspots, 1) != 0;
}

/* Without macros, to have counted nothing says nothing. The regions around inherit that. */
static void doubt_silence(gflops_entry *entry, const gflops_node *node)
{
    gflops_tally *macros = &entry->sources[GFLOPS_SOURCE_MACROS];
    if (!macros->known || macros->length > 0 || entry->sources[GFLOPS_SOURCE_TRACE].known)
        return;
    macros->known = false;
    entry->incomplete |= GFLOPS_INCOMPLETE_NO_MACROS;
    for (gflops_record *record = node->records; record; record = record->next)
        if (record->subtotal)
            record->subtotal->incomplete |= GFLOPS_INCOMPLETE_NO_MACROS;
}

/* The total has the mean over the regions. One without work may only have slept, and then found a
 * clock that no work ran at. */
static void fill_clock(collector *c, gflops_entry *entry, const gflops_node *node, bool worked)
{
    double ghz_ticks = 0, ticks = 0;
    for (const gflops_record *record = node->records; worked && record; record = record->next) {
        if (record->clock_readings == 0)
            continue;
        double ghz = (double)record->clock_khz_sum / 1e6 / (double)record->clock_readings;
        ghz_ticks += ghz * (double)record->ticks;
        ticks += (double)record->ticks;
    }
    c->clock_ghz_ticks += ghz_ticks;
    c->clock_ticks += ticks;
    if (ticks > 0)
        entry->clock_ghz = ghz_ticks / ticks;
    else if (node == &gflops_root && c->clock_ticks > 0)
        entry->clock_ghz = c->clock_ghz_ticks / c->clock_ticks;
}

/* Leaves the entry without a name if nothing happened in the node or below it. */
static void fill_entry(collector *c, gflops_entry *entry, const gflops_node *node)
{
    subtotal sum = {.incomplete = node->incomplete | c->doubt};
    unsigned workers = 0, entrants = 0;
    bool happened = node == &gflops_root;

    for (gflops_record *record = node->records; record; record = record->next) {
        subtotal *s = record->subtotal || record->calls || gflops_record_has_counts(record)
                          ? subtotal_of(c, record)
                          : NULL;
        if (!s)
            continue;
        read_record(s, record);
        add_subtotal(&sum, s);
        sum.incomplete |= s->incomplete;
        entry->calls += record->calls;
        workers += s->work_until > 0 ? record->thread->width : 0;
        entrants += record->calls > 0;
        happened = true;
    }
    if (!happened)
        return;

    entry->name = checked(c, strdup(node->parent ? node->name : "total"));
    entry->parent = node->parent ? node->parent->place : 0;
    entry->seconds = node->wall ? (double)node->wall * c->tick_seconds : NAN;
    entry->threads = workers ? workers : entrants ? entrants : 1;
    entry->threads_at_once = gflops_node_most_at_once(node);
    entry->benchmarked = sum.benchmarked;
    fill_clock(c, entry, node, workers > 0);
    entry->incomplete =
        sum.incomplete | (gflops_sibling_threads_in_doubt(node) ? GFLOPS_INCOMPLETE_AMBIGUOUS : 0);
    set_tally(c, &entry->sources[GFLOPS_SOURCE_MACROS], &sum.work, entry->incomplete);
    fill_traced(c, entry, node, &sum);
    free_traced(&sum);
    if (gflops_lacks_macros)
        doubt_silence(entry, node);
    fill_shares(c, entry, node);
    gflops_traffic_discount(entry, c->tick_seconds);
    fill_callers(c, entry, node);
}

static void pass_upwards(collector *c, const gflops_node *node)
{
    for (gflops_record *record = node->records; record; record = record->next) {
        subtotal *parent = record->subtotal && node->parent
                               ? subtotal_of(c, gflops_record_get(record->thread, node->parent))
                               : NULL;
        if (parent)
            add_subtotal(parent, record->subtotal);
        if (record->subtotal)
            free_traced(record->subtotal);
        free(record->subtotal);
        record->subtotal = NULL;
    }
}

/* For a node without an entry. Returns whether anything happened in it. */
static bool fold(collector *c, const gflops_node *node)
{
    gflops_node *around = node->parent;
    while (around->parent && !around->place)
        around = around->parent;
    bool happened = false;
    for (const gflops_record *record = node->records; record; record = record->next) {
        if (!record->calls && !gflops_record_has_counts(record))
            continue;
        subtotal *s = subtotal_of(c, gflops_record_get(record->thread, around));
        if (s)
            read_record(s, record);
        happened = true;
    }
    return happened;
}

/* The entries are at their nodes' places, less one, and name their parents by place. */
static void close_gaps(collector *c, gflops_profile *profile)
{
    size_t *index_of = checked(c, calloc(profile->region_count + 1, sizeof *index_of));
    if (!index_of)
        return;
    index_of[0] = GFLOPS_NO_PARENT;
    size_t kept = 0;
    for (size_t i = 0; i < profile->region_count; i++) {
        if (!profile->regions[i].name)
            continue;
        index_of[i + 1] = kept;
        profile->regions[kept] = profile->regions[i];
        profile->regions[kept].parent = index_of[profile->regions[i].parent];
        kept++;
    }
    profile->region_count = kept;
    free(index_of);
}

int gflops_collect(gflops_profile *profile, double tick_seconds, uint32_t doubt, size_t wanted)
{
    collector c = {.tick_seconds = tick_seconds, .doubt = doubt};
    gflops_traced_take(0);
    uint64_t now = gflops_clock_ticks();
    gflops_regions_catch_up(now);
    gflops_sibling_threads_resolve();
    gflops_root.wall = now - gflops_world.epoch;

    /* Only now, since descendants bring regions of their own. */
    unsigned count = gflops_regions_choose(wanted);
    profile->regions = calloc(count + 1, sizeof *profile->regions);
    if (!profile->regions)
        return -ENOMEM;
    profile->region_count = count;
    note_open_frames(&c, now);

    for (const gflops_node *node = gflops_newest_node; node; node = node->older) {
        gflops_lock_heartbeat();
        if (node->parent && !node->place) {
            profile->folded_regions += fold(&c, node);
            continue;
        }
        fill_entry(&c, node->parent ? &profile->regions[node->place - 1] : &profile->total, node);
        pass_upwards(&c, node);
    }
    profile->total.calls = 1;
    profile->total.parent = GFLOPS_NO_PARENT;
    if (wanted == 0)
        c.out_of_memory |= gflops_events_collect(profile) != 0;
    if (!c.out_of_memory)
        close_gaps(&c, profile);
    gflops_profile_thin_hotspots(profile);
    return c.out_of_memory ? -ENOMEM : 0;
}
