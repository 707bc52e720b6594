/* A sample stands for all rounds since the thread's last. Its clocks tell for how long it was off
 * its core meanwhile, and whether it slept. A short sleep is mostly over by the next sample, which
 * is then elsewhere; so that time is kept for samples that find the thread in the kernel. */
#include "tools/record/sampler/timer_samples.h"

#include "lib/base/clock.h"
#include "lib/base/system/proc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

/* Enough for a quarter of a second in which we get no core. */
#define SAMPLE_SLOTS_PER_CPU 256
#define LEAST_SAMPLE_SLOTS 2048
/* From here on, the kernel's count of ticks tells a long system call from a blocked signal. */
#define LONG_NANOSECONDS 20000000
/* Below this share of its rate of issue, a core is being shared. That leaves it about half. */
#define SHARED_CORE_RATE 0.8
#define LEAST_PROBES 10
#define TRUSTED_DELAYED_SHARE 0.1
#define MAX_THREADS (1U << 22)

typedef struct gflops_sampled_thread {
    bool is_alive;
    gflops_call_path path; /* of the last sample that had a place */
    uint64_t time, cpu_time, user_time, sleeps, faults, region_entry; /* of its last sample */
    int64_t preempted, asleep; /* nanoseconds that no sample has been given yet */
    /* In a run queue, by the kernel's count as of a time; and as much as samples have been given.
     */
    uint64_t queued, queued_at, queued_given;
} sampled_thread;

gflops_sample_plan gflops_timer_samples_plan(uint64_t period, uint64_t most_bytes)
{
    long slots = MAX(SAMPLE_SLOTS_PER_CPU * sysconf(_SC_NPROCESSORS_ONLN), LEAST_SAMPLE_SLOTS);
    gflops_sample_plan plan = {period, (uint32_t)MIN(slots, GFLOPS_MAX_SAMPLE_SLOTS),
                               GFLOPS_MAX_STACK_SLOTS};
    while (plan.stack_slots > 0 && gflops_sample_buffer_bytes(&plan) > most_bytes) {
        plan.stack_slots /= 2;
        plan.sample_slots = MAX(plan.sample_slots / 2, SAMPLE_SLOTS_PER_CPU);
    }
    return plan;
}

static sampled_thread *thread_of(gflops_sampled_threads *threads, uint32_t number)
{
    if (number >= threads->count && number < MAX_THREADS) {
        sampled_thread *items = reallocarray(threads->items, number + 1, sizeof *items);
        if (!items)
            return NULL;
        memset(items + threads->count, 0, (number + 1 - threads->count) * sizeof *items);
        threads->items = items;
        threads->count = number + 1;
    }
    return number < threads->count ? &threads->items[number] : NULL;
}

/* A sleep ends with a wait for a core, which only the scheduler knows of. */
static uint64_t rounds_queued(const gflops_sampler *sampler, sampled_thread *thread, pid_t pid,
                              const gflops_raw_sample *raw, uint64_t asleep)
{
    if (asleep > 0 && pid && thread->queued_at < raw->time) {
        thread->queued = gflops_proc_queued_time(pid, raw->tid) ?: thread->queued;
        thread->queued_at = gflops_clock_nanoseconds();
    }
    int64_t left = (int64_t)(thread->queued - thread->queued_given);
    return gflops_sampler_take_rounds(sampler, &left, asleep);
}

typedef struct round_split {
    uint64_t on_core, preempted, woken, blocked;
} round_split;

static round_split split_rounds(const gflops_sampler *sampler, sampled_thread *thread, pid_t pid,
                                const gflops_raw_sample *raw, bool in_program)
{
    uint64_t rounds = raw->time / sampler->period - thread->time / sampler->period;
    int64_t *off_core = raw->sleeps == thread->sleeps ? &thread->preempted : &thread->asleep;
    if (raw->cpu_time && thread->cpu_time)
        *off_core = (int64_t)((uint64_t)*off_core + (raw->time - thread->time) -
                              (raw->cpu_time - thread->cpu_time));

    round_split split;
    uint64_t asleep =
        gflops_sampler_take_rounds(sampler, &thread->asleep, rounds - (in_program && rounds > 0));
    split.preempted = gflops_sampler_take_rounds(sampler, &thread->preempted, rounds - asleep);
    thread->queued_given += split.preempted * sampler->period;
    split.woken = rounds_queued(sampler, thread, pid, raw, asleep);
    thread->queued_given += split.woken * sampler->period;
    split.blocked = asleep - split.woken;
    split.on_core = rounds - asleep - split.preempted;
    return split;
}

static void add_unplaced(gflops_sampler *sampler, uint64_t time, uint64_t region, int part,
                         uint64_t rounds)
{
    gflops_observation seen = {.time = time, .region = region};
    seen.rounds[part] = rounds;
    gflops_sampler_add(sampler, &seen);
}

