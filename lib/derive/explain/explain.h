/* Explains why a region or function runs below the machine's peak.
 *
 * The percent of peak is split into factors, one for each cause: scalar code, a dependency chain,
 * memory and so on. Their product is the fraction of the peak that was reached, and what no cause
 * accounts for is the factor "unexplained". bounds.h computes the least time that each resource
 * needs, factors.h turns those times into factors and picks the limit, loops.h does both for each
 * loop, and sentences.c words the result. docs/internals.md has the method. Callers hold a
 * gflops_guest. */
#ifndef GFLOPS_DERIVE_EXPLAIN_EXPLAIN_H
#define GFLOPS_DERIVE_EXPLAIN_EXPLAIN_H

#include "lib/derive/explain/loops.h"

typedef enum gflops_diagnosis {
    /* There are factors. */
    GFLOPS_DIAGNOSIS_LIMITED,
    GFLOPS_DIAGNOSIS_NEAR_PEAK,
    GFLOPS_DIAGNOSIS_WEAK, /* too much is unexplained */
    /* There are none. */
    GFLOPS_DIAGNOSIS_NOT_TRACED,
    GFLOPS_DIAGNOSIS_NO_FLOP,
    GFLOPS_DIAGNOSIS_INCOMPLETE,
    GFLOPS_DIAGNOSIS_NO_PERCENT,
    GFLOPS_DIAGNOSIS_NO_METRICS,
    GFLOPS_DIAGNOSIS_NO_TIMINGS,
    GFLOPS_DIAGNOSIS_NO_MODEL,
} gflops_diagnosis;

typedef struct gflops_explanation {
    const gflops_profile *profile;
    const gflops_row *row;
    const gflops_machine *machine;
    gflops_diagnosis diagnosis;
    gflops_factor limit; /* or GFLOPS_NO_LIMIT; even a row without flop may have one */

    /* Where the row was explained loop by loop: its threads' seconds, and their parts by limit.
     * Else 0. */
    double seconds, limit_seconds[GFLOPS_LIMIT_COUNT];
    /* Then the hottest of the loops with its limit, if any: see gflops_loop_explain. */
    const gflops_function *function;
    const gflops_function_loop *loop;

    /* The rest is for the diagnoses that have factors. */
    double factors[GFLOPS_FACTOR_COUNT]; /* their product is the percent of peak, over 100 */
    gflops_factor chief;                 /* the limit; or where that is weak, the largest known */
    gflops_level level;                  /* of the memory factor */
    bool rough;                          /* the time or a roof is */
    bool memory_unseen; /* it uses some, whose traffic or roofs are unknown or refuted */
    gflops_resources resources;
    gflops_bounds bounds;
    gflops_source_location place;
} gflops_explanation;

gflops_explanation gflops_explain(const gflops_profile *profile, const gflops_row *row);

static inline bool gflops_explanation_has_factors(const gflops_explanation *explanation)
{
    return explanation->diagnosis <= GFLOPS_DIAGNOSIS_WEAK;
}

/* False where the time taken shows that the chains overlapped. */
bool gflops_explanation_chain_holds(const gflops_explanation *explanation);

/* The row's traced counts. */
const gflops_tally *gflops_explanation_tally(const gflops_explanation *explanation);

/* The key of the limit, such as "scalar", "none" or "unknown". */
const char *gflops_explanation_limit(const gflops_explanation *explanation);

/* The line, or else the code, of a row that has most of an explanation's chief factor. */
gflops_source_location gflops_source_location_find(const gflops_profile *profile,
                                                   const gflops_explanation *explanation);

/* Where a function is defined. The body of an OpenMP region has no such place in the debug
 * information, and gets its first line. */
gflops_source_location gflops_source_location_of(const gflops_function *function);

/* "solve (solver.c:42)" or the like, which the caller frees. NULL where nothing is known of it, or
 * out of memory. */
char *gflops_source_location_text(const gflops_source_location *place);

typedef struct gflops_sentence {
    char text[400];
} gflops_sentence;

/* What limits the row, or why that is unknown. */
gflops_sentence gflops_explanation_sentence(const gflops_explanation *explanation);

/* What limits a loop, or why that is unknown. */
gflops_sentence gflops_loop_sentence(const gflops_loop_explanation *loop);

/* A factor's title, with the level for memory. */
gflops_sentence gflops_explanation_title(const gflops_explanation *explanation,
                                         gflops_factor factor);

/* What else the counts show, whatever the limit is. */
typedef struct gflops_notice {
    const char *key;
    gflops_sentence words;
} gflops_notice;

/* Finds the next one. *cursor starts at 0. */
bool gflops_notice_next(const gflops_explanation *explanation, unsigned *cursor,
                        gflops_notice *notice);

#endif
