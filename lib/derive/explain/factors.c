/* Turns the lower bounds of bounds.h into factors of the peak.
 *
 * Bounds do not add up, because resources work in parallel: the slowest sets the time and hides the
 * others. So the code starts from the time at the peak and takes the bounds in a fixed order.
 * Each bound's factor is the slowdown that it adds to those before it. A bound that is
 * clearly the slowest also takes over the losses that it hides, since removing those would gain
 * nothing. */
#include "lib/derive/explain/factors.h"

#include <math.h>

/* A bound is clearly the slowest when it is this many times all those before it. */
#define CLEARLY 1.25
#define BARELY 1.05
/* A bound that is longer than the time taken did not hold in full: short chains overlap, and a
 * cache may be larger than its model. Past this ratio it is taken not to hold at all. */
#define REFUTED 2
#define SHORT_CHAINS_REFUTED 1.1
/* Some of the time of a short loop is sampled in the loop around it. */
#define SHORT_LOOP_REFUTED 1.5
/* A bandwidth that was measured on a busy machine can be a third of the true one. */
#define DISTURBED_ROOF_REFUTED 5
/* So it is blamed only where it would still bind at this many times its rate. */
#define DISTURBED_ROOF_MARGIN 2.5
/* DRAM binds once no change to the core's work can gain more than this. Its roof is that of a
 * perfect stream, of which ordinary loops get about two thirds. */
#define DRAM_MARGIN 1.5
/* The time of misses is the roughest bound, so it counts only at this many times the others. */
#define MISSES_MARGIN 1.6

/* Nothing limits work that has this share of the peak and no larger loss than this. */
#define NEAR_PEAK 0.5
#define SLIGHT_LOSS 1.35

/* A limit is named if what is unexplained is no more than this loss: the tracer, an imperfect
 * schedule and others' use of the caches together cost about 2.5. More is allowed where the limit
 * is larger still, and most for memory, whose roofs are those of perfect streams. A decoded loop
 * has fewer excuses. */
#define TOLERATED_LOSS 2.5
#define MOST_TOLERATED_LOSS 4
#define MOST_TOLERATED_MEMORY_LOSS 12
/* Less, where the caches were not simulated and could be the cause. */
#define BLIND_TOLERATED_LOSS 2.2
#define BLIND_BYTES_PER_NANOSECOND 0.5

/* The loss by which a chain comes before scalar code: about two chains' worth. */
#define CHAIN_LOSS 3.5
/* Or where all other bounds of the core are known, by which it must exceed those. */
#define CHAIN_MARGIN 1.5
/* And the divider, which then has the other units idle for half of the time, at any width. */
#define DIVIDER_LOSS 2
/* The loss by which narrow code comes before the number of its instructions and accesses. */
#define NARROW_LOSS 1.8

/* The loss by which instructions that do no arithmetic come before narrow code all the same. */
#define ISSUE_LOSS 4
/* A cost that comes on top of the bounds is the limit once it is as long as they are. */
#define STALL_LOSS 2

/* Code without flop starts from this share of its time, and so loses all to its first bound. */
#define NO_FLOP_SHARE 1e-9

const gflops_factor_row gflops_factors[] = {
#define X(name, title, limit) {#name, title, limit},
    GFLOPS_FACTORS(X)
#undef X
        {"none", "Near the peak", "none"},
};

typedef struct running_product {
    double *factors;
    double reached; /* the time that the factors so far explain */
    double taken;
} running_product;

static void add_factor(running_product *product, gflops_factor factor, double time)
{
    if (!(time > 0))
        return;
    product->factors[factor] *= product->reached / time;
    product->reached = time;
}

/* Fixing the factors from first to last can gain only so much, since another resource then binds.
 * They keep that, in their proportions, and the other's factor gets the rest. */
