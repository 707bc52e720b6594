#include "instrument/tracer/aarch64/inspect/sum.h"

#define FIELD(low, bits) gflops_a64_field(word, low, bits)
#define IS(mask, bits) ((word & (mask)) == (bits))
#define ALL_ELEMENTS 31

static void set_constant(gflops_sum *sum, gflops_sum_kind kind, int64_t constant)
{
    sum->kind = kind;
    sum->right = GFLOPS_OPERAND_CONSTANT;
    sum->constant = constant;
}

/* Each of these leaves the kind unknown for an instruction that is not its own. */

static void find_addition(gflops_sum *sum, uint32_t word)
{
    gflops_sum_kind kind = FIELD(30, 1) ? GFLOPS_SUM_SUBTRACT : GFLOPS_SUM_ADD;
    if (IS(0x1f800000, 0x11000000)) { /* of an immediate */
        int64_t immediate = FIELD(10, 12) << 12 * FIELD(22, 1);
        sum->left = (uint8_t)FIELD(5, 5);
        set_constant(sum, GFLOPS_SUM_ADD, kind == GFLOPS_SUM_ADD ? immediate : -immediate);
    } else if (IS(0x1fe00000, 0x0b000000)) { /* of a register that is shifted to the left */
        sum->kind = kind;
        sum->shift = (uint8_t)FIELD(10, 6);
    } else if (IS(0x1fe04000, 0x0b204000)) { /* of an extended register of 32 or 64 bits */
        sum->kind = kind;
        sum->left = (uint8_t)FIELD(5, 5);
        sum->shift = (uint8_t)FIELD(10, 3);
        sum->right_width = FIELD(13, 1)   ? GFLOPS_INDEX_64
                           : FIELD(15, 1) ? GFLOPS_INDEX_SIGNED_32
                                          : GFLOPS_INDEX_UNSIGNED_32;
    }
}

static void find_product(gflops_sum *sum, uint32_t word)
{
    bool is_long = IS(0xff600000, 0x9b200000); /* smaddl, umaddl and their like */
    if (!is_long && !IS(0x7fe00000, 0x1b000000))
        return;
    sum->kind = FIELD(15, 1) ? GFLOPS_SUM_SUBTRACT_PRODUCT : GFLOPS_SUM_ADD_PRODUCT;
    sum->addend = gflops_a64_register_or_zero(word, 10);
    if (is_long)
        sum->left_width = sum->right_width =
            FIELD(23, 1) ? GFLOPS_INDEX_UNSIGNED_32 : GFLOPS_INDEX_SIGNED_32;
}

/* lsl, sxtw, and sbfiz and ubfiz of 32 bits, are all forms of the bitfield moves. */
static void find_shift(gflops_sum *sum, uint32_t word)
{
    unsigned bits = sum->is_wide ? 64 : 32, top = FIELD(10, 6), shift = -FIELD(16, 6) % bits;
    if (!IS(0x3f800000, 0x13000000) || (top != 31 && top + shift != bits - 1) ||
        top + shift >= bits)
        return;
    sum->kind = GFLOPS_SUM_COPY;
    sum->right = sum->left;
    sum->shift = (uint8_t)shift;
    if (top == 31)
        sum->right_width = FIELD(30, 1) ? GFLOPS_INDEX_UNSIGNED_32 : GFLOPS_INDEX_SIGNED_32;
}

static void find_move(gflops_sum *sum, uint32_t word)
{
    uint64_t immediate = (uint64_t)FIELD(5, 16) << 16 * FIELD(21, 2);
    if (IS(0x7fe0ffe0, 0x2a0003e0)) /* mov */
        sum->kind = GFLOPS_SUM_COPY;
    else if (IS(0x3f800000, 0x12800000)) /* movz and movn */
        set_constant(sum, GFLOPS_SUM_COPY, (int64_t)(FIELD(30, 1) ? immediate : ~immediate));
}

static void find_vector_length(gflops_sum *sum, uint32_t word, int64_t vector_bytes)
{
    int64_t multiple = gflops_a64_signed_field(word, 5, 6) * vector_bytes;
    int64_t elements = (vector_bytes >> FIELD(22, 2)) * (FIELD(16, 4) + 1);
    sum->is_wide = true;
    if (IS(0xffa0f800, 0x04205000)) { /* addvl and addpl */
        sum->left = (uint8_t)FIELD(16, 5);
        set_constant(sum, GFLOPS_SUM_ADD, FIELD(22, 1) ? multiple / 8 : multiple);
    } else if (IS(0xfffff800, 0x04bf5000)) { /* rdvl */
        set_constant(sum, GFLOPS_SUM_COPY, multiple);
    } else if (IS(0xff30fc00, 0x0420e000) && FIELD(5, 5) == ALL_ELEMENTS) { /* cntd */
        set_constant(sum, GFLOPS_SUM_COPY, elements);
    } else if (IS(0xff30f800, 0x0430e000) && FIELD(5, 5) == ALL_ELEMENTS) { /* incd and decd */
        sum->left = sum->to;
        set_constant(sum, GFLOPS_SUM_ADD, FIELD(10, 1) ? -elements : elements);
    }
}

gflops_sum gflops_a64_sum(const gflops_a64_instruction *instruction, unsigned vector_bytes)
{
    uint32_t word = instruction->encoding.word;
    if (instruction->encoding.writes != 1U << FIELD(0, 5))
        return (gflops_sum){0};
    gflops_sum sum = {
        .to = (uint8_t)FIELD(0, 5),
        .left = gflops_a64_register_or_zero(word, 5),
        .right = gflops_a64_register_or_zero(word, 16),
        .is_wide = FIELD(31, 1),
    };
    if (instruction->encoding.role == GFLOPS_ROLE_ADDRESS) {
        sum.is_wide = true;
        set_constant(&sum, GFLOPS_SUM_COPY, (int64_t)instruction->target);
    } else if (instruction->is_sve) {
        find_vector_length(&sum, word, vector_bytes);
    } else {
        find_addition(&sum, word);
        find_product(&sum, word);
        find_shift(&sum, word);
        find_move(&sum, word);
    }
    return sum;
}
