/* What one source counted. Functions that return an int return 0 or -ENOMEM. */
#ifndef GFLOPS_MODEL_COUNTS_TALLY_H
#define GFLOPS_MODEL_COUNTS_TALLY_H

#include "lib/model/counts/lanes.h"

#include <gflops/counts.h>

/* The non-zero counters of a gflops_work, in the table's order: most regions have two or three. */
typedef struct gflops_tally {
    struct gflops_tally_item {
        gflops_counter counter;
        uint64_t count;
    } * items;
    unsigned length;
    bool known;         /* false where this source counted nothing, which is not a count of 0 */
    bool estimated;     /* a part of a count, by samples; never stored */
    uint64_t bytes;     /* 0 where none were declared */
    gflops_lanes lanes; /* the tracer's: the same counts by width, idle lanes and block metrics */
} gflops_tally;

/* Replaces the tally with work, and makes it known. */
int gflops_tally_set(gflops_tally *tally, const gflops_work *work);
/* The same, but nothing at all where nothing could be counted is not known. */
int gflops_tally_set_counted(gflops_tally *tally, const gflops_work *work, uint32_t incomplete);
/* Replaces the tally with a copy of what the tracer counted. */
int gflops_tally_set_lanes(gflops_tally *tally, const gflops_lanes *lanes, uint32_t *incomplete);
/* The same for one of so many runs, to the nearest count. */
int gflops_tally_set_mean(gflops_tally *tally, const gflops_lanes *lanes, uint64_t runs,
                          uint32_t *incomplete);
void gflops_tally_get(const gflops_tally *tally, gflops_work *work);
void gflops_tally_free(gflops_tally *tally);

/* Adds part, where it is known. A counter that would wrap stops at UINT64_MAX and sets
 * GFLOPS_INCOMPLETE_OVERFLOW in incomplete. */
int gflops_tally_add(gflops_tally *sum, const gflops_tally *part, uint32_t *incomplete);

/* By a factor from 0 to 1, to the nearest counts. Any other than those two makes an estimate. */
void gflops_tally_scale(gflops_tally *tally, double factor);

/* a + b, under the same rule. */
uint64_t gflops_count_add(uint64_t a, uint64_t b, uint32_t *incomplete);

gflops_wide gflops_tally_flop(const gflops_tally *tally);
gflops_wide gflops_tally_integer_ops(const gflops_tally *tally);

/* See gflops_kind_arithmetic. */
static inline gflops_wide gflops_tally_arithmetic(const gflops_tally *tally)
{
    return gflops_tally_flop(tally) + gflops_tally_integer_ops(tally);
}

#endif
