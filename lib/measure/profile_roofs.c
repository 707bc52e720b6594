#include "lib/measure/profile_roofs.h"

#include "lib/measure/core_roofs.h"
#include "lib/measure/given_peaks.h"
#include "lib/measure/memory/bandwidths.h"

#include <errno.h>

/* A bit for each unit that the entry used, and for which the machine has no peak. */
static unsigned units_lacking(const gflops_entry *entry, const gflops_machine *machine)
{
    double flop[GFLOPS_UNIT_COUNT] = {0};
    gflops_entry_split_flop(entry, flop);
    unsigned units = 0;
    gflops_roof roof;
    for (gflops_unit unit = 0; unit < GFLOPS_UNIT_COUNT; unit++)
        if (flop[unit] > 0 &&
            (!gflops_unit_is_integer(unit) || gflops_entry_has_integer_work(entry)) &&
            !gflops_machine_roof(machine, (gflops_peak_need){unit, 1}, &roof))
            units |= 1U << unit;
    return units;
}

void gflops_entry_require_peaks(const gflops_entry *entry, gflops_machine *machine,
                                bool may_measure)
{
    gflops_machine_take_given_peaks(machine);
    gflops_core_choice choice = {.units = units_lacking(entry, machine)};
    gflops_survey survey;
    if (choice.units == 0 || gflops_survey_open(&survey, machine) != 0)
        return;
    if (may_measure && gflops_core_is_due(&survey, &choice)) {
        gflops_core_measure(&survey, &choice);
        gflops_cache_save(&survey.cache);
    }
    gflops_core_recall(machine, &survey, &choice);
    gflops_survey_close(&survey);
}

static bool has_block_metrics(const gflops_entry *entry)
{
    return gflops_lanes_metric(&entry->sources[GFLOPS_SOURCE_TRACE].lanes,
                               GFLOPS_METRIC_instructions);
}

static bool has_bytes(const gflops_entry *entry)
{
    return entry->sources[GFLOPS_SOURCE_MACROS].bytes || entry->sources[GFLOPS_SOURCE_TRACE].bytes;
}

static unsigned all_units_lacking(const gflops_profile *profile)
{
    unsigned units = units_lacking(&profile->total, &profile->machine);
    for (size_t i = 0; i < profile->region_count; i++)
        units |= units_lacking(&profile->regions[i], &profile->machine);
    for (size_t i = 0; i < profile->benchmark_count; i++)
        units |= units_lacking(&profile->benchmarks[i].entry, &profile->machine);
    return units;
}

void gflops_profile_require_roofs(gflops_profile *profile, gflops_roof_effort effort)
{
    gflops_machine *machine = &profile->machine;
    gflops_machine_take_given_peaks(machine);
    gflops_survey survey;
    if (gflops_survey_open(&survey, machine) != 0)
        return;

    bool roofline = effort == GFLOPS_ROOFS_FOR_FILE && gflops_profile_any_entry(profile, has_bytes);
    gflops_core_choice needed = {
        roofline ? GFLOPS_ALL_UNITS : all_units_lacking(profile), .lower_roofs = roofline,
        .instructions = gflops_profile_any_entry(profile, has_block_metrics)};
    bool core_is_due = gflops_core_is_due(&survey, &needed);
    if (core_is_due)
        gflops_core_measure(&survey, &needed);
    /* Figures per cycle hold whatever else runs. Bandwidths do not, and measuring them would slow
     * the ranks that are still at work. */
    bool memory_is_due = roofline && !profile->role.in_job && gflops_memory_is_due(&survey) &&
                         gflops_cache_lock(&survey.cache, false) != -EBUSY &&
                         gflops_memory_is_due(&survey);
    if (memory_is_due)
        gflops_memory_measure(machine, &survey, &gflops_hierarchy_of_sysfs, NULL);
    if (core_is_due || memory_is_due)
        gflops_cache_save(&survey.cache);

    gflops_core_recall(machine, &survey, &GFLOPS_WHOLE_CORE);
    gflops_memory_recall(machine, &survey, NULL);
    gflops_survey_close(&survey);
    gflops_machine_set_clock(machine, profile->total.clock_ghz);
    gflops_profile_drop_unused_peaks(profile);
}
