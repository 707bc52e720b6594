/* The interpreter of block/soft_float.h. It lends the CPU to Zydis, as decode.h does. */
#include "instrument/tracer/block/soft_float.h"
#include "instrument/tracer/x86_64/decode/integer.h"

#define STACK_BYTES 768
#define ARGUMENT_BYTES 24
#define VECTORS 16
/* No memory can have this address, so that only the stack pointer leads to the stack. */
#define STACK_ADDRESS UINT64_C(0x5a00000000000008)
#define RETURN_ADDRESS UINT64_C(0x5b00000000000000)
#define FIRST_SP (STACK_ADDRESS + STACK_BYTES - ARGUMENT_BYTES - 8)
/* A case for each pair of zero, normal, infinite and NaN. */
#define TABLE_BYTES (16 * sizeof(int32_t))
#define DEFAULT_MXCSR 0x1f80
#define DEFAULT_X87_CONTROL 0x37f
#define CALLEE_SAVED (1U << GFLOPS_RBX | 1U << GFLOPS_RBP | 0xf000U)

/* There is one translation at a time. */
static struct {
    gflops_outcome outcome;
    gflops_bits vectors[VECTORS], st0;
    uintptr_t pc, table;
    uint64_t general[16];
    const gflops_arguments *arguments;
    gflops_detail detail;
    uint8_t stack[STACK_BYTES];
    gflops_flags flags;
    bool in_callee, stopped;
} m;

static uint64_t arbitrary(unsigned place)
{
    return gflops_arbitrary_bits(m.arguments, place);
}

static gflops_bits low_bits(gflops_bits value, unsigned bits)
{
    return bits < 128 ? value & (((gflops_bits)1 << bits) - 1) : value;
}

static unsigned shift_of(ZydisRegister reg)
{
    return reg >= ZYDIS_REGISTER_AH && reg <= ZYDIS_REGISTER_BH ? 8 : 0;
}

static gflops_bits *vector_of(ZydisRegister reg)
{
    if (reg >= ZYDIS_REGISTER_XMM0 && reg < ZYDIS_REGISTER_XMM0 + VECTORS)
        return &m.vectors[reg - ZYDIS_REGISTER_XMM0];
    m.stopped = true;
    return &m.st0;
}

static gflops_bits read_register(ZydisRegister reg)
{
    if (reg == ZYDIS_REGISTER_NONE || reg == ZYDIS_REGISTER_RIP)
        return reg == ZYDIS_REGISTER_RIP ? m.pc : 0;
    int number = gflops_x86_general(reg);
    return number >= 0 ? m.general[number] >> shift_of(reg) : *vector_of(reg);
}

static uint64_t address_of(const ZydisDecodedOperand *operand)
{
    return (uint64_t)(read_register(operand->mem.base) +
                      read_register(operand->mem.index) * operand->mem.scale) +
           (uint64_t)operand->mem.disp.value;
}

static uint8_t *on_stack(uint64_t address, size_t size)
{
    return address - STACK_ADDRESS <= STACK_BYTES - size ? m.stack + (address - STACK_ADDRESS)
                                                         : NULL;
}

static gflops_bits load(uint64_t address, size_t size, bool is_data)
{
    gflops_bits value = 0;
    if (on_stack(address, size))
        memcpy(&value, on_stack(address, size), size);
    else if (!is_data || !gflops_kernel_read(&value, address, size))
        m.stopped = true;
    return value;
}

/* In a sandbox a bad address would crash the host, so arbitrary values may not lead to any. What is
 * read is named by the code itself, or is in a switch's table that it has just named. */
static bool names_data(const ZydisDecodedOperandMem *memory, uint64_t address)
{
    return memory->base == ZYDIS_REGISTER_RIP ||
           (memory->scale == sizeof(int32_t) && m.table && address - m.table < TABLE_BYTES);
}

static void store(uint64_t address, size_t size, gflops_bits value)
{
    if (on_stack(address, size))
        memcpy(on_stack(address, size), &value, size);
    else
        m.stopped = true;
}

