/* A profile as every output shows it: figures derived, regions chosen and put in order, and what
 * the reader must be told. A view points into its profile. */
#ifndef GFLOPS_DERIVE_VIEW_H
#define GFLOPS_DERIVE_VIEW_H

#include "lib/derive/metrics.h"

#include <regex.h>

/* What must be said of a row's figures, beyond an incomplete count. */
enum {
    GFLOPS_CAVEAT_IMPOSSIBLE = 1 << 0,
    GFLOPS_CAVEAT_ABOVE_PEAK = 1 << 1,
    GFLOPS_CAVEAT_CHILDREN_EXCEED = 1 << 2,
    GFLOPS_CAVEAT_WITHOUT_PEAK = 1 << 3,
    GFLOPS_CAVEAT_TIME_ESTIMATED = 1 << 4,
    GFLOPS_CAVEAT_PEAK_ESTIMATED = 1 << 5,
    GFLOPS_CAVEAT_PEAK_DISTURBED = 1 << 6,
    GFLOPS_CAVEAT_SHORT_CALLS = 1 << 7,
    GFLOPS_CAVEAT_PARTIAL_BYTES = 1 << 8,
    GFLOPS_CAVEAT_PEAK_CAPPED = 1 << 9,
    GFLOPS_CAVEAT_PARTLY_TRACED = 1 << 10,
    GFLOPS_CAVEAT_TRACED_INSIDE = 1 << 11,
    GFLOPS_CAVEAT_TIME_TRACED = 1 << 12,
    GFLOPS_CAVEAT_FEW_SAMPLES = 1 << 13,
    GFLOPS_CAVEAT_TIME_SIMULATED = 1 << 14,
    GFLOPS_CAVEAT_UNWEIGHED = 1 << 15,
    GFLOPS_CAVEAT_PREEMPTED = 1 << 16,
    GFLOPS_CAVEAT_UNSTABLE = 1 << 19,
    GFLOPS_CAVEAT_FLOP_ESTIMATED = 1 << 20,
    GFLOPS_CAVEAT_BYTES_ESTIMATED = 1 << 24,
    GFLOPS_CAVEAT_TIME_COUNTED = 1 << 25,
};

#define GFLOPS_CAVEATS_OF_PEAK                                                                  \
    (GFLOPS_CAVEAT_WITHOUT_PEAK | GFLOPS_CAVEAT_PEAK_ESTIMATED | GFLOPS_CAVEAT_PEAK_DISTURBED | \
     GFLOPS_CAVEAT_PEAK_CAPPED)

typedef struct gflops_row {
    const gflops_entry *entry;
    const gflops_benchmark *benchmark; /* NULL for any other kind of row */
    const gflops_function *function;   /* likewise */
    const char *short_name;            /* of a function, unlike any other's; else NULL */
    gflops_metrics metrics;
    gflops_wide self_flop; /* less the children's */
    /* Of this region and those inside it, the flop of each that has no bytes of its own. */
    gflops_wide flop_without_bytes;
    bool self_known;
    bool last;      /* no sibling is shown after it */
    unsigned depth; /* 1 for an outermost region; 0 for the total and for benchmarks */
    unsigned caveats;
    unsigned unmarked; /* caveats that are too slight for a mark, or are said once for all rows */
    struct gflops_explanation **explained; /* where its view keeps what gflops_explain found */
} gflops_row;

/* As if nothing were inside the entry. */
gflops_row gflops_row_derive(const gflops_profile *profile, const gflops_entry *entry);

typedef struct gflops_order {
    const char *name;
    int (*compare)(const gflops_row *a, const gflops_row *b); /* negative where a is shown first */
} gflops_order;

#define GFLOPS_ORDER_COUNT 8
extern const gflops_order gflops_orders[GFLOPS_ORDER_COUNT];

/* All zeros shows everything, in the order of first entry. The regions that hold a chosen one are
 * always shown with it. */
