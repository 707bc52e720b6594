/* Which twin a loop is held against. The loops are in assembly and the twins only take time, so
 * neither the compiler nor the machine's load has a say. */
#include "tests/runtime/regions/expect.h"

#include <gflops/binding.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define X(name, ...) name,
enum {
    GFLOPS_EACH_TWIN_(X, ) KINDS,
    NONE = KINDS,
    N = 1024
};
#undef X

static double in[N], out[N];
static int places[N];
__thread uint64_t thread_local_count __attribute__((used));

/* An index runs over the elements, and a second one starts at 0 too. There are three values: the
 * element, a zero and a sum. */
#ifdef __x86_64__
#define START "xor %%eax, %%eax; xor %%ecx, %%ecx; xorps %%xmm1, %%xmm1; xorps %%xmm2, %%xmm2\n"
#define OPERANDS \
    "D"(out), "S"(in), "d"(places), [n] "i"(N) : "rax", "rcx", "r8", "xmm0", "xmm1", "xmm2"
#define ELEMENT "movsd (%%rsi,%%rax,8), %%xmm0\n"
#define UNLESS_POSITIVE "ucomisd %%xmm1, %%xmm0; jbe "
#define WHILE_POSITIVE "ucomisd %%xmm1, %%xmm0; ja "
#define ADD_FLOAT_IF_POSITIVE "comiss %%xmm1, %%xmm0; jb 2f; addss %%xmm0, %%xmm0\n"
#define KEEP_IF_LARGER "ucomisd %%xmm2, %%xmm0; jbe 2f; movapd %%xmm0, %%xmm2\n"
#define ADD_VECTOR_IF_ODD "test $1, %%al; jz 2f; addpd %%xmm0, %%xmm0\n"
#define ADD "addsd %%xmm0, %%xmm0\n"
#define SQUARE "mulsd %%xmm0, %%xmm0\n"
#define ADD_TO_SUM "addsd %%xmm0, %%xmm2\n"
#define SCALE_SUM "mulsd %%xmm0, %%xmm2\n"
#define STORE "movsd %%xmm0, (%%rdi,%%rax,8)\n"
#define STORE_BYTE "movb %%al, (%%rdi,%%rax)\n"
#define SCATTER "movslq (%%rdx,%%rax,4), %%r8; movsd %%xmm0, (%%rdi,%%r8,8)\n"
#define PACK "movsd %%xmm0, (%%rdi,%%rcx,8); add $1, %%rcx\n"
#define COUNT "mov thread_local_count@gottpoff(%%rip), %%r8; incq %%fs:(%%r8)\n"
#define RESTART "xor %%eax, %%eax\n"
#define STEP "add $1, %%rax\n"
#define AT_END "cmp %[n], %%rax; je "
#define BEFORE_END "cmp %[n], %%rax; jne "
#define NEVER "cmp $-1, %%rax; je "
#define THRICE "add $1, %%rcx; cmp $3, %%rcx; jne "
#define JUMP "jmp "
#define CALL "call "
#else
#define START "mov x9, 0; mov x10, 0; movi d1, 0; movi d2, 0\n"
#define OPERANDS                                                                          \
    [out] "r"(out), [in] "r"(in), [places] "r"(places), [count] "r"(&thread_local_count), \
        [n] "i"(N) : "x9", "x10", "x11", "x13", "x30", "v0", "v1", "v2"
