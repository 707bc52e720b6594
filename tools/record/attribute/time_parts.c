#include "tools/record/attribute/time_parts.h"

#include "lib/model/profile/code_owner.h"
#include "tools/record/attribute/overhead.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

typedef struct code_names {
    const char *module, *function;
} code_names;

static code_names names_at(const gflops_names *names, gflops_call_path path)
{
    const gflops_named_function *function =
        gflops_set_item(&names->functions, gflops_names_site(names, path)->function);
    return (code_names){gflops_texts_item(&names->texts, function->module),
                        gflops_texts_item(&names->texts, function->name)};
}

static gflops_time_part runs_as(const gflops_names *names, gflops_call_path path,
                                gflops_call_path outer, gflops_time_part outer_part)
{
    code_names own = names_at(names, path);
    if (outer_part == GFLOPS_TIME_openmp_wait) {
        code_names caller = names_at(names, outer);
        if (gflops_code_is_openmp_body(gflops_code_owner_of(caller.module, caller.function),
                                       gflops_code_owner_of(own.module, own.function),
                                       own.function))
            return GFLOPS_TIME_running;
    }
    return gflops_code_runs_as(outer_part, own.module, own.function);
}

static void add(gflops_time_sum *sum, const gflops_time_sum *part, gflops_time_part owner)
{
    for (unsigned i = 0; i < GFLOPS_TIME_PART_COUNT; i++) {
        bool stays = i == GFLOPS_TIME_waiting_for_core || owner == GFLOPS_TIME_running;
        sum->time.seconds[stays ? i : owner] += part->time.seconds[i];
    }
    sum->overhead_seconds += part->overhead_seconds;
    sum->clock_ghz_sum += part->clock_ghz_sum;
    sum->clock_readings += part->clock_readings;
}

static bool is_empty(const gflops_time_sum *sum)
{
    for (int i = 0; i < GFLOPS_TIME_PART_COUNT; i++)
        if (sum->time.seconds[i] > 0)
            return false;
    return true;
}

static int give(const gflops_time_sum *sum, bool is_whole, gflops_entry *entry)
{
    if (sum->clock_readings >= GFLOPS_LEAST_CLOCK_READINGS)
        entry->clock_ghz = sum->clock_ghz_sum / (double)sum->clock_readings;
    if (is_whole && is_empty(sum))
        return 0;
    free(entry->thread_time);
    if (!(entry->thread_time = malloc(sizeof *entry->thread_time)))
        return -ENOMEM;
    for (int i = 0; i < GFLOPS_TIME_PART_COUNT; i++)
        entry->thread_time->seconds[i] = is_whole ? sum->time.seconds[i] : NAN;
    return 0;
}

int gflops_time_sum_give(const gflops_time_sum *sum, const gflops_recording *recording,
                         gflops_entry *entry)
{
    if (is_empty(sum))
        return 0;
    int status = give(sum, !recording->lacks_samples, entry);
    if (status == 0 && recording->user_code_only)
        entry->thread_time->seconds[GFLOPS_TIME_kernel] =
            entry->thread_time->seconds[GFLOPS_TIME_blocked] = NAN;
    return status;
}

uint64_t *gflops_region_keys_find(const gflops_profile *profile, gflops_lookup *by_key)
{
    uint64_t *keys = calloc(profile->region_count + 1, sizeof *keys);
    bool good = keys;
    for (size_t i = 0; good && i < profile->region_count; i++) {
        const gflops_entry *region = &profile->regions[i];
        keys[i] = gflops_region_key(region->parent < i ? keys[region->parent] : 0, region->name);
        good = gflops_lookup_add(by_key, (gflops_key){.low = keys[i]}, i) != GFLOPS_NOT_FOUND;
    }
    if (good)
        return keys;
    free(keys);
    return NULL;
}

/* A region's time includes that of the regions inside, which come after it. */
static bool give_regions(const gflops_attribution *attribution, const uint8_t *owner_of_path,
                         const gflops_recording *recording, gflops_profile *profile)
{
    bool is_whole = !recording->lacks_samples && !attribution->lacks_region_times;
    gflops_lookup by_key = {0};
    uint64_t *keys = gflops_region_keys_find(profile, &by_key);
    gflops_time_sum *sums = calloc(profile->region_count + 1, sizeof *sums);
    bool good = keys && sums;
    for (uint32_t number = 1; good && number <= attribution->region_times.count; number++) {
        const gflops_region_time *time = gflops_set_item(&attribution->region_times, number);
        size_t i = gflops_lookup_find(&by_key, (gflops_key){.low = time->region});
        if (i != GFLOPS_NOT_FOUND)
            add(&sums[i], &time->parts, owner_of_path[time->path]);
    }
    for (size_t i = profile->region_count; good && i-- > 0;) {
        if (profile->regions[i].parent < i)
            add(&sums[profile->regions[i].parent], &sums[i], GFLOPS_TIME_running);
        good = give(&sums[i], is_whole, &profile->regions[i]) == 0;
    }
    if (good && is_whole && profile->whole.timing == GFLOPS_RUN_TIMING_TRACED && recording->counted)
        good = gflops_regions_take_overhead_off(profile, sums, recording->sample_period);
    gflops_lookup_free(&by_key);
    free(keys);
    free(sums);
    return good;
}

gflops_time_sum *gflops_time_sums_find(const gflops_attribution *attribution,
                                       const gflops_names *names, const gflops_recording *recording,
                                       gflops_profile *profile)
{
    gflops_time_sum total = attribution->unplaced;
    gflops_time_sum *sums = calloc(names->functions.count + 1, sizeof *sums);
    uint8_t *of_path = calloc(attribution->paths.count + 1, sizeof *of_path);
    for (gflops_call_path path = 1; sums && of_path && path <= attribution->paths.count; path++) {
        const gflops_path_node *node = gflops_attribution_node(attribution, path);
        uint32_t function = gflops_names_site(names, path)->function;
        of_path[path] = runs_as(names, path, node->outer, of_path[node->outer]);
        add(&total, &node->parts, of_path[path]);
        add(&sums[function], &node->parts, of_path[path]);
    }
    bool is_whole = !recording->lacks_samples;
    if (!sums || !of_path || give(&total, is_whole, &profile->total) != 0 ||
        !give_regions(attribution, of_path, recording, profile)) {
        free(sums);
        sums = NULL;
    }
    free(of_path);
    return sums;
}
