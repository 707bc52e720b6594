/* For each back end's switch.S. */
#include <sys/syscall.h>

#define SIG_BLOCK 0
#define SIG_UNBLOCK 1
#define SIG_SETMASK 2

/* A label that C refers to. */
.macro place name
    .globl \name
    .hidden \name
\name:
.endm

.macro routine name
    .balign 16
    .type \name, %function
    place \name
.endm

    .hidden gflops_tracing, gflops_seccomp_forbids_signals, gflops_seccomp_forbids_sigreturn

    .section .note.GNU-stack, "", %progbits

    .section .rodata
    .balign 8
every_signal:
    .quad -1

    .text
