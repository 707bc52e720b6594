/* The caches that the tracer simulates. */
#ifndef GFLOPS_INSTRUMENT_CACHES_H
#define GFLOPS_INSTRUMENT_CACHES_H

#include <stdint.h>

#define GFLOPS_CACHE_LEVELS 3
#define GFLOPS_LINE_BYTES 64
#define GFLOPS_CACHE_CPUS 1024

typedef struct gflops_caches {
    /* Of one L1, L2 and L3. Each thread has the first two to itself. All 0 for no simulation. */
    uint64_t bytes[GFLOPS_CACHE_LEVELS];
    /* By a CPU's number, modulo the length: which L3 it is under. */
    uint8_t l3_of_cpu[GFLOPS_CACHE_CPUS];
} gflops_caches;

#endif
