#include "instrument/tracer/x86_64/translate/probe.h"

#include "instrument/tracer/base/program.h"
#include "instrument/tracer/cache/burst.h"
#include "instrument/tracer/x86_64/inspect/operands.h"

#define IN_JOURNAL(member) ((uint32_t)offsetof(gflops_task, journal.member))

/* Accesses of this size are a vector's. */
#define VECTOR_BYTES 32
/* How far apart two probes may be for one to stand for the other. */
#define NEIGHBOURS 48
/* Measured on Zen 5. */
#define PROBE_CYCLES 3

#define STORE 0x89
#define STORE_CONSTANT 0xc7
#define LOAD_BYTE 0x0fb6

typedef struct probe {
    gflops_step *step;
    gflops_address address;
    /* Probes whose registers were last written by the same steps differ only by displacement. */
    const gflops_step *base_writer, *index_writer, *rcx_writer;
    bool is_needed;
    bool is_rcx_spilled; /* by an earlier probe, and has not changed since */
    uint32_t site;
    bool is_of_block; /* and not of an access */
} probe;

/* There is one translation at a time. Probe 0 is none. */
static struct {
    bool probed;
    probe probes[GFLOPS_MAX_STEPS * (GFLOPS_STEP_ADDRESSES + 1) + 1], *end;
} plan;

/* Between bursts, a counter in every block would slow an interpreter or a program's start, so the
 * scalar integer code outside simple loops has none. The bursts tell how many bytes it moves. */
static bool is_always_counted(const gflops_step *first, const gflops_step *end)
{
    bool counted = !gflops_bursts_are_samples() ||
                   (end[-1].form == GFLOPS_FORM_BRANCH && end[-1].target == first->pc);
    for (const gflops_step *step = first; step < end && !counted; step++)
        counted = step->computes || step->is_soft_float || step->memory_bytes >= VECTOR_BYTES ||
                  gflops_step_bytes_vary(step);
    return counted;
}

static void list_probes(gflops_step *first, const gflops_step *end)
{
    const gflops_step *writers[GFLOPS_ARCH_GENERAL_REGISTERS] = {0};
    while (end > first && end[-1].reach != GFLOPS_REACH_PROBED)
        end--;
    for (gflops_step *step = first; step < end; step++) {
        const gflops_operand_summary *operands = gflops_operands_of(step);
        const gflops_address *found = operands->addresses;
        size_t count = step->reach == GFLOPS_REACH_PROBED ? operands->address_count : 0;
        for (const gflops_address *a = found; a < found + count; a++)
            *plan.end++ = (probe){step,
                                  *a,
                                  a->base < 0 ? NULL : writers[a->base],
                                  a->index < 0 ? NULL : writers[a->index],
                                  writers[GFLOPS_RCX],
                                  .is_needed = true};
        for (unsigned left = operands->flow.general_written; left; left &= left - 1)
            writers[__builtin_ctz(left)] = step;
    }
}

static bool may_stand_for(const probe *other, const probe *p)
{
    const gflops_address *a = &other->address, *b = &p->address;
    return other != p && other->is_needed && !other->step->repeats && a->stores >= b->stores &&
           a->base == b->base && other->base_writer == p->base_writer && a->index == b->index &&
           other->index_writer == p->index_writer && a->scale == b->scale;
}

/* An address between two others that are at most a line apart is in the line of one of them. */
static bool is_redundant(const probe *p, const probe *first)
{
    int64_t below = INT32_MAX, above = INT32_MAX;
    for (const probe *other = p - first > NEIGHBOURS ? p - NEIGHBOURS : first;
         other < plan.end && other - p <= NEIGHBOURS; other++) {
        int64_t distance = (int64_t)other->address.displacement - p->address.displacement;
        if (!may_stand_for(other, p))
            continue;
        if (distance <= 0 && -distance < below)
            below = -distance;
        if (distance >= 0 && distance < above)
            above = distance;
    }
    return !p->step->repeats && below + above <= GFLOPS_LINE_BYTES;
}

/* A repeated string instruction has one site for its source and its destination. */
static uint32_t add_site(probe *p, uint32_t module)
{
    gflops_site site = {p->step->pc, module, .loads = !p->address.stores,
                        .stores = p->address.stores};
    if (p->step->repeats)
        site.element_bytes = p->address.bytes;
    if (p->step->repeats && p + 1 < plan.end && p[1].step == p->step) {
        site.loads = site.stores = true;
        p[1].is_needed = false;
    }
    return gflops_site_add(&site);
}

gflops_block_shape gflops_probe_block_shape(const gflops_step *first, const gflops_step *end)
{
    const gflops_step *last = end - 1;
    gflops_block_shape block = {
        .length = (uint16_t)(gflops_step_end(last) - first->pc),
        .last = (uint16_t)(last->pc - first->pc),
        .is_cut = last->form == GFLOPS_FORM_PLAIN,
        .is_conditional = last->form == GFLOPS_FORM_BRANCH,
    };
    for (const gflops_step *step = first; step < end && !block.is_counted; step++)
        block.is_counted = step->computes || (step->memory_bytes && !step->bytes_are_estimated &&
                                              !gflops_step_bytes_vary(step));
    return block;
}

