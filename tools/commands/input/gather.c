#include "tools/commands/input/gather.h"

#include "lib/base/files/output_file.h"
#include "lib/base/hash_map.h"
#include "lib/base/message.h"
#include "lib/derive/calls/focus.h"
#include "lib/measure/given_peaks.h"
#include "lib/merge/job_merge.h"
#include "lib/model/counts/incomplete.h"
#include "lib/model/fields/record.h"
#include "lib/store/load.h"
#include "tools/commands/input/file_list.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_RANK_PROFILE "gflops.0.json"

/* The files of one side of a gathering. */
typedef struct file_reader {
    gflops_gathering *gathering;
    bool timed;
    gflops_progress *progress;
    gflops_files files;
    size_t index;
    off_t size;         /* of that file; 0 for a pipe */
    gflops_lookup seen; /* the index of each file, by its device and inode */
    size_t repeats;
} file_reader;

static bool fail(gflops_progress *progress, const char *label, const char *cause)
{
    gflops_progress_clear(progress);
    gflops_message_error("%s: %s", label, cause);
    return false;
}

static void show_reading(void *context, uint64_t bytes)
{
    const file_reader *reader = context;
    if (!gflops_progress_due(reader->progress))
        return;
    if (reader->size > 0)
        gflops_progress_show(reader->progress, "reading file %zu of %zu: %.0f%%", reader->index + 1,
                             reader->files.count, 100.0 * (double)bytes / (double)reader->size);
    else
        gflops_progress_show(reader->progress, "reading file %zu of %zu: %.0f MB",
                             reader->index + 1, reader->files.count, (double)bytes / 1e6);
}

/* When a file was last written or renamed; 0 if there is none. */
static time_t changed_at(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ctime : 0;
}

static const char *hint_for_missing(const char *path)
{
    static char hint[256];

    char *aside = gflops_output_file_name_aside(path, false);
    bool is_aside = aside && access(aside, F_OK) == 0;
    if (is_aside)
        snprintf(hint, sizeof hint,
                 "; the last run was killed or is still running, and the earlier file is %.160s",
                 basename(aside));
    free(aside);
    if (is_aside)
        return hint;
    if (strcmp(path, GFLOPS_DEFAULT_PROFILE) != 0)
        return "";
    time_t of_ranks = changed_at(FIRST_RANK_PROFILE);
    if (changed_at(GFLOPS_DEFAULT_PROFILE ".old") > of_ranks)
        return "; the last run was killed or is still running, and the earlier file "
               "is " GFLOPS_DEFAULT_PROFILE ".old";
    return of_ranks ? "; for the ranks of a job, give gflops.*.json"
                    : "; write it with 'gflops run -- PROGRAM', or for a program with regions, "
                      "GFLOPS_OUT=" GFLOPS_DEFAULT_PROFILE;
}

static bool load(file_reader *reader, const char *path, gflops_profile *profile)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    gflops_cause cause;
    if (!file) {
        int error = errno;
        snprintf(cause.text, sizeof cause.text, "%s%s", strerror(error),
                 error == ENOENT ? hint_for_missing(path) : "");
    }
    bool read = file && gflops_profile_load(profile, file,
                                            &(gflops_read_progress){show_reading, reader}, &cause);
    if (file && file != stdin)
        fclose(file);
    return read || fail(reader->progress, gflops_input_label(path), cause.text);
}

/* Leaves in the profile what the caller is to free. */
static bool unpack(file_reader *reader, const char *label, gflops_profile *profile)
{
    gflops_gathering *gathering = reader->gathering;
    gflops_bundle *bundle = reader->timed ? &gathering->timed : &gathering->counted;
    if (profile->parts.count > 0) {
        bool gives_times = reader->timed && profile->timed_parts.count > 0;
        return gflops_bundle_take(&gathering->timed, &profile->timed_parts) == 0 &&
               (gives_times || gflops_bundle_take(bundle, &profile->parts) == 0);
    }
    gflops_part *part = gflops_bundle_add(bundle);
    if (!part)
        return false;
    *part = (gflops_part){strdup(label), *profile};
    *profile = (gflops_profile){0};
    return part->label != NULL;
}

