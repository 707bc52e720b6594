/* The tracer is asked to begin and end with no lock held, since it waits for the other threads. The
 * region lies within that, so their taking over is no part of its time. It is opened and closed in
 * a pause: every page of translated code is checked again when tracing begins, at 0.5 us each. */
#include "lib/runtime/api/auto.h"

#include "lib/base/array.h"
#include "lib/base/clock.h"
#include "lib/base/guest.h"
#include "lib/base/options.h"
#include "lib/base/system/imports.h"
#include "lib/base/system/loader.h"
#include "lib/measure/simulated_caches.h"
#include "lib/model/counts.h"
#include "lib/model/counts/incomplete.h"
#include "lib/runtime/attribution/span.h"
#include "lib/runtime/children/process_table.h"
#include "lib/runtime/output/results.h"
#include "lib/runtime/process/seccomp.h"
#include "lib/runtime/process/thread_lifecycle.h"
#include "lib/runtime/regions/boundary.h"
#include "lib/runtime/regions/collect.h"
#include "lib/runtime/tracer/module.h"

#include <gflops/auto.h>

#include <errno.h>
#include <pthread.h>
#include <strings.h>
#include <sys/single_threaded.h>

typedef enum simulation {
    NO_CACHES,
    WARM_CACHES,
    COLD_CACHES
} simulation;

/* Python handles SIGINT on any thread, so it and its extensions all try again after EINTR. */
extern int Py_IsInitialized(void) __attribute__((weak));

static gflops_caches caches;

static void choose_caches(void)
{
    GFLOPS_GUEST_SCOPE();
    const char *fault = gflops_caches_choose(&caches);
    if (fault && gflops_option_text(GFLOPS_OPTION_CACHES))
        gflops_results_warn(fault);
}

static bool modules_were_unloaded(void)
{
    static atomic_ullong seen;

    if (!gflops_loader_enter())
        return true;
    gflops_module_history history = gflops_modules_history();
    gflops_loader_leave();
    return atomic_exchange(&seen, history.unloads) != history.unloads;
}

/* Returns the span's number, or 0 with the cause. */
static int64_t begin_span(pid_t tid, const void *frame, simulation wanted, const char **cause)
{
    static pthread_once_t chosen = PTHREAD_ONCE_INIT;

    if ((*cause = gflops_tracer_load()))
        return 0;
    gflops_family_require_table();
    if (wanted != NO_CACHES)
        pthread_once(&chosen, choose_caches);
    gflops_span_start start = {
        .tid = tid,
        .frame = (uintptr_t)frame,
        .alone = __libc_single_threaded,
        .mappings_changed = modules_were_unloaded(),
        .filters = gflops_host_filters,
        .retries_epoll = Py_IsInitialized != NULL,
        .exempt = gflops_guest_thread,
        .caches = wanted == NO_CACHES ? NULL : &caches,
        .cold = wanted == COLD_CACHES,
    };
    int64_t number = gflops_tracer_ask(GFLOPS_REQUEST_BEGIN, (uintptr_t)&start);
    if (number <= 0)
        *cause = gflops_tracer_refusal(number);
    return number > 0 ? number : 0;
}

static void warn_of_cause(const char *cause)
{
    int saved_errno = errno;
    gflops_no_tracer_cause = cause;
    char *text;
    if (asprintf(&text, "the tracer cannot work here: %s", cause) >= 0) {
        gflops_results_warn(text);
        free(text);
    }
    errno = saved_errno;
}

static void mark_untraced(gflops_meter *meter, uint32_t reason)
{
    meter->incomplete |= reason;
    gflops_thread *self = gflops_enter();
    if (!self)
        return;
    gflops_thread_lock(self);
    gflops_frame_mark(gflops_top(self), reason);
    gflops_lock_release(&self->lock);
    gflops_leave();
}

static void begin(gflops_meter *meter, const char *name, const gflops_site_ *site,
                  const void *frame, const void *from, simulation wanted)
{
    gflops_opening opening = {name, site, from, .meter = meter};
    const char *cause = NULL;
    bool time_only = site->incomplete & GFLOPS_INCOMPLETE_NOT_COUNTED;
    gflops_thread *self = time_only ? NULL : gflops_enter();
    pid_t tid = self ? self->tid : 0;
    bool off = self && gflops_trace_is_off();
    if (self) {
        opening.span = off ? 0 : begin_span(tid, frame, wanted, &cause);
        if (cause)
            warn_of_cause(cause);
        gflops_leave();
    }
    if (opening.span)
        gflops_tracer_pause(tid);
    gflops_meter_open(&opening);
    meter->began = gflops_clock_nanoseconds();
    if (opening.span)
        gflops_tracer_resume(tid);
    if (cause || off)
        mark_untraced(meter, off ? GFLOPS_INCOMPLETE_NOT_COUNTED : GFLOPS_INCOMPLETE_NO_TRACER);
}

void gflops_trace_begin(gflops_meter *meter, const char *name, const gflops_site_ *site,
                        const void *frame, const void *from)
{
    begin(meter, name, site, frame, from, NO_CACHES);
}

void gflops_trace_begin_simulating(gflops_meter *meter, const gflops_site_ *site, const void *frame,
                                   bool cold)
{
    begin(meter, NULL, site, frame, NULL, cold ? COLD_CACHES : WARM_CACHES);
}

