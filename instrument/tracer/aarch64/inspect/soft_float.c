/* What block/soft_float.h needs to know of A64's instructions. */
#include "instrument/tracer/block/soft_float.h"

#include "instrument/tracer/aarch64/inspect/integer.h"

#define IS(mask, bits) ((word & (mask)) == (bits))
#define MRS_FPSR 0xd53b4420

/* Every routine takes its first argument out of v0 early on, or looks for a leading bit. */
bool gflops_backend_suggests_routine(const gflops_step *step)
{
    uint32_t word = step->arch.word;
    bool has_q0 = gflops_a64_field(word, 0, 5) == 0 || gflops_a64_field(word, 10, 5) == 0;
    return IS(0x7f37ffe0, 0x1e260000) ||             /* fmov */
           IS(0xbfe0ffe0, 0x0e003c00) ||             /* umov */
           IS(0xfec003ff, 0x3c8003e0) ||             /* str on the stack */
           (IS(0xfe4003e0, 0xac0003e0) && has_q0) || /* stp */
           IS(0x7ffffc00, 0x5ac01000);               /* clz */
}

/* Of movz, movn or a logical instruction, which gives it when the other operand is all ones. */
uint64_t gflops_backend_constant(const gflops_step *step)
{
    static const uint64_t ones[GFLOPS_ARCH_GENERAL_REGISTERS] = {UINT64_MAX};
    const uint32_t and_with_x0 = 0x92000000, immediate = 0x007ffc00;
    uint32_t word = step->arch.word;
    uint64_t constant = 0;
    unsigned flags = 0;
    if (IS(0x9f800000, 0x92000000))
        gflops_a64_compute(and_with_x0 | (word & immediate), ones, &flags, &constant);
    else if (IS(0xbf800000, 0x92800000))
        gflops_a64_compute(word, ones, &flags, &constant);
    return constant;
}

static bool makes_constant(uint32_t word)
{
    return IS(0xffe01fe0, 0x1e201000) || IS(0xfffffc00, 0x1e270000) || /* fmov */
           IS(0x9ff80c00, 0x0f000400);                                 /* movi and mvni */
}

/* The routines raise an exception by an operation on constants into s0, and then read FPSR. */
bool gflops_backend_only_raises_exception(const gflops_step *step, const gflops_mapping *source)
{
    const size_t looked_back = 4;
    const uint32_t *code = (const uint32_t *)step->pc;
    uint32_t word = step->arch.word, constants = 0;
    uintptr_t next = gflops_step_end(step);
    if (!IS(0xffe0cc1f, 0x1e200800) || next >= source->end ||
        (next % GFLOPS_MIN_PAGE == 0 && !gflops_kernel_can_read(next)) ||
        (code[1] & ~31U) != MRS_FPSR)
        return false;
    for (const uint32_t *at = code - looked_back; at < code; at++)
        if ((uintptr_t)at >= source->start && makes_constant(*at))
            constants |= 1U << gflops_a64_field(*at, 0, 5);
    return constants >> gflops_a64_field(word, 5, 5) & constants >> gflops_a64_field(word, 16, 5) &
           1;
}
