/* The scenes "threads" and "few" of integers_x86_64.c. A dot product is one instruction here. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#define SKIP 77

/* 500 times 16 products of bytes a round. */
__attribute__((noinline)) static void *bytes(void *rounds)
{
    for (long i = 0; i < (long)rounds; i++)
        __asm__ volatile(".rept 500; .inst 0x4e829420; .endr" : : : "v0"); /* sdot v0.4s, v1, v2 */
    return NULL;
}

/* 1,000 flop a round. */
__attribute__((noinline)) static void additions(long rounds)
{
    for (long i = 0; i < rounds; i++)
        __asm__ volatile("movi v0.2d, 0; .rept 500; fadd v0.2d, v0.2d, v0.2d; .endr" : : : "v0");
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long rounds = strtol(argv[2], NULL, 10);
    if (!(getauxval(AT_HWCAP) & HWCAP_ASIMDDP))
        return SKIP;
    if (strcmp(argv[1], "threads") == 0) {
        pthread_t other;
        if (pthread_create(&other, NULL, bytes, (void *)rounds) != 0)
            return 1;
        bytes((void *)rounds);
        pthread_join(other, NULL);
    } else {
        additions(rounds);
        bytes((void *)(rounds / 10000));
    }
    return 0;
}
