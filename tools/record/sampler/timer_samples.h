/* Reads the samples that the threads of a traced program take of themselves. The program may have
 * written anything into them. */
#ifndef GFLOPS_TOOLS_RECORD_SAMPLER_TIMER_SAMPLES_H
#define GFLOPS_TOOLS_RECORD_SAMPLER_TIMER_SAMPLES_H

#include "instrument/tracer/sampler/samples.h"
#include "tools/record/attribute/set.h"
#include "tools/record/sampler/load.h"
#include "tools/record/sampler/sampler.h"

typedef struct gflops_timer_samples {
    gflops_sampler sampler;
    gflops_sample_plan plan;
    gflops_sample_buffer *buffer;
    gflops_load load;
    double issue_width;           /* the most instructions that a core issues in a cycle, or 0 */
    uint64_t probes, slow_probes; /* of how fast a sample's core issued */
    uint64_t awake_rounds, delayed_rounds; /* the second in samples that were put off */
    /* Our own processor time: as last read, and what no thread has yet been preempted for. */
    int64_t own_time, own_time_left;
    uint64_t collected_at;
    double fill_nanoseconds; /* that the stacks' slots would have lasted, at the last rate */
} gflops_timer_samples;

/* For this machine's CPUs, and a buffer of at most so many bytes if possible. */
gflops_sample_plan gflops_timer_samples_plan(uint64_t period, uint64_t most_bytes);

/* The rounds that threads spent at a record of instrument/tracer/python/records.h. */
typedef struct gflops_python_time {
    uint32_t frame;

    uint64_t awake, asleep;
    double period; /* in seconds */
} gflops_python_time;

/* The threads of one image. All zeros is empty. */
typedef struct gflops_sampled_threads {
    struct gflops_sampled_thread *items; /* by the number of their record */
    uint32_t count;
    uint64_t overhead_rounds;
    gflops_set python_times;
    pid_t pid; /* 0 if its ids mean nothing here */
} gflops_sampled_threads;

/* Returns the threads of a sample's image, and its address space; or NULL. */
typedef gflops_sampled_threads *gflops_sample_owner(void *context, const gflops_raw_sample *sample,
                                                    const gflops_address_space **space);

/* Empties the buffer. */
void gflops_timer_samples_collect(gflops_timer_samples *samples, gflops_sample_owner *find_owner,
                                  void *context);

/* For an image that ended at this time, and frees its threads. Returns the seconds by which the
 * tracer held it up. */
double gflops_timer_samples_end(gflops_timer_samples *samples, gflops_sampled_threads *threads,
                                uint64_t time);

/* The same for the whole program, so far. */
double gflops_timer_samples_overhead(const gflops_timer_samples *samples);

/* Whether samples took so long that the threads put them off, for more than a moment. */
bool gflops_timer_samples_were_slow(const gflops_timer_samples *samples);

/* See gflops_whole. */
double gflops_timer_samples_shared_core(const gflops_timer_samples *samples);

#endif
