#ifndef GFLOPS_MEASURE_KERNELS_X86_64_FEATURES_H
#define GFLOPS_MEASURE_KERNELS_X86_64_FEATURES_H

#include <stdint.h>

enum {
    GFLOPS_X86_BASE = 0, /* x87 and SSE2 */
    GFLOPS_X86_AVX = 1 << 0,
    GFLOPS_X86_AVX2_FMA = 1 << 1,
    GFLOPS_X86_AVX512 = 1 << 2,
    GFLOPS_X86_AVX512_BF16 = 1 << 3,
    GFLOPS_X86_AVX512_FP16 = 1 << 4,
    GFLOPS_X86_AMX_BF16 = 1 << 5,
    GFLOPS_X86_AMX_FP16 = 1 << 6,
    GFLOPS_X86_SSSE3 = 1 << 7,
    GFLOPS_X86_AVX_VNNI = 1 << 8,
    GFLOPS_X86_AVX512_BW = 1 << 9,
    GFLOPS_X86_AVX512_VNNI = 1 << 10,
    GFLOPS_X86_AMX_INT8 = 1 << 11,
};

/* The words of CPUID and XGETBV that tell the features; 0 where the CPU has no such leaf. */
typedef struct gflops_x86_words {
    uint32_t leaf1_ecx;
    uint32_t leaf7_ebx;
    uint32_t leaf7_ecx;
    uint32_t leaf7_edx;
    uint32_t leaf7_1_eax;
    uint32_t xcr0;
} gflops_x86_words;

unsigned gflops_x86_decode_features(const gflops_x86_words *words);

#endif
