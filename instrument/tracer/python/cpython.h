/* Reads the frames of CPython 3.10 to 3.14 from its memory, and changes nothing there. All of this
 * needs the tracer's mutex. */
#ifndef GFLOPS_TRACER_PYTHON_CPYTHON_H
#define GFLOPS_TRACER_PYTHON_CPYTHON_H

#include "instrument/tracer/linux/origins.h"
#include "instrument/tracer/python/records.h"

/* For a module whose code runs. If it is a supported interpreter, the rest is about that one, and
 * *evaluator is the address of its function that runs bytecode. */
gflops_python_support gflops_cpython_examine(const gflops_origin *module, uintptr_t *evaluator);

typedef struct gflops_cpython_frame {
    uintptr_t code;
    uint64_t identity; /* of the code, since another may later have its address */
    int32_t instruction;
} gflops_cpython_frame;

/* Lists a thread's frames that have begun to run, innermost first; of direct recursion, only the
 * innermost. Returns their number, or -1 if the thread is in no Python code. The stack pointer is
 * that at an indirect jump of the interpreter, and else 0. */
int gflops_cpython_frames(uintptr_t thread_pointer, uintptr_t sp, gflops_cpython_frame *frames,
                          int most);

/* Whether it has met many frames, and could read none. */
bool gflops_cpython_is_unreadable(void);

uint32_t gflops_cpython_line(const gflops_cpython_frame *frame);
uint32_t gflops_cpython_first_line(uintptr_t code);

#define GFLOPS_CPYTHON_TEXT_BYTES 4096

/* Writes the code's name and its file, as in gflops_code_record, each cut to that many bytes.
 * Returns the length of both. */
size_t gflops_cpython_names(uintptr_t code, char *text);

#endif
