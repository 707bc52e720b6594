#include "instrument/tracer/python/gaps.h"

#include "instrument/tracer/python/table.h"

#include <sys/param.h>

/* The budget grows by this part of the time. There are some three million ticks in a millisecond.
 */
#define BUDGET_DIVISOR 64
#define FIRST_BUDGET (1 << 23)
#define MOST_BUDGET (1 << 27)
/* A window is made to cost about so much. */
#define WINDOW_COST (1 << 18)
#define MOST_WINDOW_COST (4 * WINDOW_COST)
#define SHORTEST_WINDOW (1 << 13)
#define LONGEST_WINDOW (1 << 21)
#define DEBT_PER_SKIP WINDOW_COST
#define MOST_SKIPPED 31
#define WINDOWS_PER_SPLIT 32
/* To enter the tracer and leave it. */
#define UNTIMED_TICKS 250
#define SHARE_BITS 16

/* No frame has this number. Its records have the work of all frames in gaps, and what is predicted.
 */
#define ALL_FRAMES UINT32_MAX
#define LIST_END UINT32_MAX

static int64_t budget = FIRST_BUDGET;
static uint64_t budget_time;

/* Record 0 takes what has no room. */
static gflops_work_record *work_of(uint32_t number)
{
    return &gflops_python_records[number].work;
}

static gflops_work_record *sum_of(const gflops_task *task, const gflops_work_record *work)
{
    return work_of(gflops_python_work_get(task->number, ALL_FRAMES, work->slot));
}

static int64_t scale(int64_t value, uint64_t part, uint64_t whole)
{
    const int bits = 20;
    for (; part >> (63 - bits); part /= 2)
        whole /= 2;
    return (int64_t)((__int128)value * (int64_t)((part << bits) / MAX(whole, 1)) >> bits);
}

void gflops_gaps_pause(gflops_task *task, uint64_t now)
{
    gflops_gap_state *state = &task->gaps;
    uint64_t length = MAX(now - state->resumed, UNTIMED_TICKS + 1) - UNTIMED_TICKS;
    uint64_t left = state->window - MIN(state->elapsed, state->window);
    state->share_in_window = (uint32_t)((MIN(left, length) << SHARE_BITS) / length);
    state->elapsed += length;
}

void gflops_gaps_add(gflops_task *task, uint32_t frame, uint32_t slot, int64_t count, bool is_guess)
{
    gflops_gap_state *state = &task->gaps;
    uint32_t number =
        gflops_python_work_get(task->number, task->marks.in_gap ? ALL_FRAMES : frame, slot);
    gflops_work_record *work = work_of(number);
    if (task->marks.in_gap) {
        work->exact += count;
    } else if (is_guess) {
        work->estimated += count;
    } else if (number) {
        work->recent += count;
        work->in_window += MAX(count, 0) * state->share_in_window;
        if (!work->next_recent) {
            work->next_recent = state->recent ?: LIST_END;
            state->recent = number;
        }
    }
}

void gflops_gaps_resume(gflops_task *task, uint64_t paused)
{
    gflops_gap_state *state = &task->gaps;
    state->resumed = gflops_arch_ticks();
    /* Any more is a wait for a core. */
    uint64_t cost = MIN(state->resumed - paused, WINDOW_COST) + UNTIMED_TICKS;
    budget -= (int64_t)cost;
    state->cost += cost;
    if (state->cost > MOST_WINDOW_COST)
        state->window = MIN(state->window, state->elapsed);
    if (state->elapsed < state->window)
        state->window_cost = state->cost;
    task->marks.in_gap = state->is_skipped || (state->elapsed >= state->window && budget < 0 &&
                                               state->cost > 2 * WINDOW_COST);
}

static void split_predicted(gflops_task *task)
{
    gflops_gap_state *state = &task->gaps;
    uint32_t next = state->predicted;
    state->predicted = state->windows = 0;
    for (uint32_t number; (number = next) && number != LIST_END;) {
        gflops_work_record *work = work_of(number), *sum = sum_of(task, work);
        next = work->next_predicted;
        if (sum->exact < sum->predicted - sum->predicted / 4 ||
            sum->exact / 3 > sum->predicted / 2) {
            work->next_predicted = state->predicted ?: LIST_END;
            state->predicted = number;
            continue;
        }
        int64_t part = scale(sum->exact, (uint64_t)work->predicted, (uint64_t)sum->predicted);
        work->estimated += part;
        sum->exact -= part;
        sum->predicted -= work->predicted;
        work->predicted = work->next_predicted = 0;
    }
}

