#include "lib/measure/kernels/cpu.h"

#include "lib/base/system/sysfile.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>

#define CAPABILITY_FP16 (3UL << 9)   /* HWCAP_FPHP and HWCAP_ASIMDHP */
#define CAPABILITY_DOT (1UL << 20)   /* HWCAP_ASIMDDP */
#define CAPABILITY2_BF16 (1UL << 14) /* HWCAP2_BF16 */

enum {
    FEATURE_BASE = 0,
    FEATURE_FP16 = 1 << 0,
    FEATURE_BF16 = 1 << 1,
    FEATURE_DOT = 1 << 2
};

/* What each loop of loops.S is. The shapes are stated afresh here, for the twin to check.
 * X(ISA, precision, step, lanes, products, feature) */
#define ALL(X, isa, precision, lanes, feature)    \
    X(isa, precision, add, lanes, 1, feature)     \
    X(isa, precision, mul_add, lanes, 1, feature) \
    X(isa, precision, fma, lanes, 1, feature)     \
    X(isa, precision, fma_add, lanes, 1, feature)

#define KERNELS(X)               \
    ALL(X, scalar, f32, 1, BASE) \
    ALL(X, scalar, f64, 1, BASE) \
    ALL(X, neon, f32, 4, BASE)   \
    ALL(X, neon, f64, 2, BASE)   \
    KERNELS_16_BIT(X)

#ifdef GFLOPS_ASSEMBLES_16_BIT
#define KERNELS_16_BIT(X)          \
    ALL(X, scalar, f16, 1, FP16)   \
    ALL(X, neon, f16, 8, FP16)     \
    X(neon, bf16, fma, 4, 2, BF16) \
    X(neon, int8, fma, 4, 4, DOT)
#else
#define KERNELS_16_BIT(X)
#endif

#define CHAINS 23

#define DECLARE(isa, precision, step, ...) \
    gflops_kernel_function gflops_loop_##isa##_##precision##_##step;
KERNELS(DECLARE)

#define ROW(isa, precision, step, lanes, products, feature) \
    {#isa,                                                  \
     gflops_loop_##isa##_##precision##_##step,              \
     GFLOPS_PRECISION_##precision,                          \
     GFLOPS_STEP_##step,                                    \
     CHAINS,                                                \
     lanes,                                                 \
     products,                                              \
     FEATURE_##feature},
const gflops_kernel gflops_cpu_kernels[] = {KERNELS(ROW){0}};

gflops_stream_function GFLOPS_STREAM_LOOPS(gflops_stream_neon);

const gflops_streams gflops_cpu_streams[] = {
    {"neon", 16, FEATURE_BASE, {GFLOPS_STREAM_LOOPS(gflops_stream_neon)}},
    {0},
};

/* Instruction timings serve only to explain what a tracer counted, and there is none here. */
const gflops_timing_loop gflops_cpu_timing_loops[] = {{0}};

unsigned gflops_cpu_features(void)
{
    unsigned features = FEATURE_BASE;
    if ((getauxval(AT_HWCAP) & CAPABILITY_FP16) == CAPABILITY_FP16)
        features |= FEATURE_FP16;
    if (getauxval(AT_HWCAP2) & CAPABILITY2_BF16)
        features |= FEATURE_BF16;
    if (getauxval(AT_HWCAP) & CAPABILITY_DOT)
        features |= FEATURE_DOT;
    return features;
}

/* These CPUs do not know their own names, only their maker's and part's numbers. */
void gflops_cpu_identify(gflops_cpu_identity *cpu)
{
    *cpu = (gflops_cpu_identity){.name = "AArch64"};
    char *midr = gflops_sysfile_line("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1");
    if (!midr)
        return;
    cpu->signature = strtoull(midr, NULL, 16);
    snprintf(cpu->name, sizeof cpu->name, "AArch64 implementer 0x%02x part 0x%03x",
             (unsigned)(cpu->signature >> 24 & 0xff), (unsigned)(cpu->signature >> 4 & 0xfff));
    free(midr);
}

bool gflops_cpu_enable_matrix(void)
{
    return false;
}

bool gflops_cpu_matrix_is_enabled(void)
{
    return false;
}
