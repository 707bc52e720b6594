#include "lib/model/profile/code_owner.h"

#include "lib/base/array.h"

#include <string.h>

/* The functions' names are for a library that is linked statically. */
static const struct {
    const char *start;
    bool of_module;
    gflops_code_owner owner;
} owners[] = {
    {"libmpi", true, GFLOPS_OWNER_MPI},        {"PMPI_", false, GFLOPS_OWNER_MPI},
    {"MPI_", false, GFLOPS_OWNER_MPI},         {"libgomp", true, GFLOPS_OWNER_OPENMP},
    {"libomp", true, GFLOPS_OWNER_OPENMP},     {"libiomp", true, GFLOPS_OWNER_OPENMP},
    {"libnvomp", true, GFLOPS_OWNER_OPENMP},   {"GOMP_", false, GFLOPS_OWNER_OPENMP},
    {"gomp_", false, GFLOPS_OWNER_OPENMP},     {"__kmp", false, GFLOPS_OWNER_OPENMP},
    {"libc.so", true, GFLOPS_OWNER_SYSTEM},    {"libc-2", true, GFLOPS_OWNER_SYSTEM},
    {"libpthread", true, GFLOPS_OWNER_SYSTEM}, {"ld-musl", true, GFLOPS_OWNER_SYSTEM},
    {"[vdso]", true, GFLOPS_OWNER_SYSTEM},     {"start_thread", false, GFLOPS_OWNER_SYSTEM},
    {"__clone", false, GFLOPS_OWNER_SYSTEM},   {"clone3", false, GFLOPS_OWNER_SYSTEM},
    {"__libc_", false, GFLOPS_OWNER_SYSTEM},   {"[kernel]", false, GFLOPS_OWNER_SYSTEM},
};

gflops_code_owner gflops_code_owner_of(const char *module, const char *name)
{
    module = basename(module);
    for (size_t i = 0; i < LENGTH(owners); i++) {
        const char *text = owners[i].of_module ? module : name, *start = owners[i].start;
        if (*text == *start && strncmp(text, start, strlen(start)) == 0)
            return owners[i].owner;
    }
    return GFLOPS_OWNER_PROGRAM;
}

bool gflops_module_is_math(const char *module)
{
    static const char *const starts[] = {"libm.so", "libm-2",   "libmvec",    "libimf",
                                         "libsvml", "libsleef", "libamdlibm", "libalm"};
    module = basename(module);
    for (size_t i = 0; i < LENGTH(starts); i++)
        if (strncmp(module, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

bool gflops_script_file_is_frozen(const char *file)
{
    return strstr(file, "<frozen ");
}

bool gflops_script_file_is_library(const char *file)
{
    static const char *const signs[] = {"/site-packages/", "/dist-packages/", "/lib/python3",
                                        "/lib64/python3", "<__array_function__"};
    for (size_t i = 0; i < LENGTH(signs); i++)
        if (strstr(file, signs[i]))
            return true;
    return gflops_script_file_is_frozen(file);
}

/* Without debug symbols, libc's variants of memset and memcpy are named by their addresses. */
bool gflops_code_is_openmp_body(gflops_code_owner caller, gflops_code_owner owner, const char *name)
{
    return caller == GFLOPS_OWNER_OPENMP && owner == GFLOPS_OWNER_SYSTEM &&
           (strstr(name, "mem") || strstr(name, "+0x"));
}

/* MPI's time includes all that it calls. OpenMP's runtime calls the program's bodies too. */
gflops_time_part gflops_code_runs_as(gflops_time_part caller, const char *module, const char *name)
{
    gflops_code_owner owner = gflops_code_owner_of(module, name);
    if (caller == GFLOPS_TIME_mpi || owner == GFLOPS_OWNER_MPI)
        return GFLOPS_TIME_mpi;
    if (owner == GFLOPS_OWNER_OPENMP)
        return GFLOPS_TIME_openmp_wait;
    return owner == GFLOPS_OWNER_SYSTEM ? caller : GFLOPS_TIME_running;
}