static void plan_block_probe(gflops_step *first, const gflops_step *end, uint32_t module)
{
    gflops_site site = {first->pc, module, .block = gflops_probe_block_shape(first, end)};
    uint32_t number = site.block.length ? gflops_site_add(&site) : 0;
    if (!number)
        return;
    first->probe = (uint16_t)(plan.end - plan.probes);
    *plan.end++ = (probe){first, .site = number, .is_of_block = true};
}

static void plan_probes(gflops_step *first_step, const gflops_step *end, uint32_t module)
{
    if (gflops_program && first_step->form < GFLOPS_FORM_TRANSACTION)
        plan_block_probe(first_step, end, module);
    probe *first = plan.end;
    const probe *previous = NULL;
    list_probes(first_step, end);
    for (probe *p = plan.end; p-- > first;)
        p->is_needed = !is_redundant(p, first);
    for (probe *p = first; p < plan.end; p++) {
        if (!p->is_needed)
            continue;
        if (!(p->site = add_site(p, module))) {
            p->step->reach = GFLOPS_REACH_UNSEEN;
            continue;
        }
        p->is_rcx_spilled = previous && previous->rcx_writer == p->rcx_writer;
        p->step->probe = p->step->probe ?: (uint16_t)(p - plan.probes);
        previous = p;
    }
}

void gflops_probe_plan(gflops_run *run, uint32_t module)
{
    plan.probed = run->probed;
    plan.end = plan.probes + 1;
    gflops_step *const last = run->steps + run->count - 1;
    for (gflops_step *first = run->steps, *end; first <= last; first = end) {
        for (end = first + 1; end <= last && end[-1].form == GFLOPS_FORM_PLAIN;)
            end++;
        for (gflops_step *step = is_always_counted(first, end) ? end : first; step < end; step++) {
            step->bytes_are_estimated = true;
            step->memory_bytes = run->probed ? step->memory_bytes : 0;
        }
        if (run->probed)
            plan_probes(first, end, module);
    }
}

size_t gflops_probe_list(const gflops_step *step, uint16_t offset, gflops_item *items)
{
    bool samples = gflops_bursts_are_samples();
    gflops_kind kinds[GFLOPS_PROBE_ITEMS], *kind = kinds;
    *kind++ = step->bytes_are_estimated ? gflops_kind_of_metric(GFLOPS_METRIC_estimated_bytes)
                                        : GFLOPS_KIND_BYTES;
    if (plan.probed && samples)
        *kind++ = gflops_kind_of_metric(GFLOPS_METRIC_burst_bytes);
    if (plan.probed && step->reach != GFLOPS_REACH_UNSEEN)
        *kind++ = gflops_kind_of_metric(GFLOPS_METRIC_simulated_bytes);
    if (plan.probed && step->reach == GFLOPS_REACH_PAST_CACHES)
        *kind++ = gflops_kind_of_metric(samples ? GFLOPS_METRIC_bypassing_bytes
                                                : GFLOPS_METRIC_dram_written);
    size_t count = (size_t)(kind - kinds);
    for (size_t i = 0; i < count; i++)
        items[i] = (gflops_item){kinds[i], offset, step->memory_bytes};
    return count;
}

size_t gflops_probe_list_cost(const gflops_step *step, uint16_t offset, gflops_item *items)
{
    if (!step->probe || step->repeats || step->reach != GFLOPS_REACH_PROBED)
        return 0;
    *items = (gflops_item){gflops_kind_of_metric(GFLOPS_METRIC_probe_cycles), offset, PROBE_CYCLES};
    return 1;
}

/* lea rcx, with the host's registers. */
static void emit_address(gflops_emitter *e, const gflops_address *a)
{
    const unsigned no_index = GFLOPS_RSP, no_base = GFLOPS_RBP;
    unsigned base = a->base < 0 ? no_base : (unsigned)a->base;
    unsigned index = a->index < 0 ? no_index : (unsigned)a->index;
    GFLOPS_EMIT(e, (uint8_t)(0x48 | (index >> 3) << 1 | base >> 3), 0x8d, a->base < 0 ? 0x0c : 0x8c,
                (uint8_t)(__builtin_ctz(a->scale ?: 1) << 6 | (index & 7) << 3 | (base & 7)));
    gflops_emit_32(e, (uint32_t)a->displacement);
}

/* An instruction on a word of the record that is being written, whose position is in rax. */
static void emit_on_record(gflops_emitter *e, uint8_t opcode, unsigned reg, unsigned word)
{
    GFLOPS_EMIT(e, 0x65, 0x48, opcode, (uint8_t)(0x80 | reg << 3 | GFLOPS_RAX));
    gflops_emit_32(e, IN_JOURNAL(words) - GFLOPS_JOURNAL_START + word * (uint32_t)sizeof(uint64_t));
}

