/* From a command line to the file that a shell would run for it. */
#ifndef GFLOPS_TOOLS_RECORD_LAUNCH_PROGRAM_H
#define GFLOPS_TOOLS_RECORD_LAUNCH_PROGRAM_H

#include <stdbool.h>

enum {
    GFLOPS_EXIT_CANNOT_RUN = 126,
    GFLOPS_EXIT_NOT_FOUND = 127,
};

typedef struct gflops_program_file {
    char **typed; /* the command line, which is not owned */
    char *file;   /* that its first word names */
    /* For execve: the same, but for a text file without "#!", which goes to the shell. */
    const char *path;
    char **argv;
} gflops_program_file;

/* The file that a shell would run for the name, from malloc; or NULL. */
char *gflops_program_path(const char *name);

/* Returns 0, or one of the two statuses with the cause printed. Free the program either way. */
int gflops_program_file_find(gflops_program_file *program, char **typed);
void gflops_program_file_free(gflops_program_file *program);

/* Prints why execve failed with this errno value, and returns the status for it. */
int gflops_program_file_refuse(const gflops_program_file *program, int error);

#endif
