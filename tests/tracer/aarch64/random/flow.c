/* Random control flow. Statements nest, and each leaves the stack pointer and the reserved
 * registers as it found them. */
#include "tests/tracer/aarch64/random/builder.h"

enum {
    MAX_DEPTH = 3,
    KEY_B = 1 << 10, /* in a branch that authenticates */
};

static void build_statements(builder *b);

static void straight(builder *b)
{
    bool is_long = b->depth == 0 && one_in(b, 10);
    for (unsigned n = 1 + below(b, is_long ? 200 : 5); n > 0; n--)
        build_plain(b);
}

static void choice(builder *b)
{
    size_t to_second = append_forward(b, any_condition(b));
    build_statements(b);
    size_t to_end = append_forward(b, A64("b ."));
    aim_here(b, to_second);
    build_statements(b);
    aim_here(b, to_end);
}

static void short_skips(builder *b)
{
    for (unsigned n = 1 + below(b, one_in(b, 4) ? 12 : 2); n > 0; n--) {
        size_t over = append_forward(b, any_condition(b));
        build_some_plain(b);
        aim_here(b, over);
    }
}

static void loop_of_statements(builder *b)
{
    unsigned counter = free_register(b);
    set_value(b, counter, 1 + below(b, 3));
    size_t top = here(b);
    push(b, counter, any_register(b));
    build_statements(b);
    pop(b, counter, SP);
    add_constant(b, counter, -1);
    append_back(b, A64("cbnz x0, .") | counter, top);
}

static void lost_stack(builder *b)
{
    if (!b->program->options.wild_stack)
        return;
    uint32_t reserved = b->reserved;
    unsigned keeper = take_register(b);
    EMIT(b, "add x0, x0, 0", keeper, SP, 0);
    EMIT(b, "add x0, x0, 0", SP, free_register(b), 0);
    b->stack_is_lost = true;
    (one_in(b, 2) ? straight : build_tight_loop)(b);
    b->stack_is_lost = false;
    EMIT(b, "add x0, x0, 0", SP, keeper, 0);
    b->reserved = reserved;
}

/* Loads a register from a slot in one of the areas, which the caller fills. */
static void **load_target(builder *b, unsigned number)
{
    assert_true(AREA_TARGETS + 8 * (b->targets + 1) <= AREA_CONSTANTS);
    void **slot = (void **)(b->program->areas[0] + AREA_TARGETS) + b->targets++;
    set_address(b, number, slot);
    EMIT(b, "ldr x0, [x0]", number, number, 0)->work = moved(8);
    return slot;
}

static void land(builder *b, uint32_t bti)
{
    if (b->program->guarded || one_in(b, 4))
        append(b, one_in(b, 4) ? A64("bti jc") : bti);
}

/* BR or BLR, at times with a pointer that is signed first. */
static void branch_through(builder *b, unsigned target, bool links)
{
    uint32_t word = A64("br x0"), key = one_in(b, 2) ? KEY_B : 0;
    unsigned modifier = any_register(b);
    if (has(PAUTH) && modifier != target && one_in(b, 4)) {
        append(b, A64("pacia x0, x0") | key | modifier << 5 | target);
        word = A64("braa x0, x0") | key | modifier;
    } else if (has(PAUTH) && one_in(b, 6)) {
        append(b, A64("paciza x0") | key | target);
        word = A64("braaz x0") | key;
    }
    append(b, word | links << 21 | target << 5);
}

static void indirect_jump(builder *b)
{
    unsigned target = free_register(b);
    void **slot = load_target(b, target);
    if (one_in(b, 4))
        EMIT(b, "ret x0", 0, target, 0);
    else
        branch_through(b, target, false);
    build_floating(b);
    *slot = &b->program->code[here(b)];
    land(b, A64("bti j"));
}

/* Each case falls through to the next. */
static void jump_table(builder *b)
{
    uint32_t reserved = b->reserved;
    unsigned index = take_register(b), target = free_register(b);
    b->reserved = reserved;
    EMIT(b, "and x0, x0, 3", index, any_register(b), 0);
    size_t address = append_forward(b, A64("adr x0, .") | target);
    EMIT(b, "add x0, x0, x0, lsl 3", target, target, index);
    branch_through(b, target, false);
    aim_here(b, address);
    for (unsigned n = 0; n < 4; n++) {
        append(b, A64("bti j"));
        append_form(b, nth_form(FORMS_FLOATING, random_next(&b->seed)));
    }
}

