/* What each loop of the assembly files is. The shapes are stated afresh here, for the twins to
 * check. */
#include "lib/measure/kernels/rows.h"
#include "lib/measure/kernels/x86_64/features.h"

#define GFLOPS_FEATURES_OF(name) GFLOPS_X86_##name

#define UNFUSED(X, isa, loop, precision, lanes, feature) \
    X(isa, loop, precision, add, 15, lanes, 1, feature)  \
    X(isa, loop, precision, mul_add, 15, lanes, 1, feature)
#define FUSED(X, isa, loop, precision, lanes, feature)  \
    X(isa, loop, precision, fma, 15, lanes, 1, feature) \
    X(isa, loop, precision, fma_add, 15, lanes, 1, feature)
#define ALL(...) UNFUSED(__VA_ARGS__) FUSED(__VA_ARGS__)

#define KERNELS(X)                               \
    X("x87", x87, f80, add, 7, 1, 1, BASE)       \
    X("x87", x87, f80, mul_add, 7, 1, 1, BASE)   \
    UNFUSED(X, "scalar", scalar, f32, 1, BASE)   \
    FUSED(X, "scalar", scalar, f32, 1, AVX2_FMA) \
    UNFUSED(X, "scalar", scalar, f64, 1, BASE)   \
    FUSED(X, "scalar", scalar, f64, 1, AVX2_FMA) \
    UNFUSED(X, "sse2", xmm, f32, 4, BASE)        \
    UNFUSED(X, "sse2", xmm, f64, 2, BASE)        \
    UNFUSED(X, "avx", ymm, f32, 8, AVX)          \
    UNFUSED(X, "avx", ymm, f64, 4, AVX)          \
    ALL(X, "avx2", ymm, f32, 8, AVX2_FMA)        \
    ALL(X, "avx2", ymm, f64, 4, AVX2_FMA)        \
    ALL(X, "avx512", zmm, f32, 16, AVX512)       \
    ALL(X, "avx512", zmm, f64, 8, AVX512)        \
    KERNELS_16_BIT(X)

#define PAIRS(X, isa, loop, bits, feature)                 \
    X(isa, loop, int8, pairs, 15, (bits) / 16, 2, feature) \
    X(isa, loop, int16, pairs, 15, (bits) / 32, 2, feature)
#define DOTS(X, isa, loop, bits, feature)                \
    X(isa, loop, int8, fma, 15, (bits) / 32, 4, feature) \
    X(isa, loop, int16, fma, 15, (bits) / 32, 2, feature)

#ifdef GFLOPS_ASSEMBLES_16_BIT
#define KERNELS_16_BIT(X)                               \
    X("sse2", xmm, int16, pairs, 15, 4, 2, BASE)        \
    X("ssse3", xmm, int8, pairs, 15, 8, 2, SSSE3)       \
    PAIRS(X, "avx2", ymm, 256, AVX2_FMA)                \
    DOTS(X, "avx2", ymm, 256, AVX_VNNI)                 \
    PAIRS(X, "avx512", zmm, 512, AVX512_BW)             \
    DOTS(X, "avx512", zmm, 512, AVX512_VNNI)            \
    ALL(X, "scalar", scalar, f16, 1, AVX512_FP16)       \
    ALL(X, "avx512", zmm, f16, 32, AVX512_FP16)         \
    X("avx512", zmm, bf16, fma, 15, 16, 2, AVX512_BF16) \
    X("amx", tile, bf16, fma, 6, 16 * 16, 32, AMX_BF16) \
    X("amx", tile, f16, fma, 6, 16 * 16, 32, AMX_FP16)  \
    X("amx", tile, int8, fma, 6, 16 * 16, 64, AMX_INT8)
#else
#define KERNELS_16_BIT(X)
#endif

/* NOLINTNEXTLINE(readability-redundant-declaration): AVX and AVX2 share loops. */
KERNELS(GFLOPS_DECLARE_KERNEL)
const gflops_kernel gflops_cpu_kernels[] = {KERNELS(GFLOPS_KERNEL_ROW){0}};
const gflops_kernel gflops_cpu_masked_kernel = {0};

gflops_stream_function GFLOPS_STREAM_LOOPS(gflops_stream_xmm);
gflops_stream_function GFLOPS_STREAM_LOOPS(gflops_stream_ymm);
gflops_stream_function GFLOPS_STREAM_LOOPS(gflops_stream_zmm);

const gflops_streams gflops_cpu_streams[] = {
    {"sse2", 16, GFLOPS_X86_BASE, {GFLOPS_STREAM_LOOPS(gflops_stream_xmm)}},
    {"avx", 32, GFLOPS_X86_AVX, {GFLOPS_STREAM_LOOPS(gflops_stream_ymm)}},
    {"avx512", 64, GFLOPS_X86_AVX512, {GFLOPS_STREAM_LOOPS(gflops_stream_zmm)}},
    {0},
};

/* They are all VEX or EVEX, so a CPU without AVX has none. The widest come last: on some CPUs they
 * lower the clock for a while. */
#define TIMINGS(X)                                   \
    GFLOPS_SCALAR_LOOPS(X, AVX, AVX2_FMA)            \
    GFLOPS_LOOP(X, chain_x87, AVX)                   \
    GFLOPS_LOOP(X, x87_div, AVX)                     \
    GFLOPS_LOOP(X, x87_sqrt, AVX)                    \
    GFLOPS_WIDTH_LOOPS(X, v128, v128, AVX, AVX2_FMA) \
    GFLOPS_LOOP(X, gather, AVX2_FMA)                 \
    GFLOPS_LOOP(X, scatter, AVX512)                  \
    GFLOPS_WIDTH_LOOPS(X, v256, v256, AVX, AVX2_FMA) \
    GFLOPS_WIDTH_LOOPS(X, v512, v512, AVX512, AVX512)

TIMINGS(GFLOPS_DECLARE_TIMING)
const gflops_timing_loop gflops_cpu_timing_loops[] = {TIMINGS(GFLOPS_TIMING_ROW){0}};