static void move_losses(running_product *product, gflops_factor taker, gflops_factor first,
                        gflops_factor last, double gain)
{
    double lost = 1;
    for (gflops_factor factor = first; factor <= last; factor++)
        lost /= product->factors[factor];
    if (gain > 1 && gain >= lost)
        return;
    double power = gain > 1 ? log(gain) / log(lost) : 0;
    for (gflops_factor factor = first; factor <= last; factor++) {
        double kept = pow(product->factors[factor], power);
        product->factors[taker] *= product->factors[factor] / kept;
        product->factors[factor] = kept;
    }
}

/* For a resource that works beside those of the factors from first on, and so can hide them. */
static bool add_parallel(running_product *product, gflops_factor factor, double bound,
                         gflops_factor first)
{
    double time = bound > REFUTED * product->taken ? 0 : fmin(bound, product->taken);
    if (!(time > product->reached))
        return false;
    if (time > CLEARLY * product->reached)
        move_losses(product, factor, first, factor - 1, 1);
    add_factor(product, factor, time);
    return true;
}

/* For a cost that comes on top of the others, as far as the time taken has room for it. */
static void add_stall(running_product *product, gflops_factor factor, double time)
{
    add_factor(product, factor, fmax(fmin(time, product->taken), product->reached));
}

bool gflops_chain_holds(const gflops_bounds *bounds, double taken)
{
    double if_short = bounds->is_decoded ? SHORT_LOOP_REFUTED : SHORT_CHAINS_REFUTED;
    return bounds->chain / taken <= (bounds->chains_short ? if_short : REFUTED);
}

static void add_core_factors(running_product *product, const gflops_bounds *bounds)
{
    add_factor(product, GFLOPS_FACTOR_scalar, bounds->scalar);
    add_factor(product, GFLOPS_FACTOR_width, bounds->width);
    add_factor(product, GFLOPS_FACTOR_mask, bounds->mask);
    if (bounds->peak > 0)
        add_factor(product, GFLOPS_FACTOR_fma,
                   fmin(bounds->mix, fmax(product->taken, product->reached)));

    /* Wider vectors speed up all of these. */
    add_parallel(product, GFLOPS_FACTOR_divide, bounds->divider, GFLOPS_FACTOR_fma);
    double chain = gflops_chain_holds(bounds, product->taken) ? bounds->chain : 0;
    add_parallel(product, GFLOPS_FACTOR_latency, fmax(chain, bounds->dependencies),
                 GFLOPS_FACTOR_fma);
    /* Their number is the loosest bound, most of all without the decoded code. */
    double others = fmax(product->reached, bounds->memory[GFLOPS_LEVEL_L1]);
    if (bounds->instructions > (bounds->is_decoded ? BARELY : CLEARLY) * others)
        add_parallel(product, GFLOPS_FACTOR_instructions, bounds->instructions, GFLOPS_FACTOR_fma);
    add_parallel(product, GFLOPS_FACTOR_gather, bounds->gathers, GFLOPS_FACTOR_scalar);
    add_parallel(product, GFLOPS_FACTOR_memory, bounds->memory[GFLOPS_LEVEL_L1], GFLOPS_FACTOR_fma);

    /* But Intel's dividers take a wide vector in pieces, and gain less than its lanes suggest. */
    if (product->factors[GFLOPS_FACTOR_divide] < 1 && bounds->wide_divider > 0)
        move_losses(product, GFLOPS_FACTOR_divide, GFLOPS_FACTOR_scalar, GFLOPS_FACTOR_mask,
                    fmax(product->reached, bounds->divider) / bounds->wide_divider);
}

static bool level_is_refuted(const gflops_timed_bounds *work, gflops_level level)
{
    return work->bounds.memory[level] / work->taken >
           (work->resources->disturbed[level] ? DISTURBED_ROOF_REFUTED : REFUTED);
}

static bool level_is_doubtful(const gflops_timed_bounds *work, gflops_level level,
                              const running_product *product)
{
    double time = fmin(work->bounds.memory[level], product->taken);
    return work->resources->disturbed[level] && DRAM_MARGIN * time >= product->reached &&
           time < DISTURBED_ROOF_MARGIN * product->reached;
}

