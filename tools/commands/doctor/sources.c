/* The checks of what is installed, and of what it counts in the probe: see probe.c. */
#include "lib/base/array.h"
#include "lib/base/options.h"
#include "lib/derive/metrics.h"
#include "lib/model/format/number.h"
#include "lib/store/load.h"
#include "tools/commands/doctor/checks.h"
#include "tools/commands/doctor/subprocess.h"
#include "tools/record/launch/installed_files.h"
#include "tools/record/launch/profile_folder.h"
#include "tools/record/sampler/perf_events.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define REMEDY_PARTS "Install gflops again, and move its prefix only as a whole."
#define REMEDY_TIME \
    "Try again when the machine is idle. If it is, and is no emulator, this is a bug."
#define REMEDY_CHOICE "Unset GFLOPS_TRACER, or name this release's libgflops-trace.so in it."
#define REMEDY_COUNT "Do not trust this source here. If a fresh install does the same, it is a bug."
#define REMEDY_TRACER "The macros count without it, also under 'gflops run --no-trace'."
#define REMEDY_SAMPLING \
    "Counts are not affected. In a sandbox, allow timer_create and timer_settime."
#define REMEDY_PERF_EVENTS                                                                  \
    "That is needed only for the times of functions with --native-time or --no-trace. Set " \
    "kernel.perf_event_paranoid to 2 or less, and in a container allow the call."

#ifdef __aarch64__
#define TRACER_CAUTION \
    " The tracer for aarch64 was tested under emulation only, and never on an Arm CPU."
#else
#define TRACER_CAUTION ""
#endif

/* What the probe has printed of one kernel. */
typedef struct answer {
    uint64_t expected, counted;
    const char *group, *name;
} answer;

/* Takes the next line out of the text, which it changes. */
static bool next_answer(char **text, answer *next)
{
    char *line = strsep(text, "\n"), *rest;
    if (!line)
        return false;
    next->expected = strtoull(line, &rest, 10);
    next->counted = strtoull(rest, &rest, 10);
    rest += *rest == ' ';
    next->group = strsep(&rest, " ");
    next->name = rest;
    return next->expected > 0 && next->name;
}

static gflops_wide traced_arithmetic(const gflops_entry *entry)
{
    return gflops_tally_arithmetic(&entry->sources[GFLOPS_SOURCE_TRACE]);
}

static uint64_t arithmetic_of_region(const gflops_profile *profile, const char *name)
{
    for (size_t i = 0; i < profile->region_count; i++)
        if (strcmp(profile->regions[i].name, name) == 0)
            return (uint64_t)traced_arithmetic(&profile->regions[i]);
    return 0;
}

static gflops_finding miscount(const char *name, gflops_wide counted, gflops_wide expected)
{
    return gflops_finding_of(
        GFLOPS_HEALTH_FAILED, REMEDY_COUNT, "It counts %s flop for %s, not %s.",
        gflops_number_grouped(counted).text, name, gflops_number_grouped(expected).text);
}

static bool has_group(const char *groups, const char *group)
{
    for (size_t length; *(groups += strspn(groups, ", ")); groups += length) {
        length = strcspn(groups, ",");
        if (length == strlen(group) && strncmp(groups, group, length) == 0)
            return true;
    }
    return false;
}

/* With a profile, the counts are its regions', and its total must be their sum. */
static gflops_finding judge(char *output, const gflops_profile *profile)
{
    char groups[128] = "";
    size_t count = 0;
    gflops_wide sum = 0;
    for (answer one; next_answer(&output, &one);) {
        uint64_t counted = profile ? arithmetic_of_region(profile, one.name) : one.counted;
        if (counted != one.expected)
            return miscount(one.name, counted, one.expected);
        size_t length = strlen(groups);
        if (!has_group(groups, one.group))
            snprintf(groups + length, sizeof groups - length, "%s%s", length ? ", " : "",
                     one.group);
        sum += counted;
        count++;
    }
    if (count == 0)
        return gflops_finding_of(GFLOPS_HEALTH_FAILED, REMEDY_PARTS, "The probe counts nothing.");
    if (profile && traced_arithmetic(&profile->total) != sum)
        return miscount("the whole program", traced_arithmetic(&profile->total), sum);
    return gflops_finding_of(GFLOPS_HEALTH_OK, NULL, "%zu kernels count exactly: %s.", count,
                             groups);
}

gflops_finding gflops_check_parts(gflops_exam *exam)
{
    (void)exam;
    static const struct {
        gflops_installed_part part;
        bool built;
    } wanted[] = {
        {GFLOPS_PART_TRACER, GFLOPS_TRACER_BUILT},
        {GFLOPS_PART_LOADER, GFLOPS_TRACER_BUILT},
        {GFLOPS_PART_PROBE, true},
        {GFLOPS_PART_LIBRARY, true},
    };
    char path[PATH_MAX];
    for (size_t i = 0; i < LENGTH(wanted); i++)
        if (wanted[i].built && !gflops_part_find(wanted[i].part, path))
            return gflops_finding_of(GFLOPS_HEALTH_FAILED, REMEDY_PARTS, "Cannot find or use %s.",
                                     path);
    return gflops_finding_of(GFLOPS_HEALTH_OK, NULL, "All are there, beside %s.", path);
}

static gflops_finding without_probe(void)
{
    return gflops_finding_of(GFLOPS_HEALTH_SKIPPED, NULL, "The probe is missing.");
}

