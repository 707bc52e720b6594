/* SVE and SVE2, but for their loads and stores. */
#include "instrument/tracer/aarch64/decode/notation.h"

const gflops_a64_row gflops_a64_sve_float_rows[] = {
    ROW("01100101..1vvvvv0..gggvvvvvAAAAA", HSD, COUNT(fma, size)),   /* fmla, fnmls... */
    ROW("01100101..1aaaaa1..gggvvvvvUUUUU", HSD, COUNT(fma, size)),   /* fmad, fnmsb... */
    ROW("01100101..0vvvvv000000vvvvvVVVVV", HSD, COUNT(add, size)),   /* fadd */
    ROW("01100101..0vvvvv000001vvvvvVVVVV", HSD, COUNT(sub, size)),   /* fsub */
    ROW("01100101..0vvvvv00001.vvvvvVVVVV", HSD, COUNT(mul, size)),   /* fmul, ftsmul */
    ROW("01100101..0vvvvv00011.vvvvvVVVVV", HSD, COUNT(fma, size)),   /* frecps, frsqrts */
    ROW("01100101..000000100gggvvvvvUUUUU", HSD, COUNT(add, size)),   /* fadd */
    ROW("01100101..0000.1100gggvvvvvUUUUU", HSD, COUNT(sub, size)),   /* fsub, fsubr */
    ROW("01100101..001000100gggvvvvvUUUUU", HSD, COUNT(sub, size)),   /* fabd */
    ROW("01100101..00.010100gggvvvvvUUUUU", HSD, COUNT(mul, size)),   /* fmul, fmulx */
    ROW("01100101..00110.100gggvvvvvUUUUU", HSD, COUNT(div, size)),   /* fdivr, fdiv */
    ROW("01100101..0001.0100gggvvvvvUUUUU", HSD, COUNT(max, size)),   /* fmaxnm, fmax */
    ROW("01100101..0001.1100gggvvvvvUUUUU", HSD, COUNT(min, size)),   /* fminnm, fmin */
    ROW("01100101..001001100gggvvvvvUUUUU", HSD, COUNT(other, size)), /* fscale */
    ROW("01100101..010...100000vvvvvUUUUU", HSD, COUNT(fma, size)),   /* ftmad */
    ROW("01100101..011000100ggg0000.UUUUU", HSD, COUNT(add, size)),   /* fadd of a constant */
    ROW("01100101..0110.1100ggg0000.UUUUU", HSD, COUNT(sub, size)),   /* fsub, fsubr */
    ROW("01100101..011010100ggg0000.UUUUU", HSD, COUNT(mul, size)),   /* fmul */
    ROW("01100101..0111.0100ggg0000.UUUUU", HSD, COUNT(max, size)),   /* fmaxnm, fmax */
    ROW("01100101..0111.1100ggg0000.UUUUU", HSD, COUNT(min, size)),   /* fminnm, fmin */
    ROW("01100101..000000001gggvvvvvVVVVV", HSD, COUNT(add, size)),   /* faddv */
    ROW("01100101..011000001gggvvvvvUUUUU", HSD, COUNT(add, size)),   /* fadda */
    ROW("01100101..0001.0001gggvvvvvVVVVV", HSD, COUNT(max, size)),   /* fmaxnmv, fmaxv */
    ROW("01100101..0001.1001gggvvvvvVVVVV", HSD, COUNT(min, size)),   /* fminnmv, fminv */
    ROW("01100101..00111.001100vvvvvVVVVV", HSD, COUNT(rcp, size)),   /* frecpe, frsqrte */
    GAP("01100101..0.....111........0...."),
    ROW("01100101..0vvvvv.1.gggvvvvv.PPPP", HSD, COUNT(cmp, size)), /* fcmge, facgt... */
    GAP("01100101..01001.001........1...."),
    ROW("01100101..0100..001gggvvvvv.PPPP", HSD, COUNT(cmp, size)),   /* fcmge... 0 */
    ROW("01100101..001101101gggvvvvvUUUUU", HSD, COUNT(sqrt, size)),  /* fsqrt */
    ROW("01100101..001100101gggvvvvvUUUUU", HSD, COUNT(other, size)), /* frecpx */
    GAP("01100101..000101101............."),
    ROW("01100101..000...101gggvvvvvUUUUU", HSD, COUNT(other, size)), /* frint */
    ROW("0110010100011010101gggvvvvvUUUUU", COUNT(other, f16)),       /* flogb */
    ROW("0110010100011100101gggvvvvvUUUUU", COUNT(other, f32)),
    ROW("0110010100011110101gggvvvvvUUUUU", COUNT(other, f64)),

    ROW("0110010.100010.0101gggvvvvvUUUUU", COUNT(cvt, f32)),   /* fcvt, fcvtnt, bfcvt */
    ROW("0110010.10001001101gggvvvvvUUUUU", WIDE(cvt, f16, 2)), /* fcvt, fcvtlt */
    ROW("0110010.11001011101gggvvvvvUUUUU", WIDE(cvt, f32, 2)),
    ROW("0110010.11001010101gggvvvvvUUUUU", COUNT(cvt, f64)), /* fcvt, fcvtnt */
    ROW("0110010.00001010101gggvvvvvUUUUU", COUNT(cvt, f64)), /* fcvtx, fcvtxnt */
    ROW("0110010111001000101gggvvvvvUUUUU", COUNT(cvt, f64)), /* fcvt */
    ROW("0110010111001001101gggvvvvvUUUUU", WIDE(cvt, f16, 4)),
    ROW("011001010101.01.101gggvvvvvUUUUU", COUNT(cvt, f16)), /* scvtf, ucvtf, fcvtzs, fcvtzu */
    ROW("011001010101.10.101gggvvvvvUUUUU", WIDE(cvt, f16, 2)),
    ROW("011001010101.11.101gggvvvvvUUUUU", WIDE(cvt, f16, 4)),
    ROW("011001011001.10.101gggvvvvvUUUUU", COUNT(cvt, f32)),
    ROW("011001011101.10.101gggvvvvvUUUUU", WIDE(cvt, f32, 2)),
    ROW("011001011101.00.101gggvvvvvUUUUU", COUNT(cvt, f64)),
    ROW("011001011101.11.101gggvvvvvUUUUU", COUNT(cvt, f64)),

    ROW("011001001.1.mmmm00000.vvvvvAAAAA", COUNT(fma, sz)), /* fmla, fmls, indexed */
    ROW("011001000.1..vvv00000.vvvvvAAAAA", COUNT(fma, f16)),
    ROW("011001001.1.mmmm001000vvvvvVVVVV", COUNT(mul, sz)), /* fmul, indexed */
    ROW("011001000.1..vvv001000vvvvvVVVVV", COUNT(mul, f16)),
    ROW("01100100..0vvvvv0..gggvvvvvAAAAA", HSD, COUNT(fma, size)), /* fcmla */
    ROW("011001001.1.mmmm0001..vvvvvAAAAA", COUNT(fma, half_sz)),
    ROW("01100100..00000.100gggvvvvvUUUUU", HSD, COUNT(add, size)), /* fcadd */
    ROW("01100100..010000100gggvvvvvUUUUU", HSD, COUNT(add, size)), /* faddp */
    ROW("01100100..0101.0100gggvvvvvUUUUU", HSD, COUNT(max, size)), /* fmaxnmp, fmaxp */
    ROW("01100100..0101.1100gggvvvvvUUUUU", HSD, COUNT(min, size)), /* fminnmp, fminp */
    ROW("01100100101vvvvv10.00.vvvvvAAAAA", LONG(fma, f16)),        /* fmlalb, fmlslt... */
    ROW("01100100101..vvv01.0..vvvvvAAAAA", LONG(fma, f16)),
    ROW("01100100111vvvvv10000.vvvvvAAAAA", LONG(fma, bf16)), /* bfmlalb, bfmlalt */
    ROW("01100100111..vvv0100..vvvvvAAAAA", LONG(fma, bf16)),
    ROW("01100100011vvvvv100000vvvvvAAAAA", DOT(bf16, 2)), /* bfdot */
    ROW("01100100011..vvv010000vvvvvAAAAA", DOT(bf16, 2)),
    ROW("01100100011vvvvv111001vvvvvAAAAA", MATRIX(bf16, 2)), /* bfmmla */
    ROW("011001001.1vvvvv111001vvvvvAAAAA", MATRIX(sz, 1)),   /* fmmla */
    LAST_ROW,
};

