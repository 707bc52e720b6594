/* The bounds of a loop are the least that it can take, and a promise must be what it will take. So
 * the prediction differs from them in three ways. The resources overlap only in part. DRAM gives
 * less than its roof. And a loop that is slower or faster than that now is taken to be so after the
 * cure too. The constants were fitted to cures applied to real programs: see docs/performance.md.
 */
#include "lib/derive/advice/predict.h"

#include "lib/base/array.h"

#include <math.h>

/* The roof is that of one perfect stream. Loops reach it in the caches, but not in DRAM. */
#define SHARE_OF_DRAM_ROOF 0.5
/* Two times combine as a p-norm: with 1 they would add up, and with infinity overlap wholly. */
#define CORE_OVERLAP 4     /* of the parts of a core */
#define MEMORY_OVERLAP 1.5 /* of the core with the traffic beyond L1 */
/* With a busy sibling thread, a core does half as much in a cycle. */
#define MOST_SLOWDOWN 2
/* What ordinary code takes over the estimate on a core of its own. */
#define USUAL_EXCESS 1.1
#define CHAIN_TOLERANCE 1.25

/* A vector loop's set-up and remainder cost as much as so many of the old iterations. */
#define REMAINDER_ITERATIONS 3
/* To load or store one element of a vector: its index, the access, and the insertion. */
#define INSTRUCTIONS_PER_ELEMENT 2.5
/* Of the pairs of a multiplication and an addition, those in which one feeds the other. */
#define FUSED_SHARE 0.75
/* Beyond this many times what ran, a loop's other code is mostly copies and handlers of errors. */
#define MOST_PATHS 1.5
#define CACHE_LINE_BYTES 64

#define EACH_ROW(precision, width)                                               \
    for (int(precision) = 0; (precision) < GFLOPS_MIX_PRECISIONS; (precision)++) \
        for (gflops_width(width) = 0; (width) < GFLOPS_WIDTH_tile; (width)++)

static double sum_of(const double row[GFLOPS_OPERATION_COUNT])
{
    double sum = 0;
    for (int operation = 0; operation < GFLOPS_OPERATION_COUNT; operation++)
        sum += row[operation];
    return sum;
}

double gflops_mix_instructions_of(const gflops_mix *mix, gflops_operation operation)
{
    double count = 0;
    EACH_ROW (precision, width)
        count += mix->active[precision][width][operation];
    return count;
}

double gflops_mix_instructions_at(const gflops_mix *mix, gflops_width width)
{
    double count = 0;
    for (int precision = 0; precision < GFLOPS_MIX_PRECISIONS; precision++)
        count += sum_of(mix->active[precision][width]);
    return count;
}

static double arithmetic_of(const gflops_mix *mix)
{
    double count = 0;
    EACH_ROW (precision, width)
        count += sum_of(mix->active[precision][width]);
    return count;
}

static double pairs_in(const double row[GFLOPS_OPERATION_COUNT])
{
    return fmin(row[GFLOPS_OP_mul], row[GFLOPS_OP_add] + row[GFLOPS_OP_sub]);
}

double gflops_mix_fusable(const gflops_mix *mix)
{
    double pairs = 0;
    EACH_ROW (precision, width)
        pairs += precision == GFLOPS_PRECISION_f80 ? 0 : pairs_in(mix->active[precision][width]);
    return pairs;
}

double gflops_mix_lanes_at(const gflops_mix *mix, gflops_width width)
{
    double counts[GFLOPS_MIX_PRECISIONS] = {0};
    EACH_ROW (precision, each)
        counts[precision] += sum_of(mix->active[precision][each]);
    bool is_single = counts[GFLOPS_PRECISION_f32] > counts[GFLOPS_PRECISION_f64];
    return gflops_mix_lanes(is_single ? GFLOPS_PRECISION_f32 : GFLOPS_PRECISION_f64, width);
}

double gflops_mix_irregular_accesses(const gflops_mix *mix)
{
    return mix->strided_loads + mix->strided_stores + mix->indirect_loads + mix->indirect_stores;
}

