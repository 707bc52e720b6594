/* The section on what to change, and what that will gain. */
#include "lib/derive/advice/advice.h"
#include "lib/derive/advice/build.h"
#include "tools/formats/sections/report.h"

#include <stdlib.h>
#include <string.h>

static void print_item(const gflops_advice *advice, size_t number, gflops_page *page)
{
    char label[32];
    int indent = snprintf(label, sizeof label, "%zu. ", number);
    char *where = gflops_advice_where(advice);
    gflops_page_item(page, GFLOPS_TONE_STRONG, page->markdown ? "" : label, "%s: %s%s%s",
                     advice->title, gflops_advice_gain(advice).text, where ? " at " : "",
                     where ?: "");
    free(where);
    snprintf(label, sizeof label, "%*s", indent, "");
    gflops_page_item(page, GFLOPS_TONE_PLAIN, page->markdown ? "Try: " : label, "%s",
                     advice->action.text);
}

void gflops_report_advice(const gflops_view *view, size_t most, gflops_page *page)
{
    gflops_advice_list list = gflops_advise(view->profile, &view->total);
    gflops_page_heading(page, "What to fix first");
    if (*list.preface.text)
        gflops_page_item(page, GFLOPS_TONE_PLAIN, "", "%s", list.preface.text);
    const char *without_lines = NULL;
    for (size_t i = 0; i < list.count && i < most; i++) {
        print_item(&list.items[i], i + 1, page);
        const gflops_advice_site *site = &list.items[i].sites[0];
        if (site->function && site->place.module && !site->place.file &&
            gflops_build_of(site->function, &view->profile->machine).origin == GFLOPS_ORIGIN_OWN)
            without_lines = basename(site->place.module);
    }
    if (without_lines)
        gflops_page_item(page, GFLOPS_TONE_PLAIN, "", "For source lines, build %s with -g.",
                         without_lines);
    if (list.count == 0)
        gflops_page_item(page, GFLOPS_TONE_PLAIN, "", "%s", list.otherwise.text);
    if (list.caution)
        gflops_page_item(page, GFLOPS_TONE_PLAIN, "", "%s", list.caution);
}
