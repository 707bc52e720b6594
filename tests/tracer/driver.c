#include "tests/tracer/driver.h"

#include "tests/support.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static const gflops_tracer *tracer;

const gflops_caches *span_caches;

void need_tracer(void)
{
    if (SANITIZES_THREADS)
        SKIP_BECAUSE("the tracer is not used under ThreadSanitizer");
    if (tracer)
        return;
    void *module = dlopen(getenv("GFLOPS_TEST_MODULE") ?: TRACER_PATH, RTLD_NOW | RTLD_LOCAL);
    if (!module)
        fail_msg("%s", dlerror());
    tracer = dlsym(module, GFLOPS_TRACER_SYMBOL);
    assert_true(tracer && tracer->version == GFLOPS_TRACER_VERSION);
}

int64_t span_begin(bool mappings_changed)
{
    gflops_span_start start = {
        .tid = gettid(), .alone = true, .mappings_changed = mappings_changed};
    start.caches = span_caches;
    int64_t span = tracer->request(GFLOPS_REQUEST_BEGIN, (uintptr_t)&start);
    assert_in_range(span, 1, INT64_MAX);
    return span;
}

unsigned span_end(int64_t span, tally *counts)
{
    assert_int_equal(tracer->request(GFLOPS_REQUEST_END, (uintptr_t)span), 0);

    *counts = (tally){0};
    unsigned undercounts = 0;
    gflops_traced items[16];
    gflops_trace_reading reading = {.items = items, .capacity = LENGTH(items)};
    do {
        assert_int_equal(tracer->request(GFLOPS_REQUEST_READ, (uintptr_t)&reading), 0);
        for (size_t i = 0; i < reading.length; i++)
            counts->of[items[i].kind] += items[i].count;
        undercounts |= reading.undercounts;
    } while (reading.length == reading.capacity);
    return undercounts;
}

bool tallies_agree(const tally *found, const tally *expected)
{
    static const char *const widths[] = {
#define X(name, ...) #name,
        GFLOPS_WIDTHS(X, )
#undef X
    };
    bool agree = true;
    for (unsigned kind = 0; kind < GFLOPS_KIND_BYTES; kind++) {
        if (found->of[kind] == expected->of[kind])
            continue;
        print_error("%s%s %s: %" PRIu64 ", not %" PRIu64 "\n",
                    gflops_kind_is_idle(kind) ? "idle " : "", widths[gflops_kind_width(kind)],
                    gflops_counters[gflops_kind_counter(kind)].name, found->of[kind],
                    expected->of[kind]);
        agree = false;
    }
    return agree;
}
