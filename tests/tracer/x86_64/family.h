/* What the tests of ../spans need of x86-64. */
#ifndef GFLOPS_TESTS_TRACER_X86_64_FAMILY_H
#define GFLOPS_TESTS_TRACER_X86_64_FAMILY_H

#include "instrument/tracer/x86_64/arch/arch.h"

#include <string.h>

/* In a ucontext_t, and in ptrace's registers. */
#define PC_OF(context) (((ucontext_t *)(context))->uc_mcontext.gregs[REG_RIP])
#define RESULT_OF(context) (((ucontext_t *)(context))->uc_mcontext.gregs[REG_RAX])
#define TRACED_PC(registers) ((registers).rip)

#define POLL_CALL SYS_poll
#define PAUSE_CALL SYS_pause
#define EPOLL_CALL SYS_epoll_wait
/* The least that the kernel takes, and less than a frame with AVX-512's registers. */
#define LEAST_SIGNAL_STACK_BYTES 2048

/* Assembly. The first double is a function's first argument and its result. */
#define CLEAR_DOUBLE "pxor %xmm0, %xmm0\n"
#define DOUBLE_DOUBLE "addsd %xmm0, %xmm0\n"
#define LOAD_RESULT "mov (%rdi), %rax\n"
#define ADDER "addsd %xmm1, %xmm0; ret\n"
#define DIVIDER "divsd %xmm1, %xmm0; ret\n"
#define ADDER_BYTES 5
#define CALL_ARGUMENT "push %rax; call *%rdi; pop %rax\n"
/* A far return to the next instruction, in the same segment. */
#define UNFOLLOWED "mov %cs, %eax; push %rax; lea 1f(%rip), %rax; push %rax; lretq; 1:\n"

#define BREAKPOINT "int3"
#define BREAKPOINT_CODE 0xccUL
#define BREAKPOINT_BYTES 1
#define BREAKPOINT_ADVANCE 1 /* how far the pc has moved at its signal */

static inline void write_return_of(uint8_t *code, uint8_t value)
{
    const uint8_t bytes[] = {0xb8, value, 0, 0, 0, 0xc3};
    memcpy(code, bytes, sizeof bytes);
}

/* One block with a register that moves by a constant, which is counted only as it ends. */
static inline void add_until(_Atomic uint64_t *done, const _Atomic uint64_t *limit)
{
    double sum = 0;
    uint64_t i = 0;
    __asm__ volatile("1: addsd %0, %0; add $1, %1; mov %1, %2; cmp %3, %1; jb 1b"
                     : "+x"(sum), "+r"(i), "=m"(*done)
                     : "m"(*limit)
                     : "cc");
}

/* A block that is counted as it begins. */
static inline void add_forty(void)
{
    __asm__ volatile("xor %%eax, %%eax; .rept 40; addsd %%xmm1, %%xmm1; .endr"
                     :
                     :
                     : "rax", "xmm1", "cc");
}

#endif
