/* Random loops without calls, and exclusive sequences. A translator may count those in registers
 * that it borrows, or by how far a register has moved. So they are left and entered in every way,
 * and some name every register. */
#include "tests/tracer/aarch64/random/builder.h"

enum {
    MAX_EXITS = 4
};

/* Branches out of a loop, which have yet to be aimed. */
typedef struct exits {
    size_t from[MAX_EXITS];
    /* Compilers put a rare arm after the loop, and it jumps back in here. 0 for a true exit. */
    size_t back_to[MAX_EXITS];
    unsigned count;
} exits;

static unsigned any_rounds(builder *b)
{
    return 1 + below(b, b->depth == 0 && one_in(b, 8) ? 40 : 6);
}

static void name_most_registers(builder *b)
{
    uint32_t spared = one_in(b, 2) ? 0 : 1u << below(b, 31);
    for (unsigned n = 0; n < SP; n += 2)
        if (!(spared >> n & 3))
            EMIT(b, "ccmp x0, x0, 0, eq", 0, n, n + 1);
}

static void build_loop_part(builder *b, exits *out)
{
    unsigned choice = below(b, 16);
    if (choice < 3) {
        size_t over = append_forward(b, any_condition(b));
        build_floating(b);
        if (one_in(b, 2)) {
            size_t to_end = append_forward(b, A64("b ."));
            aim_here(b, over);
            build_floating(b);
            over = to_end;
        }
        aim_here(b, over);
    } else if (choice == 3 && out->count < MAX_EXITS) {
        out->from[out->count++] = append_forward(b, any_condition(b));
    } else if (choice >= 14 && out->count < MAX_EXITS) {
        size_t arm = out->count++;
        out->from[arm] = append_forward(b, any_condition(b));
        build_some_plain(b);
        out->back_to[arm] = here(b);
    } else if (choice == 4 && one_in(b, 2)) {
        name_most_registers(b);
    } else if (choice == 5 && one_in(b, 2) && __builtin_popcount(b->reserved) < 8) {
        b->depth++;
        (one_in(b, 2) ? build_tight_loop : build_exclusive)(b);
        b->depth--;
    } else {
        build_plain(b);
    }
}

static void build_body(builder *b, exits *out)
{
    for (unsigned n = below(b, 3); n > 0; n--)
        build_loop_part(b, out);
    build_floating(b);
    for (unsigned n = below(b, 3); n > 0; n--)
        build_loop_part(b, out);
}

static void count_to_zero(builder *b, exits *out)
{
    unsigned counter = take_register(b), step = 1 + below(b, 8), shape = below(b, 4);
    /* A counter of 32 bits begins with rubbish above them. */
    set_value(b, counter, step * any_rounds(b) | (shape == 0 ? any_bits(b) << 32 : 0));
    size_t top = here(b);
    build_body(b, out);
    uint32_t operands = step << 10 | counter << 5 | counter;
    append(b, (shape == 0 ? A64("subs w0, w0, 0") : A64("subs x0, x0, 0")) | operands);
    if (shape < 2) {
        append_back(b, shape == 0 ? A64("b.ne .") : A64("b.gt ."), top);
        return;
    }
    build_some_plain(b);
    append_back(b, shape == 2 ? A64("cbnz x0, .") | counter : A64("tbz x0, 63, .") | counter, top);
}

static void count_to_limit(builder *b, exits *out)
{
    static const uint64_t edges[] = {0, 1ull << 31, 1ull << 32, 1ull << 63};
    unsigned counter = take_register(b), limit = take_register(b);
    int step = one_in(b, 2) ? 8 : (int)below(b, 4000) - 4000;
    int64_t distance = (int64_t)step * any_rounds(b);
    uint64_t start = PICK(b, edges) - distance / 2;
    set_value(b, counter, start);
    set_value(b, limit, start + distance);

    /* Compilers enter some loops at their test, and leave some at the top. */
    size_t entry = one_in(b, 4) ? append_forward(b, A64("b .")) : 0, top = here(b);
    bool tests_first = !entry && one_in(b, 3);
    if (tests_first) {
        EMIT(b, "cmp x0, x0", 0, counter, limit);
        out->from[out->count++] = append_forward(b, A64("b.eq ."));
    }
    build_some_plain(b);
    add_constant(b, counter, step);
    build_body(b, out);
    if (entry)
        aim_here(b, entry);
    EMIT(b, "cmp x0, x0", 0, counter, limit);
    append_back(b, tests_first ? A64("b .") : A64("b.ne ."), top);
}

/* As compilers vectorize for SVE: the last round has only some of its lanes. */
static void count_by_predicate(builder *b, exits *out)
{
    unsigned counter = take_register(b), limit = take_register(b), size = 1 + below(b, 3);
    unsigned predicate = b->governing, lanes = vector_bytes() >> size;
    uint32_t test = A64("whilelo p0.b, x0, x0") | size << 22 | limit << 16 | counter << 5;
    set_value(b, counter, 0);
    set_value(b, limit, below(b, lanes * any_rounds(b)));
    append(b, test | predicate);
    size_t top = here(b);
    build_body(b, out);
    append(b, A64("incb x0") | size << 22 | counter);
    append(b, test | predicate);
    append_back(b, A64("b.mi ."), top);
}

