/* A process and its nearest ancestors, as /proc shows them. */
#ifndef GFLOPS_BASE_ANCESTORS_H
#define GFLOPS_BASE_ANCESTORS_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

/* Whether the test holds for this process, or its parent, and so on. */
bool gflops_ancestors_any(pid_t pid, bool (*test)(pid_t pid, void *context), void *context);

/* One of a process's files in /proc, or NULL. */
FILE *gflops_ancestor_open(pid_t pid, const char *name);

/* Whether that file has a line with the text. If so number, unless NULL, gets the one after it. */
bool gflops_ancestor_has_line(pid_t pid, const char *name, const char *text, long *number);

#endif
