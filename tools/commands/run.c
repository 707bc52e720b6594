/* gflops run: its arguments, and the profile's way to a file. The work is in run/. */
#include "lib/base/files/file.h"
#include "lib/base/files/name_pattern.h"
#include "lib/base/message.h"
#include "lib/base/options.h"
#include "lib/derive/metrics.h"
#include "lib/model/snapshot.h"
#include "lib/text/textfile.h"
#include "tools/commands/arguments.h"
#include "tools/commands/command.h"
#include "tools/commands/input/input.h"
#include "tools/commands/peak/roofs.h"
#include "tools/formats/sections/report.h"
#include "tools/record/hotspot_names.h"
#include "tools/record/launch/hardware.h"
#include "tools/record/launch/request.h"
#include "tools/record/sampler/sampler.h"
#include "tools/record/snapshots.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char help[] =
    "Usage: gflops run [OPTION]... [--] PROGRAM [ARGUMENT]...\n"
    "Runs an unmodified program, with all of its threads and children, and records\n"
    "its flop and its time by function, loop and source line. A report of one screen,\n"
    "with what to fix first, goes to standard error; 'gflops report' and 'gflops\n"
    "dashboard' show the rest. Under mpirun or srun each rank writes its own file,\n"
    "and only rank 0 prints a report.\n"
    "\n"
    "  -o, --output FILE  write the profile to FILE, gflops.json by default; %p is\n"
    "                     the program's process id, %r its MPI rank. The\n"
    "                     earlier gflops.json is kept as gflops.json.old\n"
    "      --bytes        simulate the caches all the time, not in bursts: closer,\n"
    "                     but several times slower\n"
    "      --call-paths   count the flop of each call path\n"
    "      --no-python    do not follow the lines of Python code\n"
    "      --frequency HZ sample each thread HZ times a second, from 10 to 10000;\n"
    "                     1000 by default\n"
    "      --hardware     read the CPU's counters too, and show their flop, cycles\n"
    "                     and instructions beside the counts\n"
    "      --native-time  run the program again without the tracer, and take the\n"
    "                     times from that run\n"
    "      --no-trace     count only what the program's own macros count\n"
    "      --prometheus DIR\n"
    "                     keep a file of metrics current in DIR, for node_exporter's\n"
    "                     textfile collector\n"
    "      --snapshot INTERVAL\n"
    "                     write the profile so far every INTERVAL, such as 30s, so\n"
    "                     that a job that is killed keeps its figures\n"
    "  -q, --quiet        print no report\n"
    "  -h, --help         show this help\n"
    "\n"
    "Environment:\n"
    "  GFLOPS_EVENTS      more PAPI events to read, separated by commas\n"
    "  GFLOPS_PEAK        peaks per thread to use instead, such as f64=48,f32=96\n"
    "  GFLOPS_SNAPSHOT    the default for --snapshot\n"
    "  GFLOPS_PROMETHEUS  the default for --prometheus\n"
    "  GFLOPS_JOB         the job's name in those metrics\n"
    "  GFLOPS_CACHES      cache sizes to simulate, as 32K,512K,8M; or none\n"
    "\n"
    "Examples:\n"
    "  gflops run -- python3 model.py && gflops report\n"
    "  gflops run --native-time -o solver.json -- ./solver < input\n"
    "  mpirun -n 4 gflops run -o 'rank%r.json' -- ./solver\n"
    "\n"
    "Exit status: the program's. 127 if it is not found, 126 if it cannot be run or\n"
    "traced, 2 on bad usage or if the profile cannot be written.\n";

typedef struct run_command {
    gflops_run_request request;
    const char *metrics_folder; /* of the option */
    bool no_trace, quiet;
} run_command;

static gflops_textfile textfile;

static bool take_interval(const char *value, void *seconds)
{
    if (gflops_snapshot_parse_interval(value, seconds))
        return true;
    gflops_message_error("--snapshot takes a duration " GFLOPS_SNAPSHOT_INTERVALS ", not '%s'",
                         value);
    return false;
}

static bool take_frequency(const char *value, void *hertz)
{
    char *end;
    double number = strtod(value, &end);
    end += strspn(end, " \t");
    if (*end == 'k' || *end == 'K') {
        number *= 1000;
        end++;
    }
    end += strncasecmp(end, "Hz", 2) == 0 ? 2 : 0;
    if (!end[strspn(end, " \t")] && number >= GFLOPS_LEAST_SAMPLE_HERTZ &&
        number <= GFLOPS_MOST_SAMPLE_HERTZ) {
        *(unsigned *)hertz = (unsigned)number;
        return true;
    }
    gflops_message_error("--frequency takes samples a second, from %d to %d, not '%s'",
                         GFLOPS_LEAST_SAMPLE_HERTZ, GFLOPS_MOST_SAMPLE_HERTZ, value);
    return false;
}

/* Whether to go on. If not, *status is the exit status. */
static bool parse(run_command *command, int argc, char **argv, int *status)
{
    gflops_run_request *request = &command->request;
    request->sample_hertz = GFLOPS_DEFAULT_SAMPLE_HERTZ;
    const gflops_argument options[] = {
        {"output", 'o', .text = &request->pattern},
        {"bytes", .flag = &request->bytes},
        {"call-paths", .flag = &request->call_paths},
        {"no-python", .flag = &request->no_python},
        {"frequency", .take = take_frequency, .target = &request->sample_hertz},
        {"hardware", .flag = &request->hardware},
        {"native-time", .flag = &request->native_time},
        {"no-trace", .flag = &command->no_trace},
        {"prometheus", .text = &command->metrics_folder},
        {"snapshot", .take = take_interval, .target = &request->snapshot_seconds},
        {"quiet", 'q', .flag = &command->quiet},
        {0},
    };
    if (!gflops_arguments_read(argc, argv, options, GFLOPS_OPERANDS_COMMAND, help, status))
        return false;
    if (strcmp(request->pattern, "-") == 0)
        request->pattern = "/dev/stdout";
    if (optind == argc)
        gflops_message_error("no program to run; see 'gflops run --help'");
    else if (command->no_trace && (request->bytes || request->call_paths || request->native_time))
        gflops_message_error("--bytes, --call-paths and --native-time need the tracer, which "
                             "--no-trace turns off");
    else
        return true;
    return false;
}

