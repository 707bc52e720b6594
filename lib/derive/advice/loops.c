/* Decides which cures apply to a loop and its build. predict.h says what each would gain. */
#include "lib/derive/advice/cures.h"

#include "lib/base/text.h"
#include "lib/derive/advice/predict.h"
#include "lib/derive/advice/shape.h"
#include "lib/derive/whole_program_view.h"

#include <math.h>
#include <string.h>

/* Of the row's time: a loop that is looked at, and one that is worth editing. */
#define LEAST_SHARE 0.002
#define LEAST_EDITED_SHARE 0.01
/* Of a loop. Less is within the error of the model, and could as well be a loss. */
#define LEAST_SPEEDUP 1.1
#define LEAST_RISKY_SPEEDUP 1.3 /* of vectorizing one that branches, or streams from DRAM */

/* gcc tests so many pairs of arrays for overlap, before it gives up on a loop. But accesses to one
 * array count once, and local arrays not at all, so that it often gets by with several times more.
 */
#define MOST_OVERLAP_TESTS 10
#define HOPELESS_OVERLAP_TESTS 40
#define ACCUMULATORS 4
/* Of a vector loop's time, for its traffic at DRAM's roof. With more, wider vectors often lose. */
#define MOST_DRAM_SHARE 0.25
/* glibc's vector functions take this many times as long as one scalar call. */
#define VECTOR_CALL_COST 1.1
/* Of the time in a loop's calls. The rest is in the stubs that lead to the library. */
#define LEAST_MATH_SHARE 0.85
/* Of the peak at their own width, what a BLAS's kernels reach; and of that, what wider ones keep.
 */
#define TUNED_SHARE_OF_PEAK 0.85
#define LEAST_TUNED_SHARE 0.4
#define WIDER_SHARE 0.85

typedef struct loop_case {
    gflops_adviser *adviser;
    const gflops_loop_explanation *loop;
    const gflops_mix *mix;
    gflops_build build;
    gflops_width widest;
    double wall; /* the row's wall time, for each second that a thread runs this loop */
} loop_case;

static gflops_offer offer_of(const loop_case *c, gflops_cure cure, double seconds_after)
{
    const gflops_loop_explanation *loop = c->loop;
    gflops_factor limit = loop->breakdown.limit;
    return (gflops_offer){
        .cure = cure,
        .limit = limit < GFLOPS_FACTOR_unexplained ? limit : loop->breakdown.chief,
        .site = {loop->function, loop->place, c->wall * loop->seconds, c->wall * seconds_after},
        .build = c->build,
    };
}

static bool offer_if_worthwhile(const loop_case *c, gflops_offer offer)
{
    bool is_edit = offer.cure != GFLOPS_CURE_build && offer.cure != GFLOPS_CURE_vectorize &&
                   offer.cure != GFLOPS_CURE_blas && offer.cure != GFLOPS_CURE_flush;
    double least = is_edit ? LEAST_EDITED_SHARE * c->adviser->explanation->row->entry->seconds : 0;
    if (!(offer.site.seconds >= LEAST_SPEEDUP * offer.site.seconds_after) ||
        offer.site.seconds < least)
        return false;
    gflops_adviser_offer(c->adviser, offer);
    return true;
}

static gflops_build_flags flags_for_width(const gflops_build *build)
{
    return (gflops_build_flags){.native = build->lacking.native,
                                .prefer_512 = build->lacking.prefer_512,
                                .contract = build->lacking.contract};
}

/* The loop in the widest vectors, with FMA where the CPU has it. On Arm every build may use it. */
static double vectorized_seconds(const loop_case *c)
{
    gflops_mix mix = *c->mix;
    if (((c->build.lacking.native && !c->build.is_arm) || c->build.lacking.contract) &&
        c->loop->resources.machine->timings.nanoseconds[GFLOPS_TIMING_fma_scalar] > 0)
        gflops_mix_fuse(&mix);
    if (gflops_mix_width(&mix) < c->widest || mix.reductions > 0)
        gflops_mix_vectorize(&mix, c->widest);
    return gflops_predict(c->loop, &mix);
}

static double chain_links(const gflops_mix *mix)
{
    double links = 0;
#define X(name) links += mix->name;
    GFLOPS_CHAIN_METRICS(X)
#undef X
    return links;
}

