#include "instrument/tracer/dispatch/catchup.h"

#include "instrument/tracer/core/pages.h"
#include "instrument/tracer/dispatch/dispatch.h"

#include <limits.h>
#include <linux/futex.h>
#include <time.h>

/* A thread that blocks the interrupt may be waiting for one that is held, as one does that
 * pthread_create has only half started. */
#define PATIENCE_NANOSECONDS 50000000
/* Reading the mappings takes 300 us or more, so it waits for a sign of change. Changes can cancel
 * out, so the kernel is asked after some 25 ms, and as long again for each so many mappings. */
#define TRUSTED_TICKS (UINT64_C(1) << 26)
#define MAPPINGS_PER_TRUST 500

enum {
    OPEN,
    HELD,
    AWAITED
};

static atomic_int barrier;
static _Atomic uint64_t mappings_read_at;
static atomic_bool trusts_mappings;

void gflops_catchup_hold(void)
{
    barrier = HELD;
}

void gflops_catchup_release(void)
{
    if (atomic_exchange(&barrier, OPEN) == AWAITED)
        GFLOPS_SYSCALL(futex, &barrier, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void gflops_catchup_distrust_mappings(void)
{
    mappings_read_at = 0;
}

/* All but private writable memory, which comes and goes with malloc. So it moves when code is
 * mapped or unmapped, or made writable. 0 if it is not known. */
static uint64_t pages_other_than_data(void)
{
    enum {
        SIZE,
        DATA = 5
    };
    char text[128];
    uint64_t fields[DATA + 1] = {0};
    gflops_kernel_read_file("/proc/thread-self/statm", text, sizeof text);
    const char *at = text;
    for (size_t i = 0; i <= DATA; i++, at += *at == ' ')
        fields[i] = gflops_parse_number(&at, 10);
    return fields[SIZE] - fields[DATA];
}

void gflops_catchup_look(pid_t tid, bool others_have_run)
{
    static uint64_t pages_seen;

    gflops_mutex_lock(&gflops_tracer_mutex);
    uint64_t pages = pages_other_than_data();
    uint64_t trusted = TRUSTED_TICKS * (1 + gflops_maps_count() / MAPPINGS_PER_TRUST);
    bool is_due = !pages || gflops_arch_ticks() - mappings_read_at > trusted;
    bool thorough = is_due && (!pages || !mappings_read_at || !gflops_pages_are_mapped_as_before());
    gflops_pages_revalidate(tid, thorough, pages == pages_seen ? 0 : pages);
    pages_seen = pages;
    trusts_mappings = !thorough;
    if (is_due)
        mappings_read_at = gflops_arch_ticks();
    if (gflops_tracing && others_have_run)
        gflops_actions_wrap();
    gflops_mutex_unlock(&gflops_tracer_mutex);
}

void gflops_catchup_verify_mappings(pid_t tid)
{
    if (!trusts_mappings)
        return;
    gflops_catchup_distrust_mappings();
    gflops_catchup_look(tid, false);
}

void gflops_catchup_await(const gflops_task *task)
{
    static const struct timespec timeout = {.tv_nsec = PATIENCE_NANOSECONDS};
    for (int seen; (seen = barrier) != OPEN;) {
        if (!atomic_compare_exchange_strong(&barrier, &seen, AWAITED))
            continue;
        if (GFLOPS_SYSCALL(futex, &barrier, FUTEX_WAIT_PRIVATE, AWAITED, &timeout) == -ETIMEDOUT) {
            gflops_catchup_look(task->tid, true);
            gflops_catchup_release();
        }
    }
}
