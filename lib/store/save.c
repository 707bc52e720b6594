/* Writes a profile's file. */
#include "lib/store/save.h"

#include "lib/base/files/file.h"
#include "lib/base/message.h"
#include "lib/store/format.h"
#include "lib/store/json/stream.h"
#include "lib/store/write.h"

#include <errno.h>

static void write_profile(gflops_json *json, const gflops_profile *profile)
{
    gflops_record_writer writer = {.json = json};
    gflops_write_record(&writer, &gflops_contents_schema, profile);
    gflops_json_begin_array(json, "warnings");
    for (size_t i = 0; i < profile->warning_count; i++)
        gflops_write_text(json, NULL, profile->warnings[i]);
    if (writer.cut)
        gflops_write_text(
            json, NULL,
            "A region has more call paths, or a function more loops and lines, than a "
            "file holds, so some are left out. Its own figures are whole.");
    gflops_json_end_array(json);
}

static void write_parts(gflops_json *json, const char *key, const gflops_bundle *bundle)
{
    if (bundle->count == 0)
        return;
    gflops_json_begin_array(json, key);
    for (size_t i = 0; i < bundle->count && json->status == 0 && !ferror(json->file); i++) {
        const gflops_part *part = &bundle->parts[i];
        off_t start = ftello(json->file);
        gflops_json_begin_object(json, NULL);
        gflops_write_text(json, "file", part->label);
        write_profile(json, &part->profile);
        gflops_json_end_object(json);
        if (ftello(json->file) - start > (off_t)GFLOPS_JSON_MAX_VALUE_MIB << 20) {
            gflops_message_error(
                "%s: a merged file holds profiles of up to %d MiB; 'gflops report' "
                "can merge larger ones",
                part->label, GFLOPS_JSON_MAX_VALUE_MIB);
            json->status = -EFBIG;
        }
    }
    gflops_json_end_array(json);
}

int gflops_profile_write_json(FILE *file, const void *context)
{
    const gflops_profile *profile = context;
    gflops_json json = {.file = file};
    gflops_json_begin_object(&json, NULL);
    gflops_json_string(&json, "format", GFLOPS_PROFILE_FORMAT);
    gflops_json_whole(&json, "version", GFLOPS_PROFILE_VERSION);
    gflops_json_string(&json, "generator", "gflops " GFLOPS_VERSION_TEXT);
    if (profile->parts.count == 0)
        write_profile(&json, profile);
    write_parts(&json, "parts", &profile->parts);
    write_parts(&json, "timed_parts", &profile->timed_parts);
    gflops_json_end_object(&json);
    return json.status;
}

int gflops_profile_save(const gflops_profile *profile, const char *path)
{
    return gflops_file_replace(path, gflops_profile_write_json, profile);
}

int gflops_profile_refresh(const gflops_profile *profile, const char *path)
{
    return gflops_file_refresh(path, NULL, gflops_profile_write_json, profile);
}
