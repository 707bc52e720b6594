#include "tools/record/launch/request.h"

#include "lib/base/files/name_pattern.h"
#include "lib/measure/this_machine.h"
#include "lib/store/save.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static char *join(char *const *words)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    for (char *const *word = words; *word; word++)
        fprintf(out, "%s%s", word == words ? "" : " ", *word);
    return fclose(out) == 0 ? text : NULL;
}

char *gflops_run_output_path(const gflops_run_request *request, pid_t pid)
{
    return gflops_pattern_expand(request->pattern, (gflops_pattern_user){pid, .shares = true});
}

void gflops_run_add_roofs(const gflops_run_request *request, gflops_run_result *result)
{
    gflops_profile *profile = &result->profile;
    gflops_machine_free(&profile->machine);
    result->out_of_memory |= gflops_machine_copy(&profile->machine, &request->machine) != 0;
    gflops_machine_set_clock(&profile->machine, profile->total.clock_ghz);
    gflops_profile_drop_unused_peaks(profile);
}

int gflops_run_write(const gflops_run_request *request, const gflops_run_result *result,
                     bool is_snapshot)
{
    char *path = gflops_run_output_path(request, result->child.pid);
    int status = path ? gflops_output_file_write(request->file, path, is_snapshot,
                                                 gflops_profile_write_json, &result->profile)
                      : -ENOMEM;
    free(path);
    return status;
}

void gflops_run_describe(const gflops_run_request *request, gflops_run_result *result)
{
    const gflops_child *child = &result->child;
    gflops_profile *profile = &result->profile;
    profile->program = strdup(request->program.typed[0]);
    profile->whole.command = join(request->program.typed);
    result->out_of_memory |= !profile->program || !profile->whole.command;
    profile->job_id = gflops_launcher_job_id();
    profile->pid = child->pid;
    profile->started = child->date;
    gflops_machine_describe(&profile->machine);
    result->out_of_memory |= gflops_role_describe(&profile->role, &request->launch, false) != 0;
    profile->total.parent = GFLOPS_NO_PARENT;
    profile->total.calls = 1;

    if (gflops_child_was_cut_short(child))
        profile->total.incomplete |= GFLOPS_INCOMPLETE_CUT_SHORT;
    if (WIFSIGNALED(child->status))
        GFLOPS_RUN_WARN(result, "The program was ended by signal %d (%s).", WTERMSIG(child->status),
                        strsignal(WTERMSIG(child->status)));
    else if (child->interruption)
        GFLOPS_RUN_WARN(result, "The program %s after signal %d (%s).",
                        child->ended ? "exited" : "was still running", child->interruption,
                        strsignal(child->interruption));
}
