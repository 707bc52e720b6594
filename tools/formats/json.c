/* The report as JSON. docs/format.md lists its keys, which programs rely on. */
#include "tools/formats/json.h"

#include "lib/derive/notes.h"
#include "lib/derive/roofs.h"
#include "lib/derive/script_view.h"
#include "lib/derive/whole_program_view.h"
#include "lib/model/profile/benchmark.h"
#include "lib/model/profile/hotspots.h"
#include "lib/store/format.h"
#include "lib/text/hardware_table.h"
#include "tools/formats/sections/ranks.h"
#include "tools/formats/sections/traffic.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#define REPORT_VERSION 1

/* Nothing where the tracer did not count, or the file does not give its widths. */
static void write_widths(const gflops_record_writer *writer, const gflops_tally *traced)
{
    gflops_json *json = writer->json;
    gflops_width_flop flop;
    if (!gflops_tally_split_widths(traced, &flop))
        return;
    gflops_json_whole(json, "issued_flop", flop.all_active + flop.all_idle);
    gflops_json_begin_object(json, "widths");
    for (int width = 0; width < GFLOPS_WIDTH_COUNT; width++) {
        gflops_lanes active = gflops_lanes_of_width(&traced->lanes, width, false);
        gflops_lanes idle = gflops_lanes_of_width(&traced->lanes, width, true);
        if (active.length == 0 && idle.length == 0)
            continue;
        gflops_json_begin_object(json, gflops_widths[width].name);
        gflops_json_whole(json, "flop", flop.active[width]);
        gflops_json_whole(json, "issued_flop", flop.active[width] + flop.idle[width]);
        gflops_write_lanes(writer, "ops", active);
        gflops_write_lanes(writer, "idle_ops", idle);
        gflops_json_end_object(json);
    }
    gflops_json_end_object(json);
}

static void write_units(gflops_json *json, const char *key, unsigned units)
{
    gflops_json_begin_array(json, key);
    for (gflops_unit unit = 0; unit < GFLOPS_UNIT_COUNT; unit++)
        if (units & (1U << unit))
            gflops_json_string(json, NULL, gflops_unit_name(unit));
    gflops_json_end_array(json);
}

static void write_doubts(gflops_json *json, const gflops_row *row)
{
    gflops_json_reasons(json, "incomplete", gflops_reason_next, row->entry->incomplete);

    gflops_json_begin_array(json, "caveats");
    unsigned caveats = row->caveats;
    for (const gflops_caveat *caveat; (caveat = gflops_caveat_next(&caveats));)
        gflops_json_string(json, NULL, caveat->key);
    gflops_json_end_array(json);

    write_units(json, "with_peak", row->metrics.with_peak);
    write_units(json, "peak_units", row->metrics.peak_units);
    write_units(json, "without_peak", row->metrics.without_peak);
}

static void write_traffic(gflops_json *json, const gflops_machine *machine, const gflops_row *row)
{
    const gflops_metrics *metrics = &row->metrics;
    gflops_json_known(json, "bytes", metrics->bytes > 0, metrics->bytes);
    gflops_json_string(json, "bytes_source", gflops_metrics_bytes_origin(metrics));
    gflops_json_real(json, "gbytes_per_second", metrics->gbytes_per_second);
    gflops_json_real(json, "flop_per_byte", metrics->flop_per_byte);
    gflops_json_known(json, "flop_without_bytes", metrics->counted, row->flop_without_bytes);

    gflops_json_begin_object(json, "attainable_gflops");
    for (int level = 0; level < GFLOPS_LEVEL_COUNT; level++) {
        double gflops = gflops_roofs_attainable(metrics, machine, level);
        if (!isnan(gflops))
            gflops_json_real(json, gflops_level_name(level), gflops);
    }
    gflops_json_end_object(json);
}

static void write_figures(const gflops_record_writer *writer, const gflops_profile *profile,
                          const gflops_row *row)
{
    gflops_json *json = writer->json;
    const gflops_entry *entry = row->entry;
    const gflops_metrics *metrics = &row->metrics;
    gflops_json_string(json, "source",
                       metrics->counted ? gflops_sources[metrics->source].key : NULL);
    gflops_json_known(json, "calls", !row->function || entry->calls > 0, entry->calls);
    gflops_write_plain(json, NULL, gflops_sources[metrics->source].schema,
                       &entry->sources[metrics->source]);
    /* A tally has this key only where there are any, and an entry always. */
    if (metrics->integer_ops == 0)
        gflops_json_known(json, "integer_ops", metrics->counted, 0);
    write_widths(writer, &entry->sources[GFLOPS_SOURCE_TRACE]);
    gflops_json_known(json, "self_flop", row->self_known, row->self_flop);
    gflops_json_real(json, "gflops", metrics->gflops);
    gflops_json_real(json, "integer_gops", metrics->integer_gops);
    gflops_json_real(json, "peak_gflops", metrics->peak_gflops);
    gflops_json_real(json, "peak_integer_gops", metrics->peak_integer_gops);
    gflops_json_real(json, "peak_flop_per_cycle", metrics->peak_flop_per_cycle);
    gflops_json_real(json, "clock_ghz", metrics->clock_ghz);
    gflops_json_known(json, "peak_threads", metrics->with_peak, metrics->peak_threads);
    gflops_json_real(json, "peak_percent", metrics->peak_percent);
    write_traffic(json, &profile->machine, row);
    gflops_report_write_estimate(json, &profile->machine, row);
    if (!profile->whole.has_script_functions)
        gflops_report_write_limit(json, profile, row);
    write_doubts(json, row);
    gflops_report_write_ranks(json, row);
}

