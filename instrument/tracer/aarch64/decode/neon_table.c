/* Scalar floating point, and NEON. Most of NEON's rows serve vectors and, with bit 28, scalars. */
#include "instrument/tracer/aarch64/decode/notation.h"

/* One element of 64 bits is named as a scalar, and never as a vector. */
#define INTEGERS (BHSD | SCALAR(D))
/* The sizes of a shift, whose bit 22 tells 64 bits from fewer. */
#define SHIFTS (0x0f1 | SCALAR(H))

const gflops_a64_row gflops_a64_float_rows[] = {
    ROW("00011111...vvvvv.aaaaavvvvvVVVVV", FTYPE, COUNT(fma, ftype)),  /* fmadd, fnmsub... */
    ROW("00011110..1vvvvv.00010vvvvvVVVVV", FTYPE, COUNT(mul, ftype)),  /* fmul, fnmul */
    ROW("00011110..1vvvvv001010vvvvvVVVVV", FTYPE, COUNT(add, ftype)),  /* fadd */
    ROW("00011110..1vvvvv001110vvvvvVVVVV", FTYPE, COUNT(sub, ftype)),  /* fsub */
    ROW("00011110..1vvvvv000110vvvvvVVVVV", FTYPE, COUNT(div, ftype)),  /* fdiv */
    ROW("00011110..1vvvvv01.010vvvvvVVVVV", FTYPE, COUNT(max, ftype)),  /* fmax, fmaxnm */
    ROW("00011110..1vvvvv01.110vvvvvVVVVV", FTYPE, COUNT(min, ftype)),  /* fmin, fminnm */
    ROW("00011110..100000010000vvvvvVVVVV", FTYPE, COPIES),             /* fmov */
    ROW("00011110..100001110000vvvvvVVVVV", FTYPE, COUNT(sqrt, ftype)), /* fsqrt */
    ROW("00011110..10000..10000vvvvvVVVVV", FTYPE),                     /* fabs, fneg */
    ROW("00011110..100010010000vvvvvVVVVV", H | D, COUNT(cvt, ftype)),  /* fcvt */
    ROW("00011110..100010110000vvvvvVVVVV", B | D, COUNT(cvt, ftype)),
    ROW("00011110..100011110000vvvvvVVVVV", B | H, COUNT(cvt, ftype)),
    ROW("0001111001100011010000vvvvvVVVVV", COUNT(cvt, f32)), /* bfcvt */
    GAP("00011110..100110110000.........."),
    ROW("00011110..1001...10000vvvvvVVVVV", FTYPE, COUNT(other, ftype)), /* frint */
    ROW("000111100.10100..10000vvvvvVVVVV", COUNT(other, ftype)),        /* frint32, frint64 */
    ROW("00011110..1vvvvv001000vvvvv.0000", FTYPE, COUNT(cmp, ftype)),   /* fcmp */
    ROW("00011110..1.....001000vvvvv.1000", FTYPE, COUNT(cmp, ftype)),
    ROW("00011110..1vvvvv....01vvvvv.....", FTYPE, COUNT(cmp, ftype)), /* fccmp */
    ROW("00011110..1vvvvv....11vvvvvVVVVV", FTYPE),                    /* fcsel */
    ROW("00011110..1........10000000VVVVV", FTYPE),                    /* fmov of a constant */
    ROW("00011110..100110000000vvvvvXXXXX", B | D), /* fmov to a general register */
    ROW("10011110.1100110000000vvvvvXXXXX"),
    ROW("1001111010101110000000vvvvvXXXXX"),
    ROW("00011110..100111000000xxxxxVVVVV", B | D), /* fmov from one */
    ROW("10011110.1100111000000xxxxxVVVVV"),
    ROW("1001111010101111000000xxxxxUUUUU"),
    ROW(".0011110..1..00.000000vvvvvXXXXX", FTYPE, COUNT(cvt, ftype)), /* fcvtzs, fcvtnu... */
    ROW(".0011110..10010.000000vvvvvXXXXX", FTYPE, COUNT(cvt, ftype)), /* fcvtas, fcvtau */
    ROW(".0011110..10001.000000xxxxxVVVVV", FTYPE, COUNT(cvt, ftype)), /* scvtf, ucvtf */
    ROW("0001111001111110000000vvvvvXXXXX", COUNT(cvt, f64)),          /* fjcvtzs */
    GAP("00011110..0.....0..............."),
    ROW(".0011110..01100.......vvvvvXXXXX", FTYPE, COUNT(cvt, ftype)), /* fcvtzs, fixed point */
    ROW(".0011110..00001.......xxxxxVVVVV", FTYPE, COUNT(cvt, ftype)), /* scvtf, fixed point */
    LAST_ROW,
};

