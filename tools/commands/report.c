/* gflops report: its arguments, and the way from files to one of the output formats. */
#include "tools/formats/sections/report.h"

#include "lib/base/files/file.h"
#include "lib/base/message.h"
#include "lib/derive/roofs.h"
#include "lib/derive/script_view.h"
#include "tools/commands/arguments.h"
#include "tools/commands/command.h"
#include "tools/commands/input/input.h"
#include "tools/commands/watch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const struct report_format {
    const char *name;
    int (*write)(const gflops_report *report, FILE *file);
    bool has_roofs; /* for one precision and number of threads */
    bool one_row, by_rank;
    bool has_limits;        /* with --explain, or always */
    bool of_functions;      /* it has nothing else */
    bool takes_all;         /* of them, so that --top has no meaning */
    size_t chief_functions; /* the most that it shows unless asked; 0 for all */
} formats[] = {
    {"text", .write = gflops_report_text, .has_limits = true, .chief_functions = 20},
    {"json", .write = gflops_report_json, .has_limits = true},
    {"csv", .write = gflops_report_csv, .has_limits = true},
    {"markdown", .write = gflops_report_markdown, .has_limits = true, .chief_functions = 20},
    {"roofline", .write = gflops_report_roofline, .has_roofs = true, .chief_functions = 20},
    {"badge", .write = gflops_report_badge, .one_row = true},
    {"prometheus", .write = gflops_report_prometheus, .by_rank = true},
    {"source", .write = gflops_report_source, .of_functions = true, .chief_functions = 5},
    {"folded-flop", .write = gflops_report_folded_flop, .of_functions = true, .takes_all = true},
    {"folded-time", .write = gflops_report_folded_time, .of_functions = true, .takes_all = true},
    {"callgrind", .write = gflops_report_callgrind, .of_functions = true, .takes_all = true},
};

static const char help[] =
    "Usage: gflops report [OPTION]... [FILE]...\n"
    "Shows the GFlops, percent of peak, top functions and what to fix first, on one\n"
    "screen. A profile is from gflops run, or from a program that ran with\n"
    "GFLOPS_OUT=FILE. FILE is gflops.json by default, and '-' is standard input.\n"
    "Several files, such as those of a job's ranks, are merged by region path; a\n"
    "folder stands for its *.json.\n"
    "\n"
    "Output:\n"
    "  -f, --format FORMAT    text (the default), json, csv, markdown or prometheus;\n"
    "                         or, as SVG, roofline or badge; or, after gflops run,\n"
    "                         source, folded-flop, folded-time or callgrind\n"
    "  -o, --output FILE      replace FILE, once the whole report is written\n"
    "      --explain          say why each traced row and loop is not at peak\n"
    "  -v, --verbose          show every table and note, not only what fits a screen\n"
    "      --watch[=INTERVAL] follow a job's snapshots until its profiles are final,\n"
    "                         looking every 2s; FILE may have %r, %p or wildcards\n"
    "      --per-thread       list every thread of each region, and every process\n"
    "      --call-paths       show the whole call paths that led into each region\n"
    "      --source-dir DIR   look for source files under DIR first\n"
    "\n"
    "Which regions, functions and benchmarks:\n"
    "      --focus FUNCTION   only what runs under FUNCTION, after gflops run; the\n"
    "                         total is then that function's\n"
    "      --filter REGEX     those whose name matches, with all that is inside them\n"
    "  -d, --depth N          regions at most N deep\n"
    "  -n, --top N            the first N by --sort, or else by time\n"
    "  -s, --sort KEY         entry (the default: order of first entry), time, flop,\n"
    "                         self, gflops, peak, calls or name; the largest first\n"
    "  -r, --reverse          turn the order round\n"
    "      --own-code REGEX   give Python's work to the innermost line in a file that\n"
    "                         matches; by default, in any but a library's\n"
    "      --no-python        show only the native functions of a Python program\n"
    "\n"
    "Which roofs, for a roofline (by default those of most of the work):\n"
    "      --precision NAME   f16, bf16, f32, f64, f80, f128, int8 or int16\n"
    "      --threads N        the roofs of N threads together\n"
    "\n"
    "Times:\n"
    "      --times-from FILE  take the times from gflops run --no-trace, or from a\n"
    "                         run built with GFLOPS_TIME_ONLY; give its folder, or\n"
    "                         repeat the option for each process\n"
    "\n"
    "  -h, --help             show this help\n"
    "\n"
    "Environment:\n"
    "  GFLOPS_PEAK            peaks per thread to use instead, such as f64=48,f32=96\n"
    "  COLUMNS, NO_COLOR      the width of text; no colour\n"
    "\n"
    "Examples:\n"
    "  gflops run -- ./solver && gflops report --explain\n"
    "  gflops report --focus solve\n"
    "  gflops report --format source --filter spmv\n"
    "  GFLOPS_OUT=gflops.json ./solver && gflops report --sort self --top 10\n"
    "  gflops report --times-from timed.json counted.json\n"
    "  gflops report --format roofline -o roofline.svg\n"
    "  gflops report --format badge --filter '^solve$' -o badge.svg\n"
    "\n"
    "Exit status: 0 on success, 2 on bad usage or bad input.\n";

