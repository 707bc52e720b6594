/* The encodings of the instructions that the translator makes itself. None of them changes the
 * flags. Registers have 64 bits, and offsets count bytes. */
#ifndef GFLOPS_TRACER_AARCH64_TRANSLATE_A64_H
#define GFLOPS_TRACER_AARCH64_TRANSLATE_A64_H

#include <stdbool.h>
#include <stdint.h>

/* The scratch registers, and the zero register. */
enum {
    X14 = 14,
    X15,
    X16,
    X17,
    XZR = 31,
};

/* For a64_operate. */
#define A64_ADD 0x8b000000
#define A64_SUB 0xcb000000
#define A64_ORR 0xaa000000
#define A64_ORN 0xaa200000
#define A64_EOR 0xca000000
#define A64_MUL 0x9b007c00
#define A64_CRC32CW 0x1ac05800

/* For a64_access. The two highest bits are the logarithm of the size. */
#define A64_STRB 0x39000000
#define A64_LDRB 0x39400000
#define A64_LDRH 0x79400000
#define A64_STR_W 0xb9000000
#define A64_LDR_W 0xb9400000
#define A64_STR 0xf9000000
#define A64_LDR 0xf9400000

/* For a64_pair. */
#define A64_STP 0xa9000000
#define A64_LDP 0xa9400000

/* For a64_add_extended. */
#define A64_UXTB 0
#define A64_UXTW 2
#define A64_UXTX 3
#define A64_SXTW 6

/* These take their distance from a64_with_distance, and the last three a register. */
#define A64_B 0x14000000
#define A64_BL 0x94000000
#define A64_CBZ 0xb4000000
#define A64_CBNZ 0xb5000000
#define A64_LDR_LITERAL 0x58000000

#define A64_NOP 0xd503201f

#define A64_B_REACH (INT64_C(1) << 27)
#define A64_ADRP_REACH (INT64_C(1) << 32)
#define A64_ADRP_PAGE 4096

static inline uint32_t a64_operate(uint32_t operation, unsigned to, unsigned left, unsigned right)
{
    return operation | right << 16 | left << 5 | to;
}

static inline uint32_t a64_mov(unsigned to, unsigned from)
{
    return a64_operate(A64_ORR, to, XZR, from);
}

/* Here and in the next, a base of 31 is sp. The shift is at most 4. */
static inline uint32_t a64_add_extended(unsigned to, unsigned base, unsigned index,
                                        unsigned extension, unsigned shift)
{
    return a64_operate(0x8b200000 | extension << 13 | shift << 10, to, base, index);
}

/* The constant's magnitude has 12 bits, which may be shifted by 12. */
static inline uint32_t a64_add_immediate(unsigned to, unsigned base, int32_t constant)
{
    uint32_t magnitude = (uint32_t)(constant < 0 ? -constant : constant);
    uint32_t field = magnitude > 0xfff ? 1U << 12 | magnitude >> 12 : magnitude;
    return (constant < 0 ? 0xd1000000 : 0x91000000) | field << 10 | base << 5 | to;
}

/* movz, or movk, with one of the value's four quarters. */
static inline uint32_t a64_move_wide(bool keeps, unsigned to, uint64_t value, unsigned quarter)
{
    return (keeps ? 0xf2800000 : 0xd2800000) | quarter << 21 |
           (uint32_t)(uint16_t)(value >> 16 * quarter) << 5 | to;
}

static inline uint32_t a64_ubfx(unsigned to, unsigned from, unsigned lowest, unsigned width)
{
    return 0xd3400000 | lowest << 16 | (lowest + width - 1) << 10 | from << 5 | to;
}

static inline uint32_t a64_bfxil(unsigned to, unsigned from, unsigned lowest, unsigned width)
{
    return 0xb3400000 | lowest << 16 | (lowest + width - 1) << 10 | from << 5 | to;
}

static inline uint32_t a64_lsl(unsigned to, unsigned from, unsigned shift)
{
    return 0xd3400000 | (64 - shift) << 16 | (63 - shift) << 10 | from << 5 | to;
}

/* The offset is at most 4,095 times the size. */
static inline uint32_t a64_access(uint32_t operation, unsigned reg, unsigned base, uint32_t offset)
{
    return operation | offset >> (operation >> 30) << 10 | base << 5 | reg;
}

/* The offset is at most 504. */
static inline uint32_t a64_pair(uint32_t operation, unsigned first, unsigned second, unsigned base,
                                uint32_t offset)
{
    return operation | offset / 8 << 15 | second << 10 | base << 5 | first;
}

static inline uint32_t a64_stlrb(unsigned reg, unsigned base)
{
    return 0x089ffc00 | base << 5 | reg;
}

/* adr; or adrp, whose distance counts pages. */
static inline uint32_t a64_adr(bool of_page, unsigned to, int64_t distance)
{
    return (of_page ? 0x90000000 : 0x10000000) | (uint32_t)(distance & 3) << 29 |
           (uint32_t)(distance >> 2 & 0x7ffff) << 5 | to;
}

static inline uint32_t a64_br(unsigned reg)
{
    return 0xd61f0000 | reg << 5;
}

static inline uint32_t a64_ret(unsigned reg)
{
    return 0xd65f0000 | reg << 5;
}

/* tbnz, or tbz. */
static inline uint32_t a64_test_bit(unsigned reg, unsigned bit, bool is_set)
{
    return 0x36000000 | (uint32_t)is_set << 24 | bit >> 5 << 31 | (bit & 31) << 19 | reg;
}

/* autia or autib. A modifier of 31 is sp. */
static inline uint32_t a64_authenticate(unsigned pointer, unsigned modifier, bool by_key_b)
{
    return 0xdac11000 | (uint32_t)by_key_b << 10 | modifier << 5 | pointer;
}

static inline uint32_t a64_cntp(unsigned to, unsigned predicate, unsigned element_size)
{
    return 0x25208000 | element_size << 22 | predicate << 10 | predicate << 5 | to;
}

static inline uint32_t a64_incp(unsigned to, unsigned predicate, unsigned element_size)
{
    return 0x252c8800 | element_size << 22 | predicate << 5 | to;
}

/* Any direct branch, or a load of a literal. */
static inline uint32_t a64_with_distance(uint32_t word, int64_t distance)
{
    bool is_long = (word & 0x7c000000) == A64_B, tests_bit = (word & 0x7e000000) == 0x36000000;
    uint32_t field = is_long ? 0x3ffffff : tests_bit ? 0x3fff << 5 : 0x7ffff << 5;
    return (word & ~field) | ((uint32_t)(distance >> 2) << (is_long ? 0 : 5) & field);
}

#endif
