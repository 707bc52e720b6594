/* Profiles as metrics in Prometheus's text format. These need a gflops_guest. */
#ifndef GFLOPS_TEXT_PROMETHEUS_H
#define GFLOPS_TEXT_PROMETHEUS_H

#include "lib/base/hash_map.h"
#include "lib/derive/view.h"

/* A process shows so many regions, unless the user chooses others. */
#define GFLOPS_PROMETHEUS_REGIONS 100

/* The values of the labels that all series of a process have. A text may be NULL. */
typedef struct gflops_common_labels {
    const char *job, *host, *program, *process;
    unsigned rank;
} gflops_common_labels;

/* "4711-9c40f1a2", from an id and a start in nanoseconds: ids alone are used again. */
typedef struct gflops_process_label {
    char text[32];
} gflops_process_label;
gflops_process_label gflops_process_label_of(int64_t pid, int64_t started);

/* The series of some processes. All zeros is empty. */
typedef struct gflops_exposition {
    struct gflops_series *series;
    size_t count;
    gflops_lookup places;  /* of the series, by metric and labels */
    gflops_lookup regions; /* the value of each path's label */
    gflops_lookup labels;  /* those values, which are taken */
    size_t most_regions;   /* paths beyond so many are left out; 0 for no limit */
    bool without_totals;   /* another writer has them */
    bool was_reset, out_of_memory;
} gflops_exposition;

/* Sets the series of the view's total and its shown regions; a counter that is there already never
 * goes down. The stamp says when those were taken; with an interval of 0, at the end. */
void gflops_exposition_add(gflops_exposition *exposition, const gflops_common_labels *common,
                           const gflops_view *view, gflops_stamp stamp);

/* Hides every series until it is set again. After a reset of the profile, counters go on from where
 * they stand. */
void gflops_exposition_renew(gflops_exposition *exposition, bool after_reset);

/* A gflops_file_writer, whose context is an exposition. Returns 0 or -ENOMEM. */
int gflops_exposition_write(FILE *file, const void *context);

void gflops_exposition_free(gflops_exposition *exposition);

#endif
