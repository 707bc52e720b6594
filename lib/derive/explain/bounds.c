#include "lib/derive/explain/bounds.h"

#include "lib/base/array.h"

#include <math.h>

/* A core looks some hundreds of instructions ahead, which is past the end of such a loop. */
#define SHORT_CHAIN_LINKS 32

/* What is not measured, as the better of today's x86-64 cores have it. */
#define MISPREDICTION_CYCLES 15
#define INTEGER_DIVISION_CYCLES 6
#define INTEGER_LOADS_PER_CYCLE 4
#define INTEGER_STORES_PER_CYCLE 2
#define L2_CYCLES 14
#define L3_CYCLES 50
#define DRAM_NANOSECONDS 90
#define WINDOW_INSTRUCTIONS 400
#define MOST_MISSES_AT_ONCE 16
#define USUAL_CLOCK_GHZ 3

/* One core's nanoseconds, as the instructions are added up. */
typedef struct bound_sums {
    const gflops_machine *machine;
    gflops_bounds bounds;
    double multipliers, adders, all_units, x87, instructions;
} bound_sums;

static double timing(const gflops_timings *timings, gflops_timing_id scalar, gflops_width width)
{
    return timings->nanoseconds[gflops_timing_at(scalar, width)];
}

gflops_width gflops_bounds_widest(const gflops_timings *timings)
{
    gflops_width width = GFLOPS_WIDTH_v512;
    while (width > GFLOPS_WIDTH_scalar && timing(timings, GFLOPS_TIMING_add_scalar, width) == 0)
        width--;
    return width;
}

double gflops_bounds_flop_time(const gflops_timings *timings, gflops_precision precision,
                               gflops_width width)
{
    double fused = timing(timings, GFLOPS_TIMING_fma_scalar, width) / 2;
    return (fused ?: timing(timings, GFLOPS_TIMING_mix_scalar, width)) /
           gflops_mix_lanes(precision, width);
}

/* Only for a division or a root. */
static gflops_timing_id divider_timing(const gflops_counter_row *counter)
{
    bool is_double = counter->precision == GFLOPS_PRECISION_f64;
    if (counter->operation == GFLOPS_OP_div)
        return is_double ? GFLOPS_TIMING_div64_scalar : GFLOPS_TIMING_div32_scalar;
    return is_double ? GFLOPS_TIMING_sqrt64_scalar : GFLOPS_TIMING_sqrt32_scalar;
}

static void add_instructions(bound_sums *sum, const gflops_counter_row *counter, gflops_width width,
                             double count)
{
    const gflops_timings *timings = &sum->machine->timings;
    gflops_timing_id own, subnormal = GFLOPS_TIMING_subnormal_mul;
    double *unit = &sum->bounds.divider;
    sum->instructions += count;
    sum->all_units += count * timing(timings, GFLOPS_TIMING_mix_scalar, width);
    switch (counter->operation) {
    case GFLOPS_OP_add:
    case GFLOPS_OP_sub:
        own = GFLOPS_TIMING_add_scalar, subnormal = GFLOPS_TIMING_subnormal_add,
        unit = &sum->adders;
        break;
    case GFLOPS_OP_mul:
        own = GFLOPS_TIMING_mul_scalar, unit = &sum->multipliers;
        break;
    case GFLOPS_OP_fma:
        own = GFLOPS_TIMING_fma_scalar, subnormal = GFLOPS_TIMING_subnormal_fma;
        unit = &sum->multipliers;
        break;
    case GFLOPS_OP_div:
    case GFLOPS_OP_sqrt:
        own = divider_timing(counter);
        break;
    default: /* Which unit compares or converts differs from CPU to CPU. */
        return;
    }
    *unit += count * timing(timings, own, width);
    sum->bounds.subnormal +=
        count * fmax(timings->nanoseconds[subnormal] - timings->nanoseconds[own], 0);
}

static void add_vector(bound_sums *sum, const gflops_counter_row *counter, gflops_width width,
                       double active, double idle)
{
    const gflops_timings *timings = &sum->machine->timings;
    gflops_width widest = gflops_bounds_widest(timings);
    double lanes = gflops_mix_lanes(counter->precision, width), flop = lanes * counter->flop;
    double at_peak = flop * gflops_bounds_flop_time(timings, counter->precision, widest);
    double at_width = flop * gflops_bounds_flop_time(timings, counter->precision, width);

    sum->bounds.peak += active * at_peak;
    sum->bounds.scalar += active * (width == GFLOPS_WIDTH_scalar ? at_width : at_peak);
    sum->bounds.width += active * at_width;
    sum->bounds.mask += (active + idle) * at_width;
    if (counter->operation == GFLOPS_OP_div || counter->operation == GFLOPS_OP_sqrt)
        sum->bounds.wide_divider += active * lanes / gflops_mix_lanes(counter->precision, widest) *
                                    timing(timings, divider_timing(counter), widest);
    /* A conversion's width is that of its wider side, which may not be its input. */
    if (counter->operation != GFLOPS_OP_cvt)
        add_instructions(sum, counter, width, active + idle);
}

