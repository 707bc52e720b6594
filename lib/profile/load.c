/* Keys come in any order, so a member may be read before the file has said what it is. A member
 * that is refused is therefore held back until "format" and "version" have shown that the file is
 * ours to judge. */
#include "lib/profile/load.h"

#include "lib/profile/bundle.h"
#include "lib/profile/format.h"
#include "lib/profile/json_stream.h"
#include "lib/profile/load_entry.h"
#include "lib/profile/paths.h"
#include "lib/profile/snapshot.h"
#include "lib/profile/whole_json.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define ITEMS_BETWEEN_PROGRESS 1024

typedef struct profile_loader {
    gflops_profile *profile;
    gflops_json_stream stream;
    const gflops_reading *reading;
    unsigned seen; /* a bit for each row of members */
    bool has_format, has_total;
    uint64_t version;
    gflops_cause refusal; /* of the first bad member; empty while there is none */
    size_t capacity;      /* of the array that is being read */
    size_t limit;
    uint32_t incomplete; /* of stacks and steps, which have no entry of their own */
} profile_loader;

static bool read_format(profile_loader *loader, const gflops_field *field)
{
    const char *format = json_string_value(field->value);
    if (format && strcmp(format, GFLOPS_REPORT_FORMAT) == 0)
        return gflops_json_stream_fail(&loader->stream,
                                       "not a gflops profile but a JSON report; give the file "
                                       "that the program wrote to GFLOPS_OUT");
    if (!format || strcmp(format, GFLOPS_PROFILE_FORMAT) != 0)
        return gflops_json_stream_fail(&loader->stream,
                                       "not a gflops profile: its \"format\" is not \"%s\"",
                                       GFLOPS_PROFILE_FORMAT);
    loader->has_format = true;
    return true;
}

static bool read_version(profile_loader *loader, const gflops_field *field)
{
    if (json_is_number(field->value) && gflops_field_count(field, UINT64_MAX, &loader->version) &&
        loader->version > 0)
        return true;
    return gflops_field_refuse(field, "must be a whole number from 1");
}

static bool read_program(profile_loader *loader, const gflops_field *field)
{
    return gflops_field_text(field, &loader->profile->program);
}

static bool read_int64(const gflops_field *field, int64_t *number)
{
    uint64_t count;
    bool read = gflops_field_count(field, INT64_MAX, &count);
    *number = (int64_t)count;
    return read;
}

static bool read_pid(profile_loader *loader, const gflops_field *field)
{
    return read_int64(field, &loader->profile->pid);
}

static bool read_started(profile_loader *loader, const gflops_field *field)
{
    return read_int64(field, &loader->profile->started);
}

static bool read_processes(profile_loader *loader, const gflops_field *field)
{
    uint64_t count;
    bool read = gflops_field_count(field, UINT32_MAX, &count);
    loader->profile->process_count = count;
    return read;
}

static bool read_snapshot(profile_loader *loader, const gflops_field *field)
{
    return gflops_stamp_load(&loader->profile->snapshot, field);
}

static bool read_machine(profile_loader *loader, const gflops_field *field)
{
    return !gflops_field_given(field) ||
           gflops_machine_from_json(&loader->profile->machine, field->value, field->cause->text,
                                    sizeof field->cause->text) == 0;
}

static bool read_role(profile_loader *loader, const gflops_field *field)
{
    return gflops_role_load(&loader->profile->role, field);
}

static bool read_total(profile_loader *loader, const gflops_field *field)
{
    loader->has_total = true;
    return gflops_entry_load(&loader->profile->total, field);
}

/* The array with room for the item that field holds, zeroed; or NULL, with the array unchanged. */
static void *with_room(profile_loader *loader, const gflops_field *field, void *items, size_t size)
{
    if (field->index == loader->limit) {
        gflops_field_refuse(field->outer, "are more than the limit of %zu", loader->limit);
        return NULL;
    }
    if (field->index == loader->capacity) {
        loader->capacity = loader->capacity ? 2 * loader->capacity : 16;
        items = reallocarray(items, loader->capacity, size);
    }
    if (items)
        memset((char *)items + field->index * size, 0, size);
    else
        gflops_field_out_of_memory(field);
    return items;
}

