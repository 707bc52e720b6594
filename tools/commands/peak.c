/* gflops peak: its arguments, and which kernels it measures on how many threads. */
#include "tools/commands/peak/output.h"

#include "lib/base/message.h"
#include "lib/base/options.h"
#include "lib/measure/core_roofs.h"
#include "lib/measure/kernels/cpu.h"
#include "lib/measure/this_machine.h"
#include "lib/measure/timing/team.h"
#include "lib/model/job_peak.h"
#include "tools/commands/arguments.h"
#include "tools/commands/command.h"
#include "tools/commands/peak/add_to.h"
#include "tools/commands/peak/roofs.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#define CLOCK_ROUNDS 2

static const struct peak_format {
    const char *name;
    int (*write)(const gflops_peak_result *result, FILE *file);
} formats[] = {
    {"text", gflops_peak_text},
    {"json", gflops_peak_json},
    {"csv", gflops_peak_csv},
    {"markdown", gflops_peak_markdown},
};

static const char *const halves[] = {"compute", "memory"};

static const char help[] =
    "Usage: gflops peak [OPTION]...\n"
    "  or:  gflops peak --add-to PROFILE...\n"
    "Measures this machine's flop per cycle and peak GFlops for each precision,\n"
    "instruction set and mix of operations, and the GB/s of L1, L2, L3 and DRAM, on\n"
    "one thread and on all that taskset and cgroups allow. It takes a few seconds, and\n"
    "caches the figures for profiles and benchmarks to use.\n"
    "\n"
    "  -f, --format FORMAT    text (the default), json, csv or markdown\n"
    "      --only WHAT        compute (which -p and -i imply) or memory\n"
    "  -p, --precision NAME   only this precision: f16, bf16, f32, f64, f80, int8 or\n"
    "                         int16\n"
    "  -i, --isa NAME         only this instruction set: scalar, x87, sse2, ssse3, avx,\n"
    "                         avx2, avx512, amx, neon, or sve with its bits (sve256)\n"
    "  -t, --threads N        use at most N threads\n"
    "      --add-to           print nothing, and store the roofs in these profiles\n"
    "      --reset            first forget the cached peaks, which otherwise only rise\n"
    "  -h, --help             show this help\n"
    "\n"
    "Environment:\n"
    "  XDG_CACHE_HOME         the cache is in its folder gflops; ~/.cache by default\n"
    "  COLUMNS, NO_COLOR      the width of text; no colour\n"
    "\n"
    "Examples:\n"
    "  gflops peak\n"
    "  gflops peak --only memory --threads 4\n"
    "  taskset -c 0-7 gflops peak --precision f64 --format csv\n"
    "\n"
    "Exit status: 0 on success, 2 on bad usage or when nothing could be measured.\n";

typedef struct request {
    int format;
    int precision;   /* -1 for all */
    const char *isa; /* NULL for all */
    size_t threads;
    bool compute, memory;
    bool reset, add_to;
} request;

/* Whether to go on. If not, *status is the exit status. */
static bool read_arguments(request *asked, int argc, char **argv, int *status)
{
    *asked = (request){.precision = -1, .threads = GFLOPS_MACHINE_MAX_THREADS};
    int half = -1;
    const gflops_argument options[] = {
        {"format", 'f', .choice = &asked->format, GFLOPS_ONE_OF(formats)},
        {"only", .choice = &half, GFLOPS_ONE_OF(halves)},
        {"precision", 'p', .choice = &asked->precision, GFLOPS_ONE_OF(gflops_precisions)},
        {"isa", 'i', .text = &asked->isa},
        {"threads", 't', .count = &asked->threads, .max = GFLOPS_MACHINE_MAX_THREADS},
        {"add-to", .flag = &asked->add_to},
        {"reset", .flag = &asked->reset},
        {0},
    };
    if (!gflops_arguments_read(argc, argv, options, GFLOPS_OPERANDS_FILES, help, status))
        return false;
    bool chooses = asked->format || half >= 0 || asked->precision >= 0 || asked->isa ||
                   asked->threads < GFLOPS_MACHINE_MAX_THREADS || asked->reset;
    if (asked->add_to && (chooses || optind == argc)) {
        gflops_message_error("--add-to takes one or more profiles, and no other option");
        return false;
    }
    if (!asked->add_to && optind < argc) {
        gflops_message_error("unexpected argument '%s'; see 'gflops peak --help'", argv[optind]);
        return false;
    }
    asked->compute = half != 1;
    asked->memory = half != 0 && asked->precision < 0 && !asked->isa;
    if (!asked->compute && !asked->memory)
        gflops_message_error(
            "--precision and --isa choose compute kernels; --only memory runs none");
    return asked->compute || asked->memory;
}

