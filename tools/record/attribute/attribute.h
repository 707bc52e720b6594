/* Where the work and the time went: takes counts and samples by address while a program runs, and
 * names them when it is over. Link with attribute_dep. For one thread at a time.
 *
 * Memory grows with distinct addresses and paths, up to the limits below. Past one, or when memory
 * runs out, nothing fails: paths end early, or work and time go to a function "[other]", so
 * that the functions still add up to what was given, and the profile gets a warning. */
#ifndef GFLOPS_TOOLS_RECORD_ATTRIBUTE_ATTRIBUTE_H
#define GFLOPS_TOOLS_RECORD_ATTRIBUTE_ATTRIBUTE_H

#include "instrument/kind.h"
#include "lib/model/profile/profile.h"

#include <sys/types.h>

#define GFLOPS_ATTRIBUTE_MAX_MODULES 16384
#define GFLOPS_ATTRIBUTE_MAX_PATHS (1U << 20)  /* addresses, each once for every way to it */
#define GFLOPS_ATTRIBUTE_MAX_COUNTS (1U << 21) /* pairs of a path and a kind of work */
#define GFLOPS_ATTRIBUTE_MAX_DEPTH 256         /* of a path; calls further in are left out */

/* A mean of fewer readings of the clock is too rough. */
#define GFLOPS_LEAST_CLOCK_READINGS 4

typedef struct gflops_attribution gflops_attribution;

/* Call it before the program starts. NULL when out of memory. */
gflops_attribution *gflops_attribution_new(void);
void gflops_attribution_free(gflops_attribution *attribution);

/* Executable memory, as one process has it. */
typedef struct gflops_code_mapping {
    pid_t pid;
    /* As in /proc/PID/maps: "/a/b", "/a/b (deleted)" or "[vdso]". NULL or "" is memory that belongs
     * to no file. */
    const char *path;
    uint64_t inode;
    /* If the process is over, when it ended, in nanoseconds of CLOCK_MONOTONIC; else 0. A file that
     * was written later is not the one that ran. */
    uint64_t ended;
} gflops_code_mapping;

/* Whether the code at such a path is generated, so that its offsets are addresses. A jitdump's
 * mapping counts too: that is how a process tells of the file. */
bool gflops_path_is_generated(const char *path);

typedef uint32_t gflops_module_id;

/* Code that is not known to be in any module. Its offsets are not read. */
#define GFLOPS_MODULE_UNKNOWN 0
/* Stands in stacks as if the code that faults or makes a system call had called it. */
#define GFLOPS_MODULE_KERNEL 1

/* The same file gives the same module in every process. Call it as soon as a mapping is seen: it
 * holds the file open, so that a deleted one keeps its names. It reads nothing, and costs a few
 * system calls. It takes at most half of the descriptors that the process may have. */
gflops_module_id gflops_attribution_module(gflops_attribution *attribution,
                                           const gflops_code_mapping *mapping);

/* Whether the name of some module's file begins so. */
bool gflops_attribution_has_module(const gflops_attribution *attribution, const char *start);

typedef struct gflops_code_address {
    gflops_module_id module;
    uint64_t offset; /* in the file; in memory of no file, the address */
} gflops_code_address;

/* A chain of calls. It stays valid, so it can be kept for each slot. */
typedef uint32_t gflops_call_path;
#define GFLOPS_NO_CALLS 0

/* The path that goes on from outer through a call, which is any byte of the call instruction. */
gflops_call_path gflops_attribution_call(gflops_attribution *attribution, gflops_call_path outer,
                                         gflops_code_address call);

/* Adds work of the instruction at place. Only the sum of all counts must not be negative. */
void gflops_attribution_add_work(gflops_attribution *attribution, gflops_call_path calls,
                                 gflops_code_address place, gflops_kind kind, int64_t count);

/* What one thread was seen doing. */
typedef struct gflops_sample {
    /* Innermost first: the instruction, and then the calls, as return addresses less 1. */
    const gflops_code_address *stack;
    size_t depth;   /* 0 where its place is not known */
    bool cut;       /* the unwinder did not get to the thread's first frame */
    double seconds; /* of the thread's time that the sample stands for */
    /* Numbers the moments at which all threads are sampled. Samples of one round that are in one
     * function were in it at once. */
    uint64_t round;
    /* The seconds include so many rounds before this one. */
    uint32_t earlier_rounds;
    gflops_time_part part; /* MPI and OpenMP follow from the stack */
    bool in_kernel;        /* on the behalf of that code, or waiting there for a core */
    bool lacks_callers;    /* no stack was taken, so that of the last sample there serves */
    uint64_t region;       /* its gflops_region_key, or 0 */
    double clock_ghz;      /* of its core, or 0 */
    gflops_call_path path; /* of an earlier sample, for one without a stack; or 0 */
} gflops_sample;

/* 0 if it has no place. Adding a sample returns the same. */
gflops_call_path gflops_attribution_path_of(gflops_attribution *attribution,
                                            const gflops_sample *sample);
gflops_call_path gflops_attribution_add_sample(gflops_attribution *attribution,
                                               const gflops_sample *sample);

/* Whether a thread there waits in MPI or OpenMP, as far as the modules tell. */
bool gflops_attribution_is_wait(const gflops_attribution *attribution, gflops_call_path path);

/* Time of one thread in a region, or in none, that was the tracer's and not the program's. */
void gflops_attribution_add_overhead(gflops_attribution *attribution, uint64_t region,
                                     double seconds);

/* Keeps the work, for the samples of another run. */
void gflops_attribution_forget_samples(gflops_attribution *attribution);

/* What was recorded. What was not is unknown in the profile, rather than 0. */
typedef struct gflops_recording {
    bool counted;         /* work, by the tracer */
    bool call_paths;      /* and with them */
    bool traced_times;    /* the tracer has added much to the samples' times */
    double sample_period; /* in seconds; 0 if no samples were taken */
    bool user_code_only;  /* time in the kernel and asleep has no place */
    bool lacks_samples;   /* of some threads, or for some time */
    uint32_t incomplete;  /* GFLOPS_INCOMPLETE_ bits that hold for every function */
} gflops_recording;

/* Names everything, and adds functions, loops, lines, stacks and warnings to the profile,
 * and to its total and its regions the threads' time. Files are read in a child, which it waits for
 * by its pid. Returns 0 or -ENOMEM, with a profile that is valid either way. */
int gflops_attribution_finish(gflops_attribution *attribution, const gflops_recording *recording,
                              gflops_profile *profile);

#endif
