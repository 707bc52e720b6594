/* What every language without macros needs of <gflops/binding.h>. */
#include "lib/base/guest.h"
#include "lib/derive/metrics.h"
#include "lib/measure/profile_roofs.h"
#include "lib/measure/this_machine.h"
#include "lib/measure/timing/core_clock.h"
#include "lib/model/counts.h"
#include "lib/model/counts/incomplete.h"
#include "lib/runtime/api/auto.h"
#include "lib/runtime/output/results.h"
#include "lib/runtime/process/thread_lifecycle.h"
#include "lib/runtime/regions/collect.h"
#include "lib/runtime/tracer/module.h"

#include <gflops/binding.h>

#include <math.h>

/* What COUNT_OPS_AUTO keeps on the stack. */
typedef struct traced_region {
    struct traced_region *outer;
    const char *name; /* a copy, which follows this struct; or NULL */
    gflops_meter meter;
} traced_region;

static __thread traced_region *innermost __attribute__((tls_model("initial-exec")));

void gflops_binding_start(void)
{
    if (!atomic_load_explicit(&gflops_lacks_macros, memory_order_relaxed))
        gflops_lacks_macros = true;
}

void gflops_trace_start(const char *name, const gflops_site_ *site)
{
    size_t size = name ? strlen(name) + 1 : 0;
    traced_region *region = gflops_allocate(sizeof *region + size);
    if (!region) {
        gflops_refusals |= GFLOPS_INCOMPLETE_LIMIT;
        return;
    }
    region->name = name ? memcpy(region + 1, name, size) : NULL;
    region->outer = innermost;
    innermost = region;
    gflops_trace_begin(&region->meter, name, site, NULL, __builtin_return_address(0));
}

static void stop_unmatched(const char *name, gflops_measurement *measurement)
{
    if (name && gflops_enter()) {
        gflops_results_add_unmatched(name);
        gflops_leave();
    }
    *measurement = (gflops_measurement){
        .counts.source = GFLOPS_SOURCE_TRACE,
        .counts.incomplete = GFLOPS_INCOMPLETE_UNCLOSED | GFLOPS_INCOMPLETE_NO_MACROS,
        .tiles.source = GFLOPS_SOURCE_TRACE,
    };
}

/* The outer region ends first, which is what marks the inner ones as unclosed. */
static void stop_down_to(traced_region *region, gflops_measurement *measurement)
{
    gflops_trace_end_measurement(&region->meter, measurement);
    for (const traced_region *outer = region->outer; innermost != outer;) {
        traced_region *ended = innermost;
        innermost = ended->outer;
        if (ended != region)
            gflops_trace_end_measurement(&ended->meter, &(gflops_measurement){0});
        free(ended);
    }
}

static bool has_name(const traced_region *region, const char *name)
{
    return name && region->name ? strcmp(region->name, name) == 0 : name == region->name;
}

void gflops_trace_finish(const char *name, gflops_measurement *measurement)
{
    traced_region *region = innermost;
    while (region && !has_name(region, name))
        region = region->outer;
    if (region)
        stop_down_to(region, measurement);
    else
        stop_unmatched(name, measurement);
}

void gflops_trace_stop(const char *name, gflops_counts *counts)
{
    gflops_measurement measurement;
    gflops_trace_finish(name, &measurement);
    if (counts)
        *counts = measurement.counts;
}

/* Only tiles have a peak of their own, so any other width will do for the rest. */
static gflops_lanes lanes_of(const gflops_measurement *measurement, uint32_t *incomplete)
{
    gflops_work all, tiles;
    gflops_counts_to_work(&measurement->counts, &all);
    gflops_counts_to_work(&measurement->tiles, &tiles);
    gflops_lanes lanes = {0};
    for (unsigned counter = 0; counter < GFLOPS_COUNTER_COUNT; counter++) {
        gflops_kind on_tiles = gflops_kind_of(0, 0, GFLOPS_WIDTH_tile) + counter;
        *incomplete |= gflops_lanes_add(&lanes, counter, all.ops[counter] - tiles.ops[counter]) |
                       gflops_lanes_add(&lanes, on_tiles, tiles.ops[counter]);
    }
    return lanes;
}

gflops_result gflops_measurement_rate(gflops_measurement *measurement)
{
    GFLOPS_GUEST_SCOPE();
    /* The better of two readings, since an interrupt spoils one. */
    if (measurement->clock_khz == 0)
        measurement->clock_khz =
            (uint64_t)(1e6 * fmax(gflops_core_clock_ghz(), gflops_core_clock_ghz()));
    unsigned threads = (unsigned)measurement->threads ?: 1;
    gflops_entry entry = {
        .seconds = (double)measurement->nanoseconds / 1e9,
        .clock_ghz = (double)measurement->clock_khz / 1e6,
        .threads = threads,
        .threads_at_once = threads,
        .incomplete = measurement->counts.incomplete,
    };
    gflops_lanes lanes = lanes_of(measurement, &entry.incomplete);
    bool blind = lanes.length == 0 && (entry.incomplete & GFLOPS_INCOMPLETE_BLIND);
    if (!blind &&
        gflops_tally_set_lanes(&entry.sources[GFLOPS_SOURCE_TRACE], &lanes, &entry.incomplete) != 0)
        entry.incomplete |= GFLOPS_INCOMPLETE_LIMIT;
    gflops_lanes_free(&lanes);

    gflops_machine machine;
    gflops_machine_describe(&machine);
    gflops_entry_require_peaks(&entry, &machine, true);
    gflops_metrics metrics = gflops_metrics_derive(&entry, &machine);
    gflops_result result = {
        .gflops = metrics.gflops,
        .peak_percent = metrics.peak_percent,
        .seconds = entry.seconds > 0 ? entry.seconds : NAN,
        .flop = gflops_flop(&measurement->counts),
        .integer_ops = gflops_integer_ops(&measurement->counts),
        .integer_gops = metrics.integer_gops,
        .allocs = NAN,
        .alloc_bytes = NAN,
        .counts = measurement->counts,
    };
    result.counts.incomplete = entry.incomplete;
    gflops_machine_free(&machine);
    gflops_entry_free(&entry);
    return result;
}

static __thread bool is_paused __attribute__((tls_model("initial-exec")));

void gflops_trace_pause(void)
{
    if (is_paused || gflops_tracer_is_resident())
        return;
    is_paused = true;
    gflops_tracer_pause(0);
}

void gflops_trace_resume(void)
{
    if (is_paused)
        gflops_tracer_resume(0);
    is_paused = false;
}

const char *gflops_trace_obstacle(void)
{
    if (gflops_trace_is_off())
        return NULL;
    return gflops_tracer_load() ?: gflops_no_tracer_cause;
}

const char *gflops_incomplete_next(uint32_t *incomplete)
{
    const gflops_reason *reason = gflops_reason_next(incomplete);
    return reason ? reason->key : NULL;
}

const char *gflops_counts_member(const gflops_counts *counts, size_t index, uint64_t *count)
{
    static const struct {
        const char *name;
        size_t offset;
    } members[] = {
#define COUNTER(name, ...) {#name, offsetof(gflops_counts, name)},
#define WIDTH(name, ...) {"flop_" #name, offsetof(gflops_counts, flop_##name)},
        GFLOPS_EACH_COUNTER(COUNTER) GFLOPS_WIDTHS(WIDTH, )
#undef COUNTER
#undef WIDTH
    };
    if (index >= sizeof members / sizeof *members)
        return NULL;
    memcpy(count, (const char *)counts + members[index].offset, sizeof *count);
    return members[index].name;
}
