/* What the reports for people show of the loops that were explained. */
#ifndef GFLOPS_TOOLS_FORMATS_SECTIONS_LOOPS_H
#define GFLOPS_TOOLS_FORMATS_SECTIONS_LOOPS_H

#include "lib/derive/explain/factors.h"
#include "lib/model/format/number.h"
#include "tools/formats/sections/report.h"

/* The limit's key, with the level for memory: "latency", "memory (L2)". */
gflops_number gflops_report_limit(gflops_factor limit, gflops_level level);

/* The same as a table of functions has it for a row; it may be empty. */
gflops_number gflops_report_function_limit(const gflops_view *view, const gflops_row *row);

/* A table of the program's hottest loops, each with its figures and its limit. */
void gflops_report_hottest_loops(const gflops_report *report, gflops_page *page);

/* For a function's row: what limits each of its chief loops, where it has several; and their
 * machine code. */
void gflops_report_loop_limits(const gflops_view *view, const gflops_row *row, gflops_page *page);
void gflops_report_instructions(const gflops_report *report, const gflops_row *row,
                                gflops_page *page);

#endif