/* Of the flags that a compiler needs to vectorize this loop at all, those that the build lacks. */
static gflops_build_flags flags_for_vectors(const loop_case *c)
{
    const gflops_mix *mix = c->mix;
    const gflops_build_flags *lacking = &c->build.lacking;
    double choices = mix->inner_branches + gflops_mix_instructions_of(mix, GFLOPS_OP_cmp);
    return (gflops_build_flags){
        .optimize = lacking->optimize,
        .no_trapping = lacking->no_trapping && choices > 0,
        .no_errno = lacking->no_errno && gflops_mix_instructions_of(mix, GFLOPS_OP_sqrt) > 0,
    };
}

static double overlap_tests(const loop_case *c)
{
    return c->build.is_fortran ? 0 : gflops_loop_overlap_tests(c->loop);
}

/* By the traffic that is sure. What is only expected lowers the promise. */
static bool is_near_dram_roof(const loop_case *c)
{
    return c->loop->bounds.memory[GFLOPS_LEVEL_DRAM] / 1e9 >= MOST_DRAM_SHARE * c->loop->seconds;
}

static bool try_vectorizing(const loop_case *c)
{
    gflops_build_flags flags = flags_for_vectors(c);
    bool by_math_flags = flags.no_trapping || flags.no_errno;
    bool by_level = flags.optimize && c->build.flags_known;
    gflops_cure cure = c->mix->reductions > 0                      ? GFLOPS_CURE_reduction
                       : overlap_tests(c) > HOPELESS_OVERLAP_TESTS ? GFLOPS_CURE_simd
                       : by_math_flags                             ? GFLOPS_CURE_vectorize
                       : by_level                                  ? GFLOPS_CURE_build
                                                                   : GFLOPS_CURE_simd;
    flags.simd =
        c->build.lacking.simd && (cure == GFLOPS_CURE_reduction || cure == GFLOPS_CURE_simd);
    gflops_offer offer = offer_of(c, cure, vectorized_seconds(c));
    offer.flags = gflops_build_flags_join(flags, flags_for_width(&c->build));
    offer.seeks_extreme = gflops_loop_may_seek_extreme(c->loop);
    /* x86 without AVX-512 has no vector conversion of a 64-bit counter. */
    offer.at_most = gflops_mix_moving_accesses(c->mix) == 0 && c->widest < GFLOPS_WIDTH_v512 &&
                    !c->build.is_arm;
    offer.may_overlap = overlap_tests(c) > (c->mix->indirect_loads > 0 ? 0 : MOST_OVERLAP_TESTS);
    if ((c->mix->inner_branches > 0 || is_near_dram_roof(c)) &&
        offer.site.seconds < LEAST_RISKY_SPEEDUP * offer.site.seconds_after)
        return false;
    return offer_if_worthwhile(c, offer);
}

static void try_widening(const loop_case *c)
{
    gflops_offer offer = offer_of(c, GFLOPS_CURE_build, vectorized_seconds(c));
    offer.flags = flags_for_width(&c->build);
    /* Vectors that are narrower than the build allows have another reason, such as a short loop. */
    bool can_gain = c->build.width < c->widest ? gflops_mix_width(c->mix) >= c->build.width
                                               : gflops_mix_width(c->mix) == c->widest;
    if (can_gain && !is_near_dram_roof(c) && *gflops_build_flags_text(offer.flags, &c->build).text)
        offer_if_worthwhile(c, offer);
}

static void try_optimizing(const loop_case *c)
{
    gflops_mix mix = *c->mix;
    gflops_mix_optimize(&mix);
    /* Here every carried value goes through memory, and so shows as a chain. */
    if (c->loop->is_innermost && chain_links(&mix) + mix.recurrences + mix.inner_branches == 0 &&
        !gflops_loop_has_calls(c->loop) && gflops_loop_has_vector_accesses(c->loop) &&
        gflops_mix_flop(&mix) > 0 && overlap_tests(c) <= MOST_OVERLAP_TESTS)
        gflops_mix_vectorize(&mix, c->widest);
    /* What the bounds miss is mostly the wait for variables on the stack, and goes with them. */
    double seconds = gflops_predict(c->loop, &mix);
    if (gflops_mix_flop(&mix) > 0)
        seconds = fmin(seconds, gflops_predict_anew(c->loop, &mix));
    gflops_offer offer = offer_of(c, GFLOPS_CURE_build, seconds);
    offer.flags = flags_for_width(&c->build);
    offer.flags.optimize = true;
    offer_if_worthwhile(c, offer);
}

