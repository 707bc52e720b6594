#include "tools/record/monitor.h"

#include "lib/base/clock.h"
#include "lib/base/system/proc.h"
#include "lib/model/snapshot.h"
#include "tools/record/attribute/overhead.h"
#include "tools/record/counters/image_lifetime.h"
#include "tools/record/counters/python_lines.h"
#include "tools/record/launch/jit_variables.h"
#include "tools/record/sampler/jit_watch.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* Twice the time for which a loop may keep its count to itself. */
#define READING_NANOSECONDS 100000000
/* Or as seldom as keeps the readings at a hundredth of the time. */
#define READING_COST_FACTOR 100
/* A helper that ends when its pipe closes needs a moment after the program. */
#define GRACE_NANOSECONDS 300000000
#define LONG_REST_NANOSECONDS 25000000
#define ENDING_NANOSECONDS 1000000
/* On a busy machine it needs longer. One that does this many flop meanwhile is not just ending. */
#define LONGEST_GRACE_NANOSECONDS 5000000000
#define GRACE_FLOP 1e5
#define SHORTEST_STEP_SECONDS 1e-4

typedef struct monitor {
    gflops_monitor_setup setup;
    gflops_run_result *result;
    gflops_process_table process_table;
    gflops_image_lifetime *lives; /* the oldest first */
    size_t life_count;
    uint64_t newest;

    uint64_t looked_at, read_at, next_reading;
    double step_end;   /* of the timeline's last */
    gflops_tally work; /* of all its steps, where that is published */
    uint64_t next_publication;

    gflops_counter_delta delta;
    gflops_concurrency concurrency;
    uint64_t first_instruction, last_work;
    double late_flop; /* in readings that began after the program's end */
    bool any_library;
} monitor;

static void reverse(gflops_image_lifetime *lives, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        gflops_image_lifetime life = lives[i];
        lives[i] = lives[count - 1 - i];
        lives[count - 1 - i] = life;
    }
}

static bool is_among(const gflops_image_lifetime *lives, size_t count, uint64_t offset)
{
    return count > 0 &&
           (lives[count / 2].reader.offset == offset || lives[count - 1].reader.offset == offset);
}

static void discover(monitor *w, uint64_t now)
{
    uint64_t newest = w->setup.head->newest;
    size_t known = w->life_count;
    for (uint64_t offset = newest; offset != w->newest;) {
        gflops_image_lifetime *lives = reallocarray(w->lives, w->life_count + 1, sizeof *lives);
        w->lives = lives ?: w->lives;
        gflops_image_lifetime life = {
            .seen = now, .overhead_before = gflops_timer_samples_overhead(w->setup.samples)};
        /* A list that was overwritten may go round in a circle. */
        if (!lives || is_among(lives + known, w->life_count - known, offset) ||
            !gflops_image_open(&life.reader, w->setup.shared_counters, offset)) {
            w->result->profile.total.incomplete |= GFLOPS_INCOMPLETE_LIMIT;
            break;
        }
        lives[w->life_count++] = life;
        offset = life.reader.image->older;
    }
    if (w->life_count > known)
        reverse(w->lives + known, w->life_count - known);
    w->newest = newest;
}

/* Once it has begun, a life has learnt all that its origin can tell. */
static gflops_image_lifetime *origin_of(monitor *w, size_t index)
{
    const gflops_image_lifetime *life = &w->lives[index];
    for (size_t i = index; !life->has_begun && i-- > 0;)
        if (w->lives[i].reader.offset == life->reader.image->origin)
            return &w->lives[i];
    return NULL;
}

/* Returns the number of lives that are not over. */
static size_t check_lives(monitor *w, uint64_t now, bool with_care)
{
    discover(w, now);
    size_t going = 0;
    for (size_t i = 0; i < w->life_count; i++) {
        gflops_image_lifetime *life = &w->lives[i];
        gflops_image_lifetime_check(life, origin_of(w, i), w->setup.head, now, with_care);
        going += !life->over;
    }
    return going;
}

