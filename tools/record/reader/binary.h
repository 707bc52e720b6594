/* An ELF file as its loader sees it. This much is sound in any file that ran, and needs no library.
 * Addresses are the file's own, as nm shows them. */
#ifndef GFLOPS_TOOLS_RECORD_READER_BINARY_H
#define GFLOPS_TOOLS_RECORD_READER_BINARY_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

typedef struct gflops_address_range {
    uint64_t start, end;
} gflops_address_range;

static inline bool gflops_range_has(gflops_address_range range, uint64_t address)
{
    return address >= range.start && address < range.end;
}

/* For items that begin with a uint64_t: a stable sort, in the reader's process; and how many of a
 * sorted list are below one. */
void gflops_sort_by_start(void *items, size_t count, size_t size);
size_t gflops_count_below(const void *items, size_t count, size_t size, uint64_t start);

/* Opens a plain file, and never a pipe or a device. Returns a descriptor, or -1. */
int gflops_open_regular(const char *path, struct stat *status);

typedef struct gflops_binary {
    const uint8_t *bytes;
    size_t size;
    int fd; /* -1 for the vDSO */
    const char *path;
    bool is_flat; /* it has no segments: all of it is code, whose addresses are its offsets */
} gflops_binary;

bool gflops_binary_is_elf(const gflops_binary *binary);

/* False where no executable segment has that offset. */
bool gflops_binary_address(const gflops_binary *binary, uint64_t offset, uint64_t *address);

/* The part of a segment that is in the file; empty if there is none at the address. */
gflops_address_range gflops_binary_segment(const gflops_binary *binary, uint64_t address);

/* NULL unless all of the range is in one segment. */
const uint8_t *gflops_binary_bytes(const gflops_binary *binary, gflops_address_range range);

/* What each entry of .eh_frame covers, sorted; the caller frees the list. A static program has no
 * segment that points to that section, so its range is taken if it is not empty. */
gflops_address_range *gflops_binary_unwound(const gflops_binary *binary,
                                            gflops_address_range eh_frame, size_t *count);

#endif
