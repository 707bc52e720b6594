/* Reads the host's memory through pointers that may be bad, since a sample can find the interpreter
 * in the middle of any change. A system call for each read would be too slow, so pages are checked
 * once and remembered until they are unmapped. All of this needs the tracer's mutex. */
#ifndef GFLOPS_TRACER_PYTHON_MEMORY_H
#define GFLOPS_TRACER_PYTHON_MEMORY_H

#include "instrument/tracer/core/task.h"
#include "instrument/tracer/linux/origins.h"

#define GFLOPS_KNOWN_PAGES 4096
extern uintptr_t gflops_readable_pages[GFLOPS_KNOWN_PAGES];

/* Where the address's page is remembered, if it is. */
static inline uintptr_t *gflops_readable_page(uintptr_t address)
{
    return &gflops_readable_pages[address / GFLOPS_MIN_PAGE % GFLOPS_KNOWN_PAGES];
}

/* NULL unless all of the bytes can be read. */
const void *gflops_memory_view(uintptr_t address, size_t size);

/* 0 if it cannot be read. */
static inline uintptr_t gflops_memory_word(uintptr_t address)
{
    uintptr_t page = *gflops_readable_page(address), word = 0;
    if ((page && address - page <= GFLOPS_MIN_PAGE - sizeof word) ||
        gflops_memory_view(address, sizeof word))
        __builtin_memcpy(&word, (const void *)address, sizeof word);
    return word;
}

/* Before each of the host's system calls. It takes the mutex itself. */
void gflops_memory_before_syscall(gflops_task *task, long number, const long arguments[6]);
void gflops_memory_forget_all(void);

/* The address of what a loaded module exports under the name, or 0. */
uintptr_t gflops_memory_symbol(const gflops_origin *module, const char *name);

#endif
