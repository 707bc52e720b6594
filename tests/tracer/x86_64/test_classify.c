/* One assembled instruction of each family, with the count that its documentation gives. They are
 * only decoded, so any CPU will do. */
#include "instrument/tracer/x86_64/classify/classify.h"
#include "instrument/tracer/x86_64/classify/isa_sets.h"
#include "instrument/tracer/x86_64/classify/masked.h"
#include "tests/support.h"

#include <stdio.h>
#include <string.h>

/* A list is, for each example, two strings, a length and the code; an empty string ends it. */
#define LIST(name, examples)                                                                \
    extern const char name##_examples[];                                                    \
    __asm__(".pushsection .rodata\n" #name "_examples:\n" examples ".byte 0\n.popsection"); \
    static void name(void **state)                                                          \
    {                                                                                       \
        (void)state;                                                                        \
        check_list(name##_examples);                                                        \
    }
#define IS(code, count) ".asciz \"" code "\", \"" count "\"\n.byte 2f - 1f\n1: " code "\n2:\n"

static void describe(FILE *text, const gflops_effect *effect)
{
    static const char *const widths[] = {
#define X(name, ...) #name,
        GFLOPS_WIDTHS(X, )
#undef X
    };
    gflops_width width = gflops_kind_width(effect->terms[0].kind);
    fprintf(text, "%s:", widths[width]);
    for (unsigned i = 0; i < effect->term_count; i++) {
        const gflops_term *term = &effect->terms[i];
        assert_false(gflops_kind_is_idle(term->kind));
        assert_int_equal(gflops_kind_width(term->kind), width);
        fprintf(text, " %u %s", term->count, gflops_counters[gflops_kind_counter(term->kind)].name);
    }
    if (effect->scaling == GFLOPS_SCALING_MASK)
        fprintf(text, " for %u of k%u", effect->lanes, effect->mask);
    if (effect->scaling == GFLOPS_SCALING_TILES)
        fprintf(text, " for tmm%u and tmm%u", effect->tiles[0], effect->tiles[1]);
}

static void check_list(const char *list)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    int faults = 0;
    while (*list) {
        const char *expected = list + strlen(list) + 1;
        const char *code = expected + strlen(expected) + 2;
        size_t length = (unsigned char)code[-1];

        ZydisDecodedInstruction instruction;
        if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, code, length, &instruction)))
            fail_msg("%s cannot be decoded", list);
        char found[100];
        FILE *text = fmemopen(found, sizeof found, "w");
        gflops_effect effect;
        if (gflops_x86_classify(&instruction, &effect))
            describe(text, &effect);
        else
            fputs("nothing", text);
        fclose(text);

        if (strcmp(found, expected) != 0) {
            print_error("%s: \"%s\", not \"%s\"\n", list, found, expected);
            faults++;
        }
        list = code + length;
    }
    assert_int_equal(faults, 0);
}

/* clang-format off */
LIST(x87,
     IS("faddp", "scalar: 1 add80")
     IS("fadds (%rax)", "scalar: 1 add80")
     IS("fisubrl (%rax)", "scalar: 1 sub80")
     IS("fmull (%rax)", "scalar: 1 mul80")
     IS("fdivr %st(2), %st", "scalar: 1 div80")
     IS("fsqrt", "scalar: 1 sqrt80")
     IS("fprem1", "scalar: 1 rem80")
     IS("fucomip %st(1), %st", "scalar: 1 cmp80")
     IS("fsincos", "scalar: 1 other80")
     IS("frndint", "scalar: 1 other80")
     IS("fildll (%rax)", "scalar: 1 cvt80")
     IS("fisttpl (%rax)", "scalar: 1 cvt80")
     IS("flds (%rax)", "scalar: 1 cvt32")
     IS("fldl (%rax)", "scalar: 1 cvt64")
     IS("fsts (%rax)", "scalar: 1 cvt80")
     IS("fstpl (%rax)", "scalar: 1 cvt80")
     IS("fldt (%rax)", "nothing")
     IS("fstpt (%rax)", "nothing")
     IS("fld %st(1)", "nothing")
     IS("fstp %st(1)", "nothing")
     IS("fabs", "nothing")
     IS("fchs", "nothing"))

