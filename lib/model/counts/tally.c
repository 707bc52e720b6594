#include "lib/model/counts/tally.h"

#include "lib/model/counts/bursts.h"

#include "lib/model/counts/incomplete.h"

#include <errno.h>
#include <stdlib.h>

int gflops_tally_set(gflops_tally *tally, const gflops_work *work)
{
    unsigned length = 0;
    for (int counter = 0; counter < GFLOPS_COUNTER_COUNT; counter++)
        length += work->ops[counter] != 0;

    struct gflops_tally_item *items = NULL;
    if (length > 0) {
        items = calloc(length, sizeof *items);
        if (!items)
            return -ENOMEM;
    }
    for (unsigned counter = 0, filled = 0; filled < length; counter++)
        if (work->ops[counter] != 0)
            items[filled++] = (struct gflops_tally_item){counter, work->ops[counter]};

    gflops_tally_free(tally);
    *tally = (gflops_tally){.items = items, .length = length, .known = true, .bytes = work->bytes};
    return 0;
}

int gflops_tally_set_counted(gflops_tally *tally, const gflops_work *work, uint32_t incomplete)
{
    int status = gflops_tally_set(tally, work);
    if (incomplete & GFLOPS_INCOMPLETE_BLIND && tally->length == 0)
        tally->known = false;
    return status;
}

static int add_lanes(gflops_tally *tally, const gflops_lanes *lanes, uint32_t *incomplete)
{
    uint32_t lost = gflops_lanes_merge(&tally->lanes, lanes);
    *incomplete |= lost;
    return lost & GFLOPS_INCOMPLETE_LIMIT ? -ENOMEM : 0;
}

int gflops_tally_set_lanes(gflops_tally *tally, const gflops_lanes *lanes, uint32_t *incomplete)
{
    gflops_lanes scaled = {0};
    if (gflops_bursts_are_unscaled(lanes)) {
        *incomplete |= gflops_bursts_scale_all(lanes, &scaled);
        lanes = &scaled;
    }
    gflops_work work;
    *incomplete |= gflops_lanes_to_work(lanes, &work);
    int status = gflops_tally_set(tally, &work) ?: add_lanes(tally, lanes, incomplete);
    gflops_lanes_free(&scaled);
    return status;
}

int gflops_tally_set_mean(gflops_tally *tally, const gflops_lanes *lanes, uint64_t runs,
                          uint32_t *incomplete)
{
    gflops_lanes mean = {0};
    uint32_t lost = 0;
    for (unsigned i = 0; i < lanes->length; i++) {
        gflops_wide count = ((gflops_wide)lanes->items[i].count + runs / 2) / runs;
        lost |= gflops_lanes_add(&mean, lanes->items[i].kind, (uint64_t)count);
    }
    int status = lost ? -ENOMEM : gflops_tally_set_lanes(tally, &mean, incomplete);
    gflops_lanes_free(&mean);
    return status;
}

void gflops_tally_free(gflops_tally *tally)
{
    free(tally->items);
    gflops_lanes_free(&tally->lanes);
    *tally = (gflops_tally){0};
}

void gflops_tally_get(const gflops_tally *tally, gflops_work *work)
{
    *work = (gflops_work){.bytes = tally->bytes};
    for (unsigned i = 0; i < tally->length; i++)
        work->ops[tally->items[i].counter] = tally->items[i].count;
}

uint64_t gflops_count_add(uint64_t a, uint64_t b, uint32_t *incomplete)
{
    if (a <= UINT64_MAX - b)
        return a + b;
    *incomplete |= GFLOPS_INCOMPLETE_OVERFLOW;
    return UINT64_MAX;
}

int gflops_tally_add(gflops_tally *sum, const gflops_tally *part, uint32_t *incomplete)
{
    if (!part->known)
        return 0;
    gflops_work work;
    gflops_tally_get(sum, &work);
    work.bytes = gflops_count_add(work.bytes, part->bytes, incomplete);
    for (unsigned i = 0; i < part->length; i++) {
        uint64_t *count = &work.ops[part->items[i].counter];
        *count = gflops_count_add(*count, part->items[i].count, incomplete);
    }

    gflops_lanes lanes = sum->lanes;
    bool estimated = sum->estimated || part->estimated;
    sum->lanes = (gflops_lanes){0};
    int status = gflops_tally_set(sum, &work);
    sum->lanes = lanes;
    sum->estimated = estimated;
    return status ?: add_lanes(sum, &part->lanes, incomplete);
}

gflops_wide gflops_tally_flop(const gflops_tally *tally)
{
    gflops_wide flop = 0;
    for (unsigned i = 0; i < tally->length; i++)
        flop += (gflops_wide)tally->items[i].count * gflops_counters[tally->items[i].counter].flop;
    return flop;
}

gflops_wide gflops_tally_integer_ops(const gflops_tally *tally)
{
    gflops_wide ops = 0;
    for (unsigned i = 0; i < tally->length; i++)
        ops += (gflops_wide)tally->items[i].count *
               gflops_counters[tally->items[i].counter].integer_ops;
    return ops;
}

static uint64_t scaled(uint64_t count, double factor)
{
    return (uint64_t)((double)count * factor + 0.5);
}

void gflops_tally_scale(gflops_tally *tally, double factor)
{
    if (factor >= 1)
        return;
    gflops_lanes *lanes = &tally->lanes;
    bool by_lanes =
        lanes->length > 0 && gflops_lanes_arithmetic(lanes) == gflops_tally_arithmetic(tally);
    unsigned kept = 0;
    for (unsigned i = 0; i < lanes->length; i++)
        if ((lanes->items[i].count = scaled(lanes->items[i].count, factor)) > 0)
            lanes->items[kept++] = lanes->items[i];
    lanes->length = kept;

    /* The widths must still add up to the counters. */
    gflops_work work;
    gflops_lanes_to_work(lanes, &work);
    kept = 0;
    for (struct gflops_tally_item *item = tally->items; item && item < tally->items + tally->length;
         item++)
        if ((item->count = by_lanes ? work.ops[item->counter] : scaled(item->count, factor)) > 0)
            tally->items[kept++] = *item;
    tally->length = kept;
    tally->bytes = scaled(tally->bytes, factor);
    tally->estimated = gflops_tally_arithmetic(tally) > 0;
}