double gflops_mix_moving_accesses(const gflops_mix *mix)
{
    return gflops_mix_irregular_accesses(mix) + mix->sequential_loads + mix->sequential_stores;
}

static void scale_chain(gflops_mix *mix, double factor)
{
#define X(name) mix->name *= factor;
    GFLOPS_CHAIN_METRICS(X)
#undef X
    mix->chain_runs *= factor;
    mix->dependency_cycles *= factor;
}

/* Without optimization every variable is loaded for each use, and every address computed anew. What
 * stays is the arithmetic, the accesses that move, and each branch with its comparison and counter.
 * Where the accesses or the work are not known, it is this share. */
#define OPTIMIZED_SHARE 0.25
#define INSTRUCTIONS_PER_BRANCH 3

void gflops_mix_optimize(gflops_mix *mix)
{
    double arithmetic = arithmetic_of(mix), kept = OPTIMIZED_SHARE;
    double loads = mix->sequential_loads + mix->strided_loads + mix->indirect_loads;
    double stores = gflops_mix_moving_accesses(mix) - loads;
    bool is_known = arithmetic > 0 && loads + stores > 0;
    if (is_known)
        kept = fmin((arithmetic + loads + stores + INSTRUCTIONS_PER_BRANCH * mix->branches) /
                        mix->instructions,
                    1);
    mix->loads = mix->vector_loads = is_known ? loads : kept * mix->loads;
    mix->stores = mix->vector_stores = is_known ? stores : kept * mix->stores;
    mix->instructions *= kept;
    mix->dependency_cycles *= is_known ? 0 : kept;
    mix->taken_branches =
        fmin(mix->taken_branches, is_known ? mix->branches : kept * mix->branches);
    mix->vector_instructions = fmin(mix->vector_instructions, arithmetic);
    mix->chain_store = mix->chain_other = 0;
}

/* Returns the share of the instructions that is left. */
static double widen_arithmetic(gflops_mix *mix, gflops_width to, double remainder)
{
    double before = arithmetic_of(mix);
    EACH_ROW (precision, width) {
        double part = gflops_mix_lanes(precision, width) / gflops_mix_lanes(precision, to);
        for (int operation = 0; width < to && operation < GFLOPS_OPERATION_COUNT; operation++) {
            double *count = &mix->active[precision][width][operation];
            mix->active[precision][to][operation] += *count * fmin(part + remainder, 1);
            *count = 0;
        }
    }
    return before > 0 ? arithmetic_of(mix) / before : 1;
}

static bool needs_divider(gflops_operation operation)
{
    return operation == GFLOPS_OP_div || operation == GFLOPS_OP_sqrt;
}

/* The lanes of a vector take different ways, so all are run. Those that the scalar loop skipped are
 * taken to be like those that it ran, but for their divisions. */
static void run_all_paths(gflops_mix *mix)
{
    double more = fmin(fmax(mix->unbranched_instructions / mix->instructions, 1), MOST_PATHS);
    double divisions = gflops_mix_instructions_of(mix, GFLOPS_OP_div) +
                       gflops_mix_instructions_of(mix, GFLOPS_OP_sqrt);
    EACH_ROW (precision, width)
        for (int operation = 0; operation < GFLOPS_OPERATION_COUNT; operation++)
            mix->active[precision][width][operation] *= needs_divider(operation) ? 1 : more;
    bool is_single = gflops_mix_lanes_at(mix, GFLOPS_WIDTH_v128) > 2;
    mix->active[is_single ? GFLOPS_PRECISION_f32 : GFLOPS_PRECISION_f64][GFLOPS_WIDTH_scalar]
               [GFLOPS_OP_div] += fmax(mix->unbranched_divisions - divisions, 0);
    double *counts[] = {&mix->instructions,  &mix->vector_instructions, &mix->sequential_loads,
                        &mix->strided_loads, &mix->indirect_loads,      &mix->dependency_cycles};
    mix->loads += (more - 1) * (mix->sequential_loads + mix->strided_loads + mix->indirect_loads);
    for (size_t i = 0; i < LENGTH(counts); i++)
        *counts[i] *= more;
}

