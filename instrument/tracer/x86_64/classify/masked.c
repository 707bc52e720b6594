#include "instrument/tracer/x86_64/classify/masked.h"

#include "instrument/tracer/x86_64/classify/classify.h"

/* Its operand has the size of one element, and the wider of its vectors tells how many. */
unsigned gflops_x86_gathered(const ZydisDecodedInstruction *in, const ZydisDecodedOperand *memory)
{
    unsigned index_bits = in->opcode & 1 ? 64 : 32;
    return in->avx.vector_length / (memory->size > index_bits ? memory->size : index_bits);
}

/* An element that is masked off is not accessed in the classes that suppress its faults. */
static bool skips_elements(ZydisExceptionClass class)
{
    switch (class) {
    case ZYDIS_EXCEPTION_CLASS_E1:
    case ZYDIS_EXCEPTION_CLASS_E2:
    case ZYDIS_EXCEPTION_CLASS_E3:
    case ZYDIS_EXCEPTION_CLASS_E4:
    case ZYDIS_EXCEPTION_CLASS_E5:
    case ZYDIS_EXCEPTION_CLASS_E6:
    case ZYDIS_EXCEPTION_CLASS_E10:
    case ZYDIS_EXCEPTION_CLASS_E11:
    case ZYDIS_EXCEPTION_CLASS_E12:
        return true;
    default:
        return false;
    }
}

/* Whether an element goes into several lanes, or into another than its own. Zydis has these in the
 * classes above. */
static bool shares_elements(const ZydisDecodedInstruction *in)
{
    switch (in->mnemonic) {
    case ZYDIS_MNEMONIC_VDBPSADBW:
    case ZYDIS_MNEMONIC_VCVTNE2PS2BF16:
    case ZYDIS_MNEMONIC_VGF2P8AFFINEQB:
    case ZYDIS_MNEMONIC_VGF2P8AFFINEINVQB:
        return true;
    default:
        return in->avx.broadcast.mode != ZYDIS_BROADCAST_MODE_INVALID ||
               in->meta.category == ZYDIS_CATEGORY_AVX512_4FMAPS ||
               in->meta.category == ZYDIS_CATEGORY_AVX512_4VNNIW;
    }
}

/* A lane of a dot product or of a complex number is several elements. */
static unsigned lanes_of(const ZydisDecodedInstruction *in, const ZydisDecodedOperand *memory)
{
    gflops_effect effect;
    if (gflops_x86_classify(in, &effect))
        return effect.lanes;
    if (memory->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
        return gflops_x86_gathered(in, memory);
    return memory->element_count;
}

static gflops_mask opmask_of(const ZydisDecodedInstruction *in, const ZydisDecodedOperand *memory)
{
    if (!in->raw.evex.aaa || shares_elements(in) || !skips_elements(in->meta.exception_class))
        return (gflops_mask){0};
    return (gflops_mask){GFLOPS_MASK_BITS, in->raw.evex.aaa, (uint8_t)lanes_of(in, memory)};
}

static gflops_mask signs_of(const ZydisDecodedInstruction *in, unsigned element_bits,
                            unsigned lanes)
{
    return (gflops_mask){element_bits == 32 ? GFLOPS_MASK_SIGNS_32 : GFLOPS_MASK_SIGNS_64,
                         ~in->raw.vex.vvvv & 0xf, (uint8_t)lanes};
}

gflops_mask gflops_x86_mask_of(const ZydisDecodedInstruction *in,
                               const ZydisDecodedOperand *operands)
{
    const ZydisDecodedOperand *memory = operands, *end = operands + in->operand_count;
    while (memory < end && memory->type != ZYDIS_OPERAND_TYPE_MEMORY)
        memory++;
    if (memory == end)
        return (gflops_mask){0};
    if (in->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX)
        return opmask_of(in, memory);
    if (memory->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
        return signs_of(in, memory->size, gflops_x86_gathered(in, memory));

    switch (in->mnemonic) {
    case ZYDIS_MNEMONIC_VMASKMOVPS:
    case ZYDIS_MNEMONIC_VPMASKMOVD:
        return signs_of(in, 32, memory->size / 32);
    case ZYDIS_MNEMONIC_VMASKMOVPD:
    case ZYDIS_MNEMONIC_VPMASKMOVQ:
        return signs_of(in, 64, memory->size / 64);
    case ZYDIS_MNEMONIC_MASKMOVDQU:
    case ZYDIS_MNEMONIC_VMASKMOVDQU:
        return (gflops_mask){GFLOPS_MASK_SIGNS_8,
                             (uint8_t)(operands[1].reg.value - ZYDIS_REGISTER_XMM0), 16};
    case ZYDIS_MNEMONIC_MASKMOVQ:
        return (gflops_mask){GFLOPS_MASK_MMX_SIGNS, in->raw.modrm.rm, 8};
    case ZYDIS_MNEMONIC_TILELOADD:
    case ZYDIS_MNEMONIC_TILELOADDT1:
    case ZYDIS_MNEMONIC_TILESTORED:
        return (gflops_mask){GFLOPS_MASK_TILE, in->raw.modrm.reg, 1};
    default:
        return (gflops_mask){0};
    }
}