/* Thread-local storage reads as 0, which satisfies a stack protector. */
static gflops_bits get(size_t index)
{
    const ZydisDecodedOperand *operand = &m.detail.operands[index];
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return operand->imm.value.u;
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return low_bits(read_register(operand->reg.value), operand->size);
    m.stopped |= operand->size > 128;
    if (m.stopped || operand->mem.segment == ZYDIS_REGISTER_FS)
        return 0;
    uint64_t address = address_of(operand);
    return load(address, operand->size / 8, names_data(&operand->mem, address));
}

static void set_general(int number, unsigned shift, unsigned bits, uint64_t value)
{
    uint64_t mask = (uint64_t)low_bits(UINT64_MAX, bits) << shift;
    m.general[number] = (bits < 32 ? m.general[number] & ~mask : 0) | (value << shift & mask);
    for (size_t i = 0; i < 2; i++)
        m.outcome.saw[i] |= (value & mask) == m.arguments->watched[i];
}

/* A vector register is written whole. */
static void set(size_t index, gflops_bits value)
{
    const ZydisDecodedOperand *operand = &m.detail.operands[index];
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->size <= 128)
        store(address_of(operand), operand->size / 8, value);
    else if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
        m.stopped = true;
    else if (gflops_x86_general(operand->reg.value) < 0)
        *vector_of(operand->reg.value) = value;
    else
        set_general(gflops_x86_general(operand->reg.value), shift_of(operand->reg.value),
                    operand->size, (uint64_t)value);
}

static void push(uint64_t value)
{
    m.general[GFLOPS_RSP] -= sizeof value;
    store(m.general[GFLOPS_RSP], sizeof value, value);
}

static uint64_t pop(void)
{
    m.general[GFLOPS_RSP] += sizeof(uint64_t);
    return (uint64_t)load(m.general[GFLOPS_RSP] - sizeof(uint64_t), sizeof(uint64_t), false);
}

/* The last visible operand is 0, the one before it 1. */
static size_t from_end(size_t back)
{
    return m.detail.instruction.operand_count_visible - 1 - back;
}

static gflops_bits whole_vector(size_t index)
{
    return *vector_of(m.detail.operands[index].reg.value);
}

static void insert(unsigned bits)
{
    unsigned shift = (unsigned)get(from_end(0)) * bits % 128;
    gflops_bits mask = low_bits(UINT64_MAX, bits) << shift;
    set(0, (whole_vector(from_end(2)) & ~mask) | (get(from_end(1)) << shift & mask));
}

#define TWINS(name) ZYDIS_MNEMONIC_##name : case ZYDIS_MNEMONIC_V##name

static bool move_vectors(const ZydisDecodedInstruction *in)
{
    switch (in->mnemonic) {
    case TWINS(MOVAPS):
    case TWINS(MOVUPS):
    case TWINS(MOVDQA):
    case TWINS(MOVDQU):
    case TWINS(MOVD):
    case TWINS(MOVQ):
    case TWINS(MOVSS):
        set(0, get(from_end(0)));
        return true;
    case TWINS(PXOR):
    case TWINS(XORPS):
        set(0, get(from_end(1)) ^ get(from_end(0)));
        return true;
    case TWINS(PUNPCKLQDQ):
        set(0, (uint64_t)get(from_end(1)) | get(from_end(0)) << 64);
        return true;
    case TWINS(PEXTRW):
        set(0, (uint16_t)(whole_vector(1) >> get(2) % 8 * 16));
        return true;
    case TWINS(PEXTRQ):
        set(0, (uint64_t)(whole_vector(1) >> get(2) % 2 * 64));
        return true;
    case TWINS(PINSRW):
        insert(16);
        return true;
    case TWINS(PINSRQ):
        insert(64);
        return true;
    case TWINS(STMXCSR):
        set(0, DEFAULT_MXCSR);
        return true;
    case ZYDIS_MNEMONIC_FLD:
        m.st0 = get(0);
        return m.detail.operands[0].size == 80;
    case ZYDIS_MNEMONIC_FSTP:
        set(0, m.st0);
        return m.detail.operands[0].size == 80;
    default:
        return false;
    }
}

