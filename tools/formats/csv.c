/* The report as CSV: a row for the total and for each other thing that is shown. An unknown figure
 * is an empty field. Warnings have no place in a table, and go to stderr. */
#include "lib/base/message.h"
#include "lib/derive/explain/explain.h"
#include "lib/derive/imbalance.h"
#include "lib/derive/notes.h"
#include "lib/model/counts/incomplete.h"
#include "lib/model/format/number.h"
#include "lib/model/profile/benchmark.h"
#include "lib/model/profile/job.h"
#include "lib/text/summary.h"
#include "lib/text/table.h"
#include "tools/formats/sections/cost.h"
#include "tools/formats/sections/hardware.h"
#include "tools/formats/sections/report.h"
#include "tools/formats/sections/traffic.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Programs read these: add columns at the end, and never rename one. */
#define TITLES                                                                                 \
    "kind,name,path,depth,source,calls,threads,seconds,flop,self_flop,gflops,peak_gflops,"     \
    "peak_percent,bytes,allocs,alloc_bytes,incomplete,caveats,bytes_source,gbytes_per_second," \
    "flop_per_byte,status"
#define WHOLE_TITLES                                                              \
    ",module,offset,file,line,sample_count,thread_seconds,gflops_per_thread,pid," \
    "inclusive_flop,inclusive_flop_estimated,inclusive_seconds,inclusive_gflops"
#define JOB_TITLES                                                           \
    ",ranks,rank_flop_min,rank_flop_mean,rank_flop_max,rank_flop_imbalance," \
    "rank_seconds_min,rank_seconds_mean,rank_seconds_max,rank_seconds_imbalance"

/* The fields of a row under those. */
typedef struct csv_place {
    const char *module, *file;
    const uint64_t *offset;
    unsigned line;
    const gflops_cost *cost;
    bool per_thread; /* the row's time and rates are, so they have no place in the usual columns */
    int64_t pid;
    const gflops_view *with_stacks; /* for a function, where the profile has any */
} csv_place;

typedef struct csv_writer {
    FILE *file;
    const gflops_profile *explained; /* with --explain, whose columns are the very last; or NULL */
    bool used[GFLOPS_COUNTER_COUNT]; /* each such counter has a column, after the fixed ones */
    bool traced;                     /* some row is, so the tracer's columns come last */
    bool whole;                      /* and after them those of gflops run */
    bool job;                        /* and those of ranks */
    const gflops_machine *simulated; /* and then those of traffic, unless this is NULL */
    gflops_hardware_survey hardware;
    bool integers; /* whose columns are the very last */
    /* The current region's path, and where each of its ancestors' ends in it. */
    char *path;
    size_t capacity;
    size_t ends[GFLOPS_PROFILE_MAX_DEPTH + 1];
} csv_writer;

static void write_whole(FILE *file, bool known, gflops_wide value)
{
    putc(',', file);
    if (known)
        fputs(gflops_number_whole(value).text, file);
}

static void write_real(FILE *file, double value)
{
    putc(',', file);
    if (isfinite(value))
        fputs(gflops_number_exact(value).text, file);
}

static void write_doubts(FILE *file, const gflops_row *row)
{
    putc(',', file);
    uint32_t incomplete = row->entry->incomplete;
    for (const gflops_reason *reason; (reason = gflops_reason_next(&incomplete));)
        fprintf(file, "%s%s", reason->key, incomplete ? " " : "");
    putc(',', file);
    unsigned caveats = row->caveats;
    for (const gflops_caveat *caveat; (caveat = gflops_caveat_next(&caveats));)
        fprintf(file, "%s%s", caveat->key, caveats ? " " : "");
}

static void write_traced(FILE *file, const gflops_entry *entry)
{
    const gflops_tally *macros = &entry->sources[GFLOPS_SOURCE_MACROS];
    const gflops_tally *traced = &entry->sources[GFLOPS_SOURCE_TRACE];
    gflops_width_flop flop;
    bool split = gflops_tally_split_widths(traced, &flop);
    write_whole(file, macros->known, gflops_tally_flop(macros));
    write_whole(file, traced->known, gflops_tally_flop(traced));
    write_whole(file, split, flop.all_active + flop.all_idle);
    for (int width = 0; width < GFLOPS_WIDTH_COUNT; width++)
        write_whole(file, split, flop.active[width]);
}

