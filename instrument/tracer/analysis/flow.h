/* One instruction's data flow, in terms that hold for any CPU family: where it takes its values
 * from, where it puts its result, and how it computes addresses. A back end fills this in, and the
 * rest of this folder follows floating-point values through a loop with it.
 *
 * An instruction with several results has a flow for each, to be taken in order: each register of a
 * pair that it loads, and then the base that it advances.
 *
 * An instruction that is not understood has no sources, so a dependency may be lost but never
 * invented. */
#ifndef GFLOPS_TRACER_ANALYSIS_FLOW_H
#define GFLOPS_TRACER_ANALYSIS_FLOW_H

#include "instrument/block_metrics.h"
#include "instrument/table.h"
#include "instrument/tracer/analysis/index_width.h"
#include "instrument/tracer/base/kernel.h"

/* The most instructions in a fragment, or flows in a loop that is analyzed. */
#define GFLOPS_MAX_STEPS 1024
#define GFLOPS_MAX_SOURCES 4
#define GFLOPS_NO_LINK GFLOPS_METRIC_COUNT

/* Of a floating-point value. The vector registers come first, by their numbers. */
typedef enum gflops_home {
    GFLOPS_HOME_STACK = GFLOPS_ARCH_VECTOR_REGISTERS, /* a register stack, from its top down */
    GFLOPS_HOME_MEMORY = GFLOPS_HOME_STACK + GFLOPS_ARCH_STACK_REGISTERS,
    GFLOPS_HOME_NONE,
} gflops_home;

/* Of an integer. The general registers come first, by their numbers. */
typedef enum gflops_operand {
    GFLOPS_OPERAND_MEMORY = GFLOPS_ARCH_GENERAL_REGISTERS,
    GFLOPS_OPERAND_ADDRESS,
    GFLOPS_OPERAND_CONSTANT,
    GFLOPS_OPERAND_NONE,
} gflops_operand;

typedef struct gflops_reference {
    uint64_t displacement; /* the whole address, if it is relative to the pc */
    uint16_t size;
    uint8_t base, index; /* registers, or GFLOPS_OPERAND_NONE */
    uint8_t scale, index_width;
    bool is_plain; /* the sum of those: no gather, and no address of 32 bits */
    bool is_thread_local;
    bool is_written;
} gflops_reference;

typedef enum gflops_sum_kind {
    GFLOPS_SUM_UNKNOWN,
    GFLOPS_SUM_COPY, /* to = right */
    GFLOPS_SUM_ADD,  /* to = left + right, and so on */
    GFLOPS_SUM_SUBTRACT,
    GFLOPS_SUM_MULTIPLY,
    GFLOPS_SUM_ADD_PRODUCT, /* to = addend + left * right */
    GFLOPS_SUM_SUBTRACT_PRODUCT,
} gflops_sum_kind;

/* The integer arithmetic that compilers make addresses with. */
typedef struct gflops_sum {
    int64_t constant;
    uint8_t kind;
    uint8_t to, left, right;
    bool is_wide; /* has 64 bits, and not 32 */
    uint8_t addend;
    uint8_t left_width, right_width; /* each a gflops_index_width */
    uint8_t shift;                   /* of the right operand, to the left, once it is extended */
} gflops_sum;

typedef struct gflops_flow {
    uintptr_t pc;
    gflops_reference memory;
    gflops_sum sum;
    gflops_register_set general_written; /* a bit for each register */

    /* Not among them is a register that only supplies the upper lanes of a scalar result, since
     * some cores do not wait for it. */
    uint8_t sources[GFLOPS_MAX_SOURCES];
    uint8_t source_count;
    uint8_t partly_read; /* a bit for each source of which arithmetic uses only some lanes */
    uint8_t destination;
    uint8_t link; /* its block metric as a link of a chain, or GFLOPS_NO_LINK if it takes no time */
    uint8_t addend; /* the source that a product is added to, or GFLOPS_MAX_SOURCES */
    bool computes;
    bool scales; /* multiplies or divides */
    bool copies; /* its one source, lane for lane */
    uint8_t copied_bytes;

    /* On a register stack it pushes before it writes, and pops afterwards. */
    bool pushes, exchanges;
    uint8_t pops;
    bool is_opaque; /* may change any register */
} gflops_flow;

/* For a back end: the flow of an instruction that is not understood, and what arithmetic adds. */
gflops_flow gflops_flow_at(uintptr_t pc);
void gflops_flow_set_arithmetic(gflops_flow *flow, gflops_operation operation, bool is_double);

static inline bool gflops_home_is_on_stack(unsigned home)
{
    return (int)home - GFLOPS_HOME_STACK >= 0 && home < GFLOPS_HOME_MEMORY;
}

static inline uint64_t gflops_reference_address(const gflops_reference *memory,
                                                const uint64_t *general, uint64_t thread_pointer)
{
    return memory->displacement + (memory->is_thread_local ? thread_pointer : 0) +
           (memory->base == GFLOPS_OPERAND_NONE ? 0 : general[memory->base]) +
           (memory->index == GFLOPS_OPERAND_NONE
                ? 0
                : gflops_extend(general[memory->index], memory->index_width) * memory->scale);
}

/* A bit for each general register that the address depends on. */
static inline gflops_register_set gflops_reference_registers(const gflops_reference *memory)
{
    return (gflops_register_set)(UINT64_C(1) << memory->base | UINT64_C(1) << memory->index);
}

#endif
