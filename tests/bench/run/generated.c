/* Calls a loop in writable memory that stores in each iteration, as a JIT's kernel does. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define LENGTH 1024

/* y[i] += a * x[i], for (y, x, length, a). */
#ifdef __x86_64__
__asm__(".pushsection .rodata; axpy: xor %eax, %eax;"
        "1: movsd (%rsi,%rax,8), %xmm1; mulsd %xmm0, %xmm1; addsd (%rdi,%rax,8), %xmm1;"
        "movsd %xmm1, (%rdi,%rax,8); inc %rax; cmp %rdx, %rax; jne 1b;"
        "ret; axpy_end: .popsection");
#else
__asm__(".pushsection .rodata; .balign 4; axpy: mov x3, 0;"
        "1: ldr d1, [x1, x3, lsl 3]; ldr d2, [x0, x3, lsl 3]; fmadd d1, d1, d0, d2;"
        "str d1, [x0, x3, lsl 3]; add x3, x3, 1; cmp x3, x2; b.ne 1b;"
        "ret; axpy_end: .popsection");
#endif
extern const char axpy[] __attribute__((visibility("hidden")));
extern const char axpy_end[] __attribute__((visibility("hidden")));

int main(int argc, char **argv)
{
    static double x[LENGTH] = {1}, y[LENGTH];
    size_t size = (size_t)(axpy_end - axpy);
    void *code =
        mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (code == MAP_FAILED)
        return 1;
    memcpy(code, axpy, size);
    __builtin___clear_cache(code, (char *)code + size);
    for (long calls = argc > 1 ? strtol(argv[1], NULL, 10) : 0; calls > 0; calls--)
        ((void (*)(double *, const double *, long, double))code)(y, x, LENGTH, 0.5);
    printf("%g\n", y[0]);
    return 0;
}
