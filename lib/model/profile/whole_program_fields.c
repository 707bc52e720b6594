/* The schemas of whole_program.h. */
#include "lib/model/profile/profile.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define SAMPLED .merge = GFLOPS_MERGE_SUM, .is_time = true, .sparse = true
#define OF_SCRIPTS .sparse = true, .optional = true
#define PLACE .merge = GFLOPS_MERGE_FIRST, .zero_is_unknown = true, .sparse = true

static const gflops_field cost_fields[] = {
    {"sample_count", GFLOPS_MEMBER(gflops_cost, samples), SAMPLED},
    {"thread_seconds", GFLOPS_MEMBER(gflops_cost, seconds), SAMPLED, .zero_is_unknown = true},
    {"ops", GFLOPS_MEMBER(gflops_cost, tally), .merge = GFLOPS_MERGE_SUM},
    {"threads", GFLOPS_MEMBER(gflops_cost, threads), .merge = GFLOPS_MERGE_MAX, OF_SCRIPTS},
    {"estimated_flop", GFLOPS_MEMBER(gflops_cost, estimated_flop), .merge = GFLOPS_MERGE_SUM,
     OF_SCRIPTS},
    {"flop_error", GFLOPS_MEMBER(gflops_cost, flop_error), .merge = GFLOPS_MERGE_SUM, OF_SCRIPTS},
};
const gflops_schema gflops_cost_schema = {GFLOPS_SCHEMA(gflops_cost, cost_fields)};

static const gflops_field loop_fields[] = {
    {"parent", GFLOPS_PARENT(gflops_function_loop), .identifies = true},
    {"start", GFLOPS_MEMBER(gflops_function_loop, start), .identifies = true},
    {"end", GFLOPS_MEMBER(gflops_function_loop, end), .identifies = true},
    {"file", GFLOPS_MEMBER(gflops_function_loop, file), PLACE},
    {"first_line", GFLOPS_MEMBER(gflops_function_loop, first_line), PLACE},
    {"last_line", GFLOPS_MEMBER(gflops_function_loop, last_line), PLACE},
    {GFLOPS_INLINE(gflops_function_loop, cost, gflops_cost_schema)},
    {GFLOPS_INLINE(gflops_function_loop, own, gflops_own_code_schema)},
};
const gflops_schema gflops_loop_schema = {GFLOPS_SCHEMA(gflops_function_loop, loop_fields)};

/* Each line gets a copy, so a long name must not be repeated at no cost to the file. */
static const char *file_of_function(const void *function)
{
    const char *file = ((const gflops_function *)function)->file;
    return file && strnlen(file, PATH_MAX) < PATH_MAX ? file : NULL;
}

static const gflops_field line_fields[] = {
    {"file", GFLOPS_MEMBER(gflops_line, file), .identifies = true, .required = true,
     .usual = file_of_function},
    {"line", GFLOPS_MEMBER(gflops_line, number), .identifies = true, .zero_is_unknown = true},
    {"inlined", GFLOPS_MEMBER(gflops_line, inlined), .identifies = true, .sparse = true},
    {GFLOPS_INLINE(gflops_line, cost, gflops_cost_schema)},
};
static const gflops_schema line_schema = {GFLOPS_SCHEMA(gflops_line, line_fields)};

static const gflops_field function_fields[] = {
    {GFLOPS_GROUP(gflops_entry_schema)},
    {"module", GFLOPS_MEMBER(gflops_function, module), .merge = GFLOPS_MERGE_FIRST,
     .required = true},
    {"offset", GFLOPS_MEMBER(gflops_function, offset), .merge = GFLOPS_MERGE_FIRST},
    {"file", GFLOPS_MEMBER(gflops_function, file), PLACE},
    {"line", GFLOPS_MEMBER(gflops_function, line), PLACE},
    {"compiler", GFLOPS_MEMBER(gflops_function, compiler), PLACE},
    {"sample_count", GFLOPS_MEMBER(gflops_function, samples), SAMPLED},
    {"thread_seconds", GFLOPS_MEMBER(gflops_function, thread_seconds), SAMPLED,
     .zero_is_unknown = true},
    {"loops", GFLOPS_LIST(gflops_function, loops, loop_count, gflops_loop_schema),
     .merge = GFLOPS_MERGE_SUM, .sparse = true, .may_be_cut = true},
    {"lines", GFLOPS_LIST(gflops_function, lines, line_count, line_schema),
     .merge = GFLOPS_MERGE_SUM, .sparse = true, .may_be_cut = true},
    {GFLOPS_INLINE(gflops_function, own, gflops_own_code_schema)},
    {"instructions",
     GFLOPS_LIST(gflops_function, instructions, instruction_count, gflops_instruction_schema),
     .merge = GFLOPS_MERGE_SUM, .sparse = true, .optional = true, .may_be_cut = true},
};
const gflops_schema gflops_function_schema = {GFLOPS_SCHEMA(gflops_function, function_fields),
                                              .incomplete =
                                                  offsetof(gflops_function, entry.incomplete)};

