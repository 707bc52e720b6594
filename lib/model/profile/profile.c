#include "lib/model/profile/profile.h"

#include "lib/model/profile/job.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

void gflops_profile_free(gflops_profile *profile)
{
    gflops_job_free(profile->job);
    gflops_record_free(&gflops_profile_schema, profile);
}

void gflops_profile_each_merged(gflops_profile *profile,
                                void (*visit)(gflops_entry *entry, void *context), void *context)
{
    visit(&profile->total, context);
    for (size_t i = 0; i < profile->region_count; i++)
        visit(&profile->regions[i], context);
    for (size_t i = 0; i < profile->whole.function_count; i++)
        visit(&profile->whole.functions[i].entry, context);
}

int gflops_profile_warn(gflops_profile *profile, const char *format, ...)
{
    char **warnings = reallocarray(profile->warnings, profile->warning_count + 1, sizeof *warnings);
    if (!warnings)
        return -ENOMEM;
    profile->warnings = warnings;

    va_list args;
    va_start(args, format);
    int length = vasprintf(&warnings[profile->warning_count], format, args);
    va_end(args);
    if (length < 0)
        return -ENOMEM;
    profile->warning_count++;
    return 0;
}

bool gflops_profile_any_entry(const gflops_profile *profile, bool (*holds)(const gflops_entry *))
{
    bool any = holds(&profile->total);
    for (size_t i = 0; !any && i < profile->benchmark_count; i++)
        any = holds(&profile->benchmarks[i].entry);
    for (size_t i = 0; !any && i < profile->region_count; i++)
        any = holds(&profile->regions[i]);
    return any;
}

void gflops_profile_drop_unused_peaks(gflops_profile *profile)
{
    if (gflops_profile_any_entry(profile, gflops_entry_has_integer_work))
        return;
    gflops_machine *machine = &profile->machine;
    size_t kept = 0;
    for (size_t i = 0; i < machine->peak_count; i++)
        if (!gflops_precision_is_integer(machine->peaks[i].precision))
            machine->peaks[kept++] = machine->peaks[i];
    machine->peak_count = kept;
}