static void write_percents(gflops_json *json, const gflops_view *view, const gflops_cost *cost)
{
    gflops_json_real(json, "flop_percent", gflops_view_flop_percent(view, cost));
    gflops_json_real(json, "time_percent", gflops_view_time_percent(view, cost));
}

static void write_cost(const gflops_record_writer *writer, const gflops_view *view,
                       const gflops_cost *cost, uint32_t incomplete)
{
    gflops_json *json = writer->json;
    gflops_entry entry;
    gflops_row row = gflops_view_cost_row(view, cost, incomplete, &entry);
    write_widths(writer, &cost->tally);
    write_percents(json, view, cost);
    gflops_json_known(json, "bytes", row.metrics.bytes > 0, row.metrics.bytes);
    gflops_json_real(json, "flop_per_byte", row.metrics.flop_per_byte);
    if (cost->threads > 0) {
        gflops_json_real(json, "seconds", entry.seconds);
        gflops_json_real(json, "gflops", row.metrics.gflops);
    }
    gflops_json_real(json, "gflops_per_thread", row.metrics.gflops / (cost->threads ?: 1));
    if (row.metrics.integer_ops > 0)
        gflops_json_real(json, "integer_gops_per_thread",
                         row.metrics.integer_gops / (cost->threads ?: 1));
    gflops_json_real(json, "peak_percent", row.metrics.peak_percent);
    gflops_report_write_estimate(json, &view->profile->machine, &row);
    write_doubts(json, &row);
}

static void write_hardware(gflops_json *json, const gflops_entry *entry)
{
    gflops_hardware_metrics metrics = gflops_hardware_derive(entry);
    gflops_json_null(json, "ops");
    gflops_json_real(json, "difference", metrics.difference);
    gflops_json_real(json, "difference_percent", metrics.difference_percent);
    gflops_json_real(json, "instructions_per_cycle", metrics.instructions_per_cycle);
    gflops_json_real(json, "flop_per_cycle", metrics.flop_per_cycle);
}

/* What the records inside an entry are derived with. */
typedef struct entry_context {
    const gflops_view *view;
    const gflops_entry *entry;
} entry_context;

static void add_derived(const gflops_record_writer *writer, const gflops_schema *schema,
                        const void *record)
{
    const entry_context *context = writer->context;
    if (schema == &gflops_share_schema) {
        const gflops_share *share = record;
        if (context->entry->ranks)
            gflops_json_whole(writer->json, "rank", share->rank);
        gflops_json_real(writer->json, "gflops",
                         gflops_tally_gflops(&share->tally, share->seconds));
    } else if (schema == &gflops_hotspot_schema) {
        write_widths(writer, &((const gflops_hotspot *)record)->tally);
    } else if (schema == &gflops_hardware_schema) {
        write_hardware(writer->json, context->entry);
    } else if (schema == &gflops_cost_schema) {
        write_cost(writer, context->view, record, context->entry->incomplete);
    } else if (schema == &gflops_execution_schema && context->view->profile->job) {
        gflops_json_whole(writer->json, "rank", ((const gflops_execution *)record)->rank);
    } else if (schema == &gflops_function_schema) {
        gflops_cost cost = gflops_function_cost(record);
        write_percents(writer->json, context->view, &cost);
        if (!context->view->without_parts && !context->view->profile->whole.has_script_functions)
            gflops_report_write_loop(writer->json, context->view->profile, record, NULL);
    } else if (schema == &gflops_loop_schema) {
        /* A function begins with its entry. */
        gflops_report_write_loop(writer->json, context->view->profile,
                                 (const gflops_function *)context->entry, record);
    }
}

