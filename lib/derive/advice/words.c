/* What an item of advice tells its reader to do. Each text fits two lines of a report. */
#include "lib/derive/advice/cures.h"

#include <string.h>

#define MOST_FILES_NAMED 2
#define LONGEST_NAME 40

static const struct {
    const char *key, *title;
} cures[] = {
#define X(name, key, title) {key, title},
    GFLOPS_CURES(X)
#undef X
};

/* "a.c", "a.c and b.c", or "their files". Other files are left alone, since these flags can also
 * vectorize a loop that is faster without. */
static gflops_sentence files_of(const gflops_advice *item)
{
    const char *names[MOST_FILES_NAMED] = {"", ""};
    size_t count = 0;
    for (size_t i = 0; i < item->site_count; i++) {
        const char *file = item->sites[i].place.file, *name = file ? basename(file) : NULL;
        size_t known = 0;
        while (name && known < count && strcmp(names[known], name) != 0)
            known++;
        if (!name || known == MOST_FILES_NAMED || strlen(name) > LONGEST_NAME)
            return gflops_sentence_of("%s", item->site_count > 1 ? "their files" : "its file");
        names[known] = name;
        count += known == count;
    }
    return count == 1 ? gflops_sentence_of("%s", names[0])
                      : gflops_sentence_of("%s and %s", names[0], names[1]);
}

static gflops_sentence word_directive(const gflops_advice *item, const gflops_offer *offer)
{
    gflops_sentence flags = gflops_build_flags_text(offer->flags, &offer->build);
    bool is_sum = offer->cure == GFLOPS_CURE_reduction;
    /* Under the directive gcc reads members anew for each lane, and gathers what they index. */
    bool may_gather = !offer->build.is_fortran && !offer->build.is_clang;
    return gflops_sentence_of("%s '%s simd%s' before %s loop%s%s%s.%s",
                              is_sum ? "Put" : "If its iterations are independent, put",
                              offer->build.is_fortran ? "!$omp" : "#pragma omp",
                              !is_sum                ? ""
                              : offer->seeks_extreme ? " reduction(max:x)"
                                                     : " reduction(+:sum)",
                              item->all_site_count > 1 ? "each" : "the",
                              offer->seeks_extreme ? " (or min or +, for what it carries)" : "",
                              *flags.text ? ", and add " : "", flags.text,
                              may_gather ? " Copy struct members to locals first." : "");
}

static gflops_sentence word_blas(const gflops_offer *offer, const gflops_machine *machine)
{
    const char *module = offer->site.place.module ?: "";
    bool is_wide = gflops_bounds_widest(&machine->timings) == GFLOPS_WIDTH_v512;
    bool has_fma = machine->timings.nanoseconds[GFLOPS_TIMING_fma_scalar] > 0;
    if (offer->build.is_arm)
        return gflops_sentence_of("Use a BLAS with kernels for SVE, such as a recent OpenBLAS or "
                                  "Arm Performance Libraries.");
    if (strstr(module, "openblas"))
        return gflops_sentence_of(
            "Set OPENBLAS_CORETYPE=%s, or install a newer OpenBLAS that knows this CPU.",
            is_wide   ? "SkylakeX"
            : has_fma ? "Haswell"
                      : "Sandybridge");
    return gflops_sentence_of("Use a BLAS with kernels for this CPU, such as a recent OpenBLAS.");
}

static bool runs_python(const gflops_profile *profile)
{
    return profile->program && gflops_module_is_python(profile->program);
}

static const char *word_flush(const gflops_offer *offer, const gflops_profile *profile)
{
    if (offer->build.origin != GFLOPS_ORIGIN_OWN || runs_python(profile))
        return "Set the tiny values in the data to zero, or scale the data up.";
    return offer->build.is_fortran
               ? "Call ieee_set_underflow_mode(.false.) in each thread, or scale the data up."
           : offer->build.is_arm
               ? "Set FPCR.FZ in each thread (bit 24 of __fpcr, between fegetenv and fesetenv), or "
                 "scale the data up."
               : "Set FTZ and DAZ in each thread, with _mm_setcsr(_mm_getcsr() | 0x8040), or scale "
                 "the data up.";
}

static const char *const fixed_words[GFLOPS_CURE_COUNT] = {
    [GFLOPS_CURE_accumulators] =
        "Sum into four accumulators, a term into each in turn, and add those up after the loop.",
    [GFLOPS_CURE_reciprocal] =
        "The divisor does not change in the loop: divide 1 by it before, and multiply by that.",
    [GFLOPS_CURE_pad] =
        "The stride is a multiple of 4 KiB, so that the accesses compete for one set of the cache. "
        "Give the arrays 64 bytes more in each row, and one more row in each plane.",
    [GFLOPS_CURE_tile] = "This looks like a matrix product. Call BLAS's gemm; or block it for the "
                         "cache, and keep a tile of the results in registers.",
    [GFLOPS_CURE_arrays] = "This is the time of Python's interpreter. Replace its inner loops by "
                           "NumPy operations on whole arrays.",
    [GFLOPS_CURE_keep_memory] =
        "Freed memory goes back to the kernel, and is faulted in again. Reuse the arrays, or set "
        "glibc's MALLOC_TRIM_THRESHOLD_=4000000000 MALLOC_MMAP_MAX_=0.",
    [GFLOPS_CURE_system_calls] = "Read and write in larger pieces, and less often.",
    [GFLOPS_CURE_parallelize] =
        "One thread runs this while the others wait. Share its loops among them.",
    [GFLOPS_CURE_balance_ranks] =
        "Ranks wait for each other. Give each a core of its own and equal work, and send fewer, "
        "larger messages.",
    [GFLOPS_CURE_free_cores] = "Threads waited for a core. Run when other programs leave the cores "
                               "free, with no more threads and ranks than cores.",
};

