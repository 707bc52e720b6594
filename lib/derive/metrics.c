#include "lib/derive/metrics.h"

#include "lib/model/counts.h"
#include "lib/model/job_peak.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Adds issued beside FMAs reach 150% of the FMA peak, and an unknown clock adds a little more. A
 * peak measured beside a busy neighbour can be half the true one. */
#define IMPOSSIBLE_PERCENT 200
#define IMPOSSIBLE_PERCENT_DISTURBED 400
/* For work without a peak: more than one core's matrix unit can do. */
#define IMPOSSIBLE_GFLOPS_PER_THREAD 2e4
/* Between two readings, a clock can pass the highest one that was ever seen by about this much. */
#define UNSEEN_BOOST 1.1
/* A unit's operations are stray below the first share of the flop, unless they need the second of
 * the time at the peak: x87's peak can be a thirtieth of the vectors'. */
#define STRAY_FLOP_SHARE 0.001
#define STRAY_TIME_SHARE 0.01

const char gflops_above_peak_sentence[] =
    "the peak is the FMA rate, which additions beside the FMAs can pass, or the compiler merged "
    "counted operations";
const char gflops_impossible_sentence[] =
    "the compiler removed or hoisted work that was counted, or a declared count or a given peak is "
    "wrong";

void gflops_entry_counts(const gflops_entry *entry, gflops_counts *counts)
{
    gflops_source source = gflops_entry_source(entry);
    gflops_work work;
    gflops_tally_get(&entry->sources[source], &work);
    gflops_counts_from_work(counts, &work);
    counts->source = source;
    counts->incomplete = entry->incomplete;
    if (entry->partly_traced && source == GFLOPS_SOURCE_TRACE)
        counts->incomplete |= GFLOPS_INCOMPLETE_PARTLY_TRACED;
    gflops_width_flop flop;
    if (gflops_tally_split_widths(&entry->sources[source], &flop))
        gflops_counts_set_widths(counts, &flop);
}

bool gflops_tally_split_widths(const gflops_tally *tally, gflops_width_flop *flop)
{
    *flop = gflops_lanes_flop(&tally->lanes);
    return tally->known && flop->all_active == gflops_tally_flop(tally);
}

static double finite_or_nan(double value)
{
    return isfinite(value) ? value : NAN;
}

static double rate_of(const gflops_tally *tally, gflops_wide count, double seconds)
{
    return tally->known && seconds > 0 ? finite_or_nan((double)count / 1e9 / seconds) : NAN;
}

double gflops_tally_gflops(const gflops_tally *tally, double seconds)
{
    return rate_of(tally, gflops_tally_flop(tally), seconds);
}

double gflops_tally_integer_gops(const gflops_tally *tally, double seconds)
{
    return rate_of(tally, gflops_tally_integer_ops(tally), seconds);
}

bool gflops_entry_roof(const gflops_entry *entry, const gflops_machine *machine, gflops_unit unit,
                       gflops_roof *roof)
{
    gflops_peak_need need = {unit, gflops_entry_peak_threads(entry, machine)};
    bool found = gflops_job_peak_threads(entry) > 0 ? gflops_job_roof(entry, unit, roof)
                                                    : gflops_machine_roof(machine, need, roof);
    if (found)
        gflops_peak_set_clock(&roof->peak, entry->clock_ghz);
    return found;
}

/* The part of the flop that is sure to have needed the multipliers, at two flop for each product.
 */
static double product_share(const gflops_tally *tally)
{
    double products = 0;
    for (unsigned i = 0; i < tally->length; i++) {
        unsigned operation = gflops_counters[tally->items[i].counter].operation;
        if (operation == GFLOPS_OP_mul || operation == GFLOPS_OP_fma)
            products += (double)tally->items[i].count;
    }
    return fmin(2 * products / (double)gflops_tally_arithmetic(tally), 1);
}

/* The clock is only read now and then. No core multiplies faster than its peak, so products that
 * seem to have done so show that it was higher in between, and by how much. Beyond any clock that
 * the machine can have had, something else is wrong, and the percentage is left to show it. */
static void correct_clock(gflops_metrics *metrics, const gflops_entry *entry,
                          const gflops_machine *machine)
{
    double most_percent = 100 / product_share(&entry->sources[metrics->source]);
    double factor = metrics->peak_percent / most_percent;
    double highest = UNSEEN_BOOST * fmax(metrics->clock_ghz, machine->highest_clock_ghz);
    if (factor > 1 && factor * metrics->clock_ghz <= highest) {
        metrics->clock_ghz *= factor;
        metrics->peak_gflops *= factor;
        metrics->peak_integer_gops *= factor;
        metrics->peak_percent = most_percent;
    }
}

