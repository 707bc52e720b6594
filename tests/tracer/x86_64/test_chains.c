/* The chain finder on loops that are only read, so that any CPU can test every instruction. */
#include "instrument/tracer/analysis/chain.h"
#include "instrument/tracer/block/outline.h"
#include "tests/support.h"

#include <string.h>

#define MAX_LENGTH 64

/* In the order of the block metrics: add, mul, fma, div32, div64, sqrt32, sqrt64, x87, store,
 * other. */
static const char letters[] = "amfdDqQxso";
static const unsigned latencies[] = {3, 4, 4, 11, 14, 14, 19, 5, 6, 1};

/* A letter for each link of a loop of one block, in the order of the code. */
static const char *links_of(const uint8_t *code)
{
    static char links[MAX_LENGTH + 1];
    static gflops_step steps[MAX_LENGTH];
    static uint8_t copies[MAX_LENGTH][GFLOPS_STEP_COPY_BYTES];

    gflops_mapping source = {(uintptr_t)code, (uintptr_t)code + GFLOPS_MIN_PAGE, .from_file = true};
    size_t count = 0;
    for (uintptr_t pc = source.start; count == 0 || steps[count - 1].form == GFLOPS_FORM_PLAIN;) {
        gflops_backend_decode_step(&steps[count], pc, copies[count], &source);
        pc = gflops_step_end(&steps[count++]);
    }
    const gflops_loop_body *loop_body = gflops_loop_body_of_steps(steps, count, &source);
    assert_non_null(loop_body);
    const gflops_chain *chain = gflops_chain_find(loop_body);

    char *end = links;
    for (size_t i = 0; chain && i < loop_body->flow_count; i++)
        if (chain->is_link[i])
            *end++ = letters[loop_body->flows[i].link - GFLOPS_METRIC_chain_add];
    *end = '\0';
    return links;
}

