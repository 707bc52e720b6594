/* The environment variables that the library reads. */
#ifndef GFLOPS_BASE_OPTIONS_H
#define GFLOPS_BASE_OPTIONS_H

#include <stdbool.h>

#define GFLOPS_OPTIONS(X) \
    X(OUT)                \
    X(QUIET)              \
    X(PEAK)               \
    X(CALL_PATHS)         \
    X(TRACER) X(WAIT) X(SNAPSHOT) X(HARDWARE) X(EVENTS) X(SDE) X(CACHES) X(TURNS) X(PROMETHEUS)

typedef enum gflops_option {
#define X(name) GFLOPS_OPTION_##name,
    GFLOPS_OPTIONS(X)
#undef X
} gflops_option;

/* The value of GFLOPS_<name>; NULL when it is unset or blank, a list or folder that is "off", or
 * the program is setuid. */
const char *gflops_option_text(gflops_option option);

/* Whether a switch is on. A value that is neither on nor off gets a warning. */
bool gflops_option_flag(gflops_option option);

#endif
