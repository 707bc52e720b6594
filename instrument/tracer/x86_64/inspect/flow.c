/* Describes an x86-64 instruction in the terms of the analysis. */
#include "instrument/tracer/x86_64/classify/classify_table.h"
#include "instrument/tracer/x86_64/decode/address.h"

/* An instruction of SSE, and its twin with a V. */
#define TWINS(name) ZYDIS_MNEMONIC_##name, ZYDIS_MNEMONIC_V##name
#define IS_AMONG(mnemonic, list) is_among(mnemonic, list, sizeof(list) / sizeof *(list))

/* clang-format off */
static const uint16_t copiers[] = {
    TWINS(MOVAPS), TWINS(MOVAPD), TWINS(MOVUPS), TWINS(MOVUPD), TWINS(MOVSS), TWINS(MOVSD),
    TWINS(MOVLPS), TWINS(MOVLPD), TWINS(MOVD), TWINS(MOVQ), TWINS(MOVDQA), TWINS(MOVDQU),
    ZYDIS_MNEMONIC_VMOVDQA32, ZYDIS_MNEMONIC_VMOVDQA64, ZYDIS_MNEMONIC_VMOVDQU32,
    ZYDIS_MNEMONIC_VMOVDQU64, ZYDIS_MNEMONIC_FLD, ZYDIS_MNEMONIC_FST, ZYDIS_MNEMONIC_FSTP,
};

/* From memory these are plain loads. */
static const uint16_t broadcasters[] = {
    TWINS(MOVDDUP), ZYDIS_MNEMONIC_VBROADCASTSS, ZYDIS_MNEMONIC_VBROADCASTSD,
};

static const uint16_t shufflers[] = {
    TWINS(UNPCKLPS), TWINS(UNPCKLPD), TWINS(UNPCKHPS), TWINS(UNPCKHPD), TWINS(SHUFPS),
    TWINS(SHUFPD), TWINS(MOVHLPS), TWINS(MOVLHPS),
};

static const uint16_t pushers[] = {
    ZYDIS_MNEMONIC_FLD, ZYDIS_MNEMONIC_FILD, ZYDIS_MNEMONIC_FLDZ, ZYDIS_MNEMONIC_FLD1,
    ZYDIS_MNEMONIC_FLDPI, ZYDIS_MNEMONIC_FLDL2E, ZYDIS_MNEMONIC_FLDLN2,
};

static const uint16_t poppers[] = {
    ZYDIS_MNEMONIC_FSTP, ZYDIS_MNEMONIC_FISTP, ZYDIS_MNEMONIC_FISTTP, ZYDIS_MNEMONIC_FADDP,
    ZYDIS_MNEMONIC_FSUBP, ZYDIS_MNEMONIC_FSUBRP, ZYDIS_MNEMONIC_FMULP, ZYDIS_MNEMONIC_FDIVP,
    ZYDIS_MNEMONIC_FDIVRP, ZYDIS_MNEMONIC_FCOMP, ZYDIS_MNEMONIC_FCOMIP, ZYDIS_MNEMONIC_FUCOMP,
    ZYDIS_MNEMONIC_FUCOMIP, ZYDIS_MNEMONIC_FFREEP,
};

/* The other instructions of the x87 that are understood. */
static const uint16_t stack_keepers[] = {
    ZYDIS_MNEMONIC_FST, ZYDIS_MNEMONIC_FIST, ZYDIS_MNEMONIC_FXCH, ZYDIS_MNEMONIC_FADD,
    ZYDIS_MNEMONIC_FSUB, ZYDIS_MNEMONIC_FSUBR, ZYDIS_MNEMONIC_FMUL, ZYDIS_MNEMONIC_FDIV,
    ZYDIS_MNEMONIC_FDIVR, ZYDIS_MNEMONIC_FIADD, ZYDIS_MNEMONIC_FISUB, ZYDIS_MNEMONIC_FISUBR,
    ZYDIS_MNEMONIC_FIMUL, ZYDIS_MNEMONIC_FIDIV, ZYDIS_MNEMONIC_FIDIVR, ZYDIS_MNEMONIC_FSQRT,
    ZYDIS_MNEMONIC_FABS, ZYDIS_MNEMONIC_FCHS, ZYDIS_MNEMONIC_FRNDINT, ZYDIS_MNEMONIC_FCOM,
    ZYDIS_MNEMONIC_FCOMI, ZYDIS_MNEMONIC_FUCOM, ZYDIS_MNEMONIC_FUCOMI, ZYDIS_MNEMONIC_FLDCW,
    ZYDIS_MNEMONIC_FNSTCW, ZYDIS_MNEMONIC_FNSTSW, ZYDIS_MNEMONIC_FWAIT,
};

