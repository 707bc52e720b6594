#include "instrument/tracer/x86_64/decode/address.h"

/* Of one access. Larger ones save the processor's state, or are rows of a tile. */
#define MAX_ACCESS_BYTES 64
/* Such an access often lies in two lines. */
#define WIDE_BYTES 32

static bool is_access(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN;
}

static bool is_near(const ZydisDecodedOperand *operand)
{
    ZydisRegister base = operand->mem.base;
    return operand->mem.index == ZYDIS_REGISTER_NONE &&
           (base == ZYDIS_REGISTER_RSP || base == ZYDIS_REGISTER_RIP ||
            base == ZYDIS_REGISTER_NONE || operand->mem.segment == ZYDIS_REGISTER_FS);
}

static bool bypasses_caches(ZydisMnemonic mnemonic)
{
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_MOVNTI:
    case ZYDIS_MNEMONIC_MOVNTQ:
    case ZYDIS_MNEMONIC_MOVNTDQ:
    case ZYDIS_MNEMONIC_MOVNTPS:
    case ZYDIS_MNEMONIC_MOVNTPD:
    case ZYDIS_MNEMONIC_MOVNTSS:
    case ZYDIS_MNEMONIC_MOVNTSD:
    case ZYDIS_MNEMONIC_VMOVNTDQ:
    case ZYDIS_MNEMONIC_VMOVNTPS:
    case ZYDIS_MNEMONIC_VMOVNTPD:
    case ZYDIS_MNEMONIC_MOVDIRI:
        return true;
    default:
        return false;
    }
}

static bool defies_model(const ZydisDecodedInstruction *in)
{
    switch (in->mnemonic) {
    case ZYDIS_MNEMONIC_CLFLUSH:
    case ZYDIS_MNEMONIC_CLFLUSHOPT:
    case ZYDIS_MNEMONIC_CLWB:
    case ZYDIS_MNEMONIC_MASKMOVQ:
    case ZYDIS_MNEMONIC_MASKMOVDQU:
    case ZYDIS_MNEMONIC_VMASKMOVDQU:
    case ZYDIS_MNEMONIC_MOVDIR64B:
    case ZYDIS_MNEMONIC_XLAT:
        return true;
    default:
        return in->address_width != 64 || in->meta.category == ZYDIS_CATEGORY_AMX_TILE ||
               in->meta.category == ZYDIS_CATEGORY_IOSTRINGOP;
    }
}

gflops_reach gflops_x86_reach(const gflops_step *step, const gflops_detail *detail)
{
    if (bypasses_caches(detail->instruction.mnemonic))
        return GFLOPS_REACH_PAST_CACHES;
    gflops_reach reach = GFLOPS_REACH_NEAR;
    for (size_t i = 0; i < detail->instruction.operand_count; i++) {
        const ZydisDecodedOperand *operand = &detail->operands[i];
        if (!is_access(operand) || is_near(operand) || step->form != GFLOPS_FORM_PLAIN)
            continue;
        if (operand->mem.type != ZYDIS_MEMOP_TYPE_MEM || step->arch.uses_fs || operand->size < 8 ||
            operand->size / 8 > MAX_ACCESS_BYTES || defies_model(&detail->instruction))
            return GFLOPS_REACH_UNSEEN;
        reach = GFLOPS_REACH_PROBED;
    }
    return reach;
}

size_t gflops_x86_addresses(const gflops_detail *detail,
                            gflops_address addresses[GFLOPS_ARCH_STEP_ADDRESSES])
{
    size_t count = 0;
    for (size_t i = 0; i < detail->instruction.operand_count && count < GFLOPS_ARCH_STEP_ADDRESSES;
         i++) {
        const ZydisDecodedOperand *operand = &detail->operands[i];
        if (!is_access(operand) || is_near(operand))
            continue;
        gflops_address first = {
            .displacement = (int32_t)operand->mem.disp.value,
            .base = (int8_t)gflops_x86_general(operand->mem.base),
            .index = (int8_t)gflops_x86_general(operand->mem.index),
            .scale = operand->mem.scale,
            .bytes = (uint8_t)(operand->size / 8),
            .stores = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE,
        };
        gflops_address last = addresses[count++] = first;
        if (first.bytes >= WIDE_BYTES && count < GFLOPS_ARCH_STEP_ADDRESSES &&
            !__builtin_add_overflow(first.displacement, first.bytes - 1, &last.displacement))
            addresses[count++] = last;
    }
    return count;
}
