/* Spans that meet what only x86-64 has. */
#include "tests/tracer/spans/expect.h"

#include <asm/prctl.h>
#include <immintrin.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((target("avx"), noinline)) static void one_of_each_width(void)
{
    __m256 wide = _mm256_set1_ps(2);
    __m128d narrow = _mm_set1_pd(2);
    GFLOPS_KEEP(wide);
    GFLOPS_KEEP(narrow);
    wide = _mm256_mul_ps(wide, wide);
    narrow = _mm_sqrt_pd(narrow);
    GFLOPS_KEEP(wide);
    GFLOPS_KEEP(narrow);
    add(1);
}

TEST(widths_are_counted_printed_and_combined)
{
    if (!__builtin_cpu_supports("avx"))
        SKIP_BECAUSE("the CPU has no AVX");
    gflops_counts c = COUNT_OPS_AUTO(one_of_each_width());
    assert_true(c.mul32 == 8 && c.sqrt64 == 2 && c.add64 == 1);
    gflops_counts triple = gflops_counts_scale(&c, 3), twice = gflops_counts_sub(&triple, &c);
    assert_true(twice.flop_v256 == 16 && twice.flop_v128 == 4 && twice.flop_scalar == 2);

    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    c.idle_flop = 5;
    assert_int_equal(gflops_counts_print(file, &c), 0);
    fclose(file);
    assert_non_null(strstr(text, "Flop by width: 1 scalar, 2 128-bit, 8 256-bit\nIssued: 16 flop"));
    free(text);
}

static void *count_with_gs_in_use(void *counts)
{
    static char segment[4096];
    syscall(SYS_arch_prctl, (long)ARCH_SET_GS, segment);
    int runs = 0;
    *(gflops_counts *)counts = COUNT_OPS_AUTO(runs++; add(1));
    char *base = NULL;
    syscall(SYS_arch_prctl, (long)ARCH_GET_GS, &base);
    return runs == 1 && base == segment ? counts : NULL;
}

TEST(a_thread_that_uses_gs_is_refused)
{
    pthread_t thread;
    gflops_counts c;
    void *intact;
    assert_int_equal(pthread_create(&thread, NULL, count_with_gs_in_use, &c), 0);
    pthread_join(thread, &intact);
    assert_non_null(intact);
    EXPECT_ADDS(c, 0, GFLOPS_INCOMPLETE_NO_TRACER);
}

RUN(CASE(widths_are_counted_printed_and_combined), CASE(a_thread_that_uses_gs_is_refused))