/* Wider vectors do nothing for the levels beyond L1. Returns the level of the memory factor. */
static gflops_level add_memory_factor(running_product *product, gflops_timed_bounds *work)
{
    gflops_bounds *bounds = &work->bounds;
    gflops_level slowest = GFLOPS_LEVEL_L2;
    double longest = 0;
    for (gflops_level level = slowest; level < GFLOPS_LEVEL_COUNT; level++) {
        if (level_is_doubtful(work, level, product)) {
            bounds->roofs_known = false;
        } else if (bounds->memory[level] > longest && !level_is_refuted(work, level)) {
            slowest = level;
            longest = bounds->memory[level];
        }
    }
    double time = fmin(longest, product->taken);
    if (slowest != GFLOPS_LEVEL_DRAM || time <= bounds->peak ||
        DRAM_MARGIN * time < product->reached)
        return add_parallel(product, GFLOPS_FACTOR_memory, time, GFLOPS_FACTOR_scalar)
                   ? slowest
                   : GFLOPS_LEVEL_L1;
    move_losses(product, GFLOPS_FACTOR_memory, GFLOPS_FACTOR_scalar, GFLOPS_FACTOR_gather,
                product->reached / time);
    add_factor(product, GFLOPS_FACTOR_memory, fmax(time, product->reached));
    return slowest;
}

/* Of what a core's hardware threads divide between them: all but the time of a chain. */
static double shared_time(gflops_bounds bounds)
{
    bounds.chain = bounds.subnormal = bounds.branches = bounds.exits = 0;
    bounds.memory[GFLOPS_LEVEL_L3] = bounds.memory[GFLOPS_LEVEL_DRAM] = 0;
    return gflops_bounds_time(&bounds);
}

static void add_factors(gflops_breakdown *result, gflops_timed_bounds *work)
{
    const gflops_bounds *bounds = &work->bounds;
    for (int factor = 0; factor < GFLOPS_FACTOR_COUNT; factor++)
        result->factors[factor] = 1;
    result->start = bounds->peak > 0 ? bounds->peak : NO_FLOP_SHARE * work->taken;
    running_product product = {result->factors, result->start, work->taken};
    add_core_factors(&product, bounds);
    double core = product.reached;
    result->level = add_memory_factor(&product, work);
    if (fmin(bounds->misses, product.taken) > MISSES_MARGIN * product.reached &&
        add_parallel(&product, GFLOPS_FACTOR_cache_latency, bounds->misses, GFLOPS_FACTOR_scalar))
        core = product.reached;
    add_stall(&product, GFLOPS_FACTOR_subnormal, core += bounds->subnormal);
    add_stall(&product, GFLOPS_FACTOR_branches, core += bounds->branches);
    add_stall(&product, GFLOPS_FACTOR_short_loops, core += bounds->exits);
    if (work->resources->sharing > 1)
        add_stall(&product, GFLOPS_FACTOR_shared_core,
                  core + (work->resources->sharing - 1) * fmin(shared_time(*bounds), core));
    add_stall(&product, GFLOPS_FACTOR_threads, product.reached * work->imbalance);
    result->factors[GFLOPS_FACTOR_unexplained] = product.reached / work->taken;
}

static double loss(const gflops_breakdown *result, gflops_factor factor)
{
    return 1 / result->factors[factor];
}

static gflops_factor largest(const gflops_breakdown *result, gflops_factor first,
                             gflops_factor last)
{
    gflops_factor found = first;
    for (gflops_factor factor = first; factor <= last; factor++)
        if (loss(result, factor) > loss(result, found))
            found = factor;
    return found;
}

/* The largest factor, unless another must be fixed first. A chain is what keeps a compiler from
 * vectorizing, and vectors are the cure for too many instructions and accesses. */
