/* What the random programs of all CPU families share: layouts, chance, and memory. */
#ifndef GFLOPS_TESTS_TRACER_RANDOM_COMMON_H
#define GFLOPS_TESTS_TRACER_RANDOM_COMMON_H

#include "tests/support.h"

#include <stdbool.h>

typedef struct options {
    /* The data is so far from the code, on both sides, that no copy of the code reaches all. */
    bool far;
    bool writable_code;
    bool faults;
    /* The stack pointer may point anywhere, so handlers need a stack of their own. */
    bool wild_stack;
} options;

static inline uint64_t random_bits(uint64_t *seed)
{
    uint64_t high = random_next(seed);
    return high << 32 | random_next(seed);
}

/* These draw from a builder's seed. `below` gives 0 to bound - 1. */
#define below(b, bound) (random_next(&(b)->seed) % (unsigned)(bound))
#define one_in(b, n) (below(b, n) == 0)
#define any_bits(b) random_bits(&(b)->seed)
#define PICK(b, array) ((array)[below(b, LENGTH(array))])

static inline uint64_t mix(uint64_t digest, uint64_t value)
{
    digest = (digest ^ value) * 0x9e3779b97f4a7c15;
    return digest ^ digest >> 29;
}

/* Forbidden memory, anywhere. */
uint8_t *reserve(size_t bytes);
void protect(void *start, size_t bytes, int protection);
/* The tracer takes a jump after a load of the stack pointer for a longjmp only in code from a file.
 */
void back_with_a_file(uint8_t *code, size_t bytes);

/* Each word is an f32 near 1 in size, and each pair of them such an f64. */
void fill_with_numbers(uint8_t *bytes, size_t length, uint64_t *seed);

/* Compares a member of the states `found` and `expected`, and prints where they first differ. */
#define AGREE(part) parts_agree(#part, &found->part, &expected->part, sizeof found->part)
bool parts_agree(const char *name, const void *found, const void *expected, size_t bytes);

#endif
