/* <gflops/table.h> as numbers and look-ups. */
#ifndef GFLOPS_INSTRUMENT_TABLE_H
#define GFLOPS_INSTRUMENT_TABLE_H

#include <gflops/table.h>

#include <stdbool.h>

typedef enum gflops_operation {
#define X(name, ...) GFLOPS_OP_##name,
    GFLOPS_OPERATIONS(X, )
#undef X
    GFLOPS_OPERATION_COUNT
} gflops_operation;

typedef enum gflops_precision {
#define X(name, ...) GFLOPS_PRECISION_##name,
    GFLOPS_PRECISIONS(X, ) /* those with every operation */
    GFLOPS_FULL_PRECISION_COUNT,
    GFLOPS_LAST_FULL_PRECISION = GFLOPS_FULL_PRECISION_COUNT - 1,
    GFLOPS_PRODUCT_PRECISIONS(X, )
#undef X
    GFLOPS_PRECISION_COUNT
} gflops_precision;

/* Files store names, never these numbers. */
typedef enum gflops_counter {
#define X(name, ...) GFLOPS_COUNTER_##name,
    GFLOPS_EACH_COUNTER(X)
#undef X
    GFLOPS_COUNTER_COUNT
} gflops_counter;

/* A precision for multiply-adds has the same counter for any operation. */
static inline gflops_counter gflops_counter_of(gflops_operation operation,
                                               gflops_precision precision)
{
    unsigned full = GFLOPS_FULL_PRECISION_COUNT;
    return (gflops_counter)(precision < full ? precision * GFLOPS_OPERATION_COUNT + operation
                                             : full * GFLOPS_OPERATION_COUNT + precision - full);
}

/* Only a product of integers is a multiply-add without flop. */
#define GFLOPS_INTEGER_OPS_OF(op, flop) (GFLOPS_OP_##op == GFLOPS_OP_fma && (flop) == 0 ? 2 : 0)

static inline bool gflops_precision_is_integer(gflops_precision precision)
{
#define X(name, suffix, title, unit, ...) \
    | (GFLOPS_FLOP_OF_A_PRODUCT_##unit##_ == 0) << GFLOPS_PRECISION_##name
    return (0 GFLOPS_PRODUCT_PRECISIONS(X, )) >> precision & 1;
#undef X
}

typedef struct gflops_operation_row {
    const char *name;
    unsigned flop;
} gflops_operation_row;

typedef struct gflops_precision_row {
    const char *name;     /* "f64" */
    const char *title;    /* "Float64" */
    const char *on_tiles; /* "f64-tile" */
} gflops_precision_row;

typedef struct gflops_counter_row {
    const char *name;
    gflops_operation operation;
    gflops_precision precision;
    unsigned flop, integer_ops;
} gflops_counter_row;

extern const gflops_operation_row gflops_operations[GFLOPS_OPERATION_COUNT];
extern const gflops_precision_row gflops_precisions[GFLOPS_PRECISION_COUNT];
extern const gflops_counter_row gflops_counters[GFLOPS_COUNTER_COUNT];

/* Returns -1 for a name that is not in the table. */
int gflops_counter_find(const char *name);

#endif
