/* The compiler calls these by itself. libc's would use the vector registers, which are the host's.
 */
#include <stdint.h>
#include <string.h>

__asm__(".hidden memcpy, memmove, memset, memcmp");

typedef uint64_t word __attribute__((may_alias, aligned(1)));

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved */

void *memmove(void *to, const void *from, size_t size)
{
    unsigned char *t = to;
    const unsigned char *f = from;
    if ((uintptr_t)t - (uintptr_t)f < size) {
        while (size-- > 0)
            t[size] = f[size];
        return to;
    }
    for (; size >= sizeof(word); size -= sizeof(word), t += sizeof(word), f += sizeof(word))
        *(word *)t = *(const word *)f;
    while (size-- > 0)
        *t++ = *f++;
    return to;
}

void *memcpy(void *to, const void *from, size_t size) __attribute__((alias("memmove")));

void *memset(void *to, int byte, size_t size)
{
    unsigned char *t = to;
    for (; size >= sizeof(word); size -= sizeof(word), t += sizeof(word))
        *(word *)t = (unsigned char)byte * UINT64_C(0x0101010101010101);
    while (size-- > 0)
        *t++ = (unsigned char)byte;
    return to;
}

int memcmp(const void *left, const void *right, size_t size)
{
    const unsigned char *a = left, *b = right;
    /* Each span's start compares all the code in use, so this takes four words at a time. */
    for (; size >= 4 * sizeof(word); size -= 4 * sizeof(word)) {
        const word *x = (const word *)a, *y = (const word *)b;
        if ((x[0] ^ y[0]) | (x[1] ^ y[1]) | (x[2] ^ y[2]) | (x[3] ^ y[3]))
            break;
        a += 4 * sizeof(word), b += 4 * sizeof(word);
    }
    for (; size >= sizeof(word) && *(const word *)a == *(const word *)b; size -= sizeof(word))
        a += sizeof(word), b += sizeof(word);
    for (; size > 0; size--, a++, b++)
        if (*a != *b)
            return *a - *b;
    return 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
