/* What the instructions of a loop did, beyond their arithmetic. After a run, gflops run decodes the
 * functions that samples found, and weighs each instruction by how often it ran. That is exact in
 * blocks with floating-point work, and estimated from the bursts in the others. */
#ifndef GFLOPS_MODEL_CODE_EXECUTED_H
#define GFLOPS_MODEL_CODE_EXECUTED_H

#include "lib/model/fields/field.h"

/* The instructions among which a core finds work, as dependency_cycles assumes. */
#define GFLOPS_DATAFLOW_WINDOW 256
/* And the latencies that it assumes, in cycles. */
#define GFLOPS_ADD_CYCLES 2
#define GFLOPS_FMA_CYCLES 4
#define GFLOPS_ROOT_CYCLES 15

/* Each is a number of executions, unless it says otherwise. */
#define GFLOPS_EXECUTED_COUNTS(X)                                                                  \
    X(iterations)              /* of the machine's loop, however it was unrolled or vectorized */  \
    X(entries)                 /* into the loop; 0 where too few were seen */                      \
    X(instructions)            /* of any kind */                                                   \
    X(vector_instructions)     /* that need a floating-point or vector unit, also to shuffle */    \
    X(unbranched_instructions) /* if each iteration ran all of the loop's own */                   \
    X(unbranched_divisions)    /* likewise, its floating-point divisions and roots */              \
    X(chosen_integers)         /* likewise, copies of them on its rarer paths, as of an index */   \
    X(invariant_divisions)     /* floating-point ones whose divisor stays the same in the loop */  \
    X(integer_divisions)                                                                           \
    X(calls)                                                                                       \
    X(branches)             /* conditional ones */                                                 \
    X(inner_branches)       /* of those, the ones that neither repeat nor leave a loop */          \
    X(taken_branches)       /* with jumps, calls and returns */                                    \
    X(mispredictions)       /* in a model of a predictor, of all but the next */                   \
    X(mispredicted_exits)   /* of the branches that repeat or leave a loop */                      \
    X(resolution_cycles)    /* that the former wait for their conditions, in all */                \
    X(loads)                /* instructions, so a gather is one */                                 \
    X(stores)               /* likewise */                                                         \
    X(vector_loads)         /* of the loads, those for a floating-point or vector register */      \
    X(vector_stores)        /* likewise */                                                         \
    X(gathered_elements)    /* of gather and scatter instructions */                               \
    X(scattered_elements)   /* of those, the scatters' */                                          \
    X(sequential_loads)     /* the address follows on that of the iteration before */              \
    X(sequential_stores)    /* likewise */                                                         \
    X(interleaved_accesses) /* of both, those to one of many fields, or unrolled */                \
    X(strided_loads)        /* it moves by more, or by a variable */                               \
    X(strided_stores)       /* likewise */                                                         \
    X(column_accesses)      /* of both, those that the loop around it moves to the next element */ \
    X(indirect_loads)       /* it moves unevenly. All other accesses stay in one place */          \
    X(indirect_stores)      /* likewise */                                                         \
    X(nonaffine_accesses)   /* of both, those that depend on no data, as a[i % n] */               \
    X(irregular_l2_lines)   /* that strided and indirect accesses got from L2 or beyond */         \
    X(irregular_l3_lines)   /* of those, from L3 or beyond */                                      \
    X(irregular_dram_lines) /* and from DRAM */                                                    \
    X(conflict_loads)       /* that step by whole pages, and so miss L1 at any size */             \
    X(conflict_stores)      /* likewise */                                                         \
    X(chasing_loads)        /* whose address comes from their own result before */                 \
    X(reductions)           /* sums carried to the next iteration, and used for no more */         \
    X(recurrences)          /* other values that are carried so, but for counters */               \
    X(ordered_additions)    /* lanes beyond the first that SVE's fadda adds one by one */          \
    X(serial_cycles) /* the next, if each iteration or call waited for all of the one before */    \
    X(dependency_cycles) /* the time that a core with units to spare would need, in all */

typedef struct gflops_executed {
#define X(name) uint64_t name;
    GFLOPS_EXECUTED_COUNTS(X)
#undef X
} gflops_executed;

/* The time that a loop ran in a region, or in those inside that. */
typedef struct gflops_region_seconds {
    uint64_t region; /* gflops_region_id */
    double seconds;
} gflops_region_seconds;

/* A gflops_region_key, cut to what any reader of JSON holds exactly. */
static inline uint64_t gflops_region_id(uint64_t key)
{
    return key >> 11;
}

/* Of a loop without the loops inside it, or of what a function has outside all loops. */
typedef struct gflops_own_code {
    gflops_executed *executed; /* NULL where it was not decoded, or not counted */
    char *callee;              /* the function that its calls spent longest in, or NULL */
    double callee_seconds;     /* sampled in all that it calls, summed over threads */
    double math_seconds;       /* of those, in a library of mathematical functions */
    gflops_region_seconds *regions;
    size_t region_count;
} gflops_own_code;

/* An instruction of a loop or function that took much of the time. */
typedef struct gflops_instruction {
    uint64_t offset;     /* measured as the function's is */
    char *text;          /* as a disassembler shows it */
    unsigned line;       /* in the file of its loop, or else of its function; 0 if not known */
    uint64_t executions; /* 0 where they are not known */
    double seconds;      /* sampled, summed over threads; often those of the instruction before */
} gflops_instruction;

extern const gflops_schema gflops_own_code_schema, gflops_instruction_schema;

#endif
