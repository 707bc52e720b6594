/* What each task keeps for python/lines.h. */
#ifndef GFLOPS_TRACER_CORE_PYTHON_THREAD_H
#define GFLOPS_TRACER_CORE_PYTHON_THREAD_H

#include <stdbool.h>
#include <stdint.h>

#define GFLOPS_SLOTS_PER_GROUP 8
#define GFLOPS_SLOT_GROUPS 2048

/* Once an interpreter has started, a block with floating-point work marks the group of its slot, so
 * that the counters which have moved are quickly found, and clears is_clean. Each indirect jump of
 * the interpreter, which is how it goes from one bytecode to the next, enters the tracer if both
 * flags are clear. It reads them as one word. */
typedef struct gflops_work_marks {
    volatile bool is_clean, in_gap;
    union {
        uint8_t groups[GFLOPS_SLOT_GROUPS];
        uint64_t words[GFLOPS_SLOT_GROUPS / sizeof(uint64_t)];
    };
} gflops_work_marks;

static inline uint32_t gflops_slot_group(uint32_t slot)
{
    return slot / GFLOPS_SLOTS_PER_GROUP % GFLOPS_SLOT_GROUPS;
}

/* For a counter that the tracer itself changes. */
static inline void gflops_work_marks_set(gflops_work_marks *marks, uint32_t slot)
{
    marks->groups[gflops_slot_group(slot)] = 1;
    marks->is_clean = false;
}

/* python/gaps.c's. Times are ticks of the program's own. */
typedef struct gflops_gap_state {
    uint64_t resumed;
    uint64_t elapsed, cost, window_cost; /* in this interval */
    uint64_t window, usual_interval;
    uint32_t skipped_per_chosen, intervals_left, chosen;
    uint32_t share_in_window;
    uint32_t recent, predicted; /* the first records of those lists */
    uint32_t windows;
    bool is_skipped;
} gflops_gap_state;

typedef struct gflops_python_thread {
    uintptr_t pointer; /* to its thread-local storage */
    bool runs_python;
    bool has_cloned;                     /* in its present bytecode */
    uint32_t worked_for;                 /* the frame that its last work went to */
    uintptr_t unmapping, unmapping_size; /* what its present system call may take away */

    /* As a worker. */
    bool has_work; /* though it is clean */
    uint32_t visits;
    struct gflops_task *leader;
    uint64_t led_at, contested_at;
} gflops_python_thread;

#endif
