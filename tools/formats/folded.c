/* The report as folded stacks, which flame-graph tools read: a line for each call path, its frames
 * joined by ';', then a space and a whole number. */
#include "lib/base/message.h"
#include "lib/base/text.h"
#include "lib/derive/call_tree.h"
#include "lib/derive/script_view.h"
#include "lib/model/format/number.h"
#include "tools/formats/sections/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Readers trim a line, and take a second number at its end for a second measure. */
static bool needs_escape(const char *name, const char *at)
{
    if (*at == ' ')
        return at == name || at[1 + strspn(at + 1, "0123456789.")] == '\0';
    return *at == ';' || (*at == '#' && at == name);
}

/* The caller frees it. NULL when out of memory. */
static char *frame_of(const char *name)
{
    char *printable = gflops_text_printable(*name ? name : "(empty name)");
    char *frame = printable ? calloc(strlen(printable) + 1, strlen("\\x3b")) : NULL;
    char *end = frame;
    for (const char *at = printable; frame && *at; at++) {
        if (needs_escape(printable, at))
            end += sprintf(end, "\\x%02x", *at);
        else
            *end++ = *at;
    }
    free(printable);
    return frame;
}

typedef struct folded_call {
    char *frame;
    bool chosen; /* its path passes through a function that the filter matches */
} folded_call;

static void write_line(FILE *file, const gflops_call_tree *tree, const folded_call *calls,
                       size_t leaf, size_t *path)
{
    size_t depth = 0;
    for (size_t at = leaf; at != GFLOPS_NO_PARENT; at = tree->calls[at].parent)
        path[depth++] = at;
    while (depth-- > 0) {
        fputs(calls[path[depth]].frame, file);
        putc(depth > 0 ? ';' : ' ', file);
    }
}

static int write_lines(const gflops_report *report, const gflops_call_tree *tree,
                       gflops_measure measure, FILE *file)
{
    folded_call *calls = calloc(tree->count + 1, sizeof *calls);
    size_t *path = calloc(tree->count + 1, sizeof *path);
    int status = calls && path ? 0 : -ENOMEM;
    for (size_t i = 0; status == 0 && i < tree->count && !ferror(file); i++) {
        const gflops_call *call = &tree->calls[i];
        calls[i].chosen = !report->filter ||
                          (call->parent != GFLOPS_NO_PARENT && calls[call->parent].chosen) ||
                          ((call->function || tree->owns_names) &&
                           regexec(report->filter, call->name, 0, NULL, 0) == 0);
        calls[i].frame = frame_of(call->name);
        gflops_wide amount = gflops_amounts_measure(call->own, measure);
        if (!calls[i].frame) {
            status = -ENOMEM;
        } else if (calls[i].chosen && amount > 0) {
            write_line(file, tree, calls, i, path);
            fprintf(file, "%s\n", gflops_number_whole(amount).text);
        }
    }
    for (size_t i = 0; calls && i < tree->count; i++)
        free(calls[i].frame);
    free(calls);
    free(path);
    return status;
}

static int write_folded(const gflops_report *report, gflops_measure measure, FILE *file)
{
    const gflops_view *view = report->view;
    gflops_report_warn(view);
    gflops_call_tree tree;
    int status = gflops_view_leading_script(view)
                     ? gflops_call_tree_build_script(&tree, view->profile)
                     : gflops_call_tree_build(&tree, &view->profile->whole, measure);
    if (measure == GFLOPS_MEASURE_TIME && view->samples == 0)
        gflops_message_warn("the profile has no samples of time");
    else if (measure == GFLOPS_MEASURE_FLOP &&
             !view->profile->total.sources[GFLOPS_SOURCE_TRACE].known)
        gflops_message_warn("the profile has no flop by function");
    else if (!tree.has_paths)
        gflops_message_warn("the profile has no %s, so functions stand under their modules",
                            measure == GFLOPS_MEASURE_FLOP
                                ? "flop by call path (gflops run --call-paths counts it)"
                                : "sampled stacks");
    if (status == 0)
        status = write_lines(report, &tree, measure, file);
    gflops_call_tree_free(&tree);
    return status;
}

int gflops_report_folded_flop(const gflops_report *report, FILE *file)
{
    return write_folded(report, GFLOPS_MEASURE_FLOP, file);
}

int gflops_report_folded_time(const gflops_report *report, FILE *file)
{
    return write_folded(report, GFLOPS_MEASURE_TIME, file);
}
