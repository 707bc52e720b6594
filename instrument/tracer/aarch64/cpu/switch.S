/* Every passage between the host's registers and the tracer's. switch.h has what translated code
 * may rely on.
 *
 * A signal can come between any two instructions here. signals.c tells by the pc and the task's
 * state which of three things is true: the thread is on its way to the dispatcher, and the signal
 * can wait; it is leaving, and the task has the host's general registers; or it is in a routine that
 * keeps all it needs in registers and on the host's stack, which calls.c knows by the instruction.
 * Only the last kind may be interrupted by a handler that the tracer does not wrap.
 *
 * The stack has no red zone, so the kernel is given a word below it only by a call that blocks every
 * signal, or while all are blocked. */
#include "instrument/tracer/aarch64/arch/offsets.h"
#include "instrument/tracer/base/routines.inc"

#include <asm/errno.h>

    .arch armv8.2-a+sve

#define TASK(offset) [x28, offset]
#define SAVED(number) [x28, 8 * number]
#define SP 31
#define BTI_C hint #34
#define BTI_J hint #36
#define BTI_JC hint #38

/* All but x16, x17 and x28, with stp or ldp. */
.macro each_pair action
    \action x0, x1, SAVED(0)
    \action x2, x3, SAVED(2)
    \action x4, x5, SAVED(4)
    \action x6, x7, SAVED(6)
    \action x8, x9, SAVED(8)
    \action x10, x11, SAVED(10)
    \action x12, x13, SAVED(12)
    \action x14, x15, SAVED(14)
    \action x18, x19, SAVED(18)
    \action x20, x21, SAVED(20)
    \action x22, x23, SAVED(22)
    \action x24, x25, SAVED(24)
    \action x26, x27, SAVED(26)
    \action x29, x30, SAVED(29)
.endm

