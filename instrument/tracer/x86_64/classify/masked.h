/* Accesses to memory whose size is known only as they run. */
#ifndef GFLOPS_TRACER_X86_64_CLASSIFY_MASKED_H
#define GFLOPS_TRACER_X86_64_CLASSIFY_MASKED_H

#include "instrument/tracer/x86_64/arch/encoding.h"

#include <Zydis/Zydis.h>

/* The mask that picks the elements of the instruction's operand in memory. There is none where the
 * CPU reads all of it anyway, as for a permutation or a broadcast. */
gflops_mask gflops_x86_mask_of(const ZydisDecodedInstruction *in,
                               const ZydisDecodedOperand *operands);

/* The elements of a gather or scatter. */
unsigned gflops_x86_gathered(const ZydisDecodedInstruction *in, const ZydisDecodedOperand *memory);

#endif
