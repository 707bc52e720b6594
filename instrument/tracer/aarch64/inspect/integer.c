#include "instrument/tracer/aarch64/inspect/integer.h"

#define FIELD(low, bits) gflops_a64_field(o->word, low, bits)
#define IS(mask, bits) ((o->word & (mask)) == (bits))

enum {
    OVERFLOW = 1,
    CARRY = 2,
    ZERO = 4,
    NEGATIVE = 8
};

typedef struct operation {
    uint32_t word;
    unsigned bits, flags;
    const uint64_t *general;
    uint64_t n, m; /* the two sources, where 31 is the zero register */
    uint64_t result;
} operation;

bool gflops_a64_condition_holds(unsigned flags, unsigned condition)
{
    bool at_least = !(flags & NEGATIVE) == !(flags & OVERFLOW), differs = !(flags & ZERO);
    const bool holds[] = {
        !differs,
        flags & CARRY,
        flags & NEGATIVE,
        flags & OVERFLOW,
        (flags & CARRY) && differs,
        at_least,
        at_least && differs,
    };
    return condition >= 14 || holds[condition >> 1] != (condition & 1);
}

static uint64_t low_bits(uint64_t value, unsigned bits)
{
    return value & UINT64_MAX >> (64 - bits);
}

static uint64_t with_sign(uint64_t value, unsigned bits)
{
    return (uint64_t)((int64_t)(value << (64 - bits)) >> (64 - bits));
}

static uint64_t register_at(const operation *o, unsigned low)
{
    return FIELD(low, 5) == GFLOPS_SP ? 0 : low_bits(o->general[FIELD(low, 5)], o->bits);
}

static uint64_t rotate(uint64_t value, unsigned count, unsigned bits)
{
    return low_bits(value >> count | value << (bits - count) % bits, bits);
}

/* The kinds are lsl, lsr, asr and ror. */
static uint64_t shift(const operation *o, uint64_t value, unsigned kind, uint64_t count)
{
    count %= o->bits;
    return kind == 0   ? value << count
           : kind == 1 ? value >> count
           : kind == 2 ? (uint64_t)((int64_t)with_sign(value, o->bits) >> count)
                       : rotate(value, (unsigned)count, o->bits);
}

/* A rotated run of ones, which repeats. */
static uint64_t logical_immediate(const operation *o)
{
    unsigned size = 1U << (31 - __builtin_clz(FIELD(22, 1) << 6 | (~FIELD(10, 6) & 63) | 1));
    uint64_t pattern =
        rotate(low_bits(UINT64_MAX, FIELD(10, 6) % size + 1), FIELD(16, 6) % size, size);
    for (; size < 64; size *= 2)
        pattern |= pattern << size;
    return pattern;
}

static void conclude(operation *o, uint64_t result, bool sets_flags, unsigned other_flags)
{
    o->result = low_bits(result, o->bits);
    if (sets_flags)
        o->flags =
            (o->result >> (o->bits - 1) ? NEGATIVE : 0) | (o->result ? 0 : ZERO) | other_flags;
}

/* Or subtracts, as the instruction says. */
static void add(operation *o, uint64_t a, uint64_t b, bool carry)
{
    a = low_bits(a, o->bits);
    b = low_bits(FIELD(30, 1) ? ~b : b, o->bits);
    uint64_t sum = low_bits(a + b + carry, o->bits);
    conclude(o, sum, FIELD(29, 1),
             (sum < a || (carry && sum == a) ? CARRY : 0) |
                 (((a ^ sum) & (b ^ sum)) >> (o->bits - 1) ? OVERFLOW : 0));
}

static bool do_addition(operation *o)
{
    bool subtracts = FIELD(30, 1);
    unsigned extended_bits = 8U << FIELD(13, 2);
    uint64_t extended = (FIELD(15, 1) ? with_sign : low_bits)(o->m, extended_bits);
    if (IS(0x1f800000, 0x11000000))
        add(o, o->general[FIELD(5, 5)], FIELD(10, 12) << 12 * FIELD(22, 1), subtracts);
    else if (IS(0x1f200000, 0x0b000000))
        add(o, o->n, shift(o, o->m, FIELD(22, 2), FIELD(10, 6)), subtracts);
    else if (IS(0x1fe00000, 0x0b200000))
        add(o, o->general[FIELD(5, 5)], extended << FIELD(10, 3), subtracts);
    else if (IS(0x1fe0fc00, 0x1a000000)) /* adc and sbc */
        add(o, o->n, o->m, o->flags & CARRY);
    else if (!IS(0x3fe00410, 0x3a400000)) /* ccmp and ccmn */
        return false;
    else if (gflops_a64_condition_holds(o->flags, FIELD(12, 4)))
        add(o, o->n, FIELD(11, 1) ? FIELD(16, 5) : o->m, subtracts);
    else
        o->flags = FIELD(0, 4);
    return true;
}

