#include "lib/base/files/file.h"

#include "lib/base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static int fill_and_close(FILE *file, gflops_file_writer *write, const void *context)
{
    int status = write(file, context);
    if (fflush(file) != 0 || (ferror(file) && status == 0))
        status = errno ? -errno : -EIO;
    if (fclose(file) != 0 && status == 0)
        status = -errno;
    return status;
}

/* Closes fd. */
static int write_to(int fd, gflops_file_writer *write, const void *context)
{
    FILE *file = fdopen(fd, "w");
    if (!file) {
        int error = errno;
        close(fd);
        return -error;
    }
    return fill_and_close(file, write, context);
}

/* Opening a pipe that nobody reads fails at once rather than waits. */
static int write_in_place(const char *path, gflops_file_writer *write, const void *context)
{
    int fd = open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return -errno;
    fcntl(fd, F_SETFL, O_APPEND);
    return write_to(fd, write, context);
}

bool gflops_file_names_descriptor(const char *path)
{
    static const char *const prefixes[] = {"/dev/std", "/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncmp(path, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

static int write_and_rename(const char *path, const struct stat *old, gflops_file_writer *write,
                            const void *context)
{
    const char *slash = strrchr(path, '/');
    char *temporary;
    if (asprintf(&temporary, "%.*s.gflops-%d-%" PRIx64 ".tmp", slash ? (int)(slash + 1 - path) : 0,
                 path, (int)gettid(), gflops_clock_nanoseconds()) < 0)
        return -ENOMEM;

    int status;
    int fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0) {
        status = -errno;
    } else {
        if (old)
            fchmod(fd, old->st_mode & 0777);
        status = write_to(fd, write, context);
        if (status == 0 && rename(temporary, path) != 0)
            status = -errno;
        if (status != 0)
            unlink(temporary);
    }
    free(temporary);
    return status;
}

int gflops_file_replace(const char *path, gflops_file_writer *write, const void *context)
{
    struct stat old;
    if (stat(path, &old) != 0)
        return write_and_rename(path, NULL, write, context);
    if (!S_ISREG(old.st_mode) || gflops_file_names_descriptor(path))
        return write_in_place(path, write, context);

    char *target = realpath(path, NULL);
    if (!target)
        return -errno;
    int status = write_and_rename(target, &old, write, context);
    free(target);
    return status;
}

/* A child that is forked meanwhile has a copy of the stream, and flushes it when it exits. */
typedef struct own_descriptor {
    int fd;
    pid_t owner;
} own_descriptor;

static ssize_t write_if_owner(void *cookie, const char *bytes, size_t size)
{
    const own_descriptor *to = cookie;
    size_t done = 0;
    for (ssize_t more; done < size && getpid() == to->owner; done += (size_t)more)
        if ((more = write(to->fd, bytes + done, size - done)) <= 0)
            break;
    return (ssize_t)done;
}

char *gflops_file_name_draft(const char *target, uint64_t key)
{
    char *draft;
    int length = asprintf(&draft, "%.*s.gflops-%016" PRIx64 ".tmp",
                          (int)(basename(target) - target), target, key);
    return length < 0 ? NULL : draft;
}

int gflops_file_write_draft(const char *draft, const mode_t *mode, gflops_file_writer *write,
                            const void *context)
{
    unlink(draft);
    own_descriptor to = {open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), getpid()};
    if (to.fd < 0)
        return -errno;
    if (mode)
        fchmod(to.fd, *mode);
    FILE *file = fopencookie(&to, "w", (cookie_io_functions_t){.write = write_if_owner});
    int status = file ? fill_and_close(file, write, context) : -ENOMEM;
    return close(to.fd) != 0 && status == 0 ? -errno : status;
}

int gflops_file_refresh(const char *path, const mode_t *mode, gflops_file_writer *write,
                        const void *context)
{
    const char *name = basename(path);
    char *draft = gflops_file_name_draft(path, XXH3_64bits(name, strlen(name)));
    int status = draft ? gflops_file_write_draft(draft, mode, write, context) : -ENOMEM;
    if (status == 0 && rename(draft, path) != 0)
        status = -errno;
    if (status != 0 && draft)
        unlink(draft);
    free(draft);
    return status;
}

const char *gflops_file_refresh_cause(int status)
{
    return status == -ESPIPE ? "it is not a regular file" : strerror(-status);
}

static int give_up(FILE *file, const void *context)
{
    (void)file;
    (void)context;
    return -ECANCELED;
}

int gflops_file_check(const char *path)
{
    struct stat old;
    if (stat(path, &old) != 0) {
        if (errno != ENOENT || !*basename(path))
            return -errno;
    } else if (S_ISDIR(old.st_mode)) {
        return -EISDIR;
    } else if (eaccess(path, W_OK) != 0) {
        return -errno;
    } else if (!S_ISREG(old.st_mode)) {
        /* Opening a pipe and closing it again would send its reader away. */
        return 0;
    }
    int status = gflops_file_replace(path, give_up, NULL);
    return status == -ECANCELED ? 0 : status;
}

const char *gflops_file_compression(const char *start, size_t length)
{
#define ROW(signature, name, command)                                                            \
    {                                                                                            \
        signature, "it is compressed with " name "; unpack it first, as with '" command " FILE'" \
    }
    static const struct {
        const char *signature, *cause;
    } formats[] = {
        ROW("\x1f\x8b", "gzip", "gunzip"),       ROW("\x28\xb5\x2f\xfd", "zstd", "unzstd"),
        ROW("\3757zXZ", "xz", "unxz"),           ROW("BZh", "bzip2", "bunzip2"),
        ROW("\x04\x22\x4d\x18", "lz4", "unlz4"), ROW("PK\3\4", "zip", "unzip"),
    };
#undef ROW
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        size_t size = strlen(formats[i].signature);
        if (length >= size && memcmp(start, formats[i].signature, size) == 0)
            return formats[i].cause;
    }
    return NULL;
}

bool gflops_file_reader_has_left(int fd)
{
    struct pollfd output = {.fd = fd};
    return poll(&output, 1, 0) == 1 && (output.revents & (POLLERR | POLLHUP));
}
