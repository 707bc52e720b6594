#include "lib/runtime/attribution/flush.h"

#include "lib/base/clock.h"
#include "lib/runtime/attribution/nesting.h"
#include "lib/runtime/attribution/traced.h"

GFLOPS_READS_RUNNING_THREAD bool gflops_thread_has_work(const gflops_thread *thread)
{
    const gflops_live *counters = atomic_load_explicit(&thread->counters, memory_order_acquire);
    return counters && gflops_live_sum(counters) != thread->cursor.sum;
}

/* Reading the unscoped threads gets one part in this many of the time of a region that many
 * open. */
#define READING_SHARE 32

/* When the last reading of all unscoped threads began, and the least that one has taken for
 * each. */
static GFLOPS_CACHE_ALIGNED _Atomic uint64_t unscoped_read_at, ticks_for_each;

static bool main_thread_is_idle(void)
{
    const gflops_thread *main = gflops_world.main;
    return !main || main->engaged || !gflops_thread_has_work(main);
}

/* Unscoped work goes to a worker that has a lead only from the worker's own descendants. A region
 * that many threads open gets it only at moments when one alone is inside, so such a region reads
 * the others now and then, and is marked if work is found that it may have passed over. */
bool gflops_many_unscoped_threads_are_idle(gflops_thread *self, gflops_record *record,
                                           int team_level)
{
    if (self->lead && !self->started_threads)
        return true;
    uint64_t start = gflops_clock_ticks(), living = gflops_world.living_count;
    if (team_level == 0 && record->node->entrants >= GFLOPS_CROWDED && !self->started_threads &&
        start - unscoped_read_at < READING_SHARE * ticks_for_each * living) {
        self->skipped_poll_at = record->skipped_poll_at = start;
        return main_thread_is_idle();
    }
    if (!gflops_unscoped_threads_are_idle())
        return false;
    uint64_t each = (gflops_clock_ticks() - start) / living + 1;
    if (ticks_for_each == 0 || each < ticks_for_each)
        ticks_for_each = each;
    unscoped_read_at = start;
    return true;
}

/* Marks the regions that skipped a poll while this unscoped thread may have worked. What a sibling
 * does outside a region is no part of it. */
static void mark_skipped_polls(const gflops_thread *unscoped)
{
    bool any = false;
    GFLOPS_EACH_THREAD (thread)
        any |= thread->skipped_poll_at > unscoped_read_at;
    if (!any || unscoped == gflops_world.main)
        return;
    for (gflops_node *node = gflops_newest_node; node; node = node->older) {
        const gflops_record *own = gflops_record_find(unscoped, node);
        for (gflops_record *record = node->records; record && !gflops_record_was_opened(own);
             record = record->next)
            if (record->skipped_poll_at > unscoped_read_at)
                gflops_node_mark(node, GFLOPS_INCOMPLETE_AMBIGUOUS);
    }
}

/* The one thread with regions open; of several, the main thread; else none. Threads whose regions
 * nest under another's are that one's workers, and do not count as several. */
gflops_thread *gflops_flush_owner(const gflops_thread *unscoped, gflops_thread **rival)
{
    gflops_thread *owner = NULL;
    unsigned candidates = 0;
    GFLOPS_EACH_THREAD (thread) {
        if (thread->depth > 0 && !thread->lead) {
            owner = thread;
            candidates++;
        }
    }
    if (candidates > 1)
        owner = gflops_world.main && gflops_world.main->depth > 0 ? gflops_world.main : NULL;

    /* A worker that started the unscoped thread has the better claim, and its lead loses
     * nothing. */
    gflops_thread *ancestor = unscoped->creator;
    while (ancestor && ancestor->depth == 0)
        ancestor = ancestor->creator;
    if (ancestor && owner && gflops_thread_nests_under(ancestor, owner))
        return ancestor;
    if (rival && ancestor && owner && !gflops_thread_nests_under(owner, ancestor))
        *rival = ancestor;
    return owner;
}

static gflops_thread *find_owner(const gflops_thread *unscoped, bool marks)
{
    gflops_thread *rival = NULL, *owner = gflops_flush_owner(unscoped, &rival);
    if (rival && marks) {
        gflops_frames_mark_ambiguous(rival);
        gflops_frames_mark_ambiguous(owner);
    }
    return owner;
}

