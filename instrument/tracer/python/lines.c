#include "instrument/tracer/python/lines.h"

#include "instrument/tracer/base/program.h"
#include "instrument/tracer/core/backend.h"
#include "instrument/tracer/python/gaps.h"
#include "instrument/tracer/python/memory.h"
#include "instrument/tracer/python/table.h"

#include <sys/param.h>

#define MOST_FRAMES 512
#define EXAMINED_MODULES 4096
#define VISITS_BEFORE_FRAME 256
/* Python threads that run a worker's code within about 5 ms of each other may both be using it. */
#define CONTEST_TICKS (1 << 24)
#define WORDS (GFLOPS_SLOT_GROUPS / sizeof(uint64_t))

static gflops_shared_python *shared;
static gflops_python_support support;
static uintptr_t evaluator;
static bool is_examined[EXAMINED_MODULES];

/* Whose work is being collected, and for what. */
typedef struct collection {
    gflops_task *leader;
    uint32_t frame;
    bool is_guess, has_rivals; /* the second if other threads run Python too */
    struct marked_word {
        uint32_t index;
        uint64_t marks;
    } marked[WORDS]; /* the leader's */
    size_t marked_count;
} collection;

static bool collect_group(const collection *to, gflops_task *task, uint32_t group, uint32_t count)
{
    bool worked = false;
    for (uint32_t first = group * GFLOPS_SLOTS_PER_GROUP; first < count;
         first += GFLOPS_SLOTS_PER_GROUP * GFLOPS_SLOT_GROUPS) {
        for (uint32_t slot = first; slot < MIN(first + GFLOPS_SLOTS_PER_GROUP, count); slot++) {
            int64_t more = __atomic_load_n(&task->counters[slot], __ATOMIC_RELAXED) -
                           task->counters_given[slot];
            task->counters_given[slot] += more;
            if (more != 0 && gflops_slot_computes(slot)) {
                gflops_gaps_add(to->leader, to->frame, slot, more, to->is_guess);
                worked = true;
            }
        }
    }
    return worked;
}

/* A new thread stays marked for a while, so that it is known as Python's by its first bytecode. */
static bool is_new(gflops_task *task)
{
    if (task->python.visits == VISITS_BEFORE_FRAME ||
        gflops_task_state_of(task) == GFLOPS_TASK_ENDED)
        return false;
    task->python.visits++;
    return true;
}

/* Returns whether the task had done any work. With call paths, no mark tells which slot's. */
static bool collect(collection *to, gflops_task *task)
{
    /* An ended task's counters have not kept up with the slots. */
    uint32_t count = MIN(task->extents[GFLOPS_TASK_COUNTERS].bytes / sizeof *task->counters,
                         gflops_slots->slot_count);
    if (!GFLOPS_GROW(task->counters_given, task->given_extent, count))
        return false;
    task->marks.is_clean = task == to->leader || !is_new(task);
    task->python.has_work = false;
    uint64_t always = gflops_follows_calls() ? UINT64_MAX / UINT8_MAX : 0;
    bool worked = false;
    uint32_t words = MIN(WORDS, count / GFLOPS_SLOTS_PER_GROUP / 8 + 1);
    for (uint32_t i = 0; i < words; i++) {
        uint64_t *word = &task->marks.words[i], marks = *word;
        if (!(marks | always))
            continue;
        if (task == to->leader)
            *word = 0;
        else
            marks = __atomic_exchange_n(word, 0, __ATOMIC_SEQ_CST);
        uint64_t with_work = 0;
        for (uint64_t left = marks | always; left; left &= left - 1)
            if (collect_group(to, task, i * 8 + (uint32_t)__builtin_ctzll(left) / 8, count))
                with_work |= left & -left;
        /* A signal marks the block that it interrupts, which may compute nothing. */
        if (task == to->leader && with_work)
            to->marked[to->marked_count++] = (struct marked_word){i, marks & with_work};
        worked |= with_work != 0;
    }
    return worked;
}

static bool runs_python(const gflops_task *task)
{
    return task && task->python.runs_python && gflops_task_state_of(task) != GFLOPS_TASK_ENDED;
}

/* A thread that shares out work mostly does a part of it too. A worker stays with the last that
 * did. One that has had none is anyone's, and unless this bytecode has started it, may be doing
 * what an earlier line has left to it, as JAX's workers are. */
static bool works_for(collection *to, gflops_task *task, uint64_t now)
{
    gflops_python_thread *worker = &task->python;
    bool shares_code = false;
    for (size_t i = 0; i < to->marked_count; i++)
        shares_code |= (to->marked[i].marks & task->marks.words[to->marked[i].index]) != 0;
    if (shares_code) {
        if (worker->leader != to->leader && now - worker->led_at < CONTEST_TICKS)
            worker->contested_at = now;
        worker->leader = to->leader;
        worker->led_at = now;
    }
    bool is_own = worker->leader == to->leader;
    to->is_guess = is_own ? to->has_rivals && now - worker->contested_at < CONTEST_TICKS
                          : to->has_rivals || !to->leader->python.has_cloned;
    return is_own || !runs_python(worker->leader);
}

static void collect_all(gflops_task *task, uint32_t frame, uint64_t now)
{
    static collection to;
    to.leader = task;
    to.frame = frame;
    to.is_guess = to.has_rivals = false;
    GFLOPS_EACH_TASK (other)
        to.has_rivals |= other != task && runs_python(other);
    to.marked_count = 0;
    gflops_gaps_pause(task, now);
    if (collect(&to, task))
        task->python.worked_for = frame;
    unsigned workers = 0;
    GFLOPS_EACH_TASK (other) {
        gflops_python_thread *worker = &other->python;
        if (other == task || worker->runs_python)
            continue;
        bool worked = (worker->has_work || !other->marks.is_clean) && works_for(&to, other, now) &&
                      collect(&to, other);
        worker->worked_for = worked ? frame : worker->worked_for;
        workers += worked || (worker->worked_for == frame &&
                              gflops_task_state_of(other) != GFLOPS_TASK_ENDED);
    }
    if (frame && !task->marks.in_gap) {
        gflops_frame_record *record = &gflops_python_records[frame].frame;
        record->threads = MAX(record->threads, workers + (task->python.worked_for == frame));
        record->has_workers |= workers > 0;
    }
}

