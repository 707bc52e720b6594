/* For programs that generate code. */
#ifndef GFLOPS_TESTS_RECORD_RUN_PROGRAMS_MACHINE_CODE_H
#define GFLOPS_TESTS_RECORD_RUN_PROGRAMS_MACHINE_CODE_H

#include <string.h>

/* Functions of two doubles, which give their sum and their quotient. */
#ifdef __aarch64__
static const unsigned adding[] = {0x1e612800, 0xd65f03c0}, dividing[] = {0x1e611800, 0xd65f03c0};
#else
static const unsigned char adding[] = {0xf2, 0x0f, 0x58, 0xc1, 0xc3},
                           dividing[] = {0xf2, 0x0f, 0x5e, 0xc1, 0xc3};
#endif

static inline void write_code(void *to, const void *code, size_t size)
{
    memcpy(to, code, size);
    __builtin___clear_cache(to, (char *)to + size);
}

__attribute__((no_sanitize("undefined"))) static inline double run_code(const void *code)
{
    return ((double (*)(double, double))code)(6, 3);
}

#endif
