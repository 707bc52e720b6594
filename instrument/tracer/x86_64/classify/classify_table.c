#include "instrument/tracer/x86_64/classify/classify_table.h"

#include "instrument/table.h"

#define ROW(name, work, op, precision, shape, lane_bits)                                         \
    [ZYDIS_MNEMONIC_##name] = {GFLOPS_WORK_##work, GFLOPS_OP_##op, GFLOPS_PRECISION_##precision, \
                               GFLOPS_SHAPE_##shape, lane_bits}

#define SCALAR(name, op, precision) ROW(name, ONCE, op, precision, SCALAR, 0)
#define VECTOR(name, op, precision, lane_bits) ROW(name, ONCE, op, precision, VECTOR, lane_bits)
#define X87(name, op) SCALAR(name, op, f80)
#define MMX(name, op) ROW(name, ONCE, op, f32, MMX, 32)

/* A stem with the suffixes PS and PD; with SS and SD too; and with PH and SH too. */
#define PACKED(stem, op) VECTOR(stem##PS, op, f32, 32), VECTOR(stem##PD, op, f64, 64)
#define FAMILY(stem, op) PACKED(stem, op), SCALAR(stem##SS, op, f32), SCALAR(stem##SD, op, f64)
#define HALVES(stem, op) VECTOR(stem##PH, op, f16, 16), SCALAR(stem##SH, op, f16)
#define FULL_FAMILY(stem, op) FAMILY(stem, op), HALVES(stem, op)

/* FMA4 has the bare stem, and FMA one for each order of the operands. */
#define FUSED(stem)                                                              \
    FAMILY(stem, fma), FULL_FAMILY(stem##132, fma), FULL_FAMILY(stem##213, fma), \
        FULL_FAMILY(stem##231, fma)
#define FULL_PACKED(stem, op) PACKED(stem, op), VECTOR(stem##PH, op, f16, 16)
#define FUSED_PACKED(stem)                                                       \
    PACKED(stem, fma), FULL_PACKED(stem##132, fma), FULL_PACKED(stem##213, fma), \
        FULL_PACKED(stem##231, fma)

/* An instruction of SSE, and its twin with a V. */
#define TWIN_SCALARS(name, op, precision) \
    SCALAR(name, op, precision), SCALAR(V##name, op, precision)
#define TWIN_VECTORS(name, op, precision, lane_bits) \
    VECTOR(name, op, precision, lane_bits), VECTOR(V##name, op, precision, lane_bits)
#define TWIN_FAMILIES(stem, op) FAMILY(stem, op), FULL_FAMILY(V##stem, op)

/* Conversions to and from integers, signed and unsigned, rounding and truncating. */
#define TO_INTEGERS(from, to, precision, lane_bits)            \
    VECTOR(VCVT##from##2##to, cvt, precision, lane_bits),      \
        VECTOR(VCVTT##from##2##to, cvt, precision, lane_bits), \
        VECTOR(VCVT##from##2U##to, cvt, precision, lane_bits), \
        VECTOR(VCVTT##from##2U##to, cvt, precision, lane_bits)
#define FROM_INTEGERS(from, to, precision, lane_bits)     \
    VECTOR(VCVT##from##2##to, cvt, precision, lane_bits), \
        VECTOR(VCVTU##from##2##to, cvt, precision, lane_bits)
#define INTEGERS(floats, integers, precision, lane_bits) \
    TO_INTEGERS(floats, integers, precision, lane_bits), \
        FROM_INTEGERS(integers, floats, precision, lane_bits)
#define INTEGER(real, precision)                                                             \
    SCALAR(VCVT##real##2SI, cvt, precision), SCALAR(VCVTT##real##2SI, cvt, precision),       \
        SCALAR(VCVT##real##2USI, cvt, precision), SCALAR(VCVTT##real##2USI, cvt, precision), \
        SCALAR(VCVTSI2##real, cvt, precision), SCALAR(VCVTUSI2##real, cvt, precision)

/* A dot product into lanes of 32 bits, and its twin that saturates. */
#define DOTS(name, work, precision) \
    ROW(name, work, fma, precision, VECTOR, 32), ROW(name##S, work, fma, precision, VECTOR, 32)

const gflops_mnemonic_row gflops_x86_mnemonics[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
    TWIN_FAMILIES(ADD, add),
    TWIN_FAMILIES(SUB, sub),
    TWIN_FAMILIES(MUL, mul),
    TWIN_FAMILIES(DIV, div),
    TWIN_FAMILIES(SQRT, sqrt),
    TWIN_FAMILIES(MIN, min),
    TWIN_FAMILIES(MAX, max),

    FUSED(VFMADD),
    FUSED(VFMSUB),
    FUSED(VFNMADD),
    FUSED(VFNMSUB),
    FUSED_PACKED(VFMADDSUB),
    FUSED_PACKED(VFMSUBADD),
    ROW(V4FMADDPS, FOUR_TIMES, fma, f32, VECTOR, 32),
    ROW(V4FNMADDPS, FOUR_TIMES, fma, f32, VECTOR, 32),
    ROW(V4FMADDSS, FOUR_TIMES, fma, f32, SCALAR, 0),
    ROW(V4FNMADDSS, FOUR_TIMES, fma, f32, SCALAR, 0),

    PACKED(HADD, add),
    PACKED(VHADD, add),
    PACKED(HSUB, sub),
    PACKED(VHSUB, sub),
    ROW(ADDSUBPS, ADD_SUB, add, f32, VECTOR, 64),
    ROW(VADDSUBPS, ADD_SUB, add, f32, VECTOR, 64),
    ROW(ADDSUBPD, ADD_SUB, add, f64, VECTOR, 128),
    ROW(VADDSUBPD, ADD_SUB, add, f64, VECTOR, 128),

    ROW(DPPS, DOT, mul, f32, VECTOR, 128),
    ROW(VDPPS, DOT, mul, f32, VECTOR, 128),
    ROW(DPPD, DOT, mul, f64, VECTOR, 128),
    ROW(VDPPD, DOT, mul, f64, VECTOR, 128),
    ROW(VDPBF16PS, TWICE, fma, bf16, VECTOR, 32),
    ROW(TDPBF16PS, TWICE, fma, bf16, TILE, 32),
#ifdef GFLOPS_HAVE_ZYDIS_4_1
    ROW(TDPFP16PS, TWICE, fma, f16, TILE, 32),
    VECTOR(VCVTNEEPH2PS, cvt, f16, 32),
    VECTOR(VCVTNEOPH2PS, cvt, f16, 32),
    VECTOR(VCVTNEEBF162PS, cvt, bf16, 32),
    VECTOR(VCVTNEOBF162PS, cvt, bf16, 32),
    SCALAR(VBCSTNESH2PS, cvt, f16),
    SCALAR(VBCSTNEBF162PS, cvt, bf16),
#endif

    /* Integers count by their products, in the precision of the factors. */
    ROW(PMADDUBSW, TWICE, fma, int8, VECTOR, 16),
    ROW(VPMADDUBSW, TWICE, fma, int8, VECTOR, 16),
    ROW(PMADDWD, TWICE, fma, int16, VECTOR, 32),
    ROW(VPMADDWD, TWICE, fma, int16, VECTOR, 32),
    DOTS(VPDPBUSD, FOUR_TIMES, int8),
    DOTS(VPDPWSSD, TWICE, int16),
    DOTS(VP4DPWSSD, EIGHT_TIMES, int16),
#ifdef GFLOPS_HAVE_ZYDIS_4_1
    DOTS(VPDPBSSD, FOUR_TIMES, int8),
    DOTS(VPDPBSUD, FOUR_TIMES, int8),
    DOTS(VPDPBUUD, FOUR_TIMES, int8),
    DOTS(VPDPWSUD, TWICE, int16),
    DOTS(VPDPWUSD, TWICE, int16),
    DOTS(VPDPWUUD, TWICE, int16),
#endif
    ROW(TDPBSSD, FOUR_TIMES, fma, int8, TILE, 32),
    ROW(TDPBSUD, FOUR_TIMES, fma, int8, TILE, 32),
    ROW(TDPBUSD, FOUR_TIMES, fma, int8, TILE, 32),
    ROW(TDPBUUD, FOUR_TIMES, fma, int8, TILE, 32),
    VECTOR(VPMACSWW, fma, int16, 16),
    VECTOR(VPMACSSWW, fma, int16, 16),
    VECTOR(VPMACSWD, fma, int16, 32),
    VECTOR(VPMACSSWD, fma, int16, 32),
    ROW(VPMADCSWD, TWICE, fma, int16, VECTOR, 32),
    ROW(VPMADCSSWD, TWICE, fma, int16, VECTOR, 32),

    ROW(VFMULCPH, COMPLEX_MUL, mul, f16, VECTOR, 32),
    ROW(VFCMULCPH, COMPLEX_MUL, mul, f16, VECTOR, 32),
    ROW(VFMULCSH, COMPLEX_MUL, mul, f16, SCALAR, 0),
    ROW(VFCMULCSH, COMPLEX_MUL, mul, f16, SCALAR, 0),
    ROW(VFMADDCPH, COMPLEX_FMA, mul, f16, VECTOR, 32),
    ROW(VFCMADDCPH, COMPLEX_FMA, mul, f16, VECTOR, 32),
    ROW(VFMADDCSH, COMPLEX_FMA, mul, f16, SCALAR, 0),
    ROW(VFCMADDCSH, COMPLEX_FMA, mul, f16, SCALAR, 0),

    ROW(VRANGEPS, RANGE, min, f32, VECTOR, 32),
    ROW(VRANGEPD, RANGE, min, f64, VECTOR, 64),
    ROW(VRANGESS, RANGE, min, f32, SCALAR, 0),
    ROW(VRANGESD, RANGE, min, f64, SCALAR, 0),

    TWIN_VECTORS(RCPPS, rcp, f32, 32),
    TWIN_VECTORS(RSQRTPS, rcp, f32, 32),
    TWIN_SCALARS(RCPSS, rcp, f32),
    TWIN_SCALARS(RSQRTSS, rcp, f32),
    FAMILY(VRCP14, rcp),
    FAMILY(VRSQRT14, rcp),
    FAMILY(VRCP28, rcp),
    FAMILY(VRSQRT28, rcp),
    HALVES(VRCP, rcp),
    HALVES(VRSQRT, rcp),

    TWIN_FAMILIES(CMP, cmp),
    TWIN_SCALARS(COMISS, cmp, f32),
    TWIN_SCALARS(UCOMISS, cmp, f32),
    TWIN_SCALARS(COMISD, cmp, f64),
    TWIN_SCALARS(UCOMISD, cmp, f64),
    SCALAR(VCOMISH, cmp, f16),
    SCALAR(VUCOMISH, cmp, f16),
    FULL_FAMILY(VFPCLASS, cmp),

    FAMILY(ROUND, other),
    FAMILY(VROUND, other),
    FAMILY(VFRCZ, other),
    FAMILY(VFIXUPIMM, other),
    FULL_FAMILY(VRNDSCALE, other),
    FULL_FAMILY(VREDUCE, other),
    FULL_FAMILY(VSCALEF, other),
    FULL_FAMILY(VGETEXP, other),
    FULL_FAMILY(VGETMANT, other),
    PACKED(VEXP2, other),

    /* Between two formats, a conversion is filed under its input's. */
    TWIN_VECTORS(CVTPS2PD, cvt, f32, 64),
    TWIN_VECTORS(CVTPD2PS, cvt, f64, 64),
    TWIN_SCALARS(CVTSS2SD, cvt, f32),
    TWIN_SCALARS(CVTSD2SS, cvt, f64),
    VECTOR(VCVTPH2PS, cvt, f16, 32),
    VECTOR(VCVTPH2PSX, cvt, f16, 32),
    VECTOR(VCVTPH2PD, cvt, f16, 64),
    VECTOR(VCVTPS2PH, cvt, f32, 32),
    VECTOR(VCVTPS2PHX, cvt, f32, 32),
    VECTOR(VCVTPD2PH, cvt, f64, 64),
    SCALAR(VCVTSH2SS, cvt, f16),
    SCALAR(VCVTSH2SD, cvt, f16),
    SCALAR(VCVTSS2SH, cvt, f32),
    SCALAR(VCVTSD2SH, cvt, f64),
    VECTOR(VCVTNEPS2BF16, cvt, f32, 32),
    VECTOR(VCVTNE2PS2BF16, cvt, f32, 16), /* two inputs fill one output */

    INTEGERS(PH, W, f16, 16),
    INTEGERS(PH, DQ, f16, 32),
    INTEGERS(PH, QQ, f16, 64),
    INTEGERS(PS, DQ, f32, 32),
    INTEGERS(PS, QQ, f32, 64),
    INTEGERS(PD, DQ, f64, 64),
    INTEGERS(PD, QQ, f64, 64),
    INTEGER(SH, f16),
    INTEGER(SS, f32),
    INTEGER(SD, f64),
    VECTOR(CVTPS2DQ, cvt, f32, 32),
    VECTOR(CVTTPS2DQ, cvt, f32, 32),
    VECTOR(CVTDQ2PS, cvt, f32, 32),
    VECTOR(CVTPD2DQ, cvt, f64, 64),
    VECTOR(CVTTPD2DQ, cvt, f64, 64),
    VECTOR(CVTDQ2PD, cvt, f64, 64),
    VECTOR(CVTPD2PI, cvt, f64, 64),
    VECTOR(CVTTPD2PI, cvt, f64, 64),
    VECTOR(CVTPI2PD, cvt, f64, 64),
    MMX(CVTPS2PI, cvt),
    MMX(CVTTPS2PI, cvt),
    MMX(CVTPI2PS, cvt),
    SCALAR(CVTSS2SI, cvt, f32),
    SCALAR(CVTTSS2SI, cvt, f32),
    SCALAR(CVTSI2SS, cvt, f32),
    SCALAR(CVTSD2SI, cvt, f64),
    SCALAR(CVTTSD2SI, cvt, f64),
    SCALAR(CVTSI2SD, cvt, f64),

    /* The x87 computes in its registers' format, whatever an operand in memory has. */
    X87(FADD, add),
    X87(FADDP, add),
    X87(FIADD, add),
    X87(FSUB, sub),
    X87(FSUBP, sub),
    X87(FSUBR, sub),
    X87(FSUBRP, sub),
    X87(FISUB, sub),
    X87(FISUBR, sub),
    X87(FMUL, mul),
    X87(FMULP, mul),
    X87(FIMUL, mul),
    X87(FDIV, div),
    X87(FDIVP, div),
    X87(FDIVR, div),
    X87(FDIVRP, div),
    X87(FIDIV, div),
    X87(FIDIVR, div),
    X87(FPREM, rem),
    X87(FPREM1, rem),
    X87(FSQRT, sqrt),
    X87(FCOM, cmp),
    X87(FCOMP, cmp),
    X87(FCOMPP, cmp),
    X87(FCOMI, cmp),
    X87(FCOMIP, cmp),
    X87(FUCOM, cmp),
    X87(FUCOMP, cmp),
    X87(FUCOMPP, cmp),
    X87(FUCOMI, cmp),
    X87(FUCOMIP, cmp),
    X87(FICOM, cmp),
    X87(FICOMP, cmp),
    X87(FTST, cmp),
    X87(FXAM, cmp),
    X87(FILD, cvt),
    X87(FIST, cvt),
    X87(FISTP, cvt),
    X87(FISTTP, cvt),
    X87(FBLD, cvt),
    X87(FBSTP, cvt),
    ROW(FLD, X87_MOVE, cvt, f80, SCALAR, 0),
    ROW(FST, X87_MOVE, cvt, f80, SCALAR, 0),
    ROW(FSTP, X87_MOVE, cvt, f80, SCALAR, 0),
    X87(FRNDINT, other),
    X87(FSCALE, other),
    X87(FXTRACT, other),
    X87(FSIN, other),
    X87(FCOS, other),
    X87(FSINCOS, other),
    X87(FPTAN, other),
    X87(FPATAN, other),
    X87(F2XM1, other),
    X87(FYL2X, other),
    X87(FYL2XP1, other),

    /* 3DNow!. Zydis spells PFRSQRT as PFSQRT, and PFRCPIT1 as PFCPIT1. */
    MMX(PFADD, add),
    MMX(PFACC, add),
    MMX(PFSUB, sub),
    MMX(PFSUBR, sub),
    MMX(PFNACC, sub),
    ROW(PFPNACC, ADD_SUB, add, f32, MMX, 64),
    MMX(PFMUL, mul),
    MMX(PFMIN, min),
    MMX(PFMAX, max),
    SCALAR(PFRCP, rcp, f32),
    SCALAR(PFSQRT, rcp, f32),
    MMX(PFCPIT1, other),
    MMX(PFRSQIT1, other),
    MMX(PFRCPIT2, other),
    MMX(PFCMPEQ, cmp),
    MMX(PFCMPGE, cmp),
    MMX(PFCMPGT, cmp),
    MMX(PF2ID, cvt),
    MMX(PF2IW, cvt),
    MMX(PI2FD, cvt),
    MMX(PI2FW, cvt),
};
