#include "lib/runtime/children/attribute.h"

#include "lib/base/clock.h"
#include "lib/runtime/attribution/flush.h"
#include "lib/runtime/attribution/traced.h"
#include "lib/runtime/children/process_table.h"
#include "lib/runtime/state/shared_region.h"
#include "lib/runtime/tracer/module.h"

#include <sys/param.h>

/* The work of one descendant in one scan: outside its own regions, or inside. */
typedef struct portion {
    unsigned depth; /* of the owner's frame that it goes to */
    gflops_node *node;
    gflops_work work;
    gflops_lanes lanes;
    bool has_flop;
} portion;

typedef struct credit {
    gflops_child_account *account;
    gflops_descendants *table;
    gflops_descendant *slot;
    const gflops_child_scan *scan;
    gflops_thread *owner, *rival;
    gflops_frame *former_sibling; /* it opened that region once, and may be a worker under it now */
    portion portions[2];
    uint64_t from, until, now;
} credit;

static gflops_cell *cell_at(gflops_descendants *table, uint32_t link)
{
    return link > 0 && link <= GFLOPS_SHARED_CELLS ? &table->cells[link - 1] : NULL;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a name being declared */
#define EACH_CELL(cell, c)                                                       \
    for (gflops_cell *cell = cell_at((c)->table, (c)->slot->first_cell); (cell); \
         (cell) = cell_at((c)->table, (cell)->next))
/* NOLINTEND(bugprone-macro-parentheses) */

static bool opens_outermost(const credit *c, const char *name)
{
    EACH_CELL (cell, c) {
        unsigned item = gflops_cell_item(cell), index = gflops_cell_region(cell);
        if ((item != GFLOPS_ITEM_OPEN && item != GFLOPS_ITEM_CALLS) || cell->count == 0 ||
            c->table->regions[index].parent != GFLOPS_SHARED_OUTSIDE)
            continue;
        const char *own = gflops_shared_region_name(c->table, index);
        if (own && strcmp(own, name) == 0)
            return true;
    }
    return false;
}

/* A descendant that opens the same region is a sibling, and what it does is no part of this
 * call. */
static bool is_sibling_in(credit *c, gflops_frame *frame)
{
    const gflops_node *node = frame->record->node;
    const gflops_record *own = gflops_record_find(c->account->row, node);
    if (frame->hidden)
        return false;
    if (opens_outermost(c, node->name))
        return true;
    if (gflops_record_was_opened(own) && own->last_end < frame->start)
        c->former_sibling = frame;
    return gflops_record_was_opened(own);
}

static void find_owner(credit *c)
{
    gflops_thread *row = c->account->row;
    GFLOPS_EACH_THREAD (thread)
        if (thread->tid == c->slot->creator)
            row->creator = thread;
    c->owner = gflops_flush_owner(row, &c->rival);
    /* Threads that each run a child in a region of their own. */
    if (!c->owner && row->creator && row->creator->depth > 0)
        c->owner = row->creator;
    row->creator = NULL;
}

static void find_frames(credit *c)
{
    find_owner(c);
    unsigned depth = 0;
    while (c->owner && depth < c->owner->depth && !is_sibling_in(c, &c->owner->frames[depth + 1]))
        depth++;
    c->portions[false].depth = depth;
    /* A region does not move under one that began after it. */
    while (depth > 0 && c->account->open_since &&
           c->owner->frames[depth].start > c->account->open_since)
        depth--;
    c->portions[true].depth = depth;
    for (portion *p = c->portions; p < c->portions + 2; p++)
        p->node = c->owner ? c->owner->frames[p->depth].record->node : &gflops_root;
    c->account->base = c->portions[true].node;
}

static gflops_node *node_of(const credit *c, unsigned index, unsigned depth)
{
    const char *name = gflops_shared_region_name(c->table, index);
    if (!name || depth > GFLOPS_MAX_DEPTH)
        return c->account->base;
    gflops_node *parent = node_of(c, c->table->regions[index].parent, depth + 1);
    gflops_node *node = gflops_node_get(parent, name);
    if (!node)
        c->table->full = true;
    return node ?: parent;
}

static bool is_open_here(const gflops_node *node)
{
    for (const gflops_record *record = node->records; record; record = record->next)
        for (unsigned depth = 1; depth <= record->thread->depth; depth++)
            if (record->thread->frames[depth].record == record)
                return true;
    return false;
}

/* No region of this process opens or closes between two scans. */
static void take_time(const credit *c, unsigned index, gflops_node *node)
{
    static struct {
        uint64_t scan, ticks;
    } walls[GFLOPS_SHARED_REGIONS];

    gflops_shared_region *region = &c->table->regions[index];
    if (walls[index].scan != c->scan->serial) {
        gflops_shared_region_occupy(region, 0, c->now);
        walls[index].ticks = atomic_exchange(&region->wall, 0);
        walls[index].scan = c->scan->serial;
    }
    if (node->last_scan != c->scan->serial && !is_open_here(node))
        node->wall += walls[index].ticks;
    node->last_scan = c->scan->serial;
    if (region->incomplete | region->trace_undercounts) {
        gflops_node_mark(node, atomic_exchange(&region->incomplete, 0));
        node->trace_undercounts |= atomic_exchange(&region->trace_undercounts, 0);
    }
}

static gflops_record *record_of(const credit *c, unsigned index)
{
    gflops_node *node = c->portions[false].node;
    if (index != GFLOPS_SHARED_OUTSIDE && (node = node_of(c, index, 0)) != c->account->base)
        take_time(c, index, node);
    gflops_record *record = gflops_record_get(c->account->row, node);
    if (!record)
        c->table->full = true;
    return record;
}

/* Adds an amount of one item to the region at that index of the table, or outside its regions. */
static void give(credit *c, unsigned index, unsigned item, int64_t amount)
{
    bool inside = index != GFLOPS_SHARED_OUTSIDE, traced = item < GFLOPS_ITEM_FIRST_WORD;
    c->account->unattributed[item] -= amount;
    /* As for this process's own threads, traced work outside all spans belongs to nothing. */
    gflops_record *record =
        amount > 0 && (inside || !traced || gflops_is_tracing()) ? record_of(c, index) : NULL;
    if (!record)
        return;

    portion *p = &c->portions[inside];
    uint64_t count = (uint64_t)amount;
    if (traced) {
        record->node->trace_undercounts |= gflops_lanes_add(&record->self.traced, item, count) |
                                           gflops_lanes_add(&p->lanes, item, count);
        if (!gflops_tracer_is_resident() && !gflops_kind_is_lanes(item))
            gflops_lanes_drop_bytes(&record->self.traced);
    } else {
        unsigned word = item - GFLOPS_ITEM_FIRST_WORD;
        gflops_node_mark(record->node, gflops_account_add(&record->self, word, count));
        gflops_words(&p->work)[word] += count;
        record->worked_untraced |= !gflops_is_tracing() && record->self.traced.length == 0;
    }
    if (!traced || gflops_kind_is_lanes(item)) {
        gflops_record_worked(record, c->from, c->until);
        p->has_flop = true;
    }
}

static void give_call_figure(const credit *c, unsigned index, unsigned item, uint64_t count)
{
    gflops_record *record = record_of(c, index);
    if (!record)
        return;
    if (record->calls == 0)
        gflops_family_announce_regions();
    if (item == GFLOPS_ITEM_CALLS)
        record->calls += count;
    record->last_end = c->now;
    if (item == GFLOPS_ITEM_TICKS || item == GFLOPS_ITEM_TRACED_TICKS)
        record->ticks += count;
    if (item == GFLOPS_ITEM_TRACED_TICKS)
        record->traced_ticks += count;
}

/* Empties a cell. The total only raises what is unattributed. A region gets its count, less what an
 * earlier scan has credited from the total. */
static void take_cell(credit *c, gflops_cell *cell)
{
    unsigned item = gflops_cell_item(cell), index = gflops_cell_region(cell);
    int64_t count = item == GFLOPS_ITEM_OPEN ? 0 : atomic_exchange(&cell->count, 0);
    if (item >= GFLOPS_WORK_ITEMS) {
        give_call_figure(c, index, item, (uint64_t)count);
    } else if (index == GFLOPS_SHARED_TOTAL) {
        c->account->unattributed[item] += count;
    } else {
        int64_t *early = &c->account->credited_early[index != GFLOPS_SHARED_OUTSIDE][item];
        int64_t already_credited = MIN(*early, count);
        *early -= already_credited;
        give(c, index, item, count - already_credited);
    }
}

static void take_total(credit *c)
{
    gflops_child_account *account = c->account;
    for (unsigned word = 0; word < GFLOPS_WORDS; word++) {
        uint64_t total = c->slot->macros[word];
        account->unattributed[GFLOPS_ITEM_FIRST_WORD + word] +=
            (int64_t)(total - gflops_words(&account->macros_seen)[word]);
        gflops_words(&account->macros_seen)[word] = total;
    }
    EACH_CELL (cell, c)
        if (cell->count != 0 && gflops_cell_region(cell) == GFLOPS_SHARED_TOTAL)
            take_cell(c, cell);
}

/* Work since the descendant's last boundary is in its total and in no region's cell yet. It belongs
 * to the region that is open there. */
static void give_unattributed(credit *c, unsigned index)
{
    for (unsigned item = 0; item < GFLOPS_WORK_ITEMS; item++) {
        int64_t amount = c->account->unattributed[item];
        if (amount > 0) {
            c->account->credited_early[index != GFLOPS_SHARED_OUTSIDE][item] += amount;
            give(c, index, item, amount);
        }
    }
}

static void mark_ambiguous(const credit *c, bool is_inside)
{
    const portion *outside = &c->portions[false], *inside = &c->portions[true];
    if (!c->owner || c->rival) {
        GFLOPS_EACH_THREAD (thread)
            if (!c->owner || thread == c->owner || thread == c->rival)
                gflops_frames_mark_ambiguous(thread);
        return;
    }
    if (c->former_sibling)
        gflops_frame_mark(c->former_sibling, GFLOPS_INCOMPLETE_AMBIGUOUS);
    for (unsigned depth = 1; inside->has_flop && depth <= outside->depth; depth++) {
        gflops_frame *frame = &c->owner->frames[depth];
        if (depth > inside->depth || (is_inside && frame == c->scan->closing))
            gflops_frame_mark(frame, GFLOPS_INCOMPLETE_AMBIGUOUS);
    }
}

static void take_threads(const credit *c)
{
    uint64_t work = 0;
    for (const portion *p = c->portions; p < c->portions + 2; p++)
        work += gflops_work_sum(&p->work) + (uint64_t)gflops_lanes_arithmetic(&p->lanes);
    unsigned threads = atomic_exchange(&c->slot->threads, 0);
    if (work > c->account->most_work) {
        c->account->most_work = work;
        c->account->row->width = threads ?: 1;
    }
}

/* For the values of COUNT_OPS and COUNT_OPS_AUTO. */
static void pass_to_frames(const credit *c, portion *p)
{
    gflops_thread *row = c->account->row;
    if (c->owner) {
        gflops_frame_receive(c->owner, p->depth, row, &p->work);
        gflops_lanes own = row->traced;
        row->traced = p->lanes;
        gflops_traced_count_under(row, c->owner, p->depth);
        p->lanes = row->traced;
        row->traced = own;
    }
    gflops_lanes_free(&p->lanes);
}

bool gflops_child_attribute(gflops_child_account *account, gflops_descendants *table,
                            gflops_descendant *slot, pid_t pid, uint32_t boundaries,
                            const gflops_child_scan *scan)
{
    credit c = {account, table, slot, scan, .now = gflops_clock_ticks()};
    uint64_t looked_at = atomic_exchange(&slot->looked_at, c.now);
    unsigned open = slot->region;
    if (!atomic_exchange(&slot->changed, false) && open == GFLOPS_SHARED_OUTSIDE)
        return false;
    if (!account->row && !(account->row = gflops_thread_of_process(pid))) {
        table->full = true;
        return false;
    }
    c.from = MAX(looked_at, slot->started);
    c.until = MAX(slot->worked_at, c.from + 1);
    find_frames(&c);

    /* The total comes first, so that whatever of it has been attributed is in the other cells. */
    take_total(&c);
    EACH_CELL (cell, &c)
        if (cell->count != 0 && gflops_cell_region(cell) != GFLOPS_SHARED_TOTAL)
            take_cell(&c, cell);
    bool is_alive = table->pids[slot - table->slots] == pid;
    if (slot->boundaries == boundaries || !is_alive)
        give_unattributed(&c, open);
    else
        slot->changed = true;

    account->open_since = open != GFLOPS_SHARED_OUTSIDE ? slot->entered_at : 0;
    if (c.portions[false].has_flop || c.portions[true].has_flop)
        mark_ambiguous(&c, is_alive && open != GFLOPS_SHARED_OUTSIDE);
    take_threads(&c);
    pass_to_frames(&c, &c.portions[false]);
    pass_to_frames(&c, &c.portions[true]);
    return true;
}

void gflops_child_close(gflops_child_account *account, gflops_descendants *table,
                        gflops_descendant *slot, const gflops_child_scan *scan)
{
    if (!account->row)
        return;
    credit c = {account, table, slot, scan, .now = gflops_clock_ticks()};
    EACH_CELL (cell, &c) {
        int64_t calls = atomic_exchange(&cell->count, 0);
        if (calls <= 0 || gflops_cell_item(cell) != GFLOPS_ITEM_OPEN)
            continue;
        unsigned index = gflops_cell_region(cell);
        gflops_shared_region_occupy(&table->regions[index], (int)-calls, c.now);
        gflops_record *record = record_of(&c, index);
        if (record) {
            record->calls += (uint64_t)calls;
            gflops_node_mark(record->node, GFLOPS_INCOMPLETE_UNCLOSED);
        }
    }
    gflops_thread_end_process(account->row);
}
