#include "instrument/tracer/sampler/timer.h"

#include "instrument/clock_probe.h"
#include "instrument/tracer/linux/actions.h"
#include "instrument/tracer/linux/call_class.h"

#include <sys/resource.h>
#include <sys/uio.h>
#include <time.h>

#define NANOSECONDS 1000000000
#define SLOTS_TRIED 32
#define SAMPLES_PER_CLOCK_PROBE 4
/* After a slow sample, a thread runs for this many times its cost. */
#define DELAY_PER_COST 4
/* A sample that takes this much more than twice the usual time was held up by something else. */
#define LONGEST_HANDLER_NANOSECONDS 100000
/* And so was any work around a system call that takes longer than this. */
#define LONGEST_CALL_WORK_TICKS 60000
#define SHARE_STEPS 1024

#define SIGNAL_BIT gflops_signal_bit(GFLOPS_INTERRUPT_SIGNAL)

static gflops_sample_buffer *buffer;
static gflops_sample_plan plan;
/* The thread whose region also has the time of threads that are in none. */
static const gflops_sample_timer *_Atomic lead;

void gflops_sampling_start(gflops_sample_buffer *shared, const gflops_sample_plan *chosen)
{
    buffer = shared;
    plan = *chosen;
}

static uint64_t now(void)
{
    return gflops_kernel_clock(CLOCK_MONOTONIC);
}

/* Returns the count if no slot is free. */
static uint32_t claim(_Atomic uint8_t *states, uint32_t count, _Atomic uint32_t *next)
{
    for (int i = 0; count > 0 && i < SLOTS_TRIED; i++) {
        uint32_t slot = (*next)++ % count;
        uint8_t expected = GFLOPS_SLOT_FREE;
        if (atomic_compare_exchange_strong(&states[slot], &expected, GFLOPS_SLOT_CLAIMED))
            return slot;
    }
    return count;
}

/* For where process_vm_readv is refused. */
static size_t copy_readable(char *to, uintptr_t from, size_t size)
{
    size_t length = 0;
    while (length < size && gflops_kernel_can_read(gflops_min_page_down(from + length)))
        length = gflops_min_page_up(from + length + 1) - from;
    length = length < size ? length : size;
    memcpy(to, (const void *)from, length);
    return length;
}

/* In an epilogue, unwind tables still name the places in the red zone that were popped. */
static void copy_stack(const gflops_sample_timer *timer, uintptr_t sp, gflops_raw_sample *sample)
{
    sample->stack_slot = claim(buffer->stack_states, plan.stack_slots, &buffer->next_stack);
    if (sample->stack_slot == plan.stack_slots)
        return;
    char *copy = (char *)buffer + gflops_sample_stack_offset(&plan, sample->stack_slot);
    uintptr_t start = sample->stack_start = sp - GFLOPS_ARCH_RED_ZONE;
    bool is_near_top = timer->stack_top - start <= GFLOPS_SAMPLE_STACK_BYTES;
    size_t size = is_near_top ? timer->stack_top - start : GFLOPS_SAMPLE_STACK_BYTES;
    struct iovec local = {copy, size}, remote = {(void *)start, size};
    long length = GFLOPS_SYSCALL(process_vm_readv, timer->tid, &local, 1, &remote, 1, 0);
    if (length < 0 && length != -EFAULT && is_near_top)
        length = (long)copy_readable(copy, start, size);
    sample->stack_length = length > 0 ? (uint32_t)length : 0;
}

static void read_totals(gflops_sample_timer *timer, gflops_raw_sample *sample)
{
    struct rusage usage = {0};
    sample->cpu_time = gflops_kernel_clock(CLOCK_THREAD_CPUTIME_ID);
    GFLOPS_SYSCALL(getrusage, RUSAGE_THREAD, &usage);
    sample->user_time =
        (uint64_t)usage.ru_utime.tv_sec * NANOSECONDS + (uint64_t)usage.ru_utime.tv_usec * 1000;
    sample->sleeps = (uint64_t)usage.ru_nvcsw;
    sample->faults = (uint64_t)(usage.ru_minflt + usage.ru_majflt);

    /* A debugger's stop counts as a sleep, and is part of the delivery. */
    timer->may_be_held_up |=
        sample->faults != timer->faults ||
        ((uint64_t)usage.ru_nivcsw != timer->preemptions && sample->sleeps == timer->sleeps);
    timer->sleeps = sample->sleeps;
    timer->faults = sample->faults;
    timer->preemptions = (uint64_t)usage.ru_nivcsw;
}

