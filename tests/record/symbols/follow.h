/* Gives the code of one loop to the decoder and the data flow. */
#ifndef GFLOPS_TESTS_RECORD_SYMBOLS_FOLLOW_H
#define GFLOPS_TESTS_RECORD_SYMBOLS_FOLLOW_H

#include "tests/support.h"
#include "tools/record/code/dataflow.h"

#include <string.h>

#define MAX_MOVES 32
#define ITERATIONS 1e6

typedef struct followed {
    gflops_move_flow flows[MAX_MOVES];
    gflops_carried carried;
    double cycles;            /* of an iteration */
    char patterns[MAX_MOVES]; /* a letter for each access */
} followed;

static inline gflops_move *moves_of(const gflops_binary *binary, size_t *count)
{
    gflops_move *moves =
        gflops_decode_moves(binary, (gflops_address_range){0, binary->size}, count);
    assert_in_range(*count, 1, MAX_MOVES - 1);
    return moves;
}

static inline followed follow(gflops_binary binary)
{
    size_t count;
    gflops_move *moves = moves_of(&binary, &count);
    gflops_loops loops = gflops_loops_find(moves, count);
    assert_int_equal(loops.count, 1);
    followed found = {0};
    gflops_move_weight weights[MAX_MOVES] = {0};
    gflops_loop_weight loop_weights[] = {[1] = {ITERATIONS, .entries = 1}};
    for (size_t i = 0; i < count; i++) {
        weights[i].executions = loops.loop_of_move[i] ? ITERATIONS : 1;
        found.flows[i].usage = gflops_usage_of(&binary, &moves[i]);
    }
    gflops_weighed_code code = {moves, count, &loops, weights, loop_weights};
    found.carried = gflops_dataflow_follow(&code, 1, found.flows);
    for (const gflops_move_flow *flow = found.flows; flow < found.flows + count; flow++) {
        found.cycles += flow->cycles;
        if (flow->usage.loads || flow->usage.stores)
            found.patterns[strlen(found.patterns)] = "=+sSi"[flow->pattern];
    }
    gflops_loops_free(&loops);
    free(moves);
    return found;
}

#endif
