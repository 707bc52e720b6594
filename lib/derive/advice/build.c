/* gcc and gfortran record their flags in the debug information. For other compilers, and without
 * -g, the instructions that ran show at least which instruction set the code was built for. */
#include "lib/derive/advice/build.h"

#include "lib/derive/advice/predict.h"
#include "lib/model/format/producer.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#define LEAST_GAIN_OF_SVE 1.25

static bool matches_any(const char *text, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, text, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

#define MATCHES(text, ...) matches_any(text, (const char *const[]){__VA_ARGS__, NULL})

bool gflops_module_is_python(const char *module)
{
    return MATCHES(basename(module), "python", "python[0-9]*", "libpython[0-9]*");
}

gflops_code_origin gflops_code_origin_of(const char *module, const char *compiler)
{
    if (MATCHES(basename(module), "lib*blas*.so*", "libblis*.so*", "libmkl*.so*", "libarmpl*.so*"))
        return GFLOPS_ORIGIN_BLAS;
    if (MATCHES(module, "/usr/lib*", "/usr/bin/*", "/lib/*", "/lib64/*", "*/site-packages/*",
                "*/dist-packages/*", "*/lib-dynload/*", "\\[vdso]", "\\[kernel]") ||
        gflops_module_is_python(module) || (!compiler && MATCHES(module, "*.so", "*.so.*")))
        return GFLOPS_ORIGIN_INSTALLED;
    if (*module == '[' ||
        (compiler && (strstr(compiler, "rustc") || !MATCHES(compiler, "GNU [CFG]*", "*clang*"))))
        return GFLOPS_ORIGIN_OTHER;
    return GFLOPS_ORIGIN_OWN;
}

/* Whether the last word on -fNAME and -fno-NAME, or their likes with -m, is yes. */
static bool is_on(const char *compiler, char kind, const char *name, bool otherwise)
{
    const char *last[2] = {0};
    for (int negated = 0; negated < 2; negated++) {
        char flag[64];
        snprintf(flag, sizeof flag, "-%c%s%s", kind, negated ? "no-" : "", name);
        for (const char *at = compiler; (at = strstr(at, flag)); at++)
            if (gflops_producer_flag_is(at, flag))
                last[negated] = at;
    }
    return last[0] && last[1] ? last[0] > last[1] : last[0] || (otherwise && !last[1]);
}

/* gcc spells -march=native out as features, which overrule the name of the CPU. */
static gflops_width x86_width(const char *compiler, gflops_width widest)
{
    const char *march = gflops_producer_find(compiler, "-march=");
    char cpu[32] = "x86-64";
    if (march)
        sscanf(march, "-march=%31s", cpu);
    if (strcmp(cpu, "native") == 0)
        return widest;
    bool is_old = MATCHES(cpu, "x86-64", "x86-64-v2", "nocona", "core2", "corei7", "nehalem",
                          "westmere", "k8*", "opteron*", "amdfam10", "*mont*", "atom");
    bool is_wide = MATCHES(cpu, "x86-64-v4", "*-avx512", "ca*lake", "cooperlake", "icelake*",
                           "tigerlake", "rocketlake", "*rapids*", "kn[lm]", "znver[4-9]");
    if (is_on(compiler, 'm', "avx512f", is_wide))
        return GFLOPS_WIDTH_v512;
    bool has_avx = is_on(compiler, 'm', "avx", !is_old) || is_on(compiler, 'm', "avx2", false) ||
                   is_on(compiler, 'm', "fma", false);
    return has_avx ? GFLOPS_WIDTH_v256 : GFLOPS_WIDTH_v128;
}

/* The features follow the name, as in -mcpu=zeus+crypto+nosve, and -march overrules -mcpu. Code for
 * SVE has the length of the CPU that runs it. */
static bool allows_sve(const char *compiler)
{
    const char *flag =
        gflops_producer_find(compiler, "-march=") ?: gflops_producer_find(compiler, "-mcpu=");
    char words[512] = "", *rest = words;
    if (flag)
        sscanf(flag, "%*[^=]=%511[^ ]", words);
    bool has_sve = MATCHES(strsep(&rest, "+"), "native", "armv9*", "a64fx", "zeus", "demeter",
                           "grace", "neoverse-v*", "neoverse-n[2-9]*", "neoverse-512tvb");
    while (rest) {
        const char *feature = strsep(&rest, "+");
        has_sve = MATCHES(feature, "sve*") || (has_sve && strcmp(feature, "nosve") != 0);
    }
    return has_sve;
}

/* Both compilers keep to 256 bits on Intel's CPUs, unless they are told. */
static gflops_width preferred_width(const char *compiler)
{
    const char *preferred = gflops_producer_find(compiler, "-mprefer-vector-width=");
    if (preferred)
        return gflops_producer_flag_is(preferred, "-mprefer-vector-width=128") ? GFLOPS_WIDTH_v128
               : gflops_producer_flag_is(preferred, "-mprefer-vector-width=256")
                   ? GFLOPS_WIDTH_v256
                   : GFLOPS_WIDTH_v512;
    return gflops_producer_find(compiler, "-mtune=znver") ? GFLOPS_WIDTH_v512 : GFLOPS_WIDTH_v256;
}

static void read_flags(gflops_build *build, const char *compiler, gflops_width widest)
{
    const char *level = gflops_producer_find(compiler, "-O") ?: "-O0";
    bool is_gcc = MATCHES(compiler, "GNU *"), is_ofast = gflops_producer_flag_is(level, "-Ofast");
    bool fast = is_on(compiler, 'f', "fast-math", is_ofast);
    gflops_build_flags *lacking = &build->lacking;
    build->unoptimized = level[2] == '0';
    /* At -O2, gcc vectorizes only what needs no test and leaves no remainder. */
    lacking->optimize = !is_ofast && level[2] != '3' &&
                        !(level[2] == '2' && is_on(compiler, 'f', "tree-vectorize", !is_gcc));
    lacking->no_trapping = is_gcc && is_on(compiler, 'f', "trapping-math", !fast);
    lacking->no_errno = !build->is_fortran && is_on(compiler, 'f', "math-errno", !fast);
    lacking->fast_math = !fast;
    lacking->simd =
        !is_on(compiler, 'f', "openmp-simd", false) && !is_on(compiler, 'f', "openmp", false);

    gflops_width allowed = !build->is_arm         ? x86_width(compiler, widest)
                           : allows_sve(compiler) ? widest
                                                  : GFLOPS_WIDTH_v128;
    gflops_width preferred = build->is_arm ? widest : preferred_width(compiler);
    lacking->native = allowed < widest;
    lacking->prefer_512 = widest == GFLOPS_WIDTH_v512 && preferred < widest;
    build->width = allowed < preferred ? allowed : preferred;
}

static void guess_flags(gflops_build *build, const gflops_mix *mix, gflops_width widest)
{
    gflops_width used = GFLOPS_WIDTH_v128;
    for (gflops_width width = used; width <= widest; width++)
        used = gflops_mix_instructions_at(mix, width) > 0 ? width : used;
    /* On x86, FMA comes with AVX. */
    if (!build->is_arm && used < GFLOPS_WIDTH_v256 &&
        gflops_mix_instructions_of(mix, GFLOPS_OP_fma) > 0)
        used = GFLOPS_WIDTH_v256;
    /* A BLAS has kernels for many CPUs, of which it picks one. */
    gflops_width width = gflops_mix_width(mix);
    if (build->origin == GFLOPS_ORIGIN_BLAS && width > GFLOPS_WIDTH_v128 &&
        width < GFLOPS_WIDTH_COUNT)
        used = width;
    build->width = used;
    build->lacking = (gflops_build_flags){
        .optimize = width == GFLOPS_WIDTH_scalar,
        .native = used == GFLOPS_WIDTH_v128 && used < widest,
        .prefer_512 = !build->is_arm && widest == GFLOPS_WIDTH_v512 && used < widest,
        .no_trapping = !build->is_clang,
        .no_errno = !build->is_fortran,
        .fast_math = true,
        .simd = true,
    };
}

/* Neoverse V1 joins its four pipes of 128 bits into two for SVE, which so has nothing to offer. */
static gflops_width widest_for(const gflops_mix *mix, const gflops_machine *machine)
{
    const gflops_timings *timings = &machine->timings;
    gflops_width widest = gflops_bounds_widest(timings);
    if (!gflops_machine_is_arm(machine) || widest <= GFLOPS_WIDTH_v128 ||
        gflops_mix_instructions_at(mix, widest) > 0)
        return widest;
    double gain = gflops_bounds_flop_time(timings, GFLOPS_PRECISION_f64, GFLOPS_WIDTH_v128) /
                  gflops_bounds_flop_time(timings, GFLOPS_PRECISION_f64, widest);
    return gain >= LEAST_GAIN_OF_SVE ? widest : GFLOPS_WIDTH_v128;
}

static gflops_build build_at(const gflops_source_location *place, const char *compiler,
                             const gflops_tally *traced, const gflops_machine *machine)
{
    gflops_build build = {
        .origin = gflops_code_origin_of(place->module ?: "", compiler),
        .is_fortran = (compiler && strstr(compiler, "Fortran")) ||
                      MATCHES(place->file ?: "", "*.[fF]", "*.[fF][0-9][0-9]", "*.for"),
        .is_clang = compiler && strstr(compiler, "clang"),
        .is_arm = gflops_machine_is_arm(machine),
        .flags_known = compiler && gflops_producer_find(compiler, "-"),
    };
    gflops_mix mix;
    gflops_mix_derive(&mix, traced, NULL, machine);
    gflops_width widest = build.widest = widest_for(&mix, machine);
    if (build.flags_known && build.origin != GFLOPS_ORIGIN_BLAS)
        read_flags(&build, compiler, widest);
    else
        guess_flags(&build, &mix, widest);
    build.width = build.width < widest ? build.width : widest;
    build.lacking.libmvec = build.is_clang && !strstr(compiler ?: "", "-fveclib=");
    /* -std=c11 and its likes turn contraction off. */
    build.lacking.contract = (build.is_arm || !build.lacking.native) &&
                             machine->timings.nanoseconds[GFLOPS_TIMING_fma_scalar] > 0 &&
                             gflops_mix_instructions_of(&mix, GFLOPS_OP_fma) == 0 &&
                             gflops_mix_fusable(&mix) > 0 &&
                             !(compiler && strstr(compiler, "-ffp-contract=fast"));
    return build;
}

gflops_build gflops_build_of(const gflops_function *function, const gflops_machine *machine)
{
    gflops_source_location place = {.file = function->file, .module = function->module};
    return build_at(&place, function->compiler, &function->entry.sources[GFLOPS_SOURCE_TRACE],
                    machine);
}

gflops_build gflops_build_of_limit(const gflops_explanation *explanation)
{
    const gflops_source_location *place = &explanation->place;
    const gflops_function *function = explanation->function ?: explanation->row->function;
    if (function)
        return gflops_build_of(function, explanation->machine);
    /* The place has the very text of what it was found in. */
    const gflops_entry *entry = explanation->row->entry;
    const gflops_whole *whole = &explanation->profile->whole;
    const char *compiler = NULL;
    for (size_t i = 0; i < entry->hotspot_count; i++)
        if (entry->hotspots[i].module == place->module)
            compiler = entry->hotspots[i].compiler;
    for (size_t i = 0; entry == &explanation->profile->total && i < whole->function_count; i++)
        if (whole->functions[i].module == place->module)
            compiler = whole->functions[i].compiler;
    return build_at(place, compiler, gflops_explanation_tally(explanation), explanation->machine);
}

gflops_build_flags gflops_build_flags_join(gflops_build_flags a, gflops_build_flags b)
{
#define X(name, text) a.name |= b.name;
    GFLOPS_BUILD_FLAGS(X, )
#undef X
    return a;
}

gflops_sentence gflops_build_flags_text(gflops_build_flags flags, const gflops_build *build)
{
    gflops_sentence words = {""};
    char *end = words.text;
#define X(name, flag) \
    if (flags.name)   \
        end = stpcpy(stpcpy(end, end > words.text ? " " : ""), flag);
    GFLOPS_BUILD_FLAGS(X, build->is_arm)
#undef X
    return words;
}
