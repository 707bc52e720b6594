/* A stretch of code that has questions, and the answers to them. For the reader's process. */
#ifndef GFLOPS_TOOLS_RECORD_SYMBOLS_BODY_H
#define GFLOPS_TOOLS_RECORD_SYMBOLS_BODY_H

#include "tools/record/code/loops.h"
#include "tools/record/symbols/bounds.h"
#include "tools/record/symbols/symbols.h"

/* A function, or one part of it. */
typedef struct gflops_body {
    const gflops_binary *binary;
    gflops_function_extent extent;
    const char *generated_name; /* of generated code, which has no symbol; else NULL */
    size_t first, end;          /* of its questions */
    uint64_t shift;             /* an offset plus this is an address */
    bool wants_detail;
    bool is_hot;        /* see executed.h */
    gflops_move *moves; /* NULL where it is not, and has no loops or parallel regions */
    size_t move_count;
    gflops_loops loops;
} gflops_body;

/* Unless it is empty, the map has a position for each question, and for each move that is hot, in a
 * loop or starts a parallel region. */
void gflops_body_send(const gflops_body *body, const gflops_query *query,
                      const gflops_sections *sections, const gflops_source_map *map,
                      gflops_sender *sender);

#endif
