/* A snapshot is the profile of a program that has not ended. These need a gflops_guest. */
#ifndef GFLOPS_MODEL_SNAPSHOT_H
#define GFLOPS_MODEL_SNAPSHOT_H

#include "lib/model/format/number.h"
#include "lib/model/profile/profile.h"

#define GFLOPS_SNAPSHOT_INTERVALS "from 10ms to 1h, such as 30s or 5min"

/* The first comes early, so that the file of an earlier run does not stand for this one for long.
 */
#define GFLOPS_FIRST_SNAPSHOT_SECONDS 1.0

/* Reads the time between two snapshots. 0 stands for none. */
bool gflops_snapshot_parse_interval(const char *text, double *seconds);

/* GFLOPS_SNAPSHOT, or 0. A bad value gets a warning. */
double gflops_snapshot_interval_of_setting(void);

/* The first time after now, among due and those that follow it at the interval. */
uint64_t gflops_snapshot_next_due(uint64_t due, double interval, uint64_t now);

gflops_stamp gflops_stamp_now(double interval);

/* In seconds. Negative where the writer's clock is ahead of ours. */
double gflops_stamp_age(gflops_stamp stamp);

/* When its program has most likely been killed or stopped, unless it has written again: in whole
 * seconds since 1970. */
double gflops_stamp_deadline(gflops_stamp stamp);
bool gflops_stamp_is_overdue(gflops_stamp stamp);

/* Such as "2027-01-15 08:00:00 UTC". */
gflops_number gflops_stamp_text(gflops_stamp stamp);

/* Keeps the older of the two; that of a final profile counts for nothing. */
void gflops_stamp_merge(gflops_stamp *merged, gflops_stamp part);

#endif