#define ELEMENT "ldr d0, [%[in], x9, lsl 3]\n"
#define UNLESS_POSITIVE "fcmp d0, d1; b.le "
#define WHILE_POSITIVE "fcmp d0, d1; b.gt "
#define ADD_FLOAT_IF_POSITIVE "fcmp s0, s1; b.lt 2f; fadd s0, s0, s0\n"
#define KEEP_IF_LARGER "fcmp d0, d2; b.le 2f; fmov d2, d0\n"
#define ADD_VECTOR_IF_ODD "tbz x9, 0, 2f; fadd v0.2d, v0.2d, v0.2d\n"
#define ADD "fadd d0, d0, d0\n"
#define SQUARE "fmul d0, d0, d0\n"
#define ADD_TO_SUM "fadd d2, d2, d0\n"
#define SCALE_SUM "fmul d2, d2, d0\n"
#define STORE "str d0, [%[out], x9, lsl 3]\n"
#define STORE_BYTE "strb w9, [%[out], x9]\n"
#define SCATTER "ldrsw x11, [%[places], x9, lsl 2]; str d0, [%[out], x11, lsl 3]\n"
#define PACK "str d0, [%[out], x10, lsl 3]; add x10, x10, 1\n"
#define COUNT "ldr x13, [%[count]]; add x13, x13, 1; str x13, [%[count]]\n"
#define RESTART "mov x9, 0\n"
#define STEP "add x9, x9, 1\n"
#define AT_END "cmp x9, %[n]; b.eq "
#define BEFORE_END "cmp x9, %[n]; b.ne "
#define NEVER "cmn x9, 1; b.eq "
#define THRICE "add x10, x10, 1; cmp x10, 3; b.ne "
#define JUMP "b "
#define CALL "bl "
#endif

#define LOOP(name, ...)                                                          \
    static void name(void *unused)                                               \
    {                                                                            \
        (void)unused;                                                            \
        __asm__ volatile(START __VA_ARGS__ "\n9:" : : OPERANDS, "cc", "memory"); \
        GF_TALLY(add64, 1000 * N);                                               \
    }
#define LOAD "1:" ELEMENT
#define IF_POSITIVE UNLESS_POSITIVE "2f\n"
#define NEXT STEP BEFORE_END "1b\n"

LOOP(selects, LOAD IF_POSITIVE ADD "2:" STORE NEXT)
LOOP(selects_floats, LOAD ADD_FLOAT_IF_POSITIVE "2:" STORE NEXT)
LOOP(has_an_arm_before_its_head,
     JUMP "1f; 2:" SQUARE STORE STEP AT_END "9f\n" LOAD UNLESS_POSITIVE "2b\n" ADD STORE NEXT)
LOOP(has_a_test_in_each_arm, LOAD IF_POSITIVE
     "3:" ADD STORE STEP AT_END "9f\n" ELEMENT WHILE_POSITIVE "3b; 2:" SQUARE STORE NEXT)
LOOP(stores_sometimes, LOAD IF_POSITIVE ADD STORE "2:" NEXT)
LOOP(is_unrolled, "1: .rept 8\n" ELEMENT IF_POSITIVE ADD STORE "2:" STEP ".endr\n" BEFORE_END "1b")
LOOP(sums_sometimes, LOAD IF_POSITIVE ADD_TO_SUM "2:" NEXT)
LOOP(finds_the_largest, LOAD KEEP_IF_LARGER "2:" NEXT)
LOOP(stores_bytes, LOAD ADD COUNT STORE_BYTE NEXT)
LOOP(stores_a_counter, LOAD ADD COUNT STORE NEXT)
LOOP(is_straight, LOAD ADD STORE NEXT)
LOOP(is_vectorized, LOAD ADD_VECTOR_IF_ODD "2:" STORE NEXT)
LOOP(scatters, LOAD IF_POSITIVE ADD SCATTER "2:" NEXT)
LOOP(packs, LOAD IF_POSITIVE ADD PACK "2:" NEXT)
LOOP(recurs, LOAD IF_POSITIVE SCALE_SUM "2:" NEXT)
LOOP(may_call, LOAD IF_POSITIVE ADD "2:" NEVER "3f; 4:" STORE NEXT JUMP "9f; 3:" CALL "5f\n" JUMP
                                    "4b; 5: ret")
LOOP(is_a_nest, "3:" RESTART LOAD ADD STORE NEXT THRICE "3b")
LOOP(is_a_nest_of_two, "3:" RESTART LOAD ADD STORE NEXT RESTART LOAD ADD STORE NEXT THRICE "3b")

static double quick(void *to, const void *from, size_t n)
{
    (void)to, (void)from, (void)n;
    return 0;
}

static double slow(void *to, const void *from, size_t n)
{
    for (double end = seconds_now() + 20e-6; seconds_now() < end;)
        continue;
    return quick(to, from, n);
}

/* Counting slows only that kind of loop, or all kinds but that. */
static gflops_twins_ *twins_where(int kind, bool only)
{
    static gflops_twin_ *twins[KINDS][2];
    for (int i = 0; i < KINDS; i++) {
        twins[i][0] = quick;
        twins[i][1] = (i == kind) == only ? slow : quick;
    }
    return (gflops_twins_ *)twins;
}

