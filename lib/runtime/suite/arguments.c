/* getopt's state belongs to the host, so the options are read here. */
#include "lib/runtime/suite/arguments.h"

#include "lib/base/duration.h"
#include "lib/base/word.h"
#include "lib/runtime/suite/results.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_SECONDS 0.05
#define MIN_SECONDS 1e-4
#define MAX_REPETITIONS 1000
#define LISTED_VALUES 8

static const char usage[] =
    "usage: %s [OPTION...] [PROBLEM...]\n"
    "Checks and times the cases of this suite: those of the problems, or all.\n"
    "\n"
    "A problem is KERNEL[/VARIANT,...][/PARAMETER=VALUES...][/cold]. What it leaves out is swept.\n"
    "Values are a list of numbers, words, shapes (64x32) and ranges: 64..1k doubles, 1k..1M:x4\n"
    "multiplies and 0..100:+25 adds.\n"
    "\n"
    "Which cases:\n"
    "  --batch FILE         the problems in FILE, one to a line; - is standard input\n"
    "  --set NAME=VALUES    other values for a parameter, in every kernel that has it\n"
    "  --filter REGEX       only those whose problem string matches\n"
    "  --exclude REGEX      and not those that match this\n"
    "  --list               print their problem strings, and run nothing\n"
    "\n"
    "How:\n"
    "  --time DURATION      for each case, such as 200ms or 2s (50ms)\n"
    "  --wait DURATION      and up to this long for its core to be quiet (GFLOPS_WAIT, or 0)\n"
    "  --repetitions N      set up and time each case N times (1)\n"
    "  --cold               put the data out of the caches before each run\n"
    "  --baseline VARIANT   the one that speedups are against (each kernel's first)\n"
    "  --check-only         check the answers, and time nothing\n"
    "\n"
    "Output:\n"
    "  --format FORMAT      table, perf (a line for each case) or json (Google Benchmark's)\n"
    "  --json FILE          also write that JSON to FILE\n"
    "  -o, --output FILE    also write the profile, for gflops report, compare and dashboard\n"
    "\n"
    "Exit status: 0; 1 if a case failed; 2 for bad usage; 77 if every case was skipped.\n"
    "\n"
    "Kernels:\n";

static void print_axis(const gflops_axis *axis, FILE *file)
{
    const gflops_values *values = &axis->declared;
    bool cut = values->count > LISTED_VALUES && axis->kind != GFLOPS_AXIS_CHOICE;
    fprintf(file, "      %s=", axis->name);
    for (size_t i = 0; i < (cut ? LISTED_VALUES / 2 : values->count); i++)
        fprintf(file, "%s%s", i ? "," : "", values->items[i].text);
    if (cut)
        fprintf(file, " and %zu more, to %s", values->count - LISTED_VALUES / 2,
                values->items[values->count - 1].text);
    putc('\n', file);
}

void gflops_suite_arguments_print_help(const gflops_suite_arguments *request,
                                       const gflops_suite *suite, FILE *file)
{
    fprintf(file, usage, request->program);
    for (size_t i = 0; i < suite->family_count; i++) {
        const gflops_suite_family *family = &suite->families[i];
        fprintf(file, "  %s", family->name);
        for (size_t variant = 0; variant < family->variant_count; variant++)
            fprintf(file, "%c%s", variant ? ',' : '/', family->variants[variant].name);
        putc('\n', file);
        for (size_t axis = 0; axis < family->axis_count; axis++)
            print_axis(&family->axes[axis], file);
    }
}

static bool read_time(gflops_suite_arguments *request, const char *value, gflops_cause *cause)
{
    return (gflops_duration_parse(value, &request->seconds) && request->seconds >= MIN_SECONDS) ||
           gflops_cause_set(cause, "'%.40s' is no duration from 0.1ms to %ds", value,
                            GFLOPS_MAX_DURATION_SECONDS);
}

static bool read_wait(gflops_suite_arguments *request, const char *value, gflops_cause *cause)
{
    return gflops_duration_parse(value, &request->wait_seconds) ||
           gflops_cause_set(cause, "'%.40s' is no duration from 0 to %ds", value,
                            GFLOPS_MAX_DURATION_SECONDS);
}

static bool read_repetitions(gflops_suite_arguments *request, const char *value,
                             gflops_cause *cause)
{
    char *end;
    long count = strtol(value, &end, 10);
    request->repetitions = (size_t)count;
    return (!*gflops_skip_blanks(end) && count >= 1 && count <= MAX_REPETITIONS) ||
           gflops_cause_set(cause, "'%.40s' is no whole number from 1 to %d", value,
                            MAX_REPETITIONS);
}

