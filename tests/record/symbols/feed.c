/* Gives an attribution the commands on stdin, each a JSON list on a line, and answers "module" and
 * "finish" with a line of JSON. A place is [module, offset].
 *
 *   ["module", path, inode, pid, ended]     ["work", [place, caller...], kind, count]
 *   ["sample", [place, caller...], seconds, round]     ["finish", call_paths] */
#include "tools/record/attribute/attribute.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static json_int_t integer_at(const json_t *list, size_t index)
{
    return json_integer_value(json_array_get(list, index));
}

static gflops_code_address place_at(const json_t *stack, size_t index)
{
    const json_t *place = json_array_get(stack, index);
    return (gflops_code_address){(gflops_module_id)integer_at(place, 0),
                                 (uint64_t)integer_at(place, 1)};
}

static json_t *add_module(gflops_attribution *attribution, const json_t *command)
{
    gflops_code_mapping mapping = {
        .path = json_string_value(json_array_get(command, 1)),
        .inode = (uint64_t)integer_at(command, 2),
        .pid = (pid_t)integer_at(command, 3),
        .ended = (uint64_t)integer_at(command, 4),
    };
    return json_integer(gflops_attribution_module(attribution, &mapping));
}

static void add_work(gflops_attribution *attribution, const json_t *command)
{
    const json_t *stack = json_array_get(command, 1);
    gflops_call_path calls = GFLOPS_NO_CALLS;
    for (size_t i = json_array_size(stack) - 1; i > 0; i--)
        calls = gflops_attribution_call(attribution, calls, place_at(stack, i));
    gflops_attribution_add_work(attribution, calls, place_at(stack, 0),
                                (gflops_kind)integer_at(command, 2), integer_at(command, 3));
}

static void add_sample(gflops_attribution *attribution, const json_t *command)
{
    const json_t *stack = json_array_get(command, 1);
    gflops_code_address places[GFLOPS_ATTRIBUTE_MAX_DEPTH] = {0};
    gflops_sample sample = {
        .stack = places,
        .depth = json_array_size(stack),
        .seconds = json_number_value(json_array_get(command, 2)),
        .round = (uint64_t)integer_at(command, 3),
    };
    for (size_t i = 0; i < sample.depth; i++)
        places[i] = place_at(stack, i);
    gflops_attribution_add_sample(attribution, &sample);
}

/* A damaged file's names are any bytes. */
static json_t *text_json(const char *text)
{
    return text ? json_string(text) ?: json_string("(not UTF-8)") : json_null();
}

static json_t *index_json(size_t index)
{
    return index == GFLOPS_NO_PARENT ? json_null() : json_integer((json_int_t)index);
}

/* Work is the counts of all kinds together. */
static json_t *with_cost(json_t *object, const gflops_cost *cost)
{
    json_int_t work = 0;
    for (unsigned i = 0; i < cost->tally.lanes.length; i++)
        work += (json_int_t)cost->tally.lanes.items[i].count;
    json_object_set_new(object, "work", cost->tally.known ? json_integer(work) : json_null());
    json_object_set_new(object, "samples", json_integer((json_int_t)cost->samples));
    return object;
}

static json_t *function_json(const gflops_function *function)
{
    json_t *lines = json_array(), *loops = json_array();
    for (size_t i = 0; i < function->line_count; i++) {
        const gflops_line *line = &function->lines[i];
        json_t *item = json_pack("{so sI so}", "file", text_json(line->file), "number",
                                 (json_int_t)line->number, "inlined", text_json(line->inlined));
        json_array_append_new(lines, with_cost(item, &line->cost));
    }
    for (size_t i = 0; i < function->loop_count; i++) {
        const gflops_function_loop *loop = &function->loops[i];
        json_t *item = json_pack("{so sI so s[II]}", "parent", index_json(loop->parent), "start",
                                 (json_int_t)loop->start, "file", text_json(loop->file), "lines",
                                 (json_int_t)loop->first_line, (json_int_t)loop->last_line);
        json_array_append_new(loops, with_cost(item, &loop->cost));
    }
    json_t *object = json_pack("{so so sI so sI so so}", "name", text_json(function->entry.name),
                               "module", text_json(function->module), "offset",
                               (json_int_t)function->offset, "file", text_json(function->file),
                               "line", (json_int_t)function->line, "lines", lines, "loops", loops);
    json_object_set_new(object, "compiler", text_json(function->compiler));
    gflops_cost cost = {function->entry.sources[GFLOPS_SOURCE_TRACE], .samples = function->samples};
    return with_cost(object, &cost);
}

static json_t *finish(gflops_attribution *attribution, const json_t *command)
{
    gflops_recording recording = {
        .counted = true,
        .call_paths = json_is_true(json_array_get(command, 1)),
    };
    gflops_profile profile = {0};
    if (gflops_attribution_finish(attribution, &recording, &profile) < 0)
        abort();

    json_t *functions = json_array(), *stacks = json_array(), *warnings = json_array();
    for (size_t i = 0; i < profile.whole.function_count; i++)
        json_array_append_new(functions, function_json(&profile.whole.functions[i]));
    for (size_t i = 0; i < profile.whole.stack_count; i++) {
        const gflops_stack *stack = &profile.whole.stacks[i];
        json_t *item = json_pack("{so so}", "parent", index_json(stack->parent), "function",
                                 index_json(stack->function));
        json_array_append_new(stacks, with_cost(item, &stack->cost));
    }
    for (size_t i = 0; i < profile.warning_count; i++)
        json_array_append_new(warnings, text_json(profile.warnings[i]));
    gflops_profile_free(&profile);
    return json_pack("{so so so}", "functions", functions, "stacks", stacks, "warnings", warnings);
}

static void answer(json_t *value)
{
    json_dumpf(value, stdout, JSON_ENCODE_ANY);
    json_decref(value);
    putchar('\n');
    fflush(stdout);
}

int main(void)
{
    gflops_attribution *attribution = gflops_attribution_new();
    answer(json_null());
    json_t *command;
    while ((command = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL))) {
        const char *verb = json_string_value(json_array_get(command, 0));
        if (strcmp(verb, "module") == 0)
            answer(add_module(attribution, command));
        else if (strcmp(verb, "work") == 0)
            add_work(attribution, command);
        else if (strcmp(verb, "sample") == 0)
            add_sample(attribution, command);
        else
            answer(finish(attribution, command));
        json_decref(command);
    }
    gflops_attribution_free(attribution);
    return 0;
}
