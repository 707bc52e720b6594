#include "lib/profile/bundle.h"

#include "lib/profile/json_stream.h"
#include "lib/profile/save.h"
#include "lib/profile/save_entry.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

gflops_part *gflops_bundle_add(gflops_bundle *bundle)
{
    if (bundle->count == bundle->capacity) {
        size_t capacity = bundle->capacity ? 2 * bundle->capacity : 1;
        gflops_part *parts = reallocarray(bundle->parts, capacity, sizeof *parts);
        if (!parts)
            return NULL;
        bundle->parts = parts;
        bundle->capacity = capacity;
    }
    return memset(&bundle->parts[bundle->count++], 0, sizeof *bundle->parts);
}

int gflops_bundle_take(gflops_bundle *bundle, gflops_bundle *other)
{
    for (; other->count > 0; other->count--) {
        gflops_part *part = gflops_bundle_add(bundle);
        if (!part)
            return -ENOMEM;
        *part = other->parts[other->count - 1];
    }
    return 0;
}

void gflops_bundle_keep(gflops_bundle *bundle, size_t first, size_t count)
{
    for (size_t i = 0; i < bundle->count; i++) {
        gflops_part *part = &bundle->parts[i];
        if (i >= first && i - first < count) {
            bundle->parts[i - first] = *part;
        } else {
            free((char *)part->label);
            gflops_profile_free(&part->profile);
        }
    }
    bundle->count = count;
}

void gflops_bundle_free(gflops_bundle *bundle)
{
    gflops_bundle_keep(bundle, 0, 0);
    free(bundle->parts);
    *bundle = (gflops_bundle){0};
}

const gflops_part *gflops_bundle_save(gflops_json *json, const char *key,
                                      const gflops_bundle *bundle)
{
    if (bundle->count == 0)
        return NULL;
    gflops_json_begin_array(json, key);
    for (size_t i = 0; i < bundle->count && !ferror(json->file); i++) {
        const gflops_part *part = &bundle->parts[i];
        off_t start = ftello(json->file);
        gflops_json_begin_object(json, NULL);
        gflops_save_text(json, "file", part->label);
        gflops_save_contents(json, &part->profile);
        gflops_json_end_object(json);
        if (ftello(json->file) - start > (off_t)GFLOPS_JSON_MAX_VALUE_MIB << 20)
            return part;
    }
    gflops_json_end_array(json);
    return NULL;
}
