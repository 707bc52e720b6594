#include "tools/dashboard/inside.h"

#include "lib/derive/calls/short_name.h"
#include "lib/derive/explain/explain.h"
#include "lib/derive/notes.h"
#include "tools/formats/listing.h"
#include "tools/formats/sections/cost.h"
#include "tools/formats/sections/loops.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* Of the function's flop or time. */
#define LEAST_LOOP_SHARE 0.01
#define LEAST_LINE_SHARE 0.001

typedef struct inside_writer {
    gflops_json *json;
    const gflops_view *view;
    const gflops_function *function;
    gflops_page_source *source;
} inside_writer;

/* Leaves out one that is 0 or unknown. Five digits are more than the page shows. */
static void write_figure(gflops_json *json, const char *key, double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.5g", value);
    if (value > 0 && isfinite(value))
        gflops_json_literal(json, key, text);
}

static void write_text(gflops_json *json, const char *key, const char *text)
{
    if (text && *text)
        gflops_json_string(json, key, text);
}

static void write_cost(const inside_writer *writer, const gflops_cost *cost, bool with_peak)
{
    gflops_json *json = writer->json;
    gflops_entry entry;
    gflops_row row =
        gflops_view_cost_row(writer->view, cost, writer->function->entry.incomplete, &entry);
    write_figure(json, "flop", gflops_view_flop_percent(writer->view, cost));
    write_text(json, "flop_mark", gflops_marks_of(&row, GFLOPS_FIGURE_FLOP).text);
    write_figure(json, "time", gflops_view_time_percent(writer->view, cost));
    write_text(json, "time_mark", gflops_marks_of(&row, GFLOPS_FIGURE_TIME).text);
    write_text(json, "width", gflops_report_width(&row).text);
    if (with_peak && row.metrics.peak_percent > 0)
        write_text(json, "peak", gflops_summary_figure(&row, GFLOPS_FIGURE_PERCENT).text);
}

/* Of the loop's own code, without the loops inside it. */
static void write_limit(const inside_writer *writer, const gflops_function_loop *loop)
{
    gflops_loop_explanation found;
    if (!gflops_loop_explain(writer->view->profile, writer->function, loop, &found))
        return;
    gflops_json_string(writer->json, "limit",
                       gflops_report_limit(found.breakdown.limit, found.breakdown.level).text);
    gflops_json_string(writer->json, "sentence", gflops_loop_sentence(&found).text);
    write_figure(writer->json, "trip_count", gflops_mix_trip_count(&found.mix));
    write_figure(writer->json, "instructions_per_cycle", found.instructions_per_cycle);
    write_text(writer->json, "ipc_mark", found.samples < GFLOPS_SAMPLES_FOR_TRUST ? "~" : "");
}

static void write_loop(const inside_writer *writer, const gflops_function_loop *loop, size_t parent)
{
    gflops_json *json = writer->json;
    char *name = gflops_report_loop_name(loop);
    if (!name)
        json->status = -ENOMEM;
    gflops_json_begin_object(json, NULL);
    gflops_json_string(json, "name", name);
    gflops_json_known(json, "parent", parent != GFLOPS_NO_PARENT, parent);
    gflops_json_string(json, "file", loop->file);
    gflops_json_whole(json, "first_line", loop->first_line);
    gflops_json_whole(json, "last_line", loop->last_line);
    write_cost(writer, &loop->cost, true);
    write_limit(writer, loop);
    gflops_json_end_object(json);
    free(name);
}

static void write_loops(const inside_writer *writer)
{
    const gflops_function *function = writer->function;
    /* The place of each among those written, or GFLOPS_NO_PARENT. */
    size_t *places = calloc(function->loop_count + 1, sizeof *places);
    if (!places)
        writer->json->status = -ENOMEM;
    gflops_json_begin_array(writer->json, "loops");
    for (size_t i = 0, count = 0; places && i < function->loop_count; i++) {
        const gflops_function_loop *loop = &function->loops[i];
        bool shown = gflops_listing_share(function, &loop->cost) >= LEAST_LOOP_SHARE;
        places[i] = shown ? count++ : GFLOPS_NO_PARENT;
        if (shown)
            write_loop(writer, loop,
                       loop->parent == GFLOPS_NO_PARENT ? GFLOPS_NO_PARENT : places[loop->parent]);
    }
    gflops_json_end_array(writer->json);
    free(places);
}

static void begin_file(void *context)
{
    const inside_writer *writer = context;
    gflops_json_begin_object(writer->json, NULL);
    gflops_json_begin_array(writer->json, "lines");
}

static void write_line(void *context, const gflops_listed_line *line)
{
    const inside_writer *writer = context;
    gflops_json *json = writer->json;
    gflops_json_begin_object(json, NULL);
    gflops_json_whole(json, "line", line->number);
    if (line->text) {
        gflops_json_string(json, "text", line->text);
        writer->source->line_count++;
    } else if (line->inlined) {
        write_text(json, "inlined", gflops_short_name_of(line->inlined).text);
    }
    if (line->cost)
        write_cost(writer, line->cost, false);
    gflops_json_end_object(json);
}

static void end_file(void *context, const gflops_listed_file *file)
{
    gflops_json *json = ((const inside_writer *)context)->json;
    gflops_json_end_array(json);
    gflops_json_string(json, "path", file->path);
    write_text(json, "obstacle", file->obstacle);
    write_text(json, "warning", file->warning);
    gflops_json_end_object(json);
}

void gflops_dashboard_write_inside(gflops_json *json, const gflops_view *view,
                                   const gflops_row *function, gflops_page_source *source)
{
    inside_writer writer = {json, view, function->function, source};
    write_loops(&writer);
    gflops_json_begin_array(json, "files");
    int status = gflops_listing_walk(&(gflops_listing){
        .profile = view->profile,
        .function = function->function,
        .folder = source->folder,
        .without_text = source->left_out,
        .least_share = LEAST_LINE_SHARE,
        .begin_file = begin_file,
        .add_line = write_line,
        .end_file = end_file,
        .context = &writer,
    });
    json->status = json->status ?: status;
    gflops_json_end_array(json);
}
