/* Benchmarks.
 *
 *   gflops_result r = GFLOPS_BENCH(s = sum(x, n); GFLOPS_KEEP(s));
 *
 * runs the statements many times, prints one line to stdout and stores the result in the profile,
 * named by their text. GFLOPS_BENCH_AUTO does the same for code without macros: it counts a few
 * runs with the tracer, and times the others without it. Names that end in '_' here serve the
 * macros alone. */
#ifndef GFLOPS_BENCH_H
#define GFLOPS_BENCH_H

#include <gflops/auto.h>
#include <gflops/bench/twins.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The figures of one run. Unknown figures are NaN. */
typedef struct gflops_result {
    double gflops;
    double peak_percent;
    double seconds; /* the minimum */
    uint64_t flop;
    double allocs;      /* calls of malloc, new and their kin, on any thread */
    double alloc_bytes; /* as requested */
    uint64_t integer_ops;
    double integer_gops; /* 10^9 of those a second */
    uint64_t spare[24];
    gflops_counts counts;
} gflops_result;

/* Makes the lvalue x look read and written. On a result it stops the work being removed; on an
 * input, being hoisted out of the benchmark's loop. */
#define GFLOPS_KEEP(x) __asm__ __volatile__("" : "+m"(x) : : "memory")

#ifndef GFLOPS_DISABLE

typedef struct gflops_bench_ gflops_bench_;

GFLOPS_API gflops_bench_ *gflops_bench_begin(const char *name, const gflops_site_ *site);
GFLOPS_API gflops_bench_ *gflops_bench_auto_begin(const char *name, const gflops_site_ *site,
                                                  const void *frame);
/* Has it find out whether counting slows it. Returns the benchmark. */
GFLOPS_API gflops_bench_ *gflops_bench_set_twins(gflops_bench_ *bench, gflops_twins_ *twins);
/* Ends the batch of runs under way and starts the next: returns its size, or 0 when done. */
GFLOPS_API uint64_t gflops_bench_next(gflops_bench_ *bench);
GFLOPS_API gflops_result gflops_bench_end(gflops_bench_ *bench);
GFLOPS_API void gflops_bench_free(gflops_bench_ *const *bench);

#define GFLOPS_BENCH(...)                                                                      \
    __extension__({                                                                            \
        GFLOPS_BENCH_(GFLOPS_NEW_NUMBER_,                                                      \
                      gflops_bench_set_twins(gflops_bench_begin(#__VA_ARGS__, GFLOPS_SITE_()), \
                                             gflops_twins_here_()),                            \
                      __VA_ARGS__);                                                            \
    })

#define GFLOPS_BENCH_AUTO(...) \
    GFLOPS_BENCH_AUTO_(GFLOPS_JOIN_(gflops_frame_, GFLOPS_NEW_NUMBER_), #__VA_ARGS__, __VA_ARGS__)
#define GFLOPS_BENCH_AUTO_(frame, text, ...)                                                    \
    __extension__({                                                                             \
        GFLOPS_FRAME_(frame);                                                                   \
        GFLOPS_BENCH_(GFLOPS_NEW_NUMBER_, gflops_bench_auto_begin(text, GFLOPS_SITE_(), frame), \
                      __VA_ARGS__);                                                             \
    })

#define GFLOPS_BENCH_(number, begin, ...)                                                       \
    GFLOPS_BENCH_LOOP_(GFLOPS_JOIN_(gflops_bench_, number), GFLOPS_JOIN_(gflops_runs_, number), \
                       begin, __VA_ARGS__)
/* NOLINTBEGIN(bugprone-macro-parentheses): bench and runs are names being declared */
#define GFLOPS_BENCH_LOOP_(bench, runs, begin, ...)                                 \
    gflops_bench_ *const bench __attribute__((cleanup(gflops_bench_free))) = begin; \
    for (uint64_t runs; (runs = gflops_bench_next(bench)) != 0;) {                  \
        do {                                                                        \
            do {                                                                    \
                __VA_ARGS__;                                                        \
            } while (0);                                                            \
            __asm__ __volatile__("" : : : "memory");                                \
        } while (--runs);                                                           \
    }                                                                               \
    gflops_bench_end(bench)
/* NOLINTEND(bugprone-macro-parentheses) */

#else

static inline gflops_result gflops_no_result_(void)
{
    gflops_result result;
    __builtin_memset(&result, 0, sizeof result);
    result.gflops = result.peak_percent = result.seconds = __builtin_nan("");
    result.allocs = result.alloc_bytes = result.integer_gops = __builtin_nan("");
    result.counts = gflops_not_counted_();
    return result;
}

#define GFLOPS_BENCH(...)    \
    __extension__({          \
        do {                 \
            __VA_ARGS__;     \
        } while (0);         \
        gflops_no_result_(); \
    })
#define GFLOPS_BENCH_AUTO(...) GFLOPS_BENCH(__VA_ARGS__)

#endif

#ifdef __cplusplus
}
#endif

#endif
