/* A running process's file in the folder of node_exporter's textfile collector. These need a
 * gflops_guest. */
#ifndef GFLOPS_TEXT_TEXTFILE_H
#define GFLOPS_TEXT_TEXTFILE_H

#include "lib/text/prometheus.h"

/* All zeros is closed. */
typedef struct gflops_textfile {
    char *folder, *path, *job, *host;
    gflops_process_label process;
    gflops_exposition exposition;
    int64_t started; /* of the last profile */
    time_t cleaned;
    bool failing;
} gflops_textfile;

/* The seconds between updates: 5, or those between snapshots if they are fewer and not 0. */
double gflops_textfile_interval(double snapshot_seconds);

/* Writes nothing yet. Returns false, with the cause printed, unless the folder takes files. */
bool gflops_textfile_open(gflops_textfile *file, const char *folder);

/* Replaces the file, and promises the next update in so many seconds; 0 says that the process has
 * ended. A failure is printed once. */
void gflops_textfile_update(gflops_textfile *file, const gflops_profile *profile, double next);

/* The file stays, for the last scrape. */
void gflops_textfile_close(gflops_textfile *file);

#endif
