#include "instrument/tracer/cache/sites.h"

gflops_site_table *gflops_sites;

uint32_t gflops_site_add(const gflops_site *site)
{
    if (!gflops_sites &&
        !(gflops_sites = gflops_sparse_new(sizeof *gflops_sites, GFLOPS_ARCH_MAX_PAGE)))
        return 0;
    gflops_site_table *table = gflops_sites;
    if (!GFLOPS_GROW(table->sites, table->extent, table->count + 2))
        return 0;
    memcpy(&table->sites[++table->count], site, sizeof *site);
    return table->count;
}

static uint32_t make_slot(const gflops_site *site, const gflops_item *items, uint32_t item_count)
{
    gflops_slot slot = {site->address, site->module, .divisor = 1, .item_count = item_count};
    gflops_mutex_lock(&gflops_tracer_mutex);
    uint32_t number = gflops_slot_get(slot, items);
    gflops_mutex_unlock(&gflops_tracer_mutex);
    return number;
}

void gflops_site_make_slot(gflops_site *site, unsigned level, gflops_line_event event,
                           unsigned shift)
{
    const gflops_level_metrics *of = &gflops_metrics_behind[level];
    const gflops_block_metric metrics[] = {
        [GFLOPS_LINE_FETCHED] = of->read,
        [GFLOPS_LINE_DIRTIED] = of->written,
        [GFLOPS_LINE_GUESSED] = of->guessed,
        [GFLOPS_LINE_ARRIVED] = of->arrived,
        [GFLOPS_LINE_SCATTERED] = GFLOPS_METRIC_l2_scattered + level,
        [GFLOPS_LINE_CONFLICTS] = GFLOPS_METRIC_conflict_bytes,
        [GFLOPS_LINE_CARRIED] = GFLOPS_METRIC_carried_bytes,
    };
    const gflops_item items[] = {
        {gflops_kind_of_metric(metrics[event]), 0, GFLOPS_LINE_BYTES << shift},
        {gflops_kind_of_metric(of->samples), 0, 1},
    };
    site->slots[level][event] = make_slot(site, items, event <= GFLOPS_LINE_DIRTIED ? 2 : 1);
}

static uint32_t make_block_slot(const gflops_site *site, gflops_block_event event)
{
    gflops_block_shape block = site->block;
    gflops_item items[3];
    uint32_t count = 0;
    if (event == GFLOPS_BLOCK_SEEN)
        count = gflops_block_list_run(
            block, block.is_counted ? GFLOPS_METRIC_seen_counted : GFLOPS_METRIC_seen_uncounted,
            items);
    if (block.is_conditional)
        items[count++] = (gflops_item){gflops_kind_of_metric(GFLOPS_METRIC_seen_branches + event),
                                       block.last, 1};
    return make_slot(site, items, count);
}

void gflops_site_count_block(gflops_task *task, gflops_site *site, gflops_block_event event)
{
    _Atomic uint32_t *slot = &site->slots[0][event];
    if (!*slot && !gflops_slots_are_short())
        *slot = make_block_slot(site, event);
    task->counters[*slot] += *slot != 0;
}

void gflops_site_count_cost(gflops_task *task, gflops_site *site, gflops_block_metric metric,
                            uint64_t ticks)
{
    _Atomic uint32_t *slot = &site->cost_slots[metric == GFLOPS_METRIC_simulator_cycles];
    if (!*slot)
        *slot = make_slot(site, &(gflops_item){gflops_kind_of_metric(metric), 0, 1}, 1);
    task->counters[*slot] += (int64_t)ticks;
}