static gflops_finding without_tracer(void)
{
    return gflops_finding_of(GFLOPS_HEALTH_SKIPPED, NULL,
                             "This build has no tracer, which needs aarch64, or x86-64 and Zydis.");
}

static gflops_finding broken(const gflops_subprocess *subprocess)
{
    return gflops_finding_of(GFLOPS_HEALTH_FAILED,
                             subprocess->timed_out ? REMEDY_TIME : REMEDY_PARTS,
                             "The probe fails: %s.", subprocess->complaint);
}

gflops_finding gflops_check_macros(gflops_exam *exam)
{
    (void)exam;
    char probe[PATH_MAX];
    if (!gflops_part_find(GFLOPS_PART_PROBE, probe))
        return without_probe();
    gflops_subprocess subprocess;
    if (!gflops_subprocess_run(&subprocess, (const char *[]){probe, "macros", NULL}))
        return broken(&subprocess);
    return judge(subprocess.output, NULL);
}

/* A tracer that says it cannot work gives no wrong answer. Only if the cause is its own module is
 * anything broken. */
gflops_finding gflops_check_tracer(gflops_exam *exam)
{
    char probe[PATH_MAX];
    if (!GFLOPS_TRACER_BUILT)
        return without_tracer();
    if (!gflops_part_find(GFLOPS_PART_PROBE, probe))
        return without_probe();
    gflops_subprocess subprocess;
    if (!gflops_subprocess_run(&subprocess, (const char *[]){probe, "tracer", NULL}))
        return broken(&subprocess);
    if (*subprocess.output || !*subprocess.complaint) {
        gflops_finding finding = judge(subprocess.output, NULL);
        return gflops_finding_of(finding.health, finding.remedy, "%.800s" TRACER_CAUTION,
                                 finding.message);
    }
    if (strstr(subprocess.complaint, "its module")) {
        gflops_finding finding = broken(&subprocess);
        if (gflops_option_text(GFLOPS_OPTION_TRACER))
            finding.remedy = REMEDY_CHOICE;
        return finding;
    }
    exam->tracer_refused = true;
    return gflops_finding_of(GFLOPS_HEALTH_ADVICE, REMEDY_TRACER, "COUNT_OPS_AUTO says: %s.",
                             subprocess.complaint);
}

static gflops_finding run_probe(const char *probe, const char *path, gflops_profile *profile)
{
    gflops_subprocess subprocess;
    const char *argv[] = {"/proc/self/exe", "run", "-q", "-o", path, "--", probe, "run", NULL};
    if (!gflops_subprocess_run(&subprocess, argv))
        return broken(&subprocess);

    gflops_cause cause;
    FILE *file = fopen(path, "re");
    if (!file)
        snprintf(cause.text, sizeof cause.text, "%s", strerror(errno));
    bool loaded = file && gflops_profile_load(profile, file, NULL, &cause);
    if (file)
        fclose(file);
    if (!loaded)
        return gflops_finding_of(GFLOPS_HEALTH_FAILED, REMEDY_PARTS,
                                 "Its profile cannot be read: %s.", cause.text);
    return judge(subprocess.output, profile);
}

gflops_finding gflops_check_run(gflops_exam *exam)
{
    char probe[PATH_MAX];
    if (!GFLOPS_TRACER_BUILT)
        return without_tracer();
    if (exam->tracer_refused)
        return gflops_finding_of(GFLOPS_HEALTH_SKIPPED, NULL, "It needs the tracer.");
    if (!gflops_part_find(GFLOPS_PART_PROBE, probe))
        return without_probe();
    gflops_profile_folder folder;
    if (!gflops_profile_folder_make(&folder, 0))
        return gflops_finding_of(GFLOPS_HEALTH_FAILED, "Set TMPDIR to one that you can write to.",
                                 "It needs a temporary folder.");

    char path[sizeof folder.path + 16];
    snprintf(path, sizeof path, "%s/%s", folder.path, "probe.json");
    gflops_finding finding = run_probe(probe, path, &exam->run);
    gflops_profile_folder_remove(&folder);
    if (finding.health != GFLOPS_HEALTH_OK)
        gflops_profile_free(&exam->run);
    return finding;
}

gflops_finding gflops_check_sampling(gflops_exam *exam)
{
    const gflops_profile *profile = &exam->run;
    if (!gflops_whole_exists(&profile->whole))
        return gflops_finding_of(GFLOPS_HEALTH_SKIPPED, NULL, "It is a part of gflops run.");
    gflops_wide samples = 0;
    for (size_t i = 0; i < profile->whole.function_count; i++)
        samples += profile->whole.functions[i].samples;
    if (samples == 0)
        return gflops_finding_of(GFLOPS_HEALTH_ADVICE, REMEDY_SAMPLING,
                                 "gflops run took no samples, so functions will have no times.");

    gflops_perf_events *events = gflops_perf_events_open(NULL, GFLOPS_DEFAULT_SAMPLE_HERTZ);
    if (!events)
        return gflops_finding_of(GFLOPS_HEALTH_ADVICE, REMEDY_PERF_EVENTS,
                                 "gflops run took %s samples, but perf_event_open is refused (%s).",
                                 gflops_number_grouped(samples).text, strerror(errno));
    gflops_perf_events_close(events);
    return gflops_finding_of(GFLOPS_HEALTH_OK, NULL,
                             "gflops run took %s samples, and can sample untraced runs too.",
                             gflops_number_grouped(samples).text);
}