static bool warns(gflops_run_function *loop, gflops_twins_ *twins)
{
    gflops_bench_ *bench =
        gflops_bench_set_twins(gflops_bench_begin("loop", GFLOPS_SITE_()), twins);
    uint64_t all_runs = 0;
    for (uint64_t runs; (runs = gflops_bench_next(bench)) != 0; all_runs += runs) {
        COUNT_OPS_SCOPE("inside");
        GFLOPS_REPEAT(runs, loop(NULL));
    }
    char text[2048] = "";
    FILE *file = fmemopen(text, sizeof text - 1, "w");
    gflops_result result = gflops_bench_finish(bench, file);
    fclose(file);
    gflops_bench_free(&bench);

    /* The trace leaves no mark on any count. */
    assert_int_equal(result.flop, 1000 * N);
    assert_int_equal(result.counts.source, GFLOPS_SOURCE_MACROS);
    assert_int_equal(region_named(NULL).counts.source, GFLOPS_SOURCE_MACROS);
    EXPECT_TOTAL(all_runs * 1000 * N);
    gflops_profile_reset();
    return strstr(text, "-DGFLOPS_TIME_ONLY");
}

static void prepare(void)
{
    if (gflops_trace_obstacle())
        SKIP_BECAUSE("the tracer cannot work here");
    for (int i = 0; i < N; i++)
        in[i] = i % 2 ? 1 : -1;
}

TEST(a_loop_is_as_slow_as_its_own_twin)
{
    prepare();
#define ROW(loop, kind)   \
    {                     \
#loop, loop, kind \
    }
    const struct {
        const char *name;
        gflops_run_function *loop;
        int kind;
    } rows[] = {
        ROW(selects, select64),
        ROW(selects_floats, select32),
        ROW(has_an_arm_before_its_head, select64),
        ROW(has_a_test_in_each_arm, store_if),
        ROW(stores_sometimes, store_if),
        ROW(is_unrolled, store_if),
        ROW(sums_sometimes, sum_if),
        ROW(finds_the_largest, sum_if),
        ROW(stores_bytes, store_byte),
        ROW(stores_a_counter, store),
        ROW(is_straight, NONE),
        ROW(is_vectorized, NONE),
        ROW(scatters, NONE),
        ROW(packs, NONE),
        ROW(recurs, NONE),
        ROW(may_call, NONE),
        ROW(is_a_nest, NONE),
        ROW(is_a_nest_of_two, NONE),
    };
    for (size_t i = 0; i < LENGTH(rows); i++) {
        bool has_twin = rows[i].kind != NONE;
        if (warns(rows[i].loop, twins_where(rows[i].kind, has_twin)) != has_twin)
            fail_msg("%s: %s", rows[i].name, has_twin ? "no warning" : "a warning");
    }
    assert_false(warns(selects, twins_where(select64, false)));
}

TEST(a_suite_notes_it_for_the_variant)
{
    prepare();
    gflops_suite *suite = gflops_suite_new();
    gflops_suite_kernel(suite, "kernel", NULL, NULL);
    gflops_suite_variant(suite, "straight", is_straight);
    gflops_suite_set_twins(suite, twins_where(NONE, false));
    gflops_suite_variant(suite, "branching", selects);
    gflops_suite_set_twins(suite, twins_where(NONE, false));

    char path[] = "/tmp/gflops-counting-XXXXXX", text[16384] = "";
    close(mkstemp(path));
    assert_int_equal(
        gflops_suite_main(suite, 5, (char *[]){"suite", "--time", "2ms", "-o", path, NULL}), 0);
    FILE *file = fopen(path, "r");
    unlink(path);
    assert_true(file && fread(text, 1, sizeof text - 1, file) > 0);
    fclose(file);
    assert_non_null(strstr(text, "in kernel/branching, a run has a loop that counting"));
}

int main(void)
{
    setenv("GFLOPS_PEAK", "f64=1000000", true);
    const struct CMUnitTest tests[] = {
        CASE(a_loop_is_as_slow_as_its_own_twin),
        CASE(a_suite_notes_it_for_the_variant),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
