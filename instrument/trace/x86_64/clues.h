/* The clues that a block's code gives away, as items of its slot. They cost nothing as it runs. */
#ifndef GFLOPS_TRACE_X86_64_CLUES_H
#define GFLOPS_TRACE_X86_64_CLUES_H

#include "instrument/trace/slots.h"
#include "instrument/trace/x86_64/decode.h"

#define GFLOPS_MAX_CLUE_ITEMS 4

/* Returns how many items it wrote: none for a block without floating-point work. */
size_t gflops_clues_list(const gflops_step *steps, size_t count, gflops_item *items);

#endif
