/* The code that keeps the shadow stack of core/paths.h. No call puts its return address on the
 * stack, so the place where x86's would stands for it: the word below sp. */
#ifndef GFLOPS_TRACER_AARCH64_TRANSLATE_SHADOW_H
#define GFLOPS_TRACER_AARCH64_TRANSLATE_SHADOW_H

#include "instrument/tracer/aarch64/translate/emit.h"

/* Just before the host's call, and its return. */
void gflops_shadow_call(gflops_emitter *e, uintptr_t site);
void gflops_shadow_return(gflops_emitter *e);

/* Into x16, the number of the slot's copy for the present path. */
void gflops_shadow_find_slot(gflops_emitter *e, uint32_t slot, bool is_amount);

#endif
