/* What to try against a limit where no gain can be predicted, and how to learn a limit that is not
 * known. A hint keeps to what is known of the loop and its build, and promises nothing. */
#include "lib/derive/advice/cures.h"

#include "lib/derive/advice/predict.h"
#include "lib/derive/advice/shape.h"

#define SIGNIFICANT_ACCESS_SHARE 0.2
/* A smaller difference between two times is not worth a sentence. */
#define NOTABLE_RATIO 1.25

/* The code that has a row's limit. */
typedef struct subject {
    const gflops_explanation *explanation;
    gflops_build build;
    gflops_mix mix;
} subject;

static bool is_significant(const gflops_mix *mix, double accesses)
{
    return accesses > SIGNIFICANT_ACCESS_SHARE * gflops_mix_moving_accesses(mix);
}

static bool is_indirect(const gflops_mix *mix)
{
    return is_significant(mix,
                          mix->indirect_loads + mix->indirect_stores - mix->nonaffine_accesses);
}

static const char *hint_on_memory(const subject *s)
{
    if (is_indirect(&s->mix))
        return "Number the data so that what is used together lies together, and store indices "
               "and values in smaller types.";
    if (s->explanation->level == GFLOPS_LEVEL_L1 && s->explanation->limit == GFLOPS_FACTOR_memory)
        return "Load and store less for each operation: compute a tile of results in registers, or "
               "merge loops over the same data.";
    if (gflops_mix_wastes_lines(&s->mix))
        return "Most of each cache line goes unused. Lay out the data, or order or block the "
               "loops, so that the inner one walks adjacent elements.";
    return "Use the data more while it is near: block the loops for the cache, merge loops over "
           "the same data, or store it in a smaller type.";
}

static const char *hint_on_chain(const subject *s)
{
    const gflops_mix *mix = &s->mix;
    const gflops_timings *timings = &s->explanation->machine->timings;
    gflops_resources one = {s->explanation->machine, .speedup = 1};
    if (mix->chain_store * timings->nanoseconds[GFLOPS_TIMING_chain_store] >
        gflops_mix_bounds(mix, &one).chain / 4)
        return "The value goes through memory in each iteration. Keep it in a local variable.";
    return "Work on two or more independent rows or elements in each iteration.";
}

static gflops_sentence hint_on_scalar(const subject *s)
{
    if (is_indirect(&s->mix))
        return gflops_sentence_of("Indirect accesses keep it from vectors. Store the data in small "
                                  "dense blocks, or copy it into adjacent elements first.");
    if (is_significant(&s->mix, s->mix.nonaffine_accesses))
        return gflops_sentence_of(
            "An index is computed, as by %%, a mask or a clamp. Split the loop "
            "where it wraps, so that each is the counter plus a constant.");
    gflops_build_flags flags = {.optimize = s->build.flags_known && s->build.lacking.optimize,
                                .native = s->build.lacking.native};
    gflops_sentence text = gflops_build_flags_text(flags, &s->build);
    return gflops_sentence_of(
        "To vectorize, give a long inner loop adjacent elements, independent iterations and no "
        "calls%s%s.%s",
        *text.text ? ", and build with " : "", text.text,
        s->build.origin == GFLOPS_ORIGIN_OWN
            ? " -fopt-info-vec-missed or -Rpass-missed=vector says what is in the way."
            : "");
}