/* Returns the address of a branch to the target. */
static uint32_t *new_veneer(builder *b, const uint32_t *target)
{
    uint32_t *veneer = &b->program->veneers[b->veneers++];
    *veneer = A64("b .") | ((target - veneer) & 0x3ffffff);
    return veneer;
}

static void far_jump(builder *b)
{
    size_t from = append_forward(b, A64("b ."));
    aim(b, from, new_veneer(b, &b->program->code[here(b)]));
}

static void call(builder *b, void *routine, bool is_near)
{
    uint32_t reserved = b->reserved;
    bool saves = !is_free(b, LR);
    if (saves)
        push(b, LR, SP);
    b->reserved &= ~(1u << LR);
    if (is_near && one_in(b, 2)) {
        aim(b, append_forward(b, A64("bl .")), one_in(b, 4) ? new_veneer(b, routine) : routine);
    } else {
        unsigned target = free_register(b);
        *load_target(b, target) = routine;
        branch_through(b, target, true);
    }
    if (saves)
        pop(b, LR, SP);
    b->reserved = reserved;
}

static void build_return(builder *b)
{
    unsigned carrier = one_in(b, 4) ? free_register(b) : LR;
    if (carrier != LR)
        EMIT(b, "mov x0, x0", carrier, 0, LR);
    if (!b->program->guarded && one_in(b, 8))
        EMIT(b, "br x0", 0, carrier, 0);
    else
        EMIT(b, "ret x0", 0, carrier, 0);
}

/* It keeps its return address in x30, or on the stack, where it may be signed. */
static size_t build_routine(builder *b)
{
    size_t start = here(b);
    uint32_t reserved = b->reserved, key = below(b, 2);
    bool is_leaf = one_in(b, 3), signs = !is_leaf && one_in(b, 2);
    if (signs)
        append(b, key ? A64("pacibsp") : A64("paciasp"));
    else
        land(b, A64("bti c"));
    if (is_leaf)
        b->reserved |= 1u << LR;
    else
        push(b, 29, LR);
    build_statements(b);
    if (!is_leaf)
        pop(b, SP, LR);
    if (signs && has(PAUTH) && one_in(b, 2)) {
        append(b, key ? A64("retab") : A64("retaa"));
    } else {
        if (signs)
            append(b, key ? A64("autibsp") : A64("autiasp"));
        build_return(b);
    }
    b->reserved = reserved;
    return start;
}

static void call_of_a_new_routine(builder *b)
{
    size_t over = append_forward(b, A64("b .")), routine = build_routine(b);
    aim_here(b, over);
    call(b, &b->program->code[routine], true);
}

/* Those may change any register but x30, which a call saves. */
static void call_of_a_shared_routine(builder *b)
{
    if (b->routine_count > 0 && !(b->reserved & ~(1u << LR)))
        call(b, &b->program->code[b->routines[below(b, b->routine_count)]], true);
}

/* The handler returns in the place of the routine. */
static void call_of_forbidden_memory(builder *b)
{
    if (b->program->options.faults)
        call(b, PICK(b, b->program->areas) + AREA_FORBIDDEN + 4 * below(b, 64), false);
}

/* The routine either never returns, or returns elsewhere. */
static void call_that_does_not_come_back(builder *b)
{
    if (!is_free(b, LR))
        return;
    size_t to_routine = append_forward(b, A64("bl ."));
    if (one_in(b, 2)) {
        aim_here(b, to_routine);
        return;
    }
    build_floating(b);
    size_t over = append_forward(b, A64("b ."));
    aim_here(b, to_routine);
    add_constant(b, LR, 4 * (int)(over - to_routine - 1));
    build_return(b);
    aim_here(b, over);
}

