/* The code cache: fragments of translated code, the links between them, and their end. All of this
 * needs the tracer's mutex; translated code runs without it.
 *
 * A fragment is dropped by cutting every way into it. Its memory stays until the whole cache is
 * flushed, and then until no thread can still be in that generation. */
#ifndef GFLOPS_TRACER_CORE_CODE_H
#define GFLOPS_TRACER_CORE_CODE_H

#include "instrument/tracer/core/task.h"
#include "instrument/tracer/linux/maps.h"

typedef enum gflops_exit {
    GFLOPS_EXIT_BRANCH,
    GFLOPS_EXIT_SYSCALL,
    GFLOPS_EXIT_NATIVE, /* the instruction cannot be translated */
    /* The rest are taken in the middle of an instruction, which is then begun again. */
    GFLOPS_EXIT_STALE,      /* the source's bytes have changed */
    GFLOPS_EXIT_HOT,        /* they have been compared often; for protection.h */
    GFLOPS_EXIT_COUNTDOWN,  /* for inspection.h */
    GFLOPS_EXIT_ODD_RETURN, /* for paths.h */
    /* After these the code goes on just after the branch, if it can. */
    GFLOPS_EXIT_JOURNAL,  /* a probe has filled the journal */
    GFLOPS_EXIT_BYTECODE, /* for python/lines.h */
    /* These are for paths.h. The target is the call's module, or the slot. */
    GFLOPS_EXIT_NEW_CALL,
    GFLOPS_EXIT_NEW_BLOCK,
    GFLOPS_EXIT_NEW_AMOUNT,
} gflops_exit;

/* One way out of a fragment, with the stub that leads to the tracer until it is linked. */
typedef struct gflops_link {
    uint8_t stub[GFLOPS_ARCH_STUB_BYTES];
    uint8_t exit;
    bool linked;
    uint16_t site; /* of the branch, in its fragment */
    uintptr_t far; /* the stub's first jump, for a target that the branch cannot reach */
    uintptr_t target;
    struct gflops_link *next; /* into the same fragment */
    struct gflops_fragment *owner;
} gflops_link;

/* A run of instructions with one way in, but for returns. It may pass conditional branches and
 * calls, and two pages at most. */
typedef struct gflops_fragment {
    uintptr_t pc;
    uint8_t *start; /* of all its code, which may begin with the entry for indirect branches */
    uint16_t body;  /* where direct branches enter */
    uint16_t size;
    uint16_t source_size;
    uint16_t point_count;
    bool indirect; /* has that entry */
    bool probed;   /* is for bursts, and leads only to others that are */
    bool computes; /* some of its instructions count lanes */
    bool dropped;
    gflops_loop loop;
    gflops_link *incoming;
    struct gflops_fragment *same_bucket, *same_page[2];
    gflops_point points[];
} gflops_fragment;

typedef struct gflops_zone_entry {
    const uint8_t *start;
    gflops_fragment *fragment;
} gflops_zone_entry;

/* Memory within reach of some of the host's code. Fragments fill it upwards, links downwards. */
typedef struct gflops_zone {
    uint8_t *base, *next;
    gflops_link *links, *end;
    uintptr_t home;
    gflops_zone_entry *entries; /* by address */
    size_t fragment_count;
    struct gflops_zone *older;
} gflops_zone;

/* Those of the current generation, newest first. */
extern gflops_zone *gflops_zones;

/* Returns 0, -ENOMEM, or -EACCES where no memory may be both written and executed. */
int gflops_code_start(void);

/* Maps room for much more code, ahead of need. */
void gflops_code_reserve(uintptr_t pc);

/* Finds or makes a translation, with probes in a burst, and pins its generation for the task. NULL
 * if there can be none, and then *error is EFAULT where there is no code, or ENOMEM. */
gflops_fragment *gflops_code_get(gflops_task *task, uintptr_t pc, bool indirect, int *error);

/* What a back end has written at a zone's next place, with the links since older_links. */
typedef struct gflops_written {
    uint8_t *start, *end;
    gflops_link *older_links;
    const gflops_point *points;
    size_t point_count;
    bool probed;
} gflops_written;

/* Its fragment, of which the back end fills in the rest. NULL when out of memory. */
gflops_fragment *gflops_code_add_fragment(gflops_zone *zone, const gflops_written *written);

/* The point that holds at this address of the fragment's code. */
static inline const gflops_point *gflops_fragment_point(const gflops_fragment *fragment,
                                                        uintptr_t address)
{
    const gflops_point *point = fragment->points + fragment->point_count - 1;
    while (point->code > address - (uintptr_t)fragment->start)
        point--;
    return point;
}

/* What a fragment that compares so many bytes of its source adds to its task's comparisons. That
 * takes about 8 cycles, and one more for each word, and their count overflows after half a million.
 */
static inline uint32_t gflops_guard_cost(size_t bytes)
{
    return (uint32_t)(8 + bytes / sizeof(uint64_t)) << 13;
}

void gflops_code_link(gflops_link *link, gflops_fragment *target);
void gflops_code_drop(gflops_fragment *fragment);

/* Drops everything. */
void gflops_code_flush(void);
/* The same for a cache that may be half changed, and that no thread is in. Its memory is lost. */
void gflops_code_abandon(void);

/* What holds this address of the cache, in any generation; both are NULL outside. */
typedef struct gflops_place {
    const gflops_fragment *fragment;
    const gflops_link *link;
} gflops_place;

gflops_place gflops_code_place(uintptr_t address);

#endif
