/* Whose code a function is, as far as its names tell. */
#ifndef GFLOPS_MODEL_PROFILE_CODE_OWNER_H
#define GFLOPS_MODEL_PROFILE_CODE_OWNER_H

#include "lib/model/profile/thread_time.h"

#include <stdbool.h>

typedef enum gflops_code_owner {
    GFLOPS_OWNER_PROGRAM, /* or any other library */
    GFLOPS_OWNER_SYSTEM,  /* which works for its caller */
    GFLOPS_OWNER_OPENMP,
    GFLOPS_OWNER_MPI,
} gflops_code_owner;

/* module is a path, or a name in brackets. */
gflops_code_owner gflops_code_owner_of(const char *module, const char *name);

/* Whether it is a library of mathematical functions, such as libm. */
bool gflops_module_is_math(const char *module);

/* Whether a module is built into Python, as those are that start it. It has no source file. */
bool gflops_script_file_is_frozen(const char *file);

/* Whether a file of Python code is Python's own, or an installed package's. */
bool gflops_script_file_is_library(const char *file);

/* Whether a function of libc's stands for the body of a parallel loop. One that only fills or
 * copies is compiled into a jump to memset or memcpy, which OpenMP's runtime then seems to have
 * called. */
bool gflops_code_is_openmp_body(gflops_code_owner caller, gflops_code_owner owner,
                                const char *name);

/* Whether time in a function is running, in MPI or OpenMP's wait, given the same of its caller.
 * Threads spin there before they sleep, so no clock shows the wait. The name may be empty. */
gflops_time_part gflops_code_runs_as(gflops_time_part caller, const char *module, const char *name);

#endif
