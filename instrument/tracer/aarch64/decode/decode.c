/* Finds a word's row in the tables, and reads the fields that the row names. */
#include "instrument/tracer/aarch64/decode/row.h"

#define ZERO_REGISTER 31
#define PAGE_BITS 12

static bool is_sve(uint32_t word)
{
    return gflops_a64_field(word, 25, 4) == 2;
}

/* With its scalar forms, and cryptography. */
static bool is_neon(uint32_t word)
{
    return gflops_a64_field(word, 25, 3) == 7 && (word & 0x50000000) != 0x10000000;
}

static const gflops_a64_row *table_of(uint32_t word)
{
    static const gflops_a64_row *const sve[8] = {
        gflops_a64_sve_integer_rows, gflops_a64_sve_predicate_rows, gflops_a64_sve2_integer_rows,
        gflops_a64_sve_float_rows,   gflops_a64_sve_memory_rows,    gflops_a64_sve_memory_rows,
        gflops_a64_sve_memory_rows,  gflops_a64_sve_memory_rows,
    };
    switch (gflops_a64_field(word, 25, 4)) {
    case 0x2:
        return word >> 24 == 5 ? gflops_a64_sve_permute_rows : sve[word >> 29];
    case 0x8:
    case 0x9:
        return gflops_a64_immediate_rows;
    case 0x5:
    case 0xd:
        return gflops_a64_register_rows;
    case 0x4:
    case 0x6:
    case 0xc:
    case 0xe:
        return gflops_a64_memory_rows;
    case 0x7:
    case 0xf:
        return !is_neon(word)                  ? gflops_a64_float_rows
               : gflops_a64_field(word, 24, 1) ? gflops_a64_neon_indexed_rows
               : gflops_a64_field(word, 21, 1) ? gflops_a64_neon_rows
                                               : gflops_a64_neon_extra_rows;
    default:
        return gflops_a64_control_rows;
    }
}

/* Of the registers that it computes in; 0 for a scalar. */
static unsigned vector_bytes_of(uint32_t word, unsigned sve_bytes)
{
    if (is_sve(word))
        return sve_bytes;
    return is_neon(word) && !gflops_a64_field(word, 28, 1) ? 8U << gflops_a64_field(word, 30, 1)
                                                           : 0;
}

static unsigned size_bit_of(uint32_t word)
{
    unsigned bytes = vector_bytes_of(word, 16);
    unsigned first = bytes == 8 ? 0 : bytes == 0 && is_neon(word) ? 8 : 4;
    return 1U << (first + gflops_a64_field(word, 22, 2));
}

/* Whether any of eight characters is the same in both. */
static bool share_character(const char *text, uint64_t other)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t difference;
    __builtin_memcpy(&difference, text, sizeof difference);
    difference ^= other;
    return (difference - ones) & ~difference & ones << 7;
}

/* A row matches if it has no digit in common with the word's complement. */
static const gflops_a64_row *row_of(uint32_t word)
{
    uint64_t complement[4];
    for (unsigned i = 0; i < 4; i++) {
        /* The product has the byte's bits at the tops of its bytes, the highest one first. */
        uint64_t byte = gflops_a64_field(~word, 24 - 8 * i, 8);
        complement[i] = (byte * 0x8040201008040201 >> 7 & 0x0101010101010101) | 0x3030303030303030;
    }
    unsigned size = size_bit_of(word);
    const gflops_a64_row *row = table_of(word);
    while (share_character(row->bits, complement[0]) ||
           share_character(row->bits + 16, complement[2]) ||
           share_character(row->bits + 8, complement[1]) ||
           share_character(row->bits + 24, complement[3]) || (row->sizes && !(row->sizes & size)))
        row++;
    return row;
}

int32_t gflops_a64_lettered(const gflops_a64_row *row, uint32_t word, char letter)
{
    uint32_t value = 0;
    unsigned count = 0;
    for (unsigned at = 0; at < 32; at += 8) {
        if (!share_character(row->bits + at, UINT64_C(0x0101010101010101) * (uint8_t)letter))
            continue;
        for (unsigned i = at; i < at + 8; i++)
            if (row->bits[i] == letter) {
                value = value << 1 | (word >> (31 - i) & 1);
                count++;
            }
    }
    return letter == 'i' && count ? gflops_a64_signed_field(value, 0, count) : (int32_t)value;
}

/* Adds the register whose field begins at this bit, if any does. False if it is not allowed. */
static bool add_register(gflops_a64_instruction *in, const gflops_a64_row *row, unsigned low)
{
    gflops_encoding *encoding = &in->encoding;
    gflops_a64_vectors *vectors = &in->vectors;
    uint32_t word = encoding->word;
    char letter = gflops_a64_letter(row, low);
    unsigned bits = 5;
    while (bits > 3 && gflops_a64_letter(row, low + bits - 1) != letter)
        bits--;
    /* A field of 3 or 4 bits leaves the others to an element's index. */
    if (letter == 'm' && gflops_a64_field(word, 22, 2) < (in->is_sve ? 3U : 2U))
        bits--;
    unsigned number = gflops_a64_field(word, low, bits);
    uint32_t bit = 1U << number, unless_zero = number == ZERO_REGISTER ? 0 : bit;

    switch (letter) {
    case 'r':
    case 'x':
        encoding->reads |= unless_zero;
        return letter == 'x' || unless_zero;
    case 'Y':
        encoding->reads |= unless_zero;
        __attribute__((fallthrough));
    case 'X':
        encoding->writes |= unless_zero;
        break;
    case 's':
        encoding->reads |= bit;
        break;
    case 'S':
        encoding->writes |= bit;
        break;
    case 'P':
        encoding->predicates_written = (uint16_t)bit;
        break;
    case 'w':
        vectors->reads |=
            gflops_a64_list(number, in->is_sve ? 2 : 1U + gflops_a64_field(word, 13, 2));
        break;
    case 'N':
        vectors->reads |= vector_bytes_of(word, 0) == 16 ? bit : 0;
        vectors->writes |= bit;
        break;
    case 'A':
    case 'a':
        vectors->addend = (int8_t)number;
        __attribute__((fallthrough));
    case 'U':
    case 'm':
    case 'v':
    case 'V':
        vectors->reads |= letter == 'V' ? 0 : bit;
        vectors->writes |= letter <= 'Z' ? bit : 0;
        break;
    default:
        break;
    }
    return true;
}

