/* Loops as compilers write them for aarch64, through the decoder and the data flow. */
#include "tests/record/symbols/follow.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

/* The code is never run, so the CPU need not have its instructions. */
#define CODE(text)                                                                      \
    __extension__({                                                                     \
        const uint8_t *start, *end;                                                     \
        __asm__("adr %0, 8f\nadr %1, 9f\nb 9f\n.arch_extension sve\n8:\n" text "\n9:\n" \
                : "=r"(start), "=r"(end));                                              \
        (gflops_binary){start, (size_t)(end - start), .is_flat = true};                 \
    })

#define LOOP(body) follow(CODE("1:" body ";cmp x8, x9;b.ne 1b;ret"))
#define PATTERNS(expected, body) assert_string_equal(LOOP(body).patterns, expected)

/* = stays in place, + is sequential, s has a short stride, S another, and i is indirect. */
static void addresses_move_as_the_instructions_say(void **state)
{
    (void)state;
    PATTERNS("++", "ldr d0, [x0], 8; str d0, [x1, -8]!");
    PATTERNS("+s",
             "ldr d0, [x0, x2, lsl 3]; ldr s1, [x1, w2, sxtw 2]; add w2, w2, 1; add x1, x1, 60");
    PATTERNS("++", "ldp q0, q1, [x0], 32; ld2 {v2.2d, v3.2d}, [x1], 32");
    PATTERNS("SS", "ldr d0, [x0]; add x0, x0, x3; ld1 {v1.2d}, [x1], x3");
    PATTERNS("+i", "ldrsw x3, [x0], 4; ldr d0, [x1, x3, lsl 3]");
    PATTERNS("S+", "madd x4, x2, x3, x5; ldr d0, [x0, x4, lsl 3]; madd x4, x3, x5, x2;"
                   "sbfiz x4, x4, 3, 32; ldr d1, [x1, x4]; add x2, x2, 1");
    PATTERNS("+", "sub x4, x0, x2, lsl 3; ldr d0, [x4]; add x2, x2, 1");
    /* Without optimization, the counter is on the stack. */
    PATTERNS("==+=",
             "ldr w0, [sp, 12]; ldr x1, [sp, 24]; sxtw x2, w0; lsl x2, x2, 3; add x1, x1, x2;"
             "ldr d0, [x1]; add w0, w0, 1; str w0, [sp, 12]");
    PATTERNS("=+=", "ldp x0, x1, [x19]; ldr d0, [x1], 8; stp x0, x1, [x19]");
}

static void sve_steps_by_the_vector_length(void **state)
{
    (void)state;
    if (prctl(PR_SVE_GET_VL) < 0)
        SKIP_BECAUSE("this CPU has no SVE");
    PATTERNS("++",
             "ld1d z0.d, p0/z, [x0, x2, lsl 3]; incd x2; st1w z0.s, p0, [x1]; addvl x1, x1, 1");
    PATTERNS("i", "ld1d z0.d, p0/z, [x0, z1.d, lsl 3]");
    followed found =
        follow(CODE("cntw x3; 1: ld1w z0.s, p0/z, [x0, x2, lsl 2]; add x2, x2, x3;"
                    "fmla z1.s, p0/m, z0.s, z0.s; whilelo p0.s, x2, x4; b.ne 1b; ret"));
    assert_string_equal(found.patterns, "+");
    assert_int_equal(found.carried.reductions, 1);
    assert_int_equal(found.carried.recurrences, 0);

    found = LOOP("fadda d0, p0, d0, z1.d");
    unsigned lanes = (prctl(PR_SVE_GET_VL) & PR_SVE_VL_LEN_MASK) / sizeof(double);
    assert_int_equal(found.carried.reductions, 1);
    assert_int_equal(found.flows[0].usage.ordered_additions, lanes - 1);
    assert_float_equal(found.cycles, 2 * lanes, 0.1);
}

static void assert_chain(followed found, unsigned reductions, unsigned recurrences, double cycles)
{
    assert_int_equal(found.carried.reductions, reductions);
    assert_int_equal(found.carried.recurrences, recurrences);
    assert_float_equal(found.cycles, cycles, 0.1);
}

static void sums_are_told_from_recurrences(void **state)
{
    (void)state;
    assert_chain(LOOP("ldr d0, [x0], 8; fmadd d1, d0, d0, d1"), 1, 0, 2);
    assert_chain(LOOP("ldr d0, [x0], 8; fmadd d1, d1, d2, d0"), 0, 1, 4);
    assert_chain(LOOP("ldp q0, q1, [x0], 32; fmla v2.2d, v0.2d, v0.2d; fadd v3.2d, v3.2d, v1.2d"),
                 2, 0, 2);
    assert_chain(LOOP("ldr d0, [x0], 8; fmul d0, d0, d0; str d0, [x1], 8"), 0, 0, 1);
    assert_true(LOOP("ldr x0, [x0, 8]").flows[0].chases);
}

#define CARRIES(sums, others, body)                    \
    do {                                               \
        gflops_carried carried = LOOP(body).carried;   \
        assert_int_equal(carried.reductions, sums);    \
        assert_int_equal(carried.recurrences, others); \
    } while (0)

