/* Splits a whole program's work between the lines of its Python code.
 *
 * After each bytecode that has done floating-point work the thread enters the tracer (see
 * core/python_thread.h), which gives the growth of its counters to its Python frame. So does each
 * sample. The work of workers, which are threads in no Python code, goes with that of the thread
 * that runs the same code. All of that is exact.
 *
 * It takes some tenths of a microsecond, which is too long between calls that are not much longer.
 * So it has a budget, and where that runs out, a gap lasts until the next sample: gaps.h. */
#ifndef GFLOPS_TRACER_PYTHON_LINES_H
#define GFLOPS_TRACER_PYTHON_LINES_H

#include "instrument/tracer/core/code.h"
#include "instrument/tracer/python/records.h"

/* For a whole program as it starts, and in the child of a fork. */
void gflops_python_start(gflops_shared_python *to);

/* Before the code at this address is looked up. Needs the tracer's mutex. */
void gflops_python_watch(uintptr_t pc, bool indirect);

/* The rest are only for when there is a gflops_python_module. */

void gflops_python_end_bytecode(gflops_task *task);
void gflops_python_end_thread(gflops_task *task);
void gflops_python_before_syscall(gflops_task *task, long number, const long arguments[6]);

/* Returns the thread's frame record, or 0. The loop that it is in, if any, has yet to add so much
 * to its slot's counter. Needs the mutex. */
uint32_t gflops_python_sample(gflops_task *task, uint32_t loop_slot, int64_t loop_progress);

#endif