LIST(three_d_now,
     IS("pfadd %mm1, %mm0", "v64: 2 add32")
     IS("pfsubr (%rax), %mm0", "v64: 2 sub32")
     IS("pfmul %mm1, %mm0", "v64: 2 mul32")
     IS("pfacc %mm1, %mm0", "v64: 2 add32")
     IS("pfnacc %mm1, %mm0", "v64: 2 sub32")
     IS("pfpnacc %mm1, %mm0", "v64: 1 add32 1 sub32")
     IS("pfrcp %mm1, %mm0", "scalar: 1 rcp32")
     IS("pfrsqrt %mm1, %mm0", "scalar: 1 rcp32")
     IS("pfrcpit1 %mm1, %mm0", "v64: 2 other32")
     IS("pfcmpge %mm1, %mm0", "v64: 2 cmp32")
     IS("pi2fd %mm1, %mm0", "v64: 2 cvt32")
     IS("pswapd %mm1, %mm0", "nothing"))

LIST(sse,
     IS("addss %xmm1, %xmm0", "scalar: 1 add32")
     IS("subsd (%rax), %xmm0", "scalar: 1 sub64")
     IS("mulps %xmm1, %xmm0", "v128: 4 mul32")
     IS("divpd %xmm1, %xmm0", "v128: 2 div64")
     IS("sqrtps %xmm1, %xmm0", "v128: 4 sqrt32")
     IS("minpd %xmm1, %xmm0", "v128: 2 min64")
     IS("maxss %xmm1, %xmm0", "scalar: 1 max32")
     IS("rsqrtps %xmm1, %xmm0", "v128: 4 rcp32")
     IS("cmpltsd %xmm1, %xmm0", "scalar: 1 cmp64")
     IS("cmpsl", "nothing")
     IS("ucomiss %xmm1, %xmm0", "scalar: 1 cmp32")
     IS("roundsd $1, %xmm1, %xmm0", "scalar: 1 other64")
     IS("xorpd %xmm1, %xmm0", "nothing")
     IS("paddd %xmm1, %xmm0", "nothing")
     IS("pmaxsd %xmm1, %xmm0", "nothing"))

LIST(avx_and_fused,
     IS("vaddsd %xmm2, %xmm1, %xmm0", "scalar: 1 add64")
     IS(".byte 0xc5, 0xf7, 0x58, 0xc2", "scalar: 1 add64") /* the same, with VEX.L set */
     IS("vaddpd %xmm2, %xmm1, %xmm0", "v128: 2 add64")
     IS("vmulps (%rax), %ymm1, %ymm0", "v256: 8 mul32")
     IS("vfmadd231pd %ymm2, %ymm1, %ymm0", "v256: 4 fma64")
     IS("vfnmsub132ss %xmm2, %xmm1, %xmm0", "scalar: 1 fma32")
     IS("vfmaddsub213ps %ymm2, %ymm1, %ymm0", "v256: 8 fma32")
     IS("vfmaddpd %ymm3, %ymm2, %ymm1, %ymm0", "v256: 4 fma64")
     IS("vfnmaddss (%rax), %xmm2, %xmm1, %xmm0", "scalar: 1 fma32")
     IS("vfmsubaddps %xmm3, %xmm2, %xmm1, %xmm0", "v128: 4 fma32")
     IS("vfrczpd %ymm1, %ymm0", "v256: 4 other64")
     IS("vfrczss %xmm1, %xmm0", "scalar: 1 other32")
     IS("vtestps %ymm1, %ymm0", "nothing")
     IS("vbroadcastsd (%rax), %ymm0", "nothing"))

LIST(horizontal_and_dot,
     IS("haddps %xmm1, %xmm0", "v128: 4 add32")
     IS("vhsubpd %ymm2, %ymm1, %ymm0", "v256: 4 sub64")
     IS("addsubpd %xmm1, %xmm0", "v128: 1 add64 1 sub64")
     IS("vaddsubps %ymm2, %ymm1, %ymm0", "v256: 4 add32 4 sub32")
     IS("dpps $0xf1, %xmm1, %xmm0", "v128: 4 mul32 3 add32")
     IS("dpps $0x7f, (%rax), %xmm0", "v128: 3 mul32 2 add32")
     IS("dpps $0x81, %xmm1, %xmm0", "v128: 1 mul32")
     IS("dpps $0x0f, %xmm1, %xmm0", "nothing")
     IS("vdpps $0xb1, %ymm2, %ymm1, %ymm0", "v256: 6 mul32 4 add32")
     IS("dppd $0xff, %xmm1, %xmm0", "v128: 2 mul64 1 add64")
     IS("vdppd $0x21, %xmm2, %xmm1, %xmm0", "v128: 1 mul64"))

