/* Every passage between the host's registers and the tracer's.
 *
 * A signal can come between any two instructions here. signals.c tells by the pc and the task's
 * state which of three things is true: the thread is on its way to the dispatcher, and the signal
 * can wait; it is leaving, and the task has the host's registers; or it is in a routine that keeps
 * all it needs in registers and on the host's stack, which calls.c knows by the instruction. Only
 * the last kind may be interrupted by a handler that the tracer does not wrap. */
#include "instrument/tracer/base/routines.inc"
#include "instrument/tracer/x86_64/arch/offsets.h"

#define SAVED(number) %gs:8 * number
#define SPILLED(number) %gs:GFLOPS_AT_SPILLS + 8 * number
#define RAX 0
#define RCX 1
#define RSP 4
#define FIRST_FLAGS 0x202
#define DIRECTION_AND_ALIGNMENT_CHECK 0x40400

.macro each_but_rax_and_rsp action
    \action rcx, 1
    \action rdx, 2
    \action rbx, 3
    \action rbp, 5
    \action rsi, 6
    \action rdi, 7
    .irp number, 8, 9, 10, 11, 12, 13, 14, 15
    \action r\number, \number
    .endr
.endm

.macro save register, number
    mov %\register, %gs:8 * \number
.endm

.macro load register, number
    mov %gs:8 * \number, %\register
.endm

/* With the set in rsi, and in rdx where the old mask goes. Keeps the flags. */
.macro change_mask how
    mov $\how, %edi
    mov $8, %r10d
    mov $SYS_rt_sigprocmask, %eax
    syscall
.endm

/* Those that a system call takes or overwrites, in the order of their places on the stack. */
.macro each_of_a_call action
    \action rax, 0, 0
    \action rcx, 1, 1
    \action rdx, 2, 2
    \action rsi, 6, 3
    \action rdi, 7, 4
    \action r10, 10, 5
    \action r11, 11, 6
.endm

.macro to_stack register, number, index
    mov SAVED(\number), %rax
    mov %rax, 8 * \index(%rsp)
.endm

.macro from_stack register, number, index
    mov 8 * \index(%rsp), %\register
.endm

routine gflops_x86_stack_jump
    mov $GFLOPS_ENTER_STACK_JUMP, %ecx
    jmp 1f
routine gflops_x86_miss
    mov $GFLOPS_ENTER_MISS, %ecx
1:  mov %rax, %gs:GFLOPS_AT_PC
    mov SPILLED(RAX), %rax
    mov %rax, SAVED(RAX)
    mov %ecx, %eax
    mov SPILLED(RCX), %rcx
    jmp gflops_x86_enter

/* Signals that are queued behind one come here, and would lose their order if they had to wait. */
routine gflops_x86_after_signal
    nop
place gflops_x86_resume
    mov %rax, SAVED(RAX)
    mov $GFLOPS_ENTER_RESUME, %eax
place gflops_x86_enter
    each_but_rax_and_rsp save
    mov %rsp, SAVED(RSP)
    mov %rax, %rbx
    lahf
    seto %al
    mov %eax, %ebp

    /* Once the thread is off its alternate stack, the kernel would build the next frame over the
     * one that is live there. */
    mov %rsp, %rax
    sub %gs:GFLOPS_AT_SIGNAL_STACK, %rax
    cmp %gs:GFLOPS_AT_SIGNAL_STACK_SIZE, %rax
    jae 1f
    lea every_signal(%rip), %rsi
    mov %gs:GFLOPS_AT_SELF, %rdx
    add $GFLOPS_AT_SCRATCH, %rdx
    change_mask SIG_BLOCK
    mov (%rdx), %rax
    not %rax
    or %rax, %gs:GFLOPS_AT_DEFERRED

1:  mov %gs:GFLOPS_AT_SELF, %rsp
    mov %ebp, %eax
    add $0x7f, %al
    sahf
    pushfq
    popq %gs:GFLOPS_AT_FLAGS
    testl $DIRECTION_AND_ALIGNMENT_CHECK, %gs:GFLOPS_AT_FLAGS
    jz 1f
    pushq $FIRST_FLAGS
    popfq
1:  mov %rbx, %rsi
dispatch:
    mov %rsp, %rdi
    call gflops_dispatch
    cmpq $GFLOPS_JUMP_DETACH, %gs:GFLOPS_AT_JUMP
    je detach

    pushq %gs:GFLOPS_AT_FLAGS
    popfq
    mov SAVED(RSP), %rsp
place gflops_x86_leaving
    mov %gs:GFLOPS_AT_DEFERRED, %rcx
    jrcxz 1f
    mov %gs:GFLOPS_AT_SELF, %rsi
    lea GFLOPS_AT_DEFERRED(%rsi), %rsi
    mov $0, %edx
    change_mask SIG_UNBLOCK
    movq $0, %gs:GFLOPS_AT_DEFERRED
1:  each_but_rax_and_rsp load
    mov SAVED(RAX), %rax
    jmp *%gs:GFLOPS_AT_JUMP
place gflops_x86_left

