#include "tools/formats/listing.h"

#include "lib/derive/explain/explain.h"
#include "tools/formats/source_file.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CONTEXT_LINES 2

/* The part of one function that is in one file. */
typedef struct file_walk {
    const gflops_listing *listing;
    gflops_source_file file;
    const gflops_line *next, *end; /* those with a cost that are still to come */
    unsigned last;                 /* the number of the line listed last, or 0 */
    bool past_end;                 /* the file lacks a line that has a cost */
} file_walk;

double gflops_listing_share(const gflops_function *function, const gflops_cost *cost)
{
    gflops_cost all = gflops_function_cost(function);
    double flop =
        (double)gflops_tally_arithmetic(&cost->tally) / (double)gflops_tally_arithmetic(&all.tally);
    return fmax(fmax(flop, cost->seconds / all.seconds), 0);
}

static bool is_wanted(const gflops_listing *listing, const gflops_line *line)
{
    return gflops_listing_share(listing->function, &line->cost) >= listing->least_share;
}

static void add_line(file_walk *walk, unsigned number)
{
    while (walk->next < walk->end && walk->next->number < number)
        walk->next++;
    bool has_cost = walk->next < walk->end && walk->next->number == number;
    gflops_source_line text;
    bool found = gflops_source_file_line(&walk->file, number, &text);
    if (!found && !has_cost)
        return;
    walk->past_end |= !found && number > 0 && walk->file.text;

    gflops_listed_line line = {
        .number = number,
        .text = found ? text.text : NULL,
        .cost = has_cost ? &walk->next->cost : NULL,
        .inlined = has_cost ? walk->next->inlined : NULL,
        .follows_gap = walk->file.text && walk->last > 0 && number - walk->last > 1,
    };
    walk->last = number;
    walk->listing->add_line(walk->listing->context, &line);
}

static const char *warning_of(const file_walk *walk)
{
    int64_t started = walk->listing->profile->started / 1000000000;
    if (walk->past_end)
        return "The file is too short to be the one that was compiled.";
    if (walk->file.text && started > 0 && walk->file.modified > started)
        return "The file is newer than the profile, so its lines may have moved.";
    return NULL;
}

/* The lines are of one file, each number once and in rising order. */
static void walk_file(const gflops_listing *listing, const gflops_line *lines, size_t count)
{
    file_walk walk = {.listing = listing, .next = lines, .end = lines + count};
    const gflops_line *line = lines;
    while (line < walk.end && !is_wanted(listing, line))
        line++;
    if (line == walk.end)
        return;
    if (!listing->without_text)
        walk.file = gflops_source_file_read(lines->file, listing->folder);

    listing->begin_file(listing->context);
    for (int64_t number = 0; line < walk.end; line++) {
        if (!is_wanted(listing, line))
            continue;
        int64_t around = line->number > 0 ? CONTEXT_LINES : 0;
        if (number < line->number - around)
            number = line->number - around;
        for (; number <= line->number + around && number <= UINT_MAX; number++)
            add_line(&walk, (unsigned)number);
    }
    listing->end_file(listing->context,
                      &(gflops_listed_file){lines->file, walk.file.obstacle, warning_of(&walk)});
    gflops_source_file_free(&walk.file);
}

/* By file, the function's own first, and there by number. */
static int compare_lines(const void *a, const void *b, void *own_file)
{
    const gflops_line *first = *(const gflops_line *const *)a;
    const gflops_line *second = *(const gflops_line *const *)b;
    int order = strcmp(first->file, second->file);
    if (order == 0)
        return (first->number > second->number) - (first->number < second->number);
    if (own_file && strcmp(first->file, own_file) == 0)
        return -1;
    return own_file && strcmp(second->file, own_file) == 0 ? 1 : order;
}

/* A line comes once for each function that it was inlined by way of; these are summed. The sums
 * borrow all but their tallies. */
static int sum_lines(const gflops_function *function, gflops_line *sums, size_t *count)
{
    const gflops_line **lines = calloc(function->line_count + 1, sizeof(const gflops_line *));
    if (!lines)
        return -ENOMEM;
    for (size_t i = 0; i < function->line_count; i++)
        lines[i] = &function->lines[i];
    char *own_file = (char *)gflops_source_location_of(function).file;
    qsort_r(lines, function->line_count, sizeof(const gflops_line *), compare_lines, own_file);

    int status = 0;
    uint32_t overflow = 0; /* which the function has too */
    for (size_t i = 0; status == 0 && i < function->line_count; i++) {
        if (i == 0 || compare_lines(&lines[i - 1], &lines[i], NULL) != 0)
            sums[(*count)++] = (gflops_line){
                .file = lines[i]->file, .number = lines[i]->number, .inlined = lines[i]->inlined};
        status = gflops_cost_add(&sums[*count - 1].cost, &lines[i]->cost, &overflow);
    }
    free(lines);
    return status;
}

int gflops_listing_walk(const gflops_listing *listing)
{
    size_t count = 0;
    gflops_line *sums = calloc(listing->function->line_count + 1, sizeof *sums);
    int status = sums ? sum_lines(listing->function, sums, &count) : -ENOMEM;
    for (size_t at = 0, end; status == 0 && at < count; at = end) {
        for (end = at + 1; end < count && strcmp(sums[end].file, sums[at].file) == 0;)
            end++;
        walk_file(listing, sums + at, end - at);
    }
    for (size_t i = 0; i < count; i++)
        gflops_tally_free(&sums[i].cost.tally);
    free(sums);
    return status;
}
