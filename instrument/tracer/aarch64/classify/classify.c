#include "instrument/tracer/aarch64/classify/classify.h"

#define NONE GFLOPS_PRECISION_COUNT

static gflops_precision precision_of(gflops_a64_element element, uint32_t word)
{
    static const uint8_t by_size[][4] = {
        [GFLOPS_A64_ftype] = {GFLOPS_A64_f32, GFLOPS_A64_f64, NONE, GFLOPS_A64_f16},
        [GFLOPS_A64_sz] = {GFLOPS_A64_f32, GFLOPS_A64_f64, GFLOPS_A64_f32, GFLOPS_A64_f64},
        [GFLOPS_A64_half_sz] = {GFLOPS_A64_f16, GFLOPS_A64_f32, GFLOPS_A64_f16, GFLOPS_A64_f32},
        [GFLOPS_A64_size] = {NONE, GFLOPS_A64_f16, GFLOPS_A64_f32, GFLOPS_A64_f64},
        [GFLOPS_A64_int_size] = {GFLOPS_A64_int8, GFLOPS_A64_int16, NONE, NONE},
        [GFLOPS_A64_half_int_size] = {NONE, GFLOPS_A64_int8, GFLOPS_A64_int16, NONE},
    };
    return (gflops_precision)(element < GFLOPS_A64_ftype ? element
                                                         : by_size[element][word >> 22 & 3]);
}

/* Any other length of SVE is filed under the next wider one, or the widest. */
static gflops_width width_of(unsigned vector_bytes)
{
    return vector_bytes == 0    ? GFLOPS_WIDTH_scalar
           : vector_bytes <= 8  ? GFLOPS_WIDTH_v64
           : vector_bytes <= 16 ? GFLOPS_WIDTH_v128
           : vector_bytes <= 32 ? GFLOPS_WIDTH_v256
                                : GFLOPS_WIDTH_v512;
}

unsigned gflops_a64_classify(gflops_effect *effect, const gflops_a64_work *work, uint32_t word,
                             unsigned vector_bytes, int predicate)
{
    static const uint8_t element_bytes[GFLOPS_PRECISION_COUNT] = {
        [GFLOPS_A64_int8] = 1, [GFLOPS_A64_int16] = 2, [GFLOPS_A64_f16] = 2,
        [GFLOPS_A64_bf16] = 2, [GFLOPS_A64_f32] = 4,   [GFLOPS_A64_f64] = 8,
    };
    gflops_precision precision = precision_of(work->element, word);
    if (work->count == 0 || precision == NONE)
        return 0;

    if (work->shape == GFLOPS_A64_LONG && vector_bytes == 8)
        vector_bytes = 16;
    unsigned lane_bytes = element_bytes[precision] * work->widening;
    unsigned lanes = vector_bytes ? vector_bytes / lane_bytes : 1;
    if (work->shape == GFLOPS_A64_ACROSS)
        lanes--;
    if (work->shape == GFLOPS_A64_MATRIX)
        lanes -= lanes % 4;
    if (lanes == 0)
        return 0;

    bool masked = predicate >= 0;
    *effect = (gflops_effect){
        .terms = {{gflops_kind_of(work->operation, precision, width_of(vector_bytes)),
                   (uint16_t)(work->count * (masked ? 1 : lanes))}},
        .term_count = 1,
        .lanes = (uint16_t)lanes,
        .scaling = masked ? GFLOPS_SCALING_MASK : GFLOPS_SCALING_FIXED,
        .mask = (uint8_t)(masked ? predicate : 0),
    };
    return lane_bytes;
}
