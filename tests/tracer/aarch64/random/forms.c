/* The table of forms, and those in it that are no arithmetic. */
#include "tests/tracer/aarch64/random/forms.h"

#include <sys/auxv.h>
#include <sys/prctl.h>

static struct {
    form of[256];
    size_t count;
} groups[FORM_GROUPS];

bool has(feature which)
{
    static const unsigned long bits[][2] = {
        [LSE] = {AT_HWCAP, HWCAP_ATOMICS},        [FP16] = {AT_HWCAP, HWCAP_ASIMDHP},
        [FHM] = {AT_HWCAP, HWCAP_ASIMDFHM},       [FCMA] = {AT_HWCAP, HWCAP_FCMA},
        [DOT] = {AT_HWCAP, HWCAP_ASIMDDP},        [BF16] = {AT_HWCAP2, HWCAP2_BF16},
        [I8MM] = {AT_HWCAP2, HWCAP2_I8MM},        [PAUTH] = {AT_HWCAP, HWCAP_PACA},
        [BTI] = {AT_HWCAP2, HWCAP2_BTI},          [SVE] = {AT_HWCAP, HWCAP_SVE},
        [SVE2] = {AT_HWCAP2, HWCAP2_SVE2},        [SVE_BF16] = {AT_HWCAP2, HWCAP2_SVEBF16},
        [SVE_I8MM] = {AT_HWCAP2, HWCAP2_SVEI8MM}, [SVE_F32MM] = {AT_HWCAP2, HWCAP2_SVEF32MM},
    };
    return getauxval(bits[which][0]) & bits[which][1];
}

size_t vector_bytes(void)
{
    static size_t bytes;
    if (!bytes)
        bytes = has(SVE) ? prctl(PR_SVE_GET_VL) & PR_SVE_VL_LEN_MASK : 16;
    return bytes;
}

void add_form(form_group group, form added)
{
    assert_true(groups[group].count < LENGTH(groups[group].of));
    groups[group].of[groups[group].count++] = added;
}

void note_work(note *noted, const form *chosen)
{
    noted->element = chosen->element;
    noted->work = chosen->work;
}

#define INTEGER(text, fields) FORM(INTEGER, text, fields, 0, moved(0))

static void list_integer(void)
{
    const uint64_t wide = 1u << 31, immediate = 0xfff << 10, condition = 0xf << 12;
    INTEGER("add w0, w0, 0", W0 | R5 | wide | immediate);
    INTEGER("subs w0, w0, 0", W0 | R5 | wide | immediate);
    INTEGER("cmp w0, 0", R5 | wide | immediate);
    INTEGER("adds w0, w0, w0", W0 | R5 | R16 | wide | V10);
    INTEGER("add x0, x0, w0, sxtw 2", W0 | R5 | R16);
    INTEGER("cmp w0, w0", R5 | R16 | wide);
    INTEGER("adcs w0, w0, w0", W0 | R5 | R16 | wide);
    INTEGER("sbc w0, w0, w0", W0 | R5 | R16 | wide);
    INTEGER("eor w0, w0, w0, ror 0", W0 | R5 | R16 | wide | V10);
    INTEGER("ands x0, x0, 0xff00", W0 | R5);
    INTEGER("movz w0, 0", W0 | wide | 0xffff << 5);
    INTEGER("movk x0, 0", W0 | 0x3ffff << 5);
    INTEGER("bfi x0, x0, 8, 20", W0 | R5);
    INTEGER("extr x0, x0, x0, 0", W0 | R5 | R16 | V10);
    INTEGER("madd w0, w0, w0, w0", W0 | R5 | R10 | R16 | wide);
    INTEGER("umulh x0, x0, x0", W0 | R5 | R16);
    INTEGER("udiv w0, w0, w0", W0 | R5 | R16 | wide);
    INTEGER("rbit w0, w0", W0 | R5 | wide);
    INTEGER("csinc w0, w0, w0, eq", W0 | R5 | R16 | wide | condition);
    INTEGER("ccmp w0, w0, 0, eq", R5 | R16 | wide | condition | 0xf);
    INTEGER("ccmn w0, 0, 0, eq", R5 | V16 | wide | condition | 0xf);
    INTEGER("mrs x0, nzcv", W0);
    INTEGER("msr nzcv, xzr", 0);
    INTEGER("mrs x0, fpsr", W0);
    INTEGER("msr fpsr, xzr", 0);
    INTEGER("mrs x0, fpcr", W0);
    INTEGER("mrs x0, tpidr_el0", W0);
    INTEGER("dmb ish", 0);
    INTEGER("isb", 0);
    INTEGER("fmov x0, d0", W0 | V5);
    INTEGER("fmov v0.d[1], x0", V0 | R5);
    INTEGER("dup v0.4s, w0", V0 | R5);
    INTEGER("umov w0, v0.h[3]", W0 | V5);
    INTEGER("mla v0.4s, v0.4s, v0.4s", V0 | V5 | V16);
    INTEGER("fcsel d0, d0, d0, eq", V0 | V5 | V16 | condition);
    INTEGER("fmov v0.2d, 2.0", V0 | V5);
    if (has(PAUTH)) {
        INTEGER("pacda x0, x0", W0 | R5);
        INTEGER("pacga x0, x0, x0", W0 | R5 | R16);
    }
    if (has(SVE)) {
        INTEGER("addvl x0, x0, 0", W0 | R16 | V5);
        INTEGER("incd x0", W0);
        INTEGER("cntp x0, p0, p0.s", W0 | P5 | PG);
        INTEGER("incp x0, p0.d", W0 | P5);
        INTEGER("lastb x0, p0, z0.d", W0 | V5 | PG);
        INTEGER("index z0.s, w0, w0", V0 | R5 | R16);
        INTEGER("mov z0.d, p0/m, x0", V0 | R5 | PG);
    }
}

