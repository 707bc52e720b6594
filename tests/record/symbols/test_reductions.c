/* Random loops of scalar arithmetic, through the decoder and the data flow. Advice reorders a loop
 * that has no recurrence, so none may be missed. The oracle runs the same arithmetic in C, on
 * integers, and sees how each register's value depends on its earlier ones. */
#include "tests/record/symbols/follow.h"

#include <math.h>

#define LOOPS 5000
#define TRIALS 40
#define MAX_STEPS 4
/* Each iteration begins by loading the last of these. */
#define REGISTERS 4
#define SIGN_MASK 7
#define HUGE_VALUE 1e9

typedef enum operation {
    COPY,
    NEGATE,
    ADD,
    SUBTRACT,
    MULTIPLY,
    MINIMUM,
    MAXIMUM,
    ADD_PRODUCT,
    SUBTRACT_PRODUCT,
    SUBTRACT_FROM_PRODUCT,
    OPERATION_COUNT,
} operation;

typedef struct statement {
    operation operation;
    uint32_t to, left, right;
} statement;

typedef struct body {
    statement statements[MAX_STEPS];
    size_t count;
} body;

static uint8_t *append(uint8_t *at, uint64_t bytes, size_t count)
{
    memcpy(at, &bytes, count);
    return at + count;
}

#ifdef __x86_64__
/* With the three-byte VEX prefix. */
static uint8_t *encode_statement(uint8_t *at, statement s)
{
    static const struct {
        uint8_t map, width_and_prefix, opcode;
    } forms[] = {
        [COPY] = {1, 0x01, 0x28},
        [NEGATE] = {1, 0x01, 0x57},
        [ADD] = {1, 0x03, 0x58},
        [SUBTRACT] = {1, 0x03, 0x5c},
        [MULTIPLY] = {1, 0x03, 0x59},
        [MINIMUM] = {1, 0x03, 0x5d},
        [MAXIMUM] = {1, 0x03, 0x5f},
        [ADD_PRODUCT] = {2, 0x81, 0xb9},
        [SUBTRACT_PRODUCT] = {2, 0x81, 0xbd},
        [SUBTRACT_FROM_PRODUCT] = {2, 0x81, 0xbb},
    };
    uint32_t left = s.operation == COPY ? 0 : s.operation == NEGATE ? SIGN_MASK : s.left;
    at = append(at, 0xe0c4 | forms[s.operation].map << 8, 2);
    at = append(at, forms[s.operation].width_and_prefix | (~left & 15) << 3, 1);
    at = append(at, forms[s.operation].opcode, 1);
    return append(at, 0xc0 | s.to << 3 | s.right, 1);
}

static size_t encode(uint8_t *code, const body *b)
{
    uint8_t *at = append(code, 0x1f100ff290, 5); /* nop; 1: movsd (%rdi), %xmm3 */
    for (size_t i = 0; i < b->count; i++)
        at = encode_statement(at, b->statements[i]);
    at = append(at, 0x7508c78348, 5); /* add $8, %rdi; jnz 1b */
    at = append(at, (uint8_t)(code - at) | 0xc300, 2);
    return (size_t)(at - code);
}
#else
static uint32_t encode_statement(statement s)
{
    static const uint32_t forms[] = {
        [COPY] = 0x1e604000,
        [NEGATE] = 0x1e614000,
        [ADD] = 0x1e602800,
        [SUBTRACT] = 0x1e603800,
        [MULTIPLY] = 0x1e600800,
        [MINIMUM] = 0x1e605800,
        [MAXIMUM] = 0x1e604800,
        [ADD_PRODUCT] = 0x1f400000,
        [SUBTRACT_PRODUCT] = 0x1f408000,
        [SUBTRACT_FROM_PRODUCT] = 0x1f608000,
    };
    uint32_t sources = s.operation < ADD ? s.right << 5 : s.left << 5 | s.right << 16;
    return forms[s.operation] | sources | (s.operation >= ADD_PRODUCT ? s.to << 10 : 0) | s.to;
}