/* Until its last store, a signal's handler may write over it. */
static void emit_record(gflops_emitter *e, uint32_t site, const gflops_register *values,
                        unsigned words)
{
    gflops_emit_spill(e, GFLOPS_RAX);
    gflops_emit_load(e, GFLOPS_RAX, IN_JOURNAL(position));
    emit_on_record(e, STORE_CONSTANT, 0, 0);
    gflops_emit_32(e, site);
    for (unsigned word = 1; word < words; word++)
        emit_on_record(e, STORE, values[word - 1], word);
    GFLOPS_EMIT(e, 0x48, 0x8d, 0x40,
                (uint8_t)(words * sizeof(uint64_t))); /* lea rax, [rax + ...] */
    gflops_emit_store(e, IN_JOURNAL(position), GFLOPS_RAX);
    gflops_emit_fix(e, words == GFLOPS_STRING_RECORD_WORDS ? GFLOPS_FIX_STRING : 0, 0);
    gflops_emit_unspill(e, GFLOPS_RAX);
}

static void exit_if_full(gflops_emitter *e)
{
    gflops_emit_on_task(e, false, LOAD_BYTE, GFLOPS_RCX, IN_JOURNAL(position) + 2);
    gflops_emit_exit_unless_rcx_is_zero(e, GFLOPS_EXIT_JOURNAL, 0);
}

/* The record must still be there for recover.c if the instruction is cut short. */
static void probe_string(gflops_emitter *e, const probe *p)
{
    gflops_emit_spill(e, GFLOPS_RCX);
    exit_if_full(e);
    gflops_emit_unspill(e, GFLOPS_RCX);
    emit_record(e, p->site, (const gflops_register[]){GFLOPS_RSI, GFLOPS_RDI, GFLOPS_RCX},
                GFLOPS_STRING_RECORD_WORDS);
}

/* As gflops_arch_hash_line, from the address in rcx to the hash's low byte. */
static void emit_hash(gflops_emitter *e)
{
    GFLOPS_EMIT(e, 0x8d, 0x0c, 0x8d, 0, 0, 0, 0);             /* lea ecx, [4 * rcx] */
    GFLOPS_EMIT(e, 0xb1, 0);                                  /* mov cl, 0 */
    GFLOPS_EMIT(e, 0x65, 0xf2, 0x0f, 0x38, 0xf1, 0x0c, 0x25); /* crc32 ecx, ... */
    gflops_emit_32(e, IN_JOURNAL(zero));
    GFLOPS_EMIT(e, 0x0f, 0xb6, 0xc9); /* movzx ecx, cl */
}

/* To spill rcx each time would make a chain through memory that takes longer than all the rest. */
static void probe_access(gflops_emitter *e, const probe *p)
{
    if (!p->is_rcx_spilled)
        gflops_emit_spill(e, GFLOPS_RCX);
    emit_address(e, &p->address);
    gflops_emit_fix(e, GFLOPS_FIX_RCX | GFLOPS_FIX_PROBE, 0);
    emit_hash(e);
    GFLOPS_EMIT(e, 0x65, 0x0f, 0xb6, 0x89); /* movzx ecx, byte [rcx + ...] */
    gflops_emit_32(e, IN_JOURNAL(is_sampled));
    GFLOPS_EMIT(e, 0xe3, 0); /* jrcxz */
    uint8_t *sampled = e->at;

    if (p->address.base == GFLOPS_RCX || p->address.index == GFLOPS_RCX)
        gflops_emit_load(e, GFLOPS_RCX, GFLOPS_IN_CPU(spills[GFLOPS_RCX]));
    emit_address(e, &p->address);
    emit_record(e, p->site, &(gflops_register){GFLOPS_RCX}, GFLOPS_RECORD_WORDS);
    exit_if_full(e);

    sampled[-1] = (uint8_t)(e->at - sampled);
    gflops_emit_unspill(e, GFLOPS_RCX);
    gflops_emit_fix(e, 0, GFLOPS_FIX_PROBE);
}

static void probe_block(gflops_emitter *e, const probe *p)
{
    gflops_emit_spill(e, GFLOPS_RCX);
    gflops_emit_on_task(e, false, LOAD_BYTE, GFLOPS_RCX, IN_JOURNAL(follows_blocks));
    GFLOPS_EMIT(e, 0xe3, 0); /* jrcxz */
    uint8_t *followed = e->at;
    emit_record(e, p->site, NULL, 1);
    exit_if_full(e);
    followed[-1] = (uint8_t)(e->at - followed);
    gflops_emit_unspill(e, GFLOPS_RCX);
}

void gflops_probe_step(gflops_emitter *e, const gflops_step *step)
{
    for (const probe *p = &plan.probes[step->probe]; p < plan.end && p->step == step; p++) {
        if (p->is_of_block)
            probe_block(e, p);
        else if (p->site && step->repeats)
            probe_string(e, p);
        else if (p->site)
            probe_access(e, p);
    }
}