#define MEMORY(text, fields, bytes) FORM(MEMORY, text, fields, 0, moved(bytes))

static void list_memory(void)
{
    const uint64_t small_offset = 0xf << 10;
    MEMORY("ldr x0, [x0]", W0 | small_offset, 8);
    MEMORY("ldrsh w0, [x0]", W0 | small_offset, 2);
    MEMORY("ldur w0, [x0, -77]", W0, 4);
    MEMORY("ldrb w1, [x0, 5]!", W0 | WRITES_BACK, 1);
    MEMORY("ldr x1, [x0], -24", W0 | WRITES_BACK, 8);
    MEMORY("ldr x0, [x0, x0, lsl 3]", W0 | INDEXED, 8);
    MEMORY("ldp x0, x1, [x0, 48]", W0 | W10, 16);
    MEMORY("ldpsw x2, x1, [x0], 8", W0 | W10 | WRITES_BACK, 8);
    MEMORY("ldar x0, [x0]", W0, 8);
    MEMORY("str x0, [x0]", R0 | small_offset | STORES, 8);
    MEMORY("strh w0, [x0, w0, uxtw]", R0 | INDEXED | STORES, 2);
    MEMORY("str w1, [x0, -4]!", W0 | WRITES_BACK | STORES, 4);
    MEMORY("stp x0, x0, [x0, -32]", R0 | R10 | STORES, 16);
    MEMORY("stlr w0, [x0]", R0 | STORES, 4);
    MEMORY("ldr q0, [x0]", V0 | small_offset, 16);
    MEMORY("ldr d0, [x0, w0, sxtw 3]", V0 | INDEXED, 8);
    MEMORY("ldp q0, q31, [x0], 32", 0xf | WRITES_BACK, 32);
    MEMORY("ld1 {v0.2d-v3.2d}, [x0], 64", V0 | WRITES_BACK, 64);
    MEMORY("ld3 {v0.2s-v2.2s}, [x0], x0", V0 | WRITES_BACK | INDEXED, 24);
    MEMORY("ld1r {v0.4s}, [x0]", V0, 4);
    MEMORY("ld2 {v0.s, v1.s}[1], [x0]", V0, 8);
    MEMORY("str s0, [x0]", V0 | small_offset | STORES, 4);
    MEMORY("stnp q0, q0, [x0]", V0 | V10 | STORES, 32);
    MEMORY("st4 {v0.4s-v3.4s}, [x0], 64", V0 | WRITES_BACK | STORES, 64);
    if (has(LSE)) {
        MEMORY("ldaddal x0, x0, [x0]", W0 | R16 | STORES, 16);
        MEMORY("swp w0, w0, [x0]", W0 | R16 | STORES, 8);
        MEMORY("cas x0, x0, [x0]", R0 | W16 | STORES, 16);
    }
    FORM(LITERAL, "ldr w0, .", W0, 0, moved(4));
    FORM(LITERAL, "ldr x0, .", W0, 0, moved(8));
    FORM(LITERAL, "ldrsw x0, .", W0, 0, moved(4));
    FORM(LITERAL, "ldr xzr, .", 0, 0, moved(8));
    FORM(LITERAL, "ldr s0, .", V0, 0, moved(4));
    FORM(LITERAL, "ldr d0, .", V0, 0, moved(8));
    FORM(LITERAL, "ldr q0, .", V0, 0, moved(16));
    FORM(LITERAL, "prfm pldl1keep, .", 0, 0, moved(0));
}