static void try_accumulators(const loop_case *c)
{
    gflops_mix mix = *c->mix;
    gflops_mix_split_sum(&mix, ACCUMULATORS);
    gflops_offer offer = offer_of(c, GFLOPS_CURE_accumulators, gflops_predict(c->loop, &mix));
    offer.at_most = !mix.is_decoded;
    offer_if_worthwhile(c, offer);
}

static bool calls_only_libm(const loop_case *c)
{
    const gflops_own_code *own = c->loop->own;
    return own->callee && own->math_seconds >= LEAST_MATH_SHARE * own->callee_seconds;
}

/* Callees are not decoded, and may change a divisor that is in memory. */
static void try_reciprocals(const loop_case *c)
{
    if (gflops_loop_has_calls(c->loop) && !calls_only_libm(c))
        return;
    gflops_mix mix = *c->mix;
    gflops_mix_hoist_divisions(&mix);
    offer_if_worthwhile(c, offer_of(c, GFLOPS_CURE_reciprocal, gflops_predict(c->loop, &mix)));
}

static bool try_interchanging(const loop_case *c)
{
    if (!gflops_loop_walks_columns(c->loop))
        return false;
    gflops_mix mix = *c->mix;
    gflops_mix_interchange(&mix);
    bool suits_vectors =
        c->build.flags_known && mix.inner_branches == 0 && overlap_tests(c) <= MOST_OVERLAP_TESTS;
    gflops_build_flags flags = {0};
    /* Where the columns stay in L1 and no sum waits, only the vectors gain. */
    if (!gflops_mix_wastes_lines(c->mix) && !gflops_loop_is_matrix_product(c->loop)) {
        if (!suits_vectors)
            return false;
        flags = flags_for_width(&c->build);
        flags.optimize = c->build.lacking.optimize;
        gflops_mix_vectorize(&mix, c->widest);
    } else if (suits_vectors && !c->build.lacking.optimize) {
        gflops_mix_vectorize(&mix, c->build.width);
    }
    gflops_offer offer = offer_of(c, GFLOPS_CURE_interchange, gflops_predict_anew(c->loop, &mix));
    offer.flags = flags;
    return offer_if_worthwhile(c, offer);
}

static void try_padding(const loop_case *c)
{
    gflops_mix mix = *c->mix;
    mix.conflict_loads = mix.conflict_stores = 0;
    offer_if_worthwhile(c, offer_of(c, GFLOPS_CURE_pad, gflops_predict(c->loop, &mix)));
}

static void try_tiling(const loop_case *c)
{
    if (gflops_mix_width(c->mix) != c->widest || c->mix->sequential_stores == 0 ||
        !gflops_loop_is_matrix_product(c->loop))
        return;
    gflops_mix mix = *c->mix;
    gflops_mix_tile(&mix);
    offer_if_worthwhile(c, offer_of(c, GFLOPS_CURE_tile, gflops_predict_anew(c->loop, &mix)));
}

static bool has_vector_version(const char *callee)
{
    static const char *const names[] = {"exp", "log", "pow", "sin", "cos", NULL};
    static const char *const others[] = {"sincos", "_ZGV", "ldexp", "frexp", "logb", NULL};
    return gflops_text_contains_any(callee, names) && !gflops_text_contains_any(callee, others);
}

/* glibc declares its vector functions to gcc only under -ffast-math. clang must be told of them.
 * On Arm, older releases of glibc have none, gcc calls those for NEON, and clang knows of none. */
static void try_vector_math(const loop_case *c)
{
    const gflops_own_code *own = c->loop->own;
    if (!calls_only_libm(c) || !has_vector_version(own->callee) ||
        !(c->build.lacking.fast_math || c->build.lacking.libmvec) || c->mix->inner_branches > 0 ||
        overlap_tests(c) > MOST_OVERLAP_TESTS || (c->build.is_arm && c->build.is_clang))
        return;
    /* clang calls none that is wider than 256 bits. */
    bool is_narrower = c->build.lacking.libmvec && c->widest > GFLOPS_WIDTH_v256;
    gflops_width width = c->build.is_arm ? GFLOPS_WIDTH_v128
                         : is_narrower   ? GFLOPS_WIDTH_v256
                                         : c->widest;
    double kept = fmin(VECTOR_CALL_COST / gflops_mix_lanes_at(c->mix, width), 1);
    /* The loop's own divisions and traffic take their time still. */
    gflops_mix mix = *c->mix;
    gflops_mix_vectorize(&mix, width);
    gflops_bounds bounds = gflops_mix_bounds(&mix, &c->loop->resources);
    double seconds = fmax(kept * c->loop->seconds, gflops_bounds_time(&bounds) / 1e9);
    gflops_offer offer = offer_of(c, GFLOPS_CURE_vector_math, seconds + kept * own->math_seconds);
    offer.site.seconds += c->wall * own->math_seconds;
    offer.limit = GFLOPS_FACTOR_calls;
    offer.at_most = c->build.is_arm;
    offer.flags = flags_for_width(&c->build);
    offer.flags.optimize = c->build.lacking.optimize;
    offer.flags.fast_math = c->build.lacking.fast_math;
    offer.flags.libmvec = c->build.lacking.libmvec;
    offer_if_worthwhile(c, offer);
}

