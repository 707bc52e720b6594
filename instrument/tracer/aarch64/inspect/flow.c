/* Describes an A64 instruction in the terms of the analysis. */
#include "instrument/tracer/aarch64/inspect/sum.h"
#include "instrument/tracer/block/operands.h"
#include "instrument/tracer/core/inspection.h"

#define FIELD(low, bits) gflops_a64_field(word, low, bits)
#define IS(mask, bits) ((word & (mask)) == (bits))

static gflops_flow *add_flow(gflops_operand_summary *operands, uintptr_t pc)
{
    gflops_flow *flow = &operands->flows[operands->flow_count++];
    *flow = gflops_flow_at(pc);
    return flow;
}

static void add_source(gflops_flow *flow, unsigned home)
{
    if (flow->source_count < GFLOPS_MAX_SOURCES)
        flow->sources[flow->source_count++] = (uint8_t)home;
}

static void set_copied(gflops_flow *flow, unsigned bytes)
{
    flow->copies = true;
    flow->copied_bytes = (uint8_t)(bytes < GFLOPS_VECTOR_BYTES ? bytes : GFLOPS_VECTOR_BYTES);
}

static gflops_reference reference_of(const gflops_a64_instruction *in)
{
    const gflops_a64_access *access = &in->access;
    const gflops_address *address = &access->address;
    bool is_literal = access->pattern == GFLOPS_A64_LITERAL;
    return (gflops_reference){
        .displacement = is_literal ? in->target : (uint64_t)address->displacement,
        .size = (uint16_t)(access->moved.written ?: access->moved.read),
        .base = address->base < 0 ? GFLOPS_OPERAND_NONE : (uint8_t)address->base,
        .index = address->index < 0 ? GFLOPS_OPERAND_NONE : (uint8_t)address->index,
        .scale = address->scale,
        .index_width = address->index_width,
        .is_plain = is_literal || access->pattern == GFLOPS_A64_CONTIGUOUS,
        .is_written = access->moved.written > 0,
    };
}

/* One of fewer than 32 bits is not followed. */
static void move_integer(gflops_flow *flow, unsigned number, bool is_signed)
{
    bool is_zero = number == GFLOPS_SP, stores = flow->memory.is_written;
    flow->general_written = stores || is_zero ? 0 : 1U << number;
    if (flow->memory.size < sizeof(uint32_t) || (is_zero && !stores))
        return;
    uint8_t reg = (uint8_t)(is_zero ? GFLOPS_OPERAND_CONSTANT : number);
    flow->sum = (gflops_sum){
        .kind = GFLOPS_SUM_COPY,
        .to = stores ? GFLOPS_OPERAND_MEMORY : reg,
        .right = stores ? reg : GFLOPS_OPERAND_MEMORY,
        .right_width = is_signed ? GFLOPS_INDEX_SIGNED_32 : GFLOPS_INDEX_64,
        .is_wide = is_signed || flow->memory.size == sizeof(uint64_t),
    };
}

static void move_vector(gflops_flow *flow, unsigned number)
{
    bool stores = flow->memory.is_written;
    flow->destination = (uint8_t)(stores ? GFLOPS_HOME_MEMORY : number);
    flow->link = stores ? GFLOPS_METRIC_chain_store : GFLOPS_NO_LINK;
    add_source(flow, stores ? number : GFLOPS_HOME_MEMORY);
    set_copied(flow, flow->memory.size);
}

static gflops_flow *add_part(gflops_operand_summary *operands, uintptr_t pc, gflops_reference whole,
                             unsigned part, unsigned size)
{
    gflops_flow *flow = add_flow(operands, pc);
    flow->memory = whole;
    flow->memory.displacement += (uint64_t)part * size;
    flow->memory.size = (uint16_t)size;
    return flow;
}

