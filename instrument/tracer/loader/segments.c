#include "instrument/tracer/loader/segments.h"

#include "instrument/tracer/base/kernel.h"

#include <sys/mman.h>
#include <sys/stat.h>

#define MAX_ALIGNMENT (UINT64_C(1) << 30)

static bool is_sound(const Elf64_Phdr *s, uint64_t file_size)
{
    return s->p_vaddr < gflops_address_end && s->p_memsz < gflops_address_end &&
           s->p_filesz <= s->p_memsz &&
           (s->p_filesz == 0 ||
            (s->p_offset <= file_size && s->p_filesz <= file_size - s->p_offset &&
             (s->p_vaddr - s->p_offset) % gflops_page_size == 0));
}

static void give_back(uintptr_t start, uintptr_t end)
{
    if (start < end)
        gflops_kernel_unmap((void *)start, end - start);
}

/* Takes the whole span, so that the segments can replace it and nothing else. */
static bool reserve(const gflops_elf *elf, gflops_loaded *loaded)
{
    struct stat status = {0};
    GFLOPS_SYSCALL(fstat, elf->fd, &status);
    uintptr_t low = UINTPTR_MAX, high = 0, alignment = gflops_page_size;
    for (const Elf64_Phdr *s = elf->segments; s < elf->segments + elf->header.e_phnum; s++) {
        if (s->p_type != PT_LOAD)
            continue;
        if (!is_sound(s, (uint64_t)status.st_size))
            return false;
        if (gflops_page_down(s->p_vaddr) < low)
            low = gflops_page_down(s->p_vaddr);
        if (gflops_page_up(s->p_vaddr + s->p_memsz) > high)
            high = gflops_page_up(s->p_vaddr + s->p_memsz);
        if (s->p_align > alignment && s->p_align <= MAX_ALIGNMENT &&
            !(s->p_align & (s->p_align - 1)))
            alignment = s->p_align;
    }
    if (low >= high)
        return false;

    bool fixed = elf->header.e_type == ET_EXEC;
    uintptr_t size = high - low + (fixed ? 0 : alignment - gflops_page_size);
    long start = GFLOPS_SYSCALL(
        mmap, fixed ? low : 0, size, PROT_NONE,
        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (fixed ? MAP_FIXED_NOREPLACE : 0), -1, 0);
    if (gflops_kernel_failed(start) || (fixed && (uintptr_t)start != low))
        return false;
    loaded->bias = fixed ? 0 : ((uintptr_t)start - low + alignment - 1) & -alignment;
    loaded->start = loaded->bias + low;
    loaded->end = loaded->bias + high;
    give_back((uintptr_t)start, loaded->start);
    give_back(loaded->end, (uintptr_t)start + size);
    return true;
}

static bool map_segment(int fd, const Elf64_Phdr *s, uintptr_t bias)
{
    int protection = (s->p_flags & PF_R ? PROT_READ : 0) | (s->p_flags & PF_W ? PROT_WRITE : 0) |
                     (s->p_flags & PF_X ? PROT_EXEC : 0);
    uintptr_t start = bias + s->p_vaddr, zeros = gflops_page_down(start);
    if (s->p_filesz > 0) {
        uintptr_t filled = start + s->p_filesz;
        if (gflops_kernel_failed(GFLOPS_SYSCALL(mmap, zeros, filled - zeros, protection,
                                                MAP_PRIVATE | MAP_FIXED, fd,
                                                gflops_page_down(s->p_offset))))
            return false;
        zeros = gflops_page_up(filled);
        if (s->p_memsz > s->p_filesz && (protection & PROT_WRITE))
            memset((void *)filled, 0, zeros - filled);
    }
    uintptr_t end = gflops_page_up(start + s->p_memsz);
    return zeros >= end ||
           !gflops_kernel_failed(GFLOPS_SYSCALL(mmap, zeros, end - zeros, protection,
                                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0));
}

bool gflops_segments_map(const gflops_elf *elf, gflops_loaded *loaded)
{
    *loaded = (gflops_loaded){0};
    if (!reserve(elf, loaded))
        return false;
    loaded->entry = loaded->bias + elf->header.e_entry;
    for (const Elf64_Phdr *s = elf->segments; s < elf->segments + elf->header.e_phnum; s++) {
        if (s->p_type == PT_GNU_STACK)
            loaded->runs_stack = s->p_flags & PF_X;
        if (s->p_type != PT_LOAD)
            continue;
        if (!map_segment(elf->fd, s, loaded->bias))
            return false;
        if (elf->header.e_phoff - s->p_offset < s->p_filesz)
            loaded->headers = loaded->bias + s->p_vaddr + (elf->header.e_phoff - s->p_offset);
    }
    return true;
}