static void add_modules(const monitor *w, gflops_image_lifetime *life)
{
    const gflops_child *child = &w->result->child;
    gflops_image_add_modules(&life->reader, w->setup.attribution,
                             life->over ? gflops_image_lifetime_end(life, child, life->over) : 0);
}

static gflops_image_lifetime *find_life(monitor *w, uint64_t offset)
{
    for (size_t i = 0; i < w->life_count; i++)
        if (w->lives[i].reader.offset == offset)
            return &w->lives[i];
    return NULL;
}

static gflops_sampled_threads *find_owner(void *context, const gflops_raw_sample *sample,
                                          const gflops_address_space **space)
{
    monitor *w = context;
    discover(w, gflops_clock_nanoseconds());
    gflops_image_lifetime *life = find_life(w, sample->image);
    if (!life)
        return NULL;
    if (sample->pc)
        add_modules(w, life);
    if (sample->kind == GFLOPS_SAMPLE_PROGRAM || sample->kind == GFLOPS_SAMPLE_FAULT)
        gflops_image_confirm_module(&life->reader, w->setup.attribution, sample->module,
                                    sample->pc);
    life->threads.pid = life->is_ours ? life->reader.image->pid : 0;
    *space = &life->reader.space;
    return &life->threads;
}

static void collect_samples(monitor *w)
{
    for (size_t i = 0; i < w->life_count; i++) {
        if (w->lives[i].is_ours) {
            add_modules(w, &w->lives[i]);
            gflops_jit_watch(&w->lives[i].reader.space, w->setup.attribution);
        }
    }
    gflops_timer_samples_collect(w->setup.samples, find_owner, w);
    gflops_jitdumps_trim();
}

static void add_to_timeline(monitor *w, uint64_t now)
{
    gflops_profile *profile = &w->result->profile;
    gflops_lanes lanes = {0};
    gflops_tally work = {0};
    uint32_t lost = gflops_work_take(w->delta.work, &lanes);
    double end = (double)(now - w->result->child.started) / 1e9 -
                 gflops_timer_samples_overhead(w->setup.samples);
    end = w->step_end = fmax(end, w->step_end + SHORTEST_STEP_SECONDS);
    w->result->out_of_memory |= gflops_tally_set_lanes(&work, &lanes, &lost) != 0 ||
                                gflops_timeline_add(&profile->whole.timeline, end, &work) != 0;
    if (w->setup.snapshots->request->publish)
        w->result->out_of_memory |= gflops_tally_add(&w->work, &work, &lost) != 0;
    gflops_tally_free(&work);
    gflops_lanes_free(&lanes);
}

static void read_lives(monitor *w, uint64_t now)
{
    gflops_counter_delta *delta = &w->delta;
    unsigned computing =
        gflops_load_take_threads(&w->setup.samples->load, now / w->setup.samples->plan.period);
    int status = 0;
    delta->interval_count = 0;
    for (gflops_image_lifetime *life = w->lives; life < w->lives + w->life_count; life++) {
        size_t first = delta->interval_count;
        gflops_image_lifetime_read(life, delta);
        if (delta->interval_count > first)
            status |= gflops_concurrency_add(&life->concurrency, delta->intervals + first,
                                             delta->interval_count - first, computing);
    }
    bool is_late = w->result->child.ended && w->read_at > w->result->child.ended;
    for (size_t i = 0; is_late && i < delta->interval_count; i++)
        w->late_flop += delta->intervals[i].flop;
    status |=
        gflops_concurrency_add(&w->concurrency, delta->intervals, delta->interval_count, computing);
    w->result->out_of_memory |= status != 0;
    add_to_timeline(w, now);
    w->read_at = now;
}

