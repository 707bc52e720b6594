/* Integer instructions, branches and system instructions. */
#include "instrument/tracer/aarch64/decode/notation.h"

#define X16 (1U << 16)
#define X17 (1U << 17)
#define X30 (1U << GFLOPS_LINK_REGISTER)
#define SP (1U << GFLOPS_SP)

const gflops_a64_row gflops_a64_immediate_rows[] = {
    ROW("..0100010.............sssssSSSSS"), /* add, sub */
    ROW("..1100010.............sssssXXXXX"), /* adds, subs, cmp */
    GAP("0..1001001......................"),
    ROW(".11100100.............xxxxxXXXXX"), /* ands, tst */
    ROW("...100100.............xxxxxSSSSS"), /* and, orr, eor */
    GAP("0..1001011......................"),
    ROW("..0100101..................XXXXX"),                /* movn, movz */
    ROW(".11100101..................YYYYY"),                /* movk */
    ROW("...10000iiiiiiiiiiiiiiiiiiiXXXXX", ROLE(ADDRESS)), /* adr, adrp */
    ROW("1.01001101............xxxxxXXXXX"),                /* sbfm, ubfm: shifts and extensions */
    ROW("0.010011000.....0.....xxxxxXXXXX"),
    ROW("1011001101............xxxxxYYYYY"), /* bfm */
    ROW("00110011000.....0.....xxxxxYYYYY"),
    ROW("10010011110xxxxx......xxxxxXXXXX"), /* extr */
    ROW("00010011100xxxxx0.....xxxxxXXXXX"),
    ROW("1.01000110......00....sssssSSSSS"), /* addg, subg */
    ROW(".00100011100..........xxxxxXXXXX"), /* smax, umax, smin, umin */
    LAST_ROW,
};

const gflops_a64_row gflops_a64_register_rows[] = {
    ROW("1..01010...xxxxx......xxxxxXXXXX"), /* and, orr, eor, bic, mov */
    ROW("0..01010...xxxxx0.....xxxxxXXXXX"),
    ROW("1..01011..0xxxxx......xxxxxXXXXX", BHS), /* add, sub, cmp */
    ROW("0..01011..0xxxxx0.....xxxxxXXXXX", BHS),
    GAP("...01011001........11..........."),
    GAP("...01011001........101.........."),
    ROW("..001011001xxxxx......sssssSSSSS"), /* add, sub, extended */
    ROW("..101011001xxxxx......sssssXXXXX"), /* adds, subs, extended */
    ROW("..011010100xxxxx....0.xxxxxXXXXX"), /* csel, csinc, csinv, csneg */
    ROW("..111010010xxxxx....00xxxxx0...."), /* ccmp, ccmn */
    ROW("..111010010.........10xxxxx0...."),
    ROW(".0011011000xxxxx.xxxxxxxxxxXXXXX"), /* madd, msub */
    ROW("10011011.01xxxxx.xxxxxxxxxxXXXXX"), /* smaddl, umaddl, smsubl, umsubl */
    ROW("10011011.10xxxxx0.....xxxxxXXXXX"), /* smulh, umulh */
    ROW("...11010000xxxxx000000xxxxxXXXXX"), /* adc, sbc */
    ROW(".0011010110xxxxx00001.xxxxxXXXXX"), /* udiv, sdiv */
    ROW(".0011010110xxxxx0010..xxxxxXXXXX"), /* lsl, lsr, asr, ror */
    ROW(".0011010110xxxxx0110..xxxxxXXXXX"), /* smax, umax, smin, umin */
    GAP("00011010110.....010.11.........."),
    ROW("00011010110xxxxx010...xxxxxXXXXX"), /* crc32 */
    ROW("10011010110xxxxx010.11xxxxxXXXXX"),
    GAP("0101101011000000000011.........."),
    ROW(".101101011000000000...xxxxxXXXXX"), /* rbit, rev, clz, cls, ctz, cnt */
    ROW(".101101011000000001000xxxxxXXXXX"), /* abs */
    ROW("1101101011000001000...sssssYYYYY"), /* pacia, autia and their kin */
    ROW("1101101011000001001...11111YYYYY"), /* paciza, autiza */
    ROW("110110101100000101000.11111YYYYY"), /* xpaci, xpacd */
    ROW("10011010110sssss001100xxxxxXXXXX"), /* pacga */
    ROW("10.11010110sssss000000sssssXXXXX"), /* subp */
    ROW("10011010110xxxxx000100sssssSSSSS"), /* irg */
    ROW("10011010110xxxxx000101sssssXXXXX"), /* gmi */
    ROW("10111010000......00001xxxxx0...."), /* rmif */
    ROW("00111010000000000.0010xxxxx01101"), /* setf8, setf16 */
    LAST_ROW,
};

