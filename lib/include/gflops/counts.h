/* Counts of floating-point operations, and what can be done with them. */
#ifndef GFLOPS_COUNTS_H
#define GFLOPS_COUNTS_H

#include <gflops/table.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define GFLOPS_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* Where a count came from. Counts of different sources are never summed. */
typedef enum gflops_source {
    GFLOPS_SOURCE_MACROS,   /* what the source code asks for */
    GFLOPS_SOURCE_TRACE,    /* what the CPU executed */
    GFLOPS_SOURCE_HARDWARE, /* what the CPU's counters say */
} gflops_source;

/* Why a count may be wrong: the bits of gflops_counts.incomplete. */
enum {
    /* A thread that the library could not follow may have done some of the work. */
    GFLOPS_INCOMPLETE_THREAD_MISSED = 1 << 0,
    /* Work of another thread could belong here or to a region that was open at the same time. */
    GFLOPS_INCOMPLETE_AMBIGUOUS = 1 << 1,
    /* The region was not ended by its own end: longjmp, thread exit, or a missing COUNT_OPS_END. */
    GFLOPS_INCOMPLETE_UNCLOSED = 1 << 2,
    /* A limit of size or depth was reached, or memory ran out. */
    GFLOPS_INCOMPLETE_LIMIT = 1 << 3,
    /* Nothing was counted: the code was built with GFLOPS_DISABLE or GFLOPS_TIME_ONLY. */
    GFLOPS_INCOMPLETE_NOT_COUNTED = 1 << 4,
    /* A counter left the range of its type and stopped at the edge. */
    GFLOPS_INCOMPLETE_OVERFLOW = 1 << 5,
    /* Counts of different sources were combined; only the first operand's were kept. */
    GFLOPS_INCOMPLETE_MIXED_SOURCES = 1 << 6,
    /* A signal handler used regions, jumped away or exited, inside the library or a counted loop.
     */
    GFLOPS_INCOMPLETE_INTERRUPTED = 1 << 7,
    /* The flop of a benchmark's runs differed by over 0.1%; these are means over some of them. */
    GFLOPS_INCOMPLETE_VARYING = 1 << 8,
    /* The tracer cannot work here, so the statements ran without it. */
    GFLOPS_INCOMPLETE_NO_TRACER = 1 << 9,
    /* The tracer met code that it could not follow, and let it run uncounted. */
    GFLOPS_INCOMPLETE_UNFOLLOWED = 1 << 10,
    /* A thread that the tracer left alone, because it was asleep, has run meanwhile. */
    GFLOPS_INCOMPLETE_THREAD_UNTRACED = 1 << 11,
    /* From gflops_region_get: only part of the region ran under the tracer. */
    GFLOPS_INCOMPLETE_PARTLY_TRACED = 1 << 12,
    /* A signal ended the program, or it was still running: this is its work so far. */
    GFLOPS_INCOMPLETE_CUT_SHORT = 1 << 13,
    /* A child process ran without the tracer. */
    GFLOPS_INCOMPLETE_CHILD_UNTRACED = 1 << 14,
    /* The code is in a language without macros, and nothing in it was traced or declared. */
    GFLOPS_INCOMPLETE_NO_MACROS = 1 << 15,
    /* The process was computing on a GPU or another accelerator, whose work is not counted. */
    GFLOPS_INCOMPLETE_GPU = 1 << 16,
    /* Floating point in software ran that the tracer cannot count, such as decimal arithmetic. */
    GFLOPS_INCOMPLETE_SOFT_FLOAT = 1 << 17,
    /* A coroutine may have been suspended inside the region, unseen, while others ran. */
    GFLOPS_INCOMPLETE_INTERLEAVED = 1 << 18,
    /* Another thread or process was still computing at the region's edge. */
    GFLOPS_INCOMPLETE_STILL_RUNNING = 1 << 19,
};

#define GFLOPS_ONE_(...) +1 /* NOLINT(bugprone-macro-parentheses): a term of a sum */
#define GFLOPS_FIELD_(precision, suffix, title, op) uint64_t op##suffix;
#define GFLOPS_FIELDS_(op, ...)          \
    GFLOPS_PRECISIONS(GFLOPS_FIELD_, op) \
    uint64_t spare_##op[8 - (0 GFLOPS_PRECISIONS(GFLOPS_ONE_, ))];