static const gflops_field stack_fields[] = {
    {"parent", GFLOPS_PARENT(gflops_stack), .identifies = true},
    {"function", GFLOPS_MEMBER(gflops_stack, function), .identifies = true, .required = true,
     .most = GFLOPS_PROFILE_MAX_FUNCTIONS},
    {GFLOPS_INLINE(gflops_stack, cost, gflops_cost_schema)},
    {"asleep_seconds", GFLOPS_MEMBER(gflops_stack, asleep_seconds), SAMPLED,
     .zero_is_unknown = true},
};
const gflops_schema gflops_stack_schema = {GFLOPS_SCHEMA(gflops_stack, stack_fields)};

static const gflops_field script_frame_fields[] = {
    {"parent", GFLOPS_PARENT(gflops_script_frame), .identifies = true},
    {"name", GFLOPS_MEMBER(gflops_script_frame, name), .identifies = true, .required = true},
    {"file", GFLOPS_MEMBER(gflops_script_frame, file), .identifies = true, .required = true},
    {"first_line", GFLOPS_MEMBER(gflops_script_frame, first_line), .identifies = true},
    {"line", GFLOPS_MEMBER(gflops_script_frame, line), .identifies = true},
    {GFLOPS_INLINE(gflops_script_frame, cost, gflops_cost_schema)},
};
static const gflops_schema script_frame_schema = {
    GFLOPS_SCHEMA(gflops_script_frame, script_frame_fields)};

static bool has_status(const void *record)
{
    const gflops_execution *execution = record;
    return execution->ending == GFLOPS_ENDING_EXIT ||
           (execution->ending == GFLOPS_ENDING_SIGNAL && execution->status > 0);
}

static const gflops_field execution_fields[] = {
    {GFLOPS_GROUP(gflops_entry_schema)},
    {"command", GFLOPS_MEMBER(gflops_execution, command), .sparse = true},
    {"untraced", GFLOPS_MEMBER(gflops_execution, untraced), .sparse = true},
    {"pid", GFLOPS_MEMBER(gflops_execution, pid), .zero_is_unknown = true},
    {"parent_pid", GFLOPS_MEMBER(gflops_execution, parent_pid), .zero_is_unknown = true},
    {NULL, GFLOPS_MEMBER(gflops_execution, rank)},
    {"start", GFLOPS_MEMBER(gflops_execution, start)},
    {"ending", GFLOPS_CHOICE(gflops_execution, ending, gflops_ending_names, GFLOPS_ENDING_COUNT)},
    {"status", GFLOPS_MEMBER(gflops_execution, status), .applies = has_status},
};
const gflops_schema gflops_execution_schema = {GFLOPS_SCHEMA(gflops_execution, execution_fields)};

static const gflops_field step_fields[] = {
    {"end", GFLOPS_MEMBER(gflops_interval, end), .required = true},
    {"ops", GFLOPS_MEMBER(gflops_interval, tally)},
};
const gflops_schema gflops_step_schema = {GFLOPS_SCHEMA(gflops_interval, step_fields)};

