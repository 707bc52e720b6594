/* A comparison as JSON. docs/format.md lists its keys, which programs rely on. */
#include "lib/derive/compare/pairs.h"
#include "lib/derive/notes.h"
#include "lib/model/format/number.h"
#include "lib/model/profile/benchmark.h"
#include "lib/store/json/writer.h"
#include "tools/formats/compare.h"

#define COMPARISON_VERSION 1

static const char *const side_keys[GFLOPS_SIDE_COUNT] = {"old", "new"};

static void write_known(gflops_json *json, const char *key, bool known, gflops_wide value)
{
    if (known)
        gflops_json_whole(json, key, value);
    else
        gflops_json_null(json, key);
}

static void write_difference(gflops_json *json, const char *key, gflops_wide old, gflops_wide new)
{
    char literal[sizeof(gflops_number) + 1];
    snprintf(literal, sizeof literal, "%s%s", new < old ? "-" : "",
             gflops_number_whole(new < old ? old - new : new - old).text);
    gflops_json_literal(json, key, literal);
}

static void write_compared_entry(gflops_json *json, const char *key,
                                 const gflops_compared_entry *side)
{
    const gflops_row *row = &side->row;
    if (!row->entry) {
        gflops_json_null(json, key);
        return;
    }
    const gflops_metrics *metrics = &row->metrics;
    gflops_json_begin_object(json, key);
    gflops_json_whole(json, "runs", side->run_count);
    gflops_json_string(json, "source",
                       metrics->counted ? gflops_sources[metrics->source].key : NULL);
    write_known(json, "calls", !row->function || row->entry->calls > 0, row->entry->calls);
    if (row->function)
        gflops_json_whole(json, "sample_count", side->samples);
    gflops_json_whole(json, "threads", row->entry->threads);
    gflops_json_real(json, "seconds", side->seconds);
    write_known(json, "flop", metrics->counted, metrics->flop);
    gflops_json_real(json, "gflops", metrics->gflops);
    gflops_json_real(json, "peak_gflops", metrics->peak_gflops);
    if (metrics->has_integer_work) {
        gflops_json_whole(json, "integer_ops", metrics->integer_ops);
        gflops_json_real(json, "integer_gops", metrics->integer_gops);
    }
    gflops_json_real(json, "peak_percent", metrics->peak_percent);
    gflops_json_reasons(json, "incomplete", gflops_reason_next, side->incomplete);
    gflops_json_begin_array(json, "caveats");
    unsigned caveats = row->caveats;
    for (const gflops_caveat *caveat; (caveat = gflops_caveat_next(&caveats));)
        gflops_json_string(json, NULL, caveat->key);
    gflops_json_end_array(json);
    if (row->benchmark)
        gflops_json_string(json, "status", gflops_status_names[row->benchmark->status]);
    gflops_json_end_object(json);
}

static void write_counts(gflops_json *json, const gflops_change *change)
{
    if (change->counted)
        write_difference(json, "flop_change", change->sides[GFLOPS_OLD].row.metrics.flop,
                         change->sides[GFLOPS_NEW].row.metrics.flop);
    else
        gflops_json_null(json, "flop_change");
    gflops_json_real(json, "flop_change_percent", change->flop_percent);
    gflops_json_bool(json, "exact", gflops_change_is_exact(change));

    gflops_counter_change mix[GFLOPS_COUNTER_COUNT];
    size_t count = gflops_change_mix(change, mix);
    gflops_json_begin_object(json, "ops");
    for (size_t i = 0; i < count; i++) {
        gflops_json_begin_object(json, gflops_counters[mix[i].counter].name);
        for (int side = 0; side < GFLOPS_SIDE_COUNT; side++)
            gflops_json_whole(json, side_keys[side], mix[i].counts[side]);
        gflops_json_end_object(json);
    }
    gflops_json_end_object(json);
}

static void write_why(gflops_json *json, const gflops_change *change)
{
    gflops_why why[GFLOPS_WHY_COUNT];
    size_t count = gflops_compare_why(change, why);
    gflops_json_begin_object(json, "why");
    for (size_t i = 0; i < count; i++)
        gflops_json_string(json, why[i].key, why[i].text);
    gflops_json_end_object(json);
}

static void write_findings(gflops_json *json, const gflops_gates *gates,
                           const gflops_change *change)
{
    gflops_json_begin_object(json, "gates");
    for (int gate = 0; gate < GFLOPS_GATE_COUNT; gate++) {
        gflops_gate_outcome outcome = gflops_gates_judge(gates, gate, change).outcome;
        if (outcome != GFLOPS_OUTCOME_NONE)
            gflops_json_string(json, gflops_gate_kinds[gate].name, gflops_outcome_keys[outcome]);
    }
    gflops_json_end_object(json);
}

