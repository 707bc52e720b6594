/* Walks every mnemonic that Zydis knows, through a sweep of the encodings. Whether an instruction
 * is a floating-point one is decided by its operands' types and its name, with no help from the
 * classifier. */
#include "instrument/tracer/x86_64/classify/classify.h"
#include "instrument/tracer/x86_64/classify/isa_sets.h"
#include "tests/support.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#define MNEMONIC_COUNT (ZYDIS_MNEMONIC_MAX_VALUE + 1)

/* Floating-point instructions that compute nothing, or only on bits. */
static const char *const not_arithmetic[] = {
    "mov*",      "vmov*",       "vmaskmovp?", "lddqu",     "vlddqu",   "vbroadcast*", "vgather*",
    "vscatter*", "vcompressp?", "vexpandp?",  "*extract*", "*insert*", "*shuf*",      "*unpck*",
    "vperm*",    "*blend*",     "andp?",      "andnp?",    "orp?",     "xorp?",       "vandp?",
    "vandnp?",   "vorp?",       "vxorp?",     "vtestp?",   "fabs",     "fchs",        "fxch",
    "fcmov*",    "fld1",        "fldz",       "fldpi",     "fldl2?",   "fldl?2",      "fstpnce",
    "ffree",     "ffreep",      "fincstp",    "fdecstp",   "fnop",     "*_nop",       "fninit",
    "fnclex",    "fldcw",       "fldenv",     "fnst??",    "fnstenv",  "fnsave",      "frstor",
    "femms",     "pswapd",      "pavgusb",    "pmulhrw",
};

/* Instructions that no program of the sweep's shape holds: those of 16- and 32-bit modes. */
static const char *const not_in_long_mode[] = {
    "invalid", "aa?",  "daa",   "das",   "arpl",  "bound",  "into",   "jcxz", "lds",
    "les",     "popa", "popad", "popfd", "pusha", "pushad", "pushfd", "salc",
};

typedef struct observation {
    bool decoded;
    bool knights_corner;
    bool unchecked;
    bool floating;
    bool counted;
    bool counted_though_integer;
    bool uncounted_though_floating;
    bool wrong_precision;
    bool wrong_lanes;
    bool wrong_mask;
} observation;

static observation observations[MNEMONIC_COUNT];
static ZydisDecoder decoder, knights_corner_decoder;

static const char *name_of(int mnemonic)
{
    return ZydisMnemonicGetString((ZydisMnemonic)mnemonic);
}

