/* Says what limits a loop, and by which of its figures. */
#include "lib/derive/explain/sentences.h"
#include "lib/model/format/number.h"

#include <math.h>

static gflops_number each(const gflops_loop_explanation *loop, double count)
{
    const gflops_mix *mix = &loop->mix;
    return gflops_number_significant(count / fmax(loop->loop ? mix->iterations : mix->entries, 1));
}

static gflops_sentence describe_bound(const gflops_loop_explanation *loop)
{
    const gflops_mix *mix = &loop->mix;
    const gflops_bounds *bounds = &loop->bounds;
    bool counted = (loop->loop ? mix->iterations : mix->entries) > 0;
    const char *unit = !counted ? "in all" : loop->loop ? "an iteration" : "a call";
    switch (loop->breakdown.limit) {
    case GFLOPS_FACTOR_scalar:
        return gflops_sentence_of("The arithmetic is scalar");
    case GFLOPS_FACTOR_width:
        return gflops_sentence_of("The vectors are narrower than this CPU's");
    case GFLOPS_FACTOR_mask:
        return gflops_sentence_of("Masks turn off many of the lanes");
    case GFLOPS_FACTOR_fma:
        return gflops_sentence_of("Little of the arithmetic is in fused multiply-adds");
    case GFLOPS_FACTOR_divide:
        return gflops_sentence_of("Divisions and roots keep the divider busy");
    case GFLOPS_FACTOR_latency:
        return gflops_sentence_of(bounds->chain * 1.25 > bounds->dependencies
                                      ? "Each iteration waits for the result of the one before"
                                      : "The instructions wait for each other's results");
    case GFLOPS_FACTOR_instructions:
        return gflops_sentence_of("The core issues %s instructions %s",
                                  each(loop, mix->instructions).text, unit);
    case GFLOPS_FACTOR_gather:
        return gflops_sentence_of("Gathers and scatters move %s elements %s",
                                  each(loop, mix->gathered_elements).text, unit);
    case GFLOPS_FACTOR_memory:
        return loop->breakdown.level == GFLOPS_LEVEL_L1
                   ? gflops_sentence_of("There are %s loads and stores %s",
                                        each(loop, mix->loads + mix->stores).text, unit)
                   : gflops_sentence_of("The data %scomes from %s",
                                        loop->traffic_is_guessed ? "probably " : "",
                                        gflops_level_name(loop->breakdown.level));
    case GFLOPS_FACTOR_cache_latency:
        if (2 * (mix->conflict_loads + mix->conflict_stores) > mix->irregular_l2_lines)
            return gflops_sentence_of(
                "Accesses step by a multiple of 4 KiB, so their lines evict each other");
        return gflops_sentence_of(
            "The core waits for %s cache misses %s, which no prefetcher foresees",
            each(loop, mix->irregular_l2_lines).text, unit);
    case GFLOPS_FACTOR_subnormal:
        return gflops_sentence_of("About %.0f%% of the flop meets subnormal numbers",
                                  100 * mix->subnormal_share);
    case GFLOPS_FACTOR_branches:
        return gflops_sentence_of("Branches are mispredicted an estimated %s times %s",
                                  each(loop, mix->mispredictions).text, unit);
    case GFLOPS_FACTOR_short_loops:
        return loop->is_innermost && gflops_mix_trip_count(mix) > 0
                   ? gflops_sentence_of("The loop ends after %s iterations on average",
                                        gflops_number_significant(gflops_mix_trip_count(mix)).text)
                   : gflops_sentence_of("The work is in starting and ending short loops");
    default:
        return gflops_sentence_of(
            loop->mix.calls > 0 && loop->loop
                ? "The loop does little between its calls"
                : "The work is in calls of a library, or of a short function");
    }
}

gflops_sentence gflops_loop_sentence(const gflops_loop_explanation *loop)
{
    double explained = loop->breakdown.factors[GFLOPS_FACTOR_unexplained];
    if (loop->breakdown.limit == GFLOPS_NO_LIMIT)
        return gflops_sentence_of("Nothing in its instructions or its data holds it back much.");
    if (loop->breakdown.limit == GFLOPS_FACTOR_calls)
        return gflops_sentence_of("%s.", describe_bound(loop).text);
    if (loop->breakdown.limit != GFLOPS_FACTOR_unexplained)
        return gflops_sentence_of("%s. Its bounds account for %.0f%% of its time.",
                                  describe_bound(loop).text, 100 * fmin(explained, 1));
    if (gflops_bounds_time(&loop->bounds) == 0)
        return gflops_sentence_of("How often its instructions ran is not known.");
    return explained > 1 ? gflops_sentence_of("It runs faster than its bounds allow.")
                         : gflops_sentence_of("Its bounds account for only %.0f%% of its time.",
                                              100 * explained);
}

gflops_sentence gflops_explanation_by_loops(const gflops_explanation *explanation)
{
    static const char *const parts[GFLOPS_LIMIT_COUNT] = {
        [GFLOPS_FACTOR_kernel] = "The kernel handles page faults and system calls",
        [GFLOPS_FACTOR_openmp_wait] = "Threads wait for each other in OpenMP's runtime",
        [GFLOPS_FACTOR_mpi] = "Ranks communicate or wait in MPI",
        [GFLOPS_FACTOR_waiting_for_core] = "Threads are ready to run, but have no core",
        [GFLOPS_FACTOR_blocked] = "Threads sleep, or wait for files or locks",
        [GFLOPS_FACTOR_threads] = "Some threads have less work than others, or none",
        [GFLOPS_FACTOR_unexplained] = "The loops' bounds explain too little",
        [GFLOPS_NO_LIMIT] = "Nothing in the instructions or the data holds it back much",
    };
    gflops_loop_explanation loop;
    gflops_sentence words = gflops_sentence_of("%s", parts[explanation->limit] ?: "");
    if (!*words.text && explanation->function &&
        gflops_loop_explain(explanation->profile, explanation->function, explanation->loop, &loop))
        words = describe_bound(&loop);
    return gflops_sentence_of("%.300s, for %.0f%% of the time.", words.text,
                              100 * explanation->limit_seconds[explanation->limit] /
                                  explanation->seconds);
}
