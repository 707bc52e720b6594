/* Names for generated code. A runtime tells of its functions in a perf map, in a jitdump file, or
 * in ELF objects that it registers with debuggers. A file here reads each of these, and they all
 * give what they find to gflops_jit_claim. For the reader's process. */
#ifndef GFLOPS_TOOLS_RECORD_SYMBOLS_JIT_H
#define GFLOPS_TOOLS_RECORD_SYMBOLS_JIT_H

#include "tools/record/symbols/symbols.h"

#include <time.h>

#define GFLOPS_MAX_JITDUMPS 8

typedef struct gflops_jit_object {
    uint8_t *bytes; /* from malloc; reading the object changes them */
    size_t size;
} gflops_jit_object;

/* What was collected from a process while it ran. */
typedef struct gflops_jit {
    pid_t pid;
    int dumps[GFLOPS_MAX_JITDUMPS]; /* descriptors */
    size_t dump_count;
    gflops_jit_object *objects;
    size_t object_count;
    bool is_behind;     /* its list of objects was changing when it was last read */
    bool lacks_objects; /* for want of room */
} gflops_jit;

/* Offsets are addresses. A perf map from before the run started is some other process's. */
void gflops_symbols_of_jit(const gflops_query *query, const gflops_jit *jit,
                           struct timespec started, gflops_sender *sender);

typedef struct gflops_jit_claims gflops_jit_claims;

/* Tells of one function. Its name is copied; its bytes and lines must last. Returns whether any
 * question is about it. */
bool gflops_jit_claim(gflops_jit_claims *claims, const gflops_generated *function);

/* These return whether the input was whole. What comes before the damage is used. */
bool gflops_jitdump_read(gflops_jit_claims *claims, const uint8_t *bytes, size_t size, pid_t pid);
bool gflops_jit_object_read(gflops_jit_claims *claims, gflops_jit_object object);

/* Returns the number of lines that were left out. */
size_t gflops_perf_map_read(gflops_jit_claims *claims, const char *path, struct timespec started);

#endif
