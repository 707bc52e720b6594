/* Block metrics: what the tracer learns beside its counts, to tell why code is not faster. They add
 * up as counts do, over slots, regions, threads and files. A profile stores them under the key
 * "clues". docs/explain.md says what is made of them. */
#ifndef GFLOPS_INSTRUMENT_BLOCK_METRICS_H
#define GFLOPS_INSTRUMENT_BLOCK_METRICS_H

/* Of the blocks that have floating-point work: their instructions, and of those the ones that read
 * and that write memory; then the bytes of both. */
#define GFLOPS_INSTRUCTION_METRICS(X) X(instructions) X(loads) X(stores) X(block_bytes)

/* The links of each loop's longest floating-point chain, in which an instruction needs the result
 * of the one before, from one iteration to the next. They are instructions, whatever their width.
 * chain_add has sub, min and max too; chain_store is a value stored and loaded again; chain_other
 * is a shuffle, conversion or the like. */
#define GFLOPS_CHAIN_METRICS(X) \
    X(chain_add)                \
    X(chain_mul)                \
    X(chain_fma)                \
    X(chain_div32)              \
    X(chain_div64)              \
    X(chain_sqrt32)             \
    X(chain_sqrt64)             \
    X(chain_x87)                \
    X(chain_store)              \
    X(chain_other)

/* How often a loop with links ran to its end, since the chains of short runs overlap. It misses a
 * loop of several blocks that is left by a taken branch, or from a block without links. */
#define GFLOPS_RUN_METRICS(X) X(chain_runs)

/* The flop of code that was probed for subnormal operands and results, and an estimate of those
 * among them in turns that met one. Only their ratio is a region's own. */
#define GFLOPS_SUBNORMAL_METRICS(X) X(probed_flop) X(subnormal_flop)

/* Executions of code that does floating point in software, and that cannot be counted. Any makes
 * the count incomplete. */
#define GFLOPS_SOFT_FLOAT_METRICS(X) X(soft_float)

/* Estimates of the bytes that each level gave to the one above it, and took back from it as dirty
 * lines. They are of simulated_bytes loaded and stored, and unknown where that is 0. An entry that
 * does not keep its bytes has the rest of them as unsimulated_bytes. The samples of a level are the
 * sampled lines that its figures rest on, and its guessed bytes those that may belong there or not.
 *
 * Of the bytes loaded and stored, the scaled ones are taken to miss as the same loop did in bursts,
 * the extrapolated ones on weaker grounds, and the estimated ones were not even counted.
 * The omitted ones are not among them: bursts saw them in code that had nothing to scale them by.
 *
 * The cycles are what it all has cost: in the program's own code, roughly, and in the simulator. */
#define GFLOPS_TRAFFIC_METRICS(X) \
    X(simulated_bytes)            \
    X(unsimulated_bytes)          \
    X(l2_read)                    \
    X(l2_written)                 \
    X(l2_samples)                 \
    X(l2_guessed)                 \
    X(l3_read)                    \
    X(l3_written)                 \
    X(l3_samples)                 \
    X(l3_guessed)                 \
    X(dram_read)                  \
    X(dram_written)               \
    X(dram_samples)               \
    X(dram_guessed)               \
    X(scaled_bytes)               \
    X(estimated_bytes)            \
    X(omitted_bytes)              \
    X(extrapolated_bytes)         \
    X(probe_cycles)               \
    X(simulator_cycles)

/* What else it takes to scale up what bursts have seen (lib/model/counts/bursts.h), which is done
 * before anything is stored: their bytes, those of stores that bypass the caches, and what arrived
 * at the models of L2 and L3. What those two count is weighted, by 1 to GFLOPS_FULL_WEIGHT. */
#define GFLOPS_BURST_METRICS(X) X(burst_bytes) X(bypassing_bytes) X(l2_arrivals) X(l3_arrivals)
#define GFLOPS_FULL_WEIGHT 64

/* Only for gflops run, which makes lib/model/code/executed.h of them: no list of lanes has any.
 *
 * block_runs is at the first instruction of a block that is always counted; and negative just after
 * one that ends without a branch. Bursts follow every block for a while: the next two are the same
 * for what they saw, of such blocks and of the others. The three after those are at conditional
 * branches. The scattered bytes are the part of l2_read and so on whose lines lay far from recent
 * ones. Then come the lines of an access that steps by whole pages, and so stays in one set of
 * L1; and those in which a load follows a store of the same loop, and so depends on it.
 */
#define GFLOPS_FLOW_METRICS(X) \
    X(block_runs)              \
    X(seen_counted)            \
    X(seen_uncounted)          \
    X(seen_branches)           \
    X(seen_taken)              \
    X(seen_mispredicted)       \
    X(l2_scattered)            \
    X(l3_scattered)            \
    X(dram_scattered)          \
    X(conflict_bytes)          \
    X(carried_bytes)

#define GFLOPS_BLOCK_METRICS(X)   \
    GFLOPS_INSTRUCTION_METRICS(X) \
    GFLOPS_CHAIN_METRICS(X)       \
    GFLOPS_RUN_METRICS(X)         \
    GFLOPS_SUBNORMAL_METRICS(X)   \
    GFLOPS_SOFT_FLOAT_METRICS(X)  \
    GFLOPS_TRAFFIC_METRICS(X) GFLOPS_BURST_METRICS(X) GFLOPS_FLOW_METRICS(X)

typedef enum gflops_block_metric {
#define X(name) GFLOPS_METRIC_##name,
    GFLOPS_BLOCK_METRICS(X)
#undef X
    GFLOPS_METRIC_COUNT
} gflops_block_metric;

/* Those of the level behind L1, L2 and L3. What arrives at L1 is not counted. */
typedef struct gflops_level_metrics {
    gflops_block_metric read, written, samples, guessed, arrived;
} gflops_level_metrics;

#define GFLOPS_LEVEL_METRICS(level, arrived)                                  \
    {                                                                         \
        GFLOPS_METRIC_##level##_read, GFLOPS_METRIC_##level##_written,        \
            GFLOPS_METRIC_##level##_samples, GFLOPS_METRIC_##level##_guessed, \
            GFLOPS_METRIC_##arrived                                           \
    }
static const gflops_level_metrics gflops_metrics_behind[] = {
    GFLOPS_LEVEL_METRICS(l2, COUNT),
    GFLOPS_LEVEL_METRICS(l3, l2_arrivals),
    GFLOPS_LEVEL_METRICS(dram, l3_arrivals),
};

#endif