const gflops_a64_row gflops_a64_neon_rows[] = {
    ROW("0.0.1110..1vvvvv110011vvvvvAAAAA", SZ, COUNT(fma, sz)),       /* fmla, fmls */
    ROW("0...11100.1vvvvv110101vvvvvVVVVV", SZ, COUNT(add, sz)),       /* fadd, faddp */
    ROW("0.0.11101.1vvvvv110101vvvvvVVVVV", SZ, COUNT(sub, sz)),       /* fsub */
    ROW("0.1.11101.1vvvvv110101vvvvvVVVVV", BOTH(SZ), COUNT(sub, sz)), /* fabd */
    ROW("0.1.11100.1vvvvv110111vvvvvVVVVV", SZ, COUNT(mul, sz)),       /* fmul */
    ROW("0.0.11100.1vvvvv110111vvvvvVVVVV", BOTH(SZ), COUNT(mul, sz)), /* fmulx */
    ROW("0.1.11100.1vvvvv111111vvvvvVVVVV", SZ, COUNT(div, sz)),       /* fdiv */
    ROW("0.0.1110..1vvvvv111111vvvvvVVVVV", BOTH(SZ), COUNT(fma, sz)), /* frecps, frsqrts */
    ROW("0...11100.1vvvvv110001vvvvvVVVVV", SZ, COUNT(max, sz)),       /* fmaxnm, fmaxnmp */
    ROW("0...11100.1vvvvv111101vvvvvVVVVV", SZ, COUNT(max, sz)),       /* fmax, fmaxp */
    ROW("0...11101.1vvvvv110001vvvvvVVVVV", SZ, COUNT(min, sz)),       /* fminnm, fminnmp */
    ROW("0...11101.1vvvvv111101vvvvvVVVVV", SZ, COUNT(min, sz)),       /* fmin, fminp */
    ROW("0.0.11100.1vvvvv111001vvvvvVVVVV", BOTH(SZ), COUNT(cmp, sz)), /* fcmeq */
    ROW("0.1.1110..1vvvvv1110.1vvvvvVVVVV", BOTH(SZ), COUNT(cmp, sz)), /* fcmge, facgt... */
    ROW("0.001110.01vvvvv111011vvvvvAAAAA", WIDE(fma, f16, 2)),        /* fmlal, fmlsl */
    ROW("0.101110.01vvvvv110011vvvvvAAAAA", WIDE(fma, f16, 2)),        /* fmlal2, fmlsl2 */

    ROW("0.001110101vvvvv000111vvvvvVVVVV", COPIES),     /* orr, mov */
    ROW("0.001110..1vvvvv000111vvvvvVVVVV"),             /* and, bic, orn */
    ROW("0.101110001vvvvv000111vvvvvVVVVV"),             /* eor */
    ROW("0.101110..1vvvvv000111vvvvvUUUUU"),             /* bsl, bit, bif */
    ROW("0...1110..1vvvvv1000.1vvvvvVVVVV", INTEGERS),   /* add, sub, cmtst, cmeq */
    ROW("0...1110..1vvvvv0011.1vvvvvVVVVV", INTEGERS),   /* cmgt, cmhi, cmge, cmhs */
    ROW("0...1110..1vvvvv010.01vvvvvVVVVV", INTEGERS),   /* sshl, urshl... */
    ROW("0...1110..1vvvvv010.11vvvvvVVVVV", BOTH(BHSD)), /* sqshl, uqrshl... */
    ROW("0...1110..1vvvvv00.011vvvvvVVVVV", BOTH(BHSD)), /* sqadd, uqsub... */
    ROW("0...1110..1vvvvv00..01vvvvvVVVVV", BHS),        /* shadd, urhadd, shsub... */
    ROW("0...1110..1vvvvv011111vvvvvUUUUU", BHS),        /* saba, uaba */
    ROW("0...1110..1vvvvv011..1vvvvvVVVVV", BHS),        /* smax, umin, sabd... */
    ROW("0...1110..1vvvvv1010.1vvvvvVVVVV", BHS),        /* smaxp, uminp... */
    ROW("0...1110..1vvvvv100101vvvvvAAAAA", BHS, COUNT(fma, int_size)),     /* mla, mls */
    ROW("0.0.1110..1vvvvv100111vvvvvVVVVV", BHS),                           /* mul */
    ROW("0.1.1110..1vvvvv100111vvvvvVVVVV", B),                             /* pmul */
    ROW("0...1110..1vvvvv101101vvvvvVVVVV", BOTH(HS)),                      /* sqdmulh, sqrdmulh */
    ROW("0.0.1110..1vvvvv101111vvvvvVVVVV", BHSD),                          /* addp */
    ROW("0...1110..1vvvvv00..00vvvvvVVVVV", BHS),                           /* saddl, usubw... */
    ROW("0...1110..1vvvvv01.000vvvvvNNNNN", BHS),                           /* addhn, rsubhn... */
    ROW("0...1110..1vvvvv010100vvvvvUUUUU", BHS),                           /* sabal, uabal */
    ROW("0...1110..1vvvvv011100vvvvvVVVVV", BHS),                           /* sabdl, uabdl */
    ROW("0...1110..1vvvvv10.000vvvvvAAAAA", BHS, LONG(fma, int_size)),      /* smlal, umlsl... */
    ROW("0.0.1110..1vvvvv10.100vvvvvAAAAA", BOTH(HS), LONG(fma, int_size)), /* sqdmlal */
    ROW("0...1110..1vvvvv110000vvvvvVVVVV", BHS),                           /* smull, umull */
    ROW("0.0.1110..1vvvvv110100vvvvvVVVVV", BOTH(HS)),                      /* sqdmull */
    ROW("0.001110001vvvvv111000vvvvvVVVVV"),                                /* pmull */
    ROW("0.001110111vvvvv111000vvvvvVVVVV"),

    ROW("0.0.1110..100000000010vvvvvVVVVV", BHS),        /* rev64 */
    ROW("0.1.1110..100000000010vvvvvVVVVV", BH),         /* rev32 */
    ROW("0.0.1110..1000000.0110vvvvvVVVVV", B),          /* rev16, cnt */
    ROW("0.1.1110..100000010110vvvvvVVVVV", BH),         /* not, rbit */
    ROW("0...1110..100000001010vvvvvVVVVV", BHS),        /* saddlp, uaddlp */
    ROW("0...1110..100000011010vvvvvUUUUU", BHS),        /* sadalp, uadalp */
    ROW("0...1110..100000010010vvvvvVVVVV", BHS),        /* cls, clz */
    ROW("0...1110..100000001110vvvvvUUUUU", BOTH(BHSD)), /* suqadd, usqadd */
    ROW("0...1110..100000011110vvvvvVVVVV", BOTH(BHSD)), /* sqabs, sqneg */
    GAP("0.1.1110..100000101010.........."),
    ROW("0...1110..10000010..10vvvvvVVVVV", INTEGERS),  /* abs, neg, comparisons with 0 */
    ROW("0.0.1110..100001001010vvvvvNNNNN", BHS),       /* xtn */
    ROW("0.1.1110..100001001010vvvvvNNNNN", BOTH(BHS)), /* sqxtun */
    ROW("0...1110..100001010010vvvvvNNNNN", BOTH(BHS)), /* sqxtn, uqxtn */
    ROW("0.1.1110..100001001110vvvvvVVVVV", BHS),       /* shll */
    ROW("0...111010100001110010vvvvvVVVVV", S),         /* urecpe, ursqrte */

    ROW("0...11101.100000111110vvvvvVVVVV", SZ),                         /* fabs, fneg */
    ROW("0...11101.100000110.10vvvvvVVVVV", BOTH(SZ), COUNT(cmp, sz)),   /* fcmgt, fcmeq... 0 */
    ROW("0.0.11101.100000111010vvvvvVVVVV", BOTH(SZ), COUNT(cmp, sz)),   /* fcmlt */
    ROW("0.0011100.100001011010vvvvvNNNNN", WORK(cvt, sz, 1, 1, LONG)),  /* fcvtn */
    ROW("0.1.111001100001011010vvvvvNNNNN", WORK(cvt, f64, 1, 1, LONG)), /* fcvtxn */
    ROW("0.00111010100001011010vvvvvNNNNN", WORK(cvt, f32, 1, 1, LONG)), /* bfcvtn */
    ROW("0.0011100.100001011110vvvvvVVVVV", LONG(cvt, half_sz)),         /* fcvtl */
    ROW("0...1110..100001101.10vvvvvVVVVV", BOTH(SZ), COUNT(cvt, sz)),   /* fcvtzs, fcvtnu... */
    ROW("0...11100.100001110.10vvvvvVVVVV", BOTH(SZ), COUNT(cvt, sz)),   /* fcvtas, scvtf... */
    GAP("0.1.11101.1.0001100010.........."),
    ROW("0...1110..100001100.10vvvvvVVVVV", SZ, COUNT(other, sz)),     /* frint */
    ROW("0...11100.100001111.10vvvvvVVVVV", SZ, COUNT(other, sz)),     /* frint32, frint64 */
    ROW("0...11101.100001110110vvvvvVVVVV", BOTH(SZ), COUNT(rcp, sz)), /* frecpe, frsqrte */
    ROW("0.1.11101.100001111110vvvvvVVVVV", SZ, COUNT(sqrt, sz)),      /* fsqrt */
    ROW("010111101.100001111110vvvvvVVVVV", COUNT(other, sz)),         /* frecpx */

    ROW("0..0111011111000111110vvvvvVVVVV"),                  /* fabs, fneg */
    ROW("0...111011111000110.10vvvvvVVVVV", COUNT(cmp, f16)), /* fcmgt, fcmeq... 0 */
    ROW("0.0.111011111000111010vvvvvVVVVV", COUNT(cmp, f16)), /* fcmlt */
    ROW("0...1110.1111001101.10vvvvvVVVVV", COUNT(cvt, f16)), /* fcvtzs, fcvtnu... */
    ROW("0...111001111001110.10vvvvvVVVVV", COUNT(cvt, f16)), /* fcvtas, scvtf... */
    GAP("0.1.111011111001100010.........."),
    ROW("0..01110.1111001100.10vvvvvVVVVV", COUNT(other, f16)), /* frint */
    ROW("0...111011111001110110vvvvvVVVVV", COUNT(rcp, f16)),   /* frecpe, frsqrte */
    ROW("0.10111011111001111110vvvvvVVVVV", COUNT(sqrt, f16)),  /* fsqrt */
    ROW("0101111011111001111110vvvvvVVVVV", COUNT(other, f16)), /* frecpx */

    ROW("011111100.110000110110vvvvvVVVVV", COUNT(add, sz)), /* faddp of one pair */
    ROW("0101111000110000110110vvvvvVVVVV", COUNT(add, f16)),
    GAP("0...1110..110000110110.........."),
    GAP("0...1110..110000111010.........."),
    ROW("011111100.11000011..10vvvvvVVVVV", COUNT(max, sz)), /* fmaxp, fmaxnmp */
    ROW("010111100011000011..10vvvvvVVVVV", COUNT(max, f16)),
    ROW("011111101.11000011..10vvvvvVVVVV", COUNT(min, sz)), /* fminp, fminnmp */
    ROW("010111101011000011..10vvvvvVVVVV", COUNT(min, f16)),
    ROW("011011100011000011..10vvvvvVVVVV", ACROSS(max, f32)), /* fmaxv, fmaxnmv */
    ROW("0.0011100011000011..10vvvvvVVVVV", ACROSS(max, f16)),
    ROW("011011101011000011..10vvvvvVVVVV", ACROSS(min, f32)), /* fminv, fminnmv */
    ROW("0.0011101011000011..10vvvvvVVVVV", ACROSS(min, f16)),
    GAP("00..11101011000................."),
    ROW("0.0.1110..110001101110vvvvvVVVVV", BHS | SCALAR(D)), /* addv, addp */
    ROW("0...1110..11000.101010vvvvvVVVVV", BHS),             /* smaxv, uminv... */
    ROW("0...1110..110000001110vvvvvVVVVV", BHS),             /* saddlv, uaddlv */
    ROW("0100111000101000010.10vvvvvUUUUU"),                  /* aese, aesd */
    ROW("0100111000101000011.10vvvvvVVVVV"),                  /* aesmc, aesimc */
    ROW("0101111000101000000010vvvvvVVVVV"),                  /* sha1h */
    GAP("0101111000101000001110.........."),
    ROW("010111100010100000..10vvvvvUUUUU"), /* sha1su1, sha256su0 */
    ROW("11001110001vvvvv0vvvvvvvvvvVVVVV"), /* bcax */
    ROW("11001110011vvvvv100011vvvvvVVVVV"), /* rax1 */
    ROW("11001110011vvvvv1000..vvvvvUUUUU"), /* sha512h, sha512h2, sha512su1 */
    ROW("11001110011vvvvv11000.vvvvvUUUUU"), /* sm3partw1, sm3partw2 */
    ROW("11001110011vvvvv110010vvvvvVVVVV"), /* sm4ekey */
    LAST_ROW,
};