LIST(conversions,
     IS("cvtsi2sd %rax, %xmm0", "scalar: 1 cvt64")
     IS("cvttss2si %xmm0, %rax", "scalar: 1 cvt32")
     IS("cvtss2sd %xmm1, %xmm0", "scalar: 1 cvt32")
     IS("cvtps2pd %xmm1, %xmm0", "v128: 2 cvt32")
     IS("cvtpd2ps %xmm1, %xmm0", "v128: 2 cvt64")
     IS("cvtps2pi %xmm1, %mm0", "v64: 2 cvt32")
     IS("cvtpi2pd %mm1, %xmm0", "v128: 2 cvt64")
     IS("vcvtdq2pd %xmm1, %ymm0", "v256: 4 cvt64")
     IS("vcvtph2ps %xmm1, %ymm0", "v256: 8 cvt16")
     IS("vcvtps2ph $0, %xmm1, (%rax)", "v128: 4 cvt32")
     IS("vcvtps2ph $0, %zmm1, (%rax){%k1}", "v512: 1 cvt32 for 16 of k1")
     IS("vcvtpd2ps %zmm1, %ymm0{%k2}", "v512: 1 cvt64 for 8 of k2")
     IS("vcvtps2qq %xmm1, %xmm0{%k2}", "v128: 1 cvt32 for 2 of k2")
     IS("vcvtqq2ph %zmm1, %xmm0", "v512: 8 cvt16")
     IS("vcvtph2pd %xmm1, %ymm0{%k3}", "v256: 1 cvt16 for 4 of k3")
     IS("vcvtph2uw %zmm1, %zmm0", "v512: 32 cvt16")
     IS("vcvtneps2bf16 %zmm1, %ymm0{%k1}", "v512: 1 cvt32 for 16 of k1")
     IS("vcvtne2ps2bf16 %zmm2, %zmm1, %zmm0{%k1}", "v512: 1 cvt32 for 32 of k1")
     IS("vcvtne2ps2bf16 %xmm2, %xmm1, %xmm0", "v128: 8 cvt32"))

LIST(avx512,
     IS("vaddpd %zmm2, %zmm1, %zmm0", "v512: 8 add64")
     IS("vaddpd %xmm22, %xmm1, %xmm0", "v128: 2 add64")
     IS("vmulps (%rax){1to8}, %ymm1, %ymm0", "v256: 8 mul32")
     IS("vaddps {rn-sae}, %zmm2, %zmm1, %zmm0", "v512: 16 add32")
     IS("vaddps {rd-sae}, %zmm2, %zmm1, %zmm0", "v512: 16 add32")
     IS("vdivpd {rz-sae}, %zmm2, %zmm1, %zmm0", "v512: 8 div64")
     IS("vmaxpd {sae}, %zmm2, %zmm1, %zmm0", "v512: 8 max64")
     IS("vaddss {rz-sae}, %xmm2, %xmm1, %xmm0", "scalar: 1 add32")
     IS("vfmadd231ps %zmm2, %zmm1, %zmm0{%k7}", "v512: 1 fma32 for 16 of k7")
     IS("vfmaddsub132pd %ymm2, %ymm1, %ymm0{%k1}{z}", "v256: 1 fma64 for 4 of k1")
     IS("vsqrtsd %xmm2, %xmm1, %xmm0{%k4}", "scalar: 1 sqrt64 for 1 of k4")
     IS("vcmpltps %zmm2, %zmm1, %k5", "v512: 16 cmp32")
     IS("vcmpltps %zmm2, %zmm1, %k5{%k6}", "v512: 1 cmp32 for 16 of k6")
     IS("vfpclasspd $1, %ymm1, %k5", "v256: 4 cmp64")
     IS("vrangepd $2, %zmm2, %zmm1, %zmm0", "v512: 8 min64")
     IS("vrangess $5, %xmm2, %xmm1, %xmm0", "scalar: 1 max32")
     IS("vrsqrt14pd %zmm1, %zmm0", "v512: 8 rcp64")
     IS("vrcp28ps %zmm1, %zmm0", "v512: 16 rcp32")
     IS("vexp2pd %zmm1, %zmm0", "v512: 8 other64")
     IS("vscalefps %zmm2, %zmm1, %zmm0", "v512: 16 other32")
     IS("vblendmpd %zmm2, %zmm1, %zmm0{%k1}", "nothing")
     /* clang's assembler has neither v4fmaddps (%rax), %zmm4, %zmm0 nor v4fnmaddss with k1. */
     IS(".byte 0x62, 0xf2, 0x5f, 0x48, 0x9a, 0x00", "v512: 64 fma32")
     IS(".byte 0x62, 0xf2, 0x5f, 0x09, 0xab, 0x00", "scalar: 4 fma32 for 1 of k1"))