/* Zydis lists no registers for these. */
static const uint16_t restorers[] = {
    ZYDIS_MNEMONIC_VZEROALL, ZYDIS_MNEMONIC_FXRSTOR, ZYDIS_MNEMONIC_FXRSTOR64,
    ZYDIS_MNEMONIC_XRSTOR, ZYDIS_MNEMONIC_XRSTOR64, ZYDIS_MNEMONIC_INT, ZYDIS_MNEMONIC_INT1,
};
/* clang-format on */

static bool is_among(ZydisMnemonic mnemonic, const uint16_t *list, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (list[i] == mnemonic)
            return true;
    return false;
}

static uint8_t general_or_none(ZydisRegister reg)
{
    int number = gflops_x86_general(reg);
    return number < 0 ? GFLOPS_OPERAND_NONE : (uint8_t)number;
}

static void describe_memory(gflops_flow *flow, const gflops_step *step, const gflops_detail *detail)
{
    for (size_t i = 0; i < detail->instruction.operand_count; i++) {
        const ZydisDecodedOperand *operand = &detail->operands[i];
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
            continue;
        bool is_named = operand->visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT;
        flow->memory = (gflops_reference){
            .displacement =
                is_named && step->arch.relative ? step->target : (uint64_t)operand->mem.disp.value,
            .size = gflops_x86_touches_memory(detail, operand) ? operand->size / 8 : 0,
            .base = general_or_none(operand->mem.base),
            .index = general_or_none(operand->mem.index),
            .scale = operand->mem.scale,
            .is_plain =
                is_named && operand->mem.type != ZYDIS_MEMOP_TYPE_VSIB && !step->arch.short_address,
            .is_thread_local = step->arch.uses_fs,
            .is_written = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE,
        };
        return;
    }
}

/* One of fewer than 32 bits counts as none. */
static uint8_t integer_of(const ZydisDecodedOperand *operand, gflops_sum *sum)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        sum->constant = operand->imm.value.s;
        return GFLOPS_OPERAND_CONSTANT;
    }
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN)
        return GFLOPS_OPERAND_ADDRESS;
    if (operand->size < 32)
        return GFLOPS_OPERAND_NONE;
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY ? GFLOPS_OPERAND_MEMORY
                                                      : general_or_none(operand->reg.value);
}

static gflops_sum with_constant(gflops_sum sum, gflops_sum_kind kind, int64_t constant)
{
    sum.kind = kind;
    sum.right = GFLOPS_OPERAND_CONSTANT;
    sum.constant = constant;
    return sum;
}