static bool is_writable(const char *path, int status)
{
    if (status != 0)
        gflops_message_error("cannot write the profile to %s: %s", path, strerror(-status));
    return status == 0;
}

static bool check_output(run_command *command)
{
    char *path = gflops_run_output_path(&command->request, getpid());
    if (!path)
        return is_writable(command->request.pattern, -ENOMEM);
    const char *program = command->request.program.file;
    bool is_program = gflops_files_include((gflops_files){&program, 1}, path);
    if (is_program)
        gflops_message_error("--output %s would replace the program", path);
    bool writable = !is_program && is_writable(path, gflops_file_check(path));
    command->request.needs_descriptors =
        command->request.native_time || gflops_file_names_descriptor(path);
    free(path);
    return writable;
}

/* A name with the program's id in it is not known yet. */
static bool take_output(gflops_run_request *request)
{
    request->file = mmap(NULL, sizeof *request->file, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (request->file == MAP_FAILED)
        return is_writable(request->pattern, -errno);
    gflops_output_file_start(request->file);

    char *folder = getcwd(NULL, 0);
    gflops_pattern_claim(request->pattern, folder);
    char *path = gflops_run_output_path(request, 1), *other = gflops_run_output_path(request, 2);
    if (path && other && strcmp(path, other) == 0)
        gflops_output_file_clear(request->file, path,
                                 strcmp(request->pattern, GFLOPS_DEFAULT_PROFILE) == 0);
    free(other);
    free(path);
    free(folder);
    return true;
}

static void publish(const gflops_profile *profile, double next)
{
    gflops_textfile_update(&textfile, profile, next);
}

/* The programs' libgflops writes their regions into files of its own, under the same job's name.
 * A variable may be set for a whole site, so a bad one does not stop the run. */
static bool open_metrics(run_command *command)
{
    const char *folder = command->metrics_folder ?: gflops_option_text(GFLOPS_OPTION_PROMETHEUS);
    if (!folder)
        return true;
    bool is_open = gflops_textfile_open(&textfile, folder);
    setenv("GFLOPS_PROMETHEUS", is_open ? textfile.folder : "", true);
    if (!is_open)
        return !command->metrics_folder;
    setenv("GFLOPS_JOB", textfile.job, true);
    command->request.publish = publish;
    command->request.publish_seconds = gflops_textfile_interval(command->request.snapshot_seconds);
    return true;
}

static bool deliver(const run_command *command, gflops_run_result *result)
{
    const gflops_run_request *request = &command->request;
    gflops_profile *profile = &result->profile;
    gflops_run_add_roofs(request, result);
    if (result->out_of_memory) {
        profile->total.incomplete |= GFLOPS_INCOMPLETE_LIMIT;
        gflops_message_error("out of memory: the profile is incomplete");
    }
    gflops_profile_name_hotspots(profile);

    int status = gflops_run_write(request, result, false);
    const char *path = *request->file->path ? request->file->path : request->pattern;
    bool saved = is_writable(path, status);
    /* A job's ranks share one terminal. */
    if ((!command->quiet && profile->role.rank == 0) || !saved)
        gflops_report_after_run(profile, saved ? path : NULL, STDERR_FILENO);
    return saved;
}

static int profile_program(run_command *command)
{
    if (!check_output(command) || !open_metrics(command))
        return GFLOPS_EXIT_BAD_INPUT;
    gflops_launcher_identify(&command->request.launch);
    /* Before the program starts, no rank is at work yet, and a snapshot or a job that is killed has
     * its roofs too. */
    if (!gflops_roofs_find_all(&command->request.machine, command->request.launch.launcher))
        return GFLOPS_EXIT_BAD_INPUT;
    gflops_child_prepare();
    if (!take_output(&command->request))
        return GFLOPS_EXIT_BAD_INPUT;
    gflops_snapshots_set_environment(&command->request, true);
    gflops_run_hardware_begin(&command->request);

    gflops_run_result result = {0};
    int refusal = command->no_trace ? gflops_run_untraced(&command->request, &result)
                                    : gflops_run_traced(&command->request, &result);
    if (refusal != 0) {
        gflops_output_file_restore(command->request.file);
        return refusal;
    }
    gflops_run_hardware_end(&result);
    bool saved = deliver(command, &result);
    gflops_profile_free(&result.profile);

    int status = gflops_child_propagate_exit(&result.child);
    return status == GFLOPS_EXIT_OK && !saved ? GFLOPS_EXIT_BAD_INPUT : status;
}

int gflops_command_run(int argc, char **argv)
{
    run_command command = {.request.pattern = GFLOPS_DEFAULT_PROFILE};
    command.request.snapshot_seconds = gflops_snapshot_interval_of_setting();
    int status;
    if (!parse(&command, argc, argv, &status))
        return status;
    status = gflops_program_file_find(&command.request.program, argv + optind);
    if (status == 0)
        status = profile_program(&command);
    gflops_textfile_close(&textfile);
    gflops_program_file_free(&command.request.program);
    gflops_machine_free(&command.request.machine);
    return status;
}
