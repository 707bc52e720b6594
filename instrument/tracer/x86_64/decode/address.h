/* Which of an instruction's accesses the cache simulator can follow, and how their addresses are
 * formed. */
#ifndef GFLOPS_TRACER_X86_64_DECODE_ADDRESS_H
#define GFLOPS_TRACER_X86_64_DECODE_ADDRESS_H

#include "instrument/tracer/x86_64/decode/decode.h"

/* For an instruction that has bytes. */
gflops_reach gflops_x86_reach(const gflops_step *step, const gflops_detail *detail);

/* For one that is to be probed: the first byte of each access, and the last of a wide one. */
size_t gflops_x86_addresses(const gflops_detail *detail,
                            gflops_address addresses[GFLOPS_ARCH_STEP_ADDRESSES]);

#endif
