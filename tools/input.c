#include "tools/input.h"

#include "lib/base/message.h"
#include "lib/profile/load.h"
#include "lib/profile/merge.h"
#include "lib/profile/metrics.h"
#include "lib/profile/snapshot.h"
#include "tools/progress.h"
#include "tools/roofs.h"
#include "tools/spots.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PEAK_BUDGET_SECONDS 2.0

typedef struct input_file {
    const char *path;
    struct stat status;
    const char *same_as; /* the label of an earlier argument that names this file too */
} input_file;

typedef struct file_progress {
    gflops_progress *progress;
    size_t number, count;
    off_t size; /* 0 for a pipe */
} file_progress;

static bool is_standard_input(const char *path)
{
    return strcmp(path, "-") == 0;
}

const char *gflops_input_label(const char *path)
{
    return is_standard_input(path) ? "standard input" : path;
}

static bool out_of_memory(gflops_progress *progress)
{
    gflops_progress_clear(progress);
    gflops_message_error("%s", strerror(ENOMEM));
    return false;
}

static void show_reading(void *context, uint64_t bytes)
{
    const file_progress *file = context;
    if (!gflops_progress_due(file->progress))
        return;
    if (file->size > 0)
        gflops_progress_show(file->progress, "reading file %zu of %zu: %.0f%%", file->number,
                             file->count, 100.0 * (double)bytes / (double)file->size);
    else
        gflops_progress_show(file->progress, "reading file %zu of %zu: %.0f MB", file->number,
                             file->count, (double)bytes / 1e6);
}

static bool read_part(gflops_part *part, const char *path, file_progress *progress)
{
    part->label = gflops_input_label(path);
    FILE *file = is_standard_input(path) ? stdin : fopen(path, "re");
    gflops_cause cause;
    bool read = false;
    if (file) {
        read = gflops_profile_load(&part->profile, file, &(gflops_reading){show_reading, progress},
                                   &cause);
        if (file != stdin)
            fclose(file);
    } else {
        bool is_default = errno == ENOENT && strcmp(path, GFLOPS_DEFAULT_PROFILE) == 0;
        snprintf(cause.text, sizeof cause.text, "%s%s", strerror(errno),
                 is_default ? "; run your program with GFLOPS_OUT=" GFLOPS_DEFAULT_PROFILE : "");
    }
    if (!read) {
        gflops_progress_clear(progress->progress);
        gflops_message_error("%s: %s", part->label, cause.text);
    }
    return read;
}

/* The descriptor is the one that "-" stands for. */
static bool examine(const char *path, int descriptor, struct stat *status)
{
    return (strcmp(path, "-") == 0 ? fstat(descriptor, status) : stat(path, status)) == 0;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* A path that cannot be examined keeps the inode 0, and fails when it is opened. */
static void identify(input_file *inputs, size_t index, const char *path)
{
    input_file *input = &inputs[index];
    input->path = path;
    if (!examine(path, STDIN_FILENO, &input->status))
        return;
    for (size_t i = 0; i < index && !input->same_as; i++)
        if (is_same_file(&inputs[i].status, &input->status))
            input->same_as = gflops_input_label(inputs[i].path);
}

static int warn_of_repeats(gflops_profile *profile, const input_file *inputs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (inputs[i].same_as &&
            gflops_profile_warn(profile, "%s is the same file as %s, and counts once.",
                                gflops_input_label(inputs[i].path), inputs[i].same_as) != 0)
            return -ENOMEM;
    return 0;
}

static bool read_merged(gflops_profile *profile, gflops_files files, gflops_progress *progress)
{
    input_file *inputs = calloc(files.count, sizeof *inputs);
    gflops_part *parts = calloc(files.count, sizeof *parts);
    bool read = (inputs && parts) || out_of_memory(progress);

    size_t part_count = 0;
    for (size_t i = 0; read && i < files.count; i++) {
        identify(inputs, i, files.paths[i]);
        file_progress at = {progress, i + 1, files.count, inputs[i].status.st_size};
        if (!inputs[i].same_as)
            read = read_part(&parts[part_count++], files.paths[i], &at);
    }
    if (read && (gflops_profile_merge(profile, parts, part_count) != 0 ||
                 warn_of_repeats(profile, inputs, files.count) != 0))
        read = out_of_memory(progress);

    for (size_t i = 0; i < part_count; i++)
        gflops_profile_free(&parts[i].profile);
    free(parts);
    free(inputs);
    return read;
}

/* Beside a job that is running, a peak would come out too low, and slow the job. */
static double peak_budget(const gflops_profile *profile)
{
    bool is_running = profile->snapshot.taken && !gflops_stamp_is_overdue(profile->snapshot);
    return is_running ? 0 : PEAK_BUDGET_SECONDS;
}

static bool complete_peaks(gflops_profile *profile, gflops_progress *progress)
{
    if (gflops_machine_take_given_peaks(&profile->machine) != 0)
        return out_of_memory(progress);
    if (gflops_profile_lacks_peaks(profile) && gflops_machine_is_here(&profile->machine)) {
        gflops_progress_show(progress, "measuring the peaks that the profile lacks");
        gflops_profile_require_peaks(profile, peak_budget(profile));
    }
    if (profile->machine.bandwidth_count == 0 && gflops_machine_is_here(&profile->machine))
        gflops_machine_recall_memory(&profile->machine);
    return true;
}

static bool take_times(gflops_profile *profile, gflops_files files, gflops_progress *progress)
{
    gflops_profile timed = {0};
    bool taken = read_merged(&timed, files, progress) &&
                 (gflops_profile_take_times(profile, &timed) == 0 || out_of_memory(progress));
    gflops_profile_free(&timed);
    return taken;
}

bool gflops_input_read(gflops_profile *profile, gflops_files files, gflops_files timed)
{
    *profile = (gflops_profile){0};
    gflops_progress progress = gflops_progress_start();
    bool read = read_merged(profile, files, &progress) &&
                (timed.count == 0 || take_times(profile, timed, &progress)) &&
                complete_peaks(profile, &progress);
    gflops_progress_clear(&progress);
    if (read)
        gflops_profile_name_spots(profile);
    return read;
}

bool gflops_input_complete_roofs(gflops_profile *profile, gflops_peak_need need)
{
    if (!gflops_machine_is_here(&profile->machine) || peak_budget(profile) == 0)
        return true;
    gflops_machine *machine = &profile->machine;
    gflops_progress progress = gflops_progress_start();
    gflops_roof roof;
    if (!gflops_machine_roof(machine, need, &roof) || roof.estimated) {
        gflops_progress_show(&progress, "measuring the peaks that the profile lacks");
        gflops_machine_require(machine, &need, 1, PEAK_BUDGET_SECONDS);
        gflops_progress_clear(&progress);
    }
    return gflops_roofs_complete(machine) == 0 || out_of_memory(&progress);
}

gflops_files gflops_files_or_default(char *const *paths, size_t count)
{
    static const char *const default_paths[] = {GFLOPS_DEFAULT_PROFILE};
    return count > 0 ? (gflops_files){(const char *const *)paths, count}
                     : (gflops_files){default_paths, 1};
}

bool gflops_files_include(gflops_files files, const char *output)
{
    struct stat written, input;
    if (!examine(output, STDOUT_FILENO, &written) || !S_ISREG(written.st_mode))
        return false;
    for (size_t i = 0; i < files.count; i++)
        if (examine(files.paths[i], STDIN_FILENO, &input) && is_same_file(&input, &written))
            return true;
    return false;
}