static gflops_core_choice choose(const request *asked)
{
    gflops_core_choice choice = GFLOPS_WHOLE_CORE;
    if (asked->precision >= 0)
        choice.units = 1U << gflops_unit_of(asked->precision, false) |
                       1U << gflops_unit_of(asked->precision, true);
    choice.isa = asked->isa;
    choice.instructions = asked->precision < 0 && !asked->isa;
    return choice;
}

static bool has_kernels(const request *asked, const gflops_machine *machine)
{
    gflops_core_choice choice = choose(asked);
    if (choice.instructions && gflops_machine_has_matrix_unit(machine) &&
        !gflops_cpu_matrix_is_enabled())
        gflops_message_warn("amx is left out: the operating system does not permit it");
    if (gflops_core_next_kernel(&choice, NULL))
        return true;
    gflops_message_error("no kernel for %s%s%s runs here; the instruction sets are: %s",
                         asked->precision >= 0 ? gflops_precisions[asked->precision].name
                                               : "any precision",
                         asked->isa ? " with " : "", asked->isa ? asked->isa : "",
                         *machine->isas ? machine->isas : "none");
    return false;
}

/* The kernel's flop per cycle on so many threads, at the clock that they have while they run it. */
static int add_peak(gflops_machine *machine, const gflops_machine *per_cycle,
                    const gflops_topology *topology, const gflops_kernel *kernel, unsigned threads)
{
    gflops_roof roof;
    if (!gflops_machine_roof_like(per_cycle, (gflops_peak[]){gflops_kernel_peak(kernel)}, threads,
                                  &roof))
        return 0;
    gflops_timed_loop loop = gflops_kernel_timed(kernel);
    double clock_ghz = 0;
    for (int i = 0; i < CLOCK_ROUNDS; i++) {
        gflops_round round;
        int status = gflops_team_run(topology->cpus, threads, &loop, &round);
        if (status != 0)
            return status;
        clock_ghz = fmax(clock_ghz, fmax(round.clock_ghz, round.rate / roof.peak.flop_per_cycle));
    }
    gflops_peak_set_clock(&roof.peak, clock_ghz);
    return gflops_machine_set_peak(machine, &roof.peak);
}

/* Only the roofs are measured at several thread counts, so that 128 cores take no longer than a
 * few. */
static int add_kernel(gflops_machine *machine, const gflops_machine *per_cycle,
                      const gflops_topology *topology, const gflops_kernel *kernel)
{
    bool is_roof = kernel == gflops_kernel_roof(gflops_kernel_unit(kernel));
    int status = 0;
    for (unsigned threads = 1; status == 0 && threads != 0;
         threads = gflops_topology_next_team_size(topology, threads))
        if (is_roof || threads == 1 || threads == topology->max_threads)
            status = add_peak(machine, per_cycle, topology, kernel, threads);
    return status;
}