static bool read_format(gflops_suite_arguments *request, const char *value, gflops_cause *cause)
{
    for (size_t i = 0; (request->printer = gflops_printers[i]); i++)
        if (gflops_word_is(value, request->printer->name))
            return true;
    gflops_cause_set(cause, "'%.40s' is none of", value);
    for (size_t i = 0; gflops_printers[i]; i++)
        gflops_cause_list(cause, i, gflops_printers[i]->name);
    return false;
}

static bool read_set(gflops_suite_arguments *request, const char *value, gflops_cause *cause)
{
    request->selectors[request->selector_count++] = (gflops_selector){GFLOPS_SELECTOR_SET, value};
    return strchr(value, '=') || gflops_cause_set(cause, "'%.40s' is not NAME=VALUES", value);
}

static bool read_batch(gflops_suite_arguments *request, const char *value, gflops_cause *cause)
{
    (void)cause;
    request->selectors[request->selector_count++] =
        (gflops_selector){GFLOPS_SELECTOR_BATCH_FILE, value};
    return true;
}

/* One of flag, text and read is set. The aliases that begin with "benchmark" let Google Benchmark's
 * compare.py run a suite. */
typedef struct option_row {
    const char *name, *alias;
    bool *flag;
    const char **text;
    bool (*read)(gflops_suite_arguments *request, const char *value, gflops_cause *cause);
} option_row;

static bool is_named(const char *name, const char *argument, size_t length)
{
    return name && strlen(name) == length && strncmp(name, argument, length) == 0;
}

static bool find_option(option_row *found, gflops_suite_arguments *request, const char *argument)
{
    const option_row rows[] = {
        {"--help", "-h", .flag = &request->help},
        {"--list", .flag = &request->list},
        {"--cold", .flag = &request->cold},
        {"--check-only", .flag = &request->check_only},
        {"--filter", "--benchmark_filter", .text = &request->filter},
        {"--exclude", .text = &request->exclude},
        {"--baseline", .text = &request->baseline},
        {"--json", "--benchmark_out", .text = &request->json_path},
        {"--output", "-o", .text = &request->profile_path},
        {"--time", .read = read_time},
        {"--wait", .read = read_wait},
        {"--repetitions", "--benchmark_repetitions", .read = read_repetitions},
        {"--format", .read = read_format},
        {"--set", .read = read_set},
        {"--batch", .read = read_batch},
    };
    size_t length = strcspn(argument, "=");
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        *found = rows[i];
        if (is_named(found->name, argument, length) || is_named(found->alias, argument, length))
            return true;
    }
    return false;
}

static bool read_option(gflops_suite_arguments *request, int argc, char **argv, int *at,
                        gflops_cause *cause)
{
    option_row option;
    const char *argument = argv[*at], *equals = strchr(argument, '=');
    if (!find_option(&option, request, argument))
        return gflops_cause_set(cause, "unknown option '%.70s'; --help lists them", argument);
    if (option.flag) {
        *option.flag = true;
        return !equals || gflops_cause_set(cause, "%s takes no value", option.name);
    }

    const char *value = equals ? equals + 1 : ++*at < argc ? argv[*at] : "";
    if (!*value)
        return gflops_cause_set(cause, "%s needs a value", option.name);
    if (option.read)
        return option.read(request, value, cause) ||
               gflops_cause_prefix(cause, "%s: ", option.name);
    if (*option.text)
        return gflops_cause_set(cause, "%s is given twice", option.name);
    *option.text = value;
    return true;
}

bool gflops_suite_arguments_parse(gflops_suite_arguments *request, int argc, char **argv,
                                  gflops_cause *cause)
{
    *request = (gflops_suite_arguments){
        .program = argc > 0 ? argv[0] : program_invocation_name,
        .selectors = calloc((size_t)argc + 1, sizeof *request->selectors),
        .printer = gflops_printers[0],
        .seconds = DEFAULT_SECONDS,
        .wait_seconds = gflops_duration_of_wait(),
        .repetitions = 1,
    };
    if (!request->selectors)
        return gflops_cause_set(cause, "%s", strerror(ENOMEM));
    for (int at = 1; at < argc; at++) {
        if (argv[at][0] != '-')
            request->selectors[request->selector_count++] =
                (gflops_selector){GFLOPS_SELECTOR_PROBLEM, argv[at]};
        else if (!read_option(request, argc, argv, &at, cause))
            return false;
    }
    if (request->json_path && request->profile_path &&
        strcmp(request->json_path, request->profile_path) == 0)
        return gflops_cause_set(cause, "--json and --output name the same file");
    return true;
}
