/* What to change first, and what that will gain.
 *
 * A cure is a change that a user can make: a compiler flag, a setting, a rewritten loop. For each
 * one that applies, the code's time is predicted again as the cure would leave it, with every other
 * limit still in force. A cure that serves many loops is one item. Callers hold a gflops_guest. */
#ifndef GFLOPS_DERIVE_ADVICE_ADVICE_H
#define GFLOPS_DERIVE_ADVICE_ADVICE_H

#include "lib/derive/explain/explain.h"

#define GFLOPS_MAX_ADVICE 12
#define GFLOPS_MAX_ADVICE_SITES 6

/* A piece of code that a cure serves, with its wall time now and after the cure. */
typedef struct gflops_advice_site {
    const gflops_function *function; /* NULL where the profile has no functions */
    gflops_source_location place;    /* all zeros for a cure of the whole program */
    double seconds, seconds_after;
} gflops_advice_site;

/* The sentences may quote a file's or a library's name, which can be any bytes. */
typedef struct gflops_advice {
    const char *cure;       /* its key, such as "vectorize" */
    const char *limit;      /* the key of the limit that it lifts */
    const char *title;      /* a few words, such as "Vectorize" */
    gflops_sentence action; /* what to try, in a sentence or two; says if results can change */
    double seconds_saved;   /* of the row's wall time, if this alone is done */
    double speedup;         /* of the whole row */
    bool at_most;           /* those two are upper bounds, and no prediction */
    bool changes_results;   /* by rounding */
    bool widens;            /* it gives the code the CPU's own instruction set */
    gflops_advice_site sites[GFLOPS_MAX_ADVICE_SITES]; /* those that save most, best first */
    size_t site_count;                                 /* at least 1 */
    size_t all_site_count;                             /* listed or not */
} gflops_advice;

/* It points into the profile, and needs no freeing. */
typedef struct gflops_advice_list {
    /* To be said before the items: that the code was built for narrower vectors than the CPU has.
     * Else empty. */
    gflops_sentence preface;
    gflops_advice items[GFLOPS_MAX_ADVICE]; /* by seconds saved */
    size_t count;
    /* Without items: "Nothing worth changing ...", or what it takes to get advice. Else empty. */
    gflops_sentence otherwise;
    /* To be said after items that have a predicted gain: how rough that is. Else NULL. */
    const char *caution;
} gflops_advice_list;

/* For one row of a view. That of the total is the report's advice. */
gflops_advice_list gflops_advise(const gflops_profile *profile, const gflops_row *row);

/* What to try for a row: its best item with the gain, or else a hint. May be empty. */
gflops_sentence gflops_explanation_advice(const gflops_explanation *explanation);

/* "saves about 1.20 s (1.35×)", or "saves up to 1.20 s (1.35×)". */
gflops_sentence gflops_advice_gain(const gflops_advice *advice);

/* "solver.c:42, in solve, and 3 more", which the caller frees. NULL for a cure of the whole
 * program, or out of memory. */
char *gflops_advice_where(const gflops_advice *advice);

#endif
