/* A perf map has a line "START SIZE name" for each piece of generated code. The numbers are
 * hexadecimal, and Java writes them with 0x. */
#include "tools/record/symbols/jit.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BLANKS " \t"

static bool read_number(char **text, uint64_t *number)
{
    char *start = *text + strspn(*text, BLANKS);
    errno = 0;
    *number = strtoull(start, text, 16);
    return isxdigit((unsigned char)*start) && errno == 0 && isblank((unsigned char)**text);
}

static bool read_line(gflops_jit_claims *claims, char *line, size_t length)
{
    while (length > 0 && isspace((unsigned char)line[length - 1]))
        line[--length] = '\0';
    gflops_generated function = {0};
    bool is_text = strcspn(line, "\r") == length;
    if (!is_text || !read_number(&line, &function.start) || !read_number(&line, &function.size))
        return length == 0;
    function.name = line + strspn(line, BLANKS);
    gflops_jit_claim(claims, &function);
    return true;
}

/* Anyone can write to /tmp. */
static FILE *open_map(const char *path, struct timespec started)
{
    struct stat link, status;
    int fd = lstat(path, &link) == 0 ? gflops_open_regular(path, &status) : -1;
    if (fd < 0)
        return NULL;
    bool is_ours = link.st_ino == status.st_ino && status.st_uid == geteuid();
    FILE *file = is_ours && status.st_mtim.tv_sec >= started.tv_sec ? fdopen(fd, "r") : NULL;
    if (!file)
        close(fd);
    return file;
}

size_t gflops_perf_map_read(gflops_jit_claims *claims, const char *path, struct timespec started)
{
    FILE *file = open_map(path, started);
    if (!file)
        return 0;
    char *line = NULL;
    size_t capacity = 0, bad_lines = 0;
    for (ssize_t length; (length = getline(&line, &capacity, file)) > 0;)
        bad_lines += !read_line(claims, line, (size_t)length);
    free(line);
    fclose(file);
    return bad_lines;
}
