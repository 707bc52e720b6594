#include "tools/commands/input/input.h"

#include "lib/base/message.h"
#include "lib/measure/given_peaks.h"
#include "tools/commands/input/gather.h"
#include "tools/record/hotspot_names.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

static bool is_standard_input(const char *path)
{
    return strcmp(path, "-") == 0;
}

const char *gflops_input_label(const char *path)
{
    return is_standard_input(path) ? "standard input" : path;
}

bool gflops_input_out_of_memory(gflops_progress *progress)
{
    gflops_progress_clear(progress);
    gflops_message_error("%s", strerror(ENOMEM));
    return false;
}

bool gflops_input_examine(const char *path, int descriptor, struct stat *status)
{
    return (strcmp(path, "-") == 0 ? fstat(descriptor, status) : stat(path, status)) == 0;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool gflops_input_read(gflops_profile *profile, gflops_files files, gflops_files timed,
                       const char *focus)
{
    *profile = (gflops_profile){0};
    gflops_progress progress = gflops_progress_start();
    gflops_gathering gathering = {0};
    bool read =
        gflops_gather(&gathering, files, timed, &progress) &&
        (focus ? gflops_gathering_focus(&gathering, focus, profile, &progress)
               : gflops_gathering_merge(&gathering, profile) ||
                     gflops_input_out_of_memory(&progress)) &&
        (gflops_profile_take_given_peaks(profile) == 0 || gflops_input_out_of_memory(&progress));
    gflops_gathering_free(&gathering);
    gflops_progress_clear(&progress);
    if (read)
        gflops_profile_name_hotspots(profile);
    return read;
}

bool gflops_input_read_ranks(gflops_profile *profile, gflops_files files, gflops_files timed)
{
    *profile = (gflops_profile){0};
    gflops_progress progress = gflops_progress_start();
    gflops_gathering gathering = {0};
    bool read = gflops_gather(&gathering, files, timed, &progress) &&
                (gflops_gathering_merge_ranks(&gathering, profile) ||
                 gflops_input_out_of_memory(&progress));
    gflops_gathering_free(&gathering);
    gflops_progress_clear(&progress);
    return read;
}

gflops_files gflops_files_or_default(char *const *paths, size_t count)
{
    static const char *const default_paths[] = {GFLOPS_DEFAULT_PROFILE};
    return count > 0 ? (gflops_files){(const char *const *)paths, count}
                     : (gflops_files){default_paths, 1};
}

/* A folder stands for its *.json. */
static bool is_in_folder(const char *folder, const char *output, const struct stat *written)
{
    char path[PATH_MAX];
    struct stat twin;
    return fnmatch("*.json", basename(output), FNM_PERIOD) == 0 &&
           snprintf(path, sizeof path, "%s/%s", folder, basename(output)) < (int)sizeof path &&
           stat(path, &twin) == 0 && is_same_file(&twin, written);
}

bool gflops_files_include(gflops_files files, const char *output)
{
    struct stat written, input;
    if (!gflops_input_examine(output, STDOUT_FILENO, &written) || !S_ISREG(written.st_mode))
        return false;
    for (size_t i = 0; i < files.count; i++)
        if (gflops_input_examine(files.paths[i], STDIN_FILENO, &input) &&
            (S_ISDIR(input.st_mode) ? is_in_folder(files.paths[i], output, &written)
                                    : is_same_file(&input, &written)))
            return true;
    return false;
}
