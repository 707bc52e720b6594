/* Runs each workload natively, traced, and traced with bytes, and prints its name. Markers tell
 * qemu which instructions to count: those of each round. */
#include "workloads.h"

#include "tests/tracer/aarch64/emitted/markers.h"
#include "tests/tracer/driver.h"

#include <stdio.h>

/* The tracer translates in the first, and inspects a new loop often. */
#define ROUNDS 4

static void run_rounds(const workload *w)
{
    for (int round = 0; round < ROUNDS; round++) {
        MARK(MARKER_BEGIN);
        for (int call = 0; call < w->calls; call++)
            w->run();
        MARK(MARKER_END);
    }
}

static bool trace_rounds(const workload *w, const gflops_caches *caches)
{
    static tally counts;
    span_caches = caches;
    int64_t span = span_begin(true);
    run_rounds(w);
    return span_end(span, &counts) == 0 && (!caches || counts.of[GFLOPS_KIND_BYTES] > 0);
}

int main(void)
{
    static const gflops_caches caches = {.bytes = {64 << 10, 1 << 20, 32 << 20}};
    need_tracer();
    for (const workload *w = workloads; w->name; w++) {
        run_rounds(w);
        if (!trace_rounds(w, NULL) || !trace_rounds(w, &caches)) {
            fprintf(stderr, "%s was not traced throughout\n", w->name);
            return 1;
        }
        puts(w->name);
    }
    return 0;
}
