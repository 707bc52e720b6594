/* The snapshots of gflops run: at an interval, and when a signal asks the program to end. Each is
 * made by a forked copy of gflops, which ends its own record of the run as if the program had
 * ended, while the original goes on sampling. */
#ifndef GFLOPS_TOOLS_RECORD_SNAPSHOTS_H
#define GFLOPS_TOOLS_RECORD_SNAPSHOTS_H

#include "tools/record/launch/request.h"

/* All zeros but the request is before the first. */
typedef struct gflops_snapshots {
    const gflops_run_request *request;
    uint64_t due;
    unsigned end_requests; /* of the child, that have had their snapshot */
    pid_t maker;           /* the last copy, which may have ended; or 0 */
    bool *failing;         /* shared with the copies, so that a failure is told once */
} gflops_snapshots;

/* Has the programs that are started from now on write snapshots of their regions; or neither
 * those nor metrics. */
void gflops_snapshots_set_environment(const gflops_run_request *request, bool wanted);

/* When the next is due; GFLOPS_NEVER if there are none. */
uint64_t gflops_snapshots_due(gflops_snapshots *snapshots, const gflops_child *child);

/* Forks, if one is due and the last is finished. Returns true in the copy, whose profile is marked
 * as a snapshot, and which must go on to gflops_snapshots_deliver. */
bool gflops_snapshots_split(gflops_snapshots *snapshots, gflops_run_result *result);

/* The same, due or not. */
bool gflops_snapshots_split_now(gflops_snapshots *snapshots, gflops_run_result *result);

/* In the copy: adds the peaks that are known, writes the profile, and exits. */
_Noreturn void gflops_snapshots_deliver(gflops_snapshots *snapshots, gflops_run_result *result);

/* Whether a copy is at work, and so may be reading the shared counters. */
bool gflops_snapshots_is_busy(gflops_snapshots *snapshots);

/* Returns when the last copy has ended. */
void gflops_snapshots_await(gflops_snapshots *snapshots);

/* After this no snapshot reaches the file. */
void gflops_snapshots_stop(gflops_snapshots *snapshots);

#endif
