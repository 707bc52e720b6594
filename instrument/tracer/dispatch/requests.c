#include "instrument/tracer/dispatch/requests.h"

#include "instrument/tracer/base/program.h"
#include "instrument/tracer/cache/hierarchy.h"
#include "instrument/tracer/core/backend.h"
#include "instrument/tracer/core/hotspots.h"
#include "instrument/tracer/core/pages.h"
#include "instrument/tracer/core/paths.h"
#include "instrument/tracer/core/reading.h"
#include "instrument/tracer/dispatch/catchup.h"
#include "instrument/tracer/dispatch/dispatch.h"
#include "instrument/tracer/dispatch/seccomp.h"
#include "instrument/tracer/dispatch/siblings.h"
#include "instrument/tracer/dispatch/takeover.h"
#include "instrument/tracer/linux/actions.h"

#define MAX_SPANS 4096

typedef struct span {
    int64_t number;
    gflops_task *task;
    uintptr_t frame;
} span;

/* Taken before the tracer's mutex. */
static gflops_mutex span_mutex;
static span spans[MAX_SPANS];
static atomic_uint span_count;
static int64_t last_number;
static atomic_bool has_given_up;

static int start(void)
{
    if (gflops_slots)
        return 0;
    int status = gflops_backend_start();
    if (status == 0)
        status = gflops_code_start();
    if (status == 0 && !gflops_maps_refresh())
        status = -ENOENT;
    if (status == 0 && !gflops_slots_start(NULL))
        status = -ENOMEM;
    return status;
}

static void switch_on(const gflops_caches *caches)
{
    gflops_mutex_lock(&gflops_tracer_mutex);
    if (gflops_hierarchy_choose(caches))
        gflops_code_flush();
    gflops_reading_forget_undercounts();
    gflops_actions_wrap();
    gflops_tracing = true;
    gflops_mutex_unlock(&gflops_tracer_mutex);
}

/* Brings in every thread that can be, whether or not some are traced already. */
static void trace_all(gflops_task *task, const gflops_span_start *wanted)
{
    bool first = !gflops_tracing;
    if (wanted->mappings_changed)
        gflops_catchup_distrust_mappings();
    if (!wanted->alone)
        gflops_catchup_hold();
    if (first)
        switch_on(wanted->caches);
    bool interrupt_sent = !wanted->alone && gflops_takeover_begin(task, wanted, first);
    if (first || interrupt_sent)
        gflops_catchup_look(wanted->tid, interrupt_sent);
    if (!wanted->alone)
        gflops_catchup_release();
    if (first)
        gflops_publish_look_for_children();
}

static void switch_off(gflops_task *task)
{
    if (task)
        gflops_task_block_signals(task);
    gflops_tracing = false;
    gflops_takeover_end(task);
    gflops_mutex_lock(&gflops_tracer_mutex);
    gflops_actions_unwrap();
    gflops_publish_stop();
    gflops_mutex_unlock(&gflops_tracer_mutex);
}

/* Whoever has the mutex may be waiting for this thread to need the wrappers no longer. */
static void lock_spans(gflops_task *task)
{
    if (gflops_mutex_try(&span_mutex))
        return;
    if (task)
        gflops_task_block_signals(task);
    gflops_mutex_lock(&span_mutex);
}

static int64_t begin(gflops_task *task, const gflops_span_start *wanted)
{
    lock_spans(task);
    int64_t number = has_given_up ? -EPERM : span_count < MAX_SPANS ? ++last_number : -ENOMEM;
    if (number > 0) {
        spans[span_count++] = (span){number, task, wanted->frame};
        if (!gflops_program)
            trace_all(task, wanted);
        gflops_mutex_lock(&gflops_tracer_mutex);
        gflops_inspection_begin_anew(true);
        gflops_mutex_unlock(&gflops_tracer_mutex);
        if (wanted->cold)
            gflops_hierarchy_empty();
    }
    gflops_mutex_unlock(&span_mutex);
    return number;
}

typedef bool span_test(const span *s, const gflops_task *task, int64_t number);

/* Needs the spans' mutex. Tells whether there were any. */
static bool end_where(span_test *test, gflops_task *task, int64_t number)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < span_count; i++)
        if (!test(&spans[i], task, number))
            spans[kept++] = spans[i];
    bool any = kept < span_count;
    span_count = kept;
    if (any && kept == 0 && !gflops_program)
        switch_off(task);
    return any;
}

static bool end(span_test *test, gflops_task *task, int64_t number)
{
    if (span_count == 0)
        return false;
    lock_spans(task);
    bool any = end_where(test, task, number);
    gflops_mutex_unlock(&span_mutex);
    return any;
}

