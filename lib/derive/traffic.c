#include "lib/derive/traffic.h"

#include <math.h>

#define FULL_COVERAGE 0.95
/* What the method may be off by with any number of samples, as a share of the estimate. The models
 * of the inner caches have few lines. */
#define METHOD_ERROR 0.1
#define INNER_METHOD_ERROR 0.3
#define SCALING_ERROR 0.15
#define NEARNESS_ERROR 0.25
#define EXTRAPOLATION_ERROR 0.5
/* Of bytes that were not counted, where their own loop had none that were. */
#define BORROWING_ERROR 1.0
/* No level is this many times slower than L1. */
#define WIDEST_SPREAD 100
/* Only to tell whether the cost matters, for which any CPU's clock is near enough. */
#define CYCLES_PER_SECOND 3e9
#define SLOWED_SHARE 0.2

static double share_of(const gflops_lanes *block_metrics, gflops_block_metric metric, double whole)
{
    return fmin(1, (double)gflops_lanes_metric(block_metrics, metric) / whole);
}

double gflops_traffic_bytes_error(const gflops_tally *traced)
{
    if (traced->bytes == 0)
        return 0;
    double bytes = (double)traced->bytes;
    double estimated = share_of(&traced->lanes, GFLOPS_METRIC_estimated_bytes, bytes);
    double rough = share_of(&traced->lanes, GFLOPS_METRIC_extrapolated_bytes, bytes);
    return SCALING_ERROR * estimated + BORROWING_ERROR * fmin(estimated, rough) +
           (double)gflops_lanes_metric(&traced->lanes, GFLOPS_METRIC_omitted_bytes) / bytes;
}

/* What the level above has moved is what came to this one's cache. */
static gflops_level_traffic estimate(const gflops_lanes *block_metrics, gflops_level number,
                                     double above, double by_bytes)
{
    const gflops_level_metrics *of = &gflops_metrics_behind[number - GFLOPS_LEVEL_L2];
    gflops_level_traffic level = {.read = (double)gflops_lanes_metric(block_metrics, of->read),
                                  .written =
                                      (double)gflops_lanes_metric(block_metrics, of->written)};
    level.bytes = level.read + level.written;
    double guessed = (double)gflops_lanes_metric(block_metrics, of->guessed);
    if (level.bytes == 0)
        return (gflops_level_traffic){.error = NAN, .at_most = guessed};

    double simulated = (double)gflops_lanes_metric(block_metrics, GFLOPS_METRIC_simulated_bytes);
    double by_method =
        (number == GFLOPS_LEVEL_DRAM ? METHOD_ERROR : INNER_METHOD_ERROR) +
        EXTRAPOLATION_ERROR * share_of(block_metrics, GFLOPS_METRIC_extrapolated_bytes, simulated);
    double by_scaling =
        SCALING_ERROR * share_of(block_metrics, GFLOPS_METRIC_scaled_bytes, simulated);
    /* Two standard deviations. Stores that bypass the caches are counted, and have no samples. */
    double sampled = (double)gflops_lanes_metric(block_metrics, of->samples);
    double by_chance = sampled > 0 ? 2 / sqrt(sampled) : 0;
    /* Where only some lines miss, the data is near the cache's size, and a little decides much. */
    double by_nearness = NEARNESS_ERROR * sqrt(fmax(above / level.bytes - 1, 0));
    /* hypot's last digit differs between CPU families. */
    double by_guesses = guessed / level.bytes;
    level.error = sqrt(by_method * by_method + by_scaling * by_scaling + by_chance * by_chance +
                       by_nearness * by_nearness + by_guesses * by_guesses + by_bytes * by_bytes);
    level.at_most = level.bytes * (1 + level.error);
    return level;
}

static gflops_level find_binding(const gflops_level_traffic levels[GFLOPS_LEVEL_COUNT])
{
    gflops_level binding = GFLOPS_LEVEL_COUNT;
    double longest = 0;
    for (gflops_level level = 0; level < GFLOPS_LEVEL_COUNT; level++) {
        double time = levels[level].bytes / levels[level].roof_gbytes_per_second;
        if (isnan(time) && levels[level].bytes * WIDEST_SPREAD > levels[GFLOPS_LEVEL_L1].bytes)
            return GFLOPS_LEVEL_COUNT;
        if (time > longest) {
            longest = time;
            binding = level;
        }
    }
    return binding < GFLOPS_LEVEL_COUNT && gflops_traffic_is_bound_only(&levels[binding])
               ? GFLOPS_LEVEL_COUNT
               : binding;
}

