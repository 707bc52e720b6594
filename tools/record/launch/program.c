#include "tools/record/launch/program.h"

#include "lib/base/message.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

/* 0, or the errno value that says why the file cannot be run. */
static int check(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return errno;
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? EISDIR : EACCES;
    return eaccess(path, X_OK) == 0 ? 0 : errno;
}

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

/* A file that may not be run is passed over, and is the cause only if no later one will do. */
static int search(const char *name, char **found)
{
    int cause = ENOENT;
    for (const char *folder = getenv("PATH") ?: DEFAULT_PATH, *end;; folder = end + 1) {
        end = strchrnul(folder, ':');
        int length = (int)(end - folder);
        char *path;
        if (asprintf(&path, "%.*s%s/%s", length, folder, length ? "" : ".", name) < 0)
            return ENOMEM;
        int error = check(path);
        if (error == 0) {
            *found = path;
            return 0;
        }
        if (is_file(path))
            cause = error;
        free(path);
        if (!*end)
            return cause;
    }
}

/* As in a shell, a file is text unless its first line holds a NUL. */
static bool is_bare_script(const char *path)
{
    char start[256] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, start, sizeof start);
    close(fd);
    if (length < 0 || memcmp(start, "#!", 2) == 0 || memcmp(start, ELFMAG, SELFMAG) == 0)
        return false;
    const char *line_end = memchr(start, '\n', length) ?: start + length;
    return !memchr(start, '\0', line_end - start);
}

static int give_to_shell(gflops_program_file *program)
{
    size_t count = 1;
    while (program->typed[count])
        count++;
    char **argv = calloc(count + 2, sizeof *argv);
    if (!argv)
        return ENOMEM;
    argv[0] = _PATH_BSHELL;
    argv[1] = program->file;
    memcpy(argv + 2, program->typed + 1, (count - 1) * sizeof *argv);
    program->path = argv[0];
    program->argv = argv;
    return 0;
}

static int locate(const char *name, char **found)
{
    int error = strchr(name, '/') ? check(name) : search(name, found);
    if (error == 0 && !*found)
        *found = strdup(name);
    return error;
}

char *gflops_program_path(const char *name)
{
    char *path = NULL;
    locate(name, &path);
    return path;
}

int gflops_program_file_find(gflops_program_file *program, char **typed)
{
    *program = (gflops_program_file){.typed = typed, .argv = typed};
    int error = locate(typed[0], &program->file);
    if (!program->file)
        return gflops_program_file_refuse(program, error ?: ENOMEM);

    program->path = program->file;
    error = is_bare_script(program->file) ? give_to_shell(program) : 0;
    return error ? gflops_program_file_refuse(program, error) : 0;
}

void gflops_program_file_free(gflops_program_file *program)
{
    if (program->argv != program->typed)
        free(program->argv);
    free(program->file);
    *program = (gflops_program_file){0};
}

int gflops_program_file_refuse(const gflops_program_file *program, int error)
{
    const char *name = program->typed[0], *cause = strerror(error);
    if (error == ENOENT && program->file)
        cause = "its interpreter was not found";
    else if (error == ENOENT && !strchr(name, '/'))
        cause = *name && check(name) == 0 ? "command not found; for the one in this folder, put "
                                            "./ before its name"
                                          : "command not found";
    gflops_message_error("%s: %s", name, cause);
    return error == ENOENT ? GFLOPS_EXIT_NOT_FOUND : GFLOPS_EXIT_CANNOT_RUN;
}
