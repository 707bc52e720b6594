/* The shared memory in which a process's descendants publish their work to it. Each process with
 * the library has one such table, and a descendant writes to those of all its ancestors.
 *
 * A descendant may be killed at any instruction, so there are no locks: writers add to cells, and
 * the table's owner empties them. Two things are published apart. The total is all that the process
 * has done, which the tracer sends before each system call and the owner reads from the macros'
 * counters. The library adds what it has attributed, by region, at its boundaries. What the total
 * has beyond that belongs to the region that is open now.
 *
 * The tracer uses this too, so nothing here calls libc. Times are in ticks. */
#ifndef GFLOPS_INSTRUMENT_DESCENDANTS_H
#define GFLOPS_INSTRUMENT_DESCENDANTS_H

#include "instrument/counters.h"
#include "instrument/kind.h"

#include <stdatomic.h>
#include <sys/types.h>

#define GFLOPS_MAX_ANCESTORS 16
#define GFLOPS_MAX_DESCENDANTS 512
#define GFLOPS_SHARED_REGIONS 2048
#define GFLOPS_SHARED_CELLS (1U << 17)
#define GFLOPS_SHARED_NAME_BYTES (1U << 17)

/* A pool's threads compute a timeout now and then. One that has done less than the busiest over
 * this number does not count for the peak. */
#define GFLOPS_IDLE_THREAD_RATIO 100

/* Two indices of regions that stand for none. */
enum {
    GFLOPS_SHARED_OUTSIDE,
    GFLOPS_SHARED_TOTAL,
    GFLOPS_SHARED_FIRST_REGION,
};

/* What a cell counts: a gflops_kind, a word of a gflops_work, or one of the rest. */
enum {
    GFLOPS_ITEM_FIRST_WORD = GFLOPS_KIND_COUNT,
    GFLOPS_WORK_ITEMS = GFLOPS_ITEM_FIRST_WORD + GFLOPS_COUNTER_COUNT + 1,
    GFLOPS_ITEM_CALLS = GFLOPS_WORK_ITEMS,
    GFLOPS_ITEM_TICKS,
    GFLOPS_ITEM_TRACED_TICKS,
    GFLOPS_ITEM_OPEN, /* the calls that are open now; the owner does not empty it */
    GFLOPS_ITEM_COUNT,
};

/* One item of one region in one slot. It stays with the slot, for the processes that follow. */
typedef struct gflops_cell {
    _Atomic uint32_t key;
    uint32_t next; /* of the same slot: its index plus 1, or 0 */
    _Atomic int64_t count;
} gflops_cell;

/* A path of region names that a descendant opened itself. All descendants share it. */
typedef struct gflops_shared_region {
    _Atomic uint64_t hash;
    _Atomic uint32_t name; /* an offset in names, plus 1; 0 until it and the parent are there */
    _Atomic uint32_t parent;
    _Atomic uint32_t incomplete, trace_undercounts; /* GFLOPS_INCOMPLETE_ bits */
    _Atomic uint64_t occupancy;                     /* how many are inside, and since when */
    _Atomic uint64_t wall;                          /* during which any was */
} gflops_shared_region;

typedef struct gflops_descendant {
    _Alignas(64) _Atomic uint32_t first_cell;
    atomic_bool changed;    /* some cell has, since the owner last looked */
    atomic_bool ended;      /* it will publish no more */
    atomic_bool terminated; /* all that it had done was published when it was sent a signal */
    _Atomic pid_t creator;  /* the owner's thread that it descends from, or 0 */
    _Atomic uint64_t started, worked_at, looked_at;
    _Atomic uint32_t threads; /* that have worked at once since the owner looked */

    /* The tracer's. */
    atomic_bool traced;           /* all the time, so that its total is whole */
    _Atomic uint32_t running;     /* threads that may have work which is not published */
    _Atomic uint32_t flushes;     /* rises when the work of all threads is published */
    _Atomic uint64_t flop;        /* that it has published */
    _Atomic uint32_t undercounts; /* GFLOPS_UNDERCOUNT_ bits */

    /* The library's. */
    _Atomic uint32_t region;     /* the innermost that is open */
    _Atomic uint32_t boundaries; /* rises before that changes */
    _Atomic uint64_t entered_at; /* the outermost one */
    /* Where its counters can be found, and a number to know it by; 0 once macros is final. */
    _Atomic uint64_t world, cookie;
    gflops_work earlier;                               /* of the slot's earlier programs */
    _Atomic uint64_t macros[GFLOPS_COUNTER_COUNT + 1]; /* that and its own total; only grows */
} gflops_descendant;

typedef struct gflops_descendants {
    uint64_t magic;
    uint64_t id;               /* that no other table has */
    _Atomic uint32_t count;    /* of slots in use */
    _Atomic uint32_t untraced; /* rises when a descendant starts a program without the tracer */
    atomic_bool full;          /* something found no room */
    atomic_bool used_gpu;      /* a descendant had as it ended */
    atomic_bool has_children;  /* the owner had when its tracer last began */
    _Atomic uint32_t names_used;
    _Atomic pid_t pids[GFLOPS_MAX_DESCENDANTS]; /* 0 for a free slot, -1 while it is being freed */
    gflops_descendant slots[GFLOPS_MAX_DESCENDANTS];
    gflops_shared_region regions[GFLOPS_SHARED_REGIONS];
    char names[GFLOPS_SHARED_NAME_BYTES];
    gflops_cell cells[GFLOPS_SHARED_CELLS];
} gflops_descendants;

#define GFLOPS_DESCENDANTS_MAGIC (UINT64_C(0x67666c6f70730001) ^ sizeof(gflops_descendants))

/* NULL if the process has no slot. */
gflops_descendant *gflops_descendant_find(gflops_descendants *table, pid_t pid);

/* Finds or takes a slot. Where none is free, it goes on in that of a process which has ended. NULL
 * if there is none of those either. */
gflops_descendant *gflops_descendant_join(gflops_descendants *table, pid_t pid, pid_t creator,
                                          uint64_t now);

void gflops_descendant_add(gflops_descendants *table, gflops_descendant *slot, unsigned region,
                           unsigned item, int64_t count);

void gflops_descendant_note_threads(gflops_descendant *slot, uint32_t threads);

static inline unsigned gflops_cell_item(const gflops_cell *cell)
{
    return (cell->key - 1) % GFLOPS_ITEM_COUNT;
}

static inline unsigned gflops_cell_region(const gflops_cell *cell)
{
    return (cell->key - 1) / GFLOPS_ITEM_COUNT % GFLOPS_SHARED_REGIONS;
}

/* The rest is how the processes of `gflops run` find the tables of their ancestors. */

/* The nearest comes first. Each has the thread of its own that the process descends from. */
typedef struct gflops_ancestry {
    uint32_t count;
    struct gflops_ancestor {
        pid_t pid, tid;
    } ancestors[GFLOPS_MAX_ANCESTORS];
} gflops_ancestry;

#define GFLOPS_DIRECTORY_LENGTH 8192
/* Set in an entry by a descendant that cannot attach the segment, as another user's cannot. */
#define GFLOPS_DIRECTORY_UNREACHED (UINT64_C(1) << 31)

typedef struct gflops_table_directory {
    _Atomic uint32_t changes;
    /* At its owner's pid modulo the length: that pid, and below it the id of the segment. */
    _Atomic uint64_t tables[GFLOPS_DIRECTORY_LENGTH];
} gflops_table_directory;

#endif
