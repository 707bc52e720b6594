/* Loads and stores. */
#include "instrument/tracer/aarch64/decode/notation.h"

#define TWO .memory.more = 1
#define EIGHT .memory.more = 7
#define ELEMENT(size) .memory.element = (size)

const gflops_a64_row gflops_a64_memory_rows[] = {
    ROW("zz11100101uuuuuuuuuuuusssssXXXXX", LOAD(SCALED, 0)),  /* ldr */
    ROW("zz11100100uuuuuuuuuuuusssssxxxxx", STORE(SCALED, 0)), /* str */
    ROW("zz11110101uuuuuuuuuuuusssssVVVVV", LOAD(SCALED, 0)),
    ROW("zz11110100uuuuuuuuuuuusssssvvvvv", STORE(SCALED, 0)),
    ROW("0011110111uuuuuuuuuuuusssssVVVVV", LOAD(SCALED, 4)),
    ROW("0011110110uuuuuuuuuuuusssssvvvvv", STORE(SCALED, 4)),
    ROW("0z1110011.uuuuuuuuuuuusssssXXXXX", LOAD(SCALED, 0)), /* ldrsb, ldrsh */
    ROW("1011100110uuuuuuuuuuuusssssXXXXX", LOAD(SCALED, 2)), /* ldrsw */
    ROW("1111100110uuuuuuuuuuuusssss....."),                  /* prfm */

    ROW("z010100..1iiiiiiiXXXXXsssssXXXXX", LOAD(PAIR, 2), TWO),  /* ldp, ldnp */
    ROW("z010100..0iiiiiiixxxxxsssssxxxxx", STORE(PAIR, 2), TWO), /* stp, stnp */
    GAP("1110110........................."),
    ROW("zz10110..1iiiiiiiVVVVVsssssVVVVV", LOAD(PAIR, 2), TWO),
    ROW("zz10110..0iiiiiiivvvvvsssssvvvvv", STORE(PAIR, 2), TWO),
    GAP("011010000......................."),
    ROW("0110100..1iiiiiiiXXXXXsssssXXXXX", LOAD(PAIR, 2), TWO),              /* ldpsw */
    ROW("0110100..0iiiiiiixxxxxsssssxxxxx", STORE(PAIR, 3), TWO, ELEMENT(1)), /* stgp */

    ROW("zz111000011xxxxx.1..10sssssXXXXX", LOAD(REGISTER, 0)),  /* ldr */
    ROW("zz111000001xxxxx.1..10sssssxxxxx", STORE(REGISTER, 0)), /* str */
    ROW("zz111100011xxxxx.1..10sssssVVVVV", LOAD(REGISTER, 0)),
    ROW("zz111100001xxxxx.1..10sssssvvvvv", STORE(REGISTER, 0)),
    ROW("00111100111xxxxx.1..10sssssVVVVV", LOAD(REGISTER, 4)),
    ROW("00111100101xxxxx.1..10sssssvvvvv", STORE(REGISTER, 4)),
    ROW("0z1110001.1xxxxx.1..10sssssXXXXX", LOAD(REGISTER, 0)), /* ldrsb, ldrsh */
    ROW("10111000101xxxxx.1..10sssssXXXXX", LOAD(REGISTER, 2)), /* ldrsw */
    ROW("11111000101xxxxx.1..10sssss....."),                    /* prfm */

    ROW("zz111000010iiiiiiiii..sssssXXXXX", LOAD(UNSCALED, 0)),  /* ldr, ldur, ldtr */
    ROW("zz111000000iiiiiiiii..sssssxxxxx", STORE(UNSCALED, 0)), /* str, stur, sttr */
    GAP("..111100..0.........10.........."),
    ROW("zz111100010iiiiiiiii..sssssVVVVV", LOAD(UNSCALED, 0)),
    ROW("zz111100000iiiiiiiii..sssssvvvvv", STORE(UNSCALED, 0)),
    ROW("00111100110iiiiiiiii..sssssVVVVV", LOAD(UNSCALED, 4)),
    ROW("00111100100iiiiiiiii..sssssvvvvv", STORE(UNSCALED, 4)),
    ROW("0z1110001.0iiiiiiiii..sssssXXXXX", LOAD(UNSCALED, 0)), /* ldrsb, ldrsh */
    ROW("10111000100iiiiiiiii..sssssXXXXX", LOAD(UNSCALED, 2)), /* ldrsw */
    ROW("11111000100iiiiiiiii00sssss....."),                    /* prfum */

    ROW("0.00110001000000......sssssVVVVV", LOAD(STRUCTURES, 0)), /* ld1 to ld4 */
    ROW("0.001100110xxxxx......sssssVVVVV", LOAD(STRUCTURES, 0)),
    ROW("0.00110000000000......sssssvvvvv", STORE(STRUCTURES, 0)), /* st1 to st4 */
    ROW("0.001100100xxxxx......sssssvvvvv", STORE(STRUCTURES, 0)),
    ROW("0.00110101.0000011....sssssVVVVV", LOAD(STRUCTURE, 0)), /* ld1r to ld4r */
    ROW("0.00110111.xxxxx11....sssssVVVVV", LOAD(STRUCTURE, 0)),
    GAP("0.001101.0......11.............."),
    ROW("0.00110101.00000......sssssUUUUU", LOAD(STRUCTURE, 0)), /* ld1 to ld4, one lane */
    ROW("0.00110111.xxxxx......sssssUUUUU", LOAD(STRUCTURE, 0)),
    ROW("0.00110100.00000......sssssvvvvv", STORE(STRUCTURE, 0)), /* st1 to st4, one lane */
    ROW("0.00110110.xxxxx......sssssvvvvv", STORE(STRUCTURE, 0)),

    ROW("0z011000iiiiiiiiiiiiiiiiiiiXXXXX", LOAD(LITERAL, 2), ROLE(LITERAL)), /* ldr */
    ROW("10011000iiiiiiiiiiiiiiiiiiiXXXXX", LOAD(LITERAL, 2), ROLE(LITERAL)), /* ldrsw */
    ROW("11011000iiiiiiiiiiiiiiiiiii.....", ROLE(LITERAL)),                   /* prfm */
    GAP("11011100........................"),
    ROW("zz011100iiiiiiiiiiiiiiiiiiiVVVVV", LOAD(LITERAL, 2), ROLE(LITERAL)),

    ROW("zz001000010...........sssssXXXXX", LOAD(BASE, 0), ROLE(LOAD_EXCLUSIVE)),        /* ldxr */
    ROW("zz001000000XXXXX......sssssxxxxx", STORE(BASE, 0), ROLE(STORE_EXCLUSIVE)),      /* stxr */
    ROW("1z001000011......XXXXXsssssXXXXX", LOAD(BASE, 2), TWO, ROLE(LOAD_EXCLUSIVE)),   /* ldxp */
    ROW("1z001000001XXXXX.xxxxxsssssxxxxx", STORE(BASE, 2), TWO, ROLE(STORE_EXCLUSIVE)), /* stxp */
    ROW("zz001000110...........sssssXXXXX", LOAD(BASE, 0)),        /* ldar, ldlar */
    ROW("zz001000100...........sssssxxxxx", STORE(BASE, 0)),       /* stlr, stllr */
    ROW("zz11100010111111110000sssssXXXXX", LOAD(BASE, 0)),        /* ldapr */
    ROW("zz011001010iiiiiiiii00sssssXXXXX", LOAD(UNSCALED, 0)),    /* ldapur */
    ROW("0z0110011.0iiiiiiiii00sssssXXXXX", LOAD(UNSCALED, 0)),    /* ldapursb, ldapursh */
    ROW("10011001100iiiiiiiii00sssssXXXXX", LOAD(UNSCALED, 2)),    /* ldapursw */
    ROW("zz011001000iiiiiiiii00sssssxxxxx", STORE(UNSCALED, 0)),   /* stlur */
    ROW("zz0010001.1YYYYY.11111sssssxxxxx", UPDATE(BASE, 0)),      /* cas */
    ROW("0z0010000.1YYYY0.11111sssssxxxx0", UPDATE(BASE, 2), TWO), /* casp */
    ROW("zz111000..1xxxxx0...00sssssXXXXX", UPDATE(BASE, 0)),      /* ldadd, ldclr and their kin */
    ROW("zz111000..1xxxxx100000sssssXXXXX", UPDATE(BASE, 0)),      /* swp */
    ROW("11111000.i1iiiiiiiii.1sssssXXXXX", LOAD(AUTHENTICATED, 3)), /* ldraa, ldrab */
    GAP("11111000001.....1...00.....11..."),
    ROW("1111100000111111110100sssssXXXX0", LOAD(BASE, 3), EIGHT),  /* ld64b */
    ROW("1111100000111111100100sssssxxxx0", STORE(BASE, 3), EIGHT), /* st64b */
    ROW("11111000001XXXXX101.00sssssxxxx0", STORE(BASE, 3), EIGHT), /* st64bv, st64bv0 */

    ROW("11011001011iiiiiiiii00sssssYYYYY"), /* ldg */
    GAP("11011001..1.........00.........."), /* stgm and its kin, for a kernel */
    ROW("11011001.01iiiiiiiii..ssssssssss", .memory.mode = GFLOPS_A64_AT_GRANULE), /* stg, st2g */
    ROW("11011001z11iiiiiiiii..ssssssssss", STORE(GRANULE, 4)),                    /* stzg, stz2g */
    ROW("00011.010.0YYYYY....01YYYYYYYYYY", UPDATE(RANGE, 0), ROLE(PREFIX)),       /* cpyp, cpym */
    ROW("00011.01100YYYYY....01YYYYYYYYYY", UPDATE(RANGE, 0)),                     /* cpye */
    ROW("00011.01110xxxxx0...01YYYYYYYYYY", STORE(RANGE, 0), ROLE(PREFIX)),        /* setp, setm */
    ROW("00011.01110xxxxx10..01YYYYYYYYYY", STORE(RANGE, 0)),                      /* sete */
    LAST_ROW,
};

