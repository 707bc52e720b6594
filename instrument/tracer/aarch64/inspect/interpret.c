/* The interpreter of block/soft_float.h. */
#include "instrument/tracer/aarch64/inspect/integer.h"
#include "instrument/tracer/block/soft_float.h"

#define FIELD(low, bits) gflops_a64_field(m.in.encoding.word, low, bits)
#define IS(mask, bits) ((m.in.encoding.word & (mask)) == (bits))

#define STACK_BYTES 768
/* No memory can have this address, so that only the stack pointer leads to the stack. */
#define STACK_ADDRESS UINT64_C(0x5a5a000000000000)
/* A case for each pair of zero, normal, infinite and NaN. */
#define TABLE_ENTRIES 16
#define FIRST_CALLEE_SAVED 19

/* There is one translation at a time. */
static struct {
    gflops_outcome outcome;
    gflops_bits vectors[GFLOPS_ARCH_VECTOR_REGISTERS];
    uint64_t general[GFLOPS_ARCH_GENERAL_REGISTERS];
    uintptr_t pc;
    const gflops_arguments *arguments;
    gflops_a64_instruction in;
    /* The registers with an address that the code itself has named, and with a value from there. */
    gflops_register_set named, loaded;
    unsigned flags;
    uint8_t stack[STACK_BYTES];
    bool in_callee, stopped;
} m;

static uint64_t get(unsigned number)
{
    return number == GFLOPS_SP ? 0 : m.general[number];
}

/* The decoder knows whether 31 is sp or the zero register, and whether there is a result at all. */
static void set(unsigned number, uint64_t value)
{
    if (!(m.in.encoding.writes >> number & 1))
        return;
    m.general[number] = value;
    for (size_t i = 0; i < 2; i++)
        m.outcome.saw[i] |= value == m.arguments->watched[i];
}

static gflops_bits low_bytes(gflops_bits value, unsigned bytes)
{
    return bytes < sizeof value ? value & (((gflops_bits)1 << 8 * bytes) - 1) : value;
}

static uint8_t *on_stack(uint64_t address, size_t size)
{
    return address - STACK_ADDRESS <= STACK_BYTES - size ? m.stack + (address - STACK_ADDRESS)
                                                         : NULL;
}

static bool is_based_on(gflops_register_set registers)
{
    return m.in.access.address.base >= 0 && registers >> m.in.access.address.base & 1;
}

/* In a sandbox a bad address would crash the host, so arbitrary values may not lead to any. What is
 * read is named by the code itself, or is in a switch's table that it has named. What a pointer
 * from there leads to reads as 0, which satisfies a stack protector. */
static gflops_bits load(uint64_t address, size_t size, uint64_t index)
{
    gflops_bits value = 0;
    if (on_stack(address, size))
        memcpy(&value, on_stack(address, size), size);
    else if (m.in.access.pattern == GFLOPS_A64_LITERAL || is_based_on(m.named))
        m.stopped |= index >= TABLE_ENTRIES || !gflops_kernel_read(&value, address, size);
    else
        m.stopped |= !is_based_on(m.loaded);
    return value;
}

static void transfer(unsigned number, uint64_t address, unsigned size, uint64_t index)
{
    bool is_vector = FIELD(26, 1), is_literal = m.in.access.pattern == GFLOPS_A64_LITERAL;
    if (m.in.access.moved.written) {
        gflops_bits value = is_vector ? m.vectors[number] : get(number);
        m.stopped |= !on_stack(address, size);
        if (!m.stopped)
            memcpy(on_stack(address, size), &value, size);
    } else if (is_vector) {
        m.vectors[number] = load(address, size, index);
    } else if (number != GFLOPS_SP) {
        uint64_t value = (uint64_t)load(address, size, index);
        unsigned rest = 64 - 8 * size;
        if (is_literal ? FIELD(31, 1) : FIELD(28, 1) ? FIELD(23, 1) : FIELD(30, 1))
            value = (uint64_t)((int64_t)(value << rest) >> rest);
        set(number, size < sizeof(uint32_t) && FIELD(22, 1) ? (uint32_t)value : value);
    }
}

