#include "instrument/tracer/x86_64/inspect/loop.h"

/* With 2^43 iterations left before a counter overflows. */
#define MAX_STEP (1 << 20)

/* The constant that the instruction adds to its first operand, or 0. */
static int64_t constant_added(const gflops_detail *detail)
{
    const ZydisDecodedOperand *to = &detail->operands[0], *from = &detail->operands[1];
    if (detail->instruction.operand_count == 0 || to->type != ZYDIS_OPERAND_TYPE_REGISTER ||
        to->size < 32)
        return 0;
    bool immediate = from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    switch (detail->instruction.mnemonic) {
    case ZYDIS_MNEMONIC_INC:
        return 1;
    case ZYDIS_MNEMONIC_DEC:
        return -1;
    case ZYDIS_MNEMONIC_ADD:
        return immediate ? from->imm.value.s : 0;
    case ZYDIS_MNEMONIC_SUB:
        return immediate ? -from->imm.value.s : 0;
    case ZYDIS_MNEMONIC_LEA:
        return detail->instruction.address_width == 64 && from->mem.index == ZYDIS_REGISTER_NONE &&
                       gflops_x86_general(from->mem.base) == gflops_x86_general(to->reg.value)
                   ? from->mem.disp.value
                   : 0;
    default:
        return 0;
    }
}

static bool writes_flags(const ZydisDecodedInstruction *in)
{
    const ZydisAccessedFlags *flags = in->cpu_flags;
    return flags && (flags->modified | flags->set_0 | flags->set_1 | flags->undefined);
}

/* A 32-bit register that merely comes along could wrap unseen. If the branch depends on it alone,
 * and its step divides 2^32, the loop ends before it does, or never. */
static bool cannot_wrap(const gflops_loop *loop, const gflops_step *test, const gflops_step *branch,
                        unsigned written)
{
    int32_t step = loop->step < 0 ? -loop->step : loop->step;
    if (!test || !test->arch.frees_flags || test->computes || (step & (step - 1)))
        return false;
    gflops_detail detail, branching;
    gflops_x86_detail(test, &detail);
    gflops_x86_detail(branch, &branching);
    const ZydisAccessedFlags *set = detail.instruction.cpu_flags;
    return (gflops_x86_registers_used(&detail) & written) == 1U << loop->reg &&
           detail.instruction.operand_width == 32 &&
           !(branching.instruction.cpu_flags->tested & ~(set->modified | set->set_0));
}

gflops_loop gflops_x86_find_loop(const gflops_step *steps, size_t count)
{
    gflops_loop candidates[16] = {0};
    unsigned written = 0, rewritten = 1U << GFLOPS_RSP;
    const gflops_step *test = NULL;
    for (const gflops_step *step = steps; step < steps + count; step++) {
        gflops_detail detail;
        gflops_x86_detail(step, &detail);
        unsigned writes = gflops_x86_registers_written(&detail);
        if (detail.instruction.meta.category == ZYDIS_CATEGORY_INTERRUPT)
            return (gflops_loop){0};
        rewritten |= writes & written;
        written |= writes;
        if (writes_flags(&detail.instruction))
            test = step;

        int64_t added = constant_added(&detail);
        int reg = added ? gflops_x86_general(detail.operands[0].reg.value) : -1;
        if (reg >= 0 && added <= MAX_STEP && added >= -MAX_STEP)
            candidates[reg] = (gflops_loop){(int32_t)added, (uint16_t)(step->pc - steps->pc),
                                            (uint8_t)reg, (uint8_t)detail.operands[0].size};
    }

    for (const gflops_loop *loop = candidates; loop < candidates + 16; loop++)
        if (loop->step && !(rewritten & 1U << loop->reg) &&
            (loop->bits == 64 || cannot_wrap(loop, test, &steps[count - 1], written)))
            return *loop;
    return (gflops_loop){0};
}
