/* The aarch64 types and constants that the portable part of the tracer embeds.
 *
 * No register is spare, so translated code keeps its task in x28, and the host's x28 stays in the
 * task's registers. Whoever jumps to translated code through a register leaves the host's x16 and
 * x17 there too, and goes to the instruction before the one that is meant, which loads them. */
#ifndef GFLOPS_TRACER_AARCH64_ARCH_ARCH_H
#define GFLOPS_TRACER_AARCH64_ARCH_ARCH_H

#include "instrument/tracer/aarch64/arch/encoding.h"
#include "instrument/tracer/aarch64/arch/fragment.h"
#include "instrument/tracer/aarch64/arch/offsets.h"

#include <stdint.h>
#include <sys/syscall.h>

/* Of adrp. Code that lies further from its module takes a longer sequence for each. */
#define GFLOPS_ARCH_REACH (1UL << 32)
#define GFLOPS_ARCH_INSTRUCTION_BYTES 4
#define GFLOPS_ARCH_CODE_ALIGNMENT 4
#define GFLOPS_ARCH_STUB_BYTES 28
/* The most that a fragment takes of its zone, links included. */
#define GFLOPS_ARCH_FRAGMENT_BYTES (128UL << 10)
#define GFLOPS_ARCH_MAX_PAGE 65536UL        /* the largest page size that a kernel may have */
#define GFLOPS_ARCH_TAG_BITS (0xffUL << 56) /* of a pointer, that loads and stores pass over */
#define GFLOPS_ARCH_RED_ZONE 0
#define GFLOPS_ARCH_FRAME_ALIGNMENT 16 /* of a signal's frame */
#define GFLOPS_ARCH_ELF_MACHINE 183
#define GFLOPS_ARCH_SYSCALL_BYTES 4
/* Whether a thread can jump from the tracer to the host with all its registers loaded. */
#define GFLOPS_ARCH_JUMPS_TO_HOST 0

#define GFLOPS_MAX_VECTOR_BYTES 256
/* Of z0 to z31, p0 to p15 and FFR, one after the other. */
#define GFLOPS_SVE_BYTES(vector_bytes) (32 * (vector_bytes) + 17 * (vector_bytes) / 8)
/* In pstate: the kind of indirect branch that has just been taken, which BTI checks. */
#define GFLOPS_PSTATE_BTYPE 0xc00UL

/* Old system calls, which this family lacks. */
#define GFLOPS_ARCH_FORK (-2)
#define GFLOPS_ARCH_VFORK (-3)
#define GFLOPS_ARCH_OPEN (-4)
#define GFLOPS_ARCH_STAT (-5)
#define GFLOPS_ARCH_READLINK (-6)
#define GFLOPS_ARCH_POLL (-7)
#define GFLOPS_ARCH_SELECT (-8)
#define GFLOPS_ARCH_PAUSE (-9)
#define GFLOPS_ARCH_EPOLL_WAIT (-10)
#define GFLOPS_ARCH_LSTAT (-11)

#define GFLOPS_ARCH_GENERAL_REGISTERS 32
#define GFLOPS_ARCH_VECTOR_REGISTERS 32
#define GFLOPS_ARCH_NAMES_THREAD_LOCALS false
#define GFLOPS_ARCH_STACK_REGISTERS 0

/* A bit for each general register. */
typedef uint32_t gflops_register_set;

typedef struct gflops_registers {
    uint64_t general[32];
    uintptr_t pc;
    uint64_t flags; /* pstate */
    /* p0 to p15, each of an eighth of the vector's bytes, in a signal's frame or in the task. NULL
     * if they are all clear. */
    const uint8_t *predicates;
    uint8_t call;   /* a GFLOPS_AFTER_ value */
    _Bool uses_sme; /* in streaming mode, or with ZA on */
} gflops_registers;

typedef struct gflops_cpu {
    gflops_registers registers; /* the host's, while the thread is in the tracer */

    /* Translated code's. It never uses the host's stack. */
    uint64_t spills[2]; /* x14 and x15 */
    uint64_t base_spill;
    uint64_t loop_spills[GFLOPS_LOOP_REGISTERS], loop_starts[GFLOPS_LOOP_REGISTERS];
    uint64_t loop_iterations;
    uint64_t amount; /* the last that was taken from a register */

    _Alignas(GFLOPS_AT_JUMP) GFLOPS_COMMON_CPU_MEMBERS;

    /* The host's while the thread is in the tracer, if its predicates point here. Any system call
     * clears all of SVE's registers but the parts that are NEON's. */
    _Alignas(512) uint8_t vectors[GFLOPS_SVE_BYTES(GFLOPS_MAX_VECTOR_BYTES)];
} gflops_cpu;

/* Of SVE, which all traced threads have alike; 0 without SVE. */
extern unsigned gflops_arch_vector_bytes;

static inline uintptr_t gflops_sp(const gflops_registers *registers)
{
    return registers->general[GFLOPS_SP];
}

static inline uint64_t *gflops_result_register(gflops_registers *registers)
{
    return &registers->general[0];
}

/* For registers that are the host's but for the one that holds the task. */
static inline void gflops_arch_unbind(const gflops_cpu *cpu, gflops_registers *registers)
{
    registers->general[GFLOPS_TASK_REGISTER] = cpu->registers.general[GFLOPS_TASK_REGISTER];
    registers->flags &= ~GFLOPS_PSTATE_BTYPE;
}

static inline long gflops_arch_syscall(long number, const long arguments[6])
{
    register long x0 __asm__("x0") = arguments[0];
    register long x1 __asm__("x1") = arguments[1];
    register long x2 __asm__("x2") = arguments[2];
    register long x3 __asm__("x3") = arguments[3];
    register long x4 __asm__("x4") = arguments[4];
    register long x5 __asm__("x5") = arguments[5];
    register long x8 __asm__("x8") = number;
    __asm__ volatile("svc #0"
                     : "+r"(x0)
                     : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x8)
                     : "memory");
    return x0;
}

/* Of a cache line's number, as a probe has it. A CRC is linear, so an array's lines, and those a
 * power of 2 apart, are spread exactly evenly over its low bits. */
static inline uint32_t gflops_arch_hash_line(uint64_t line)
{
    uint32_t hash = (uint32_t)line << 8;
    __asm__(".arch_extension crc\ncrc32cw %w0, %w0, wzr" : "+r"(hash));
    return hash;
}

static inline void gflops_arch_relax(void)
{
    __asm__ volatile("yield");
}

/* As PR_SET_TSC has it. */
extern _Bool gflops_arch_ticks_fault;

/* Some billions a second, though the counter runs at 24 MHz to 1 GHz; always 0 once asking would
 * fault. */
static inline uint64_t gflops_arch_ticks(void)
{
    uint64_t count = 0, hertz = 0;
    if (!gflops_arch_ticks_fault)
        __asm__ volatile("mrs %0, cntvct_el0\nmrs %1, cntfrq_el0" : "=r"(count), "=r"(hertz));
    return count * (hertz ? UINT32_C(3000000000) / (uint32_t)hertz : 1);
}

#endif