static gflops_sum sum_of(const gflops_detail *detail)
{
    const ZydisDecodedOperand *operands = detail->operands;
    if (detail->instruction.operand_count < 2)
        return (gflops_sum){0};
    gflops_sum sum = {.is_wide = operands[0].size == 64};
    sum.to = sum.left = integer_of(&operands[0], &sum);
    sum.right = integer_of(&operands[1], &sum);

    switch (detail->instruction.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_LEA:
        sum.kind = GFLOPS_SUM_COPY;
        break;
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_CDQE:
        sum.kind = GFLOPS_SUM_COPY;
        sum.right_width = GFLOPS_INDEX_SIGNED_32;
        break;
    case ZYDIS_MNEMONIC_ADD:
        sum.kind = GFLOPS_SUM_ADD;
        break;
    case ZYDIS_MNEMONIC_SUB:
        sum.kind = GFLOPS_SUM_SUBTRACT;
        break;
    case ZYDIS_MNEMONIC_INC:
        return with_constant(sum, GFLOPS_SUM_ADD, 1);
    case ZYDIS_MNEMONIC_DEC:
        return with_constant(sum, GFLOPS_SUM_SUBTRACT, 1);
    case ZYDIS_MNEMONIC_SHL:
        if (sum.right == GFLOPS_OPERAND_CONSTANT && (uint64_t)sum.constant < 32)
            return with_constant(sum, GFLOPS_SUM_MULTIPLY, INT64_C(1) << sum.constant);
        break;
    case ZYDIS_MNEMONIC_IMUL:
        if (detail->instruction.operand_count_visible == 3) {
            sum.left = sum.right;
            sum.right = integer_of(&operands[2], &sum);
        }
        if (detail->instruction.operand_count_visible > 1)
            sum.kind = GFLOPS_SUM_MULTIPLY;
        break;
    default:
        break;
    }
    return sum;
}

static gflops_home home_of(const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return GFLOPS_HOME_MEMORY;
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
        return GFLOPS_HOME_NONE;
    ZydisRegister reg = operand->reg.value;
    if (reg >= ZYDIS_REGISTER_ST0 && reg <= ZYDIS_REGISTER_ST7)
        return (gflops_home)(GFLOPS_HOME_STACK + reg - ZYDIS_REGISTER_ST0);
    if (reg >= ZYDIS_REGISTER_XMM0 && reg <= ZYDIS_REGISTER_ZMM31)
        return (gflops_home)ZydisRegisterGetId(reg);
    return GFLOPS_HOME_NONE;
}

static void take_source(gflops_flow *flow, const ZydisDecodedOperand *operand)
{
    gflops_home home = home_of(operand);
    if (home != GFLOPS_HOME_NONE && (operand->actions & ZYDIS_OPERAND_ACTION_READ) &&
        flow->source_count < GFLOPS_MAX_SOURCES)
        flow->sources[flow->source_count++] = home;
}

/* False for an instruction that names no register of either floating-point unit. */
static bool take_operands(gflops_flow *flow, const gflops_detail *detail)
{
    bool concerned = false;
    for (size_t i = 0; i < detail->instruction.operand_count; i++)
        concerned |= home_of(&detail->operands[i]) < GFLOPS_HOME_MEMORY;

    for (size_t i = 0; concerned && i < detail->instruction.operand_count; i++) {
        const ZydisDecodedOperand *operand = &detail->operands[i];
        take_source(flow, operand);
        if ((operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) &&
            flow->destination == GFLOPS_HOME_NONE)
            flow->destination = home_of(operand);
    }
    return concerned;
}

static void keep_last_source(gflops_flow *flow, const gflops_detail *detail)
{
    size_t last = detail->instruction.operand_count_visible - 1U;
    last -= detail->operands[last].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    flow->source_count = 0;
    flow->copied_bytes = (uint8_t)(detail->operands[last].size / 8);
    take_source(flow, &detail->operands[last]);
}

static bool is_masked(const ZydisDecodedInstruction *in)
{
    return in->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX && in->raw.evex.aaa;
}

/* The opcode's upper half tells the orders 132, 213 and 231 apart. FMA4 has the addend last. */
static uint8_t addend_of(const ZydisDecodedInstruction *in)
{
    unsigned order = in->opcode >> 4;
    return order == 0xb ? 0 : order == 0x9 ? 1 : 2;
}

static void describe_arithmetic(gflops_flow *flow, const gflops_detail *detail, bool is_x87)
{
    const gflops_mnemonic_row *row = &gflops_x86_mnemonics[detail->instruction.mnemonic];
    gflops_operation operation = row->operation;
    gflops_flow_set_arithmetic(flow, operation, row->precision == GFLOPS_PRECISION_f64);
    if (is_x87)
        flow->link = GFLOPS_METRIC_chain_x87;
    if (operation == GFLOPS_OP_fma)
        flow->addend = addend_of(&detail->instruction);

    bool is_unary = operation == GFLOPS_OP_sqrt || operation == GFLOPS_OP_rcp ||
                    operation == GFLOPS_OP_cvt || operation == GFLOPS_OP_other;
    if (is_unary && !is_x87 && row->shape == GFLOPS_SHAPE_SCALAR)
        keep_last_source(flow, detail);
}

