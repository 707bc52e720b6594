/* What stands in a fragment for one of the host's instructions that is no branch. */
#ifndef GFLOPS_TRACER_AARCH64_TRANSLATE_REWRITE_H
#define GFLOPS_TRACER_AARCH64_TRANSLATE_REWRITE_H

#include "instrument/tracer/aarch64/translate/emit.h"

/* Its registers must be the host's. Between exclusive accesses, it adds no access to memory. */
void gflops_rewrite(gflops_emitter *e, const gflops_step *step, bool is_exclusive);

/* Leaves if the code of these steps is no longer what was decoded. It may also count its cost, for
 * dispatch/protection.h. */
void gflops_rewrite_guard(gflops_emitter *e, const gflops_step *first, const gflops_step *end,
                          bool counts);

#endif
