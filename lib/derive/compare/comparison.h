/* Compares an old and a new set of runs, for the compare command and the dashboard alike.
 *
 * pairing.c finds the same region, benchmark or function in every run, time_change.c or pairs.h
 * decides whether its time changed by more than noise, and gate.h holds the changes to the user's
 * limits. A comparison points into its runs, which must outlive it. Unknown figures are NaN. */
#ifndef GFLOPS_DERIVE_COMPARE_COMPARISON_H
#define GFLOPS_DERIVE_COMPARE_COMPARISON_H

#include "lib/base/hash_map.h"
#include "lib/derive/compare/runs.h"

enum {
    GFLOPS_OLD,
    GFLOPS_NEW,
    GFLOPS_SIDE_COUNT
};

/* Two-sided, for both rank tests. Five samples or five runs a side can reach it. */
#define GFLOPS_COMPARE_LEVEL 0.025
#define GFLOPS_COMPARE_WANTED_RUNS 5

/* One list of a profile. */
typedef struct gflops_entry_kind {
    const char *key; /* in JSON */
    const char *title;
    const gflops_row *(*rows)(const gflops_view *view, size_t *count);
} gflops_entry_kind;

enum {
    GFLOPS_LIST_TOTAL,
    GFLOPS_LIST_REGIONS,
    GFLOPS_LIST_BENCHMARKS,
    GFLOPS_LIST_FUNCTIONS,
    GFLOPS_LIST_COUNT
};
extern const gflops_entry_kind gflops_entry_kinds[GFLOPS_LIST_COUNT];

/* What makes an entry the same one in every run. */
typedef struct gflops_identity {
    gflops_key key;
    const char *name; /* NULL for a function with no cost of its own, which is not paired */
    const char *module;
    size_t occurrence;
} gflops_identity;

/* One for each row of a list, for the caller to free. NULL when out of memory. */
gflops_identity *gflops_pairing_identify(const gflops_view *view, int list);

/* Tells each view which of its modules is a program that not all the runs have under that name, so
 * that the functions of app.old pair with those of app.new. It comes before all else here. */
void gflops_pairing_find_renamed(const gflops_runs sides[GFLOPS_SIDE_COUNT]);

/* An entry on one side. */
typedef struct gflops_compared_entry {
    const gflops_row **rows; /* one for each run, NULL where the run lacks it */
    size_t run_count;        /* that have it */
    /* Of the fastest run, or of one in which the case failed. Its metrics are from the source that
     * is compared. Its entry is NULL where no run has it. */
    gflops_row row;
    const gflops_view *view;    /* of that run */
    const gflops_row *original; /* in that view */
    /* The row's; but the mean of the runs for a function, and the median of paired times. */
    double seconds;
    uint64_t samples;    /* of a function, in all runs */
    uint32_t incomplete; /* in any run */
    bool unsteady;       /* the runs do not agree on its counts */
    bool benchmarked;    /* in any run */
    bool disturbed;      /* in every run */
} gflops_compared_entry;

typedef enum gflops_change_verdict {
    GFLOPS_VERDICT_ADDED,
    GFLOPS_VERDICT_REMOVED,
    GFLOPS_VERDICT_FAILED,
    GFLOPS_VERDICT_SKIPPED,
    GFLOPS_VERDICT_WAS_UNTIMED, /* failed or skipped on the old side only */
    GFLOPS_VERDICT_HAS_BENCHMARKS,
    GFLOPS_VERDICT_UNKNOWN,
    GFLOPS_VERDICT_NO_SAMPLES,
    GFLOPS_VERDICT_FEW_SAMPLES,
    GFLOPS_VERDICT_WITHIN_NOISE,
    GFLOPS_VERDICT_DISTURBED, /* no change was found, but a side never had its core to itself */
    GFLOPS_VERDICT_FASTER,
    GFLOPS_VERDICT_SLOWER,
    GFLOPS_VERDICT_COUNT
} gflops_change_verdict;

