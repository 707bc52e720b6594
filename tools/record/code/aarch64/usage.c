/* The latencies are those of Neoverse V1 and V2. */
#include "tools/record/code/usage.h"

#include "lib/base/array.h"
#include "lib/model/code/executed.h"
#include "tools/record/code/aarch64/instruction.h"
#include <sys/param.h>

/* There is no number to spare, so the flags have that of sp, which is taken for a constant.
 * Predicates are not followed. */
#define FLAGS 31
#define STACK_ADDRESS INT64_C(0x7ffc00000000)
#define BIT(number) (UINT64_C(1) << (number))
#define FIELD gflops_a64_field

const unsigned gflops_integer_registers = FLAGS;

typedef struct word_pattern {
    uint32_t mask, bits;
} word_pattern;

static const word_pattern flag_writers[] = {
    {0x3f800000, 0x31000000},                           /* adds and subs, of an immediate */
    {0x3f000000, 0x2b000000},                           /* and of a register */
    {0x7f800000, 0x72000000},                           /* ands, likewise */
    {0x7f000000, 0x6a000000}, {0x3fe00000, 0x3a400000}, /* ccmp */
    {0xff203c00, 0x1e202000},                           /* fcmp */
    {0xff200c00, 0x1e200400},                           /* fccmp */
    {0xff20e000, 0x25200000},                           /* whilelo and its likes */
};

static const word_pattern flag_readers[] = {
    {0xff000000, 0x54000000}, /* b.cond */
    {0x1fe00000, 0x1a800000}, /* csel and its likes */
    {0x3fe00000, 0x3a400000}, /* ccmp */
    {0xff200400, 0x1e200400}, /* fccmp and fcsel */
};

static const word_pattern negations[] = {
    {0xff3ffc00, 0x1e214000}, /* fneg, of a scalar */
    {0xbfa7fc00, 0x2ea0f800}, /* of NEON */
    {0xff3fe000, 0x041da000}, /* of SVE */
};

static const word_pattern negated_addends[] = {
    {0xff200000, 0x1f200000}, /* fnmadd and fnmsub */
    {0xff204000, 0x65204000}, /* SVE's fnmla, fnmls, fnmad and fnmsb */
};

static const uint8_t latencies[GFLOPS_OPERATION_COUNT] = {
    [GFLOPS_OP_add] = GFLOPS_ADD_CYCLES,
    [GFLOPS_OP_sub] = GFLOPS_ADD_CYCLES,
    [GFLOPS_OP_mul] = 3,
    [GFLOPS_OP_fma] = GFLOPS_FMA_CYCLES,
    [GFLOPS_OP_div] = 12,
    [GFLOPS_OP_sqrt] = GFLOPS_ROOT_CYCLES,
    [GFLOPS_OP_cvt] = 3,
};

static const gflops_reducer reducers[GFLOPS_OPERATION_COUNT] = {
    [GFLOPS_OP_add] = GFLOPS_REDUCER_SUM,     [GFLOPS_OP_sub] = GFLOPS_REDUCER_SUM,
    [GFLOPS_OP_fma] = GFLOPS_REDUCER_SUM,     [GFLOPS_OP_min] = GFLOPS_REDUCER_MINIMUM,
    [GFLOPS_OP_max] = GFLOPS_REDUCER_MAXIMUM,
};

static const word_pattern pair = {0x3a000000, 0x28000000};         /* ldp and stp */
static const word_pattern general_fmov = {0x7fbefc00, 0x1e260000}; /* to or from such a register */
static const word_pattern integer_division = {0x7fe0f800, 0x1ac00800};
static const word_pattern destructive = {0xff20e000, 0x65008000}; /* SVE's fsub and its likes */
static const word_pattern reversed_division = {0xff3fe000, 0x650c8000};   /* its fdivr */
static const word_pattern reversed_difference = {0xff27e000, 0x65038000}; /* fsubr */
static const word_pattern destructive_fma = {0xff208000, 0x65208000};     /* fmad and its likes */
static const word_pattern ordered_sum = {0xff3fe000, 0x65182000};         /* fadda */

static bool fits(uint32_t word, word_pattern wanted)
{
    return (word & wanted.mask) == wanted.bits;
}

