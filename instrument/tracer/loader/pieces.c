#include "instrument/tracer/loader/pieces.h"

#include "instrument/tracer/base/kernel.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* Returns its offset; 0 when the shared counters are full. */
static uint64_t take_piece(gflops_shared_counters *shared_counters, size_t size)
{
    uint64_t offset = atomic_fetch_add(&shared_counters->used, gflops_page_up(size));
    return offset + size <= gflops_shared_counters_bytes(&shared_counters->layout) ? offset : 0;
}

static void *map_file(const char *path, uint64_t offset, size_t size, void *address)
{
    long fd = GFLOPS_SYSCALL(openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    long mapped = GFLOPS_SYSCALL(mmap, address, size, PROT_READ | PROT_WRITE,
                                 MAP_SHARED | (address ? MAP_FIXED : 0), fd, offset);
    GFLOPS_SYSCALL(close, fd);
    return gflops_kernel_failed(mapped) ? NULL : (void *)mapped;
}

/* It needs only the first page of the head. */
static void *map_by_paths(const gflops_shared_counters *shared_counters, uint64_t offset,
                          size_t size, void *address)
{
    char path[sizeof shared_counters->path + 8],
        *number = gflops_append_text(path, shared_counters->path);
    while (number > path && number[-1] != '/')
        number--;
    char *memory = address ?: gflops_kernel_map(size);
    for (size_t done = 0; memory && done < size;) {
        gflops_shared_part part =
            gflops_shared_part_at(&shared_counters->layout, offset + done, size - done);
        gflops_append_number(number, (uint64_t)part.descriptor);
        if (!map_file(path, part.offset, part.size, memory + done)) {
            if (!address)
                gflops_kernel_unmap(memory, size);
            return NULL;
        }
        done += part.size;
    }
    return memory;
}

gflops_shared_counters *gflops_shared_counters_open(const char *path)
{
    gflops_shared_counters *first = map_file(path, 0, gflops_page_size, NULL),
                           *shared_counters = NULL;
    if (first && first->version == GFLOPS_SHARED_COUNTERS_VERSION)
        shared_counters = map_by_paths(first, 0, sizeof *shared_counters, NULL);
    if (first)
        gflops_kernel_unmap(first, gflops_page_size);
    return shared_counters;
}

/* A second mapping of the head of the shared counters, moved along the first file. It serves a
 * process that has changed its user or its root, or has no descriptor left. */
static void *map_without_descriptor(gflops_shared_counters *shared_counters, uint64_t offset,
                                    size_t size, void *address)
{
    size = gflops_page_up(size);
    long mapped = GFLOPS_SYSCALL(mremap, shared_counters, 0, size, MREMAP_MAYMOVE);
    if (gflops_kernel_failed(mapped))
        return NULL;
    bool moved = GFLOPS_SYSCALL(remap_file_pages, mapped, size, 0, offset / gflops_page_size,
                                MAP_NONBLOCK) == 0;
    if (moved && !address)
        return (void *)mapped;
    if (moved && GFLOPS_SYSCALL(mremap, mapped, size, size, MREMAP_MAYMOVE | MREMAP_FIXED,
                                address) == (long)address)
        return address;
    gflops_kernel_unmap((void *)mapped, size);
    return NULL;
}

bool gflops_shared_counters_is_reachable(const gflops_shared_counters *shared_counters)
{
    char head[offsetof(gflops_shared_counters, layout.descriptors)];
    struct stat status = {0};
    if (GFLOPS_SYSCALL(newfstatat, AT_FDCWD, shared_counters->path, &status, 0) != 0 ||
        (uint64_t)status.st_size != shared_counters->layout.file_size)
        return false;
    long length = gflops_kernel_read_file(shared_counters->path, head, sizeof head);
    return length > 0 && memcmp(head, shared_counters, (size_t)length) == 0;
}

void *gflops_shared_counters_map(gflops_shared_counters *shared_counters, uint64_t offset,
                                 size_t size, void *address)
{
    void *mapped = NULL;
    if (offset && offset + size <= shared_counters->layout.file_bytes)
        mapped = map_without_descriptor(shared_counters, offset, size, address);
    if (offset && !mapped && gflops_shared_counters_is_reachable(shared_counters))
        mapped = map_by_paths(shared_counters, offset, size, address);
    if (mapped)
        GFLOPS_SYSCALL(madvise, mapped, size, MADV_DONTDUMP);
    else
        shared_counters->unplaced++;
    return mapped;
}

void *gflops_shared_counters_extend(gflops_shared_counters *shared_counters, gflops_pieces *pieces,
                                    size_t from, size_t to, void *address)
{
    /* The reader gives back whole pieces, though an array may end before its last does. */
    unsigned end = 1;
    while (gflops_piece_start(end) < to)
        end++;
    uint64_t offset = take_piece(shared_counters, gflops_piece_start(end) - from);
    void *mapped = gflops_shared_counters_map(shared_counters, offset, to - from, address);
    for (unsigned i = 0; mapped && i < end; i++)
        if (gflops_piece_start(i) >= from)
            pieces->offsets[i] = offset + gflops_piece_start(i) - from;
    return mapped;
}

gflops_placed_image gflops_shared_counters_add_image(gflops_shared_counters *shared_counters,
                                                     uint64_t origin)
{
    gflops_placed_image placed = {.offset = take_piece(shared_counters, sizeof(gflops_image))};
    placed.image =
        gflops_shared_counters_map(shared_counters, placed.offset, sizeof(gflops_image), NULL);
    if (placed.image)
        placed.image->origin = origin;
    return placed;
}

void gflops_shared_counters_publish(gflops_shared_counters *shared_counters,
                                    gflops_placed_image placed)
{
    placed.image->older = shared_counters->newest;
    while (!atomic_compare_exchange_weak(&shared_counters->newest, &placed.image->older,
                                         placed.offset))
        continue;
}
