/* gflops merge: its arguments, and the way from many files to one. */
#include "lib/base/files/file.h"
#include "lib/base/message.h"
#include "lib/merge/job_merge.h"
#include "lib/store/json/stream.h"
#include "lib/store/save.h"
#include "tools/commands/arguments.h"
#include "tools/commands/command.h"
#include "tools/commands/input/file_list.h"
#include "tools/commands/input/gather.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Usage: gflops merge -o OUT [OPTION]... [FILE]...\n"
    "Merges the profiles of a job's ranks, or of any processes, into one file that\n"
    "every other command reads. A FILE may be a folder, which stands for its *.json,\n"
    "or a merged file; '-' is standard input. A process counts once, however often\n"
    "it is given. Missing and killed ranks are named, and mark the result partial.\n"
    "\n"
    "  -o, --output FILE      write the result to FILE; '-' is standard output\n"
    "      --files-from FILE  take more names from FILE, one on each line\n"
    "      --jobs WHICH       what to keep if the files are of several jobs: one (the\n"
    "                         default, which refuses them), latest or all\n"
    "      --times-from FILE  take the times from gflops run --no-trace, or from a\n"
    "                         run built with GFLOPS_TIME_ONLY; give its folder or\n"
    "                         merged file, or repeat the option\n"
    "  -q, --quiet            print no warnings; the result still has them\n"
    "  -h, --help             show this help\n"
    "\n"
    "Examples:\n"
    "  mpirun -n 4 gflops run -- ./solver && gflops merge -o job.json gflops.*.json\n"
    "  gflops merge -o job.json --jobs latest ranks/\n"
    "  gflops merge -o job.json --times-from timed/ counted/\n"
    "\n"
    "Exit status: 0 on success, partial or not; 2 on bad usage or bad input.\n";

enum {
    JOBS_ONE,
    JOBS_LATEST,
    JOBS_ALL,
};

static const char *const job_choices[] = {"one", "latest", "all"};

typedef struct merge_request {
    const char *output;
    gflops_files files, lists, timed;
    int jobs;
    bool quiet;
} merge_request;

/* The shell makes "-o *.json" of a forgotten name, and the first rank's file is then no input. */
static bool holds_a_rank(const char *path)
{
    struct stat status;
    bool is_file = strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    FILE *file = is_file ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    /* A merged file may be large, and shows what it is by its first keys. */
    gflops_json_stream stream = {.file = file};
    bool is_rank = false, known = !gflops_json_stream_open(&stream);
    for (json_t *key; !known && (key = gflops_json_stream_key(&stream)); json_decref(key)) {
        is_rank = strcmp(json_string_value(key), "job") == 0;
        known = is_rank || strcmp(json_string_value(key), "parts") == 0;
        if (!known)
            json_decref(gflops_json_stream_value(&stream));
    }
    fclose(file);
    return is_rank;
}

static bool may_write(const char *output, gflops_files files, gflops_files timed)
{
    int status = strcmp(output, "-") == 0 ? 0 : gflops_file_check(output);
    if (files.count == 0)
        gflops_message_error("no files to merge; see 'gflops merge --help'");
    else if (gflops_files_include(files, output) || gflops_files_include(timed, output))
        gflops_message_error("--output %s would replace a profile that is being read", output);
    else if (holds_a_rank(output))
        gflops_message_error("--output %s would replace the profile of a rank", output);
    else if (status != 0)
        gflops_message_error("cannot write %s: %s", output, strerror(-status));
    else
        return true;
    return false;
}

/* The result of an earlier merge into a folder is no input of the next. */
static bool gather(gflops_gathering *gathering, const merge_request *request)
{
    const char *output = request->output;
    gflops_file_list files = {0}, timed = {0};
    bool done = gflops_file_list_add(&files, request->files, output) &&
                gflops_file_list_add(&timed, request->timed, output);
    for (size_t i = 0; done && i < request->lists.count; i++)
        done = gflops_file_list_read(&files, request->lists.paths[i], output);

    gflops_progress progress = gflops_progress_start();
    done = done &&
           may_write(output, gflops_file_list_files(&files), gflops_file_list_files(&timed)) &&
           gflops_gather(gathering, gflops_file_list_files(&files), gflops_file_list_files(&timed),
                         &progress);
    gflops_progress_clear(&progress);
    gflops_file_list_free(&files);
    gflops_file_list_free(&timed);
    return done;
}

static bool choose_job(gflops_bundle *bundle, const merge_request *request)
{
    if (bundle->count == 0 || gflops_jobs_sort(bundle->parts, bundle->count) == 1 ||
        request->jobs == JOBS_ALL)
        return true;
    if (request->jobs == JOBS_LATEST) {
        size_t first = gflops_jobs_latest(bundle->parts, bundle->count), all = bundle->count;
        gflops_bundle_keep(bundle, first,
                           gflops_jobs_first_length(bundle->parts + first, all - first));
        if (!request->quiet)
            gflops_message_error("left out %zu of %zu profiles, which are not of the latest job",
                                 all - bundle->count, all);
        return true;
    }
    char *jobs = gflops_jobs_text(bundle->parts, bundle->count);
    gflops_message_error("the files are from different jobs: %s", jobs ?: "");
    gflops_message_error("give --jobs latest for the last one alone, or --jobs all to add them up");
    free(jobs);
    return false;
}

/* The file holds the parts alone. They are merged here for the warnings. */
static bool deliver(gflops_gathering *gathering, const merge_request *request)
{
    const char *output = request->output;
    gflops_profile merged = {.parts = gathering->counted, .timed_parts = gathering->timed};
    int status = strcmp(output, "-") == 0 ? gflops_profile_write_json(stdout, &merged)
                                          : gflops_profile_save(&merged, output);
    if (status != 0) {
        gflops_message_error("cannot write %s: %s", output, strerror(-status));
    } else if (!request->quiet) {
        gflops_gathering_merge(gathering, &merged);
        for (size_t i = 0; i < merged.warning_count; i++)
            gflops_message_error("warning: %s", merged.warnings[i]);
        gflops_profile_free(&merged);
    }
    return status == 0;
}

static bool serve(const merge_request *request)
{
    if (!*request->output) {
        gflops_message_error("--output needs the name of a file; see 'gflops merge --help'");
        return false;
    }
    gflops_gathering gathering = {0};
    bool served = gather(&gathering, request) && choose_job(&gathering.counted, request) &&
                  choose_job(&gathering.timed, request) && deliver(&gathering, request);
    gflops_gathering_free(&gathering);
    return served;
}

int gflops_command_merge(int argc, char **argv)
{
    merge_request request = {.output = ""};
    const gflops_argument options[] = {
        {"output", 'o', .text = &request.output},
        {"files-from", .list = &request.lists},
        {"jobs", .choice = &request.jobs, GFLOPS_ONE_OF(job_choices)},
        {"times-from", .list = &request.timed},
        {"quiet", 'q', .flag = &request.quiet},
        {0},
    };
    int status;
    if (gflops_arguments_read(argc, argv, options, GFLOPS_OPERANDS_FILES, help, &status)) {
        request.files = (gflops_files){(const char *const *)argv + optind, argc - optind};
        status = serve(&request) ? GFLOPS_EXIT_OK : GFLOPS_EXIT_BAD_INPUT;
    }
    free((void *)request.lists.paths);
    free((void *)request.timed.paths);
    return status;
}