typedef struct report_request {
    const struct report_format *format;
    gflops_report report;
    gflops_selection selection;
    const char *pattern, *focus, *own_code;
    const char *output;   /* NULL for standard output */
    FILE *out;            /* the way there */
    double watch_seconds; /* 0 without --watch */
    int precision;        /* -1 and 0 where they are not given */
    size_t threads;
    gflops_files files, timed;
} report_request;

static bool is_consistent(const report_request *request)
{
    if (!request->format->has_roofs && (request->precision >= 0 || request->threads > 0)) {
        gflops_message_error("--precision and --threads are for --format roofline");
        return false;
    }
    if (request->report.source_folder && request->format->write != gflops_report_source) {
        gflops_message_error("--source-dir is for --format source");
        return false;
    }
    bool refuses_focus = request->focus && request->format->by_rank;
    if (refuses_focus || (request->report.explain && !request->format->has_limits)) {
        gflops_message_error("%s is not for --format %s", refuses_focus ? "--focus" : "--explain",
                             request->format->name);
        return false;
    }
    bool unfiltered = request->format->write == gflops_report_callgrind;
    if ((request->format->takes_all && request->selection.top > 0) ||
        (unfiltered && request->pattern)) {
        gflops_message_error("%s is not for --format %s",
                             request->selection.top ? "--top" : "--filter", request->format->name);
        return false;
    }
    const char *output = request->output;
    if (output && (gflops_files_include(request->files, output) ||
                   gflops_files_include(request->timed, output))) {
        gflops_message_error("--output %s would replace a profile that is being read", output);
        return false;
    }
    return true;
}

static int write_format(FILE *file, const void *context)
{
    const report_request *request = context;
    return request->format->write(&request->report, file);
}

static bool deliver(const report_request *request)
{
    int status = request->output ? gflops_file_replace(request->output, write_format, request)
                                 : write_format(request->out, request);
    if (status != 0)
        gflops_message_error("cannot write %s: %s",
                             request->output ? request->output : "the report", strerror(-status));
    return status == 0;
}

/* Folded stacks are also chosen by the functions that they merely pass through. */
static bool finds_something(const report_request *request, const gflops_view *view)
{
    const gflops_whole *whole = &view->profile->whole;
    for (size_t i = 0; view->script && i < whole->script_frame_count; i++)
        if (request->format->takes_all
                ? regexec(request->selection.filter, whole->script_frames[i].name, 0, NULL, 0) == 0
                : view->script->view.function_count > 0)
            return true;
    for (size_t i = 0; request->format->takes_all && i < whole->function_count; i++)
        if (regexec(request->selection.filter, whole->functions[i].entry.name, 0, NULL, 0) == 0)
            return true;
    return request->format->of_functions ? view->function_count > 0
                                         : gflops_view_shown_count(view) > 1;
}

/* The caller frees the view either way. */
static bool build_view(report_request *request, const gflops_profile *profile, gflops_view *view)
{
    request->selection.chief_functions = request->format->chief_functions;
    request->selection.brief =
        request->format->write == gflops_report_text && !request->report.verbose;
    int status = gflops_view_build(view, profile, &request->selection);
    bool matched = !request->pattern || finds_something(request, view);
    if (status != 0)
        gflops_message_error("%s", strerror(-status));
    else if (!matched && request->format->of_functions)
        gflops_message_error("--filter '%s' matches no function", request->pattern);
    else if (!matched)
        gflops_message_error("--filter '%s' matches no region%s%s and no benchmark",
                             request->pattern, request->selection.depth ? " within --depth" : "",
                             profile->whole.function_count ? ", no function" : "");
    return status == 0 && matched;
}

static const gflops_row *pick_subject(const report_request *request, const gflops_view *view)
{
    size_t count;
    const gflops_row *row = gflops_view_pick(view, request->selection.filter, &count);
    if (count > 1 && request->format->one_row)
        gflops_message_warn("--filter '%s' matches %zu names; the %s is for the one with most time",
                            request->pattern, count, request->format->name);
    return row;
}

static void choose_roofs(report_request *request, unsigned cores)
{
    const gflops_row *row = request->report.subject;
    gflops_peak_need *roofs = &request->report.roofs;
    *roofs = gflops_roofs_need_of(row->entry, &row->metrics);
    if (request->precision >= 0)
        roofs->unit = (gflops_unit)request->precision;
    if (request->threads > 0)
        roofs->threads = request->threads;
    if (cores > 0 && request->threads > cores)
        gflops_message_warn("--threads %zu is more than the profile's cores; the roofs are for %u",
                            request->threads, cores);
}