static bool is_listed(const char *name, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

static bool is_x87(const ZydisDecodedInstruction *instruction)
{
    return instruction->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT && instruction->opcode >= 0xd8 &&
           instruction->opcode <= 0xdf;
}

static int precision_of(const ZydisDecodedOperand *operand)
{
    switch (operand->element_type) {
    case ZYDIS_ELEMENT_TYPE_FLOAT16:
        return GFLOPS_PRECISION_f16;
    case ZYDIS_ELEMENT_TYPE_FLOAT32:
        return GFLOPS_PRECISION_f32;
    case ZYDIS_ELEMENT_TYPE_FLOAT64:
        return GFLOPS_PRECISION_f64;
    case ZYDIS_ELEMENT_TYPE_FLOAT80:
        return GFLOPS_PRECISION_f80;
    default:
        return -1;
    }
}

/* The precision that a suffix such as PS or SD names, in an instruction on vector registers.
 * Those that begin with P or VP are on packed integers. */
static int precision_of_suffix(const ZydisDecodedInstruction *instruction,
                               const ZydisDecodedOperand *operands)
{
    static const char *const on_integers[] = {"p*", "vp*"};
    const char *name = name_of(instruction->mnemonic);
    if (fnmatch("*[ps][hsd]", name, 0) != 0 || is_listed(name, on_integers, LENGTH(on_integers)) ||
        operands[0].type != ZYDIS_OPERAND_TYPE_REGISTER ||
        operands[0].reg.value < ZYDIS_REGISTER_XMM0 || operands[0].reg.value > ZYDIS_REGISTER_ZMM31)
        return -1;
    char last = name[strlen(name) - 1];
    return last == 'h'   ? GFLOPS_PRECISION_f16
           : last == 's' ? GFLOPS_PRECISION_f32
                         : GFLOPS_PRECISION_f64;
}

/* The precision of an integer multiply-add, by its name; else -1. */
static int integer_precision(const ZydisDecodedInstruction *instruction)
{
    static const char *const of_bytes[] = {"*pmaddubsw", "vpdpb*", "tdpb[su][su]d"};
    static const char *const of_words[] = {"*pmaddwd", "vp*dpw*", "vpma*cs*w[wd]"};
    const char *name = name_of(instruction->mnemonic);
    return is_listed(name, of_bytes, LENGTH(of_bytes))   ? GFLOPS_PRECISION_int8
           : is_listed(name, of_words, LENGTH(of_words)) ? GFLOPS_PRECISION_int16
                                                         : -1;
}

/* Zydis has no element type for bf16, and gives none to 3DNow! or to ROUNDSS and ROUNDSD. */
static bool is_floating(const ZydisDecodedInstruction *instruction,
                        const ZydisDecodedOperand *operands)
{
    if (is_x87(instruction) || instruction->meta.isa_ext == ZYDIS_ISA_EXT_AMD3DNOW ||
        strstr(name_of(instruction->mnemonic), "bf16"))
        return true;
    for (unsigned i = 0; i < instruction->operand_count; i++)
        if (precision_of(&operands[i]) >= 0)
            return true;
    return precision_of_suffix(instruction, operands) >= 0;
}

/* The precision of the last floating-point operand: an input's, unless only the output has one. */
static int expected_precision(const ZydisDecodedInstruction *instruction,
                              const ZydisDecodedOperand *operands)
{
    if (integer_precision(instruction) >= 0)
        return integer_precision(instruction);
    if (strstr(name_of(instruction->mnemonic), "dpbf16") ||
        strstr(name_of(instruction->mnemonic), "bf162ps"))
        return GFLOPS_PRECISION_bf16;
    if (instruction->meta.isa_ext == ZYDIS_ISA_EXT_AMD3DNOW)
        return GFLOPS_PRECISION_f32;
    if (is_x87(instruction) && instruction->mnemonic != ZYDIS_MNEMONIC_FLD)
        return GFLOPS_PRECISION_f80;
    int precision = precision_of_suffix(instruction, operands);
    for (unsigned i = 0; i < instruction->operand_count_visible; i++)
        if (precision_of(&operands[i]) >= 0)
            precision = precision_of(&operands[i]);
    return precision;
}

/* Operands do tell the lanes in one case: a source in memory that is not broadcast is as long as
 * what is read. Returns 0 for other encodings, and where a lane is more than one element. */
static unsigned expected_lanes(const ZydisDecodedInstruction *instruction,
                               const ZydisDecodedOperand *operands)
{
    static const char *const compound[] = {
        "*dp*",        "*addsubp?", "vf*c[ps]h", "v4f*",   "vcvtne2*",
        "vcvtne[eo]*", "pf*",       "pi2f?",     "*pmad*", "vpmacs*",
    };
    if (instruction->mnemonic == ZYDIS_MNEMONIC_CVTSI2SS)
        return 1; /* Zydis takes a source of 64 bits for two of 32 */
    if (instruction->avx.broadcast.mode != ZYDIS_BROADCAST_MODE_INVALID ||
        is_listed(name_of(instruction->mnemonic), compound, LENGTH(compound)))
        return 0;
    for (unsigned i = 0; i < instruction->operand_count; i++)
        if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            return operands[i].element_count;
    return 0;
}

/* The x87's moves convert only to and from narrower formats. */
static bool may_compute_nothing(const ZydisDecodedInstruction *instruction)
{
    static const char *const names[] = {"fld", "fst", "fstp"};
    return is_listed(name_of(instruction->mnemonic), names, LENGTH(names));
}

static void look_at(const uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH])
{
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, bytes, ZYDIS_MAX_INSTRUCTION_LENGTH,
                                           &instruction, operands)))
        return;
    observation *seen = &observations[instruction.mnemonic];
    bool floating = is_floating(&instruction, operands) || integer_precision(&instruction) >= 0;
    seen->decoded = true;
    if (!gflops_x86_is_checked(&instruction, bytes)) {
        seen->unchecked |= instruction.encoding != ZYDIS_INSTRUCTION_ENCODING_VEX ||
                           fnmatch("KNC*", ZydisISASetGetString(instruction.meta.isa_set), 0) != 0;
        return;
    }
    seen->floating |= floating;

    gflops_effect effect;
    if (!gflops_x86_classify(&instruction, &effect)) {
        seen->uncounted_though_floating |= floating && !may_compute_nothing(&instruction);
        return;
    }
    seen->counted = true;
    seen->counted_though_integer |= !floating;

    gflops_counter counter = gflops_kind_counter(effect.terms[0].kind);
    int precision = (int)gflops_counters[counter].precision;
    seen->wrong_precision |= precision != expected_precision(&instruction, operands);

    bool masked = effect.scaling == GFLOPS_SCALING_MASK;
    int mask = instruction.avx.mask.reg ? (int)instruction.avx.mask.reg - ZYDIS_REGISTER_K0 : 0;
    seen->wrong_mask |= mask != (masked ? effect.mask : 0);

    unsigned lanes = expected_lanes(&instruction, operands);
    seen->wrong_lanes |= lanes && lanes != effect.terms[0].count * (masked ? effect.lanes : 1u);
}

