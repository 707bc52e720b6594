/* The temporary folder into which each process that has libgflops writes its regions. */
#ifndef GFLOPS_TOOLS_RECORD_LAUNCH_PROFILE_FOLDER_H
#define GFLOPS_TOOLS_RECORD_LAUNCH_PROFILE_FOLDER_H

#include "tools/record/launch/request.h"

#include <limits.h>

typedef struct gflops_profile_folder {
    char path[PATH_MAX]; /* absolute */
    int lock;            /* a descriptor that shows it to be in use, or -1 */
} gflops_profile_folder;

/* These print the cause of a failure. The first keeps the path within a size, unless that is 0. The
 * second also clears up after runs that were killed, if this one has snapshots. */
bool gflops_profile_folder_make(gflops_profile_folder *folder, size_t most_size);
bool gflops_profile_folder_make_for(gflops_profile_folder *folder,
                                    const gflops_run_request *request);
void gflops_profile_folder_remove(const gflops_profile_folder *folder);

/* Runs a program without the tracer, with GFLOPS_OUT leading into the folder unless that is NULL.
 * For a gflops_child_exec. */
int gflops_profile_folder_exec(const gflops_profile_folder *folder,
                               const gflops_program_file *program);

/* Merges the folder's profiles, and deletes their files unless the result is a snapshot. Returns
 * whether there were any; what went wrong goes into the result. The caller frees merged either way.
 */
bool gflops_profile_folder_collect(const gflops_profile_folder *folder, gflops_profile *merged,
                                   gflops_run_result *result);

/* Moves the regions, benchmarks and warnings of a merged profile into the result. */
void gflops_profile_folder_adopt(gflops_profile *merged, gflops_run_result *result);

#endif