/* One register, or a pair. */
static bool access_memory(void)
{
    const gflops_a64_access *access = &m.in.access;
    const gflops_address *a = &access->address;
    bool is_literal = access->pattern == GFLOPS_A64_LITERAL, is_pair = IS(0x3a000000, 0x28000000);
    if (!(is_literal || is_pair || IS(0x3a000000, 0x38000000)) ||
        !access->moved.read == !access->moved.written)
        return false;
    uint64_t index = a->index < 0 ? 0 : gflops_extend(m.general[a->index], a->index_width);
    uint64_t address = is_literal
                           ? m.in.target
                           : m.general[a->base] + index * a->scale + (uint64_t)a->displacement;
    unsigned size = (access->moved.read + access->moved.written) >> is_pair;
    transfer(FIELD(0, 5), address, size, index);
    if (is_pair)
        transfer(FIELD(10, 5), address + size, size, index);
    if (access->writes_back)
        m.general[a->base] += (uint64_t)access->increment;
    return true;
}

static gflops_bits element_of(unsigned vector, unsigned offset, unsigned size)
{
    return low_bytes(m.vectors[vector] >> 8 * offset, size);
}

static void insert(unsigned offset, unsigned size, gflops_bits value)
{
    gflops_bits *to = &m.vectors[FIELD(0, 5)];
    *to ^= (element_of(FIELD(0, 5), offset, size) ^ low_bytes(value, size)) << 8 * offset;
}

/* dup, ins and umov, where one field has an element's size and its index. */
static bool move_element(void)
{
    unsigned to = FIELD(0, 5), from = FIELD(5, 5), place = FIELD(16, 5);
    unsigned size = place & -place, offset = (place - size) / 2;
    if (size == 0 || size > sizeof(uint64_t))
        return false;
    if (IS(0xbfe0fc00, 0x0e003c00))
        set(to, (uint64_t)element_of(from, offset, size));
    else if (IS(0xffe0fc00, 0x4e001c00))
        insert(offset, size, get(from));
    else if (IS(0xffe08400, 0x6e000400))
        insert(offset, size, element_of(from, FIELD(11, 4) & -size, size));
    else if (IS(0xffe0fc00, 0x5e000400))
        m.vectors[to] = element_of(from, offset, size);
    else if (IS(0xbfe0fc00, 0x0e000c00))
        for (offset = 0; offset < sizeof(gflops_bits); offset += size)
            insert(offset, size, offset < 8U << FIELD(30, 1) ? get(from) : 0);
    else
        return false;
    return true;
}

static bool move_vector(void)
{
    static const uint8_t sizes[] = {4, 8, 8, 2}; /* the third is of the upper half */
    unsigned to = FIELD(0, 5), from = FIELD(5, 5), size = sizes[FIELD(22, 2)];
    if (m.in.vectors.copied_bytes && !m.in.is_sve)
        m.vectors[to] = low_bytes(m.vectors[from], m.in.vectors.copied_bytes);
    else if (IS(0x7f37fc00, 0x1e260000)) /* fmov to a general register */
        set(to, (uint64_t)element_of(from, 8 * FIELD(19, 1), size));
    else if (IS(0x7f3ffc00, 0x1e270000))
        m.vectors[to] = low_bytes(get(from), size);
    else if (IS(0xfffffc00, 0x9eaf0000))
        insert(8, 8, get(from));
    else if (IS(0x9fffffe0, 0x0f00e400) || IS(0xbfffffe0, 0x0f000400)) /* movi of 0 */
        m.vectors[to] = 0;
    else
        return move_element();
    return true;
}

/* Hints, which include pointer authentication; and FPCR and FPSR, which read as 0. */
static bool do_system(void)
{
    bool reads_status = IS(0xffffffc0, 0xd53b4400);
    if (reads_status)
        set(FIELD(0, 5), 0);
    return reads_status || IS(0xffffffe0, 0xd51b4420) || IS(0xfffff01f, 0xd503201f);
}

static bool compute(void)
{
    uint64_t result = m.in.target;
    if (m.in.encoding.role != GFLOPS_ROLE_ADDRESS &&
        !gflops_a64_compute(m.in.encoding.word, m.general, &m.flags, &result))
        return false;
    set(FIELD(0, 5), result);
    return true;
}

