/* What an attribution holds while the program runs. */
#ifndef GFLOPS_TOOLS_RECORD_ATTRIBUTE_STORE_H
#define GFLOPS_TOOLS_RECORD_ATTRIBUTE_STORE_H

#include "tools/record/attribute/modules.h"
#include "tools/record/attribute/rounds.h"

/* The first path, which is in GFLOPS_MODULE_OTHER. */
#define GFLOPS_PATH_OTHER 1

typedef struct gflops_time_sum {
    gflops_thread_time time;
    double overhead_seconds; /* the tracer's, which is in no part; known of regions alone */
    double clock_ghz_sum;
    uint64_t clock_readings;
} gflops_time_sum;

/* An instruction, and the calls that led to it. */
typedef struct gflops_path_node {
    uint64_t offset;
    gflops_module_id module;
    gflops_call_path outer; /* always an earlier one */

    uint32_t depth;
    uint32_t last_count;      /* its place in the counts, plus one; or 0 */
    gflops_time_part runs_as; /* see code_owner.h */
    uint64_t samples;
    double seconds;        /* on a core or waiting for one; the kernel has a node of its own */
    gflops_time_sum parts; /* with the kernel's time on its behalf */
} gflops_path_node;

/* The part of a path's time, or of that with no place, which was in one region. */
typedef struct gflops_region_time {
    uint64_t region;
    gflops_call_path path;

    gflops_time_sum parts;
} gflops_region_time;

/* The callers of the last sample at an instruction. */
typedef struct gflops_last_calls {
    uint64_t offset;
    gflops_module_id module;

    gflops_call_path calls;
} gflops_last_calls;

typedef struct gflops_path_count {
    gflops_call_path path;
    uint32_t kind;
    int64_t count;
    uint32_t earlier; /* of the same path, as in last_count */
} gflops_path_count;

struct gflops_attribution {
    struct timespec started; /* by the clock that dates files */
    gflops_modules modules;
    gflops_set paths, last_calls, region_times;
    gflops_path_count *counts;
    uint32_t count_count;
    int64_t other_counts[GFLOPS_KIND_COUNT]; /* of GFLOPS_PATH_OTHER, which can never fail */
    bool paths_cut;

    gflops_rounds rounds;
    gflops_time_sum unplaced;
    bool lacks_region_times;
};

static inline gflops_path_node *gflops_attribution_node(const gflops_attribution *attribution,
                                                        gflops_call_path path)
{
    return gflops_set_item(&attribution->paths, path);
}

#endif
