/* gflops run --no-trace: the program runs as it is, and its own libgflops does the counting.
 * Its functions have times where the kernel samples it for us. */
#include "lib/base/clock.h"
#include "lib/base/exit_status.h"
#include "tools/record/launch/jit_variables.h"
#include "tools/record/launch/profile_folder.h"
#include "tools/record/launch/request.h"
#include "tools/record/sampler/perf_events.h"
#include "tools/record/snapshots.h"

#include <sys/param.h>

typedef struct untraced_run {
    const gflops_program_file *program;
    gflops_profile_folder folder;
    gflops_attribution *attribution;
    gflops_perf_events *events; /* NULL where they are refused */
} untraced_run;

static int exec_untraced(const void *context)
{
    const untraced_run *run = context;
    return gflops_profile_folder_exec(&run->folder, run->program);
}

static void take_total(gflops_entry *total, gflops_entry *counted)
{
    counted->incomplete |= total->incomplete;
    *total = *counted;
    *counted = (gflops_entry){0};
}

static void collect(const gflops_profile_folder *folder, gflops_run_result *result)
{
    gflops_profile merged, *profile = &result->profile;
    if (gflops_profile_folder_collect(folder, &merged, result)) {
        take_total(&profile->total, &merged.total);
        profile->process_count = merged.process_count;
        gflops_profile_folder_adopt(&merged, result);
    } else {
        uint64_t end = result->child.ended ?: gflops_clock_nanoseconds();
        profile->total.seconds = (double)(end - result->child.started) / 1e9;
        profile->total.threads = profile->total.threads_at_once = 1;
    }
    /* COUNT_OPS_AUTO and Python's regions start the tracer themselves. */
    profile->whole.timing =
        profile->total.seconds_traced ? GFLOPS_RUN_TIMING_TRACED : GFLOPS_RUN_TIMING_UNTRACED;
    gflops_profile_free(&merged);
}

/* The samples of a program that has started the tracer itself would be in the tracer's code. */
static void name_samples(const untraced_run *run, gflops_run_result *result)
{
    if (!run->events || gflops_attribution_has_module(run->attribution, "libgflops-trace"))
        return;
    gflops_recording recording = {0};
    gflops_perf_events_finish(run->events, &recording);
    result->out_of_memory |=
        gflops_attribution_finish(run->attribution, &recording, &result->profile) != 0;
}

static uint64_t collect_samples(const untraced_run *run)
{
    uint64_t due = run->events ? gflops_perf_events_collect(run->events) : GFLOPS_NEVER;
    uint64_t trim_due = gflops_jitdumps_trim();
    return MIN(due, trim_due);
}

static void follow(const gflops_run_request *request, const untraced_run *run,
                   gflops_run_result *result)
{
    gflops_snapshots snapshots = {.request = request};
    gflops_child *child = &result->child;
    for (uint64_t due = collect_samples(run);
         !child->ended && !gflops_snapshots_split(&snapshots, result); due = collect_samples(run))
        gflops_child_wait(child, MIN(due, gflops_snapshots_due(&snapshots, child)));
    if (child->ended)
        gflops_snapshots_stop(&snapshots);
    gflops_run_describe(request, result);
    collect(&run->folder, result);
    name_samples(run, result);
    if (!child->ended)
        gflops_snapshots_deliver(&snapshots, result);
}

int gflops_run_untraced(const gflops_run_request *request, gflops_run_result *result)
{
    untraced_run run = {.program = &request->program};
    if (!gflops_profile_folder_make_for(&run.folder, request))
        return GFLOPS_EXIT_BAD_INPUT;

    gflops_jit_variables_set(run.program, run.folder.path);
    if ((run.attribution = gflops_attribution_new()))
        run.events = gflops_perf_events_open(run.attribution, request->sample_hertz);
    int code = gflops_child_start(&result->child, request->program.typed, exec_untraced, &run);
    if (code == 0) {
        if (!request->needs_descriptors)
            gflops_child_leave_descriptors();
        follow(request, &run, result);
    }
    gflops_perf_events_close(run.events);
    gflops_attribution_free(run.attribution);
    gflops_profile_folder_remove(&run.folder);
    return code == 0 ? 0 : gflops_program_file_refuse(&request->program, -code);
}
