/* The tracer as libgflops sees it. It is a module of its own, libgflops-trace.so, which exports one
 * gflops_tracer and is loaded at the first COUNT_OPS_AUTO. The two come from the same release.
 *
 * A traced thread runs a translated copy of its code, which is the same in all but its counting:
 * the library's own code included, so its locks and thread-local storage work as ever. While any
 * span is open, every thread of the process is traced, but for those asleep in a system call that a
 * signal would end. Requests keep errno and the floating-point state, and take no lock of libc's.
 */
#ifndef GFLOPS_TRACER_INTERFACE_TRACER_H
#define GFLOPS_TRACER_INTERFACE_TRACER_H

#include "instrument/caches.h"
#include "instrument/kind.h"
#include "instrument/tracer/interface/hotspot_part.h"

#include <stddef.h>
#include <sys/types.h>

#define GFLOPS_TRACER_SYMBOL "gflops_tracer_entry"
#define GFLOPS_TRACER_VERSION 4

/* Under `gflops run` a tracer is there from the start, and this entry of the auxiliary vector
 * points at it. Every thread is traced all the time, in a span or not. */
#define GFLOPS_AT_TRACER 0x67666c70

/* Reasons for an undercount: why a count may lack work. */
enum {
    GFLOPS_UNDERCOUNT_THREAD = 1 << 0,     /* a thread that was left alone has run */
    GFLOPS_UNDERCOUNT_UNFOLLOWED = 1 << 1, /* a thread met code that it had to run natively */
    GFLOPS_UNDERCOUNT_LIMIT = 1 << 2,      /* memory ran out, and a thread went on natively */
    GFLOPS_UNDERCOUNT_ABANDONED = 1 << 3,  /* longjmp or a thread's exit ended a span */
};

typedef struct gflops_span_start {
    pid_t tid; /* the caller's */
    /* The stack pointer is at or below this address inside the span, and above it once a longjmp
     * has left the span, which the tracer then ends. 0 for a span that only its end closes. */
    uintptr_t frame;
    bool alone; /* the process has no other thread */
    /* A hint that code may have been mapped anew since the last span, in as much memory as before.
     */
    bool mappings_changed;
    const struct gflops_seccomp_filter *filters; /* that the host has installed, or NULL */
    /* Its threads call epoll_wait again after EINTR, with the time that is left. */
    bool retries_epoll;
    pid_t exempt; /* a thread of the library's own, which is neither traced nor watched; or 0 */
    /* Asks for bytes and their traffic, until the last span ends. Heeded only for the first that is
     * open, and not under `gflops run`. May be NULL. */
    const gflops_caches *caches;
    bool cold; /* empties those that are being simulated */
} gflops_span_start;

typedef struct gflops_traced {
    pid_t tid; /* 0 for threads that ended long ago */
    gflops_kind kind;
    uint64_t count;
} gflops_traced;

typedef struct gflops_traced_part {
    pid_t tid;
    gflops_hotspot_part part;
} gflops_traced_part;

typedef struct gflops_trace_reading {
    gflops_traced *items;
    size_t capacity;
    size_t length; /* out: as much as the capacity means that more may wait */
    unsigned
        undercounts; /* out: GFLOPS_UNDERCOUNT_ bits for what happened since the last reading */
    unsigned spans;  /* out: how many are open */

    /* For the few hottest hotspots of each thread, whose work is in the items too. May be empty. */
    gflops_traced_part *parts;
    size_t part_capacity;
    size_t part_count; /* out */

    /* Threads whose work goes to regions of their own. A loop that any other thread is in is
     * counted up to the moment of the reading, which takes a signal. May be empty. */
    const pid_t *engaged;
    size_t engaged_count;
    /* Asks to let the other threads run for a moment first. If none can, nothing is read. */
    bool after_progress;
    bool others_may_run; /* out: false where there is no use in asking for that next */

    /* NULL at first. It is not NULL afterwards if the reading must be asked for again, to go on
     * from there: threads that keep running would fill every reading that began anew. */
    void *next;
} gflops_trace_reading;

#define GFLOPS_MAX_HOTSPOT_TERMS 96

typedef struct gflops_hotspot_description {
    const gflops_hotspot_part *parts; /* of one hotspot; the slot of any may be 0 */
    size_t part_count;
    bool wants_loop;

    /* Out. The texts are never freed. */
    const char *module;   /* a path, "[vdso]", or "[jit]" for code that is from no ELF file */
    const char *file_id;  /* see file_id.h */
    uint64_t offset;      /* of its hottest floating-point instruction, as nm counts */
    unsigned loop_traits; /* if wanted: see loop_traits.h */
    size_t term_count;
    struct gflops_hotspot_term {
        gflops_kind kind;
        int64_t count;
    } terms[GFLOPS_MAX_HOTSPOT_TERMS];
} gflops_hotspot_description;

typedef struct gflops_table_offer {
    struct gflops_descendants *table;
    int segment; /* its System V id, or -1 */
} gflops_table_offer;

typedef struct gflops_resumption {
    pid_t tid; /* the caller's, or 0 */
    /* For time samples: the gflops_region_key of its innermost region, or 0; and whether threads
     * that are in none may be working under that one. */
    uint64_t region;
    bool leads;
} gflops_resumption;

typedef enum gflops_request {
    /* Opens a span; the argument is a gflops_span_start. The caller returns from this traced, and
     * the other threads are by then. Spans nest and overlap, on any threads. Returns the span's
     * number, which is positive, or a negative errno value: ENOTSUP where the thread uses GS or a
     * shadow stack, ENOENT without /proc, EACCES where no memory may be made executable, EPERM
     * under a seccomp filter, ENOMEM. */
    GFLOPS_REQUEST_BEGIN,
    /* Ends the span whose number is the argument. After the last, every thread runs natively and
     * the host has its own signal handlers back. Returns 0, or -ENOENT if it was abandoned. */
    GFLOPS_REQUEST_END,
    /* Takes what all threads have executed since the last reading, into a gflops_trace_reading. Any
     * thread may ask, traced or not, inside a span or after. One thread and kind may come several
     * times. Returns 0. */
    GFLOPS_REQUEST_READ,
    /* Between these two the calling thread runs natively, and threads that it starts are never
     * traced if they end before the second. They do not nest. For a thread that is not traced they
     * do nothing, but cost a system call. The argument of the second is a gflops_resumption. */
    GFLOPS_REQUEST_PAUSE,
    GFLOPS_REQUEST_RESUME,
    /* To be sent first thing in a forked child. Its counts begin at zero, and its spans stay. */
    GFLOPS_REQUEST_FORKED,
    /* Under `gflops run`: writes to the argument, of PATH_MAX + 32 bytes, where the profile of this
     * process's regions is awaited. To ask is to promise one. Returns 0, or -ENOENT. */
    GFLOPS_REQUEST_PATH,
    /* Fills in a gflops_hotspot_description, at any time. Returns 0. */
    GFLOPS_REQUEST_DESCRIBE,
    /* Tells of this process's table of descendants, in a gflops_table_offer. Returns 0. */
    GFLOPS_REQUEST_OFFER,
    /* Tells of a gflops_seccomp_filter that is about to be installed, or with NULL of an unknown
     * one. Threads may still be asleep in the tracer since a span. Returns 0. */
    GFLOPS_REQUEST_CONFINE,
} gflops_request;

typedef struct gflops_tracer {
    unsigned version;
    int64_t (*request)(gflops_request request, uintptr_t argument);
} gflops_tracer;

#endif
