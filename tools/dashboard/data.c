#include "tools/dashboard/data.h"

#include "lib/derive/explain/explain.h"
#include "lib/derive/notes.h"
#include "lib/derive/whole_program_view.h"
#include "lib/model/counts/incomplete.h"
#include "lib/store/json/writer.h"
#include "tools/dashboard/answer.h"
#include "tools/dashboard/flames.h"
#include "tools/dashboard/heat.h"
#include "tools/dashboard/python.h"
#include "tools/dashboard/rooflines.h"
#include "tools/dashboard/thinning.h"
#include "tools/formats/compare.h"
#include "tools/formats/sections/loops.h"
#include "tools/formats/sections/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const struct figure {
    const char *name;
    unsigned bit;
} figures[] = {
    {"time", GFLOPS_FIGURE_TIME},           {"flop", GFLOPS_FIGURE_FLOP},
    {"rate", GFLOPS_FIGURE_RATE},           {"percent", GFLOPS_FIGURE_PERCENT},
    {"peak", GFLOPS_FIGURE_PEAK},           {"bandwidth", GFLOPS_FIGURE_BANDWIDTH},
    {"intensity", GFLOPS_FIGURE_INTENSITY}, {"integers", GFLOPS_FIGURE_INTEGER_OPS},
    {"gops", GFLOPS_FIGURE_INTEGER_RATE},
};
#define FIGURE_COUNT (sizeof figures / sizeof *figures)

static bool is_full(FILE *stream)
{
    return ftello(stream) > (off_t)GFLOPS_DASHBOARD_MAX_MIB << 20;
}

/* JSON has '<' only inside strings, where the escape means the same. Without any, no name can end
 * the script element or open a comment. */
static ssize_t write_escaped(void *stream, const char *text, size_t size)
{
    const char *end = text + size;
    for (const char *bracket; (bracket = memchr(text, '<', end - text)); text = bracket + 1) {
        fwrite(text, 1, bracket - text, stream);
        fputs("\\u003c", stream);
    }
    fwrite(text, 1, end - text, stream);
    return ferror(stream) || is_full(stream) ? 0 : (ssize_t)size;
}

/* The writer's file is NULL when out of memory. */
static gflops_json begin_element(gflops_dashboard_data *data, const char *kind)
{
    fprintf(data->stream, "<script type=\"application/json\" data-kind=\"%s\">\n", kind);
    cookie_io_functions_t escaping = {.write = write_escaped};
    gflops_json json = {.file = fopencookie(data->stream, "w", escaping)};
    if (json.file)
        gflops_json_begin_object(&json, NULL);
    return json;
}

static int end_element(gflops_dashboard_data *data, gflops_json *json)
{
    gflops_json_end_object(json);
    fclose(json->file);
    fputs("</script>\n", data->stream);
    if (fflush(data->stream) != 0 || ferror(data->stream))
        return -ENOMEM;
    return is_full(data->stream) ? -EFBIG : json->status;
}

static void write_doubt(gflops_json *json, const gflops_caveat *doubt)
{
    gflops_json_begin_object(json, doubt->key);
    gflops_json_string(json, "mark", doubt->mark);
    gflops_json_bool(json, "warning", doubt->warning);
    gflops_json_string(json, "title", doubt->title);
    gflops_json_string(json, "sentence", doubt->sentence);
    gflops_json_begin_array(json, "figures");
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        if (doubt->figures & figures[i].bit)
            gflops_json_string(json, NULL, figures[i].name);
    gflops_json_end_array(json);
    gflops_json_end_object(json);
}

/* A reason in the form of a caveat, at the figures that the report marks for it. */
static gflops_caveat doubt_of(const gflops_reason *reason)
{
    gflops_caveat doubt = {
        .key = reason->key,
        .mark = GFLOPS_INCOMPLETE_MARK,
        .warning = true,
        .title = "Incomplete count",
        .sentence = reason->sentence,
    };
    const gflops_entry entry = {.incomplete = reason->bit};
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        if (gflops_marks_of(&(gflops_row){.entry = &entry}, figures[i].bit).text[0])
            doubt.figures |= figures[i].bit;
    return doubt;
}

static void write_doubts(gflops_json *json)
{
    gflops_json_begin_object(json, "reasons");
    uint32_t reasons = UINT32_MAX;
    for (const gflops_reason *reason; (reason = gflops_reason_next(&reasons));) {
        gflops_caveat doubt = doubt_of(reason);
        write_doubt(json, &doubt);
    }
    gflops_json_end_object(json);

    gflops_json_begin_object(json, "caveats");
    unsigned caveats = ~0U;
    for (const gflops_caveat *caveat; (caveat = gflops_caveat_next(&caveats));)
        write_doubt(json, caveat);
    gflops_json_end_object(json);
}

