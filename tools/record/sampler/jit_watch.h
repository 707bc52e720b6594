/* Copies the objects that a living process has registered through GDB's JIT interface. */
#ifndef GFLOPS_TOOLS_RECORD_SAMPLER_JIT_WATCH_H
#define GFLOPS_TOOLS_RECORD_SAMPLER_JIT_WATCH_H

#include "tools/record/sampler/address_space.h"

/* Call it often: an object that comes and goes between two calls is missed. */
void gflops_jit_watch(const gflops_address_space *space, gflops_attribution *attribution);

#endif
