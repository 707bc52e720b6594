/* Functions for languages that cannot use the macros. The Fortran module and the Python package are
 * built on these, and a binding for any other language can be. <gflops.h> does not include this.
 *
 * A plain region is gflops_region_begin and gflops_region_end. A benchmark is
 * gflops_bench_auto_begin with no frame, gflops_bench_next until it gives 0, gflops_bench_finish
 * and gflops_bench_free. A site must last as long as the process, and has line 0 if it has none. */
#ifndef GFLOPS_BINDING_H
#define GFLOPS_BINDING_H

#include <gflops.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef GFLOPS_DISABLE

/* Says that the program has code without macros. From then on, a region in which nothing was traced
 * or declared has an unknown count, marked GFLOPS_INCOMPLETE_NO_MACROS, rather than 0. */
GFLOPS_API void gflops_binding_start(void);

/* COUNT_OPS_AUTO between two points of one thread. With a NULL name it is no region of the profile.
 *
 * Stopping ends the thread's innermost such region of that name, and as unclosed those inside it.
 * If there is none, the profile gets a warning and the counts are unknown. counts may be NULL. */
GFLOPS_API void gflops_trace_start(const char *name, const gflops_site_ *site);
GFLOPS_API void gflops_trace_stop(const char *name, gflops_counts *counts);

/* One visit of a traced region, or a sum of several: all that its rate follows from. */
typedef struct gflops_measurement {
    uint64_t nanoseconds; /* which include the tracer's overhead */
    uint64_t threads;     /* that computed at once */
    uint64_t clock_khz;   /* 0 until it is rated */
    uint64_t spare[5];
    gflops_counts counts;
    gflops_counts tiles; /* the part of the counts that a matrix unit did, which has its own peak */
} gflops_measurement;

/* gflops_trace_stop, with the time. */
GFLOPS_API void gflops_trace_finish(const char *name, gflops_measurement *measurement);

/* Its rate and percent of peak, at whatever time the caller has put in. A peak that is not cached
 * is measured, in some milliseconds, and a clock that is 0 is read now. */
GFLOPS_API gflops_result gflops_measurement_rate(gflops_measurement *measurement);

/* Between these two, traced regions leave out this thread's work, such as a garbage collector's.
 * They do not nest, and do nothing under gflops run, which counts a program whole. */
GFLOPS_API void gflops_trace_pause(void);
GFLOPS_API void gflops_trace_resume(void);

/* Loads the tracer. Returns NULL, or why it cannot work here, as text that is never freed. */
GFLOPS_API const char *gflops_trace_obstacle(void);

/* gflops_bench_end, with its lines printed to this file. */
GFLOPS_API gflops_result gflops_bench_finish(gflops_bench_ *bench, FILE *file);

/* For a language with an allocator of its own: what one run allocates, in place of what the
 * benchmark has seen of malloc. Call it before finishing. */
GFLOPS_API void gflops_bench_set_allocs(gflops_bench_ *bench, double allocs, double bytes);

/* Goes through the counters and then the widths: gives the member's name, such as "add64" or
 * "flop_v256", and sets count; or gives NULL past the last. */
GFLOPS_API const char *gflops_counts_member(const gflops_counts *counts, size_t index,
                                            uint64_t *count);

/* Takes the first reason out of a set of GFLOPS_INCOMPLETE_ bits, and returns its key in profiles,
 * such as "unclosed"; or NULL when none is left. */
GFLOPS_API const char *gflops_incomplete_next(uint32_t *incomplete);

/* The rest serves the Fortran module alone. Text arrives in a descriptor, of which the Fortran
 * standard fixes these first members for every compiler. An optional argument may be NULL. */
typedef struct gflops_f_text_ {
    const char *start;
    size_t length;
} gflops_f_text_;

GFLOPS_API void gflops_f_begin(const gflops_f_text_ *name);
GFLOPS_API void gflops_f_end(const gflops_f_text_ *name);
GFLOPS_API void gflops_f_auto_begin(const gflops_f_text_ *name);
GFLOPS_API void gflops_f_auto_end(const gflops_f_text_ *name, gflops_counts *counts);
GFLOPS_API void gflops_f_tally32(int32_t counter, int32_t n);
GFLOPS_API void gflops_f_tally64(int32_t counter, int64_t n);
GFLOPS_API void gflops_f_bytes32(int32_t n);
GFLOPS_API void gflops_f_bytes64(int64_t n);
GFLOPS_API void gflops_f_keep(void *variable);
GFLOPS_API void gflops_f_counts_print(const gflops_counts *counts);
GFLOPS_API void gflops_f_region_get(const gflops_f_text_ *name, gflops_region *region, int *status);
GFLOPS_API void gflops_f_profile_write(const gflops_f_text_ *path, int *status);

#endif

#ifdef __cplusplus
}
#endif

#endif
