/* Decodes code for the search of analysis/loop_body.h. */
#ifndef GFLOPS_TRACER_BLOCK_OUTLINE_H
#define GFLOPS_TRACER_BLOCK_OUTLINE_H

#include "instrument/tracer/analysis/loop_body.h"
#include "instrument/tracer/block/step.h"

/* As gflops_loop_body_find, for a block that begins with these steps. */
const gflops_loop_body *gflops_loop_body_of_steps(const gflops_step *steps, size_t count,
                                                  const gflops_mapping *source);

#endif