static void add_python_time(const gflops_sampler *sampler, gflops_set *times, uint32_t frame,
                            round_split split)
{
    if (times->count == 0)
        *times = GFLOPS_SET_OF(gflops_python_time, frame);
    gflops_python_time key = {frame, .period = gflops_sampler_seconds(sampler, 1)};
    uint32_t number = gflops_set_get(times, &key, GFLOPS_SET_MAX);
    gflops_python_time *time = number ? gflops_set_item(times, number) : &key;
    time->awake += split.on_core + split.preempted;
    time->asleep += split.woken + split.blocked;
}

static void observe(gflops_timer_samples *samples, gflops_sampled_threads *threads,
                    sampled_thread *thread, const gflops_raw_sample *raw,
                    const gflops_thread_state *where)
{
    gflops_sampler *sampler = &samples->sampler;
    bool in_program = raw->kind == GFLOPS_SAMPLE_PROGRAM ||
                      (raw->kind == GFLOPS_SAMPLE_FAULT && raw->faults == thread->faults);
    /* A thread that spins until others come ends no later for being slowed down, so that time stays
     * with its wait. One that needs new code, as in MPI_Init, is not spinning. */
    bool in_wait = raw->kind == GFLOPS_SAMPLE_OVERHEAD &&
                   gflops_attribution_is_wait(sampler->attribution, thread->path);
    bool is_added = raw->kind == GFLOPS_SAMPLE_OVERHEAD || raw->kind == GFLOPS_SAMPLE_TRANSLATION;
    bool in_overhead = is_added && !in_wait;
    round_split split = split_rounds(sampler, thread, threads->pid, raw, in_program);
    uint64_t round = raw->time / sampler->period;
    samples->awake_rounds += split.on_core + split.preempted;
    samples->delayed_rounds += raw->is_delayed ? split.on_core + split.preempted : 0;
    uint64_t by_us = gflops_sampler_take_rounds(sampler, &samples->own_time_left,
                                                in_overhead ? 0 : split.preempted);
    split.preempted -= by_us;
    uint64_t overhead = in_overhead ? split.on_core + split.preempted : by_us;
    threads->overhead_rounds += overhead;
    gflops_attribution_add_overhead(sampler->attribution, raw->region,
                                    gflops_sampler_seconds(sampler, (double)overhead));
    sampler->added_waits += gflops_load_add_preemption(&samples->load, round, by_us);
    if (raw->python_frame && !in_overhead)
        add_python_time(sampler, &threads->python_times, raw->python_frame, split);

    gflops_observation seen = {raw->pc ? where : NULL, raw->time,
                               .clock_ghz = raw->clock_khz / 1e6};
    seen.waited_in_kernel = !in_program && !is_added;
    seen.region = raw->region;
    seen.rounds[GFLOPS_TIME_blocked] = split.blocked;
    /* A worker's sleep may have begun long before the region that it wakes under. */
    if (split.blocked > 1 && raw->region_entry && raw->region_entry != thread->region_entry) {
        gflops_observation sleep = {seen.where, .time = raw->time};
        sleep.rounds[GFLOPS_TIME_blocked] = split.blocked;
        gflops_sampler_add(sampler, &sleep);
        seen.rounds[GFLOPS_TIME_blocked] = 0;
    }
    seen.rounds[GFLOPS_TIME_waiting_for_core] = split.woken + (in_overhead ? 0 : split.preempted);
    uint64_t on_core = in_overhead ? 0 : split.on_core;
    if (in_wait) {
        seen.path = thread->path;
        seen.rounds[GFLOPS_TIME_running] = on_core;
    } else if (!raw->is_delayed && on_core > 1 &&
               (on_core - 1) * sampler->period > LONG_NANOSECONDS) {
        uint64_t unseen = MIN((raw->user_time - thread->user_time) / sampler->period, on_core);
        add_unplaced(sampler, raw->time, raw->region, GFLOPS_TIME_running, unseen);
        seen.rounds[GFLOPS_TIME_kernel] = on_core - unseen;
    } else {
        seen.rounds[in_program ? GFLOPS_TIME_running : GFLOPS_TIME_kernel] = on_core;
    }
    thread->path = gflops_sampler_add(sampler, &seen) ?: thread->path;

    bool waits = gflops_attribution_is_wait(sampler->attribution, thread->path);
    sampler->added_waits += gflops_load_add(&samples->load, round, split.on_core + split.preempted,
                                            in_overhead ? GFLOPS_ACTIVITY_OVERHEAD
                                            : waits     ? GFLOPS_ACTIVITY_WAIT
                                                        : GFLOPS_ACTIVITY_WORK);
}