gflops_trace_count gflops_trace_end(gflops_meter *meter)
{
    uint64_t nanoseconds = gflops_clock_nanoseconds() - meter->began;
    if (!meter->span) {
        gflops_meter_finish(meter, NULL);
        return (gflops_trace_count){.nanoseconds = nanoseconds, .incomplete = meter->incomplete};
    }
    pid_t tid = gflops_here.thread ? gflops_here.thread->tid : 0;
    meter->ended = NULL;
    gflops_tracer_pause(tid);
    gflops_meter_finish(meter, NULL);
    gflops_tracer_resume(tid);
    gflops_tracer_ask(GFLOPS_REQUEST_END, (uintptr_t)meter->span);

    gflops_trace_count count = {.nanoseconds = nanoseconds, .incomplete = meter->incomplete};
    gflops_span *span = meter->ended;
    if (!span) {
        count.incomplete |= GFLOPS_INCOMPLETE_UNCLOSED;
        return count;
    }
    /* Code that was built not to count is traced as any other. */
    count.incomplete &= ~GFLOPS_INCOMPLETE_NOT_COUNTED;
    /* Threads are missed by the macros, as when an import brings a module that starts some. */
    if (gflops_lacks_macros)
        count.incomplete &= ~GFLOPS_INCOMPLETE_THREAD_MISSED;
    /* A child whose macros could not be read may have been traced all the same. */
    count.incomplete &= ~GFLOPS_INCOMPLETE_CHILD_UNTRACED;
    count.incomplete |= span->incomplete;
    count.lanes = span->lanes;
    count.hotspots = span->hotspots;
    count.thread_work = span->thread_work;
    count.threads = span->workers < span->most_alive ? span->workers : span->most_alive;
    count.known = true;
    free(span);
    return count;
}

/* Empties the tracer of its counts. What a recorded span is waiting for stays. */
static gflops_top_k take_hotspots(void)
{
    static gflops_traced items[64];
    static gflops_traced_part parts[256];

    gflops_top_k hotspots = {0};
    if (!gflops_enter())
        return hotspots;
    gflops_world_lock();
    gflops_trace_reading reading = {items, LENGTH(items), .parts = parts,
                                    .part_capacity = LENGTH(parts)};
    for (bool more = !gflops_is_tracing(); more; more = reading.next) {
        gflops_tracer_ask(GFLOPS_REQUEST_READ, (uintptr_t)&reading);
        for (size_t i = 0; i < reading.part_count; i++)
            gflops_top_k_add(&hotspots, &parts[i].part);
    }
    gflops_world_unlock();
    gflops_leave();
    return hotspots;
}

int64_t gflops_trace_begin_unrecorded(const void *frame)
{
    if (gflops_tracer_is_resident() || gflops_is_tracing() || gflops_trace_is_off())
        return 0;
    gflops_top_k earlier = take_hotspots();
    gflops_top_k_free(&earlier);
    gflops_thread *self = gflops_enter();
    if (!self)
        return 0;
    const char *cause;
    int64_t span = begin_span(self->tid, frame, NO_CACHES, &cause);
    gflops_leave();
    return span;
}

gflops_top_k gflops_trace_end_unrecorded(int64_t span)
{
    gflops_tracer_ask(GFLOPS_REQUEST_END, (uintptr_t)span);
    return take_hotspots();
}

static uint32_t count_lanes(const gflops_lanes *lanes, gflops_counts *counts)
{
    gflops_work work;
    uint32_t lost = gflops_lanes_to_work(lanes, &work);
    gflops_width_flop flop = gflops_lanes_flop(lanes);
    gflops_counts_from_work(counts, &work);
    gflops_counts_set_widths(counts, &flop);
    counts->source = GFLOPS_SOURCE_TRACE;
    return lost;
}

void gflops_trace_end_measurement(gflops_meter *meter, gflops_measurement *measurement)
{
    gflops_trace_count count = gflops_trace_end(meter);
    *measurement = (gflops_measurement){.nanoseconds = count.nanoseconds, .threads = count.threads};
    count.incomplete |= count_lanes(&count.lanes, &measurement->counts);
    measurement->counts.incomplete = count.incomplete;
    gflops_lanes tiles = gflops_lanes_of_width(&count.lanes, GFLOPS_WIDTH_tile, false);
    measurement->tiles.source = GFLOPS_SOURCE_TRACE;
    if (tiles.length > 0)
        count_lanes(&tiles, &measurement->tiles);
    gflops_lanes_free(&count.lanes);
    gflops_top_k_free(&count.hotspots);
    gflops_thread_work_free(&count.thread_work);
}

static gflops_counts end_region(gflops_auto_ *state)
{
    gflops_measurement measurement;
    state->end = NULL;
    gflops_trace_end_measurement((gflops_meter *)&state->meter, &measurement);
    return measurement.counts;
}

void gflops_auto_begin(gflops_auto_ *state, const char *name, const gflops_site_ *site,
                       const void *frame)
{
    state->end = end_region;
    gflops_trace_begin((gflops_meter *)&state->meter, name, site, frame,
                       __builtin_return_address(0));
}