static void retire(monitor *w, gflops_image_lifetime *life, uint64_t now)
{
    const gflops_image *image = life->reader.image;
    const gflops_child *child = &w->result->child;
    uint64_t end = gflops_image_lifetime_end(life, child, now);
    add_modules(w, life);
    w->result->out_of_memory |= gflops_python_lines_add(&life->reader, &life->threads.python_times,
                                                        &w->result->profile) != 0;
    life->overhead_seconds = gflops_timer_samples_end(w->setup.samples, &life->threads, end);
    bool worked = gflops_image_lifetime_enter(life, &w->process_table, w->setup.attribution,
                                              w->setup.folder, now);
    if ((worked || image->pid == child->pid) && end > w->last_work)
        w->last_work = end;
    if (image->origin == 0 && image->started > child->started && image->started < end)
        w->first_instruction = image->started;
    w->any_library |= image->has_library;

    gflops_entry *total = &w->result->profile.total;
    if (life->reader.working_threads > total->threads)
        total->threads = life->reader.working_threads;
    gflops_concurrency_free(&life->concurrency);
    gflops_image_close(&life->reader, life->over && !w->result->profile.snapshot.taken);
}

/* Those that were over by an earlier time have been read since, and their children have been seen.
 */
static void retire_those_over(monitor *w, uint64_t by, uint64_t now)
{
    size_t kept = 0;
    for (size_t i = 0; i < w->life_count; i++) {
        gflops_image_lifetime *life = &w->lives[i];
        if (life->over && life->over <= by)
            retire(w, life, now);
        else
            w->lives[kept++] = *life;
    }
    w->life_count = kept;
}

/* The total is a copy that owns nothing. */
static void publish(const monitor *w, gflops_entry total, double next)
{
    const gflops_run_request *request = w->setup.snapshots->request;
    const gflops_sampler *sampler = &w->setup.samples->sampler;
    if (sampler->clock_readings >= GFLOPS_LEAST_CLOCK_READINGS)
        total.clock_ghz = sampler->clock_ghz_sum / (double)sampler->clock_readings;
    if (w->result->out_of_memory || w->setup.head->unplaced > 0)
        total.incomplete |= GFLOPS_INCOMPLETE_LIMIT;
    if (w->result->child.ended && gflops_child_was_cut_short(&w->result->child))
        total.incomplete |= GFLOPS_INCOMPLETE_CUT_SHORT;
    gflops_profile profile = {request->program.typed[0], .machine = request->machine,
                              .total = total,
                              .role = {.rank = request->launch.rank, .size = request->launch.size}};
    request->publish(&profile, next);
}

/* Unlike a snapshot, this needs only the sums of the last reading, however large the program. */
static void publish_if_due(monitor *w, uint64_t now)
{
    const gflops_run_request *request = w->setup.snapshots->request;
    if (!request->publish || w->result->child.ended || now < w->next_publication)
        return;
    bool is_first = w->next_publication == 0;
    w->next_publication =
        gflops_snapshot_next_due(w->next_publication ?: now, request->publish_seconds, now);
    gflops_entry total = {.incomplete = w->result->profile.total.incomplete,
                          .threads_at_once = gflops_concurrency_at_once(&w->concurrency),
                          .sources[GFLOPS_SOURCE_TRACE] = w->work};
    for (size_t i = 0; i < w->life_count; i++)
        total.incomplete |= gflops_image_lifetime_doubts(&w->lives[i]);
    gflops_traced_time_set(&total, (double)(now - w->result->child.started) / 1e9,
                           gflops_timer_samples_overhead(w->setup.samples));
    /* The first is the base of later rates, and every program starts mostly in the tracer. */
    total.seconds_traced &= !is_first;
    publish(w, total, fmax(request->publish_seconds, (double)(w->next_reading - now) / 1e9));
}

/* With every core busy, each round holds up a thread, and all that wait for it. But a runtime may
 * soon free the code that it has generated. */
static uint64_t rest_of(const monitor *w)
{
    if (w->result->child.ended)
        return ENDING_NANOSECONDS;
    bool has_time = w->setup.samples->fill_nanoseconds > 2 * LONG_REST_NANOSECONDS &&
                    w->setup.attribution->modules.jit_count == 0;
    return has_time ? LONG_REST_NANOSECONDS : GFLOPS_COLLECTION_NANOSECONDS;
}

static void rest(monitor *w)
{
    gflops_child_wait(&w->result->child, w->looked_at + rest_of(w));
}

