#include "instrument/tracer/analysis/loop_body.h"

#define MAX_BLOCKS 24
/* Compilers put only cold code further from its loop than this. */
#define REACH GFLOPS_MIN_PAGE

typedef uint32_t block_set;

typedef struct block {
    gflops_block_outline code;
    block_set next;
    size_t first_flow, end_flow;
} block;

/* Block 0 is where the search began. */
static struct {
    const gflops_mapping *source;
    block blocks[MAX_BLOCKS];
    unsigned count;
    uintptr_t readable_end;
} graph;

static gflops_loop_body loop_body;

/* NOLINTBEGIN(bugprone-macro-parentheses): a name being declared */
#define EACH_BLOCK(number, set)                                   \
    for (unsigned number = 0; (number) < graph.count; (number)++) \
        if ((set) >> (number)&1)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The branch that leads here may never be taken, and the page may lie past the end of its file. */
static bool can_read(uintptr_t pc)
{
    uintptr_t last = pc + GFLOPS_ARCH_INSTRUCTION_BYTES;
    if (pc < graph.source->start || last >= graph.source->end)
        return false;
    uint8_t byte;
    if (last >= graph.readable_end && gflops_kernel_read(&byte, last, 1))
        graph.readable_end = gflops_min_page_up(last + 1);
    return last < graph.readable_end;
}

static void read_block(gflops_block_outline *code)
{
    while (!code->is_closed && code->length < GFLOPS_MAX_STEPS && can_read(code->end))
        gflops_backend_extend_outline(code, graph.source);
}

static block_set block_at(uintptr_t pc)
{
    for (unsigned number = 0; number < graph.count; number++)
        if (graph.blocks[number].code.start == pc)
            return 1U << number;
    if (!pc || graph.count == MAX_BLOCKS || pc - graph.blocks->code.start + REACH > 2 * REACH)
        return 0;
    graph.blocks[graph.count] = (block){.code = {.start = pc, .end = pc}};
    return 1U << graph.count++;
}

static void explore(void)
{
    for (block *b = graph.blocks; b < graph.blocks + graph.count; b++) {
        if (b > graph.blocks)
            read_block(&b->code);
        b->next = block_at(b->code.taken);
        b->next |= block_at(b->code.fallen);
    }
}

static block_set reached_from(unsigned start, block_set within)
{
    block_set reached = graph.blocks[start].next & within;
    for (block_set done = 0; done != reached;) {
        unsigned number = (unsigned)__builtin_ctz(reached & ~done);
        done |= 1U << number;
        reached |= graph.blocks[number].next & within;
    }
    return reached;
}

/* The blocks on the ways from one back to itself. */
static block_set cycle_of(unsigned member, block_set within)
{
    block_set cycle = 0, reached = reached_from(member, within);
    EACH_BLOCK (number, reached >> member & 1 ? reached : 0)
        cycle |= (reached_from(number, within) >> member & 1) << number;
    return cycle;
}

static unsigned lowest_of(block_set set)
{
    unsigned lowest = (unsigned)__builtin_ctz(set);
    EACH_BLOCK (number, set)
        if (graph.blocks[number].code.start < graph.blocks[lowest].code.start)
            lowest = number;
    return lowest;
}

/* The head of an outer loop comes first in the code, as a rule. Where it does not, this is a part
 * of the innermost loop, which the other ways leave and enter again. */
static block_set innermost_loop(unsigned member)
{
    if (graph.blocks[member].next >> member & 1)
        return 1U << member;
    block_set loop = 0;
    for (block_set inner = cycle_of(member, ~0U); inner;
         inner = cycle_of(member, loop & ~(1U << lowest_of(loop))))
        loop = inner;
    return loop;
}

static block_set cycle_around(unsigned member, block_set inner)
{
    block_set around = 0;
    for (block_set cycle = cycle_of(member, ~0U); cycle && cycle != inner;
         cycle = cycle_of(member, cycle & ~(1U << lowest_of(cycle))))
        around = cycle;
    return around;
}

/* Chains that run side by side must not both be counted. */
static bool is_agreed(block_set loop)
{
    EACH_BLOCK (number, loop)
        if (graph.blocks[number].code.has_arithmetic && innermost_loop(number) != loop)
            return false;
    return true;
}

/* After a signal, or where a fragment ends, a block begins in the middle of one of the loop's. */
static unsigned block_around_first(void)
{
    const block *first = graph.blocks;
    for (unsigned number = 0; number < graph.count; number++) {
        const block *b = &graph.blocks[number];
        if (b->code.end == first->code.end && b->code.start <= first->code.start &&
            cycle_of(number, ~0U))
            return number;
    }
    return 0;
}

static bool describe_blocks(block_set loop)
{
    loop_body.flow_count = 0;
    EACH_BLOCK (number, loop) {
        block *b = &graph.blocks[number];
        if (loop_body.flow_count + b->code.length > GFLOPS_MAX_STEPS)
            return false;
        b->first_flow = loop_body.flow_count;
        uintptr_t pc = b->code.start;
        for (size_t i = 0; i < b->code.length; i++) {
            if (!can_read(pc))
                return false;
            loop_body.flow_count += gflops_backend_describe_flows(
                &loop_body.flows[loop_body.flow_count], &pc, graph.source);
            if (loop_body.flow_count > GFLOPS_MAX_STEPS)
                return false;
        }
        b->end_flow = loop_body.flow_count;
    }
    return true;
}

