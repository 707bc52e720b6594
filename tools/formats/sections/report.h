/* The output formats of gflops report. Each writes to a stream and returns 0 or -ENOMEM. */
#ifndef GFLOPS_TOOLS_FORMATS_SECTIONS_REPORT_H
#define GFLOPS_TOOLS_FORMATS_SECTIONS_REPORT_H

#include "lib/derive/view.h"
#include "lib/text/page.h"
#include "lib/text/table.h"

typedef struct gflops_report {
    gflops_view *view; /* only the text report changes it, by choosing its rows anew */
    /* What a report for people otherwise sums up or leaves out; JSON always has both. */
    bool every_thread;
    bool call_paths;
    bool explain;
    bool verbose;
    bool after_run;             /* it is what gflops run prints */
    const char *saved_as;       /* and the profile is there; or NULL */
    gflops_selection selection; /* that made the view */
    bool is_buffered;           /* text goes to standard output, whatever stream it is written to */
    const regex_t *filter;      /* or NULL */
    bool chosen; /* the user chose the functions, so even their least loops are listed */
    const char *source_folder; /* where to look for source files first, or NULL */
    const gflops_row *subject; /* of a badge */
    gflops_peak_need roofs;    /* of a roofline */
} gflops_report;

int gflops_report_text(const gflops_report *report, FILE *file);
int gflops_report_markdown(const gflops_report *report, FILE *file);
int gflops_report_json(const gflops_report *report, FILE *file);
int gflops_report_csv(const gflops_report *report, FILE *file);
int gflops_report_roofline(const gflops_report *report, FILE *file);
int gflops_report_badge(const gflops_report *report, FILE *file);
int gflops_report_source(const gflops_report *report, FILE *file);
int gflops_report_folded_flop(const gflops_report *report, FILE *file);
int gflops_report_folded_time(const gflops_report *report, FILE *file);
int gflops_report_callgrind(const gflops_report *report, FILE *file);
/* Needs a profile from gflops_input_read_ranks. */
int gflops_report_prometheus(const gflops_report *report, FILE *file);

/* Prints the warnings to stderr, for a format that has no place for them. */
void gflops_report_warn(const gflops_view *view);

/* Prints the report of gflops run to a descriptor. Returns 0 or a negative errno value. */
int gflops_report_after_run(const gflops_profile *profile, const char *saved_as, int fd);

/* The text report that fits a screen. It chooses the view's rows anew. */
void gflops_report_overview(const gflops_report *report, gflops_view *view, gflops_page *page);

/* Sections of the two formats for people. Each prints nothing where it has nothing to say. */
void gflops_report_headline(const gflops_report *report, const gflops_view *view,
                            gflops_page *page);
void gflops_report_benchmarks(const gflops_view *view, gflops_page *page);
void gflops_report_script(const gflops_view *view, gflops_page *page);
void gflops_report_top_functions(const gflops_view *view, gflops_page *page);
void gflops_report_advice(const gflops_view *view, size_t most, gflops_page *page);
void gflops_report_whole_names(const gflops_view *view, gflops_page *page);
void gflops_report_threads(const gflops_report *report, gflops_page *page);
void gflops_report_callers(const gflops_report *report, gflops_page *page);
void gflops_report_functions(const gflops_view *view, gflops_page *page);
void gflops_report_inclusive(const gflops_report *report, gflops_page *page);
void gflops_report_modules(const gflops_view *view, gflops_page *page);
void gflops_report_loops(const gflops_report *report, gflops_page *page);
void gflops_report_processes(const gflops_report *report, gflops_page *page);
void gflops_report_explanations(const gflops_report *report, gflops_page *page);
void gflops_report_trace(const gflops_report *report, gflops_page *page);

/* Says how many functions are shown, and their shares. time is the percentage in other rows. */
void gflops_report_functions_shown(const gflops_view *view, double time, gflops_page *page);

/* Adds a cell with the row's name and its parent's, which mostly tells regions of one name apart.
 */
void gflops_report_add_region(gflops_table *table, const gflops_view *view, const gflops_row *row);
/* Prints the table under a heading, unless it is empty, and frees it. */
void gflops_report_finish_section(gflops_table *table, gflops_page *page, const char *heading);

#endif
