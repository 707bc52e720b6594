/* gflops run with the tracer: what is set up before the program starts, and put together after. */
#include "instrument/tracer/loader/launch.h"
#include "lib/base/exit_status.h"
#include "lib/base/message.h"
#include "lib/measure/simulated_caches.h"
#include "tools/record/counters/process_table.h"
#include "tools/record/counters/shared_files.h"
#include "tools/record/launch/hardware.h"
#include "tools/record/launch/installed_files.h"
#include "tools/record/launch/jit_variables.h"
#include "tools/record/monitor.h"
#include "tools/record/native.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

typedef struct traced_run {
    const gflops_run_request *request;
    gflops_shared_layout shared_counters;
    gflops_shared_counters *head;
    gflops_profile_folder folder;
    bool has_folder;
    gflops_attribution *attribution;
    gflops_timer_samples samples;
    gflops_rerun rerun;
    gflops_snapshots snapshots;
    const char *without_caches; /* why, if that was not asked for */
} traced_run;

static bool find_loader(char path[PATH_MAX])
{
    if (gflops_part_find(GFLOPS_PART_LOADER, path))
        return true;
    gflops_message_error("cannot find the tracer, %s%s", path,
                         access("/proc/self/exe", F_OK) == 0 ? "" : "; it needs /proc too");
    return false;
}

static bool make_shared_counters(traced_run *run)
{
    gflops_shared_counters *shared_counters = run->head =
        gflops_shared_files_make(&run->shared_counters);
    if (!shared_counters) {
        gflops_message_error("cannot make the tracer's file in memory: %s%s", strerror(errno),
                             errno == EFBIG ? "; 'ulimit -f' is 0, which forbids a profile too"
                                            : "");
        return false;
    }
    shared_counters->counts_bytes = run->request->bytes;
    run->without_caches = gflops_caches_choose(&shared_counters->caches);
    shared_counters->follows_calls = run->request->call_paths;
    shared_counters->follows_python = !run->request->no_python;
    memcpy(shared_counters->folder, run->folder.path, sizeof shared_counters->folder);
    return find_loader(shared_counters->loader);
}

/* Under a small `ulimit -f`, it must leave room for the counts. */
static bool make_sample_buffer(traced_run *run)
{
    gflops_timer_samples *samples = &run->samples;
    samples->sampler = gflops_sampler_make(run->attribution, run->request->sample_hertz);
    const gflops_machine *machine = &run->request->machine;
    double cycles = machine->timings.nanoseconds[GFLOPS_TIMING_issue] * machine->highest_clock_ghz;
    samples->issue_width = cycles > 0 ? 1 / cycles : 0;
    samples->plan = run->head->sample_plan = gflops_timer_samples_plan(
        samples->sampler.period, gflops_shared_counters_bytes(&run->shared_counters) / 16);
    size_t size = gflops_sample_buffer_bytes(&samples->plan);
    run->head->sample_buffer = run->head->used;
    run->head->used += roundup(size, (size_t)getpagesize());
    samples->buffer = gflops_shared_files_map(&run->shared_counters, run->head->sample_buffer, size,
                                              PROT_READ | PROT_WRITE);
    return samples->buffer != NULL;
}

static bool set_up(traced_run *run)
{
    if (run->request->native_time && !gflops_rerun_prepare(&run->rerun, &run->request->launch))
        return false;
    run->has_folder = gflops_profile_folder_make_for(&run->folder, run->request);
    if (!run->has_folder || !make_shared_counters(run))
        return false;

    gflops_jit_variables_set(&run->request->program, run->folder.path);
    run->attribution = gflops_attribution_new();
    if (run->attribution && make_sample_buffer(run))
        return true;
    gflops_message_error("%s", strerror(ENOMEM));
    return false;
}

static void tear_down(traced_run *run)
{
    gflops_sampler_free(&run->samples.sampler);
    if (run->samples.buffer)
        munmap(run->samples.buffer, gflops_sample_buffer_bytes(&run->samples.plan));
    gflops_attribution_free(run->attribution);
    gflops_shared_files_close(&run->shared_counters, run->head);
    if (run->has_folder)
        gflops_profile_folder_remove(&run->folder);
}

static int exec_traced(const void *context)
{
    const traced_run *run = context;
    const gflops_program_file *program = &run->request->program;
    /* They may fill all the descriptors that the program's own limit allows. */
    gflops_shared_layout files = run->shared_counters;
    gflops_shared_files_close(&files, NULL);
    return gflops_launch(run->head, program->path, program->argv, environ);
}

static int refuse(const gflops_program_file *program, int code)
{
    if (code < 0)
        return gflops_program_file_refuse(program, -code);
    gflops_message_error("%s: cannot be traced: %s", program->typed[0], gflops_obstacle_text(code));
    return GFLOPS_EXIT_CANNOT_RUN;
}

/* The total is the shared counters', and the macros' count stands beside it, unless that is older.
 */
