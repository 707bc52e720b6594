/* Runs a command under a process of ours, which times it and then ends all that it left running.
 * That process does so too if we are killed. */
#ifndef GFLOPS_TOOLS_COMMANDS_COMPARE_SUPERVISOR_H
#define GFLOPS_TOOLS_COMMANDS_COMPARE_SUPERVISOR_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct gflops_supervised {
    const char *const *argv;
    const char *profiles, *turns; /* GFLOPS_OUT and GFLOPS_TURNS */
    bool keeps_stdout;            /* with stderr; otherwise it is discarded */
} gflops_supervised;

typedef struct gflops_command_end {
    int error;  /* an errno value if it could not be run, else 0 */
    int status; /* as from waitpid */
    double seconds;
    /* Of those, the ones in which it waited for a core. NaN unless one thread did all the work:
     * several may wait for each other's cores. */
    double queued_seconds;
} gflops_command_end;

typedef struct gflops_supervisor {
    pid_t pid;  /* 0 where there is none */
    int output; /* a pipe that does not block */
    int ended;  /* becomes readable */
} gflops_supervisor;

/* Returns 0 or a negative errno value. */
int gflops_supervisor_start(gflops_supervisor *supervisor, gflops_supervised command);

/* Ends the command if it still runs, and closes both descriptors. */
gflops_command_end gflops_supervisor_finish(gflops_supervisor *supervisor);

#endif
