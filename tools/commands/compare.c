/* gflops compare: its arguments, and the way from two sets of runs to an exit status. */
#include "tools/formats/compare.h"

#include "lib/base/files/file.h"
#include "lib/base/message.h"
#include "tools/commands/arguments.h"
#include "tools/commands/command.h"
#include "tools/commands/input/runs.h"

#include <string.h>

static const struct compare_format {
    const char *name;
    int (*write)(const gflops_comparison *comparison, const gflops_gates *gates, FILE *file);
} formats[] = {
    {"text", gflops_compare_text},
    {"json", gflops_compare_json},
    {"markdown", gflops_compare_markdown},
};

static const char help[] =
    "Usage: gflops compare [OPTION]... OLD NEW\n"
    "Shows what changed in flop, operations, time and percent of peak. OLD and NEW\n"
    "are each a profile, '-' for standard input, or a folder with a *.json for each\n"
    "run. Five runs a side, alternating, tell a change of time from noise best.\n"
    "\n"
    "      --max-flop-increase PCT  fail if an entry's flop grew by more; 0 allows none\n"
    "      --max-slowdown PCT       fail if an entry's time grew by more, beyond noise\n"
    "      --allow-unjudged         list what a gate cannot judge, such as an\n"
    "                               incomplete count, without failing for it\n"
    "      --format FORMAT          text (default), json or markdown\n"
    "  -o, --output FILE            write there, and not to standard output\n"
    "  -h, --help                   show this help\n"
    "\n"
    "Environment:\n"
    "  GFLOPS_PEAK                  peaks per thread to use instead, such as f64=48\n"
    "\n"
    "Examples:\n"
    "  gflops compare --max-flop-increase 0 old.json new.json\n"
    "  gflops compare --max-slowdown 10 --format markdown old/ new/\n"
    "  gflops dashboard --compare old.json new.json\n"
    "\n"
    "Exit status: 0 on success; 1 if a gate fails or has nothing to judge, or if no\n"
    "entry is on both sides; 2 on bad usage or bad input.\n";

typedef struct compare_request {
    int format;
    const char *output; /* NULL for standard output */
    gflops_gates gates;
    gflops_comparison comparison;
} compare_request;

static bool take_limit(const char *value, gflops_gates *gates, int gate)
{
    gates->items[gate].set = gflops_limit_parse(value, &gates->items[gate].limit);
    if (!gates->items[gate].set)
        gflops_message_error("--%s takes a percentage from 0 to %d with at most six decimals, "
                             "not '%s'",
                             gflops_gate_kinds[gate].name, GFLOPS_LIMIT_MAX_PERCENT, value);
    return gates->items[gate].set;
}

static bool take_flop_limit(const char *value, void *gates)
{
    return take_limit(value, gates, GFLOPS_GATE_FLOP);
}

static bool take_time_limit(const char *value, void *gates)
{
    return take_limit(value, gates, GFLOPS_GATE_TIME);
}

static int write_format(FILE *file, const void *context)
{
    const compare_request *request = context;
    return formats[request->format].write(&request->comparison, &request->gates, file);
}

/* For the log of a job whose results went elsewhere. */
static void print_outcome(const compare_request *request)
{
    if (request->comparison.in_both == 0) {
        gflops_message_error("nothing to compare: no region, function or benchmark is in both");
        return;
    }
    for (int index = 0; index < GFLOPS_GATE_COUNT; index++) {
        const struct gflops_gate *gate = &request->gates.items[index];
        const char *name = gflops_gate_kinds[index].name;
        size_t open = gate->counts[GFLOPS_OUTCOME_NOISE] + gate->counts[GFLOPS_OUTCOME_UNJUDGED];
        if (gate->set && !gate->passed)
            gflops_message_error("--%s failed", name);
        else if (open > 0)
            gflops_message_error("--%s passed, with %zu in doubt", name, open);
    }
}

static int compare(compare_request *request, const gflops_runs sides[GFLOPS_SIDE_COUNT])
{
    int status =
        gflops_comparison_build(&request->comparison, sides[GFLOPS_OLD], sides[GFLOPS_NEW]);
    if (status == 0) {
        gflops_gates_apply(&request->gates, &request->comparison);
        status = request->output ? gflops_file_replace(request->output, write_format, request)
                                 : write_format(stdout, request);
    }
    if (status != 0) {
        gflops_message_error("cannot write %s: %s",
                             request->output ? request->output : "the comparison",
                             strerror(-status));
        return GFLOPS_EXIT_BAD_INPUT;
    }
    fflush(stdout);
    print_outcome(request);
    return request->gates.passed ? GFLOPS_EXIT_OK : GFLOPS_EXIT_GATE;
}

int gflops_command_compare(int argc, char **argv)
{
    compare_request request = {.output = "-"};
    const gflops_argument options[] = {
        {"max-flop-increase", .take = take_flop_limit, .target = &request.gates},
        {"max-slowdown", .take = take_time_limit, .target = &request.gates},
        {"allow-unjudged", .flag = &request.gates.allow_unjudged},
        {"format", .choice = &request.format, GFLOPS_ONE_OF(formats)},
        {"output", 'o', .text = &request.output},
        {0},
    };
    int status;
    if (!gflops_arguments_read(argc, argv, options, GFLOPS_OPERANDS_FILES, help, &status))
        return status;
    if (argc - optind != GFLOPS_SIDE_COUNT) {
        gflops_message_error(
            "compare takes two arguments, OLD and NEW, and got %d; for several runs "
            "a side, give two folders",
            argc - optind);
        return status;
    }
    if (strcmp(request.output, "-") == 0)
        request.output = NULL;

    gflops_runs sides[GFLOPS_SIDE_COUNT];
    bool read = true;
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++)
        read &= gflops_runs_read(&sides[side], argv[optind + side], request.output);
    if (read)
        status = compare(&request, sides);
    gflops_comparison_free(&request.comparison);
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++)
        gflops_runs_free(&sides[side]);
    return status;
}
