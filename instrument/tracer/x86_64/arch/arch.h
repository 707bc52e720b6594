/* The x86-64 types and constants that the portable part of the tracer embeds. */
#ifndef GFLOPS_TRACER_X86_64_ARCH_ARCH_H
#define GFLOPS_TRACER_X86_64_ARCH_ARCH_H

#include "instrument/tracer/x86_64/arch/encoding.h"
#include "instrument/tracer/x86_64/arch/offsets.h"

#include <stdint.h>
#include <sys/syscall.h>

#define GFLOPS_ARCH_REACH (1UL << 31)
#define GFLOPS_ARCH_INSTRUCTION_BYTES 15
#define GFLOPS_ARCH_CODE_ALIGNMENT 1
#define GFLOPS_ARCH_STUB_BYTES 28
/* The most that a fragment takes of its zone, links included. */
#define GFLOPS_ARCH_FRAGMENT_BYTES (256UL << 10)
#define GFLOPS_ARCH_MAX_PAGE 4096UL /* the largest page size that a kernel may have */
#define GFLOPS_ARCH_TAG_BITS 0UL    /* of a pointer, that loads and stores pass over */
#define GFLOPS_ARCH_RED_ZONE 128
#define GFLOPS_ARCH_FRAME_ALIGNMENT 64 /* of a signal's frame */
#define GFLOPS_ARCH_ELF_MACHINE 62
#define GFLOPS_ARCH_SYSCALL_BYTES 2
/* Whether a thread can jump from the tracer to the host with all its registers loaded. */
#define GFLOPS_ARCH_JUMPS_TO_HOST 1

/* Old system calls, which newer CPU families lack. There each is a different number below -1. */
#define GFLOPS_ARCH_FORK SYS_fork
#define GFLOPS_ARCH_VFORK SYS_vfork
#define GFLOPS_ARCH_OPEN SYS_open
#define GFLOPS_ARCH_STAT SYS_stat
#define GFLOPS_ARCH_READLINK SYS_readlink
#define GFLOPS_ARCH_POLL SYS_poll
#define GFLOPS_ARCH_SELECT SYS_select
#define GFLOPS_ARCH_PAUSE SYS_pause
#define GFLOPS_ARCH_EPOLL_WAIT SYS_epoll_wait
#define GFLOPS_ARCH_LSTAT SYS_lstat

#define GFLOPS_ARCH_GENERAL_REGISTERS 16
#define GFLOPS_ARCH_VECTOR_REGISTERS 32
#define GFLOPS_ARCH_NAMES_THREAD_LOCALS true /* in the instruction that accesses one */
#define GFLOPS_ARCH_STACK_REGISTERS 8        /* the x87's */

/* A bit for each general register. */
typedef uint16_t gflops_register_set;

/* As instructions number them. */
typedef enum gflops_register {
    GFLOPS_RAX,
    GFLOPS_RCX,
    GFLOPS_RDX,
    GFLOPS_RBX,
    GFLOPS_RSP,
    GFLOPS_RBP,
    GFLOPS_RSI,
    GFLOPS_RDI,
    GFLOPS_R8,
    GFLOPS_R9,
    GFLOPS_R10,
    GFLOPS_R11,
} gflops_register;

typedef struct gflops_registers {
    uint64_t general[16];
    uint64_t flags;
    uintptr_t pc;
} gflops_registers;

typedef struct gflops_cpu {
    gflops_registers registers; /* the host's, while the thread is in the tracer */

    /* Translated code's. It never uses the host's stack, whose red zone is live. */
    uint64_t spills[3]; /* rax, rcx and rdx */
    uint64_t far_spill; /* the register that holds the address of an operand out of reach */
    uint64_t loop_start;
    uint64_t amount; /* what the last masked, tile or repeated instruction added to its counter */
    uint64_t mask;

    void *self; /* also the top of the tracer's stack */
    GFLOPS_COMMON_CPU_MEMBERS;
    uint8_t tile_config[64];
    uint64_t loop_stop; /* see countdown.h */
} gflops_cpu;

/* A loop of one block that is counted by how far one register moves, at no cost in each iteration.
 */
typedef struct gflops_loop {
    int32_t step;    /* 0 where the fragment begins with no such loop */
    uint16_t update; /* the offset of the instruction that moves it */
    uint8_t reg;
    uint8_t bits; /* 32 or 64 */
} gflops_loop;

