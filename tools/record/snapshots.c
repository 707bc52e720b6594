#include "tools/record/snapshots.h"

#include "lib/base/clock.h"
#include "lib/base/files/file.h"
#include "lib/base/message.h"
#include "lib/model/snapshot.h"
#include "tools/record/hotspot_names.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Ours come this long after the program's own, so that the regions in them are fresh. */
#define LAG_SECONDS 0.5

void gflops_snapshots_set_environment(const gflops_run_request *request, bool wanted)
{
    double seconds = wanted ? request->snapshot_seconds : 0;
    if (seconds > 0)
        setenv("GFLOPS_SNAPSHOT", gflops_number_exact(seconds).text, true);
    else if (getenv("GFLOPS_SNAPSHOT"))
        setenv("GFLOPS_SNAPSHOT", "0", true);
    if (!wanted && request->publish)
        setenv("GFLOPS_PROMETHEUS", "", true);
}

uint64_t gflops_snapshots_due(gflops_snapshots *snapshots, const gflops_child *child)
{
    double interval = snapshots->request->snapshot_seconds;
    if (interval == 0)
        return GFLOPS_NEVER;
    double first = fmin(interval, GFLOPS_FIRST_SNAPSHOT_SECONDS) + fmin(interval / 2, LAG_SECONDS);
    if (!snapshots->due)
        snapshots->due = child->started + (uint64_t)(first * 1e9);
    return snapshots->due;
}

/* One that has ended may have been reaped along with the program's orphans. */
bool gflops_snapshots_is_busy(gflops_snapshots *snapshots)
{
    if (snapshots->maker && waitpid(snapshots->maker, NULL, WNOHANG) != 0)
        snapshots->maker = 0;
    return snapshots->maker != 0;
}

void gflops_snapshots_await(gflops_snapshots *snapshots)
{
    if (snapshots->maker)
        waitpid(snapshots->maker, NULL, 0);
    snapshots->maker = 0;
}

static void end_maker(gflops_snapshots *snapshots)
{
    if (gflops_snapshots_is_busy(snapshots))
        kill(snapshots->maker, SIGKILL);
    gflops_snapshots_await(snapshots);
}

bool gflops_snapshots_split_now(gflops_snapshots *snapshots, gflops_run_result *result)
{
    end_maker(snapshots);
    if (!snapshots->failing) {
        void *page =
            mmap(NULL, sizeof(bool), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if (page == MAP_FAILED)
            return false;
        snapshots->failing = page;
    }

    pid_t parent = getpid(), pid = fork();
    if (pid != 0) {
        snapshots->maker = pid > 0 ? pid : 0;
        return false;
    }
    prctl(PR_SET_PDEATHSIG, (long)SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    result->profile.snapshot = gflops_stamp_now(snapshots->request->snapshot_seconds);
    return true;
}

bool gflops_snapshots_split(gflops_snapshots *snapshots, gflops_run_result *result)
{
    uint64_t now = gflops_clock_nanoseconds();
    /* A scheduler follows its SIGTERM with a SIGKILL, which gflops does not survive either. */
    if (!result->child.ended && snapshots->end_requests != result->child.end_requests &&
        !gflops_snapshots_is_busy(snapshots)) {
        snapshots->end_requests = result->child.end_requests;
        return gflops_snapshots_split_now(snapshots, result);
    }
    if (result->child.ended || now < gflops_snapshots_due(snapshots, &result->child))
        return false;
    snapshots->due =
        gflops_snapshot_next_due(snapshots->due, snapshots->request->snapshot_seconds, now);
    return !gflops_snapshots_is_busy(snapshots) && gflops_snapshots_split_now(snapshots, result);
}

void gflops_snapshots_deliver(gflops_snapshots *snapshots, gflops_run_result *result)
{
    gflops_profile *profile = &result->profile;
    profile->total.incomplete |=
        GFLOPS_INCOMPLETE_CUT_SHORT | (result->out_of_memory ? GFLOPS_INCOMPLETE_LIMIT : 0);
    gflops_run_add_roofs(snapshots->request, result);
    gflops_profile_name_hotspots(profile);

    const gflops_run_request *request = snapshots->request;
    int status = gflops_run_write(request, result, true);
    if (status != 0 && !*snapshots->failing && request->snapshot_seconds > 0)
        gflops_message_error("cannot write a snapshot to %s: %s", request->file->path,
                             gflops_file_refresh_cause(status));
    *snapshots->failing = status != 0;
    _exit(EXIT_SUCCESS);
}

void gflops_snapshots_stop(gflops_snapshots *snapshots)
{
    if (!snapshots->failing)
        return;
    end_maker(snapshots);
    gflops_output_file_tidy(snapshots->request->file);
    munmap(snapshots->failing, sizeof(bool));
    snapshots->failing = NULL;
}
