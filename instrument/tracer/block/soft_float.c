#include "instrument/tracer/block/soft_float.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* Kinds are never this. */
#define NOTHING GFLOPS_KIND_COUNT
#define UNCOUNTED gflops_kind_of_metric(GFLOPS_METRIC_soft_float)

static const struct {
    uint8_t exponent_bits, fraction_bits;
} formats[] = {
    [GFLOPS_PRECISION_f16] = {5, 10},  [GFLOPS_PRECISION_bf16] = {8, 7},
    [GFLOPS_PRECISION_f32] = {8, 23},  [GFLOPS_PRECISION_f64] = {11, 52},
    [GFLOPS_PRECISION_f80] = {15, 64}, [GFLOPS_PRECISION_f128] = {15, 112},
};

static unsigned bits_of(gflops_precision precision)
{
    return 1U + formats[precision].exponent_bits + formats[precision].fraction_bits;
}

/* For an integer that the format holds exactly. f80 alone stores its leading bit. */
static gflops_bits encode(int value, gflops_precision precision)
{
    if (value == 0)
        return 0;
    unsigned size = (unsigned)(value < 0 ? -value : value);
    unsigned power = 31U - (unsigned)__builtin_clz(size);
    unsigned fraction_bits = formats[precision].fraction_bits;
    gflops_bits exponent = (1U << (formats[precision].exponent_bits - 1)) - 1 + power;
    gflops_bits fraction = precision == GFLOPS_PRECISION_f80
                               ? (gflops_bits)size << (fraction_bits - 1 - power)
                               : (gflops_bits)(size - (1U << power)) << fraction_bits >> power;
    return (gflops_bits)(value < 0) << (bits_of(precision) - 1) | exponent << fraction_bits |
           fraction;
}

static gflops_bits quad(int value)
{
    return encode(value, GFLOPS_PRECISION_f128);
}

static bool returns(const gflops_outcome *outcome, int value, gflops_precision precision)
{
    gflops_bits result = precision == GFLOPS_PRECISION_f80 ? outcome->on_stack : outcome->vector;
    return outcome->stop == GFLOPS_STOP_RETURNED &&
           (result ^ encode(value, precision)) << (128 - bits_of(precision)) == 0;
}

static bool returns_integer(const gflops_outcome *outcome, int value)
{
    return outcome->stop == GFLOPS_STOP_RETURNED && (int)outcome->integer == value;
}

typedef struct routine {
    uintptr_t pc;
    const gflops_mapping *source;
    unsigned calls;
} routine;

static gflops_outcome call_with(routine *r, gflops_arguments arguments)
{
    arguments.seed = r->calls++;
    return gflops_backend_interpret(r->pc, r->source, &arguments);
}

/* The exponents are what any routine takes from its arguments. */
static gflops_outcome call_with_quads(routine *r, gflops_bits a, gflops_bits b)
{
    return call_with(r, (gflops_arguments){{a, b}, .watched = {a >> 112, b >> 112}});
}

static gflops_kind kind_of(gflops_operation operation, gflops_precision precision)
{
    return gflops_kind_of(operation, precision, GFLOPS_WIDTH_scalar);
}

/* Every result is exact, since an inexact one has the routine call another. */
static const int pairs[][2] = {{36, 4}, {25, -5}};
static const struct {
    gflops_operation operation;
    int results[LENGTH(pairs)];
} operations[] = {
    {GFLOPS_OP_add, {40, 20}}, {GFLOPS_OP_sub, {32, 30}}, {GFLOPS_OP_mul, {144, -125}},
    {GFLOPS_OP_div, {9, -5}},  {GFLOPS_OP_sqrt, {6, 5}},
};

static gflops_kind find_arithmetic(routine *r, const gflops_outcome *first)
{
    for (size_t i = 0; i < LENGTH(operations); i++) {
        if (!returns(first, operations[i].results[0], GFLOPS_PRECISION_f128))
            continue;
        gflops_outcome second = call_with_quads(r, quad(pairs[1][0]), quad(pairs[1][1]));
        if (returns(&second, operations[i].results[1], GFLOPS_PRECISION_f128))
            return kind_of(operations[i].operation, GFLOPS_PRECISION_f128);
    }
    return NOTHING;
}

/* Each of the comparisons gives 0 for equal numbers, whatever their bits, and not for a NaN. A
 * quiet NaN may have it raise an exception, by a call. */
static bool compares(routine *r)
{
    const gflops_bits minus_zero = (gflops_bits)1 << 127, nan = (gflops_bits)0xffff << 111;
    const gflops_bits equal[][2] = {{quad(36), quad(36)}, {0, minus_zero}, {minus_zero, 0}};
    for (size_t i = 0; i < LENGTH(equal); i++) {
        gflops_outcome outcome = call_with_quads(r, equal[i][0], equal[i][1]);
        if (!returns_integer(&outcome, 0))
            return false;
    }
    gflops_outcome left = call_with_quads(r, nan, quad(4)),
                   right = call_with_quads(r, quad(4), nan);
    if (returns_integer(&left, 0) || returns_integer(&right, 0))
        return false;
    gflops_outcome less = call_with_quads(r, quad(4), quad(36));
    gflops_outcome greater = call_with_quads(r, quad(36), quad(4));
    return less.stop == GFLOPS_STOP_RETURNED && greater.stop == GFLOPS_STOP_RETURNED;
}

/* Stands for the integer formats, beside the precisions. */
#define INTEGER GFLOPS_FULL_PRECISION_COUNT

