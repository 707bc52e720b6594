#include "tests/tracer/x86_64/random/run.h"

#include "tests/support.h"

#include <cpuid.h>
#include <string.h>
#include <sys/mman.h>

/* Offsets into what XSAVE stores. */
enum {
    X87_CONTROL = 0,
    X87_STATUS = 2,
    X87_TAGS = 4,
    X87_LAST_INSTRUCTION = 6, /* opcode and addresses, which are those of the translated copy */
    MXCSR = 24,
    X87_REGISTERS = 32,
    XMM_REGISTERS = 160,
    HEADER = 512,
    HEADER_BYTES = 64,
};

enum {
    X87_TO_AVX512 = 0xe7
};

/* Shared with switch.S. */
void switch_to_program(const void *entry);
registers switch_registers;
uint32_t switch_components;
_Alignas(64) uint8_t switch_host_vectors[VECTOR_STATE_BYTES];
_Alignas(64) uint8_t switch_vectors_in[VECTOR_STATE_BYTES];
_Alignas(64) uint8_t switch_vectors_out[VECTOR_STATE_BYTES];

void need_cpu_support(void)
{
    unsigned a, b, c, d;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE))
        SKIP_BECAUSE("this CPU has no XSAVE");
    __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    switch_components = a & X87_TO_AVX512;
}

static void put(uint8_t *at, uint64_t value, size_t bytes)
{
    memcpy(at, &value, bytes);
}

/* Exceptions are masked, the rounding is any, and four of the x87's registers are in use. */
static void randomize_vectors(uint8_t *vectors, uint64_t *seed)
{
    fill_with_numbers(vectors, VECTOR_STATE_BYTES, seed);
    memset(vectors, 0, X87_REGISTERS);
    put(vectors + X87_CONTROL, 0x37f | (random_next(seed) & 0xc00), 2);
    put(vectors + X87_STATUS, 4 << 11, 2);
    put(vectors + X87_TAGS, 0xf0, 1);
    put(vectors + MXCSR, 0x1f80 | (random_next(seed) & 0xe000), 4);
    for (size_t at = X87_REGISTERS; at < XMM_REGISTERS; at += 16) {
        vectors[at + 7] |= 0x80;
        put(vectors + at + 8, 0x3fff, 8);
    }
    memset(vectors + HEADER, 0, HEADER_BYTES);
    put(vectors + HEADER, switch_components, 4);
}

static uint8_t *visible_stack(const program *p)
{
    return p->stack + STACK_BYTES - 2 * RED_ZONE;
}

void state_randomize(state *start, const program *p)
{
    uint64_t seed = ~p->seed;
    for (size_t i = 0; i < LENGTH(start->registers.general); i++)
        start->registers.general[i] = random_bits(&seed);
    start->registers.general[4] = (uintptr_t)visible_stack(p) + RED_ZONE;
    start->registers.flags = random_next(&seed) & VISIBLE_FLAGS;
    randomize_vectors(start->vectors, &seed);
    fill_with_numbers(start->stack, sizeof start->stack, &seed);
    for (size_t i = 0; i < LENGTH(start->data); i++)
        fill_with_numbers(start->data[i], PAGE, &seed);
}

void run(const program *p, const state *start, state *end)
{
    switch_registers = start->registers;
    memcpy(switch_vectors_in, start->vectors, VECTOR_STATE_BYTES);
    memset(switch_vectors_out, 0, VECTOR_STATE_BYTES);
    memcpy(visible_stack(p), start->stack, sizeof start->stack);
    for (size_t i = 0; i < LENGTH(p->areas); i++) {
        memcpy(p->areas[i], start->data[i], PAGE);
        if (p->options.faults)
            mprotect(p->areas[i] + AREA_LAZY, PAGE, PROT_NONE);
    }

    switch_to_program(p->code + p->entry);

    end->registers = switch_registers;
    end->registers.flags &= VISIBLE_FLAGS;
    memcpy(end->vectors, switch_vectors_out, VECTOR_STATE_BYTES);
    memset(end->vectors + X87_LAST_INSTRUCTION, 0, MXCSR - X87_LAST_INSTRUCTION);
    memset(end->vectors + HEADER, 0, HEADER_BYTES);
    memcpy(end->stack, visible_stack(p), sizeof end->stack);
    for (size_t i = 0; i < LENGTH(p->areas); i++)
        memcpy(end->data[i], p->areas[i], PAGE);
}

bool states_agree(const state *found, const state *expected)
{
    return AGREE(registers) && AGREE(vectors) && AGREE(stack) && AGREE(data);
}