LIST(halves_and_tiles,
     IS("vaddph %zmm2, %zmm1, %zmm0", "v512: 32 add16")
     IS("vfmadd213ph %zmm2, %zmm1, %zmm0{%k1}", "v512: 1 fma16 for 32 of k1")
     IS("vdivsh %xmm2, %xmm1, %xmm0", "scalar: 1 div16")
     IS("vrsqrtph %xmm1, %xmm0", "v128: 8 rcp16")
     IS("vfmulcph %zmm2, %zmm1, %zmm0", "v512: 64 mul16 16 add16 16 sub16")
     IS("vfcmulcsh %xmm2, %xmm1, %xmm0", "scalar: 4 mul16 1 add16 1 sub16")
     IS("vfcmaddcph %ymm2, %ymm1, %ymm0{%k2}", "v256: 4 mul16 3 add16 1 sub16 for 8 of k2")
     IS("vfmaddcsh %xmm2, %xmm1, %xmm0{%k2}", "scalar: 4 mul16 3 add16 1 sub16 for 1 of k2")
     IS("vdpbf16ps %zmm2, %zmm1, %zmm0", "v512: 32 fmabf16")
     IS("vdpbf16ps %xmm2, %xmm1, %xmm0{%k3}", "v128: 2 fmabf16 for 4 of k3")
     IS("tdpbf16ps %tmm7, %tmm5, %tmm2", "tile: 2 fmabf16 for tmm2 and tmm5"))

LIST(integer_products,
     IS("pmaddwd %mm1, %mm0", "v64: 4 fmai16")
     IS("pmaddubsw (%rax), %mm0", "v64: 8 fmai8")
     IS("pmaddwd %xmm1, %xmm0", "v128: 8 fmai16")
     IS("pmaddubsw %xmm9, %xmm0", "v128: 16 fmai8")
     IS("vpmaddwd (%rax), %ymm1, %ymm0", "v256: 16 fmai16")
     IS("vpmaddubsw %zmm2, %zmm1, %zmm0", "v512: 64 fmai8")
     IS("vpmaddubsw %zmm2, %zmm1, %zmm0{%k2}", "v512: 2 fmai8 for 32 of k2")
     IS("vpmaddwd %xmm2, %xmm1, %xmm0{%k2}{z}", "v128: 2 fmai16 for 4 of k2")
     IS(".byte 0xc4, 0xe2, 0x75, 0x50, 0xc2", "v256: 32 fmai8") /* AVX-VNNI's vpdpbusd */
     IS("vpdpbusd (%rax){1to16}, %zmm1, %zmm0", "v512: 64 fmai8")
     IS("vpdpbusds %ymm2, %ymm1, %ymm0{%k1}", "v256: 4 fmai8 for 8 of k1")
     IS("vpdpwssds %zmm2, %zmm1, %zmm0", "v512: 32 fmai16")
     IS(".byte 0x62, 0xf2, 0x5f, 0x48, 0x52, 0x00", "v512: 128 fmai16") /* vp4dpwssd */
     IS("tdpbssd %tmm7, %tmm5, %tmm2", "tile: 4 fmai8 for tmm2 and tmm5")
     IS("vpmacsww %xmm3, %xmm2, %xmm1, %xmm0", "v128: 8 fmai16")
     IS("vpmacsswd %xmm3, %xmm2, %xmm1, %xmm0", "v128: 4 fmai16")
     IS("vpmadcswd %xmm3, %xmm2, %xmm1, %xmm0", "v128: 8 fmai16")
     IS("vpmacsdd %xmm3, %xmm2, %xmm1, %xmm0", "nothing")
     IS("pmullw %xmm1, %xmm0", "nothing")
     IS("vpmadd52luq %zmm2, %zmm1, %zmm0", "nothing"))

