#include "lib/derive/roofs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_nearest_of_series(const gflops_machine *machine, const gflops_peak *peak,
                                 unsigned threads)
{
    long distance = labs((long)peak->threads - threads);
    for (size_t i = 0; i < machine->peak_count; i++) {
        const gflops_peak *other = &machine->peaks[i];
        long its = labs((long)other->threads - threads);
        if ((its < distance || (its == distance && other < peak)) &&
            gflops_peaks_are_one_series(other, peak))
            return false;
    }
    return true;
}

/* A roof that was measured for other threads grows with them as the peak does. */
static bool scale_roof(const gflops_machine *machine, gflops_unit unit, const gflops_roof *peak,
                       gflops_roof *roof)
{
    gflops_roof there;
    gflops_peak_need need = {unit, roof->peak.threads};
    if (!peak || !gflops_machine_roof(machine, need, &there))
        return false;
    roof->peak.gflops *= peak->peak.gflops / there.peak.gflops;
    roof->peak.threads = peak->peak.threads;
    roof->peak.flop_per_cycle *=
        peak->peak.flop_per_cycle / (there.peak.flop_per_cycle ?: INFINITY);
    roof->estimated = roof->peak.flop_per_cycle == 0;
    return true;
}

/* Keeps the order, and at most so many. Returns where the roof went. */
static size_t insert(gflops_roofs *roofs, const gflops_roof *roof, size_t most)
{
    size_t at = roofs->compute_count++;
    for (; at > 0 && roofs->compute[at - 1].peak.gflops <= roof->peak.gflops; at--)
        roofs->compute[at] = roofs->compute[at - 1];
    roofs->compute[at] = *roof;
    if (roofs->compute_count > most) {
        roofs->compute_count = most;
        roofs->compute_left_out = true;
    }
    return at;
}

static void find_compute(gflops_roofs *roofs, const gflops_machine *machine)
{
    gflops_roof found;
    const gflops_roof *peak = gflops_machine_roof(machine, roofs->need, &found) ? &found : NULL;
    for (size_t i = machine->peak_count; i-- > 0;) {
        const gflops_peak *stored = &machine->peaks[i];
        if (stored->precision != gflops_unit_precision(roofs->need.unit) ||
            (peak && gflops_peaks_are_one_series(stored, &peak->peak)) ||
            !is_nearest_of_series(machine, stored, roofs->need.threads))
            continue;
        gflops_roof roof = {.peak = *stored, .disturbed = stored->disturbed};
        if (stored->threads == roofs->need.threads ||
            scale_roof(machine, roofs->need.unit, peak, &roof))
            insert(roofs, &roof, GFLOPS_MAX_COMPUTE_ROOFS - 1);
    }
    if (peak)
        roofs->peak = insert(roofs, peak, GFLOPS_MAX_COMPUTE_ROOFS);
}

void gflops_roofs_find(gflops_roofs *roofs, const gflops_machine *machine, gflops_peak_need need)
{
    if (machine->cores && need.threads > machine->cores)
        need.threads = machine->cores;
    *roofs = (gflops_roofs){.need = need, .peak = SIZE_MAX};
    find_compute(roofs, machine);
    for (int level = 0; level < GFLOPS_LEVEL_COUNT; level++)
        if (gflops_machine_memory_roof(machine, level, need.threads,
                                       &roofs->memory[roofs->memory_count]))
            roofs->memory_count++;
}

gflops_peak_need gflops_roofs_need_of(const gflops_entry *entry, const gflops_metrics *metrics)
{
    double flop[GFLOPS_UNIT_COUNT] = {0};
    gflops_entry_split_flop(entry, flop);

    gflops_peak_need need = {GFLOPS_PRECISION_f64, metrics->peak_threads};
    double most = 0;
    for (gflops_unit unit = 0; unit < GFLOPS_UNIT_COUNT; unit++) {
        bool eligible = (!metrics->with_peak || (metrics->with_peak & (1U << unit))) &&
                        gflops_unit_is_integer(unit) == gflops_metrics_are_integer(metrics);
        if (eligible && flop[unit] > most) {
            most = flop[unit];
            need.unit = unit;
        }
    }
    return need;
}

double gflops_roofs_attainable(const gflops_metrics *metrics, const gflops_machine *machine,
                               gflops_level level)
{
    gflops_memory_roof roof;
    if (isnan(metrics->flop_per_byte) || isnan(metrics->peak_gflops) ||
        !gflops_machine_memory_roof(machine, level, metrics->peak_threads, &roof))
        return NAN;
    gflops_bandwidth_set_clock(&roof.bandwidth, metrics->clock_ghz);
    return fmin(metrics->peak_gflops, metrics->flop_per_byte * roof.bandwidth.gbytes_per_second);
}