static uint32_t kilohertz(uint64_t (*probe)(uint64_t (*)(void), uint64_t), uint64_t per_iteration)
{
    uint64_t nanoseconds = probe(now, GFLOPS_CLOCK_PROBE_ITERATIONS);
    return nanoseconds
               ? (uint32_t)(GFLOPS_CLOCK_PROBE_ITERATIONS * per_iteration * 1000000 / nanoseconds)
               : 0;
}

/* As libgflops chooses for their work: the main thread, else the first that has a region open. */
void gflops_sample_timer_set_region(gflops_sample_timer *timer, uint64_t region, bool leads)
{
    if (region == timer->region)
        return;
    timer->region = region;
    timer->region_changes++;
    const gflops_sample_timer *present = lead;
    if (leads && present != timer && (!present || !present->region || timer->thread == 0))
        lead = timer;
}

static void read_region(const gflops_sample_timer *timer, gflops_raw_sample *sample)
{
    const gflops_sample_timer *other = lead;
    sample->region = timer->region;
    if (!sample->region && other) {
        sample->region = other->region;
        sample->region_entry = other->region_changes;
    }
}

static void add_call_work(gflops_sample_timer *timer, uint64_t since)
{
    uint64_t ticks = gflops_arch_ticks() - since;
    timer->ticks_around_calls += ticks < LONGEST_CALL_WORK_TICKS ? ticks : LONGEST_CALL_WORK_TICKS;
}

/* Ticks have no known rate, but their share of the time since the last sample is the same. */
static void settle_call_work(gflops_sample_timer *timer, uint64_t time)
{
    uint64_t ticks = gflops_arch_ticks(), all = ticks - timer->last_ticks;
    uint64_t share =
        timer->ticks_around_calls < all ? timer->ticks_around_calls * SHARE_STEPS / all : 0;
    timer->calls_owed += (int64_t)((time - timer->last_time) * share / SHARE_STEPS);
    timer->ticks_around_calls = 0;
    timer->last_time = time;
    timer->last_ticks = ticks;
}

/* A call's sample that comes late also stands for a sleep or a long call, and keeps its place. */
static gflops_sample_kind pay_overhead(gflops_sample_timer *timer, gflops_sample_kind kind,
                                       uint64_t time)
{
    settle_call_work(timer, time);
    int64_t *owed = kind == GFLOPS_SAMPLE_PROGRAM ? &timer->handler_owed : &timer->calls_owed;
    bool may_pay = kind == GFLOPS_SAMPLE_PROGRAM ||
                   (kind == GFLOPS_SAMPLE_SYSCALL && time < timer->due + plan.period);
    int64_t worth = (int64_t)(plan.period + timer->delay);
    if (!may_pay || *owed < worth / 2)
        return kind;
    *owed -= worth;
    return GFLOPS_SAMPLE_OVERHEAD;
}

static uint64_t next_multiple(uint64_t time)
{
    return (time / plan.period + 1) * plan.period;
}

static void record(gflops_sample_timer *timer, gflops_sample_kind kind,
                   const gflops_registers *registers, uint32_t module)
{
    uint64_t time = now();
    kind = pay_overhead(timer, kind, time);
    timer->due = next_multiple(time);
    uint32_t python_frame = timer->python_frame;
    timer->python_frame = 0;
    uint32_t slot = claim(buffer->sample_states, plan.sample_slots, &buffer->next_sample);
    if (slot == plan.sample_slots)
        return;
    gflops_raw_sample *sample = &buffer->samples[slot];
    *sample = (gflops_raw_sample){timer->image,
                                  timer->thread,
                                  timer->tid,
                                  kind,
                                  module,
                                  time,
                                  .is_delayed = timer->delay > 0,
                                  .python_frame = python_frame,
                                  .stack_slot = plan.stack_slots};
    read_totals(timer, sample);
    read_region(timer, sample);
    if (kind == GFLOPS_SAMPLE_PROGRAM && !timer->delay &&
        timer->taken++ % SAMPLES_PER_CLOCK_PROBE == 0) {
        sample->clock_khz = kilohertz(gflops_clock_probe, GFLOPS_CLOCK_PROBE_CYCLES);
        sample->issue_khz = kilohertz(gflops_issue_probe, GFLOPS_ISSUE_PROBE_INSTRUCTIONS);
    }
    if (registers && kind != GFLOPS_SAMPLE_OVERHEAD) {
        sample->pc = registers->pc;
        gflops_backend_dwarf_registers(registers, sample->registers);
        copy_stack(timer, gflops_sp(registers), sample);
    }
    buffer->sample_states[slot] = GFLOPS_SLOT_FULL;
}

