/* The interpreter's integer arithmetic, and the sums of the analysis, against the CPU's. */
#include "instrument/tracer/aarch64/inspect/integer.h"
#include "instrument/tracer/aarch64/inspect/sum.h"
#include "tests/support.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

#define WORDS 20000
#define RET 0xd65f03c0

/* Some bits that are given, and a mask of those that are random. The latter leave each register
 * among x0 to x3. */
static const uint32_t families[][2] = {
    {0x11000000, 0xe07ffc63}, {0x12000000, 0xe07ffc63}, {0x12800000, 0xe07fffe3},
    {0x13000000, 0xe07ffc63}, {0x93400000, 0x403f7c63}, {0x13800000, 0x8043fc63},
    {0x0a000000, 0xe0e3fc63}, {0x0a0003e0, 0xe0230003}, {0x0b000000, 0xe0c3fc63},
    {0x0b200000, 0xe003fc63}, {0x1a000000, 0xe0030063}, {0x3a400000, 0xc003f86f},
    {0x1a800000, 0xc003f463}, {0x1ac00000, 0x80032c63}, {0x5ac01000, 0x80000063},
    {0x1b000000, 0x80e38c63}, {0x1b007c00, 0x80e38063},
};

static sigjmp_buf on_illegal;

static void give_up(int number)
{
    siglongjmp(on_illegal, number);
}

/* False if the word is no instruction. */
static bool execute(const uint32_t *code, uint64_t x[4], uint64_t *flags)
{
    if (sigsetjmp(on_illegal, false))
        return false;
    __asm__ volatile("ldp x0, x1, [%1]; ldp x2, x3, [%1, #16]; msr nzcv, %0; blr %2\n"
                     "stp x0, x1, [%1]; stp x2, x3, [%1, #16]; mrs %0, nzcv"
                     : "+&r"(*flags)
                     : "r"(x), "r"(code)
                     : "x0", "x1", "x2", "x3", "x30", "cc", "memory");
    return true;
}

static uint64_t any_value(uint64_t *seed)
{
    uint64_t bits = (uint64_t)random_next(seed) << 32 ^ random_next(seed);
    const uint64_t values[] = {bits,     bits, 0, UINT64_MAX, UINT64_C(1) << (bits % 2 ? 31 : 63),
                               bits % 70};
    return values[random_next(seed) % LENGTH(values)];
}

static uint64_t value_of(const gflops_sum *sum, const uint64_t *x)
{
#define OPERAND(name) \
    (sum->name == GFLOPS_OPERAND_CONSTANT ? (uint64_t)sum->constant : x[sum->name])
    uint64_t left = gflops_extend(OPERAND(left), sum->left_width);
    uint64_t right = gflops_extend(OPERAND(right), sum->right_width) << sum->shift;
    const uint64_t results[] = {
        [GFLOPS_SUM_COPY] = right,
        [GFLOPS_SUM_ADD] = left + right,
        [GFLOPS_SUM_SUBTRACT] = left - right,
        [GFLOPS_SUM_ADD_PRODUCT] = OPERAND(addend) + left * right,
        [GFLOPS_SUM_SUBTRACT_PRODUCT] = OPERAND(addend) - left * right,
    };
    return sum->is_wide ? results[sum->kind] : (uint32_t)results[sum->kind];
}

static void random_instructions(void **unused)
{
    (void)unused;
    uint32_t(*code)[2] = mmap(NULL, WORDS * sizeof *code, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint64_t seed = 1;
    for (size_t i = 0; i < WORDS; i++) {
        const uint32_t *family = families[i % LENGTH(families)];
        code[i][0] = family[0] | ((uint32_t)random_next(&seed) & family[1]);
        code[i][1] = RET;
    }
    assert_int_equal(mprotect(code, WORDS * sizeof *code, PROT_READ | PROT_EXEC), 0);
    __builtin___clear_cache((char *)code, (char *)(code + WORDS));
    sigaction(SIGILL, &(struct sigaction){.sa_handler = give_up, .sa_flags = SA_NODEFER}, NULL);

    unsigned computed = 0, summed = 0;
    for (size_t i = 0; i < WORDS; i++) {
        uint64_t before[32] = {0}, after[4], result;
        for (size_t reg = 0; reg < LENGTH(after); reg++)
            after[reg] = before[reg] = any_value(&seed);
        unsigned flags = random_next(&seed) % 16;
        uint64_t real_flags = (uint64_t)flags << 28;
        uint32_t word = code[i][0];
        if (!execute(code[i], after, &real_flags))
            continue;

        gflops_a64_instruction in;
        gflops_a64_decode(&in, word, 0, 0);
        if (gflops_a64_compute(word, before, &flags, &result)) {
            computed++;
            if (flags != real_flags >> 28 || (in.encoding.writes && result != after[word % 4]))
                fail_msg("%08x is interpreted wrongly", word);
        }
        gflops_sum sum = gflops_a64_sum(&in, 0);
        summed += sum.kind != GFLOPS_SUM_UNKNOWN;
        if (sum.kind != GFLOPS_SUM_UNKNOWN && value_of(&sum, before) != after[sum.to])
            fail_msg("%08x has the wrong sum", word);
    }
    assert_true(computed > WORDS / 2 && summed > WORDS / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_instructions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