static bool is_in_software(unsigned format)
{
    return format == GFLOPS_PRECISION_f128 || format == GFLOPS_PRECISION_f16 ||
           format == GFLOPS_PRECISION_bf16;
}

/* The formats that the routine converts this value to, as a bit for each. */
static unsigned targets_for(routine *r, unsigned from, int value)
{
    gflops_arguments arguments = {0};
    if (from == INTEGER)
        arguments.integer = (gflops_bits)value;
    else if (from == GFLOPS_PRECISION_f80)
        arguments.on_stack = encode(value, from);
    else
        arguments.vectors[0] = encode(value, from);
    gflops_outcome outcome = call_with(r, arguments);
    unsigned targets = (unsigned)returns_integer(&outcome, value) << INTEGER;
    for (unsigned to = 0; to < GFLOPS_FULL_PRECISION_COUNT; to++)
        targets |= (unsigned)returns(&outcome, value, to) << to;
    return targets;
}

/* Zero is among the values because routines test for it first, and what follows that test must not
 * pass for a routine. */
static gflops_kind find_conversion(routine *r)
{
    static const int values[] = {37, 113, 0};
    for (unsigned from = 0; from <= INTEGER; from++) {
        unsigned targets = 0;
        for (unsigned to = 0; to <= INTEGER; to++)
            targets |= (unsigned)(to != from && (is_in_software(from) || is_in_software(to))) << to;
        for (size_t i = 0; targets && i < LENGTH(values); i++)
            targets &= targets_for(r, from, values[i]);
        if (targets)
            return kind_of(GFLOPS_OP_cvt,
                           from == INTEGER ? (unsigned)__builtin_ctz(targets) : from);
    }
    return NOTHING;
}

static gflops_kind identify(uintptr_t pc, const gflops_mapping *source)
{
    routine r = {pc, .source = source};
    gflops_outcome first = call_with_quads(&r, quad(pairs[0][0]), quad(pairs[0][1]));
    if (first.stop == GFLOPS_STOP_UNABLE && first.saw[0] && first.saw[1])
        return UNCOUNTED;
    if (first.stop != GFLOPS_STOP_RETURNED)
        return NOTHING;
    gflops_kind kind = find_arithmetic(&r, &first);
    if (kind != NOTHING)
        return kind;
    return compares(&r) ? kind_of(GFLOPS_OP_cmp, GFLOPS_PRECISION_f128) : find_conversion(&r);
}

/* A fragment that the end of a page has cut short may lack the instruction that tells. */
static bool may_be_routine(const gflops_run *run)
{
    for (const gflops_step *step = run->steps; step < run->steps + run->count; step++)
        if (gflops_backend_suggests_routine(step) || step->computes || gflops_step_calls(step))
            return !step->computes && !gflops_step_calls(step);
    const gflops_step *last = &run->steps[run->count - 1];
    return last->form < GFLOPS_FORM_JUMP &&
           gflops_min_page_down(last->pc) != gflops_min_page_down(gflops_step_end(last) + 16);
}

/* Whether the code runs straight into a jump to a routine, which counts for itself. */
static bool is_wrapper(const gflops_run *run, const gflops_mapping *source)
{
    const gflops_step *step = run->steps;
    while (step < run->steps + run->count - 1 && step->form == GFLOPS_FORM_PLAIN)
        step++;
    return step->form == GFLOPS_FORM_JUMP && identify(step->target, source) != NOTHING;
}

/* A signal can make a fragment begin at any instruction. So a routine is counted by the last of its
 * first instructions from which on it still is that routine, and no later fragment counts it again.
 */
static void find_routine(gflops_run *run, const gflops_mapping *source)
{
    gflops_kind kind = may_be_routine(run) ? identify(run->steps->pc, source) : NOTHING;
    if (kind == NOTHING || is_wrapper(run, source))
        return;
    for (gflops_step *step = run->steps; step < run->steps + run->count; step++) {
        bool is_plain = step->form == GFLOPS_FORM_PLAIN;
        if (!is_plain &&
            (step->form != GFLOPS_FORM_BRANCH || identify(step->target, source) == kind))
            return;
        if (identify(gflops_step_end(step), source) != kind) {
            step->is_soft_float = true;
            step->routine = kind;
        }
        if (step->is_soft_float || !is_plain)
            return;
    }
}

/* IEEE 754's binary encoding of decimals has two layouts, told apart by bits 61 and 62 of the upper
 * word. Code that unpacks one tests those, and then for an infinity or takes the coefficient. */
static void find_decimal(gflops_run *run)
{
    const uint64_t layout = UINT64_C(3) << 61, infinity = UINT64_C(0xf) << 59;
    const uint64_t coefficient_of_64 = (UINT64_C(1) << 53) - 1;
    gflops_step *tests_layout = NULL;
    bool unpacks = false;
    for (gflops_step *step = run->steps; step < run->steps + run->count; step++) {
        uint64_t constant = gflops_backend_constant(step);
        if (!tests_layout && (constant == layout || constant == layout - 1))
            tests_layout = step;
        unpacks |= constant == infinity || constant == coefficient_of_64;
    }
    if (tests_layout && unpacks) {
        tests_layout->is_soft_float = true;
        tests_layout->routine = UNCOUNTED;
    }
}

void gflops_find_soft_float(gflops_run *run, const gflops_mapping *source)
{
    find_decimal(run);
    find_routine(run, source);
    for (gflops_step *step = run->steps; step < run->steps + run->count; step++)
        if (step->computes && gflops_backend_only_raises_exception(step, source))
            step->computes = false;
}