/* X(name, links, body) */
#define EXAMPLES(X)                                                                              \
    X(sum, "a", "addsd (%rsi), %xmm0; add $8, %rsi")                                             \
    X(dot, "a", "movsd (%rsi), %xmm1; mulsd (%rdx), %xmm1; addsd %xmm1, %xmm0")                  \
    X(unrolled, "aaa", "addsd %xmm1, %xmm0; subsd %xmm2, %xmm0; maxsd %xmm3, %xmm0")             \
    X(two_sums, "aa",                                                                            \
      "addps %xmm2,%xmm0; addps %xmm2,%xmm1; addps %xmm3,%xmm0; addps %xmm3,%xmm1")              \
    X(horner, "ma", "mulsd %xmm1, %xmm0; addsd (%rsi), %xmm0")                                   \
    X(axpy, "",                                                                                  \
      "movsd (%rsi),%xmm1; mulsd %xmm0,%xmm1; addsd (%rdx),%xmm1; movsd %xmm1,(%rdx);"           \
      "add $8,%rdx")                                                                             \
    X(longer_of_two, "D", "addsd %xmm2, %xmm0; addsd %xmm2, %xmm0; divsd %xmm2, %xmm1")          \
    X(precisions, "dqQ", "divss %xmm1, %xmm0; sqrtps %xmm0, %xmm0; vsqrtpd %ymm0, %ymm0")        \
    X(conversions, "oao", "cvtss2sd %xmm0, %xmm1; addsd %xmm2, %xmm1; cvtsd2ss %xmm1, %xmm0")    \
    X(fma_addend, "f", "vfmadd231pd %ymm1, %ymm2, %ymm0")                                        \
    X(fma_left, "f", "vmovapd %ymm3,%ymm1; vfmadd231pd %ymm0,%ymm2,%ymm1; vmovapd %ymm1,%ymm0")  \
    X(fma_right, "f", "vmovapd %ymm3,%ymm1; vfmadd231pd %ymm2,%ymm0,%ymm1; vmovapd %ymm1,%ymm0") \
    X(moves_are_free, "a", "movapd %xmm0, %xmm1; addsd %xmm2, %xmm1; movaps %xmm1, %xmm0")       \
    X(zeroed, "", "pxor %xmm0, %xmm0; addsd %xmm1, %xmm0")                                       \
    X(zeroed_from_another, "", "vxorpd %xmm1, %xmm1, %xmm0; vaddsd %xmm2, %xmm0, %xmm1")         \
    X(all_ones, "", "vpternlogd $255, %zmm0, %zmm0, %zmm0; vaddpd %zmm1, %zmm0, %zmm0")          \
    X(all_zeroed, "", "vzeroall; vaddpd %ymm1, %ymm0, %ymm0")                                    \
    X(negated, "oa", "xorpd %xmm1, %xmm0; addsd %xmm2, %xmm0")                                   \
    X(shuffled, "oa", "unpckhpd %xmm0, %xmm0; addpd %xmm2, %xmm0")                               \
    X(integers, "", "paddd %xmm1, %xmm0; cvtdq2ps %xmm0, %xmm2; mulps %xmm2, %xmm2")             \
    X(merged_root, "", "sqrtsd %xmm1, %xmm0; addsd %xmm2, %xmm0")                                \
    X(merged_vex_root, "", "vsqrtsd (%rsi), %xmm0, %xmm0")                                       \
    X(merged_integer, "", "cvtsi2sd %eax, %xmm0; mulsd %xmm2, %xmm0")                            \
    X(merged_move, "", "vmovsd %xmm1, %xmm0, %xmm0; vmulsd %xmm2, %xmm0, %xmm0")                 \
    X(mask_merges, "a", "vaddpd %zmm1, %zmm2, %zmm20{%k1}")                                      \
    X(mask_zeroes, "", "vaddpd %zmm1, %zmm2, %zmm20{%k1}{z}")                                    \
    X(high_registers, "", "vaddpd %zmm1, %zmm16, %zmm0")                                         \
    X(swapped, "",                                                                               \
      "movapd %xmm0,%xmm2; movapd %xmm1,%xmm0; addsd %xmm3,%xmm2; movapd %xmm2,%xmm1")           \
    X(leapfrog, "mm",                                                                            \
      "vmulsd %xmm4,%xmm1,%xmm2; vmulsd %xmm4,%xmm0,%xmm3;"                                      \
      "vmulsd %xmm4,%xmm2,%xmm0; vmulsd %xmm4,%xmm3,%xmm1")                                      \
    X(cell, "as", "movsd (%rdx), %xmm0; addsd (%rsi), %xmm0; movsd %xmm0, (%rdx); add $8, %rsi") \
    X(cell_written_only, "a", "addsd (%rsi), %xmm0; movsd %xmm0, (%rdx)")                        \
    X(global, "as", "vaddsd 9f(%rip), %xmm1, %xmm0; vmovsd %xmm0, 9f(%rip); 9:")                 \
    X(other_segment, "", "vaddsd %fs:(%rdx), %xmm1, %xmm0; vmovsd %xmm0, (%rdx)")                \
    X(cell_wiped, "", "vaddsd 8(%rdx),%xmm1,%xmm0; vmovsd %xmm0,8(%rdx); movups %xmm2,(%rdx)")   \
    X(cell_wiped_early, "", "movq $0,(%rdx); vaddsd (%rdx),%xmm1,%xmm0; vmovsd %xmm0,(%rdx)")    \
    X(cell_masked, "", "vaddpd (%rdx), %zmm1, %zmm0; vmovupd %zmm0, (%rdx){%k1}")                \
    X(spilled, "sa", "movsd %xmm0, -8(%rsp); vaddsd -8(%rsp), %xmm1, %xmm0")                     \
    X(prefix_sum, "as",                                                                          \
      "movsd -8(%rsi,%rax,8), %xmm0; addsd (%rsi,%rax,8), %xmm0;"                                \
      "movsd %xmm0, (%rsi,%rax,8); inc %rax")                                                    \
    X(column, "ms", "vmulsd (%rsi), %xmm1, %xmm0; add %rcx, %rsi; vmovsd %xmm0, (%rsi)")         \
    X(reads_ahead, "", "vaddsd 8(%rsi), %xmm1, %xmm0; vmovsd %xmm0, (%rsi); add $8, %rsi")       \
    X(histogram, "",                                                                             \
      "mov (%rsi),%eax; vaddsd (%rdx,%rax,8),%xmm1,%xmm0;"                                       \
      "vmovsd %xmm0,(%rdx,%rax,8); add $4,%rsi")                                                 \
    X(list, "", "mov (%rsi), %rsi; vaddsd 8(%rsi), %xmm1, %xmm0; vmovsd %xmm0, 8(%rsi)")         \
    X(pointer_on_stack, "",                                                                      \
      "mov -8(%rbp),%rax; vaddsd (%rax),%xmm1,%xmm0; vmovsd %xmm0,(%rax);"                       \
      "addq $8,-8(%rbp)")                                                                        \
    X(byte_counter, "", "vaddsd (%rsi,%rax,8),%xmm1,%xmm0; vmovsd %xmm0,(%rsi,%rax,8); inc %al") \
    X(x87_dot, "x", "fldl (%rsi); fmull (%rdx); faddp")                                          \
    X(x87_horner, "xx", "fmul %st(1), %st; faddl (%rsi)")                                        \
    X(x87_two_sums, "x", "faddl (%rsi); fxch; faddl 8(%rsi); fxch")                              \
    X(x87_alternating, "", "faddl (%rsi); fxch")                                                 \
    X(x87_map, "", "fldl (%rsi); fmul %st(1), %st; fstpl (%rdx); add $8, %rdx")                  \
    X(x87_copy, "x", "fld %st(0); fmul %st(2), %st; fstp %st(1)")                                \
    X(x87_cell, "xs", "fldt (%rdx); faddl (%rsi); fstpt (%rdx)")                                 \
    X(x87_growing, "", "fld1; fadd %st(1), %st")

