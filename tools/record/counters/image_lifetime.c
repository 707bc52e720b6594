#include "tools/record/counters/image_lifetime.h"

#include "instrument/tracer/interface/tracer.h"
#include "lib/base/system/proc.h"
#include "tools/record/attribute/overhead.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* No exec takes so long: the loader could not open the shared counters, and ran the program as it
 * is. */
#define STALLED_NANOSECONDS 1000000000
/* Less than it takes to make a context on a GPU, use it and end. */
#define GPU_LOOK_NANOSECONDS 50000000

static bool is_gone(pid_t pid, bool with_care)
{
    return with_care ? !gflops_proc_is_alive(pid) : kill(pid, 0) != 0 && errno == ESRCH;
}

static bool was_terminated(const gflops_shared_counters *shared_counters, pid_t target)
{
    return target != 0 && shared_counters->terminated[gflops_terminated_index(target)] == target;
}

void gflops_image_lifetime_check(gflops_image_lifetime *life, gflops_image_lifetime *origin,
                                 const gflops_shared_counters *shared_counters, uint64_t now,
                                 bool with_care)
{
    const gflops_image *image = life->reader.image;
    uint32_t state = image->state;
    pid_t pid = image->pid;
    life->has_begun = state == GFLOPS_IMAGE_RUNNING || state == GFLOPS_IMAGE_EXITED ||
                      state == GFLOPS_IMAGE_REPLACED;
    life->is_stranger |= pid == 1 || (origin && origin->is_stranger);
    if (origin) {
        life->origin_pid = origin->reader.image->pid;
        life->origin_parent = gflops_image_lifetime_parent(origin);
        origin->succeeded |= life->origin_pid == pid && life->has_begun;
    }
    if (life->over)
        return;

    bool has_pid = pid > 0 && !life->is_stranger;
    if (state == GFLOPS_IMAGE_VOID || (state == GFLOPS_IMAGE_REPLACED && life->succeeded) ||
        (has_pid ? is_gone(pid, with_care) : state == GFLOPS_IMAGE_EXITED))
        life->over = now;
    life->is_ours = has_pid && !life->over && (life->is_ours || gflops_proc_is_descendant(pid));

    if (life->is_ours && life->has_begun && now - life->gpu_looked > GPU_LOOK_NANOSECONDS) {
        gflops_gpu_look(&life->gpu, pid, false);
        life->gpu_looked = now;
    }

    pid_t group = life->is_ours ? getpgid(pid) : -1;
    if (group > 0)
        life->group = group;
    else if (!life->group && origin)
        life->group = origin->group;
    /* A group has the number of its leader, who may not have been seen since making it. */
    life->is_terminated |=
        has_pid && (was_terminated(shared_counters, pid) || was_terminated(shared_counters, -pid) ||
                    was_terminated(shared_counters, -life->group));
}

void gflops_image_lifetime_read(gflops_image_lifetime *life, gflops_counter_delta *delta)
{
    uint32_t calls = life->reader.image->calls;
    size_t intervals = delta->interval_count;
    gflops_image_read(&life->reader, delta);
    life->is_computing = life->reader.image->calls == life->calls &&
                         (delta->interval_count > intervals || life->is_computing);
    life->calls = calls;
}

pid_t gflops_image_lifetime_parent(const gflops_image_lifetime *life)
{
    return life->origin_pid == life->reader.image->pid ? life->origin_parent : life->origin_pid;
}

static bool is_first_process(const gflops_image_lifetime *life, const gflops_child *child)
{
    return !life->is_stranger && life->reader.image->pid == child->pid;
}

uint64_t gflops_image_lifetime_end(const gflops_image_lifetime *life, const gflops_child *child,
                                   uint64_t now)
{
    uint64_t told = life->reader.image->ended;
    if (told > child->started && told <= now)
        return told;
    return is_first_process(life, child) && child->ended ? child->ended : life->over ?: now;
}

static uint64_t start_of(const gflops_image_lifetime *life, const gflops_child *child, uint64_t end)
{
    uint64_t told = life->reader.image->started;
    return told > child->started && told <= end ? told : life->seen < end ? life->seen : end;
}