#define PREDICATE(text, fields) FORM(PREDICATE, text, PD | 0xf | (fields), 0, moved(0))
#define ELEMENTS(text, fields, element, bytes) \
    FORM(SCALABLE_MEMORY, text, V0 | PG | (fields), element, moved(bytes))

static void list_scalable(void)
{
    const uint64_t size = 3 << 22;
    PREDICATE("ptrue p0.b", size);
    PREDICATE("ptrues p0.b, pow2", size | V5);
    PREDICATE("pfalse p0.b", 0);
    PREDICATE("whilelt p0.b, w0, w0", size | R5 | R16);
    PREDICATE("cmpgt p0.b, p0/z, z0.b, z0.b", size | PG | V5 | V16);
    PREDICATE("cmplo p0.b, p0/z, z0.b, 100", size | PG | V5);
    PREDICATE("eors p0.b, p0/z, p0.b, p0.b", P5 | P16 | 0xf << 10);
    PREDICATE("brka p0.b, p0/m, p0.b", P5 | PG);
    PREDICATE("pnext p0.b, p0, p0.b", size | P5);
    PREDICATE("zip1 p0.b, p0.b, p0.b", size | P5 | P16);
    PREDICATE("rdffr p0.b", 0);
    if (has(SVE2))
        PREDICATE("whilege p0.b, x0, x0", size | R5 | R16);

    ELEMENTS("ld1d z0.d, p0/z, [x0, -1, mul vl]", 0, 8, 8);
    ELEMENTS("ld1w z0.s, p0/z, [x0, x0, lsl 2]", INDEXED, 4, 4);
    ELEMENTS("ld1sh z0.d, p0/z, [x0]", 0, 8, 2);
    ELEMENTS("ld1b z0.b, p0/z, [x0]", 0, 1, 1);
    ELEMENTS("ld4h {z0.h-z3.h}, p0/z, [x0]", 0, 2, 8);
    ELEMENTS("ld1d z0.d, p0/z, [x0, z0.d, lsl 3]", GATHERS, 8, 8);
    ELEMENTS("ld1w z0.s, p0/z, [x0, z0.s, uxtw 2]", GATHERS, 4, 4);
    ELEMENTS("st1w z0.s, p0, [x0, 1, mul vl]", STORES, 4, 4);
    ELEMENTS("st1b z0.s, p0, [x0, x0]", STORES | INDEXED, 4, 1);
    ELEMENTS("st2d {z0.d, z1.d}, p0, [x0]", STORES, 8, 16);
    ELEMENTS("stnt1h z0.h, p0, [x0]", STORES, 2, 2);
    ELEMENTS("st1d z0.d, p0, [x0, z0.d, lsl 3]", STORES | GATHERS, 8, 8);
    FORM(SCALABLE_MEMORY, "ld1rd z0.d, p0/z, [x0, 8]", V0 | PG, 0, moved(8));
    FORM(SCALABLE_MEMORY, "ldr z0, [x0]", V0, 0, moved(vector_bytes()));
    FORM(SCALABLE_MEMORY, "str z0, [x0, 2, mul vl]", V0 | STORES, 0, moved(vector_bytes()));
    FORM(SCALABLE_MEMORY, "ldr p0, [x0]", PD | 0xf, 0, moved(vector_bytes() / 8));
}

const form *nth_form(form_group group, unsigned number)
{
    if (groups[FORMS_INTEGER].count == 0) {
        list_integer();
        list_memory();
        list_arithmetic();
        if (has(SVE))
            list_scalable();
    }
    return &groups[group].of[number % groups[group].count];
}