#define X(name, links, body)                                                          \
    __asm__(".pushsection .text; loop_" #name ": " body "; dec %edi; jne loop_" #name \
            "; .skip 32; .popsection");                                               \
    extern const uint8_t loop_##name[];
EXAMPLES(X)
#undef X

static void examples(void **unused)
{
    (void)unused;
    static const struct {
        const char *name, *links;
        const uint8_t *code;
    } rows[] = {
#define X(name, links, body) {#name, links, loop_##name},
        EXAMPLES(X)
#undef X
    };
    unsigned failures = 0;
    for (size_t i = 0; i < LENGTH(rows); i++) {
        const char *found = links_of(rows[i].code);
        if (strcmp(found, rows[i].links) != 0) {
            print_error("%s: \"%s\", not \"%s\"\n", rows[i].name, found, rows[i].links);
            failures++;
        }
    }
    assert_int_equal(failures, 0);
}

/* Random loops work on a few registers, two fixed cells, and an array's last three elements. */
enum {
    REGISTERS = 5,
    FIXED = REGISTERS,
    NOW = FIXED + 2,
    PLACES = NOW + 3,
    NEVER = -1000000,
};

typedef enum operation {
    ADD,
    MUL,
    FMA,
    DIV,
    ROOT,
    XOR,
    MOVE,
    LOAD,
    STORE,
    OPERATIONS
} operation;

typedef struct instruction {
    operation operation;
    unsigned to, left, right; /* places */
} instruction;

static instruction any_instruction(uint64_t *seed)
{
    instruction in = {random_next(seed) % OPERATIONS, random_next(seed) % REGISTERS,
                      random_next(seed) % REGISTERS, random_next(seed) % REGISTERS};
    if (in.operation == LOAD)
        in.right = FIXED + random_next(seed) % (PLACES - FIXED);
    if (in.operation == STORE)
        in.to = FIXED + random_next(seed) % (NOW + 1 - FIXED);
    return in;
}

/* With a VEX prefix of three bytes. The cells are at rdx, and the array at rsi. */
static uint8_t *encode(uint8_t *at, instruction in)
{
    static const struct {
        uint8_t map, wide, prefix, opcode;
    } forms[] = {
        [ADD] = {1, 0, 3, 0x58},  [MUL] = {1, 0, 3, 0x59},  [FMA] = {2, 1, 1, 0xb9},
        [DIV] = {1, 0, 3, 0x5e},  [ROOT] = {1, 0, 3, 0x51}, [XOR] = {1, 0, 1, 0x57},
        [MOVE] = {1, 0, 1, 0x28}, [LOAD] = {1, 0, 3, 0x10}, [STORE] = {1, 0, 3, 0x11},
    };
    unsigned middle = in.operation < MOVE ? in.left : 0;
    unsigned reg = in.operation == STORE ? in.right : in.to;
    unsigned other = in.operation == STORE ? in.to : in.right;
    *at++ = 0xc4;
    *at++ = 0xe0 | forms[in.operation].map;
    *at++ =
        (uint8_t)(forms[in.operation].wide << 7 | (15 - middle) << 3 | forms[in.operation].prefix);
    *at++ = forms[in.operation].opcode;
    if (other < REGISTERS) {
        *at++ = (uint8_t)(0xc0 | reg << 3 | other);
        return at;
    }
    *at++ = (uint8_t)(0x40 | reg << 3 | (other < NOW ? 2 : 6));
    *at++ = (uint8_t)(other < NOW ? 8 * (other - FIXED) : 8 * (NOW - other));
    return at;
}

