#include "lib/process/output.h"

#include "lib/base/ancestors.h"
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

static char *start_folder;
static gflops_launched launch;
static bool is_child, is_rank_child, file_is_needed;

static bool has_mapping(pid_t pid, void *name)
{
    return gflops_ancestor_has_line(pid, "maps", name, NULL);
}

/* A program that the host runs inherits GFLOPS_OUT and the host's rank, and must take neither for
 * its own. The host's environment is not ours to change, so a claim is the name of an empty
 * mapping, which descendants can see in /proc. Returns whether another had made it before. */
static bool claim(const char *kind, const char *text, uint64_t seed)
{
    char name[64];
    snprintf(name, sizeof name, "gflops-%s-%016" PRIx64, kind,
             XXH3_64bits_withSeed(text, strlen(text), seed));

    /* From this process itself, where a second copy of the library may have come first. */
    bool taken = gflops_ancestors_any(getpid(), has_mapping, name);

    int fd = memfd_create(name, MFD_CLOEXEC);
    if (fd >= 0) {
        (void)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, fd, 0);
        close(fd);
    }
    return taken;
}

bool gflops_output_is_file(void)
{
    return file_is_needed || gflops_option_text(GFLOPS_OPTION_OUT);
}

void gflops_output_start(bool needs_file)
{
    file_is_needed = needs_file;
    start_folder = getcwd(NULL, 0);
    const char *pattern = gflops_option_text(GFLOPS_OPTION_OUT) ?: DEFAULT_PATTERN;
    if (gflops_output_is_file()) {
        const char *folder = pattern[0] == '/' || !start_folder ? "" : start_folder;
        is_child = claim("out", pattern, XXH3_64bits(folder, strlen(folder)));
    }
    if (gflops_launcher_identify(&launch))
        is_rank_child = claim("rank", launch.id, launch.rank);
}

void gflops_output_forked(void)
{
    is_child = is_rank_child = true;
}

int gflops_output_role(gflops_role *role)
{
    return gflops_role_describe(role, &launch, is_rank_child);
}

char *gflops_output_path(const char *pattern)
{
    if (pattern)
        return gflops_pattern_expand(pattern, (gflops_pattern_user){.pid = getpid()});
    gflops_pattern_user user = {getpid(), start_folder, .shares = true, .is_child = is_child};
    return gflops_pattern_expand(gflops_option_text(GFLOPS_OPTION_OUT) ?: DEFAULT_PATTERN, user);
}