typedef struct gflops_selection {
    const gflops_order *order; /* of siblings, and of benchmarks */
    bool reverse;
    const regex_t *filter; /* chooses by name, and all that is inside a region that it chooses */
    size_t depth;
    size_t top; /* the first so many regions in the order, or by time where none is given */
    /* Without top, at most so many functions, and fewer if the rest hardly matter; 0 for all.
     * Unless an order is given, functions are chosen by the larger of their shares of flop
     * and time, and shown by flop. */
    size_t chief_functions;
    size_t chief_regions;    /* without top, at most so many regions, chosen as by top; 0 for all */
    size_t chief_benchmarks; /* without top, the first so many; 0 for all */
    /* For one screen: functions are shown by time, the slightest are left out, and there are notes
     * only on what is shown. */
    bool brief;
    bool without_script;     /* as if the profile had no Python code */
    const regex_t *own_code; /* see calls/script.h */
} gflops_selection;

typedef struct gflops_note {
    const char *mark; /* that stands at the figures concerned; may be empty */
    bool warning;     /* a figure may mislead, as against being rough */
    char *text;
} gflops_note;

typedef struct gflops_view {
    const gflops_profile *profile;
    bool complete;         /* no count in the profile, shown or not, is incomplete */
    bool without_runtimes; /* no function of OpenMP or MPI is among those shown */
    bool without_parts;    /* JSON leaves out the loops, lines and instructions of functions */
    gflops_row total;
    gflops_row *region_rows;    /* one for each of the profile's regions */
    gflops_row *benchmark_rows; /* and benchmarks */
    const gflops_row **regions; /* those shown, each followed by the ones inside it */
    size_t region_count;
    const gflops_row **benchmarks; /* those shown */
    size_t benchmark_count;
    gflops_row *function_rows, *execution_rows; /* one for each of the profile's */
    const gflops_row **functions;               /* those shown */
    size_t function_count;
    struct gflops_short_name *short_names; /* that the functions' rows point into */
    struct gflops_inclusive *inclusive;    /* one for each of the profile's functions */
    const gflops_row **callers; /* functions with more than their own under them, by that time */
    size_t caller_count;
    size_t busy_function_count;        /* shown or not, that have a cost of their own */
    struct gflops_module_sum *modules; /* all, by flop and then by time */
    size_t module_count;
    struct gflops_script_view *script; /* NULL without Python code */
    const char *renamed;    /* a module's name or NULL: see gflops_pairing_find_renamed */
    gflops_wide samples;    /* of all functions */
    double sampled_seconds; /* that those stand for */
    gflops_note *notes;     /* on the whole profile, its own warnings first */
    size_t note_count;
    struct gflops_explanation **explanations; /* of the total, regions and functions; or NULLs */
    size_t explanation_count;
} gflops_view;

/* Returns 0 or -ENOMEM. Free the view either way. */
int gflops_view_build(gflops_view *view, const gflops_profile *profile,
                      const gflops_selection *selection);
void gflops_view_free(gflops_view *view);

/* Chooses the rows that are shown anew, and makes the notes. Returns 0 or -ENOMEM. */
int gflops_view_select(gflops_view *view, const gflops_selection *selection);

/* What is shown, by an index below its number: the total, the regions, the benchmarks, the
 * functions. */
size_t gflops_view_shown_count(const gflops_view *view);
const gflops_row *gflops_view_shown(const gflops_view *view, size_t index);

/* The time that a row stands for: for a benchmark, all its timed runs. 0 where it is unknown. */
double gflops_row_seconds(const gflops_row *row);

/* The longest of the rows shown whose own name the filter matches, and their
 * number. The total, where there is no filter or no such row. */
const gflops_row *gflops_view_pick(const gflops_view *view, const regex_t *filter, size_t *count);

/* The row of the region that holds this one, or NULL. */
const gflops_row *gflops_view_parent(const gflops_view *view, const gflops_row *row);

#endif
