/* What the x86-64 back end sets up once. */
#ifndef GFLOPS_TRACER_X86_64_CPU_CPU_H
#define GFLOPS_TRACER_X86_64_CPU_CPU_H

#include "instrument/tracer/core/targets.h"

/* In the low 2 GiB, where an instruction can index them without a register for their base. */
typedef struct gflops_tables {
    gflops_target_table targets[2];
    /* How many of a byte's low 1, 2, 4 and 8 bits are set. */
    uint8_t bits_set[4][256];
} gflops_tables;

extern gflops_tables *gflops_x86_tables;

/* The loop instruction is one operation on AMD's cores, and seven on Intel's. */
extern bool gflops_x86_loop_is_fast;

extern bool gflops_x86_has_xsave;

/* Zydis is ordinary code: it uses vector registers and thread-local storage. One thread at a time
 * may call it, between these two. Either may be called more often than the other. */
void gflops_x86_lend_cpu(void);
void gflops_x86_reclaim_cpu(void);

#endif
