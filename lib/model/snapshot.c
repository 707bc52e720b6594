#include "lib/model/snapshot.h"

#include "lib/base/clock.h"
#include "lib/base/duration.h"
#include "lib/base/message.h"
#include "lib/base/options.h"

#include <math.h>
#include <time.h>

#define NANOSECONDS 1000000000
#define MIN_INTERVAL_SECONDS 0.01

/* For a slow file system, and for clocks that differ between machines. */
#define LEEWAY_SECONDS 10

bool gflops_snapshot_parse_interval(const char *text, double *seconds)
{
    return gflops_duration_parse(text, seconds) &&
           (*seconds == 0 || *seconds >= MIN_INTERVAL_SECONDS);
}

double gflops_snapshot_interval_of_setting(void)
{
    const char *text = gflops_option_text(GFLOPS_OPTION_SNAPSHOT);
    double seconds = 0;
    if (!text || gflops_snapshot_parse_interval(text, &seconds))
        return seconds;
    gflops_message_warn(
        "GFLOPS_SNAPSHOT is ignored: '%.40s' is no duration " GFLOPS_SNAPSHOT_INTERVALS, text);
    return 0;
}

uint64_t gflops_snapshot_next_due(uint64_t due, double interval, uint64_t now)
{
    uint64_t step = (uint64_t)(interval * NANOSECONDS);
    return due > now ? due : due + ((now - due) / step + 1) * step;
}

gflops_stamp gflops_stamp_now(double interval)
{
    return (gflops_stamp){(int64_t)gflops_clock_read(CLOCK_REALTIME), interval};
}

double gflops_stamp_age(gflops_stamp stamp)
{
    return (double)(gflops_stamp_now(0).taken - stamp.taken) / NANOSECONDS;
}

double gflops_stamp_deadline(gflops_stamp stamp)
{
    return ceil((double)stamp.taken / NANOSECONDS + 2 * stamp.interval + LEEWAY_SECONDS);
}

bool gflops_stamp_is_overdue(gflops_stamp stamp)
{
    return (double)gflops_stamp_now(0).taken / NANOSECONDS > gflops_stamp_deadline(stamp);
}

gflops_number gflops_stamp_text(gflops_stamp stamp)
{
    gflops_number number = {GFLOPS_UNKNOWN_TEXT};
    time_t seconds = stamp.taken / NANOSECONDS;
    struct tm date;
    if (gmtime_r(&seconds, &date))
        strftime(number.text, sizeof number.text, "%Y-%m-%d %H:%M:%S UTC", &date);
    return number;
}

void gflops_stamp_merge(gflops_stamp *merged, gflops_stamp part)
{
    if (part.taken && (!merged->taken || part.taken < merged->taken))
        *merged = part;
}
