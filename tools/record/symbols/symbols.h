/* Says what is at offsets of a module. All of this runs in the reader's process. */
#ifndef GFLOPS_TOOLS_RECORD_SYMBOLS_SYMBOLS_H
#define GFLOPS_TOOLS_RECORD_SYMBOLS_SYMBOLS_H

#include "tools/record/code/weights.h"
#include "tools/record/reader/binary.h"
#include "tools/record/reader/reader.h"

#include <stdbool.h>
#include <sys/types.h>

/* How much of a file is read. Each is tried when the one before has failed. */
typedef enum gflops_read_depth {
    GFLOPS_REACH_DEBUG,
    GFLOPS_REACH_SYMBOLS, /* of the file itself */
    GFLOPS_REACH_CODE,    /* only what a running program needs: segments and unwind entries */
    GFLOPS_REACH_COUNT
} gflops_read_depth;

typedef struct gflops_question {
    uint64_t offset;
    bool wants_detail; /* its line and its loops */
    /* It has no arithmetic and no time, so its loops are not worth decoding code without lines. */
    bool is_minor;
} gflops_question;

typedef struct gflops_query {
    const gflops_question *questions; /* by rising offset */
    size_t count;
    const gflops_address_counts *observations; /* one for each question, or NULL */
    double run_seconds;                        /* of all samples */
    const char *path;
    gflops_read_depth reach;
    /* Debug packages are compressed, and the C library's takes 0.1 s to unpack. Their symbols are
     * always read, and their lines only with this. */
    bool is_significant;
    /* Offsets are addresses as nm shows them, and code inlined from the system's headers or our own
     * has the line that called it. */
    bool of_hotspots;
} gflops_query;

/* A question about which nothing is known gets no finding. */
void gflops_symbols_of_file(const gflops_query *query, int fd, gflops_sender *sender);
void gflops_symbols_of_vdso(const gflops_query *query, gflops_sender *sender);

typedef struct gflops_generated_line {
    uint64_t offset; /* in its function; it holds until the next */
    const char *file;
    unsigned line;
} gflops_generated_line;

/* A function that was made while the program ran. */
typedef struct gflops_generated {
    const char *name;
    uint64_t start, size;
    gflops_binary binary; /* flat; its bytes are NULL where the code is not known */
    uint64_t offset;      /* of the code in that */
    bool is_in_object;    /* the binary is an ELF object, which may have debug information */
    /* Or NULL. It reads the table, and gives a list to be freed. */
    gflops_generated_line *(*list_lines)(const struct gflops_generated *function, size_t *count);
    const uint8_t *line_table;
    size_t line_table_size;
} gflops_generated;

/* Answers the questions from first to before end, whose offsets are addresses in the function. */
void gflops_symbols_of_generated(const gflops_query *query, const gflops_generated *function,
                                 size_t first, size_t end, gflops_sender *sender);

#endif