/* With str or ldr, and the address of the predicates in x0. The vectors lie below those. */
.macro each_of_sve action
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    \action p\n, [x0, #\n, mul vl]
    .endr
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    \action z\n, [x0, #\n - 32, mul vl]
    .endr
.endm

.macro address register, name
    adrp \register, \name
    add \register, \register, :lo12:\name
.endm

.macro load_flag number, name
    adrp x\number, \name
    ldrb w\number, [x\number, :lo12:\name]
.endm

/* With the set in x1, and in x2 where the old mask goes. Takes x0, x3 and x8. */
.macro change_mask how
    mov x0, #\how
    mov x3, #8
    mov x8, #SYS_rt_sigprocmask
    svc #0
.endm

/* With x16, x17 and x28 in the task, after a call that kept none of SVE's registers. */
.macro enter_after_call
    mov x16, #GFLOPS_ENTER_RESUME
    mov x17, #GFLOPS_AFTER_SYSCALL
    b save
.endm

routine gflops_aarch64_stack_jump
    BTI_JC
    str x16, TASK(GFLOPS_AT_PC)
    mov x16, #GFLOPS_ENTER_STACK_JUMP
    b gflops_aarch64_enter

/* Signals that are queued behind one come here, and would lose their order if they had to wait. */
routine gflops_aarch64_after_signal
    stp x16, x17, SAVED(16)
    mov x16, #GFLOPS_ENTER_RESUME
    b gflops_aarch64_enter

routine gflops_aarch64_miss
    BTI_JC
    str x16, TASK(GFLOPS_AT_PC)
    mov x16, #GFLOPS_ENTER_MISS
place gflops_aarch64_enter
    BTI_JC
    mov x17, #GFLOPS_AFTER_NO_CALL
save:
    each_pair stp
    mov x19, x16
    mov x0, sp
    str x0, SAVED(SP)
    mrs x1, nzcv
    stp x1, xzr, TASK(GFLOPS_AT_FLAGS)
    strb w17, TASK(GFLOPS_AT_CALL)
    load_flag 1, gflops_aarch64_has_sve
    cbnz x17, change_stacks
    cbz x1, change_stacks
    mov x0, #GFLOPS_AT_VECTORS
    add x0, x0, x28
    addvl x0, x0, #16
    addvl x0, x0, #16
    str x0, TASK(GFLOPS_AT_PREDICATES)
    each_of_sve str
    rdffr p0.b
    str p0, [x0, #16, mul vl]
    ldr p0, [x0] /* not every way out loads them all */

/* With the reason in x19. Once the thread is off its alternate stack, the kernel would build the
 * next frame over the one that is live there. */
change_stacks:
    ldr x0, SAVED(SP)
    ldr x1, TASK(GFLOPS_AT_SIGNAL_STACK)
    ldr x2, TASK(GFLOPS_AT_SIGNAL_STACK_SIZE)
    sub x0, x0, x1
    cmp x0, x2
    b.hs dispatch
    address x1, every_signal
    add x2, x28, #GFLOPS_AT_SCRATCH
    change_mask SIG_BLOCK
    ldr x0, TASK(GFLOPS_AT_DEFERRED)
    ldr x1, [x2]
    orn x0, x0, x1
    str x0, TASK(GFLOPS_AT_DEFERRED)
dispatch:
    mov sp, x28
    mov x29, #0
    mov x0, x28
    mov x1, x19
    bl gflops_dispatch

    ldr x0, TASK(GFLOPS_AT_JUMP)
    cbnz x0, 1f
    ldrb w0, TASK(GFLOPS_AT_CALL)
    cmp w0, #GFLOPS_AFTER_GATE
    b.eq 2f
    mov x0, x28
    bl gflops_aarch64_detach
1:  ldr x0, TASK(GFLOPS_AT_PREDICATES)
    cbz x0, 2f
    ldr p0, [x0, #16, mul vl]
    wrffr p0.b
    each_of_sve ldr
2:  ldr x0, SAVED(SP)
    mov sp, x0
place gflops_aarch64_leaving
    ldr x17, TASK(GFLOPS_AT_JUMP)
    cbz x17, detach_after_gate
    ldr x0, TASK(GFLOPS_AT_DEFERRED)
    cbz x0, 1f
    ldr x0, TASK(GFLOPS_AT_PREDICATES)
    cbnz x0, unblock_by_frame
    add x1, x28, #GFLOPS_AT_DEFERRED
    mov x2, #0
    change_mask SIG_UNBLOCK
    str xzr, TASK(GFLOPS_AT_DEFERRED)
1:  ldr x0, TASK(GFLOPS_AT_FLAGS)
    msr nzcv, x0
    each_pair ldp
    sub x17, x17, #4
    isb /* another thread may have written the code */
    br x17

/* Without system calls there is no way to load every register. x17 is the least likely to be live. */
place gflops_aarch64_jump_to_host
    BTI_J
    ldr x16, SAVED(16)
    ldr x17, TASK(GFLOPS_AT_PC)
    ldr x28, SAVED(28)
    ret x17

/* The host may have its own handlers back as soon as this thread stops needing the wrappers, and an
 * interrupt inside one of those would use the task afresh. So all is loaded before. */
detach_after_gate:
    each_pair ldp
    mov x9, x0
    mov x11, x28
    ldr x10, TASK(GFLOPS_AT_DEFERRED)
    str x10, TASK(GFLOPS_AT_SCRATCH)
    ldr x28, SAVED(28)
place gflops_aarch64_left
place gflops_aarch64_detached
    .cfi_startproc
    str xzr, [x11, #GFLOPS_AT_DEFERRED]
    cbz x10, gflops_aarch64_detach_unblocked
    add x1, x11, #GFLOPS_AT_SCRATCH
    mov x2, #0
    change_mask SIG_UNBLOCK
place gflops_aarch64_detach_unblocked
    add x11, x11, #GFLOPS_AT_NEEDS_WRAPPERS
    stlrb wzr, [x11]
    mov x0, x9
place gflops_aarch64_detach_return
    ret
    .cfi_endproc

unblock_by_frame:
    mov sp, x28
    mov x0, x28
    bl gflops_aarch64_unblock

/* A thread may sleep here long after tracing has ended, and then be cancelled or debugged. So the
 * address of the host's next instruction and its x28 are where an unwinder can find them. After the
 * call it enters the tracer only if it can hold the wrappers, as signals.c does, or else with every
 * signal blocked. */
place gflops_aarch64_park
    BTI_J
    ldr x16, TASK(GFLOPS_AT_PC)
    add x16, x16, #4
    ldr x17, SAVED(28)
    stp x16, x17, [sp, #-GFLOPS_PARKED_BYTES]!
    ldp x16, x17, SAVED(16)
    stp x16, x17, [sp, #16]
    .type gflops_aarch64_parked, %function
place gflops_aarch64_parked
    .cfi_startproc simple
    .cfi_signal_frame
    /* x30 is live, and unwinders agree on no column for the pc. */
    .cfi_return_column x17
    .cfi_def_cfa sp, GFLOPS_PARKED_BYTES
    .cfi_offset x17, -GFLOPS_PARKED_BYTES
    .cfi_offset x28, 8 - GFLOPS_PARKED_BYTES
    .cfi_same_value x30
    add x16, x28, #GFLOPS_AT_NEEDS_WRAPPERS
    stlrb wzr, [x16]
    svc #0
place gflops_aarch64_park_woken
    load_flag 17, gflops_tracing
    cbz x17, 1f
    stlrb w17, [x16]
    address x17, gflops_tracing
    ldarb w17, [x17]
    cbnz x17, gflops_aarch64_park_reloaded
    stlrb wzr, [x16]
1:  load_flag 17, gflops_seccomp_forbids_sigreturn
    cbnz x17, gflops_aarch64_park_reloaded
    stp x0, x1, [sp, #32]
    stp x2, x3, [sp, #48]
    str x8, [sp, #64]
place gflops_aarch64_park_blocking
    address x1, every_signal
    add x2, sp, #72
    change_mask SIG_BLOCK
    ldp x8, x17, [sp, #64]
    mvn x17, x17
    str x17, TASK(GFLOPS_AT_DEFERRED)
    ldp x0, x1, [sp, #32]
    ldp x2, x3, [sp, #48]
place gflops_aarch64_park_reloaded
    ldp x16, x17, [sp]
    str x16, TASK(GFLOPS_AT_PC)
    str x17, SAVED(28)
    ldp x16, x17, [sp, #16]
    stp x16, x17, SAVED(16)
place gflops_aarch64_park_rise
    add sp, sp, #GFLOPS_PARKED_BYTES
    .cfi_endproc
    .size gflops_aarch64_parked, . - gflops_aarch64_parked
    enter_after_call

/* For a whole program, whose stack may have no room, or be gone. */
place gflops_aarch64_call
    BTI_J
    ldp x16, x17, SAVED(16)
place gflops_aarch64_calling
    svc #0
place gflops_aarch64_called
    ldr x16, TASK(GFLOPS_AT_PC)
    add x16, x16, #4
    str x16, TASK(GFLOPS_AT_PC)
    enter_after_call

/* gflops_backend_gate(request, argument), for a native thread. Signals are blocked meanwhile, and the
 * mask that it had is kept in x11; all ones, as no mask is, if none was. */
routine gflops_backend_gate
    .cfi_startproc
    BTI_C
    mov x9, x0
    mov x10, x1
place gflops_aarch64_gate_blocking
    mov x11, #-1
    load_flag 0, gflops_seccomp_forbids_signals
    cbnz x0, 1f
    address x1, every_signal
    sub x2, sp, #16
    change_mask SIG_BLOCK
place gflops_aarch64_gate_blocked
    cbnz x0, 1f
    ldr x11, [x2]
1:  stp x29, x30, [sp, #-64]!
    .cfi_def_cfa_offset 64
    .cfi_offset x29, -64
    .cfi_offset x30, -56
    mov x29, sp
    stp x9, x10, [sp, #16]
    stp x11, x28, [sp, #32]
    .cfi_offset x28, -24
    mov x28, #0
    mov x0, x9
    mov x1, x10
    add x2, sp, #48
    bl gflops_requests_serve_native
    mov x12, x0
    mov x13, x28
    ldp x0, x1, [sp, #16]
    ldp x11, x28, [sp, #32]
    ldr x9, [sp, #48]
    ldp x29, x30, [sp], #64
    .cfi_def_cfa_offset 0
    .cfi_restore x28
    .cfi_restore x29
    .cfi_restore x30
    tbnz x12, #0, 1f
    cmn x11, #1
    b.eq gflops_aarch64_gate_answered
    sub x1, sp, #16
    str x11, [x1]
    mov x2, #0
    change_mask SIG_SETMASK
place gflops_aarch64_gate_answered
    mov x0, x9
place gflops_aarch64_gate_return
    ret
    .cfi_endproc
1:  str x28, [x13, #8 * 28]
    mov x28, x13
    mvn x11, x11
    str x11, TASK(GFLOPS_AT_DEFERRED)
    adr x11, gflops_backend_gate
    str x11, TASK(GFLOPS_AT_PC)
    enter_after_call
    .size gflops_backend_gate, . - gflops_backend_gate

/* gflops_backend_on_signal(number, info, context). The kernel has pointed x29 at a frame record
 * above the context, and x30 at the restorer. */
routine gflops_backend_on_signal
    .cfi_startproc
    BTI_C
    stp x29, x30, [sp, #-48]!
    .cfi_def_cfa_offset 48
    .cfi_offset x29, -48
    .cfi_offset x30, -40
    mov x29, sp
    stp x1, x2, [sp, #16]
    stp x0, x2, [sp, #32]
    mov x28, #0
    add x1, sp, #16
    add x2, sp, #24
    bl gflops_signal_arrived
    mov x16, x0
    ldp x1, x2, [sp, #16]
    ldp x0, x3, [sp, #32]
    ldp x29, x30, [sp], #48
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
    cmp x16, #GFLOPS_SIGNAL_DISPATCH
    b.lo gflops_backend_restorer /* the host's own would be taken for its code */
    b.eq 1f
    ldr x28, [x2, #GFLOPS_CONTEXT_X0 + 8 * 28]
    br x16
    .cfi_endproc
1:  sub x3, x2, x3
    add x3, x3, x29
    mov x4, x30
    mov x1, x0
    mov x0, x28
    bl gflops_aarch64_prepare_handler
    mov x19, #GFLOPS_ENTER_RESUME
    b change_stacks

/* Unwinders know it by these two instructions, if it has no unwind entry. */
place gflops_backend_restorer
    mov x8, #SYS_rt_sigreturn
    svc #0
    .size gflops_backend_on_signal, . - gflops_backend_on_signal

/* gflops_backend_finish_sleep(frame), with every signal blocked. To an unwinder it is the handler. */
routine gflops_backend_finish_sleep
    sub sp, x0, #GFLOPS_INFO_BYTES
    adr x30, gflops_backend_restorer
    .cfi_startproc
    add x1, x0, #GFLOPS_CONTEXT_MASK
    mov x2, #0
    change_mask SIG_SETMASK
place gflops_aarch64_sleep_unblocked
    mov x8, #SYS_restart_syscall
    svc #0
place gflops_aarch64_sleep_over
    cmn x0, #ENOSYS /* qemu-user lacks the call, and so the sleep stays interrupted */
    b.eq gflops_aarch64_sleep_stored
    str x0, [sp, #GFLOPS_INFO_BYTES + GFLOPS_CONTEXT_X0]
place gflops_aarch64_sleep_stored
    address x1, every_signal
    change_mask SIG_BLOCK
    .cfi_endproc
place gflops_aarch64_sleep_blocked
    add x0, sp, #GFLOPS_INFO_BYTES
    bl gflops_signal_woken
    b gflops_backend_restorer
    .size gflops_backend_finish_sleep, . - gflops_backend_finish_sleep

/* gflops_backend_sigreturn_natively(frame) */
routine gflops_backend_sigreturn_natively
    sub sp, x0, #GFLOPS_INFO_BYTES
place gflops_aarch64_returning
    str xzr, TASK(GFLOPS_AT_DEFERRED)
    mov x8, #SYS_rt_sigreturn
    svc #0
place gflops_aarch64_returned

/* gflops_backend_clone(number, arguments, child), with every signal blocked. */
routine gflops_backend_clone
    .cfi_startproc
    mov x8, x0
    mov x9, x2
    mov x10, sp
    ldp x4, x5, [x1, #32]
    ldp x2, x3, [x1, #16]
    ldp x0, x1, [x1]
    svc #0
    cbz x0, 1f
    ret
    .cfi_endproc
1:  mov x28, x9
    mov x0, sp
    cmp x0, x10
    b.eq 2f
    str x0, SAVED(SP)
2:  mov sp, x28
    mov x0, x28
    bl gflops_syscall_start_child
    mov x19, #GFLOPS_ENTER_RESUME
    b dispatch
    .size gflops_backend_clone, . - gflops_backend_clone

/* gflops_backend_run(task, pc, sp), for a task whose other registers are zero. */
routine gflops_backend_run
    mov x28, x0
    str x1, TASK(GFLOPS_AT_PC)
    str x2, SAVED(SP)
    msr tpidr_el0, xzr
    mov x19, #GFLOPS_ENTER_RESUME
    b dispatch

/* gflops_backend_exit(task, status), with every signal blocked. */
routine gflops_backend_exit
    add x0, x0, #GFLOPS_AT_STATE
    mov w2, #GFLOPS_STATE_ENDED
    stlr w2, [x0]
    mov x0, x1
    mov x8, #SYS_exit
    svc #0

routine gflops_aarch64_vector_bytes
    load_flag 0, gflops_aarch64_has_sve
    cbz x0, 1f
    rdvl x0, #1
1:  ret

routine gflops_aarch64_copy_neon
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    str q\n, [x0, #16 * \n]
    .endr
    ret

/* The linker lets BTI guard a module only if each of its objects has this note. */
#ifdef __ARM_FEATURE_BTI_DEFAULT
    .section .note.gnu.property, "a"
    .balign 8
    .long 4, 16, 5           /* the sizes of the name and the rest; NT_GNU_PROPERTY_TYPE_0 */
    .asciz "GNU"
    .long 0xc0000000, 4, 3, 0 /* GNU_PROPERTY_AARCH64_FEATURE_1_AND: BTI and PAC */
#endif