static bool has_number(const span *s, const gflops_task *task, int64_t number)
{
    (void)task;
    return s->number == number;
}

static bool is_own(const span *s, const gflops_task *task, int64_t unused)
{
    (void)unused;
    return s->task == task;
}

static bool is_foreign(const span *s, const gflops_task *task, int64_t unused)
{
    return !is_own(s, task, unused);
}

/* A jump to a higher address on another stack is a coroutine's, and may come back. */
static bool was_left(const span *s, const gflops_task *task, int64_t sp)
{
    if (s->task != task || !s->frame || (uintptr_t)sp <= s->frame)
        return false;
    gflops_mutex_lock(&gflops_tracer_mutex);
    bool same_stack = gflops_maps_together(s->frame, (uintptr_t)sp);
    gflops_mutex_unlock(&gflops_tracer_mutex);
    return same_stack;
}

void gflops_requests_note_stack_jump(gflops_task *task)
{
    if (end(was_left, task, (int64_t)gflops_sp(&task->cpu.registers)))
        gflops_reading_note_undercount(GFLOPS_UNDERCOUNT_ABANDONED);
}

void gflops_requests_end_all(gflops_task *task)
{
    if (end(is_own, task, 0))
        gflops_reading_note_undercount(GFLOPS_UNDERCOUNT_ABANDONED);
}

void gflops_requests_give_up(gflops_task *task)
{
    lock_spans(task);
    has_given_up = true;
    gflops_reading_note_undercount(GFLOPS_UNDERCOUNT_UNFOLLOWED);
    gflops_mutex_lock(&gflops_tracer_mutex);
    if (gflops_program)
        gflops_program->stop_signals();
    /* Threads that cannot be interrupted any more leave as their fragments end. */
    gflops_code_flush();
    gflops_mutex_unlock(&gflops_tracer_mutex);
    switch_off(task);
    gflops_mutex_unlock(&span_mutex);
}

void gflops_requests_before_fork(void)
{
    gflops_mutex_lock(&span_mutex);
    gflops_mutex_lock(&gflops_tracer_mutex);
}

static void forget_parent(gflops_task *survivor)
{
    GFLOPS_EACH_TASK (task) {
        task->watched_time = 0;
        task->interrupt_sent = false;
        if (task == survivor)
            continue;
        task->generation = task->lost_at = 0;
        task->cpu.needs_wrappers = false;
        task->cpu.loop_state = GFLOPS_LOOP_COUNTED;
        gflops_task_set_state(task, GFLOPS_TASK_ENDED);
    }
    gflops_mutex_sleepers = 0;
    gflops_mutex_starving = 0;
    gflops_reading_clear();
    gflops_publish_after_fork(survivor);
    gflops_hierarchy_after_fork();
}

void gflops_requests_after_fork(gflops_task *survivor)
{
    if (survivor)
        forget_parent(survivor);
    gflops_mutex_unlock(&gflops_tracer_mutex);
    if (survivor)
        end_where(is_foreign, survivor, 0);
    gflops_mutex_unlock(&span_mutex);
}

/* After a fork that ran natively. Another thread may have been halfway through anything. */
static void start_over(void)
{
    bool was_busy = gflops_tracer_mutex.word || span_mutex.word;
    gflops_tracer_mutex.word = span_mutex.word = 0;
    if (!gflops_slots)
        return;
    if (was_busy) {
        gflops_code_abandon();
        gflops_hotspots_abandon();
        gflops_catchup_release();
    }
    forget_parent(NULL);
    if (span_count > 0)
        gflops_reading_note_undercount(GFLOPS_UNDERCOUNT_UNFOLLOWED);
    span_count = 0;
    if (!gflops_program)
        switch_off(NULL);
}

static int64_t take_reading(gflops_task *task, gflops_trace_reading *reading)
{
    if (!reading->next && (reading->after_progress || gflops_siblings_are_in_loops(reading))) {
        lock_spans(task);
        bool in_vain = reading->after_progress && !gflops_siblings_await_progress(reading);
        if (!in_vain && gflops_siblings_are_in_loops(reading))
            gflops_siblings_settle(reading);
        gflops_mutex_unlock(&span_mutex);
        if (in_vain) {
            reading->length = reading->part_count = reading->undercounts = 0;
            return 0;
        }
    }
    if (!reading->next)
        reading->others_may_run = gflops_siblings_may_run(reading);
    gflops_mutex_lock(&gflops_tracer_mutex);
    gflops_takeover_check_missed();
    gflops_reading_take(reading);
    reading->spans = span_count;
    reading->undercounts |= has_given_up ? GFLOPS_UNDERCOUNT_UNFOLLOWED : 0;
    gflops_mutex_unlock(&gflops_tracer_mutex);
    return 0;
}

