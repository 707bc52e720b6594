#include "lib/base/array.h"
#include "lib/model/profile/code_owner.h"
#include "tools/record/attribute/store.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Call paths stop short of each limit, to leave room for the instructions themselves. */
#define ROOM_FOR_CALLS(limit) ((limit) / 4 * 3)

static gflops_call_path extend(gflops_attribution *attribution, gflops_call_path outer,
                               gflops_code_address place, uint32_t limit)
{
    const gflops_modules *modules = &attribution->modules;
    if (place.module >= modules->count)
        place.module = GFLOPS_MODULE_UNKNOWN;
    gflops_path_node node = {
        .offset = gflops_module_is_readable(&modules->items[place.module]) ? place.offset : 0,
        .module = place.module,
        .outer = outer,
        .depth = outer ? gflops_attribution_node(attribution, outer)->depth + 1 : 1,
    };
    uint32_t known = attribution->paths.count;
    gflops_call_path path = gflops_set_get(&attribution->paths, &node, limit);
    if (path > known)
        gflops_attribution_node(attribution, path)->runs_as = gflops_code_runs_as(
            outer ? gflops_attribution_node(attribution, outer)->runs_as : GFLOPS_TIME_running,
            modules->items[place.module].path, "");
    return path;
}

gflops_attribution *gflops_attribution_new(void)
{
    gflops_attribution *attribution = calloc(1, sizeof *attribution);
    if (!attribution)
        return NULL;
    clock_gettime(CLOCK_REALTIME_COARSE, &attribution->started);
    attribution->paths = GFLOPS_SET_OF(gflops_path_node, outer);
    attribution->region_times = GFLOPS_SET_OF(gflops_region_time, path);
    attribution->last_calls = GFLOPS_SET_OF(gflops_last_calls, module);

    gflops_code_address other = {.module = GFLOPS_MODULE_OTHER};
    if (!gflops_modules_init(&attribution->modules) ||
        !extend(attribution, GFLOPS_NO_CALLS, other, GFLOPS_ATTRIBUTE_MAX_PATHS)) {
        gflops_attribution_free(attribution);
        return NULL;
    }
    return attribution;
}

void gflops_attribution_free(gflops_attribution *attribution)
{
    if (!attribution)
        return;
    gflops_modules_free(&attribution->modules);
    gflops_set_free(&attribution->paths);
    free(attribution->counts);
    gflops_set_free(&attribution->last_calls);
    gflops_set_free(&attribution->region_times);
    gflops_rounds_free(&attribution->rounds);
    free(attribution);
}

gflops_module_id gflops_attribution_module(gflops_attribution *attribution,
                                           const gflops_code_mapping *mapping)
{
    return gflops_modules_get(&attribution->modules, mapping);
}

gflops_call_path gflops_attribution_call(gflops_attribution *attribution, gflops_call_path outer,
                                         gflops_code_address call)
{
    gflops_call_path path = GFLOPS_NO_CALLS;
    if (!outer ||
        gflops_attribution_node(attribution, outer)->depth + 1 < GFLOPS_ATTRIBUTE_MAX_DEPTH)
        path = extend(attribution, outer, call, ROOM_FOR_CALLS(GFLOPS_ATTRIBUTE_MAX_PATHS));
    attribution->paths_cut |= !path;
    return path ?: outer;
}

/* The path of an instruction, with as much detail as there is room for. */
static gflops_call_path path_to(gflops_attribution *attribution, gflops_call_path calls,
                                gflops_code_address place)
{
    gflops_call_path path = GFLOPS_NO_CALLS;
    if (calls) {
        path = extend(attribution, calls, place, ROOM_FOR_CALLS(GFLOPS_ATTRIBUTE_MAX_PATHS));
        attribution->paths_cut |= !path;
    }
    if (!path)
        path = extend(attribution, GFLOPS_NO_CALLS, place, GFLOPS_ATTRIBUTE_MAX_PATHS);
    return path ?: GFLOPS_PATH_OTHER;
}

static int64_t *find_count(gflops_attribution *attribution, gflops_call_path path, gflops_kind kind,
                           uint32_t limit)
{
    uint32_t *last = &gflops_attribution_node(attribution, path)->last_count;
    for (uint32_t at = *last; at; at = attribution->counts[at - 1].earlier)
        if (attribution->counts[at - 1].kind == kind)
            return &attribution->counts[at - 1].count;
    gflops_path_count *added = attribution->count_count < limit
                                   ? GFLOPS_APPEND(attribution->counts, attribution->count_count)
                                   : NULL;
    if (!added)
        return NULL;
    *added = (gflops_path_count){path, kind, .earlier = *last};
    *last = attribution->count_count;
    return &added->count;
}

void gflops_attribution_add_work(gflops_attribution *attribution, gflops_call_path calls,
                                 gflops_code_address place, gflops_kind kind, int64_t count)
{
    if (count == 0 || kind >= GFLOPS_KIND_COUNT)
        return;
    int64_t *sum = NULL;
    if (calls) {
        sum = find_count(attribution, path_to(attribution, calls, place), kind,
                         ROOM_FOR_CALLS(GFLOPS_ATTRIBUTE_MAX_COUNTS));
        attribution->paths_cut |= !sum;
    }
    if (!sum)
        sum = find_count(attribution, path_to(attribution, GFLOPS_NO_CALLS, place), kind,
                         GFLOPS_ATTRIBUTE_MAX_COUNTS);
    if (!sum)
        sum = &attribution->other_counts[kind];
    if (__builtin_add_overflow(*sum, count, sum))
        *sum = count > 0 ? INT64_MAX : INT64_MIN;
}

