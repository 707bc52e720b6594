/* What every C test needs: cmocka with its prerequisites, and seeded random numbers. */
#ifndef GFLOPS_TESTS_SUPPORT_H
#define GFLOPS_TESTS_SUPPORT_H

#include "lib/base/array.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif
#include <cmocka.h>
#ifdef __cplusplus
}
#endif

#define SKIP_BECAUSE(reason)                    \
    do {                                        \
        print_message("skipped: %s\n", reason); \
        skip();                                 \
    } while (0)

/* qemu-user runs the tests of a cross build. */
static inline bool is_emulated(void)
{
    const char *emulator = getenv("GFLOPS_TEST_WRAPPER");
    return emulator && *emulator;
}

/* The upper half of a 64-bit linear congruential generator, the same on every machine. */
static inline uint32_t random_next(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(*seed >> 32);
}

#endif
