/* How a piece of code was built, and so which changes are open to its user. */
#ifndef GFLOPS_DERIVE_ADVICE_BUILD_H
#define GFLOPS_DERIVE_ADVICE_BUILD_H

#include "lib/derive/explain/explain.h"

typedef enum gflops_code_origin {
    GFLOPS_ORIGIN_OWN,       /* C, C++ or Fortran that the user compiles */
    GFLOPS_ORIGIN_OTHER,     /* the user's in another language, or generated as the program ran */
    GFLOPS_ORIGIN_INSTALLED, /* a library or program of the system, or of a Python package */
    GFLOPS_ORIGIN_BLAS,
} gflops_code_origin;

/* Bits, in the order in which a command line would have them. */
#define GFLOPS_BUILD_FLAGS(X, is_arm)                      \
    X(optimize, "-O3")                                     \
    X(native, (is_arm) ? "-mcpu=native" : "-march=native") \
    X(prefer_512, "-mprefer-vector-width=512")             \
    X(contract, "-ffp-contract=fast")                      \
    X(no_trapping, "-fno-trapping-math")                   \
    X(no_errno, "-fno-math-errno")                         \
    X(fast_math, "-ffast-math")                            \
    X(libmvec, "-fveclib=libmvec")                         \
    X(simd, "-fopenmp-simd")

typedef struct gflops_build_flags {
#define X(name, text) bool name;
    GFLOPS_BUILD_FLAGS(X, )
#undef X
} gflops_build_flags;

typedef struct gflops_build {
    gflops_code_origin origin;
    bool is_fortran, is_clang, is_arm;
    bool flags_known;           /* else the rest is judged from the instructions that ran */
    bool unoptimized;           /* -O0 */
    gflops_width width;         /* the widest vectors that the compiler would use */
    gflops_width widest;        /* that it is worth having on the profile's machine */
    gflops_build_flags lacking; /* those that could change its code on the profile's machine */
} gflops_build;

gflops_code_origin gflops_code_origin_of(const char *module, const char *compiler);

gflops_build gflops_build_of(const gflops_function *function, const gflops_machine *machine);

/* Of the code that has a row's limit. */
gflops_build gflops_build_of_limit(const gflops_explanation *explanation);

gflops_build_flags gflops_build_flags_join(gflops_build_flags a, gflops_build_flags b);

/* "-O3 -march=native"; empty without any. */
gflops_sentence gflops_build_flags_text(gflops_build_flags flags, const gflops_build *build);

/* Whether a module is Python's interpreter. */
bool gflops_module_is_python(const char *module);

#endif