gflops_traffic gflops_traffic_derive(const gflops_entry *entry, const gflops_metrics *metrics,
                                     const gflops_machine *machine)
{
    const gflops_tally *traced = &entry->sources[GFLOPS_SOURCE_TRACE];
    const gflops_lanes *block_metrics = &traced->lanes;
    double simulated = (double)gflops_lanes_metric(block_metrics, GFLOPS_METRIC_simulated_bytes);
    if (!traced->known || simulated == 0)
        return (gflops_traffic){.binding = GFLOPS_LEVEL_COUNT};

    double others = (double)gflops_lanes_metric(block_metrics, GFLOPS_METRIC_unsimulated_bytes);
    double bytes = fmax((double)traced->bytes, simulated + others);
    double error = gflops_traffic_bytes_error(traced);
    gflops_traffic traffic = {
        .known = true,
        .levels[GFLOPS_LEVEL_L1] = {.read = NAN,
                                    .written = NAN,
                                    .bytes = bytes,
                                    .error = error,
                                    .at_most = bytes * (1 + error)},
        .coverage = simulated / bytes,
        .partial = simulated < FULL_COVERAGE * bytes,
    };
    for (gflops_level number = GFLOPS_LEVEL_L2; number < GFLOPS_LEVEL_COUNT; number++)
        traffic.levels[number] =
            estimate(block_metrics, number,
                     number > GFLOPS_LEVEL_L2 ? traffic.levels[number - 1].bytes : 0, error);
    bool timed = !isnan(metrics->gbytes_per_second);
    for (gflops_level number = 0; number < GFLOPS_LEVEL_COUNT; number++) {
        gflops_level_traffic *level = &traffic.levels[number];
        gflops_memory_roof roof;
        level->gbytes_per_second = timed ? level->bytes / entry->seconds / 1e9 : NAN;
        level->flop_per_byte = level->bytes > 0 ? (double)metrics->flop / level->bytes : NAN;
        level->roof_gbytes_per_second = NAN;
        if (gflops_machine_memory_roof(machine, number, metrics->peak_threads ?: 1, &roof)) {
            gflops_bandwidth_set_clock(&roof.bandwidth, metrics->clock_ghz);
            level->roof_gbytes_per_second = roof.bandwidth.gbytes_per_second;
        }
    }
    traffic.binding = traffic.partial ? GFLOPS_LEVEL_COUNT : find_binding(traffic.levels);
    return traffic;
}

double gflops_traffic_roof_percent(const gflops_level_traffic *level)
{
    return 100 * level->gbytes_per_second / level->roof_gbytes_per_second;
}

static double less_simulator(double seconds, const gflops_tally *traced, double seconds_each)
{
    double ticks = (double)gflops_lanes_metric(&traced->lanes, GFLOPS_METRIC_simulator_cycles);
    return ticks * seconds_each < seconds ? seconds - ticks * seconds_each : seconds;
}

void gflops_traffic_discount(gflops_entry *entry, double tick_seconds)
{
    entry->seconds = less_simulator(entry->seconds, &entry->sources[GFLOPS_SOURCE_TRACE],
                                    tick_seconds / (entry->threads_at_once ?: 1));
    for (gflops_share *share = entry->shares; share && share < entry->shares + entry->share_count;
         share++)
        share->seconds = less_simulator(share->seconds, &share->tally, tick_seconds);
}

bool gflops_traffic_slowed(const gflops_entry *entry, bool sampled)
{
    const gflops_lanes *block_metrics = &entry->sources[GFLOPS_SOURCE_TRACE].lanes;
    double cycles = (double)gflops_lanes_metric(block_metrics, GFLOPS_METRIC_probe_cycles);
    if (!sampled)
        cycles += (double)gflops_lanes_metric(block_metrics, GFLOPS_METRIC_simulator_cycles);
    double threads = entry->threads_at_once ?: 1;
    return cycles / CYCLES_PER_SECOND > SLOWED_SHARE * entry->seconds * threads;
}