const gflops_a64_row gflops_a64_neon_extra_rows[] = {
    GAP("0...1110000.00000....1.........."),
    GAP("00001110000.10000....1.........."),
    ROW("0.0.1110000.....000001vvvvvVVVVV"), /* dup */
    ROW("0.001110000.....000011xxxxxVVVVV"),
    ROW("01001110000.....000111xxxxxUUUUU"), /* ins */
    ROW("01101110000.....0....1vvvvvUUUUU"),
    ROW("00001110000.....001111vvvvvXXXXX"), /* umov */
    ROW("01001110000.1000001111vvvvvXXXXX"),
    GAP("0.001110000.1000001011.........."),
    GAP("00001110000..100001011.........."),
    ROW("0.001110000.....001011vvvvvXXXXX"), /* smov */
    ROW("0.001110000vvvvv0..000wwwwwVVVVV"), /* tbl */
    ROW("0.001110000vvvvv0..100wwwwwUUUUU"), /* tbx */
    GAP("0.001110..0.....0.0010.........."),
    ROW("0.001110..0vvvvv0...10vvvvvVVVVV", BHSD), /* uzp, trn, zip */
    ROW("01101110000vvvvv0....0vvvvvVVVVV"),       /* ext */
    ROW("00101110000vvvvv00...0vvvvvVVVVV"),

    ROW("0.001110.10vvvvv000011vvvvvAAAAA", COUNT(fma, f16)), /* fmla, fmls */
    ROW("0..01110010vvvvv000101vvvvvVVVVV", COUNT(add, f16)), /* fadd, faddp */
    ROW("0.001110110vvvvv000101vvvvvVVVVV", COUNT(sub, f16)), /* fsub */
    ROW("0.1.1110110vvvvv000101vvvvvVVVVV", COUNT(sub, f16)), /* fabd */
    ROW("0.101110010vvvvv000111vvvvvVVVVV", COUNT(mul, f16)), /* fmul */
    ROW("0.0.1110010vvvvv000111vvvvvVVVVV", COUNT(mul, f16)), /* fmulx */
    ROW("0.101110010vvvvv001111vvvvvVVVVV", COUNT(div, f16)), /* fdiv */
    ROW("0.0.1110.10vvvvv001111vvvvvVVVVV", COUNT(fma, f16)), /* frecps, frsqrts */
    ROW("0..01110010vvvvv000001vvvvvVVVVV", COUNT(max, f16)), /* fmaxnm, fmaxnmp */
    ROW("0..01110010vvvvv001101vvvvvVVVVV", COUNT(max, f16)), /* fmax, fmaxp */
    ROW("0..01110110vvvvv000001vvvvvVVVVV", COUNT(min, f16)), /* fminnm, fminnmp */
    ROW("0..01110110vvvvv001101vvvvvVVVVV", COUNT(min, f16)), /* fmin, fminp */
    ROW("0.0.1110010vvvvv001001vvvvvVVVVV", COUNT(cmp, f16)), /* fcmeq */
    ROW("0.1.1110.10vvvvv0010.1vvvvvVVVVV", COUNT(cmp, f16)), /* fcmge, facgt... */

    ROW("0.1.1110..0vvvvv110..1vvvvvAAAAA", HSD, COUNT(fma, size)),          /* fcmla */
    ROW("0.1.1110..0vvvvv111.01vvvvvVVVVV", HSD, COUNT(add, size)),          /* fcadd */
    ROW("0.101110010vvvvv111111vvvvvAAAAA", DOT(bf16, 2)),                   /* bfdot */
    ROW("0.101110110vvvvv111111vvvvvAAAAA", LONG(fma, bf16)),                /* bfmlalb, bfmlalt */
    ROW("01101110010vvvvv111011vvvvvAAAAA", MATRIX(bf16, 2)),                /* bfmmla */
    ROW("0..01110100vvvvv100101vvvvvAAAAA", DOT(int8, 4)),                   /* sdot, udot */
    ROW("0.001110100vvvvv100111vvvvvAAAAA", DOT(int8, 4)),                   /* usdot */
    ROW("01.01110100vvvvv101001vvvvvAAAAA", MATRIX(int8, 4)),                /* smmla, ummla */
    ROW("01001110100vvvvv101011vvvvvAAAAA", MATRIX(int8, 4)),                /* usmmla */
    ROW("0.1.1110..0vvvvv1000.1vvvvvAAAAA", BOTH(HS), COUNT(fma, int_size)), /* sqrdmlah */

    GAP("01011110000.....011100.........."),
    ROW("01011110000vvvvv0...00vvvvvUUUUU"), /* sha1c, sha256h... */
    ROW("110011100.0vvvvv0vvvvvvvvvvVVVVV"), /* eor3, sm3ss1 */
    ROW("11001110010vvvvv10....vvvvvUUUUU"), /* sm3tt1a... */
    ROW("11001110100vvvvv......vvvvvVVVVV"), /* xar */
    ROW("110011101100000010000.vvvvvUUUUU"), /* sha512su0, sm4e */
    LAST_ROW,
};