static void describe(const gflops_image_lifetime *life, const gflops_child *child, uint64_t now,
                     gflops_execution *execution)
{
    const gflops_image *image = life->reader.image;
    uint64_t end = gflops_image_lifetime_end(life, child, now), start = start_of(life, child, end);
    gflops_entry *entry = &execution->entry;
    entry->name = strndup(image->program, sizeof image->program);
    entry->parent = GFLOPS_NO_PARENT;
    entry->calls = 1;
    entry->seconds = NAN;
    if (end > start && (life->over || !life->is_stranger))
        gflops_traced_time_set(entry, (double)(end - start) / 1e9, life->overhead_seconds);
    entry->threads_at_once = gflops_concurrency_at_once(&life->concurrency);
    entry->threads = life->reader.working_threads ?: life->reader.threads;
    if (entry->threads < entry->threads_at_once)
        entry->threads = entry->threads_at_once;
    execution->pid = image->pid > 0 ? image->pid : 0;
    execution->parent_pid =
        gflops_image_lifetime_parent(life) > 0 ? gflops_image_lifetime_parent(life) : 0;
    execution->command = strndup(image->command, sizeof image->command);
    execution->start = fmax((double)(start - child->started) / 1e9 - life->overhead_before, 0);
}

static void find_ending(const gflops_image_lifetime *life, uint32_t state,
                        const gflops_child *child, gflops_execution *execution)
{
    if (state == GFLOPS_IMAGE_REPLACED) {
        execution->ending = GFLOPS_ENDING_EXEC;
    } else if (is_first_process(life, child) && child->ended) {
        bool exited = WIFEXITED(child->status);
        execution->ending = exited ? GFLOPS_ENDING_EXIT : GFLOPS_ENDING_SIGNAL;
        execution->status = exited ? WEXITSTATUS(child->status) : WTERMSIG(child->status);
    } else if (state == GFLOPS_IMAGE_EXITED) {
        execution->ending = GFLOPS_ENDING_EXIT;
        execution->status = life->reader.image->exit_status & 0xff;
    } else if (!life->over) {
        execution->ending = life->is_stranger ? GFLOPS_ENDING_UNKNOWN : GFLOPS_ENDING_RUNNING;
    } else if (state == GFLOPS_IMAGE_RUNNING && !life->reader.image->undercounts) {
        execution->ending = GFLOPS_ENDING_SIGNAL;
    }
}

static bool wrote_regions(const gflops_image_lifetime *life, const gflops_profile_folder *folder)
{
    char path[sizeof folder->path + 32];
    snprintf(path, sizeof path, "%s/%" PRIu64 ".json", folder->path, life->reader.offset);
    return access(path, F_OK) == 0;
}

/* As a pool ends its workers when their tasks are done. */
static bool was_shut_down(const gflops_image_lifetime *life)
{
    return life->is_terminated && !life->is_computing;
}

/* Shells and forked children end by _exit or a signal all the time, which loses no traced count. */
static void note_outcomes(const gflops_image_lifetime *life, const gflops_profile_folder *folder,
                          bool worked, gflops_process_table *process_table,
                          gflops_execution *execution)
{
    const gflops_image *image = life->reader.image;
    bool is_first = is_first_process(life, &process_table->result->child);
    bool was_killed = execution->ending == GFLOPS_ENDING_SIGNAL ||
                      (execution->ending == GFLOPS_ENDING_UNKNOWN && !life->over);
    bool is_running = execution->ending == GFLOPS_ENDING_RUNNING;
    if (is_running && process_table->result->child.ended)
        gflops_process_table_note(process_table, execution, GFLOPS_PROCESS_OUTLIVED);
    else if (is_running || (was_killed && is_first))
        execution->entry.incomplete |= GFLOPS_INCOMPLETE_CUT_SHORT;
    else if (was_killed && worked && !was_shut_down(life))
        gflops_process_table_note(process_table, execution, GFLOPS_PROCESS_KILLED);
    else if (was_killed && worked)
        process_table->any_terminated = true;
    else if (is_first && worked && image->skipped_exit && image->exit_status != 0)
        gflops_process_table_note(process_table, execution, GFLOPS_PROCESS_SKIPPED_EXIT);

    if (image->has_library && worked && !is_running && !wrote_regions(life, folder))
        gflops_process_table_note(process_table, execution, GFLOPS_PROCESS_REGIONS_LOST);
    if (image->paths_cut)
        gflops_process_table_note(process_table, execution, GFLOPS_PROCESS_PATHS_CUT);
}