/* One round. Returns whether any process may be left: one can fork and end while it is checked. */
static bool look(monitor *w)
{
    uint64_t now = w->looked_at = gflops_clock_nanoseconds();
    size_t going = check_lives(w, now, w->result->child.ended != 0);
    collect_samples(w);
    if (going == 0 && w->result->child.ended)
        return w->newest != w->setup.head->newest;
    if (now >= w->next_reading) {
        uint64_t earlier = w->read_at;
        clock_t began = clock();
        read_lives(w, now);
        uint64_t cost = (uint64_t)(clock() - began) * (1000000000 / CLOCKS_PER_SEC);
        uint64_t pause = READING_COST_FACTOR * cost;
        w->next_reading = now + (pause > READING_NANOSECONDS ? pause : READING_NANOSECONDS);
        publish_if_due(w, now);
        if (!gflops_snapshots_is_busy(w->setup.snapshots))
            retire_those_over(w, earlier, now);
    }
    return true;
}

static void note_activity(void *active, pid_t pid, pid_t tid)
{
    char state = gflops_proc_state(pid, tid);
    *(bool *)active |= state == 'R' || state == 'D';
}

static bool any_is_active(const monitor *w)
{
    bool active = false;
    for (const gflops_image_lifetime *life = w->lives; !active && life < w->lives + w->life_count;
         life++)
        if (life->is_ours)
            gflops_proc_visit_threads(life->reader.image->pid, note_activity, &active);
    return active;
}

static void see_out(monitor *w)
{
    gflops_child *child = &w->result->child;
    for (uint64_t active_at = child->ended; look(w); rest(w)) {
        uint64_t now = gflops_clock_nanoseconds();
        if (w->late_flop < GRACE_FLOP && any_is_active(w))
            active_at = now;
        if (now - active_at >= GRACE_NANOSECONDS || now - child->ended >= LONGEST_GRACE_NANOSECONDS)
            break;
    }
    check_lives(w, gflops_clock_nanoseconds(), true);
    collect_samples(w);
}

static void settle_total(monitor *w)
{
    const gflops_child *child = &w->result->child;
    gflops_whole *whole = &w->result->profile.whole;
    gflops_entry *total = &w->result->profile.total;
    uint64_t start = w->first_instruction ?: child->started;
    uint64_t end = w->last_work > start ? w->last_work : child->ended ?: w->read_at;
    double seconds = (double)(end - start) / 1e9;
    whole->timing = GFLOPS_RUN_TIMING_TRACED;
    whole->traced_seconds = seconds;
    whole->shared_core = gflops_timer_samples_shared_core(w->setup.samples);
    whole->faulted_bytes = (uint64_t)child->usage.ru_minflt * (uint64_t)getpagesize();
    whole->resident_bytes = (uint64_t)child->usage.ru_maxrss * 1024;
    whole->translation_seconds =
        gflops_traced_time_set(total, seconds, gflops_timer_samples_overhead(w->setup.samples));
    total->threads_at_once = gflops_concurrency_at_once(&w->concurrency);
    if (total->threads < total->threads_at_once)
        total->threads = total->threads_at_once;
    if (w->setup.head->unplaced > 0)
        total->incomplete |= GFLOPS_INCOMPLETE_LIMIT;
}

bool gflops_monitor(const gflops_monitor_setup *setup, gflops_run_result *result)
{
    const gflops_child *child = &result->child;
    monitor w = {*setup, result, .process_table.result = result, .read_at = child->started};
    w.next_reading = child->started + READING_NANOSECONDS;

    /* A snapshot follows a look at once, so that it has the newest processes and samples. */
    while (!child->ended && look(&w) && !gflops_snapshots_split(setup->snapshots, result))
        rest(&w);
    if (child->ended)
        see_out(&w);

    uint64_t now = gflops_clock_nanoseconds();
    read_lives(&w, now);
    for (size_t i = 0; i < w.life_count; i++)
        retire(&w, &w.lives[i], now);
    settle_total(&w);

    gflops_process_table_finish(&w.process_table);
    if (child->ended && setup->snapshots->request->publish)
        publish(&w, result->profile.total, 0);
    gflops_tally_free(&w.work);
    gflops_concurrency_free(&w.concurrency);
    free(w.delta.intervals);
    free(w.lives);
    return w.any_library;
}
