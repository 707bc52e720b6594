/* Estimates the split of work that is too fine to follow within the budget.
 *
 * Time is cut into intervals by a thread's samples. Once the budget is spent, most are skipped: a
 * gap begins at their first bytecode with work, so long calls stay exact. In an interval with a gap
 * each slot's work is still known, but not its frames. It is split by what the others predict,
 * which are chosen at random. Those are followed to their end, or if that costs too much, through a
 * window. Its length is set beforehand, in the program's own time, so every moment is as likely to
 * be in one, however long its call is.
 *
 * Every few windows, the slots whose work they have predicted well are split, so that one phase of
 * a program is not judged by another. gflops run splits the rest at the end.
 *
 * Times are in ticks. All of this needs the tracer's mutex. */
#ifndef GFLOPS_TRACER_PYTHON_GAPS_H
#define GFLOPS_TRACER_PYTHON_GAPS_H

#include "instrument/tracer/core/task.h"

/* The work that is added next was done from the last resumption until now. */
void gflops_gaps_pause(gflops_task *task, uint64_t now);
void gflops_gaps_add(gflops_task *task, uint32_t frame, uint32_t slot, int64_t count,
                     bool is_guess);

/* The thread goes on after a bytecode, and may begin a gap; or after a sample. */
void gflops_gaps_resume(gflops_task *task, uint64_t paused);
void gflops_gaps_resume_after_sample(gflops_task *task, uint64_t paused);

#endif
