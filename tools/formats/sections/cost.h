/* The cells that the tables of functions, modules, loops and lines share. */
#ifndef GFLOPS_TOOLS_FORMATS_SECTIONS_COST_H
#define GFLOPS_TOOLS_FORMATS_SECTIONS_COST_H

#include "lib/derive/whole_program_view.h"
#include "lib/text/summary.h"

#define GFLOPS_COST_COLUMN_COUNT 6

/* Fills in the columns for gflops_report_add_cost: flop, its share, the main vector width, samples,
 * their share, and time. Those of which the profile has nothing are hidden. */
void gflops_report_cost_columns(gflops_column *columns, const gflops_view *view, const char *time);

/* row is that of the cost. */
void gflops_report_add_cost(gflops_table *table, const gflops_view *view, const gflops_row *row,
                            const gflops_cost *cost);

/* "12.5%". Empty for none, or NaN. */
gflops_number gflops_report_share(double percent);

/* Finds the width that has most of the work, and returns its percentage; 0 where none is known. */
double gflops_report_chief_width(const gflops_row *row, int *chief);

/* "256-bit", or "scalar 60%" where there are others too. Empty without flop. */
gflops_number gflops_report_width(const gflops_row *row);

/* Adds a cell with a file's name, shortened if it is long, and an ending such as ":42". */
void gflops_report_add_place(gflops_table *table, const char *place, const char *ending);

/* "gemm.c:12-19", or the range of its addresses without debug information. The caller frees it.
 * NULL when out of memory. */
char *gflops_report_loop_name(const gflops_function_loop *loop);

/* Adds cells for the share of the time, the time, the share of the flop, GFLOPS_INTEGER_COLUMNS,
 * GFlops and percent of peak. */
void gflops_report_add_rates(gflops_table *table, const gflops_view *view, const gflops_row *row,
                             const gflops_cost *cost);

#endif
