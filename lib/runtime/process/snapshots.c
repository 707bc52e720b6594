/* Nobody waits for the thread while it collects: it may need the loader's lock, which a thread that
 * exits may hold. Only its writing is waited for. */
#include "lib/runtime/process/snapshots.h"

#include "lib/base/clock.h"
#include "lib/base/environment.h"
#include "lib/base/files/file.h"
#include "lib/base/guest.h"
#include "lib/base/message.h"
#include "lib/base/options.h"
#include "lib/base/system/ancestors.h"
#include "lib/base/system/sysfile.h"
#include "lib/measure/profile_roofs.h"
#include "lib/model/snapshot.h"
#include "lib/runtime/output/destination.h"
#include "lib/runtime/process/process.h"
#include "lib/runtime/state/thread.h"
#include "lib/runtime/tracer/module.h"
#include "lib/store/save.h"
#include "lib/text/textfile.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#define NANOSECONDS 1000000000

/* However large the profile, the thread rests this many times as long as it has worked. */
#define REST_FACTOR 10
/* The same for metrics, of the time that collecting takes. They are to cost under 1% in all. */
#define METRICS_REST_FACTOR 125
/* Between looks for the end of the program's threads, where that cannot be seen. */
#define VIGIL_NANOSECONDS 250000000

static double interval;
static char **environment; /* as it was at the start */
static gflops_textfile textfile;

static struct schedule {
    char *path; /* NULL where only `gflops run` awaits the profile */
    uint64_t due, metrics_due;
    double metrics_cost; /* seconds, of the last update */
    bool failing, has_metrics;

    /* Both locks check for errors, since a signal handler may exit while its thread holds one. */
    pthread_mutex_t control; /* over the thread's life */
    pthread_t thread;
    bool running;
    atomic_bool must_stop;
    sem_t begun, wake;

    pthread_mutex_t writing;
    atomic_uint own_writes; /* the program's */
    atomic_bool ended;
} schedule;

static uint64_t from_now(double seconds)
{
    return gflops_clock_nanoseconds() + (uint64_t)(seconds * NANOSECONDS);
}

static void note_outcome(const char *path, int status)
{
    if (status != 0 && !schedule.failing)
        gflops_message_warn("cannot write a snapshot to %s: %s", path,
                            gflops_file_refresh_cause(status));
    schedule.failing = status != 0;
}

static void write_snapshot(gflops_profile *profile)
{
    const char *awaited = gflops_tracer_announce_profile();
    if (awaited)
        gflops_profile_refresh(profile, awaited);
    if (schedule.path)
        note_outcome(schedule.path, gflops_output_write(profile, schedule.path));
}

/* Call paths stay without symbols, since their modules may be unloaded at any moment. */
static void take_snapshot(void)
{
    unsigned own_writes = schedule.own_writes;
    gflops_profile profile;
    if (gflops_process_collect(&profile, false, GFLOPS_INCOMPLETE_CUT_SHORT, 0) == 0) {
        profile.snapshot = gflops_stamp_now(interval);
        gflops_profile_require_roofs(&profile, GFLOPS_ROOFS_FOR_TABLE);
        pthread_mutex_lock(&schedule.writing);
        if (!schedule.ended && schedule.own_writes == own_writes)
            write_snapshot(&profile);
        pthread_mutex_unlock(&schedule.writing);
    }
    gflops_profile_free(&profile);
}

static void write_metrics(const gflops_profile *profile, double next)
{
    if (profile->region_count > 0 || !textfile.exposition.without_totals || textfile.started)
        gflops_textfile_update(&textfile, profile, next);
}

static void mark_running(gflops_entry *entry, void *unused)
{
    (void)unused;
    entry->incomplete &= ~GFLOPS_INCOMPLETE_CUT_SHORT;
}

/* Returns the seconds until the next. One slow update alone does not put that off. */
static double update_metrics(void)
{
    uint64_t before = gflops_clock_read(CLOCK_THREAD_CPUTIME_ID);
    gflops_profile profile;
    int status = gflops_process_collect(&profile, false, GFLOPS_INCOMPLETE_CUT_SHORT,
                                        GFLOPS_PROMETHEUS_REGIONS);
    double cost = (double)(gflops_clock_read(CLOCK_THREAD_CPUTIME_ID) - before) / NANOSECONDS;
    double next = fmax(gflops_textfile_interval(interval),
                       METRICS_REST_FACTOR * fmin(cost, schedule.metrics_cost));
    schedule.metrics_cost = cost;
    if (status == 0) {
        gflops_profile_each_merged(&profile, mark_running, NULL);
        gflops_profile_require_roofs(&profile, GFLOPS_ROOFS_FOR_TABLE);
        pthread_mutex_lock(&schedule.writing);
        if (!schedule.ended)
            write_metrics(&profile, next);
        pthread_mutex_unlock(&schedule.writing);
    }
    gflops_profile_free(&profile);
    return next;
}

/* A main thread that has ended stays as a zombie, and among the process's threads. */
static bool is_last_thread(void)
{
    char *status = gflops_sysfile_line("/proc/self/stat");
    const char *fields = status ? strrchr(status, ')') : NULL;
    char state = 0, threads[8] = "";
    if (fields)
        sscanf(fields, ") %c %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %7s",
               &state, threads);
    free(status);
    return state == 'Z' && strcmp(threads, "2") == 0;
}