static int measure_compute(gflops_peak_result *result, gflops_survey *survey, const request *asked)
{
    gflops_core_choice choice = choose(asked);
    gflops_machine per_cycle = gflops_machine_without_rates(&result->machine);
    int status =
        gflops_core_measure(survey, &choice) ?: gflops_core_recall(&per_cycle, survey, &choice);
    result->machine.timings = per_cycle.timings;
    result->machine.highest_clock_ghz = per_cycle.highest_clock_ghz;
    for (int precision = 0; precision < GFLOPS_PRECISION_COUNT; precision++)
        for (const gflops_kernel *at = NULL;
             status == 0 && (at = gflops_core_next_kernel(&choice, at));)
            if ((int)at->precision == precision)
                status = add_kernel(&result->machine, &per_cycle, &survey->topology, at);
    gflops_machine_free(&per_cycle);
    return status;
}

static void warn_of_obstacles(const gflops_memory_findings *findings, unsigned most_threads)
{
    for (unsigned team = 0; team < 2; team++)
        for (int level = 0; level < GFLOPS_LEVEL_COUNT; level++)
            if (findings->obstacles[team][level])
                gflops_message_warn("no %s bandwidth for %u thread%s: %s", gflops_level_name(level),
                                    team ? most_threads : 1, team ? "s" : "",
                                    findings->obstacles[team][level]);
}

static void save(gflops_cache *cache)
{
    int status = gflops_cache_save(cache);
    if (!cache->path)
        gflops_message_warn("the peaks are not cached: neither XDG_CACHE_HOME nor HOME is set");
    else if (status != 0)
        gflops_message_warn("the peaks are not cached: %s: %s", cache->path, strerror(-status));
}

static int measure(gflops_peak_result *result, gflops_survey *survey, const request *asked)
{
    gflops_progress progress = gflops_progress_start();
    gflops_roofs_wait_for_cache(&survey->cache, &progress);
    int status = asked->reset ? gflops_cache_forget(&survey->cache) : 0;
    if (status != 0) {
        gflops_message_error("cannot remove %s: %s", survey->cache.path, strerror(-status));
        return 0;
    }
    if (asked->threads < survey->topology.max_threads)
        survey->topology.max_threads = asked->threads;

    gflops_progress_show(&progress, "measuring");
    if (asked->compute)
        status = measure_compute(result, survey, asked);
    if (status == 0 && asked->memory)
        status = gflops_roofs_measure_memory(&result->machine, survey, &result->memory);
    gflops_progress_clear(&progress);
    warn_of_obstacles(&result->memory, survey->topology.max_threads);
    save(&survey->cache);
    return status;
}

static bool find_peaks(gflops_peak_result *result, const request *asked)
{
    if (asked->compute && !has_kernels(asked, &result->machine) && !asked->memory)
        return false;
    gflops_survey survey;
    int status = gflops_survey_open(&survey, &result->machine);
    if (status == 0) {
        status = measure(result, &survey, asked);
        gflops_survey_close(&survey);
    }
    if (status != 0)
        gflops_message_error("cannot measure: %s", strerror(-status));
    return status == 0 && result->machine.peak_count + result->machine.bandwidth_count > 0;
}

int gflops_command_peak(int argc, char **argv)
{
    request asked;
    int status;
    if (!read_arguments(&asked, argc, argv, &status))
        return status;
    if (asked.add_to)
        return gflops_roofs_add_to(argv + optind, argc - optind) ? GFLOPS_EXIT_OK
                                                                 : GFLOPS_EXIT_BAD_INPUT;
    if (asked.compute && gflops_option_text(GFLOPS_OPTION_PEAK))
        gflops_message_warn("GFLOPS_PEAK is set: reports will use it, and not what is measured");

    gflops_peak_result result = {0};
    gflops_machine_describe(&result.machine);
    bool done = find_peaks(&result, &asked);
    if (done && formats[asked.format].write(&result, stdout) != 0) {
        gflops_message_error("out of memory");
        done = false;
    }
    gflops_machine_free(&result.machine);
    return done ? GFLOPS_EXIT_OK : GFLOPS_EXIT_BAD_INPUT;
}
