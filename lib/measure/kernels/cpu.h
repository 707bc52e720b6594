/* What the folder of each CPU family provides. */
#ifndef GFLOPS_MEASURE_KERNELS_CPU_H
#define GFLOPS_MEASURE_KERNELS_CPU_H

#include "lib/measure/kernels/kernel.h"
#include "lib/measure/kernels/stream.h"
#include "lib/measure/kernels/timing_loop.h"

/* Every kernel, bandwidth loop and instruction timing of the family, narrowest first, then a row of
 * zeros. */
extern const gflops_kernel gflops_cpu_kernels[];
extern const gflops_streams gflops_cpu_streams[];
extern const gflops_timing_loop gflops_cpu_timing_loops[];

/* All zeros if the family has none. */
extern const gflops_kernel gflops_cpu_masked_kernel;

typedef struct gflops_cpu_identity {
    char name[128];
    uint64_t signature; /* model and stepping, which a virtual machine's name may leave out */
} gflops_cpu_identity;

void gflops_cpu_identify(gflops_cpu_identity *cpu);

/* Those that both the CPU and the operating system support. */
unsigned gflops_cpu_features(void);

/* Asks for the use of the matrix unit. Never call it in a host: on Linux it enlarges the signal
 * frames of the whole process for good, after which a small sigaltstack is refused. */
bool gflops_cpu_enable_matrix(void);

/* Whether this process has asked for it. A host that has done work on tiles has. */
bool gflops_cpu_matrix_is_enabled(void);

#endif
