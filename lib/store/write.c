#include "lib/store/write.h"

#include "lib/model/format/number.h"
#include "lib/model/profile/profile.h"
#include "lib/store/format.h"

#include <math.h>
#include <string.h>

/* The most that a key and a number take, and that JSON makes of a byte of text. */
#define MAX_MEMBER_BYTES ((size_t)64)
#define MAX_ESCAPE_BYTES 6

void gflops_write_text(gflops_json *json, const char *key, const char *text)
{
    if (!text || gflops_json_holds(text)) {
        gflops_json_string(json, key, text);
        return;
    }
    gflops_json_begin_object(json, key);
    gflops_json_hex(json, "hex", text);
    gflops_json_end_object(json);
}

/* Many parsers, jansson among them, refuse an integer past 2^63. */
static void write_count(const gflops_record_writer *writer, const char *key, uint64_t count)
{
    if (count <= INT64_MAX || writer->report)
        gflops_json_whole(writer->json, key, count);
    else
        gflops_json_string(writer->json, key, gflops_number_whole(count).text);
}

/* Neither a clock that stepped back nor a huge sum may make a file that the reader refuses. */
static void write_amount(const gflops_record_writer *writer, const gflops_field *field,
                         const char *key, double amount)
{
    bool readable = amount >= 0 && amount <= GFLOPS_PROFILE_MAX_AMOUNT;
    if (field->integral && amount >= 0 && amount < 0x1p63 && amount == floor(amount))
        gflops_json_whole(writer->json, key, (uint64_t)amount);
    else
        gflops_json_real(writer->json, key, readable || writer->report ? amount : NAN);
}

void gflops_write_lanes(const gflops_record_writer *writer, const char *key, gflops_lanes lanes)
{
    gflops_json_begin_object(writer->json, key);
    for (unsigned i = 0; i < lanes.length; i++) {
        gflops_kind kind = lanes.items[i].kind;
        write_count(writer,
                    kind < GFLOPS_KIND_FIRST_METRIC
                        ? gflops_counters[gflops_kind_counter(kind)].name
                        : gflops_block_metric_names[kind - GFLOPS_KIND_FIRST_METRIC],
                    lanes.items[i].count);
    }
    gflops_json_end_object(writer->json);
}

static void write_traced(const gflops_record_writer *writer, const gflops_lanes *lanes)
{
    for (int idle = 0; idle <= 1; idle++) {
        gflops_json_begin_object(writer->json, idle ? "idle" : "widths");
        for (int width = 0; width < GFLOPS_WIDTH_COUNT; width++) {
            gflops_lanes part = gflops_lanes_of_width(lanes, width, idle);
            if (part.length > 0)
                gflops_write_lanes(writer, gflops_widths[width].name, part);
        }
        gflops_json_end_object(writer->json);
    }
    gflops_lanes metrics = *lanes;
    for (; metrics.length > 0 && metrics.items->kind < GFLOPS_KIND_FIRST_METRIC; metrics.length--)
        metrics.items++;
    if (metrics.length > 0)
        gflops_write_lanes(writer, GFLOPS_METRICS_KEY, metrics);
}

static void write_tally(const gflops_record_writer *writer, const gflops_tally *tally)
{
    if (writer->report)
        gflops_json_known(writer->json, "flop", tally->known, gflops_tally_flop(tally));
    else if (!tally->known)
        return;
    if (writer->report && gflops_tally_integer_ops(tally) > 0)
        gflops_json_whole(writer->json, "integer_ops", gflops_tally_integer_ops(tally));
    gflops_json_begin_object(writer->json, "ops");
    for (unsigned i = 0; i < tally->length; i++)
        write_count(writer, gflops_counters[tally->items[i].counter].name, tally->items[i].count);
    gflops_json_end_object(writer->json);
    if (!writer->report && tally->bytes > 0)
        write_count(writer, "bytes", tally->bytes);
    if (!writer->report && tally->lanes.length > 0)
        write_traced(writer, &tally->lanes);
}

static size_t most_bytes(const gflops_schema *schema, const void *record)
{
    size_t bytes = MAX_MEMBER_BYTES * schema->count;
    GFLOPS_EACH_FIELD (field, schema) {
        const void *member = gflops_field_in(field, record), *item;
        const gflops_tally *tally = member;
        if (field->type == GFLOPS_FIELD_TEXT)
            bytes += MAX_ESCAPE_BYTES * strlen(*(char *const *)member ?: "");
        if (field->type == GFLOPS_FIELD_TALLY)
            bytes += MAX_MEMBER_BYTES * (tally->length + tally->lanes.length);
        for (size_t i = 0; (item = gflops_field_item(field, record, i)); i++)
            bytes += most_bytes(field->schema, item);
    }
    return bytes;
}

static void write_value(gflops_record_writer *writer, const gflops_field *field, const char *key,
                        const void *record);
static void write_members(gflops_record_writer *writer, const gflops_schema *schema,
                          const void *record, const void *holder);

