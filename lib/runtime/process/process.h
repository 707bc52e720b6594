/* The library's life in a process: start, fork, snapshots and exit. */
#ifndef GFLOPS_RUNTIME_PROCESS_PROCESS_H
#define GFLOPS_RUNTIME_PROCESS_PROCESS_H

#include "lib/model/profile/profile.h"

/* Runs at load, or earlier if another module's constructor starts a thread or opens a region. */
void gflops_process_start(void);

/* Leaves the profile. Runs at exit, or earlier if the host confines itself. */
void gflops_process_end(void);

/* Starts the profile from zero, now. Needs the world stopped. */
void gflops_process_begin_profile(void);

/* The rest need a gflops_guest, and the calling thread inside the library. */

/* The profile so far, without peaks; call paths have symbols if named is set. The caller frees it,
 * whatever the result. Returns 0 or -ENOMEM. */
int gflops_process_snapshot(gflops_profile *profile, bool named);

/* The same, with these GFLOPS_INCOMPLETE_ bits on every entry. Where the program is cut short, a
 * region that is open is no mistake. For wanted, see gflops_collect. */
int gflops_process_collect(gflops_profile *profile, bool named, uint32_t doubt, size_t wanted);

/* Adds the peaks and saves; see gflops_output_path for the pattern. Says why if it fails. */
int gflops_process_save(gflops_profile *profile, const char *pattern);

void gflops_process_reset(void);

#endif
