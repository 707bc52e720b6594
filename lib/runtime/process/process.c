#include "lib/runtime/process/process.h"

#include "lib/base/clock.h"
#include "lib/base/guest.h"
#include "lib/base/message.h"
#include "lib/base/options.h"
#include "lib/base/system/gpu.h"
#include "lib/base/system/loader.h"
#include "lib/measure/profile_roofs.h"
#include "lib/measure/system_state.h"
#include "lib/measure/this_machine.h"
#include "lib/model/snapshot.h"
#include "lib/runtime/attribution/events.h"
#include "lib/runtime/attribution/traced.h"
#include "lib/runtime/children/macros.h"
#include "lib/runtime/children/process_table.h"
#include "lib/runtime/output/destination.h"
#include "lib/runtime/output/papi_sde.h"
#include "lib/runtime/output/results.h"
#include "lib/runtime/process/exit_handler.h"
#include "lib/runtime/process/foreign_threads.h"
#include "lib/runtime/process/fork.h"
#include "lib/runtime/process/snapshots.h"
#include "lib/runtime/process/thread_lifecycle.h"
#include "lib/runtime/regions/collect.h"
#include "lib/runtime/state/call_path.h"
#include "lib/runtime/support/unwind.h"
#include "lib/runtime/tracer/hotspots.h"
#include "lib/runtime/tracer/module.h"

#include <dlfcn.h>
#include <errno.h>
#include <time.h>
#include <unistd.h>

/* The first priority that is ours to use: in a static link it puts the constructor before the
 * program's own, and the destructor after. */
#define OUTERMOST 101

static pid_t own_pid;
static int64_t started;

void gflops_process_begin_profile(void)
{
    started = (int64_t)gflops_clock_read(CLOCK_REALTIME);
    own_pid = getpid();
    gflops_refusals = 0;
    gflops_results_clear();
    gflops_regions_clear(gflops_clock_ticks());
}

void gflops_process_reset(void)
{
    gflops_world_stop();
    gflops_traced_take(0);
    gflops_regions_catch_up(gflops_clock_ticks());
    gflops_process_begin_profile();
    gflops_world_unlock();
}

/* Threads and redirected modules point into our code, also when it is linked into a plugin. */
static void stay_loaded(void)
{
    const struct link_map *own = gflops_module_of((void *)stay_loaded);
    if (own && *own->l_name)
        dlopen(own->l_name, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
}

static int is_other_copy(struct dl_phdr_info *module, size_t size, void *own)
{
    (void)size;
    return strncmp(basename(module->dlpi_name), "libgflops.so", strlen("libgflops.so")) == 0 &&
           module->dlpi_addr != ((const struct link_map *)own)->l_addr;
}

static bool shared_copy_is_loaded_too(void)
{
    const struct link_map *own = gflops_module_of((void *)stay_loaded);
    if (!own || !gflops_loader_enter())
        return false;
    bool found = dl_iterate_phdr(is_other_copy, (void *)own);
    gflops_loader_leave();
    return found;
}

static void start(void)
{
    GFLOPS_GUEST_SCOPE();
    gflops_clock_start();
    gflops_world.every_path = gflops_option_flag(GFLOPS_OPTION_CALL_PATHS);
    stay_loaded();
    gflops_spawn_sight sight = gflops_spawn_start();
    gflops_unwind_start();
    double snapshot_seconds = gflops_snapshot_interval_of_setting();
    gflops_output_start(snapshot_seconds > 0 && !gflops_tracer_is_resident());
    gflops_snapshots_set_up(snapshot_seconds);
    if (!gflops_thread_lifecycle_start())
        gflops_message_error("no thread-specific key is left, so nothing can be counted");
    gflops_events_start();
    gflops_sde_export();
    gflops_fork_start();
    gflops_traced_exclude_guests();
    gflops_world.tracing = gflops_tracer_is_resident();
    gflops_process_begin_profile();
    gflops_foreign_threads_start(sight);
    gflops_family_start();
}

static void start_once(void)
{
    gflops_foreign =
        (gflops_foreign_hooks){gflops_foreign_threads_watch, gflops_foreign_threads_refresh,
                               gflops_foreign_thread_identify};
    gflops_tracer_adopt();
    gflops_tracer_pause(0);
    start();
    gflops_tracer_resume(0);
}

void gflops_process_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_once);
}