static bool read_region(profile_loader *loader, const gflops_field *field)
{
    gflops_profile *profile = loader->profile;
    gflops_entry *regions = with_room(loader, field, profile->regions, sizeof *regions);
    if (!regions)
        return false;
    profile->regions = regions;
    return gflops_region_load(&regions[profile->region_count++], field);
}

static bool read_benchmark(profile_loader *loader, const gflops_field *field)
{
    gflops_profile *profile = loader->profile;
    gflops_benchmark *benchmarks =
        with_room(loader, field, profile->benchmarks, sizeof *benchmarks);
    if (!benchmarks)
        return false;
    profile->benchmarks = benchmarks;
    return gflops_benchmark_load(&benchmarks[profile->benchmark_count++], field);
}

static bool read_warning(profile_loader *loader, const gflops_field *field)
{
    gflops_profile *profile = loader->profile;
    char **warnings = with_room(loader, field, profile->warnings, sizeof *warnings);
    if (!warnings)
        return false;
    profile->warnings = warnings;
    return gflops_field_required(field) &&
           gflops_field_text(field, &warnings[profile->warning_count++]);
}

static bool read_run(profile_loader *loader, const gflops_field *field)
{
    return gflops_whole_load_run(&loader->profile->whole, field);
}

static bool read_function(profile_loader *loader, const gflops_field *field)
{
    gflops_whole *whole = &loader->profile->whole;
    gflops_function *functions = with_room(loader, field, whole->functions, sizeof *functions);
    if (!functions)
        return false;
    whole->functions = functions;
    return gflops_function_load(&functions[whole->function_count++], field);
}

static bool read_stack(profile_loader *loader, const gflops_field *field)
{
    gflops_whole *whole = &loader->profile->whole;
    gflops_stack *stacks = with_room(loader, field, whole->stacks, sizeof *stacks);
    if (!stacks)
        return false;
    whole->stacks = stacks;
    return gflops_stack_load(&stacks[whole->stack_count++], field, &loader->incomplete);
}

static bool read_execution(profile_loader *loader, const gflops_field *field)
{
    gflops_whole *whole = &loader->profile->whole;
    gflops_execution *executions = with_room(loader, field, whole->executions, sizeof *executions);
    if (!executions)
        return false;
    whole->executions = executions;
    return gflops_execution_load(&executions[whole->execution_count++], field);
}

static bool read_interval(profile_loader *loader, const gflops_field *field)
{
    gflops_timeline *timeline = &loader->profile->whole.timeline;
    gflops_interval *steps = with_room(loader, field, timeline->steps, sizeof *steps);
    if (!steps)
        return false;
    timeline->steps = steps;
    return gflops_interval_load(&steps[timeline->step_count++], field, &loader->incomplete);
}

static bool read_part_into(gflops_bundle *bundle, const gflops_field *field);

static bool read_part(profile_loader *loader, const gflops_field *field)
{
    return read_part_into(&loader->profile->parts, field);
}

static bool read_timed_part(profile_loader *loader, const gflops_field *field)
{
    return read_part_into(&loader->profile->timed_parts, field);
}