static void write_object(gflops_record_writer *writer, const gflops_schema *schema, const char *key,
                         const void *record, const void *holder)
{
    if (schema->bare) {
        write_value(writer, schema->fields, key, record);
        return;
    }
    gflops_json_begin_object(writer->json, key);
    write_members(writer, schema, record, holder);
    gflops_json_end_object(writer->json);
}

static void write_list(gflops_record_writer *writer, const gflops_field *field, const void *record)
{
    const void *item;
    gflops_json_begin_array(writer->json, field->key);
    for (size_t i = 0; !ferror(writer->json->file) && (item = gflops_field_item(field, record, i));
         i++) {
        if (field->may_be_cut && !writer->report &&
            (writer->bytes += most_bytes(field->schema, item)) > GFLOPS_WRITE_MAX_BYTES) {
            writer->cut = true;
            break;
        }
        write_object(writer, field->schema, NULL, item, record);
    }
    gflops_json_end_array(writer->json);
}

static void write_value(gflops_record_writer *writer, const gflops_field *field, const char *key,
                        const void *record)
{
    gflops_json *json = writer->json;
    const void *member = gflops_field_in(field, record);
    switch (field->type) {
    case GFLOPS_FIELD_FLAG:
        gflops_json_bool(json, key, *(const bool *)member);
        break;
    case GFLOPS_FIELD_AMOUNT:
        write_amount(writer, field, key, *(const double *)member);
        break;
    case GFLOPS_FIELD_TEXT:
        (writer->report ? gflops_json_string : gflops_write_text)(json, key,
                                                                  *(char *const *)member
                                                                      ?: field->required ? ""
                                                                                         : NULL);
        break;
    case GFLOPS_FIELD_CHARS:
        gflops_json_string(json, key, *(const char *)member || field->required ? member : NULL);
        break;
    case GFLOPS_FIELD_CHOICE:
        gflops_json_string(json, key, gflops_field_choice(field, gflops_field_get(field, record)));
        break;
    case GFLOPS_FIELD_REASONS:
        gflops_json_reasons(json, key, field->next_reason, *(const uint32_t *)member);
        break;
    case GFLOPS_FIELD_PARENT:
        gflops_json_known(json, key, !gflops_field_is_empty(field, record),
                          *(const size_t *)member);
        break;
    case GFLOPS_FIELD_TALLY:
        write_tally(writer, member);
        break;
    case GFLOPS_FIELD_OBJECT:
    case GFLOPS_FIELD_POINTER:
        write_object(writer, field->schema, key, gflops_field_item(field, record, 0), record);
        break;
    case GFLOPS_FIELD_LIST:
    case GFLOPS_FIELD_ARRAY:
        write_list(writer, field, record);
        break;
    default:
        write_count(writer, key, gflops_field_get(field, record));
        break;
    }
}

static void write_field(gflops_record_writer *writer, const gflops_field *field, const void *record,
                        const void *holder)
{
    const void *member = gflops_field_in(field, record);
    bool applies = !field->applies || field->applies(record);
    bool may_lack = field->optional || (field->sparse && !writer->report);
    bool judged = may_lack || field->zero_is_unknown || field->type == GFLOPS_FIELD_POINTER;
    /* Where a field says when it applies, 0 is a value like any other. */
    bool empty = judged && (!field->applies || gflops_field_is_list(field)) &&
                 gflops_field_is_empty(field, record);
    const char *usual = field->usual && !writer->report ? field->usual(holder) : NULL;
    if ((may_lack && (empty || !applies)) ||
        (usual && strcmp(usual, *(char *const *)member ?: "") == 0))
        return;

    if (field->type == GFLOPS_FIELD_GROUP) {
        if (applies)
            write_members(writer, field->schema, member, holder);
    } else if (!applies && gflops_field_is_list(field)) {
        gflops_json_literal(writer->json, field->key, "[]");
    } else if (!applies ||
               (empty && (field->zero_is_unknown || field->type == GFLOPS_FIELD_POINTER))) {
        gflops_json_null(writer->json, field->key);
    } else {
        write_value(writer, field, field->key, record);
    }
}

static void write_members(gflops_record_writer *writer, const gflops_schema *schema,
                          const void *record, const void *holder)
{
    if (schema->incomplete)
        writer->bytes = 0;
    GFLOPS_EACH_FIELD (field, schema)
        if (field->key && !field->former && !(field->unreported && writer->report))
            write_field(writer, field, record, holder);
    if (writer->extend)
        writer->extend(writer, schema, record);
}

void gflops_write_record(gflops_record_writer *writer, const gflops_schema *schema,
                         const void *record)
{
    write_members(writer, schema, record, NULL);
}

void gflops_write_plain(gflops_json *json, const char *key, const gflops_schema *schema,
                        const void *record)
{
    gflops_record_writer writer = {json, .report = true};
    if (key)
        write_object(&writer, schema, key, record, NULL);
    else
        write_members(&writer, schema, record, NULL);
}
