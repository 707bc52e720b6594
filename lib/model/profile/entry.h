/* The counts and time of one part of a program. The rules of profile.h hold. */
#ifndef GFLOPS_MODEL_PROFILE_ENTRY_H
#define GFLOPS_MODEL_PROFILE_ENTRY_H

#include "lib/model/machine/unit.h"
#include "lib/model/profile/hardware.h"
#include "lib/model/profile/thread_time.h"

#define GFLOPS_SOURCE_COUNT (GFLOPS_SOURCE_HARDWARE + 1)

/* The table of sources: their names, and where an entry keeps what each counted. */
extern const gflops_field gflops_sources[GFLOPS_SOURCE_COUNT];

/* One thread's part of a region, children included. */
typedef struct gflops_share {
    unsigned thread; /* 0 is the main thread; the others are numbered as they start */
    uint64_t calls;  /* 0 for a worker that only worked under another thread's region */
    double seconds;  /* NaN for such a worker */
    gflops_tally tally;
    int64_t pid;   /* of its process where several were merged, else 0 */
    unsigned rank; /* of that process, where the entry has ranks */
} gflops_share;

/* One way into a region. */
typedef struct gflops_caller {
    char *site;    /* "solver.c:42", where the region's macro stands */
    char **frames; /* innermost first: "main+0x1c", or "libm.so.6+0x3f2a0" without a symbol */
    size_t frame_count;
    /* With every entry's call path recorded, the part of the region that came this way, children
     * included. Otherwise this was a first entry: calls is 0 and the tally is not known. */
    uint64_t calls;
    double seconds; /* summed over threads */
    gflops_tally tally;
} gflops_caller;

/* A block of machine code that did much of a traced region's or benchmark's work. */
typedef struct gflops_hotspot {
    char *module;    /* the path of its file, or a name in brackets; never NULL */
    char *file_id;   /* which build of that file: see instrument/file_id.h; may be NULL */
    uint64_t offset; /* of a telling instruction in that file, as nm and objdump show it */
    char *function;  /* NULL until it is named, or where it cannot be */
    char *file;      /* likewise */
    char *compiler;  /* likewise; with its flags */
    unsigned line;
    gflops_tally tally; /* its own part of the entry's, or at least so much */
} gflops_hotspot;

/* A region, or the whole process. Counts include the children's. */
typedef struct gflops_entry {
    char *name;    /* any bytes but NUL */
    size_t parent; /* index in regions, always of an earlier one, or GFLOPS_NO_PARENT */
    uint64_t calls;
    double seconds;           /* wall time: during which any thread was inside */
    double clock_ghz;         /* of its cores, as a mean over that time; 0 where it is unknown */
    unsigned threads;         /* that did floating-point work; if none did, that entered */
    unsigned threads_at_once; /* the most of them that worked at the same time */
    uint32_t incomplete;      /* GFLOPS_INCOMPLETE_ bits */
    bool seconds_estimated;   /* put together from several runs or processes */
    bool seconds_traced;      /* some of the time was under the tracer, which adds to it */
    /* Only some of it ran under the tracer. The traced count is of that part; where macros counted
     * work outside that part, there is none. */
    bool partly_traced;
    bool benchmarked; /* around or inside a benchmark, so its figures follow the clock */
    gflops_tally sources[GFLOPS_SOURCE_COUNT]; /* known only of those that tell operations apart */
    gflops_thread_time *thread_time;           /* NULL where its threads were not sampled */
    gflops_hardware *hardware;                 /* NULL where no counters were read */
    gflops_share *shares;                      /* empty where only the main thread took part */
    size_t share_count;
    gflops_caller *callers;
    size_t caller_count;
    gflops_hotspot *hotspots; /* a few, hottest first, or none */
    size_t hotspot_count;
    struct gflops_ranks *ranks; /* NULL unless the ranks of one job were merged */
} gflops_entry;

/* An entry has a name and a parent as a region, a name alone where another record begins with it,
 * and neither as a total. */
extern const gflops_schema gflops_region_schema, gflops_entry_schema, gflops_total_schema;
extern const gflops_schema gflops_share_schema, gflops_caller_schema;

void gflops_entry_forget_shares(gflops_entry *entry);
void gflops_entry_free(gflops_entry *entry);

/* The source of an entry's own figures: the tracer where it counted, else the macros. */
gflops_source gflops_entry_source(const gflops_entry *entry);

/* Whether it has more integer operations than the few that any program picks up from a library. */
bool gflops_entry_has_integer_work(const gflops_entry *entry);

/* Adds the entry's own flop to the sum for each unit, and for an integer unit its integer
 * operations. Only the tracer knows of work on tiles. */
void gflops_entry_split_flop(const gflops_entry *entry, double flop[GFLOPS_UNIT_COUNT]);

#endif
