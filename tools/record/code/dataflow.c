#include "tools/record/code/dataflow.h"

#include "lib/model/code/executed.h"
#include "tools/record/reader/reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_MOVES 8192
#define LOAD_CYCLES 4
#define VECTOR_LOAD_CYCLES 7
#define CALL_CYCLES 2
#define LONGEST_SHORT_STRIDE 2048
/* An instruction that has this weight is on all paths. */
#define ALWAYS 0.98
#define CELLS 4096
#define LEAST_PASSES 4
#define MAX_PASSES 256
#define INTEGER_REGISTERS GFLOPS_FIRST_VECTOR_REGISTER /* at most */

typedef struct value {
    uint64_t number;
    double ready;
    size_t load;       /* the move, plus one, of the last load that it comes from */
    uint32_t carried;  /* the vector registers whose values before the first pass it comes from */
    uint32_t computed; /* of those, the ones that went through arithmetic on the way */
    bool is_data;      /* it does not follow from counters and constants alone */
} value;

/* Of one move, in the order of an iteration. */
typedef struct place {
    size_t move;
    double weight; /* executions for each iteration */
    uint64_t address, step, divisor;
    bool is_regular, is_aside; /* the latter: off the likeliest path */
} place;

typedef struct retirement {
    double position, time;
} retirement;

typedef struct machine {
    const gflops_weighed_code *code;
    gflops_move_flow *flows;
    uint32_t loop;
    unsigned pass;
    value registers[GFLOPS_USAGE_REGISTERS];
    uint64_t numbers_aside[GFLOPS_USAGE_REGISTERS];
    uint64_t written_aside; /* a bit for each of those that is in use */
    struct memory_cell {
        uint64_t address;
        value held;
        bool is_aside;
    } cells[CELLS];
    uint32_t used_otherwise; /* such registers whose value was more than added to */
    uint32_t reduced_by[GFLOPS_REDUCER_COUNT];
    uint64_t written, inherited; /* registers of an iteration; those that it reads before that */
    retirement *retired;
    size_t retired_count, oldest; /* in the window */
} machine;

gflops_usage gflops_usage_of(const gflops_binary *binary, const gflops_move *move)
{
    gflops_usage usage = {.base = GFLOPS_FROM_NOTHING, .index = GFLOPS_FROM_NOTHING};
    const uint8_t *code = gflops_move_bytes(binary, move);
    if (code && move->control != GFLOPS_CONTROL_PADDING)
        gflops_usage_describe(&usage, code, move);
    /* A call is taken to compute its result from its first floating-point argument. */
    if (move->control == GFLOPS_CONTROL_CALL) {
        usage.reads |= UINT64_C(1) << GFLOPS_FIRST_VECTOR_REGISTER;
        usage.writes |= 1 | UINT64_C(1) << GFLOPS_FIRST_VECTOR_REGISTER;
        usage.latency = CALL_CYCLES;
    }
    return usage;
}

static uint64_t scramble(uint64_t number)
{
    number = (number ^ number >> 31) * 0x9e3779b97f4a7c15 + 1;
    number = (number ^ number >> 29) * 0xbf58476d1ce4e5b9;
    return number ^ number >> 32;
}

/* The likelier first. One that has no count is taken only where the loop has no other way on. */
static size_t next_unvisited(const gflops_weighed_code *code, uint32_t loop, size_t at,
                             const bool *visited)
{
    const gflops_move *move = &code->moves[at];
    size_t nexts[] = {
        gflops_move_jumps(move) ? gflops_move_at(code->moves, code->count, move->target) : SIZE_MAX,
        gflops_move_goes_on(move) ? at + 1 : SIZE_MAX,
    };
    bool falls = 2 * code->weights[at].taken <= code->weights[at].executions, any_ran = !loop;
    for (size_t i = 0; i < 2; i++) {
        if (nexts[i] >= code->count || !gflops_loop_has(code->loops, loop, nexts[i]))
            nexts[i] = SIZE_MAX;
        any_ran |= nexts[i] != SIZE_MAX && code->weights[nexts[i]].executions > 0;
    }
    for (size_t i = 0; i < 2; i++) {
        size_t next = nexts[i ^ falls];
        if (next != SIZE_MAX && !visited[next] && (code->weights[next].executions > 0 || !any_ran))
            return next;
    }
    return SIZE_MAX;
}

