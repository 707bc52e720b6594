/* What a back end knows of the frames that the kernel builds for signal handlers. */
#ifndef GFLOPS_TRACER_LINUX_SIGNAL_FRAME_H
#define GFLOPS_TRACER_LINUX_SIGNAL_FRAME_H

#include "instrument/tracer/base/kernel.h"

#include <signal.h>

/* The handler that the kernel is given, and the routine that its frames return to. */
void gflops_backend_on_signal(int number, siginfo_t *info, void *context);
void gflops_backend_restorer(void);

void gflops_backend_load_context(gflops_registers *registers, const ucontext_t *context);
void gflops_backend_store_context(ucontext_t *context, const gflops_registers *registers);

/* The place of a handler's return address, or where a call would have pushed it. The frame lies
 * above. */
uintptr_t gflops_backend_handler_sp(const ucontext_t *frame);

/* For a copy of a frame: corrects the pointers into itself. */
void gflops_backend_frame_moved(ucontext_t *frame, uintptr_t distance);

#endif
