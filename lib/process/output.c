#include "lib/process/output.h"

#include "lib/base/options.h"
#include "lib/base/pattern.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define DEFAULT_PATTERN "gflops.json"
#define MAX_ANCESTORS 16

static char *start_folder;
static bool is_child, file_is_needed;

static bool has_line_with(pid_t pid, const char *file_name, const char *text, long *number)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", (int)pid, file_name);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char *line = NULL;
    const char *found = NULL;
    for (size_t size = 0; !found && getline(&line, &size, file) > 0;)
        found = strstr(line, text);
    if (found && number)
        *number = strtol(found + strlen(text), NULL, 10);
    free(line);
    fclose(file);
    return found != NULL;
}

/* A program that the host runs inherits GFLOPS_OUT, and must not replace the host's file. The
 * host's environment is not ours to change, so the claim is the name of an empty mapping, which
 * descendants can see in /proc. */
static void claim(const char *pattern)
{
    const char *folder = pattern[0] == '/' || !start_folder ? "" : start_folder;
    char name[64];
    snprintf(name, sizeof name, "gflops-out-%016" PRIx64,
             XXH3_64bits_withSeed(pattern, strlen(pattern), XXH3_64bits(folder, strlen(folder))));

    /* From this process itself, where a second copy of the library may have come first. */
    long ancestor = getpid();
    for (int i = 0; i < MAX_ANCESTORS && ancestor > 0 && !is_child; i++) {
        is_child = has_line_with((pid_t)ancestor, "maps", name, NULL);
        if (!has_line_with((pid_t)ancestor, "status", "PPid:\t", &ancestor))
            break;
    }

    int fd = memfd_create(name, MFD_CLOEXEC);
    if (fd >= 0) {
        (void)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, fd, 0);
        close(fd);
    }
}

bool gflops_output_is_file(void)
{
    return file_is_needed || gflops_option_text(GFLOPS_OPTION_OUT);
}

void gflops_output_start(bool needs_file)
{
    file_is_needed = needs_file;
    start_folder = getcwd(NULL, 0);
    if (gflops_output_is_file())
        claim(gflops_option_text(GFLOPS_OPTION_OUT) ?: DEFAULT_PATTERN);
}

void gflops_output_forked(void)
{
    is_child = true;
}

char *gflops_output_path(const char *pattern)
{
    if (pattern)
        return gflops_pattern_expand(pattern, (gflops_pattern_user){.pid = getpid()});
    gflops_pattern_user user = {getpid(), start_folder, .shares = true, .is_child = is_child};
    return gflops_pattern_expand(gflops_option_text(GFLOPS_OPTION_OUT) ?: DEFAULT_PATTERN, user);
}