static const char *const fixed_hints[GFLOPS_LIMIT_COUNT] = {
    [GFLOPS_FACTOR_width] = "Make the inner loop long enough for whole vectors.",
    [GFLOPS_FACTOR_mask] =
        "Pad the arrays to whole vectors, or gather the elements that the condition picks.",
    [GFLOPS_FACTOR_fma] = "The peak needs a multiplication for each addition. Merge the loop with "
                          "one that has the other operation, or take this rate as its own peak.",
    [GFLOPS_FACTOR_divide] = "Divide once by a divisor that is used again and multiply by the "
                             "reciprocal, and compare squares instead of roots.",
    [GFLOPS_FACTOR_instructions] = "Move index arithmetic, copies and tests out of the inner loop.",
    [GFLOPS_FACTOR_gather] = "Lay out the data so that a vector's elements are adjacent.",
    [GFLOPS_FACTOR_branches] =
        "Sort the data by the condition, or compute both sides and select one.",
    [GFLOPS_FACTOR_short_loops] = "Make the longest loop the inner one, or give short loops a "
                                  "length that the compiler knows.",
    [GFLOPS_FACTOR_calls] = "Call it less: keep results that are used again, and let the compiler "
                            "inline small functions.",
};

/* These hold whoever wrote the code. */
static const char *const general_hints[GFLOPS_LIMIT_COUNT] = {
    [GFLOPS_FACTOR_subnormal] = "Set the tiny values in the data to zero, or scale the data up.",
    [GFLOPS_FACTOR_kernel] = "Reuse large arrays, and read and write in larger pieces.",
    [GFLOPS_FACTOR_openmp_wait] = "Give the threads equal work, and less serial work in between.",
    [GFLOPS_FACTOR_threads] = "Give the threads equal work, and less serial work in between.",
    [GFLOPS_FACTOR_mpi] = "Give the ranks equal work, and send fewer, larger messages.",
    [GFLOPS_FACTOR_waiting_for_core] = "Run with no more threads than there are free cores.",
    [GFLOPS_FACTOR_blocked] = "Overlap the waits for input, output and locks with computing.",
};

/* For a loop of integer multiply-adds. */
static const char *hint_on_integers(const subject *s)
{
    bool is_library = s->build.origin != GFLOPS_ORIGIN_OWN;
    switch (s->explanation->limit) {
    case GFLOPS_FACTOR_width:
        return is_library ? "Let the library use this CPU's widest integer dot products: choose "
                            "another of its engines, or lift a cap on its instruction set."
               : s->build.is_arm
                   ? "Use this CPU's widest integer dot products: build with -mcpu=native, or use "
                     "the intrinsics of SVE."
                   : "Use this CPU's widest integer dot products: build with "
                     "-march=native -mprefer-vector-width=512, or use their intrinsics.";
    case GFLOPS_FACTOR_latency:
        return is_library ? NULL : "Keep four or more sums, and add them up after the loop.";
    case GFLOPS_FACTOR_instructions:
        return is_library        ? NULL
               : s->build.is_arm ? "Arrange the data beforehand so that sdot, or smmla where the "
                                   "CPU has it, can take it as it is."
                                 : "Arrange the data beforehand so that dot products can take it "
                                   "as it is: unsigned bytes times signed ones.";
    default:
        return NULL;
    }
}

static gflops_sentence hint_on_limit(const subject *s)
{
    gflops_factor limit = s->explanation->limit;
    bool of_memory = limit == GFLOPS_FACTOR_memory || limit == GFLOPS_FACTOR_cache_latency;
    const char *hint = general_hints[limit];
    if (!hint && gflops_mix_is_integer(&s->mix))
        hint = hint_on_integers(s);
    if (hint)
        return gflops_sentence_of("%s", hint);
    if (s->build.origin >= GFLOPS_ORIGIN_INSTALLED)
        hint = of_memory ? "This is a library's code. Pass over the data less often, in pieces "
                           "that fit the cache, or store it in a smaller type."
                         : "This is a library's code. Call it less often, or on larger arrays.";
    else if (of_memory)
        hint = hint_on_memory(s);
    else if (limit == GFLOPS_FACTOR_latency)
        hint = hint_on_chain(s);
    else if (limit == GFLOPS_FACTOR_scalar)
        return hint_on_scalar(s);
    return gflops_sentence_of("%s", hint ?: fixed_hints[limit] ?: "");
}

