/* Describes an x86-64 instruction in the terms of the analysis. */
#ifndef GFLOPS_TRACER_X86_64_INSPECT_FLOW_H
#define GFLOPS_TRACER_X86_64_INSPECT_FLOW_H

#include "instrument/tracer/x86_64/decode/decode.h"

void gflops_flow_describe(gflops_flow *flow, const gflops_step *step, const gflops_detail *detail);

#endif