static gflops_sentence word_action(const gflops_advice *item, const gflops_offer *offer,
                                   const gflops_profile *profile)
{
    gflops_sentence flags = gflops_build_flags_text(offer->flags, &offer->build);
    /* gcc ignores restrict on a local pointer. */
    const char *more = !offer->may_overlap ? ""
                       : offer->build.is_clang
                           ? " If a loop stays scalar, make its pointers restrict."
                           : " If independent iterations stay scalar, add '#pragma GCC ivdep'.";
    switch (offer->cure) {
    case GFLOPS_CURE_build:
        return gflops_sentence_of("Build with %s.%s", flags.text, more);
    case GFLOPS_CURE_vectorize:
        return gflops_sentence_of("Build %s with %s.%s", files_of(item).text, flags.text, more);
    case GFLOPS_CURE_vector_math:
        return gflops_sentence_of("Build %s with %s%s.", files_of(item).text, flags.text,
                                  offer->build.is_arm ? ", against glibc 2.40 or later" : "");
    case GFLOPS_CURE_simd:
    case GFLOPS_CURE_reduction:
        return word_directive(item, offer);
    case GFLOPS_CURE_interchange:
        return gflops_sentence_of(
            "Unless a dependence forbids it, interchange the loop with the one around it, so that "
            "the inner one walks adjacent elements%s%s.",
            *flags.text ? "; and add " : "", flags.text);
    case GFLOPS_CURE_flush:
        return gflops_sentence_of("%s", word_flush(offer, profile));
    case GFLOPS_CURE_blas:
        return word_blas(offer, &profile->machine);
    case GFLOPS_CURE_balance_threads:
        return gflops_sentence_of(
            "Threads wait for each other. %s",
            offer->build.origin == GFLOPS_ORIGIN_OWN
                ? "Share uneven loops with schedule(dynamic), and merge short parallel regions."
                : "Give the library larger arrays in each call, or try a smaller OMP_NUM_THREADS.");
    case GFLOPS_CURE_fewer_threads:
        return gflops_sentence_of("There are more threads than cores. Start %u, as with "
                                  "OMP_NUM_THREADS=%u.",
                                  profile->machine.cores, profile->machine.cores);
    default:
        return gflops_sentence_of("%s", fixed_words[offer->cure]);
    }
}

/* NULL where the results stay the same to the last bit. */
static const char *word_change(const gflops_offer *offer)
{
    switch (offer->cure) {
    case GFLOPS_CURE_vector_math:
        return "That changes results, and assumes that there is no NaN or infinity.";
    case GFLOPS_CURE_flush:
        return "That changes results.";
    case GFLOPS_CURE_reduction:
    case GFLOPS_CURE_accumulators:
        return "The new order changes the rounding.";
    case GFLOPS_CURE_reciprocal:
    case GFLOPS_CURE_tile:
    case GFLOPS_CURE_blas:
        return "That can change the rounding.";
    default:
        if (offer->build.is_arm && offer->flags.native && !offer->flags.contract)
            return "That can change the rounding.";
        return offer->flags.native || offer->flags.contract ? "FMA changes the rounding." : NULL;
    }
}

void gflops_advice_word(gflops_advice *item, const gflops_offer *offer,
                        const gflops_profile *profile)
{
    const char *change = word_change(offer);
    item->cure = cures[offer->cure].key;
    item->title = cures[offer->cure].title;
    item->changes_results = change;
    /* The instructions do not show the level of optimization, nor whether SVE was allowed. */
    bool is_guess = (offer->flags.optimize || (offer->flags.native && offer->build.is_arm)) &&
                    !offer->build.flags_known;
    item->action = gflops_sentence_of("%s%s%s%s", word_action(item, offer, profile).text,
                                      is_guess ? " The build may have some of these already." : "",
                                      change ? " " : "", change ?: "");
}

gflops_sentence gflops_advice_preface(const gflops_offer *narrow, const gflops_machine *machine,
                                      bool gains)
{
    const char *module = narrow->site.place.module, *name = module ? basename(module) : "";
    bool is_blas = narrow->build.origin == GFLOPS_ORIGIN_BLAS;
    return gflops_sentence_of("%s %s %s vectors, and this CPU has %s ones%s.",
                              is_blas                                 ? "The BLAS"
                              : *name && strlen(name) <= LONGEST_NAME ? name
                                                                      : "The program",
                              is_blas ? "uses at most" : "was built for",
                              gflops_widths[narrow->build.width].title,
                              gflops_widths[gflops_bounds_widest(&machine->timings)].title,
                              gains ? "" : ", though no gain from them can be promised");
}
