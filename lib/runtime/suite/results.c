#include "lib/runtime/suite/results.h"

#include "lib/measure/this_machine.h"
#include "lib/model/counts/incomplete.h"
#include "lib/model/format/number.h"
#include "lib/model/profile/benchmark.h"
#include "lib/runtime/output/results.h"
#include "lib/runtime/process/thread_lifecycle.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

#define NAMED_CASES 5

const gflops_printer *const gflops_printers[] = {
    &gflops_table_printer,
    &gflops_perf_printer,
    &gflops_json_printer,
    NULL,
};

static gflops_page page_for_people(const gflops_results *results)
{
    FILE *file = results->request->printer->for_people ? stdout : stderr;
    return gflops_page_text(file, fileno(file));
}

static void keep_warning(const char *text)
{
    if (!gflops_enter())
        return;
    gflops_results_warn_told(text);
    gflops_leave();
}

__attribute__((format(printf, 2, 3))) static void warn(gflops_page *page, const char *format, ...)
{
    char text[256];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    gflops_page_item(page, GFLOPS_TONE_WARNING, "Warning: ", "%s", text);
    keep_warning(text);
}

bool gflops_results_unoptimised(const gflops_results *results)
{
    for (size_t i = 0; i < results->run_list->point_count; i++) {
        const gflops_sweep_point *point = results->run_list->points[i];
        for (size_t variant = 0; variant < point->family->variant_count; variant++)
            if (gflops_point_has(point, variant) && point->family->variants[variant].unoptimised)
                return true;
    }
    return false;
}

static void print_caches(const gflops_system_state *around, gflops_page *page)
{
    char text[GFLOPS_MAX_CACHES * 64] = "unknown", *end = text;
    for (size_t i = 0; i < around->cache_count; i++) {
        const gflops_seen_cache *cache = &around->caches[i];
        bool mebibytes = cache->bytes % (1 << 20) == 0;
        const char *kind = *cache->type == 'D' ? "d" : *cache->type == 'I' ? "i" : "";
        end += sprintf(end, "%sL%u%s %" PRIu64 " %s", i ? ", " : "", cache->level, kind,
                       cache->bytes >> (mebibytes ? 20 : 10), mebibytes ? "MiB" : "KiB");
    }
    gflops_page_item(page, GFLOPS_TONE_FAINT, "Caches  ", "%s", text);
}

static void print_header(const gflops_results *results, gflops_page *page)
{
    const gflops_system_state *around = &results->around;
    const gflops_machine *machine = &results->machine;
    size_t cases = results->run_list->case_count;
    gflops_page_heading(page, "%s: %zu case%s", results->request->program, cases,
                        cases == 1 ? "" : "s");
    gflops_page_item(page, GFLOPS_TONE_FAINT, "Date    ", "%s", around->date);
    gflops_page_item(page, GFLOPS_TONE_FAINT, "CPU     ", "%s, %s, %u core%s",
                     *machine->cpu ? machine->cpu : "unknown", machine->arch, machine->cores,
                     machine->cores == 1 ? "" : "s");
    print_caches(around, page);
    gflops_page_item(page, GFLOPS_TONE_FAINT, "Load    ", "%s, %s, %s",
                     gflops_number_rate(around->load[0], "").text,
                     gflops_number_rate(around->load[1], "").text,
                     gflops_number_rate(around->load[2], "").text);
}

static void warn_of_surroundings(const gflops_results *results, gflops_page *page)
{
    const gflops_system_state *around = &results->around;
    if (gflops_results_unoptimised(results))
        warn(page, "the suite was built without optimisation; compile it with -O2 or more");
    if (gflops_system_state_busy(around))
        warn(page, "the machine is busy, with a load of %.2f on %u CPUs", around->load[0],
             around->cpus);
    if (*around->governor)
        warn(page, "frequency scaling is on: the governor is '%s', not 'performance'",
             around->governor);
    if (around->boost)
        warn(page, "frequency boost is on, so the speed follows heat and the other cores' load");
}

int gflops_results_begin(gflops_results *results)
{
    results->outcomes = calloc(results->run_list->case_count, sizeof *results->outcomes);
    results->family_counts = calloc(results->suite->family_count, sizeof *results->family_counts);
    if (!results->outcomes || !results->family_counts)
        return -ENOMEM;
    gflops_machine_describe(&results->machine);
    gflops_system_state_read(&results->around, "");

    gflops_page page = page_for_people(results);
    print_header(results, &page);
    if (!results->request->check_only)
        warn_of_surroundings(results, &page);
    if (results->request->printer->begin)
        results->request->printer->begin(results);
    fflush(stdout);
    return page.status;
}

static int store(const gflops_benchmark *benchmark)
{
    if (!gflops_enter())
        return -ENOMEM;
    int status = gflops_results_add_benchmark(benchmark);
    gflops_leave();
    return status;
}

