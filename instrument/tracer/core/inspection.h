/* Estimates how much flop meets subnormal numbers, which are slow on many CPUs. Checking every
 * value would cost too much, so a block's registers and memory are checked only now and then.
 *
 * Each watched block has a countdown, which translated code lowers as it raises the block's
 * counter. When it expires, the thread enters the dispatcher, and what the check finds stands for
 * all that the block has done since the last one. Countdowns get longer each time. They start short
 * again as a span begins, and at a reading, since a region may begin there. All of this needs the
 * tracer's mutex. */
#ifndef GFLOPS_TRACER_CORE_INSPECTION_H
#define GFLOPS_TRACER_CORE_INSPECTION_H

#include <stdbool.h>
#include <stdint.h>

/* Further blocks are not watched. */
#define GFLOPS_MAX_COUNTDOWNS (1U << 16)
#define GFLOPS_MAX_ACTIVE_COUNTDOWNS 256

typedef struct gflops_countdown {
    int64_t left;      /* in the counter's units; negative once it has expired */
    int64_t inspected; /* the counter at the last look */
    uint32_t length;   /* in instructions */
    bool is_listed;
} gflops_countdown;

typedef struct gflops_active_countdowns {
    uint32_t count;
    uint32_t slots[GFLOPS_MAX_ACTIVE_COUNTDOWNS];
} gflops_active_countdowns;

/* The number of the slot's countdown, which it is given now if need be; 0 if it cannot have one. */
uint32_t gflops_inspection_countdown(uint32_t slot);

/* A question for the back end about a block that has just run, and its answer. */
typedef struct gflops_subnormal_check {
    uintptr_t start, limit; /* of its code; it ends at its first branch */
    uint64_t iterations;    /* of the run of a loop, whose arrays can be sampled; else 1 */
    unsigned samples;       /* at most so many of them */
    uint64_t chance;        /* random bits */

    unsigned hits;  /* the samples with a subnormal operand or result */
    unsigned reads; /* of the host's memory */
} gflops_subnormal_check;

/* Which numbers the thread's flags and modes leave room for being subnormal. The flags stay up, so
 * only a false one says anything of the code in hand. */
typedef struct gflops_candidates {
    bool operands, results, on_stack;
    bool flagged; /* a flag says that it has met one, and does not merely allow it */
} gflops_candidates;

/* The most of a vector that is looked at. */
#define GFLOPS_VECTOR_BYTES 64

struct gflops_task;
struct gflops_link;

/* For a task that has left by this link, and has the host's registers. */
void gflops_inspection_run(struct gflops_task *task, const struct gflops_link *link);

/* The target of such a link. The offset is the block's in its fragment. */
static inline uintptr_t gflops_inspection_target(uint32_t slot, uint16_t offset)
{
    return slot | (uintptr_t)offset << 32;
}

void gflops_inspection_begin_anew(bool for_span);

#endif
