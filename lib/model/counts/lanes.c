#include "lib/model/counts/lanes.h"

#include <gflops/counts.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_CAPACITY 8

const gflops_width_row gflops_widths[] = {
#define X(name, bits, ...) {#name, (bits) ? #bits "-bit" : #name},
    GFLOPS_WIDTHS(X, )
#undef X
};

const char *const gflops_block_metric_names[] = {
#define X(name) #name,
    GFLOPS_BLOCK_METRICS(X)
#undef X
};

/* Where the kind is, or would go. */
static unsigned place_of(const gflops_lanes *lanes, gflops_kind kind)
{
    unsigned place = 0;
    while (place < lanes->length && lanes->items[place].kind < kind)
        place++;
    return place;
}

static bool reserve(gflops_lanes *lanes)
{
    if (lanes->length < lanes->capacity)
        return true;
    int saved_errno = errno;
    unsigned capacity = lanes->capacity ? 2 * lanes->capacity : FIRST_CAPACITY;
    struct gflops_lane_count *items = reallocarray(lanes->items, capacity, sizeof *items);
    errno = saved_errno;
    if (!items)
        return false;
    lanes->items = items;
    lanes->capacity = capacity;
    return true;
}

static uint32_t accumulate(uint64_t *total, uint64_t more)
{
    if (!__builtin_add_overflow(*total, more, total))
        return 0;
    *total = UINT64_MAX;
    return GFLOPS_INCOMPLETE_OVERFLOW;
}

uint32_t gflops_lanes_add(gflops_lanes *lanes, gflops_kind kind, uint64_t count)
{
    if (count == 0 || kind >= GFLOPS_KIND_FIRST_FLOW)
        return 0;
    unsigned place = place_of(lanes, kind);
    if (place < lanes->length && lanes->items[place].kind == kind)
        return accumulate(&lanes->items[place].count, count);
    if (!reserve(lanes))
        return GFLOPS_INCOMPLETE_LIMIT;
    struct gflops_lane_count *item = &lanes->items[place];
    memmove(item + 1, item, (lanes->length++ - place) * sizeof *item);
    *item = (struct gflops_lane_count){kind, count};
    return 0;
}

uint32_t gflops_lanes_merge(gflops_lanes *lanes, const gflops_lanes *more)
{
    uint32_t lost = 0;
    for (unsigned i = 0; i < more->length; i++)
        lost |= gflops_lanes_add(lanes, more->items[i].kind, more->items[i].count);
    return lost;
}

gflops_lanes gflops_lanes_of_width(const gflops_lanes *lanes, gflops_width width, bool idle)
{
    gflops_kind first = gflops_kind_of(0, 0, width);
    if (idle)
        first = gflops_kind_idle(first);
    unsigned begin = place_of(lanes, first);
    unsigned end = place_of(lanes, first + GFLOPS_COUNTER_COUNT);
    return (gflops_lanes){.items = end > begin ? &lanes->items[begin] : NULL,
                          .length = end - begin};
}

uint64_t gflops_lanes_count(const gflops_lanes *lanes, gflops_kind kind)
{
    unsigned place = place_of(lanes, kind);
    return place < lanes->length && lanes->items[place].kind == kind ? lanes->items[place].count
                                                                     : 0;
}

uint64_t gflops_lanes_metric(const gflops_lanes *lanes, gflops_block_metric metric)
{
    return gflops_lanes_count(lanes, gflops_kind_of_metric(metric));
}

bool gflops_kind_is_of_bytes(gflops_kind kind)
{
    return kind == GFLOPS_KIND_BYTES ||
           (kind >= gflops_kind_of_metric(GFLOPS_METRIC_simulated_bytes) &&
            kind <= gflops_kind_of_metric(GFLOPS_METRIC_extrapolated_bytes)) ||
           (kind >= gflops_kind_of_metric(GFLOPS_METRIC_burst_bytes) &&
            kind <= gflops_kind_of_metric(GFLOPS_METRIC_l3_arrivals));
}

void gflops_lanes_drop_bytes(gflops_lanes *lanes)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < lanes->length; i++)
        if (!gflops_kind_is_of_bytes(lanes->items[i].kind))
            lanes->items[kept++] = lanes->items[i];
    lanes->length = kept;
}

uint32_t gflops_lanes_replace_bytes(gflops_lanes *lanes, const gflops_lanes *others)
{
    uint32_t lost = 0;
    gflops_lanes_drop_bytes(lanes);
    for (unsigned i = 0; i < others->length; i++)
        if (gflops_kind_is_of_bytes(others->items[i].kind))
            lost |= gflops_lanes_add(lanes, others->items[i].kind, others->items[i].count);
    return lost;
}

void gflops_lanes_free(gflops_lanes *lanes)
{
    free(lanes->items);
    *lanes = (gflops_lanes){0};
}

uint32_t gflops_lanes_to_work(const gflops_lanes *lanes, gflops_work *work)
{
    uint32_t lost = 0;
    *work = (gflops_work){0};
    for (unsigned i = 0; i < lanes->length; i++) {
        const struct gflops_lane_count *item = &lanes->items[i];
        if (item->kind == GFLOPS_KIND_BYTES)
            work->bytes = item->count;
        else if (item->kind == gflops_kind_of_metric(GFLOPS_METRIC_soft_float))
            lost |= GFLOPS_INCOMPLETE_SOFT_FLOAT;
        else if (gflops_kind_is_lanes(item->kind) && !gflops_kind_is_idle(item->kind))
            lost |= accumulate(&work->ops[gflops_kind_counter(item->kind)], item->count);
    }
    return lost;
}

gflops_width_flop gflops_lanes_flop(const gflops_lanes *lanes)
{
    gflops_width_flop split = {0};
    for (unsigned i = 0; i < lanes->length && gflops_kind_is_lanes(lanes->items[i].kind); i++) {
        gflops_kind kind = lanes->items[i].kind;
        gflops_wide flop =
            (gflops_wide)lanes->items[i].count * gflops_counters[gflops_kind_counter(kind)].flop;
        if (gflops_kind_is_idle(kind)) {
            split.idle[gflops_kind_width(kind)] += flop;
            split.all_idle += flop;
        } else {
            split.active[gflops_kind_width(kind)] += flop;
            split.all_active += flop;
        }
    }
    return split;
}

gflops_wide gflops_lanes_arithmetic(const gflops_lanes *lanes)
{
    gflops_wide sum = 0;
    for (unsigned i = 0; i < lanes->length && lanes->items[i].kind < GFLOPS_KIND_FIRST_IDLE; i++)
        sum += (gflops_wide)lanes->items[i].count * gflops_kind_arithmetic(lanes->items[i].kind);
    return sum;
}