static void describe(gflops_hotspot_description *description)
{
    gflops_mutex_lock(&gflops_tracer_mutex);
    gflops_hotspots_describe(description);
    gflops_mutex_unlock(&gflops_tracer_mutex);
}

static int64_t name_profile(char *path)
{
    if (!gflops_program)
        return -ENOENT;
    gflops_program->name_profile(path);
    return 0;
}

static int64_t enter(pid_t tid)
{
    gflops_mutex_lock(&gflops_tracer_mutex);
    int status = start();
    gflops_task *task = status == 0 ? gflops_task_find(tid) ?: gflops_task_add(tid) : NULL;
    gflops_mutex_unlock(&gflops_tracer_mutex);
    if (!task)
        return status ?: -ENOMEM;
    if (!gflops_task_bind(task))
        return -ENOTSUP;
    gflops_task_set_state(task, GFLOPS_TASK_IN_TRACER);
    gflops_dispatch_clear_untraced(task, 0);
    return 0;
}

bool gflops_requests_serve_native(gflops_request request, uintptr_t argument, int64_t *answer)
{
    *answer = 0;
    switch (request) {
    case GFLOPS_REQUEST_BEGIN: {
        const gflops_span_start *wanted = (const gflops_span_start *)argument;
        *answer =
            has_given_up || !gflops_seccomp_adopt(wanted->filters) ? -EPERM : enter(wanted->tid);
        return *answer == 0;
    }
    case GFLOPS_REQUEST_END:
        *answer = gflops_seccomp_forbids_signals ? -ENOTSUP : enter((pid_t)GFLOPS_SYSCALL(gettid));
        if (*answer == -ENOTSUP)
            *answer = end(has_number, NULL, (int64_t)argument) ? 0 : -ENOENT;
        else if (*answer == 0)
            return true;
        return false;
    case GFLOPS_REQUEST_READ:
        take_reading(NULL, (gflops_trace_reading *)argument);
        return false;
    case GFLOPS_REQUEST_RESUME: {
        pid_t tid = ((const gflops_resumption *)argument)->tid ?: (pid_t)GFLOPS_SYSCALL(gettid);
        const gflops_task *task = gflops_task_find(tid);
        return task && task->paused && enter(tid) == 0;
    }
    case GFLOPS_REQUEST_FORKED:
        start_over();
        return false;
    case GFLOPS_REQUEST_PATH:
        *answer = name_profile((char *)argument);
        return false;
    case GFLOPS_REQUEST_DESCRIBE:
        describe((gflops_hotspot_description *)argument);
        return false;
    case GFLOPS_REQUEST_OFFER:
        gflops_publish_offer((const gflops_table_offer *)argument);
        return false;
    case GFLOPS_REQUEST_CONFINE:
        gflops_seccomp_expect((const gflops_seccomp_filter *)argument);
        return false;
    default:
        return false;
    }
}

void gflops_requests_serve(gflops_task *task)
{
    uintptr_t argument = gflops_backend_argument(task, 1);
    bool was_paused = task->paused;
    int64_t answer = 0;
    switch ((gflops_request)gflops_backend_argument(task, 0)) {
    case GFLOPS_REQUEST_BEGIN:
        answer = begin(task, (const gflops_span_start *)argument);
        break;
    case GFLOPS_REQUEST_END:
        answer = end(has_number, task, (int64_t)argument) ? 0 : -ENOENT;
        break;
    case GFLOPS_REQUEST_READ:
        answer = take_reading(task, (gflops_trace_reading *)argument);
        break;
    case GFLOPS_REQUEST_PAUSE:
        task->paused = true;
        break;
    case GFLOPS_REQUEST_RESUME: {
        const gflops_resumption *told = (const gflops_resumption *)argument;
        gflops_sample_timer_set_region(&task->sample_timer, told->region, told->leads);
        task->paused = false;
        break;
    }
    case GFLOPS_REQUEST_FORKED:
    case GFLOPS_REQUEST_CONFINE:
        break;
    case GFLOPS_REQUEST_PATH:
        answer = name_profile((char *)argument);
        break;
    case GFLOPS_REQUEST_DESCRIBE:
        describe((gflops_hotspot_description *)argument);
        break;
    case GFLOPS_REQUEST_OFFER:
        gflops_publish_offer((const gflops_table_offer *)argument);
        break;
    }
    gflops_backend_return(task, answer);
    if (gflops_follows_calls() && was_paused)
        gflops_paths_resume(task, gflops_sp(&task->cpu.registers));
    else if (gflops_follows_calls())
        gflops_paths_unwind(task, gflops_sp(&task->cpu.registers));
}
