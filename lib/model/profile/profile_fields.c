/* The schema of a profile, and of the keys that place its process among others. */
#include "lib/base/hash_map.h"
#include "lib/base/system/cpu_list.h"
#include "lib/model/profile/benchmark.h"
#include "lib/model/profile/bundle.h"

#include <errno.h>
#include <stdlib.h>

static const gflops_field stamp_fields[] = {
    {"taken", GFLOPS_MEMBER(gflops_stamp, taken), .required = true, .least = 1},
    {"interval", GFLOPS_MEMBER(gflops_stamp, interval), .zero_is_unknown = true},
};
const gflops_schema gflops_stamp_schema = {GFLOPS_SCHEMA(gflops_stamp, stamp_fields)};

static int check_cpus(const char *key, char **list, gflops_cause *cause)
{
    if (*list && !**list) {
        free(*list);
        *list = NULL;
    }
    if (!*list || gflops_cpu_list_add(NULL, *list))
        return 0;
    return gflops_refuse(cause, "%s must be a rising list of CPUs below %d, as in \"0-3,8\"", key,
                         GFLOPS_MAX_CPUS);
}

static int check_role(void *record, gflops_cause *cause)
{
    gflops_role *role = record;
    role->in_job = !role->unsure;
    if (role->size > 0 && role->rank >= role->size)
        return gflops_refuse(cause, "rank must be below the job's size");
    return check_cpus("cpus", &role->cpus, cause) ?: check_cpus("cores", &role->cores, cause);
}

static const gflops_field role_fields[] = {
    {"launcher", GFLOPS_MEMBER(gflops_role, launcher)},
    {"id", GFLOPS_MEMBER(gflops_role, id)},
    {"weak_id", GFLOPS_MEMBER(gflops_role, weak_id), .sparse = true},
    {"size", GFLOPS_MEMBER(gflops_role, size), .sparse = true, .most = GFLOPS_MAX_RANKS},
    {"rank", GFLOPS_MEMBER(gflops_role, rank), .required = true, .most = GFLOPS_MAX_RANKS},
    {"child", GFLOPS_MEMBER(gflops_role, child), .sparse = true},
    {"unsure", GFLOPS_MEMBER(gflops_role, unsure), .sparse = true},
    {"host", GFLOPS_MEMBER(gflops_role, host)},
    {"cpus", GFLOPS_MEMBER(gflops_role, cpus)},
    {"cores", GFLOPS_MEMBER(gflops_role, cores)},
};
const gflops_schema gflops_role_schema = {GFLOPS_SCHEMA(gflops_role, role_fields),
                                          .check = check_role};

static const gflops_field id_fields[] = {{"", GFLOPS_FIELD_SIGNED, .size = sizeof(int64_t)}};
static const gflops_schema id_schema = {GFLOPS_SCHEMA(int64_t, id_fields), .bare = true};

static const gflops_field parentage_fields[] = {
    {"id", GFLOPS_MEMBER(gflops_parentage, id), .sparse = true},
    {"counted_by", GFLOPS_ARRAY(gflops_parentage, counted_by, ancestor_count, id_schema)},
    {"shares_regions", GFLOPS_MEMBER(gflops_parentage, shares_regions)},
};
static const gflops_schema parentage_schema = {GFLOPS_SCHEMA(gflops_parentage, parentage_fields)};

static bool has_role(const void *record)
{
    const gflops_profile *profile = record;
    return profile->role.in_job || profile->role.unsure;
}

static bool is_from_run(const void *profile)
{
    return gflops_whole_exists(&((const gflops_profile *)profile)->whole);
}

