/* Call paths, for a whole program that asks for them.
 *
 * Each thread keeps a shadow of its stack: for every call under way, where its return address is
 * and the path so far. A counter is then that of a copy of the slot, which names the path.
 * Translated code finds the next path, and the copy, in a cache of the thread's own; these
 * functions fill it. They need the tracer's mutex. */
#ifndef GFLOPS_TRACER_CORE_PATHS_H
#define GFLOPS_TRACER_CORE_PATHS_H

#include "instrument/tracer/core/task.h"

/* What is added to the current path to make a tag of the cache. One instruction may look up a call,
 * its block's slot and its amount's. Their keys differ in the lowest bits, so that none can push
 * another out, and have the instruction begun again for ever. */
uint64_t gflops_paths_call_key(uintptr_t site, uint32_t module);
uint64_t gflops_paths_slot_key(uint32_t slot, bool is_amount);

/* These fill the entry of the cache that a search has just missed. The first returns false if the
 * current path has a new number, so that the search must begin again. */
bool gflops_paths_learn_call(gflops_task *task, uintptr_t site, uint32_t module);
void gflops_paths_learn_slot(gflops_task *task, uint32_t slot, bool is_amount);

/* Whether the slot has a copy for each path. One with bytes alone has none: nearly every block of a
 * program is such, and there would be no end of them. */
bool gflops_paths_apply_to(uint32_t slot);

/* The counter of a slot on the thread's current path; without call paths, simply the slot's. */
int64_t *gflops_paths_counter(gflops_task *task, uint32_t slot);

/* These need no mutex. */

/* Before a task is first used. False when out of memory. */
bool gflops_paths_prepare(gflops_task *task);
void gflops_paths_reset(gflops_task *task);

/* For the child of vfork, which returns through its parent's calls. */
void gflops_paths_inherit(gflops_task *child, const gflops_task *parent);

/* Drops the calls that the stack pointer has risen above. */
void gflops_paths_unwind(gflops_task *task, uintptr_t sp);

/* Makes a return with this stack pointer find a call, which leaves the path as it is. */
void gflops_paths_expect_return(gflops_task *task, uintptr_t sp);

/* For a thread that has run natively for a while, and may have made calls meanwhile. */
void gflops_paths_resume(gflops_task *task, uintptr_t sp);

/* For a task at a return that did not find its call on top. */
void gflops_paths_fix(gflops_task *task);

#endif
