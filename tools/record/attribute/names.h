/* The function, line and loop of every address that an attribution has. Things refer to each other
 * by their numbers in the sets here, and 0 is none. */
#ifndef GFLOPS_TOOLS_RECORD_ATTRIBUTE_NAMES_H
#define GFLOPS_TOOLS_RECORD_ATTRIBUTE_NAMES_H

#include "tools/record/attribute/store.h"

typedef struct gflops_named_function {
    uint64_t offset;
    uint32_t module, name; /* texts */

    uint32_t file, line, compiler;
    /* Clones and inlined copies stand for the function that was first seen with their name and
     * place in the source. That one stands for itself. */
    uint32_t original;
} gflops_named_function;

/* A function, and those that it was inlined into. */
typedef struct gflops_named_frame {
    uint32_t outer, function;
} gflops_named_frame;

typedef struct gflops_named_line {
    uint32_t function, file, number, inlined;
} gflops_named_line;

typedef struct gflops_named_loop {
    uint64_t start, end;
    uint32_t function, parent;

    uint32_t file, first_line, last_line;
} gflops_named_loop;

typedef struct gflops_named_site {
    uint64_t offset;
    gflops_module_id module;
    bool is_busy;  /* it has work or samples, and is not just a call on the way to some */
    bool is_major; /* it has arithmetic or time, and not only bytes */
    uint32_t frame, function, line, loop; /* every site has the first two */
    gflops_executed *executed; /* of its loop, or of the rest of its function; few sites have it */
    gflops_instruction *instructions; /* likewise */
    size_t instruction_count;
} gflops_named_site;

typedef struct gflops_names {
    gflops_named_site *sites; /* in the order of modules and offsets */
    size_t site_count;
    uint32_t *site_of_path;    /* indices, by gflops_call_path */
    double *inclusive_seconds; /* likewise: sampled there, or in what it calls */
    gflops_set texts, functions, frames, lines, loops;
} gflops_names;

/* Warns of what could not be named. Returns 0 or -ENOMEM; free the names either way. */
int gflops_names_find(gflops_names *names, const gflops_attribution *attribution,
                      gflops_profile *profile);
void gflops_names_free(gflops_names *names);

static inline const gflops_named_site *gflops_names_site(const gflops_names *names,
                                                         gflops_call_path path)
{
    return &names->sites[names->site_of_path[path]];
}

#endif