static void write_inclusive(gflops_json *json, const gflops_view *view, const gflops_row *row)
{
    const gflops_inclusive *inclusive = gflops_view_inclusive(view, row);
    const gflops_stack_sum *sum = &inclusive->sum;
    if (view->profile->whole.stack_count == 0) {
        gflops_json_null(json, "inclusive");
        return;
    }
    gflops_json_begin_object(json, "inclusive");
    gflops_json_known(json, "flop", view->total.entry->sources[GFLOPS_SOURCE_TRACE].known,
                      sum->flop);
    if (sum->integer_ops > 0)
        gflops_json_whole(json, "integer_ops", sum->integer_ops);
    gflops_json_bool(json, "flop_estimated", inclusive->estimated);
    gflops_json_real(json, "seconds", sum->seconds);
    gflops_json_bool(json, "seconds_estimated", inclusive->time_estimated);
    gflops_json_real(json, "thread_seconds", sum->samples > 0 ? sum->thread_seconds : NAN);
    gflops_json_real(json, "gflops", gflops_view_inclusive_gflops(view, row));
    gflops_json_end_object(json);
}

/* The record begins with the row's entry. */
static void write_row(gflops_json *json, const gflops_view *view, const gflops_row *row,
                      const gflops_schema *schema)
{
    gflops_record_writer writer = {json, true, add_derived,
                                   .context = &(entry_context){view, row->entry}};
    write_figures(&writer, view->profile, row);
    if (row->function) {
        gflops_json_string(json, "short_name", row->short_name);
        write_inclusive(json, view, row);
    }
    if (row->function && view->without_parts) {
        gflops_function bare = *row->function;
        bare.loop_count = bare.line_count = bare.instruction_count = 0;
        gflops_write_record(&writer, schema, &bare);
    } else {
        gflops_write_record(&writer, schema, row->entry);
    }
}

static void write_name(gflops_json *json, const char *name)
{
    gflops_json_string(json, "name", name);
    if (!gflops_json_holds(name))
        gflops_json_hex(json, "name_hex", name);
}

/* Any row but a region's. Only the total has a key. */
static void write_entry(gflops_json *json, const char *key, const gflops_view *view,
                        const gflops_row *row, const gflops_schema *schema)
{
    gflops_json_begin_object(json, key);
    write_name(json, key ?: row->entry->name);
    gflops_json_begin_array(json, "path");
    if (!key)
        gflops_json_string(json, NULL, row->entry->name);
    gflops_json_end_array(json);
    write_row(json, view, row, schema);
    gflops_json_end_object(json);
}

/* A region on the way to the current one. Its name is encoded once for all the paths it is in. */
typedef struct path_step {
    char *literal;
    size_t index;
} path_step;

static void write_region(gflops_json *json, const gflops_view *view, const gflops_row *row,
                         const path_step *steps)
{
    gflops_json_begin_object(json, NULL);
    write_name(json, row->entry->name);
    gflops_json_begin_array(json, "path");
    for (unsigned level = 1; level <= row->depth; level++)
        gflops_json_literal(json, NULL, steps[level].literal);
    gflops_json_end_array(json);
    gflops_json_known(json, "parent", row->depth > 1, steps[row->depth - 1].index);
    write_row(json, view, row, &gflops_region_schema);
    gflops_json_end_object(json);
}

static void write_regions(gflops_json *json, const gflops_view *view)
{
    path_step *steps = calloc(GFLOPS_PROFILE_MAX_DEPTH + 1, sizeof *steps);
    if (!steps) {
        json->status = -ENOMEM;
        return;
    }
    gflops_json_begin_array(json, "regions");
    for (size_t i = 0; i < view->region_count && json->status == 0 && !ferror(json->file); i++) {
        const gflops_row *row = view->regions[i];
        path_step *step = &steps[row->depth];
        free(step->literal);
        *step = (path_step){gflops_json_encode_string(row->entry->name), i};
        if (step->literal)
            write_region(json, view, row, steps);
        else
            json->status = -ENOMEM;
    }
    gflops_json_end_array(json);
    for (size_t level = 0; level <= GFLOPS_PROFILE_MAX_DEPTH; level++)
        free(steps[level].literal);
    free(steps);
}

static void write_modules(gflops_json *json, const gflops_view *view)
{
    gflops_json_begin_array(json, "modules");
    for (size_t i = 0; i < view->module_count; i++) {
        const gflops_module_sum *module = &view->modules[i];
        gflops_json_begin_object(json, NULL);
        write_name(json, gflops_function_module_name(module->first));
        gflops_json_string(json, "module", module->first->module);
        gflops_json_whole(json, "function_count", module->function_count);
        gflops_write_plain(json, NULL, &gflops_cost_schema, &module->cost);
        write_cost(&(gflops_record_writer){json, .report = true}, view, &module->cost,
                   module->incomplete);
        gflops_json_end_object(json);
    }
    gflops_json_end_array(json);
}

