/* JSON as Google Benchmark 1.7 writes it, with our figures as counters.
 *
 * Its compare.py needs a time in every item of "benchmarks", and would take a failed case's 0 for a
 * gain of 100%. So the cases without a time have a list of their own. */
#include "lib/model/profile/benchmark.h"
#include "lib/runtime/suite/results.h"
#include "lib/store/json/writer.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#define NANOSECONDS 1e9

static void write_caches(gflops_json *json, const gflops_system_state *around)
{
    gflops_json_begin_array(json, "caches");
    for (size_t i = 0; i < around->cache_count; i++) {
        gflops_json_begin_object(json, NULL);
        gflops_json_string(json, "type", around->caches[i].type);
        gflops_json_whole(json, "level", around->caches[i].level);
        gflops_json_whole(json, "size", around->caches[i].bytes);
        gflops_json_whole(json, "num_sharing", around->caches[i].cpus);
        gflops_json_end_object(json);
    }
    gflops_json_end_array(json);
}

/* Its tools take a counter for a number, so one that is unknown is left out. */
static void write_known(gflops_json *json, const char *key, double value)
{
    if (isfinite(value))
        gflops_json_real(json, key, value);
}

static void write_context(gflops_json *json, const gflops_results *results)
{
    const gflops_system_state *around = &results->around;
    gflops_json_begin_object(json, "context");
    gflops_json_string(json, "date", around->date);
    gflops_json_string(json, "host_name", around->host);
    gflops_json_string(json, "executable", results->request->program);
    gflops_json_whole(json, "num_cpus", around->cpus);
    if (around->mhz > 0)
        gflops_json_whole(json, "mhz_per_cpu", (unsigned)round(around->mhz));
    gflops_json_bool(json, "cpu_scaling_enabled", *around->governor);
    write_caches(json, around);
    gflops_json_begin_array(json, "load_avg");
    for (size_t i = 0; i < sizeof around->load / sizeof *around->load; i++)
        write_known(json, NULL, around->load[i]);
    gflops_json_end_array(json);
    gflops_json_string(json, "library_build_type",
                       gflops_results_unoptimised(results) ? "debug" : "release");
    gflops_json_string(json, "generator", "gflops " GFLOPS_VERSION_TEXT);
    gflops_json_string(json, "cpu", results->machine.cpu);
    gflops_json_whole(json, "cases_not_run", results->run_list->case_count - results->count);
    gflops_json_end_object(json);
}

static void begin_item(gflops_json *json, const gflops_results *results,
                       const gflops_case_outcome *outcome, const char *aggregate)
{
    const gflops_entry *entry = &outcome->benchmark.entry;
    char name[sizeof(gflops_problem_string) + 16];
    snprintf(name, sizeof name, "%s%s%s", entry->name, aggregate ? "_" : "", aggregate ?: "");
    gflops_json_begin_object(json, NULL);
    gflops_json_string(json, "name", name);
    gflops_json_whole(json, "family_index", outcome->point->family - results->suite->families);
    gflops_json_whole(json, "per_family_instance_index", outcome->index_in_family);
    gflops_json_string(json, "run_name", entry->name);
    gflops_json_string(json, "run_type", aggregate ? "aggregate" : "iteration");
    gflops_json_whole(json, "repetitions", outcome->repetition_count);
    gflops_json_whole(json, "threads", entry->threads);
}

static void write_times(gflops_json *json, uint64_t iterations, double real, double cpu)
{
    gflops_json_whole(json, "iterations", iterations);
    gflops_json_real(json, "real_time", real);
    gflops_json_real(json, "cpu_time", cpu);
    gflops_json_string(json, "time_unit", "ns");
}

