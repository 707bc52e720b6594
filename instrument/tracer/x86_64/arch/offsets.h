/* What assembly and C agree on: where gflops_cpu has its members, which GS points at. */
#ifndef GFLOPS_TRACER_X86_64_ARCH_OFFSETS_H
#define GFLOPS_TRACER_X86_64_ARCH_OFFSETS_H

#include "instrument/tracer/base/cpu_state.h"

#define GFLOPS_AT_FLAGS 128
#define GFLOPS_AT_PC 136
#define GFLOPS_AT_SPILLS 144
#define GFLOPS_AT_SELF 200
#define GFLOPS_AT_JUMP 208

/* In a ucontext_t. */
#define GFLOPS_CONTEXT_RAX 144
#define GFLOPS_CONTEXT_MASK 296

/* The red zone, and a word below it. */
#define GFLOPS_PARKED_BYTES 136
/* Below that word, as a thread detaches: seven registers, and the signals to unblock. */
#define GFLOPS_DETACH_BYTES 64

#endif
