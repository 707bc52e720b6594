#include "tools/dashboard/flames.h"

#include "lib/derive/call_tree.h"
#include "lib/derive/script_view.h"
#include "lib/derive/whole_program_view.h"

#include <errno.h>
#include <stdlib.h>

/* A frame with less of the whole is left out, and stays in its parent's size. */
#define LEAST_SHARE 1e-5

static double size_of(gflops_amounts amounts, gflops_measure measure)
{
    return measure == GFLOPS_MEASURE_FLOP ? (double)amounts.flop : amounts.seconds;
}

static void write_frame(gflops_json *json, const gflops_view *view, const gflops_call *call,
                        gflops_measure measure, size_t parent, size_t function)
{
    gflops_json_begin_object(json, NULL);
    if (parent != GFLOPS_NO_PARENT)
        gflops_json_whole(json, "parent", parent);
    if (function > 0)
        gflops_json_whole(json, "function", function - 1);
    else
        gflops_json_string(json, "name",
                           call->function
                               ? gflops_view_function_row(view, call->function)->short_name
                               : call->name);
    gflops_json_real(json, "size", size_of(call->all, measure));
    gflops_json_real(json, "own", size_of(call->own, measure));
    if (measure == GFLOPS_MEASURE_TIME) {
        gflops_json_whole(json, "samples", call->all.samples);
        if (call->all.samples < GFLOPS_SAMPLES_FOR_TRUST)
            gflops_json_bool(json, "rough", true);
    }
    gflops_json_end_object(json);
}

/* shown has each function's place among those shown plus one, or 0. It is NULL for Python's frames.
 */
static void write_flame(gflops_json *json, const char *key, const gflops_view *view,
                        gflops_measure measure, const size_t *shown)
{
    const gflops_whole *whole = &view->profile->whole;
    gflops_call_tree tree;
    int status = shown ? gflops_call_tree_build(&tree, whole, measure)
                       : gflops_call_tree_build_script(&tree, view->profile);
    size_t *places = calloc(tree.count + 1, sizeof *places);
    if (status != 0 || !places)
        json->status = -ENOMEM;

    double all = 0;
    for (size_t i = 0; i < tree.count; i++)
        all += size_of(tree.calls[i].own, measure);
    gflops_json_begin_object(json, key);
    gflops_json_bool(json, "has_paths", tree.has_paths);
    gflops_json_real(json, "size", all);
    gflops_json_begin_array(json, "frames");
    for (size_t i = 0, count = 0; places && i < tree.count; i++) {
        const gflops_call *call = &tree.calls[i];
        if (size_of(call->all, measure) <= LEAST_SHARE * all)
            continue;
        places[i] = count++;
        write_frame(json, view, call, measure,
                    call->parent == GFLOPS_NO_PARENT ? GFLOPS_NO_PARENT : places[call->parent],
                    shown && call->function ? shown[call->function - whole->functions] : 0);
    }
    gflops_json_end_array(json);
    gflops_json_end_object(json);
    free(places);
    gflops_call_tree_free(&tree);
}

void gflops_dashboard_write_flames(gflops_json *json, const gflops_view *view)
{
    const gflops_whole *whole = &view->profile->whole;
    size_t *shown = calloc(whole->function_count + 1, sizeof *shown);
    if (!shown) {
        json->status = -ENOMEM;
        return;
    }
    for (size_t i = 0; i < view->function_count; i++)
        shown[view->functions[i]->function - whole->functions] = i + 1;
    gflops_json_begin_object(json, "flames");
    write_flame(json, "time", view, GFLOPS_MEASURE_TIME, shown);
    write_flame(json, "flop", view, GFLOPS_MEASURE_FLOP, shown);
    if (gflops_view_leading_script(view)) {
        gflops_json_begin_object(json, "python");
        write_flame(json, "time", view, GFLOPS_MEASURE_TIME, NULL);
        write_flame(json, "flop", view, GFLOPS_MEASURE_FLOP, NULL);
        gflops_json_end_object(json);
    }
    gflops_json_end_object(json);
    free(shown);
}