static bool move_integers(const ZydisDecodedInstruction *in)
{
    switch (in->mnemonic) {
    case ZYDIS_MNEMONIC_NOP:
    case ZYDIS_MNEMONIC_ENDBR64:
        return true;
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVZX:
        set(0, get(1));
        return true;
    case ZYDIS_MNEMONIC_MOVSX:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_CDQE:
    case ZYDIS_MNEMONIC_CWDE:
        set(0, (uint64_t)gflops_integer_signed((uint64_t)get(1), m.detail.operands[1].size));
        return true;
    case ZYDIS_MNEMONIC_LEA:
        if (m.detail.operands[1].mem.base == ZYDIS_REGISTER_RIP)
            m.table = address_of(&m.detail.operands[1]);
        set(0, address_of(&m.detail.operands[1]));
        return true;
    case ZYDIS_MNEMONIC_XCHG: {
        gflops_bits first = get(0);
        set(0, get(1));
        set(1, first);
        return true;
    }
    case ZYDIS_MNEMONIC_PUSH:
        push((uint64_t)get(0));
        return true;
    case ZYDIS_MNEMONIC_POP:
        set(0, pop());
        return true;
    case ZYDIS_MNEMONIC_FNSTCW:
        set(0, DEFAULT_X87_CONTROL);
        return true;
    case ZYDIS_MNEMONIC_LEAVE:
        m.general[GFLOPS_RSP] = m.general[GFLOPS_RBP];
        m.general[GFLOPS_RBP] = pop();
        return true;
    default:
        break;
    }
    bool holds = gflops_integer_condition(&m.flags, in->opcode & 0xf);
    if (in->meta.category == ZYDIS_CATEGORY_CMOV)
        set(0, get(holds));
    else if (in->meta.category == ZYDIS_CATEGORY_SETCC)
        set(0, holds);
    else
        return false;
    return true;
}

/* Those whose product or dividend has two halves of 64 bits. */
static bool compute_wide(const ZydisDecodedInstruction *in)
{
    uint64_t *rax = &m.general[GFLOPS_RAX], *rdx = &m.general[GFLOPS_RDX];
    if (in->operand_width != 64)
        return false;
    if (in->mnemonic == ZYDIS_MNEMONIC_MUL) {
        gflops_bits product = get(0) * *rax;
        *rax = (uint64_t)product;
        *rdx = (uint64_t)(product >> 64);
        m.flags.carry = m.flags.overflow = *rdx != 0;
    } else if (in->mnemonic == ZYDIS_MNEMONIC_MULX) {
        gflops_bits product = get(2) * *rdx;
        set(1, product);
        set(0, product >> 64);
    } else if (in->mnemonic == ZYDIS_MNEMONIC_DIV) {
        uint64_t divisor = (uint64_t)get(0);
        m.stopped |= *rdx >= divisor;
        if (!m.stopped)
            __asm__ volatile("divq %2" : "+a"(*rax), "+d"(*rdx) : "r"(divisor) : "cc");
    } else {
        return false;
    }
    return true;
}

