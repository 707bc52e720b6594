/* The tracer's module: finding and loading it, and asking things of it. */
#ifndef GFLOPS_RUNTIME_TRACER_MODULE_H
#define GFLOPS_RUNTIME_TRACER_MODULE_H

#include "instrument/tracer/interface/tracer.h"

/* Loads it at the first call. Returns NULL, or why it cannot work in this process, as text that is
 * never freed. */
const char *gflops_tracer_load(void);

/* Under `gflops run`, takes the tracer that has been there from the process's first instruction. */
void gflops_tracer_adopt(void);
bool gflops_tracer_is_resident(void);

/* Where `gflops run` awaits the profile of this process's regions; NULL without it. Once asked, it
 * reports a profile that does not come as lost. The text lasts until the next call. */
const char *gflops_tracer_announce_profile(void);

/* Why the tracer refused to begin a span, in the same form. */
const char *gflops_tracer_refusal(int64_t status);

/* Does nothing, and returns -ENOSYS, unless the module is loaded. */
int64_t gflops_tracer_ask(gflops_request request, uintptr_t argument);

/* Between these two a traced thread runs natively. They nest. */
void gflops_tracer_pause(pid_t tid);
void gflops_tracer_resume(pid_t tid);
/* For the next resumption: see gflops_resumption. */
void gflops_tracer_note_region(uint64_t key, bool leads);
/* Tells it at once, unless the thread is paused. */
void gflops_tracer_publish_region(pid_t tid);

/* Whether GFLOPS_TRACER=none has asked for times alone. */
bool gflops_trace_is_off(void);

#endif
