/* Random instructions that go straight on: the forms of forms.c, with what each needs around it. */
#include "tests/tracer/aarch64/random/builder.h"

#include <sys/syscall.h>

/* The assembler wants one after each MOVPRFX. */
#define PREFIXED "abs z0.b, p0/m, z1.b"

/* SVE's tend to keep the size of their elements, since those may be counted together. */
static const form *any_form(builder *b, form_group group)
{
    const form *chosen;
    do
        chosen = nth_form(group, random_next(&b->seed));
    while (chosen->element && chosen->element != b->element && !one_in(b, 5));
    b->element = chosen->element ?: b->element;
    return chosen;
}

/* MOVPRFX must name the destination of the next instruction, which no other operand of that may be,
 * and its predicate and size if it has any. */
static void build_prefixed(builder *b, const form *chosen)
{
    uint32_t word = fill_in(b, chosen), destination = word & 31;
    bool is_source = (word >> 5 & 31) == destination ||
                     (chosen->fields & V16 && (word >> 16 & 31) == destination);
    if (!is_source && chosen->fields & PG && one_in(b, 2))
        append(b, A64("movprfx z0.b, p0/z, z0.b\n" PREFIXED) |
                      __builtin_ctz(chosen->element) << 22 | below(b, 2) << 16 |
                      b->governing << 10 | below(b, 32) << 5 | destination);
    else if (!is_source)
        EMIT(b, "movprfx z0, z0\n" PREFIXED, destination, below(b, 32), 0);
    note_work(append(b, word), chosen);
}

static void build_form(builder *b, form_group group)
{
    const form *chosen = any_form(b, group);
    if (chosen->fields & PREFIXABLE && one_in(b, 2))
        build_prefixed(b, chosen);
    else
        append_form(b, chosen);
}

static void build_access(builder *b, form_group group)
{
    form chosen = *any_form(b, group);
    uint32_t reserved = b->reserved;
    unsigned base = take_register(b);
    chosen.word |= base << 5;
    if (chosen.fields & INDEXED) {
        unsigned index = free_register(b);
        set_value(b, index, below(b, 16));
        chosen.word |= index << 16;
    }
    if (chosen.fields & GATHERS) {
        unsigned offsets = below(b, 32);
        append(b, A64("index z0.b, 0, 3") | __builtin_ctz(chosen.element) << 22 | offsets);
        chosen.word |= offsets << 16;
    }
    if (!(chosen.fields & WRITES_BACK))
        b->reserved = reserved;
    point_at_data(b, base, chosen.fields & STORES);
    append_form(b, &chosen);
    b->reserved = reserved;
}

static void build_scalable(builder *b)
{
    /* After MOVPRFX, it counts nothing but may name any general register. */
    const form broadcast = {A64("mov z0.s, p0/m, w0"), PG | V0 | R5, .element = 4};
    for (unsigned n = 1 + below(b, 3); n > 0; n--) {
        if (one_in(b, 3))
            build_form(b, FORMS_PREDICATE);
        else if (one_in(b, 6))
            build_prefixed(b, &broadcast);
        else if (one_in(b, 4))
            build_access(b, FORMS_SCALABLE_MEMORY);
        else
            build_form(b, FORMS_SCALABLE);
    }
    build_form(b, FORMS_SCALABLE);
}

void build_floating(builder *b)
{
    if (has(SVE) && one_in(b, 2))
        build_scalable(b);
    else
        build_form(b, FORMS_FLOATING);
}

static void integer(builder *b)
{
    build_form(b, FORMS_INTEGER);
}

static void memory_access(builder *b)
{
    build_access(b, FORMS_MEMORY);
}

/* From the code itself, or from as far as it reaches: data that changes, or that is forbidden. */
static void literal_load(builder *b)
{
    const program *p = b->program;
    const uint8_t *source = PICK(b, p->areas) + AREA_CONSTANTS + 16 * below(b, DATA_BYTES / 16);
    if (p->options.far || one_in(b, 3)) {
        uint32_t words[4];
        fill_with_numbers((uint8_t *)words, sizeof words, &b->seed);
        source = (const uint8_t *)&p->code[append_literals(b, words, LENGTH(words))];
    } else if (p->options.faults && one_in(b, 4)) {
        source += one_in(b, 2) ? AREA_LAZY : AREA_FORBIDDEN;
        plan_remedy(b, REMEDY_SKIP, free_register(b));
    }
    append_form(b, any_form(b, FORMS_LITERAL));
    aim(b, here(b) - 1, source);
}

/* ADR or ADRP, to anywhere. */
static void any_address(builder *b)
{
    uint32_t bits = random_next(&b->seed) & 0xe0ffffe0;
    append(b, A64("adr x0, .") | bits | (one_in(b, 16) ? SP : free_register(b)));
}

static void use_of_the_stack(builder *b)
{
    if (b->stack_is_lost)
        return;
    if (one_in(b, 2)) {
        append(b, A64("ldr q0, [sp]") | below(b, 16) << 10 | below(b, 32))->work = moved(16);
        return;
    }
    uint32_t reserved = b->reserved;
    unsigned first = any_register(b);
    push(b, first, any_register(b));
    first = take_register(b);
    pop(b, first, free_register(b));
    b->reserved = reserved;
}

/* Instructions with registers that no field names, or that come in pairs. */
static void hidden_registers(builder *b)
{
    unsigned one = any_register(b) & ~1u, other = any_register(b) & ~1u;
    if (is_free(b, LR) && one_in(b, 3)) {
        append(b, one_in(b, 2) ? A64("paciasp") : A64("xpaclri"));
    } else if (is_free(b, 17) && one_in(b, 3)) {
        append(b, A64("pacia1716"));
    } else if (has(LSE) && is_free(b, one) && is_free(b, one + 1)) {
        unsigned base = free_register(b);
        point_at_data(b, base, true);
        EMIT(b, "casp x0, x1, x0, x1, [x0]", other, base, one)->work = moved(32);
    }
}

/* In a span, the tracer needs the stack for that. */
static void system_call(builder *b)
{
    if (b->stack_is_lost || !is_free(b, 0) || !is_free(b, 8) || !one_in(b, 3))
        return;
    set_value(b, 8, SYS_getpid);
    append(b, A64("svc 0"));
}

static void trap(builder *b)
{
    if (!b->program->options.faults || !one_in(b, 3))
        return;
    plan_remedy(b, REMEDY_SKIP, free_register(b));
    append(b, one_in(b, 2) ? A64("udf 7") : A64("brk 1000"));
}

void build_plain(builder *b)
{
    static void (*const common[])(builder *) = {
        integer, integer, integer, build_floating, build_floating, build_floating, memory_access,
    };
    static void (*const rare[])(builder *) = {
        literal_load,     literal_load,     any_address, any_address,
        use_of_the_stack, hidden_registers, system_call, trap,
    };
    if (one_in(b, 5))
        PICK(b, rare)(b);
    else
        PICK(b, common)(b);
}

void build_some_plain(builder *b)
{
    for (unsigned n = below(b, 3); n > 0; n--)
        build_plain(b);
}