/* What the window predicts of the record, and of its slot, is in their in_window. */
static void predict(gflops_gap_state *state, uint32_t number, const gflops_work_record *sum)
{
    gflops_work_record *work = work_of(number);
    if (sum->predicted > 0) {
        int64_t expected =
            scale(sum->in_window, (uint64_t)work->predicted, (uint64_t)sum->predicted);
        work->excess += MAX(work->in_window - expected, 0);
    }
    work->windows++;
    if (!work->next_predicted) {
        work->next_predicted = state->predicted ?: LIST_END;
        state->predicted = number;
    }
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a name being declared */
#define EACH_RECENT(number, state)                                        \
    for (uint32_t number = (state)->recent; number && number != LIST_END; \
         number = work_of(number)->next_recent)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A chosen interval stands for those that were skipped, unless it would have had no gap either.
 * With a gap of its own it is known only by its window, and stands for itself too. */
static int64_t prediction_of(const gflops_task *task, const gflops_work_record *work)
{
    const gflops_gap_state *state = &task->gaps;
    if (state->is_skipped || state->cost == 0)
        return 0;
    if (!task->marks.in_gap)
        return MAX(work->recent, 0) * state->skipped_per_chosen;
    uint64_t time = state->usual_interval * (state->skipped_per_chosen + 1);
    return scale(work->in_window >> SHARE_BITS / 2, time, state->window) >> SHARE_BITS / 2;
}

static void end_interval(gflops_task *task)
{
    gflops_gap_state *state = &task->gaps;
    /* Any more is a sleep. */
    state->usual_interval = MIN(state->elapsed, 2 * state->usual_interval + LONGEST_WINDOW);
    bool predicts = false;
    EACH_RECENT(number, state)
    {
        gflops_work_record *work = work_of(number);
        work->in_window = prediction_of(task, work);
        predicts |= work->in_window > 0;
        if (work->in_window > 0)
            sum_of(task, work)->in_window += work->in_window;
    }
    EACH_RECENT(number, state)
    if (work_of(number)->in_window > 0)
        predict(state, number, sum_of(task, work_of(number)));
    while (state->recent && state->recent != LIST_END) {
        gflops_work_record *work = work_of(state->recent);
        gflops_work_record *sum =
            task->marks.in_gap || work->in_window > 0 ? sum_of(task, work) : work_of(0);
        (task->marks.in_gap ? sum : work)->exact += work->recent;
        work->predicted += work->in_window;
        sum->predicted += work->in_window;
        state->recent = work->next_recent;
        work->recent = work->in_window = sum->in_window = work->next_recent = 0;
    }
    if (predicts && ++state->windows == WINDOWS_PER_SPLIT)
        split_predicted(task);
}

/* One of each run of intervals, by chance, or the choice would fall in step with the program. A run
 * ends early if the debt is paid, as by a sleep. */
static void choose_interval(gflops_gap_state *state, uint64_t seed)
{
    if (state->intervals_left-- == 0 || budget >= 0) {
        state->intervals_left = state->skipped_per_chosen =
            (uint32_t)MIN(MAX(-budget, 0) / DEBT_PER_SKIP, MOST_SKIPPED);
        state->chosen = (uint32_t)(seed * 0x9e3779b97f4a7c15 >> 32) % (state->intervals_left + 1);
    }
    state->is_skipped = state->intervals_left != state->chosen;
}

void gflops_gaps_resume_after_sample(gflops_task *task, uint64_t paused)
{
    gflops_gap_state *state = &task->gaps;
    if (budget_time && paused > budget_time)
        budget = MIN(budget + (int64_t)(paused - budget_time) / BUDGET_DIVISOR, MOST_BUDGET);
    budget_time = paused;
    if (state->is_skipped || task->marks.in_gap || state->elapsed >= state->window) {
        end_interval(task);
        if (!state->is_skipped && state->cost > 0)
            state->window = state->window * WINDOW_COST / MAX(state->window_cost, WINDOW_COST / 2);
        state->window = MIN(MAX(state->window, SHORTEST_WINDOW), LONGEST_WINDOW);
        choose_interval(state, paused);
        state->elapsed = state->cost = state->window_cost = 0;
        task->marks.in_gap = false;
    }
    state->resumed = gflops_arch_ticks();
}
