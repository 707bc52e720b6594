/* What is different when a whole program is traced from its first instruction, as against spans of
 * a host: the loader fills this in, and the rest of the tracer is the same for both. */
#ifndef GFLOPS_TRACER_BASE_PROGRAM_H
#define GFLOPS_TRACER_BASE_PROGRAM_H

#include "instrument/tracer/base/globals.h"
#include "instrument/tracer/base/kernel.h"
#include "instrument/tracer/base/sparse.h"

struct gflops_task;

typedef struct gflops_program_hooks {
    bool counts_bytes, follows_calls;

    /* Sees each system call first, and answers as gflops_syscall_intercept does. */
    bool (*intercept)(struct gflops_task *task, long number, const long arguments[6]);
    /* On the thread itself, with its signals blocked. */
    void (*start_thread)(struct gflops_task *task);
    void (*end_thread)(struct gflops_task *task);
    /* Hears of GFLOPS_UNDERCOUNT_ bits, and of call paths that are not whole. */
    void (*note_undercount)(unsigned undercounts);
    void (*cut_paths)(void);
    /* Answers GFLOPS_REQUEST_PATH. */
    void (*name_profile)(char *path);

    /* The rest are called with the tracer's mutex. */

    /* Puts these bytes of an array, which are new, where gflops run reads them. If it cannot, they
     * stay private and the profile is marked. */
    void (*share)(void *array, gflops_pieces *pieces, size_t from, size_t to);
    /* Gives the task's counters their pieces. False when out of memory. */
    bool (*place_task)(struct gflops_task *task);
    /* Hears of the next of origins.h: the file whose byte 0 would be at the base, and its code.
     * False when out of memory. */
    bool (*add_module)(uint32_t number, const char *path, uint64_t inode, uintptr_t base,
                       uintptr_t start, uintptr_t end);
    /* From now on no thread may be interrupted. */
    void (*stop_signals)(void);
    void (*before_fork)(void);
    /* With what fork returned, on both sides. */
    void (*after_fork)(long result);
} gflops_program_hooks;

static inline bool gflops_counts_bytes(void)
{
    return gflops_simulating || (gflops_program && gflops_program->counts_bytes);
}

static inline bool gflops_follows_calls(void)
{
    return gflops_program && gflops_program->follows_calls;
}

#endif
