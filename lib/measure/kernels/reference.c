/* The values that kernels work on, and the slow twin that checks them. */
#include "lib/measure/kernels/kernel.h"

#include <math.h>
#include <string.h>

/* With x below 1, a * x + x settles at 3. A sum stops growing once x is less than half of its last
 * place, which is at 2048 in f16, the narrowest format. */
#define TIMED_OPERAND 0.75
#define TIMED_START 1.0

/* Starting from 0 to 6, eight steps stay among the integers up to 2048, which are exact in every
 * format. So the twin can compute in double, and any step more or less shows in the result. */
#define CHECK_OPERAND (-2.0)
#define CHECK_STARTS 7
#define CHECK_ITERATIONS (8 / GFLOPS_KERNEL_STEPS)

/* Integers may wrap, and some of their instructions take one factor as unsigned. Eight steps keep a
 * word positive, and bring no byte back to where it was. */
#define WORD_OPERAND 2.0
#define BYTE_OPERAND 3.0

/* An element's format is a precision, or one of these. */
#define INT32 GFLOPS_PRECISION_COUNT
#define INT64 (GFLOPS_PRECISION_COUNT + 1)

/* Compilers lack the 16-bit types. These two handle zero and normal numbers that fit exactly. */
static uint16_t to_f16(double value)
{
    int exponent;
    double fraction = frexp(fabs(value), &exponent);
    if (value == 0)
        return 0;
    return (value < 0) << 15 | (exponent + 14) << 10 | ((int)(fraction * 2048) & 0x3ff);
}

static double from_f16(uint16_t bits)
{
    int exponent = bits >> 10 & 0x1f;
    double size =
        exponent == 0 ? ldexp(bits & 0x3ff, -24) : ldexp(0x400 | (bits & 0x3ff), exponent - 25);
    if (exponent == 0x1f)
        size = INFINITY;
    return bits & 0x8000 ? -size : size;
}

typedef union kernel_element {
    uint16_t half;
    uint32_t word;
    int64_t whole; /* little-endian, so its first bytes are a narrower one that is positive */
    float f32;
    double f64;
    long double f80;
    unsigned char bytes[16];
} kernel_element;

static size_t element_size(unsigned precision)
{
    switch (precision) {
    case GFLOPS_PRECISION_int8:
        return 1;
    case GFLOPS_PRECISION_int16:
    case GFLOPS_PRECISION_f16:
    case GFLOPS_PRECISION_bf16:
        return 2;
    case INT32:
    case GFLOPS_PRECISION_f32:
        return 4;
    case INT64:
    case GFLOPS_PRECISION_f64:
        return 8;
    default:
        return 16;
    }
}

static void store(unsigned char *array, gflops_precision precision, size_t index, double value)
{
    kernel_element item = {.bytes = {0}};
    switch (precision) {
    case GFLOPS_PRECISION_f16:
        item.half = to_f16(value);
        break;
    case GFLOPS_PRECISION_bf16:
        item.f32 = (float)value;
        item.half = (uint16_t)(item.word >> 16);
        break;
    case GFLOPS_PRECISION_f32:
        item.f32 = (float)value;
        break;
    case GFLOPS_PRECISION_f64:
        item.f64 = value;
        break;
    case GFLOPS_PRECISION_f80:
        item.f80 = value;
        break;
    default:
        item.whole = (int64_t)value;
    }
    memcpy(array + index * element_size(precision), &item, element_size(precision));
}

static gflops_precision accumulator_precision(const gflops_kernel *kernel)
{
    if (kernel->precision == GFLOPS_PRECISION_int8 && kernel->step == GFLOPS_STEP_pairs)
        return GFLOPS_PRECISION_int16;
    if (gflops_precision_is_integer(kernel->precision) && kernel->products > 1)
        return kernel->precision == GFLOPS_PRECISION_int16 && kernel->products == 4 ? INT64 : INT32;
    return kernel->products > 1 ? GFLOPS_PRECISION_f32 : kernel->precision;
}