static const struct member {
    const char *key;
    bool (*read)(profile_loader *loader, const gflops_field *field);
    size_t most_items; /* of an array, where read takes one item; else 0 */
    bool identifies;   /* it is read even after another was refused */
    bool outermost;    /* the parts of a merged file have none */
} members[] = {
    {"format", read_format, .identifies = true},
    {"version", read_version, .identifies = true},
    {"program", .read = read_program},
    {"pid", .read = read_pid},
    {"started", .read = read_started},
    {"processes", .read = read_processes},
    {"snapshot", .read = read_snapshot},
    {"job", .read = read_role},
    {"parts", read_part, GFLOPS_BUNDLE_MAX_PARTS, .outermost = true},
    {"timed_parts", read_timed_part, GFLOPS_BUNDLE_MAX_PARTS, .outermost = true},
    {"machine", .read = read_machine},
    {"total", .read = read_total},
    {"warnings", read_warning, .most_items = GFLOPS_PROFILE_MAX_REGIONS},
    {"regions", read_region, .most_items = GFLOPS_PROFILE_MAX_REGIONS},
    {"benchmarks", read_benchmark, .most_items = GFLOPS_PROFILE_MAX_REGIONS},
    {"run", .read = read_run},
    {"functions", read_function, .most_items = GFLOPS_PROFILE_MAX_FUNCTIONS},
    {"stacks", read_stack, .most_items = GFLOPS_PROFILE_MAX_STACKS},
    {"per_process", read_execution, .most_items = GFLOPS_PROFILE_MAX_PROCESSES},
    {"timeline", read_interval, .most_items = GFLOPS_PROFILE_MAX_STEPS},
};

static const struct member *find_member(profile_loader *loader, const char *key)
{
    for (size_t i = 0; i < sizeof members / sizeof *members; i++) {
        if (strcmp(members[i].key, key) != 0)
            continue;
        if (loader->seen & (1U << i))
            gflops_json_stream_fail(&loader->stream, "the key \"%s\" comes twice", key);
        loader->seen |= 1U << i;
        return &members[i];
    }
    return NULL;
}

/* Ends the reading as soon as the reason to is known. */
static void judge(profile_loader *loader)
{
    if (!loader->has_format || loader->version == 0)
        return;
    if (loader->version > GFLOPS_PROFILE_VERSION)
        gflops_json_stream_fail(&loader->stream,
                                "the profile has version %" PRIu64 ", and this gflops reads up to "
                                "version %d; use a newer gflops",
                                loader->version, GFLOPS_PROFILE_VERSION);
    if (*loader->refusal.text)
        gflops_json_stream_fail(&loader->stream, "%s", loader->refusal.text);
}

static bool wanted(const profile_loader *loader, const struct member *member)
{
    return member && (member->identifies || !*loader->refusal.text);
}

static void read_items(profile_loader *loader, const struct member *member,
                       const gflops_field *array)
{
    loader->capacity = 0;
    loader->limit = member ? member->most_items : 0;
    gflops_field item = gflops_field_item(array, 0);
    for (; (item.value = gflops_json_stream_item(&loader->stream)); item.index++) {
        if (wanted(loader, member))
            member->read(loader, &item);
        json_decref(item.value);
        judge(loader);
        if (loader->reading && item.index % ITEMS_BETWEEN_PROGRESS == 0)
            loader->reading->progress(loader->reading->context, loader->stream.offset);
    }
}

static void read_member(profile_loader *loader, const char *key)
{
    const struct member *member = find_member(loader, key);
    gflops_field field = {.key = key, .cause = &loader->refusal};
    if ((!member || member->most_items) && gflops_json_stream_array(&loader->stream)) {
        read_items(loader, member, &field);
        return;
    }

    field.value = gflops_json_stream_value(&loader->stream);
    if (field.value && wanted(loader, member)) {
        if (member->most_items)
            gflops_field_array(&field);
        else
            member->read(loader, &field);
    }
    json_decref(field.value);
    judge(loader);
}

static void check_tree(profile_loader *loader)
{
    const gflops_profile *profile = loader->profile;
    gflops_json_stream *stream = &loader->stream;
    gflops_paths paths;
    unsigned *depths = calloc(profile->region_count + 1, sizeof *depths);
    if (gflops_paths_init(&paths, profile, profile->region_count) != 0 || !depths)
        gflops_json_stream_fail(stream, "%s", strerror(ENOMEM));

    for (size_t i = 0; depths && !stream->failed && i < profile->region_count; i++) {
        size_t parent = profile->regions[i].parent;
        depths[i] = parent == GFLOPS_NO_PARENT ? 1 : depths[parent] + 1;
        if (depths[i] > GFLOPS_PROFILE_MAX_DEPTH)
            gflops_json_stream_fail(stream, "regions[%zu] nests deeper than the limit of %d", i,
                                    GFLOPS_PROFILE_MAX_DEPTH);
        size_t twin = gflops_paths_add(&paths, i);
        if (twin != i)
            gflops_json_stream_fail(stream,
                                    "regions[%zu] has the same parent and name as "
                                    "regions[%zu]",
                                    i, twin);
    }
    gflops_paths_free(&paths);
    free(depths);
}