static void write_hardware_doubts(gflops_json *json)
{
    gflops_json_begin_object(json, "hardware_caveats");
    unsigned doubts = ~0U;
    for (const gflops_reason *doubt; (doubt = gflops_hardware_doubt_next(&doubts));)
        gflops_json_string(json, doubt->key, doubt->sentence);
    gflops_json_end_object(json);
}

static void write_counters(gflops_json *json)
{
    gflops_json_begin_array(json, "precisions");
    for (int precision = 0; precision < GFLOPS_PRECISION_COUNT; precision++)
        gflops_json_string(json, NULL, gflops_precisions[precision].name);
    gflops_json_end_array(json);

    gflops_json_begin_object(json, "widths");
    for (int width = 0; width < GFLOPS_WIDTH_COUNT; width++)
        gflops_json_string(json, gflops_widths[width].name, gflops_widths[width].title);
    gflops_json_end_object(json);

    gflops_json_begin_object(json, "counters");
    for (int i = 0; i < GFLOPS_COUNTER_COUNT; i++) {
        const gflops_counter_row *counter = &gflops_counters[i];
        gflops_json_begin_object(json, counter->name);
        gflops_json_string(json, "operation", gflops_operations[counter->operation].name);
        gflops_json_string(json, "precision", gflops_precisions[counter->precision].name);
        gflops_json_whole(json, "flop", counter->flop);
        gflops_json_end_object(json);
    }
    gflops_json_end_object(json);
}

static void write_factors(gflops_json *json)
{
    gflops_json_begin_object(json, "factors");
    for (int factor = 0; factor < GFLOPS_FACTOR_COUNT; factor++)
        gflops_json_string(json, gflops_factors[factor].key, gflops_factors[factor].title);
    gflops_json_end_object(json);
}

int gflops_dashboard_data_begin(gflops_dashboard_data *data, const char *title,
                                gflops_page_source source)
{
    *data = (gflops_dashboard_data){.source = source};
    data->stream = open_memstream(&data->text, &data->length);
    if (!data->stream)
        return -ENOMEM;
    gflops_json json = begin_element(data, "legend");
    if (!json.file)
        return -ENOMEM;
    gflops_json_string(&json, "generator", "gflops " GFLOPS_VERSION_TEXT);
    gflops_json_string(&json, "title", title);
    gflops_json_bool(&json, "without_source", source.left_out);
    write_counters(&json);
    write_doubts(&json);
    write_factors(&json);
    write_hardware_doubts(&json);
    return end_element(data, &json);
}

static void write_series(gflops_dashboard_data *data, gflops_json *json, const char *name,
                         gflops_key key)
{
    size_t number = gflops_lookup_add(&data->series, key, data->series.count);
    if (number == GFLOPS_NOT_FOUND)
        json->status = -ENOMEM;
    gflops_json_whole(json, name, number);
}

static void write_unmarked(gflops_json *json, const gflops_row *row)
{
    unsigned caveats = row->caveats & row->unmarked;
    gflops_json_begin_array(json, "unmarked");
    for (const gflops_caveat *caveat; (caveat = gflops_caveat_next(&caveats));)
        gflops_json_string(json, NULL, caveat->key);
    gflops_json_end_array(json);
}

static void write_place(gflops_json *json, const gflops_view *view, const gflops_row *row)
{
    gflops_explanation explanation = gflops_explain(view->profile, row);
    char *place = gflops_source_location_text(&explanation.place);
    if (place)
        gflops_json_string(json, "where", place);
    free(place);
}

static void write_function(gflops_dashboard_data *data, gflops_json *json, const gflops_view *view,
                           const gflops_row *row)
{
    gflops_source_location source = gflops_source_location_of(row->function);
    gflops_json_string(json, "file", source.file);
    gflops_json_whole(json, "line", source.line);
    gflops_json_string(json, "limit", gflops_report_function_limit(view, row).text);
    gflops_time_part part = gflops_view_runtime_of(view, row);
    if (part != GFLOPS_TIME_running)
        gflops_json_string(json, "runtime", part == GFLOPS_TIME_mpi ? "MPI" : "OpenMP");
    if (gflops_dashboard_lists(view, row))
        gflops_dashboard_write_inside(json, view, row, &data->source);
}

