/* The forms of arithmetic: some of each way to count, not all that the tracer knows. */
#include "tests/tracer/aarch64/random/forms.h"

/* Operands, from the letter and the suffix of their registers. */
#define TWO(r, t) " " r "0" t ", " r "0" t
#define THREE(r, t) TWO(r, t) ", " r "0" t
#define FOUR(r, t) THREE(r, t) ", " r "0" t
#define MERGING_ONE(r, t) " z0" t ", p0/m, z0" t
#define MERGING_TWO(r, t) MERGING_ONE(r, t) ", z0" t
#define COMPARING(r, t) " p0" t ", p0/z, z0" t ", z0" t

#define VV (V0 | V5)
#define VVV (VV | V16)
#define FLOATING(text, fields, work) FORM(FLOATING, text, fields, 0, work)

#define SCALAR(name, operands, fields, op)                                      \
    do {                                                                        \
        FLOATING(name operands("d", ""), fields, WORK(op, f64, scalar, 1));     \
        FLOATING(name operands("s", ""), fields, WORK(op, f32, scalar, 1));     \
        if (has(FP16))                                                          \
            FLOATING(name operands("h", ""), fields, WORK(op, f16, scalar, 1)); \
    } while (0)

#define NEON(name, operands, fields, op)                                         \
    do {                                                                         \
        FLOATING(name operands("v", ".2d"), fields, WORK(op, f64, v128, 2));     \
        FLOATING(name operands("v", ".4s"), fields, WORK(op, f32, v128, 4));     \
        FLOATING(name operands("v", ".2s"), fields, WORK(op, f32, v64, 2));      \
        if (has(FP16))                                                           \
            FLOATING(name operands("v", ".8h"), fields, WORK(op, f16, v128, 8)); \
    } while (0)

static void list_scalar(void)
{
    SCALAR("fadd", THREE, VVV, add);
    SCALAR("fsub", THREE, VVV, sub);
    SCALAR("fnmul", THREE, VVV, mul);
    SCALAR("fdiv", THREE, VVV, div);
    SCALAR("fmaxnm", THREE, VVV, max);
    SCALAR("fmadd", FOUR, VVV | V10, fma);
    SCALAR("fnmsub", FOUR, VVV | V10, fma);
    SCALAR("fsqrt", TWO, VV, sqrt);
    SCALAR("frecpe", TWO, VV, rcp);
    SCALAR("frintm", TWO, VV, other);
    SCALAR("fcmpe", TWO, V5 | V16, cmp);
    FLOATING("fccmp d0, d0, 0, eq", V5 | V16 | 0xf00f, WORK(cmp, f64, scalar, 1));
    FLOATING("fcvt s0, d0", VV, WORK(cvt, f64, scalar, 1));
    FLOATING("scvtf s0, x0", V0 | R5, WORK(cvt, f32, scalar, 1));
    FORM(INTEGER, "fcvtzs x0, d0", W0 | V5, 0, WORK(cvt, f64, scalar, 1));
}

static void list_neon(void)
{
    NEON("fadd", THREE, VVV, add);
    NEON("faddp", THREE, VVV, add);
    NEON("fmul", THREE, VVV, mul);
    NEON("fdiv", THREE, VVV, div);
    NEON("fmin", THREE, VVV, min);
    NEON("fmla", THREE, VVV, fma);
    NEON("fcmgt", THREE, VVV, cmp);
    NEON("frsqrte", TWO, VV, rcp);
    NEON("ucvtf", TWO, VV, cvt);
    FLOATING("fmls v0.4s, v0.4s, v0.s[3]", VVV, WORK(fma, f32, v128, 4));
    FLOATING("fmul d0, d0, v0.d[1]", VVV, WORK(mul, f64, scalar, 1));
    FLOATING("fmaxv s0, v0.4s", VV, WORK(max, f32, v128, 3));
    FLOATING("frecps v0.2d, v0.2d, v0.2d", VVV, WORK(fma, f64, v128, 2));
    FLOATING("smlal2 v0.4s, v0.8h, v0.8h", VVV, WORK(fma, int16, v128, 4));
    if (has(FHM))
        FLOATING("fmlal v0.4s, v0.4h, v0.4h", VVV, WORK(fma, f16, v128, 4));
    if (has(FCMA)) {
        FLOATING("fcmla v0.4s, v0.4s, v0.4s, 0", VVV | 3 << 11, WORK(fma, f32, v128, 4));
        FLOATING("fcadd v0.2d, v0.2d, v0.2d, 90", VVV, WORK(add, f64, v128, 2));
    }
    if (has(BF16)) {
        FLOATING("bfdot v0.4s, v0.8h, v0.8h", VVV, WORK(fma, bf16, v128, 8));
        FLOATING("bfmmla v0.4s, v0.8h, v0.8h", VVV, WORK(fma, bf16, v128, 16));
        FLOATING("bfmlalt v0.4s, v0.8h, v0.8h", VVV, WORK(fma, bf16, v128, 4));
    }
    if (has(DOT))
        FLOATING("sdot v0.4s, v0.16b, v0.16b", VVV, WORK(fma, int8, v128, 16));
    if (has(I8MM))
        FLOATING("ummla v0.4s, v0.16b, v0.16b", VVV, WORK(fma, int8, v128, 32));
}