static void name_peak(gflops_metrics *metrics, const double *flop, const gflops_roof *roofs,
                      double nanoseconds_at_peak)
{
    double least_flop = STRAY_FLOP_SHARE * gflops_metrics_main_work(metrics).count, left_out = 0;
    for (gflops_unit unit = 0; unit < GFLOPS_UNIT_COUNT; unit++) {
        if (!(metrics->with_peak & 1U << unit)) {
            left_out += flop[unit];
        } else if (flop[unit] >= least_flop ||
                   flop[unit] / roofs[unit].peak.gflops >= STRAY_TIME_SHARE * nanoseconds_at_peak) {
            metrics->peak_units |= 1U << unit;
            metrics->peak_estimated |= roofs[unit].estimated;
            metrics->peak_disturbed |= roofs[unit].disturbed;
        }
    }
    metrics->covers_nearly_all = left_out < least_flop;
}

/* The work of the floating-point units that have a peak, or of the integer ones. */
typedef struct covered_work {
    double count, nanoseconds_at_peak, cycles_at_peak;
    unsigned units;
    gflops_peak last;
} covered_work;

/* A single precision's peak is quoted as it is, without the rounding of two divisions. */
static gflops_peak peak_of(const covered_work *work)
{
    if (work->units == 1)
        return (gflops_peak){.gflops = work->last.gflops,
                             .flop_per_cycle = work->last.flop_per_cycle ?: NAN};
    return (gflops_peak){.gflops = work->units ? work->count / work->nanoseconds_at_peak : NAN,
                         .flop_per_cycle = work->units ? work->count / work->cycles_at_peak : NAN};
}

static void hold_against_peak(gflops_metrics *metrics, const gflops_entry *entry,
                              const gflops_machine *machine)
{
    double flop[GFLOPS_UNIT_COUNT] = {0};
    gflops_entry_split_flop(entry, flop);

    covered_work reals = {0}, integers = {0};
    gflops_roof roofs[GFLOPS_UNIT_COUNT] = {0};
    for (gflops_unit unit = 0; unit < GFLOPS_UNIT_COUNT; unit++) {
        if (gflops_unit_is_integer(unit) && !metrics->has_integer_work)
            flop[unit] = 0;
        if (flop[unit] == 0)
            continue;
        if (!gflops_entry_roof(entry, machine, unit, &roofs[unit])) {
            metrics->without_peak |= 1U << unit;
            continue;
        }
        covered_work *work = gflops_unit_is_integer(unit) ? &integers : &reals;
        work->last = roofs[unit].peak;
        metrics->with_peak |= 1U << unit;
        metrics->peak_given |= strcmp(work->last.isa, GFLOPS_ISA_GIVEN) == 0;
        work->units++;
        work->count += flop[unit];
        work->nanoseconds_at_peak += flop[unit] / work->last.gflops;
        work->cycles_at_peak += flop[unit] / (work->last.flop_per_cycle ?: NAN);
    }
    /* Code turns to tiles or integers for the bulk of its work, so a percentage of the rest would
     * mislead. */
    if (metrics->without_peak >> gflops_unit_of(0, true) ||
        (gflops_metrics_are_integer(metrics) && integers.units == 0))
        metrics->with_peak = 0;
    if (metrics->with_peak == 0)
        return;
    double nanoseconds_at_peak = reals.nanoseconds_at_peak + integers.nanoseconds_at_peak;
    name_peak(metrics, flop, roofs, nanoseconds_at_peak);

    gflops_peak real = peak_of(&reals), integer = peak_of(&integers);
    metrics->peak_gflops = real.gflops;
    metrics->peak_flop_per_cycle = real.flop_per_cycle;
    metrics->peak_integer_gops = integer.gflops;
    metrics->clock_ghz =
        reals.units ? real.gflops / real.flop_per_cycle : integer.gflops / integer.flop_per_cycle;
    if (entry->seconds > 0)
        metrics->peak_percent = finite_or_nan(nanoseconds_at_peak / 1e7 / entry->seconds);
    if (metrics->peak_percent > 100)
        correct_clock(metrics, entry, machine);
}

static void derive_traffic(gflops_metrics *metrics, const gflops_entry *entry)
{
    bool own = entry->sources[metrics->source].bytes > 0;
    metrics->bytes_source = own ? metrics->source : GFLOPS_SOURCE_MACROS;
    metrics->bytes = entry->sources[metrics->bytes_source].bytes;

    double bytes = (double)metrics->bytes;
    bool timed = bytes > 0 && entry->seconds > 0;
    metrics->gbytes_per_second = timed ? finite_or_nan(bytes / 1e9 / entry->seconds) : NAN;
    metrics->flop_per_byte = bytes > 0 && metrics->counted ? (double)metrics->flop / bytes : NAN;
}

