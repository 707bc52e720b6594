#include "instrument/tracer/python/memory.h"

#include "instrument/tracer/core/backend.h"

#include <elf.h>
#include <sys/mman.h>

#define LONGEST_VIEW (16UL << 20)
/* For calls that do not say how much they unmap. */
#define ANY_LENGTH (1UL << 40)

uintptr_t gflops_readable_pages[GFLOPS_KNOWN_PAGES];

static bool is_being_unmapped(uintptr_t page)
{
    GFLOPS_EACH_TASK (task)
        if (page - task->python.unmapping < task->python.unmapping_size &&
            gflops_task_state_of(task) > GFLOPS_TASK_TRACED && task != gflops_backend_bound())
            return true;
    return false;
}

const void *gflops_memory_view(uintptr_t address, size_t size)
{
    if (address < GFLOPS_MIN_PAGE || size > LONGEST_VIEW || address + size < address)
        return NULL;
    for (uintptr_t page = gflops_min_page_down(address); page < address + size;
         page += GFLOPS_MIN_PAGE) {
        uintptr_t *known = gflops_readable_page(page);
        if (*known != page && (is_being_unmapped(page) || !gflops_kernel_can_read(page)))
            return NULL;
        *known = page;
    }
    return (const void *)address;
}

static size_t bytes_taken_away(long number, const long arguments[6])
{
    switch (number) {
    case SYS_munmap:
    case SYS_mremap:
        return (size_t)arguments[1];
    case SYS_mmap:
        return arguments[3] & MAP_FIXED ? (size_t)arguments[1] : 0;
    case SYS_mprotect:
        return arguments[2] & PROT_READ ? 0 : (size_t)arguments[1];
    case SYS_brk:
    case SYS_shmdt:
        return arguments[0] ? ANY_LENGTH : 0;
    default:
        return 0;
    }
}

void gflops_memory_before_syscall(gflops_task *task, long number, const long arguments[6])
{
    size_t size = bytes_taken_away(number, arguments);
    task->python.unmapping_size = 0;
    if (size == 0)
        return;
    gflops_mutex_lock(&gflops_tracer_mutex);
    task->python.unmapping = (uintptr_t)arguments[0];
    task->python.unmapping_size = size;
    for (size_t i = 0; i < GFLOPS_KNOWN_PAGES && i <= size / GFLOPS_MIN_PAGE + 1; i++) {
        uintptr_t *known = gflops_readable_page((uintptr_t)arguments[0] + i * GFLOPS_MIN_PAGE);
        *known = *known - (uintptr_t)arguments[0] < size ? 0 : *known;
    }
    gflops_mutex_unlock(&gflops_tracer_mutex);
}

void gflops_memory_forget_all(void)
{
    memset(gflops_readable_pages, 0, sizeof gflops_readable_pages);
}

#define VIEW(type, address, index) \
    ((const type *)gflops_memory_view((address) + (index) * sizeof(type), sizeof(type)))

/* glibc's loader adds the bias to these addresses in place, and musl's does not. */
static uintptr_t find_table(const gflops_origin *module, int64_t tag)
{
    const Elf64_Ehdr *header = VIEW(Elf64_Ehdr, module->head, 0);
    uintptr_t dynamic = 0;
    for (size_t i = 0; header && i < header->e_phnum; i++) {
        const Elf64_Phdr *segment = VIEW(Elf64_Phdr, module->head + header->e_phoff, i);
        if (segment && segment->p_type == PT_DYNAMIC)
            dynamic = module->bias + segment->p_vaddr;
    }
    const Elf64_Dyn *entry;
    for (size_t i = 0; (entry = VIEW(Elf64_Dyn, dynamic, i)) && entry->d_tag != DT_NULL; i++)
        if (entry->d_tag == tag)
            return entry->d_un.d_ptr + (entry->d_un.d_ptr < module->bias ? module->bias : 0);
    return 0;
}

typedef struct gnu_hash_header {
    uint32_t bucket_count, first_symbol, filter_words, filter_shift;
} gnu_hash_header;

uintptr_t gflops_memory_symbol(const gflops_origin *module, const char *name)
{
    uint32_t hash = 5381;
    size_t length = 0;
    for (; name[length]; length++)
        hash = hash * 33 + (uint8_t)name[length];
    const gnu_hash_header *table = VIEW(gnu_hash_header, find_table(module, DT_GNU_HASH), 0);
    if (!table || table->bucket_count == 0)
        return 0;
    uintptr_t buckets = (uintptr_t)(table + 1) + table->filter_words * sizeof(uint64_t);
    uintptr_t hashes = buckets + table->bucket_count * sizeof(uint32_t);
    const uint32_t *first = VIEW(uint32_t, buckets, hash % table->bucket_count), *other;
    for (uint32_t i = first ? *first : 0;
         i > 0 && (other = VIEW(uint32_t, hashes, i - table->first_symbol)); i++) {
        const Elf64_Sym *symbol =
            (*other | 1) == (hash | 1) ? VIEW(Elf64_Sym, find_table(module, DT_SYMTAB), i) : NULL;
        const char *text =
            symbol ? gflops_memory_view(find_table(module, DT_STRTAB) + symbol->st_name, length + 1)
                   : NULL;
        if (text && memcmp(text, name, length + 1) == 0 && symbol->st_shndx != SHN_UNDEF)
            return module->bias + symbol->st_value;
        if (*other & 1)
            break;
    }
    return 0;
}
