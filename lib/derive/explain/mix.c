#include "lib/derive/explain/mix.h"

#include "lib/derive/traffic.h"

#include <math.h>
#include <string.h>

static double metric(const gflops_tally *traced, gflops_block_metric which)
{
    return (double)gflops_lanes_metric(&traced->lanes, which);
}

double gflops_mix_lanes(gflops_precision precision, gflops_width width)
{
    static const unsigned width_bits[GFLOPS_WIDTH_COUNT] = {
#define X(name, bits, ...) bits,
        GFLOPS_WIDTHS(X, )
#undef X
    };
    unsigned bits = precision == GFLOPS_PRECISION_f64   ? 64
                    : precision == GFLOPS_PRECISION_f32 ? 32
                                                        : 16;
    return width_bits[width] > bits ? width_bits[width] / bits : 1;
}

/* In 32 bits of the instruction that the peak has. Others take longer, and the bounds stay bounds.
 */
static double integer_products(gflops_precision precision, const gflops_machine *machine)
{
    gflops_roof roof;
    if (precision != GFLOPS_PRECISION_int8)
        return 2;
    return gflops_machine_roof(machine, (gflops_peak_need){precision, 1}, &roof) &&
                   strcmp(roof.peak.kernel, "mmla") == 0
               ? 8
               : 4;
}

static void add_lanes(gflops_mix *mix, gflops_kind kind, double lanes,
                      const gflops_machine *machine)
{
    const gflops_counter_row *counter = &gflops_counters[gflops_kind_counter(kind)];
    gflops_width width = gflops_kind_width(kind);
    bool is_idle = gflops_kind_is_idle(kind);
    if (counter->integer_ops && width < GFLOPS_WIDTH_tile) {
        double count = lanes / gflops_mix_lanes(GFLOPS_PRECISION_f32, width) /
                       integer_products(counter->precision, machine);
        (is_idle ? mix->idle : mix->active)[GFLOPS_PRECISION_f32][width][GFLOPS_OP_fma] += count;
        mix->integer_instructions += is_idle ? 0 : count;
    } else if (counter->precision < GFLOPS_MIX_PRECISIONS && width < GFLOPS_WIDTH_tile)
        (is_idle ? mix->idle : mix->active)[counter->precision][width][counter->operation] +=
            lanes / gflops_mix_lanes(counter->precision, width);
    else if (!is_idle)
        mix->other_flop += lanes * gflops_kind_arithmetic(kind);
}

static void add_traffic(gflops_mix *mix, const gflops_tally *traced, const gflops_machine *machine)
{
    const gflops_entry part = {.sources[GFLOPS_SOURCE_TRACE] = *traced};
    gflops_traffic traffic = gflops_traffic_derive(&part, &(gflops_metrics){0}, machine);
    mix->traffic_known = traffic.known && !traffic.partial;
    mix->traffic[GFLOPS_LEVEL_L1] =
        fmax((double)traced->bytes, metric(traced, GFLOPS_METRIC_block_bytes));
    for (int level = GFLOPS_LEVEL_L2; level < GFLOPS_LEVEL_COUNT; level++) {
        const gflops_level_traffic *moved = &traffic.levels[level];
        (gflops_traffic_is_bound_only(moved) ? mix->guessed_traffic : mix->traffic)[level] =
            moved->bytes;
        mix->read_share[level] = moved->bytes > 0 ? moved->read / moved->bytes : 0;
    }
}

double gflops_subnormal_share(const gflops_tally *traced)
{
    double probed = metric(traced, GFLOPS_METRIC_probed_flop);
    return probed > 0 ? fmin(metric(traced, GFLOPS_METRIC_subnormal_flop) / probed, 1) : 0;
}

void gflops_mix_derive(gflops_mix *mix, const gflops_tally *traced, const gflops_executed *executed,
                       const gflops_machine *machine)
{
    memset(mix, 0, sizeof *mix);
    for (unsigned i = 0; i < traced->lanes.length; i++)
        if (gflops_kind_is_lanes(traced->lanes.items[i].kind))
            add_lanes(mix, traced->lanes.items[i].kind, (double)traced->lanes.items[i].count,
                      machine);
#define X(name) mix->name = metric(traced, GFLOPS_METRIC_##name);
    GFLOPS_CHAIN_METRICS(X)
    X(chain_runs)
    X(instructions)
    X(loads)
    X(stores)
#undef X
    mix->vector_loads = mix->loads;
    mix->vector_stores = mix->stores;
    mix->subnormal_share = gflops_subnormal_share(traced);
    add_traffic(mix, traced, machine);
    double bytes = metric(traced, GFLOPS_METRIC_block_bytes), accesses = mix->loads + mix->stores;

    if (executed) {
        mix->is_decoded = true;
#define X(name) mix->name = (double)executed->name;
        GFLOPS_EXECUTED_COUNTS(X)
#undef X
        mix->chain_add += mix->chain_add > 0 ? mix->ordered_additions : 0;
    }
    if (accesses == 0) {
        bytes = (double)traced->bytes;
        accesses = mix->loads + mix->stores;
    }
    mix->access_bytes = accesses > 0 ? bytes / accesses : 0;
}

static double flop_at(const gflops_mix *mix, gflops_width width)
{
    double flop = 0;
    for (int precision = 0; precision < GFLOPS_MIX_PRECISIONS; precision++)
        for (int operation = 0; operation < GFLOPS_OPERATION_COUNT; operation++)
            if (mix->active[precision][width][operation] > 0)
                flop += mix->active[precision][width][operation] *
                        gflops_mix_lanes(precision, width) *
                        gflops_counters[gflops_counter_of(operation, precision)].flop;
    return flop;
}

double gflops_mix_flop(const gflops_mix *mix)
{
    double flop = mix->other_flop;
    for (gflops_width width = 0; width < GFLOPS_WIDTH_tile; width++)
        flop += flop_at(mix, width);
    return flop;
}

bool gflops_mix_is_integer(const gflops_mix *mix)
{
    double all = 0;
    for (int precision = 0; precision < GFLOPS_MIX_PRECISIONS; precision++)
        for (gflops_width width = 0; width < GFLOPS_WIDTH_tile; width++)
            for (int operation = 0; operation < GFLOPS_OPERATION_COUNT; operation++)
                all += mix->active[precision][width][operation];
    return mix->integer_instructions > all / 2;
}

gflops_width gflops_mix_width(const gflops_mix *mix)
{
    gflops_width found = GFLOPS_WIDTH_COUNT;
    double most = 0;
    for (gflops_width width = 0; width < GFLOPS_WIDTH_tile; width++) {
        double flop = flop_at(mix, width);
        found = flop > most ? width : found;
        most = fmax(most, flop);
    }
    return found;
}

double gflops_mix_trip_count(const gflops_mix *mix)
{
    return mix->entries > 0 && mix->iterations > 0 ? mix->iterations / mix->entries : NAN;
}
