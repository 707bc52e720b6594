#include "lib/model/profile/entry.h"

#include "lib/model/profile/hotspots.h"
#include "lib/model/profile/job.h"

#include <stdlib.h>

/* Integer work has this share of the flop, and either this size or a rate: the lower one where it
 * is more than the flop. */
#define INTEGER_WORK_SHARE 0.01
#define INTEGER_WORK_OPS 1e8
#define INTEGER_WORK_OPS_PER_SECOND 1e9
#define MAIN_INTEGER_WORK_OPS_PER_SECOND 1e8

static const gflops_field tally_fields[] = {
    {"ops", GFLOPS_FIELD_TALLY, GFLOPS_MERGE_SUM, .required = true},
};
static const gflops_schema tally_schema = {GFLOPS_SCHEMA(gflops_tally, tally_fields)};

const gflops_field gflops_sources[] = {
    {"macros", GFLOPS_OBJECT(gflops_entry, sources[GFLOPS_SOURCE_MACROS], tally_schema),
     .optional = true},
    {"trace", GFLOPS_OBJECT(gflops_entry, sources[GFLOPS_SOURCE_TRACE], tally_schema),
     .optional = true},
    {"hardware", GFLOPS_POINTER(gflops_entry, hardware, gflops_hardware_schema), .optional = true,
     .is_time = true, .absorb = gflops_hardware_absorb},
};
static const gflops_schema sources_schema = {GFLOPS_SCHEMA(gflops_entry, gflops_sources)};

static const gflops_field share_fields[] = {
    {"pid", GFLOPS_MEMBER(gflops_share, pid), .optional = true},
    {"thread", GFLOPS_MEMBER(gflops_share, thread)},
    {"calls", GFLOPS_MEMBER(gflops_share, calls)},
    {"seconds", GFLOPS_MEMBER(gflops_share, seconds)},
    {"ops", GFLOPS_MEMBER(gflops_share, tally)},
};
const gflops_schema gflops_share_schema = {GFLOPS_SCHEMA(gflops_share, share_fields)};

static bool is_recorded(const void *record)
{
    const gflops_caller *caller = record;
    return caller->calls > 0 || caller->tally.known;
}

static const gflops_field caller_fields[] = {
    {"site", GFLOPS_MEMBER(gflops_caller, site)},
    {"frames", GFLOPS_LIST(gflops_caller, frames, frame_count, gflops_text_schema)},
    {"calls", GFLOPS_MEMBER(gflops_caller, calls), .merge = GFLOPS_MERGE_SUM,
     .applies = is_recorded, .sparse = true},
    {"seconds", GFLOPS_MEMBER(gflops_caller, seconds), .merge = GFLOPS_MERGE_SUM,
     .applies = is_recorded, .sparse = true},
    {"ops", GFLOPS_MEMBER(gflops_caller, tally), .merge = GFLOPS_MERGE_SUM},
};
const gflops_schema gflops_caller_schema = {GFLOPS_SCHEMA(gflops_caller, caller_fields)};

static bool lists_threads(const void *record)
{
    const gflops_entry *entry = record;
    return !entry->ranks || !entry->ranks->threads_unlisted;
}

static int check_entry(void *record, gflops_cause *cause)
{
    (void)cause;
    gflops_entry *entry = record;
    /* A later release may keep more. */
    return entry->hotspot_count > GFLOPS_MAX_HOTSPOTS ? gflops_entry_settle_hotspots(entry) : 0;
}

static const gflops_field thread_time_fields[] = {
#define X(key, words)                                                     \
    {#key, GFLOPS_MEMBER(gflops_thread_time, seconds[GFLOPS_TIME_##key]), \
     .merge = GFLOPS_MERGE_SUM},
    GFLOPS_TIME_PARTS(X)
#undef X
};
static const gflops_schema thread_time_schema = {
    GFLOPS_SCHEMA(gflops_thread_time, thread_time_fields)};

/* The report shows these as marks. */
#define MARK(member)                                                                         \
#member, GFLOPS_MEMBER(gflops_entry, member), .merge = GFLOPS_MERGE_SUM, .sparse = true, \
                                                  .unreported = true

