/* The host's instructions, as far as the translator must understand them. These lend the CPU to
 * Zydis, and their caller reclaims it: see cpu.h. */
#ifndef GFLOPS_TRACER_X86_64_DECODE_DECODE_H
#define GFLOPS_TRACER_X86_64_DECODE_DECODE_H

#include "instrument/tracer/block/operands.h"
#include "instrument/tracer/x86_64/classify/classify.h"
#include "instrument/tracer/x86_64/classify/masked.h"

/* The instructions of one fragment: at least one. */
void gflops_x86_decode(gflops_run *run, uintptr_t pc, const gflops_mapping *source);

typedef struct gflops_detail {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} gflops_detail;

/* With its operands, which takes twice as long. */
void gflops_x86_detail(const gflops_step *step, gflops_detail *detail);

/* False for an address that is only computed or prefetched. */
bool gflops_x86_touches_memory(const gflops_detail *detail, const ZydisDecodedOperand *operand);

gflops_bytes_moved gflops_x86_bytes_moved(const gflops_detail *detail);

/* The number of the general register that holds this one, or -1. */
int gflops_x86_general(ZydisRegister reg);

/* A bit for each general register that it reads or writes, and for each that it writes. */
unsigned gflops_x86_registers_used(const gflops_detail *detail);
unsigned gflops_x86_registers_written(const gflops_detail *detail);

#endif
