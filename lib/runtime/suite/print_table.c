/* The table for people. Rows appear as they are measured, so the columns have fixed widths. */
#include "lib/base/text.h"
#include "lib/model/format/number.h"
#include "lib/model/profile/benchmark.h"
#include "lib/runtime/suite/results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NAME_TITLE "Problem"
/* "  passed unstable" */
#define STATUS_WIDTH 17
#define MAX_DROP_RANK 10

/* X(name, title, width, rank): on a narrow terminal, those of the highest rank go first. */
#define COLUMNS(X)              \
    X(GFLOPS, "GFlops", 7, 0)   \
    X(PERCENT, "% peak", 7, 1)  \
    X(GBYTES, "GB/s", 7, 4)     \
    X(SPEEDUP, "Speedup", 8, 2) \
    X(MINIMUM, "Min", 8, 0)     \
    X(MEDIAN, "Median", 8, 5)   \
    X(MAXIMUM, "Max", 8, 10)    \
    X(SPREAD, "Spread", 7, 3)   \
    X(CPU, "CPU", 8, 8)         \
    X(FIRST, "First", 8, 7)     \
    X(RUNS, "Runs", 11, 9)      \
    X(ALLOCS, "Allocs", 6, 6)

enum {
#define X(name, ...) COLUMN_##name,
    COLUMNS(X)
#undef X
    COLUMN_COUNT
};

static const struct column {
    const char *title;
    unsigned width, drop_rank;
} columns[] = {
#define X(name, ...) {__VA_ARGS__},
    COLUMNS(X)
#undef X
};

typedef struct layout {
    gflops_page page;
    int name_width;
    bool shown[COLUMN_COUNT];
} layout;

static bool has_rivals(const gflops_run_list *run_list)
{
    return run_list->case_count > run_list->point_count;
}

/* A problem string is never cut, since it is there to be pasted. */
static layout lay_out(const gflops_results *results)
{
    layout l = {.page = gflops_page_text(stdout, STDOUT_FILENO)};
    l.name_width = (int)fmax((double)results->run_list->longest_name, strlen(NAME_TITLE));
    unsigned width = (unsigned)l.name_width + STATUS_WIDTH;
    for (unsigned rank = 0; rank <= MAX_DROP_RANK && !results->request->check_only; rank++) {
        for (int i = 0; i < COLUMN_COUNT; i++) {
            if (columns[i].drop_rank != rank ||
                (i == COLUMN_SPEEDUP && !has_rivals(results->run_list)))
                continue;
            width += 1 + columns[i].width;
            l.shown[i] = rank <= 1 || l.page.width == 0 || width <= l.page.width;
        }
    }
    return l;
}

static void print_cell(layout *l, int column, gflops_tone tone, const char *text)
{
    if (!l->shown[column])
        return;
    int padding = (int)columns[column].width - (int)gflops_text_width(text);
    printf(" %*s", padding > 0 ? padding : 0, "");
    gflops_page_write(&l->page, tone, text);
}

static void print_name(layout *l, gflops_tone tone, const char *name)
{
    gflops_page_write(&l->page, tone, name);
    printf("%*s", l->name_width - (int)strlen(name), "");
}

static void print_titles(const gflops_results *results)
{
    layout l = lay_out(results);
    putchar('\n');
    print_name(&l, GFLOPS_TONE_STRONG, NAME_TITLE);
    for (int i = 0; i < COLUMN_COUNT; i++)
        print_cell(&l, i, GFLOPS_TONE_STRONG, columns[i].title);
    gflops_page_write(&l.page, GFLOPS_TONE_STRONG, "  Check");
    putchar('\n');
}

static void print_figures(layout *l, const gflops_case_outcome *outcome)
{
    const gflops_benchmark *benchmark = &outcome->benchmark;
    const gflops_metrics *metrics = &outcome->metrics;
    gflops_number cells[COLUMN_COUNT] = {
        [COLUMN_GFLOPS] = gflops_number_rate(metrics->gflops, ""),
        [COLUMN_PERCENT] = gflops_number_rate(metrics->peak_percent, "%"),
        [COLUMN_GBYTES] = gflops_number_rate(metrics->gbytes_per_second, ""),
        [COLUMN_SPEEDUP] = gflops_number_rate(outcome->speedup, "x"),
        [COLUMN_MINIMUM] = gflops_number_seconds(benchmark->entry.seconds),
        [COLUMN_MEDIAN] = gflops_number_seconds(outcome->median),
        [COLUMN_MAXIMUM] = gflops_number_seconds(outcome->maximum),
        [COLUMN_SPREAD] = gflops_number_rate(100 * outcome->spread, "%"),
        [COLUMN_CPU] = gflops_number_seconds(benchmark->cpu_seconds),
        [COLUMN_FIRST] = gflops_number_seconds(benchmark->first_seconds),
        [COLUMN_RUNS] = gflops_number_grouped(benchmark->entry.calls),
        [COLUMN_ALLOCS] = gflops_number_average(benchmark->allocs),
    };
    if (metrics->bytes == 0)
        *cells[COLUMN_GBYTES].text = '\0';
    for (int i = 0; i < COLUMN_COUNT; i++)
        print_cell(l, i, GFLOPS_TONE_PLAIN, cells[i].text);
}

static void print_row(layout *l, const gflops_case_outcome *outcome)
{
    const gflops_benchmark *benchmark = &outcome->benchmark;
    bool failed = benchmark->status == GFLOPS_STATUS_FAILED;
    print_name(l, GFLOPS_TONE_PLAIN, benchmark->entry.name);
    if (gflops_benchmark_is_timed(benchmark))
        print_figures(l, outcome);
    fputs("  ", stdout);
    gflops_page_write(&l->page, failed ? GFLOPS_TONE_WARNING : GFLOPS_TONE_PLAIN,
                      failed ? "FAILED" : gflops_status_names[benchmark->status]);
    if (outcome->doubts) {
        putchar(' ');
        gflops_page_write(&l->page, GFLOPS_TONE_WARNING,
                          gflops_doubt_list_of(outcome->doubts).text);
    }
    if (outcome->metrics.has_integer_work)
        printf(" (%s Gops)", gflops_number_rate(outcome->metrics.integer_gops, "").text);
    char *message = benchmark->message ? gflops_text_printable(benchmark->message) : NULL;
    if (message)
        printf(": %s", message);
    free(message);
    putchar('\n');
}

static void print_point(const gflops_results *results, const gflops_case_outcome *outcomes,
                        size_t count)
{
    layout l = lay_out(results);
    bool follows = outcomes > results->outcomes;
    if (follows && !results->request->check_only &&
        (count > 1 || outcomes[-1].point->family != outcomes->point->family))
        putchar('\n');
    for (size_t i = 0; i < count; i++)
        print_row(&l, &outcomes[i]);
}

const gflops_printer gflops_table_printer = {
    .name = "table", .for_people = true, .begin = print_titles, .point = print_point};
