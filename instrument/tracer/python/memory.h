/* Reads the host's memory through pointers that may be bad, since a sample can find the interpreter
 * in the middle of any change. A system call for each read would be too slow, so pages are checked
 * once and remembered until they are unmapped. All of this needs the tracer's mutex. */
#ifndef GFLOPS_TRACER_PYTHON_MEMORY_H
#define GFLOPS_TRACER_PYTHON_MEMORY_H

#include "instrument/tracer/core/task.h"
#include "instrument/tracer/linux/origins.h"

/* NULL unless all of the bytes can be read. */
const void *gflops_memory_view(uintptr_t address, size_t size);

/* 0 if it cannot be read. */
uintptr_t gflops_memory_word(uintptr_t address);

/* Before each of the host's system calls. It takes the mutex itself. */
void gflops_memory_before_syscall(gflops_task *task, long number, const long arguments[6]);
void gflops_memory_forget_all(void);

/* The address of what a loaded module exports under the name, or 0. */
uintptr_t gflops_memory_symbol(const gflops_origin *module, const char *name);

#endif
