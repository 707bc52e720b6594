/* What translated code keeps in the gflops_cpu of every CPU family. */
#ifndef GFLOPS_TRACER_BASE_CPU_STATE_H
#define GFLOPS_TRACER_BASE_CPU_STATE_H

/* Whether the thread is in a gflops_loop, whose work so far is in no counter. It stores the first
 * two itself. Whoever waits for that work changes the second into the third. */
typedef enum gflops_loop_state {
    GFLOPS_LOOP_COUNTED,
    GFLOPS_LOOP_RUNNING,
    GFLOPS_LOOP_AWAITED,
} gflops_loop_state;

/* See core/backend.h. */
#define GFLOPS_LANDINGS 256

#endif
