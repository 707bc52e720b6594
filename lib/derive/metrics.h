/* Computes an entry's flop, rates and percent of peak from its stored counts and times. No other
 * code derives these, so that all outputs agree. */
#ifndef GFLOPS_DERIVE_METRICS_H
#define GFLOPS_DERIVE_METRICS_H

#include "lib/model/profile/profile.h"

/* Unknown figures are NaN. */
typedef struct gflops_metrics {
    double gflops, integer_gops;
    double peak_gflops;                    /* for this mix of precisions and these threads */
    double peak_flop_per_cycle, clock_ghz; /* its two factors, where it was measured per cycle */
    double peak_integer_gops;              /* the same for its integer work */
    double peak_percent;                   /* the shares of those two peaks, added up */
    bool has_integer_work;                 /* else its integer operations are left out of that */
    unsigned without_peak; /* a bit for each unit that was left out of the percentage */
    bool peak_estimated, peak_disturbed;
    /* Faster than any mix of instructions can run here: the work that was counted was not done. */
    bool impossible;
    bool peak_given;        /* by GFLOPS_PEAK, for some precision */
    unsigned with_peak;     /* a bit for each unit that the percentage covers */
    unsigned peak_units;    /* those of them that name the peak: all but a few stray operations */
    bool covers_nearly_all; /* what was left out of the percentage is a few stray operations */
    unsigned peak_threads;  /* that the peak is for */
    bool counted;           /* whether source and flop are known */
    gflops_source source;
    gflops_wide flop, integer_ops;
    uint64_t bytes; /* 0 where no source has any */
    gflops_source bytes_source;
    double gbytes_per_second, flop_per_byte;
} gflops_metrics;

/* Whether it has flop or integer operations. */
static inline bool gflops_metrics_have_work(const gflops_metrics *metrics)
{
    return metrics->flop + metrics->integer_ops > 0;
}

/* With the clock's own cost taken off, a benchmark whose work is gone can have no time at all. */
static inline bool gflops_benchmark_is_impossible(const gflops_metrics *metrics,
                                                  const gflops_entry *entry)
{
    return metrics->impossible || (gflops_metrics_have_work(metrics) && entry->seconds <= 0);
}

/* Where there is room for one count, rate or peak, a row with more integer work than flop shows
 * that of its integer operations. */
static inline bool gflops_metrics_are_integer(const gflops_metrics *metrics)
{
    return metrics->has_integer_work && metrics->integer_ops > metrics->flop;
}

typedef struct gflops_main_work {
    double count, rate, peak, per_byte;
} gflops_main_work;

gflops_main_work gflops_metrics_main_work(const gflops_metrics *metrics);

/* That source's counts as the public struct. */
void gflops_entry_counts(const gflops_entry *entry, gflops_counts *counts);

/* False where the tally does not give a width for all of its flop. */
bool gflops_tally_split_widths(const gflops_tally *tally, gflops_width_flop *flop);

/* NaN unless the count is known and the time is above zero. */
double gflops_tally_gflops(const gflops_tally *tally, double seconds);
double gflops_tally_integer_gops(const gflops_tally *tally, double seconds);

/* The peak that an entry's work on one unit is held against: the machine's for its threads, or
 * in a merged job the sum over the cores that it used; at its own clock, if that is known. False
 * where there is none. */
bool gflops_entry_roof(const gflops_entry *entry, const gflops_machine *machine, gflops_unit unit,
                       gflops_roof *roof);

gflops_metrics gflops_metrics_derive(const gflops_entry *entry, const gflops_machine *machine);

/* For any entry of a profile. A function has integer work only if the total, a region or a
 * benchmark has. */
gflops_metrics gflops_metrics_derive_in(const gflops_profile *profile, const gflops_entry *entry);

/* "declared" for the bytes of GF_BYTES, else the source that saw them move. NULL without bytes. */
const char *gflops_metrics_bytes_origin(const gflops_metrics *metrics);

/* How evenly the threads that did arithmetic shared it. */
typedef struct gflops_balance {
    size_t threads;
    gflops_wide least, most; /* flop, with any integer work */
    double most_over_mean;
} gflops_balance;

gflops_balance gflops_balance_derive(const gflops_entry *entry);

/* Why a rate can be above the peak, and what an impossible one means. */
extern const char gflops_above_peak_sentence[], gflops_impossible_sentence[];

/* "f32, bf16-tile" for a set of units. */
typedef struct gflops_unit_list {
    char text[12 * GFLOPS_UNIT_COUNT];
} gflops_unit_list;
gflops_unit_list gflops_unit_list_of(unsigned units);

#endif
