/* A CPU family without kernels: its peaks can come only from GFLOPS_PEAK. */
#include "lib/measure/kernels/cpu.h"

const gflops_kernel gflops_cpu_kernels[] = {{0}};
const gflops_kernel gflops_cpu_masked_kernel = {0};
const gflops_streams gflops_cpu_streams[] = {{0}};
const gflops_timing_loop gflops_cpu_timing_loops[] = {{0}};

void gflops_cpu_identify(gflops_cpu_identity *cpu)
{
    *cpu = (gflops_cpu_identity){0};
}

unsigned gflops_cpu_features(void)
{
    return 0;
}

bool gflops_cpu_enable_matrix(void)
{
    return false;
}

bool gflops_cpu_matrix_is_enabled(void)
{
    return false;
}
