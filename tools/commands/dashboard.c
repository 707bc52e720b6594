/* gflops dashboard: its arguments, and the way from files to one page. */
#include "lib/base/files/file.h"
#include "lib/base/message.h"
#include "tools/commands/arguments.h"
#include "tools/commands/command.h"
#include "tools/commands/input/runs.h"
#include "tools/dashboard/data.h"
#include "tools/dashboard/page.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_PAGE "gflops.html"

static const char help[] =
    "Usage: gflops dashboard [OPTION]... [FILE]...\n"
    "Writes one HTML page of profiles: their rate and percent of peak, what to fix\n"
    "first, and each function beside its source, with a roofline and other charts. It\n"
    "works offline, and holds the source lines that it shows. FILE is gflops.json by\n"
    "default, a folder stands for its *.json, and '-' is standard input. Each file is\n"
    "a run of its own, and several show as a trend. But the ranks of one job are one\n"
    "run, with a heat map.\n"
    "\n"
    "  -o, --output PAGE      gflops.html by default; '-' is standard output\n"
    "      --title TEXT       the page's heading, in place of the program's name\n"
    "      --compare          take two FILEs as the OLD and NEW of 'gflops compare';\n"
    "                         without it, each run is compared with the one before\n"
    "      --merge            take the files as the processes of one run\n"
    "      --no-source        put no source text into the page\n"
    "      --source-dir DIR   look for source files under DIR first\n"
    "      --times-from FILE  take one run's times from another, as in 'gflops report'\n"
    "  -h, --help             show this help\n"
    "\n"
    "Environment:\n"
    "  GFLOPS_PEAK            peaks per thread to use instead, such as f64=48,f32=96\n"
    "\n"
    "Examples:\n"
    "  gflops run -- ./solver && gflops dashboard\n"
    "  gflops dashboard -o trend.html nightly/\n"
    "  gflops dashboard --compare old/ new/\n"
    "\n"
    "Exit status: 0 on success, 2 on bad usage or bad input.\n";

typedef struct dashboard_request {
    const char *output;
    const char *title;
    gflops_files files, timed;
    gflops_page_source source;
    bool compare, merge;
} dashboard_request;

static bool is_standard_stream(const char *path)
{
    return strcmp(path, "-") == 0;
}

static bool is_sound(const dashboard_request *request)
{
    const char *output = request->output;
    const char *extension = strrchr(output, '.');
    if (!gflops_dashboard_head[0])
        gflops_message_error("this gflops was built without the dashboard; install d3 (Debian's "
                             "node-d3) and build it again with -Ddashboard=enabled");
    else if (request->compare && (request->files.count != GFLOPS_SIDE_COUNT || request->merge))
        gflops_message_error("--compare takes two files or folders, OLD and NEW, and no --merge");
    else if (request->timed.count > 0 && request->files.count > 1 && !request->merge)
        gflops_message_error("--times-from is for one run: give one file, or --merge");
    else if (!*output)
        gflops_message_error("--output needs the name of a file");
    else if (gflops_files_include(request->files, output) ||
             gflops_files_include(request->timed, output))
        gflops_message_error("%s: the page would overwrite this input", output);
    /* The shell makes "-o *.json" of a forgotten name, and the first profile is then no input. */
    else if (extension && strcmp(extension, ".json") == 0)
        gflops_message_error("%s: a page named .json could overwrite a profile; use .html", output);
    else
        return true;
    return false;
}

static bool succeeded(int status, const char *label)
{
    if (status == -EFBIG)
        gflops_message_error("%s: the page would pass %d MiB, more than a browser opens; "
                             "'gflops report' can show this profile",
                             label, GFLOPS_DASHBOARD_MAX_MIB);
    else if (status != 0)
        gflops_message_error("%s: %s", label, strerror(-status));
    return status == 0;
}

/* Without --compare, every run is on the first side. */
static bool read_sides(gflops_runs sides[GFLOPS_SIDE_COUNT], const dashboard_request *request)
{
    if (request->compare) {
        bool read = true;
        for (int side = 0; side < GFLOPS_SIDE_COUNT; side++)
            read &= gflops_runs_read(&sides[side], request->files.paths[side], request->output);
        return read;
    }
    if (!request->merge && request->timed.count == 0)
        return gflops_runs_read_each(sides, request->files);
    sides->items = calloc(1, sizeof *sides->items);
    if (!sides->items)
        return gflops_message_out_of_memory();
    sides->count = 1;
    return gflops_run_read(sides->items, request->files, request->timed);
}

static int compare_starts(const void *a, const void *b)
{
    const gflops_compared_run *first = *(gflops_compared_run *const *)a;
    const gflops_compared_run *second = *(gflops_compared_run *const *)b;
    if (first->profile.started != second->profile.started)
        return first->profile.started < second->profile.started ? -1 : 1;
    return (first > second) - (first < second);
}