static gflops_call_path calls_of(gflops_attribution *attribution, const gflops_sample *sample)
{
    gflops_last_calls key = {sample->stack[0].offset, .module = sample->stack[0].module};
    uint32_t number = gflops_set_get(&attribution->last_calls, &key, GFLOPS_ATTRIBUTE_MAX_PATHS);
    gflops_last_calls *last = number ? gflops_set_item(&attribution->last_calls, number) : &key;
    if (sample->lacks_callers && last->calls)
        return last->calls;

    /* A stack that is cut anyway gives up one more caller, to the frame that shows the cut. */
    size_t depth = sample->depth - (sample->cut && sample->depth == GFLOPS_ATTRIBUTE_MAX_DEPTH);
    gflops_call_path calls = GFLOPS_NO_CALLS;
    if (sample->cut && sample->stack[depth - 1].module >= GFLOPS_MODULE_OTHER)
        calls = gflops_attribution_call(attribution, calls,
                                        (gflops_code_address){.module = GFLOPS_MODULE_UNKNOWN});
    for (size_t i = depth - 1; i > 0; i--)
        calls = gflops_attribution_call(attribution, calls, sample->stack[i]);
    return last->calls = calls;
}

static void add_part(gflops_time_sum *sum, const gflops_sample *sample)
{
    sum->time.seconds[sample->part] += sample->seconds;
    sum->clock_ghz_sum += sample->clock_ghz;
    sum->clock_readings += sample->clock_ghz > 0;
}

/* NULL if there is no room. */
static gflops_time_sum *time_in(gflops_attribution *attribution, uint64_t region,
                                gflops_call_path path)
{
    gflops_set *times = &attribution->region_times;
    gflops_region_time key = {region, .path = path};
    uint32_t number = gflops_set_get(times, &key, GFLOPS_ATTRIBUTE_MAX_PATHS);
    attribution->lacks_region_times |= !number;
    return number ? &((gflops_region_time *)gflops_set_item(times, number))->parts : NULL;
}

void gflops_attribution_add_overhead(gflops_attribution *attribution, uint64_t region,
                                     double seconds)
{
    gflops_time_sum *sum = region && seconds > 0 ? time_in(attribution, region, 0) : NULL;
    if (sum)
        sum->overhead_seconds += seconds;
}

static void add_to_rows(gflops_attribution *attribution, gflops_call_path path,
                        const gflops_sample *sample)
{
    if (sample->in_kernel)
        path = path_to(attribution, path, (gflops_code_address){.module = GFLOPS_MODULE_KERNEL});
    else if (sample->part == GFLOPS_TIME_running && !path)
        path = path_to(attribution, path, (gflops_code_address){.module = GFLOPS_MODULE_UNKNOWN});
    if (!path)
        return;
    gflops_path_node *node = gflops_attribution_node(attribution, path);
    /* A wait comes with the sample that ends it. */
    node->samples += sample->part != GFLOPS_TIME_waiting_for_core || node->samples == 0;
    node->seconds += sample->seconds;

    double each = sample->seconds / (sample->earlier_rounds + 1.0);
    for (uint64_t back = 0; back <= sample->earlier_rounds; back++)
        gflops_rounds_add(&attribution->rounds, sample->round - back, path, each);
}

gflops_call_path gflops_attribution_path_of(gflops_attribution *attribution,
                                            const gflops_sample *sample)
{
    return sample->depth > 0 ? path_to(attribution, calls_of(attribution, sample), sample->stack[0])
                             : sample->path;
}

gflops_call_path gflops_attribution_add_sample(gflops_attribution *attribution,
                                               const gflops_sample *sample)
{
    gflops_call_path path = gflops_attribution_path_of(attribution, sample);
    add_part(path ? &gflops_attribution_node(attribution, path)->parts : &attribution->unplaced,
             sample);
    gflops_time_sum *in_region = sample->region ? time_in(attribution, sample->region, path) : NULL;
    if (in_region)
        add_part(in_region, sample);
    if (sample->part != GFLOPS_TIME_blocked)
        add_to_rows(attribution, path, sample);
    return path;
}

bool gflops_attribution_is_wait(const gflops_attribution *attribution, gflops_call_path path)
{
    return path && gflops_attribution_node(attribution, path)->runs_as != GFLOPS_TIME_running;
}

void gflops_attribution_forget_samples(gflops_attribution *attribution)
{
    for (gflops_call_path path = 1; path <= attribution->paths.count; path++) {
        gflops_path_node *node = gflops_attribution_node(attribution, path);
        node->samples = 0;
        node->seconds = 0;
        node->parts = (gflops_time_sum){0};
    }
    gflops_rounds_free(&attribution->rounds);
    attribution->unplaced = (gflops_time_sum){0};
}

bool gflops_attribution_has_module(const gflops_attribution *attribution, const char *start)
{
    const gflops_modules *modules = &attribution->modules;
    for (uint32_t i = GFLOPS_FIRST_OWN_MODULE; i < modules->count; i++)
        if (strncmp(basename(modules->items[i].path), start, strlen(start)) == 0)
            return true;
    return false;
}