const gflops_a64_row gflops_a64_sve_integer_rows[] = {
    ROW("00000100..11....11100......YYYYY"),      /* incb, decd... */
    ROW("00000100..10....111000.....XXXXX"),      /* cntb, cntd... */
    ROW("00000100..1.....1111.......YYYYY"),      /* sqincb, uqdecd... */
    ROW("00000100..11....11000......UUUUU", HSD), /* inch, decd... */
    ROW("00000100..10....1100.......UUUUU", HSD), /* sqinch, uqdecd... */
    ROW("000001000.1sssss0101.......SSSSS"),      /* addvl, addpl; SME's addsvl, addspl */
    ROW("00000100101111110101.......XXXXX"),      /* rdvl; SME's rdsvl */
    ROW("0000010000100000101111vvvvvVVVVV", ROLE(PREFIX), COPIES), /* movprfx */
    ROW("00000100..010000001gggvvvvvVVVVV", ROLE(PREFIX)),
    ROW("00000100..010001001gggvvvvvUUUUU", ROLE(PREFIX)),
    ROW("00000100011vvvvv001100vvvvvVVVVV", COPIES), /* orr, mov */
    ROW("00000100..1vvvvv001100vvvvvVVVVV"),         /* and, eor, bic */
    GAP("00000100..1.....00001..........."),
    ROW("00000100..1vvvvv000...vvvvvVVVVV"), /* add, sub, sqadd... */
    GAP("0000010000100...001101.........."),
    ROW("00000100..1.....001101vvvvvUUUUU"), /* xar */
    ROW("000001000.1vvvvv001110vvvvvUUUUU"), /* eor3, bcax */
    ROW("00000100..1vvvvv001111vvvvvUUUUU"), /* bsl, nbsl... */
    ROW("00000100..1.....010000.....VVVVV"), /* index */
    ROW("00000100..1.....010001xxxxxVVVVV"),
    ROW("00000100..1xxxxx010010.....VVVVV"),
    ROW("00000100..1xxxxx010011xxxxxVVVVV"),
    GAP("00000100..1.....011001..........", HSD),
    ROW("00000100..1vvvvv0110..vvvvvVVVVV"), /* mul, pmul, smulh, umulh */
    ROW("00000100..1vvvvv01110.vvvvvVVVVV"), /* sqdmulh, sqrdmulh */
    GAP("00000100..1.....100.10.........."),
    GAP("0000010000100...1001............"),
    ROW("00000100..1vvvvv1000..vvvvvVVVVV", BHS), /* asr, lsr, lsl */
    ROW("00000100..1.....1001..vvvvvVVVVV"),
    ROW("00000100..1vvvvv1010..vvvvvVVVVV"),                          /* adr */
    ROW("00000100..1vvvvv101100vvvvvVVVVV", HSD),                     /* ftssel */
    ROW("00000100..100000101110vvvvvVVVVV", HSD, COUNT(other, size)), /* fexpa */

    ROW("00000100..0vvvvv01.gggvvvvvAAAAA", COUNT(fma, int_size)), /* mla, mls */
    ROW("00000100..0vvvvv11.gggaaaaaUUUUU", COUNT(fma, int_size)), /* mad, msb */
    GAP("00000100..000010000............."),
    GAP("00000100..010001000............."),
    ROW("00000100..0..0..000gggvvvvvUUUUU"),      /* add, sub, smax, mul, and... */
    ROW("00000100..00110.000gggvvvvvUUUUU"),      /* sabd, uabd */
    ROW("00000100..0101..000gggvvvvvUUUUU", SD),  /* sdiv, udivr... */
    ROW("00000100..000000001gggvvvvvVVVVV", BHS), /* saddv */
    ROW("00000100..000001001gggvvvvvVVVVV"),      /* uaddv */
    GAP("00000100..011011001............."),
    ROW("00000100..0.10..001gggvvvvvVVVVV"), /* smaxv, uminv, orv, andv... */
    GAP("000001000000....100...00........"),
    GAP("00000100..0..010100............."),
    GAP("00000100..000101100............."),
    GAP("00000100..0.1110100............."),
    GAP("00000100..010110100............."),
    ROW("00000100..000...100ggg.....UUUUU"), /* asr, lsl, asrd, sqshl... */
    ROW("00000100..0011..100ggg.....UUUUU"), /* srshr, urshr, sqshlu */
    ROW("00000100..010...100gggvvvvvUUUUU"), /* asr, lslr... */
    ROW("00000100..0110..100gggvvvvvUUUUU", BHS),
    ROW("00000100..01000.101gggvvvvvUUUUU", HSD), /* sxtb, uxtb */
    ROW("00000100..01001.101gggvvvvvUUUUU", SD),  /* sxth, uxth */
    ROW("00000100..01010.101gggvvvvvUUUUU", D),   /* sxtw, uxtw */
    ROW("00000100..01011.101gggvvvvvUUUUU"),      /* abs, neg */
    ROW("00000100..0110..101gggvvvvvUUUUU"),      /* cls, clz, cnt, cnot */
    ROW("00000100..01110.101gggvvvvvUUUUU", HSD), /* fabs, fneg */
    ROW("00000100..011110101gggvvvvvUUUUU"),      /* not */
    LAST_ROW,
};

