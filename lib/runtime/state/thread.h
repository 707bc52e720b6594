/* The library's state for each thread and for the whole process (the "world"), and the locks over
 * it. Start here for the runtime.
 *
 * The macros add to counters that are thread-local and know nothing of regions. Each thread has a
 * stack of open regions (frame.h), and a cursor: the value of its counters up to which their work
 * has been attributed. To "settle" a thread is to give a region what the counters have gained, and
 * move the cursor. That happens whenever a region opens or closes, which is called a boundary.
 *
 * On the fast path a thread passes a boundary under its own lock alone, which is seldom contended.
 * Whatever concerns two threads happens under the world's lock, whose holder may take any threads'
 * locks too, in any order. To hold them all is to "stop the world": the program's threads go on
 * computing, but none can open or close a region. */
#ifndef GFLOPS_RUNTIME_STATE_THREAD_H
#define GFLOPS_RUNTIME_STATE_THREAD_H

#include "lib/runtime/state/tree.h"
#include "lib/runtime/support/lock.h"

#include <sys/types.h>

/* Past this many, a new thread takes over the figures of one that has ended. */
#define GFLOPS_MAX_THREAD_ROWS 256

/* Where a scope of C++20 stands, which may be in a coroutine: see lib/runtime/api/await.c. */
typedef struct gflops_scope_place {
    const uint64_t *variable; /* only compared; NULL where the next and the last are not set */
    const void *activation;   /* NULL for a variable on the stack, and while it awaits */
    const void *from;         /* an address in its function */
    bool awaits;
} gflops_scope_place;

/* One open region. */
typedef struct gflops_frame {
    gflops_record *record;
    uint64_t start;
    uint64_t serial;  /* no other frame of the process has it */
    uint64_t order;   /* its thread's serial when it was opened, or last resumed */
    uint64_t own_sum; /* of its thread's counters, when it opened */
    uint64_t repeats; /* recursive COUNT_OPS_BEGINs that are still open */
    /* Other threads' work under this frame, for COUNT_OPS. The memory outlives the frame. */
    gflops_work *foreign;
    gflops_work *shift; /* added to the readings of one that was resumed; outlives it too */
    const void *stack;  /* the stack pointer of the function that opened it */
    gflops_scope_place scope;
    struct gflops_arrival *arrival; /* only with every call path recorded */
    struct gflops_caller_reading
        *charged;         /* how far the arrival is up to date; outlives the frame too */
    uint64_t shared_hash; /* by which ancestors know it: see publish.h */
    uint32_t incomplete;
    int team_level; /* how many OpenMP parallel sections it is inside */
    /* In a hidden frame: the other threads that worked under it, and the most that lived at once.
     */
    unsigned helpers, most_alive;
    bool has_foreign;
    bool has_shift;
    bool has_provisional;
    bool has_guests; /* a thread is anchored here */
    bool hidden;     /* counts for a benchmark, and is no region: the record is its parent's */
    bool unflushed;  /* opened without a look at the engaged threads */
    bool lexical;    /* it ends before that function returns */
} gflops_frame;

typedef struct gflops_node_interval {
    gflops_node *node;
    uint64_t start, end;
} gflops_node_interval;

/* A thread's intervals in shared nodes, in the order of their ends. */
typedef struct gflops_log {
    gflops_node_interval *intervals;
    unsigned length;
} gflops_log;

#define GFLOPS_LOG_LENGTH 1024

struct gflops_thread {
    /* What other threads read at every boundary, and is seldom written. */
    gflops_thread *next;                 /* in gflops_world.living or among the ended */
    const gflops_live *_Atomic counters; /* NULL until the thread runs */
    /* Has opened a region since it was last seen outside all, so it attributes its own work. */
    atomic_bool engaged;
    atomic_bool wanted;     /* the holder of the world's lock is waiting for this thread's */
    atomic_bool in_handler; /* or has been, with work lost: see interrupt.h */
    /* In the library's own arithmetic, and not paused: see lib/runtime/attribution/traced.c. */
    atomic_bool aside;
    _Atomic pid_t tid;
    unsigned number;
    /* In the row of a descendant: its id, and the most of its threads that worked at once. */
    pid_t pid;
    unsigned width;
    gflops_thread *creator; /* its nearest living ancestor, where known */
    bool orphan;            /* the thread that started it has ended */
    /* See lib/runtime/process/libc_threads.h; it may have ended, and its tid is 0 until it is
     * found. */
    bool unwrapped;
    struct gflops_foreign_thread *foreign_thread;
    struct gflops_thread_events *watch; /* its hardware events, under the world's lock */
    void *(*start)(void *);             /* the host's, for a thread that is being created */
    void *argument;

