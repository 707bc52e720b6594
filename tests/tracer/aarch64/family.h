/* What the tests of ../spans need of aarch64. */
#ifndef GFLOPS_TESTS_TRACER_AARCH64_FAMILY_H
#define GFLOPS_TESTS_TRACER_AARCH64_FAMILY_H

#include "instrument/tracer/aarch64/arch/arch.h"

#include <string.h>

/* In a ucontext_t, and in ptrace's registers. */
#define PC_OF(context) (((ucontext_t *)(context))->uc_mcontext.pc)
#define RESULT_OF(context) (((ucontext_t *)(context))->uc_mcontext.regs[0])
#define TRACED_PC(registers) ((registers).pc)

#define POLL_CALL SYS_ppoll
#define PAUSE_CALL SYS_ppoll
#define EPOLL_CALL SYS_epoll_pwait
#define LEAST_SIGNAL_STACK_BYTES 5120

/* Assembly. The first double is a function's first argument and its result. A function that is
 * called through a pointer begins with `bti c`. */
#define CLEAR_DOUBLE "movi d0, #0\n"
#define DOUBLE_DOUBLE "fadd d0, d0, d0\n"
#define LOAD_RESULT "ldr x0, [x0]\n"
#define ADDER "hint #34; fadd d0, d0, d1; ret\n"
#define DIVIDER "hint #34; fdiv d0, d0, d1; ret\n"
#define ADDER_BYTES 12
#define CALL_ARGUMENT "str x30, [sp, #-16]!; blr x0; ldr x30, [sp], #16\n"
/* The start of a restartable sequence, with its descriptor stored where the kernel does not look.
 * Takes x17. */
#define UNFOLLOWED                                                           \
    ".pushsection .data; .balign 32; 8: .quad 0, 9f, 4, 0, 0; .popsection\n" \
    "adrp x17, 8b; add x17, x17, :lo12:8b; str x17, [x17, #32]; 9:\n"

#define BREAKPOINT "brk #0"
#define BREAKPOINT_CODE 0xd4200000UL
#define BREAKPOINT_BYTES 4
#define BREAKPOINT_ADVANCE 0 /* how far the pc has moved at its signal */

static inline void write_return_of(uint8_t *code, uint8_t value)
{
    const uint32_t words[] = {0x52800000 | (uint32_t)value << 5, 0xd65f03c0};
    memcpy(code, words, sizeof words);
    __builtin___clear_cache((char *)code, (char *)code + sizeof words);
}

/* One block, which is counted only as it ends. */
static inline void add_until(_Atomic uint64_t *done, const _Atomic uint64_t *limit)
{
    double sum = 0;
    uint64_t i = 0, end;
    __asm__ volatile("1: fadd %d0, %d0, %d0; add %1, %1, #1; str %1, %2; ldr %3, %4\n"
                     "cmp %1, %3; b.lo 1b"
                     : "+w"(sum), "+r"(i), "=Q"(*done), "=&r"(end)
                     : "Q"(*limit)
                     : "cc");
}

/* A block that is counted as it begins. */
static inline void add_forty(void)
{
    __asm__ volatile(".rept 40; fadd d1, d1, d1; .endr" : : : "v1");
}

#endif
