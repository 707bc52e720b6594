/* The files that code has been mapped from, numbered from 1 for good; 0 is memory that belongs to
 * none. Another build at the same path and address has another number. Needs the tracer's mutex. */
#ifndef GFLOPS_TRACER_LINUX_ORIGINS_H
#define GFLOPS_TRACER_LINUX_ORIGINS_H

#include "instrument/file_id.h"

#define GFLOPS_MAX_MODULES (1U << 20)

typedef struct gflops_origin {
    uintptr_t base; /* an address less this is an offset in the file */
    uint64_t inode;
    bool is_elf;
    uintptr_t bias; /* an address less this is as nm shows it */
    gflops_file_id id;
    uint32_t same_bucket;
    uintptr_t head; /* its first page, or 0 */
    char path[];
} gflops_origin;

/* The path is as in /proc/self/maps. The file's first page is at head, which may be 0. The
 * range is that of the code. */
uint32_t gflops_origin_get(const char *path, uint64_t inode, uintptr_t base, uintptr_t head,
                           uintptr_t start, uintptr_t end);

/* NULL for 0. */
const gflops_origin *gflops_origin_of(uint32_t module);

#endif