static const gflops_field run_fields[] = {
    {"command", GFLOPS_MEMBER(gflops_whole, command), .sparse = true},
    {"timing",
     GFLOPS_CHOICE(gflops_whole, timing, gflops_run_timing_names, GFLOPS_RUN_TIMING_COUNT),
     .is_time = true},
    {"sample_hertz", GFLOPS_MEMBER(gflops_whole, sample_hertz), .zero_is_unknown = true,
     .is_time = true},
    {"traced_seconds", GFLOPS_MEMBER(gflops_whole, traced_seconds), .zero_is_unknown = true},
    {"translation_seconds", GFLOPS_MEMBER(gflops_whole, translation_seconds),
     .zero_is_unknown = true, .is_time = true},
    {"shared_core", GFLOPS_MEMBER(gflops_whole, shared_core), .zero_is_unknown = true,
     .sparse = true, .is_time = true},
    {"faulted_bytes", GFLOPS_MEMBER(gflops_whole, faulted_bytes), .zero_is_unknown = true,
     .sparse = true},
    {"resident_bytes", GFLOPS_MEMBER(gflops_whole, resident_bytes), .zero_is_unknown = true,
     .sparse = true},
    {"stacks_counted", GFLOPS_MEMBER(gflops_whole, stacks_counted)},
};
const gflops_schema gflops_run_schema = {GFLOPS_SCHEMA(gflops_whole, run_fields)};

static int check_whole(void *record, gflops_cause *cause)
{
    const gflops_whole *whole = record;
    for (size_t i = 1; i < whole->timeline.step_count; i++)
        if (whole->timeline.steps[i].end < whole->timeline.steps[i - 1].end)
            return gflops_refuse(cause, "timeline[%zu] ends before the step before it", i);

    unsigned *depths = calloc(whole->stack_count + whole->script_frame_count + 1, sizeof *depths);
    int status = depths ? 0 : -ENOMEM;
    for (size_t i = 0; status == 0 && i < whole->script_frame_count; i++) {
        size_t parent = whole->script_frames[i].parent;
        depths[i] = parent == GFLOPS_NO_PARENT ? 1 : depths[parent] + 1;
        if (depths[i] > GFLOPS_PROFILE_MAX_DEPTH)
            status = gflops_refuse(cause, "script_frames[%zu] nests deeper than the limit of %d", i,
                                   GFLOPS_PROFILE_MAX_DEPTH);
    }
    for (size_t i = 0; status == 0 && i < whole->stack_count; i++) {
        const gflops_stack *stack = &whole->stacks[i];
        depths[i] = stack->parent == GFLOPS_NO_PARENT ? 1 : depths[stack->parent] + 1;
        if (depths[i] > GFLOPS_PROFILE_MAX_DEPTH)
            status = gflops_refuse(cause, "stacks[%zu] nests deeper than the limit of %d", i,
                                   GFLOPS_PROFILE_MAX_DEPTH);
        else if (stack->function >= whole->function_count)
            status =
                gflops_refuse(cause, "stacks[%zu].function must be the index of a function", i);
    }
    free(depths);
    return status;
}

static const gflops_field whole_fields[] = {
    {"run", GFLOPS_FIELD_OBJECT, .schema = &gflops_run_schema},
    {"functions", GFLOPS_LIST(gflops_whole, functions, function_count, gflops_function_schema),
     .most = GFLOPS_PROFILE_MAX_FUNCTIONS},
    {"stacks", GFLOPS_LIST(gflops_whole, stacks, stack_count, gflops_stack_schema),
     .merge = GFLOPS_MERGE_SUM, .most = GFLOPS_PROFILE_MAX_STACKS},
    {"script_frames",
     GFLOPS_LIST(gflops_whole, script_frames, script_frame_count, script_frame_schema),
     .merge = GFLOPS_MERGE_SUM, .most = GFLOPS_PROFILE_MAX_STACKS, .sparse = true},
    {"per_process", GFLOPS_LIST(gflops_whole, executions, execution_count, gflops_execution_schema),
     .most = GFLOPS_PROFILE_MAX_PROCESSES},
    {"timeline", GFLOPS_LIST(gflops_whole, timeline.steps, timeline.step_count, gflops_step_schema),
     .most = GFLOPS_PROFILE_MAX_STEPS},
};
const gflops_schema gflops_whole_schema = {GFLOPS_SCHEMA(gflops_whole, whole_fields),
                                           .check = check_whole};