/* The moves that ran, each after all that lead to it within an iteration. They end at places[0]. */
static size_t list_backwards(const gflops_weighed_code *code, uint32_t loop, place *places)
{
    bool *visited = gflops_reader_allocate(code->count, sizeof *visited);
    size_t *stack = gflops_reader_allocate(code->count, sizeof *stack), depth = 0, count = 0;
    visited[stack[depth++] = code->loops->cycles[loop].head] = true;
    size_t on_path = SIZE_MAX; /* the first descent is the likeliest path */
    while (depth > 0) {
        size_t at = stack[depth - 1], next = next_unvisited(code, loop, at, visited);
        if (next != SIZE_MAX) {
            visited[stack[depth++] = next] = true;
            continue;
        }
        double weight = code->weights[at].executions / code->loop_weights[loop].iterations;
        places[count++] =
            (place){at, fmin(weight, GFLOPS_DATAFLOW_WINDOW), .is_aside = depth > on_path};
        depth--;
        on_path = depth < on_path ? depth : on_path;
    }
    free(stack);
    free(visited);
    return count;
}

/* Where paths meet that left different numbers in a register, it depends on the data. */
static value read_register(const machine *m, const place *p, int number)
{
    value held = m->registers[number];
    if (!(m->written_aside >> number & 1) || m->numbers_aside[number] == held.number)
        return held;
    if (p->is_aside)
        held.number = m->numbers_aside[number];
    else if (p->weight >= ALWAYS)
        held.number = scramble(held.number + m->pass);
    held.is_data = true;
    return held;
}

/* Compilers copy the stepping of a loop's counters into several of its paths. */
static void write_register(machine *m, const place *p, int number, value result)
{
    const gflops_usage *usage = &m->flows[p->move].usage;
    value *target = &m->registers[number];
    uint64_t bit = UINT64_C(1) << number;
    double share = fmin(p->weight, 1);
    result.ready = share * result.ready + (1 - share) * fmin(target->ready, result.ready);
    bool steps = (usage->step == GFLOPS_INTEGER_ADD || usage->step == GFLOPS_INTEGER_SUBTRACT ||
                  (usage->writes_back && number == usage->base)) &&
                 !(m->written_aside & bit);
    if (p->is_aside && !steps) {
        m->numbers_aside[number] = result.number;
        m->written_aside |= bit;
    } else if (p->weight >= ALWAYS) {
        m->written_aside &= ~bit;
    }
    result.number = p->is_aside ? target->number : result.number;
    *target = result;
}

/* Returns the part's number. */
static uint64_t join(value *sum, value part)
{
    sum->number = scramble(sum->number ^ part.number);
    sum->ready = fmax(sum->ready, part.ready);
    sum->load = sum->load ?: part.load;
    sum->carried |= part.carried;
    sum->computed |= part.computed;
    sum->is_data |= part.is_data;
    return part.number;
}

static value find_address(machine *m, place *p, const gflops_usage *usage)
{
    value address = {0};
    uint64_t number = usage->displacement;
    if (usage->base >= 0)
        number += join(&address, read_register(m, p, usage->base));
    if (usage->index >= 0)
        number += join(&address, read_register(m, p, usage->index)) * usage->scale;
    if (m->pass < LEAST_PASSES) {
        p->is_regular = number - p->address == p->step;
        p->step = number - p->address;
        p->address = number;
    }
    address.number = number;
    return address;
}

/* Many cores hand an integer from a store to a load at no cost. */
static value load(machine *m, const place *p, const value *address)
{
    gflops_move_flow *flow = &m->flows[p->move];
    const struct memory_cell *cell = &m->cells[scramble(address->number) % CELLS];
    double cycles = flow->usage.is_vector ? VECTOR_LOAD_CYCLES : LOAD_CYCLES;
    if (cell->address == address->number && flow->usage.size > 0) {
        value held = cell->held;
        held.ready = fmax(held.ready + (flow->usage.is_vector ? cycles : 0), address->ready);
        held.is_data |= address->is_data;
        return held;
    }
    if (m->code->loops->loop_of_move[p->move] == m->loop)
        flow->chases |= address->load == p->move + 1;
    return (value){scramble(address->number), address->ready + cycles, .load = p->move + 1,
                   .is_data = m->pass > 0 && p->step != 0};
}

