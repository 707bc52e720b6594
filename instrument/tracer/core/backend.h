/* What a back end must implement to bring the tracer to a CPU family. Lower folders declare a few
 * more of its functions: see signal_frame.h, path_tree.h, loop_body.h, and
 * sampler/timer.h. It also supplies arch.h, with the types and constants that the portable folders
 * embed.
 */
#ifndef GFLOPS_TRACER_CORE_BACKEND_H
#define GFLOPS_TRACER_CORE_BACKEND_H

#include "instrument/tracer/core/call_paths/path_tree.h"
#include "instrument/tracer/core/code.h"
#include "instrument/tracer/interface/tracer.h"
#include "instrument/tracer/linux/signal_frame.h"

#include <signal.h>

/* Once, and from ordinary code. Returns 0 or a negative errno value. */
int gflops_backend_start(void);

/* The register by which translated code finds its task. Binding fails for a thread that cannot be
 * traced. */
const void *gflops_backend_bound(void);
bool gflops_backend_bind(gflops_task *task);
/* Whether the calling thread has one. Translated calls and returns would not match it. */
bool gflops_backend_has_shadow_stack(void);

/* Whether the CPU has what gflops_arch_hash_line needs. */
bool gflops_backend_can_probe(void);

/* Making code. These need the tracer's mutex. */

/* Before the calling thread is given code. Flushes the cache if that was made for another vector
 * length than the thread's; false if other threads may be running it. */
bool gflops_backend_fit_code(const gflops_task *task);

void gflops_backend_start_zone(gflops_zone *zone);
/* NULL when out of memory. */
gflops_fragment *gflops_backend_translate(gflops_zone *zone, uintptr_t pc,
                                          const gflops_mapping *source, bool indirect, bool probed);
/* Points a link at code, or with NULL back at the tracer, while other threads may be running it. */
void gflops_backend_aim(gflops_link *link, const uint8_t *code);
/* The code that follows its branch. */
uintptr_t gflops_backend_after(const gflops_link *link);

/* A landing is where a return enters the fragment that made the call. Each task remembers some, and
 * has a spare one, which leads to no fragment, in the place of those that it has forgotten. */
gflops_fragment *gflops_backend_spare_landing(gflops_zone *zone, bool probed);
void gflops_backend_close_landings(const gflops_fragment *fragment);

/* Turns registers at any instruction of a fragment into the host's at one of its own, and settles
 * the counters to match. */
void gflops_backend_recover(gflops_task *task, const gflops_fragment *fragment,
                            gflops_registers *registers);

/* The same but for the pc and the task's register, in the stub of a link that is taken between two
 * of the host's instructions. False if the thread has come too far, and will enter the dispatcher.
 */
bool gflops_backend_recover_stub(const gflops_task *task, const gflops_link *link,
                                 gflops_registers *registers);

/* Turns only the pc into the host's, and changes nothing else. False in code that the host lacks,
 * such as the search for an indirect branch's target. */
bool gflops_backend_locate(const gflops_fragment *fragment, gflops_registers *registers);

/* What the fragment's loop has yet to add to the counter of *slot, which is 0 outside that loop. */
int64_t gflops_backend_loop_progress(gflops_task *task, const gflops_fragment *fragment,
                                     gflops_registers registers, uint32_t *slot);

/* The calling thread's. Its pthread_t is the same, or less than a page lower. */
uintptr_t gflops_backend_thread_pointer(void);

/* For paths.h, at a return: the place of its return address. */
uintptr_t gflops_backend_return_place(const gflops_registers *registers);

/* For inspection.h. These need the tracer's mutex. */

/* For the calling thread. */
gflops_candidates gflops_backend_subnormal_candidates(void);
/* Takes a copy of the host's floating-point registers, which the next two read: the low bytes of a
 * vector that an instruction has just used at that size; and a register of the stack, from the top
 * down, or NULL for an empty one. */
void gflops_backend_copy_vectors(const gflops_task *task);
void gflops_backend_read_vector(unsigned number, uint8_t *bytes, size_t size);
const uint8_t *gflops_backend_stack_register(unsigned depth);
/* Of the present run of the fragment's loop, for a task that has just left it; 1 if it has none. */
uint64_t gflops_backend_iterations(const gflops_task *task, const gflops_fragment *fragment);
/* It is the same for all back ends: see block/subnormal.c. */
void gflops_backend_check_subnormals(const gflops_task *task, gflops_subnormal_check *check);

/* Moving between the host and the tracer. */

/* For the labels of a back end's routines. */
static inline bool gflops_is_up_to(uintptr_t pc, const void *first, const void *last)
{
    return pc >= (uintptr_t)first && pc <= (uintptr_t)last;
}

