/* Tells a thread that works for another's region from one that only runs beside it.
 *
 * Threads that each open the same region are siblings. What one does between its own calls must not
 * count for the call that another has open. But a thread that opened the region earlier may now be
 * a worker under it, as in `omp single` with tasks, and only the timing tells the two cases apart.
 * So inside an OpenMP team such work goes to a provisional account, and is moved out if the threads
 * prove to be siblings. Where the evidence does not decide, the region is marked ambiguous.
 *
 * All of this needs the world stopped. */
#ifndef GFLOPS_RUNTIME_ATTRIBUTION_SIBLING_THREADS_H
#define GFLOPS_RUNTIME_ATTRIBUTION_SIBLING_THREADS_H

#include "lib/runtime/state/frame.h"

/* The region that an unscoped thread is about to open; the name is NULL if there is none. */
typedef struct gflops_intent {
    const char *name;
    int team_level;
} gflops_intent;

/* The innermost frame of the owner that an unscoped thread's work belongs to; 0 for none. It marks
 * a frame that is in doubt only if told to. */
unsigned gflops_sibling_threads_find_depth(const gflops_thread *unscoped, gflops_intent intent,
                                           gflops_thread *owner, bool marks);

/* The account for unscoped work under the owner's frame at this depth, whose node the record is of.
 * Inside an OpenMP team the work is only provisional: the thread may yet prove to be a sibling. */
gflops_account *gflops_sibling_threads_account(gflops_record *record, gflops_thread *owner,
                                               unsigned depth);

/* Takes back the provisional work of regions whose threads have proved to be siblings. */
void gflops_sibling_threads_resolve(void);

/* Whether this node has provisional work of threads that also open it, and may be siblings after
 * all; or it never computed anything and may have waited for a region outside it. */
bool gflops_sibling_threads_in_doubt(const gflops_node *node);

/* Looks at what other threads did during the innermost frame of a settled thread, before it closes:
 * whether they were in the same region, or in one that this may have been waiting for. */
void gflops_sibling_threads_observe(gflops_thread *self);

/* One thread of a team may open a region around work that all share, as the master does around a
 * phase. Its teammates' regions stand beside that frame, which is marked if its own thread opens
 * the same ones within it. These are told of the two events, which come in either order; they need
 * only the world's lock and those of the threads that they are given. */
void gflops_sibling_threads_open_beside(const gflops_thread *teammate, const char *name,
                                        gflops_frame *frame);
void gflops_sibling_threads_open_within(gflops_frame *frame, const char *name);

#endif
