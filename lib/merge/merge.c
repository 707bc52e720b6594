#include "lib/merge/merge.h"

#include "lib/merge/merge_entry.h"
#include "lib/merge/merge_whole_program.h"
#include "lib/merge/ranks.h"
#include "lib/model/format/number.h"
#include "lib/model/profile/hotspots.h"
#include "lib/model/region_paths.h"
#include "lib/model/snapshot.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The region of a stay that is the whole process. */
#define TOTAL SIZE_MAX

typedef struct profile_merger {
    gflops_profile *merged;
    gflops_paths paths;
    gflops_stay *stays;
    size_t stay_count;
} profile_merger;

static const char *program_of(const gflops_profile *profile)
{
    return profile->program ? profile->program : "";
}

int gflops_parts_compare(const void *a, const void *b)
{
    const gflops_part *one = a, *other = b;
    const gflops_profile *first = &one->profile, *second = &other->profile;
    if (first->started != second->started)
        return first->started < second->started ? -1 : 1;
    if (first->pid != second->pid)
        return first->pid < second->pid ? -1 : 1;
    int order = gflops_role_compare(&first->role, &second->role);
    if (order != 0)
        return order;
    /* The times of a later file may be shorter: --native-time replaces them. */
    int64_t first_taken = first->snapshot.taken ?: INT64_MAX;
    int64_t second_taken = second->snapshot.taken ?: INT64_MAX;
    if (first_taken != second_taken)
        return first_taken > second_taken ? -1 : 1;
    double first_seconds = fmax(first->total.seconds, 0);
    double second_seconds = fmax(second->total.seconds, 0);
    if (first_seconds != second_seconds)
        return first_seconds > second_seconds ? -1 : 1;
    return strverscmp(one->label, other->label);
}

static bool same_process(const gflops_profile *a, const gflops_profile *b)
{
    return a->started != 0 && a->started == b->started && a->pid == b->pid &&
           gflops_role_compare(&a->role, &b->role) == 0 &&
           strcmp(program_of(a), program_of(b)) == 0;
}

/* The parts of a merged file have the names that they were merged under. */
static int warn_of_repeat(gflops_profile *merged, const char *left_out, const char *kept)
{
    if (strcmp(left_out, kept) == 0)
        return gflops_profile_warn(merged, "%s is in more than one of the files, and counts once.",
                                   kept);
    return gflops_profile_warn(
        merged, "%s is left out: %s is from the same process, whose work counts once.", left_out,
        kept);
}

int gflops_profile_warn_of_more_repeats(gflops_profile *merged, size_t repeats)
{
    if (repeats <= GFLOPS_REPEATS_NAMED)
        return 0;
    return gflops_profile_warn(merged, "The same goes for %s more: each process counts once.",
                               gflops_number_grouped(repeats - GFLOPS_REPEATS_NAMED).text);
}

int gflops_parts_drop_repeats(gflops_profile *merged, gflops_part *parts, size_t *count)
{
    qsort(parts, *count, sizeof *parts, gflops_parts_compare);
    size_t kept = 1;
    for (size_t i = 1; i < *count; i++) {
        gflops_part part = parts[i];
        if (!same_process(&parts[kept - 1].profile, &part.profile)) {
            parts[i] = parts[kept];
            parts[kept++] = part;
        } else if (i - kept < GFLOPS_REPEATS_NAMED &&
                   warn_of_repeat(merged, part.label, parts[kept - 1].label) != 0) {
            return -ENOMEM;
        }
    }
    size_t repeats = *count - kept;
    *count = kept;
    return gflops_profile_warn_of_more_repeats(merged, repeats);
}

int gflops_parts_warn_of_programs(gflops_profile *merged, const gflops_part *parts, size_t count)
{
    const char *first = program_of(&parts->profile);
    for (size_t i = 1; i < count; i++) {
        const char *other = program_of(&parts[i].profile);
        if (strcmp(basename(first), basename(other)) != 0)
            return gflops_profile_warn(merged,
                                       "The files are from different programs: %s from '%s', and "
                                       "%s from '%s'.",
                                       parts->label, first, parts[i].label, other);
    }
    return 0;
}

