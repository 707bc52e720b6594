#include "instrument/tracer/analysis/stride.h"

/* One to settle in, and three for two steps to compare. */
#define ITERATIONS 4
#define MAX_STORES 512

typedef struct store {
    uint64_t address, value;
    unsigned size;
} store;

static struct {
    uint64_t general[GFLOPS_ARCH_GENERAL_REGISTERS], thread_pointer;
    uint64_t inventions;
    store stores[MAX_STORES];
    size_t store_count;
} machine;

static uint64_t scramble(uint64_t value)
{
    value = (value ^ value >> 31) * 0x9e3779b97f4a7c15;
    value = (value ^ value >> 29) * 0xbf58476d1ce4e5b9;
    return value ^ value >> 32;
}

static uint64_t invent(void)
{
    return scramble(~++machine.inventions);
}

static uint64_t load(uint64_t address, unsigned size)
{
    if (machine.store_count == MAX_STORES)
        return invent();
    for (size_t i = machine.store_count; i-- > 0;) {
        const store *s = &machine.stores[i];
        if (gflops_bytes_overlap(address, size, s->address, s->size))
            return s->address == address && s->size >= size ? s->value : invent();
    }
    return scramble(address);
}

static uint64_t value_of(const gflops_flow *flow, gflops_operand operand, uint64_t address)
{
    switch (operand) {
    case GFLOPS_OPERAND_MEMORY:
        return load(address, flow->memory.size);
    case GFLOPS_OPERAND_ADDRESS:
        return address;
    case GFLOPS_OPERAND_CONSTANT:
        return (uint64_t)flow->sum.constant;
    case GFLOPS_OPERAND_NONE:
        return invent();
    default:
        return machine.general[operand];
    }
}

static uint64_t result_of(const gflops_flow *flow, uint64_t address)
{
    const gflops_sum *sum = &flow->sum;
    uint64_t right = gflops_extend(value_of(flow, sum->right, address), sum->right_width)
                     << sum->shift;
    if (sum->kind == GFLOPS_SUM_COPY)
        return right;
    uint64_t left = gflops_extend(value_of(flow, sum->left, address), sum->left_width);
    switch (sum->kind) {
    case GFLOPS_SUM_ADD:
        return left + right;
    case GFLOPS_SUM_SUBTRACT:
        return left - right;
    case GFLOPS_SUM_ADD_PRODUCT:
        return value_of(flow, sum->addend, address) + left * right;
    case GFLOPS_SUM_SUBTRACT_PRODUCT:
        return value_of(flow, sum->addend, address) - left * right;
    default:
        return left * right;
    }
}

/* Returns the address that the instruction names. */
static uint64_t run(const gflops_flow *flow)
{
    const gflops_reference *memory = &flow->memory;
    uint64_t address =
        memory->is_plain ? gflops_reference_address(memory, machine.general, machine.thread_pointer)
                         : invent();
    bool is_known = flow->sum.kind != GFLOPS_SUM_UNKNOWN && flow->sum.to != GFLOPS_OPERAND_NONE;
    uint64_t result = is_known ? result_of(flow, address) : invent();
    if (is_known && !flow->sum.is_wide)
        result = (uint32_t)result;

    for (unsigned written = flow->general_written; written; written &= written - 1) {
        int reg = __builtin_ctz(written);
        machine.general[reg] = is_known && reg == flow->sum.to ? result : invent();
    }
    if (memory->is_written && machine.store_count < MAX_STORES)
        machine.stores[machine.store_count++] = (store){address, result, memory->size};
    return address;
}

void gflops_strides_find(const gflops_loop_body *loop_body, const gflops_loop_way *way,
                         gflops_stride *strides)
{
    machine.inventions = machine.store_count = 0;
    machine.thread_pointer = invent();
    for (size_t reg = 0; reg < GFLOPS_ARCH_GENERAL_REGISTERS; reg++)
        machine.general[reg] = invent();

    for (unsigned iteration = 0; iteration < ITERATIONS; iteration++) {
        for (size_t i = 0; i < way->length; i++) {
            uint64_t address = run(&loop_body->flows[way->flows[i]]);
            uint64_t step = address - strides[i].address;
            strides[i] = (gflops_stride){address, step, step == strides[i].step};
        }
    }
}