    GFLOPS_CACHE_ALIGNED gflops_lock lock;
    bool held; /* by the holder of the world's lock */
    gflops_thread *next_held;

    /* frames[0] is no region of this thread's: its record is of the node that they nest under. */
    gflops_frame *frames;
    gflops_frame *top; /* frames + depth */
    unsigned depth, capacity;
    uint64_t dropped; /* COUNT_OPS_BEGINs past a limit that are still open */
    uint64_t serial;
    gflops_lookup records;

    /* The frame of another thread that this one's regions nest under. */
    gflops_thread *lead;
    unsigned lead_depth;
    bool anchored; /* that choice, or the choice of none, still holds */
    /* Set while the outermost open region is one that outlived the frame it nested under. */
    gflops_node *outlived;
    uint64_t outlived_sum;

    /* The last region that closed with the one around it: see lib/runtime/regions/interleave.h. */
    struct gflops_cut {
        gflops_node *node;
        uint64_t serial;
        const void *from, *outer_from; /* where the two were opened */
    } cut;

    uint64_t helped; /* the serial of the last hidden frame that counted it among its helpers */

    uint64_t started_at;
    uint64_t settled_at; /* when the cursor last stood at the counters */
    uint64_t flushed_at;
    uint64_t skipped_poll_at; /* the latest of its records' */
    bool started_threads;
    gflops_log log;

    gflops_cursor cursor;
    gflops_work handed;   /* how much of it the lead's frame has been given */
    gflops_counts result; /* of its last COUNT_OPS */

    /* For signal handlers that count: see interrupt.c. */
    gflops_work rewound; /* how far the counters and the cursor have been set back */
    gflops_live before_handler;
    bool handler_lost_work;

    /* The tracer's counts that are not attributed yet, when they began, and when the last were. */
    gflops_lanes traced;
    gflops_top_k hotspots;
    uint64_t traced_from, traced_at;
    uint64_t untraced_serial; /* its frames up to this one are older than the tracing */
    struct gflops_span *spans;
    uint64_t last_span; /* the serial of the youngest span that counted it among its workers */

    /* wall_time.c's, under the world's lock alone. */
    GFLOPS_CACHE_ALIGNED gflops_log taken;
    gflops_thread *heap_left, *heap_right;
};

typedef struct gflops_local {
    gflops_thread *thread;
    bool inside;   /* the library; a signal handler that finds this set must keep out */
    bool retired;  /* the thread is ending, and its counters must not be registered again */
    bool paused;   /* the tracer lets it run natively */
    bool spawning; /* it is in the real pthread_create, called by ours */
} gflops_local;

extern __thread gflops_local gflops_here __attribute__((tls_model("initial-exec")));

#define GFLOPS_HOT static inline __attribute__((always_inline))

/* Under `gflops run` the tracer also counts bytes, and nearly every thread moves some. */
static inline bool gflops_thread_has_traced_arithmetic(const gflops_thread *thread)
{
    return thread->traced.length > 0 && gflops_kind_is_lanes(thread->traced.items[0].kind);
}

extern struct gflops_world {
    /* Written with the world stopped, so any thread's lock is enough to read them. */
    gflops_thread *living; /* newest first, so workers come before their creators */
    gflops_thread *main;
    uint64_t epoch;       /* when the profile began */
    uint64_t flush_ticks; /* the least that a flush has cost for each thread */
    unsigned forks;
    bool rows_shared;       /* GFLOPS_MAX_THREAD_ROWS was passed */
    bool every_path;        /* GFLOPS_CALL_PATHS */
    unsigned spans;         /* that are open, on all threads */
    atomic_bool tracing;    /* see lib/runtime/attribution/traced.h */
    bool reads_events;      /* see lib/runtime/attribution/events.h */
    bool events_join_early; /* a new thread starts its own before the host's code */
    bool traced_throughout; /* since the epoch */
    bool publishes;         /* to ancestors: see publish.h */
    unsigned process_rows;  /* of descendants that are alive */

    atomic_int batches; /* of benchmarks, that are under way */
    atomic_uint living_count;
    atomic_uint engaged_count;
    atomic_uint unwrapped_count;
    /* Threads may come and go unannounced: see lib/runtime/process/foreign_threads.h. */
    atomic_bool polls_foreign_threads;

    /* For lib/runtime/children/macros.h. */
    uint64_t cookie;
    atomic_uint removals; /* odd while a thread is being removed */
    gflops_work retired;  /* the counters of those that have been */
} gflops_world __attribute__((visibility("hidden")));

