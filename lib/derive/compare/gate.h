/* Gates: the limits that a user sets on the growth of flop or time, by which a comparison passes or
 * fails, as in continuous integration. */
#ifndef GFLOPS_DERIVE_COMPARE_GATE_H
#define GFLOPS_DERIVE_COMPARE_GATE_H

#include "lib/derive/compare/comparison.h"

enum {
    GFLOPS_GATE_FLOP,
    GFLOPS_GATE_TIME,
    GFLOPS_GATE_COUNT
};

/* A limit is a whole number of these, so that counts can be held to it exactly. */
#define GFLOPS_LIMIT_PER_PERCENT 1000000
#define GFLOPS_LIMIT_MAX_PERCENT 1000000

typedef enum gflops_gate_outcome {
    GFLOPS_OUTCOME_NONE, /* the gate does not apply */
    GFLOPS_OUTCOME_WITHIN,
    GFLOPS_OUTCOME_NOISE, /* passes, but is not known to be within the limit */
    GFLOPS_OUTCOME_UNJUDGED,
    GFLOPS_OUTCOME_BEYOND,
    GFLOPS_OUTCOME_FAILED, /* a wrong answer */
    GFLOPS_OUTCOME_COUNT
} gflops_gate_outcome;

/* In JSON, and for people. */
extern const char *const gflops_outcome_keys[GFLOPS_OUTCOME_COUNT];
extern const char *const gflops_outcome_texts[GFLOPS_OUTCOME_COUNT];

typedef struct gflops_gate_result {
    gflops_gate_outcome outcome;
    const char *remark; /* why it could not be judged, or how far it can be trusted; or NULL */
} gflops_gate_result;

typedef struct gflops_gate_kind {
    const char *name; /* of its option, and its key in JSON */
    gflops_gate_result (*judge)(const gflops_change *change, uint64_t limit);
} gflops_gate_kind;

extern const gflops_gate_kind gflops_gate_kinds[GFLOPS_GATE_COUNT];

typedef struct gflops_gates {
    /* What the user asks for. */
    struct gflops_gate {
        bool set;
        uint64_t limit;
        /* The rest is from gflops_gates_apply. */
        size_t counts[GFLOPS_OUTCOME_COUNT];
        bool empty; /* it had nothing to judge */
        bool passed;
    } items[GFLOPS_GATE_COUNT];
    bool allow_unjudged;
    bool paired; /* the runs are, so that other times, such as a function's, are not judged */
    bool passed; /* every gate did, and some entry is on both sides */
} gflops_gates;

/* Reads a percentage such as 5, 0.25 or 5%. Returns false for anything else. */
bool gflops_limit_parse(const char *text, uint64_t *limit);
double gflops_limit_percent(uint64_t limit);

void gflops_gates_apply(gflops_gates *gates, const gflops_comparison *comparison);

/* Whether more rounds would change nothing: each interval is on one side of the time gate's limit,
 * or without that gate shows a change or the lack of one. */
bool gflops_gates_are_decided(const gflops_gates *gates, const gflops_comparison *comparison);

gflops_gate_result gflops_gates_judge(const gflops_gates *gates, int gate,
                                      const gflops_change *change);

#endif