void gflops_mix_vectorize(gflops_mix *mix, gflops_width width)
{
    if (mix->inner_branches > 0 && mix->instructions > 0)
        run_all_paths(mix);
    double trips = gflops_mix_trip_count(mix);
    double kept = widen_arithmetic(mix, width, trips > 0 ? REMAINDER_ITERATIONS / trips : 0);

    /* Few arrays are aligned to whole vectors, and an access across two lines counts twice. That
     * does not happen to constants and to the stack. */
    double bytes = sizeof(double) * gflops_mix_lanes(GFLOPS_PRECISION_f64, width);
    double fixed = fmin(fmax(kept, mix->access_bytes / bytes), 1);
    double moving =
        fmin(fixed * (CACHE_LINE_BYTES + bytes) / (CACHE_LINE_BYTES + mix->access_bytes), 1);
    double loads = mix->strided_loads + mix->indirect_loads;
    double stores = mix->strided_stores + mix->indirect_stores;
    if (!mix->is_decoded)
        fixed = moving;
    mix->loads =
        fixed * fmax(mix->loads - loads, 0) + (moving - fixed) * mix->sequential_loads + loads;
    mix->stores =
        fixed * fmax(mix->stores - stores, 0) + (moving - fixed) * mix->sequential_stores + stores;
    mix->vector_loads = mix->loads;
    mix->vector_stores = mix->stores;
    mix->access_bytes = bytes;

    double by_element = INSTRUCTIONS_PER_ELEMENT * (loads + stores);
    mix->instructions = kept * mix->instructions + by_element;
    mix->vector_instructions = kept * mix->vector_instructions + by_element;
    mix->branches = kept * (mix->branches - fmin(mix->inner_branches, mix->branches));
    mix->taken_branches = kept * mix->iterations;
    mix->inner_branches = mix->mispredictions = mix->resolution_cycles = 0;
    double unordered = mix->chain_add - mix->ordered_additions;
    scale_chain(mix,
                mix->ordered_additions > 0 && unordered > 0 ? unordered / mix->chain_add : kept);
    mix->ordered_additions = 0;
}

void gflops_mix_fuse(gflops_mix *mix)
{
    EACH_ROW (precision, width) {
        double *row = mix->active[precision][width];
        double pairs = precision == GFLOPS_PRECISION_f80 ? 0 : FUSED_SHARE * pairs_in(row);
        row[GFLOPS_OP_add] += row[GFLOPS_OP_sub] - pairs;
        row[GFLOPS_OP_sub] = 0;
        row[GFLOPS_OP_mul] -= pairs;
        row[GFLOPS_OP_fma] += pairs;
        mix->instructions = fmax(mix->instructions - pairs, 0);
        mix->vector_instructions = fmax(mix->vector_instructions - pairs, 0);
    }
}

void gflops_mix_hoist_divisions(gflops_mix *mix)
{
    double share =
        fmin(mix->invariant_divisions / gflops_mix_instructions_of(mix, GFLOPS_OP_div), 1);
    EACH_ROW (precision, width) {
        double *row = mix->active[precision][width];
        row[GFLOPS_OP_mul] += share * row[GFLOPS_OP_div];
        row[GFLOPS_OP_div] *= 1 - share;
    }
}

bool gflops_mix_waits_for_sum(const gflops_mix *mix)
{
    double cycles = GFLOPS_ADD_CYCLES * mix->chain_add + GFLOPS_FMA_CYCLES * mix->chain_fma;
    return mix->dependency_cycles <=
           CHAIN_TOLERANCE * fmax(cycles, GFLOPS_FMA_CYCLES * mix->iterations);
}

void gflops_mix_split_sum(gflops_mix *mix, double count)
{
    double trips = gflops_mix_trip_count(mix);
    double other_chain = gflops_mix_waits_for_sum(mix) ? 0 : mix->dependency_cycles;
    scale_chain(mix, fmin(1 / count + (trips > 0 ? count / trips : 0), 1));
    mix->dependency_cycles = fmax(mix->dependency_cycles, other_chain);
    /* The loop over the remainder has an exit of its own. */
    mix->mispredicted_exits *= 2;
}