static void write_callers(gflops_json *json, const gflops_view *view)
{
    gflops_json_begin_array(json, "callers");
    for (size_t i = 0; i < view->caller_count; i++) {
        const gflops_function *function = view->callers[i]->function;
        gflops_json_begin_object(json, NULL);
        write_name(json, function->entry.name);
        gflops_json_string(json, "module", function->module);
        gflops_json_whole(json, "offset", function->offset);
        write_inclusive(json, view, view->callers[i]);
        gflops_json_end_object(json);
    }
    gflops_json_end_array(json);
}

static void write_timeline(gflops_json *json, const gflops_timeline *timeline)
{
    gflops_json_begin_array(json, "timeline");
    for (size_t i = 0; i < timeline->step_count; i++) {
        const gflops_interval *step = &timeline->steps[i];
        double start = i > 0 ? step[-1].end : 0;
        gflops_json_begin_object(json, NULL);
        gflops_json_real(json, "start", start);
        gflops_write_plain(json, NULL, &gflops_step_schema, step);
        gflops_json_real(json, "gflops", gflops_tally_gflops(&step->tally, step->end - start));
        if (gflops_tally_integer_ops(&step->tally) > 0)
            gflops_json_real(json, "integer_gops",
                             gflops_tally_integer_gops(&step->tally, step->end - start));
        gflops_json_end_object(json);
    }
    gflops_json_end_array(json);
}

static void write_script(gflops_json *json, const gflops_script_view *script)
{
    const gflops_view *view = &script->view;
    gflops_json_begin_object(json, "script");
    gflops_json_bool(json, "exact", script->sum.estimated_flop == 0);
    gflops_write_plain(json, NULL, &gflops_cost_schema, &script->sum);
    gflops_json_end_object(json);
    gflops_json_begin_array(json, "script_functions");
    for (size_t i = 0; i < view->function_count && !ferror(json->file); i++)
        write_entry(json, NULL, view, view->functions[i], &gflops_function_schema);
    gflops_json_end_array(json);
}

static void write_whole(gflops_json *json, const gflops_view *view)
{
    gflops_json_begin_array(json, "functions");
    for (size_t i = 0; i < view->function_count && !ferror(json->file); i++)
        write_entry(json, NULL, view, view->functions[i], &gflops_function_schema);
    gflops_json_end_array(json);

    const gflops_whole *whole = &view->profile->whole;
    if (!gflops_whole_exists(whole))
        return;
    gflops_json_begin_object(json, "run");
    gflops_write_plain(json, NULL, &gflops_run_schema, whole);
    gflops_json_whole(json, "sample_count", view->samples);
    gflops_json_end_object(json);
    write_callers(json, view);
    write_modules(json, view);
    gflops_json_begin_array(json, "per_process");
    for (size_t i = 0; i < whole->execution_count; i++)
        write_entry(json, NULL, view, &view->execution_rows[i], &gflops_execution_schema);
    gflops_json_end_array(json);
    write_timeline(json, &whole->timeline);
}

static void write_notes(gflops_json *json, const char *key, const gflops_view *view, bool warnings)
{
    gflops_json_begin_array(json, key);
    for (size_t i = 0; i < view->note_count; i++)
        if (view->notes[i].warning == warnings)
            gflops_json_string(json, NULL, view->notes[i].text);
    gflops_json_end_array(json);
}

int gflops_report_json(const gflops_report *report, FILE *file)
{
    const gflops_view *view = report->view;
    const gflops_profile *profile = view->profile;
    gflops_json json = {.file = file};
    gflops_json_begin_object(&json, NULL);
    gflops_json_string(&json, "format", GFLOPS_REPORT_FORMAT);
    gflops_json_whole(&json, "version", REPORT_VERSION);
    gflops_json_string(&json, "program", profile->program);
    gflops_json_known(&json, "started", profile->started > 0, (uint64_t)profile->started);
    gflops_json_whole(&json, "processes", profile->process_count ? profile->process_count : 1);
    if (profile->snapshot.taken)
        gflops_write_plain(&json, "snapshot", &gflops_stamp_schema, &profile->snapshot);
    if (profile->focus)
        gflops_json_string(&json, "focus", profile->focus);
    gflops_json_bool(&json, "complete", view->complete);
    write_notes(&json, "warnings", view, true);
    write_notes(&json, "notes", view, false);
    gflops_write_plain(&json, "machine", &gflops_machine_schema, &profile->machine);
    gflops_report_write_job(&json, view);

    gflops_report_write_advice(&json, view);
    write_entry(&json, "total", view, &view->total, &gflops_total_schema);
    write_regions(&json, view);
    if (view->script && !view->without_parts)
        write_script(&json, view->script);
    write_whole(&json, view);
    gflops_json_begin_array(&json, "benchmarks");
    for (size_t i = 0; i < view->benchmark_count; i++)
        write_entry(&json, NULL, view, view->benchmarks[i], &gflops_benchmark_schema);
    gflops_json_end_array(&json);
    gflops_json_end_object(&json);
    return json.status;
}
