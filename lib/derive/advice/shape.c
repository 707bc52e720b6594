#include "lib/derive/advice/shape.h"

#include "lib/derive/advice/predict.h"

#include <math.h>

#define LEAST_VECTOR_TRIPS 8
/* Of the accesses. With more, putting vectors together costs what they gain. */
#define MOST_IRREGULAR_SHARE 0.25
#define LONGEST_ITERATION_CYCLES 100
/* Traffic this many times the bytes that were asked for means lines fetched for a part of them. */
#define WASTEFUL_TRAFFIC 2

static double per_iteration(const gflops_loop_explanation *loop, double count)
{
    return count / loop->mix.iterations;
}

/* A core overlaps independent iterations, as far as its window reaches. A loop that waits longer
 * than its instructions then would has a chain from one to the next, also through an array. */
static bool has_hidden_chain(const gflops_loop_explanation *loop)
{
    const gflops_mix *mix = &loop->mix;
    double cycles = per_iteration(loop, mix->dependency_cycles);
    double instructions = per_iteration(loop, mix->instructions);
    double longest = GFLOPS_FMA_CYCLES * instructions +
                     GFLOPS_ROOT_CYCLES * per_iteration(loop, mix->unbranched_divisions);
    return (mix->reductions == 0 || !gflops_mix_waits_for_sum(mix)) && cycles > GFLOPS_FMA_CYCLES &&
           cycles > fmin(longest, LONGEST_ITERATION_CYCLES) *
                        fmin(instructions / GFLOPS_DATAFLOW_WINDOW, 1);
}

static unsigned depth_of(const gflops_loop_explanation *loop)
{
    unsigned depth = 0;
    for (const gflops_function_loop *each = loop->loop; each; depth++)
        each = each->parent == GFLOPS_NO_PARENT ? NULL : &loop->function->loops[each->parent];
    return depth;
}

bool gflops_loop_has_x87(const gflops_loop_explanation *loop)
{
    const gflops_mix *mix = &loop->mix;
    const double *row = mix->active[GFLOPS_PRECISION_f80][GFLOPS_WIDTH_scalar];
    return row[GFLOPS_OP_add] + row[GFLOPS_OP_mul] + row[GFLOPS_OP_div] > 0;
}

bool gflops_loop_is_plain(const gflops_loop_explanation *loop)
{
    const gflops_mix *mix = &loop->mix;
    return loop->is_innermost && mix->iterations > 0 &&
           per_iteration(loop, mix->recurrences + mix->chasing_loads) < GFLOPS_RARE &&
           per_iteration(loop, mix->branches - mix->inner_branches) < 1.5 &&
           !(gflops_mix_trip_count(mix) < LEAST_VECTOR_TRIPS) && !gflops_loop_has_x87(loop) &&
           !has_hidden_chain(loop);
}

bool gflops_loop_has_calls(const gflops_loop_explanation *loop)
{
    return per_iteration(loop, loop->mix.calls) >= GFLOPS_RARE;
}

bool gflops_loop_has_vector_accesses(const gflops_loop_explanation *loop)
{
    const gflops_mix *mix = &loop->mix;
    /* An index that a branch chooses would turn the accesses that use it into gathers. */
    return mix->sequential_loads + mix->sequential_stores + mix->reductions > 0 &&
           mix->indirect_stores == 0 && mix->chosen_integers == 0 &&
           gflops_mix_irregular_accesses(mix) + mix->interleaved_accesses <=
               MOST_IRREGULAR_SHARE * gflops_mix_moving_accesses(mix);
}

double gflops_loop_overlap_tests(const gflops_loop_explanation *loop)
{
    const gflops_mix *mix = &loop->mix;
    double stores = per_iteration(loop, mix->sequential_stores + mix->strided_stores);
    double others = per_iteration(loop, gflops_mix_moving_accesses(mix)) - (stores + 1) / 2;
    return stores * others;
}

