#include "tools/record/symbols/demangle.h"

#include "lib/base/array.h"
#include "tools/record/reader/reader.h"

#include <ctype.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef char *demangler(const char *symbol, char *buffer, size_t *length, int *status);

/* Other suffixes tell something, and stay: "._omp_fn.0", or ".avx2" from target_clones. */
static const char *const clone_marks[] = {
    "cold", "constprop", "isra", "llvm", "localalias", "lto_priv", "part", "specialized",
};

static const char *const endless[] = {
    "abort",
    "exit",
    "_exit",
    "*longjmp",
    "pthread_exit",
    "__assert_fail",
    "__stack_chk_fail",
    "_Unwind_Resume",
    "__cxa_throw*",
    "__cxa_rethrow",
    "_ZSt*__throw_*",
    "_ZSt9terminatev",
    "_gfortran_*stop_*",
    "_gfortran_runtime_error*",
    "_gfortran_os_error*",
};

static bool starts_clone_mark(const char *suffix)
{
    size_t length = strcspn(suffix, ".@");
    for (size_t i = 0; i < LENGTH(clone_marks); i++)
        if (strlen(clone_marks[i]) == length && strncmp(suffix, clone_marks[i], length) == 0)
            return true;
    return false;
}

size_t gflops_name_stem(const char *symbol)
{
    size_t length = 1 + strcspn(symbol + 1, ".@");
    while (symbol[length] == '.' && !starts_clone_mark(&symbol[length + 1]))
        length += 1 + strcspn(&symbol[length + 1], ".@");
    return length;
}

/* The C++ runtime takes a millisecond to load, and is there wherever C++ programs run. */
static demangler *find_demangler(void)
{
    static demangler *found;
    static bool has_looked;
    if (!has_looked) {
        void *runtime = dlopen("libstdc++.so.6", RTLD_LAZY) ?: dlopen("libc++abi.so.1", RTLD_LAZY);
        found = runtime ? (demangler *)dlsym(runtime, "__cxa_demangle") : NULL;
        has_looked = true;
    }
    return found;
}

static char *demangle_cxx(const char *symbol)
{
    demangler *demangle = strncmp(symbol, "_Z", 2) == 0 ? find_demangler() : NULL;
    int status;
    return demangle ? demangle(symbol, NULL, NULL, &status) : NULL;
}

/* Fortran's names are in lower case, so the capitals in a procedure of a module are the compiler's:
 * gfortran writes __solver_MOD_relax, and flang _QMsolverPrelax. */
static char *demangle_fortran(const char *symbol, const char *before, const char *between)
{
    if (strncmp(symbol, before, strlen(before)) != 0)
        return NULL;
    const char *module = symbol + strlen(before);
    const char *end = strstr(module, between);
    if (!end || end == module || end[strlen(between)] == '\0')
        return NULL;
    for (const char *letter = module; letter < end; letter++)
        if (isupper((unsigned char)*letter))
            return NULL;
    return gflops_reader_format("%.*s::%s", (int)(end - module), module, end + strlen(between));
}

char *gflops_name_demangle(const char *symbol)
{
    char *stem = gflops_reader_format("%.*s", (int)gflops_name_stem(symbol), symbol);
    char *name = demangle_cxx(stem);
    if (!name)
        name = demangle_fortran(stem, "__", "_MOD_");
    if (!name)
        name = demangle_fortran(stem, "_QM", "P");
    if (name)
        free(stem);
    return name ?: stem;
}

/* Julia writes julia_axpy!_123, with another prefix for each way to call it. */
static char *demangle_julia(const char *symbol)
{
    if (fnmatch("@(julia|j|jfptr|japi[13]|jlcapi)_?*_+([0-9])", symbol, FNM_EXTMATCH) != 0)
        return NULL;
    const char *name = strchr(symbol, '_') + 1;
    return gflops_reader_format("%.*s", (int)(strrchr(symbol, '_') - name), name);
}

/* Numba mangles as C++ does, with a serial number in the tag "v" and its options in the next. Its
 * wrappers put "cpython" first, or have the whole symbol after a dot. Bytes other than letters and
 * digits become _XX, as "_3clocals_3e" does, which only the context tells from a name's own. */
static char *demangle_numba(const char *symbol)
{
    const char *at = strstr(symbol, "_ZN");
    if (!at)
        return NULL;
    char *name = gflops_reader_allocate(strlen(at), 1), *end = name, *part;
    for (at += strlen("_ZN"); isdigit((unsigned char)*at);) {
        size_t length = strtoul(at, &part, 10);
        if (strnlen(part, length) < length)
            break;
        bool is_noise = fnmatch("@(7cpython|8__main__|+([0-9])_3c@(locals|dynamic)_3e)*", at,
                                FNM_EXTMATCH) == 0;
        if (fnmatch("12_3clambda_3e*", at, 0) == 0)
            end += sprintf(end, "%s<lambda>", end > name ? "." : "");
        else if (!is_noise)
            end += sprintf(end, "%s%.*s", end > name ? "." : "", (int)length, part);
        at = part + length;
    }
    if (end == name || fnmatch("B[0-9]v+([0-9])B*", at, FNM_EXTMATCH) != 0) {
        free(name);
        return NULL;
    }
    /* Functions that Numba makes, for parallel loops and array expressions, end in an address. */
    if (strncmp(name, "__numba_", strlen("__numba_")) == 0 && (part = strstr(name, "_0x")))
        *part = '\0';
    return name;
}

char *gflops_name_of_generated(const char *symbol)
{
    char *cut = gflops_reader_format("%.*s", GFLOPS_FINDING_MAX_TEXT, symbol);
    char *name = demangle_julia(cut) ?: demangle_numba(cut) ?: demangle_cxx(cut);
    if (name)
        free(cut);
    return name ?: cut;
}

bool gflops_name_never_returns(const char *symbol)
{
    /* fnmatch is slow in a multi-byte locale, and few symbols begin as a pattern does. */
    for (size_t i = 0; i < LENGTH(endless); i++)
        if (strncmp(endless[i], symbol, strcspn(endless[i], "*?[")) == 0 &&
            fnmatch(endless[i], symbol, 0) == 0)
            return true;
    return false;
}