/* Deeper than a CPU's stack of return addresses. */
static void recursion(builder *b)
{
    if (!is_free(b, LR))
        return;
    uint32_t reserved = b->reserved;
    b->reserved |= 1u << LR;
    unsigned level = take_register(b);
    size_t over = append_forward(b, A64("b ."));
    uint32_t *routine = &b->program->code[here(b)];
    land(b, A64("bti c"));
    build_plain(b);
    add_constant(b, level, -1);
    size_t to_return = append_forward(b, A64("cbz x0, .") | level);
    call(b, routine, true);
    build_floating(b);
    aim_here(b, to_return);
    build_return(b);
    aim_here(b, over);
    set_value(b, level, 1 + below(b, b->depth == 0 && one_in(b, 4) ? 40 : 4));
    call(b, routine, true);
    b->reserved = reserved;
}

/* A loop that puts two instructions into its own body in turns, ahead of the store or behind it.
 * The second is there as it begins and as it ends. */
static void rewriting(builder *b)
{
    if (!b->program->options.writable_code)
        return;
    uint32_t reserved = b->reserved, words[2];
    unsigned counter = take_register(b), address = take_register(b);
    note *notes = b->program->notes;
    const form *chosen[2];
    for (size_t i = 0; i < 2; i++) {
        chosen[i] = nth_form(FORMS_FLOATING, random_next(&b->seed));
        words[i] = fill_in(b, chosen[i]);
    }
    size_t sources = append_literals(b, words, 2), site = 0;
    for (size_t i = 0; i < 2; i++)
        note_work(&notes[sources + i], chosen[i]);

    set_value(b, counter, 1 + below(b, 4));
    size_t to_site = append_forward(b, A64("adr x0, .") | address), top = here(b);
    if (one_in(b, 2))
        site = append_forward(b, words[1]);
    build_some_plain(b);
    unsigned word = free_register(b);
    for (size_t i = 0; i < 2; i++) {
        if (i == 1)
            EMIT(b, "tbz w0, 0, . + 8", counter, 0, 0);
        append_back(b, A64("ldr w0, .") | word, sources + i);
        notes[here(b) - 1].work = moved(4);
    }
    note *store = EMIT(b, "str w0, [x0]", word, address, 0);
    EMIT(b, "dc cvau, x0", address, 0, 0);
    append(b, A64("dsb ish"));
    EMIT(b, "ic ivau, x0", address, 0, 0);
    append(b, A64("dsb ish"));
    append(b, A64("isb"));
    build_some_plain(b);
    if (!site)
        site = append_forward(b, words[1]);
    add_constant(b, counter, -1);
    append_back(b, A64("cbnz x0, .") | counter, top);

    aim(b, to_site, &b->program->code[site]);
    note_work(&notes[site], chosen[1]);
    *store = (note){.is_instruction = true, .work = moved(4), .site = site, .sources = sources};
    b->reserved = reserved;
}

static void build_statement(builder *b)
{
    static void (*const simple[])(builder *) = {
        straight,
        straight,
        build_tight_loop,
        build_tight_loop,
        build_tight_loop,
        build_exclusive,
        short_skips,
        lost_stack,
        indirect_jump,
        jump_table,
        far_jump,
        recursion,
        rewriting,
        call_of_a_shared_routine,
        call_of_forbidden_memory,
        call_that_does_not_come_back,
    };
    static void (*const nesting[])(builder *) = {choice, loop_of_statements, call_of_a_new_routine};
    if (b->depth < MAX_DEPTH && one_in(b, 4))
        PICK(b, nesting)(b);
    else
        PICK(b, simple)(b);
}

static void build_statements(builder *b)
{
    b->depth++;
    for (unsigned n = 1 + below(b, 3); n > 0; n--)
        build_statement(b);
    b->depth--;
}

void build_program(builder *b, uintptr_t finish)
{
    bool is_empty = b->program->seed == 0;
    b->depth = MAX_DEPTH - 1;
    while (!is_empty && b->routine_count < LENGTH(b->routines)) {
        size_t start = build_routine(b);
        b->routines[b->routine_count++] = start;
    }

    b->depth = 0;
    b->program->entry = here(b);
    append(b, A64("bti j"));
    pop(b, 0, 1);
    for (unsigned n = is_empty ? 0 : 1 + below(b, 12); n > 0; n--)
        build_statement(b);
    push(b, 0, 1);
    set_value(b, 0, finish);
    append(b, A64("br x0"));
}
