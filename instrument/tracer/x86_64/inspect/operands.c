#include "instrument/tracer/x86_64/inspect/operands.h"

#include "instrument/tracer/x86_64/inspect/flow.h"

#define KEPT_BITS 13

static struct kept_summary {
    uint8_t bytes[16];
    gflops_operand_summary operands;
} kept[1 << KEPT_BITS];

const gflops_operand_summary *gflops_operands_of(const gflops_step *step)
{
    struct kept_summary *entry = &kept[step->pc * 0x9e3779b97f4a7c15 >> (64 - KEPT_BITS)];
    gflops_operand_summary *operands = &entry->operands;
    if (operands->flow.pc == step->pc && gflops_x86_same_bytes(entry->bytes, step->bytes))
        return operands;

    gflops_detail detail;
    gflops_x86_detail(step, &detail);
    __builtin_memcpy(entry->bytes, step->bytes, sizeof entry->bytes);
    gflops_flow_describe(&operands->flow, step, &detail);
    operands->moved = gflops_x86_bytes_moved(&detail);
    operands->address_count = (uint8_t)gflops_x86_addresses(&detail, operands->addresses);
    return operands;
}