static void mark_unowned(const gflops_thread *unscoped, gflops_intent intent)
{
    GFLOPS_EACH_THREAD (thread)
        for (unsigned depth =
                 thread->depth ? gflops_sibling_threads_find_depth(unscoped, intent, thread, true)
                               : 0;
             depth > 0;)
            gflops_frame_mark(&thread->frames[depth--], GFLOPS_INCOMPLETE_AMBIGUOUS);
}

static void settle_outside(gflops_thread *unscoped, uint64_t now)
{
    gflops_record *outside = gflops_record_find(unscoped, &gflops_root);
    gflops_settle_remote(unscoped, outside, NULL, now);
    gflops_traced_give(unscoped, outside, &outside->self, NULL, 0);
}

/* A mark puts a region's flop in doubt, so a thread that has only moved bytes causes none. */
static void adopt(gflops_thread *unscoped, gflops_intent intent, uint64_t now)
{
    bool marks = gflops_thread_has_work(unscoped) || gflops_thread_has_traced_arithmetic(unscoped);
    if (marks && ticks_for_each > 0)
        mark_skipped_polls(unscoped);
    gflops_thread *owner = find_owner(unscoped, marks);
    if (!owner) {
        if (marks)
            mark_unowned(unscoped, intent);
        settle_outside(unscoped, now);
        return;
    }

    unsigned depth = gflops_sibling_threads_find_depth(unscoped, intent, owner, marks);
    gflops_frame *frame = &owner->frames[depth];
    gflops_record *record = gflops_record_get(unscoped, frame->record->node);
    if (!record) {
        gflops_frames_mark(owner, depth, GFLOPS_INCOMPLETE_LIMIT);
        settle_outside(unscoped, now);
        return;
    }
    /* Some of the work may be older than a frame that opened without a look at this thread. */
    for (gflops_frame *open = frame; unscoped->engaged && open > owner->frames; open--)
        if (marks && open->unflushed && unscoped->settled_at < open->start)
            gflops_frame_mark(open, GFLOPS_INCOMPLETE_AMBIGUOUS);
    if (depth > 0 && unscoped->settled_at < frame->start)
        unscoped->settled_at = frame->start;

    gflops_work before = unscoped->cursor.work;
    gflops_account *account = gflops_sibling_threads_account(record, owner, depth);
    gflops_settle_remote(unscoped, record, account, now);
    gflops_traced_give(unscoped, record, account, owner, depth);
    gflops_work work = unscoped->cursor.work;
    gflops_work_subtract(&work, &before);
    gflops_frame_receive(owner, depth, unscoped, &work);
}

void gflops_flush_thread(gflops_thread *thread, gflops_intent intent, uint64_t now)
{
    gflops_anchor_release(thread);
    if (gflops_thread_has_work(thread) || thread->traced.length > 0)
        adopt(thread, intent, now);
    else
        thread->settled_at = now;
}

void gflops_thread_catch_up(gflops_thread *thread, uint64_t now)
{
    if (thread->depth > 0)
        gflops_settle_remote(thread, gflops_top(thread)->record, NULL, now);
    else
        gflops_flush_thread(thread, (gflops_intent){0}, now);
}

void gflops_flush(gflops_thread *self, uint64_t now)
{
    uint64_t start = gflops_clock_ticks();

    GFLOPS_EACH_THREAD (thread) {
        if (thread == self)
            continue;
        thread->anchored = false;
        if (thread->depth > 0)
            continue;
        gflops_flush_thread(thread, (gflops_intent){0}, now);
        gflops_thread_set_engaged(thread, false);
    }
    unscoped_read_at = start;

    if (self) {
        self->flushed_at = now;
        uint64_t each = (gflops_clock_ticks() - start) / gflops_world.living_count + 1;
        if (gflops_world.flush_ticks == 0 || each < gflops_world.flush_ticks)
            gflops_world.flush_ticks = each;
    }
}

void gflops_frame_count_crowd(const gflops_frame *frame)
{
    gflops_record *record = frame->record;
    unsigned taking_part = 0;
    GFLOPS_EACH_THREAD (thread)
        taking_part += thread->engaged && (thread->depth > 0 || thread->settled_at > frame->start);
    if (taking_part < 2)
        return;
    if (taking_part < record->node->entrants)
        taking_part = record->node->entrants;
    if (record->crowd == 0 || record->crowd_size < taking_part)
        record->crowd_size = taking_part;
    record->crowd += record->crowd < GFLOPS_CROWDED;
}