/* Where there are faults, the pointer meets forbidden memory on its way, and the handler moves it
 * back by a page. So the distance between its ends says nothing of the rounds. */
static void walk_memory(builder *b, exits *out)
{
    unsigned pointer = take_register(b), limit = take_register(b);
    uint8_t *area = b->program->areas[1], *start = area;
    if (b->program->options.faults)
        start = area + AREA_FORBIDDEN - 16 * any_rounds(b);
    set_address(b, pointer, start);
    set_address(b, limit, area + 16 * any_rounds(b));
    size_t top = here(b);
    plan_remedy(b, REMEDY_REPOINT, pointer);
    EMIT(b, "ldr q0, [x0], 16", below(b, 32), pointer, 0)->work = moved(16);
    build_body(b, out);
    EMIT(b, "cmp x0, x0", 0, pointer, limit);
    append_back(b, A64("b.ne ."), top);
}

void build_tight_loop(builder *b)
{
    static void (*const kinds[])(builder *, exits *) = {
        count_to_zero,
        count_to_limit,
        walk_memory,
        count_by_predicate,
    };
    uint32_t reserved = b->reserved;
    exits out = {0};
    kinds[below(b, LENGTH(kinds) - !has(SVE))](b, &out);
    for (unsigned i = 0; i < out.count; i++) {
        if (one_in(b, 2))
            build_floating(b);
        size_t over = out.back_to[i] ? append_forward(b, A64("b .")) : 0;
        aim_here(b, out.from[i]);
        if (!over)
            continue;
        build_floating(b);
        append_back(b, A64("b ."), out.back_to[i]);
        aim_here(b, over);
    }
    b->reserved = reserved;
}

/* What comes between the load and the store. It gives the same each time that it runs. */
static void change_value(builder *b, unsigned value)
{
    if (one_in(b, 2)) {
        add_constant(b, value, 1);
        return;
    }
    unsigned vector = below(b, 31);
    EMIT(b, "fmov d0, x0", vector, value, 0);
    EMIT(b, "fadd d0, d0, d0", vector, vector, vector + 1)->work = WORK(add, f64, scalar, 1);
    EMIT(b, "fmov x0, d0", value, vector, 0);
}

/* The sequence counts its attempts, and afterwards stores how many were needless. */
void build_exclusive(builder *b)
{
    program *p = b->program;
    uint32_t reserved = b->reserved;
    unsigned base = take_register(b), expected = take_register(b);
    uint32_t sure = b->reserved;
    unsigned value = take_register(b), second = take_register(b), status = take_register(b),
             attempts = take_register(b);
    bool is_pair = one_in(b, 4), compares = one_in(b, 3);
    uint32_t ordered = below(b, 2) << 15, operands = base << 5 | value;
    assert_true(p->exclusive_count < MAX_EXCLUSIVES);

    set_value(b, attempts, UINT64_MAX);
    point_at_data(b, base, true);
    if (compares && one_in(b, 2))
        EMIT(b, "ldr x0, [x0]", expected, base, 0)->work = moved(8);
    size_t top = here(b), exit = 0;
    uint32_t load =
        is_pair ? (A64("ldxp x0, xzr, [x0]") & ~(31 << 10)) | second << 10 : A64("ldxr x0, [x0]");
    append(b, load | ordered | operands)->work = moved(8 << is_pair);
    add_constant(b, attempts, 1);
    if (compares) {
        EMIT(b, "cmp x0, x0", 0, value, expected);
        exit = append_forward(b, A64("b.ne ."));
    }
    change_value(b, value);
    uint32_t store =
        is_pair ? A64("stxp w1, x0, x0, [x0]") | second << 10 : A64("stxr w1, x0, [x0]");
    note *stored = append(b, (store & ~(31 << 16)) | status << 16 | ordered | operands);
    stored->work = moved(8 << is_pair);
    stored->stand_in =
        (is_pair ? A64("stp x0, x0, [x0]") | second << 10 : A64("str x0, [x0]")) | operands;
    p->exclusives[p->exclusive_count].first = top;
    p->exclusives[p->exclusive_count].last = here(b);
    append_back(b, A64("cbnz w0, .") | status, top);
    if (exit)
        aim_here(b, exit);
    if (exit && one_in(b, 2))
        append(b, A64("clrex"));

    set_address(b, status, p->areas[0] + AREA_ATTEMPTS + 8 * p->exclusive_count++);
    EMIT(b, "ldr x0, [x0]", second, status, 0)->work = moved(8);
    EMIT(b, "add x0, x0, x0", second, second, attempts);
    EMIT(b, "str x0, [x0]", second, status, 0)->work = moved(8);
    set_value(b, second, 0);
    set_value(b, attempts, 0);
    for (size_t at = top; at < here(b); at++)
        p->notes[at].unsure = b->reserved & ~sure;
    b->reserved = reserved;
}