/* x87 has no vectors and no FMA, and is held against a peak of its own. */
static void add_x87(bound_sums *sum, const gflops_counter_row *counter, double count)
{
    const gflops_timings *timings = &sum->machine->timings;
    gflops_roof roof;
    if (!gflops_machine_roof(sum->machine, (gflops_peak_need){GFLOPS_PRECISION_f80, 1}, &roof))
        sum->bounds.unmodelled_flop += count * counter->flop;
    else
        sum->x87 += count * counter->flop / roof.peak.gflops;
    if (counter->operation == GFLOPS_OP_div)
        sum->bounds.divider += count * timings->nanoseconds[GFLOPS_TIMING_x87_div];
    else if (counter->operation == GFLOPS_OP_sqrt)
        sum->bounds.divider += count * timings->nanoseconds[GFLOPS_TIMING_x87_sqrt];
}

static void add_arithmetic(bound_sums *sum, const gflops_mix *mix, gflops_precision precision,
                           gflops_width width)
{
    bool is_timed = (precision == GFLOPS_PRECISION_f16 || precision == GFLOPS_PRECISION_f32 ||
                     precision == GFLOPS_PRECISION_f64) &&
                    timing(&sum->machine->timings, GFLOPS_TIMING_add_scalar, width) > 0;
    for (int operation = 0; operation < GFLOPS_OPERATION_COUNT; operation++) {
        const gflops_counter_row *counter =
            &gflops_counters[gflops_counter_of(operation, precision)];
        double active = mix->active[precision][width][operation];
        double idle = mix->idle[precision][width][operation];
        if (active + idle == 0)
            continue;
        if (precision == GFLOPS_PRECISION_f80)
            add_x87(sum, counter, active);
        else if (is_timed)
            add_vector(sum, counter, width, active, idle);
        else
            sum->bounds.unmodelled_flop +=
                active * gflops_mix_lanes(precision, width) * counter->flop;
    }
}