static uint64_t integer_result(const machine *m, const place *p, uint64_t address, uint64_t loaded)
{
    const gflops_usage *usage = &m->flows[p->move].usage;
    uint64_t sides[2];
    for (int side = 0; side < 2; side++) {
        int from = side ? usage->right : usage->left;
        sides[side] = from >= 0                      ? read_register(m, p, from).number
                      : from == GFLOPS_FROM_CONSTANT ? (uint64_t)usage->constant
                      : from == GFLOPS_FROM_MEMORY   ? loaded
                                                     : address;
    }
    if (usage->step == GFLOPS_INTEGER_MULTIPLY_ADD)
        return sides[0] * sides[1] * (uint64_t)usage->constant + address;
    return usage->step == GFLOPS_INTEGER_ADD        ? sides[0] + sides[1]
           : usage->step == GFLOPS_INTEGER_SUBTRACT ? sides[0] - sides[1]
           : usage->step == GFLOPS_INTEGER_MULTIPLY ? sides[0] * sides[1]
                                                    : sides[1];
}

static void store(machine *m, const place *p, uint64_t address, value stored)
{
    struct memory_cell *cell = &m->cells[scramble(address) % CELLS];
    if (!p->is_aside || cell->is_aside || cell->address != address)
        *cell = (struct memory_cell){address, stored, p->is_aside};
}

/* What Arm's accesses do besides: move a second register, and step their base. */
static void finish_access(machine *m, const place *p, value address, bool is_own)
{
    const gflops_usage *usage = &m->flows[p->move].usage;
    value upper = address;
    upper.number += usage->size / 2;
    if (usage->is_pair && usage->stores) {
        store(m, p, upper.number, read_register(m, p, usage->second));
    } else if (usage->is_pair) {
        value loaded = load(m, p, &upper);
        loaded.ready = is_own ? loaded.ready : address.ready;
        write_register(m, p, usage->second, loaded);
    }
    if (!usage->writes_back)
        return;
    value base = read_register(m, p, usage->base);
    base.number += (uint64_t)usage->increment;
    if (usage->increment_register >= 0)
        base.number += read_register(m, p, usage->increment_register).number;
    base.ready = address.ready + is_own;
    write_register(m, p, usage->base, base);
}

/* An instruction enters the window when the one so many before it has left. */
static double entry_time(machine *m)
{
    double position = m->retired[m->retired_count - 1].position;
    while (m->retired[m->oldest].position + GFLOPS_DATAFLOW_WINDOW < position)
        m->oldest++;
    return m->retired[m->oldest ? m->oldest - 1 : 0].time;
}

/* A value is no reduction if it is added to itself, or both added to and clamped, say. */
static void note_uses(machine *m, const place *p)
{
    const gflops_usage *usage = &m->flows[p->move].usage;
    uint64_t addends = usage->stores ? 0 : usage->addends;
    uint32_t reduced = 0;
    for (uint64_t left = usage->reads; left; left &= left - 1) {
        uint32_t carried = m->registers[__builtin_ctzll(left)].carried;
        m->used_otherwise |= addends & left & -left ? carried & reduced : carried;
        reduced |= usage->reducer ? carried : 0;
    }
    if (usage->reducer == GFLOPS_REDUCER_SUM && !usage->loads &&
        __builtin_popcountll(usage->reads) == 1)
        m->used_otherwise |= reduced;
    for (gflops_reducer other = GFLOPS_REDUCER_SUM; other < GFLOPS_REDUCER_COUNT; other++)
        m->used_otherwise |= other == usage->reducer ? 0 : m->reduced_by[other] & reduced;
    m->reduced_by[usage->reducer] |= reduced;
}