static void take_regions(const traced_run *run, gflops_run_result *result)
{
    gflops_profile merged;
    if (gflops_profile_folder_collect(&run->folder, &merged, result)) {
        gflops_tally *macros = &merged.total.sources[GFLOPS_SOURCE_MACROS];
        if (!merged.snapshot.taken && (macros->length > 0 || macros->bytes > 0)) {
            result->profile.total.sources[GFLOPS_SOURCE_MACROS] = *macros;
            *macros = (gflops_tally){0};
        }
        gflops_run_hardware_adopt(&merged, result);
        gflops_profile_folder_adopt(&merged, result);
    }
    gflops_profile_free(&merged);
}

/* Unless counted bytes were asked for. The traffic stays. */
static void prefer_declared_bytes(gflops_entry *entry, void *result)
{
    gflops_tally *traced = &entry->sources[GFLOPS_SOURCE_TRACE];
    if (entry->sources[GFLOPS_SOURCE_MACROS].bytes == 0 || traced->bytes == 0)
        return;
    gflops_lanes lanes = {0};
    uint64_t simulated = gflops_lanes_metric(&traced->lanes, GFLOPS_METRIC_simulated_bytes);
    for (unsigned i = 0; i < traced->lanes.length; i++) {
        struct gflops_lane_count item = traced->lanes.items[i];
        if (item.kind == GFLOPS_KIND_BYTES)
            item = (struct gflops_lane_count){
                gflops_kind_of_metric(GFLOPS_METRIC_unsimulated_bytes),
                simulated > 0 && item.count > simulated ? item.count - simulated : 0};
        entry->incomplete |= gflops_lanes_add(&lanes, item.kind, item.count);
    }
    ((gflops_run_result *)result)->out_of_memory |=
        gflops_tally_set_lanes(traced, &lanes, &entry->incomplete) != 0;
    gflops_lanes_free(&lanes);
}

static void settle_bytes(const traced_run *run, gflops_run_result *result)
{
    if (run->request->bytes)
        return;
    gflops_profile_each_merged(&result->profile, prefer_declared_bytes, result);
    for (size_t i = 0; i < result->profile.benchmark_count; i++)
        prefer_declared_bytes(&result->profile.benchmarks[i].entry, result);
}

/* Part of such a sample's cost, the return from its signal, cannot be measured. */
static void mark_slow_samples(const traced_run *run, gflops_run_result *result)
{
    if (!gflops_timer_samples_were_slow(&run->samples))
        return;
    gflops_profile *profile = &result->profile;
    profile->total.seconds_traced = true;
    for (size_t i = 0; i < profile->region_count; i++)
        profile->regions[i].seconds_traced = true;
    for (size_t i = 0; i < profile->whole.function_count; i++)
        profile->whole.functions[i].entry.seconds_traced = profile->whole.functions[i].samples > 0;
    for (size_t i = 0; i < profile->whole.execution_count; i++)
        profile->whole.executions[i].entry.seconds_traced = true;
    GFLOPS_RUN_WARN(result,
                    "Samples were slow, as in an emulator or under a debugger, so fewer were "
                    "taken. Give a lower --frequency.");
}

static void follow(traced_run *run, gflops_run_result *result)
{
    const gflops_run_request *request = run->request;
    if (!request->needs_descriptors)
        gflops_child_leave_descriptors();
    gflops_monitor_setup setup = {&run->shared_counters, run->head,     &run->folder,
                                  run->attribution,      &run->samples, &run->snapshots};
    bool has_library = gflops_monitor(&setup, result);
    gflops_run_describe(request, result);
    if (run->without_caches)
        GFLOPS_RUN_WARN(result, "%s", run->without_caches);
    take_regions(run, result);

    gflops_recording recording = {
        .counted = true,
        .call_paths = request->call_paths,
        .traced_times = result->profile.total.seconds_traced,
        .sample_period = gflops_sampler_seconds(&run->samples.sampler, 1),
        .lacks_samples = run->samples.buffer->is_partial,
        .incomplete = result->profile.total.incomplete & GFLOPS_INCOMPLETE_OF_FUNCTIONS,
    };
    result->out_of_memory |=
        gflops_attribution_finish(run->attribution, &recording, &result->profile) != 0;
    settle_bytes(run, result);
    mark_slow_samples(run, result);

    /* The second run is not disturbed, so the first one's figures must last through it. */
    if (result->profile.snapshot.taken ||
        (request->native_time && gflops_snapshots_split_now(&run->snapshots, result)))
        gflops_snapshots_deliver(&run->snapshots, result);
    if (request->native_time) {
        gflops_snapshots_await(&run->snapshots);
        gflops_snapshots_set_environment(request, false);
        gflops_rerun_run(&run->rerun, request, has_library ? &run->folder : NULL, run->attribution,
                         recording, result);
        gflops_rerun_join(&run->rerun, result);
    }
}

int gflops_run_traced(const gflops_run_request *request, gflops_run_result *result)
{
    int code = gflops_launch_examine(request->program.path);
    if (code != 0)
        return refuse(&request->program, code);

    traced_run run = {.request = request, .snapshots.request = request};
    int status = GFLOPS_EXIT_BAD_INPUT;
    if (set_up(&run)) {
        code = gflops_child_start(&result->child, request->program.typed, exec_traced, &run);
        status = code == 0 ? 0 : refuse(&request->program, code);
    }
    if (status == 0)
        follow(&run, result);
    gflops_snapshots_stop(&run.snapshots);
    tear_down(&run);
    return status;
}