double gflops_kernel_result(const gflops_kernel *kernel, const gflops_kernel_state *state,
                            size_t index)
{
    gflops_precision precision = accumulator_precision(kernel);
    kernel_element item = {.bytes = {0}};
    memcpy(&item, state->accumulators + index * element_size(precision), element_size(precision));
    switch (precision) {
    case GFLOPS_PRECISION_f16:
        return from_f16(item.half);
    case GFLOPS_PRECISION_f32:
        return item.f32;
    case GFLOPS_PRECISION_f64:
        return item.f64;
    case GFLOPS_PRECISION_f80:
        return (double)item.f80;
    default:
        return (double)item.whole;
    }
}

static double operand_of(const gflops_kernel *kernel, double real)
{
    if (!gflops_precision_is_integer(kernel->precision))
        return real;
    return kernel->precision == GFLOPS_PRECISION_int8 ? BYTE_OPERAND : WORD_OPERAND;
}

static void set_operand(const gflops_kernel *kernel, gflops_kernel_state *state, double x)
{
    for (size_t i = 0; i < sizeof state->operand / element_size(kernel->precision); i++)
        store(state->operand, kernel->precision, i, operand_of(kernel, x));
}

static size_t accumulator_room(const gflops_kernel *kernel)
{
    return GFLOPS_KERNEL_ACCUMULATOR_BYTES / element_size(accumulator_precision(kernel));
}

void gflops_kernel_prepare(const gflops_kernel *kernel, gflops_kernel_state *state)
{
    set_operand(kernel, state, TIMED_OPERAND);
    for (size_t i = 0; i < accumulator_room(kernel); i++)
        store(state->accumulators, accumulator_precision(kernel), i, TIMED_START);
}

static double add(double a, double b, uint64_t *flop)
{
    ++*flop;
    return a + b;
}

static double mul(double a, double b, uint64_t *flop)
{
    ++*flop;
    return a * b;
}

static double twin_step(const gflops_kernel *kernel, double a, double x, uint64_t *flop)
{
    double half = kernel->precision == GFLOPS_PRECISION_int8 ? 1 << 8 : 1 << 16;
    switch (kernel->step) {
    case GFLOPS_STEP_add:
        return add(a, x, flop);
    case GFLOPS_STEP_mul_add:
        return add(mul(a, x, flop), x, flop);
    case GFLOPS_STEP_fma:
    case GFLOPS_STEP_mmla:
        return add(a, mul(x, x, flop), flop);
    case GFLOPS_STEP_pairs:
        return add(add(0, mul(fmod(a, half), x, flop), flop), mul(floor(a / half), x, flop), flop);
    default:
        return add(add(a, mul(x, x, flop), flop), x, flop);
    }
}

static double twin_run(const gflops_kernel *kernel, double a, uint64_t *flop)
{
    unsigned steps = kernel->step == GFLOPS_STEP_pairs ? kernel->products / 2 : kernel->products;
    for (unsigned i = 0; i < CHECK_ITERATIONS * GFLOPS_KERNEL_STEPS * steps; i++)
        a = twin_step(kernel, a, operand_of(kernel, CHECK_OPERAND), flop);
    return a;
}

static double start_value(uint64_t seed, size_t index)
{
    return (double)(((seed + index) * 0x9e3779b97f4a7c15ULL >> 32) % CHECK_STARTS);
}

bool gflops_kernel_check(const gflops_kernel *kernel, uint64_t seed)
{
    gflops_kernel_state state;
    set_operand(kernel, &state, CHECK_OPERAND);
    for (size_t i = 0; i < accumulator_room(kernel); i++)
        store(state.accumulators, accumulator_precision(kernel), i, start_value(seed, i));

    kernel->run(&state, CHECK_ITERATIONS);

    /* What lies past the declared accumulators must be untouched, or the kernel did more. */
    uint64_t flop = 0;
    for (size_t i = 0; i < accumulator_room(kernel); i++) {
        double expected = start_value(seed, i);
        if (i < (size_t)kernel->chains * kernel->lanes)
            expected = twin_run(kernel, expected, &flop);
        if (gflops_kernel_result(kernel, &state, i) != expected)
            return false;
    }
    return flop == CHECK_ITERATIONS * gflops_kernel_flop_per_iteration(kernel);
}
