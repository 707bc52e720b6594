/* The sentences of an explanation. None holds a name of the user's: see gflops_source_location. */
#include "lib/derive/explain/sentences.h"

#include "lib/model/format/number.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

gflops_sentence gflops_sentence_of(const char *format, ...)
{
    gflops_sentence words;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words.text, sizeof words.text, format, arguments);
    va_end(arguments);
    return words;
}

double gflops_explanation_flop_in(const gflops_explanation *explanation, gflops_precision precision)
{
    double flop[GFLOPS_UNIT_COUNT] = {0};
    gflops_entry_split_flop(explanation->row->entry, flop);
    return flop[precision];
}

static double lanes_of(const gflops_explanation *explanation, gflops_operation operation)
{
    const gflops_tally *tally = gflops_explanation_tally(explanation);
    double lanes = 0;
    for (unsigned i = 0; i < tally->length; i++)
        if (gflops_counters[tally->items[i].counter].operation == operation)
            lanes += (double)tally->items[i].count;
    return lanes;
}

static double metric(const gflops_explanation *explanation, gflops_block_metric which)
{
    return (double)gflops_lanes_metric(&gflops_explanation_tally(explanation)->lanes, which);
}

static double percent_of_flop(const gflops_explanation *explanation, double flop)
{
    return 100 * flop / (double)explanation->row->metrics.flop;
}

static const char *widest(const gflops_explanation *explanation)
{
    return gflops_widths[gflops_bounds_widest(&explanation->machine->timings)].title;
}

static bool has_fma(const gflops_explanation *explanation)
{
    return explanation->machine->timings.nanoseconds[GFLOPS_TIMING_fma_scalar] > 0;
}

static gflops_sentence describe_memory(const gflops_explanation *explanation)
{
    if (explanation->level == GFLOPS_LEVEL_L1)
        return gflops_sentence_of("The core cannot load and store fast enough, even from L1");
    double share =
        explanation->bounds.memory[explanation->level] / 1e9 / explanation->row->entry->seconds;
    const char *level = gflops_level_name(explanation->level);
    if (share >= 1)
        return gflops_sentence_of(
            "The data comes from %s, at what is estimated to be its full bandwidth", level);
    return gflops_sentence_of("The data comes from %s, at an estimated %.0f%% of its bandwidth",
                              level, 100 * share);
}

static gflops_sentence describe_threads(const gflops_explanation *explanation)
{
    const gflops_row *row = explanation->row;
    if (row->function)
        return gflops_sentence_of("Of %u threads, %.1f are at work on average",
                                  row->metrics.peak_threads,
                                  row->function->thread_seconds / row->entry->seconds);
    gflops_balance balance = gflops_balance_derive(row->entry);
    return gflops_sentence_of("The busiest of %zu threads has %.0f%% of the work", balance.threads,
                              100 * balance.most_over_mean / (double)balance.threads);
}

