/* The part of a view that is in Python's terms. It is a view of its own, of a profile whose
 * functions are Python's, so whatever shows functions can show those. */
#ifndef GFLOPS_DERIVE_SCRIPT_VIEW_H
#define GFLOPS_DERIVE_SCRIPT_VIEW_H

#include "lib/derive/view.h"

/* A function, or one of the lines that follow it. */
typedef struct gflops_script_row {
    const gflops_function *function;
    const gflops_line *line; /* NULL for the function itself */
} gflops_script_row;

typedef struct gflops_script_view {
    gflops_profile profile; /* it owns only its functions */
    gflops_view view;
    gflops_cost sum; /* of all lines */
    size_t line_count;
    bool leads;              /* Python has much of the flop or the time, so reports begin with it */
    gflops_script_row *rows; /* the chief lines of the functions shown */
    size_t row_count, shown_line_count;
} gflops_script_view;

/* Steps of gflops_view_build, gflops_view_select and gflops_view_free. Without script frames the
 * view's script stays NULL. Return 0 or -ENOMEM. */
int gflops_script_view_build(gflops_view *view, const gflops_selection *selection);
int gflops_script_view_select(gflops_script_view *script, const gflops_selection *selection);
void gflops_script_view_free(gflops_script_view *script);

/* NULL unless it leads. */
const gflops_script_view *gflops_view_leading_script(const gflops_view *view);

/* The row's cost and its figures, which point into entry. */
gflops_row gflops_script_row_derive(const gflops_script_view *script, gflops_script_row row,
                                    gflops_cost *cost, gflops_entry *entry);

/* Says how many lines are shown, and how exact they are. */
typedef struct gflops_script_sentence {
    char text[576];
} gflops_script_sentence;
gflops_script_sentence gflops_script_view_sentence(const gflops_view *view);

#endif
