/* GFLOPS_SNAPSHOT and GFLOPS_PROMETHEUS: a thread of the library's writes the profile so far, or
 * its metrics, at intervals. Without either setting, each of these returns at once. None may be
 * called with a lock held. */
#ifndef GFLOPS_RUNTIME_PROCESS_SNAPSHOTS_H
#define GFLOPS_RUNTIME_PROCESS_SNAPSHOTS_H

#include "lib/model/profile/profile.h"

/* Takes the interval of snapshots, or 0. The thread starts with the first review. */
void gflops_snapshots_set_up(double seconds);

/* In a forked child, which has lost the thread, and has a profile of its own. Its work is in
 * its parent's metrics. */
void gflops_snapshots_forked(void);

/* For a thread that has just registered or retired. Ours runs only beside the program's, so that
 * the last of those ends the process as it would without us. */
void gflops_snapshots_review(void);

/* The program is about to write the profile itself: no older snapshot will replace that. */
void gflops_snapshots_give_way(void);

/* The same at exit, after which there are no more. */
void gflops_snapshots_end(void);

/* What the metrics call the job, or would. From malloc, or NULL. */
char *gflops_snapshots_job_id(void);

/* Whether the metrics still lack their last update, and that update. It adds peaks to the profile.
 */
bool gflops_snapshots_have_metrics(void);
void gflops_snapshots_end_metrics(gflops_profile *profile);

#endif
