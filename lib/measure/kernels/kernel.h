/* The loops whose rates are the peaks. */
#ifndef GFLOPS_MEASURE_KERNELS_KERNEL_H
#define GFLOPS_MEASURE_KERNELS_KERNEL_H

#include "lib/measure/kernels/kernel_state.h"
#include "lib/measure/timing/loop.h"
#include "lib/model/machine/machine.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct gflops_kernel_state {
    _Alignas(64) unsigned char operand[GFLOPS_KERNEL_OPERAND_BYTES];
    unsigned char accumulators[GFLOPS_KERNEL_ACCUMULATOR_BYTES];
} gflops_kernel_state;

typedef void gflops_kernel_function(gflops_kernel_state *state, uint64_t iterations);

/* What one step does to an accumulator a. */
typedef enum gflops_kernel_step {
    GFLOPS_STEP_add,     /* a += x */
    GFLOPS_STEP_mul_add, /* a *= x, then a += x */
    GFLOPS_STEP_fma,     /* a += x * x */
    GFLOPS_STEP_fma_add, /* a += x * x, then a += x */
    GFLOPS_STEP_pairs,   /* of integers: a = x * its lower half + x * its upper half */
    GFLOPS_STEP_mmla,    /* as fma, by Arm's product of two small matrices in vector registers */
} gflops_kernel_step;

typedef struct gflops_kernel {
    const char *isa;
    gflops_kernel_function *run;
    gflops_precision precision;
    gflops_kernel_step step;
    unsigned chains;   /* registers that accumulate */
    unsigned lanes;    /* accumulators in each */
    unsigned products; /* per lane and step: above 1 for dot products, whose sums are wider */
    unsigned features; /* that the CPU must have; the bits are each family's own */
} gflops_kernel;

/* "add", "mul+add", "fma", "fma+add" or "mmla". */
const char *gflops_kernel_name(const gflops_kernel *kernel);

/* Here and in a peak, the flop of an integer precision are its integer operations. */
uint64_t gflops_kernel_flop_per_iteration(const gflops_kernel *kernel);

/* The mean, for a kernel that mixes two instructions. */
double gflops_kernel_flop_per_instruction(const gflops_kernel *kernel);

/* In units of flop. It is checked against its twin first. */
gflops_timed_loop gflops_kernel_timed(const gflops_kernel *kernel);

/* The kernels that this CPU can run, narrowest first: the one after previous, or the first for
 * NULL. Matrix kernels are among them, and need gflops_cpu_enable_matrix before they run. */
const gflops_kernel *gflops_kernel_next(const gflops_kernel *previous);

/* The kernel whose rate is the roof; NULL for a unit without hardware. */
const gflops_kernel *gflops_kernel_roof(gflops_unit unit);

/* One that has most of its lanes turned off, to check a count by and not to time; or NULL. */
const gflops_kernel *gflops_kernel_masked(void);

/* With the kernel's names, and no rate. */
gflops_peak gflops_kernel_peak(const gflops_kernel *kernel);

gflops_unit gflops_kernel_unit(const gflops_kernel *kernel);

bool gflops_kernel_is_matrix(const gflops_kernel *kernel);

/* Whether the CPU has all these features, and none is hidden. */
bool gflops_kernel_can_use(unsigned features);

/* Hides every feature but these from now on, so that one machine can test each lower tier. */
void gflops_kernel_mask(unsigned features);

/* Sets values that stay normal and finite however long the kernel runs. */
void gflops_kernel_prepare(const gflops_kernel *kernel, gflops_kernel_state *state);

/* The value of one of the chains * lanes accumulators. */
double gflops_kernel_result(const gflops_kernel *kernel, const gflops_kernel_state *state,
                            size_t index);

/* Whether the kernel gives the results of its slow twin in C, and the twin took the flop that the
 * kernel declares. The seed picks the starting values. */
bool gflops_kernel_check(const gflops_kernel *kernel, uint64_t seed);

#endif