static int check_regions(void *record, gflops_cause *cause)
{
    const gflops_profile *profile = record;
    gflops_lookup paths = {0};
    unsigned *depths = calloc(profile->region_count + 1, sizeof *depths);
    int status = depths ? 0 : -ENOMEM;
    for (size_t i = 0; status == 0 && i < profile->region_count; i++) {
        size_t parent = profile->regions[i].parent;
        size_t twin =
            gflops_lookup_add(&paths, gflops_key_of(parent, 0, profile->regions[i].name, NULL), i);
        depths[i] = parent == GFLOPS_NO_PARENT ? 1 : depths[parent] + 1;
        if (depths[i] > GFLOPS_PROFILE_MAX_DEPTH)
            status = gflops_refuse(cause, "regions[%zu] nests deeper than the limit of %d", i,
                                   GFLOPS_PROFILE_MAX_DEPTH);
        else if (twin == GFLOPS_NOT_FOUND)
            status = -ENOMEM;
        else if (twin != i)
            status = gflops_refuse(
                cause, "regions[%zu] has the same parent and name as regions[%zu]", i, twin);
    }
    gflops_lookup_free(&paths);
    free(depths);
    return status;
}

static const gflops_field contents[] = {
    {"program", GFLOPS_MEMBER(gflops_profile, program)},
    {"job_id", GFLOPS_MEMBER(gflops_profile, job_id), .sparse = true},
    {"pid", GFLOPS_MEMBER(gflops_profile, pid), .sparse = true},
    {"started", GFLOPS_MEMBER(gflops_profile, started), .sparse = true},
    {"processes", GFLOPS_MEMBER(gflops_profile, process_count), .sparse = true, .most = UINT32_MAX},
    {"snapshot", GFLOPS_OBJECT(gflops_profile, snapshot, gflops_stamp_schema), .sparse = true},
    {"job", GFLOPS_OBJECT(gflops_profile, role, gflops_role_schema), .applies = has_role,
     .sparse = true},
    {"family", GFLOPS_OBJECT(gflops_profile, parentage, parentage_schema), .sparse = true},
    {"machine", GFLOPS_OBJECT(gflops_profile, machine, gflops_machine_schema)},
    {"total", GFLOPS_OBJECT(gflops_profile, total, gflops_total_schema), .required = true},
    {"regions", GFLOPS_LIST(gflops_profile, regions, region_count, gflops_region_schema),
     .most = GFLOPS_PROFILE_MAX_REGIONS},
    {"benchmarks",
     GFLOPS_LIST(gflops_profile, benchmarks, benchmark_count, gflops_benchmark_schema),
     .most = GFLOPS_PROFILE_MAX_REGIONS},
    {GFLOPS_INLINE(gflops_profile, whole, gflops_whole_schema), .applies = is_from_run},
};
const gflops_schema gflops_contents_schema = {
    GFLOPS_SCHEMA(gflops_profile, contents),
    .incomplete = offsetof(gflops_profile, total.incomplete), .check = check_regions};

static int check_part(void *record, gflops_cause *cause)
{
    const gflops_profile *profile = &((gflops_part *)record)->profile;
    bool nested = profile->parts.count > 0 || profile->timed_parts.count > 0;
    return nested ? gflops_refuse(cause, "parts cannot be inside a part") : 0;
}

static const gflops_field part_fields[] = {
    {"file", GFLOPS_MEMBER(gflops_part, label), .required = true},
    {GFLOPS_INLINE(gflops_part, profile, gflops_profile_schema)},
};
static const gflops_schema part_schema = {GFLOPS_SCHEMA(gflops_part, part_fields),
                                          .check = check_part};

static const gflops_field fields[] = {
    {GFLOPS_GROUP(gflops_contents_schema)},
    {NULL, GFLOPS_MEMBER(gflops_profile, focus)},
    {"warnings", GFLOPS_LIST(gflops_profile, warnings, warning_count, gflops_text_schema),
     .most = GFLOPS_PROFILE_MAX_REGIONS},
    {"parts", GFLOPS_LIST(gflops_profile, parts.parts, parts.count, part_schema),
     .most = GFLOPS_BUNDLE_MAX_PARTS},
    {"timed_parts", GFLOPS_LIST(gflops_profile, timed_parts.parts, timed_parts.count, part_schema),
     .most = GFLOPS_BUNDLE_MAX_PARTS},
};
const gflops_schema gflops_profile_schema = {GFLOPS_SCHEMA(gflops_profile, fields)};