static void look_at_knights_corner(const uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH])
{
    ZydisDecodedInstruction instruction;
    if (ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&knights_corner_decoder, NULL, bytes,
                                                   ZYDIS_MAX_INSTRUCTION_LENGTH, &instruction)))
        observations[instruction.mnemonic].knights_corner = true;
}

typedef void viewer(const uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH]);

/* Every opcode after the prefix. The ModRM byte takes every value where it can extend the opcode;
 * elsewhere each `reg` goes with a register and with memory. What follows serves as SIB byte,
 * displacement and immediate. */
static void sweep(const uint8_t *prefix, size_t length, bool every_modrm, viewer *view)
{
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
    memset(bytes, 0x30, sizeof bytes);
    memcpy(bytes, prefix, length);
    for (unsigned opcode = 0; opcode < 256; opcode++) {
        for (unsigned modrm = 0; modrm < 256; modrm++) {
            unsigned mod = modrm >> 6, rm = modrm & 7;
            bool memory = mod == 0 && rm == 4;
            if (!memory && (mod != 3 || (rm > 1 && !every_modrm)))
                continue;
            bytes[length] = (uint8_t)opcode;
            bytes[length + 1] = (uint8_t)modrm;
            view(bytes);
        }
    }
}

static void sweep_legacy(void)
{
    static const char *const prefixes[] = {"", "\x66", "\xf2", "\xf3", "\x67"};
    static const char *const escapes[] = {"", "\x0f", "\x0f\x38", "\x0f\x3a"};
    for (size_t i = 0; i < LENGTH(prefixes); i++) {
        for (size_t j = 0; j < LENGTH(escapes); j++) {
            for (int wide = 0; wide < 2; wide++) {
                char start[8];
                int length = snprintf(start, sizeof start, "%s%s%s", prefixes[i],
                                      wide ? "\x48" : "", escapes[j]);
                sweep((const uint8_t *)start, (size_t)length, true, look_at);
            }
        }
    }
    for (unsigned suffix = 0; suffix < 256; suffix++)
        look_at((uint8_t[ZYDIS_MAX_INSTRUCTION_LENGTH]){0x0f, 0x0f, 0xc1, (uint8_t)suffix});
}

/* `fields` counts through W, L and pp. */
static void sweep_vex_and_xop(void)
{
    static const uint8_t maps[] = {0, 1, 2, 3, 8, 9, 10};
    for (size_t i = 0; i < LENGTH(maps); i++) {
        for (unsigned fields = 0; fields < 16; fields++) {
            uint8_t prefix[] = {maps[i] < 8 ? 0xc4 : 0x8f, 0xe0 | maps[i],
                                (uint8_t)(fields >> 3 << 7 | 0x78 | (fields & 7))};
            sweep(prefix, sizeof prefix, false, look_at);
            sweep(prefix, sizeof prefix, false, look_at_knights_corner);
            prefix[2] ^= 0x28; /* a third register, for what needs three that differ */
            sweep(prefix, sizeof prefix, false, look_at);
        }
    }
}

