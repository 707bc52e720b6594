#include "lib/base/pattern.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A launcher's variables for a process's rank and for the number of ranks. Slurm sets SLURM_PROCID
 * in a plain batch script too, but not the size of a step. */
static const struct launcher {
    const char *rank, *size;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    {"PMIX_RANK", NULL},
};

static long number_in(const char *variable)
{
    const char *text = getenv(variable);
    char *end = NULL;
    long number = text ? strtol(text, &end, 10) : -1;
    return end != text && *end == '\0' ? number : -1;
}

/* -1 for a process that is not one of several ranks. */
static long find_rank(void)
{
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
        long rank = number_in(launchers[i].rank);
        long size = launchers[i].size ? number_in(launchers[i].size) : 2;
        if (rank >= 0 && size >= 1)
            return size > 1 ? rank : -1;
    }
    return -1;
}

typedef struct marks {
    bool pid, rank;
} marks;

static marks expand(FILE *out, const char *from, const char *to, pid_t pid, long rank)
{
    marks used = {0};
    for (; from < to; from++) {
        char mark = from[0] == '%' && from + 1 < to ? from[1] : '\0';
        if (mark == 'p')
            fprintf(out, "%d", (int)pid);
        else if (mark == 'r')
            fprintf(out, "%ld", rank < 0 ? 0 : rank);
        else
            fputc(*from, out);
        used.pid |= mark == 'p';
        used.rank |= mark == 'r';
        from += mark == 'p' || mark == 'r' || mark == '%';
    }
    return used;
}

static const char *extension_of(const char *pattern)
{
    const char *name = basename(pattern);
    const char *dot = strrchr(name, '.');
    return dot && dot != name && !strchr(dot, '%') ? dot : name + strlen(name);
}

/* Everyone can share /dev/null or a terminal, and nobody can make a file beside it. */
static bool is_device(const char *path)
{
    struct stat status;
    return strncmp(path, "/dev/std", strlen("/dev/std")) == 0 ||
           (stat(path, &status) == 0 && S_ISCHR(status.st_mode));
}

char *gflops_pattern_expand(const char *pattern, gflops_pattern_user user)
{
    char *path;
    size_t size;
    FILE *out = open_memstream(&path, &size);
    if (!out)
        return NULL;
    if (user.folder && pattern[0] != '/')
        fprintf(out, "%s/", user.folder);

    long rank = find_rank();
    const char *extension = extension_of(pattern);
    marks used = expand(out, pattern, extension, user.pid, rank);
    if (user.shares && !used.pid && !is_device(pattern)) {
        if (rank >= 0 && !used.rank)
            fprintf(out, ".%ld", rank);
        if (user.is_child)
            fprintf(out, ".%d", (int)user.pid);
    }
    fputs(extension, out);
    return fclose(out) == 0 ? path : NULL;
}

char *gflops_pattern_wildcards(const char *pattern, const char *number, bool numbered)
{
    char *wildcards;
    size_t size;
    FILE *out = open_memstream(&wildcards, &size);
    if (!out)
        return NULL;
    const char *extension = extension_of(pattern);
    for (const char *at = pattern; at < extension; at++) {
        bool is_number = at[0] == '%' && (at[1] == 'p' || at[1] == 'r');
        if (is_number)
            fputs(number, out);
        else
            fputc(*at, out);
        at += is_number || (at[0] == '%' && at[1] == '%');
    }
    if (numbered)
        fprintf(out, ".%s", number);
    fputs(extension, out);
    return fclose(out) == 0 ? wildcards : NULL;
}
