#include "lib/derive/explain/bounds.h"
#include "lib/model/profile/job.h"

#include <math.h>

/* By the peaks, which know of siblings, efficiency cores and falling clocks; else by the cores.
 * The instruction timings are for the clock of the stored peaks, so the entry's own counts too. */
static double speedup_of(const gflops_entry *entry, unsigned threads, const gflops_machine *machine)
{
    for (int precision = GFLOPS_PRECISION_COUNT; precision-- > 0;) {
        gflops_roof one, all;
        if (gflops_machine_roof(machine, (gflops_peak_need){precision, 1}, &one) &&
            gflops_entry_roof(entry, machine, precision, &all) && !all.disturbed &&
            !one.disturbed) {
            double speedup = all.peak.gflops / one.peak.gflops;
            return all.peak.flop_per_cycle > 0 ? speedup : fmin(fmax(speedup, 1), threads);
        }
    }
    bool capped = !entry->ranks && machine->physical_cores > 0;
    return capped ? fmin(threads, machine->physical_cores) : threads;
}

static void add_roof(gflops_resources *resources, gflops_level level, const gflops_machine *node,
                     unsigned threads, double clock_ghz)
{
    gflops_memory_roof roof, all;
    bool known = gflops_machine_memory_roof(node, level, threads, &roof);
    if (known)
        gflops_bandwidth_set_clock(&roof.bandwidth, clock_ghz);
    /* Some of the threads get at least their share of what all get. */
    if (known && roof.bandwidth.disturbed &&
        gflops_machine_memory_roof(node, level, node->cores, &all))
        roof.bandwidth.gbytes_per_second =
            fmax(roof.bandwidth.gbytes_per_second,
                 all.bandwidth.gbytes_per_second * roof.bandwidth.threads / all.bandwidth.threads);
    resources->gbytes_per_second[level] += known ? roof.bandwidth.gbytes_per_second : NAN;
    resources->read_share[level] =
        fmax(resources->read_share[level], known ? roof.bandwidth.read_share : 0);
    resources->disturbed[level] |= known && roof.bandwidth.disturbed;
}

/* Each node has memory of its own. */
static void add_job_roofs(gflops_resources *resources, gflops_level level,
                          const gflops_ranks *ranks, double clock_ghz)
{
    if (ranks->use_count == 0)
        resources->gbytes_per_second[level] = NAN;
    for (const gflops_use *use = ranks->uses; use && use < ranks->uses + ranks->use_count; use++) {
        const gflops_machine *node = &ranks->job->nodes[use->node].machine;
        if (use->threads <= node->cores)
            add_roof(resources, level, node, use->threads, clock_ghz);
        else
            resources->gbytes_per_second[level] = NAN;
    }
}

gflops_resources gflops_resources_derive(const gflops_entry *entry, const gflops_metrics *metrics,
                                         const gflops_machine *machine)
{
    gflops_resources resources = {machine,
                                  .speedup = speedup_of(entry, metrics->peak_threads, machine)};
    for (gflops_level level = 0; level < GFLOPS_LEVEL_COUNT; level++) {
        if (entry->ranks)
            add_job_roofs(&resources, level, entry->ranks, metrics->clock_ghz);
        else
            add_roof(&resources, level, machine, metrics->peak_threads, metrics->clock_ghz);
    }
    return resources;
}
