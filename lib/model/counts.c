/* <gflops/counts.h>. A NULL count is taken as one that was not counted. */
#include "lib/model/counts.h"
#include "lib/base/guest.h"
#include "lib/model/counts/incomplete.h"
#include "lib/model/format/number.h"
#include "lib/model/profile/profile.h"

#include <errno.h>
#include <string.h>

static const gflops_counts not_counted = {.incomplete = GFLOPS_INCOMPLETE_NOT_COUNTED};

void gflops_counts_from_work(gflops_counts *counts, const gflops_work *work)
{
    *counts = (gflops_counts){.bytes = work->bytes};
#define X(name, ...) counts->name = work->ops[GFLOPS_COUNTER_##name];
    GFLOPS_EACH_COUNTER(X)
#undef X
}

void gflops_counts_to_work(const gflops_counts *counts, gflops_work *work)
{
    work->bytes = counts->bytes;
#define X(name, ...) work->ops[GFLOPS_COUNTER_##name] = counts->name;
    GFLOPS_EACH_COUNTER(X)
#undef X
}

static uint64_t narrow(gflops_wide flop)
{
    return flop > UINT64_MAX ? UINT64_MAX : (uint64_t)flop;
}

void gflops_counts_set_widths(gflops_counts *counts, const gflops_width_flop *flop)
{
#define X(name, ...) counts->flop_##name = narrow(flop->active[GFLOPS_WIDTH_##name]);
    GFLOPS_WIDTHS(X, )
#undef X
    counts->idle_flop = narrow(flop->all_idle);
}

static const gflops_counts *or_not_counted(const gflops_counts *counts)
{
    return counts ? counts : &not_counted;
}

static gflops_work work_of(const gflops_counts *counts)
{
    gflops_work work;
    gflops_counts_to_work(or_not_counted(counts), &work);
    return work;
}

static gflops_wide flop_of(const gflops_work *work)
{
    gflops_wide flop = 0;
    for (int counter = 0; counter < GFLOPS_COUNTER_COUNT; counter++)
        flop += (gflops_wide)work->ops[counter] * gflops_counters[counter].flop;
    return flop;
}

/* This and the arithmetic below use integers alone, and so leave the host's state as it is. */
uint64_t gflops_flop(const gflops_counts *counts)
{
    gflops_work work = work_of(counts);
    return narrow(flop_of(&work));
}

uint64_t gflops_integer_ops(const gflops_counts *counts)
{
    gflops_work work = work_of(counts);
    gflops_wide ops = 0;
    for (int counter = 0; counter < GFLOPS_COUNTER_COUNT; counter++)
        ops += (gflops_wide)work.ops[counter] * gflops_counters[counter].integer_ops;
    return narrow(ops);
}

bool gflops_counts_equal(const gflops_counts *a, const gflops_counts *b)
{
    gflops_work first = work_of(a), second = work_of(b);
    return memcmp(&first, &second, sizeof first) == 0;
}

typedef uint64_t arithmetic(uint64_t a, uint64_t b, uint32_t *incomplete);

static uint64_t subtract(uint64_t a, uint64_t b, uint32_t *incomplete)
{
    if (a >= b)
        return a - b;
    *incomplete |= GFLOPS_INCOMPLETE_OVERFLOW;
    return 0;
}

static uint64_t multiply(uint64_t a, uint64_t b, uint32_t *incomplete)
{
    uint64_t product;
    if (!__builtin_mul_overflow(a, b, &product))
        return product;
    *incomplete |= GFLOPS_INCOMPLETE_OVERFLOW;
    return UINT64_MAX;
}

static gflops_counts apply(arithmetic *operation, const gflops_counts *a, const gflops_counts *b)
{
    gflops_work work = work_of(a), operand = work_of(b);
    uint32_t incomplete = a->incomplete;
    for (int counter = 0; counter < GFLOPS_COUNTER_COUNT; counter++)
        work.ops[counter] = operation(work.ops[counter], operand.ops[counter], &incomplete);
    work.bytes = operation(work.bytes, b->bytes, &incomplete);

    gflops_counts result;
    gflops_counts_from_work(&result, &work);
#define X(name, ...) result.flop_##name = operation(a->flop_##name, b->flop_##name, &incomplete);
    GFLOPS_WIDTHS(X, )
#undef X
    result.idle_flop = operation(a->idle_flop, b->idle_flop, &incomplete);
    result.source = a->source;
    result.incomplete = incomplete;
    return result;
}

static gflops_counts combine(arithmetic *operation, const gflops_counts *a, const gflops_counts *b)
{
    /* A sum that starts from {0} takes the source of what is added to it. */
    bool a_is_empty = gflops_counts_equal(a, NULL);
    bool mixed = a->source != b->source && !a_is_empty && !gflops_counts_equal(b, NULL);

    gflops_counts result = apply(operation, a, mixed ? &not_counted : b);
    result.incomplete |= b->incomplete | (mixed ? GFLOPS_INCOMPLETE_MIXED_SOURCES : 0);
    if (a_is_empty)
        result.source = b->source;
    return result;
}

gflops_counts gflops_counts_add(const gflops_counts *a, const gflops_counts *b)
{
    return combine(gflops_count_add, or_not_counted(a), or_not_counted(b));
}

gflops_counts gflops_counts_sub(const gflops_counts *a, const gflops_counts *b)
{
    return combine(subtract, or_not_counted(a), or_not_counted(b));
}

