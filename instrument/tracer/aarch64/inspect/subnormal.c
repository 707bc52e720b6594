/* What block/subnormal.c needs of the CPU. */
#include "instrument/tracer/aarch64/cpu/registers.h"
#include "instrument/tracer/core/backend.h"

/* In FPCR. Under the alternate handling, flushing to zero concerns only results. */
#define FLUSH_INPUTS 0x1
#define ALTERNATE_HANDLING 0x2
#define FLUSH_TO_ZERO 0x1000000
/* In FPSR. */
#define UNDERFLOW 0x8

/* No flag tells of a subnormal operand that is not flushed, or of an exact result. So only the
 * modes can rule them out. */
gflops_candidates gflops_backend_subnormal_candidates(void)
{
    uint64_t modes = gflops_registers_fpcr();
    bool flushes = modes & FLUSH_TO_ZERO;
    return (gflops_candidates){
        .operands = !(modes & FLUSH_INPUTS) && (!flushes || (modes & ALTERNATE_HANDLING)),
        .results = !flushes,
        .flagged = !flushes && (gflops_registers_fpsr() & UNDERFLOW),
    };
}

const uint8_t *gflops_backend_stack_register(unsigned depth)
{
    (void)depth;
    return NULL;
}
