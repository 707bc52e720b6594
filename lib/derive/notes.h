/* What a view's reader must be told, and the marks that point to it from the figures. */
#ifndef GFLOPS_DERIVE_NOTES_H
#define GFLOPS_DERIVE_NOTES_H

#include "lib/derive/view.h"
#include "lib/model/format/name_list.h"

/* Roughly what entering and leaving a region costs, with its two readings of the clock. */
#define GFLOPS_REGION_NANOSECONDS 60

#define GFLOPS_INCOMPLETE_MARK "*"

/* The figures that a mark can stand at. */
enum {
    GFLOPS_FIGURE_TIME = 1 << 0,
    GFLOPS_FIGURE_FLOP = 1 << 1,
    GFLOPS_FIGURE_RATE = 1 << 2,
    GFLOPS_FIGURE_PERCENT = 1 << 3,
    GFLOPS_FIGURE_PEAK = 1 << 4,
    GFLOPS_FIGURE_BANDWIDTH = 1 << 5,
    GFLOPS_FIGURE_INTENSITY = 1 << 6,
    GFLOPS_FIGURE_INTEGER_OPS = 1 << 7,
    GFLOPS_FIGURE_INTEGER_RATE = 1 << 8,
};

typedef struct gflops_caveat {
    unsigned bit;
    const char *key; /* in JSON and CSV */
    const char *mark;
    unsigned figures;
    bool warning;
    const char *title;
    const char *sentence;
} gflops_caveat;

/* Takes the first caveat out of a set, or returns NULL when none is left. */
const gflops_caveat *gflops_caveat_next(unsigned *caveats);

typedef struct gflops_marks {
    char text[2];
} gflops_marks;

/* The mark, if any, that goes before one figure of a row: "!" where it cannot be right, else "*"
 * where a part of the work is missing from it, else "~" where it is rough. */
gflops_marks gflops_marks_of(const gflops_row *row, unsigned figure);

/* Fills the view's notes from all its rows; if brief, the caveats from those shown. Returns 0 or
 * -ENOMEM. */
int gflops_notes_collect(gflops_view *view, bool brief);

#endif
