/* The instruction mix of some code: all that its bounds follow from, as plain numbers. A copy can
 * be changed into the mix of another version of the code, whose bounds then say how long that
 * takes. */
#ifndef GFLOPS_DERIVE_EXPLAIN_MIX_H
#define GFLOPS_DERIVE_EXPLAIN_MIX_H

#include "lib/derive/metrics.h"
#include "lib/model/code/executed.h"

#define GFLOPS_MIX_PRECISIONS (GFLOPS_LAST_FULL_PRECISION + 1)

/* Totals, and not figures for one iteration. */
typedef struct gflops_mix {
    /* Instructions. One that has half of its lanes masked off is half active and half idle. */
    double active[GFLOPS_MIX_PRECISIONS][GFLOPS_WIDTH_tile][GFLOPS_OPERATION_COUNT];
    double idle[GFLOPS_MIX_PRECISIONS][GFLOPS_WIDTH_tile][GFLOPS_OPERATION_COUNT];
    /* Integer multiply-adds are among those as f32's FMAs, which issue as often. So many are. */
    double integer_instructions;
    double other_flop; /* on a matrix unit, or in a precision that has no such rows */

    /* Else only instructions, loads and stores are known of the counts below, and only in the
     * blocks that have floating-point work. */
    bool is_decoded;
#define X(name) double name;
    GFLOPS_EXECUTED_COUNTS(X)
    /* The links of the longest floating-point chain: see instrument/block_metrics.h. */
    GFLOPS_CHAIN_METRICS(X)
#undef X
    double chain_runs;

    double access_bytes;                        /* the mean size of a load or store */
    double traffic[GFLOPS_LEVEL_COUNT];         /* bytes; 0 where a level has only an upper bound */
    double read_share[GFLOPS_LEVEL_COUNT];      /* of those, the part that is read */
    double guessed_traffic[GFLOPS_LEVEL_COUNT]; /* the estimate behind such a bound */
    bool traffic_known;                         /* else it may be more */
    double subnormal_share;                     /* of the flop, from 0 to 1 */
} gflops_mix;

/* executed may be NULL. */
void gflops_mix_derive(gflops_mix *mix, const gflops_tally *traced, const gflops_executed *executed,
                       const gflops_machine *machine);

/* Of a vector; 1 for a scalar. */
double gflops_mix_lanes(gflops_precision precision, gflops_width width);

double gflops_mix_flop(const gflops_mix *mix);

/* Whether integer multiply-adds are the most of its arithmetic instructions. */
bool gflops_mix_is_integer(const gflops_mix *mix);

/* The width that has most of the flop; GFLOPS_WIDTH_COUNT without any. */
gflops_width gflops_mix_width(const gflops_mix *mix);

/* Iterations for each entry. NaN where that is not known. */
double gflops_mix_trip_count(const gflops_mix *mix);

/* The estimated share of the flop that met a subnormal, from 0 to 1. */
double gflops_subnormal_share(const gflops_tally *traced);

#endif
