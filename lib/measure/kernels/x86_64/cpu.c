#include "lib/measure/kernels/cpu.h"

#include "lib/measure/kernels/x86_64/features.h"

#include <cpuid.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* gcc and clang name the newer bits differently, and older ones not at all. */
#define LEAF7_ECX_AVX512_VNNI (1U << 11)
#define LEAF7_EDX_AMX_BF16 (1U << 22)
#define LEAF7_EDX_AVX512_FP16 (1U << 23)
#define LEAF7_EDX_AMX_TILE (1U << 24)
#define LEAF7_EDX_AMX_INT8 (1U << 25)
#define LEAF7_1_EAX_AVX_VNNI (1U << 4)
#define LEAF7_1_EAX_AVX512_BF16 (1U << 5)
#define LEAF7_1_EAX_AMX_FP16 (1U << 21)

/* The registers that the operating system saves. */
#define XCR0_YMM (3U << 1)
#define XCR0_ZMM (7U << 5)
#define XCR0_TILES (3U << 17)

#define GET_STATE_PERMISSION 0x1022     /* ARCH_GET_XCOMP_PERM */
#define REQUEST_STATE_PERMISSION 0x1023 /* ARCH_REQ_XCOMP_PERM, since Linux 5.16 */
#define STATE_TILE_DATA 18

static bool has_all(uint32_t word, uint32_t bits)
{
    return (word & bits) == bits;
}

unsigned gflops_x86_decode_features(const gflops_x86_words *words)
{
    unsigned features = has_all(words->leaf1_ecx, bit_SSSE3) ? GFLOPS_X86_SSSE3 : GFLOPS_X86_BASE;
    if (!has_all(words->leaf1_ecx, bit_OSXSAVE | bit_AVX) || !has_all(words->xcr0, XCR0_YMM))
        return features;

    features |= GFLOPS_X86_AVX;
    if (has_all(words->leaf7_1_eax, LEAF7_1_EAX_AVX_VNNI))
        features |= GFLOPS_X86_AVX_VNNI;
    if (has_all(words->leaf1_ecx, bit_FMA) && has_all(words->leaf7_ebx, bit_AVX2))
        features |= GFLOPS_X86_AVX2_FMA;
    if (has_all(words->leaf7_ebx, bit_AVX512F) && has_all(words->xcr0, XCR0_ZMM)) {
        features |= GFLOPS_X86_AVX512;
        if (has_all(words->leaf7_ebx, bit_AVX512BW))
            features |= GFLOPS_X86_AVX512_BW;
        if (has_all(words->leaf7_ecx, LEAF7_ECX_AVX512_VNNI))
            features |= GFLOPS_X86_AVX512_VNNI;
        if (has_all(words->leaf7_1_eax, LEAF7_1_EAX_AVX512_BF16))
            features |= GFLOPS_X86_AVX512_BF16;
        if (has_all(words->leaf7_edx, LEAF7_EDX_AVX512_FP16))
            features |= GFLOPS_X86_AVX512_FP16;
    }
    if (has_all(words->leaf7_edx, LEAF7_EDX_AMX_TILE) && has_all(words->xcr0, XCR0_TILES)) {
        if (has_all(words->leaf7_edx, LEAF7_EDX_AMX_BF16))
            features |= GFLOPS_X86_AMX_BF16;
        if (has_all(words->leaf7_1_eax, LEAF7_1_EAX_AMX_FP16))
            features |= GFLOPS_X86_AMX_FP16;
        if (has_all(words->leaf7_edx, LEAF7_EDX_AMX_INT8))
            features |= GFLOPS_X86_AMX_INT8;
    }
    return features;
}

unsigned gflops_cpu_features(void)
{
    gflops_x86_words words = {0};
    unsigned eax, ebx, ecx, edx;
    __get_cpuid(1, &eax, &ebx, &words.leaf1_ecx, &edx);
    unsigned last_subleaf = 0;
    __get_cpuid_count(7, 0, &last_subleaf, &words.leaf7_ebx, &words.leaf7_ecx, &words.leaf7_edx);
    if (last_subleaf >= 1)
        __get_cpuid_count(7, 1, &words.leaf7_1_eax, &ebx, &ecx, &edx);
    if (words.leaf1_ecx & bit_OSXSAVE)
        __asm__ volatile("xgetbv" : "=a"(words.xcr0), "=d"(edx) : "c"(0));
    return gflops_x86_decode_features(&words);
}

void gflops_cpu_identify(gflops_cpu_identity *cpu)
{
    unsigned brand[13] = {0};
    for (unsigned i = 0; i < 3; i++) {
        unsigned *part = &brand[4 * i];
        __get_cpuid(0x80000002 + i, &part[0], &part[1], &part[2], &part[3]);
    }
    snprintf(cpu->name, sizeof cpu->name, "%s", (const char *)brand);

    unsigned signature = 0, ebx, ecx, edx;
    __get_cpuid(1, &signature, &ebx, &ecx, &edx);
    cpu->signature = signature;
}

bool gflops_cpu_enable_matrix(void)
{
    return syscall(SYS_arch_prctl, (long)REQUEST_STATE_PERMISSION, (long)STATE_TILE_DATA) == 0;
}

bool gflops_cpu_matrix_is_enabled(void)
{
    uint64_t permitted = 0;
    syscall(SYS_arch_prctl, (long)GET_STATE_PERMISSION, &permitted);
    return permitted >> STATE_TILE_DATA & 1;
}