bool gflops_loop_reduces_by_comparing(const gflops_loop_explanation *loop)
{
    const gflops_mix *mix = &loop->mix;
    /* In C, each root has a comparison that decides on errno. */
    double comparisons = gflops_mix_instructions_of(mix, GFLOPS_OP_cmp) -
                         gflops_mix_instructions_of(mix, GFLOPS_OP_sqrt);
    return mix->reductions > 0 && per_iteration(loop, comparisons) >= GFLOPS_RARE;
}

bool gflops_loop_may_seek_extreme(const gflops_loop_explanation *loop)
{
    return loop->mix.reductions > 0 &&
           gflops_mix_instructions_of(&loop->mix, GFLOPS_OP_min) +
                   gflops_mix_instructions_of(&loop->mix, GFLOPS_OP_max) >
               0;
}

bool gflops_loop_is_matrix_product(const gflops_loop_explanation *loop)
{
    const gflops_mix *mix = &loop->mix;
    gflops_width width = gflops_mix_width(mix);
    if (width == GFLOPS_WIDTH_COUNT)
        return false;
    double products = gflops_mix_instructions_of(mix, GFLOPS_OP_fma) +
                      gflops_mix_instructions_of(mix, GFLOPS_OP_add) +
                      gflops_mix_instructions_of(mix, GFLOPS_OP_sub);
    double flop = gflops_mix_flop(mix) / products / gflops_mix_lanes_at(mix, width);
    double loads = mix->sequential_loads + mix->strided_loads;
    double results = mix->sequential_stores + mix->strided_stores;
    /* Each result that is stored was loaded too, and one operand stays in a register. */
    double operands = results > 0 ? loads - results : loads / 2;
    return depth_of(loop) >= 3 && flop > 2 - GFLOPS_RARE && flop < 3 + GFLOPS_RARE &&
           fabs(operands / products - 1) < GFLOPS_RARE &&
           mix->indirect_loads + mix->inner_branches == 0;
}

bool gflops_loop_stores_its_sum(const gflops_loop_explanation *loop)
{
    const gflops_mix *mix = &loop->mix;
    double moving = mix->sequential_stores + mix->strided_stores + mix->indirect_stores;
    return loop->is_innermost && fabs(per_iteration(loop, mix->recurrences) - 1) < GFLOPS_RARE &&
           fabs(per_iteration(loop, mix->stores) - 1) < GFLOPS_RARE && moving == 0 &&
           gflops_loop_is_matrix_product(loop);
}

bool gflops_loop_is_scalar(const gflops_loop_explanation *loop)
{
    const gflops_mix *mix = &loop->mix;
    return gflops_mix_width(mix) == GFLOPS_WIDTH_scalar ||
           (mix->reductions > 0 && mix->ordered_additions > 0) ||
           (mix->reductions > 0 && per_iteration(loop, mix->chain_add) > 1 + GFLOPS_RARE &&
            gflops_mix_instructions_at(mix, GFLOPS_WIDTH_scalar) >= mix->chain_add);
}

bool gflops_mix_wastes_lines(const gflops_mix *mix)
{
    return mix->traffic[GFLOPS_LEVEL_L2] > WASTEFUL_TRAFFIC * mix->traffic[GFLOPS_LEVEL_L1];
}

bool gflops_loop_walks_columns(const gflops_loop_explanation *loop)
{
    const gflops_mix *mix = &loop->mix;
    double strided = mix->strided_loads + mix->strided_stores;
    double sequential = mix->sequential_loads + mix->sequential_stores;
    /* What is sequential now would be strided, unless it is the other operand of a sum. */
    bool suits = mix->reductions + mix->recurrences > 0 ? strided >= sequential
                                                        : sequential < GFLOPS_RARE * strided;
    return strided > 0 && suits && mix->indirect_loads + mix->indirect_stores == 0 &&
           (3 * mix->column_accesses >= strided || gflops_loop_is_matrix_product(loop));
}