/* ldr, str, ldp and stp. A base that is loaded must be the last to change. */
static void move_registers(gflops_operand_summary *operands, const gflops_a64_instruction *in,
                           uintptr_t pc, unsigned count)
{
    uint32_t word = in->encoding.word;
    gflops_reference whole = reference_of(in);
    unsigned size = whole.size / count;
    bool is_signed =
        size == sizeof(int32_t) && (count == 2                                 ? FIELD(30, 1)
                                    : in->access.pattern == GFLOPS_A64_LITERAL ? FIELD(31, 1)
                                                                               : FIELD(23, 1));
    for (unsigned i = 0; i < count; i++) {
        unsigned part = FIELD(0, 5) == whole.base ? count - 1 - i : i;
        gflops_flow *flow = add_part(operands, pc, whole, part, size);
        if (FIELD(26, 1))
            move_vector(flow, FIELD(10 * part, 5));
        else
            move_integer(flow, FIELD(10 * part, 5), is_signed);
    }
}

/* ld1 to ld4 and st1 to st4 of Advanced SIMD. Where structures are taken apart, the flows have the
 * first element of each register. False for a store that puts them together. */
static bool move_structures(gflops_operand_summary *operands, const gflops_a64_instruction *in,
                            uintptr_t pc)
{
    uint32_t word = in->encoding.word;
    gflops_reference whole = reference_of(in);
    bool has_one_each = FIELD(24, 1), interleaves = !has_one_each && !FIELD(13, 1);
    bool is_of_lane = has_one_each && FIELD(14, 2) != 3;
    if (interleaves && whole.is_written)
        return false;
    unsigned count = 0;
    for (uint32_t left = in->vectors.reads | in->vectors.writes; left; left &= left - 1)
        count++;
    for (unsigned i = 0; i < count; i++) {
        unsigned size = interleaves ? 1U << FIELD(10, 2) : whole.size / count;
        gflops_flow *flow = add_part(operands, pc, whole, i, size);
        move_vector(flow, (FIELD(0, 5) + i) % GFLOPS_ARCH_VECTOR_REGISTERS);
        flow->copies = !is_of_lane;
        if (is_of_lane && !whole.is_written) {
            add_source(flow, flow->destination);
            flow->link = GFLOPS_METRIC_chain_other;
        }
    }
    return true;
}

/* Atomics, gathers, and stores under a predicate, which may store nothing. */
static void move_unknown(gflops_operand_summary *operands, const gflops_a64_instruction *in,
                         uintptr_t pc)
{
    uint32_t left = in->vectors.writes;
    do {
        gflops_flow *flow = add_flow(operands, pc);
        flow->memory = reference_of(in);
        flow->general_written = in->encoding.writes;
        if (in->access.writes_back)
            flow->general_written &= ~(1U << gflops_a64_field(in->encoding.word, 5, 5));
        if (left)
            flow->destination = (uint8_t)__builtin_ctz(left);
    } while (left &= left - 1);
}

/* The flow of ld1d and its like has the first element, which a loop's predicate leaves active. */
static bool loads_sve_vector(const gflops_a64_instruction *in)
{
    return in->access.pattern == GFLOPS_A64_CONTIGUOUS && in->access.element_bytes &&
           in->access.moved.read == gflops_arch_vector_bytes &&
           in->vectors.writes == 1U << gflops_a64_field(in->encoding.word, 0, 5);
}

static void describe_access(gflops_operand_summary *operands, const gflops_a64_instruction *in,
                            uintptr_t pc)
{
    uint32_t word = in->encoding.word;
    const gflops_a64_access *access = &in->access;
    bool is_simple = !(access->moved.read && access->moved.written) && access->address.bytes <= 16;
    if (IS(0x3a000000, 0x28000000))
        move_registers(operands, in, pc, 2);
    else if ((IS(0x3a000000, 0x38000000) && is_simple) || access->pattern == GFLOPS_A64_LITERAL)
        move_registers(operands, in, pc, 1);
    else if (IS(0xffc0e000, 0x85804000) || IS(0xffc0e000, 0xe5804000)) /* SVE's ldr and str */
        move_vector(add_part(operands, pc, reference_of(in), 0, gflops_arch_vector_bytes),
                    FIELD(0, 5));
    else if (loads_sve_vector(in))
        move_vector(add_part(operands, pc, reference_of(in), 0, access->element_bytes),
                    FIELD(0, 5));
    else if (!IS(0xbe000000, 0x0c000000) || !move_structures(operands, in, pc))
        move_unknown(operands, in, pc);
    if (!access->writes_back)
        return;

    uint8_t base = (uint8_t)access->address.base;
    gflops_flow *flow = add_flow(operands, pc);
    flow->general_written = 1U << base;
    flow->sum = (gflops_sum){
        .constant = access->increment,
        .kind = GFLOPS_SUM_ADD,
        .to = base,
        .left = base,
        .right = access->increment_register < 0 ? GFLOPS_OPERAND_CONSTANT
                                                : (uint8_t)access->increment_register,
        .is_wide = true,
    };
}

