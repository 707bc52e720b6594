/* The keys "advice" and "advice_note" of the JSON report. */
#include "lib/derive/advice/advice.h"
#include "tools/formats/json.h"

static void write_place(gflops_json *json, const gflops_source_location *place)
{
    gflops_json_string(json, "function", place->function);
    gflops_json_string(json, "file", place->file);
    gflops_json_known(json, "line", place->line > 0, place->line);
}

static void write_item(gflops_json *json, const gflops_advice *item)
{
    gflops_json_begin_object(json, NULL);
    write_place(json, &item->sites[0].place);
    gflops_json_string(json, "limit", item->limit);
    gflops_json_string(json, "cure", item->cure);
    gflops_json_string(json, "title", item->title);
    gflops_json_string(json, "try", item->action.text);
    gflops_json_real(json, "seconds_saved", item->seconds_saved);
    gflops_json_real(json, "speedup", item->speedup);
    gflops_json_bool(json, "at_most", item->at_most);
    gflops_json_string(json, "gain", gflops_advice_gain(item).text);
    gflops_json_bool(json, "changes_results", item->changes_results);
    gflops_json_whole(json, "site_count", item->all_site_count);
    gflops_json_begin_array(json, "sites");
    for (const gflops_advice_site *site = item->sites; site < item->sites + item->site_count;
         site++) {
        gflops_json_begin_object(json, NULL);
        write_place(json, &site->place);
        gflops_json_string(json, "module", site->place.module);
        gflops_json_real(json, "seconds", site->seconds);
        gflops_json_real(json, "seconds_after", site->seconds_after);
        gflops_json_end_object(json);
    }
    gflops_json_end_array(json);
    gflops_json_end_object(json);
}

void gflops_report_write_advice(gflops_json *json, const gflops_view *view)
{
    gflops_advice_list list = gflops_advise(view->profile, &view->total);
    char note[2 * sizeof list.preface.text];
    snprintf(note, sizeof note, "%s%s%s", list.preface.text,
             *list.preface.text && *list.otherwise.text ? " " : "", list.otherwise.text);
    gflops_json_string(json, "advice_note", *note ? note : NULL);
    gflops_json_string(json, "advice_caution", list.caution);
    gflops_json_begin_array(json, "advice");
    for (size_t i = 0; i < list.count; i++)
        write_item(json, &list.items[i]);
    gflops_json_end_array(json);
}