static void execute_plain(void)
{
    bool is_named = m.in.encoding.role == GFLOPS_ROLE_ADDRESS ||
                    (IS(0xff800000, 0x91000000) && m.named >> FIELD(5, 5) & 1);
    bool is_loaded = m.in.access.moved.read && is_based_on(m.named);
    if (m.in.computes || (m.in_callee && (m.in.vectors.reads | m.in.vectors.writes))) {
        m.stopped = true;
    } else if (!compute() && !access_memory() && !move_vector() && !do_system()) {
        m.stopped = true;
        if (!m.in_callee && (IS(0x1c000000, 0x10000000) || IS(0x0e000000, 0x0a000000)))
            m.outcome.stop = GFLOPS_STOP_UNABLE;
    }
    gflops_register_set written = m.in.encoding.writes;
    m.named = is_named ? m.named | written : m.named & ~written;
    m.loaded = is_loaded ? m.loaded | written : m.loaded & ~written;
}

static bool is_taken(void)
{
    uint64_t tested = FIELD(31, 1) ? get(FIELD(0, 5)) : (uint32_t)get(FIELD(0, 5));
    if (FIELD(30, 1))
        return gflops_a64_condition_holds(m.flags, FIELD(0, 4));
    if (FIELD(25, 1)) /* tbz and tbnz */
        tested &= UINT64_C(1) << (FIELD(31, 1) << 5 | FIELD(19, 5));
    return (tested != 0) == FIELD(24, 1);
}

static void finish(void)
{
    m.stopped = true;
    for (unsigned reg = FIRST_CALLEE_SAVED; reg < GFLOPS_SP; reg++)
        if (m.general[reg] != gflops_arbitrary_bits(m.arguments, reg))
            return;
    if (m.general[GFLOPS_SP] == STACK_ADDRESS + STACK_BYTES)
        m.outcome.stop = GFLOPS_STOP_RETURNED;
}

static void execute(void)
{
    gflops_form form = m.in.form;
    m.pc += GFLOPS_ARCH_INSTRUCTION_BYTES;
    if (form == GFLOPS_FORM_PLAIN) {
        execute_plain();
    } else if (form == GFLOPS_FORM_JUMP || form == GFLOPS_FORM_BRANCH) {
        if (form == GFLOPS_FORM_JUMP || is_taken())
            m.pc = m.in.target;
    } else if (form == GFLOPS_FORM_INDIRECT_JUMP) {
        m.pc = get(FIELD(5, 5));
    } else if (form == GFLOPS_FORM_CALL && !m.in_callee) {
        m.general[GFLOPS_LINK_REGISTER] = m.pc;
        m.pc = m.in.target;
        m.in_callee = true;
    } else if (form == GFLOPS_FORM_RETURN && m.in_callee) {
        m.pc = m.general[GFLOPS_LINK_REGISTER];
        m.in_callee = false;
    } else if (form == GFLOPS_FORM_RETURN) {
        finish();
    } else {
        m.stopped = true;
    }
}

static void enter(uintptr_t pc, const gflops_arguments *arguments)
{
    m.pc = pc;
    m.arguments = arguments;
    m.outcome = (gflops_outcome){.stop = GFLOPS_STOP_OTHER};
    m.named = m.loaded = 0;
    m.in_callee = m.stopped = false;
    for (unsigned reg = 0; reg < GFLOPS_ARCH_GENERAL_REGISTERS; reg++)
        m.vectors[reg] = m.general[reg] = gflops_arbitrary_bits(arguments, reg);
    m.flags = arguments->seed & 1 ? 0xe : 0;
    memset(m.stack, (int)(m.general[0] >> 32), sizeof m.stack);

    m.vectors[0] = arguments->vectors[0];
    m.vectors[1] = arguments->vectors[1];
    m.general[0] = (uint64_t)arguments->integer;
    m.general[1] = (uint64_t)(arguments->integer >> 64);
    m.general[GFLOPS_SP] = STACK_ADDRESS + STACK_BYTES;
}

gflops_outcome gflops_backend_interpret(uintptr_t pc, const gflops_mapping *source,
                                        const gflops_arguments *arguments)
{
    enter(pc, arguments);
    for (unsigned done = 0;
         done < gflops_most_interpreted(&m.outcome) && !m.stopped && m.pc &&
         m.pc >= source->start && m.pc < source->end && m.pc % GFLOPS_ARCH_INSTRUCTION_BYTES == 0;
         done++) {
        gflops_a64_decode(&m.in, *(const uint32_t *)m.pc, m.pc, gflops_arch_vector_bytes);
        execute();
    }
    m.outcome.vector = m.vectors[0];
    m.outcome.integer = m.general[0];
    return m.outcome;
}
