/* The code that writes the journal of core/journal.h. That keeps every register and flag, and
 * touches only the task, so it cannot fault. */
#ifndef GFLOPS_TRACER_AARCH64_TRANSLATE_PROBE_H
#define GFLOPS_TRACER_AARCH64_TRANSLATE_PROBE_H

#include "instrument/tracer/aarch64/translate/emit.h"

/* Just before any step of a run that has been planned. */
void gflops_probe_step(gflops_emitter *e, const gflops_step *step, const gflops_step *end);

#endif
