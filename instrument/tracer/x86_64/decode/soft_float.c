#include "instrument/tracer/x86_64/decode/soft_float.h"

#include "instrument/tracer/block/soft_float.h"

bool gflops_x86_suggests_routine(const ZydisDecodedInstruction *in)
{
    bool extended = in->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX ? !in->raw.vex.R : in->raw.rex.R;
    bool in_registers = in->raw.modrm.mod == 3;
    bool on_stack = in->raw.modrm.rm == GFLOPS_RSP
                        ? in->raw.sib.base == GFLOPS_RSP
                        : in->raw.modrm.rm == GFLOPS_RBP && in->raw.modrm.mod != 0;
    switch (in->mnemonic) {
    case ZYDIS_MNEMONIC_MOVAPS:
    case ZYDIS_MNEMONIC_VMOVAPS:
    case ZYDIS_MNEMONIC_MOVDQA:
    case ZYDIS_MNEMONIC_VMOVDQA:
        return in->raw.modrm.reg == 0 && !extended && !in_registers && on_stack;
    case ZYDIS_MNEMONIC_MOVD:
    case ZYDIS_MNEMONIC_VMOVD:
    case ZYDIS_MNEMONIC_MOVQ:
    case ZYDIS_MNEMONIC_VMOVQ:
    case ZYDIS_MNEMONIC_PINSRW:
    case ZYDIS_MNEMONIC_VPINSRW:
        return in->raw.modrm.reg == 0 && !extended && (in_registers || on_stack);
    case ZYDIS_MNEMONIC_PEXTRW:
    case ZYDIS_MNEMONIC_VPEXTRW:
        return in_registers;
    case ZYDIS_MNEMONIC_BSR:
    case ZYDIS_MNEMONIC_LZCNT:
        return true;
    default:
        return false;
    }
}

bool gflops_backend_suggests_routine(const gflops_step *step)
{
    return step->arch.suggests_routine;
}

uint64_t gflops_backend_constant(const gflops_step *step)
{
    uint64_t constant = 0;
    if (step->arch.immediate_size == sizeof constant)
        memcpy(&constant, step->bytes + step->length - sizeof constant, sizeof constant);
    return constant;
}

/* libgcc's routines leave it to __sfp_handle_exceptions to raise their exceptions, and that divides
 * floats to do so. It tests the bits of dil in rising order, with nothing between but the few
 * instructions for each. */
#define HANDLER_BYTES 160

static bool tests_dil(const uint8_t *bytes, unsigned bit)
{
    return bytes[0] == 0x40 && bytes[1] == 0xf6 && bytes[2] == 0xc7 && bytes[3] == bit;
}

static bool handler_contains(uintptr_t start, uintptr_t pc, const gflops_mapping *source)
{
    const unsigned last_tested = 0x10;
    unsigned bit = 1;
    bool contains = false;
    uint8_t copy[GFLOPS_STEP_COPY_BYTES] = {0};
    gflops_step step = {.pc = start};
    while (step.form <= GFLOPS_FORM_BRANCH && gflops_step_end(&step) < source->end &&
           step.pc - start < HANDLER_BYTES) {
        gflops_backend_decode_step(&step, gflops_step_end(&step), copy, source);
        contains |= step.pc == pc;
        bit <<= tests_dil(copy, bit);
    }
    return contains && bit > last_tested;
}

/* LLVM's routines have the x87 divide instead, and pop the quotient at once. */
static bool discards_quotient(const gflops_step *step, const gflops_mapping *source)
{
    static const uint8_t pop[] = {0xdd, 0xd8}, divide_by_float[] = {0xd8, 0x74, 0x24};
    return gflops_step_end(step) + sizeof pop <= source->end &&
           memcmp(step->bytes, divide_by_float, sizeof divide_by_float) == 0 &&
           memcmp((const void *)gflops_step_end(step), pop, sizeof pop) == 0;
}

bool gflops_backend_only_raises_exception(const gflops_step *step, const gflops_mapping *source)
{
    if (step->effect.terms->kind !=
        gflops_kind_of(GFLOPS_OP_div, GFLOPS_PRECISION_f32, GFLOPS_WIDTH_scalar))
        return discards_quotient(step, source);
    for (uintptr_t at = step->pc - 4; at >= source->start && step->pc - at < HANDLER_BYTES; at--)
        if (tests_dil((const uint8_t *)at, 1))
            return handler_contains(at, step->pc, source);
    return false;
}
