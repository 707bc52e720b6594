/* What the tracer counts: lanes of an operation in a precision at a vector width, bytes, block
 * metrics. */
#ifndef GFLOPS_INSTRUMENT_KIND_H
#define GFLOPS_INSTRUMENT_KIND_H

#include "instrument/block_metrics.h"
#include "instrument/table.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum gflops_width {
#define X(name, ...) GFLOPS_WIDTH_##name,
    GFLOPS_WIDTHS(X, )
#undef X
    GFLOPS_WIDTH_COUNT
} gflops_width;

/* Idle lanes are those that a mask turned off. They are no work: issued is active plus idle. */
typedef uint16_t gflops_kind;

enum {
    GFLOPS_KIND_FIRST_IDLE = GFLOPS_WIDTH_COUNT * GFLOPS_COUNTER_COUNT,
    GFLOPS_KIND_BYTES = 2 * GFLOPS_KIND_FIRST_IDLE, /* loaded and stored */
    GFLOPS_KIND_FIRST_METRIC,
    GFLOPS_KIND_FIRST_FLOW = GFLOPS_KIND_FIRST_METRIC + GFLOPS_METRIC_block_runs,
    GFLOPS_KIND_COUNT = GFLOPS_KIND_FIRST_METRIC + GFLOPS_METRIC_COUNT,
};

static inline gflops_kind gflops_kind_of(gflops_operation operation, gflops_precision precision,
                                         gflops_width width)
{
    return (gflops_kind)(width * GFLOPS_COUNTER_COUNT + gflops_counter_of(operation, precision));
}

static inline gflops_kind gflops_kind_of_metric(gflops_block_metric metric)
{
    return (gflops_kind)(GFLOPS_KIND_FIRST_METRIC + metric);
}

static inline bool gflops_kind_is_lanes(gflops_kind kind)
{
    return kind < GFLOPS_KIND_BYTES;
}

/* The rest are for the kinds that are lanes. */

static inline gflops_kind gflops_kind_idle(gflops_kind active)
{
    return (gflops_kind)(active + GFLOPS_KIND_FIRST_IDLE);
}

static inline bool gflops_kind_is_idle(gflops_kind kind)
{
    return kind >= GFLOPS_KIND_FIRST_IDLE;
}

static inline gflops_counter gflops_kind_counter(gflops_kind kind)
{
    return (gflops_counter)(kind % GFLOPS_COUNTER_COUNT);
}

/* Of one lane, whether active or idle. */
static inline unsigned gflops_kind_flop(gflops_kind kind)
{
    static const uint8_t flop[] = {
#define X(name, op, precision, flop) flop,
        GFLOPS_EACH_COUNTER(X)
#undef X
    };
    return flop[gflops_kind_counter(kind)];
}

/* Its flop or its integer operations. Their sum tells who works, and is never shown as a count. */
static inline unsigned gflops_kind_arithmetic(gflops_kind kind)
{
    static const uint8_t arithmetic[] = {
#define X(name, op, precision, flop) (flop) + GFLOPS_INTEGER_OPS_OF(op, flop),
        GFLOPS_EACH_COUNTER(X)
#undef X
    };
    return arithmetic[gflops_kind_counter(kind)];
}

static inline gflops_width gflops_kind_width(gflops_kind kind)
{
    return (gflops_width)(kind % GFLOPS_KIND_FIRST_IDLE / GFLOPS_COUNTER_COUNT);
}

#endif