GFLOPS_HOT bool gflops_is_tracing(void)
{
    return atomic_load_explicit(&gflops_world.tracing, memory_order_relaxed);
}

void gflops_world_lock(void);
bool gflops_world_try_lock(void);
bool gflops_world_is_mine(void);
/* Takes a thread's lock until the world's is released, unless it is taken already. */
void gflops_world_hold(gflops_thread *thread);
void gflops_world_hold_all(void);
void gflops_world_release_all(void);
void gflops_world_unlock(void);

/* Waits until the holder of the world's lock has had the thread's, and sees to a handler that has
 * not returned. */
void gflops_thread_give_way(gflops_thread *self);

/* Takes the calling thread's own lock. A thread that opens one region after another holds it nearly
 * all the time, and must let the world in. */
GFLOPS_HOT void gflops_thread_lock(gflops_thread *self)
{
    if (__builtin_expect(atomic_load_explicit(&self->wanted, memory_order_relaxed) ||
                             atomic_load_explicit(&self->in_handler, memory_order_relaxed),
                         false))
        gflops_thread_give_way(self);
    gflops_lock_take(&self->lock);
}

static inline void gflops_world_stop(void)
{
    gflops_world_lock();
    gflops_world_hold_all();
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a name being declared */
#define GFLOPS_EACH_THREAD(thread) \
    for (gflops_thread *thread = gflops_world.living; (thread); (thread) = (thread)->next)
/* NOLINTEND(bugprone-macro-parentheses) */

/* For a forked child: forgets every thread, and frees the world's lock. */
void gflops_world_abandon(void);

/* The rest need the world stopped. */

/* A thread without counters yet; NULL when out of memory. */
gflops_thread *gflops_thread_add(gflops_thread *creator, bool is_main);

/* For a thread whose regions are closed and whose work is attributed. Its records stay. */
void gflops_thread_remove(gflops_thread *thread);

/* Holds the figures of a thread that only the tracer knows of, or that has ended. It is not among
 * the living. NULL when out of memory. */
gflops_thread *gflops_thread_of_unregistered(pid_t tid);

/* Holds the figures of a descendant, and is not among the living either. NULL when out of memory.
 */
gflops_thread *gflops_thread_of_process(pid_t pid);
void gflops_thread_end_process(gflops_thread *row);

/* Whether the thread is the lead, or its regions nest under the lead's, however far down. */
bool gflops_thread_nests_under(const gflops_thread *thread, const gflops_thread *lead);

/* These two need only the world's lock and the thread's. */
void gflops_thread_set_engaged(gflops_thread *thread, bool engaged);
/* Makes room for one more frame; false when there is none. */
bool gflops_thread_reserve(gflops_thread *thread);

static inline gflops_frame *gflops_top(const gflops_thread *thread)
{
    return thread->top;
}

/* See gflops_binding_start. */
extern _Atomic bool gflops_lacks_macros;

/* The bits of every refusal so far. No count of the process can be trusted after one. */
extern atomic_uint gflops_refusals;

/* What regions need to know of threads that did not start through our pthread_create. The code that
 * finds those is above this, and fills it in before anything else runs. */
typedef struct gflops_foreign_hooks {
    void (*watch)(void);                   /* looks for new ones; needs no lock held */
    void (*refresh)(void);                 /* reads their counters; needs the world stopped */
    gflops_thread *(*identify)(pid_t tid); /* or NULL; needs the world stopped */
} gflops_foreign_hooks;

extern gflops_foreign_hooks gflops_foreign;

#endif
