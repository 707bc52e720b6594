/* One image of the shared counters, from when it is first seen until it is entered in the process
 * table. */
#ifndef GFLOPS_TOOLS_RECORD_COUNTERS_IMAGE_LIFETIME_H
#define GFLOPS_TOOLS_RECORD_COUNTERS_IMAGE_LIFETIME_H

#include "lib/base/system/gpu.h"
#include "tools/record/counters/image.h"
#include "tools/record/counters/process_table.h"
#include "tools/record/launch/profile_folder.h"
#include "tools/record/sampler/timer_samples.h"

typedef struct gflops_image_lifetime {
    gflops_image_reader reader;
    pid_t origin_pid, origin_parent;
    uint64_t seen;
    uint64_t over;  /* when nothing more could be counted in it; 0 until then */
    bool has_begun; /* its program, as of the last check */
    bool succeeded; /* by the program that it ran exec for */
    bool is_ours;   /* its pid was found among our descendants */
    /* It is in a namespace of its own, so its pid means nothing here. */
    bool is_stranger;
    pid_t group;        /* its process group, when it was last seen alive */
    bool is_terminated; /* another process of the run has sent it a terminating signal */
    bool is_computing;  /* it has done flop since its last system call, as far as readings show */
    uint32_t calls;     /* the image's, before the last reading */
    gflops_gpu_watch gpu;
    uint64_t gpu_looked;
    gflops_concurrency concurrency;
    gflops_sampled_threads threads;
    double overhead_seconds; /* by which the tracer held it up */
    double overhead_before;  /* the whole program's, when it was first seen */
} gflops_image_lifetime;

/* Brings over, is_ours and is_stranger up to date, and the origin's succeeded. The origin is NULL
 * where it is no longer kept. Without care, a zombie passes for alive. */
void gflops_image_lifetime_check(gflops_image_lifetime *life, gflops_image_lifetime *origin,
                                 const gflops_shared_counters *shared_counters, uint64_t now,
                                 bool with_care);

/* Reads its image, and brings is_computing up to date. */
void gflops_image_lifetime_read(gflops_image_lifetime *life, gflops_counter_delta *delta);

pid_t gflops_image_lifetime_parent(const gflops_image_lifetime *life);

/* When it ended, or now if it has not. */
uint64_t gflops_image_lifetime_end(const gflops_image_lifetime *life, const gflops_child *child,
                                   uint64_t now);

/* Why its count so far is incomplete, as GFLOPS_INCOMPLETE_ bits. */
uint32_t gflops_image_lifetime_doubts(const gflops_image_lifetime *life);

/* Enters it with the work of its last reading. Returns whether any of that is flop. */
bool gflops_image_lifetime_enter(gflops_image_lifetime *life, gflops_process_table *process_table,
                                 gflops_attribution *attribution,
                                 const gflops_profile_folder *folder, uint64_t now);

#endif