int gflops_results_add(gflops_results *results, size_t count)
{
    const gflops_printer *printer = results->request->printer;
    gflops_case_outcome *outcomes = &results->outcomes[results->count];
    results->count += count;
    gflops_outcomes_derive(outcomes, count, &results->machine);
    if (printer->point && count > 0)
        printer->point(results, outcomes, count);
    fflush(stdout);

    int status = 0;
    gflops_page page = page_for_people(results);
    for (size_t i = 0; i < count; i++) {
        gflops_benchmark *benchmark = &outcomes[i].benchmark;
        results->totals[benchmark->status]++;
        outcomes[i].index_in_family =
            results->family_counts[outcomes[i].point->family - results->suite->families]++;
        if (!printer->for_people && benchmark->message)
            gflops_page_item(&page, GFLOPS_TONE_PLAIN, "", "%s %s: %s", benchmark->entry.name,
                             gflops_status_names[benchmark->status], benchmark->message);
        status |= store(benchmark);
        free(benchmark->samples);
        benchmark->samples = NULL;
        benchmark->sample_count = 0;
    }
    return status ? -ENOMEM : 0;
}

/* The profile has no place for a case's doubts, so its warning names the first few cases. */
static void keep_doubt(const gflops_results *results, gflops_doubt doubt)
{
    char *text;
    size_t size, cases = 0;
    FILE *file = open_memstream(&text, &size);
    if (!file)
        return;
    for (size_t i = 0; i < results->count; i++)
        if (results->outcomes[i].doubts >> doubt & 1 && cases++ < NAMED_CASES)
            fprintf(file, "%s%s", cases > 1 ? ", " : "in ",
                    results->outcomes[i].benchmark.entry.name);
    if (cases > NAMED_CASES)
        fprintf(file, " and %zu more", cases - NAMED_CASES);
    fprintf(file, ", %s%s", gflops_doubts[doubt].words, gflops_doubts[doubt].more_words);
    if (fclose(file) == 0)
        keep_warning(text);
    free(text);
}

static void explain_doubts(const gflops_results *results, gflops_page *page)
{
    unsigned doubts = 0;
    uint32_t incomplete = 0;
    bool uncounted = false;
    for (const gflops_case_outcome *o = results->outcomes; o < results->outcomes + results->count;
         o++) {
        doubts |= o->doubts;
        incomplete |= o->benchmark.entry.incomplete;
        uncounted |=
            o->metrics.counted && !gflops_metrics_have_work(&o->metrics) && o->metrics.bytes == 0;
    }
    for (int doubt = 0; doubt < GFLOPS_DOUBT_COUNT; doubt++) {
        const gflops_doubt_row *row = &gflops_doubts[doubt];
        if (!(doubts >> doubt & 1))
            continue;
        char label[32];
        snprintf(label, sizeof label, "%-13s", row->key);
        if (doubt != GFLOPS_DOUBT_INCOMPLETE)
            gflops_page_item(page, GFLOPS_TONE_WARNING, label, "%s%s", row->words, row->more_words);
        else
            for (const gflops_reason *reason; (reason = gflops_reason_next(&incomplete));)
                gflops_page_item(page, GFLOPS_TONE_WARNING, label, "%s", reason->sentence);
        if (!row->derived)
            keep_doubt(results, doubt);
    }
    if (uncounted)
        gflops_page_item(page, GFLOPS_TONE_FAINT, "0 GFlops     ",
                         "no GF_ macro added to the flop; GF_TALLY declares what they cannot see");
}

int gflops_results_end(const gflops_results *results)
{
    const gflops_printer *printer = results->request->printer;
    int status = printer->end ? printer->end(stdout, results) : 0;
    gflops_page page = page_for_people(results);
    if (printer->for_people)
        putc('\n', page.file);
    explain_doubts(results, &page);

    size_t left = results->run_list->case_count - results->count;
    if (left > 0)
        warn(&page, "the suite was interrupted, with %zu of its %zu cases not run", left,
             results->run_list->case_count);
    const size_t *totals = results->totals;
    gflops_page_item(&page, totals[GFLOPS_STATUS_FAILED] ? GFLOPS_TONE_WARNING : GFLOPS_TONE_STRONG,
                     "", "%zu passed, %zu failed, %zu skipped, %zu unchecked",
                     totals[GFLOPS_STATUS_PASSED], totals[GFLOPS_STATUS_FAILED],
                     totals[GFLOPS_STATUS_SKIPPED], totals[GFLOPS_STATUS_UNCHECKED]);
    return status ?: page.status;
}

void gflops_results_free(gflops_results *results)
{
    for (size_t i = 0; i < results->count; i++)
        gflops_outcome_free(&results->outcomes[i]);
    free(results->outcomes);
    free(results->family_counts);
    gflops_machine_free(&results->machine);
}
