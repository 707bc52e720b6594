#ifndef GFLOPS_TRACER_ANALYSIS_INDEX_WIDTH_H
#define GFLOPS_TRACER_ANALYSIS_INDEX_WIDTH_H

#include <stdint.h>

/* How much of a general register is used, and how that is extended. */
typedef enum gflops_index_width {
    GFLOPS_INDEX_64,
    GFLOPS_INDEX_UNSIGNED_32,
    GFLOPS_INDEX_SIGNED_32,
} gflops_index_width;

static inline uint64_t gflops_extend(uint64_t value, gflops_index_width width)
{
    return width == GFLOPS_INDEX_SIGNED_32     ? (uint64_t)(int32_t)value
           : width == GFLOPS_INDEX_UNSIGNED_32 ? (uint32_t)value
                                               : value;
}

#endif