#define GFLOPS_PRODUCT_FIELD_(precision, suffix, ...) uint64_t fma##suffix;
#define GFLOPS_WIDTH_FIELD_(width, ...) uint64_t flop_##width;

/* One uint64_t per operation and precision, named by both: add64, mul32, fma16, fmabf16, sqrt80.
 * fmai8 and fmai16 are the products in integer dot products and multiply-adds.
 * Spare members are 0, and let later releases add counters without moving these. */
typedef struct gflops_counts {
    gflops_source source;
    uint32_t incomplete; /* 0, or GFLOPS_INCOMPLETE_ bits */
    uint64_t bytes;      /* declared with GF_BYTES; from the tracer, loaded and stored, or 0 */
    /* From the tracer alone: the flop at each vector width, flop_scalar, flop_v64, flop_v128,
     * flop_v256, flop_v512 and flop_tile. */
    GFLOPS_WIDTHS(GFLOPS_WIDTH_FIELD_, )
    uint64_t spare_widths[10 - (0 GFLOPS_WIDTHS(GFLOPS_ONE_, ))];
    /* What lanes that a mask turned off would have done. It is in no other member. */
    uint64_t idle_flop;
    uint64_t spare[3];
    GFLOPS_OPERATIONS(GFLOPS_FIELDS_, )
    uint64_t spare_operations[8 * (19 - (0 GFLOPS_OPERATIONS(GFLOPS_ONE_, )))];
    GFLOPS_PRODUCT_PRECISIONS(GFLOPS_PRODUCT_FIELD_, )
    uint64_t spare_products[8 - (0 GFLOPS_PRODUCT_PRECISIONS(GFLOPS_ONE_, ))];
} gflops_counts;

#ifndef GFLOPS_DISABLE

/* The weighted total: fma and muladd are 2 flop; cmp, cvt and other are 0. Stops at UINT64_MAX. */
GFLOPS_API uint64_t gflops_flop(const gflops_counts *counts);

/* 2 for each product of fmai8 and fmai16. They are never part of the flop. */
GFLOPS_API uint64_t gflops_integer_ops(const gflops_counts *counts);

/* Prints the total and a table of the non-zero counters, then the widths and why the counts are
 * incomplete, where there are any. Returns 0, or a negative errno value. */
GFLOPS_API int gflops_counts_print(FILE *file, const gflops_counts *counts);

/* Whether the counters and bytes are the same, whatever the source, widths and completeness. */
GFLOPS_API bool gflops_counts_equal(const gflops_counts *a, const gflops_counts *b);

/* a + b, a - b and a * factor, counter by counter. The result is incomplete where an operand is,
 * where the sources differ, and where a counter would pass 0 or UINT64_MAX. */
GFLOPS_API gflops_counts gflops_counts_add(const gflops_counts *a, const gflops_counts *b);
GFLOPS_API gflops_counts gflops_counts_sub(const gflops_counts *a, const gflops_counts *b);
GFLOPS_API gflops_counts gflops_counts_scale(const gflops_counts *a, uint64_t factor);

#else

/* Without the library nothing is counted, so every count is this one. */
static inline gflops_counts gflops_not_counted_(void)
{
    gflops_counts counts;
    __builtin_memset(&counts, 0, sizeof counts);
    counts.incomplete = GFLOPS_INCOMPLETE_NOT_COUNTED;
    return counts;
}

static inline uint64_t gflops_flop(const gflops_counts *counts)
{
    (void)counts;
    return 0;
}

static inline uint64_t gflops_integer_ops(const gflops_counts *counts)
{
    (void)counts;
    return 0;
}

static inline int gflops_counts_print(FILE *file, const gflops_counts *counts)
{
    (void)counts;
    fputs("Flop Counter: n/a (built with GFLOPS_DISABLE)\n", file);
    return 0;
}

static inline bool gflops_counts_equal(const gflops_counts *a, const gflops_counts *b)
{
    return __builtin_memcmp(&a->bytes, &b->bytes, sizeof *a - offsetof(gflops_counts, bytes)) == 0;
}

#define gflops_counts_add(a, b) ((void)(a), (void)(b), gflops_not_counted_())
#define gflops_counts_sub(a, b) ((void)(a), (void)(b), gflops_not_counted_())
#define gflops_counts_scale(a, factor) ((void)(a), (void)(factor), gflops_not_counted_())

#endif

#ifdef __cplusplus
}
#endif

#endif
