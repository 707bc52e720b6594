/* The words are built from the bit numbers in the vendors' manuals. */
#include "lib/measure/kernels/cpu.h"
#include "lib/measure/kernels/x86_64/features.h"
#include "tests/support.h"

static const gflops_x86_words everything = {
    .leaf1_ecx = 1U << 12 | 1U << 27 | 1U << 28,
    .leaf7_ebx = 1U << 5 | 1U << 16,
    .leaf7_edx = 1U << 22 | 1U << 23 | 1U << 24,
    .leaf7_1_eax = 1U << 5,
    .xcr0 = 0x600e7,
};

enum {
    YMM = GFLOPS_X86_AVX | GFLOPS_X86_AVX2_FMA,
    ZMM = GFLOPS_X86_AVX512 | GFLOPS_X86_AVX512_BF16 | GFLOPS_X86_AVX512_FP16,
};

static void registers_count_only_when_the_system_saves_them(void **state)
{
    (void)state;
    gflops_x86_words words = everything;
    assert_int_equal(gflops_x86_decode_features(&words), YMM | ZMM | GFLOPS_X86_AMX_BF16);
    words.leaf7_1_eax |= 1U << 21;
    assert_int_equal(gflops_x86_decode_features(&words),
                     YMM | ZMM | GFLOPS_X86_AMX_BF16 | GFLOPS_X86_AMX_FP16);
    gflops_x86_words integers = words;
    integers.leaf7_edx |= 1U << 25;
    integers.leaf7_1_eax |= 1U << 4;
    assert_int_equal(gflops_x86_decode_features(&integers) ^ gflops_x86_decode_features(&words),
                     GFLOPS_X86_AMX_INT8 | GFLOPS_X86_AVX_VNNI);
    words.xcr0 = 0xe7;
    assert_int_equal(gflops_x86_decode_features(&words), YMM | ZMM);
    words.xcr0 = 0x7;
    assert_int_equal(gflops_x86_decode_features(&words), YMM);
    words.leaf1_ecx &= ~(1U << 12);
    assert_int_equal(gflops_x86_decode_features(&words), GFLOPS_X86_AVX);
    words.xcr0 = 0x3;
    assert_int_equal(gflops_x86_decode_features(&words), 0);
}

static void agrees_with_the_compiler_about_this_cpu(void **state)
{
    (void)state;
    unsigned features = gflops_cpu_features();
    assert_int_equal(!!(features & GFLOPS_X86_AVX), !!__builtin_cpu_supports("avx"));
    assert_int_equal(!!(features & GFLOPS_X86_AVX2_FMA),
                     __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"));
    assert_int_equal(!!(features & GFLOPS_X86_AVX512), !!__builtin_cpu_supports("avx512f"));
    assert_int_equal(!!(features & GFLOPS_X86_SSSE3), !!__builtin_cpu_supports("ssse3"));
    assert_int_equal(!!(features & GFLOPS_X86_AVX512_BW), !!__builtin_cpu_supports("avx512bw"));
    assert_int_equal(!!(features & GFLOPS_X86_AVX512_VNNI), !!__builtin_cpu_supports("avx512vnni"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(registers_count_only_when_the_system_saves_them),
        cmocka_unit_test(agrees_with_the_compiler_about_this_cpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
