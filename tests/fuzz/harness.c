#include "tests/fuzz/harness.h"

#include "lib/base/guest.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

static char scratch[PATH_MAX];
static int home, inside, messages = STDERR_FILENO;

void fuzz_fail(const char *condition, const char *file, int line)
{
    dprintf(messages, "%s:%d: it is not so that %s\n", file, line, condition);
    abort();
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    snprintf(scratch, sizeof scratch, "%s/gflops-fuzz-XXXXXX", getenv("TMPDIR") ?: "/tmp");
    REQUIRE(mkdtemp(scratch) && atexit(remove_scratch) == 0);
    home = open(".", O_PATH);
    inside = open(scratch, O_PATH);
    messages = dup(STDERR_FILENO);
    setenv("XDG_CACHE_HOME", scratch, true);
    unsetenv("GFLOPS_PEAK");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_run(data, size);
    return 0;
}

bool fuzz_run(const uint8_t *data, size_t size)
{
    GFLOPS_GUEST_SCOPE();
    REQUIRE(fchdir(inside) == 0);
    bool accepted = fuzz_one(data, size);
    REQUIRE(fchdir(home) == 0);
    return accepted;
}

char *fuzz_text(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    REQUIRE(text);
    return text;
}

void fuzz_write(const char *path, const void *data, size_t size)
{
    unlink(path);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0700);
    REQUIRE(fd >= 0 && write(fd, data, size) == (ssize_t)size && close(fd) == 0);
}

char *fuzz_read(const char *path, size_t *size)
{
    int fd = open(path, O_RDONLY);
    struct stat status;
    REQUIRE(fd >= 0 && fstat(fd, &status) == 0);
    *size = (size_t)status.st_size;
    char *text = calloc(*size + 1, 1);
    REQUIRE(text && read(fd, text, *size) == status.st_size && close(fd) == 0);
    return text;
}