typedef struct gflops_verdict_row {
    const char *key; /* in JSON */
    const char *text;
    bool warning;
} gflops_verdict_row;

extern const gflops_verdict_row gflops_verdicts[GFLOPS_VERDICT_COUNT];

typedef struct gflops_change {
    gflops_key key; /* of its identity */
    const char *name;
    const char *short_name; /* for people */
    const char *module;     /* the name of a function's, else NULL */
    size_t parent;          /* in its list, or GFLOPS_NO_PARENT */
    size_t occurrence;      /* the number of earlier entries of this name */
    unsigned depth;         /* 0 without a parent */
    gflops_compared_entry sides[GFLOPS_SIDE_COUNT];

    bool counted; /* both sides have a count from this source */
    gflops_source source;
    bool unlike;         /* one count is of the traced part alone, and the other of the whole */
    double flop_percent; /* unknown from zero to more */

    gflops_change_verdict verdict;
    double time_percent;
    double total_seconds; /* of the old side */
    double noise_percent; /* that the change had to pass */
    double p_value;
    const char *test; /* "pairs", "samples" or "runs"; NULL where there was none */
    size_t pair_count;
    double low_percent, high_percent; /* the interval of the change, from enough pairs */
} gflops_change;

/* The new side's entries in their order, then those removed; each before the ones inside it.
 * Functions are by their change of flop, and then by time. */
typedef struct gflops_changes {
    gflops_change *items;
    size_t count;
    size_t in_both;
} gflops_changes;

typedef struct gflops_comparison {
    gflops_runs sides[GFLOPS_SIDE_COUNT]; /* borrowed */
    const struct gflops_pairs *pairs; /* borrowed too; NULL where the runs were read from files */
    bool alternated;                  /* the two sides' runs alternated */
    gflops_changes lists[GFLOPS_LIST_COUNT];
    size_t in_both; /* entries other than the total, unless that has paired times */
    gflops_note *notes;
    size_t note_count;
} gflops_comparison;

/* Each side has at least one run. With pairs, times come from those. Returns 0 or -ENOMEM. Free
 * the comparison either way. */
int gflops_comparison_build(gflops_comparison *comparison, gflops_runs old, gflops_runs new,
                            const struct gflops_pairs *pairs);
void gflops_comparison_free(gflops_comparison *comparison);

bool gflops_change_is_in_both(const gflops_change *change);

/* Whether both counts are known, complete, alike and the same in every run. */
bool gflops_change_is_exact(const gflops_change *change);

/* Standard errors. A program has many functions, and each is a chance of a false alarm. */
#define GFLOPS_SAMPLING_ERRORS 3.0
/* What the clock's frequency moves a time by, between runs that nothing else disturbs. */
#define GFLOPS_CLOCK_DRIFT 0.05

/* For a function on both sides: the change of time, in percent, that sampling alone can make.
 * Infinite where there are too few samples to say. */
double gflops_change_sampling_noise(const gflops_change *change);

/* Whether so much more time is what one interruption by the scheduler adds, and nothing to the
 * program. Never for a benchmark, whose time is that of one of many runs. */
bool gflops_change_is_slight(const gflops_change *change, double percent);

/* A counter that differs between the sides. */
typedef struct gflops_counter_change {
    gflops_counter counter;
    uint64_t counts[GFLOPS_SIDE_COUNT];
} gflops_counter_change;

/* Returns their number, which is 0 unless the change is counted. */
size_t gflops_change_mix(const gflops_change *change,
                         gflops_counter_change mix[GFLOPS_COUNTER_COUNT]);

/* The steps of gflops_comparison_build, each in a file of its own. Some return 0 or -ENOMEM. */
int gflops_comparison_pair(gflops_comparison *comparison, int list);
int gflops_comparison_judge_time(const gflops_comparison *comparison, gflops_change *change);
void gflops_comparison_pool_samples(gflops_compared_entry *side, const gflops_runs *runs);
void gflops_comparison_choose_functions(gflops_comparison *comparison);
int gflops_comparison_collect_notes(gflops_comparison *comparison);

#endif