static void add_chain(gflops_bounds *bounds, const gflops_mix *mix, const gflops_timings *timings)
{
    double links = 0;
#define X(name)         \
    links += mix->name; \
    bounds->chain += mix->name * timings->nanoseconds[GFLOPS_TIMING_##name];
    GFLOPS_CHAIN_METRICS(X)
#undef X
    bounds->chains_short = links < SHORT_CHAIN_LINKS * mix->chain_runs;
}

/* The accesses are taken to be of the widest kind that their mean size reaches. A CPU with SVE of
 * 512 bits has none of 256. */
static double access_time(const gflops_mix *mix, const gflops_timings *timings, double cycle)
{
    gflops_width width = gflops_bounds_widest(timings);
    while (width > GFLOPS_WIDTH_v64 &&
           (mix->access_bytes < sizeof(double) * gflops_mix_lanes(GFLOPS_PRECISION_f64, width) ||
            timing(timings, GFLOPS_TIMING_load_scalar, width) == 0))
        width--;
    if (width == GFLOPS_WIDTH_v64)
        width = GFLOPS_WIDTH_scalar;
    double vectors = fmax(mix->vector_loads * timing(timings, GFLOPS_TIMING_load_scalar, width),
                          mix->vector_stores * timing(timings, GFLOPS_TIMING_store_scalar, width));
    double all = fmax(mix->loads / INTEGER_LOADS_PER_CYCLE, mix->stores / INTEGER_STORES_PER_CYCLE);
    return mix->is_decoded ? fmax(vectors, all * cycle) : vectors;
}

/* A core has as many misses under way as its window of instructions holds, unless each needs the
 * result of the one before. */
static double miss_time(const gflops_mix *mix, double cycle)
{
    const double lines[] = {mix->irregular_l2_lines, mix->irregular_l3_lines,
                            mix->irregular_dram_lines};
    const double latencies[] = {L2_CYCLES * cycle, L3_CYCLES * cycle, DRAM_NANOSECONDS};
    double time = 0, nearer = 0;
    for (size_t level = 0; level < LENGTH(lines) && lines[level] > 0; level++) {
        double at_once = WINDOW_INSTRUCTIONS * lines[level] / fmax(mix->instructions, 1);
        at_once = fmin(fmax(at_once, 1), MOST_MISSES_AT_ONCE);
        double waits = fmax(lines[level] / at_once, fmin(lines[level], mix->chasing_loads));
        time += waits * (latencies[level] - nearer);
        nearer = latencies[level];
    }
    return time;
}

static void add_decoded(gflops_bounds *bounds, const gflops_mix *mix, const gflops_timings *timings,
                        double cycle)
{
    bounds->divider =
        fmax(bounds->divider, mix->integer_divisions * INTEGER_DIVISION_CYCLES * cycle);
    bounds->is_decoded = mix->is_decoded;
    bounds->dependencies = mix->dependency_cycles * cycle;
    /* A comparison and its branch are issued as one. */
    bounds->instructions =
        fmax((mix->instructions - mix->branches) * timings->nanoseconds[GFLOPS_TIMING_issue],
             mix->taken_branches * cycle);
    bounds->memory[GFLOPS_LEVEL_L1] = access_time(mix, timings, cycle);
    bounds->gathers = ((mix->gathered_elements - mix->scattered_elements) *
                           timings->nanoseconds[GFLOPS_TIMING_gather] +
                       mix->scattered_elements * timings->nanoseconds[GFLOPS_TIMING_scatter]) /
                      GFLOPS_TIMED_ELEMENTS;
    bounds->misses = miss_time(mix, cycle) +
                     mix->conflict_loads * timings->nanoseconds[GFLOPS_TIMING_conflict_load] +
                     mix->conflict_stores * timings->nanoseconds[GFLOPS_TIMING_conflict_store];
    bounds->branches =
        (mix->mispredictions * MISPREDICTION_CYCLES + mix->resolution_cycles) * cycle;
    bounds->exits = mix->mispredicted_exits * MISPREDICTION_CYCLES * cycle;
}

static void share_out(gflops_bounds *bounds, double speedup)
{
    double *times[] = {
        &bounds->peak,         &bounds->scalar,
        &bounds->width,        &bounds->mask,
        &bounds->mix,          &bounds->divider,
        &bounds->wide_divider, &bounds->chain,
        &bounds->dependencies, &bounds->instructions,
        &bounds->gathers,      &bounds->misses,
        &bounds->subnormal,    &bounds->branches,
        &bounds->exits,        &bounds->memory[GFLOPS_LEVEL_L1],
    };
    for (size_t i = 0; i < LENGTH(times); i++)
        *times[i] /= speedup;
}

static void add_traffic(gflops_bounds *bounds, const gflops_mix *mix,
                        const gflops_resources *resources)
{
    bounds->traffic_known = mix->traffic_known;
    bounds->roofs_known = true;
    for (int level = GFLOPS_LEVEL_L2; level < GFLOPS_LEVEL_COUNT; level++) {
        /* A roof has the bytes of both directions, and reads alone may get only half of it. */
        double reading = resources->read_share[level] > 0
                             ? mix->read_share[level] / resources->read_share[level]
                             : 0;
        if (!isnan(resources->gbytes_per_second[level]))
            bounds->memory[level] =
                fmax(reading, 1) * mix->traffic[level] / resources->gbytes_per_second[level];
        else if (mix->traffic[level] > 0)
            bounds->roofs_known = false;
    }
}

gflops_bounds gflops_mix_bounds(const gflops_mix *mix, const gflops_resources *resources)
{
    const gflops_machine *machine = resources->machine;
    const gflops_timings *timings = &machine->timings;
    bound_sums sum = {.machine = machine, .bounds.unmodelled_flop = mix->other_flop};
    for (int precision = 0; precision < GFLOPS_MIX_PRECISIONS; precision++)
        for (gflops_width width = 0; width < GFLOPS_WIDTH_tile; width++)
            add_arithmetic(&sum, mix, precision, width);

    gflops_bounds bounds = sum.bounds;
    bounds.peak += sum.x87;
    bounds.scalar += sum.x87;
    bounds.width += sum.x87;
    bounds.mask += sum.x87;
    bounds.mix = fmax(fmax(sum.multipliers, sum.adders), sum.all_units) + sum.x87;
    bounds.subnormal *= mix->subnormal_share;
    add_chain(&bounds, mix, timings);
    add_decoded(
        &bounds, mix, timings,
        1 / (machine->highest_clock_ghz > 0 ? machine->highest_clock_ghz : USUAL_CLOCK_GHZ));
    /* Shuffles, blends and the like take turns with the arithmetic. */
    double others = mix->vector_instructions - sum.instructions;
    if (others > 0)
        bounds.instructions =
            fmax(bounds.instructions,
                 sum.all_units + others * timings->nanoseconds[GFLOPS_TIMING_mix_scalar]);
    share_out(&bounds, resources->speedup);
    add_traffic(&bounds, mix, resources);
    return bounds;
}

gflops_bounds gflops_bounds_derive(const gflops_tally *traced, const gflops_resources *resources)
{
    gflops_mix mix;
    gflops_mix_derive(&mix, traced, NULL, resources->machine);
    return gflops_mix_bounds(&mix, resources);
}

double gflops_bounds_time(const gflops_bounds *bounds)
{
    const double core[] = {
        bounds->mix,          bounds->divider, bounds->chain,  bounds->dependencies,
        bounds->instructions, bounds->gathers, bounds->misses, bounds->memory[GFLOPS_LEVEL_L1]};
    double longest = 0;
    for (size_t i = 0; i < LENGTH(core); i++)
        longest = fmax(longest, core[i]);
    longest += bounds->subnormal + bounds->branches + bounds->exits;
    for (int level = GFLOPS_LEVEL_L2; level < GFLOPS_LEVEL_COUNT; level++)
        longest = fmax(longest, bounds->memory[level]);
    return longest;
}