void gflops_sample_timer_take(gflops_sample_timer *timer, gflops_sample_kind kind,
                              const gflops_registers *registers, uint32_t module)
{
    timer->found_program = kind == GFLOPS_SAMPLE_PROGRAM;
    if (timer->id_plus_1)
        record(timer, kind, registers, module);
}

static struct timespec timespec_of(uint64_t nanoseconds)
{
    return (struct timespec){(time_t)(nanoseconds / NANOSECONDS),
                             (long)(nanoseconds % NANOSECONDS)};
}

/* A time of 0 stops it. */
static long set(const gflops_sample_timer *timer, uint64_t first)
{
    const struct itimerspec times = {timespec_of(plan.period), timespec_of(first)};
    return GFLOPS_SYSCALL(timer_settime, timer->id_plus_1 - 1, TIMER_ABSTIME, &times, NULL);
}

static void arm(gflops_sample_timer *timer)
{
    timer->is_stopped = false;
    if (set(timer, timer->due) != 0)
        gflops_sample_timer_cancel(timer);
}

void gflops_sample_timer_start(gflops_sample_timer *timer)
{
    struct sigevent event = {.sigev_value.sival_ptr = &buffer,
                             .sigev_signo = GFLOPS_INTERRUPT_SIGNAL,
                             .sigev_notify = SIGEV_THREAD_ID};
    event._sigev_un._tid = timer->tid;
    int id = -1;
    if (buffer && GFLOPS_SYSCALL(timer_create, CLOCK_MONOTONIC, &event, &id) != 0)
        buffer->is_partial = true;
    timer->id_plus_1 = id + 1;
    if (id < 0)
        return;
    record(timer, GFLOPS_SAMPLE_START, NULL, 0);
    arm(timer);
}

static bool destroy(gflops_sample_timer *timer)
{
    int id = atomic_exchange(&timer->id_plus_1, 0) - 1;
    if (id >= 0)
        GFLOPS_SYSCALL(timer_delete, id);
    return id >= 0;
}

void gflops_sample_timer_end(gflops_sample_timer *timer)
{
    if (destroy(timer))
        record(timer, GFLOPS_SAMPLE_END, NULL, 0);
    timer->region = 0;
}

void gflops_sample_timer_cancel(gflops_sample_timer *timer)
{
    if (destroy(timer))
        buffer->is_partial = true;
}

bool gflops_sample_timer_sent(const siginfo_t *info)
{
    return info->si_signo == GFLOPS_INTERRUPT_SIGNAL && info->si_code == SI_TIMER &&
           info->si_value.sival_ptr == &buffer;
}

/* Where the host blocks the signal itself, one may be pending, and would end a wait. */
static void discard_pending(const gflops_sample_timer *timer)
{
    static const struct timespec no_time;
    const uint64_t bit = SIGNAL_BIT;
    siginfo_t info;
    while (GFLOPS_SYSCALL(rt_sigtimedwait, &bit, &info, &no_time, sizeof bit) > 0) {
        /* The thread's other timer has this signal too, and will come again. */
        if (info.si_code == SI_TIMER)
            continue;
        GFLOPS_SYSCALL(rt_tgsigqueueinfo, GFLOPS_SYSCALL(getpid), timer->tid, info.si_signo, &info);
        return;
    }
}

void gflops_sample_timer_enter_handler(gflops_sample_timer *timer)
{
    timer->in_handler = true;
    timer->found_program = false;
    timer->handler_began = timer->id_plus_1 ? now() : 0;
    timer->handler_due = timer->due;
}

/* Returns the usual cost. */
static uint64_t add_cost(gflops_sample_timer *timer, uint64_t cost)
{
    uint64_t least = cost;
    for (size_t i = sizeof timer->costs / sizeof *timer->costs - 1; i > 0; i--) {
        timer->costs[i] = timer->costs[i - 1];
        least = timer->costs[i] < least ? timer->costs[i] : least;
    }
    timer->costs[0] = cost;
    return least;
}

