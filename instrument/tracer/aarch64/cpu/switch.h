/* The places in switch.S that C and translated code refer to.
 *
 * In the code cache x28 is the task, and the host's x28 is in the task's registers. All other
 * registers, the flags, the vectors and the thread pointer are the host's, and its stack is never
 * used. The dispatcher goes back there with all registers loaded but x16 and x17. It jumps to the
 * instruction before the task's jump, which must load those two from the task's registers. */
#ifndef GFLOPS_TRACER_AARCH64_CPU_SWITCH_H
#define GFLOPS_TRACER_AARCH64_CPU_SWITCH_H

#include "instrument/tracer/core/task.h"

#pragma GCC visibility push(hidden)

/* From translated code, by any branch, with the host's x16 and x17 in the task's registers. For the
 * first, x16 is the link; for the others, the host's target. */
extern const char gflops_aarch64_enter[], gflops_aarch64_miss[], gflops_aarch64_stack_jump[];

/* With the host's registers, but for x28 and the pc, which are in the task. */
extern const char gflops_aarch64_after_signal[];

/* Between these, the task has all the host's registers. */
extern const char gflops_aarch64_leaving[], gflops_aarch64_left[];
extern const char gflops_aarch64_returning[], gflops_aarch64_returned[];

/* What the dispatcher may jump to other than translated code. */
extern const char gflops_aarch64_park[], gflops_aarch64_call[], gflops_aarch64_jump_to_host[];

static inline uintptr_t gflops_aarch64_jump_for(const char *routine)
{
    return (uintptr_t)routine + GFLOPS_ARCH_INSTRUCTION_BYTES;
}

/* The stages of the routines that keep their state in registers and on the host's stack. */
extern const char gflops_aarch64_parked[], gflops_aarch64_park_woken[],
    gflops_aarch64_park_blocking[], gflops_aarch64_park_reloaded[], gflops_aarch64_park_rise[];
extern const char gflops_aarch64_calling[], gflops_aarch64_called[];
extern const char gflops_aarch64_detached[], gflops_aarch64_detach_unblocked[],
    gflops_aarch64_detach_return[];
extern const char gflops_aarch64_gate_blocking[], gflops_aarch64_gate_blocked[],
    gflops_aarch64_gate_answered[], gflops_aarch64_gate_return[];
extern const char gflops_aarch64_sleep_unblocked[], gflops_aarch64_sleep_over[],
    gflops_aarch64_sleep_stored[], gflops_aarch64_sleep_blocked[];

/* Whether the kernel lets SVE's instructions run. */
extern bool gflops_aarch64_has_sve;

/* The calling thread's; 0 without SVE. */
unsigned gflops_aarch64_vector_bytes(void);

/* v0 to v31, which stay in the CPU while the tracer runs. */
void gflops_aarch64_copy_neon(void *to);

/* The bits of the calling thread's pstate that are no flags, and that rt_sigreturn would change. */
uint64_t gflops_aarch64_modes(void);

/* What switch.S calls. */

/* Goes on natively with all the task's registers. If that cannot be, it sets another jump and
 * returns. */
void gflops_aarch64_detach(gflops_task *task);
/* Unblocks the deferred signals without losing SVE's registers, and goes on leaving. */
_Noreturn void gflops_aarch64_unblock(gflops_task *task);
/* Gives the task the registers with which the kernel starts a handler, but for the pc. */
void gflops_aarch64_prepare_handler(gflops_task *task, int number, ucontext_t *frame,
                                    uint64_t frame_record[2], uintptr_t restorer);

#pragma GCC visibility pop

#endif