void gflops_mix_interchange(gflops_mix *mix)
{
    /* Where a sum is stored each time, arrays may overlap, and so the operand is loaded anew. */
    mix->loads += mix->recurrences;
    mix->vector_loads += mix->recurrences;
    mix->stores += mix->reductions;
    mix->vector_stores += mix->reductions;
    mix->instructions += mix->reductions;
    mix->sequential_loads = mix->loads;
    mix->sequential_stores = mix->stores;
    mix->strided_loads = mix->strided_stores = mix->reductions = mix->entries = 0;
    scale_chain(mix, 0);
    for (int level = GFLOPS_LEVEL_L2; level < GFLOPS_LEVEL_COUNT; level++)
        mix->traffic[level] = fmin(mix->traffic[level], mix->traffic[GFLOPS_LEVEL_L1] / 2);
    mix->conflict_loads = mix->conflict_stores = 0;
    mix->irregular_l2_lines = mix->irregular_l3_lines = mix->irregular_dram_lines = 0;
}

/* Six rows by two vectors, as BLAS libraries have it for 16 registers. */
#define TILE_LOADS_PER_FMA (8.0 / 12)
/* The traffic that is left with blocks of some dozens of rows. */
#define BLOCKED_TRAFFIC (1.0 / 32)

void gflops_mix_tile(gflops_mix *mix)
{
    double arithmetic = arithmetic_of(mix);
    mix->loads = mix->vector_loads = TILE_LOADS_PER_FMA * arithmetic;
    mix->stores = mix->vector_stores = 0;
    mix->instructions = arithmetic + mix->loads;
    mix->vector_instructions = arithmetic;
    mix->branches = mix->taken_branches = mix->mispredicted_exits = 0;
    scale_chain(mix, 0);
    for (int level = GFLOPS_LEVEL_L2; level < GFLOPS_LEVEL_COUNT; level++)
        mix->traffic[level] *= BLOCKED_TRAFFIC;
}

/* Of the simulated hits in L3, those that miss once the data would fill it: others share it. */
#define DOUBTFUL_HITS 0.25
#define SAFE_SHARE_OF_CACHE 0.25
#define MOST_FILLED 1.25
#define TRACER_BYTES 10e6 /* of the resident memory */

/* How many times the program's data would fill the last cache. */
static double cache_fill(const gflops_profile *profile)
{
    double largest = 0, resident = (double)profile->whole.resident_bytes;
    for (size_t i = 0; i < profile->machine.cache_count; i++)
        largest = fmax(largest, (double)profile->machine.caches[i].bytes);
    return largest > 0 && resident > 0 ? (resident - TRACER_BYTES) / largest : INFINITY;
}

/* For a loop that no burst saw: between missing as the whole program does, and always. */
static void borrow_traffic(gflops_mix *mix, const gflops_profile *profile)
{
    const gflops_tally *traced = &profile->total.sources[GFLOPS_SOURCE_TRACE];
    double seen = (double)gflops_lanes_metric(&traced->lanes, GFLOPS_METRIC_simulated_bytes);
    gflops_mix whole;
    gflops_mix_derive(&whole, traced, NULL, &profile->machine);
    for (int level = GFLOPS_LEVEL_L2; seen > 0 && level < GFLOPS_LEVEL_COUNT; level++) {
        double missed = (whole.traffic[level] + whole.guessed_traffic[level]) / seen;
        mix->traffic[level] = sqrt(missed) * mix->traffic[GFLOPS_LEVEL_L1];
        mix->read_share[level] = whole.read_share[level];
    }
}