static void try_flushing(const loop_case *c)
{
    gflops_mix mix = *c->mix;
    mix.subnormal_share = 0;
    gflops_offer offer = offer_of(c, GFLOPS_CURE_flush, gflops_predict(c->loop, &mix));
    offer.limit = GFLOPS_FACTOR_subnormal;
    offer_if_worthwhile(c, offer);
}

static void advise_on_plain_loop(const loop_case *c)
{
    const gflops_mix *mix = c->mix;
    if (gflops_loop_has_calls(c->loop)) {
        if (gflops_loop_has_vector_accesses(c->loop))
            try_vector_math(c);
        return;
    }
    if (try_interchanging(c) || gflops_mix_flop(mix) == 0)
        return;
    bool is_scalar = gflops_loop_is_scalar(c->loop);
    bool seeks_extreme = gflops_loop_may_seek_extreme(c->loop);
    if (gflops_loop_reduces_by_comparing(c->loop) ||
        (seeks_extreme && (c->build.is_clang || mix->inner_branches > 0)))
        return;
    if (is_scalar && gflops_loop_has_vector_accesses(c->loop) && try_vectorizing(c))
        return;
    if (mix->reductions > 0 && !seeks_extreme)
        try_accumulators(c);
    if (!is_scalar) {
        try_widening(c);
        try_tiling(c);
    }
}

/* Its branches and strides are not known, so that some gains are only upper bounds. */
static void advise_on_undecoded(const loop_case *c)
{
    const gflops_mix *mix = c->mix;
    gflops_factor limit = c->loop->breakdown.limit;
    if (limit == GFLOPS_FACTOR_unexplained)
        return;
    if (limit == GFLOPS_FACTOR_latency) {
        if (mix->chain_add + mix->chain_fma >= (1 - GFLOPS_RARE) * chain_links(mix))
            try_accumulators(c);
    } else if (gflops_mix_width(mix) != GFLOPS_WIDTH_scalar) {
        try_widening(c);
    } else if (c->build.flags_known && c->build.lacking.optimize && chain_links(mix) == 0 &&
               !gflops_loop_has_x87(c->loop)) {
        gflops_offer offer = offer_of(c, GFLOPS_CURE_build, vectorized_seconds(c));
        offer.flags = gflops_build_flags_join(flags_for_vectors(c), flags_for_width(&c->build));
        offer.at_most = true;
        offer_if_worthwhile(c, offer);
    }
}

static bool multiplies_matrices(const char *function)
{
    static const char *const names[] = {"gemm",  "symm", "hemm", "syrk", "herk",
                                        "syr2k", "trsm", "trmm", NULL};
    return function && gflops_text_contains_any(function, names);
}

/* A tuned kernel keeps its share of the peak at a greater width. Products of matrices that have no
 * such kernel get one. All else meets the same memory as before. */
static void advise_on_blas(const loop_case *c)
{
    gflops_mix mix = *c->mix;
    if (c->build.width >= c->widest || gflops_mix_flop(&mix) == 0)
        return;
    gflops_bounds bounds = gflops_mix_bounds(&mix, &c->loop->resources);
    double share = fmin(bounds.mix / 1e9 / c->loop->seconds, TUNED_SHARE_OF_PEAK);
    bool is_tuned = share >= LEAST_TUNED_SHARE && gflops_mix_width(&mix) != GFLOPS_WIDTH_scalar;
    mix.entries = 0;
    gflops_mix_fuse(&mix);
    gflops_mix_vectorize(&mix, c->widest);
    double seconds = is_tuned ? bounds.peak / 1e9 / (WIDER_SHARE * share)
                     : multiplies_matrices(c->loop->place.function)
                         ? bounds.peak / 1e9 / (WIDER_SHARE * TUNED_SHARE_OF_PEAK)
                         : gflops_predict(c->loop, &mix);
    offer_if_worthwhile(c, offer_of(c, GFLOPS_CURE_blas, seconds));
}

