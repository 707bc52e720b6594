#include "lib/base/ancestors.h"

#include <stdlib.h>
#include <string.h>

#define MAX_ANCESTORS 16

FILE *gflops_ancestor_open(pid_t pid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", (int)pid, name);
    return fopen(path, "re");
}

bool gflops_ancestor_has_line(pid_t pid, const char *name, const char *text, long *number)
{
    FILE *file = gflops_ancestor_open(pid, name);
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

bool gflops_ancestors_any(pid_t pid, bool (*test)(pid_t pid, void *context), void *context)
{
    long ancestor = pid;
    for (int i = 0; i < MAX_ANCESTORS && ancestor > 0; i++) {
        if (test((pid_t)ancestor, context))
            return true;
        if (!gflops_ancestor_has_line((pid_t)ancestor, "status", "PPid:\t", &ancestor))
            break;
    }
    return false;
}