#ifdef GFLOPS_HAVE_ZYDIS_4_1
/* Older assemblers lack tdpfp16ps, vcvtneeph2ps, vcvtneobf162ps, vbcstnebf162ps, VEX's
 * vcvtneps2bf16 and vpmadd52luq. */
LIST(newer_sets,
     IS(".byte 0xc4, 0xe2, 0x43, 0x5c, 0xd5", "tile: 2 fma16 for tmm2 and tmm5")
     IS(".byte 0xc4, 0xe2, 0x7d, 0xb0, 0x00", "v256: 8 cvt16")
     IS(".byte 0xc4, 0xe2, 0x7b, 0xb0, 0x00", "v128: 4 cvtbf16")
     IS(".byte 0xc4, 0xe2, 0x7e, 0xb1, 0x00", "scalar: 1 cvtbf16")
     IS(".byte 0xc4, 0xe2, 0x7e, 0x72, 0xc1", "v256: 8 cvt32")
     IS(".byte 0xc4, 0xe2, 0x77, 0x50, 0xc2", "v256: 32 fmai8") /* vpdpbssd */
     IS(".byte 0xc4, 0xe2, 0x70, 0xd2, 0xc2", "v128: 8 fmai16") /* vpdpwuud */
     IS(".byte 0xc4, 0xe2, 0xf5, 0xb4, 0xc2", "nothing"))
#endif
/* clang-format on */

static bool is_checked(const char *code, size_t length)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return ZYAN_SUCCESS(
               ZydisDecoderDecodeInstruction(&decoder, NULL, code, length, &instruction)) &&
           gflops_x86_is_checked(&instruction, (const uint8_t *)code);
}

static void apx_is_not_taken_for_older_code(void **state)
{
    (void)state;
    assert_true(gflops_x86_zydis_matches());
    /* vaddps zmm0, zmm1, [rax + rcx]; with r17 for rcx; with r16 for rax; add r16, rcx */
    assert_true(is_checked("\x62\xf1\x74\x48\x58\x04\x08", 7));
    assert_false(is_checked("\x62\xf1\x70\x48\x58\x04\x08", 7));
    assert_false(is_checked("\x62\xf9\x74\x48\x58\x04\x08", 7));
    assert_false(is_checked("\xd5\x18\x01\xc8", 4));
}

static void a_set_that_is_not_listed_is_not_checked(void **state)
{
    (void)state;
    ZydisDecodedInstruction instruction = {.meta.isa_set = ZYDIS_ISA_SET_AVX512_BF16_256};
    assert_true(gflops_x86_is_checked(&instruction, NULL));
    instruction.meta.isa_set = ZYDIS_ISA_SET_KNCV;
    assert_false(gflops_x86_is_checked(&instruction, NULL));
}

static void a_tile_moves_the_bytes_of_its_shape(void **state)
{
    (void)state;
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    /* tileloadd tmm6, [rdi + rax] */
    assert_true(ZYAN_SUCCESS(
        ZydisDecoderDecodeFull(&decoder, "\xc4\xe2\x7b\x4b\x34\x07", 6, &instruction, operands)));
    gflops_mask mask = gflops_x86_mask_of(&instruction, operands);
    assert_int_equal(mask.kind, GFLOPS_MASK_TILE);
    assert_int_equal(mask.reg, 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(x87),
        cmocka_unit_test(three_d_now),
        cmocka_unit_test(sse),
        cmocka_unit_test(avx_and_fused),
        cmocka_unit_test(horizontal_and_dot),
        cmocka_unit_test(conversions),
        cmocka_unit_test(avx512),
        cmocka_unit_test(halves_and_tiles),
        cmocka_unit_test(integer_products),
#ifdef GFLOPS_HAVE_ZYDIS_4_1
        cmocka_unit_test(newer_sets),
#endif
        cmocka_unit_test(apx_is_not_taken_for_older_code),
        cmocka_unit_test(a_set_that_is_not_listed_is_not_checked),
        cmocka_unit_test(a_tile_moves_the_bytes_of_its_shape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