static void note_if_narrow(const loop_case *c)
{
    const gflops_build *build = &c->build;
    bool is_evident = build->flags_known || (!build->is_arm && gflops_mix_fusable(c->mix) > 0);
    bool is_narrow = build->origin == GFLOPS_ORIGIN_BLAS ? build->width < c->widest
                                                         : build->origin == GFLOPS_ORIGIN_OWN &&
                                                               build->lacking.native && is_evident;
    if (!is_narrow || gflops_mix_flop(c->mix) == 0)
        return;
    gflops_offer offer = offer_of(c, GFLOPS_CURE_build, 0);
    c->adviser->narrow_seconds += offer.site.seconds;
    if (offer.site.seconds > c->adviser->narrow.site.seconds)
        c->adviser->narrow = offer;
}

static void advise_on_loop(gflops_adviser *adviser, const gflops_loop_explanation *loop,
                           gflops_build build, double wall)
{
    loop_case c = {
        .adviser = adviser,
        .loop = loop,
        .mix = &loop->mix,
        .build = build,
        .widest = build.widest,
        .wall = wall,
    };
    /* The cures rest on how compilers treat floating point. hints.c has what to try instead. */
    if (gflops_mix_is_integer(&loop->mix))
        return;
    note_if_narrow(&c);
    if (loop->mix.subnormal_share > 0)
        try_flushing(&c);
    if (loop->mix.invariant_divisions > 0 && build.origin <= GFLOPS_ORIGIN_OTHER)
        try_reciprocals(&c);
    if (loop->mix.conflict_loads + loop->mix.conflict_stores > 0 &&
        build.origin <= GFLOPS_ORIGIN_OTHER)
        try_padding(&c);
    if (build.origin == GFLOPS_ORIGIN_BLAS)
        advise_on_blas(&c);
    else if (build.origin != GFLOPS_ORIGIN_OWN)
        return;
    else if (build.unoptimized)
        try_optimizing(&c);
    else if (!loop->mix.is_decoded)
        advise_on_undecoded(&c);
    else if (gflops_loop_is_plain(loop))
        advise_on_plain_loop(&c);
    else if (gflops_loop_stores_its_sum(loop))
        try_interchanging(&c);
}

/* A benchmark, or a row with too few samples, is taken as one loop. */
static void advise_as_one(gflops_adviser *adviser)
{
    const gflops_explanation *explanation = adviser->explanation;
    const gflops_thread_time *time = explanation->row->entry->thread_time;
    double running = time ? time->seconds[GFLOPS_TIME_running] : NAN;
    double wall = fmax(time ? 1 + time->seconds[GFLOPS_TIME_waiting_for_core] / running : 1, 1);
    gflops_loop_explanation loop = {
        .function = explanation->row->function,
        .place = explanation->place,
        .seconds = explanation->row->entry->seconds / wall,
        .resources = explanation->resources,
        .bounds = explanation->bounds,
        .breakdown = {.chief = explanation->chief, .limit = explanation->limit},
    };
    gflops_mix_derive(&loop.mix, gflops_explanation_tally(explanation), NULL, explanation->machine);
    advise_on_loop(adviser, &loop, gflops_build_of_limit(explanation), wall);
}

void gflops_advise_on_loops(gflops_adviser *adviser)
{
    const gflops_explanation *explanation = adviser->explanation;
    if (explanation->seconds == 0) {
        if (gflops_explanation_has_factors(explanation))
            advise_as_one(adviser);
        return;
    }
    gflops_loop_cursor cursor = {explanation->profile, explanation->row,
                                 .least_seconds = LEAST_SHARE * explanation->seconds};
    const gflops_function *built = NULL;
    gflops_build build = {0};
    for (gflops_loop_explanation loop; gflops_loop_next(&cursor, &loop);) {
        const gflops_function *function = loop.function;
        if (gflops_loop_may_wait_for_counters(explanation->profile, function, loop.loop))
            continue;
        gflops_loop_expect_traffic(&loop, explanation->profile);
        const gflops_thread_time *time = function->entry.thread_time;
        double running = time ? time->seconds[GFLOPS_TIME_running] : NAN;
        double wall = function->entry.seconds / fmin(running, function->thread_seconds);
        if (function != built)
            build = gflops_build_of(built = function, explanation->machine);
        advise_on_loop(adviser, &loop, build, loop.share * wall);
    }
}