static bool is_among(uint32_t word, const word_pattern *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fits(word, patterns[i]))
            return true;
    return false;
}

static void set_base(gflops_usage *usage, int base)
{
    usage->base = (int8_t)(base < GFLOPS_SP ? base : GFLOPS_FROM_NOTHING);
    usage->displacement += base == GFLOPS_SP ? STACK_ADDRESS : 0;
}

static int8_t source_of(unsigned operand)
{
    return (int8_t)(operand < GFLOPS_SP ? (int)operand : GFLOPS_FROM_CONSTANT);
}

static void describe_access(gflops_usage *usage, const gflops_a64_instruction *in)
{
    const gflops_a64_access *access = &in->access;
    uint32_t word = in->encoding.word;
    usage->loads = access->moved.read > 0;
    usage->stores = access->moved.written > 0;
    usage->size = (uint16_t)(access->moved.read ?: access->moved.written);
    if (access->pattern == GFLOPS_A64_GATHER && access->element_bytes)
        usage->gathered = (uint8_t)(usage->size / access->element_bytes);
    usage->displacement =
        access->pattern == GFLOPS_A64_LITERAL ? in->target : (uint64_t)access->address.displacement;
    set_base(usage, access->address.base);
    usage->index = access->address.index;
    usage->scale = access->address.scale;

    usage->writes_back = access->writes_back && usage->base >= 0;
    usage->increment = access->increment;
    usage->increment_register = access->increment_register;
    if (usage->writes_back)
        usage->writes &= ~BIT(usage->base);

    int8_t first = source_of(FIELD(word, 0, 5)), second = source_of(FIELD(word, 10, 5));
    usage->is_pair = fits(word, pair) && (usage->is_vector || second >= 0);
    usage->second = (int8_t)(FIELD(word, 10, 5) + usage->is_vector * GFLOPS_FIRST_VECTOR_REGISTER);
    /* Of the general registers, only those that are stored are read as values. */
    usage->reads &= ~(uint64_t)UINT32_MAX;
    if (usage->is_vector)
        return;
    usage->step = GFLOPS_INTEGER_COPY;
    usage->right = (int8_t)(usage->loads ? GFLOPS_FROM_MEMORY : first);
    if (!usage->loads)
        usage->reads = (first >= 0 ? BIT(first) : 0) | (usage->is_pair ? BIT(second) : 0);
}

/* The divisor, or what is subtracted. */
static unsigned right_operand(uint32_t word)
{
    if (fits(word, reversed_division) || fits(word, reversed_difference))
        return FIELD(word, 0, 5);
    return FIELD(word, fits(word, destructive) ? 5 : 16, 5);
}

/* Whether an FMA only adds to its addend: that is not negated, and no factor too. */
static bool accumulates(const gflops_a64_instruction *in)
{
    uint32_t word = in->encoding.word, addend = (uint32_t)in->vectors.addend;
    bool is_factor = __builtin_popcount(in->vectors.reads) < 3 &&
                     (addend == FIELD(word, 5, 5) ||
                      addend == FIELD(word, fits(word, destructive_fma) ? 0 : 16, 5));
    return !is_factor && !is_among(word, negated_addends, LENGTH(negated_addends));
}

