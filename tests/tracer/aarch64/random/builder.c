#include "tests/tracer/aarch64/random/builder.h"

unsigned any_register(builder *b)
{
    static const uint8_t likely[] = {14, 15, 16, 17, 18, 28, 28, 28, 30};
    return one_in(b, 2) ? PICK(b, likely) : below(b, 32);
}

bool is_free(const builder *b, unsigned number)
{
    return number != SP && !(b->reserved >> number & 1);
}

unsigned free_register(builder *b)
{
    unsigned number;
    do
        number = any_register(b);
    while (!is_free(b, number));
    return number;
}

unsigned take_register(builder *b)
{
    unsigned number = free_register(b);
    b->reserved |= 1u << number;
    return number;
}

size_t here(const builder *b)
{
    return b->program->length;
}

note *append(builder *b, uint32_t word)
{
    program *p = b->program;
    assert_true(p->length < CODE_WORDS);
    note *noted = &p->notes[p->length];
    *noted = b->next;
    noted->is_instruction = true;
    b->next = (note){0};
    p->code[p->length++] = word;
    return noted;
}

size_t append_literals(builder *b, const uint32_t *words, size_t count)
{
    size_t over = append_forward(b, A64("b ."));
    for (size_t i = 0; i < count; i++)
        append(b, words[i])->is_instruction = false;
    aim_here(b, over);
    return over + 1;
}

void plan_remedy(builder *b, remedy what, unsigned number)
{
    b->next = (note){.remedy = what, .remedy_register = number};
}

void set_value(builder *b, unsigned number, uint64_t value)
{
    EMIT(b, "movz x0, 0", number, (uint16_t)value, 0);
    for (unsigned part = 1; part < 4; part++)
        if ((uint16_t)(value >> 16 * part))
            append(b,
                   A64("movk x0, 0") | part << 21 | (uint16_t)(value >> 16 * part) << 5 | number);
}

static uint32_t split_offset(intptr_t offset)
{
    return (offset & 3) << 29 | (offset >> 2 & 0x7ffff) << 5;
}

void set_address(builder *b, unsigned number, const void *address)
{
    intptr_t from = (intptr_t)&b->program->code[here(b)], to = (intptr_t)address;
    if (to - from >= -(1 << 20) && to - from < 1 << 20 && one_in(b, 2)) {
        append(b, A64("adr x0, .") | split_offset(to - from) | number);
    } else if (!one_in(b, 4)) {
        append(b, A64("adr x0, .") | 1u << 31 | split_offset((to >> 12) - (from >> 12)) | number);
        add_constant(b, number, (int)(to & 4095));
    } else {
        set_value(b, number, to);
    }
}

void add_constant(builder *b, unsigned number, int constant)
{
    uint32_t word = constant < 0 ? A64("sub x0, x0, 0") | -constant << 10
                                 : A64("add x0, x0, 0") | constant << 10;
    append(b, word | number << 5 | number);
}

/* The next instruction finds its stack forbidden, until the handler puts it back. */
static void maybe_lose_the_stack(builder *b)
{
    if (!b->program->options.faults || !b->program->options.wild_stack || !one_in(b, 8))
        return;
    append(b, A64("add sp, sp, 0, lsl 12") | STACK_BYTES >> 12 << 10);
    plan_remedy(b, REMEDY_REPOINT, SP);
}

void push(builder *b, unsigned first, unsigned second)
{
    maybe_lose_the_stack(b);
    append(b, A64("stp x0, x0, [sp, -16]!") | second << 10 | first)->work = moved(16);
}

void pop(builder *b, unsigned first, unsigned second)
{
    maybe_lose_the_stack(b);
    uint32_t word = A64("ldp x0, xzr, [sp], 16") & ~(31 << 10);
    append(b, word | second << 10 | first)->work = moved(16);
}

void point_at_data(builder *b, unsigned number, bool is_written)
{
    uint8_t *area = PICK(b, b->program->areas);
    size_t offset = is_written || one_in(b, 2) ? AREA_SCRATCH : AREA_CONSTANTS;
    offset += 1024 + 16 * below(b, 64);
    bool faults = b->program->options.faults && one_in(b, 10);
    bool is_lazy = faults && !is_written && one_in(b, 3);
    set_address(b, number, area + offset + (is_lazy ? AREA_LAZY : faults ? AREA_FORBIDDEN : 0));
    if (faults && !is_lazy)
        plan_remedy(b, REMEDY_REPOINT, number);
}

size_t append_forward(builder *b, uint32_t word)
{
    append(b, word);
    return here(b) - 1;
}

void aim(builder *b, size_t from, const void *to)
{
    uint32_t *word = &b->program->code[from];
    intptr_t offset = ((intptr_t)to - (intptr_t)word) / 4;
    bool is_unconditional = (*word & 0x7c000000) == A64("b .");
    bool tests_a_bit = (*word & 0x7e000000) == A64("tbz w0, 0, .");
    unsigned bits = is_unconditional ? 26 : tests_a_bit ? 14 : 19;
    assert_true(offset >= -(1 << (bits - 1)) && offset < 1 << (bits - 1));
    *word |= (offset & ((1 << bits) - 1)) << (is_unconditional ? 0 : 5);
}

void aim_here(builder *b, size_t from)
{
    aim(b, from, &b->program->code[here(b)]);
}

void append_back(builder *b, uint32_t word, size_t to)
{
    aim(b, append_forward(b, word), &b->program->code[to]);
}

uint32_t any_condition(builder *b)
{
    const uint32_t wide_or_inverted = 1u << 31 | 1u << 24, bit_number = 31 << 19;
    uint32_t bits = random_next(&b->seed);
    if (one_in(b, 2))
        return A64("b.eq .") | bits % 16;
    if (one_in(b, 3))
        return A64("cbz w0, .") | (bits & wide_or_inverted) | any_register(b);
    return A64("tbz w0, 0, .") | (bits & (wide_or_inverted | bit_number)) | any_register(b);
}

uint32_t fill_in(builder *b, const form *chosen)
{
    static const struct {
        uint64_t read, written;
        unsigned shift;
    } fields[] = {{R0, W0, 0}, {R5, 0, 5}, {R10, W10, 10}, {R16, W16, 16}};
    uint32_t word = chosen->word | (random_next(&b->seed) & chosen->fields), reserved = b->reserved;
    for (size_t i = 0; i < LENGTH(fields); i++) {
        if (chosen->fields & fields[i].read)
            word |= any_register(b) << fields[i].shift;
        if (chosen->fields & fields[i].written)
            word = (word & ~(31u << fields[i].shift)) | take_register(b) << fields[i].shift;
    }
    b->reserved = reserved;
    if (chosen->fields & PG && one_in(b, 5))
        b->governing = below(b, 8);
    if (chosen->fields & PD && one_in(b, 2))
        word = (word & ~15u) | b->governing;
    return chosen->fields & PG ? word | b->governing << 10 : word;
}

void append_form(builder *b, const form *chosen)
{
    note_work(append(b, fill_in(b, chosen)), chosen);
}
