/* Reads the core's clock by timing instructions of known latency. No register or file tells it
 * truly: the time-stamp counter has a fixed rate, and virtual machines misreport the rest.
 *
 * The probe calls only the timer that it is given, and uses no floating-point or vector register,
 * so a signal handler or the tracer may run it. */
#ifndef GFLOPS_INSTRUMENT_CLOCK_PROBE_H
#define GFLOPS_INSTRUMENT_CLOCK_PROBE_H

#include <stdint.h>

/* Of one iteration: 48 dependent additions, or 16 dependent multiplications of 3 cycles each. */
#define GFLOPS_CLOCK_PROBE_CYCLES 48
/* Enough for a timer that steps by 10 ns. The probe then takes about 5 us. */
#define GFLOPS_CLOCK_PROBE_ITERATIONS 96
/* Of one iteration, with its branch. */
#define GFLOPS_ISSUE_PROBE_INSTRUCTIONS 192

/* The operand is a register, since Intel's cores fold away additions of a constant as they rename.
 * The fence at the end keeps the timer from being read before the chain is done. */
#if defined(__x86_64__)
#define GFLOPS_CLOCK_PROBE_ADD_ "add %k1, %k0"
#define GFLOPS_CLOCK_PROBE_MULTIPLY_ "imul %k1, %k0"
#define GFLOPS_CLOCK_PROBE_END_ "dec %1\njnz 1b\nlfence"
#define GFLOPS_CLOCK_PROBE_NOTHING_ "nopl (%%rax)"
#elif defined(__aarch64__)
#define GFLOPS_CLOCK_PROBE_ADD_ "add %w0, %w0, %w1"
#define GFLOPS_CLOCK_PROBE_MULTIPLY_ "mul %w0, %w0, %w1"
#define GFLOPS_CLOCK_PROBE_END_ "subs %1, %1, #1\nb.ne 1b\nisb"
#define GFLOPS_CLOCK_PROBE_NOTHING_ "nop"
#endif

#ifdef GFLOPS_CLOCK_PROBE_END_
#define GFLOPS_CLOCK_PROBE_CHAIN_(links, instruction, iterations)         \
    do {                                                                  \
        uint64_t value_ = 1, left_ = (iterations);                        \
        __asm__ volatile(".p2align 4\n1:\n.rept " #links "\n" instruction \
                         "\n.endr\n" GFLOPS_CLOCK_PROBE_END_              \
                         : "+&r"(value_), "+&r"(left_)                    \
                         :                                                \
                         : "cc", "memory");                               \
    } while (0)

static inline uint64_t gflops_clock_probe_least_(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* The time that iterations * GFLOPS_CLOCK_PROBE_CYCLES cycles take, in the units of now(); 0 if
 * unknown.
 *
 * An addition takes one cycle on every core, but work on an SMT sibling delays a chain of them by a
 * few percent. It does not delay the multiplications, whose latency is 3 on most cores. So their
 * time counts where it is a little shorter. The first pass also brings the code into the cache. */
static inline uint64_t gflops_clock_probe(uint64_t (*now)(void), uint64_t iterations)
{
    uint64_t empty = UINT64_MAX, adding = UINT64_MAX, multiplying = UINT64_MAX;
    for (int pass = 0; pass < 2; pass++) {
        uint64_t start = now();
        GFLOPS_CLOCK_PROBE_CHAIN_(48, GFLOPS_CLOCK_PROBE_ADD_, 1);
        uint64_t warmed = now();
        GFLOPS_CLOCK_PROBE_CHAIN_(48, GFLOPS_CLOCK_PROBE_ADD_, 1 + iterations);
        uint64_t added = now();
        GFLOPS_CLOCK_PROBE_CHAIN_(16, GFLOPS_CLOCK_PROBE_MULTIPLY_, 1 + iterations);
        multiplying = gflops_clock_probe_least_(multiplying, now() - added);
        adding = gflops_clock_probe_least_(adding, added - warmed);
        empty = gflops_clock_probe_least_(empty, warmed - start);
    }
    uint64_t time =
        multiplying < adding && multiplying > adding - adding / 5 ? multiplying : adding;
    return time > 2 * empty ? time - empty : 0;
}

/* The time of iterations * GFLOPS_ISSUE_PROBE_INSTRUCTIONS no-ops, or 0. A core issues them as fast
 * as it can issue anything, and half as fast while its other hardware thread is busy. */
static inline uint64_t gflops_issue_probe(uint64_t (*now)(void), uint64_t iterations)
{
    uint64_t empty = 0, time = 0;
    for (int pass = 0; pass < 2; pass++) {
        uint64_t start = now();
        GFLOPS_CLOCK_PROBE_CHAIN_(191, GFLOPS_CLOCK_PROBE_NOTHING_, 1);
        uint64_t warmed = now();
        GFLOPS_CLOCK_PROBE_CHAIN_(191, GFLOPS_CLOCK_PROBE_NOTHING_,
                                  1 + iterations / (pass ? 1 : 8));
        time = now() - warmed;
        empty = warmed - start;
    }
    return time > 2 * empty ? time - empty : 0;
}
#else
static inline uint64_t gflops_clock_probe(uint64_t (*now)(void), uint64_t iterations)
{
    (void)now, (void)iterations;
    return 0;
}

#define gflops_issue_probe gflops_clock_probe
#endif

#endif