static gflops_factor choose_chief(const gflops_breakdown *result, const gflops_bounds *bounds)
{
    gflops_factor stall = largest(result, GFLOPS_FACTOR_branches, GFLOPS_FACTOR_short_loops);
    if (loss(result, stall) >= STALL_LOSS)
        return stall;
    gflops_factor chief = largest(result, GFLOPS_FACTOR_scalar, GFLOPS_FACTOR_threads);
    gflops_factor narrow = largest(result, GFLOPS_FACTOR_scalar, GFLOPS_FACTOR_mask);
    gflops_factor deep = largest(result, GFLOPS_FACTOR_divide, GFLOPS_FACTOR_latency);
    bool too_many = chief == GFLOPS_FACTOR_instructions ||
                    (chief == GFLOPS_FACTOR_memory && result->level == GFLOPS_LEVEL_L1);
    if (bounds->is_decoded && (too_many || chief == GFLOPS_FACTOR_scalar) &&
        loss(result, GFLOPS_FACTOR_instructions) >= ISSUE_LOSS)
        return GFLOPS_FACTOR_instructions;
    if (too_many && loss(result, narrow) >= NARROW_LOSS)
        return narrow;
    double others = fmax(fmax(bounds->mix, bounds->instructions), bounds->memory[GFLOPS_LEVEL_L1]);
    if (bounds->is_decoded && chief == GFLOPS_FACTOR_scalar && deep == GFLOPS_FACTOR_latency &&
        bounds->chain > CHAIN_MARGIN * others)
        return deep;
    double enough = deep == GFLOPS_FACTOR_divide ? DIVIDER_LOSS : CHAIN_LOSS;
    return chief == GFLOPS_FACTOR_scalar && loss(result, deep) >= enough ? deep : chief;
}

static bool memory_is_unseen(const gflops_timed_bounds *work)
{
    bool seen = work->bounds.traffic_known && work->bounds.roofs_known;
    for (gflops_level level = GFLOPS_LEVEL_L2; level < GFLOPS_LEVEL_COUNT; level++)
        seen &= !level_is_refuted(work, level);
    return !seen && work->bytes > BLIND_BYTES_PER_NANOSECOND * work->taken;
}

static double tolerated_loss(const gflops_breakdown *result, const gflops_bounds *bounds)
{
    if (result->memory_unseen)
        return BLIND_TOLERATED_LOSS;
    bool far = result->chief == GFLOPS_FACTOR_memory && result->level > GFLOPS_LEVEL_L1;
    if (bounds->is_decoded)
        return far || result->chief == GFLOPS_FACTOR_cache_latency ? MOST_TOLERATED_LOSS
                                                                   : TOLERATED_LOSS;
    return fmin(fmax(loss(result, result->chief), TOLERATED_LOSS),
                far ? MOST_TOLERATED_MEMORY_LOSS : MOST_TOLERATED_LOSS);
}

/* By the instruction timings alone, since the peak may have been given, or measured on a busy
 * machine. */
static gflops_factor name_limit(const gflops_breakdown *result, const gflops_timed_bounds *work)
{
    if (loss(result, result->chief) < SLIGHT_LOSS)
        return result->start / work->taken >= NEAR_PEAK ? GFLOPS_NO_LIMIT
                                                        : GFLOPS_FACTOR_unexplained;
    double rest = loss(result, GFLOPS_FACTOR_unexplained);
    bool strong = rest <= tolerated_loss(result, &work->bounds) && REFUTED * rest > 1;
    return strong ? result->chief : GFLOPS_FACTOR_unexplained;
}

gflops_breakdown gflops_breakdown_derive(gflops_timed_bounds *work)
{
    gflops_breakdown result;
    gflops_bounds *bounds = &work->bounds;
    if (bounds->dependencies > REFUTED * work->taken)
        bounds->dependencies = 0;
    if (bounds->is_decoded && !gflops_chain_holds(bounds, work->taken))
        bounds->chain = 0;
    add_factors(&result, work);
    result.chief = choose_chief(&result, &work->bounds);
    result.memory_unseen = memory_is_unseen(work);
    result.limit = name_limit(&result, work);
    return result;
}