static void a_sum_is_neither_negated_nor_a_factor(void **state)
{
    (void)state;
    CARRIES(1, 0, "fsub d1, d1, d0");
    CARRIES(0, 1, "fsub d1, d0, d1");
    CARRIES(1, 0, "fmsub d1, d0, d2, d1");
    CARRIES(0, 1, "fnmsub d1, d0, d2, d1");
    CARRIES(0, 1, "fmadd d1, d0, d1, d1");
    CARRIES(0, 1, "fmla v1.2d, v1.2d, v0.2d");
    CARRIES(1, 0, "fmax d1, d1, d0; fmax d1, d1, d2");
    CARRIES(0, 1, "fmax d1, d1, d0; fmin d1, d1, d2");
    CARRIES(0, 1, "fneg d1, d1");
    CARRIES(0, 1, "fneg v1.4s, v1.4s");
    if (prctl(PR_SVE_GET_VL) < 0)
        SKIP_BECAUSE("this CPU has no SVE");
    CARRIES(1, 0, "fsub z1.d, p0/m, z1.d, z2.d");
    CARRIES(0, 1, "fsubr z1.d, p0/m, z1.d, z2.d");
    CARRIES(1, 0, "fsub z1.d, z1.d, z2.d");
    CARRIES(0, 1, "fsub z1.d, z2.d, z1.d");
    CARRIES(1, 0, "fmls z1.d, p0/m, z2.d, z2.d");
    CARRIES(0, 1, "fnmls z1.d, p0/m, z2.d, z3.d");
    CARRIES(0, 1, "fmad z1.d, p0/m, z2.d, z1.d");
    CARRIES(0, 1, "fneg z1.d, p0/m, z1.d");
}

static void a_divisor_stays_or_changes(void **state)
{
    (void)state;
    assert_true(LOOP("ldr d0, [x0], 8; fdiv d0, d0, d1").flows[1].keeps_divisor);
    assert_false(LOOP("ldr d0, [x0], 8; fdiv d0, d1, d0").flows[1].keeps_divisor);
}

/* Code may have data in it. The data flow indexes its registers by these numbers. */
static void any_word_names_only_registers_that_exist(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 50000; i++) {
        uint32_t word = (uint32_t)(random_next(&seed) >> 16);
        gflops_binary binary = {(const uint8_t *)&word, sizeof word, .is_flat = true};
        gflops_usage usage = gflops_usage_of(&binary, &(gflops_move){.length = sizeof word});
        const int numbers[] = {usage.base,  usage.index,  usage.left,
                               usage.right, usage.second, usage.increment_register};
        for (size_t n = 0; n < LENGTH(numbers); n++)
            assert_in_range(numbers[n] - GFLOPS_FROM_ADDRESS, 0,
                            GFLOPS_USAGE_REGISTERS - 1 - GFLOPS_FROM_ADDRESS);
        assert_false(usage.writes_back && usage.base < 0);
    }
}

static void a_stub_ends_at_its_pointer(void **state)
{
    (void)state;
    /* The first word is adrp x16, of the page after its own. */
    gflops_binary binary =
        CODE(".inst 0xb0000010; ldr x17, [x16, 24]; add x16, x16, 24; br x17; br x3; nop");
    size_t count;
    gflops_move *moves = moves_of(&binary, &count);
    assert_int_equal(moves[3].pointer, 4096 + 24);
    assert_int_equal(moves[3].control, GFLOPS_CONTROL_END);
    assert_int_equal(moves[4].control, GFLOPS_CONTROL_COMPUTED);
    assert_int_equal(moves[5].control, GFLOPS_CONTROL_PADDING);
    free(moves);
}

static void texts_come_from_objdump_or_are_words(void **state)
{
    (void)state;
    gflops_binary binary = CODE("1: fmla z0.d, p0/m, z1.d, z2.d; mov x0, 8; b.ne 1b; ret");
    size_t count;
    gflops_move *moves = moves_of(&binary, &count);
    gflops_move_text texts[4];
    gflops_decode_texts(&binary, moves, count, texts);
    bool has_objdump = *texts->text != '.';
    const char *expected[] = {"fmla z0.d, p0/m, z1.d, z2.d", "mov x0, #0x8", "b.ne 0x0", "ret"};
    for (size_t i = 0; has_objdump && i < count; i++)
        assert_string_equal(texts[i].text, expected[i]);
    setenv("PATH", "/nonexistent", true);
    gflops_decode_texts(&binary, moves, count, texts);
    assert_string_equal(texts[3].text, ".inst 0xd65f03c0");
    free(moves);
    if (!has_objdump)
        SKIP_BECAUSE("there is no objdump for aarch64");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses_move_as_the_instructions_say),
        cmocka_unit_test(sve_steps_by_the_vector_length),
        cmocka_unit_test(sums_are_told_from_recurrences),
        cmocka_unit_test(a_sum_is_neither_negated_nor_a_factor),
        cmocka_unit_test(a_divisor_stays_or_changes),
        cmocka_unit_test(any_word_names_only_registers_that_exist),
        cmocka_unit_test(a_stub_ends_at_its_pointer),
        cmocka_unit_test(texts_come_from_objdump_or_are_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
