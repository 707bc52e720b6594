/* What has a peak of its own: a precision on the vector units, or on the matrix unit. */
#ifndef GFLOPS_MODEL_MACHINE_UNIT_H
#define GFLOPS_MODEL_MACHINE_UNIT_H

#include "instrument/table.h"

#include <stdbool.h>

/* A precision's number stands for it on the vector units, and the matrix unit's follow. */
typedef unsigned gflops_unit;

#define GFLOPS_UNIT_COUNT (2 * GFLOPS_PRECISION_COUNT)

static inline gflops_unit gflops_unit_of(gflops_precision precision, bool matrix)
{
    return precision + (matrix ? GFLOPS_PRECISION_COUNT : 0);
}

static inline bool gflops_unit_is_matrix(gflops_unit unit)
{
    return unit >= GFLOPS_PRECISION_COUNT;
}

static inline gflops_precision gflops_unit_precision(gflops_unit unit)
{
    return (gflops_precision)(unit % GFLOPS_PRECISION_COUNT);
}

static inline bool gflops_unit_is_integer(gflops_unit unit)
{
    return gflops_precision_is_integer(gflops_unit_precision(unit));
}

/* "bf16", or on the matrix unit "bf16-tile". */
const char *gflops_unit_name(gflops_unit unit);

#endif
