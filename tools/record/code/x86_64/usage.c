#include "tools/record/code/usage.h"
#include "lib/base/array.h"
#include "lib/model/code/executed.h"

#include <Zydis/Zydis.h>
#include <string.h>

#define STACK_POINTER 4
#define FLAGS 16
#define FIRST_MASK 17
#define BIT(number) (UINT64_C(1) << (number))

const unsigned gflops_integer_registers = FLAGS;

typedef struct decoded {
    ZydisDecodedInstruction in;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} decoded;

typedef enum role {
    COMPUTES,
    REDUCES,
    SUBTRACTS,
    FUSES,
    COPIES,
    IS_UNARY, /* any other source only supplies the upper lanes */
} role;

/* By how a mnemonic begins, after any v. The first that fits holds. */
static const struct vector_row {
    const char *start;
    uint8_t latency;
    role role;
    gflops_reducer reducer;
} vector_rows[] = {
    {"add", GFLOPS_ADD_CYCLES, REDUCES, GFLOPS_REDUCER_SUM},
    {"sub", GFLOPS_ADD_CYCLES, SUBTRACTS, GFLOPS_REDUCER_SUM},
    {"min", 2, REDUCES, GFLOPS_REDUCER_MINIMUM},
    {"max", 2, REDUCES, GFLOPS_REDUCER_MAXIMUM},
    {"mul", 3, .role = COMPUTES},
    {"fm", GFLOPS_FMA_CYCLES, FUSES, GFLOPS_REDUCER_SUM},
    {"fnm", GFLOPS_FMA_CYCLES, FUSES, GFLOPS_REDUCER_SUM},
    {"div", 12, .role = COMPUTES},
    {"sqrt", GFLOPS_ROOT_CYCLES, .role = IS_UNARY},
    {"cvt", 4, .role = IS_UNARY},
    {"rcp", 4, .role = IS_UNARY},
    {"rsqrt", 4, .role = IS_UNARY},
    {"round", 3, .role = IS_UNARY},
    {"rndsc", 3, .role = IS_UNARY},
    {"comi", 4, .role = COMPUTES},
    {"ucomi", 4, .role = COMPUTES},
    {"cmp", 2, .role = COMPUTES},
    {"pmul", 3, .role = COMPUTES},
    {"perm", 3, .role = COMPUTES},
    {"extr", 3, .role = COMPUTES},
    {"gather", 12, .role = COMPUTES},
    {"movh", 1, .role = COMPUTES},
    {"movl", 1, .role = COMPUTES},
    {"mov", 0, .role = COPIES},
    {"", 1, .role = COMPUTES},
};

static bool decode(const uint8_t *code, const gflops_move *move, decoded *d)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return code &&
           ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, move->length, &d->in, d->operands));
}

static int8_t number_of(ZydisRegister reg)
{
    if (reg >= ZYDIS_REGISTER_XMM0 && reg <= ZYDIS_REGISTER_ZMM31)
        return (int8_t)(GFLOPS_FIRST_VECTOR_REGISTER + ZydisRegisterGetId(reg));
    if (reg > ZYDIS_REGISTER_K0 && reg <= ZYDIS_REGISTER_K7)
        return (int8_t)(FIRST_MASK + reg - ZYDIS_REGISTER_K0);
    if (ZydisRegisterGetClass(reg) == ZYDIS_REGCLASS_FLAGS)
        return FLAGS;
    reg = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    if (reg < ZYDIS_REGISTER_RAX || reg > ZYDIS_REGISTER_R15)
        return GFLOPS_FROM_NOTHING;
    return (int8_t)(reg - ZYDIS_REGISTER_RAX);
}

static uint64_t bit_of(const ZydisDecodedOperand *operand)
{
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
        return 0;
    int8_t number = number_of(operand->reg.value);
    return number >= 0 ? BIT(number) : 0;
}