__attribute__((constructor(OUTERMOST))) static void on_load(void)
{
    if (gflops_enter())
        gflops_leave();
}

/* A child made without the fork handlers has only its parent's figures. */
__attribute__((destructor(OUTERMOST))) void gflops_process_end(void)
{
    if (gflops_guest_confined || getpid() != own_pid)
        return;
    gflops_macros_finish(true);
    gflops_snapshots_end();
    gflops_exit_handler();
}

int gflops_process_snapshot(gflops_profile *profile, bool named)
{
    return gflops_process_collect(profile, named, 0, 0);
}

int gflops_process_collect(gflops_profile *profile, bool named, uint32_t doubt, size_t wanted)
{
    static gflops_gpu_watch gpu;

    *profile = (gflops_profile){.program = strdup(program_invocation_name),
                                .job_id = gflops_snapshots_job_id()};
    gflops_machine_describe(&profile->machine);
    double tick_seconds = gflops_clock_tick_seconds();
    gflops_foreign_threads_watch();
    if (named)
        gflops_paths_name();
    bool has_twin = shared_copy_is_loaded_too();
    if (gflops_output_role(&profile->role) != 0)
        return -ENOMEM;

    gflops_world_stop();
    doubt |= gflops_refusals;
    if (gflops_lock_was_broken())
        doubt |= GFLOPS_INCOMPLETE_INTERRUPTED;
    if (gflops_unknown_thread_has_work())
        doubt |= GFLOPS_INCOMPLETE_THREAD_MISSED;
    if (has_twin)
        doubt |= GFLOPS_INCOMPLETE_THREAD_MISSED;
    profile->pid = own_pid;
    profile->started = started;
    int status = profile->program ? gflops_collect(profile, tick_seconds, doubt, wanted) : -ENOMEM;
    if (gflops_gpu_look(&gpu, 0, true))
        profile->total.incomplete |= GFLOPS_INCOMPLETE_GPU;
    gflops_family_describe(&profile->parentage);
    if (status == 0)
        status = gflops_results_copy(profile);
    if (status == 0 && has_twin)
        status = gflops_profile_warn(profile, "this process holds libgflops twice, linked in and "
                                              "shared, and each counts only the code linked to it");
    if (status == 0 && gflops_world.rows_shared)
        status = gflops_profile_warn(profile,
                                     "more than %d threads did work; the later ones share the "
                                     "numbers and per-thread figures of threads that had ended",
                                     GFLOPS_MAX_THREAD_ROWS);
    gflops_world_unlock();
    if (named && status == 0)
        gflops_profile_name_exports(profile);
    if (profile->benchmark_count > 0)
        gflops_system_state_add_caches(&profile->machine);
    return status;
}

int gflops_process_save(gflops_profile *profile, const char *pattern)
{
    /* gflops compare --run times this too, and a second more on both sides would hide a slowdown.
     */
    bool is_timed = gflops_option_text(GFLOPS_OPTION_TURNS);
    gflops_profile_require_roofs(profile,
                                 is_timed ? GFLOPS_ROOFS_FOR_TABLE : GFLOPS_ROOFS_FOR_FILE);
    if (!pattern)
        gflops_snapshots_give_way();
    char *path = gflops_output_path(pattern);
    int status = -ENOMEM;
    if (path)
        status = (pattern ? gflops_output_write_copy : gflops_output_write)(profile, path);
    if (status != 0)
        gflops_message_error("cannot write the profile to %s: %s", path ? path : "its file",
                             strerror(-status));
    free(path);
    return status;
}
