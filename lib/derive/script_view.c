#include "lib/derive/script_view.h"

#include "lib/derive/calls/script.h"
#include "lib/derive/whole_program_view.h"
#include "lib/model/format/number.h"
#include "lib/model/profile/code_owner.h"

#include <math.h>

/* A script that only launches the real program has less of the flop, and of the time. */
#define LEADING_FLOP_PERCENT 10
#define LEADING_TIME_PERCENT 50
#define BRIEF_LINES 8
#define CHIEF_LINES 30
/* Percentages of the flop or the time. */
#define BRIEF_WEIGHT 0.5
#define CHIEF_WEIGHT 0.1

int gflops_script_view_build(gflops_view *view, const gflops_selection *selection)
{
    const gflops_profile *profile = view->profile;
    if (profile->whole.script_frame_count == 0 || selection->without_script)
        return 0;
    gflops_script_view *script = view->script = calloc(1, sizeof *script);
    if (!script)
        return -ENOMEM;
    script->profile = (gflops_profile){.started = profile->started,
                                       .machine = profile->machine,
                                       .total = profile->total,
                                       .whole.timing = GFLOPS_RUN_TIMING_TRACED,
                                       .whole.sample_hertz = profile->whole.sample_hertz};
    gflops_whole *whole = &script->profile.whole;
    int status = gflops_script_functions_find(whole, profile, selection->own_code);
    for (size_t i = 0; status == 0 && i < whole->function_count; i++) {
        const gflops_function *function = &whole->functions[i];
        script->line_count += function->line_count;
        for (size_t j = 0; status == 0 && j < function->line_count; j++)
            status = gflops_cost_add(&script->sum, &function->lines[j].cost, &(uint32_t){0});
    }
    script->leads = gflops_view_flop_percent(view, &script->sum) >= LEADING_FLOP_PERCENT ||
                    gflops_view_time_percent(view, &script->sum) >= LEADING_TIME_PERCENT;
    script->rows = calloc(2 * script->line_count + 1, sizeof *script->rows);
    return status
               ?: script->rows ? gflops_view_build(&script->view, &script->profile, selection)
                               : -ENOMEM;
}

static int heaviest_first(const void *a, const void *b, void *view)
{
    const gflops_line *first = ((const gflops_script_row *)a)->line;
    const gflops_line *second = ((const gflops_script_row *)b)->line;
    double one = gflops_view_weight(view, &first->cost),
           other = gflops_view_weight(view, &second->cost);
    return (one < other) - (one > other) ?: strcmp(first->file, second->file) ?: (first->number > second->number) - (first->number < second->number);
}

int gflops_script_view_select(gflops_script_view *script, const gflops_selection *selection)
{
    gflops_view *view = &script->view;
    gflops_script_row *lines = calloc(script->line_count + 1, sizeof *lines);
    if (!lines || gflops_view_select(view, selection) != 0) {
        free(lines);
        return -ENOMEM;
    }
    size_t count = 0, most = selection->top ?: selection->brief ? BRIEF_LINES : CHIEF_LINES;
    double least = selection->top || selection->filter ? 0
                   : selection->brief                  ? BRIEF_WEIGHT
                                                       : CHIEF_WEIGHT;
    for (size_t i = 0; i < view->function_count; i++) {
        const gflops_function *function = view->functions[i]->function;
        bool is_start_up = !selection->filter && gflops_script_file_is_frozen(function->file);
        for (size_t j = 0; !is_start_up && j < function->line_count; j++)
            if (gflops_view_weight(view, &function->lines[j].cost) >= least)
                lines[count++] = (gflops_script_row){function, &function->lines[j]};
    }
    qsort_r(lines, count, sizeof *lines, heaviest_first, view);
    script->shown_line_count = count = count < most ? count : most;

    script->row_count = 0;
    for (size_t i = 0; i < view->function_count; i++) {
        const gflops_function *function = view->functions[i]->function;
        for (size_t j = 0, first = script->row_count; j < count; j++) {
            if (lines[j].function != function)
                continue;
            if (script->row_count == first)
                script->rows[script->row_count++] = (gflops_script_row){.function = function};
            script->rows[script->row_count++] = lines[j];
        }
    }
    free(lines);
    return 0;
}

void gflops_script_view_free(gflops_script_view *script)
{
    if (!script)
        return;
    gflops_view_free(&script->view);
    gflops_whole_free(&script->profile.whole);
    gflops_tally_free(&script->sum.tally);
    free(script->rows);
    free(script);
}

const gflops_script_view *gflops_view_leading_script(const gflops_view *view)
{
    return view->script && view->script->leads ? view->script : NULL;
}

gflops_row gflops_script_row_derive(const gflops_script_view *script, gflops_script_row row,
                                    gflops_cost *cost, gflops_entry *entry)
{
    *cost = row.line ? row.line->cost : gflops_function_cost(row.function);
    cost->threads = row.line ? cost->threads : row.function->entry.threads;
    return gflops_view_cost_row(&script->view, cost, row.function->entry.incomplete, entry);
}

static gflops_number percent_text(double part, double whole)
{
    gflops_number text = {"under 0.1%"};
    if (part >= whole / 1000)
        snprintf(text.text, sizeof text.text, "%.1f%%", fmin(100 * part / whole, 100));
    return text;
}

gflops_script_sentence gflops_script_view_sentence(const gflops_view *view)
{
    const gflops_script_view *script = view->script;
    double all = (double)view->total.metrics.flop;
    double outside = all - (double)gflops_tally_flop(&script->sum.tally);
    char split[240] = "The split of the flop is exact.", rest[96] = "";
    if (script->sum.estimated_flop > 0 && (double)script->sum.estimated_flop < all / 1000)
        snprintf(split, sizeof split, "The split is exact, but for %s flop that are estimated.",
                 gflops_number_grouped(script->sum.estimated_flop).text);
    else if (script->sum.estimated_flop > 0)
        snprintf(
            split, sizeof split,
            "The split is estimated for %s of the flop, in very short calls or on other threads, "
            "and may misplace %s.",
            percent_text((double)script->sum.estimated_flop, all).text,
            percent_text((double)script->sum.flop_error, all).text);
    if (outside >= all / 1000 && outside > 0)
        snprintf(rest, sizeof rest, " %s of the flop is under no line.",
                 percent_text(outside, all).text);
    gflops_script_sentence sentence;
    snprintf(sentence.text, sizeof sentence.text,
             "%s of %s lines, each with its libraries' work. %s%s%s",
             gflops_number_grouped(script->shown_line_count).text,
             gflops_number_grouped(script->line_count).text, split, rest,
             view->profile->whole.timing == GFLOPS_RUN_TIMING_TRACED
                 ? ""
                 : " Their times are the traced run's.");
    return sentence;
}