static gflops_sentence hint_on_unknown(const subject *s, const char *way_to_see_memory)
{
    const gflops_explanation *explanation = s->explanation;
    const gflops_row *row = explanation->row;
    if (explanation->factors[GFLOPS_FACTOR_unexplained] > 1)
        return gflops_sentence_of(
            "Measure the roofs again when it is quiet: " GFLOPS_HOW_TO_ADD_ROOFS ".");
    if (explanation->seconds == 0 && row->self_known && row->self_flop < row->metrics.flop / 2)
        return gflops_sentence_of("Look at the regions inside it, whose limits may differ.");
    const char *suspects =
        gflops_mix_wastes_lines(&s->mix)
            ? "Its accesses are scattered, so it may wait for cache misses: walk adjacent elements."
        : s->mix.is_decoded ? "Run it again on an idle machine."
                            : "Look for integer work, branches, calls, waiting or a busy machine.";
    if (row->caveats & GFLOPS_CAVEAT_TIME_COUNTED)
        return gflops_sentence_of("Its time may be the tracer's: use gflops run --native-time.");
    if ((!s->mix.traffic_known && s->mix.loads > 0) || !explanation->bounds.roofs_known)
        return gflops_sentence_of("%s To see whether it is memory, %s.", suspects,
                                  way_to_see_memory);
    if (row->caveats & GFLOPS_CAVEAT_TIME_TRACED)
        return gflops_sentence_of(
            "%s To rule out the tracer's own cost, use gflops run --native-time.", suspects);
    return gflops_sentence_of("%s", suspects);
}

static const char *hint_on_obstacle(const gflops_explanation *explanation)
{
    const gflops_row *row = explanation->row;
    switch (explanation->diagnosis) {
    case GFLOPS_DIAGNOSIS_NOT_TRACED:
        return "Use gflops run, without --no-trace.";
    case GFLOPS_DIAGNOSIS_INCOMPLETE:
        return row->entry->partly_traced ? "Look at its traced parts, or use gflops run." : "";
    case GFLOPS_DIAGNOSIS_NO_PERCENT:
        return row->function && !(row->metrics.gflops > 0)
                   ? "A function's rate needs time samples: let it run longer, or put it in a "
                     "region."
                   : "";
    case GFLOPS_DIAGNOSIS_NO_METRICS:
        return "Profile it again, with this release.";
    case GFLOPS_DIAGNOSIS_NO_TIMINGS:
        return gflops_machine_is_arm(explanation->machine)
                   ? "To add them, " GFLOPS_HOW_TO_ADD_ROOFS "."
                   : "To add them, " GFLOPS_HOW_TO_ADD_ROOFS ", which needs AVX.";
    default:
        return "";
    }
}

gflops_sentence gflops_advice_hint(const gflops_explanation *explanation)
{
    bool is_known = explanation->limit != GFLOPS_FACTOR_unexplained;
    if (explanation->limit == GFLOPS_NO_LIMIT ||
        (!is_known && !gflops_explanation_has_factors(explanation)))
        return gflops_sentence_of("%s", hint_on_obstacle(explanation));

    subject s = {explanation, .build = gflops_build_of_limit(explanation)};
    gflops_loop_explanation loop;
    if (explanation->function &&
        gflops_loop_explain(explanation->profile, explanation->function, explanation->loop, &loop))
        s.mix = loop.mix;
    else
        gflops_mix_derive(&s.mix, gflops_explanation_tally(explanation), NULL,
                          explanation->machine);

    const char *way = s.mix.traffic_known ? GFLOPS_HOW_TO_ADD_ROOFS : "use gflops run --bytes";
    if (!is_known)
        return hint_on_unknown(&s, way);
    gflops_sentence hint = hint_on_limit(&s);
    if (explanation->memory_unseen &&
        NOTABLE_RATIO * explanation->factors[GFLOPS_FACTOR_unexplained] < 1)
        return gflops_sentence_of("%s Memory may limit the gain: to see, %s.", hint.text, way);
    return hint;
}