static gflops_sentence describe(const gflops_explanation *explanation)
{
    const gflops_tally *tally = gflops_explanation_tally(explanation);
    gflops_width_flop flop = gflops_lanes_flop(&tally->lanes);
    const gflops_metrics *metrics = &explanation->row->metrics;
    bool is_integer = gflops_metrics_are_integer(metrics);
    switch (explanation->chief) {
    case GFLOPS_FACTOR_scalar:
        return gflops_sentence_of(
            "%.0f%% of the flop is scalar, on a CPU with %s vectors",
            percent_of_flop(explanation, (double)flop.active[GFLOPS_WIDTH_scalar]),
            widest(explanation));
    case GFLOPS_FACTOR_width:
        return gflops_sentence_of("The vectors are narrower than this CPU's %s ones",
                                  widest(explanation));
    case GFLOPS_FACTOR_mask:
        if (is_integer)
            return gflops_sentence_of("Masks turn off many of the lanes");
        return gflops_sentence_of("Masks turn off %.0f%% of the lanes",
                                  100 * (double)flop.all_idle /
                                      (double)(flop.all_idle + flop.all_active));
    case GFLOPS_FACTOR_fma:
        if (!has_fma(explanation))
            return gflops_sentence_of("Additions and multiplications do not come in pairs");
        return gflops_sentence_of(
            "Only %.0f%% of the flop is in fused multiply-adds",
            percent_of_flop(explanation, 2 * lanes_of(explanation, GFLOPS_OP_fma)));
    case GFLOPS_FACTOR_divide:
        return gflops_sentence_of("Divisions and square roots keep the divider busy");
    case GFLOPS_FACTOR_latency:
        return gflops_sentence_of("Each iteration waits for the result of the one before");
    case GFLOPS_FACTOR_instructions:
        return gflops_sentence_of(
            "There are %s instructions for each %s",
            gflops_number_significant(metric(explanation, GFLOPS_METRIC_instructions) /
                                      gflops_metrics_main_work(metrics).count)
                .text,
            is_integer ? "integer operation" : "flop");
    case GFLOPS_FACTOR_memory:
        return describe_memory(explanation);
    case GFLOPS_FACTOR_subnormal:
        return gflops_sentence_of("About %.0f%% of the flop meets subnormal numbers",
                                  100 * gflops_subnormal_share(tally));
    default:
        return describe_threads(explanation);
    }
}

static gflops_sentence describe_weak(const gflops_explanation *explanation)
{
    double rest = explanation->factors[GFLOPS_FACTOR_unexplained];
    if (rest > 1)
        return gflops_sentence_of(
            "It runs faster than its roofs allow, so they cannot explain it.");
    return gflops_sentence_of(
        "The roofs explain too little: it is %s times slower than they allow.",
        gflops_number_significant(1 / rest).text);
}

gflops_sentence gflops_explanation_sentence(const gflops_explanation *explanation)
{
    static const char *const obstacles[] = {
        [GFLOPS_DIAGNOSIS_NEAR_PEAK] =
            "Nothing in its instructions or its data holds it back much.",
        [GFLOPS_DIAGNOSIS_NOT_TRACED] = "It was not traced, so its instructions are not known.",
        [GFLOPS_DIAGNOSIS_NO_FLOP] = "It does no floating-point work.",
        [GFLOPS_DIAGNOSIS_INCOMPLETE] = "Its count is not of all that ran in its time.",
        [GFLOPS_DIAGNOSIS_NO_PERCENT] = "It has no percent of peak to explain.",
        [GFLOPS_DIAGNOSIS_NO_METRICS] =
            "The profile has its counts, but no metrics of its instructions.",
        [GFLOPS_DIAGNOSIS_NO_TIMINGS] =
            "The profile lacks the times of its machine's instructions.",
        [GFLOPS_DIAGNOSIS_NO_MODEL] =
            "Its work is on a matrix unit, or in a precision without roofs.",
    };
    if (explanation->seconds > 0)
        return gflops_explanation_by_loops(explanation);
    if (explanation->diagnosis == GFLOPS_DIAGNOSIS_WEAK)
        return describe_weak(explanation);
    if (explanation->diagnosis != GFLOPS_DIAGNOSIS_LIMITED)
        return gflops_sentence_of("%s", obstacles[explanation->diagnosis]);
    return gflops_sentence_of("%s, which costs a factor of %s%.1f.", describe(explanation).text,
                              explanation->rough ? "roughly " : "",
                              1 / explanation->factors[explanation->chief]);
}

gflops_sentence gflops_explanation_title(const gflops_explanation *explanation,
                                         gflops_factor factor)
{
    if (factor != GFLOPS_FACTOR_memory)
        return gflops_sentence_of("%s", gflops_factors[factor].title);
    if (explanation->level == GFLOPS_LEVEL_L1)
        return gflops_sentence_of("Loads and stores (L1)");
    return gflops_sentence_of("Memory (%s, estimated)", gflops_level_name(explanation->level));
}
