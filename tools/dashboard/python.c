#include "tools/dashboard/python.h"

#include "lib/derive/script_view.h"
#include "lib/derive/whole_program_view.h"
#include "tools/formats/sections/cost.h"
#include "tools/formats/source_file.h"

static void write_source(gflops_json *json, const gflops_line *line, gflops_page_source *source)
{
    gflops_source_file file = gflops_source_file_read(line->file, source->folder);
    gflops_source_line text;
    if (gflops_source_file_line(&file, line->number, &text)) {
        gflops_json_string(json, "text", text.text);
        source->line_count++;
    }
    gflops_source_file_free(&file);
}

static void write_row(gflops_json *json, const gflops_script_view *script, gflops_script_row shown,
                      gflops_page_source *source)
{
    gflops_cost cost;
    gflops_entry entry;
    gflops_row row = gflops_script_row_derive(script, shown, &cost, &entry);
    gflops_json_begin_object(json, NULL);
    gflops_json_string(json, "file", shown.function->file);
    if (shown.line)
        gflops_json_whole(json, "line", shown.line->number);
    else
        gflops_json_string(json, "name", shown.function->entry.name);
    if (shown.line && !source->left_out)
        write_source(json, shown.line, source);
    gflops_json_begin_array(json, "cells");
    gflops_json_string(json, NULL,
                       gflops_report_share(gflops_view_time_percent(&script->view, &cost)).text);
    gflops_json_string(json, NULL, gflops_summary_figure(&row, GFLOPS_FIGURE_TIME).text);
    gflops_json_string(json, NULL,
                       gflops_report_share(gflops_view_flop_percent(&script->view, &cost)).text);
    gflops_json_string(json, NULL,
                       row.metrics.flop > 0 ? gflops_summary_figure(&row, GFLOPS_FIGURE_RATE).text
                                            : "");
    gflops_json_string(
        json, NULL,
        row.metrics.with_peak ? gflops_summary_figure(&row, GFLOPS_FIGURE_PERCENT).text : "");
    gflops_json_end_array(json);
    gflops_json_end_object(json);
}

void gflops_dashboard_write_python(gflops_json *json, const gflops_view *view,
                                   gflops_page_source *source)
{
    const gflops_script_view *script = gflops_view_leading_script(view);
    if (!script)
        return;
    gflops_json_begin_object(json, "python");
    gflops_json_string(json, "sentence", gflops_script_view_sentence(view).text);
    gflops_json_begin_array(json, "rows");
    for (size_t i = 0; i < script->row_count; i++)
        write_row(json, script, script->rows[i], source);
    gflops_json_end_array(json);
    gflops_json_end_object(json);
}