/* The instructions of loops inside only fill the window, since their time is their own. */
static void run(machine *m, place *p)
{
    gflops_move_flow *flow = &m->flows[p->move];
    const gflops_usage *usage = &flow->usage;
    bool is_own = m->code->loops->loop_of_move[p->move] == m->loop;
    double entered = entry_time(m), share = fmin(p->weight, 1);
    value address = find_address(m, p, usage), loaded = {0}, result = {p->move, .ready = entered};
    address.ready = fmax(address.ready, entered);
    if (usage->loads)
        loaded = load(m, p, &address);
    join(&result, usage->loads || usage->stores ? loaded : address);
    for (uint64_t left = usage->reads; left; left &= left - 1) {
        value source = read_register(m, p, __builtin_ctzll(left));
        source.ready -= usage->addends & left & -left ? usage->addend_delay * share : 0;
        join(&result, source);
    }
    if (m->pass == 0)
        note_uses(m, p);
    m->inherited |= usage->reads & ~m->written;
    m->written |= usage->writes;
    if (usage->step != GFLOPS_INTEGER_OTHER)
        result.number = integer_result(m, p, address.number, loaded.number);
    if (usage->divides && is_own && m->loop) {
        uint64_t divisor = integer_result(m, p, address.number, loaded.number);
        flow->keeps_divisor = divisor == p->divisor;
        p->divisor = divisor;
    }
    if (m->code->moves[p->move].control == GFLOPS_CONTROL_CALL) {
        result.number = scramble(m->retired_count);
        result.is_data = true;
    }
    if (is_own)
        flow->follows_data = address.is_data;
    result.computed |= usage->latency > 1 || usage->negates ? result.carried : 0;
    result.ready = is_own ? result.ready + usage->latency * share : entered;

    for (uint64_t left = usage->writes; left; left &= left - 1)
        write_register(m, p, __builtin_ctzll(left), result);
    if (usage->stores && usage->size > 0)
        store(m, p, address.number, result);
    finish_access(m, p, address, is_own);
    if (m->pass == 0 && is_own)
        flow->depth = result.ready;
    retirement last = m->retired[m->retired_count - 1];
    m->retired[m->retired_count++] =
        (retirement){last.position + p->weight,
                     last.time + (share < 0.5 ? share : 1) * fmax(result.ready - last.time, 0)};
}

/* Each run of a short loop starts its chains anew, beside those of the run before. */
static void start_anew(machine *m)
{
    for (size_t i = 0; i < GFLOPS_USAGE_REGISTERS; i++)
        m->registers[i].ready = 0;
    for (size_t i = 0; i < CELLS; i++)
        m->cells[i].held.ready = 0;
}

/* A value that comes back to its register is a sum only if it does so in one iteration, and has no
 * other such value in it. Kahan's summation has two that feed each other, and a[i] = a[i - 2] + x
 * passes one through two registers. */
static gflops_carried find_carried(const machine *m, uint64_t written)
{
    enum {
        COUNT = GFLOPS_USAGE_REGISTERS - GFLOPS_FIRST_VECTOR_REGISTER
    };
    const value *after = m->registers + GFLOPS_FIRST_VECTOR_REGISTER;
    uint32_t changed = (uint32_t)(written >> GFLOPS_FIRST_VECTOR_REGISTER), returning = 0;
    uint32_t sources[COUNT]; /* after any number of iterations */
    for (unsigned i = 0; i < COUNT; i++)
        sources[i] = changed >> i & 1 ? after[i].carried & changed : 0;
    for (unsigned via = 0; via < COUNT; via++)
        for (unsigned i = 0; i < COUNT; i++)
            sources[i] |= sources[i] >> via & 1 ? sources[via] : 0;
    for (unsigned i = 0; i < COUNT; i++)
        returning |= sources[i] & UINT32_C(1) << i;
    uint32_t computed = 0; /* without counters, and values that are only copied back */
    for (unsigned i = 0; i < COUNT; i++)
        if (after[i].computed & returning || !(after[i].carried >> i & 1))
            computed |= returning & UINT32_C(1) << i;

    gflops_carried carried = {0};
    for (unsigned i = 0; i < COUNT; i++) {
        uint32_t own = UINT32_C(1) << i;
        bool is_sum = after[i].computed & ~m->used_otherwise & own;
        if (computed & own)
            ++*(is_sum && (sources[i] & computed) == own ? &carried.reductions
                                                         : &carried.recurrences);
    }
    return carried;
}

/* Integers that go from one iteration to the next and are no counters, such as the state of a
 * random number generator. A counter moves by the same step in each pass. */
static unsigned count_integer_recurrences(const machine *m, uint64_t (*after)[INTEGER_REGISTERS])
{
    unsigned count = 0;
    for (unsigned i = 0; i < gflops_integer_registers; i++)
        count += m->inherited >> i & 1 && after[3][i] - after[2][i] != after[2][i] - after[1][i];
    return count;
}

/* An unrolled loop steps over several elements, and its accesses use them between them. */
static gflops_access_pattern pattern_of(const machine *m, const place *places, size_t count,
                                        const place *p)
{
    uint64_t step = (int64_t)p->step < 0 ? -p->step : p->step, used = 0;
    if (!p->is_regular || m->flows[p->move].usage.gathered)
        return GFLOPS_ACCESS_INDIRECT;
    if (step == 0)
        return GFLOPS_ACCESS_FIXED;
    if (step > LONGEST_SHORT_STRIDE)
        return GFLOPS_ACCESS_STRIDED;
    const gflops_usage *own = &m->flows[p->move].usage;
    for (const place *other = places; other < places + count; other++) {
        const gflops_usage *usage = &m->flows[other->move].usage;
        if (other->step == p->step && other->address - p->address + step - 1 < 2 * step - 1 &&
            (own->loads ? usage->loads : usage->stores))
            used += usage->size;
    }
    return used >= step ? GFLOPS_ACCESS_SEQUENTIAL : GFLOPS_ACCESS_SHORT_STRIDE;
}