static uintptr_t target_of(const gflops_a64_row *row, uint32_t word, uintptr_t pc)
{
    intptr_t offset = (intptr_t)gflops_a64_lettered(row, word, 'i') * 4;
    if (row->role != GFLOPS_ROLE_ADDRESS)
        return pc + (uintptr_t)offset;
    offset += gflops_a64_field(word, 29, 2);
    return word >> 31 ? ((pc >> PAGE_BITS) + (uintptr_t)offset) << PAGE_BITS
                      : pc + (uintptr_t)offset;
}

static bool has_target(const gflops_a64_row *row)
{
    return row->form == GFLOPS_FORM_BRANCH || row->form == GFLOPS_FORM_CALL ||
           row->form == GFLOPS_FORM_JUMP || row->role == GFLOPS_ROLE_ADDRESS ||
           row->role == GFLOPS_ROLE_LITERAL;
}

/* mov to sp, but not the one from x29 that ends a function. From gcc 14 on, the unwinder goes to an
 * exception's handler by add sp, sp, x5 and a br. */
static bool loads_sp(uint32_t word)
{
    unsigned source = gflops_a64_field(word, 5, 5);
    return word == 0x8b2563ff || ((word & 0xfffffc1f) == 0x9100001f &&
                                  source != GFLOPS_FRAME_POINTER && source != GFLOPS_SP);
}

/* An orr copies if both its sources are the same. */
static uint16_t copied_bytes(const gflops_a64_instruction *in, unsigned vector_bytes)
{
    static const uint8_t by_ftype[] = {4, 8, 0, 2};
    if (in->vectors.reads & (in->vectors.reads - 1))
        return 0;
    return (uint16_t)(vector_bytes ?: by_ftype[gflops_a64_field(in->encoding.word, 22, 2)]);
}

static void classify(gflops_a64_instruction *in, const gflops_a64_row *row, unsigned vector_bytes)
{
    uint32_t word = in->encoding.word;
    int predicate = gflops_a64_letter(row, 10) == 'g' ? (int)gflops_a64_field(word, 10, 3) : -1;
    unsigned lane_bytes =
        gflops_a64_classify(&in->effect, &row->work, word, vector_bytes, predicate);
    in->computes = lane_bytes > 0;
    if (in->computes && predicate >= 0) {
        in->encoding.predicate = (uint8_t)predicate;
        in->encoding.element_size = (uint8_t)__builtin_ctz(lane_bytes);
    }
}

static bool describe(gflops_a64_instruction *in, const gflops_a64_row *row, uintptr_t pc,
                     unsigned sve_bytes)
{
    uint32_t word = in->encoding.word;
    in->is_sve = is_sve(word);
    /* Without SVE it traps, and so would the code that counts it. */
    if (row->form == GFLOPS_FORM_FOREIGN ||
        (in->is_sve && !sve_bytes && (row->work.count || row->memory.mode)))
        return false;

    in->form = row->form;
    in->ends_code = row->ends_code;
    in->loads_sp = loads_sp(word);
    in->encoding.role = row->role;
    in->encoding.reads = row->reads;
    in->encoding.writes = row->writes;
    if (row->form == GFLOPS_FORM_CALL || row->form == GFLOPS_FORM_INDIRECT_CALL)
        in->encoding.writes |= 1U << GFLOPS_LINK_REGISTER;
    if (has_target(row))
        in->target = target_of(row, word, pc);
    if (!add_register(in, row, 0) || !add_register(in, row, 5) || !add_register(in, row, 10) ||
        !add_register(in, row, 16))
        return false;

    if (row->copies)
        in->vectors.copied_bytes = copied_bytes(in, vector_bytes_of(word, sve_bytes));
    if (row->work.count)
        classify(in, row, vector_bytes_of(word, sve_bytes));
    return !row->memory.mode || gflops_a64_decode_access(in, row, sve_bytes);
}

void gflops_a64_decode(gflops_a64_instruction *instruction, uint32_t word, uintptr_t pc,
                       unsigned vector_bytes)
{
    const gflops_a64_instruction foreign = {
        .encoding.word = word,
        .form = GFLOPS_FORM_FOREIGN,
        .access.address = {.base = GFLOPS_A64_NO_REGISTER, .index = GFLOPS_A64_NO_REGISTER},
        .access.increment_register = GFLOPS_A64_NO_REGISTER,
        .vectors.addend = GFLOPS_A64_NO_REGISTER,
    };
    *instruction = foreign;
    if (!describe(instruction, row_of(word), pc, vector_bytes))
        *instruction = foreign;
}