uint32_t gflops_image_lifetime_doubts(const gflops_image_lifetime *life)
{
    uint32_t gpu = life->gpu.user ? GFLOPS_INCOMPLETE_GPU : 0;
    if (life->reader.image->state == GFLOPS_IMAGE_NATIVE)
        return gpu | GFLOPS_INCOMPLETE_CHILD_UNTRACED;
    unsigned doubts = life->reader.image->undercounts;
    return gpu | life->reader.incomplete |
           (doubts & GFLOPS_UNDERCOUNT_THREAD ? GFLOPS_INCOMPLETE_THREAD_UNTRACED : 0) |
           (doubts & GFLOPS_UNDERCOUNT_UNFOLLOWED ? GFLOPS_INCOMPLETE_UNFOLLOWED : 0) |
           (doubts & GFLOPS_UNDERCOUNT_LIMIT ? GFLOPS_INCOMPLETE_LIMIT : 0);
}

static bool take_work(gflops_image_lifetime *life, gflops_attribution *attribution, uint64_t ended,
                      gflops_entry *entry)
{
    gflops_lanes lanes = {0};
    gflops_tally *tally = &entry->sources[GFLOPS_SOURCE_TRACE];
    gflops_image_harvest(&life->reader, attribution, ended, &lanes);
    entry->incomplete |= gflops_image_lifetime_doubts(life);
    if (gflops_tally_set_lanes(tally, &lanes, &entry->incomplete) != 0)
        entry->incomplete |= GFLOPS_INCOMPLETE_LIMIT;
    gflops_lanes_free(&lanes);
    return gflops_tally_arithmetic(tally) > 0;
}

static void note_untraced(const gflops_image *image, gflops_process_table *process_table,
                          gflops_execution *execution)
{
    unsigned obstacle = image->obstacle;
    if (obstacle >= GFLOPS_OBSTACLE_COUNT)
        obstacle = GFLOPS_OBSTACLE_NONE;
    execution->untraced = strdup(gflops_obstacle_text(obstacle));
    gflops_process_table_note(process_table, execution, GFLOPS_PROCESS_UNTRACED + obstacle);
}

/* Whether it never became a program: a fork or an exec failed, or a signal came in the middle. */
static bool came_to_nothing(const gflops_image_lifetime *life, uint32_t state,
                            const gflops_child *child)
{
    if (state != GFLOPS_IMAGE_COMING)
        return state == GFLOPS_IMAGE_VOID;
    if (life->reader.image->pid == 0)
        return true;
    if (is_first_process(life, child) && child->ended)
        return WIFSIGNALED(child->status);
    return life->over && life->over - life->seen < STALLED_NANOSECONDS;
}

bool gflops_image_lifetime_enter(gflops_image_lifetime *life, gflops_process_table *process_table,
                                 gflops_attribution *attribution,
                                 const gflops_profile_folder *folder, uint64_t now)
{
    const gflops_child *child = &process_table->result->child;
    const gflops_image *image = life->reader.image;
    uint32_t state = image->state;
    if (came_to_nothing(life, state, child))
        return false;

    gflops_execution execution = {0};
    describe(life, child, now, &execution);
    find_ending(life, state, child, &execution);
    bool worked = false;
    if (state == GFLOPS_IMAGE_NATIVE || (state == GFLOPS_IMAGE_COMING && life->over)) {
        note_untraced(image, process_table, &execution);
    } else {
        uint64_t ended = life->over ? gflops_image_lifetime_end(life, child, now) : 0;
        worked = take_work(life, attribution, ended, &execution.entry);
        note_outcomes(life, folder, worked, process_table, &execution);
    }
    if (life->gpu.user)
        execution.entry.incomplete |= GFLOPS_INCOMPLETE_GPU;
    gflops_process_table_add(process_table, &execution);
    return worked;
}
