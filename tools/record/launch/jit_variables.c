#include "tools/record/launch/jit_variables.h"

#include "lib/base/clock.h"
#include "tools/record/launch/child.h"

#include <elf.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* A launcher, such as mpirun or timeout, has its program among these. */
#define MAX_WORDS 32
/* An ELF file names its libraries after its dynamic symbols. */
#define START_BYTES (1 << 20)

#define MAX_JITDUMP_BYTES (256 << 20)
#define TRIM_NANOSECONDS 1000000000

typedef enum runtime {
    JULIA = 1,
    ONEDNN = 2
} runtime;

static const struct {
    const char *text;
    runtime runtime;
} signs[] = {
    {"julia", JULIA},   {".jl", JULIA},       {"libjulia.", JULIA},
    {"python", ONEDNN}, {"pytest", ONEDNN},   {".py", ONEDNN},
    {"torch", ONEDNN},  {"libtorch", ONEDNN}, {"libdnnl.", ONEDNN},
};

/* A folder of such a name does not count. The text has a NUL after it. */
static unsigned runtimes_in_text(const char *text, size_t size, bool only_libraries)
{
    unsigned found = 0;
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
        const char *sign = signs[i].text;
        if (only_libraries && strncmp(sign, "lib", strlen("lib")) != 0)
            continue;
        for (const char *at = text; (at = memmem(at, text + size - at, sign, strlen(sign))); at++)
            if (at[strcspn(at, "/ \t\n")] != '/')
                found |= signs[i].runtime;
    }
    return found;
}

static unsigned runtimes_in_program(const char *name)
{
    char *path = gflops_program_path(name), *start = path ? malloc(START_BYTES + 1) : NULL;
    int fd = start ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t size = fd >= 0 ? read(fd, start, START_BYTES) : 0;
    unsigned found = 0;
    if (size > 0) {
        start[size] = '\0';
        found = runtimes_in_text(start, (size_t)size, strncmp(start, ELFMAG, SELFMAG) == 0);
    }
    if (fd >= 0)
        close(fd);
    free(start);
    free(path);
    return found;
}

/* One who has asked for a jitdump wants it in its usual place. Past `ulimit -f`, writing ours would
 * kill the program. */
static bool may_ask_for_jitdump(void)
{
    struct rlimit size;
    return !getenv("JITDUMPDIR") && !getenv("ENABLE_JITPROFILING") &&
           !getenv("ONEDNN_JIT_PROFILE") && !getenv("DNNL_JIT_PROFILE") &&
           getrlimit(RLIMIT_FSIZE, &size) == 0 && size.rlim_cur == RLIM_INFINITY;
}

static char jitdump_pattern[PATH_MAX + 32]; /* of those that we have asked for */

/* Any other program keeps the environment that it was given. */
void gflops_jit_variables_set(const gflops_program_file *program, const char *folder)
{
    unsigned runtimes = 0;
    for (char **word = program->typed; *word; word++)
        runtimes |= runtimes_in_text(*word, strlen(*word), false) |
                    (word < program->typed + MAX_WORDS ? runtimes_in_program(*word) : 0);
    if (runtimes & JULIA)
        setenv("ENABLE_GDBLISTENER", "1", false);
    /* oneDNN prefers ONEDNN_JIT_PROFILE, so a program that sets that for itself has its way. */
    if (runtimes & ONEDNN && may_ask_for_jitdump() && setenv("JITDUMPDIR", folder, false) == 0) {
        setenv("DNNL_JIT_PROFILE", "4", false);
        snprintf(jitdump_pattern, sizeof jitdump_pattern, "%s/.debug/jit/*/jit-*.dump", folder);
    }
}

/* A hole frees the space, and the runtime writes on unaware. */
uint64_t gflops_jitdumps_trim(void)
{
    static uint64_t due;
    uint64_t now = gflops_clock_nanoseconds();
    if (!*jitdump_pattern || now < due)
        return due ?: GFLOPS_NEVER;
    glob_t found = {0};
    glob(jitdump_pattern, GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        int fd = open(found.gl_pathv[i], O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (fd < 0)
            continue;
        off_t excess = lseek(fd, 0, SEEK_END) - MAX_JITDUMP_BYTES;
        if (excess > 0)
            fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, MAX_JITDUMP_BYTES, excess);
        close(fd);
    }
    globfree(&found);
    return due = now + TRIM_NANOSECONDS;
}