static void write_traced_titles(FILE *file)
{
    fputs(",macros_flop,trace_flop,issued_flop", file);
    for (int width = 0; width < GFLOPS_WIDTH_COUNT; width++)
        fprintf(file, ",flop_%s", gflops_widths[width].name);
}

static int write_place(FILE *file, const gflops_row *row, const csv_place *place)
{
    const gflops_cost *cost = place->cost;
    putc(',', file);
    int status = gflops_csv_write_field(file, place->module ?: "");
    write_whole(file, place->offset, place->offset ? *place->offset : 0);
    putc(',', file);
    status |= gflops_csv_write_field(file, place->file ?: "");
    write_whole(file, place->line > 0, place->line);
    write_whole(file, cost, cost ? cost->samples : 0);
    write_real(file, cost && cost->samples > 0 ? cost->seconds : NAN);
    write_real(file, place->per_thread ? row->metrics.gflops : NAN);
    write_whole(file, place->pid > 0, (uint64_t)place->pid);

    const gflops_view *view = place->with_stacks;
    const gflops_inclusive *inclusive = view ? gflops_view_inclusive(view, row) : NULL;
    bool counted = view && view->total.entry->sources[GFLOPS_SOURCE_TRACE].known;
    write_whole(file, counted, counted ? inclusive->sum.flop : 0);
    write_whole(file, counted, counted && inclusive->estimated);
    write_real(file, view ? inclusive->sum.seconds : NAN);
    write_real(file, view ? gflops_view_inclusive_gflops(view, row) : NAN);
    return status;
}

static void write_limit(FILE *file, const gflops_profile *profile, const gflops_row *row)
{
    gflops_explanation explanation = gflops_explain(profile, row);
    fprintf(file, ",%s", gflops_explanation_limit(&explanation));
    for (int factor = 0; factor < GFLOPS_FACTOR_COUNT; factor++)
        write_real(file, gflops_explanation_has_factors(&explanation) ? explanation.factors[factor]
                                                                      : NAN);
}

static void write_limit_titles(FILE *file)
{
    fputs(",limit", file);
    for (int factor = 0; factor < GFLOPS_FACTOR_COUNT; factor++)
        fprintf(file, ",factor_%s", gflops_factors[factor].key);
}

static void write_ranks(FILE *file, const gflops_entry *entry)
{
    gflops_spread spread = gflops_spread_derive(entry);
    write_whole(file, spread.ranks > 0, spread.ranks);
    write_whole(file, !isnan(spread.mean_flop), spread.least_flop);
    write_real(file, spread.mean_flop);
    write_whole(file, !isnan(spread.mean_flop), spread.most_flop);
    write_real(file, spread.flop_imbalance);
    write_real(file, spread.least_seconds);
    write_real(file, spread.mean_seconds);
    write_real(file, spread.most_seconds);
    write_real(file, spread.time_imbalance);
}

