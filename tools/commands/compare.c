/* gflops compare: its arguments, and the way from two sets of runs to an exit status. */
#include "tools/formats/compare.h"

#include "lib/base/duration.h"
#include "lib/base/files/file.h"
#include "lib/base/message.h"
#include "lib/base/word.h"
#include "tools/commands/arguments.h"
#include "tools/commands/command.h"
#include "tools/commands/compare/measure.h"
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
    "run. With --run they are shell commands, which is the way to judge time on a\n"
    "machine that is not quiet.\n"
    "\n"
    "      --run                    run OLD and NEW in turns, until each change of\n"
    "                               time is decided, and show its 95% interval\n"
    "      --time DURATION          start no more runs after so long; by default\n"
    "                               30s, or up to 5min if that gives too few\n"
    "      --max-flop-increase PCT  fail if an entry's flop grew by more, alone or with\n"
    "                               its integer operations; 0 allows none\n"
    "      --max-slowdown PCT       fail if an entry's time grew by more\n"
    "      --allow-unjudged         list what a gate cannot judge, such as an\n"
    "                               incomplete count, without failing for it\n"
    "  -f, --format FORMAT          text (the default), json or markdown\n"
    "  -o, --output FILE            write there, and not to standard output\n"
    "  -h, --help                   show this help\n"
    "\n"
    "Environment:\n"
    "  GFLOPS_PEAK                  peaks per thread to use instead, such as f64=48\n"
    "\n"
    "Examples:\n"
    "  gflops compare --max-flop-increase 0 old.json new.json\n"
    "  gflops compare --max-slowdown 5 --run 'base/bench' './bench'\n"
    "  gflops dashboard --compare old.json new.json\n"
    "\n"
    "Exit status: 0 on success; 1 if a gate fails or has nothing to judge, or if no\n"
    "entry is on both sides; 2 on bad usage or bad input, or if a command fails.\n";

typedef struct compare_request {
    int format;
    const char *output; /* NULL for standard output */
    bool run;
    double budget; /* in seconds; 0 unless it is given */
    gflops_gates gates;
    gflops_pairs pairs;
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

static bool take_budget(const char *value, void *seconds)
{
    if (gflops_duration_parse(value, seconds) && *(double *)seconds > 0)
        return true;
    gflops_message_error("--time takes a duration up to 1h, such as 2s or 5min, not '%s'", value);
    return false;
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
    gflops_pairing_find_renamed(sides);
    int status = gflops_comparison_build(&request->comparison, sides[GFLOPS_OLD], sides[GFLOPS_NEW],
                                         request->run ? &request->pairs : NULL);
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

/* What is wrong is better known before the runs than after them. */
static bool measure(compare_request *request, char *const *commands, gflops_runs *sides)
{
    int status = request->output ? gflops_file_check(request->output) : 0;
    if (status != 0)
        gflops_message_error("cannot write %s: %s", request->output, strerror(-status));
    else if (!*gflops_skip_blanks(commands[GFLOPS_OLD]) ||
             !*gflops_skip_blanks(commands[GFLOPS_NEW]))
        gflops_message_error("--run takes two commands, and one is empty");
    else
        return gflops_compare_measure(commands, request->budget, &request->gates, sides,
                                      &request->pairs);
    return false;
}

int gflops_command_compare(int argc, char **argv)
{
    compare_request request = {.output = "-"};
    const gflops_argument options[] = {
        {"run", .flag = &request.run},
        {"time", .take = take_budget, .target = &request.budget},
        {"max-flop-increase", .take = take_flop_limit, .target = &request.gates},
        {"max-slowdown", .take = take_time_limit, .target = &request.gates},
        {"allow-unjudged", .flag = &request.gates.allow_unjudged},
        {"format", 'f', .choice = &request.format, GFLOPS_ONE_OF(formats)},
        {"output", 'o', .text = &request.output},
        {0},
    };
    int status;
    if (!gflops_arguments_read(argc, argv, options, GFLOPS_OPERANDS_FILES, help, &status))
        return status;
    if (argc - optind != GFLOPS_SIDE_COUNT) {
        gflops_message_error("compare takes two arguments, OLD and NEW, and got %d; %s",
                             argc - optind,
                             request.run ? "put each command in quotes"
                                         : "for several runs a side, give two folders");
        return status;
    }
    if (request.budget > 0 && !request.run) {
        gflops_message_error("--time needs --run");
        return status;
    }
    if (strcmp(request.output, "-") == 0)
        request.output = NULL;

    gflops_runs sides[GFLOPS_SIDE_COUNT] = {0};
    bool read = !request.run || measure(&request, argv + optind, sides);
    for (int side = 0; !request.run && side < GFLOPS_SIDE_COUNT; side++)
        read &= gflops_runs_read(&sides[side], argv[optind + side], request.output);
    if (read)
        status = compare(&request, sides);
    gflops_comparison_free(&request.comparison);
    gflops_pairs_free(&request.pairs);
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++)
        gflops_runs_free(&sides[side]);
    return status;
}
