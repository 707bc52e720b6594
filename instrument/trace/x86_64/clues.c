#include "instrument/trace/x86_64/clues.h"

static const gflops_step *first_that_computes(const gflops_step *steps, size_t count)
{
    for (const gflops_step *step = steps; step < steps + count; step++)
        if (step->computes)
            return step;
    return NULL;
}

static size_t list(gflops_item *item, gflops_clue clue, uint16_t offset, unsigned count)
{
    *item = (gflops_item){gflops_kind_of_clue(clue), offset, (int32_t)count};
    return count > 0;
}

/* The block's sums go with its first floating-point instruction, so that no line, loop or thread
 * has clues without work. */
size_t gflops_clues_list(const gflops_step *steps, size_t count, gflops_item *items)
{
    const gflops_step *bearer = first_that_computes(steps, count);
    if (!bearer || gflops_slots_are_short())
        return 0;

    unsigned loads = 0, stores = 0, bytes = 0;
    for (const gflops_step *step = steps; step < steps + count; step++) {
        gflops_detail detail;
        gflops_x86_detail(step, &detail);
        gflops_bytes_moved moved = gflops_x86_bytes_moved(&detail);
        loads += moved.read > 0;
        stores += moved.written > 0;
        bytes += moved.read + moved.written;
    }

    uint16_t offset = (uint16_t)(bearer->pc - steps->pc);
    size_t length = list(items, GFLOPS_CLUE_instructions, offset, (unsigned)count);
    length += list(items + length, GFLOPS_CLUE_loads, offset, loads);
    length += list(items + length, GFLOPS_CLUE_stores, offset, stores);
    return length + list(items + length, GFLOPS_CLUE_block_bytes, offset, bytes);
}
