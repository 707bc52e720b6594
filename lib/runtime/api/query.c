/* The functions of <gflops.h> that read, write and reset the profile of a running program. */
#include "lib/base/clock.h"
#include "lib/base/guest.h"
#include "lib/base/message.h"
#include "lib/derive/metrics.h"
#include "lib/measure/profile_roofs.h"
#include "lib/runtime/attribution/span.h"
#include "lib/runtime/output/results.h"
#include "lib/runtime/process/process.h"
#include "lib/runtime/process/thread_lifecycle.h"
#include "lib/runtime/regions/collect.h"

#include <gflops.h>

#include <math.h>

static int refusal_status(void)
{
    return gflops_refusal() == GFLOPS_INCOMPLETE_LIMIT ? -ENOMEM : -EBUSY;
}

/* Whether the first length bytes of text are the region's path, its names joined by '/'. */
static bool has_path(const gflops_profile *profile, size_t index, const char *text, size_t length)
{
    for (;;) {
        const gflops_entry *region = &profile->regions[index];
        size_t own = strlen(region->name);
        if (own > length || memcmp(text + length - own, region->name, own) != 0)
            return false;
        length -= own;
        index = region->parent;
        if (index == GFLOPS_NO_PARENT)
            return length == 0;
        if (length == 0 || text[--length] != '/')
            return false;
    }
}

/* A region inside another of its name is counted there already. */
static bool is_wanted(const gflops_profile *profile, size_t index, const char *name)
{
    if (strcmp(profile->regions[index].name, name) != 0)
        return has_path(profile, index, name, strlen(name));
    while ((index = profile->regions[index].parent) != GFLOPS_NO_PARENT)
        if (strcmp(profile->regions[index].name, name) == 0)
            return false;
    return true;
}

/* The main thread is in one path at a time, and so is a team that it leads, so their times add. */
static bool is_led_by_main(const gflops_entry *region)
{
    return region->share_count == 0 || (region->shares[0].thread == 0 && region->shares[0].calls);
}

static int sum_regions(const gflops_profile *profile, const char *name, gflops_entry *sum)
{
    size_t matches = 0;
    bool times_add = true, macros_untraced = false;
    for (size_t i = 0; i < profile->region_count; i++) {
        const gflops_entry *region = &profile->regions[i];
        if (!is_wanted(profile, i, name))
            continue;
        matches++;
        times_add &= is_led_by_main(region);
        sum->calls += region->calls;
        sum->seconds += region->seconds;
        sum->clock_ghz = fmax(sum->clock_ghz, region->clock_ghz ?: profile->total.clock_ghz);
        sum->incomplete |= region->incomplete;
        bool traced = region->sources[GFLOPS_SOURCE_TRACE].known;
        sum->partly_traced |= region->partly_traced || !traced;
        macros_untraced |= !traced && region->sources[GFLOPS_SOURCE_MACROS].length > 0;
        if (region->threads > sum->threads)
            sum->threads = region->threads;
        if (region->threads_at_once > sum->threads_at_once)
            sum->threads_at_once = region->threads_at_once;
        for (int source = 0; source < GFLOPS_SOURCE_COUNT; source++)
            if (gflops_tally_add(&sum->sources[source], &region->sources[source], &sum->incomplete))
                return -ENOMEM;
    }
    if (macros_untraced)
        gflops_tally_free(&sum->sources[GFLOPS_SOURCE_TRACE]);
    if (matches > 1 && !times_add)
        sum->seconds = NAN;
    return matches > 0 ? 0 : -ENOENT;
}

static void describe(gflops_region *region, gflops_entry *entry, gflops_machine *machine)
{
    /* A program that traces nothing itself gets the same answer under `gflops run`, if it has
     * macros to give one. */
    if (!gflops_span_was_ever_opened() && !gflops_lacks_macros)
        gflops_tally_free(&entry->sources[GFLOPS_SOURCE_TRACE]);
    /* Measuring a peak here would add to the time of every region that is open. */
    gflops_entry_require_peaks(entry, machine, false);
    gflops_metrics metrics = gflops_metrics_derive(entry, machine);
    gflops_entry_counts(entry, &region->counts);
    region->calls = entry->calls;
    region->threads = entry->threads;
    region->flop = gflops_flop(&region->counts);
    region->integer_ops = gflops_integer_ops(&region->counts);
    region->integer_gops = metrics.integer_gops;
    region->seconds = entry->seconds;
    region->gflops = metrics.gflops;
    region->peak_percent = metrics.peak_percent;
}

int gflops_region_get(const char *name, gflops_region *region)
{
    if (!region)
        return -EINVAL;
    *region =
        (gflops_region){.seconds = NAN, .gflops = NAN, .peak_percent = NAN, .integer_gops = NAN};
    region->counts.incomplete = GFLOPS_INCOMPLETE_NOT_COUNTED;
    if (!gflops_enter())
        return refusal_status();

    GFLOPS_GUEST_SCOPE();
    gflops_profile profile;
    gflops_entry sum = {0};
    int status = gflops_process_snapshot(&profile, false);
    if (status == 0 && name)
        status = sum_regions(&profile, name, &sum);
    if (status == 0)
        describe(region, name ? &sum : &profile.total, &profile.machine);
    gflops_entry_free(&sum);
    gflops_profile_free(&profile);
    gflops_leave();
    return status;
}

void gflops_profile_reset(void)
{
    if (!gflops_enter())
        return;
    GFLOPS_GUEST_SCOPE();
    gflops_process_reset();
    gflops_leave();
}

int gflops_profile_write(const char *path)
{
    if (!gflops_enter()) {
        gflops_message_error("the profile cannot be written from a signal handler");
        return refusal_status();
    }
    GFLOPS_GUEST_SCOPE();
    uint64_t start = gflops_clock_nanoseconds();
    gflops_profile profile;
    int status = gflops_process_snapshot(&profile, true);
    if (status == 0)
        status = gflops_process_save(&profile, path);
    else
        gflops_message_error("out of memory: the profile was not written");
    gflops_profile_free(&profile);
    gflops_results_note_delay(__func__, gflops_clock_nanoseconds() - start);
    gflops_leave();
    return status;
}

int gflops_thread_register(void)
{
    if (!gflops_enter())
        return refusal_status();
    gflops_leave();
    return 0;
}