/* Whether the second source gives only one element, or integers as to ftsmul. */
static bool has_partial_source(uint32_t word)
{
    return IS(0x9f000400, 0x0f000000) || IS(0xdf000400, 0x5f000000) || IS(0xff20c000, 0x64200000) ||
           IS(0xff20fc00, 0x65000c00);
}

static void describe_arithmetic(gflops_flow *flow, const gflops_a64_instruction *in)
{
    uint32_t word = in->encoding.word;
    unsigned counter = gflops_kind_counter(in->effect.terms->kind);
    unsigned precision = counter / GFLOPS_OPERATION_COUNT;
    gflops_flow_set_arithmetic(
        flow,
        precision < GFLOPS_FULL_PRECISION_COUNT ? counter % GFLOPS_OPERATION_COUNT : GFLOPS_OP_fma,
        precision == GFLOPS_PRECISION_f64);
    for (uint8_t i = 0; i < flow->source_count; i++) {
        bool is_first_source = flow->sources[i] == FIELD(5, 5);
        bool is_addend = in->vectors.addend >= 0 && flow->sources[i] == (uint8_t)in->vectors.addend;
        if (is_addend && !is_first_source)
            flow->addend = i;
        if (has_partial_source(word) && !is_first_source && !is_addend)
            flow->partly_read |= 1U << i;
    }
}

/* An exclusive or of a register with itself gives zero, and some cores know. */
static bool zeroes(uint32_t word)
{
    return (IS(0xbfe0fc00, 0x2e201c00) || IS(0xffe0fc00, 0x04a03000)) &&
           FIELD(5, 5) == FIELD(16, 5);
}

static void describe_values(gflops_flow *flow, const gflops_a64_instruction *in)
{
    uint32_t word = in->encoding.word;
    flow->destination = (uint8_t)__builtin_ctz(in->vectors.writes);
    /* Under a predicate too, a movprfx is fused with the next instruction. */
    bool is_prefix = in->encoding.role == GFLOPS_ROLE_PREFIX;
    uint32_t left = is_prefix ? 1U << FIELD(5, 5) : zeroes(word) ? 0 : in->vectors.reads;
    for (; left; left &= left - 1)
        add_source(flow, (unsigned)__builtin_ctz(left));

    if (in->computes)
        describe_arithmetic(flow, in);
    else if (in->vectors.copied_bytes)
        set_copied(flow, in->vectors.copied_bytes);
    else if (!is_prefix)
        flow->link = GFLOPS_METRIC_chain_other;
}

void gflops_backend_summarize(gflops_operand_summary *operands, const gflops_step *step)
{
    gflops_a64_instruction in;
    gflops_a64_decode(&in, step->arch.word, step->pc, gflops_arch_vector_bytes);
    operands->flow_count = 0;
    operands->general_written = in.encoding.writes;
    operands->moved = in.access.moved;
    operands->address_count = (uint8_t)gflops_a64_addresses(&in, operands->addresses);
    if (in.access.pattern != GFLOPS_A64_NO_ACCESS) {
        describe_access(operands, &in, step->pc);
        return;
    }
    gflops_flow *flow = add_flow(operands, step->pc);
    flow->sum = gflops_a64_sum(&in, gflops_arch_vector_bytes);
    flow->general_written = in.encoding.writes;
    if (in.vectors.writes)
        describe_values(flow, &in);
}