/* The index of the first argument that names the same file. One that cannot be examined fails when
 * it is opened. */
static size_t identify(file_reader *reader, const char *path)
{
    struct stat status;
    reader->size = 0;
    if (!gflops_input_examine(path, STDIN_FILENO, &status))
        return reader->index;
    reader->size = status.st_size;
    return gflops_lookup_add(&reader->seen, gflops_key_of(status.st_dev, status.st_ino, NULL, NULL),
                             reader->index);
}

static bool read_file(file_reader *reader)
{
    const char *path = reader->files.paths[reader->index], *label = gflops_input_label(path);
    size_t first = identify(reader, path);
    bool has_memory = first != GFLOPS_NOT_FOUND;
    if (first == reader->index) {
        gflops_profile profile;
        if (!load(reader, path, &profile))
            return false;
        has_memory = unpack(reader, label, &profile);
        gflops_profile_free(&profile);
    } else if (has_memory && reader->repeats++ < GFLOPS_REPEATS_NAMED) {
        has_memory = gflops_profile_warn(&reader->gathering->repeats,
                                         "%s is the same file as %s, and counts once.", label,
                                         gflops_input_label(reader->files.paths[first])) == 0;
    }
    return has_memory || fail(reader->progress, label, strerror(ENOMEM));
}

static bool read_files(file_reader reader, gflops_files files)
{
    gflops_file_list list = {0};
    bool read = gflops_file_list_add(&list, files, NULL);
    reader.files = gflops_file_list_files(&list);
    for (; read && reader.index < reader.files.count; reader.index++)
        read = read_file(&reader);
    if (read && gflops_profile_warn_of_more_repeats(&reader.gathering->repeats, reader.repeats))
        read = gflops_input_out_of_memory(reader.progress);
    gflops_lookup_free(&reader.seen);
    gflops_file_list_free(&list);
    return read;
}

static bool drop_repeats(gflops_bundle *bundle, gflops_profile *repeats)
{
    size_t count = bundle->count;
    if (count > 0 && gflops_parts_drop_repeats(repeats, bundle->parts, &count) != 0)
        return false;
    gflops_bundle_keep(bundle, 0, count);
    return true;
}

bool gflops_gather(gflops_gathering *gathering, gflops_files files, gflops_files timed,
                   gflops_progress *progress)
{
    if (!read_files((file_reader){gathering, false, .progress = progress}, files) ||
        !read_files((file_reader){gathering, true, .progress = progress}, timed))
        return false;
    return (drop_repeats(&gathering->counted, &gathering->repeats) &&
            drop_repeats(&gathering->timed, &gathering->repeats)) ||
           gflops_input_out_of_memory(progress);
}

bool gflops_gathering_merge(gflops_gathering *gathering, gflops_profile *merged)
{
    *merged = gathering->repeats;
    gathering->repeats = (gflops_profile){0};
    int status = gflops_job_merge(merged, gathering->counted.parts, gathering->counted.count);
    gflops_bundle_free(&gathering->counted);
    if (status == 0 && gathering->timed.count > 0) {
        gflops_profile timed = {0};
        status = gflops_job_merge(&timed, gathering->timed.parts, gathering->timed.count)
                     ?: gflops_profile_take_times(merged, &timed);
        gflops_profile_free(&timed);
    }
    return status == 0;
}

static unsigned rank_of(const gflops_part *part)
{
    return part->profile.role.in_job ? part->profile.role.rank : 0;
}

/* The copy is of no job, so that its merge misses no other rank. */
static bool copy_part(gflops_bundle *bundle, const gflops_part *part)
{
    gflops_part *copy = gflops_bundle_add(bundle);
    if (!copy || gflops_record_copy(&gflops_profile_schema, &copy->profile, &part->profile) != 0)
        return false;
    copy->profile.role.in_job = copy->profile.role.unsure = false;
    return (copy->label = strdup(part->label)) != NULL;
}

