#include "instrument/tracer/block/operands.h"

static struct kept_summary {
    uint8_t bytes[GFLOPS_ARCH_COPIED_BYTES];
    gflops_operand_summary operands;
} kept[1 << GFLOPS_ARCH_KEPT_BITS];

const gflops_operand_summary *gflops_operands_of(const gflops_step *step)
{
    struct kept_summary *entry =
        &kept[step->pc * 0x9e3779b97f4a7c15 >> (64 - GFLOPS_ARCH_KEPT_BITS)];
    if (entry->operands.flows->pc != step->pc ||
        !gflops_arch_same_bytes(entry->bytes, step->bytes)) {
        __builtin_memcpy(entry->bytes, step->bytes, sizeof entry->bytes);
        gflops_backend_summarize(&entry->operands, step);
    }
    return &entry->operands;
}
