/* Random floating-point instructions and integer multiply-adds, each with a note of what it counts.
 */
#include "tests/tracer/x86_64/random/builder.h"

#define M(name) ZYDIS_MNEMONIC_##name
#define OP(name) GFLOPS_OP_##name

/* The mnemonics are those that end in SS, SD, PS and PD. */
typedef struct family {
    gflops_operation operation;
    ZydisMnemonic mnemonics[4];
} family;

#define FAMILY(stem, op)                                       \
    {                                                          \
        OP(op),                                                \
        {                                                      \
            M(stem##SS), M(stem##SD), M(stem##PS), M(stem##PD) \
        }                                                      \
    }

/* One member of a family, at one length. */
typedef struct form {
    ZydisMnemonic mnemonic;
    gflops_kind kind;
    unsigned lanes;
    unsigned register_bytes;
    unsigned memory_bytes;
} form;

static gflops_width width_of(unsigned bytes)
{
    return bytes == 16 ? GFLOPS_WIDTH_v128 : bytes == 32 ? GFLOPS_WIDTH_v256 : GFLOPS_WIDTH_v512;
}

static form any_form(builder *b, const family *from, unsigned bytes)
{
    unsigned member = below(b, 4);
    bool packed = member >= 2;
    unsigned element = member % 2 ? 8 : 4;
    gflops_precision precision = element == 8 ? GFLOPS_PRECISION_f64 : GFLOPS_PRECISION_f32;
    gflops_width width = packed ? width_of(bytes) : GFLOPS_WIDTH_scalar;
    return (form){
        .mnemonic = from->mnemonics[member],
        .kind = gflops_kind_of(from->operation, precision, width),
        .lanes = packed ? bytes / element : 1,
        .register_bytes = packed ? bytes : 16,
        .memory_bytes = packed ? bytes : element,
    };
}

static void counts(note *noted, gflops_kind kind, unsigned count)
{
    size_t slot = noted->work[0].count ? 1 : 0;
    noted->work[slot].kind = kind;
    noted->work[slot].count = count;
}

static void counts_one(note *noted, gflops_operation operation, gflops_precision precision)
{
    counts(noted, gflops_kind_of(operation, precision, GFLOPS_WIDTH_scalar), 1);
}

/* One of the first `choices` registers of that length. */
static operand vector_among(builder *b, unsigned bytes, unsigned choices)
{
    ZydisRegister first = bytes == 16   ? ZYDIS_REGISTER_XMM0
                          : bytes == 32 ? ZYDIS_REGISTER_YMM0
                                        : ZYDIS_REGISTER_ZMM0;
    return named(first + below(b, choices));
}

static operand vector(builder *b, unsigned bytes)
{
    return vector_among(b, bytes, 16);
}

static operand source(builder *b, unsigned register_bytes, unsigned memory_bytes)
{
    return one_in(b, 2) ? readable_memory(b, memory_bytes) : vector(b, register_bytes);
}

static void sse(builder *b)
{
    static const family families[] = {FAMILY(ADD, add), FAMILY(SUB, sub), FAMILY(MUL, mul),
                                      FAMILY(DIV, div), FAMILY(MIN, min), FAMILY(SQRT, sqrt)};
    form f = any_form(b, &PICK(b, families), 16);
    counts(APPEND(b, f.mnemonic, vector(b, 16), source(b, 16, f.memory_bytes)), f.kind, f.lanes);
}

/* The immediate stands between a relative displacement and the instruction's end. */
static void sse_with_immediate(builder *b)
{
    static const family comparisons = FAMILY(CMP, cmp);
    form f = any_form(b, &comparisons, 16);
    note *noted =
        APPEND(b, f.mnemonic, vector(b, 16), source(b, 16, f.memory_bytes), immediate(below(b, 8)));
    counts(noted, f.kind, f.lanes);
}

static void with_flags_or_general_registers(builder *b)
{
    note *noted;
    gflops_operation operation = OP(cvt);
    switch (below(b, 3)) {
    case 0:
        noted = EMIT(b, UCOMISD, vector(b, 16), source(b, 16, 8));
        operation = OP(cmp);
        break;
    case 1:
        noted = EMIT(b, CVTSI2SD, vector(b, 16), general(below(b, 16), 8));
        break;
    default:
        noted = EMIT(b, CVTTSD2SI, general(free_register(b), 8), source(b, 16, 8));
    }
    counts_one(noted, operation, GFLOPS_PRECISION_f64);
}

void build_comparison_with_memory(builder *b)
{
    counts_one(EMIT(b, COMISD, vector(b, 16), readable_memory(b, 8)), OP(cmp),
               GFLOPS_PRECISION_f64);
}

/* Loads keep the registers from all turning into NaNs. */
static void move(builder *b)
{
    switch (below(b, 4)) {
    case 0:
        EMIT(b, MOVUPS, writable_memory(b, 16), vector(b, 16));
        break;
    case 1:
        EMIT(b, MOVQ, general(free_register(b), 8), vector(b, 16));
        break;
    default:
        EMIT(b, MOVAPS, vector(b, 16), readable_memory(b, 16));
    }
}

static const family vex_families[] = {FAMILY(VADD, add),       FAMILY(VMUL, mul),
                                      FAMILY(VMAX, max),       FAMILY(VFMADD231, fma),
                                      FAMILY(VFNMADD213, fma), FAMILY(VFMSUB132, fma)};

static void avx(builder *b)
{
    const family *from = &PICK(b, vex_families);
    if (!__builtin_cpu_supports("avx") ||
        (from->operation == OP(fma) && !__builtin_cpu_supports("fma")))
        return;
    form f = any_form(b, from, 16u << below(b, 2));
    note *noted = APPEND(b, f.mnemonic, vector(b, f.register_bytes), vector(b, f.register_bytes),
                         source(b, f.register_bytes, f.memory_bytes));
    counts(noted, f.kind, f.lanes);
}

static void avx_with_two_operations(builder *b)
{
    if (!__builtin_cpu_supports("avx"))
        return;
    if (one_in(b, 2)) {
        note *noted = EMIT(b, VADDSUBPD, vector(b, 32), vector(b, 32), source(b, 32, 32));
        counts(noted, gflops_kind_of(OP(add), GFLOPS_PRECISION_f64, GFLOPS_WIDTH_v256), 2);
        counts(noted, gflops_kind_of(OP(sub), GFLOPS_PRECISION_f64, GFLOPS_WIDTH_v256), 2);
        return;
    }
    note *noted = EMIT(b, VDPPS, vector(b, 32), vector(b, 32), source(b, 32, 32), immediate(0x7f));
    counts(noted, gflops_kind_of(OP(mul), GFLOPS_PRECISION_f32, GFLOPS_WIDTH_v256), 6);
    counts(noted, gflops_kind_of(OP(add), GFLOPS_PRECISION_f32, GFLOPS_WIDTH_v256), 4);
}

/* The mask is set just before, so that the note can say which lanes are active. */
static operand any_mask(builder *b, unsigned *bits)
{
    unsigned mask = below(b, 8);
    operand k = named(ZYDIS_REGISTER_K0 + mask);
    *bits = UINT32_MAX;
    if (mask) {
        operand carrier = general(free_register(b), 4);
        *bits = one_in(b, 8) ? 0 : (uint16_t)any_bits(b);
        EMIT(b, MOV, carrier, immediate(*bits));
        EMIT(b, KMOVW, k, carrier);
    }
    return k;
}

/* A comparison overwrites its mask. */
static void avx512(builder *b)
{
    static const family comparisons = FAMILY(VCMP, cmp);
    if (!__builtin_cpu_supports("avx512vl"))
        return;
    unsigned bits;
    operand k = any_mask(b, &bits);
    bool compares = one_in(b, 4);
    const family *from = compares ? &comparisons : &PICK(b, vex_families);
    form f = any_form(b, from, 16u << below(b, 3));
    operand operands[] = {
        compares ? k : vector_among(b, f.register_bytes, 32),
        k,
        vector_among(b, f.register_bytes, 32),
        source(b, f.register_bytes, f.memory_bytes),
        immediate(1),
    };
    note *noted = append(b, f.mnemonic, operands, compares ? 5 : 4);
    unsigned active = __builtin_popcount(bits & ((1u << f.lanes) - 1));
    counts(noted, f.kind, active);
    counts(noted, gflops_kind_idle(f.kind), f.lanes - active);
}

static gflops_kind products_of(unsigned element, unsigned bytes)
{
    return gflops_kind_of(OP(fma), element == 1 ? GFLOPS_PRECISION_int8 : GFLOPS_PRECISION_int16,
                          width_of(bytes));
}

/* The pmaddwd counts unless it takes the sums of the pmaddubsw. A bitwise operation ends those, so
 * that no later instruction takes them. */
static void integer_pairs(builder *b)
{
    operand sums = vector_among(b, 16, 8), factor = named(ZYDIS_REGISTER_XMM8 + below(b, 8));
    if (!__builtin_cpu_supports("ssse3"))
        return;
    bool widens = one_in(b, 2);
    counts(EMIT(b, PMADDUBSW, sums, vector(b, 16)), products_of(1, 16), 16);
    EMIT(b, PCMPEQW, factor, factor);
    if (widens)
        EMIT(b, PADDW, factor, sums);
    else
        EMIT(b, PAND, sums, factor);
    note *noted = EMIT(b, PMADDWD, factor, widens ? factor : sums);
    counts(noted, products_of(2, 16), widens ? 0 : 8);
    EMIT(b, PAND, sums, factor);
}

static void masked_integers(builder *b)
{
    static const struct {
        ZydisMnemonic mnemonic;
        unsigned element, lane; /* bytes */
    } forms[] = {{M(VPMADDUBSW), 1, 2}, {M(VPDPBUSD), 1, 4}, {M(VPDPWSSDS), 2, 4}};
    if (!__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512vnni"))
        return;
    unsigned bits, which = below(b, LENGTH(forms)), bytes = 16u << below(b, 3);
    operand k = any_mask(b, &bits);
    operand result = vector_among(b, bytes, 32);
    note *noted = APPEND(b, forms[which].mnemonic, result, k, vector_among(b, bytes, 32),
                         source(b, bytes, bytes));
    unsigned lanes = bytes / forms[which].lane, each = forms[which].lane / forms[which].element;
    unsigned active = __builtin_popcount(bits & UINT32_MAX >> (32 - lanes));
    gflops_kind kind = products_of(forms[which].element, bytes);
    counts(noted, kind, active * each);
    counts(noted, gflops_kind_idle(kind), (lanes - active) * each);
    EMIT(b, VPANDD, result, named(ZYDIS_REGISTER_K0), result, result);
}

/* Four registers of the stack are in use before and after. */
static void x87(builder *b)
{
    static const struct {
        ZydisMnemonic mnemonic;
        gflops_operation operation;
    } forms[] = {{M(FADD), OP(add)}, {M(FSUBR), OP(sub)}, {M(FMUL), OP(mul)}, {M(FDIV), OP(div)}};
    operand top = named(ZYDIS_REGISTER_ST0), other = named(ZYDIS_REGISTER_ST1 + below(b, 3));
    unsigned which = below(b, LENGTH(forms));
    switch (below(b, 5)) {
    case 0:
        counts_one(EMIT(b, FLD, relative(PICK(b, b->program->areas), 8)), OP(cvt),
                   GFLOPS_PRECISION_f64);
        EMIT(b, FSTP, other);
        break;
    case 1:
        counts_one(EMIT(b, FUCOMI, top, other), OP(cmp), GFLOPS_PRECISION_f80);
        break;
    case 2:
        EMIT(b, FCMOVB, top, other);
        break;
    case 3:
        counts_one(APPEND(b, forms[which].mnemonic, top, other), forms[which].operation,
                   GFLOPS_PRECISION_f80);
        break;
    default:
        counts_one(APPEND(b, forms[which].mnemonic, readable_memory(b, 4)), forms[which].operation,
                   GFLOPS_PRECISION_f80);
    }
}

void build_floating(builder *b)
{
    static void (*const kinds[])(builder *) = {
        sse,
        sse,
        sse_with_immediate,
        with_flags_or_general_registers,
        move,
        move,
        avx,
        avx,
        avx_with_two_operations,
        avx512,
        x87,
        integer_pairs,
        masked_integers,
    };
    PICK(b, kinds)(b);
}
