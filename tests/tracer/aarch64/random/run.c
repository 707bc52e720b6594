#include "tests/tracer/aarch64/random/run.h"

#include "tests/tracer/aarch64/random/forms.h"

#include <string.h>
#include <sys/mman.h>

#define NZCV 0xf0000000
#define ROUNDING_FLUSHING_AND_DEFAULT_NAN 0x03c00000

/* In switch.S. */
void switch_to_program(const void *entry, state *in_and_out, bool has_sve);
_Static_assert(offsetof(state, predicates) == 280 && offsetof(state, vectors) == 824,
               "switch.S knows these");

void need_cpu_support(void)
{
}

static uint8_t *visible_stack(const program *p)
{
    return p->stack + STACK_BYTES - VISIBLE_STACK;
}

void state_randomize(state *start, const program *p)
{
    uint64_t seed = ~p->seed;
    *start = (state){0};
    for (size_t i = 0; i < SP; i++)
        start->registers.general[i] = random_bits(&seed);
    start->registers.general[SP] = (uintptr_t)visible_stack(p);
    start->registers.flags = random_next(&seed) & NZCV;
    start->registers.fpcr = random_next(&seed) & ROUNDING_FLUSHING_AND_DEFAULT_NAN;

    size_t predicate_bytes = vector_bytes() / 8;
    for (size_t i = 0; i < 16 * predicate_bytes; i++)
        start->predicates[i] = random_next(&seed);
    /* FFR can hold only ones that zeros follow. */
    memset(start->predicates + 16 * predicate_bytes, 0xff, random_next(&seed) % predicate_bytes);
    fill_with_numbers(start->vectors, 32 * vector_bytes(), &seed);
    fill_with_numbers(start->stack, sizeof start->stack, &seed);
    for (size_t i = 0; i < LENGTH(start->data); i++)
        fill_with_numbers(start->data[i], DATA_BYTES, &seed);
}

void run(const program *p, const state *start, state *end)
{
    memcpy(end, start, offsetof(state, stack));
    memcpy(visible_stack(p), start->stack, sizeof start->stack);
    for (size_t i = 0; i < LENGTH(p->areas); i++) {
        memcpy(p->areas[i] + AREA_CONSTANTS, start->data[i], DATA_BYTES);
        if (p->options.faults)
            mprotect(p->areas[i] + AREA_LAZY, PAGE, PROT_NONE);
    }

    switch_to_program(p->code + p->entry, end, has(SVE));

    memcpy(end->stack, visible_stack(p), sizeof end->stack);
    for (size_t i = 0; i < LENGTH(p->areas); i++)
        memcpy(end->data[i], p->areas[i] + AREA_CONSTANTS, DATA_BYTES);
}

bool states_agree(const state *found, const state *expected)
{
    return AGREE(registers) && AGREE(predicates) && AGREE(vectors) && AGREE(stack) && AGREE(data);
}
