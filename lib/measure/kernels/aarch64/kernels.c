/* What each loop of the assembly files is. The shapes are stated afresh here, for the twins to
 * check. Each length of SVE is an ISA of its own, so that neither a profile nor the cache takes the
 * peaks of one for another's. */
#include "lib/measure/kernels/aarch64/features.h"
#include "lib/measure/kernels/rows.h"

#define GFLOPS_FEATURES_OF(bits) (bits)
#define ARM(name) GFLOPS_ARM_##name

#define CHAINS 23

#define ALL(X, isa, loop, precision, lanes, feature)            \
    X(isa, loop, precision, add, CHAINS, lanes, 1, feature)     \
    X(isa, loop, precision, mul_add, CHAINS, lanes, 1, feature) \
    X(isa, loop, precision, fma, CHAINS, lanes, 1, feature)     \
    X(isa, loop, precision, fma_add, CHAINS, lanes, 1, feature)

#define NEON(X)                                 \
    ALL(X, "scalar", scalar, f32, 1, ARM(BASE)) \
    ALL(X, "scalar", scalar, f64, 1, ARM(BASE)) \
    ALL(X, "neon", neon, f32, 4, ARM(BASE))     \
    ALL(X, "neon", neon, f64, 2, ARM(BASE))     \
    NEON_16_BIT(X)

#define SVE(X, bits)                                           \
    ALL(X, "sve" #bits, sve, f32, (bits) / 32, ARM(SVE##bits)) \
    ALL(X, "sve" #bits, sve, f64, (bits) / 64, ARM(SVE##bits)) \
    SVE_16_BIT(X, "sve" #bits, bits, ARM(SVE##bits))

#ifdef GFLOPS_ASSEMBLES_16_BIT
#define NEON_16_BIT(X)                                   \
    ALL(X, "scalar", scalar, f16, 1, ARM(FP16))          \
    ALL(X, "neon", neon, f16, 8, ARM(FP16))              \
    X("neon", neon, bf16, fma, CHAINS, 4, 2, ARM(BF16))  \
    X("neon", neon, bf16, mmla, CHAINS, 4, 4, ARM(BF16)) \
    X("neon", neon, int8, fma, CHAINS, 4, 4, ARM(DOT))   \
    X("neon", neon, int8, mmla, CHAINS, 4, 8, ARM(I8MM)) \
    X("neon", neon, int16, fma, CHAINS, 8, 1, ARM(BASE))
#define SVE_16_BIT(X, isa, bits, length)                                      \
    ALL(X, isa, sve, f16, (bits) / 16, length)                                \
    X(isa, sve, bf16, fma, CHAINS, (bits) / 32, 2, (length) | ARM(SVE_BF16))  \
    X(isa, sve, bf16, mmla, CHAINS, (bits) / 32, 4, (length) | ARM(SVE_BF16)) \
    X(isa, sve, int8, fma, CHAINS, (bits) / 32, 4, length)                    \
    X(isa, sve, int8, mmla, CHAINS, (bits) / 32, 8, (length) | ARM(SVE_I8MM)) \
    X(isa, sve, int16, fma, CHAINS, (bits) / 64, 4, length)
#else
#define NEON_16_BIT(X)
#define SVE_16_BIT(...)
#endif

#define KERNELS(X) NEON(X) SVE(X, 128) SVE(X, 256) SVE(X, 512) SVE(X, 1024) SVE(X, 2048)

/* NOLINTNEXTLINE(readability-redundant-declaration): all lengths share their loops. */
KERNELS(GFLOPS_DECLARE_KERNEL)
const gflops_kernel gflops_cpu_kernels[] = {KERNELS(GFLOPS_KERNEL_ROW){0}};

gflops_kernel_function gflops_loop_sve_one_lane;
const gflops_kernel gflops_cpu_masked_kernel = {
    "sve-partial", gflops_loop_sve_one_lane, GFLOPS_PRECISION_f64, GFLOPS_STEP_fma, CHAINS, 1, 1,
    ARM(SVE)};

gflops_stream_function GFLOPS_STREAM_LOOPS(gflops_stream_neon);
gflops_stream_function GFLOPS_STREAM_LOOPS(gflops_stream_sve);

/* At 128 bits SVE moves no more than NEON's pairs do. Beyond 512, eight vectors exceed a block. */
const gflops_streams gflops_cpu_streams[] = {
    {"neon", 16, ARM(BASE), {GFLOPS_STREAM_LOOPS(gflops_stream_neon)}},
    {"sve256", 32, ARM(SVE256), {GFLOPS_STREAM_LOOPS(gflops_stream_sve)}},
    {"sve512", 64, ARM(SVE512), {GFLOPS_STREAM_LOOPS(gflops_stream_sve)}},
    {0},
};

#define GATHERS(X, bits) \
    X(gather_##bits, gather, ARM(SVE##bits)) X(scatter_##bits, scatter, ARM(SVE##bits))

/* NEON stands for SVE of 128 bits too, which runs on the same pipes. */
#define TIMINGS(X)                                             \
    GFLOPS_SCALAR_LOOPS(X, ARM(BASE), ARM(BASE))               \
    GFLOPS_WIDTH_LOOPS(X, neon, v128, ARM(BASE), ARM(BASE))    \
    GFLOPS_WIDTH_LOOPS(X, sve, v256, ARM(SVE256), ARM(SVE256)) \
    GFLOPS_WIDTH_LOOPS(X, sve, v512, ARM(SVE512), ARM(SVE512)) \
    GATHERS(X, 128) GATHERS(X, 256) GATHERS(X, 512)

/* NOLINTNEXTLINE(readability-redundant-declaration): as above. */
TIMINGS(GFLOPS_DECLARE_TIMING)
const gflops_timing_loop gflops_cpu_timing_loops[] = {TIMINGS(GFLOPS_TIMING_ROW){0}};