/* With the same register twice, xor, sub, andn and comparisons give a constant, and cores know. */
static void describe_bit_work(gflops_flow *flow, ZydisMnemonic mnemonic)
{
    flow->link = GFLOPS_METRIC_chain_other;
    unsigned count = flow->source_count;
    if (count > 1 && flow->sources[count - 1] == flow->sources[count - 2] &&
        !IS_AMONG(mnemonic, shufflers))
        flow->source_count = 0;
}

static void describe_stack(gflops_flow *flow, const ZydisDecodedInstruction *in)
{
    flow->pushes = IS_AMONG(in->mnemonic, pushers);
    flow->exchanges = in->mnemonic == ZYDIS_MNEMONIC_FXCH;
    flow->pops = in->mnemonic == ZYDIS_MNEMONIC_FCOMPP || in->mnemonic == ZYDIS_MNEMONIC_FUCOMPP
                     ? 2
                     : IS_AMONG(in->mnemonic, poppers);
    flow->is_opaque = !flow->pushes && !flow->pops && !IS_AMONG(in->mnemonic, stack_keepers) &&
                      in->meta.category != ZYDIS_CATEGORY_FCMOV;
}

static bool copies(const gflops_flow *flow, const ZydisDecodedInstruction *in)
{
    return !is_masked(in) && (IS_AMONG(in->mnemonic, copiers) ||
                              (flow->memory.size && IS_AMONG(in->mnemonic, broadcasters)));
}

static void describe_values(gflops_flow *flow, const gflops_step *step, const gflops_detail *detail,
                            bool is_x87)
{
    const ZydisDecodedInstruction *in = &detail->instruction;
    flow->copies = copies(flow, in);
    if (flow->copies && !is_x87)
        keep_last_source(flow, detail);
    else if (!flow->copies && step->computes)
        describe_arithmetic(flow, detail, is_x87);
    else if (!flow->copies)
        describe_bit_work(flow, in->mnemonic);

    /* A store under a mask may store nothing. */
    if (flow->destination == GFLOPS_HOME_MEMORY) {
        flow->link = GFLOPS_METRIC_chain_store;
        if (is_masked(in) || flow->source_count > 1)
            flow->source_count = 0;
    }
    bool is_integer = is_x87 && detail->operands->element_type == ZYDIS_ELEMENT_TYPE_INT;
    if (flow->memory.size && (!flow->memory.is_plain || is_integer))
        flow->source_count = 0;
}

static void describe(gflops_flow *flow, const gflops_step *step, const gflops_detail *detail)
{
    const ZydisDecodedInstruction *in = &detail->instruction;
    *flow = gflops_flow_at(step->pc);
    flow->sum = sum_of(detail);
    flow->general_written = (uint16_t)gflops_x86_registers_written(detail);
    flow->is_opaque = IS_AMONG(in->mnemonic, restorers);
    describe_memory(flow, step, detail);

    bool is_x87 =
        in->meta.category == ZYDIS_CATEGORY_X87_ALU || in->meta.category == ZYDIS_CATEGORY_FCMOV;
    if (is_x87)
        describe_stack(flow, in);
    if (take_operands(flow, detail))
        describe_values(flow, step, detail, is_x87);
}

void gflops_backend_summarize(gflops_operand_summary *operands, const gflops_step *step)
{
    gflops_detail detail;
    gflops_x86_detail(step, &detail);
    describe(operands->flows, step, &detail);
    operands->flow_count = 1;
    operands->general_written = operands->flows->general_written;
    operands->moved = gflops_x86_bytes_moved(&detail);
    operands->address_count = (uint8_t)gflops_x86_addresses(&detail, operands->addresses);
}