static inline bool gflops_is_inside(uintptr_t pc, const void *first, const void *end)
{
    return pc >= (uintptr_t)first && pc < (uintptr_t)end;
}

/* Turns registers into the host's if they are in a routine that needs nothing of the task: those
 * that make a system call, detach a thread or lead through the gate. Signals that the routine had
 * yet to unblock become the task's deferred ones. */
bool gflops_backend_recover_routine(gflops_task *task, gflops_registers *registers);
/* Whether the thread is on its way out of the tracer, and so its task has all its registers. */
bool gflops_backend_is_leaving(uintptr_t pc);
/* Whether the thread is about to return from a signal, which will replace its signal mask. */
bool gflops_backend_is_returning(uintptr_t pc);
/* Whether it has just done so, and has all the host's registers but the pc and the one that holds
 * its task. */
bool gflops_backend_has_returned(uintptr_t pc);
/* Whether it is in a routine that comes after a system call is over, and may still have its result.
 */
bool gflops_backend_is_past_syscall(uintptr_t pc);
/* Where a thread sleeps that will look whether tracing is on as it wakes. */
bool gflops_backend_is_parked(uintptr_t pc);

/* For a task at a system call: its number and arguments; and, once those are in its sleep, where to
 * jump so as to make it. */
long gflops_backend_syscall_of(const gflops_task *task, long arguments[6]);
uintptr_t gflops_backend_make_syscall(gflops_task *task);
/* Moves on as if the kernel had answered. */
void gflops_backend_finish_syscall(gflops_task *task, long result);
/* Whether this call would take the task's register away. */
bool gflops_backend_syscall_unbinds(long number, const long arguments[6]);
bool gflops_backend_syscall_adds_shadow_stack(long number, const long arguments[6]);

/* Makes a call that starts a thread in this memory. The new thread binds the child, which has the
 * parent's registers from after the call, takes the stack that the kernel gave it, if any, and
 * goes to the dispatcher. */
long gflops_backend_clone(long number, const long arguments[6], gflops_task *child);
/* Starts a program on the calling thread, whose task this is. */
_Noreturn void gflops_backend_run(gflops_task *task, uintptr_t pc, uintptr_t sp);
/* Ends the task and then its thread, without using its stack in between. */
_Noreturn void gflops_backend_exit(gflops_task *task, long status);

/* For a task at the first instruction of a function: an argument; where it returns to, or 0 if
 * that cannot be read; and a return from it. The second holds at its return instruction too. */
uintptr_t gflops_backend_argument(const gflops_task *task, unsigned index);
uintptr_t gflops_backend_return_address(const gflops_task *task);
void gflops_backend_return(gflops_task *task, int64_t result);

/* The function that requests are made by. A traced thread that reaches it enters the dispatcher; a
 * native one calls gflops_requests_serve_native, with every signal blocked. */
int64_t gflops_backend_gate(gflops_request request, uintptr_t argument);

/* Signals. */

/* Whether the host steps through its instructions one by one, or is in a mode that a system call of
 * the tracer's would end. */
bool gflops_backend_must_be_native(const gflops_registers *registers);

/* Whether the instruction is one that debuggers plant; and its address if the signal, which came at
 * this pc, is from one, else the pc. */
bool gflops_backend_is_breakpoint(uintptr_t pc);
uintptr_t gflops_backend_breakpoint_before(const siginfo_t *info, uintptr_t pc);

/* Whether the registers are just after a system call that failed with EINTR, and which it was is
 * known: it is the sleep given, or else the code shows what the result has overwritten, and it
 * replaces that sleep. */
bool gflops_backend_interrupted_syscall(const gflops_registers *registers, gflops_sleep *sleep);
void gflops_backend_restart_syscall(gflops_registers *registers, const gflops_sleep *sleep);

/* Goes on with the timed sleep that this frame's signal interrupted, by restart_syscall, which
 * works only until the next return from a signal. Then it calls gflops_signal_woken, and returns
 * from the frame with the result. */
_Noreturn void gflops_backend_finish_sleep(ucontext_t *frame);
/* The frame of that, if the registers are in it; else NULL. It is given the result, if there is
 * one. */
ucontext_t *gflops_backend_sleeping_frame(const gflops_registers *registers, bool *over);

/* The frame of the signal that a task at rt_sigreturn returns from. */
ucontext_t *gflops_backend_frame_of(const gflops_task *task);
/* Returns from a signal, into the dispatcher with the frame's registers. */
_Noreturn void gflops_backend_sigreturn(gflops_task *task, ucontext_t *frame);
_Noreturn void gflops_backend_sigreturn_natively(ucontext_t *frame);

#endif