static bool write_report(report_request *request, gflops_profile *profile)
{
    if (request->format->of_functions && profile->whole.function_count == 0) {
        gflops_message_error(
            "--format %s needs functions, and the profile has none; gflops run records them",
            request->format->name);
        return false;
    }
    gflops_view view;
    bool written = build_view(request, profile, &view);
    if (written) {
        request->report.view = &view;
        request->report.selection = request->selection;
        request->report.filter = request->selection.filter;
        request->report.chosen = request->pattern || request->selection.top > 0;
        request->report.subject = pick_subject(request, &view);
        if (request->format->has_roofs)
            choose_roofs(request, profile->machine.cores);
        written = deliver(request);
    }
    request->report.view = NULL;
    request->report.subject = NULL;
    gflops_view_free(&view);
    return written;
}

static bool compile(const char *option, const char *pattern, regex_t *filter,
                    const regex_t **compiled)
{
    int error = pattern ? regcomp(filter, pattern, REG_EXTENDED | REG_NOSUB) : 0;
    *compiled = pattern && error == 0 ? filter : NULL;
    if (error == 0)
        return true;
    char cause[128];
    regerror(error, filter, cause, sizeof cause);
    gflops_message_error("%s '%s' is not a regular expression: %s", option, pattern, cause);
    return false;
}

static bool report_on(void *context, gflops_files files, FILE *out)
{
    report_request *request = context;
    request->out = out;
    request->files = files;
    gflops_profile profile = {0};
    bool reported = is_consistent(request) &&
                    (request->format->by_rank
                         ? gflops_input_read_ranks(&profile, files, request->timed)
                         : gflops_input_read(&profile, files, request->timed, request->focus)) &&
                    write_report(request, &profile);
    gflops_profile_free(&profile);
    return reported;
}

static bool watch(report_request *request)
{
    bool is_text = request->format->write == gflops_report_text && !request->output;
    request->report.is_buffered = is_text;
    return gflops_follow(
        &(gflops_following){request->files, request->watch_seconds, is_text, report_on, request});
}

static bool serve(report_request *request)
{
    regex_t filter, own_code;
    gflops_selection *selection = &request->selection;
    bool served =
        is_consistent(request) &&
        compile("--filter", request->pattern, &filter, &selection->filter) &&
        compile("--own-code", request->own_code, &own_code, &selection->own_code) &&
        (request->watch_seconds > 0 ? watch(request) : report_on(request, request->files, stdout));
    if (selection->filter)
        regfree(&filter);
    if (selection->own_code)
        regfree(&own_code);
    selection->filter = selection->own_code = NULL;
    return served;
}

int gflops_command_report(int argc, char **argv)
{
    report_request request = {.precision = -1};
    gflops_selection *selection = &request.selection;
    const char *output = "-";
    int format = 0, order = -1, status;
    const gflops_argument options[] = {
        {"format", 'f', .choice = &format, GFLOPS_ONE_OF(formats)},
        {"output", 'o', .text = &output},
        {"precision", .choice = &request.precision, GFLOPS_ONE_OF(gflops_precisions)},
        {"threads", .count = &request.threads, .max = GFLOPS_MACHINE_MAX_THREADS},
        {"explain", .flag = &request.report.explain},
        {"verbose", 'v', .flag = &request.report.verbose},
        {"watch", .take = gflops_follow_parse_interval, .target = &request.watch_seconds,
         .value_is_optional = true},
        {"per-thread", .flag = &request.report.every_thread},
        {"call-paths", .flag = &request.report.call_paths},
        {"source-dir", .text = &request.report.source_folder},
        {"focus", .text = &request.focus},
        {"filter", .text = &request.pattern},
        {"own-code", .text = &request.own_code},
        {"no-python", .flag = &selection->without_script},
        {"depth", 'd', .count = &selection->depth, .max = INT32_MAX},
        {"top", 'n', .count = &selection->top, .max = INT32_MAX},
        {"sort", 's', .choice = &order, GFLOPS_ONE_OF(gflops_orders)},
        {"reverse", 'r', .flag = &selection->reverse},
        {"times-from", .list = &request.timed},
        {0},
    };
    if (gflops_arguments_read(argc, argv, options, GFLOPS_OPERANDS_FILES, help, &status)) {
        request.format = &formats[format];
        request.report.verbose |= request.report.every_thread || request.report.call_paths;
        request.output = strcmp(output, "-") == 0 ? NULL : output;
        request.files = gflops_files_or_default(argv + optind, argc - optind);
        selection->order = order < 0 ? NULL : &gflops_orders[order];
        status = serve(&request) ? GFLOPS_EXIT_OK : GFLOPS_EXIT_BAD_INPUT;
    }
    free((void *)request.timed.paths);
    return status;
}