/* From this place in a fragment until the next point, how to get the host's state back. */
typedef struct gflops_point {
    uintptr_t pc;
    uint32_t slot;        /* of the block that is under way, or 0 */
    uint32_t amount_slot; /* has been given gflops_cpu.amount for an instruction that has not run */
    uint16_t code;        /* the offset in the fragment */
    uint16_t block;       /* the offset of that block in the source */
    uint16_t fixes;
    uint8_t far_register;
    uint8_t stack_fix;
} gflops_point;

/* How far a call or return of returns.h has come. A call's point has the offset of its return
 * address for a block. */
typedef enum gflops_stack_fix {
    GFLOPS_STACK_RIGHT,
    GFLOPS_STACK_CALLED, /* a landing is on top, in the place of the return address */
    GFLOPS_STACK_POPPED, /* and has been popped */
    GFLOPS_STACK_PUSHED, /* a return has pushed a landing over its target */
    GFLOPS_STACK_LANDED, /* and has popped it */
} gflops_stack_fix;

enum {
    /* These three are 1 << the register, which is in its spill. */
    GFLOPS_FIX_RAX = 1 << 0,
    GFLOPS_FIX_RCX = 1 << 1,
    GFLOPS_FIX_RDX = 1 << 2,
    GFLOPS_FIX_FAR = 1 << 3,
    GFLOPS_FIX_FLAGS = 1 << 4,   /* they are in ax, by lahf and seto */
    GFLOPS_FIX_TARGET = 1 << 5,  /* an indirect branch has been taken, to the address in rax */
    GFLOPS_FIX_LINEAR = 1 << 6,  /* a run of instructions that have kept their lengths */
    GFLOPS_FIX_COUNTED = 1 << 7, /* the block's counter has been raised */
    GFLOPS_FIX_LOOP = 1 << 8,    /* the block is the fragment's loop, and nothing is counted yet */
    GFLOPS_FIX_REPEAT = 1 << 9,  /* rcx, not the amount, is what has not run */
    GFLOPS_FIX_PUSHED = 1 << 10, /* the shadow stack is one call ahead, */
    GFLOPS_FIX_POPPED = 1 << 11, /* or one return */
    GFLOPS_FIX_STRING = 1 << 14, /* the journal's last record has rcx too much, which has not run */
    GFLOPS_FIX_PROBE = 1 << 15,  /* nothing to undo, but time spent here is not the program's */
};

/* The host's pc at this offset in a fragment, which lies in the point's stretch. */
static inline uintptr_t gflops_point_pc(const gflops_point *point, uintptr_t offset, uint64_t rax)
{
    if (point->fixes & GFLOPS_FIX_TARGET)
        return rax;
    return point->pc + (point->fixes & GFLOPS_FIX_LINEAR ? offset - point->code : 0);
}

static inline uintptr_t gflops_sp(const gflops_registers *registers)
{
    return registers->general[GFLOPS_RSP];
}

static inline uint64_t *gflops_result_register(gflops_registers *registers)
{
    return &registers->general[GFLOPS_RAX];
}

/* For registers that are the host's but for the one that holds the task. Here none does. */
static inline void gflops_arch_unbind(const gflops_cpu *cpu, gflops_registers *registers)
{
    (void)cpu;
    (void)registers;
}

static inline long gflops_arch_syscall(long number, const long arguments[6])
{
    register long r10 __asm__("r10") = arguments[3];
    register long r8 __asm__("r8") = arguments[4];
    register long r9 __asm__("r9") = arguments[5];
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(r10), "r"(r8),
                       "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

/* Of a cache line's number, as a probe has it. A CRC is linear, so an array's lines, and those a
 * power of 2 apart, are spread exactly evenly over its low bits. */
static inline uint32_t gflops_arch_hash_line(uint64_t line)
{
    uint32_t hash = (uint32_t)line << 8;
    __asm__("crc32l %1, %0" : "+r"(hash) : "r"(0));
    return hash;
}

static inline void gflops_arch_relax(void)
{
    __asm__ volatile("pause");
}

/* As seccomp's strict mode and PR_SET_TSC have it. */
extern _Bool gflops_arch_ticks_fault;

/* Some billions a second; always 0 once asking would fault. */
static inline uint64_t gflops_arch_ticks(void)
{
    return gflops_arch_ticks_fault ? 0 : __builtin_ia32_rdtsc();
}

#endif