const gflops_a64_row gflops_a64_neon_indexed_rows[] = {
    ROW("0.0.1111110vvvvv0.01.0vvvvvAAAAA", BOTH(D), COUNT(fma, f64)), /* fmla, fmls */
    ROW("0.0.111110.vvvvv0.01.0vvvvvAAAAA", COUNT(fma, f32)),
    ROW("0.0.111100..vvvv0.01.0vvvvvAAAAA", COUNT(fma, f16)),
    ROW("0...1111110vvvvv1001.0vvvvvVVVVV", BOTH(D), COUNT(mul, f64)), /* fmul, fmulx */
    ROW("0...111110.vvvvv1001.0vvvvvVVVVV", COUNT(mul, f32)),
    ROW("0...111100..vvvv1001.0vvvvvVVVVV", COUNT(mul, f16)),
    ROW("01101111100vvvvv0..1.0vvvvvAAAAA", COUNT(fma, f32)), /* fcmla */
    ROW("0110111101.vvvvv0..1.0vvvvvAAAAA", COUNT(fma, f16)),
    ROW("0010111101.vvvvv0..100vvvvvAAAAA", COUNT(fma, f16)),
    ROW("0.00111110..vvvv0.00.0vvvvvAAAAA", WIDE(fma, f16, 2)),              /* fmlal, fmlsl */
    ROW("0.10111110..vvvv1.00.0vvvvvAAAAA", WIDE(fma, f16, 2)),              /* fmlal2, fmlsl2 */
    ROW("0.00111101.vvvvv1111.0vvvvvAAAAA", DOT(bf16, 2)),                   /* bfdot */
    ROW("0.00111111..vvvv1111.0vvvvvAAAAA", LONG(fma, bf16)),                /* bfmlalb, bfmlalt */
    ROW("0..0111110.vvvvv1110.0vvvvvAAAAA", DOT(int8, 4)),                   /* sdot, udot */
    ROW("0.001111.0.vvvvv1111.0vvvvvAAAAA", DOT(int8, 4)),                   /* sudot, usdot */
    ROW("0.1.1111...mmmmm0.00.0vvvvvAAAAA", HS, COUNT(fma, int_size)),       /* mla, mls */
    ROW("0...1111...mmmmm0.10.0vvvvvAAAAA", HS, LONG(fma, int_size)),        /* smlal, umlsl... */
    ROW("0.0.1111...mmmmm0.11.0vvvvvAAAAA", BOTH(HS), LONG(fma, int_size)),  /* sqdmlal */
    ROW("0.1.1111...mmmmm11.1.0vvvvvAAAAA", BOTH(HS), COUNT(fma, int_size)), /* sqrdmlah */
    ROW("0.0.1111...mmmmm1000.0vvvvvVVVVV", HS),                             /* mul */
    ROW("0...1111...mmmmm1010.0vvvvvVVVVV", HS),                             /* smull, umull */
    ROW("0.0.1111...mmmmm1011.0vvvvvVVVVV", BOTH(HS)),                       /* sqdmull */
    ROW("0.0.1111...mmmmm110..0vvvvvVVVVV", BOTH(HS)),                       /* sqdmulh, sqrdmulh */

    ROW("0..0111100000...0..101.....UUUUU"), /* orr, bic with a constant */
    ROW("0..0111100000...10.101.....UUUUU"),
    GAP("0010111100000...111101.........."),
    ROW("0..0111100000.......01.....VVVVV"), /* movi, mvni, fmov */
    ROW("0.00111100000...111111.....VVVVV"), /* fmov */
    GAP("0...111100000..................."),
    ROW("0...11110.......00.001vvvvvVVVVV", SHIFTS),       /* sshr, urshr... */
    ROW("0...11110.......00.101vvvvvUUUUU", SHIFTS),       /* ssra, ursra... */
    ROW("0.0.11110.......010101vvvvvVVVVV", SHIFTS),       /* shl */
    ROW("0.1.11110.......010.01vvvvvUUUUU", SHIFTS),       /* sri, sli */
    ROW("0...11110.......011101vvvvvVVVVV", BOTH(SHIFTS)), /* sqshl, uqshl */
    ROW("0.1.11110.......011001vvvvvVVVVV", BOTH(SHIFTS)), /* sqshlu */
    GAP("010111110.......1000.1.........."),
    ROW("0...111100......100..1vvvvvNNNNN"), /* shrn, sqrshrun... */
    ROW("0..0111100......101001vvvvvVVVVV"), /* sshll, ushll */
    GAP("0...11110.......111011.........."),
    GAP("0...11110.......111101.........."),
    ROW("01..111101......111..1vvvvvVVVVV", COUNT(cvt, f64)), /* scvtf, fcvtzs, fixed point */
    ROW("0...1111001.....111..1vvvvvVVVVV", COUNT(cvt, f32)),
    ROW("0...11110001....111..1vvvvvVVVVV", COUNT(cvt, f16)),
    LAST_ROW,
};