/* Merges copies of the next rank's parts, which begin at *at and at *timed_at. */
static bool merge_rank(const gflops_gathering *all, size_t *at, size_t *timed_at, gflops_part *rank)
{
    const gflops_part *first = &all->counted.parts[*at], *timed = all->timed.parts;
    gflops_gathering own = {0};
    bool done = rank != NULL;
    for (const gflops_part *part = first;
         *at < all->counted.count && rank_of(part) == rank_of(first) &&
         gflops_role_compare_jobs(&part->profile.role, &first->profile.role) == 0;
         part++, ++*at)
        done = done && copy_part(&own.counted, part);
    for (; *timed_at < all->timed.count && rank_of(&timed[*timed_at]) <= rank_of(first);
         ++*timed_at)
        if (rank_of(&timed[*timed_at]) == rank_of(first))
            done = done && copy_part(&own.timed, &timed[*timed_at]);
    done = done && gflops_gathering_merge(&own, &rank->profile) &&
           gflops_profile_take_given_peaks(&rank->profile) == 0 &&
           gflops_record_copy(&gflops_role_schema, &rank->profile.role, &first->profile.role) == 0;
    gflops_gathering_free(&own);
    return done;
}

bool gflops_gathering_merge_ranks(gflops_gathering *gathering, gflops_profile *merged)
{
    gflops_jobs_sort(gathering->counted.parts, gathering->counted.count);
    if (gathering->timed.count > 0)
        gflops_jobs_sort(gathering->timed.parts, gathering->timed.count);
    gflops_bundle ranks = {0};
    bool done = true;
    for (size_t at = 0, timed_at = 0; done && at < gathering->counted.count;)
        done = merge_rank(gathering, &at, &timed_at, gflops_bundle_add(&ranks));
    done = done && gflops_gathering_merge(gathering, merged) &&
           gflops_profile_take_given_peaks(merged) == 0;
    for (size_t i = 0; i < ranks.count; i++)
        ranks.parts[i].profile.total.incomplete |=
            merged->total.incomplete & GFLOPS_INCOMPLETE_PARTIAL_JOB;
    merged->parts = ranks;
    return done;
}

static bool has_stacks(const gflops_bundle *bundle)
{
    for (size_t i = 0; i < bundle->count; i++)
        if (bundle->parts[i].profile.whole.stack_count > 0)
            return true;
    return bundle->count == 0;
}

bool gflops_gathering_focus(gflops_gathering *gathering, const char *function,
                            gflops_profile *merged, gflops_progress *progress)
{
    gflops_function_name name;
    gflops_cause cause;
    gflops_progress_clear(progress);
    if (!has_stacks(&gathering->counted) || !has_stacks(&gathering->timed))
        return fail(progress, "--focus",
                    has_stacks(&gathering->counted)
                        ? "the timed run has no samples"
                        : "the profile has no call stacks; gflops run records them");
    if (!gflops_function_name_find(&name, function, &gathering->counted, &cause)) {
        gflops_message_error("--focus '%s' %s", function, cause.text);
        return false;
    }
    gflops_focus_survey survey = {0}, of_timed = {0};
    int status = 0;
    for (size_t i = 0; i < gathering->counted.count; i++)
        status |= gflops_profile_focus(&gathering->counted.parts[i].profile, &name, &survey);
    for (size_t i = 0; i < gathering->timed.count; i++)
        status |= gflops_profile_focus(&gathering->timed.parts[i].profile, &name, &of_timed);
    if (gathering->timed.count > 0) {
        survey.seconds = of_timed.seconds;
        survey.unplaced_seconds = of_timed.unplaced_seconds;
    }
    return (status == 0 && gflops_gathering_merge(gathering, merged) &&
            gflops_profile_note_focus(merged, &name, &survey) == 0) ||
           gflops_input_out_of_memory(progress);
}

void gflops_gathering_free(gflops_gathering *gathering)
{
    gflops_bundle_free(&gathering->counted);
    gflops_bundle_free(&gathering->timed);
    gflops_profile_free(&gathering->repeats);
}
