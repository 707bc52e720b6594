/* The answer that a report and the dashboard lead with. */
#ifndef GFLOPS_TOOLS_FORMATS_SECTIONS_HEADLINE_H
#define GFLOPS_TOOLS_FORMATS_SECTIONS_HEADLINE_H

#include "lib/derive/view.h"

typedef struct gflops_headline_line {
    const char *label; /* "Rate", "Peak", "Work", "Time", "Limits", "Memory" or "Ranks" */
    char text[512];
} gflops_headline_line;

typedef struct gflops_headline {
    const gflops_row *subject; /* the total; or of a program of benchmarks, the fastest */
    gflops_headline_line lines[8];
    size_t count;
    char failure[48]; /* a sentence if the program exited with a status other than 0; or empty */
} gflops_headline;

gflops_headline gflops_headline_of(const gflops_view *view);

#endif
