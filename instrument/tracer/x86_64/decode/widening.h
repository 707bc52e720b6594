/* Without VNNI, a dot product of bytes takes two steps: pmaddubsw multiplies and leaves sums of 16
 * bits, and pmaddwd, mostly by ones, adds those up in 32 bits. Compilers may make a vpdpwssd of the
 * second. The products are the first one's. */
#ifndef GFLOPS_TRACER_X86_64_DECODE_WIDENING_H
#define GFLOPS_TRACER_X86_64_DECODE_WIDENING_H

#include "instrument/tracer/x86_64/decode/decode.h"

/* Takes its count from each instruction that is such a second step. */
void gflops_x86_find_widening(gflops_run *run, const gflops_mapping *source);

#endif