static int add_peaks(gflops_machine *machine, const gflops_machine *other)
{
    for (size_t i = 0; i < other->peak_count; i++)
        if (gflops_machine_raise_peak(machine, &other->peaks[i]) != 0)
            return -ENOMEM;
    return 0;
}

int gflops_parts_merge_machines(gflops_profile *merged, const gflops_part *parts, size_t count)
{
    gflops_machine *machine = &merged->machine;
    if (gflops_machine_copy(machine, &parts->profile.machine) != 0)
        return -ENOMEM;

    const char *stranger = NULL;
    for (size_t i = 1; i < count; i++) {
        const gflops_machine *other = &parts[i].profile.machine;
        if (!gflops_machines_alike(machine, other)) {
            gflops_machine_free(machine);
            return gflops_profile_warn(merged,
                                       "The files are from different machines, so no one peak "
                                       "holds: %s from '%s', and %s from '%s'.",
                                       parts->label, parts->profile.machine.cpu, parts[i].label,
                                       other->cpu);
        }
        if (strcmp(machine->fingerprint, other->fingerprint) != 0)
            stranger = parts[i].label;
        if (other->cores > machine->cores) {
            machine->cores = other->cores;
            machine->physical_cores = other->physical_cores;
        }
        gflops_timings_merge(&machine->timings, &other->timings);
        if (add_peaks(machine, other) != 0 || gflops_machine_merge_memory(machine, other) != 0)
            return -ENOMEM;
    }
    if (!stranger)
        return 0;
    return gflops_profile_warn(merged,
                               "%s and %s are from different machines, or sets of cores, with the "
                               "same CPU; the higher of their peaks are used.",
                               parts->label, stranger);
}

static int move_lists(gflops_profile *merged, gflops_part *part, bool label_warnings)
{
    gflops_profile *profile = &part->profile;
    for (size_t i = 0; i < profile->warning_count; i++)
        if (gflops_profile_warn(merged, "%s%s%s", label_warnings ? part->label : "",
                                label_warnings ? ": " : "", profile->warnings[i]) != 0)
            return -ENOMEM;

    /* Each benchmark is a measurement of its own, so those of one name stay apart. */
    if (profile->benchmark_count == 0)
        return 0;
    size_t count = merged->benchmark_count + profile->benchmark_count;
    gflops_benchmark *benchmarks = reallocarray(merged->benchmarks, count + 1, sizeof *benchmarks);
    if (!benchmarks)
        return -ENOMEM;
    merged->benchmarks = benchmarks;
    for (size_t i = 0; i < profile->benchmark_count; i++)
        benchmarks[merged->benchmark_count++] = profile->benchmarks[i];
    profile->benchmark_count = 0;
    return 0;
}

static void record_stay(profile_merger *merger, size_t region, const gflops_entry *entry,
                        const gflops_profile *profile)
{
    merger->stays[merger->stay_count++] =
        gflops_stay_of(region, entry, profile, merger->merged->started);
}

static int absorb_regions(profile_merger *merger, gflops_profile *profile)
{
    gflops_profile *merged = merger->merged;
    const gflops_stay *own_stays = &merger->stays[merger->stay_count];
    for (size_t i = 0; i < profile->region_count; i++) {
        gflops_entry *region = &profile->regions[i];
        size_t parent = region->parent;
        if (parent != GFLOPS_NO_PARENT)
            parent = own_stays[parent].region;

        size_t index = gflops_paths_find(&merger->paths, parent, region->name);
        bool first = index == GFLOPS_NO_REGION;
        if (first) {
            index = merged->region_count++;
            merged->regions[index] = (gflops_entry){.name = region->name, .parent = parent};
            region->name = NULL;
            gflops_paths_add(&merger->paths, index);
        }
        record_stay(merger, index, region, profile);
        if (gflops_entry_absorb(&gflops_entry_schema, &merged->regions[index], region, profile,
                                first) != 0)
            return -ENOMEM;
    }
    return 0;
}