/* Goes no deeper than GFLOPS_PROFILE_MAX_DEPTH. */
static void write_path(gflops_json *json, const gflops_changes *list, const gflops_change *change)
{
    if (change->parent != GFLOPS_NO_PARENT)
        write_path(json, list, &list->items[change->parent]);
    gflops_json_string(json, NULL, change->name);
}

static void write_change(gflops_json *json, const gflops_gates *gates, const gflops_changes *list,
                         const gflops_change *change, const char *total_key)
{
    gflops_json_begin_object(json, total_key);
    gflops_json_string(json, "name", change->name);
    if (!gflops_json_holds(change->name))
        gflops_json_hex(json, "name_hex", change->name);
    if (change->module) {
        gflops_json_string(json, "short_name", change->short_name);
        gflops_json_string(json, "module", change->module);
    }
    gflops_json_begin_array(json, "path");
    if (!total_key)
        write_path(json, list, change);
    gflops_json_end_array(json);
    write_known(json, "parent", change->parent != GFLOPS_NO_PARENT, change->parent);
    gflops_json_whole(json, "occurrence", change->occurrence);
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++)
        write_compared_entry(json, side_keys[side], &change->sides[side]);
    write_counts(json, change);
    gflops_json_string(json, "verdict", gflops_verdicts[change->verdict].key);
    gflops_json_real(json, "time_change_percent", change->time_percent);
    gflops_json_real(json, "time_change_low_percent", change->low_percent);
    gflops_json_real(json, "time_change_high_percent", change->high_percent);
    gflops_json_real(json, "noise_percent", change->noise_percent);
    gflops_json_string(json, "test", change->test);
    gflops_json_real(json, "p_value", change->p_value);
    write_why(json, change);
    write_findings(json, gates, change);
    gflops_json_end_object(json);
}

static void write_list(gflops_json *json, const gflops_comparison *comparison,
                       const gflops_gates *gates, int index)
{
    const gflops_changes *list = &comparison->lists[index];
    const char *key = gflops_entry_kinds[index].key;
    if (index == GFLOPS_LIST_TOTAL) {
        write_change(json, gates, list, list->items, key);
        return;
    }
    gflops_json_begin_array(json, key);
    for (size_t i = 0; i < list->count && !ferror(json->file); i++)
        write_change(json, gates, list, &list->items[i], NULL);
    gflops_json_end_array(json);
}

static void write_gates(gflops_json *json, const gflops_gates *gates)
{
    gflops_json_begin_object(json, "gates");
    for (int index = 0; index < GFLOPS_GATE_COUNT; index++) {
        const struct gflops_gate *gate = &gates->items[index];
        if (!gate->set)
            continue;
        gflops_json_begin_object(json, gflops_gate_kinds[index].name);
        gflops_json_real(json, "limit_percent", gflops_limit_percent(gate->limit));
        gflops_json_bool(json, "passed", gate->passed);
        for (int outcome = GFLOPS_OUTCOME_WITHIN; outcome < GFLOPS_OUTCOME_COUNT; outcome++)
            gflops_json_whole(json, gflops_outcome_keys[outcome], gate->counts[outcome]);
        gflops_json_end_object(json);
    }
    gflops_json_end_object(json);
}

static void write_side(gflops_json *json, const gflops_comparison *comparison, int side)
{
    const gflops_runs *runs = &comparison->sides[side];
    gflops_json_begin_object(json, side_keys[side]);
    gflops_json_string(json, "name", runs->label);
    gflops_json_begin_array(json, "files");
    for (size_t i = 0; !comparison->pairs && i < runs->count; i++)
        gflops_json_string(json, NULL, runs->items[i].label);
    gflops_json_end_array(json);
    gflops_json_end_object(json);
}

static void write_notes(gflops_json *json, const char *key, const gflops_comparison *comparison,
                        bool warnings)
{
    gflops_json_begin_array(json, key);
    for (size_t i = 0; i < comparison->note_count; i++)
        if (comparison->notes[i].warning == warnings)
            gflops_json_string(json, NULL, comparison->notes[i].text);
    gflops_json_end_array(json);
}

int gflops_compare_json(const gflops_comparison *comparison, const gflops_gates *gates, FILE *file)
{
    gflops_json json = {.file = file};
    gflops_json_begin_object(&json, NULL);
    gflops_json_string(&json, "format", "gflops-comparison");
    gflops_json_whole(&json, "version", COMPARISON_VERSION);
    gflops_json_bool(&json, "passed", gates->passed);
    write_gates(&json, gates);
    write_notes(&json, "warnings", comparison, true);
    write_notes(&json, "notes", comparison, false);
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++)
        write_side(&json, comparison, side);
    write_known(&json, "rounds", comparison->pairs,
                comparison->pairs ? comparison->pairs->rounds : 0);
    gflops_json_whole(&json, "in_both", comparison->in_both);
    for (int list = 0; list < GFLOPS_LIST_COUNT; list++)
        write_list(&json, comparison, gates, list);
    gflops_json_end_object(&json);
    return json.status;
}