const gflops_a64_row gflops_a64_sve_permute_rows[] = {
    ROW("00000101..1vvvvv11....vvvvvVVVVV"), /* sel */
    GAP("00000101..1.....01111..........."),
    ROW("00000101..1vvvvv011...vvvvvVVVVV"), /* zip, uzp, trn */
    GAP("00000101101.....00010..........."),
    ROW("00000101101vvvvv000...vvvvvVVVVV"),
    GAP("00000101..100000001000.........."),
    ROW("00000101..1.....001000vvvvvVVVVV"), /* dup */
    ROW("00000101..100000001110sssssVVVVV"),
    ROW("00000101110000.............VVVVV"), /* dupm */
    ROW("00000101..0000.............UUUUU"), /* orr, eor, and with a constant */
    GAP("000001010001....0.1............."),
    ROW("00000101..01....00.........VVVVV"), /* cpy */
    ROW("00000101..01....01.........UUUUU"),
    ROW("00000101..100000100gggvvvvvUUUUU"),
    ROW("00000101..101000101gggsssssUUUUU"),
    ROW("00000101..01....110........UUUUU", HSD), /* fcpy */
    ROW("00000101001.....000...vvvvvUUUUU"),      /* ext */
    ROW("00000101011.....000...wwwwwVVVVV"),
    ROW("00000101..1vvvvv001100vvvvvVVVVV"), /* tbl */
    ROW("00000101..1vvvvv001010wwwwwVVVVV"),
    ROW("00000101..1vvvvv001011vvvvvUUUUU"), /* tbx */
    ROW("00000101..100100001110xxxxxUUUUU"), /* insr */
    ROW("00000101..110100001110vvvvvUUUUU"),
    ROW("00000101..1100..001110vvvvvVVVVV", HSD), /* sunpklo, uunpkhi... */
    ROW("00000101..111000001110vvvvvVVVVV"),      /* rev */
    ROW("00000101..100001100gggvvvvvVVVVV", SD),  /* compact */
    ROW("00000101..10000.101gggvvvvvXXXXX"),      /* lasta, lastb */
    ROW("00000101..10001.100gggvvvvvVVVVV"),
    ROW("00000101..11000.101gggvvvvvYYYYY"), /* clasta, clastb */
    ROW("00000101..1010..100gggvvvvvUUUUU"),
    ROW("00000101..100100100gggvvvvvUUUUU", HSD), /* revb */
    ROW("00000101..100101100gggvvvvvUUUUU", SD),  /* revh */
    ROW("00000101..100110100gggvvvvvUUUUU", D),   /* revw */
    ROW("00000101..100111100gggvvvvvUUUUU"),      /* rbit */
    ROW("00000101..101100100gggvvvvvUUUUU"),      /* splice */
    ROW("00000101..101101100gggwwwwwVVVVV"),
    GAP("00000101..10....01011..........."),
    ROW("00000101..10....010...0....0PPPP"), /* zip, uzp, trn of predicates */
    ROW("000001010011000.0100000....0PPPP"), /* punpklo, punpkhi */
    ROW("00000101..1101000100000....0PPPP"), /* rev */
    LAST_ROW,
};

