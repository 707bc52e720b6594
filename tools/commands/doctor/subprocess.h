/* A program that the doctor runs to its end, without the user's GFLOPS_ settings. */
#ifndef GFLOPS_TOOLS_COMMANDS_DOCTOR_SUBPROCESS_H
#define GFLOPS_TOOLS_COMMANDS_DOCTOR_SUBPROCESS_H

#include <stdbool.h>

typedef struct gflops_subprocess {
    char output[16384];
    char complaint[512]; /* its first line on standard error; or, if it failed, at least how */
    bool timed_out;
} gflops_subprocess;

/* Whether it exited with 0. One that hangs is ended. */
bool gflops_subprocess_run(gflops_subprocess *subprocess, const char *const *argv);

#endif