static int settle_entries(profile_merger *merger)
{
    gflops_profile *merged = merger->merged;
    gflops_stay *stays = merger->stays;
    gflops_stays_sort(stays, merger->stay_count);
    for (size_t at = 0, end; at < merger->stay_count; at = end) {
        size_t region = stays[at].region;
        for (end = at; end < merger->stay_count && stays[end].region == region;)
            end++;
        gflops_entry *entry = region == TOTAL ? &merged->total : &merged->regions[region];
        if (gflops_entry_settle_hotspots(entry) != 0 ||
            gflops_overlap_settle(entry, stays + at, end - at) != 0 ||
            gflops_ranks_settle(entry, merged->job, stays + at, end - at) != 0 ||
            gflops_entry_join_callers(entry) != 0)
            return -ENOMEM;
    }
    return 0;
}

static int merge_entries(gflops_profile *merged, gflops_part *parts, size_t count)
{
    size_t room = count;
    for (size_t i = 0; i < count; i++)
        room += parts[i].profile.region_count;

    profile_merger merger = {.merged = merged, .stays = calloc(room, sizeof *merger.stays)};
    merged->regions = calloc(room, sizeof *merged->regions);
    int status = gflops_paths_init(&merger.paths, merged, room);
    if (!merger.stays || !merged->regions)
        status = -ENOMEM;

    merged->total.parent = GFLOPS_NO_PARENT;
    for (size_t i = 0; status == 0 && i < count; i++) {
        gflops_profile *profile = &parts[i].profile;
        record_stay(&merger, TOTAL, &profile->total, profile);
        status = gflops_entry_absorb(&gflops_entry_schema, &merged->total, &profile->total, profile,
                                     i == 0);
        if (status == 0)
            status = absorb_regions(&merger, profile);
    }
    if (status == 0)
        status = settle_entries(&merger);
    gflops_paths_free(&merger.paths);
    free(merger.stays);
    return status;
}

static void take_entries(gflops_profile *merged, gflops_profile *only)
{
    merged->total = only->total;
    merged->regions = only->regions;
    merged->region_count = only->region_count;
    only->total = (gflops_entry){0};
    only->regions = NULL;
    only->region_count = 0;
}

int gflops_parts_combine(gflops_profile *merged, gflops_part *parts, size_t count)
{
    qsort(parts, count, sizeof *parts, gflops_parts_compare);
    if (gflops_parts_fold_descendants(parts, count) != 0)
        return -ENOMEM;
    merged->program = parts->profile.program;
    merged->job_id = parts->profile.job_id;
    parts->profile.program = parts->profile.job_id = NULL;
    merged->pid = parts->profile.pid;
    for (size_t i = 0; i < count; i++) {
        const gflops_profile *profile = &parts[i].profile;
        gflops_stamp_merge(&merged->snapshot, profile->snapshot);
        if (merged->started == 0)
            merged->started = profile->started;
        merged->process_count += count > 1 && !profile->process_count ? 1 : profile->process_count;
        if (move_lists(merged, &parts[i], count > 1) != 0)
            return -ENOMEM;
    }
    if (gflops_whole_merge(merged, parts, count) != 0)
        return -ENOMEM;
    if (count > 1)
        return merge_entries(merged, parts, count);
    take_entries(merged, &parts->profile);
    return 0;
}

int gflops_parts_merge(gflops_profile *merged, gflops_part *parts, size_t count)
{
    qsort(parts, count, sizeof *parts, gflops_parts_compare);
    bool done = gflops_parts_warn_of_programs(merged, parts, count) == 0 &&
                gflops_parts_merge_machines(merged, parts, count) == 0 &&
                gflops_parts_combine(merged, parts, count) == 0;
    return done ? 0 : -ENOMEM;
}

int gflops_profile_merge(gflops_profile *merged, gflops_part *parts, size_t count)
{
    *merged = (gflops_profile){0};
    int status = gflops_parts_drop_repeats(merged, parts, &count);
    return status ?: gflops_parts_merge(merged, parts, count);
}
