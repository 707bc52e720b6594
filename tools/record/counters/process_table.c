#include "tools/record/counters/process_table.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_WORKING 10000
#define MAX_IDLE 1000

static const char *const obstacles[GFLOPS_OBSTACLE_COUNT] = {
    [GFLOPS_OBSTACLE_NONE] = "the tracer did not start in it",
    [GFLOPS_OBSTACLE_FOREIGN] = "it is 32-bit, or for another CPU",
    [GFLOPS_OBSTACLE_PRIVILEGED] = "it is setuid or setgid, or has capabilities",
    [GFLOPS_OBSTACLE_UNREADABLE] = "its file cannot be read",
    [GFLOPS_OBSTACLE_DEBUGGED] = "it is under a debugger",
    [GFLOPS_OBSTACLE_NO_ACCESS] = "it has no access to the tracer's files",
    [GFLOPS_OBSTACLE_CONFINED] = "it was started under a seccomp filter that could kill the tracer",
    [GFLOPS_OBSTACLE_NO_ROOM] = "it could not be loaded beside the tracer",
};

static const struct outcome_row {
    uint32_t incomplete;
    const char *predicate;
} outcomes[] = {
    [GFLOPS_PROCESS_KILLED] = {GFLOPS_INCOMPLETE_CUT_SHORT,
                               "got a signal that ended the work early"},
    [GFLOPS_PROCESS_OUTLIVED] = {GFLOPS_INCOMPLETE_CUT_SHORT,
                                 "outlived the program; only the work until then is counted"},
    [GFLOPS_PROCESS_SKIPPED_EXIT] = {GFLOPS_INCOMPLETE_CUT_SHORT,
                                     "failed by _exit, without running exit handlers"},
    [GFLOPS_PROCESS_REGIONS_LOST] = {GFLOPS_INCOMPLETE_CUT_SHORT,
                                     "ended before libgflops could write any regions"},
    [GFLOPS_PROCESS_PATHS_CUT] =
        {0, "changed stacks, or had too many call paths, so some lack callers"},
    [GFLOPS_PROCESS_UNTRACED] = {GFLOPS_INCOMPLETE_CHILD_UNTRACED, "ran without the tracer: "},
};

const char *gflops_obstacle_text(unsigned obstacle)
{
    return obstacles[obstacle < GFLOPS_OBSTACLE_COUNT ? obstacle : GFLOPS_OBSTACLE_NONE];
}

static const struct outcome_row *row_of(unsigned outcome)
{
    return &outcomes[outcome < GFLOPS_PROCESS_UNTRACED ? outcome : GFLOPS_PROCESS_UNTRACED];
}

void gflops_process_table_note(gflops_process_table *process_table, gflops_execution *execution,
                               gflops_process_outcome outcome)
{
    struct gflops_outcome_note *note = &process_table->outcomes[outcome];
    if (note->count++ == 0)
        snprintf(note->first, sizeof note->first, "%s", execution->entry.name ?: "");
    execution->entry.incomplete |= row_of(outcome)->incomplete;
}

static void add_work(gflops_process_table *process_table, gflops_entry *sum,
                     const gflops_entry *part)
{
    sum->incomplete |= part->incomplete;
    process_table->result->out_of_memory |=
        gflops_tally_add(&sum->sources[GFLOPS_SOURCE_TRACE], &part->sources[GFLOPS_SOURCE_TRACE],
                         &sum->incomplete) != 0;
}

static bool append(gflops_whole *whole, const gflops_execution *execution)
{
    gflops_execution *longer =
        execution->entry.name
            ? reallocarray(whole->executions, whole->execution_count + 1, sizeof *longer)
            : NULL;
    if (!longer)
        return false;
    whole->executions = longer;
    longer[whole->execution_count++] = *execution;
    return true;
}

void gflops_process_table_add(gflops_process_table *process_table, gflops_execution *execution)
{
    gflops_profile *profile = &process_table->result->profile;
    add_work(process_table, &profile->total, &execution->entry);

    bool is_idle = gflops_tally_arithmetic(&execution->entry.sources[GFLOPS_SOURCE_TRACE]) == 0;
    /* As between a shell's fork and its exec. */
    if (is_idle && execution->ending == GFLOPS_ENDING_EXEC && execution->parent_pid) {
        gflops_execution_free(execution);
        return;
    }
    bool has_room = is_idle
                        ? process_table->idle_count < MAX_IDLE
                        : profile->whole.execution_count - process_table->idle_count < MAX_WORKING;
    bool is_program = execution->pid == process_table->result->child.pid &&
                      execution->ending != GFLOPS_ENDING_EXEC;
    if ((has_room || is_program) && append(&profile->whole, execution)) {
        process_table->idle_count += is_idle;
        return;
    }
    process_table->others.entry.calls++;
    add_work(process_table, &process_table->others.entry, &execution->entry);
    gflops_execution_free(execution);
}

static int compare_starts(const void *a, const void *b)
{
    const gflops_execution *first = a, *second = b;
    return (first->start > second->start) - (first->start < second->start);
}

static void list_others(gflops_process_table *process_table)
{
    gflops_execution *others = &process_table->others;
    others->entry.name = strdup("[other processes]");
    others->entry.parent = GFLOPS_NO_PARENT;
    others->entry.seconds = others->start = NAN;
    others->entry.threads = others->entry.threads_at_once = 1;
    if (!append(&process_table->result->profile.whole, others)) {
        process_table->result->out_of_memory = true;
        gflops_execution_free(others);
    }
}

static void warn_of(gflops_process_table *process_table, unsigned outcome)
{
    const struct gflops_outcome_note *note = &process_table->outcomes[outcome];
    char more[48] = "";
    if (note->count > 1)
        snprintf(more, sizeof more, ", like %" PRIu64 " more,", note->count - 1);
    GFLOPS_RUN_WARN(
        process_table->result, "The process '%s'%s %s%s.", note->first, more,
        row_of(outcome)->predicate,
        outcome >= GFLOPS_PROCESS_UNTRACED ? obstacles[outcome - GFLOPS_PROCESS_UNTRACED] : "");
}

void gflops_process_table_finish(gflops_process_table *process_table)
{
    gflops_whole *whole = &process_table->result->profile.whole;
    if (whole->execution_count > 1)
        qsort(whole->executions, whole->execution_count, sizeof *whole->executions, compare_starts);
    if (process_table->others.entry.calls > 0)
        list_others(process_table);
    /* As under `timeout`, or a launcher that gives up. */
    if (process_table->any_terminated && process_table->result->child.ended &&
        process_table->result->child.status != 0) {
        process_table->result->profile.total.incomplete |= GFLOPS_INCOMPLETE_CUT_SHORT;
        GFLOPS_RUN_WARN(process_table->result,
                        "The program ended a child with a signal, and failed.");
    }
    for (unsigned outcome = 0; outcome < GFLOPS_PROCESS_COUNT; outcome++)
        if (process_table->outcomes[outcome].count > 0)
            warn_of(process_table, outcome);
}
