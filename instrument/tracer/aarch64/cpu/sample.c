/* What a time sample reads from the registers. */
#include "instrument/tracer/aarch64/decode/decode.h"
#include "instrument/tracer/sampler/timer.h"

/* An access that is the first of a pass over a page ends this near to its start. */
#define NEAR_PAGE_START 128

void gflops_backend_dwarf_registers(const gflops_registers *registers, uint64_t *dwarf)
{
    memcpy(dwarf, registers->general, sizeof registers->general);
}

/* A fault leaves no trace in the registers. Most are of passes over fresh memory, and the pc then
 * stands at the access that enters a page. */
bool gflops_backend_after_fault(const gflops_registers *registers)
{
    gflops_a64_instruction in;
    gflops_a64_decode(&in, *(const uint32_t *)registers->pc, registers->pc,
                      gflops_arch_vector_bytes);
    const gflops_address *at = &in.access.address;
    if (gflops_a64_reach(&in) != GFLOPS_REACH_PROBED || at->base < 0)
        return false;
    uintptr_t last = registers->general[at->base] + (uintptr_t)at->displacement + at->bytes - 1 +
                     (at->index < 0 ? 0 : registers->general[at->index] * at->scale);
    return last % gflops_page_size < NEAR_PAGE_START;
}

bool gflops_backend_after_syscall(const gflops_registers *registers)
{
    return registers->call == GFLOPS_AFTER_SYSCALL;
}
