#include "instrument/tracer/analysis/loop_traits.h"

#include "instrument/tracer/analysis/chain.h"
#include "instrument/tracer/analysis/stride.h"

typedef struct way_summary {
    size_t stores;
    gflops_register_set addressing; /* the registers that its stores' addresses are made of */
    gflops_register_set stepped;    /* those that it only adds constants to */
    gflops_register_set overwritten;
} way_summary;

/* Where the thread pointer comes into a general register ahead of the loop, a counter there is
 * known as a 64-bit integer that stays in its place. */
static bool stores_thread_local(const gflops_flow *flow, const gflops_stride *stride)
{
    if (GFLOPS_ARCH_NAMES_THREAD_LOCALS)
        return flow->memory.is_thread_local;
    return flow->memory.size == sizeof(uint64_t) && flow->source_count == 0 && stride->is_regular &&
           stride->step == 0;
}

static way_summary summarize(const gflops_loop_body *body, const gflops_loop_way *way,
                             unsigned *traits)
{
    static gflops_stride strides[GFLOPS_MAX_STEPS];
    gflops_strides_find(body, way, strides);
    way_summary own = {0};
    for (size_t i = 0; i < way->length; i++) {
        const gflops_flow *flow = &body->flows[way->flows[i]];
        const gflops_sum *sum = &flow->sum;
        if (sum->kind == GFLOPS_SUM_ADD && sum->left == sum->to &&
            sum->right == GFLOPS_OPERAND_CONSTANT)
            own.stepped |= flow->general_written;
        else
            own.overwritten |= flow->general_written;
        if (!flow->memory.is_written)
            continue;
        if (stores_thread_local(flow, &strides[i])) {
            *traits |= GFLOPS_LOOP_STORES_THREAD_LOCAL;
            continue;
        }
        own.stores++;
        own.addressing |= gflops_reference_registers(&flow->memory);
        *traits |= (strides[i].is_regular ? 0 : GFLOPS_LOOP_SCATTERS) |
                   (flow->memory.size == 1 ? GFLOPS_LOOP_STORES_BYTES : 0);
    }
    own.stepped &= ~own.overwritten;
    return own;
}

/* False for a nest, in which one way starts anew what another steps through. */
static bool describe(const gflops_loop_body *body, unsigned *result)
{
    if (!body)
        return false;
    unsigned traits =
        (body->way_count > 1 ? GFLOPS_LOOP_BRANCHES : 0) | (body->calls ? GFLOPS_LOOP_CALLS : 0);
    way_summary first = summarize(body, body->ways, &traits);
    for (size_t i = 1; i < body->way_count; i++) {
        way_summary other = summarize(body, &body->ways[i], &traits);
        if ((first.stepped & other.overwritten) | (other.stepped & first.overwritten))
            return false;
        if (other.stores != first.stores)
            traits |= GFLOPS_LOOP_SOMETIMES_STORES;
        /* As in out[count++]. */
        if ((other.stepped ^ first.stepped) & (other.addressing | first.addressing))
            traits |= GFLOPS_LOOP_SCATTERS;
    }
    /* Its results can only be in registers, as with a maximum. */
    if (body->way_count > 1 && first.stores == 0 && !(traits & GFLOPS_LOOP_SOMETIMES_STORES))
        traits |= GFLOPS_LOOP_SUMS;
    const gflops_chain *chain = gflops_chain_find(body);
    *result = traits | (!chain ? 0 : chain->scales ? GFLOPS_LOOP_RECURS : GFLOPS_LOOP_SUMS);
    return true;
}

unsigned gflops_loop_traits_find(uintptr_t address)
{
    gflops_mapping source;
    uint8_t byte;
    unsigned traits = 0;
    const gflops_block_outline block = {.start = address, .end = address};
    if (!gflops_maps_find(address, &source) || !gflops_kernel_read(&byte, address, 1) ||
        !describe(gflops_loop_body_around(&block, &source, false), &traits))
        return 0;
    /* An arm of a branch that lies before the loop's head looks like an outer loop. */
    if (!(traits &
          (GFLOPS_LOOP_BRANCHES | GFLOPS_LOOP_SUMS | GFLOPS_LOOP_RECURS | GFLOPS_LOOP_CALLS)))
        describe(gflops_loop_body_around(&block, &source, true), &traits);
    return traits;
}