static void take_memory(gflops_usage *usage, const decoded *d, const ZydisDecodedOperand *operand,
                        const gflops_move *move)
{
    if (operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN) {
        usage->loads |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0;
        usage->stores |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
    }
    if (operand->visibility != ZYDIS_OPERAND_VISIBILITY_EXPLICIT)
        return;
    usage->base = number_of(operand->mem.base);
    usage->index = number_of(operand->mem.index);
    usage->scale = operand->mem.scale;
    usage->size = operand->size / 8;
    usage->displacement = move->pointer ?: (uint64_t)operand->mem.disp.value;
    /* Indices of 64 bits have odd opcodes. */
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
        usage->gathered = (uint8_t)(d->in.avx.vector_length /
                                    (d->in.opcode & 1 || operand->size == 64 ? 64 : 32));
}

/* The operands that are named, without a mask or a constant. Returns their number. */
static size_t list_values(const decoded *d, const ZydisDecodedOperand **values)
{
    size_t count = 0;
    for (size_t i = 0; i < d->in.operand_count_visible; i++)
        if (d->operands[i].encoding != ZYDIS_OPERAND_ENCODING_MASK &&
            d->operands[i].type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
            values[count++] = &d->operands[i];
    return count;
}

/* The opcode's upper half tells the orders 132, 213 and 231 apart. */
static uint64_t addend_of_fma(const decoded *d, const ZydisDecodedOperand **values, size_t count)
{
    size_t place = d->in.opcode >> 4 == 0xb ? 0 : d->in.opcode >> 4 == 0x9 ? 1 : count - 1;
    uint64_t factors = 0;
    for (size_t i = count - 3; i < count; i++)
        factors |= i == place ? 0 : bit_of(values[i]);
    return bit_of(values[place]) & ~factors;
}

static void describe_vector(gflops_usage *usage, const char *name, const decoded *d,
                            const ZydisDecodedOperand **values, size_t count)
{
    const struct vector_row *row = vector_rows;
    while (strncmp(name, row->start, strlen(row->start)) != 0)
        row++;
    usage->latency = row->latency;
    usage->reducer = row->reducer;
    bool only_loads = usage->loads && strstr(name, "broadcast");
    usage->needs_vector_unit = row->role != COPIES && !only_loads;
    usage->negates = strstr(name, "xor");
    usage->takes_root = strcmp(row->start, "sqrt") == 0;
    usage->divides = strcmp(row->start, "div") == 0;
    usage->right = GFLOPS_FROM_MEMORY;
    if (bit_of(values[count - 1]))
        usage->right = number_of(values[count - 1]->reg.value);
    /* Compilers that are short of general registers keep addresses in these. */
    if (row->role == COPIES)
        usage->step = GFLOPS_INTEGER_COPY;
    if (usage->gathered && usage->loads)
        usage->reads = 0;
    if (row->role == IS_UNARY || row->role == COPIES)
        usage->reads = bit_of(values[count - 1]);
    if (row->role == REDUCES || row->role == COPIES)
        usage->addends = usage->reads;
    if (row->role == SUBTRACTS)
        usage->addends = usage->reads & ~bit_of(values[count - 1]);
    if (row->role == FUSES && count >= 3 && !strstr(name, "sub"))
        usage->addends = addend_of_fma(d, values, count);
}

static int8_t source_of(gflops_usage *usage, const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return number_of(operand->reg.value);
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN ? GFLOPS_FROM_ADDRESS
                                                          : GFLOPS_FROM_MEMORY;
    usage->constant = operand->imm.value.s;
    return GFLOPS_FROM_CONSTANT;
}

static void describe_integer(gflops_usage *usage, const decoded *d)
{
    usage->latency = 1;
    if (d->in.operand_count < 2)
        return;
    usage->left = source_of(usage, &d->operands[0]);
    usage->right = source_of(usage, &d->operands[1]);
    switch (d->in.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
        usage->latency = 0;
        __attribute__((fallthrough));
    case ZYDIS_MNEMONIC_LEA:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_CDQE:
    case ZYDIS_MNEMONIC_KMOVD:
    case ZYDIS_MNEMONIC_KMOVQ:
        usage->step = GFLOPS_INTEGER_COPY;
        break;
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
        usage->right = GFLOPS_FROM_CONSTANT;
        usage->constant = d->in.mnemonic == ZYDIS_MNEMONIC_INC ? 1 : -1;
        __attribute__((fallthrough));
    case ZYDIS_MNEMONIC_ADD:
        usage->step = GFLOPS_INTEGER_ADD;
        break;
    case ZYDIS_MNEMONIC_SUB:
        usage->step = GFLOPS_INTEGER_SUBTRACT;
        break;
    case ZYDIS_MNEMONIC_SHL:
        usage->step = usage->right == GFLOPS_FROM_CONSTANT ? GFLOPS_INTEGER_MULTIPLY : usage->step;
        usage->constant = (int64_t)BIT(usage->constant & 63);
        break;
    case ZYDIS_MNEMONIC_IMUL:
        if (d->in.operand_count_visible == 3)
            usage->left = source_of(usage, &d->operands[2]);
        usage->step = d->in.operand_count_visible > 1 ? GFLOPS_INTEGER_MULTIPLY : usage->step;
        __attribute__((fallthrough));
    case ZYDIS_MNEMONIC_MUL:
    case ZYDIS_MNEMONIC_MULX:
        usage->latency = 3;
        break;
    case ZYDIS_MNEMONIC_DIV:
    case ZYDIS_MNEMONIC_IDIV:
        usage->latency = 12;
        usage->divides_integers = true;
        break;
    default:
        break;
    }
}

void gflops_usage_describe(gflops_usage *usage, const uint8_t *code, const gflops_move *move)
{
    decoded d;
    if (!decode(code, move, &d))
        return;
    const char *name = ZydisMnemonicGetString(d.in.mnemonic);
    name += *name == 'v';
    for (size_t i = 0; i < d.in.operand_count; i++) {
        const ZydisDecodedOperand *operand = &d.operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && !strstr(name, "prefetch"))
            take_memory(usage, &d, operand, move);
        usage->reads |= operand->actions & ZYDIS_OPERAND_ACTION_READ ? bit_of(operand) : 0;
        usage->writes |= operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? bit_of(operand) : 0;
    }
    /* A core follows the stack pointer on its own. */
    usage->writes &= ~BIT(STACK_POINTER);

    const ZydisDecodedOperand *values[ZYDIS_MAX_OPERAND_COUNT];
    size_t count = list_values(&d, values);
    usage->is_vector = count > 0 && (usage->reads | usage->writes) >> GFLOPS_FIRST_VECTOR_REGISTER;
    if (usage->is_vector)
        describe_vector(usage, name, &d, values, count);
    else
        describe_integer(usage, &d);
    if (count > 1 && bit_of(values[count - 1]) == bit_of(values[count - 2]) &&
        strstr(name, "xor") && !usage->loads)
        usage->reads = usage->latency = usage->needs_vector_unit = 0;
}

void gflops_decode_texts(const gflops_binary *binary, const gflops_move *moves, size_t count,
                         gflops_move_text *texts)
{
    static const struct {
        ZydisFormatterProperty property;
        ZyanUPointer value;
    } settings[] = {
        {ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE},
        {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED},
    };
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
    for (size_t i = 0; i < LENGTH(settings); i++)
        ZydisFormatterSetProperty(&formatter, settings[i].property, settings[i].value);
    for (size_t i = 0; i < count; i++) {
        decoded d;
        if (decode(gflops_move_bytes(binary, &moves[i]), &moves[i], &d))
            ZydisFormatterFormatInstruction(&formatter, &d.in, d.operands,
                                            d.in.operand_count_visible, texts[i].text,
                                            sizeof texts->text, moves[i].address, NULL);
    }
}