static int write_row(const csv_writer *csv, const char *kind, const char *name, const char *path,
                     const gflops_row *row, csv_place place)
{
    FILE *file = csv->file;
    const gflops_metrics *metrics = &row->metrics;
    fprintf(file, "%s,", kind);
    int status = gflops_csv_write_field(file, name);
    putc(',', file);
    status |= gflops_csv_write_field(file, path);
    fprintf(file, ",%u,%s", row->depth,
            metrics->counted ? gflops_sources[metrics->source].key : "");
    write_whole(file, !place.cost || row->entry->calls > 0, row->entry->calls);
    write_whole(file, !place.per_thread, row->entry->threads);
    write_real(file, place.per_thread ? NAN : row->entry->seconds);
    write_whole(file, metrics->counted, metrics->flop);
    write_whole(file, row->self_known, row->self_flop);
    write_real(file, place.per_thread ? NAN : metrics->gflops);
    write_real(file, place.per_thread ? NAN : metrics->peak_gflops);
    write_real(file, metrics->peak_percent);
    write_whole(file, metrics->bytes > 0, metrics->bytes);
    write_real(file, row->benchmark ? row->benchmark->allocs : NAN);
    write_real(file, row->benchmark ? row->benchmark->alloc_bytes : NAN);
    write_doubts(file, row);
    fprintf(file, ",%s", metrics->bytes > 0 ? gflops_metrics_bytes_origin(metrics) : "");
    write_real(file, place.per_thread ? NAN : metrics->gbytes_per_second);
    write_real(file, metrics->flop_per_byte);
    fprintf(file, ",%s", row->benchmark ? gflops_status_names[row->benchmark->status] : "");

    gflops_work work;
    gflops_tally_get(&row->entry->sources[metrics->source], &work);
    for (int counter = 0; counter < GFLOPS_COUNTER_COUNT; counter++)
        if (csv->used[counter])
            write_whole(file, metrics->counted, work.ops[counter]);
    if (csv->traced)
        write_traced(file, row->entry);
    if (csv->whole)
        status |= write_place(file, row, &place);
    if (csv->job)
        write_ranks(file, row->entry);
    if (csv->explained)
        write_limit(file, csv->explained, row);
    if (csv->simulated)
        gflops_report_write_traffic_fields(file, csv->simulated, row);
    gflops_report_csv_hardware(file, &csv->hardware, row->entry);
    if (csv->integers) {
        write_whole(file, metrics->counted, metrics->integer_ops);
        write_real(file, place.per_thread ? NAN : metrics->integer_gops);
        write_real(file, place.per_thread ? NAN : metrics->peak_integer_gops);
    }
    fputs(GFLOPS_CSV_END_OF_ROW, file);
    return status ? -ENOMEM : 0;
}

/* Names are joined by '/'. One inside a name is written as in a URL, so paths stay different. */
static int extend_path(csv_writer *csv, const gflops_row *row)
{
    const char *name = row->entry->name;
    size_t start = csv->ends[row->depth - 1];
    size_t most = start + strlen("/") + strlen(name) * strlen("%2F") + 1;
    if (!csv->path || most > csv->capacity) {
        char *path = realloc(csv->path, 2 * most);
        if (!path)
            return -ENOMEM;
        csv->path = path;
        csv->capacity = 2 * most;
    }

    char *end = stpcpy(csv->path + start, row->depth > 1 ? "/" : "");
    for (; *name; name++) {
        if (*name == '/' || (*name == '%' && name[1] == '2'))
            end += sprintf(end, "%%%02X", *name);
        else
            *end++ = *name;
    }
    *end = '\0';
    csv->ends[row->depth] = end - csv->path;
    return 0;
}

static int write_titles(csv_writer *csv, const gflops_view *view)
{
    csv->integers = gflops_summary_shows_integers(view);
    for (size_t i = 0; i < gflops_view_shown_count(view); i++) {
        const gflops_row *row = gflops_view_shown(view, i);
        const gflops_tally *tally = &row->entry->sources[row->metrics.source];
        csv->traced |= row->metrics.source == GFLOPS_SOURCE_TRACE;
        for (unsigned item = 0; item < tally->length; item++)
            csv->used[tally->items[item].counter] =
                csv->integers || !gflops_counters[tally->items[item].counter].integer_ops;
    }

    fputs(TITLES, csv->file);
    for (int counter = 0; counter < GFLOPS_COUNTER_COUNT; counter++)
        if (csv->used[counter])
            fprintf(csv->file, ",%s", gflops_counters[counter].name);
    if (csv->traced)
        write_traced_titles(csv->file);
    if (csv->whole)
        fputs(WHOLE_TITLES, csv->file);
    csv->job = view->profile->total.ranks != NULL;
    if (csv->job)
        fputs(JOB_TITLES, csv->file);
    if (csv->explained)
        write_limit_titles(csv->file);
    csv->simulated = gflops_report_has_traffic(view) ? &view->profile->machine : NULL;
    if (csv->simulated)
        fputs(GFLOPS_TRAFFIC_TITLES, csv->file);
    csv->hardware = gflops_hardware_survey_of(view);
    int status = gflops_report_csv_hardware_titles(csv->file, &csv->hardware);
    if (csv->integers)
        fputs(",integer_ops,integer_gops,peak_integer_gops", csv->file);
    fputs(GFLOPS_CSV_END_OF_ROW, csv->file);
    return status;
}