/* Foreign are brk, transactions, what only a kernel may do, and whatever could start SME. */
const gflops_a64_row gflops_a64_control_rows[] = {
    ROW("01010100iiiiiiiiiiiiiiiiiii.....", FORM(BRANCH)),                    /* b.cond, bc.cond */
    ROW("100101iiiiiiiiiiiiiiiiiiiiiiiiii", FORM(CALL)),                      /* bl */
    ROW("000101iiiiiiiiiiiiiiiiiiiiiiiiii", FORM(JUMP)),                      /* b */
    ROW(".011010.iiiiiiiiiiiiiiiiiiixxxxx", FORM(BRANCH)),                    /* cbz, cbnz */
    ROW(".011011......iiiiiiiiiiiiiixxxxx", FORM(BRANCH)),                    /* tbz, tbnz */
    ROW("1101011001011111000000xxxxx00000", FORM(RETURN)),                    /* ret */
    ROW("1101011000111111000000xxxxx00000", FORM(INDIRECT_CALL)),             /* blr */
    ROW("1101011000011111000000xxxxx00000", FORM(INDIRECT_JUMP)),             /* br */
    ROW("110101100101111100001.1111111111", FORM(RETURN), .reads = X30 | SP), /* retaa */
    ROW("110101100011111100001.xxxxx11111", FORM(INDIRECT_CALL)),             /* blraaz */
    ROW("110101110011111100001.xxxxxsssss", FORM(INDIRECT_CALL)),             /* blraa */
    ROW("110101100001111100001.xxxxx11111", FORM(INDIRECT_JUMP)),             /* braaz */
    ROW("110101110001111100001.xxxxxsssss", FORM(INDIRECT_JUMP)),             /* braa */
    ROW("11010100000................00001", FORM(SYSCALL)),                   /* svc */
    ROW("11010100010................00000", .ends_code = true),               /* hlt */
    ROW("0000000000000000................", .ends_code = true),               /* udf */

    ROW("110101010000001100100011..111111", .reads = X30 | SP, .writes = X30),  /* paciasp */
    ROW("110101010000001100100011..011111", .reads = X30, .writes = X30),       /* paciaz */
    ROW("11010101000000110010000011111111", .reads = X30, .writes = X30),       /* xpaclri */
    ROW("110101010000001100100001..011111", .reads = X16 | X17, .writes = X17), /* pacia1716 */
    ROW("11010101000000110010010100011111", .reads = X16, .writes = X16),       /* chkfeat */
    GAP("11010101000000110010010011111111"), /* pacm, after which a signature depends on the pc */
    ROW("11010101000000110010.......11111"), /* nop, bti and all other hints */
    ROW("11010101000000110011....11011111", ROLE(BARRIER)), /* isb */
    ROW("11010101000000110011....10.11111"),                /* dsb, dmb */
    ROW("11010101000000110011..1000111111"),                /* dsb nxs */
    ROW("11010101000000110011....01011111"),                /* clrex */
    ROW("11010101000000110011000011111111"),                /* sb */
    ROW("11010101000000110001000000.xxxxx"),                /* wfet, wfit */
    ROW("11010101000000000100000000.11111"),                /* cfinv, xaflag */
    ROW("11010101000000000100000001011111"),                /* axflag */
    ROW("11010101000000110100000.00111111"),                /* msr ssbs */
    ROW("11010101000000110100000.01011111"),                /* msr dit */
    ROW("11010101000000110100000.10011111"),                /* msr tco */
    ROW("1101010100000011010001.001111111"),                /* smstop */
    ROW("11010101000000110100001001111111"),
    GAP("110101010001101101000010010....."),                 /* msr svcr */
    ROW("110101010001...............xxxxx"),                 /* msr */
    ROW("110101010011...............XXXXX"),                 /* mrs */
    ROW("110101010000101101110100001xxxxx", STORE(BASE, 6)), /* dc zva */
    ROW("110101010000101101110100100xxxxx", STORE(BASE, 6)), /* dc gzva */
    GAP("110101010000101101110111........"),                 /* the guarded control stack's */
    ROW("11010101000010110111.......xxxxx"),                 /* dc, ic */
    LAST_ROW,
};