static bool compute(const ZydisDecodedInstruction *in)
{
    size_t count = in->operand_count_visible;
    if (count == 0 || count > 3)
        return false;
    uint64_t inputs[3] = {0}, result;
    /* bsr keeps its destination where there is no bit to find, which Zydis calls a read. */
    size_t first = !(m.detail.operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_READ) ||
                   in->mnemonic == ZYDIS_MNEMONIC_BSR;
    for (size_t i = first; i < count; i++)
        inputs[i - first] = (uint64_t)get(i);
    if (!gflops_integer_compute(in, inputs, &m.flags, &result))
        return false;
    if (m.detail.operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        set(0, result);
    return true;
}

static void finish(void)
{
    bool kept = pop() == RETURN_ADDRESS && m.general[GFLOPS_RSP] == FIRST_SP + sizeof(uint64_t);
    for (unsigned reg = 0; reg < 16; reg++)
        kept &= !(CALLEE_SAVED >> reg & 1) || m.general[reg] == arbitrary(reg);
    if (kept && !m.stopped)
        m.outcome.stop = GFLOPS_STOP_RETURNED;
    m.stopped = true;
}

static void execute(const gflops_step *step)
{
    const ZydisDecodedInstruction *in = &m.detail.instruction;
    m.pc = gflops_step_end(step);
    if (step->form == GFLOPS_FORM_JUMP || step->form == GFLOPS_FORM_BRANCH) {
        if (step->form == GFLOPS_FORM_JUMP ||
            gflops_integer_condition(&m.flags, step->arch.condition))
            m.pc = step->target;
    } else if (step->form == GFLOPS_FORM_CALL && !m.in_callee) {
        push(m.pc);
        m.pc = step->target;
        m.in_callee = true;
    } else if (step->form == GFLOPS_FORM_RETURN && m.in_callee) {
        m.pc = pop();
        m.in_callee = false;
    } else if (step->form == GFLOPS_FORM_RETURN) {
        finish();
    } else if (step->form == GFLOPS_FORM_INDIRECT_JUMP && !step->arch.relative) {
        gflops_x86_detail(step, &m.detail);
        m.pc = (uintptr_t)get(0);
    } else if (step->form == GFLOPS_FORM_PLAIN && !step->computes) {
        gflops_x86_detail(step, &m.detail);
        if (move_integers(in) || (!m.in_callee && move_vectors(in)) || compute_wide(in) ||
            compute(in))
            return;
        if (!m.stopped && !m.in_callee && gflops_integer_is_all(&m.detail))
            m.outcome.stop = GFLOPS_STOP_UNABLE;
        m.stopped = true;
    } else {
        m.stopped = true;
    }
}

static void enter(uintptr_t pc, const gflops_arguments *arguments)
{
    m.pc = pc;
    m.table = 0;
    m.arguments = arguments;
    m.outcome = (gflops_outcome){.stop = GFLOPS_STOP_OTHER};
    m.in_callee = m.stopped = false;
    for (unsigned reg = 0; reg < 16; reg++)
        m.vectors[reg] = m.general[reg] = arbitrary(reg);
    m.st0 = arbitrary(0);
    bool odd = arguments->seed & 1;
    m.flags = (gflops_flags){.carry = odd, .zero = odd, .sign = odd};
    memset(m.stack, (int)(arbitrary(0) >> 32), sizeof m.stack);

    m.vectors[0] = arguments->vectors[0];
    m.vectors[1] = arguments->vectors[1];
    m.general[GFLOPS_RDI] = (uint64_t)arguments->integer;
    m.general[GFLOPS_RSI] = (uint64_t)(arguments->integer >> 64);
    m.general[GFLOPS_RSP] = FIRST_SP + sizeof(uint64_t);
    store(m.general[GFLOPS_RSP], sizeof(gflops_bits), arguments->on_stack);
    push(RETURN_ADDRESS);
}

gflops_outcome gflops_backend_interpret(uintptr_t pc, const gflops_mapping *source,
                                        const gflops_arguments *arguments)
{
    enter(pc, arguments);
    for (unsigned done = 0; done < gflops_most_interpreted(&m.outcome) && !m.stopped &&
                            m.pc >= source->start && m.pc < source->end;
         done++) {
        gflops_step step;
        uint8_t copy[GFLOPS_STEP_COPY_BYTES];
        gflops_backend_decode_step(&step, m.pc, copy, source);
        execute(&step);
    }
    m.outcome.vector = m.vectors[0];
    m.outcome.on_stack = m.st0;
    m.outcome.integer = m.general[GFLOPS_RAX];
    return m.outcome;
}