typedef struct walk {
    block_set loop, passed;
    unsigned own;
    uint8_t blocks[MAX_BLOCKS];
    size_t length;
    bool any_will_do;  /* the first ways, where there are too many */
    bool skips_cycles; /* that do not pass the first block */
} walk;

static bool add_way(const walk *w)
{
    if (loop_body.way_count == GFLOPS_MAX_WAYS)
        return false;
    gflops_loop_way *way = &loop_body.ways[loop_body.way_count++];
    way->length = 0;
    way->has_block = w->passed >> w->own & 1;
    for (size_t i = 0; i < w->length; i++) {
        const block *b = &graph.blocks[w->blocks[i]];
        for (size_t flow = b->first_flow; flow < b->end_flow; flow++)
            way->flows[way->length++] = (uint16_t)flow;
    }
    return true;
}

/* False if there are too many, or one can go round without passing the walk's first block. */
static bool list_ways(walk w, unsigned last)
{
    w.blocks[w.length++] = (uint8_t)last;
    w.passed |= 1U << last;
    EACH_BLOCK (number, graph.blocks[last].next & w.loop) {
        if (w.any_will_do && loop_body.way_count == GFLOPS_MAX_WAYS)
            break;
        if (w.skips_cycles && number != w.blocks[0] && w.passed >> number & 1)
            continue;
        bool listed =
            number == w.blocks[0] ? add_way(&w) : !(w.passed >> number & 1) && list_ways(w, number);
        if (!listed)
            return false;
    }
    return true;
}

static bool find_ways(block_set loop, unsigned own, bool any_will_do)
{
    for (block_set heads = loop; heads; heads &= ~(1U << lowest_of(heads))) {
        loop_body.way_count = 0;
        if (list_ways((walk){.loop = loop, .own = own, .any_will_do = any_will_do},
                      lowest_of(heads)))
            return true;
    }
    return false;
}

/* Where each arm of a branch ends in its own copy of the test, no block is on every way. Each cycle
 * is then listed from its lowest block, those of inner loops first. */
static bool find_cycles(block_set blocks, unsigned own)
{
    if (!blocks) {
        loop_body.way_count = 0;
        return false;
    }
    unsigned head = lowest_of(blocks);
    find_cycles(blocks & ~(1U << head), own);
    list_ways((walk){.loop = blocks, .own = own, .any_will_do = true, .skips_cycles = true}, head);
    return loop_body.way_count > 0;
}

/* Returns the number of the block that was asked about. */
static unsigned build_graph(const gflops_block_outline *first, const gflops_mapping *source)
{
    graph.blocks[0] = (block){.code = *first};
    graph.source = source;
    graph.count = 1;
    graph.readable_end = gflops_min_page_up(first->end);
    read_block(&graph.blocks->code);
    /* Other blocks can change without this one's translation being dropped. */
    if (source->is_mutable || graph.blocks->code.taken == first->start)
        graph.blocks->next = graph.blocks->code.taken == first->start;
    else
        explore();
    return block_around_first();
}

const gflops_loop_body *gflops_loop_body_find(const gflops_block_outline *first,
                                              const gflops_mapping *source)
{
    unsigned own = build_graph(first, source);
    block_set loop = innermost_loop(own);
    if (!loop || !is_agreed(loop) || !describe_blocks(loop) || !find_ways(loop, own, false))
        return NULL;

    const block *b = &graph.blocks[own];
    loop_body.own_first = b->first_flow;
    loop_body.own_end = b->end_flow;
    loop_body.falls_out = b->code.fallen == first->end;
    EACH_BLOCK (number, loop)
        loop_body.falls_out &= graph.blocks[number].code.start != b->code.fallen;
    return &loop_body;
}

/* Whether the code after a call jumps into the loop, or runs into it. */
static bool returns_into(const gflops_block_outline *call, block_set loop)
{
    gflops_block_outline after = {.start = call->end, .end = call->end};
    read_block(&after);
    EACH_BLOCK (number, loop) {
        const gflops_block_outline *own = &graph.blocks[number].code;
        if (after.end == own->end || (after.taken >= own->start && after.taken < own->end))
            return true;
    }
    return false;
}

const gflops_loop_body *gflops_loop_body_around(const gflops_block_outline *first,
                                                const gflops_mapping *source, bool wider)
{
    unsigned own = build_graph(first, source);
    block_set loop = wider ? cycle_around(own, innermost_loop(own)) : innermost_loop(own);
    if (!loop || !describe_blocks(loop) || !(find_ways(loop, own, true) || find_cycles(loop, own)))
        return NULL;
    loop_body.own_first = graph.blocks[own].first_flow;
    loop_body.own_end = graph.blocks[own].end_flow;

    block_set exits = 0;
    EACH_BLOCK (number, loop)
        exits |= graph.blocks[number].next & ~loop;
    loop_body.calls = false;
    EACH_BLOCK (number, exits)
        loop_body.calls |= graph.blocks[number].code.ends_in_call &&
                           returns_into(&graph.blocks[number].code, loop);
    return &loop_body;
}