const char *gflops_metrics_bytes_origin(const gflops_metrics *metrics)
{
    if (metrics->bytes == 0)
        return NULL;
    bool declared = metrics->bytes_source == GFLOPS_SOURCE_MACROS;
    return declared ? "declared" : gflops_sources[metrics->bytes_source].key;
}

/* Counts that are declared, or that macros made, do not say which unit did the work. */
static bool may_be_on_tiles(const gflops_metrics *metrics, const gflops_machine *machine)
{
    return metrics->source != GFLOPS_SOURCE_TRACE && gflops_machine_has_matrix_unit(machine) &&
           metrics->with_peak & (1U << GFLOPS_PRECISION_f16 | 1U << GFLOPS_PRECISION_bf16 |
                                 1U << GFLOPS_PRECISION_int8);
}

static gflops_metrics derive(const gflops_entry *entry, const gflops_machine *machine,
                             bool has_integer_work)
{
    gflops_source source = gflops_entry_source(entry);
    const gflops_tally *tally = &entry->sources[source];
    gflops_metrics metrics = {
        .gflops = gflops_tally_gflops(tally, entry->seconds),
        .integer_gops = gflops_tally_integer_gops(tally, entry->seconds),
        .peak_gflops = NAN,
        .peak_flop_per_cycle = NAN,
        .clock_ghz = NAN,
        .peak_integer_gops = NAN,
        .peak_percent = NAN,
        .has_integer_work = has_integer_work,
        .peak_threads = gflops_entry_peak_threads(entry, machine),
        .counted = tally->known,
        .source = source,
        .flop = gflops_tally_flop(tally),
        .integer_ops = gflops_tally_integer_ops(tally),
    };
    derive_traffic(&metrics, entry);
    hold_against_peak(&metrics, entry, machine);

    double limit = metrics.peak_disturbed ? IMPOSSIBLE_PERCENT_DISTURBED : IMPOSSIBLE_PERCENT;
    if (isnan(metrics.peak_percent) || may_be_on_tiles(&metrics, machine))
        metrics.impossible = gflops_metrics_main_work(&metrics).rate >
                             IMPOSSIBLE_GFLOPS_PER_THREAD * metrics.peak_threads;
    else
        metrics.impossible = metrics.peak_percent > limit;
    return metrics;
}

gflops_metrics gflops_metrics_derive(const gflops_entry *entry, const gflops_machine *machine)
{
    return derive(entry, machine, gflops_entry_has_integer_work(entry));
}

gflops_metrics gflops_metrics_derive_in(const gflops_profile *profile, const gflops_entry *entry)
{
    return derive(entry, &profile->machine,
                  gflops_entry_has_integer_work(entry) &&
                      gflops_profile_any_entry(profile, gflops_entry_has_integer_work));
}

gflops_main_work gflops_metrics_main_work(const gflops_metrics *metrics)
{
    if (!gflops_metrics_are_integer(metrics))
        return (gflops_main_work){(double)metrics->flop, metrics->gflops, metrics->peak_gflops,
                                  metrics->flop_per_byte};
    double ops = (double)metrics->integer_ops;
    return (gflops_main_work){ops, metrics->integer_gops, metrics->peak_integer_gops,
                              metrics->bytes > 0 ? ops / (double)metrics->bytes : NAN};
}

gflops_balance gflops_balance_derive(const gflops_entry *entry)
{
    gflops_balance balance = {.most_over_mean = NAN};
    gflops_wide sum = 0, (*count_of)(const gflops_tally *) = gflops_entry_has_integer_work(entry)
                                                                 ? gflops_tally_arithmetic
                                                                 : gflops_tally_flop;
    for (size_t i = 0; i < entry->share_count; i++) {
        gflops_wide flop = count_of(&entry->shares[i].tally);
        if (flop == 0)
            continue;
        if (balance.threads++ == 0 || flop < balance.least)
            balance.least = flop;
        if (flop > balance.most)
            balance.most = flop;
        sum += flop;
    }
    if (sum > 0)
        balance.most_over_mean = (double)balance.most * (double)balance.threads / (double)sum;
    return balance;
}

gflops_unit_list gflops_unit_list_of(unsigned units)
{
    gflops_unit_list list = {""};
    int length = 0;
    for (gflops_unit unit = 0; unit < GFLOPS_UNIT_COUNT; unit++)
        if (units & (1U << unit))
            length += snprintf(list.text + length, sizeof list.text - length, "%s%s",
                               length > 0 ? ", " : "", gflops_unit_name(unit));
    return list;
}
