/* The marks in the name of a profile's file: %p is the process id, %r the MPI rank. */
#ifndef GFLOPS_BASE_PATTERN_H
#define GFLOPS_BASE_PATTERN_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct gflops_pattern_user {
    pid_t pid;
    const char *folder; /* that a relative pattern is in, or NULL */
    /* Others have the same pattern. Where its marks do not tell them apart, a rank puts its number
     * before the extension, and so does a child. */
    bool shares, is_child;
} gflops_pattern_user;

/* The path, from malloc. NULL when out of memory. */
char *gflops_pattern_expand(const char *pattern, gflops_pattern_user user);

/* The same with the wildcard for a number in place of each mark; if numbered, also where a rank
 * without a mark puts its own. */
char *gflops_pattern_wildcards(const char *pattern, const char *number, bool numbered);

#endif
