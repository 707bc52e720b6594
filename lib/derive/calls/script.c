#include "lib/derive/calls/script.h"

#include "lib/base/hash_map.h"
#include "lib/model/profile/code_owner.h"

#include <math.h>
#include <sys/param.h>

/* Flop that may be off by more is marked. */
#define TRUSTED_ERROR 0.02

/* The few lines in bin/ that start an installed program, such as pytest. */
static bool is_launcher(const gflops_script_frame *frame)
{
    const char *folder = strstr(frame->file, "/bin/");
    return frame->parent == GFLOPS_NO_PARENT && folder && !strpbrk(folder + strlen("/bin/"), "./");
}

/* Libraries generate code that is named as a command after -c is. */
static bool is_own(const gflops_script_frame *frames, const gflops_script_frame *frame,
                   size_t outer_own)
{
    const char *caller = frame->parent == GFLOPS_NO_PARENT ? "" : frames[frame->parent].file;
    bool is_generated = outer_own == GFLOPS_NO_PARENT
                            ? *caller == '<'
                            : outer_own != frame->parent || strcmp(caller, frame->file) != 0;
    if (*frame->file == '<' && is_generated)
        return false;
    return !gflops_script_file_is_library(frame->file) && !is_launcher(frame);
}

static gflops_function *function_of(gflops_whole *found, gflops_lookup *lookup,
                                    const gflops_script_frame *frame)
{
    gflops_key key = gflops_key_of(frame->first_line, 0, frame->file, frame->name);
    size_t index = gflops_lookup_add(lookup, key, found->function_count);
    if (index != found->function_count)
        return index == GFLOPS_NOT_FOUND ? NULL : &found->functions[index];
    gflops_function *function = GFLOPS_APPEND(found->functions, found->function_count);
    if (!function)
        return NULL;
    *function = (gflops_function){.entry = {strdup(frame->name), .parent = GFLOPS_NO_PARENT},
                                  .module = strdup(frame->file),
                                  .offset = frame->first_line,
                                  .file = strdup(frame->file),
                                  .line = frame->first_line};
    return function->entry.name && function->module && function->file ? function : NULL;
}

static bool add_cost(gflops_whole *found, gflops_lookup *lookup, const gflops_script_frame *to,
                     const gflops_cost *cost)
{
    gflops_function *function = function_of(found, lookup, to);
    if (!function)
        return false;
    gflops_key key = gflops_key_of((uint64_t)(function - found->functions), to->line, NULL, NULL);
    size_t index = gflops_lookup_add(lookup, key, function->line_count);
    if (index == function->line_count && GFLOPS_APPEND(function->lines, function->line_count))
        function->lines[index] = (gflops_line){strdup(to->file), .number = to->line};
    return index < function->line_count && function->lines[index].file &&
           gflops_cost_add(&function->lines[index].cost, cost, &function->entry.incomplete) == 0;
}

static void mark_estimate(gflops_cost *cost)
{
    cost->tally.estimated =
        (double)cost->flop_error > TRUSTED_ERROR * (double)gflops_tally_flop(&cost->tally);
}

static int compare_numbers(const void *a, const void *b)
{
    const gflops_line *first = a, *second = b;
    return (first->number > second->number) - (first->number < second->number);
}

static bool sum_lines(gflops_function *function, const gflops_entry *total)
{
    gflops_entry *entry = &function->entry;
    gflops_cost sum = {0};
    bool good = true;
    qsort(function->lines, function->line_count, sizeof *function->lines, compare_numbers);
    for (size_t i = 0; i < function->line_count; i++) {
        good &= gflops_cost_add(&sum, &function->lines[i].cost, &entry->incomplete) == 0;
        mark_estimate(&function->lines[i].cost);
    }
    mark_estimate(&sum);
    entry->sources[GFLOPS_SOURCE_TRACE] = sum.tally;
    entry->incomplete |= total->incomplete & GFLOPS_INCOMPLETE_OF_FUNCTIONS;
    entry->seconds = sum.samples > 0 ? sum.seconds : NAN;
    entry->clock_ghz = total->clock_ghz;
    entry->threads = entry->threads_at_once = sum.threads;
    function->samples = sum.samples;
    function->thread_seconds = sum.seconds;
    return good;
}

int gflops_script_functions_find(gflops_whole *found, const gflops_profile *profile,
                                 const regex_t *own_code)
{
    const gflops_script_frame *frames = profile->whole.script_frames;
    size_t count = profile->whole.script_frame_count;
    size_t *owners = calloc(count + 1, sizeof *owners);
    gflops_lookup lookup = {0};
    bool good = owners;
    found->has_script_functions = true;
    for (size_t i = 0; good && i < count; i++) {
        const gflops_script_frame *frame = &frames[i];
        owners[i] = frame->parent == GFLOPS_NO_PARENT ? GFLOPS_NO_PARENT : owners[frame->parent];
        if (own_code ? regexec(own_code, frame->file, 0, NULL, 0) == 0
                     : is_own(frames, frame, owners[i]))
            owners[i] = i;
        size_t to = MIN(owners[i], i);
        while (to != owners[i] && frames[to].parent != GFLOPS_NO_PARENT &&
               strcmp(frames[to].file, "<string>") == 0)
            to = frames[to].parent;
        if (frame->cost.samples > 0 || frame->cost.tally.length > 0)
            good = add_cost(found, &lookup, &frames[to], &frame->cost);
    }
    for (size_t i = 0; good && i < found->function_count; i++)
        good = sum_lines(&found->functions[i], &profile->total);
    gflops_lookup_free(&lookup);
    free(owners);
    return good ? 0 : -ENOMEM;
}
