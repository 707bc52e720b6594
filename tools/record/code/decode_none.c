#include "tools/record/code/usage.h"

gflops_move *gflops_decode_moves(const gflops_binary *binary, gflops_address_range range,
                                 size_t *count)
{
    (void)binary;
    (void)range;
    *count = 0;
    return NULL;
}

const unsigned gflops_integer_registers = 0;

void gflops_usage_describe(gflops_usage *usage, const uint8_t *code, const gflops_move *move)
{
    (void)usage, (void)code, (void)move;
}

void gflops_decode_texts(const gflops_binary *binary, const gflops_move *moves, size_t count,
                         gflops_move_text *texts)
{
    (void)binary, (void)moves, (void)count, (void)texts;
}
