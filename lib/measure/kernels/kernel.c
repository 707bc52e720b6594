/* Picking kernels at run time. */
#include "lib/measure/kernels/kernel.h"

#include "lib/measure/kernels/cpu.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    unsigned flop, instructions;
} steps[] = {
    [GFLOPS_STEP_add] = {"add", 1, 1},       [GFLOPS_STEP_mul_add] = {"mul+add", 2, 2},
    [GFLOPS_STEP_fma] = {"fma", 2, 1},       [GFLOPS_STEP_fma_add] = {"fma+add", 3, 2},
    [GFLOPS_STEP_pairs] = {"mul+add", 2, 1}, [GFLOPS_STEP_mmla] = {"mmla", 2, 1},
};

static unsigned detected;
static atomic_uint mask = ~0U;

static void detect(void)
{
    detected = gflops_cpu_features();
}

/* Asked once: in a virtual machine each CPUID traps to the hypervisor. */
bool gflops_kernel_can_use(unsigned features)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, detect);
    return (features & ~(detected & mask)) == 0;
}

void gflops_kernel_mask(unsigned features)
{
    mask = features;
}

const char *gflops_kernel_name(const gflops_kernel *kernel)
{
    return steps[kernel->step].name;
}

uint64_t gflops_kernel_flop_per_iteration(const gflops_kernel *kernel)
{
    return (uint64_t)GFLOPS_KERNEL_STEPS * kernel->chains * kernel->lanes * kernel->products *
           steps[kernel->step].flop;
}

double gflops_kernel_flop_per_instruction(const gflops_kernel *kernel)
{
    return (double)(kernel->lanes * kernel->products * steps[kernel->step].flop) /
           steps[kernel->step].instructions;
}

static bool prepare(const void *context, void *state, unsigned member)
{
    gflops_kernel_prepare(context, state);
    return gflops_kernel_check(context, member);
}

static void run(const void *context, void *state, uint64_t iterations)
{
    const gflops_kernel *kernel = context;
    kernel->run(state, iterations);
}

gflops_timed_loop gflops_kernel_timed(const gflops_kernel *kernel)
{
    return (gflops_timed_loop){sizeof(gflops_kernel_state), prepare, run, kernel,
                               (double)gflops_kernel_flop_per_iteration(kernel)};
}

bool gflops_kernel_is_matrix(const gflops_kernel *kernel)
{
    return strcmp(kernel->isa, GFLOPS_ISA_MATRIX) == 0;
}

gflops_peak gflops_kernel_peak(const gflops_kernel *kernel)
{
    gflops_peak peak = {.precision = kernel->precision};
    snprintf(peak.isa, sizeof peak.isa, "%s", kernel->isa);
    snprintf(peak.kernel, sizeof peak.kernel, "%s", gflops_kernel_name(kernel));
    return peak;
}

gflops_unit gflops_kernel_unit(const gflops_kernel *kernel)
{
    return gflops_unit_of(kernel->precision, gflops_kernel_is_matrix(kernel));
}

const gflops_kernel *gflops_kernel_next(const gflops_kernel *previous)
{
    for (const gflops_kernel *kernel = previous ? previous + 1 : gflops_cpu_kernels; kernel->run;
         kernel++)
        if (gflops_kernel_can_use(kernel->features))
            return kernel;
    return NULL;
}

const gflops_kernel *gflops_kernel_masked(void)
{
    const gflops_kernel *kernel = &gflops_cpu_masked_kernel;
    return kernel->run && gflops_kernel_can_use(kernel->features) ? kernel : NULL;
}

/* An ISA's mul+add, fma and mmla are in that order in the table, so the last is the roof. */
const gflops_kernel *gflops_kernel_roof(gflops_unit unit)
{
    const gflops_kernel *roof = NULL;
    for (const gflops_kernel *kernel = NULL; (kernel = gflops_kernel_next(kernel));)
        if (gflops_kernel_unit(kernel) == unit && kernel->step != GFLOPS_STEP_add &&
            kernel->step != GFLOPS_STEP_fma_add)
            roof = kernel;
    return roof;
}