const gflops_a64_row gflops_a64_sve_memory_rows[] = {
    ROW("1010010tttt.iiii101gggsssssVVVVV", LOAD(ELEMENTS, 0)), /* ld1, ldnf1 */
    ROW("1010010ttttrrrrr010gggsssssVVVVV", LOAD(ELEMENTS, 0)), /* ld1 */
    ROW("1010010ttttxxxxx011gggsssssVVVVV", LOAD(ELEMENTS, 0)), /* ldff1 */
    ROW("1010010zznn0iiii111gggsssssVVVVV", LOAD(ELEMENTS, 0)), /* ldnt1, ld2 to ld4 */
    ROW("1010010zznnrrrrr110gggsssssVVVVV", LOAD(ELEMENTS, 0)),
    ROW("1010010zz0.0iiii001gggsssssVVVVV", LOAD(REPLICATED, 0)), /* ld1rq, ld1ro */
    ROW("1010010zz0.rrrrr000gggsssssVVVVV", LOAD(REPLICATED, 0)),
    ROW("1000010tt1uuuuuu1ttgggsssssVVVVV", LOAD(SCALED, 0)), /* ld1r */
    ROW("1000010110iiiiii010iiisssssVVVVV", LOAD(SPILL, 0)),  /* ldr */
    ROW("1000010110iiiiii000iiisssss0PPPP", LOAD(SPILL, 0)),
    ROW("1110010110iiiiii010iiisssssvvvvv", STORE(SPILL, 0)), /* str */
    ROW("1110010110iiiiii000iiisssss0....", STORE(SPILL, 0)),
    ROW("1110010zzee0iiii111gggsssssvvvvv", STORE(ELEMENTS, 0)), /* st1 */
    ROW("1110010zzeerrrrr010gggsssssvvvvv", STORE(ELEMENTS, 0)),
    ROW("1110010zznn1iiii111gggsssssvvvvv", STORE(ELEMENTS, 0)), /* stnt1, st2 to st4 */
    ROW("1110010zznnrrrrr011gggsssssvvvvv", STORE(ELEMENTS, 0)),

    ROW("1000010111iiiiii0..gggsssss0...."), /* prfb, prfh, prfw, prfd */
    ROW("1000010..00rrrrr110gggsssss0...."),
    ROW("1.00010..00.....111gggvvvvv0...."),
    ROW("1.0001000.1vvvvv0..gggsssss0...."),
    ROW("11000100011vvvvv1..gggsssss0...."),

    /* No gather scales a byte's index, or extends the sign of a whole element. */
    GAP("1.0001000.1.....0..............."),
    GAP("11000100011.....1..............."),
    GAP("10000101000.....100............."),
    GAP("100001010.......00.............."),
    GAP("10000101001.....10.............."),
    GAP("110001011........0.............."),
    ROW("1000010zz..vvvvv0..gggsssssVVVVV", LOAD(GATHER, 0), ELEMENT(2)), /* ld1, ldff1 */
    ROW("1000010zz01.....1..gggvvvvvVVVVV", LOAD(GATHER, 0), ELEMENT(2)),
    ROW("1000010zz00xxxxx10.gggvvvvvVVVVV", LOAD(GATHER, 0), ELEMENT(2)), /* ldnt1 */
    ROW("1100010zz..vvvvv0..gggsssssVVVVV", LOAD(GATHER, 0), ELEMENT(3)), /* ld1, ldff1 */
    ROW("1100010zz1.vvvvv1..gggsssssVVVVV", LOAD(GATHER, 0), ELEMENT(3)),
    ROW("1100010zz01.....1..gggvvvvvVVVVV", LOAD(GATHER, 0), ELEMENT(3)),
    ROW("1100010zz00xxxxx1.0gggvvvvvVVVVV", LOAD(GATHER, 0), ELEMENT(3)),  /* ldnt1 */
    ROW("1110010zz10.....101gggvvvvvvvvvv", STORE(GATHER, 0), ELEMENT(3)), /* st1 */
    ROW("1110010zz11.....101gggvvvvvvvvvv", STORE(GATHER, 0), ELEMENT(2)),
    GAP("111001000.1....................."),
    ROW("1110010zz0.vvvvv101gggsssssvvvvv", STORE(GATHER, 0), ELEMENT(3)),
    ROW("1110010zz0.vvvvv1.0gggsssssvvvvv", STORE(GATHER, 0), ELEMENT(3)),
    ROW("1110010zz1.vvvvv1.0gggsssssvvvvv", STORE(GATHER, 0), ELEMENT(2)),
    ROW("1110010zz00xxxxx001gggvvvvvvvvvv", STORE(GATHER, 0), ELEMENT(3)), /* stnt1 */
    ROW("1110010zz10xxxxx001gggvvvvvvvvvv", STORE(GATHER, 0), ELEMENT(2)),
    LAST_ROW,
};
