/* What GFLOPS_BENCH prints. */
#include "lib/derive/metrics.h"
#include "lib/model/counts/incomplete.h"
#include "lib/model/format/number.h"
#include "lib/model/profile/benchmark.h"
#include "lib/text/hardware_table.h"
#include "lib/text/summary.h"

#include <errno.h>
#include <math.h>

static gflops_number scientific(double value)
{
    gflops_number number = {GFLOPS_UNKNOWN_TEXT};
    if (isfinite(value))
        snprintf(number.text, sizeof number.text, "%.2e", value);
    return number;
}

/* Scripts read the line, so a small figure gets more decimals, not another form. */
static gflops_number decimal(double value, const char *unit)
{
    if (!(value > 1e-12 && value < 0.01))
        return gflops_number_rate(value, unit);
    gflops_number number;
    snprintf(number.text, sizeof number.text, "%.*f%s", 1 - (int)floor(log10(value)), value, unit);
    return number;
}

static void print_remarks(FILE *file, const gflops_entry *entry, const gflops_metrics *metrics)
{
    if (metrics->counted && metrics->flop == 0 && !metrics->has_integer_work)
        fprintf(file, "  No floating-point operation was counted%s.\n",
                metrics->source == GFLOPS_SOURCE_MACROS ? ": no GF_ macro added to the flop" : "");

    gflops_wide asked = gflops_tally_flop(&entry->sources[GFLOPS_SOURCE_MACROS]);
    if (metrics->source == GFLOPS_SOURCE_TRACE && asked > 0)
        fprintf(file, "  A run executed %s flop; its macros counted %s.\n",
                gflops_number_whole(metrics->flop).text, gflops_number_whole(asked).text);
    if (entry->seconds_traced)
        fputs("  The runs were timed under the tracer, which adds to their time.\n", file);

    if (gflops_benchmark_is_impossible(metrics, entry))
        fprintf(file, "  This rate is impossible: %s.%s\n", gflops_impossible_sentence,
                metrics->source == GFLOPS_SOURCE_MACROS ? " GFLOPS_KEEP keeps work." : "");
    else if (metrics->peak_percent > 100)
        fprintf(file, "  Above 100%%: %s.\n", gflops_above_peak_sentence);

    if (metrics->without_peak && !metrics->covers_nearly_all)
        fprintf(file, "  No peak is known for %s, which the percentage leaves out.\n",
                gflops_unit_list_of(metrics->without_peak).text);
    if (metrics->peak_estimated)
        fputs("  The peak is an estimate, scaled from another number of threads.\n", file);
    if (metrics->peak_disturbed)
        fputs("  The peak was measured on a busy machine, and may be too low.\n", file);
    gflops_reasons_print(file, "  ", entry->incomplete);
}

int gflops_benchmark_print(FILE *file, const gflops_benchmark *benchmark,
                           const gflops_machine *machine)
{
    const gflops_entry *entry = &benchmark->entry;
    gflops_metrics metrics = gflops_metrics_derive(entry, machine);

    errno = 0;
    flockfile(file);
    int written =
        fprintf(file, "  %s GFlops,  %s peak  (%s flop, %s s, %s alloc: %s bytes)\n",
                decimal(metrics.gflops, "").text, decimal(metrics.peak_percent, "%").text,
                scientific(metrics.counted ? (double)metrics.flop : NAN).text,
                scientific(entry->seconds).text, gflops_number_average(benchmark->allocs).text,
                gflops_number_average(benchmark->alloc_bytes).text);
    if (metrics.has_integer_work)
        fprintf(file, "  %s Gops  (%s integer operations, which the percentage includes)\n",
                decimal(metrics.integer_gops, "").text,
                scientific((double)metrics.integer_ops).text);
    const gflops_flop_range *range = &benchmark->flop_range;
    if (range->least < range->most)
        fprintf(file, "  A run did from %s to %s flop.\n", gflops_number_whole(range->least).text,
                gflops_number_whole(range->most).text);
    if (benchmark->preempted)
        fprintf(file, "  The machine is busy: %s.\n", gflops_preempted_sentence);
    print_remarks(file, entry, &metrics);
    gflops_hardware_print_remarks(file, entry);
    bool failed = written < 0 || ferror(file);
    funlockfile(file);

    if (failed)
        return errno ? -errno : -EIO;
    return 0;
}
