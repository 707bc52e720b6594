#include "tools/record/launch/profile_folder.h"

#include "lib/base/array.h"
#include "lib/base/message.h"
#include "lib/merge/merge.h"
#include "lib/model/snapshot.h"
#include "lib/store/load.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define RANDOM_PART "XXXXXX"

/* What a file's name and the marks of GFLOPS_OUT add to the folder's path. */
#define NAME_ROOM 64

/* Ample for a folder that has just been made to be locked. */
#define ORPHAN_SECONDS 60

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

/* Jitdumps lie in folders of their own. */
static void remove_folder(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

/* Returns a descriptor that holds the lock, or -1. */
static int lock_folder(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) == 0)
        return fd;
    close(fd);
    return -1;
}

static void remove_if_orphan(const char *path)
{
    int fd = lock_folder(path);
    if (fd < 0)
        return;
    struct stat status;
    if (fstat(fd, &status) == 0 && status.st_uid == geteuid() &&
        status.st_mtime < time(NULL) - ORPHAN_SECONDS)
        remove_folder(path);
    close(fd);
}

static void remove_orphans(const char *parent, const char *prefix)
{
    DIR *listing = opendir(parent);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        char path[PATH_MAX + sizeof entry->d_name];
        snprintf(path, sizeof path, "%s/%s", parent, entry->d_name);
        if (strncmp(entry->d_name, prefix, strlen(prefix)) == 0)
            remove_if_orphan(path);
    }
    closedir(listing);
}

/* A run with snapshots expects to be killed, and cannot remove its folder then, so the next such
 * run does. The name tells the machine, since a lock may not reach another. */
static bool make_in(gflops_profile_folder *folder, const char *parent, bool may_be_killed,
                    size_t most_size)
{
    char prefix[48] = "gflops-";
    struct utsname system;
    if (may_be_killed && uname(&system) == 0)
        snprintf(prefix, sizeof prefix, "gflops-snapshots-%016" PRIx64 "-",
                 XXH3_64bits(system.nodename, strlen(system.nodename)));
    else
        may_be_killed = false;

    /* The path goes into patterns. */
    if (!parent || !realpath(parent, folder->path) || strpbrk(folder->path, "%*?[\\"))
        return false;
    size_t length = strlen(folder->path);
    if (length + strlen(prefix) + sizeof "/" RANDOM_PART > most_size)
        return false;
    if (may_be_killed)
        remove_orphans(folder->path, prefix);
    snprintf(folder->path + length, sizeof folder->path - length, "/%s" RANDOM_PART, prefix);
    if (!mkdtemp(folder->path))
        return false;
    folder->lock = may_be_killed ? lock_folder(folder->path) : -1;
    return true;
}

static bool make(gflops_profile_folder *folder, bool may_be_killed, size_t most_size)
{
    const char *const parents[] = {getenv("TMPDIR"), "/tmp", "/dev/shm"};
    for (size_t i = 0; i < LENGTH(parents); i++)
        if (make_in(folder, parents[i], may_be_killed, most_size))
            return true;
    gflops_message_error("cannot make a temporary folder in $TMPDIR, /tmp or /dev/shm: %s",
                         strerror(errno));
    return false;
}

bool gflops_profile_folder_make(gflops_profile_folder *folder, size_t most_size)
{
    return make(folder, false, most_size ?: sizeof folder->path - NAME_ROOM);
}

bool gflops_profile_folder_make_for(gflops_profile_folder *folder,
                                    const gflops_run_request *request)
{
    return make(folder, request->snapshot_seconds > 0, sizeof folder->path - NAME_ROOM);
}

void gflops_profile_folder_remove(const gflops_profile_folder *folder)
{
    remove_folder(folder->path);
    if (folder->lock >= 0)
        close(folder->lock);
}

int gflops_profile_folder_exec(const gflops_profile_folder *folder,
                               const gflops_program_file *program)
{
    if (folder) {
        char pattern[sizeof folder->path + NAME_ROOM];
        snprintf(pattern, sizeof pattern, "%s/%%p.json", folder->path);
        if (setenv("GFLOPS_OUT", pattern, true) != 0)
            return -errno;
    }
    execv(program->path, program->argv);
    return -errno;
}

/* The processes of one run belong together, whatever their programs and their sets of cores, so
 * the merge is given no reason to warn of either. */
static bool assimilate(gflops_part *part, const gflops_profile *whole)
{
    gflops_profile *profile = &part->profile;
    char *label;
    if (asprintf(&label, "%s (process %" PRId64 ")", profile->program ?: "?", profile->pid) < 0)
        return false;
    part->label = label;
    free(profile->program);
    profile->program = NULL;
    memcpy(profile->machine.fingerprint, whole->machine.fingerprint,
           sizeof whole->machine.fingerprint);
    return true;
}

static bool read_part(const char *path, gflops_part *part, gflops_run_result *result)
{
    gflops_cause cause;
    FILE *file = fopen(path, "re");
    if (!file)
        snprintf(cause.text, sizeof cause.text, "%s", strerror(errno));
    bool read = file && gflops_profile_load(&part->profile, file, NULL, &cause);
    if (file)
        fclose(file);
    if (!result->profile.snapshot.taken)
        unlink(path);
    if (!read) {
        GFLOPS_RUN_WARN(result, "The regions of one process are lost: %s.", cause.text);
    } else if (!assimilate(part, &result->profile)) {
        gflops_profile_free(&part->profile);
        result->out_of_memory = true;
        read = false;
    }
    return read;
}

/* A file that is still being written is hidden. */
static int is_finished(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

bool gflops_profile_folder_collect(const gflops_profile_folder *folder, gflops_profile *merged,
                                   gflops_run_result *result)
{
    *merged = (gflops_profile){0};
    struct dirent **names;
    int name_count = scandir(folder->path, &names, is_finished, NULL);
    if (name_count < 0)
        return false;

    gflops_part *parts = calloc(name_count + 1, sizeof *parts);
    size_t count = 0;
    for (int i = 0; i < name_count; i++) {
        char path[sizeof folder->path + sizeof names[i]->d_name];
        snprintf(path, sizeof path, "%s/%s", folder->path, names[i]->d_name);
        count += parts && read_part(path, &parts[count], result);
        free(names[i]);
    }
    free(names);

    bool merges = count > 0 && gflops_profile_merge(merged, parts, count) == 0;
    result->out_of_memory |= !parts || (count > 0 && !merges);
    for (size_t i = 0; i < count; i++) {
        gflops_profile_free(&parts[i].profile);
        free((char *)parts[i].label);
    }
    free(parts);
    return merges;
}

void gflops_profile_folder_adopt(gflops_profile *merged, gflops_run_result *result)
{
    gflops_profile *profile = &result->profile;
    profile->regions = merged->regions;
    profile->region_count = merged->region_count;
    profile->benchmarks = merged->benchmarks;
    profile->benchmark_count = merged->benchmark_count;
    merged->regions = NULL;
    merged->benchmarks = NULL;
    merged->region_count = merged->benchmark_count = 0;

    if (merged->snapshot.taken && profile->region_count > 0)
        GFLOPS_RUN_WARN(result, "The regions of some process are those of its snapshot of %s.",
                        gflops_stamp_text(merged->snapshot).text);
    for (size_t i = 0; i < merged->warning_count; i++)
        GFLOPS_RUN_WARN(result, "%s", merged->warnings[i]);
    profile->total.clock_ghz = profile->total.clock_ghz ?: merged->total.clock_ghz;
}
