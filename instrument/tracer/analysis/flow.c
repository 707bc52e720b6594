#include "instrument/tracer/analysis/flow.h"

gflops_flow gflops_flow_at(uintptr_t pc)
{
    return (gflops_flow){
        .pc = pc,
        .destination = GFLOPS_HOME_NONE,
        .link = GFLOPS_NO_LINK,
        .addend = GFLOPS_MAX_SOURCES,
    };
}

static gflops_block_metric link_of(gflops_operation operation, bool is_double)
{
    switch (operation) {
    case GFLOPS_OP_add:
    case GFLOPS_OP_sub:
    case GFLOPS_OP_min:
    case GFLOPS_OP_max:
        return GFLOPS_METRIC_chain_add;
    case GFLOPS_OP_mul:
        return GFLOPS_METRIC_chain_mul;
    case GFLOPS_OP_fma:
        return GFLOPS_METRIC_chain_fma;
    case GFLOPS_OP_div:
        return is_double ? GFLOPS_METRIC_chain_div64 : GFLOPS_METRIC_chain_div32;
    case GFLOPS_OP_sqrt:
        return is_double ? GFLOPS_METRIC_chain_sqrt64 : GFLOPS_METRIC_chain_sqrt32;
    default:
        return GFLOPS_METRIC_chain_other;
    }
}

void gflops_flow_set_arithmetic(gflops_flow *flow, gflops_operation operation, bool is_double)
{
    flow->computes = true;
    flow->scales =
        operation == GFLOPS_OP_mul || operation == GFLOPS_OP_fma || operation == GFLOPS_OP_div;
    flow->link = link_of(operation, is_double);
}