static void write_repetition(gflops_json *json, const gflops_results *results,
                             const gflops_case_outcome *outcome, size_t index)
{
    const gflops_repetition *repetition = &outcome->repetitions[index];
    const gflops_benchmark *benchmark = &outcome->benchmark;
    gflops_entry entry = benchmark->entry;
    entry.seconds = repetition->seconds;
    gflops_metrics metrics = gflops_metrics_derive(&entry, &results->machine);

    begin_item(json, results, outcome, NULL);
    gflops_json_whole(json, "repetition_index", index);
    write_times(json, repetition->runs, repetition->seconds * NANOSECONDS,
                repetition->cpu_seconds * NANOSECONDS);
    write_known(json, "bytes_per_second", metrics.gbytes_per_second * 1e9);
    if (metrics.counted)
        gflops_json_whole(json, "flop", metrics.flop);
    write_known(json, "gflops", metrics.gflops);
    if (metrics.integer_ops > 0) {
        gflops_json_whole(json, "integer_ops", metrics.integer_ops);
        write_known(json, "integer_gops", metrics.integer_gops);
    }
    write_known(json, "peak_percent", metrics.peak_percent);
    write_known(json, "allocs_per_iter", benchmark->allocs);
    write_known(json, "first_time", index == 0 ? benchmark->first_seconds * NANOSECONDS : NAN);

    char label[sizeof(gflops_doubt_list) + 16];
    snprintf(label, sizeof label, "%s%s%s", gflops_status_names[benchmark->status],
             outcome->doubts ? " " : "", gflops_doubt_list_of(outcome->doubts).text);
    gflops_json_string(json, "label", label);
    gflops_json_end_object(json);
}

enum {
    MEAN,
    MEDIAN,
    STDDEV,
    CV,
    AGGREGATE_COUNT
};

static void aggregate(double *values, size_t count, double figures[AGGREGATE_COUNT])
{
    double mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        mean += values[i] / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    figures[MEAN] = mean;
    figures[MEDIAN] = gflops_quantile(values, count, 0.5);
    figures[STDDEV] = sqrt(squares / (double)(count - 1));
    figures[CV] = mean > 0 ? figures[STDDEV] / mean : 0;
}

static void write_aggregates(gflops_json *json, const gflops_results *results,
                             const gflops_case_outcome *outcome)
{
    static const char *const names[] = {"mean", "median", "stddev", "cv"};
    size_t count = outcome->repetition_count;
    double *values = calloc(2 * count, sizeof *values);
    if (!values) {
        json->status = -ENOMEM;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        values[i] = outcome->repetitions[i].seconds * NANOSECONDS;
        values[count + i] = outcome->repetitions[i].cpu_seconds * NANOSECONDS;
    }
    double real[AGGREGATE_COUNT], cpu[AGGREGATE_COUNT];
    aggregate(values, count, real);
    aggregate(values + count, count, cpu);
    free(values);

    for (int i = 0; i < AGGREGATE_COUNT; i++) {
        begin_item(json, results, outcome, names[i]);
        gflops_json_string(json, "aggregate_name", names[i]);
        gflops_json_string(json, "aggregate_unit", i == CV ? "percentage" : "time");
        write_times(json, count, real[i], cpu[i]);
        gflops_json_end_object(json);
    }
}

static void write_untimed(gflops_json *json, const gflops_benchmark *benchmark)
{
    gflops_json_begin_object(json, NULL);
    gflops_json_string(json, "name", benchmark->entry.name);
    gflops_json_string(json, "status", gflops_status_names[benchmark->status]);
    gflops_json_string(json, "message", benchmark->message);
    gflops_json_end_object(json);
}

static int write_results(FILE *file, const void *context)
{
    const gflops_results *results = context;
    const gflops_case_outcome *end = results->outcomes + results->count;
    gflops_json json = {.file = file};
    gflops_json_begin_object(&json, NULL);
    write_context(&json, results);

    gflops_json_begin_array(&json, "benchmarks");
    for (const gflops_case_outcome *outcome = results->outcomes; outcome < end; outcome++) {
        for (size_t i = 0; i < outcome->repetition_count; i++)
            write_repetition(&json, results, outcome, i);
        if (outcome->repetition_count > 1)
            write_aggregates(&json, results, outcome);
    }
    gflops_json_end_array(&json);

    gflops_json_begin_array(&json, "untimed");
    for (const gflops_case_outcome *outcome = results->outcomes; outcome < end; outcome++)
        if (outcome->repetition_count == 0)
            write_untimed(&json, &outcome->benchmark);
    gflops_json_end_array(&json);
    gflops_json_end_object(&json);
    return json.status;
}

const gflops_printer gflops_json_printer = {.name = "json", .end = write_results};
