/* A profile in memory: raw counts and times, as the file stores them. Rates are in
 * lib/derive/metrics.h.
 *
 * Every pointer in a profile is from malloc and owned by it. All zeros is a valid, empty value of
 * each struct. Functions return 0 or a negative errno value; callers inside a host hold a
 * gflops_guest. Unknown times are NaN. */
#ifndef GFLOPS_MODEL_PROFILE_PROFILE_H
#define GFLOPS_MODEL_PROFILE_PROFILE_H

#include "lib/model/machine/machine.h"
#include "lib/model/profile/ancestry.h"
#include "lib/model/profile/entry.h"
#include "lib/model/profile/job_role.h"
#include "lib/model/profile/whole_program.h"

#include <stdio.h>

/* What a file may hold: well past what a program records, so that merged files fit too. */
#define GFLOPS_PROFILE_MAX_REGIONS 4000000
#define GFLOPS_PROFILE_MAX_DEPTH 4096
/* Far beyond any time or size, and small enough that sums stay finite. */
#define GFLOPS_PROFILE_MAX_AMOUNT 1e30

/* What came of checking a benchmark's answer. One that failed or was skipped has no times. */
typedef enum gflops_status {
    GFLOPS_STATUS_UNCHECKED,
    GFLOPS_STATUS_PASSED,
    GFLOPS_STATUS_FAILED,
    GFLOPS_STATUS_SKIPPED,
    GFLOPS_STATUS_COUNT
} gflops_status;

typedef struct gflops_parameter {
    char *name, *value;
} gflops_parameter;

#define GFLOPS_MAX_QUIET_SAMPLES 20

/* The least and the most flop of a run, by the mean of each batch. All zeros before any. */
typedef struct gflops_flop_range {
    uint64_t least, most;
    bool is_known;
} gflops_flop_range;

typedef struct gflops_benchmark {
    /* Of one run: seconds is the minimum per run, and calls the number of timed runs. */
    gflops_entry entry;
    double *samples; /* seconds per run, one for each timed batch */
    size_t sample_count;
    double allocs, alloc_bytes; /* per run; NaN where they could not be counted */
    double cpu_seconds;         /* of all threads, per run: the mean of the timed runs */
    double first_seconds;       /* of the first call */
    bool preempted;             /* as gflops_preempted_sentence says */
    gflops_flop_range flop_range;
    gflops_status status;
    char *message; /* why it failed or was skipped, or NULL */

    /* The core's additions per cycle around its quietest batches, and the most that the machine had
     * shown by then: see lib/runtime/benchmark/quiet.h. Both are 0 where the core was not watched.
     */
    double ipc, best_ipc;
    double quiet_samples[GFLOPS_MAX_QUIET_SAMPLES]; /* some samples whose IPC was near that best */
    size_t quiet_sample_count;

    /* The rest is for a suite's case, whose name is its problem string. */
    char *kernel;  /* NULL for GFLOPS_BENCH */
    char *variant; /* NULL where the kernel has none */
    bool baseline; /* the variant that the others are held against */
    gflops_parameter *parameters;
    size_t parameter_count;
    char *size_parameter;       /* the name of the one that is the size, or NULL */
    double size;                /* its number; of a shape, the product */
    uint64_t working_set_bytes; /* 0 where it is unknown */
    bool cold;                  /* each run began with its data out of the caches */
} gflops_benchmark;

/* What marks a snapshot: see lib/model/snapshot.h. */
typedef struct gflops_stamp {
    int64_t taken;   /* in nanoseconds since 1970, UTC; 0 in a final profile */
    double interval; /* the seconds until the next; 0 if unknown */
} gflops_stamp;

/* Profiles that are to be merged, with their labels: see bundle.h. */
typedef struct gflops_bundle {
    struct gflops_labelled_profile *parts;
    size_t count, capacity;
} gflops_bundle;

typedef struct gflops_profile {
    char *program; /* argv[0] */
    char *job_id;  /* as its metrics have it, or NULL */
    int64_t pid;
    int64_t started; /* nanoseconds since 1970, UTC */
    gflops_stamp snapshot;
    gflops_machine machine;
    gflops_entry total;
    gflops_entry *regions;
    size_t region_count;
    gflops_benchmark *benchmarks;
    size_t benchmark_count;
    char **warnings; /* sentences, which may quote names: any bytes */
    size_t warning_count;
    size_t process_count; /* where several were merged, else 0 */
    gflops_whole whole;   /* empty unless gflops run wrote the profile */
    gflops_role role;     /* of one process of a job */
    gflops_parentage parentage;
    struct gflops_job *job;           /* NULL unless a merge found the files to be of one job */
    gflops_bundle parts, timed_parts; /* of a merged file, as it was read */
    char *focus;           /* the function that it was cut down to, or NULL; never stored */
    double lifetime;       /* of its process, where the total is therefore no longer that; else 0 */
    size_t folded_regions; /* that lack entries, and count in those around them; never stored */
} gflops_profile;

typedef struct gflops_labelled_profile {
    const char *label; /* its file, for warnings */
    gflops_profile profile;
} gflops_part;

/* The contents are a profile without its warnings and parts. */
extern const gflops_schema gflops_profile_schema, gflops_contents_schema;
extern const gflops_schema gflops_stamp_schema, gflops_role_schema;

static inline double gflops_profile_lifetime(const gflops_profile *profile)
{
    return profile->lifetime ?: profile->total.seconds;
}

void gflops_profile_free(gflops_profile *profile);

/* Visits the entries that a merge adds up: the total, the regions and the functions. */
void gflops_profile_each_merged(gflops_profile *profile,
                                void (*visit)(gflops_entry *entry, void *context), void *context);

/* Appends a sentence to the profile's warnings. */
int gflops_profile_warn(gflops_profile *profile, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Whether something holds for the total, a region or a benchmark. */
bool gflops_profile_any_entry(const gflops_profile *profile, bool (*holds)(const gflops_entry *));

/* Takes the integer peaks from the machine of a profile without integer work. */
void gflops_profile_drop_unused_peaks(gflops_profile *profile);

#endif