static bool do_logic(operation *o)
{
    uint64_t b;
    if (IS(0x1f800000, 0x12000000))
        b = logical_immediate(o);
    else if (IS(0x1f000000, 0x0a000000))
        b = shift(o, o->m, FIELD(22, 2), FIELD(10, 6)) ^ -(uint64_t)FIELD(21, 1);
    else
        return false;
    unsigned kind = FIELD(29, 2);
    conclude(o, kind == 1 ? o->n | b : kind == 2 ? o->n ^ b : o->n & b, kind == 3, 0);
    return true;
}

/* sbfm, bfm and ubfm take a field to the bottom, or from there. */
static uint64_t move_field(const operation *o)
{
    unsigned rotation = FIELD(16, 6) % o->bits, top = FIELD(10, 6) % o->bits;
    unsigned from = top >= rotation ? rotation : 0, to = top >= rotation ? 0 : o->bits - rotation;
    unsigned width = top - from + 1;
    uint64_t kept = FIELD(29, 1) ? register_at(o, 0) & ~(low_bits(UINT64_MAX, width) << to) : 0;
    return kept | (FIELD(29, 2) ? low_bits : with_sign)(o->n >> from, width) << to;
}

static bool do_move(operation *o)
{
    unsigned place = 16 * FIELD(21, 2), count = FIELD(10, 6) % o->bits;
    uint64_t immediate = (uint64_t)FIELD(5, 16) << place;
    if (IS(0x7f800000, 0x72800000)) /* movk */
        o->result = (register_at(o, 0) & ~(UINT64_C(0xffff) << place)) | immediate;
    else if (IS(0x3f800000, 0x12800000)) /* movz and movn */
        o->result = FIELD(30, 1) ? immediate : ~immediate;
    else if (IS(0x1f800000, 0x13000000))
        o->result = move_field(o);
    else if (IS(0x7f800000, 0x13800000)) /* extr */
        o->result = o->m >> count | (count ? o->n << (o->bits - count) : 0);
    else if (IS(0x7fe0f000, 0x1ac02000))
        o->result = shift(o, o->n, FIELD(10, 2), o->m);
    else if (IS(0x7ffffc00, 0x5ac01000)) /* clz */
        o->result = o->n ? (unsigned)__builtin_clzll(o->n) + o->bits - 64 : o->bits;
    else if (IS(0x3fe00800, 0x1a800000)) /* csel, csinc, csinv and csneg */
        o->result = gflops_a64_condition_holds(o->flags, FIELD(12, 4))
                        ? o->n
                        : (FIELD(30, 1) ? ~o->m : o->m) + FIELD(10, 1);
    else
        return false;
    return true;
}

static bool do_product(operation *o)
{
    uint64_t (*extend)(uint64_t, unsigned) = FIELD(23, 1) ? low_bits : with_sign;
    uint64_t product = FIELD(21, 1) ? extend(o->n, 32) * extend(o->m, 32) : o->n * o->m;
    if (IS(0x7fe00000, 0x1b000000) || IS(0xff600000, 0x9b200000))
        o->result = register_at(o, 10) + (FIELD(15, 1) ? -product : product);
    else if (IS(0xffe08000, 0x9bc00000)) /* umulh */
        o->result = (uint64_t)((unsigned __int128)o->n * o->m >> 64);
    else if (IS(0x7fe0fc00, 0x1ac00800)) /* udiv */
        o->result = o->m ? o->n / o->m : 0;
    else
        return false;
    return true;
}

bool gflops_a64_compute(uint32_t word, const uint64_t general[32], unsigned *flags,
                        uint64_t *result)
{
    operation o = {word, word >> 31 ? 64 : 32, *flags, .general = general};
    o.n = register_at(&o, 5);
    o.m = register_at(&o, 16);
    bool known = do_addition(&o) || do_logic(&o) || do_move(&o) || do_product(&o);
    *flags = o.flags;
    *result = low_bits(o.result, o.bits);
    return known;
}
