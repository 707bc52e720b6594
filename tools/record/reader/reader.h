/* Reads files that cannot be trusted in child processes, which tell what they find. A crash or a
 * hang costs one attempt at one job. */
#ifndef GFLOPS_TOOLS_RECORD_READER_READER_H
#define GFLOPS_TOOLS_RECORD_READER_READER_H

#include <stddef.h>
#include <stdint.h>

/* Longer names are cut. */
#define GFLOPS_FINDING_MAX_TEXT 4096

typedef enum gflops_finding_type {
    GFLOPS_FOUND_TROUBLE,  /* name: a clause for a warning */
    GFLOPS_FOUND_BUILD_ID, /* name; it comes before any function */
    GFLOPS_FOUND_SAME,     /* all answers are those of the question before; never for hotspots */
    /* The answers to a question, in this order. */
    GFLOPS_FOUND_FUNCTION, /* start, name, file, line; then those inlined into it, inwards */
    GFLOPS_FOUND_COMPILER, /* name: with its flags */
    GFLOPS_FOUND_LINE,     /* file, line, and the name of what is inlined there */
    GFLOPS_FOUND_LOOP,     /* start, end, file, line, last_line; from the outermost */
    /* These come after the answers to all of a hot function's questions. Each is of the innermost
     * loop of its question, or else of the function outside loops. */
    GFLOPS_FOUND_EXECUTED,    /* start: the offset of a member of gflops_executed; its count */
    GFLOPS_FOUND_INSTRUCTION, /* start, name: its text, line, count, seconds */
} gflops_finding_type;

typedef struct gflops_symbol_finding {
    gflops_finding_type type;
    size_t question;
    uint64_t start, end;
    const char *name, *file; /* either may be NULL */
    unsigned line, last_line;
    double count, seconds;
} gflops_symbol_finding;

typedef struct gflops_sender gflops_sender;

typedef struct gflops_symbol_reader {
    size_t job_count;
    unsigned attempt_count;
    void *context;
    /* Runs in the child. */
    void (*read)(void *context, size_t job, unsigned attempt, gflops_sender *sender);
    /* These run in the parent: for each finding, and after an attempt that did not end well. */
    void (*take)(void *context, size_t job, const gflops_symbol_finding *finding);
    void (*forget)(void *context, size_t job, unsigned attempt);
} gflops_symbol_reader;

/* Returns 0, or a negative errno value if no child could be started for some of the jobs. */
int gflops_reader_run(const gflops_symbol_reader *reading);

/* The rest is for the child. */

void gflops_send(gflops_sender *sender, const gflops_symbol_finding *finding);
void gflops_send_problem(gflops_sender *sender, const char *clause);

/* For how long this attempt may be silent, from now on. At first that is GFLOPS_READER_TIMEOUT. */
void gflops_send_timeout(gflops_sender *sender, double seconds);
#define GFLOPS_READER_TIMEOUT 15.0

/* These end the process when memory runs out. The first gives zeros; the second a list with room
 * for one more item, if it has only ever grown by this function. */
void *gflops_reader_allocate(size_t count, size_t size);
void *gflops_reader_grow(void *items, size_t count, size_t size);
char *gflops_reader_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
