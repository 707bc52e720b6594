/* The output formats of gflops compare. */
#ifndef GFLOPS_TOOLS_FORMATS_COMPARE_H
#define GFLOPS_TOOLS_FORMATS_COMPARE_H

#include "lib/derive/compare/gate.h"

/* The gates have been applied. Each returns 0 or -ENOMEM. */
int gflops_compare_text(const gflops_comparison *comparison, const gflops_gates *gates, FILE *file);
int gflops_compare_markdown(const gflops_comparison *comparison, const gflops_gates *gates,
                            FILE *file);
int gflops_compare_json(const gflops_comparison *comparison, const gflops_gates *gates, FILE *file);

/* A figure whose change may be why a time changed. */
typedef struct gflops_why {
    const char *key; /* "flop", "width", "bytes" or "limit" */
    char text[128];  /* such as "+20%" or "scalar → memory" */
} gflops_why;

#define GFLOPS_WHY_COUNT 4

/* Returns their number, which is 0 for a time that did not change. */
size_t gflops_compare_why(const gflops_change *change, gflops_why why[GFLOPS_WHY_COUNT]);

#endif
