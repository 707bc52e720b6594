/* gflops: count, time and rate floating-point work. There is nothing to initialise.
 *
 * Every function may be called from any thread, but not from a signal handler. None changes errno,
 * the locale or the floating-point state. */
#ifndef GFLOPS_H
#define GFLOPS_H

#include <gflops/auto.h>
#include <gflops/bench.h>
#include <gflops/counted.h>
#include <gflops/counts.h>
#include <gflops/ops.h>
#include <gflops/region.h>
#include <gflops/suite.h>

#include <errno.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A region's figures so far, its children's included. Unknown figures are NaN. */
typedef struct gflops_region {
    uint64_t calls;
    uint64_t threads; /* that did arithmetic in it; if none did, that entered it */
    uint64_t flop;
    double seconds; /* during which any thread was inside */
    double gflops;
    double peak_percent;
    uint64_t integer_ops;
    double integer_gops; /* 10^9 of those a second */
    uint64_t spare[8];
    gflops_counts counts;
} gflops_region;

#ifndef GFLOPS_DISABLE

/* Reads the regions that have this name, or this path of names joined by '/', summed; NULL reads
 * the whole process. Measures nothing, so peak_percent is NaN until a peak is cached.
 * Returns 0, -ENOENT if there is no such region, or another negative errno value. */
GFLOPS_API int gflops_region_get(const char *name, gflops_region *region);

/* Forgets every region, benchmark and count so far. Open regions go on from zero. */
GFLOPS_API void gflops_profile_reset(void);

/* Writes the profile so far, atomically. The path may hold the marks of GFLOPS_OUT; NULL means
 * GFLOPS_OUT, or gflops.json without it. Returns 0, or says why not on stderr and returns a
 * negative errno value. */
GFLOPS_API int gflops_profile_write(const char *path);

/* Registers the calling thread, with all that it has counted. It is for threads that ran before a
 * plugin brought the library in, and in a static program for glibc's own (SIGEV_THREAD). Returns 0
 * or a negative errno value. */
GFLOPS_API int gflops_thread_register(void);

#else

static inline int gflops_region_get(const char *name, gflops_region *region)
{
    (void)name;
    if (region) {
        __builtin_memset(region, 0, sizeof *region);
        region->seconds = region->gflops = region->integer_gops = region->peak_percent =
            __builtin_nan("");
        region->counts = gflops_not_counted_();
    }
    return -ENOENT;
}

static inline void gflops_profile_reset(void)
{
}

static inline int gflops_profile_write(const char *path)
{
    (void)path;
    return 0;
}

static inline int gflops_thread_register(void)
{
    return 0;
}

#endif

#ifdef __cplusplus
}
#endif

#endif
