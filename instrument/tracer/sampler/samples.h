/* Time samples on their way from the threads of a traced program to gflops run.
 *
 * All processes share one buffer of slots. A thread claims a slot, fills it and marks it full, and
 * the reader frees it. So nobody waits, and a thread that is killed midway costs one slot. A sample
 * holds totals, and so one that finds no slot loses only its place: the next has its time. */
#ifndef GFLOPS_TRACER_SAMPLER_SAMPLES_H
#define GFLOPS_TRACER_SAMPLER_SAMPLES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GFLOPS_MAX_SAMPLE_SLOTS 16384
#define GFLOPS_MAX_STACK_SLOTS 128
#define GFLOPS_SAMPLE_STACK_BYTES (64UL << 10)
#define GFLOPS_SAMPLE_REGISTERS 32

typedef enum gflops_sample_kind {
    GFLOPS_SAMPLE_START, /* of a thread */
    GFLOPS_SAMPLE_END,
    GFLOPS_SAMPLE_PROGRAM,
    GFLOPS_SAMPLE_FAULT, /* the instruction has just faulted, if the count of faults agrees */
    GFLOPS_SAMPLE_SYSCALL,
    GFLOPS_SAMPLE_OVERHEAD,    /* the tracer's or libgflops's own work */
    GFLOPS_SAMPLE_TRANSLATION, /* the part of that which is done once for each piece of code */
} gflops_sample_kind;

/* Times are in nanoseconds. */
typedef struct gflops_raw_sample {
    uint64_t image;  /* its offset in the shared counters */
    uint32_t thread; /* the number of its record there */
    int32_t tid;
    uint32_t kind;
    uint32_t module; /* that holds the pc, where it was looked up; else 0 */
    uint64_t time;   /* by CLOCK_MONOTONIC */

    /* The thread's totals, or 0 where it may not ask for them. */
    uint64_t cpu_time, user_time; /* the kernel knows the second only to some ticks */
    uint64_t sleeps, faults;

    /* The region that it is in or works under, or 0. In the second case, a number that changes with
     * each entry; else 0. */
    uint64_t region, region_entry;

    uint32_t is_delayed;   /* on purpose, since samples were slow */
    uint32_t python_frame; /* see python/records.h; or 0 */
    uint32_t clock_khz;    /* of its core, or 0 where that was not measured */
    uint32_t issue_khz;    /* likewise, the rate at which the core issued no-ops */
    uint32_t stack_slot, stack_length;
    uint64_t stack_start;
    uint64_t pc, registers[GFLOPS_SAMPLE_REGISTERS]; /* as DWARF numbers them */
} gflops_raw_sample;

typedef enum gflops_slot_state {
    GFLOPS_SLOT_FREE,
    GFLOPS_SLOT_CLAIMED,
    GFLOPS_SLOT_FULL,
} gflops_slot_state;

/* The reader chooses these. */
typedef struct gflops_sample_plan {
    uint64_t period; /* samples are due at its multiples */
    uint32_t sample_slots, stack_slots;
} gflops_sample_plan;

typedef struct gflops_sample_buffer {
    _Atomic uint32_t next_sample, next_stack;
    atomic_bool is_partial; /* some thread could not be sampled to its end */
    _Atomic uint8_t sample_states[GFLOPS_MAX_SAMPLE_SLOTS], stack_states[GFLOPS_MAX_STACK_SLOTS];
    gflops_raw_sample samples[]; /* and after those, the stacks */
} gflops_sample_buffer;

static inline size_t gflops_sample_stack_offset(const gflops_sample_plan *plan, uint32_t slot)
{
    return sizeof(gflops_sample_buffer) + plan->sample_slots * sizeof(gflops_raw_sample) +
           slot * GFLOPS_SAMPLE_STACK_BYTES;
}

static inline size_t gflops_sample_buffer_bytes(const gflops_sample_plan *plan)
{
    return gflops_sample_stack_offset(plan, plan->stack_slots);
}

#endif
