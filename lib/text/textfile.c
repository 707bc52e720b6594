/* Each writer has a name and labels that no other has, so none needs a lock. A process that is
 * killed can neither say so nor remove its file: so the file says until when it holds, and every
 * writer removes the old files of others. */
#include "lib/text/textfile.h"

#include "lib/base/files/file.h"
#include "lib/base/message.h"
#include "lib/base/system/launcher.h"
#include "lib/model/snapshot.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define INTERVAL_SECONDS 5
/* Longer than any usual time between scrapes. */
#define KEPT_SECONDS 600
#define CLEANING_SECONDS 60
/* The regions that take longest change, and every path that was ever shown costs the server. */
#define MOST_REGIONS_EVER (3 * GFLOPS_PROMETHEUS_REGIONS)

#define FOUR_DIGITS "[0-9a-f][0-9a-f][0-9a-f][0-9a-f]"
#define HASH FOUR_DIGITS FOUR_DIGITS FOUR_DIGITS FOUR_DIGITS

double gflops_textfile_interval(double snapshot_seconds)
{
    return snapshot_seconds > 0 && snapshot_seconds < INTERVAL_SECONDS ? snapshot_seconds
                                                                       : INTERVAL_SECONDS;
}

static bool name_file(gflops_textfile *file)
{
    struct utsname system;
    file->process = gflops_process_label_of(getpid(), gflops_stamp_now(0).taken);
    gflops_launched launch;
    bool has_id = gflops_launcher_identify(&launch) && *launch.id;
    file->job = gflops_launcher_job_id() ?: strdup(has_id ? launch.id : file->process.text);
    file->host = strdup(uname(&system) == 0 ? system.nodename : "");
    uint64_t hash = gflops_key_of(0, 0, file->host, file->process.text).low;
    if (asprintf(&file->path, "%s/gflops-%016" PRIx64 ".prom", file->folder, hash) < 0)
        file->path = NULL;
    return file->path && file->job && file->host;
}

bool gflops_textfile_open(gflops_textfile *file, const char *folder)
{
    *file = (gflops_textfile){realpath(folder, NULL), .exposition.most_regions = MOST_REGIONS_EVER};
    int status = !file->folder ? -errno : name_file(file) ? gflops_file_check(file->path) : -ENOMEM;
    if (status != 0) {
        gflops_message_error("cannot write metrics into the folder %s: %s", folder,
                             strerror(-status));
        gflops_textfile_close(file);
    }
    return status == 0;
}

/* A draft is left by a writer that was killed at work. In a sticky folder, others' files stay. */
static void remove_old_files(const char *folder, time_t now)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    struct stat status;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if ((fnmatch("gflops-" HASH ".prom", entry->d_name, 0) == 0 ||
             fnmatch(".gflops-" HASH ".tmp", entry->d_name, 0) == 0) &&
            fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            status.st_mtime < now - KEPT_SECONDS)
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}

void gflops_textfile_update(gflops_textfile *file, const gflops_profile *profile, double next)
{
    gflops_stamp stamp = gflops_stamp_now(next);
    time_t now = stamp.taken / 1000000000;
    if (labs(now - file->cleaned) >= CLEANING_SECONDS) {
        remove_old_files(file->folder, now);
        file->cleaned = now;
    }

    gflops_view view;
    gflops_selection selection = {.chief_regions = GFLOPS_PROMETHEUS_REGIONS};
    int status = gflops_view_build(&view, profile, &selection);
    if (status == 0) {
        gflops_common_labels common = {file->job, file->host, profile->program, file->process.text,
                                       profile->role.rank};
        gflops_exposition_renew(&file->exposition,
                                file->started && file->started != profile->started);
        file->started = profile->started;
        gflops_exposition_add(&file->exposition, &common, &view, stamp);
        /* node_exporter runs as a user of its own, whatever the job's umask. */
        status = gflops_file_refresh(file->path, &(mode_t){0644}, gflops_exposition_write,
                                     &file->exposition);
    }
    gflops_view_free(&view);
    if (status != 0 && !file->failing)
        gflops_message_warn("cannot write metrics to %s: %s", file->path, strerror(-status));
    file->failing = status != 0;
}

void gflops_textfile_close(gflops_textfile *file)
{
    free(file->folder);
    free(file->path);
    free(file->job);
    free(file->host);
    gflops_exposition_free(&file->exposition);
    *file = (gflops_textfile){0};
}
