/* The reasons why a count may be incomplete: their names in files, and their words for people. */
#ifndef GFLOPS_MODEL_COUNTS_INCOMPLETE_H
#define GFLOPS_MODEL_COUNTS_INCOMPLETE_H

#include <stdint.h>
#include <stdio.h>

/* What a reader sets for a reason, or a counter, of a later release. */
#define GFLOPS_INCOMPLETE_UNKNOWN (UINT32_C(1) << 31)

/* Only a merge gives this reason, so it is not among the public ones. */
#define GFLOPS_INCOMPLETE_PARTIAL_JOB (UINT32_C(1) << 30)

/* With one of these, a count of nothing at all is unknown rather than 0. */
#define GFLOPS_INCOMPLETE_BLIND \
    (GFLOPS_INCOMPLETE_NOT_COUNTED | GFLOPS_INCOMPLETE_NO_TRACER | GFLOPS_INCOMPLETE_NO_MACROS)

/* The reasons that leave every function's count in doubt, not just the total. */
#define GFLOPS_INCOMPLETE_OF_FUNCTIONS \
    (GFLOPS_INCOMPLETE_UNFOLLOWED | GFLOPS_INCOMPLETE_LIMIT | GFLOPS_INCOMPLETE_THREAD_UNTRACED)

typedef struct gflops_reason {
    uint32_t bit;
    const char *key;
    const char *sentence; /* in lower case, without a full stop */
} gflops_reason;

/* Takes the first reason out of a set, or returns NULL when none is left. Bits that this release
 * has no row for come last, as one reason. */
const gflops_reason *gflops_reason_next(uint32_t *incomplete);

/* Why the tracer last failed in this process, as inert text that is never freed; or NULL. */
extern const char *_Atomic gflops_no_tracer_cause;

/* Prints a line for each reason. */
void gflops_reasons_print(FILE *file, const char *indent, uint32_t incomplete);

#endif
