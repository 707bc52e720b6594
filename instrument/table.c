#include "instrument/table.h"

#include <string.h>

const gflops_operation_row gflops_operations[] = {
#define X(name, flop, ...) {#name, flop},
    GFLOPS_OPERATIONS(X, )
#undef X
};

const gflops_precision_row gflops_precisions[] = {
#define X(name, suffix, title, ...) {#name, title, #name "-tile"},
    GFLOPS_PRECISIONS(X, ) GFLOPS_PRODUCT_PRECISIONS(X, )
#undef X
};

const gflops_counter_row gflops_counters[] = {
#define X(name, op, precision, flop) \
    {#name, GFLOPS_OP_##op, GFLOPS_PRECISION_##precision, flop, GFLOPS_INTEGER_OPS_OF(op, flop)},
    GFLOPS_EACH_COUNTER(X)
#undef X
};

int gflops_counter_find(const char *name)
{
    for (int i = 0; i < GFLOPS_COUNTER_COUNT; i++)
        if (strcmp(gflops_counters[i].name, name) == 0)
            return i;
    return -1;
}
