/* The tree of regions, in which all counts and times add up until a profile is made.
 *
 * A node is one path of region names, such as "solve" and then "kernel". A record is one thread's
 * figures for one node, so that threads never write the same memory. Neither is ever freed, so
 * pointers to them stay valid. Nodes are guarded by the world's lock, and a record by its thread's
 * (see thread.h). */
#ifndef GFLOPS_RUNTIME_STATE_TREE_H
#define GFLOPS_RUNTIME_STATE_TREE_H

#include "lib/base/hash_map.h"
#include "lib/base/memory.h"
#include "lib/runtime/support/work.h"

#include <gflops/region.h>

#include <stdatomic.h>
#include <string.h>

#define GFLOPS_MAX_REGIONS 1000000
#define GFLOPS_MAX_DEPTH 1024

typedef struct gflops_thread gflops_thread;
typedef struct gflops_record gflops_record;

typedef struct gflops_node {
    uint64_t wall;       /* ticks during which any thread was inside */
    uint64_t wall_until; /* time before this is accounted for */
    uint64_t wall_from;  /* these two are wall_time.c's, while it merges */
    struct gflops_node *wall_next;

    struct gflops_node *older; /* all nodes, newest first: children come before their parents */
    gflops_record *records;
    uint64_t provisional_calls; /* calls that were given provisional work */
    unsigned depth;
    uint32_t trace_undercounts; /* GFLOPS_INCOMPLETE_ bits that concern only its traced count */
    unsigned place; /* lib/runtime/regions/collect.c's: of its entry, from 1; 0 without one */
    bool detached;  /* on a worker, it was seen to run on past the end of its parent */

    /* children/'s. */
    uint64_t last_scan;
    _Atomic uint64_t shared_hash;
    atomic_uint shared_generation;
    atomic_bool inherited; /* it has been open since the fork that made this process */

    /* What every entry reads. */
    GFLOPS_CACHE_ALIGNED struct gflops_node *parent;
    /* The outermost node of this name on the path; another one than this means recursion. */
    const struct gflops_node *namesake;
    gflops_key key;
    uint64_t path_key; /* by which time samples know it */
    unsigned number;
    struct gflops_arrival *_Atomic arrivals;
    atomic_uint entrants; /* threads that have opened it */
    atomic_uint incomplete;
    bool concurrent; /* two threads were seen inside at once; set with the world stopped */
    size_t length;
    char name[];
} gflops_node;

struct gflops_record {
    gflops_node *node;
    gflops_thread *thread;
    gflops_record *next;       /* of the same node */
    gflops_record *last_child; /* the likeliest next one */
    const gflops_site_ *site;  /* one whose call path is known to be recorded */

    gflops_account self;
    /* Unscoped work under a teammate's region: see lib/runtime/attribution/sibling_threads.h. */
    gflops_account provisional;
    gflops_record *fallback; /* where that goes back to; NULL without any */
    uint64_t calls, published_calls;
    uint64_t earlier_calls; /* of the threads that had its thread's row before */
    uint64_t ticks;
    uint64_t ticks_at_reading; /* as they were when it last read the core's clock */
    uint64_t last_end;
    uint64_t skipped_poll_at;       /* its last boundary that did not read the unscoped threads */
    uint64_t work_from, work_until; /* a span that holds all its work; until is 0 without any */

    bool computed;        /* its own thread did work inside it, in some call */
    bool worked_untraced; /* macros counted some of its work while nothing was traced */
    bool benchmarked;     /* it was around or inside a benchmark's batch */
    bool waited;          /* it computed nothing while another thread's region came and went */
    bool entered;         /* counted among the node's entrants */
    bool callers_checked; /* see lib/runtime/regions/interleave.h */
    bool in_team;         /* last used inside an OpenMP parallel section */
    /* Calls in a row that ran beside other threads' regions: see lib/runtime/attribution/flush.h.
     */
    unsigned crowd;
    unsigned crowd_size; /* the most threads that took part in those */

    uint64_t clock_khz_sum, clock_readings;
    uint64_t traced_ticks;            /* of the calls that were traced from start to end */
    struct gflops_subtotal *subtotal; /* lib/runtime/regions/collect.c's, while it runs */
};

/* The parent of all outermost regions. It has no name. */
extern gflops_node gflops_root;
extern gflops_node *gflops_newest_node;

/* The odd factor spreads the parents of one name over a map. */
static inline gflops_key gflops_node_key(const gflops_node *parent, const char *name)
{
    gflops_key key = gflops_key_of_bytes(name, strlen(name));
    key.low += parent->number * UINT64_C(0x9e3779b97f4a7c15);
    return key;
}

static inline void gflops_node_mark(gflops_node *node, uint32_t reasons)
{
    atomic_fetch_or_explicit(&node->incomplete, reasons, memory_order_relaxed);
}

gflops_node *gflops_node_find(const gflops_node *parent, const char *name);

/* Finds or adds; NULL past the limits or when out of memory. */
gflops_node *gflops_node_get(gflops_node *parent, const char *name);

gflops_record *gflops_record_find(const gflops_thread *thread, const gflops_node *node);

/* Finds or adds; NULL when out of memory. */
gflops_record *gflops_record_get(gflops_thread *thread, gflops_node *node);

/* Widens the record's span of work. */
static inline void gflops_record_worked(gflops_record *record, uint64_t from, uint64_t until)
{
    if (until == 0)
        return;
    if (record->work_until == 0 || from < record->work_from)
        record->work_from = from;
    if (until > record->work_until)
        record->work_until = until;
}

/* Whether the thread that has the row now has opened the region. The record may be NULL. */
static inline bool gflops_record_was_opened(const gflops_record *record)
{
    return record && record->calls > record->earlier_calls;
}

/* For a thread that takes over the row of one that has ended. */
void gflops_records_pass_on(gflops_thread *thread);

/* A thread that only moved bytes, as one does that spins, has counts but has not worked. */
static inline bool gflops_record_has_counts(const gflops_record *record)
{
    return record->work_until > 0 || record->self.traced.length > 0 ||
           record->provisional.traced.length > 0;
}

/* Zeroes every figure, and keeps the shape. */
void gflops_tree_clear(uint64_t now);

/* For a forked child: starts a new tree. The old nodes stay readable. */
void gflops_tree_abandon(void);

#endif