static work scalable(gflops_operation operation, gflops_precision precision, unsigned count)
{
    size_t bytes = vector_bytes();
    gflops_width width = bytes <= 16   ? GFLOPS_WIDTH_v128
                         : bytes <= 32 ? GFLOPS_WIDTH_v256
                                       : GFLOPS_WIDTH_v512;
    return (work){gflops_kind_of(operation, precision, width), count};
}

/* So many for each active element; or, with no predicate, for each 128 bits. */
#define LANES(op, precision, count) scalable(GFLOPS_OP_##op, GFLOPS_PRECISION_##precision, count)
#define WHOLE(text, fields, op, precision, count) \
    FORM(SCALABLE, text, fields, 0, LANES(op, precision, (count)*vector_bytes() / 16))

#define PREDICATED(name, operands, fields, op)                                         \
    do {                                                                               \
        FORM(SCALABLE, name operands("z", ".d"), PG | (fields), 8, LANES(op, f64, 1)); \
        FORM(SCALABLE, name operands("z", ".s"), PG | (fields), 4, LANES(op, f32, 1)); \
        FORM(SCALABLE, name operands("z", ".h"), PG | (fields), 2, LANES(op, f16, 1)); \
    } while (0)

static void list_sve(void)
{
    PREDICATED("fadd", MERGING_TWO, VV | PREFIXABLE, add);
    PREDICATED("fsubr", MERGING_TWO, VV | PREFIXABLE, sub);
    PREDICATED("fmul", MERGING_TWO, VV | PREFIXABLE, mul);
    PREDICATED("fdivr", MERGING_TWO, VV | PREFIXABLE, div);
    PREDICATED("fmax", MERGING_TWO, VV | PREFIXABLE, max);
    PREDICATED("fmla", MERGING_TWO, VVV | PREFIXABLE, fma);
    PREDICATED("fnmsb", MERGING_TWO, VVV | PREFIXABLE, fma);
    PREDICATED("fsqrt", MERGING_ONE, VV | PREFIXABLE, sqrt);
    PREDICATED("frinta", MERGING_ONE, VV, other);
    PREDICATED("fcmge", COMPARING, PD | 0xf | V5 | V16, cmp);
    FORM(SCALABLE, "fcvt z0.d, p0/m, z0.s", PG | VV, 8, LANES(cvt, f32, 1));
    FORM(SCALABLE, "faddv s0, p0, z0.s", PG | VV, 4, LANES(add, f32, 1));
    FORM(SCALABLE, "mla z0.b, p0/m, z0.b, z0.b", PG | VVV | PREFIXABLE, 1, LANES(fma, int8, 1));
    FORM(SCALABLE, "fadda d0, p0, d0, z0.d", PG | VV, 8, LANES(add, f64, 1));
    FORM(SCALABLE, "fcmla z0.s, p0/m, z0.s, z0.s, 90", PG | VVV | PREFIXABLE, 4,
         LANES(fma, f32, 1));
    WHOLE("fadd z0.d, z0.d, z0.d", VVV, add, f64, 2);
    WHOLE("fmul z0.h, z0.h, z0.h", VVV, mul, f16, 8);
    WHOLE("fmla z0.s, z0.s, z0.s[1]", VV | 7 << 16, fma, f32, 4);
    WHOLE("udot z0.s, z0.b, z0.b", VVV | PREFIXABLE, fma, int8, 16);
    WHOLE("sdot z0.d, z0.h, z0.h", VVV, fma, int16, 8);
    if (has(SVE2)) {
        PREDICATED("faddp", MERGING_TWO, VV, add);
        WHOLE("fmlalb z0.s, z0.h, z0.h", VVV | PREFIXABLE, fma, f16, 4);
    }
    if (has(SVE_BF16)) {
        WHOLE("bfdot z0.s, z0.h, z0.h", VVV | PREFIXABLE, fma, bf16, 8);
        WHOLE("bfmmla z0.s, z0.h, z0.h", VVV, fma, bf16, 16);
    }
    if (has(SVE_I8MM))
        WHOLE("smmla z0.s, z0.b, z0.b", VVV, fma, int8, 32);
    if (has(SVE_F32MM))
        WHOLE("fmmla z0.s, z0.s, z0.s", VVV, fma, f32, 8);
}

void list_arithmetic(void)
{
    list_scalar();
    list_neon();
    if (has(SVE))
        list_sve();
}