static int write_function(const csv_writer *csv, const gflops_view *view, const gflops_row *row)
{
    const gflops_function *function = row->function;
    gflops_cost cost = gflops_function_cost(function);
    csv_place place = {
        function->module,  function->file,
        &function->offset, function->line,
        .cost = &cost,     .with_stacks = view->profile->whole.stack_count > 0 ? view : NULL};
    int status = write_row(csv, "function", row->entry->name, "", row, place);

    unsigned *depths = calloc(function->loop_count + 1, sizeof *depths);
    for (size_t i = 0; depths && status == 0 && i < function->loop_count; i++) {
        const gflops_function_loop *loop = &function->loops[i];
        gflops_entry entry;
        gflops_row part = gflops_view_cost_row(view, &loop->cost, row->entry->incomplete, &entry);
        part.depth = depths[i] = loop->parent == GFLOPS_NO_PARENT ? 1 : depths[loop->parent] + 1;
        part.self_known = false;
        place = (csv_place){function->module, loop->file,  &loop->start,
                            loop->first_line, &loop->cost, .per_thread = true};
        char *name = gflops_report_loop_name(loop);
        status = name ? write_row(csv, "loop", name, row->entry->name, &part, place) : -ENOMEM;
        free(name);
    }
    if (!depths)
        status = -ENOMEM;
    free(depths);
    return status;
}

static int write_run(const csv_writer *csv, const gflops_view *view)
{
    int status = 0;
    for (size_t i = 0; status == 0 && i < view->function_count && !ferror(csv->file); i++)
        status = write_function(csv, view, view->functions[i]);
    for (size_t i = 0; status == 0 && i < view->module_count; i++) {
        const gflops_module_sum *module = &view->modules[i];
        gflops_entry entry;
        gflops_row row = gflops_view_cost_row(view, &module->cost, module->incomplete, &entry);
        csv_place place = {module->first->module, .cost = &module->cost, .per_thread = true};
        status =
            write_row(csv, "module", gflops_function_module_name(module->first), "", &row, place);
    }
    const gflops_whole *whole = &view->profile->whole;
    for (size_t i = 0; status == 0 && i < whole->execution_count; i++) {
        const gflops_execution *execution = &whole->executions[i];
        status = write_row(csv, "process", execution->command ?: execution->entry.name, "",
                           &view->execution_rows[i],
                           (csv_place){execution->entry.name, .pid = execution->pid});
    }
    return status;
}

void gflops_report_warn(const gflops_view *view)
{
    for (size_t i = 0; i < view->note_count; i++)
        if (view->notes[i].warning)
            gflops_message_warn("%s", view->notes[i].text);
}

int gflops_report_csv(const gflops_report *report, FILE *file)
{
    const gflops_view *view = report->view;
    gflops_report_warn(view);

    csv_writer csv = {.file = file, .whole = gflops_whole_exists(&view->profile->whole)};
    csv.explained = report->explain ? view->profile : NULL;
    int status = write_titles(&csv, view)
                     ?: write_row(&csv, "total", "total", "", &view->total, (csv_place){0});
    for (size_t i = 0; status == 0 && i < view->region_count && !ferror(file); i++) {
        const gflops_row *row = view->regions[i];
        status = extend_path(&csv, row);
        if (status == 0)
            status = write_row(&csv, "region", row->entry->name, csv.path, row, (csv_place){0});
    }
    for (size_t i = 0; status == 0 && i < view->benchmark_count; i++) {
        const gflops_row *row = view->benchmarks[i];
        status = write_row(&csv, "benchmark", row->entry->name, "", row, (csv_place){0});
    }
    free(csv.path);
    return status ?: write_run(&csv, view);
}