static gflops_carried follow(machine *m, place *places, size_t count)
{
    double length = 0, own_length = 0, halfway = 0;
    uint64_t written = 0;
    for (const place *p = places; p < places + count; p++) {
        bool is_own = m->code->loops->loop_of_move[p->move] == m->loop;
        length += p->weight;
        own_length += is_own ? p->weight : 0;
        written |= is_own ? m->flows[p->move].usage.writes : 0;
    }
    const gflops_loop_weight *weight = &m->code->loop_weights[m->loop];
    unsigned half =
        (unsigned)fmin(fmax(2 * GFLOPS_DATAFLOW_WINDOW / fmax(length, 1), 2), MAX_PASSES / 2.0);
    unsigned trips = (unsigned)fmin(round(weight->iterations / weight->entries), MAX_PASSES);
    m->retired = gflops_reader_allocate(2 * count * half + 1, sizeof *m->retired);
    m->retired_count = 1;
    gflops_carried carried = {0};
    uint64_t integers[LEAST_PASSES][INTEGER_REGISTERS] = {0};
    for (; m->pass < 2 * half; m->pass++) {
        halfway = m->pass == half ? m->retired[m->retired_count - 1].time : halfway;
        if (m->pass % (trips ?: 1) == 0)
            start_anew(m);
        for (size_t i = count; i-- > 0;)
            run(m, &places[i]);
        if (m->pass == 0 && m->loop)
            carried = find_carried(m, written);
        for (unsigned i = 0; m->pass < LEAST_PASSES && i < INTEGER_REGISTERS; i++)
            integers[m->pass][i] = m->registers[i].number;
    }
    if (carried.reductions > 0 && own_length == length)
        carried.recurrences += count_integer_recurrences(m, integers);

    double cycles = (m->retired[m->retired_count - 1].time - halfway) / half;
    for (const place *p = places; p < places + count; p++) {
        gflops_move_flow *flow = &m->flows[p->move];
        uint32_t home = m->code->loops->loop_of_move[p->move];
        if (m->loop && home != m->loop && m->code->loops->cycles[home].parent == m->loop)
            flow->is_adjacent_outside =
                p->is_regular && (p->step == flow->usage.size || -p->step == flow->usage.size);
        if (home != m->loop)
            continue;
        flow->cycles = own_length > 0 ? cycles / own_length : 0;
        if (m->loop && flow->usage.size > 0 && (flow->usage.loads || flow->usage.stores))
            flow->pattern = pattern_of(m, places, count, p);
        flow->is_interleaved = flow->pattern == GFLOPS_ACCESS_SEQUENTIAL &&
                               llabs((int64_t)p->step) > 2LL * flow->usage.size;
    }
    free(m->retired);
    return carried;
}

gflops_carried gflops_dataflow_follow(const gflops_weighed_code *code, uint32_t loop,
                                      gflops_move_flow *flows)
{
    gflops_carried carried = {0};
    if (!(code->loop_weights[loop].iterations > 0))
        return carried;
    place *places = gflops_reader_allocate(code->count, sizeof *places);
    size_t count = list_backwards(code, loop, places);
    machine *m = gflops_reader_allocate(1, sizeof *m);
    m->code = code;
    m->flows = flows;
    m->loop = loop;
    for (unsigned i = 0; i < GFLOPS_USAGE_REGISTERS; i++) {
        m->registers[i].number = scramble(i);
        if (i >= GFLOPS_FIRST_VECTOR_REGISTER)
            m->registers[i].carried = UINT32_C(1) << (i - GFLOPS_FIRST_VECTOR_REGISTER);
    }
    for (size_t i = 0; i < code->loops->cycles[loop].head; i++)
        if (code->moves[i].takes_vector_length && flows[i].usage.writes)
            m->registers[__builtin_ctzll(flows[i].usage.writes)].number = flows[i].usage.constant;
    if (count <= MAX_MOVES)
        carried = follow(m, places, count);
    free(m);
    free(places);
    return carried;
}
