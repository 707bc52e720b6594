/* What a suite's command line asks for. Text is borrowed from argv. */
#ifndef GFLOPS_RUNTIME_SUITE_ARGUMENTS_H
#define GFLOPS_RUNTIME_SUITE_ARGUMENTS_H

#include "lib/runtime/suite/input/register.h"

typedef struct gflops_selector {
    enum {
        GFLOPS_SELECTOR_PROBLEM,
        GFLOPS_SELECTOR_BATCH_FILE,
        GFLOPS_SELECTOR_SET,
    } kind;
    const char *text;
} gflops_selector;

typedef struct gflops_suite_arguments {
    const char *program;
    gflops_selector *selectors; /* in their order; the caller frees the array */
    size_t selector_count;
    const char *filter, *exclude, *baseline;
    const char *json_path, *profile_path;
    const struct gflops_printer *printer;
    double seconds, wait_seconds; /* for each repetition of a case */
    size_t repetitions;
    bool help, list, cold, check_only;
} gflops_suite_arguments;

bool gflops_suite_arguments_parse(gflops_suite_arguments *request, int argc, char **argv,
                                  gflops_cause *cause);

void gflops_suite_arguments_print_help(const gflops_suite_arguments *request,
                                       const gflops_suite *suite, FILE *file);

#endif
