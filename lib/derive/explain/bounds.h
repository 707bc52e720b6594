/* Lower bounds on the time of traced work, one for each resource of the CPU. Each bound is what the
 * tracer counted (instructions of a kind, links of a dependency chain, bytes at a level of memory)
 * times what one of those was measured to take on the profile's machine. */
#ifndef GFLOPS_DERIVE_EXPLAIN_BOUNDS_H
#define GFLOPS_DERIVE_EXPLAIN_BOUNDS_H

#include "lib/derive/explain/mix.h"

/* In nanoseconds, with the work shared evenly among the threads. 0 where a resource is not used, or
 * nothing is known of it. */
typedef struct gflops_bounds {
    /* Each of these five takes one more fact into account than the one before. */
    double peak;   /* all flop is FMA, in full vectors of the widest kind */
    double scalar; /* what is scalar is so */
    double width;  /* and the rest has its own width */
    double mask;   /* lanes that are masked off take their time too */
    double mix;    /* the instructions are what they are, not all FMAs */

    double divider;
    double wide_divider; /* if its work were in full vectors of the widest kind */
    double chain;        /* of floating-point instructions, from one iteration to the next */
    double dependencies; /* of any kind, also within an iteration too long for a core to see past */
    double instructions; /* to issue them all, and to follow the branches that are taken */
    double gathers;      /* and scatters */
    double memory[GFLOPS_LEVEL_COUNT]; /* L1's is that of the load and store units */
    double misses; /* the latency of those that no prefetcher foresees, as far as they overlap */

    /* These are no bounds: they come on top of the slowest one. */
    double subnormal;
    double branches; /* that are mispredicted */
    double exits;    /* likewise, of loops */

    bool is_decoded;        /* as in the mix */
    bool chains_short;      /* so that a core can run several at once */
    bool traffic_known;     /* else only L1 has a bound */
    bool roofs_known;       /* of every level that has traffic */
    double unmodelled_flop; /* of matrix units and of precisions that have no instruction timings */
} gflops_bounds;

/* What an entry's threads, or its job's cores, have between them. */
typedef struct gflops_resources {
    const gflops_machine *machine; /* which has instruction timings */
    double sharing; /* how many times slower a core is for its other hardware thread; or 0 */
    double speedup; /* over one core */
    double gbytes_per_second[GFLOPS_LEVEL_COUNT]; /* NaN where a roof is missing */
    double read_share[GFLOPS_LEVEL_COUNT];        /* as in gflops_bandwidth */
    bool disturbed[GFLOPS_LEVEL_COUNT];           /* the roof was measured on a busy machine */
} gflops_resources;

gflops_resources gflops_resources_derive(const gflops_entry *entry, const gflops_metrics *metrics,
                                         const gflops_machine *machine);

gflops_bounds gflops_mix_bounds(const gflops_mix *mix, const gflops_resources *resources);

/* The same for the entry's traced counts, or a part of them. */
gflops_bounds gflops_bounds_derive(const gflops_tally *traced, const gflops_resources *resources);

/* The time that they predict: the longest bound, and what comes on top of it. */
double gflops_bounds_time(const gflops_bounds *bounds);

/* The widest vectors whose instructions were timed. */
gflops_width gflops_bounds_widest(const gflops_timings *timings);

/* Of a flop among FMAs, or where the CPU has none, among multiplications and additions. */
double gflops_bounds_flop_time(const gflops_timings *timings, gflops_precision precision,
                               gflops_width width);

#endif