/* The host may have its own handlers back as soon as this thread stops needing the wrappers, and an
 * interrupt inside one of those would use the task afresh. So the last registers wait on the stack. */
detach:
    pushq %gs:GFLOPS_AT_FLAGS
    popfq
    mov SAVED(RSP), %rsp
place gflops_x86_detaching
    lea -GFLOPS_PARKED_BYTES - GFLOPS_DETACH_BYTES(%rsp), %rsp
    each_but_rax_and_rsp load
    each_of_a_call to_stack
    mov %gs:GFLOPS_AT_PC, %rax
    mov %rax, GFLOPS_DETACH_BYTES(%rsp)
    mov %gs:GFLOPS_AT_DEFERRED, %rcx
    mov %rcx, GFLOPS_DETACH_BYTES - 8(%rsp)
place gflops_x86_detached
    .cfi_startproc simple
    .cfi_signal_frame
    .cfi_def_cfa %rsp, GFLOPS_PARKED_BYTES + GFLOPS_DETACH_BYTES
    .cfi_offset %rip, -GFLOPS_PARKED_BYTES
    movq $0, %gs:GFLOPS_AT_DEFERRED
    movb $0, %gs:GFLOPS_AT_NEEDS_WRAPPERS
    jrcxz gflops_x86_detach_unblocked
    lea GFLOPS_DETACH_BYTES - 8(%rsp), %rsi
    mov $0, %edx
    change_mask SIG_UNBLOCK
place gflops_x86_detach_unblocked
    each_of_a_call from_stack
    lea GFLOPS_DETACH_BYTES(%rsp), %rsp
    .cfi_def_cfa_offset GFLOPS_PARKED_BYTES
place gflops_x86_detach_return
    ret $GFLOPS_PARKED_BYTES - 8
    .cfi_endproc

/* A thread may sleep here long after tracing has ended, and then be cancelled or debugged. So the
 * address of the host's next instruction, which comes in rcx, is where an unwinder can find it.
 * After the call it enters the tracer only if it can hold the wrappers, as signals.c does. */
routine gflops_x86_park
    .cfi_startproc simple
    .cfi_signal_frame
    .cfi_def_cfa %rsp, 0
    .cfi_register %rip, %rcx
    lea -GFLOPS_PARKED_BYTES(%rsp), %rsp
    .cfi_def_cfa_offset GFLOPS_PARKED_BYTES
place gflops_x86_park_store
    mov %rcx, (%rsp)
    .cfi_offset %rip, -GFLOPS_PARKED_BYTES
place gflops_x86_park_stored
    movb $0, %gs:GFLOPS_AT_NEEDS_WRAPPERS
    syscall
place gflops_x86_park_woken
    movzbl gflops_tracing(%rip), %ecx
    jrcxz 2f
    xchg %cl, %gs:GFLOPS_AT_NEEDS_WRAPPERS
    movzbl gflops_tracing(%rip), %ecx
    jrcxz 1f
    mov (%rsp), %rcx
    jmp gflops_x86_park_rise
1:  movb $0, %gs:GFLOPS_AT_NEEDS_WRAPPERS
2:  movl $GFLOPS_STATE_NATIVE, %gs:GFLOPS_AT_STATE
    mov (%rsp), %rcx
    ret $GFLOPS_PARKED_BYTES - 8
place gflops_x86_park_rise
    .cfi_register %rip, %rcx
    lea GFLOPS_PARKED_BYTES(%rsp), %rsp
    .cfi_def_cfa_offset 0
after_call:
    mov %rcx, %gs:GFLOPS_AT_PC
    jmp gflops_x86_resume
    .cfi_endproc
    .size gflops_x86_park, . - gflops_x86_park

/* For a whole program, whose stack may have no room, or be gone. */
routine gflops_x86_call
    syscall
place gflops_x86_called
    mov SAVED(RCX), %rcx
    jmp after_call

/* gflops_backend_gate(request, argument), for a native thread. Signals are blocked meanwhile, and the
 * mask that it had is kept just below the return address; all ones, as no mask is, if none was. */
routine gflops_backend_gate
    .cfi_startproc
    mov %rdi, %r8
    mov %rsi, %r9
place gflops_x86_gate_blocking
    lea every_signal(%rip), %rsi
    lea -8(%rsp), %rdx
    movq $-1, (%rdx)
    cmpb $0, gflops_seccomp_forbids_signals(%rip)
    jne gflops_x86_gate_blocked
    change_mask SIG_BLOCK
place gflops_x86_gate_blocked
    sub $40, %rsp
    .cfi_adjust_cfa_offset 40
    mov %r8, (%rsp)
    mov %r9, 8(%rsp)
    mov %r8, %rdi
    mov %r9, %rsi
    lea 16(%rsp), %rdx
    call gflops_requests_serve_native
    mov (%rsp), %rdi
    mov 8(%rsp), %rsi
    mov 16(%rsp), %r8
    add $40, %rsp
    .cfi_adjust_cfa_offset -40
    test %al, %al
    jz 1f
    mov -8(%rsp), %rax
    not %rax
    mov %rax, %gs:GFLOPS_AT_DEFERRED
    lea gflops_backend_gate(%rip), %rcx
    jmp after_call
