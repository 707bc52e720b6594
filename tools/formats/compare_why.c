/* What else changed in an entry whose time did. */
#include "tools/formats/compare.h"
#include "tools/formats/sections/cost.h"
#include "tools/formats/sections/loops.h"

#include <math.h>
#include <string.h>

/* Less than these explains no change of time. */
#define LEAST_PERCENT 5.0
#define LEAST_SHARE_POINTS 10.0

static bool has_other_time(const gflops_change *change)
{
    if (change->verdict == GFLOPS_VERDICT_SLOWER || change->verdict == GFLOPS_VERDICT_FASTER)
        return true;
    double noise = change->module ? gflops_change_sampling_noise(change) : 0;
    double ratio = 1 + change->time_percent / 100;
    return !change->test && 100 * (fmax(ratio, 1 / ratio) - 1) > fmax(noise, LEAST_PERCENT);
}

static void tell_amounts(gflops_why *why, double old, double new)
{
    if (old > 0 && fabs(100 * (new / old - 1)) >= LEAST_PERCENT)
        snprintf(why->text, sizeof why->text, "%+.0f%%", 100 * (new / old - 1));
}

static void tell_flop(gflops_why *why, const gflops_compared_entry *old,
                      const gflops_compared_entry *new)
{
    tell_amounts(why, (double)old->row.metrics.flop, (double)new->row.metrics.flop);
}

static void tell_bytes(gflops_why *why, const gflops_compared_entry *old,
                       const gflops_compared_entry *new)
{
    if (new->row.metrics.bytes > 0 &&
        old->row.metrics.bytes_source == new->row.metrics.bytes_source)
        tell_amounts(why, (double)old->row.metrics.bytes, (double)new->row.metrics.bytes);
}

static void tell_width(gflops_why *why, const gflops_compared_entry *old,
                       const gflops_compared_entry *new)
{
    int from, to;
    double before = gflops_report_chief_width(&old->row, &from),
           after = gflops_report_chief_width(&new->row, &to);
    if (before > 0 && after > 0 && (from != to || fabs(after - before) >= LEAST_SHARE_POINTS))
        snprintf(why->text, sizeof why->text, "%.0f%% %s → %.0f%% %s", before,
                 gflops_widths[from].title, after, gflops_widths[to].title);
}

static bool is_known(const char *limit)
{
    return *limit && strcmp(limit, gflops_factors[GFLOPS_FACTOR_unexplained].limit) != 0;
}

static void tell_limit(gflops_why *why, const gflops_compared_entry *old,
                       const gflops_compared_entry *new)
{
    gflops_number before = gflops_report_function_limit(old->view, old->original);
    gflops_number after = gflops_report_function_limit(new->view, new->original);
    if (is_known(before.text) && is_known(after.text) && strcmp(before.text, after.text) != 0)
        snprintf(why->text, sizeof why->text, "%s → %s", before.text, after.text);
}

size_t gflops_compare_why(const gflops_change *change, gflops_why why[GFLOPS_WHY_COUNT])
{
    static const struct {
        const char *key;
        void (*tell)(gflops_why *why, const gflops_compared_entry *old,
                     const gflops_compared_entry *new);
    } figures[GFLOPS_WHY_COUNT] = {
        {"flop", tell_flop}, {"width", tell_width}, {"bytes", tell_bytes}, {"limit", tell_limit}};
    if (!change->counted || !has_other_time(change))
        return 0;
    size_t count = 0;
    for (size_t i = 0; i < GFLOPS_WHY_COUNT; i++) {
        why[count] = (gflops_why){figures[i].key, ""};
        figures[i].tell(&why[count], &change->sides[GFLOPS_OLD], &change->sides[GFLOPS_NEW]);
        count += *why[count].text != '\0';
    }
    return count;
}