gflops_counts gflops_counts_scale(const gflops_counts *a, uint64_t factor)
{
    gflops_counts factors = {.bytes = factor, .idle_flop = factor};
#define X(name, ...) factors.name = factor;
    GFLOPS_EACH_COUNTER(X)
#undef X
#define X(name, ...) factors.flop_##name = factor;
    GFLOPS_WIDTHS(X, )
#undef X
    return apply(multiply, or_not_counted(a), &factors);
}

/* The counters as rows and columns. A column that is left out has the width 0. */
typedef struct counter_grid {
    uint64_t cells[GFLOPS_OPERATION_COUNT][GFLOPS_PRECISION_COUNT];
    bool shown[GFLOPS_OPERATION_COUNT];
    int name_width;
    int widths[GFLOPS_PRECISION_COUNT];
} counter_grid;

static void widen(int *width, const char *text)
{
    if ((int)strlen(text) > *width)
        *width = (int)strlen(text);
}

static void fill_grid(counter_grid *grid, const gflops_work *work)
{
    for (int counter = 0; counter < GFLOPS_COUNTER_COUNT; counter++) {
        if (work->ops[counter] == 0)
            continue;
        gflops_operation operation = gflops_counters[counter].operation;
        gflops_precision precision = gflops_counters[counter].precision;
        grid->cells[operation][precision] = work->ops[counter];
        grid->shown[operation] = true;
        widen(&grid->name_width, gflops_operations[operation].name);
        widen(&grid->widths[precision], gflops_precisions[precision].title);
        widen(&grid->widths[precision], gflops_number_whole(work->ops[counter]).text);
    }
}

static void print_dashes(FILE *file, const char *joint, int width)
{
    fputs(joint, file);
    for (int i = 0; i < width + 2; i++)
        fputs("─", file);
}

static void print_rule(FILE *file, const counter_grid *grid, const char *left, const char *joint,
                       const char *right)
{
    print_dashes(file, left, grid->name_width);
    for (int precision = 0; precision < GFLOPS_PRECISION_COUNT; precision++)
        if (grid->widths[precision] > 0)
            print_dashes(file, joint, grid->widths[precision]);
    fprintf(file, "%s\n", right);
}

/* The titles, where counts is NULL. */
static void print_row(FILE *file, const counter_grid *grid, const char *name,
                      const uint64_t *counts)
{
    fprintf(file, "│ %*s │", grid->name_width, name);
    for (int precision = 0; precision < GFLOPS_PRECISION_COUNT; precision++) {
        if (grid->widths[precision] == 0)
            continue;
        gflops_number count = gflops_number_whole(counts ? counts[precision] : 0);
        fprintf(file, " %*s │", grid->widths[precision],
                counts ? count.text : gflops_precisions[precision].title);
    }
    putc('\n', file);
}

static void print_grid(FILE *file, const counter_grid *grid)
{
    print_rule(file, grid, "┌", "┬", "┐");
    print_row(file, grid, "", NULL);
    print_rule(file, grid, "├", "┼", "┤");
    for (int operation = 0; operation < GFLOPS_OPERATION_COUNT; operation++)
        if (grid->shown[operation])
            print_row(file, grid, gflops_operations[operation].name, grid->cells[operation]);
    print_rule(file, grid, "└", "┴", "┘");
}

static void print_widths(FILE *file, const gflops_counts *counts, gflops_wide flop)
{
    const uint64_t by_width[] = {
#define X(name, ...) counts->flop_##name,
        GFLOPS_WIDTHS(X, )
#undef X
    };
    bool any = false;
    for (int width = 0; width < GFLOPS_WIDTH_COUNT; width++) {
        if (by_width[width] == 0)
            continue;
        fprintf(file, "%s%s %s",
                any ? ", " : "Flop by width: ", gflops_number_whole(by_width[width]).text,
                gflops_widths[width].title);
        any = true;
    }
    if (any)
        putc('\n', file);
    if (counts->idle_flop > 0)
        fprintf(file, "Issued: %s flop, of which masks turned off %s\n",
                gflops_number_whole(flop + counts->idle_flop).text,
                gflops_number_whole(counts->idle_flop).text);
}

int gflops_counts_print(FILE *file, const gflops_counts *counts)
{
    if (!file || !counts)
        return -EINVAL;
    GFLOPS_GUEST_SCOPE();

    gflops_work work = work_of(counts);
    uint64_t integer_ops = gflops_integer_ops(counts);
    counter_grid grid = {0};
    fill_grid(&grid, &work);
    bool empty = grid.name_width == 0;
    bool unknown = empty && (counts->incomplete & GFLOPS_INCOMPLETE_BLIND);

    errno = 0;
    flockfile(file);
    int written = fprintf(file, "Flop Counter: %s flop\n",
                          unknown ? GFLOPS_UNKNOWN_TEXT : gflops_number_whole(flop_of(&work)).text);
    if (!empty)
        print_grid(file, &grid);
    else if (!unknown)
        fputs("No floating-point operation was counted.\n", file);
    print_widths(file, counts, flop_of(&work));
    if (integer_ops > 0)
        fprintf(file, "Integer operations: %s\n", gflops_number_whole(integer_ops).text);
    if (work.bytes > 0)
        fprintf(file, "%s: %s\n",
                counts->source == GFLOPS_SOURCE_TRACE ? "Bytes loaded and stored"
                                                      : "Declared bytes",
                gflops_number_whole(work.bytes).text);
    gflops_reasons_print(file, "", counts->incomplete);
    bool failed = written < 0 || ferror(file);
    funlockfile(file);

    if (failed)
        return errno ? -errno : -EIO;
    return 0;
}