1:  lea -8(%rsp), %rsi
    xor %edx, %edx
    cmpq $-1, (%rsi)
    je gflops_x86_gate_answered
    change_mask SIG_SETMASK
place gflops_x86_gate_answered
    mov %r8, %rax
place gflops_x86_gate_return
    ret
    .cfi_endproc
    .size gflops_backend_gate, . - gflops_backend_gate

/* gflops_backend_on_signal(number, info, context) */
routine gflops_backend_on_signal
    .cfi_startproc
    push %rdi
    .cfi_adjust_cfa_offset 8
    push %rsi
    .cfi_adjust_cfa_offset 8
    push %rdx
    .cfi_adjust_cfa_offset 8
    lea 8(%rsp), %rsi
    mov %rsp, %rdx
    call gflops_signal_arrived
    mov %rax, %r11
    xor %eax, %eax
    pop %rdx
    .cfi_adjust_cfa_offset -8
    pop %rsi
    .cfi_adjust_cfa_offset -8
    pop %rdi
    .cfi_adjust_cfa_offset -8
    cmp $GFLOPS_SIGNAL_DISPATCH, %r11
    je 2f
    jb 1f
    jmp *%r11
2:  lea -8(%rdx), %rsp
    jmp gflops_x86_resume
    .cfi_endproc
    /* The host's own restorer would be taken for its code. A shadow stack has its address too. */
1:  rdsspq %rax
    test %rax, %rax
    jz skip_restorer
    mov $1, %eax
    incsspq %rax
skip_restorer:
    add $8, %rsp
place gflops_backend_restorer
    mov $SYS_rt_sigreturn, %eax
    syscall
    .size gflops_backend_on_signal, . - gflops_backend_on_signal

/* gflops_backend_finish_sleep(frame), with every signal blocked. To an unwinder it is the handler. */
routine gflops_backend_finish_sleep
    .cfi_startproc
    lea -8(%rdi), %rsp
    lea GFLOPS_CONTEXT_MASK(%rdi), %rsi
    xor %edx, %edx
    change_mask SIG_SETMASK
place gflops_x86_sleep_unblocked
    mov $SYS_restart_syscall, %eax
    syscall
place gflops_x86_sleep_over
    mov %rax, 8 + GFLOPS_CONTEXT_RAX(%rsp)
    lea every_signal(%rip), %rsi
    change_mask SIG_BLOCK
place gflops_x86_sleep_blocked
    lea 8(%rsp), %rdi
    push %rax
    .cfi_adjust_cfa_offset 8
    call gflops_signal_woken
    pop %rax
    .cfi_adjust_cfa_offset -8
    jmp skip_restorer
    .cfi_endproc
    .size gflops_backend_finish_sleep, . - gflops_backend_finish_sleep

/* gflops_backend_sigreturn_natively(frame) */
routine gflops_backend_sigreturn_natively
    mov %rdi, %rsp
place gflops_x86_returning
    movq $0, %gs:GFLOPS_AT_DEFERRED
    mov $SYS_rt_sigreturn, %eax
    syscall
place gflops_x86_returned

/* gflops_backend_clone(number, arguments, child), with every signal blocked. */
routine gflops_backend_clone
    .cfi_startproc
    push %rbx
    .cfi_adjust_cfa_offset 8
    push %rbp
    .cfi_adjust_cfa_offset 8
    mov %rdx, %rbx
    mov %rsp, %rbp
    mov %rdi, %rax
    mov (%rsi), %rdi
    mov 16(%rsi), %rdx
    mov 24(%rsi), %r10
    mov 32(%rsi), %r8
    mov 40(%rsi), %r9
    mov 8(%rsi), %rsi
    syscall
    test %rax, %rax
    jz 1f
    pop %rbp
    .cfi_adjust_cfa_offset -8
    pop %rbx
    .cfi_adjust_cfa_offset -8
    ret
    .cfi_endproc
1:  cmp %rsp, %rbp
    je 2f
    mov %rsp, 8 * RSP(%rbx)
2:  mov %rbx, %rsp
    mov %rbx, %rdi
    call gflops_syscall_start_child
    mov $GFLOPS_ENTER_RESUME, %esi
    jmp dispatch
    .size gflops_backend_clone, . - gflops_backend_clone

/* gflops_backend_run(task, pc, sp), for a task whose other registers are zero. */
routine gflops_backend_run
    mov %rsi, GFLOPS_AT_PC(%rdi)
    mov %rdx, 8 * RSP(%rdi)
    movq $FIRST_FLAGS, GFLOPS_AT_FLAGS(%rdi)
    mov %rdi, %rsp
    mov $GFLOPS_ENTER_RESUME, %esi
    jmp dispatch

/* gflops_backend_exit(task, status), with every signal blocked. */
routine gflops_backend_exit
    movl $GFLOPS_STATE_ENDED, GFLOPS_AT_STATE(%rdi)
    mov %rsi, %rdi
    mov $SYS_exit, %eax
    syscall