static const gflops_field figures[] = {
    {"calls", GFLOPS_MEMBER(gflops_entry, calls), .merge = GFLOPS_MERGE_SUM, .required = true,
     .unreported = true},
    {"seconds", GFLOPS_MEMBER(gflops_entry, seconds), .is_time = true},
    {"clock_ghz", GFLOPS_MEMBER(gflops_entry, clock_ghz), .is_time = true, .zero_is_unknown = true,
     .sparse = true, .unreported = true, .least = 1e-6, .most = 1e3},
    {"thread_time", GFLOPS_POINTER(gflops_entry, thread_time, thread_time_schema), .sparse = true,
     .is_time = true},
    {MARK(seconds_estimated), .is_time = true},
    {MARK(seconds_traced), .is_time = true},
    {MARK(partly_traced)},
    {MARK(benchmarked)},
    {"threads", GFLOPS_MEMBER(gflops_entry, threads)},
    {"threads_at_once", GFLOPS_MEMBER(gflops_entry, threads_at_once)},
    {"incomplete", GFLOPS_REASONS(gflops_entry, incomplete, gflops_reason_next),
     .merge = GFLOPS_MERGE_SUM, .sparse = true, .unreported = true},
    {"sources", GFLOPS_FIELD_OBJECT, .schema = &sources_schema, .required = true},
    {"hardware", GFLOPS_POINTER(gflops_entry, hardware, gflops_hardware_schema), .former = true},
    {"per_thread", GFLOPS_LIST(gflops_entry, shares, share_count, gflops_share_schema),
     .merge = GFLOPS_MERGE_SUM, .applies = lists_threads, .sparse = true},
    {"callers", GFLOPS_LIST(gflops_entry, callers, caller_count, gflops_caller_schema),
     .merge = GFLOPS_MERGE_SUM, .sparse = true, .may_be_cut = true},
    {"spots", GFLOPS_LIST(gflops_entry, hotspots, hotspot_count, gflops_hotspot_schema),
     .merge = GFLOPS_MERGE_SUM, .sparse = true},
    {NULL, GFLOPS_POINTER(gflops_entry, ranks, gflops_ranks_schema)},
};
static const gflops_schema figures_schema = {GFLOPS_SCHEMA(gflops_entry, figures),
                                             .incomplete = offsetof(gflops_entry, incomplete),
                                             .check = check_entry};

#define NAME GFLOPS_MEMBER(gflops_entry, name), .merge = GFLOPS_MERGE_FIRST, .unreported = true
#define PARENT GFLOPS_PARENT(gflops_entry), .unreported = true

static const gflops_field region[] = {
    {"name", NAME, .required = true}, {"parent", PARENT}, {GFLOPS_GROUP(figures_schema)}};
static const gflops_field named[] = {
    {"name", NAME, .required = true}, {NULL, PARENT}, {GFLOPS_GROUP(figures_schema)}};
static const gflops_field total[] = {{NULL, NAME}, {NULL, PARENT}, {GFLOPS_GROUP(figures_schema)}};
const gflops_schema gflops_region_schema = {GFLOPS_SCHEMA(gflops_entry, region)};
const gflops_schema gflops_entry_schema = {GFLOPS_SCHEMA(gflops_entry, named)};
const gflops_schema gflops_total_schema = {GFLOPS_SCHEMA(gflops_entry, total)};

void gflops_entry_forget_shares(gflops_entry *entry)
{
    for (size_t i = 0; i < entry->share_count; i++)
        gflops_record_free(&gflops_share_schema, &entry->shares[i]);
    free(entry->shares);
    entry->shares = NULL;
    entry->share_count = 0;
}

void gflops_entry_free(gflops_entry *entry)
{
    gflops_record_free(&gflops_entry_schema, entry);
}

gflops_source gflops_entry_source(const gflops_entry *entry)
{
    return entry->sources[GFLOPS_SOURCE_TRACE].known ? GFLOPS_SOURCE_TRACE : GFLOPS_SOURCE_MACROS;
}

bool gflops_entry_has_integer_work(const gflops_entry *entry)
{
    const gflops_tally *tally = &entry->sources[gflops_entry_source(entry)];
    double ops = (double)gflops_tally_integer_ops(tally), flop = (double)gflops_tally_flop(tally);
    double rate = ops > flop ? MAIN_INTEGER_WORK_OPS_PER_SECOND : INTEGER_WORK_OPS_PER_SECOND;
    return ops > 0 && ops >= INTEGER_WORK_SHARE * flop &&
           (ops >= INTEGER_WORK_OPS || ops >= rate * entry->seconds);
}

void gflops_entry_split_flop(const gflops_entry *entry, double flop[GFLOPS_UNIT_COUNT])
{
    const gflops_tally *tally = &entry->sources[gflops_entry_source(entry)];
    for (unsigned i = 0; i < tally->length; i++) {
        const struct gflops_tally_item *item = &tally->items[i];
        const gflops_counter_row *counter = &gflops_counters[item->counter];
        uint64_t on_tiles =
            gflops_lanes_count(&tally->lanes, gflops_kind_of(counter->operation, counter->precision,
                                                             GFLOPS_WIDTH_tile));
        if (on_tiles > item->count)
            on_tiles = item->count;
        unsigned each = counter->flop + counter->integer_ops;
        flop[gflops_unit_of(counter->precision, true)] += (double)on_tiles * each;
        flop[counter->precision] += (double)(item->count - on_tiles) * each;
    }
}