/* The rows that are shown come list by list. */
static void write_rows(gflops_dashboard_data *data, gflops_json *json, const gflops_view *view)
{
    const size_t shown[GFLOPS_LIST_COUNT] = {1, view->region_count, view->benchmark_count,
                                             view->function_count};
    gflops_json_begin_array(json, "rows");
    for (size_t list = 0, index = 0, count; list < GFLOPS_LIST_COUNT && json->status == 0; list++) {
        const gflops_row *rows = gflops_entry_kinds[list].rows(view, &count);
        gflops_identity *identities = gflops_pairing_identify(view, (int)list);
        if (!identities)
            json->status = -ENOMEM;
        for (size_t end = index + shown[list]; identities && index < end; index++) {
            const gflops_row *row = gflops_view_shown(view, index);
            gflops_json_begin_object(json, NULL);
            write_series(data, json, "series", identities[row - rows].key);
            gflops_json_real(json, "imbalance", gflops_balance_derive(row->entry).most_over_mean);
            write_unmarked(json, row);
            write_place(json, view, row);
            gflops_dashboard_write_dot(json, view, index);
            if (row->function)
                write_function(data, json, view, row);
            gflops_json_end_object(json);
        }
        free(identities);
    }
    gflops_json_end_array(json);
}

static int write_run(gflops_dashboard_data *data, const char *label, gflops_view *view)
{
    gflops_json json = begin_element(data, "run");
    if (!json.file)
        return -ENOMEM;
    gflops_json_string(&json, "file", label);
    gflops_json_string(&json, "renamed", view->renamed);
    gflops_json_whole(&json, "function_count", view->busy_function_count);
    gflops_dashboard_write_answer(&json, view);
    gflops_dashboard_write_rooflines(&json, view);
    write_rows(data, &json, view);
    gflops_dashboard_write_python(&json, view, &data->source);
    gflops_dashboard_write_flames(&json, view);
    gflops_dashboard_write_heat(&json, view);
    gflops_json_literal(&json, "report", "");
    if (gflops_report_json(&(gflops_report){.view = view}, json.file) != 0)
        json.status = -ENOMEM;
    return end_element(data, &json);
}

int gflops_dashboard_data_add(gflops_dashboard_data *data, gflops_compared_run *const *runs,
                              size_t count, const gflops_compared_run **failed)
{
    int status = 0;
    for (size_t i = 0; status == 0 && i < count; i++) {
        *failed = runs[i];
        if (!gflops_dashboard_choose_functions(&data->functions, &runs[i]->view))
            status = -ENOMEM;
    }
    for (size_t i = 0; status == 0 && i < count; i++) {
        *failed = runs[i];
        gflops_dashboard_thin_job(&runs[i]->profile);
        gflops_view thin;
        status = gflops_dashboard_thin_view(&thin, &runs[i]->view, &data->functions)
                     ? write_run(data, runs[i]->label, &thin)
                     : -ENOMEM;
        free(thin.functions);
    }
    return status;
}

int gflops_dashboard_data_compare(gflops_dashboard_data *data, const gflops_comparison *comparison)
{
    gflops_json json = begin_element(data, "comparison");
    if (!json.file)
        return -ENOMEM;
    gflops_json_begin_array(&json, "series");
    for (int list = 0; list < GFLOPS_LIST_COUNT; list++)
        for (size_t i = 0; i < comparison->lists[list].count; i++)
            write_series(data, &json, NULL, comparison->lists[list].items[i].key);
    gflops_json_end_array(&json);
    gflops_json_begin_object(&json, "noise");
    gflops_json_real(&json, "least_samples", GFLOPS_SAMPLES_FOR_TRUST);
    gflops_json_real(&json, "standard_errors", GFLOPS_SAMPLING_ERRORS);
    gflops_json_real(&json, "drift", GFLOPS_CLOCK_DRIFT);
    gflops_json_end_object(&json);
    gflops_gates gates = {0};
    gflops_gates_apply(&gates, comparison);
    gflops_json_literal(&json, "comparison", "");
    if (gflops_compare_json(comparison, &gates, json.file) != 0)
        json.status = -ENOMEM;
    return end_element(data, &json);
}

void gflops_dashboard_data_free(gflops_dashboard_data *data)
{
    if (data->stream)
        fclose(data->stream);
    free(data->text);
    gflops_lookup_free(&data->series);
    gflops_lookup_free(&data->functions);
    *data = (gflops_dashboard_data){0};
}
