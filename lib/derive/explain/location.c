/* Where in the source a limit is: the part of a row that needs most of the limiting resource. */
#include "lib/derive/calls/short_name.h"
#include "lib/derive/explain/explain.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define LEAST_HOTSPOT_SHARE 0.1

/* One block's time by the resource. Where the limit is no block's, by its arithmetic. */
static double need_of(const gflops_explanation *explanation, const gflops_tally *part)
{
    gflops_bounds bounds = gflops_bounds_derive(part, &explanation->resources);
    if (explanation->diagnosis != GFLOPS_DIAGNOSIS_LIMITED)
        return bounds.mix;
    /* The small term decides where the parts do not have the block metric that the whole has. */
    double need = 1e-6 * bounds.mix;
    switch (explanation->chief) {
    case GFLOPS_FACTOR_scalar:
        return need + bounds.scalar - bounds.peak;
    case GFLOPS_FACTOR_width:
    case GFLOPS_FACTOR_mask:
        return need + bounds.mask - bounds.scalar;
    case GFLOPS_FACTOR_fma:
        return need + bounds.mix - bounds.mask;
    case GFLOPS_FACTOR_instructions:
        return need + bounds.instructions;
    case GFLOPS_FACTOR_divide:
        return need + bounds.divider;
    case GFLOPS_FACTOR_latency:
        return need + bounds.chain;
    case GFLOPS_FACTOR_memory:
        return need + bounds.memory[explanation->level];
    case GFLOPS_FACTOR_subnormal:
        return need + bounds.subnormal;
    default:
        return bounds.mix;
    }
}

typedef struct location_search {
    const gflops_explanation *explanation;
    double most;
} location_search;

static bool needs_more(location_search *best, const gflops_tally *part)
{
    double need = need_of(best->explanation, part);
    if (!(need > best->most))
        return false;
    best->most = need;
    return true;
}

static gflops_source_location in_function(const gflops_explanation *explanation,
                                          const gflops_function *function)
{
    gflops_source_location place = {function->entry.name, function->file, function->module,
                                    function->line, function->offset};
    location_search best = {explanation, 0};
    for (size_t i = 0; i < function->line_count; i++) {
        if (needs_more(&best, &function->lines[i].cost.tally)) {
            place.file = function->lines[i].file;
            place.line = function->lines[i].number;
        }
    }
    return place;
}

/* The line of that loop which has most of the time. */
static gflops_source_location in_loop(const gflops_function *function,
                                      const gflops_function_loop *loop)
{
    gflops_source_location place = {function->entry.name, loop->file, function->module,
                                    loop->first_line, loop->start};
    double most = 0;
    for (size_t i = 0; loop->file && i < function->line_count; i++) {
        const gflops_line *line = &function->lines[i];
        if (line->number >= loop->first_line && line->number <= loop->last_line &&
            line->cost.seconds > most && strcmp(line->file, loop->file) == 0) {
            most = line->cost.seconds;
            place.line = line->number;
        }
    }
    return place;
}

static gflops_source_location in_program(const gflops_explanation *explanation,
                                         const gflops_whole *whole)
{
    const gflops_function *found = NULL;
    location_search best = {explanation, 0};
    for (size_t i = 0; i < whole->function_count; i++)
        if (needs_more(&best, &whole->functions[i].entry.sources[GFLOPS_SOURCE_TRACE]))
            found = &whole->functions[i];
    return found ? in_function(explanation, found) : (gflops_source_location){0};
}

gflops_source_location gflops_source_location_find(const gflops_profile *profile,
                                                   const gflops_explanation *explanation)
{
    const gflops_row *row = explanation->row;
    if (explanation->loop)
        return in_loop(explanation->function, explanation->loop);
    if (explanation->function || row->function)
        return in_function(explanation, explanation->function ?: row->function);
    /* No line of arithmetic is to blame for waiting. */
    if (explanation->seconds > 0)
        return (gflops_source_location){0};
    if (row->entry == &profile->total && profile->whole.function_count > 0)
        return in_program(explanation, &profile->whole);

    /* The hotspots are only some of the row's code. */
    gflops_source_location place = {0};
    location_search best = {explanation,
                            LEAST_HOTSPOT_SHARE *
                                need_of(explanation, gflops_explanation_tally(explanation))};
    for (size_t i = 0; i < row->entry->hotspot_count; i++) {
        const gflops_hotspot *hotspot = &row->entry->hotspots[i];
        if (needs_more(&best, &hotspot->tally))
            place = (gflops_source_location){hotspot->function, hotspot->file, hotspot->module,
                                             hotspot->line, hotspot->offset};
    }
    return place;
}

gflops_source_location gflops_source_location_of(const gflops_function *function)
{
    gflops_source_location place = {function->entry.name, function->file, function->module,
                                    function->line, function->offset};
    for (size_t i = 0; !function->file && i < function->line_count; i++) {
        const gflops_line *line = &function->lines[i];
        if (!line->inlined && line->number > 0 && (!place.file || line->number < place.line)) {
            place.file = line->file;
            place.line = line->number;
        }
    }
    return place;
}

char *gflops_source_location_text(const gflops_source_location *place)
{
    char *text = NULL;
    int length = 0;
    gflops_short_name name = gflops_short_name_of(place->function ?: "");
    if (place->file && place->line > 0)
        length = asprintf(&text, "%s:%u%s%s", basename(place->file), place->line,
                          place->function ? ", in " : "", name.text);
    else if (place->function && place->module)
        length = asprintf(&text, "%s, in %s", name.text, basename(place->module));
    else if (place->module)
        length = asprintf(&text, "%s+0x%" PRIx64, basename(place->module), place->offset);
    return length < 0 ? NULL : text;
}