static long later(long a, long b)
{
    return a > b ? a : b;
}

/* When each place's value is ready on a core that waits for nothing else. */
static void take_iteration(const instruction *loop, size_t length, long ready[PLACES],
                           bool arithmetic)
{
    static const long delays[OPERATIONS] = {3, 4, 4, 14, 19, 1, 0, 0, 6};
    for (const instruction *in = loop; in < loop + length; in++) {
        long start = ready[in->right];
        if (in->operation < ROOT || in->operation == XOR)
            start = later(start, ready[in->left]);
        if (in->operation == FMA)
            start = later(start, ready[in->to]);
        if (in->operation == XOR ? in->left == in->right : in->operation < XOR && !arithmetic)
            start = NEVER;
        ready[in->to] = start + delays[in->operation];
    }
    memmove(ready + NOW + 1, ready + NOW, 2 * sizeof *ready);
    ready[NOW] = NEVER;
}

static long time_of_iterations(const instruction *loop, size_t length, long iterations)
{
    long ready[PLACES] = {0}, last = 0;
    for (long iteration = 0; iteration < iterations; iteration++)
        take_iteration(loop, length, ready, true);
    for (size_t place = 0; place < PLACES; place++)
        last = later(last, ready[place]);
    return last;
}

static long longest_in_one_iteration(const instruction *loop, size_t length, bool arithmetic)
{
    long longest = 0;
    for (size_t start = 0; start < PLACES; start++) {
        long ready[PLACES];
        for (size_t place = 0; place < PLACES; place++)
            ready[place] = place == start ? 0 : NEVER;
        take_iteration(loop, length, ready, arithmetic);
        longest = later(longest, ready[start]);
    }
    return longest;
}

static long time_claimed(const instruction *loop, size_t length)
{
    static _Alignas(GFLOPS_MIN_PAGE) uint8_t code[GFLOPS_MIN_PAGE];
    static const uint8_t ending[] = {0x48, 0x83, 0xc6, 8, 0x0f, 0x85}; /* add rsi, 8; jne */
    uint8_t *at = code;
    for (size_t i = 0; i < length; i++)
        at = encode(at, loop[i]);
    at = mempcpy(at, ending, sizeof ending);
    int32_t back = (int32_t)(code - (at + sizeof back));
    memcpy(at, &back, sizeof back);

    long time = 0;
    for (const char *link = links_of(code); *link; link++)
        time += latencies[strchr(letters, *link) - letters];
    return time;
}

/* Never more than the loop takes, and never less than its longest chain of one iteration. */
static void random_loops(void **unused)
{
    (void)unused;
    const long iterations = 240;
    unsigned with_chains = 0, with_longer_chains = 0;
    for (uint64_t first_seed = 1; first_seed <= 5000; first_seed++) {
        uint64_t seed = first_seed;
        instruction loop[16];
        size_t length = 1 + random_next(&seed) % LENGTH(loop);
        for (size_t i = 0; i < length; i++)
            loop[i] = any_instruction(&seed);

        long claimed = time_claimed(loop, length),
             least = longest_in_one_iteration(loop, length, true);
        if (least == longest_in_one_iteration(loop, length, false))
            least = 0;
        if (claimed < least ||
            claimed * (iterations - 4) > time_of_iterations(loop, length, iterations))
            fail_msg("seed %u: %ld cycles, not %ld to %ld", (unsigned)first_seed, claimed, least,
                     time_of_iterations(loop, length, iterations) / iterations);
        with_chains += least > 0;
        with_longer_chains += least > 0 && claimed > least;
    }
    assert_true(with_chains > 1000 && with_longer_chains > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(examples),
        cmocka_unit_test(random_loops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
