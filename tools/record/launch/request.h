/* What gflops run was asked to do, and what comes of it. */
#ifndef GFLOPS_TOOLS_RECORD_LAUNCH_REQUEST_H
#define GFLOPS_TOOLS_RECORD_LAUNCH_REQUEST_H

#include "lib/base/files/output_file.h"
#include "lib/model/profile/profile.h"
#include "tools/record/launch/child.h"
#include "tools/record/launch/program.h"

typedef struct gflops_run_request {
    gflops_program_file program;
    const char *pattern;      /* of the profile's path */
    gflops_output_file *file; /* in memory that the writers of snapshots share */
    double snapshot_seconds;  /* 0 for none */
    /* Is given the total so far every publish_seconds, and the last with next 0. Or NULL. */
    void (*publish)(const gflops_profile *profile, double next);
    double publish_seconds;
    unsigned sample_hertz;
    gflops_launched launch;
    gflops_machine machine; /* this one, with every roof */
    bool native_time, bytes, call_paths, no_python;
    bool hardware;
    bool needs_descriptors; /* gflops cannot let go of those that it inherited */
} gflops_run_request;

typedef struct gflops_run_result {
    gflops_child child; /* which has ended */
    gflops_profile profile;
    bool out_of_memory; /* so that the profile lacks something */
} gflops_run_result;

/* Each runs the program to its end, and fills in a profile that lacks only the roofs. Returns 0, or
 * the exit status for a program that was not started, with the cause printed. */
int gflops_run_traced(const gflops_run_request *request, gflops_run_result *result);
int gflops_run_untraced(const gflops_run_request *request, gflops_run_result *result);

/* Where the profile of the program with this id goes, from malloc. NULL when out of memory. */
char *gflops_run_output_path(const gflops_run_request *request, pid_t pid);

/* Gives the profile the request's roofs, at the clock of its total. */
void gflops_run_add_roofs(const gflops_run_request *request, gflops_run_result *result);

/* Writes the profile there, or beside it. Returns 0 or a negative errno value. */
int gflops_run_write(const gflops_run_request *request, const gflops_run_result *result,
                     bool is_snapshot);

/* Begins the profile of a program that has ended: what ran, where and when, and whether a signal
 * cut it short. */
void gflops_run_describe(const gflops_run_request *request, gflops_run_result *result);

#define GFLOPS_RUN_WARN(result, ...) \
    ((result)->out_of_memory |= gflops_profile_warn(&(result)->profile, __VA_ARGS__) != 0)

#endif
