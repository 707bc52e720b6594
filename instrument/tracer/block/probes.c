#include "instrument/tracer/block/probes.h"

#include "instrument/tracer/base/program.h"
#include "instrument/tracer/cache/burst.h"

/* Accesses of this size are a vector's. */
#define VECTOR_BYTES 32
/* How far apart two probes may be for one to stand for the other. */
#define NEIGHBOURS 48
/* Measured on Zen 5. */
#define PROBE_CYCLES 3

/* There is one translation at a time. */
gflops_cache_probe gflops_probes[GFLOPS_MAX_STEPS * (GFLOPS_ARCH_STEP_ADDRESSES + 1) + 2];
static struct {
    bool probed;
    gflops_cache_probe *end;
} plan;

/* Between bursts, a counter in every block would slow an interpreter or a program's start, so the
 * scalar integer code outside simple loops has none. The bursts tell how many bytes it moves. */
static bool is_always_counted(const gflops_step *first, const gflops_step *end)
{
    bool counted = !gflops_bursts_are_samples() ||
                   (end[-1].form == GFLOPS_FORM_BRANCH && end[-1].target == first->pc);
    for (const gflops_step *step = first; step < end && !counted; step++)
        counted = step->computes || step->is_soft_float || step->memory_bytes >= VECTOR_BYTES ||
                  step->bytes_vary;
    return counted;
}

static void list_probes(gflops_step *first, const gflops_step *end)
{
    const gflops_step *writers[GFLOPS_ARCH_GENERAL_REGISTERS] = {0};
    gflops_register_set changed = 0;
    while (end > first && end[-1].reach != GFLOPS_REACH_PROBED)
        end--;
    for (gflops_step *step = first; step < end; step++) {
        const gflops_operand_summary *operands = gflops_operands_of(step);
        const gflops_address *found = operands->addresses;
        size_t count = step->reach == GFLOPS_REACH_PROBED ? operands->address_count : 0;
        for (const gflops_address *a = found; a < found + count; a++, changed = 0)
            *plan.end++ = (gflops_cache_probe){step,
                                               *a,
                                               a->base < 0 ? NULL : writers[a->base],
                                               a->index < 0 ? NULL : writers[a->index],
                                               .changed = changed,
                                               .is_needed = true};
        changed |= operands->general_written;
        for (unsigned left = operands->general_written; left; left &= left - 1)
            writers[__builtin_ctz(left)] = step;
    }
}

static bool may_stand_for(const gflops_cache_probe *other, const gflops_cache_probe *p)
{
    const gflops_address *a = &other->address, *b = &p->address;
    return other != p && other->is_needed && !other->step->repeats && a->stores >= b->stores &&
           a->base == b->base && other->base_writer == p->base_writer && a->index == b->index &&
           other->index_writer == p->index_writer && a->scale == b->scale &&
           a->index_width == b->index_width;
}

/* An address between two others that are at most a line apart is in the line of one of them. */
static bool is_redundant(const gflops_cache_probe *p, const gflops_cache_probe *first)
{
    int64_t below = INT32_MAX, above = INT32_MAX;
    for (const gflops_cache_probe *other = p - first > NEIGHBOURS ? p - NEIGHBOURS : first;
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
static uint32_t add_site(gflops_cache_probe *p, uint32_t module)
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
        block.is_counted = step->computes ||
                           (step->memory_bytes && !step->bytes_are_estimated && !step->bytes_vary);
    return block;
}

static void plan_block_probe(gflops_step *first, const gflops_step *end, uint32_t module)
{
    gflops_site site = {first->pc, module, .block = gflops_probe_block_shape(first, end)};
    uint32_t number = site.block.length ? gflops_site_add(&site) : 0;
    if (!number)
        return;
    first->probe = (uint16_t)(plan.end - gflops_probes);
    *plan.end++ = (gflops_cache_probe){first, .site = number, .is_of_block = true};
}

static void plan_probes(gflops_step *first_step, const gflops_step *end, uint32_t module)
{
    if (gflops_program && first_step->form < GFLOPS_FORM_TRANSACTION)
        plan_block_probe(first_step, end, module);
    gflops_cache_probe *first = plan.end;
    gflops_register_set changed = (gflops_register_set)-1;
    list_probes(first_step, end);
    for (gflops_cache_probe *p = plan.end; p-- > first;)
        p->is_needed = !is_redundant(p, first);
    for (gflops_cache_probe *p = first; p < plan.end; p++) {
        changed |= p->changed;
        if (!p->is_needed)
            continue;
        if (!(p->site = add_site(p, module))) {
            p->step->reach = GFLOPS_REACH_UNSEEN;
            continue;
        }
        p->changed = changed;
        p->step->probe = p->step->probe ?: (uint16_t)(p - gflops_probes);
        changed = 0;
    }
}

void gflops_probe_plan(gflops_run *run, uint32_t module)
{
    plan.probed = run->probed;
    plan.end = gflops_probes + 1;
    gflops_step *const last = run->steps + run->count - 1;
    for (gflops_step *first = run->steps, *end; first <= last; first = end) {
        end = first + gflops_block_length(first, last + 1);
        for (gflops_step *step = is_always_counted(first, end) ? end : first; step < end; step++) {
            step->bytes_are_estimated = true;
            step->memory_bytes = run->probed ? step->memory_bytes : 0;
        }
        if (run->probed)
            plan_probes(first, end, module);
    }
    plan.end->step = NULL;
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
