#include "instrument/tracer/base/sparse.h"

#include "instrument/tracer/base/program.h"

#include <sys/mman.h>

/* For addresses that another has taken. */
#define ATTEMPTS 16

static atomic_size_t taken;

/* Position-independent programs and their heaps lie above two thirds of the address space, and
 * mappings come down to them only once a third is full. Sanitizers leave the first 340 GiB below
 * them to the program. */
static uintptr_t top(void)
{
    return gflops_address_end / 3 * 2 & -(UINT64_C(1) << 32);
}

/* A kernel that does not know the flag takes the address as a hint. */
static long map_at(uintptr_t address, size_t size)
{
    long mapped =
        GFLOPS_SYSCALL(mmap, address, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
    if (gflops_kernel_failed(mapped) || (uintptr_t)mapped == address)
        return mapped;
    gflops_kernel_unmap((void *)mapped, size);
    return -EEXIST;
}

void *gflops_sparse_new(size_t size, size_t fixed_bytes)
{
    size = (size + GFLOPS_ARCH_MAX_PAGE - 1) & -GFLOPS_ARCH_MAX_PAGE;
    for (int i = 0; i < ATTEMPTS; i++) {
        size_t depth = atomic_fetch_add(&taken, size << i) + (size << i);
        long mapped = map_at(top() - depth, fixed_bytes);
        if (!gflops_kernel_failed(mapped))
            return (void *)mapped;
        if (mapped != -EEXIST) {
            atomic_compare_exchange_strong(&taken, &depth, depth - (size << i));
            break;
        }
    }
    return NULL;
}

bool gflops_sparse_grow(void *array, size_t size, gflops_extent *extent, size_t bytes)
{
    size_t from = extent->bytes, to = GFLOPS_FIRST_PIECE_BYTES;
    if (bytes <= from || bytes > size)
        return bytes <= size;
    while (to < bytes)
        to *= 2;
    to = to < size ? to : gflops_page_up(size);

    if (gflops_kernel_failed(map_at((uintptr_t)array + from, to - from)))
        return false;
    if (extent->pieces)
        gflops_program->share(array, extent->pieces, from, to);
    extent->bytes = to;
    return true;
}

void gflops_sparse_empty(void *array, gflops_extent *extent)
{
    if (extent->bytes)
        gflops_kernel_unmap(array, extent->bytes);
    *extent = (gflops_extent){0};
}
