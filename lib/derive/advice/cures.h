/* Between advice.c, which ranks, the files that find where a cure applies, and words.c. */
#ifndef GFLOPS_DERIVE_ADVICE_CURES_H
#define GFLOPS_DERIVE_ADVICE_CURES_H

#include "lib/derive/advice/advice.h"
#include "lib/derive/advice/build.h"
#include "lib/derive/explain/sentences.h"

/* X(name, key, title) */
#define GFLOPS_CURES(X)                                            \
    X(build, "build", "Change the compiler's flags")               \
    X(vectorize, "vectorize", "Vectorize with flags")              \
    X(simd, "simd", "Vectorize with a directive")                  \
    X(reduction, "reduction", "Vectorize the reduction")           \
    X(accumulators, "accumulators", "Split the sum")               \
    X(vector_math, "vector-math", "Vectorize the calls to libm")   \
    X(reciprocal, "reciprocal", "Divide once")                     \
    X(interchange, "interchange", "Interchange the loops")         \
    X(pad, "pad", "Pad the arrays")                                \
    X(tile, "tile", "Tile the matrix product")                     \
    X(flush, "flush-subnormals", "Flush subnormals")               \
    X(blas, "blas", "Use a BLAS for this CPU")                     \
    X(arrays, "arrays", "Compute on whole arrays")                 \
    X(keep_memory, "keep-memory", "Keep freed memory")             \
    X(system_calls, "system-calls", "Make fewer system calls")     \
    X(parallelize, "parallelize", "Make the serial code parallel") \
    X(balance_threads, "balance-threads", "Balance the threads")   \
    X(balance_ranks, "balance-ranks", "Wait less in MPI")          \
    X(fewer_threads, "fewer-threads", "Use fewer threads")         \
    X(free_cores, "free-cores", "Run on free cores")

typedef enum gflops_cure {
#define X(name, ...) GFLOPS_CURE_##name,
    GFLOPS_CURES(X)
#undef X
    GFLOPS_CURE_COUNT
} gflops_cure;

/* One cure for one site. */
typedef struct gflops_offer {
    gflops_cure cure;
    gflops_factor limit;
    gflops_advice_site site;
    bool at_most;
    bool may_overlap;         /* its arrays may, for all that the compiler knows */
    bool seeks_extreme;       /* its reduction may be a minimum or a maximum */
    gflops_build build;       /* of the site's code */
    gflops_build_flags flags; /* that the cure adds to it */
} gflops_offer;

/* The offers for one row. */
typedef struct gflops_adviser {
    const gflops_explanation *explanation;
    gflops_offer *offers;
    size_t offer_count;
    /* The hottest code that was built for narrower vectors than the CPU has, and all such time. */
    gflops_offer narrow;
    double narrow_seconds;
} gflops_adviser;

/* Keeps it if it saves anything, and memory allows. */
void gflops_adviser_offer(gflops_adviser *adviser, gflops_offer offer);

/* These offer the cures for a row's loops, and for the time in which its threads run none. */
void gflops_advise_on_loops(gflops_adviser *adviser);
void gflops_advise_on_thread_time(gflops_adviser *adviser);

/* Fills in the words of an item that has its sites. The offer is its best, with the flags of all.
 */
void gflops_advice_word(gflops_advice *item, const gflops_offer *offer,
                        const gflops_profile *profile);

gflops_sentence gflops_advice_preface(const gflops_offer *narrow, const gflops_machine *machine,
                                      bool gains);

/* What to try against a row's limit where no gain can be predicted, or how to learn that limit. May
 * be empty. */
gflops_sentence gflops_advice_hint(const gflops_explanation *explanation);

#endif