/* Three lengths with and without the mask k3, then embedded rounding or broadcast. */
static void sweep_evex_and_mvex(void)
{
    static const uint8_t maps[] = {1, 2, 3, 5, 6};
    static const uint8_t last_bytes[] = {0x08, 0x28, 0x48, 0x0b, 0x2b, 0x4b, 0x1b};
    for (size_t i = 0; i < LENGTH(maps); i++) {
        for (unsigned fields = 0; fields < 8; fields++) {
            uint8_t prefix[] = {0x62, 0xf0 | maps[i],
                                (uint8_t)(fields >> 2 << 7 | 0x7c | (fields & 3)), 0};
            for (size_t j = 0; j < LENGTH(last_bytes); j++) {
                prefix[3] = last_bytes[j];
                sweep(prefix, sizeof prefix, false, look_at);
            }
            prefix[2] &= ~4;
            for (unsigned hint = 0; hint < 2; hint++) {
                prefix[3] = (uint8_t)(hint << 7 | 0x0b);
                sweep(prefix, sizeof prefix, false, look_at_knights_corner);
            }
        }
    }
}

static int sweep_all(void **state)
{
    (void)state;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    knights_corner_decoder = decoder;
    ZydisDecoderEnableMode(&knights_corner_decoder, ZYDIS_DECODER_MODE_KNC, ZYAN_TRUE);
    sweep_legacy();
    sweep_vex_and_xop();
    sweep_evex_and_mvex();
    return 0;
}

/* Names every mnemonic at fault before it fails. */
static void expect_none(bool (*at_fault)(const observation *seen, const char *name))
{
    int faults = 0;
    for (int mnemonic = 0; mnemonic < MNEMONIC_COUNT; mnemonic++) {
        if (at_fault(&observations[mnemonic], name_of(mnemonic))) {
            print_error("%s ", name_of(mnemonic));
            faults++;
        }
    }
    assert_int_equal(faults, 0);
}

/* Knights Corner was a coprocessor with an encoding of its own, which the tracer does not decode.
 */
static bool is_unreached(const observation *seen, const char *name)
{
    return !seen->decoded && !seen->knights_corner &&
           !is_listed(name, not_in_long_mode, LENGTH(not_in_long_mode));
}

static bool is_unchecked(const observation *seen, const char *name)
{
    (void)name;
    return seen->unchecked;
}

static bool is_forgotten(const observation *seen, const char *name)
{
    return seen->uncounted_though_floating &&
           !is_listed(name, not_arithmetic, LENGTH(not_arithmetic));
}

static bool is_counted_wrongly(const observation *seen, const char *name)
{
    return seen->counted_though_integer ||
           (seen->counted && is_listed(name, not_arithmetic, LENGTH(not_arithmetic)));
}

static bool has_wrong_precision(const observation *seen, const char *name)
{
    (void)name;
    return seen->wrong_precision;
}

static bool has_wrong_lanes(const observation *seen, const char *name)
{
    (void)name;
    return seen->wrong_lanes || seen->wrong_mask;
}

static void sweep_reaches_every_mnemonic(void **state)
{
    (void)state;
    expect_none(is_unreached);
}

static void every_set_of_this_zydis_is_checked(void **state)
{
    (void)state;
    if (ZYDIS_VERSION_MAJOR(ZYDIS_VERSION) > 4)
        SKIP_BECAUSE("the table was checked against Zydis 4, and later sets run uncounted");
    expect_none(is_unchecked);
}

static void floating_point_is_classified_or_listed(void **state)
{
    (void)state;
    expect_none(is_forgotten);
}

static void nothing_else_is_counted(void **state)
{
    (void)state;
    expect_none(is_counted_wrongly);
}

static void precisions_are_the_inputs(void **state)
{
    (void)state;
    expect_none(has_wrong_precision);
}

static void lanes_and_masks_are_the_operands(void **state)
{
    (void)state;
    expect_none(has_wrong_lanes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sweep_reaches_every_mnemonic),
        cmocka_unit_test(every_set_of_this_zydis_is_checked),
        cmocka_unit_test(floating_point_is_classified_or_listed),
        cmocka_unit_test(nothing_else_is_counted),
        cmocka_unit_test(precisions_are_the_inputs),
        cmocka_unit_test(lanes_and_masks_are_the_operands),
    };
    return cmocka_run_group_tests(tests, sweep_all, NULL);
}