static void check_file(profile_loader *loader)
{
    gflops_json_stream *stream = &loader->stream;
    if (!loader->has_format)
        gflops_json_stream_fail(stream, "not a gflops profile: it has no \"format\"");
    else if (*loader->refusal.text ||
             !gflops_whole_check(&loader->profile->whole, &loader->refusal))
        gflops_json_stream_fail(stream, "%s", loader->refusal.text);
    else if (loader->version == 0)
        gflops_json_stream_fail(stream, "version is missing");
    else if (!loader->has_total)
        gflops_json_stream_fail(stream, "total is missing");
    else if (!stream->failed)
        check_tree(loader);
    loader->profile->total.incomplete |= loader->incomplete;
}

static void read_parsed_member(profile_loader *loader, const struct member *member, json_t *value)
{
    gflops_field field = {.value = value, .key = member->key, .cause = &loader->refusal};
    if (member->outermost) {
        gflops_field_refuse(&field, "cannot be inside a part");
    } else if (!member->most_items) {
        member->read(loader, &field);
    } else if (gflops_field_array(&field)) {
        loader->capacity = 0;
        loader->limit = member->most_items;
        for (size_t i = 0; i < json_array_size(value) && wanted(loader, member); i++) {
            gflops_field item = gflops_field_item(&field, i);
            member->read(loader, &item);
        }
    }
}

/* A part is a profile without a format of its own, and is parsed as one value. */
static bool read_part_into(gflops_bundle *bundle, const gflops_field *field)
{
    if (bundle->count == GFLOPS_BUNDLE_MAX_PARTS)
        return gflops_field_refuse(field->outer, "are more than the limit of %zu", bundle->count);
    gflops_part *part = gflops_bundle_add(bundle);
    if (!part)
        return gflops_field_out_of_memory(field);
    char *label = NULL;
    bool named = gflops_field_record(field) && gflops_member_required_text(field, "file", &label);
    part->label = label;
    if (!named)
        return false;

    profile_loader loader = {&part->profile, .has_format = true, .version = GFLOPS_PROFILE_VERSION};
    for (size_t i = 0; i < sizeof members / sizeof *members; i++) {
        json_t *value = json_object_get(field->value, members[i].key);
        if (value && !members[i].identifies && wanted(&loader, &members[i]))
            read_parsed_member(&loader, &members[i], value);
    }
    check_file(&loader);
    return !loader.stream.failed ||
           gflops_field_refuse(field, "is no sound profile: %s", loader.stream.cause.text);
}

bool gflops_profile_load(gflops_profile *profile, FILE *file, const gflops_reading *reading,
                         gflops_cause *cause)
{
    *profile = (gflops_profile){0};
    profile_loader loader = {.profile = profile, .stream = {.file = file}, .reading = reading};

    struct stat status;
    if (fstat(fileno(file), &status) == 0 && status.st_size > (off_t)GFLOPS_PROFILE_MAX_FILE_GIB
                                                                  << 30)
        gflops_json_stream_fail(&loader.stream, "larger than the limit of %d GiB",
                                GFLOPS_PROFILE_MAX_FILE_GIB);
    if (gflops_json_stream_open(&loader.stream)) {
        for (json_t *key; (key = gflops_json_stream_key(&loader.stream)); json_decref(key))
            read_member(&loader, json_string_value(key));
        check_file(&loader);
    }
    if (!loader.stream.failed)
        return true;
    *cause = loader.stream.cause;
    gflops_profile_free(profile);
    return false;
}
