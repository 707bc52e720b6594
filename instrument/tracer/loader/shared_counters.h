/* The shared counters: sparse memory that every process of a traced program maps, and writes its
 * counts to as it goes. Whoever started the program reads it, while it runs and however it ends.
 *
 * The memory begins with a gflops_shared_counters. Each other piece starts on a page, is named by
 * its offset, and is used once, so the reader may punch out those of a process that is gone. Times
 * are nanoseconds of CLOCK_MONOTONIC. The program could write over any of it: a reader checks every
 * index. */
#ifndef GFLOPS_TRACER_LOADER_SHARED_COUNTERS_H
#define GFLOPS_TRACER_LOADER_SHARED_COUNTERS_H

#include "instrument/caches.h"
#include "instrument/descendants.h"
#include "instrument/tracer/core/slots.h"
#include "instrument/tracer/linux/origins.h"
#include "instrument/tracer/python/records.h"
#include "instrument/tracer/sampler/samples.h"

#include <limits.h>
#include <stdatomic.h>
#include <sys/types.h>

#define GFLOPS_SHARED_COUNTERS_VERSION 3

#define GFLOPS_MAX_SHARED_FILES 1024
/* Linux has no more threads. */
#define GFLOPS_MAX_THREAD_RECORDS (1U << 22)
#define GFLOPS_TERMINATED_LENGTH 4096

/* The shared counters are these files, one after the other. */
typedef struct gflops_shared_layout {
    uint64_t file_size;  /* of each, as stat gives it */
    uint64_t file_bytes; /* the same in whole pages, which is what it holds */
    uint32_t file_count;
    uint16_t descriptors[GFLOPS_MAX_SHARED_FILES]; /* the reader's */
} gflops_shared_layout;

static inline uint64_t gflops_shared_counters_bytes(const gflops_shared_layout *layout)
{
    return layout->file_count * layout->file_bytes;
}

typedef struct gflops_shared_part {
    int descriptor;
    uint64_t offset; /* in that file */
    size_t size;
} gflops_shared_part;

/* As much of this range as is in the file where it begins. */
static inline gflops_shared_part gflops_shared_part_at(const gflops_shared_layout *layout,
                                                       uint64_t offset, size_t size)
{
    uint64_t in_file = offset % layout->file_bytes, rest = layout->file_bytes - in_file;
    return (gflops_shared_part){layout->descriptors[offset / layout->file_bytes], in_file,
                                size < rest ? size : rest};
}

/* The reader fills this in before it starts the program. */
typedef struct gflops_shared_counters {
    uint32_t version;
    char path[64];               /* by which any process can open the first file: /proc/PID/fd/N */
    gflops_shared_layout layout; /* ends within the first page */

    bool counts_bytes, follows_calls, follows_python;
    gflops_caches caches;
    gflops_sample_plan sample_plan;
    uint64_t sample_buffer; /* its offset */
    char loader[PATH_MAX];  /* the absolute path of gflops-loader */
    /* A process that has libgflops writes its regions' profile to FOLDER/OFFSET.json, where OFFSET
     * is that of its image. */
    char folder[PATH_MAX];

    _Atomic uint64_t used;     /* bytes given out, from the start; at first this struct's pages */
    _Atomic uint64_t newest;   /* the image last added, or 0 */
    _Atomic uint32_t unplaced; /* processes and threads that could not be given a piece */

    /* Processes that another process of the run has sent a terminating signal, and such groups as
     * negative numbers, each at its gflops_terminated_index. */
    _Atomic pid_t terminated[GFLOPS_TERMINATED_LENGTH];

    gflops_table_directory directory;
} gflops_shared_counters;

static inline size_t gflops_terminated_index(pid_t target)
{
    return (uint32_t)target % GFLOPS_TERMINATED_LENGTH;
}

typedef enum gflops_image_state {
    GFLOPS_IMAGE_COMING,   /* a fork or an exec is under way */
    GFLOPS_IMAGE_VOID,     /* and has failed */
    GFLOPS_IMAGE_RUNNING,  /* if its process is gone, a signal ended it */
    GFLOPS_IMAGE_EXITED,   /* other threads may count for a moment longer */
    GFLOPS_IMAGE_REPLACED, /* by an exec, whose image names this one as its origin */
    /* An exec that is not traced, for the reason given. It becomes void if the exec fails. */
    GFLOPS_IMAGE_NATIVE,
} gflops_image_state;

/* Why a program cannot be traced. */
typedef enum gflops_obstacle {
    GFLOPS_OBSTACLE_NONE,
    GFLOPS_OBSTACLE_FOREIGN,    /* 32-bit, for another CPU, or neither ELF nor a script */
    GFLOPS_OBSTACLE_PRIVILEGED, /* setuid, setgid or with capabilities */
    GFLOPS_OBSTACLE_UNREADABLE, /* it may be run, but not read */
    GFLOPS_OBSTACLE_DEBUGGED,   /* its parent will look into it with ptrace */
    GFLOPS_OBSTACLE_NO_ACCESS,  /* the process cannot open the shared counters or the loader */
    GFLOPS_OBSTACLE_NO_ROOM,    /* it, or the tracer, could not be mapped */
    GFLOPS_OBSTACLE_CONFINED,   /* see seccomp.h */
    GFLOPS_OBSTACLE_COUNT,
} gflops_obstacle;

/* Module 0 is memory that belongs to no file, as a JIT's. */
typedef struct gflops_module {
    uintptr_t base;       /* an address less this is an offset in the file */
    uintptr_t start, end; /* of the first of its code that was seen */
    uint64_t inode;
    char path[992]; /* as in /proc/PID/maps, such as "[vdso]" or "/a/b (deleted)" */
} gflops_module;

/* A place for one thread at a time. A later thread counts on top of an earlier one's counts. */
typedef struct gflops_thread_record {
    gflops_pieces counters;   /* an int64_t for each slot */
    _Atomic uint32_t threads; /* that it has served */
} gflops_thread_record;

/* One program in one process, from a fork or an exec to the next exec or the end. Between vfork and
 * exec a child counts in its parent's. */
typedef struct gflops_image {
    uint64_t older;  /* the image added before this one, or 0 */
    uint64_t origin; /* the one that forked or ran exec; 0 for the first */
    _Atomic uint32_t state;
    _Atomic pid_t pid; /* 0 until a fork has returned */
    uint32_t obstacle;
    _Atomic uint32_t undercounts;    /* GFLOPS_UNDERCOUNT_ bits */
    _Atomic uint64_t started, ended; /* from its first instruction; 0 where not known */
    _Atomic uint32_t calls;          /* changes with every system call */
    int exit_status;
    bool skipped_exit; /* it called _exit itself, so its exit handlers did not run */
    bool has_library;  /* libgflops is in it */
    bool paths_cut;    /* there was no room for some call paths, which end early */
    /* After an exec. */
    gflops_ancestry ancestry;
    char program[PATH_MAX];
    char command[1024]; /* its arguments, joined by spaces and cut to fit */

    _Atomic uint32_t module_count, thread_record_count;
    gflops_pieces thread_records, modules;
    /* A slot's counters are summed over the thread records and divided by its divisor; that times
     * an item's count is work of its kind, at the slot's address plus its offset. Sums over slots
     * are exact, but single ones can be negative. A loop of one block is counted as it ends, and
     * after each 50 ms of processor time. */
    gflops_shared_slots slots;
    gflops_shared_python python;
} gflops_image;

#endif
