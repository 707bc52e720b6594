/* What assembly and C agree on: where gflops_cpu has its members. */
#ifndef GFLOPS_TRACER_AARCH64_ARCH_OFFSETS_H
#define GFLOPS_TRACER_AARCH64_ARCH_OFFSETS_H

#include "instrument/tracer/base/cpu_state.h"

#define GFLOPS_AT_PC 256
#define GFLOPS_AT_FLAGS 264
#define GFLOPS_AT_PREDICATES 272
#define GFLOPS_AT_CALL 280
#define GFLOPS_AT_JUMP 512
#define GFLOPS_AT_VECTORS 5120

/* Which call the registers are just after, if any. */
#define GFLOPS_AFTER_NO_CALL 0
#define GFLOPS_AFTER_SYSCALL 1
#define GFLOPS_AFTER_GATE 2

/* In a ucontext_t, which follows the signal's information in its frame. */
#define GFLOPS_INFO_BYTES 128
#define GFLOPS_CONTEXT_MASK 40
#define GFLOPS_CONTEXT_X0 184

/* What a parked thread takes of its stack. It leaves the top 16 bytes alone, since Go keeps its
 * frame pointer just below the stack pointer. */
#define GFLOPS_PARKED_BYTES 96

#endif
