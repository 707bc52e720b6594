#include "tools/dashboard/answer.h"

#include "lib/derive/advice/advice.h"
#include "lib/derive/thread_time.h"
#include "tools/formats/sections/headline.h"

#include <stdlib.h>

static void write_site(gflops_json *json, const gflops_view *view, const gflops_advice_site *site)
{
    size_t shown = 0;
    while (shown < view->function_count && view->functions[shown]->function != site->function)
        shown++;
    char *place = gflops_source_location_text(&site->place);
    gflops_json_begin_object(json, NULL);
    gflops_json_string(json, "where", place);
    gflops_json_known(json, "function", shown < view->function_count, shown);
    gflops_json_string(json, "file", site->place.file);
    gflops_json_whole(json, "line", site->place.line);
    gflops_json_real(json, "seconds", site->seconds);
    gflops_json_real(json, "seconds_after", site->seconds_after);
    gflops_json_end_object(json);
    free(place);
}

static void write_item(gflops_json *json, const gflops_view *view, const gflops_advice *item)
{
    char *where = gflops_advice_where(item);
    gflops_json_begin_object(json, NULL);
    gflops_json_string(json, "title", item->title);
    gflops_json_string(json, "gain", gflops_advice_gain(item).text);
    gflops_json_string(json, "where", where);
    gflops_json_string(json, "action", item->action.text);
    gflops_json_begin_array(json, "sites");
    for (size_t i = 0; i < item->site_count; i++)
        write_site(json, view, &item->sites[i]);
    gflops_json_end_array(json);
    gflops_json_end_object(json);
    free(where);
}

static void write_headline(gflops_json *json, const gflops_view *view)
{
    gflops_headline headline = gflops_headline_of(view);
    size_t subject = 0;
    while (gflops_view_shown(view, subject) != headline.subject)
        subject++;
    gflops_json_whole(json, "subject", subject);
    gflops_json_string(json, "failure", headline.failure);
    gflops_json_begin_object(json, "headline");
    for (size_t i = 0; i < headline.count; i++)
        gflops_json_string(json, headline.lines[i].label, headline.lines[i].text);
    gflops_json_end_object(json);
}

static void write_time_shares(gflops_json *json, const gflops_entry *total)
{
    gflops_time_share shares[GFLOPS_TIME_PART_COUNT];
    size_t count = gflops_thread_time_shares(total, shares);
    gflops_json_begin_array(json, "time_shares");
    for (size_t i = 0; i < count; i++) {
        gflops_json_begin_object(json, NULL);
        gflops_json_string(json, "key", shares[i].key);
        gflops_json_real(json, "percent", shares[i].percent);
        gflops_json_string(json, "text", shares[i].text);
        gflops_json_end_object(json);
    }
    gflops_json_end_array(json);
}

void gflops_dashboard_write_answer(gflops_json *json, const gflops_view *view)
{
    write_headline(json, view);
    write_time_shares(json, view->total.entry);
    gflops_advice_list list = gflops_advise(view->profile, &view->total);
    gflops_json_begin_array(json, "advice");
    for (size_t i = 0; i < list.count; i++)
        write_item(json, view, &list.items[i]);
    gflops_json_end_array(json);
}