static size_t encode(uint8_t *code, const body *b)
{
    uint8_t *at = append(code, 0xfc408403, 4); /* ldr d3, [x0], 8 */
    for (size_t i = 0; i < b->count; i++)
        at = append(at, encode_statement(b->statements[i]), 4);
    at = append(at, 0xb5000000 | ((code - at) / 4 & 0x7ffff) << 5, 4); /* cbnz x0 */
    at = append(at, 0xd65f03c0, 4);
    return (size_t)(at - code);
}
#endif

typedef struct register_file {
    double values[REGISTERS];
} register_file;

static register_file iterate(const body *b, register_file file, double element)
{
    file.values[REGISTERS - 1] = element;
    for (const statement *s = b->statements; s < b->statements + b->count; s++) {
        double to = file.values[s->to], x = file.values[s->left], y = file.values[s->right];
        const double results[] = {y,          -y,         x + y,      x - y,      x * y,
                                  fmin(x, y), fmax(x, y), to + x * y, to - x * y, x * y - to};
        file.values[s->to] = results[s->operation];
    }
    return file;
}

static double small_number(uint64_t *seed)
{
    return (double)(random_next(seed) % 19) - 9;
}

static double next_value(const body *b, register_file file, double element, size_t i, double value)
{
    file.values[i] = value;
    return iterate(b, file, element).values[i];
}

/* Whether the register's value comes back to it, other than in a sum, a minimum or a maximum. */
static bool is_recurrence(const body *b, size_t i, uint64_t *seed)
{
    bool returns = false, is_sum = true, is_minimum = true, is_maximum = true;
    for (int trial = 0; trial < TRIALS; trial++) {
        register_file file;
        for (size_t n = 0; n < REGISTERS; n++)
            file.values[n] = small_number(seed);
        double element = small_number(seed), own = file.values[i];
        double next = next_value(b, file, element, i, own);
        is_sum &= next == own + next_value(b, file, element, i, 0);
        is_minimum &= next == fmin(own, next_value(b, file, element, i, HUGE_VALUE));
        is_maximum &= next == fmax(own, next_value(b, file, element, i, -HUGE_VALUE));

        register_file changed = file;
        changed.values[i] = small_number(seed);
        for (int pass = 0; pass < REGISTERS - 1; pass++) {
            file = iterate(b, file, element);
            changed = iterate(b, changed, element);
            returns |= islessgreater(file.values[i], changed.values[i]);
        }
    }
    return returns && !is_sum && !is_minimum && !is_maximum;
}

static body random_body(uint64_t *seed)
{
    body b = {.count = 1 + random_next(seed) % MAX_STEPS};
    for (statement *s = b.statements; s < b.statements + b.count; s++) {
        s->operation = random_next(seed) % OPERATION_COUNT;
        s->to = random_next(seed) % REGISTERS;
        s->left = random_next(seed) % REGISTERS;
        s->right = random_next(seed) % REGISTERS;
    }
    return b;
}

static void no_recurrence_is_missed(void **state)
{
    (void)state;
    uint64_t seed = 1;
    unsigned reductions = 0, recurrences = 0;
    for (int n = 0; n < LOOPS; n++) {
        body b = random_body(&seed);
        uint8_t code[64];
        gflops_carried found =
            follow((gflops_binary){code, encode(code, &b), .is_flat = true}).carried;
        reductions += found.reductions > 0 && found.recurrences == 0;
        recurrences += found.recurrences > 0;
        for (size_t i = 0; found.recurrences == 0 && i < REGISTERS; i++) {
            if (!is_recurrence(&b, i, &seed))
                continue;
            for (const statement *s = b.statements; s < b.statements + b.count; s++)
                print_error("operation %d: %u from %u, %u\n", s->operation, s->to, s->left,
                            s->right);
            fail_msg("register %zu of loop %d is a recurrence", i, n);
        }
    }
    assert_in_range(reductions, LOOPS / 10, LOOPS);
    assert_in_range(recurrences, LOOPS / 10, LOOPS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_recurrence_is_missed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
