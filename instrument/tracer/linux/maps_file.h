/* The lines of /proc/self/maps. Needs the tracer's mutex. */
#ifndef GFLOPS_TRACER_LINUX_MAPS_FILE_H
#define GFLOPS_TRACER_LINUX_MAPS_FILE_H

#include "instrument/tracer/base/kernel.h"

/* A main thread that has ended has no mappings. */
#define GFLOPS_OWN_MAPS "/proc/thread-self/maps"

/* As stat gives it. libc's makedev may be a call. */
static inline dev_t gflops_device_of(uint64_t major, uint64_t minor)
{
    return (minor & 0xff) | major << 8 | (minor >> 8) << 20;
}

typedef struct gflops_maps_line {
    uintptr_t start, end;
    const char *permissions; /* as "r-xp" */
    uint64_t offset, inode;
    dev_t device;
    const char *path; /* has no limit, and is cut where the buffer ends */
} gflops_maps_line;

typedef bool gflops_maps_visitor(const gflops_maps_line *line, void *data);

/* Stops when visit returns false. False if the file cannot be opened. */
bool gflops_maps_each_line(const char *path, gflops_maps_visitor *visit, void *data);

/* From Linux 6.11 on, the open file also tells of single mappings, by the ioctl PROCMAP_QUERY. */
enum {
    GFLOPS_QUERY_READABLE = 1,
    GFLOPS_QUERY_WRITABLE = 2,
    GFLOPS_QUERY_EXECUTABLE = 4,
    GFLOPS_QUERY_SHARED = 8,
    GFLOPS_QUERY_OR_NEXT = 16,
};

typedef struct gflops_maps_query {
    uint64_t size, wanted, address;
    uint64_t start, end, flags, page_size, offset, inode, unused[4];
} gflops_maps_query;

/* Finds the mapping at the address, if it has the wanted flags. Returns 0; -ENOENT if there is
 * none; or another error if the kernel cannot tell. */
long gflops_maps_ask(long fd, uintptr_t address, uint64_t wanted, gflops_maps_query *query);

#endif
