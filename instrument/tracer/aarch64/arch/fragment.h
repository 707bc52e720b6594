/* What a fragment keeps so that the host's state can be had at any of its instructions. */
#ifndef GFLOPS_TRACER_AARCH64_ARCH_FRAGMENT_H
#define GFLOPS_TRACER_AARCH64_ARCH_FRAGMENT_H

#include <stdint.h>

#define GFLOPS_MAX_BORROWED 9

typedef struct gflops_loop {
    uint16_t unused;
} gflops_loop;

typedef struct gflops_point {
    uintptr_t pc;
    uint32_t slot;
} gflops_point;

#endif