static void add(gflops_timer_samples *samples, gflops_sampled_threads *threads,
                const gflops_raw_sample *raw, const gflops_address_space *space)
{
    sampled_thread *thread = thread_of(threads, raw->thread);
    if (!thread || raw->time < thread->time)
        return;
    gflops_thread_state where = {space, raw->pc, .stack_start = raw->stack_start};
    memcpy(where.registers, raw->registers, sizeof where.registers);
    if (raw->stack_slot < samples->plan.stack_slots) {
        where.stack =
            (char *)samples->buffer + gflops_sample_stack_offset(&samples->plan, raw->stack_slot);
        where.stack_length = MIN(raw->stack_length, GFLOPS_SAMPLE_STACK_BYTES);
    }
    if (thread->is_alive && raw->kind != GFLOPS_SAMPLE_START)
        observe(samples, threads, thread, raw, &where);
    else
        *thread = (sampled_thread){0};
    if (raw->clock_khz && raw->issue_khz && samples->issue_width > 0) {
        samples->probes++;
        samples->slow_probes +=
            raw->issue_khz < SHARED_CORE_RATE * samples->issue_width * raw->clock_khz;
    }
    thread->is_alive = raw->kind != GFLOPS_SAMPLE_END;
    thread->time = raw->time;
    thread->cpu_time = raw->cpu_time;
    thread->user_time = raw->user_time;
    thread->sleeps = raw->sleeps;
    thread->faults = raw->faults;
    thread->region_entry = raw->region_entry;
}

typedef struct full_slot {
    uint64_t time;
    uint32_t number;
} full_slot;

static int compare_times(const void *left, const void *right)
{
    const full_slot *a = left, *b = right;
    return (a->time > b->time) - (a->time < b->time);
}

/* With every core busy, what we do here is done at the program's expense. */
static void note_own_time(gflops_timer_samples *samples)
{
    int64_t now = (int64_t)clock() * (1000000000 / CLOCKS_PER_SEC);
    samples->own_time_left = MIN(samples->own_time_left, (int64_t)(2 * samples->sampler.period)) +
                             (samples->own_time ? now - samples->own_time : 0);
    samples->own_time = now;
}

void gflops_timer_samples_collect(gflops_timer_samples *samples, gflops_sample_owner *find_owner,
                                  void *context)
{
    static full_slot full[GFLOPS_MAX_SAMPLE_SLOTS];

    gflops_sample_buffer *buffer = samples->buffer;
    note_own_time(samples);
    size_t count = 0;
    for (uint32_t i = 0; i < samples->plan.sample_slots; i++)
        if (buffer->sample_states[i] == GFLOPS_SLOT_FULL)
            full[count++] = (full_slot){buffer->samples[i].time, i};
    qsort(full, count, sizeof *full, compare_times);
    uint64_t now = gflops_clock_nanoseconds();
    samples->fill_nanoseconds =
        (double)(now - samples->collected_at) * samples->plan.stack_slots / (double)(count + 1);
    samples->collected_at = now;

    for (size_t i = 0; i < count; i++) {
        const gflops_raw_sample raw = buffer->samples[full[i].number];
        buffer->sample_states[full[i].number] = GFLOPS_SLOT_FREE;
        const gflops_address_space *space;
        gflops_sampled_threads *threads = find_owner(context, &raw, &space);
        if (threads)
            add(samples, threads, &raw, space);
        if (raw.stack_slot < samples->plan.stack_slots)
            buffer->stack_states[raw.stack_slot] = GFLOPS_SLOT_FREE;
    }
    /* So the same few pages serve again. */
    buffer->next_sample = buffer->next_stack = 0;
}

double gflops_timer_samples_end(gflops_timer_samples *samples, gflops_sampled_threads *threads,
                                uint64_t time)
{
    gflops_sampler *sampler = &samples->sampler;
    /* A thread that ran would have told. */
    for (uint32_t i = 0; i < threads->count; i++)
        if (threads->items[i].is_alive && threads->items[i].time < time)
            add_unplaced(sampler, time, 0, GFLOPS_TIME_blocked,
                         (time - threads->items[i].time) / sampler->period);

    const gflops_load *load = &samples->load;
    double lost_share = fmax(load->lost_rounds / fmax((double)load->overhead_rounds, 1),
                             1.0 / MAX(threads->count, 1));
    double seconds = gflops_sampler_seconds(sampler, (double)threads->overhead_rounds * lost_share);
    free(threads->items);
    gflops_set_free(&threads->python_times);
    *threads = (gflops_sampled_threads){0};
    return seconds;
}

double gflops_timer_samples_overhead(const gflops_timer_samples *samples)
{
    return gflops_sampler_seconds(&samples->sampler, fmax(samples->load.lost_rounds, 0));
}

bool gflops_timer_samples_were_slow(const gflops_timer_samples *samples)
{
    return (double)samples->delayed_rounds > TRUSTED_DELAYED_SHARE * (double)samples->awake_rounds;
}

double gflops_timer_samples_shared_core(const gflops_timer_samples *samples)
{
    return samples->probes >= LEAST_PROBES ? (double)samples->slow_probes / (double)samples->probes
                                           : 0;
}
