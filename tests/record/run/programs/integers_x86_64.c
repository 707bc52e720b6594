/* Integer dot products in assembly, so that their counts follow from the text.
 *
 *     integers SCENE ROUNDS
 *
 * Exits with 77 where the CPU lacks a scene's instructions. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SKIP 77
#define LOOP(rounds, body)                         \
    __asm__ volatile("1: " body "; dec %0; jnz 1b" \
                     : "+r"(rounds)                \
                     :                             \
                     : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "cc")

/* 1,000 times 16 products of bytes a round. It spans pages, so fragments end between the steps. */
__attribute__((noinline)) static void two_steps(long rounds)
{
    LOOP(rounds, ".rept 500; movdqa %%xmm4, %%xmm0; pmaddubsw %%xmm5, %%xmm0;"
                 "movdqa %%xmm4, %%xmm1; pmaddubsw %%xmm5, %%xmm1; paddsw %%xmm1, %%xmm0;"
                 "pmaddwd %%xmm3, %%xmm0; paddd %%xmm0, %%xmm2; .endr");
}

/* 16 products of bytes a round, whose sums go through memory as in unoptimized code. */
__attribute__((noinline)) static void through_memory(long rounds)
{
    _Alignas(16) char spilled[16];
    __asm__ volatile("1: pmaddubsw %%xmm1, %%xmm0; movdqa %%xmm0, %1; pxor %%xmm0, %%xmm0;"
                     "pmaddwd %1, %%xmm0; dec %0; jnz 1b"
                     : "+r"(rounds), "=m"(spilled)
                     :
                     : "xmm0", "cc");
}

/* 16 products of bytes a round, whose sums are added up in the next round. */
__attribute__((noinline)) static void pipelined(long rounds)
{
    LOOP(rounds, "pmaddwd %%xmm3, %%xmm0; movdqa %%xmm4, %%xmm0; pmaddubsw %%xmm5, %%xmm0");
}

/* 16 products of bytes a round, whose sums are added up after a jump and 700 bytes. */
__attribute__((noinline)) static void after_a_jump(long rounds)
{
    LOOP(rounds, "pmaddubsw %%xmm5, %%xmm0; jmp 2f; .fill 700, 1, 0xcc; 2: pmaddwd %%xmm3, %%xmm0");
}

/* 16 products of bytes a round, as clang compiles the two steps for a CPU with VNNI. */
__attribute__((noinline)) static void fused(long rounds)
{
    LOOP(rounds, "vpmaddubsw %%xmm5, %%xmm4, %%xmm0; vpdpwssd %%xmm3, %%xmm0, %%xmm2");
}

/* 16 products of words, at the edges of a page between two that cannot be read: one by its
 * protection key, where the CPU has those, and one past the end of its file. */
static int between_unreadable_pages(void)
{
    enum {
        PAGE = 4096
    };
    static const unsigned char pmaddwd_and_return[] = {0x66, 0x0f, 0xf5, 0xc1, 0xc3};
    const size_t size = sizeof pmaddwd_and_return, last = 2 * PAGE - 32;
    int fd = memfd_create("code", 0);
    if (ftruncate(fd, 2 * PAGE) != 0 || pwrite(fd, pmaddwd_and_return, size, PAGE) < 0 ||
        pwrite(fd, pmaddwd_and_return, size, last) < 0)
        return 1;
    char *code = mmap(NULL, 3 * PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
    if (code == MAP_FAILED)
        return SKIP;
    pkey_mprotect(code, PAGE, PROT_READ | PROT_EXEC, pkey_alloc(0, PKEY_DISABLE_ACCESS));
    ((void (*)(void))(code + PAGE))();
    ((void (*)(void))(code + last))();
    return 0;
}

/* 16 products of bytes a round, and beside them 8 of words. */
__attribute__((noinline)) static void side_by_side(long rounds)
{
    LOOP(rounds, "pmaddubsw %%xmm5, %%xmm0; pmaddwd %%xmm5, %%xmm1");
}

/* 1,000 times 8 products of words a round. */
__attribute__((noinline)) static void *words(void *argument)
{
    long rounds = *(long *)argument;
    LOOP(rounds, ".rept 500; pmaddwd %%xmm5, %%xmm0; pmaddwd %%xmm5, %%xmm1; .endr");
    return NULL;
}

/* 1,000 flop a round. */
__attribute__((noinline)) static void additions(long rounds)
{
    LOOP(rounds, "xorpd %%xmm0, %%xmm0; .rept 500; addpd %%xmm0, %%xmm0; .endr");
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long rounds = strtol(argv[2], NULL, 10);
    if (!__builtin_cpu_supports("ssse3"))
        return SKIP;
    if (strcmp(argv[1], "bytes") == 0) {
        two_steps(rounds);
        through_memory(rounds);
        side_by_side(rounds);
        pipelined(rounds);
        after_a_jump(rounds);
    } else if (strcmp(argv[1], "fused") == 0) {
        if (!__builtin_cpu_supports("avx512vnni") || !__builtin_cpu_supports("avx512vl"))
            return SKIP;
        fused(rounds);
    } else if (strcmp(argv[1], "edges") == 0) {
        return between_unreadable_pages();
    } else if (strcmp(argv[1], "threads") == 0) {
        pthread_t other;
        if (pthread_create(&other, NULL, words, &rounds) != 0)
            return 1;
        words(&rounds);
        pthread_join(other, NULL);
    } else {
        additions(rounds);
        words(&(long){rounds / 10000});
    }
    return 0;
}