static void account_for_handler(gflops_sample_timer *timer)
{
    uint64_t time = now(), began = timer->handler_began;
    uint64_t due = timer->handler_due < began ? timer->handler_due : began;
    uint64_t usual = add_cost(timer, time - (timer->may_be_held_up ? began : due));
    timer->may_be_held_up = false;
    if (timer->found_program && time - due <= 2 * usual + LONGEST_HANDLER_NANOSECONDS)
        timer->handler_owed += (int64_t)(time - due);

    bool is_slow = usual > plan.period / 2;
    timer->due = next_multiple(is_slow ? time + DELAY_PER_COST * usual : began);
    timer->delay = timer->due - next_multiple(began);
    if (is_slow && !timer->is_stopped) {
        arm(timer);
        discard_pending(timer);
    }
}

void gflops_sample_timer_leave_handler(gflops_sample_timer *timer)
{
    if (timer->id_plus_1)
        account_for_handler(timer);
    timer->in_handler = false;
}

static void stop(gflops_sample_timer *timer, gflops_sample_kind kind)
{
    timer->stopped_for = kind;
    if (timer->is_stopped || !timer->id_plus_1)
        return;
    timer->is_stopped = true;
    set(timer, 0);
    discard_pending(timer);
}

static void unblock(void)
{
    const uint64_t bit = SIGNAL_BIT;
    GFLOPS_SYSCALL(rt_sigprocmask, SIG_UNBLOCK, &bit, NULL, sizeof bit);
}

/* libc's handlers for the signal ask for it, but a host may bring its own. */
static bool handler_restarts_calls(void)
{
    const gflops_action *action = &gflops_process_actions.of[GFLOPS_INTERRUPT_SIGNAL];
    return !gflops_action_is_handler(action) || (action->flags & SA_RESTART);
}

void gflops_sample_timer_enter_syscall(gflops_sample_timer *timer, long number,
                                       const long arguments[6])
{
    if (!timer->id_plus_1)
        return;
    timer->call_entered = gflops_arch_ticks();
    timer->may_be_held_up = true;
    gflops_call_class class = gflops_call_classify(number, arguments);
    if (class == GFLOPS_CALL_RESTARTED && !handler_restarts_calls())
        class = GFLOPS_CALL_OTHER;
    if (class == GFLOPS_CALL_BRIEF && !timer->is_masked) {
        uint64_t bit = SIGNAL_BIT, before = bit;
        GFLOPS_SYSCALL(rt_sigprocmask, SIG_BLOCK, &bit, &before, sizeof bit);
        /* Whoever has blocked it already may unblock it before the call. */
        timer->is_masked = !(before & bit);
    }
    if (class == GFLOPS_CALL_OTHER || (class == GFLOPS_CALL_BRIEF && !timer->is_masked))
        stop(timer, GFLOPS_SAMPLE_SYSCALL);
    timer->may_sleep = class == GFLOPS_CALL_RESTARTED;
    timer->in_syscall = true;
}

void gflops_sample_timer_make_syscall(gflops_sample_timer *timer)
{
    if (timer->in_syscall)
        add_call_work(timer, timer->call_entered);
}

void gflops_sample_timer_suspend(gflops_sample_timer *timer, gflops_sample_kind kind)
{
    stop(timer, kind);
    if (timer->is_masked)
        unblock();
    timer->is_masked = timer->in_syscall = false;
}

bool gflops_sample_timer_is_overdue(const gflops_sample_timer *timer)
{
    return timer->is_stopped && timer->id_plus_1 && now() >= timer->due;
}

void gflops_sample_timer_resume(gflops_sample_timer *timer, const gflops_registers *registers,
                                _Atomic uint64_t *deferred)
{
    uint64_t began = timer->in_syscall ? gflops_arch_ticks() : 0;
    if (timer->is_masked && *deferred)
        *deferred |= SIGNAL_BIT;
    else if (timer->is_masked)
        unblock();
    timer->is_masked = false;
    if (gflops_sample_timer_is_overdue(timer))
        record(timer, timer->stopped_for, registers, 0);
    if (timer->is_stopped && timer->id_plus_1)
        arm(timer);
    if (began)
        add_call_work(timer, began);
    timer->in_syscall = false;
}
