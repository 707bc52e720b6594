#include "lib/runtime/process/exit_handler.h"

#include "lib/base/guest.h"
#include "lib/base/message.h"
#include "lib/base/options.h"
#include "lib/measure/profile_roofs.h"
#include "lib/runtime/output/destination.h"
#include "lib/runtime/output/results.h"
#include "lib/runtime/process/process.h"
#include "lib/runtime/process/snapshots.h"
#include "lib/runtime/process/thread_lifecycle.h"
#include "lib/runtime/tracer/module.h"
#include "lib/store/save.h"
#include "lib/text/summary.h"

#include <unistd.h>

/* The table goes to the descriptor, so what the program printed before must get there first. */
static void flush_without_waiting(FILE *file)
{
    if (ftrylockfile(file) == 0) {
        fflush_unlocked(file);
        funlockfile(file);
    }
}

static void print_table(const gflops_profile *profile)
{
    flush_without_waiting(stdout);
    flush_without_waiting(stderr);
    gflops_profile_print(profile, STDERR_FILENO);
}

/* With a file nobody sees the table, but a mistake in the use of regions should not wait. */
static void print_mistakes(const gflops_profile *profile)
{
    for (size_t i = 0; i < profile->warning_count; i++)
        if (!gflops_results_was_told(profile->warnings[i]))
            gflops_message_warn("%s", profile->warnings[i]);
    for (size_t i = 0; i < profile->region_count; i++)
        if (profile->regions[i].incomplete & GFLOPS_INCOMPLETE_UNCLOSED)
            gflops_message_warn("region \"%s\" was not closed by its own end",
                                profile->regions[i].name);
}

static void report(bool to_file, bool quiet)
{
    gflops_profile profile;
    int status = gflops_process_snapshot(&profile, to_file);
    if (status != 0) {
        gflops_message_error("out of memory: the profile is lost");
    } else if (to_file) {
        if (gflops_process_save(&profile, NULL) != 0)
            print_table(&profile);
        else if (!quiet)
            print_mistakes(&profile);
    } else if (!quiet && profile.region_count > 0) {
        gflops_profile_require_roofs(&profile, GFLOPS_ROOFS_FOR_TABLE);
        print_table(&profile);
    } else if (!quiet) {
        print_mistakes(&profile);
    }
    if (status == 0)
        gflops_snapshots_end_metrics(&profile);
    gflops_profile_free(&profile);
}

/* `gflops run` adds the peaks, once the program has ended, and shows the regions. */
static void hand_over(const char *path)
{
    gflops_profile profile;
    if (gflops_process_snapshot(&profile, true) == 0) {
        gflops_profile_save(&profile, path);
        gflops_snapshots_end_metrics(&profile);
    }
    gflops_profile_free(&profile);
}

/* No gflops_enter: the last thread has retired if main ended by pthread_exit, and a signal handler
 * may exit from inside the library. Neither is a reason to lose the profile. */
void gflops_exit_handler(void)
{
    GFLOPS_GUEST_SCOPE();
    bool to_file = gflops_output_is_file();
    bool quiet = gflops_option_flag(GFLOPS_OPTION_QUIET);
    bool awaited = gflops_tracer_is_resident();
    if (quiet && !to_file && !awaited && !gflops_snapshots_have_metrics())
        return;

    bool was_inside = gflops_here.inside;
    if (was_inside)
        gflops_refusals |= GFLOPS_INCOMPLETE_INTERRUPTED;
    gflops_here.inside = true;
    if (awaited)
        hand_over(gflops_tracer_announce_profile());
    if (to_file || !awaited)
        report(to_file, quiet);
    gflops_here.inside = was_inside;
}
