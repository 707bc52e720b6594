#include "lib/runtime/attribution/sibling_threads.h"

static bool is_sibling(const gflops_thread *unscoped, gflops_intent intent, gflops_frame *frame,
                       bool marks)
{
    gflops_node *node = frame->record->node;
    if (frame->hidden)
        return false;

    const gflops_record *own = gflops_record_find(unscoped, node);
    bool opens_it = intent.name && strcmp(intent.name, node->name) == 0;
    bool opened_it = gflops_record_was_opened(own);
    bool in_team = opens_it ? intent.team_level > 0 : opened_it && own->in_team;
    if ((!opens_it && !opened_it) || (in_team && frame->team_level == 0))
        return false;

    if (opens_it || own->last_end >= frame->start) {
        node->concurrent = true;
        return true;
    }
    if (frame->team_level == 0) {
        if (marks)
            gflops_frame_mark(frame, GFLOPS_INCOMPLETE_AMBIGUOUS);
        return true;
    }
    /* The row can wait for more evidence; COUNT_OPS must answer now. */
    if (marks && !node->concurrent)
        frame->incomplete |= GFLOPS_INCOMPLETE_AMBIGUOUS;
    return node->concurrent;
}

unsigned gflops_sibling_threads_find_depth(const gflops_thread *unscoped, gflops_intent intent,
                                           gflops_thread *owner, bool marks)
{
    unsigned depth = 0;
    while (depth < owner->depth && !is_sibling(unscoped, intent, &owner->frames[depth + 1], marks))
        depth++;
    return depth;
}

gflops_account *gflops_sibling_threads_account(gflops_record *record, gflops_thread *owner,
                                               unsigned depth)
{
    gflops_frame *frame = &owner->frames[depth];
    if (depth == 0 || frame->team_level == 0)
        return &record->self;
    for (; frame > owner->frames && frame->team_level > 0; frame--) {
        frame->record->node->provisional_calls += !frame->has_provisional && !frame->hidden;
        frame->has_provisional = true;
    }
    record->fallback = gflops_record_get(record->thread, frame->record->node);
    return record->fallback ? &record->provisional : &record->self;
}

/* Siblings are seen inside together. Or, where the region is too short for that, they open it
 * equally often, and work under each other's calls now and then rather than as a rule. */
static bool is_opened_by_siblings(const gflops_node *node)
{
    uint64_t ticks = 0, calls = 0, each = 0;
    bool equal = true;
    for (const gflops_record *record = node->records; record; record = record->next) {
        if (record->calls == 0)
            continue;
        equal &= each == 0 || each == record->calls;
        each = record->calls;
        calls += record->calls;
        ticks += record->ticks;
    }
    return node->concurrent || ticks > node->wall ||
           (equal && 4 * node->provisional_calls <= 3 * calls);
}

/* The outermost region between the record's and its fallback that its thread opens too. */
static gflops_node *also_opened_by_thread(const gflops_record *record)
{
    gflops_node *outermost = NULL;
    for (gflops_node *node = record->node; node->parent && node != record->fallback->node;
         node = node->parent) {
        const gflops_record *own = gflops_record_find(record->thread, node);
        if (gflops_record_was_opened(own))
            outermost = node;
    }
    return outermost;
}

void gflops_sibling_threads_resolve(void)
{
    for (gflops_node *node = gflops_newest_node; node; node = node->older) {
        for (gflops_record *record = node->records; record; record = record->next) {
            gflops_node *shared = record->fallback ? also_opened_by_thread(record) : NULL;
            if (!shared || !is_opened_by_siblings(shared))
                continue;
            gflops_account_move(&record->provisional, &record->fallback->self);
            record->fallback->worked_untraced |= record->worked_untraced;
            gflops_record_worked(record->fallback, record->work_from, record->work_until);
            record->fallback = NULL;
        }
    }
}

bool gflops_sibling_threads_in_doubt(const gflops_node *node)
{
    bool waited = false, computed = false;
    for (const gflops_record *record = node->records; record; record = record->next) {
        if (record->fallback && also_opened_by_thread(record))
            return true;
        waited |= record->waited;
        computed |= record->computed;
    }
    return waited && !computed;
}

static bool is_inside(const gflops_thread *thread, const gflops_node *node)
{
    unsigned depth = thread->depth;
    while (depth > 0 &&
           (thread->frames[depth].hidden || thread->frames[depth].record->node != node))
        depth--;
    return depth > 0;
}

static bool met_inside(const gflops_thread *other, const gflops_frame *frame)
{
    const gflops_record *theirs = gflops_record_find(other, frame->record->node);
    return theirs && ((theirs->calls > 0 && theirs->last_end > frame->start) ||
                      is_inside(other, theirs->node));
}

/* Whether the other thread's last outermost region came and went, with work, beside the frame. */
static bool passed_by(const gflops_thread *other, const gflops_frame *frame)
{
    const gflops_frame *last = &other->frames[1];
    return other->engaged && other->depth == 0 && last->start >= frame->start &&
           (last->own_sum != other->cursor.sum || other->traced_at > last->start) &&
           !gflops_thread_nests_under(other, frame->record->thread);
}

void gflops_sibling_threads_observe(gflops_thread *self)
{
    gflops_frame *frame = gflops_top(self);
    gflops_record *record = frame->record;
    bool idle = frame->team_level == 0 && self->cursor.sum == frame->own_sum &&
                self->traced_at < frame->start && !record->computed;
    GFLOPS_EACH_THREAD (thread) {
        if (thread != self && !frame->hidden && met_inside(thread, frame))
            record->node->concurrent = true;
        if (idle && passed_by(thread, frame)) {
            frame->incomplete |= GFLOPS_INCOMPLETE_AMBIGUOUS;
            record->waited |= !frame->hidden;
        }
    }
}

static bool has_opened(const gflops_thread *thread, const gflops_node *node)
{
    return node && gflops_record_was_opened(gflops_record_find(thread, node));
}

void gflops_sibling_threads_open_beside(const gflops_thread *teammate, const char *name,
                                        gflops_frame *frame)
{
    const gflops_node *node = frame->record->node;
    if (!frame->hidden && strcmp(name, node->name) != 0 && !has_opened(teammate, node) &&
        has_opened(frame->record->thread, gflops_node_find(node, name)))
        gflops_frame_mark(frame, GFLOPS_INCOMPLETE_AMBIGUOUS);
}

void gflops_sibling_threads_open_within(gflops_frame *frame, const char *name)
{
    const gflops_node *node = frame->record->node;
    const gflops_node *beside = frame->hidden ? NULL : gflops_node_find(node->parent, name);
    if (!beside)
        return;
    gflops_world_hold_all();
    GFLOPS_EACH_THREAD (thread)
        if (has_opened(thread, beside) && !has_opened(thread, node) &&
            (is_inside(thread, beside) ||
             gflops_record_find(thread, beside)->last_end > frame->start))
            gflops_frame_mark(frame, GFLOPS_INCOMPLETE_AMBIGUOUS);
}
