/* How fragments lead to one another, and to the tracer.
 *
 * A way out is one b instruction, which is patched to its target. That is the only change ever made
 * to code that may be running, and the architecture allows it for b. An indirect branch jumps
 * through core/targets.h. */
#ifndef GFLOPS_TRACER_AARCH64_TRANSLATE_LINK_H
#define GFLOPS_TRACER_AARCH64_TRANSLATE_LINK_H

#include "instrument/tracer/aarch64/translate/emit.h"

/* Gives back the scratch registers and the base, and leaves. */
void gflops_emit_exit(gflops_emitter *e, gflops_exit exit, uintptr_t target);
/* The same if the branch is taken, for an exit in the middle of an instruction. Where the code goes
 * on after that, the scratch registers have lost their values. */
void gflops_emit_exit_if(gflops_emitter *e, uint32_t branch, gflops_exit exit, uintptr_t target);

/* The same, but it goes on at an earlier place that has the present state. */
void gflops_emit_retry_if(gflops_emitter *e, uint32_t branch, gflops_exit exit, uintptr_t target,
                          const uint32_t *again);

/* A fragment's first instructions, up to its body. An indirect branch falls through them if the
 * fragment is its target. */
void gflops_emit_entry(gflops_emitter *e, bool indirect);

/* An indirect branch to x16. Only x16 and x17 are borrowed. */
void gflops_emit_lookup(gflops_emitter *e);

/* Makes what has been written there the code that every core fetches. */
void gflops_publish_code(const void *start, const void *end);

#endif