void gflops_loop_expect_traffic(gflops_loop_explanation *loop, const gflops_profile *profile)
{
    gflops_mix *mix = &loop->mix;
    double fill = cache_fill(profile);
    double overflow = fmax(fmin(fill, 1) - SAFE_SHARE_OF_CACHE, 0) / (1 - SAFE_SHARE_OF_CACHE);
    for (int level = GFLOPS_LEVEL_L2; level < GFLOPS_LEVEL_COUNT; level++)
        mix->traffic[level] += loop->traffic_is_guessed ? 0 : mix->guessed_traffic[level];
    if (!mix->traffic_known && mix->traffic[GFLOPS_LEVEL_L2] == 0)
        borrow_traffic(mix, profile);
    double *l3 = &mix->traffic[GFLOPS_LEVEL_L3], *dram = &mix->traffic[GFLOPS_LEVEL_DRAM];
    /* Short bursts take for misses what a full cache would have held. */
    *dram *= overflow;
    /* If far more is resident, a loop that hits uses a part of it, of a size that is not known. */
    double missed = fill < MOST_FILLED ? DOUBTFUL_HITS * overflow * (*l3 - *dram) : 0;
    if (missed > 0) {
        *dram += missed;
        mix->read_share[GFLOPS_LEVEL_DRAM] = mix->read_share[GFLOPS_LEVEL_L3];
    }
}

/* A bound that is longer than the time taken held only in part, and will again. */
static double held(double bound, double now, double taken)
{
    return now > taken ? bound * taken / now : bound;
}

/* A loop as it is, with its bounds. Times are in nanoseconds. */
typedef struct baseline {
    gflops_bounds bounds;
    double taken;
} baseline;

static double level_time(const baseline *now, const gflops_bounds *bounds, gflops_level level)
{
    double share = level == GFLOPS_LEVEL_DRAM ? SHARE_OF_DRAM_ROOF : 1;
    return held(bounds->memory[level] / share, now->bounds.memory[level] / share, now->taken);
}

static double overlap(double a, double b, double p)
{
    return pow(pow(a, p) + pow(b, p), 1 / p);
}

/* With all that a core shares so many times slower. That does little to a chain, or to the divider.
 */
static double estimate(const baseline *now, const gflops_bounds *bounds, double slowdown)
{
    double waits = fmax(held(bounds->divider, now->bounds.divider, now->taken),
                        fmax(held(bounds->chain, now->bounds.chain, now->taken),
                             held(bounds->dependencies, now->bounds.dependencies, now->taken)));
    double units = fmax(fmax(bounds->mix, bounds->instructions), bounds->gathers);
    double core = overlap(overlap(units, bounds->memory[GFLOPS_LEVEL_L1], CORE_OVERLAP),
                          fmin(USUAL_EXCESS / slowdown, 1) * waits, CORE_OVERLAP) +
                  bounds->subnormal + bounds->branches + bounds->exits;
    double memory = held(bounds->misses, now->bounds.misses, now->taken);
    for (gflops_level level = GFLOPS_LEVEL_L2; level < GFLOPS_LEVEL_COUNT; level++)
        memory = fmax(memory, level_time(now, bounds, level));
    return slowdown * overlap(core, memory, MEMORY_OVERLAP);
}

static baseline baseline_of(const gflops_loop_explanation *loop)
{
    return (baseline){gflops_mix_bounds(&loop->mix, &loop->resources), loop->seconds * 1e9};
}

double gflops_predict(const gflops_loop_explanation *loop, const gflops_mix *changed)
{
    baseline now = baseline_of(loop);
    gflops_bounds after = gflops_mix_bounds(changed, &loop->resources);
    /* Finds the slowdown that gives the time taken. What none accounts for stays. */
    double slowdown = 0;
    for (int bit = 1; bit <= 20; bit++) {
        double more = slowdown + ldexp(MOST_SLOWDOWN, -bit);
        slowdown = estimate(&now, &now.bounds, more) <= now.taken ? more : slowdown;
    }
    double saved = estimate(&now, &now.bounds, slowdown) - estimate(&now, &after, slowdown);
    /* Wider accesses get no more from DRAM. A shorter chain may: more misses are under way. */
    bool is_wider = changed->access_bytes > loop->mix.access_bytes;
    double least = is_wider ? level_time(&now, &after, GFLOPS_LEVEL_DRAM) : 0;
    return fmax(now.taken - saved, least) / 1e9;
}

double gflops_predict_anew(const gflops_loop_explanation *loop, const gflops_mix *changed)
{
    baseline now = baseline_of(loop);
    double slowdown = USUAL_EXCESS * fmax(loop->resources.sharing, 1);
    gflops_bounds after = gflops_mix_bounds(changed, &loop->resources);
    return estimate(&now, &after, slowdown) / 1e9;
}
