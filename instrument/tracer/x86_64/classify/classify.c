#include "instrument/tracer/x86_64/classify/classify.h"

#include "instrument/tracer/x86_64/classify/classify_table.h"

enum {
    MOD_REGISTER = 3,
    OPCODE_X87_F32 = 0xd9,
    OPCODE_X87_F64 = 0xdd,
};

/* Zydis leaves the vector length at 0 for SSE. With embedded rounding, which takes the place of
 * the length's bits, it rightly gives 512. */
static unsigned vector_bits(const ZydisDecodedInstruction *instruction, gflops_shape shape)
{
    if (shape == GFLOPS_SHAPE_MMX || instruction->meta.category == ZYDIS_CATEGORY_MMX)
        return 64;
    return instruction->avx.vector_length ? instruction->avx.vector_length : 128;
}

static gflops_width width_of_bits(unsigned bits)
{
    switch (bits) {
    case 64:
        return GFLOPS_WIDTH_v64;
    case 128:
        return GFLOPS_WIDTH_v128;
    case 256:
        return GFLOPS_WIDTH_v256;
    default:
        return GFLOPS_WIDTH_v512;
    }
}

static void add_term(gflops_effect *effect, gflops_operation operation, gflops_precision precision,
                     gflops_width width, unsigned count)
{
    if (count > 0)
        effect->terms[effect->term_count++] = (gflops_term){
            .kind = gflops_kind_of(operation, precision, width),
            .count = (uint8_t)count,
        };
}

/* The immediate's upper half has a bit for each element. The others enter the sum as zeros, which
 * is no work, like a lane that a mask turned off. */
static unsigned dot_products(const ZydisDecodedInstruction *instruction, gflops_precision precision)
{
    unsigned elements = precision == GFLOPS_PRECISION_f32 ? 4 : 2;
    unsigned products = 0;
    for (unsigned i = 0; i < elements; i++)
        products += instruction->raw.imm[0].value.u >> (4 + i) & 1;
    return products;
}

static void add_x87_move(gflops_effect *effect, const ZydisDecodedInstruction *instruction)
{
    bool narrow = instruction->opcode == OPCODE_X87_F32 || instruction->opcode == OPCODE_X87_F64;
    if (!narrow || instruction->raw.modrm.mod == MOD_REGISTER)
        return;
    gflops_precision input = GFLOPS_PRECISION_f80;
    if (instruction->mnemonic == ZYDIS_MNEMONIC_FLD)
        input = instruction->opcode == OPCODE_X87_F32 ? GFLOPS_PRECISION_f32 : GFLOPS_PRECISION_f64;
    add_term(effect, GFLOPS_OP_cvt, input, GFLOPS_WIDTH_scalar, 1);
}

static void add_lane(gflops_effect *effect, const ZydisDecodedInstruction *instruction,
                     const gflops_mnemonic_row *row, gflops_width width)
{
    gflops_precision precision = row->precision;
    switch ((gflops_lane_work)row->work) {
    case GFLOPS_WORK_NONE:
        break;
    case GFLOPS_WORK_ONCE:
        add_term(effect, row->operation, precision, width, 1);
        break;
    case GFLOPS_WORK_TWICE:
        add_term(effect, row->operation, precision, width, 2);
        break;
    case GFLOPS_WORK_FOUR_TIMES:
        add_term(effect, row->operation, precision, width, 4);
        break;
    case GFLOPS_WORK_EIGHT_TIMES:
        add_term(effect, row->operation, precision, width, 8);
        break;
    case GFLOPS_WORK_ADD_SUB:
        add_term(effect, GFLOPS_OP_add, precision, width, 1);
        add_term(effect, GFLOPS_OP_sub, precision, width, 1);
        break;
    case GFLOPS_WORK_DOT: {
        unsigned products = dot_products(instruction, precision);
        add_term(effect, GFLOPS_OP_mul, precision, width, products);
        add_term(effect, GFLOPS_OP_add, precision, width, products > 0 ? products - 1 : 0);
        break;
    }
    case GFLOPS_WORK_RANGE: {
        bool greater = instruction->raw.imm[0].value.u & 1;
        add_term(effect, greater ? GFLOPS_OP_max : GFLOPS_OP_min, precision, width, 1);
        break;
    }
    case GFLOPS_WORK_COMPLEX_MUL:
    case GFLOPS_WORK_COMPLEX_FMA:
        add_term(effect, GFLOPS_OP_mul, precision, width, 4);
        add_term(effect, GFLOPS_OP_add, precision, width,
                 row->work == GFLOPS_WORK_COMPLEX_FMA ? 3 : 1);
        add_term(effect, GFLOPS_OP_sub, precision, width, 1);
        break;
    case GFLOPS_WORK_X87_MOVE:
        add_x87_move(effect, instruction);
        break;
    }
}

static void scale_by_tiles(gflops_effect *effect, const ZydisDecodedInstruction *instruction)
{
    effect->scaling = GFLOPS_SCALING_TILES;
    effect->tiles[0] = instruction->raw.modrm.reg;
    effect->tiles[1] = instruction->raw.modrm.rm;
}

static void scale_by_lanes(gflops_effect *effect, const ZydisDecodedInstruction *instruction)
{
    if (instruction->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX && instruction->raw.evex.aaa) {
        effect->scaling = GFLOPS_SCALING_MASK;
        effect->mask = instruction->raw.evex.aaa;
        return;
    }
    for (unsigned i = 0; i < effect->term_count; i++)
        effect->terms[i].count *= effect->lanes;
}

/* CMPSD is also the name of the comparison of strings of doublewords. */
static bool compares_strings(const ZydisDecodedInstruction *instruction)
{
    return instruction->meta.category == ZYDIS_CATEGORY_STRINGOP;
}

bool gflops_x86_classify(const ZydisDecodedInstruction *instruction, gflops_effect *effect)
{
    const gflops_mnemonic_row *row = &gflops_x86_mnemonics[instruction->mnemonic];
    if (row->work == GFLOPS_WORK_NONE || compares_strings(instruction))
        return false;

    *effect = (gflops_effect){.scaling = GFLOPS_SCALING_FIXED, .lanes = 1};
    if (row->shape == GFLOPS_SHAPE_TILE) {
        add_lane(effect, instruction, row, GFLOPS_WIDTH_tile);
        scale_by_tiles(effect, instruction);
        return true;
    }

    gflops_width width = GFLOPS_WIDTH_scalar;
    if (row->shape != GFLOPS_SHAPE_SCALAR) {
        unsigned bits = vector_bits(instruction, row->shape);
        width = width_of_bits(bits);
        effect->lanes = (uint8_t)(bits / row->lane_bits);
    }
    add_lane(effect, instruction, row, width);
    scale_by_lanes(effect, instruction);
    return effect->term_count > 0;
}