const gflops_a64_row gflops_a64_sve_predicate_rows[] = {
    ROW("00100101..1xxxxx000...xxxxx.PPPP"), /* whilelo, whilege... */
    ROW("00100101..1xxxxx001100xxxxx.PPPP"), /* whilewr, whilerw */
    ROW("001001011.1xxxxx001000xxxxx.0000"), /* ctermeq, ctermne */
    ROW("00100101..01100.111000.....0PPPP"), /* ptrue */
    ROW("0010010100011000111001000000PPPP"), /* pfalse */
    ROW("001001010101000011....0....00000"), /* ptest */
    ROW("00100101010110001100000....0PPPP"), /* pfirst */
    ROW("00100101..0110011100010....0PPPP"), /* pnext */
    ROW("001001010.0110001111000....0PPPP"), /* rdffr */
    ROW("0010010100011001111100000000PPPP"),
    ROW("00100101001010001001000....00000"), /* wrffr */
    ROW("00100101001011001001000000000000"), /* setffr */
    GAP("001001010100....01....1....1...."),
    ROW("00100101..00....01..........PPPP"),      /* and, orr, sel... of predicates */
    ROW("001001010.00....11....0.....PPPP"),      /* brkpa, brkpb */
    ROW("00100101.001000001....0.....PPPP"),      /* brka, brkb */
    ROW("00100101.101000001....0....0PPPP"),      /* brkas, brkbs */
    ROW("001001010.01100001....0....0PPPP"),      /* brkn */
    ROW("00100100..0vvvvv.00gggvvvvv.PPPP"),      /* cmphs, cmpge... */
    ROW("00100100..0vvvvv101gggvvvvv.PPPP"),      /* cmpeq, cmpne */
    ROW("00100100..0vvvvv...gggvvvvv.PPPP", BHS), /* the same with 64 bits */
    ROW("00100100..1........gggvvvvv.PPPP"),      /* the same with a constant */
    ROW("00100101..0.....00.gggvvvvv.PPPP"),
    ROW("00100101..0.....100gggvvvvv.PPPP"),
    ROW("00100101..10000010....0....XXXXX"), /* cntp */
    ROW("00100101..10110.1000100....YYYYY"), /* incp, decp */
    ROW("00100101..10110.1000000....UUUUU", HSD),
    ROW("00100101..1010..10001.0....YYYYY"), /* sqincp, uqdecp... */
    ROW("00100101..1010..1000000....UUUUU", HSD),
    GAP("00100101001.....111............."),
    GAP("00100101..10001011.............."),
    ROW("00100101..100...11.........UUUUU"),      /* add, sub, sqadd... a constant */
    ROW("00100101..1010..110........UUUUU"),      /* smax, umin... */
    ROW("00100101..110000110........UUUUU"),      /* mul */
    ROW("00100101..11100011.........VVVVV"),      /* dup */
    ROW("00100101..111001110........VVVVV", HSD), /* fdup */
    LAST_ROW,
};

