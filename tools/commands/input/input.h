/* From the files named on a command line to one profile. */
#ifndef GFLOPS_TOOLS_COMMANDS_INPUT_INPUT_H
#define GFLOPS_TOOLS_COMMANDS_INPUT_INPUT_H

#include "lib/base/files/output_file.h"
#include "lib/base/progress.h"
#include "lib/model/profile/profile.h"

#include <sys/stat.h>

/* "-" is standard input. */
typedef struct gflops_files {
    const char *const *paths;
    size_t count;
} gflops_files;

/* The files that a command was given, or the default profile if there are none. */
gflops_files gflops_files_or_default(char *const *paths, size_t count);

/* Whether writing to output, where "-" is standard output, would replace one of the files. */
bool gflops_files_include(gflops_files files, const char *output);

/* A path as messages name it. */
const char *gflops_input_label(const char *path);

/* As stat, but "-" stands for the descriptor. */
bool gflops_input_examine(const char *path, int descriptor, struct stat *status);

/* Prints that, and returns false. */
bool gflops_input_out_of_memory(gflops_progress *progress);

/* Merges files or folders, of which there is at least one, and takes the times from timed, if there
 * are any. Unless focus is NULL, keeps only what runs under that function. On failure prints the
 * file and the cause. The caller frees the profile either way. */
bool gflops_input_read(gflops_profile *profile, gflops_files files, gflops_files timed,
                       const char *focus);

/* The same, and leaves a profile of each rank, with its children, in the profile's parts. Processes
 * outside any job make one. */
bool gflops_input_read_ranks(gflops_profile *profile, gflops_files files, gflops_files timed);

#endif