/* As they were given; but by their starts if each has one, unless the user named an old and a new
 * side. Returns their number. */
static size_t order_runs(gflops_compared_run **runs, const gflops_runs sides[GFLOPS_SIDE_COUNT])
{
    size_t count = 0;
    bool by_start = sides[GFLOPS_NEW].count == 0;
    for (const gflops_runs *side = sides; side < sides + GFLOPS_SIDE_COUNT; side++)
        for (size_t i = 0; i < side->count; i++)
            if (side->items[i].label)
                runs[count++] = &side->items[i];
    for (size_t i = 0; i < count; i++)
        by_start &= runs[i]->profile.started > 0;
    if (by_start)
        qsort(runs, count, sizeof(gflops_compared_run *), compare_starts);
    return count;
}

static bool add_comparison(gflops_dashboard_data *data, gflops_runs old, gflops_runs new)
{
    gflops_comparison comparison;
    int status = gflops_comparison_build(&comparison, old, new, NULL);
    if (status == 0)
        status = gflops_dashboard_data_compare(data, &comparison);
    gflops_comparison_free(&comparison);
    return succeeded(status, new.label);
}

static gflops_runs alone(gflops_compared_run *run)
{
    return (gflops_runs){run->label, run, 1};
}

static bool add_runs(gflops_dashboard_data *data, const gflops_runs sides[GFLOPS_SIDE_COUNT])
{
    gflops_compared_run **runs = calloc(sides[GFLOPS_OLD].count + sides[GFLOPS_NEW].count + 1,
                                        sizeof(gflops_compared_run *));
    if (!runs)
        return gflops_message_out_of_memory();
    gflops_pairing_find_renamed(sides);
    size_t count = order_runs(runs, sides);
    const gflops_compared_run *failed = NULL;
    int status = gflops_dashboard_data_add(data, runs, count, &failed);
    bool added = status == 0 || succeeded(status, failed->label);
    if (sides[GFLOPS_NEW].count > 0)
        added = added && add_comparison(data, sides[GFLOPS_OLD], sides[GFLOPS_NEW]);
    else
        for (size_t i = 1; added && i < count; i++)
            added = add_comparison(data, alone(runs[i - 1]), alone(runs[i]));
    free(runs);
    return added;
}

static int write_page(FILE *file, const void *context)
{
    const gflops_dashboard_data *data = context;
    fputs(gflops_dashboard_head, file);
    fwrite(data->text, 1, data->length, file);
    fputs(gflops_dashboard_tail, file);
    return 0;
}

static bool save_page(const char *path, const gflops_dashboard_data *data)
{
    int status = is_standard_stream(path) ? write_page(stdout, data)
                                          : gflops_file_replace(path, write_page, data);
    if (status != 0)
        gflops_message_error("cannot write %s: %s", path, strerror(-status));
    else if (!is_standard_stream(path) && isatty(STDERR_FILENO))
        gflops_message_error("wrote %s%s", path,
                             data->source.line_count > 0
                                 ? "; it holds source lines, which --no-source leaves out"
                                 : "");
    return status == 0;
}

static bool serve(const dashboard_request *request)
{
    if (!is_sound(request))
        return false;
    gflops_dashboard_data data;
    gflops_runs sides[GFLOPS_SIDE_COUNT] = {0};
    int status = gflops_dashboard_data_begin(&data, *request->title ? request->title : NULL,
                                             request->source);
    bool served = succeeded(status, request->output) && read_sides(sides, request) &&
                  add_runs(&data, sides) && save_page(request->output, &data);
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++)
        gflops_runs_free(&sides[side]);
    gflops_dashboard_data_free(&data);
    return served;
}

int gflops_command_dashboard(int argc, char **argv)
{
    dashboard_request request = {.output = DEFAULT_PAGE, .title = ""};
    const gflops_argument options[] = {
        {"output", 'o', .text = &request.output},
        {"title", .text = &request.title},
        {"compare", .flag = &request.compare},
        {"merge", .flag = &request.merge},
        {"times-from", .list = &request.timed},
        {"no-source", .flag = &request.source.left_out},
        {"source-dir", .text = &request.source.folder},
        {0},
    };
    int status;
    if (gflops_arguments_read(argc, argv, options, GFLOPS_OPERANDS_FILES, help, &status)) {
        request.files = gflops_files_or_default(argv + optind, argc - optind);
        status = serve(&request) ? GFLOPS_EXIT_OK : GFLOPS_EXIT_BAD_INPUT;
    }
    free((void *)request.timed.paths);
    return status;
}