const gflops_a64_row gflops_a64_sve2_integer_rows[] = {
    ROW("01000100100vvvvv00000.vvvvvAAAAA", DOT(int8, 4)), /* sdot, udot */
    ROW("01000100101..vvv00000.vvvvvAAAAA", DOT(int8, 4)),
    ROW("01000100110vvvvv00000.vvvvvAAAAA", DOT(int16, 4)),
    ROW("01000100111.vvvv00000.vvvvvAAAAA", DOT(int16, 4)),
    ROW("01000100100vvvvv011110vvvvvAAAAA", DOT(int8, 4)), /* usdot, sudot */
    ROW("01000100101..vvv00011.vvvvvAAAAA", DOT(int8, 4)),
    ROW("01000100100vvvvv0001..vvvvvAAAAA", DOT(int8, 4)), /* cdot */
    ROW("01000100101..vvv0100..vvvvvAAAAA", DOT(int8, 4)),
    ROW("01000100110vvvvv0001..vvvvvAAAAA", DOT(int16, 4)),
    ROW("01000100111.vvvv0100..vvvvvAAAAA", DOT(int16, 4)),
    ROW("01000101..0vvvvv100110vvvvvAAAAA", B | SD, MATRIX(int8, 4)), /* smmla, usmmla, ummla */
    ROW("01000100..0vvvvv010...vvvvvAAAAA", HSD, LONG(fma, half_int_size)), /* smlalb... */
    ROW("010001001.1.mmmm10....vvvvvAAAAA", LONG(fma, half_int_size)),
    ROW("01000100..0vvvvv0110..vvvvvAAAAA", HSD, LONG(fma, half_int_size)), /* sqdmlalb... */
    ROW("01000100..0vvvvv00001.vvvvvAAAAA", HSD, LONG(fma, half_int_size)),
    ROW("010001001.1.mmmm001...vvvvvAAAAA", LONG(fma, half_int_size)),
    ROW("01000100..0vvvvv001...vvvvvAAAAA", COUNT(fma, int_size)), /* cmla, sqrdcmlah */
    ROW("010001001.1.mmmm011...vvvvvAAAAA", COUNT(fma, half_int_size)),
    ROW("01000100..0vvvvv01110.vvvvvAAAAA", COUNT(fma, int_size)), /* sqrdmlah, sqrdmlsh */
    ROW("010001000.1..vvv00010.vvvvvAAAAA", COUNT(fma, int16)),
    ROW("010001001.1.mmmm00010.vvvvvAAAAA"),
    ROW("010001000.1..vvv00001.vvvvvAAAAA", COUNT(fma, int16)), /* mla, mls */
    ROW("010001001.1.mmmm00001.vvvvvAAAAA"),
    GAP("01000100..1.....111111.........."),
    ROW("01000100..1.mmmm1111..vvvvvVVVVV"), /* sqdmulh, sqrdmulh, mul */
    ROW("010001001.1.mmmm11....vvvvvVVVVV"), /* smullb, sqdmullt... */
    GAP("01000100..000.0.100............."),
    ROW("01000100..0.....100gggvvvvvUUUUU"),      /* srshl, shadd, sqadd... */
    ROW("010001001000000.101gggvvvvvUUUUU"),      /* urecpe, ursqrte */
    ROW("01000100..00100.101gggvvvvvUUUUU"),      /* sqabs, sqneg */
    ROW("01000100..00010.101gggvvvvvUUUUU", HSD), /* sadalp, uadalp */
    ROW("01000100..010001101gggvvvvvUUUUU"),      /* addp */
    ROW("01000100..0101..101gggvvvvvUUUUU"),      /* smaxp, uminp... */

    ROW("01000101..0vvvvv01101.vvvvvVVVVV", BH | D), /* pmullb, pmullt */
    GAP("01000101..0.....01101..........."),
    GAP("01000101..0.....0010............"),
    GAP("01000101..0.....100001.........."),
    ROW("01000101..0vvvvv0.....vvvvvVVVVV", HSD), /* saddlb, usubwt, smullb... */
    ROW("01000101..0vvvvv1000..vvvvvVVVVV", HSD), /* saddlbt, ssublbt, ssubltb */
    ROW("01000101..0vvvvv10010.vvvvvUUUUU"),      /* eorbt, eortb */
    GAP("01000101..0.....101111.........."),
    ROW("01000101..0vvvvv1011..vvvvvVVVVV"),      /* bext, bdep, bgrp */
    ROW("01000101..0vvvvv1100..vvvvvUUUUU", HSD), /* sabalb, uabalt... */
    ROW("01000101..0vvvvv11010.vvvvvUUUUU"),      /* adclb, sbclt... */
    ROW("01000101..00000.11011.vvvvvUUUUU"),      /* cadd, sqcadd */
    ROW("01000101..0vvvvv11111.vvvvvUUUUU"),      /* saba, uaba */
    GAP("0100010100000..................."),
    ROW("010001010.0.....1010..vvvvvVVVVV"),      /* sshllb, ushllt... */
    ROW("01000101..0.....111...vvvvvUUUUU"),      /* ssra, ursra, sri, sli */
    ROW("010001010.1vvvvv100gggvvvvv.PPPP"),      /* match, nmatch */
    ROW("01000101001vvvvv101000vvvvvVVVVV"),      /* histseg */
    ROW("010001011.1vvvvv110gggvvvvvVVVVV"),      /* histcnt */
    ROW("010001010010000011100.00000UUUUU"),      /* aesmc, aesimc */
    ROW("010001010010001011100.vvvvvUUUUU"),      /* aese, aesd */
    ROW("0100010100100011111000vvvvvUUUUU"),      /* sm4e */
    ROW("01000101001vvvvv11110.vvvvvVVVVV"),      /* sm4ekey, rax1 */
    ROW("01000101..1vvvvv011..0vvvvvVVVVV", HSD), /* addhnb, rsubhnb... */
    ROW("01000101..1vvvvv011..1vvvvvUUUUU", HSD), /* addhnt, rsubhnt... */
    GAP("0100010100100..................."),
    ROW("010001010.1.....00...0vvvvvVVVVV"), /* shrnb, sqrshrunb... */
    ROW("010001010.1.....00...1vvvvvUUUUU"), /* shrnt, sqrshrunt... */
    GAP("010001010.1.....01011..........."),
    GAP("010001010.111..................."),
    GAP("010001010111...................."),
    GAP("01000101011.1..................."),
    ROW("010001010.1..000010..0vvvvvVVVVV"), /* sqxtnb, uqxtnb, sqxtunb */
    ROW("010001010.1..000010..1vvvvvUUUUU"), /* sqxtnt, uqxtnt, sqxtunt */
    LAST_ROW,
};