static void describe_vector(gflops_usage *usage, const gflops_a64_instruction *in)
{
    uint32_t word = in->encoding.word;
    usage->needs_vector_unit = !in->vectors.copied_bytes;
    usage->latency = usage->needs_vector_unit;
    usage->addends = usage->needs_vector_unit ? 0 : usage->reads;
    /* Compilers that are short of general registers keep addresses in these. */
    if ((in->vectors.copied_bytes || fits(word, general_fmov)) && usage->reads) {
        usage->step = GFLOPS_INTEGER_COPY;
        usage->right = (int8_t)__builtin_ctzll(usage->reads);
    }
    usage->negates = is_among(word, negations, LENGTH(negations));
    if (!in->computes)
        return;
    gflops_operation operation =
        gflops_counters[gflops_kind_counter(in->effect.terms->kind)].operation;
    usage->latency = latencies[operation] ?: 2;
    usage->reducer = reducers[operation];
    if (fits(word, ordered_sum)) {
        usage->ordered_additions = (uint8_t)(in->effect.lanes - 1);
        usage->latency = (uint8_t)MIN(GFLOPS_ADD_CYCLES * in->effect.lanes, UINT8_MAX);
    }
    usage->takes_root = operation == GFLOPS_OP_sqrt;
    usage->divides = operation == GFLOPS_OP_div;
    usage->right = (int8_t)(GFLOPS_FIRST_VECTOR_REGISTER + right_operand(word));
    if (operation == GFLOPS_OP_add || operation == GFLOPS_OP_min || operation == GFLOPS_OP_max)
        usage->addends = usage->reads;
    if (operation == GFLOPS_OP_sub)
        usage->addends = usage->reads & ~BIT(usage->right);
    if (in->vectors.addend >= 0 && accumulates(in)) {
        usage->addends = BIT(GFLOPS_FIRST_VECTOR_REGISTER + in->vectors.addend);
        usage->addend_delay =
            usage->latency > GFLOPS_ADD_CYCLES ? usage->latency - GFLOPS_ADD_CYCLES : 0;
    }
}

/* A sum with a shift or with sp is taken for an address, as lea has it on x86. */
static void describe_integer(gflops_usage *usage, uint32_t word, const gflops_sum *sum)
{
    bool is_copy = sum->kind == GFLOPS_SUM_COPY, subtracts = sum->kind == GFLOPS_SUM_SUBTRACT;
    usage->divides_integers = fits(word, integer_division);
    usage->latency = usage->divides_integers ? 12 : !(is_copy && sum->shift == 0);
    if (sum->kind == GFLOPS_SUM_UNKNOWN)
        return;
    usage->left = source_of(sum->left);
    usage->right = source_of(sum->right);
    usage->constant = sum->constant;
    if (sum->kind == GFLOPS_SUM_ADD_PRODUCT || sum->kind == GFLOPS_SUM_SUBTRACT_PRODUCT) {
        usage->step = GFLOPS_INTEGER_MULTIPLY_ADD;
        usage->constant = sum->kind == GFLOPS_SUM_ADD_PRODUCT ? 1 : -1;
        usage->latency = 2;
        set_base(usage, sum->addend);
    } else if (sum->shift == 0 && (is_copy || sum->left != GFLOPS_SP)) {
        usage->step = is_copy     ? GFLOPS_INTEGER_COPY
                      : subtracts ? GFLOPS_INTEGER_SUBTRACT
                                  : GFLOPS_INTEGER_ADD;
    } else {
        usage->step = GFLOPS_INTEGER_COPY;
        usage->displacement = (uint64_t)sum->constant;
        set_base(usage, is_copy ? GFLOPS_FROM_NOTHING : sum->left);
        usage->index = (int8_t)(usage->right >= 0 ? usage->right : GFLOPS_FROM_NOTHING);
        usage->scale = subtracts ? -BIT(sum->shift) : BIT(sum->shift);
        usage->right = GFLOPS_FROM_ADDRESS;
    }
}

static uint64_t registers_of(uint32_t general, uint32_t vectors)
{
    return (general & ~BIT(GFLOPS_SP)) | (uint64_t)vectors << GFLOPS_FIRST_VECTOR_REGISTER;
}

void gflops_usage_describe(gflops_usage *usage, const uint8_t *code, const gflops_move *move)
{
    gflops_sum sum;
    gflops_a64_instruction in = gflops_instruction_at(code, move->address, &sum);
    uint32_t word = in.encoding.word;
    if (in.form == GFLOPS_FORM_FOREIGN)
        return;
    usage->reads = registers_of(in.encoding.reads, in.vectors.reads) |
                   is_among(word, flag_readers, LENGTH(flag_readers)) * BIT(FLAGS);
    usage->writes = registers_of(in.encoding.writes, in.vectors.writes) |
                    is_among(word, flag_writers, LENGTH(flag_writers)) * BIT(FLAGS);
    usage->is_vector = in.vectors.reads | in.vectors.writes;
    if (in.access.pattern != GFLOPS_A64_NO_ACCESS)
        describe_access(usage, &in);
    else if (usage->is_vector)
        describe_vector(usage, &in);
    else
        describe_integer(usage, word, &sum);
}