/* It goes on through exit, where ThreadSanitizer would report a thread that ended unjoined. */
static void keep_schedule(void)
{
    GFLOPS_GUEST_SCOPE();
    while (!schedule.must_stop) {
        uint64_t now = gflops_clock_nanoseconds();
        if (now >= schedule.due) {
            uint64_t before = gflops_clock_read(CLOCK_THREAD_CPUTIME_ID);
            if (!schedule.ended)
                take_snapshot();
            uint64_t rest = REST_FACTOR * (gflops_clock_read(CLOCK_THREAD_CPUTIME_ID) - before);
            now = gflops_clock_nanoseconds();
            schedule.due = gflops_snapshot_next_due(schedule.due, interval, now + rest);
        }
        if (now >= schedule.metrics_due)
            schedule.metrics_due = schedule.ended ? UINT64_MAX
                                                  : gflops_snapshot_next_due(schedule.metrics_due,
                                                                             update_metrics(), now);
        if (gflops_world.polls_foreign_threads && is_last_thread())
            return;
        uint64_t until = MIN(schedule.due, schedule.metrics_due);
        if (gflops_world.polls_foreign_threads)
            until = MIN(until, now + VIGIL_NANOSECONDS);
        struct timespec deadline = {(time_t)(until / NANOSECONDS), (long)(until % NANOSECONDS)};
        sem_clockwait(&schedule.wake, CLOCK_MONOTONIC, &deadline);
    }
}

static void *run_thread(void *unused)
{
    gflops_guest_thread = gettid();
    pthread_setname_np(pthread_self(), GFLOPS_GUEST_THREAD_NAME);
    sem_post(&schedule.begun);

    gflops_environment_use(environment);
    gflops_here.inside = true;
    keep_schedule();
    /* If it is the last, the exit handlers will run on it. */
    gflops_here.inside = false;
    gflops_environment_use(NULL);
    return unused;
}

static void start_thread(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    schedule.must_stop = false;
    int error = pthread_create(&schedule.thread, NULL, run_thread, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    schedule.running = error == 0;
    if (schedule.running)
        TEMP_FAILURE_RETRY(sem_wait(&schedule.begun));
    else
        gflops_message_warn("cannot start the thread that writes snapshots: %s", strerror(error));
}

static void stop_thread(void)
{
    schedule.must_stop = true;
    sem_post(&schedule.wake);
    pthread_join(schedule.thread, NULL);
    schedule.running = false;
    gflops_guest_thread = 0;
}

void gflops_snapshots_review(void)
{
    if (!environment)
        return;
    GFLOPS_GUEST_SCOPE();
    if (pthread_mutex_lock(&schedule.control) != 0)
        return;
    bool wanted = gflops_world.living_count > gflops_world.unwrapped_count;
    if (wanted && !schedule.running && !schedule.ended)
        start_thread();
    else if (!wanted && schedule.running && gflops_guest_thread != gettid())
        stop_thread();
    pthread_mutex_unlock(&schedule.control);
}

static void begin_schedule(double first_seconds)
{
    free(schedule.path);
    schedule = (struct schedule){
        .path = gflops_output_is_file() ? gflops_output_path(NULL) : NULL,
        .due = interval > 0 ? from_now(first_seconds) : UINT64_MAX,
        .metrics_due = UINT64_MAX,
        .control = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP,
        .writing = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP,
    };
    sem_init(&schedule.begun, 0, 0);
    sem_init(&schedule.wake, 0, 0);
    gflops_guest_thread = 0;
}

/* An ancestor with the library counts this process's work as its own, and `gflops run` its total.
 */
static bool open_metrics(void)
{
    const char *folder = gflops_option_text(GFLOPS_OPTION_PROMETHEUS);
    if (!folder || gflops_ancestors_claim("metrics", "", 0) ||
        !gflops_textfile_open(&textfile, folder))
        return false;
    textfile.exposition.without_totals = gflops_tracer_is_resident();
    return true;
}

void gflops_snapshots_set_up(double seconds)
{
    interval = seconds;
    bool has_metrics = open_metrics();
    if ((interval == 0 && !has_metrics) || !(environment = gflops_environment_copy()))
        return;
    double first = fmin(gflops_textfile_interval(interval), GFLOPS_FIRST_SNAPSHOT_SECONDS);
    begin_schedule(first);
    schedule.has_metrics = has_metrics;
    if (has_metrics)
        schedule.metrics_due = from_now(first);
}

void gflops_snapshots_forked(void)
{
    if (!environment)
        return;
    GFLOPS_GUEST_SCOPE();
    begin_schedule(interval);
    /* ThreadSanitizer ends a child that starts a thread, if the parent had several. */
    schedule.ended = interval == 0 || __tsan_acquire != NULL;
    gflops_snapshots_review();
}

void gflops_snapshots_give_way(void)
{
    if (!environment)
        return;
    schedule.own_writes++;
    if (pthread_mutex_lock(&schedule.writing) == 0)
        pthread_mutex_unlock(&schedule.writing);
}

void gflops_snapshots_end(void)
{
    schedule.ended = true;
    gflops_snapshots_give_way();
}

char *gflops_snapshots_job_id(void)
{
    return textfile.job ? strdup(textfile.job) : gflops_launcher_job_id();
}

bool gflops_snapshots_have_metrics(void)
{
    return schedule.has_metrics;
}

void gflops_snapshots_end_metrics(gflops_profile *profile)
{
    if (!schedule.has_metrics)
        return;
    schedule.has_metrics = false;
    if (profile->machine.peak_count == 0)
        gflops_profile_require_roofs(profile, GFLOPS_ROOFS_FOR_TABLE);
    write_metrics(profile, 0);
}
