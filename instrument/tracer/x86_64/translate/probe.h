/* The code that writes the journal of core/journal.h. That keeps every
 * register and flag, and touches only the task, so it cannot fault. */
#ifndef GFLOPS_TRACER_X86_64_TRANSLATE_PROBE_H
#define GFLOPS_TRACER_X86_64_TRANSLATE_PROBE_H

#include "instrument/tracer/block/probes.h"
#include "instrument/tracer/x86_64/translate/emit.h"

/* Just before any step of a run that has been planned. */
void gflops_probe_step(gflops_emitter *e, const gflops_step *step);

#endif
