/* The host's floating-point modes and flags, which stay in the CPU while the tracer runs. */
#ifndef GFLOPS_TRACER_AARCH64_CPU_REGISTERS_H
#define GFLOPS_TRACER_AARCH64_CPU_REGISTERS_H

#include <stdint.h>

/* An assembler that is told to use only general registers may not know these two by name. */

static inline uint64_t gflops_registers_fpcr(void)
{
    uint64_t value;
    __asm__ volatile("mrs %0, s3_3_c4_c4_0" : "=r"(value));
    return value;
}

static inline uint64_t gflops_registers_fpsr(void)
{
    uint64_t value;
    __asm__ volatile("mrs %0, s3_3_c4_c4_1" : "=r"(value));
    return value;
}

#endif
