/* What the gflops_cpu of every CPU family has, and what its assembly and the portable C agree on.
 */
#ifndef GFLOPS_TRACER_BASE_CPU_STATE_H
#define GFLOPS_TRACER_BASE_CPU_STATE_H

/* Why a thread enters the dispatcher, if not by a link. Its task's pc says where it is going. */
#define GFLOPS_ENTER_RESUME 0
#define GFLOPS_ENTER_MISS 1 /* an indirect branch found no fragment */
#define GFLOPS_ENTER_STACK_JUMP 2

/* Not an address to jump to: the thread goes on natively at its task's pc. */
#define GFLOPS_JUMP_DETACH 0

/* See gflops_signal_arrived. */
#define GFLOPS_SIGNAL_RETURN 0
#define GFLOPS_SIGNAL_DISPATCH 1

/* Of gflops_task_state. */
#define GFLOPS_STATE_ENDED 0
#define GFLOPS_STATE_NATIVE 1

/* See core/backend.h. */
#define GFLOPS_LANDINGS 256

/* The offsets of the common members. A family's offsets.h says where the first is. */
#define GFLOPS_AT_DEFERRED (GFLOPS_AT_JUMP + 8)
#define GFLOPS_AT_STATE (GFLOPS_AT_JUMP + 16)
#define GFLOPS_AT_NEEDS_WRAPPERS (GFLOPS_AT_JUMP + 20)
#define GFLOPS_AT_SIGNAL_STACK (GFLOPS_AT_JUMP + 24)
#define GFLOPS_AT_SIGNAL_STACK_SIZE (GFLOPS_AT_JUMP + 32)
#define GFLOPS_AT_SCRATCH (GFLOPS_AT_JUMP + 40)

#define GFLOPS_CHECK_OFFSET(member, offset) \
    _Static_assert(offsetof(gflops_cpu, member) == (offset), #member)

#define GFLOPS_COMMON_CPU_MEMBERS                                           \
    uintptr_t jump;                                                         \
    /* Signals that are blocked only until the thread leaves the tracer. */ \
    _Atomic uint64_t deferred;                                              \
    _Atomic uint32_t state;                                                 \
    _Atomic _Bool needs_wrappers; /* see signals.h */                       \
    _Atomic uint8_t loop_state;   /* a gflops_loop_state */                 \
    uintptr_t signal_stack;                                                 \
    uintptr_t signal_stack_size;                                            \
    uint64_t scratch;                                                       \
    uint32_t shadow_top;                                                    \
    uint32_t comparisons;                  /* see protection.h */           \
    uintptr_t landings[2][GFLOPS_LANDINGS] /* without probes, and with */

#ifndef __ASSEMBLER__

/* Whether the thread is in a gflops_loop, whose work so far is in no counter. It stores the first
 * two itself. Whoever waits for that work changes the second into the third. */
typedef enum gflops_loop_state {
    GFLOPS_LOOP_COUNTED,
    GFLOPS_LOOP_RUNNING,
    GFLOPS_LOOP_AWAITED,
} gflops_loop_state;

#endif

#endif