/* The main thread is never a worker, since it may be that of a program which embeds Python. */
static uint32_t find_frame(gflops_task *task, uintptr_t sp)
{
    static gflops_cpython_frame frames[MOST_FRAMES];
    gflops_python_thread *thread = &task->python;
    thread->pointer = thread->pointer ?: gflops_backend_thread_pointer();
    int count = gflops_cpython_frames(thread->pointer, sp, frames, MOST_FRAMES);
    if (gflops_cpython_is_unreadable())
        shared->support = GFLOPS_PYTHON_UNREADABLE;
    thread->runs_python = count >= 0 || task->number == 0 || task->marks.in_gap;
    return count > 0 ? gflops_python_frame_get(frames, count) : 0;
}

void gflops_python_end_bytecode(gflops_task *task)
{
    uint64_t now = gflops_arch_ticks();
    gflops_mutex_lock(&gflops_tracer_mutex);
    uint32_t frame = find_frame(task, gflops_sp(&task->cpu.registers));
    if (task->python.runs_python) {
        collect_all(task, frame, now);
        gflops_gaps_resume(task, now);
        task->python.has_cloned = false;
    } else if (!is_new(task)) {
        task->python.has_work = task->marks.is_clean = true;
    }
    gflops_mutex_unlock(&gflops_tracer_mutex);
}

uint32_t gflops_python_sample(gflops_task *task, uint32_t loop_slot, int64_t loop_progress)
{
    uint64_t now = gflops_arch_ticks();
    uint32_t frame = find_frame(task, 0);
    if (!task->python.runs_python)
        return 0;
    bool in_loop =
        loop_slot && GFLOPS_GROW(task->counters_given, task->given_extent, loop_slot + 1);
    if (in_loop) {
        gflops_work_marks_set(&task->marks, loop_slot);
        task->counters_given[loop_slot] -= loop_progress;
    }
    bool was_clean = task->marks.is_clean;
    /* In a gap, bytecodes end unseen. */
    task->python.has_cloned &= !task->marks.in_gap;
    collect_all(task, frame, now);
    if (in_loop)
        task->counters_given[loop_slot] += loop_progress;
    /* Workers may go on after this thread's part is done. */
    task->marks.is_clean = was_clean && !gflops_python_records[frame].frame.has_workers;
    gflops_gaps_resume_after_sample(task, now);
    return frame;
}

void gflops_python_end_thread(gflops_task *task)
{
    gflops_mutex_lock(&gflops_tracer_mutex);
    gflops_python_sample(task, 0, 0);
    task->python = (gflops_python_thread){.has_work = true, .leader = task->python.leader};
    gflops_mutex_unlock(&gflops_tracer_mutex);
}

void gflops_python_before_syscall(gflops_task *task, long number, const long arguments[6])
{
    gflops_memory_before_syscall(task, number, arguments);
    bool clones = number == SYS_clone || number == SYS_clone3;
    task->python.has_cloned |= clones;
    /* It may wait for workers, and have no work of its own. */
    bool may_wait = clones || number == SYS_futex || number == SYS_sched_yield;
    if (may_wait && task->python.runs_python)
        task->marks.is_clean = false;
}

static void begin_records(void)
{
    if (!gflops_python_table_start(shared)) {
        gflops_python_module = 0;
        support = GFLOPS_PYTHON_OUT_OF_ROOM;
    }
}

void gflops_python_start(gflops_shared_python *to)
{
    shared = to;
    if (gflops_python_module) {
        GFLOPS_EACH_TASK (task) {
            gflops_sparse_empty(task->counters_given, &task->given_extent);
            task->python = (gflops_python_thread){0};
            memset(&task->marks, 0, sizeof task->marks);
            task->gaps = (gflops_gap_state){0};
        }
        gflops_memory_forget_all();
        begin_records();
    }
    shared->support = support;
}

/* The code so far has no marks, and its work no frame. */
static void begin(uint32_t module)
{
    gflops_python_module = module;
    gflops_memory_forget_all();
    for (const gflops_zone *zone = gflops_zones; zone; zone = zone->older)
        for (size_t i = 0; i < zone->fragment_count; i++)
            if (zone->entries[i].fragment->computes)
                gflops_code_drop(zone->entries[i].fragment);
    begin_records();
    GFLOPS_EACH_TASK (task)
        memset(task->marks.groups, 1, sizeof task->marks.groups);
}

/* A module is first entered by an indirect branch. Many programs load an interpreter and never use
 * it, so nothing more is done until it runs bytecode. */
void gflops_python_watch(uintptr_t pc, bool indirect)
{
    gflops_mapping mapping;
    bool begins = pc == evaluator && evaluator;
    if (!shared || !(begins || (indirect && !support)) || !gflops_maps_find(pc, &mapping))
        return;
    if (begins) {
        evaluator = 0;
        begin(mapping.module);
    } else if (mapping.module && mapping.module < EXAMINED_MODULES &&
               !is_examined[mapping.module]) {
        is_examined[mapping.module] = true;
        gflops_memory_forget_all();
        support = gflops_cpython_examine(gflops_origin_of(mapping.module), &evaluator);
    }
    shared->support = support;
}
