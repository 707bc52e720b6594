/* Totals and regions have metrics of their own, so that a sum over one metric counts nothing twice;
 * the exceptions have "inclusive" in their names. An unknown figure has no series. The labels avoid
 * "job" and "instance", which a scrape keeps for itself, and samples have no timestamps, which
 * node_exporter refuses. */
#include "lib/text/prometheus.h"

#include "lib/base/array.h"
#include "lib/base/text.h"
#include "lib/derive/notes.h"
#include "lib/model/counts/incomplete.h"
#include "lib/model/snapshot.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#define MAX_LABEL_BYTES 200

/* Each figure of a total is followed by the same of a region. */
typedef enum metric {
    FLOP,
    REGION_FLOP,
    INTEGER_OPS,
    REGION_INTEGER_OPS,
    SECONDS,
    REGION_SECONDS,
    PEAK,
    REGION_PEAK,
    THREADS,
    REGION_THREADS,
    SELF_FLOP,
    CAVEAT,
    OMITTED_REGIONS,
    JOB_RANKS,
    UPDATED,
    ALIVE_UNTIL,
    METRIC_COUNT
} metric;

/* node_exporter drops a metric whose help differs between files, so these texts stay as they are
 * from release to release. */
static const struct {
    const char *name, *help;
} metrics[METRIC_COUNT] = {
    [FLOP] = {"flop_total", "Floating-point operations of a process and its children."},
    [REGION_FLOP] = {"region_inclusive_flop_total", "Flop of a region and the regions inside it."},
    [INTEGER_OPS] = {"integer_ops_total",
                     "Integer operations of a process and its children, 2 for each product."},
    [REGION_INTEGER_OPS] = {"region_inclusive_integer_ops_total",
                            "Integer operations of a region and the regions inside it."},
    [SECONDS] = {"seconds_total", "Wall time of a process."},
    [REGION_SECONDS] = {"region_inclusive_seconds_total",
                        "Wall time during which any thread was in a region."},
    [PEAK] = {"peak_ops_per_second", "Peak of the cores that a process computes on."},
    [REGION_PEAK] = {"region_peak_ops_per_second", "Peak of the cores that a region computes on."},
    [THREADS] = {"peak_threads", "Threads that the peak of a process is for."},
    [REGION_THREADS] = {"region_peak_threads", "Threads that the peak of a region is for."},
    [SELF_FLOP] = {"region_self_flop_total", "Flop of a region, less the regions inside it."},
    [CAVEAT] = {"caveat",
                "1 for each reason why figures are incomplete (*), rough (~) or wrong (!)."},
    [OMITTED_REGIONS] = {"omitted_regions", "Regions of a process that have no series."},
    [JOB_RANKS] = {"job_ranks", "Ranks that the job was started with."},
    [UPDATED] = {"updated_timestamp_seconds", "When the figures of a process were taken."},
    [ALIVE_UNTIL] = {"alive_until_timestamp_seconds",
                     "When a process ended, or is taken for dead unless it writes again."},
};

typedef struct gflops_series {
    metric metric;
    char *labels;
    double value, base; /* the base is a counter's value at the last reset */
    bool shown;
} gflops_series;

static bool is_counter(metric of)
{
    return strstr(metrics[of].name, "_total") != NULL;
}

gflops_process_label gflops_process_label_of(int64_t pid, int64_t started)
{
    gflops_process_label label;
    snprintf(label.text, sizeof label.text, "%" PRId64 "-%08" PRIx32, pid, (uint32_t)started);
    return label;
}

/* What stands between the quotes. */
typedef struct label_value {
    char text[2 * MAX_LABEL_BYTES + sizeof "… #0123456789abcdef"];
} label_value;

/* Of a long text it keeps the end, where paths and generated names differ. */
static label_value escape(gflops_exposition *exposition, const char *text)
{
    label_value value = {""};
    char *printable = gflops_text_printable(text ?: ""), *out = value.text;
    exposition->out_of_memory |= !printable;
    const char *at = printable ?: "";
    if (strlen(at) > MAX_LABEL_BYTES) {
        at += strlen(at) - MAX_LABEL_BYTES;
        while ((*at & 0xc0) == 0x80)
            at++;
        out = stpcpy(out, "…");
    }
    for (; *at; *out++ = *at++)
        if (*at == '\\' || *at == '"')
            *out++ = '\\';
    free(printable);
    return value;
}

/* Takes over the labels. NULL when out of memory. */
static gflops_series *find_series(gflops_exposition *exposition, metric of, char *labels)
{
    gflops_key key = gflops_key_of(of, 0, labels, NULL);
    size_t place = gflops_lookup_find(&exposition->places, key);
    gflops_series *added =
        place == GFLOPS_NOT_FOUND ? GFLOPS_APPEND(exposition->series, exposition->count) : NULL;
    if (added) {
        *added = (gflops_series){of, .labels = labels};
        place = gflops_lookup_add(&exposition->places, key, exposition->count - 1);
    } else {
        free(labels);
    }
    return place == GFLOPS_NOT_FOUND ? NULL : &exposition->series[place];
}

__attribute__((format(printf, 4, 5))) static void set(gflops_exposition *exposition, metric of,
                                                      double value, const char *format, ...)
{
    if (!isfinite(value))
        return;
    char *labels;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&labels, format, arguments);
    va_end(arguments);
    gflops_series *series = length < 0 ? NULL : find_series(exposition, of, labels);
    exposition->out_of_memory |= !series;
    if (series) {
        series->value = is_counter(of) ? fmax(series->value, series->base + value) : value;
        series->shown = true;
    }
}

static void add_caveat(gflops_exposition *exposition, const char *labels, const char *mark,
                       const char *reason)
{
    set(exposition, CAVEAT, 1, "%s,mark=\"%s\",reason=\"%s\"", labels, mark, reason);
}

static void add_caveats(gflops_exposition *exposition, const char *labels, const gflops_row *row)
{
    uint32_t incomplete = row->entry->incomplete;
    for (const gflops_reason *reason; (reason = gflops_reason_next(&incomplete));)
        add_caveat(exposition, labels, GFLOPS_INCOMPLETE_MARK, reason->key);
    unsigned caveats = row->caveats & ~row->unmarked;
    for (const gflops_caveat *caveat; (caveat = gflops_caveat_next(&caveats));)
        if (caveat->figures & (GFLOPS_FIGURE_FLOP | GFLOPS_FIGURE_PERCENT))
            add_caveat(exposition, labels, caveat->mark, caveat->key);
    if (exposition->was_reset)
        add_caveat(exposition, labels, GFLOPS_INCOMPLETE_MARK, "reset");
}

static void add_row(gflops_exposition *exposition, const char *labels, const gflops_view *view,
                    const gflops_row *row)
{
    bool is_region = row != &view->total;
    double flop[GFLOPS_UNIT_COUNT] = {0};
    gflops_entry_split_flop(row->entry, flop);
    for (gflops_unit unit = 0; row->metrics.counted && unit < GFLOPS_UNIT_COUNT; unit++) {
        /* A rate misses all that a series counted before it appeared, so these start at 0. */
        bool is_usual = unit == GFLOPS_PRECISION_f64 || unit == GFLOPS_PRECISION_f32;
        bool is_integer = gflops_unit_is_integer(unit);
        if ((flop[unit] == 0 && !is_usual) || (is_integer && !row->metrics.has_integer_work))
            continue;
        const char *name = gflops_unit_name(unit);
        metric count = is_integer ? INTEGER_OPS : FLOP;
        set(exposition, count + is_region, flop[unit], "%s,precision=\"%s\"", labels, name);
        gflops_roof roof;
        if (!row->metrics.with_peak ||
            !gflops_entry_roof(row->entry, &view->profile->machine, unit, &roof))
            continue;
        gflops_peak_set_clock(&roof.peak, row->metrics.clock_ghz);
        set(exposition, PEAK + is_region, round(roof.peak.gflops * 1e9), "%s,precision=\"%s\"",
            labels, name);
    }
    if (row->metrics.with_peak)
        set(exposition, THREADS + is_region, row->metrics.peak_threads, "%s", labels);
    set(exposition, SECONDS + is_region, row->entry->seconds, "%s", labels);
    if (is_region && row->self_known && view->profile->folded_regions == 0)
        set(exposition, SELF_FLOP, (double)row->self_flop, "%s", labels);
    add_caveats(exposition, labels, row);
}

/* The names from the outermost region down, joined by '/'. From malloc, or NULL. */
static char *path_of(const gflops_view *view, const gflops_row *row)
{
    char *path = strdup(row->entry->name);
    while (path && strlen(path) <= MAX_LABEL_BYTES && (row = gflops_view_parent(view, row))) {
        char *inner = path;
        if (asprintf(&path, "%s/%s", row->entry->name, inner) < 0)
            path = NULL;
        free(inner);
    }
    return path;
}

/* Paths read alike if they are cut, or a name has a '/'; all but the first then get their hash.
 * NULL for a region beyond the limit. */
static const char *region_label(gflops_exposition *exposition, const gflops_view *view,
                                const gflops_row *row)
{
    gflops_key key = gflops_key_of(0, 0, row->entry->name, NULL);
    for (const gflops_row *step = row; (step = gflops_view_parent(view, step));)
        key = gflops_key_of(key.low, key.high, step->entry->name, NULL);
    char *label = gflops_lookup_item(&exposition->regions, key);
    if (label ||
        (exposition->most_regions && exposition->regions.count == exposition->most_regions))
        return label;

    char *path = path_of(view, row);
    label_value value = escape(exposition, path);
    size_t number = exposition->labels.count, length = strlen(value.text);
    gflops_key of_text = gflops_key_of_bytes(value.text, length);
    /* To Prometheus an empty label is none, and so would stand for the total. */
    if (gflops_lookup_add(&exposition->labels, of_text, number) != number || length == 0)
        snprintf(value.text + length, sizeof value.text - length, " #%016" PRIx64, key.low);
    label = path ? strdup(value.text) : NULL;
    free(path);
    if (label && gflops_lookup_put(&exposition->regions, key, label))
        return label;
    free(label);
    exposition->out_of_memory = true;
    return NULL;
}

void gflops_exposition_add(gflops_exposition *exposition, const gflops_common_labels *common,
                           const gflops_view *view, gflops_stamp stamp)
{
    char *own, *labels;
    if (asprintf(&own, "job_id=\"%s\",rank=\"%u\",host=\"%s\",program=\"%s\",process=\"%s\"",
                 escape(exposition, common->job).text, common->rank,
                 escape(exposition, common->host).text,
                 escape(exposition, basename(common->program ?: "")).text, common->process) < 0) {
        exposition->out_of_memory = true;
        return;
    }
    const gflops_profile *profile = view->profile;
    if (!exposition->without_totals)
        add_row(exposition, own, view, &view->total);
    size_t omitted = profile->region_count + profile->folded_regions;
    for (size_t i = 0; i < view->region_count; i++) {
        const char *label = region_label(exposition, view, view->regions[i]);
        if (!label || asprintf(&labels, "%s,region=\"%s\"", own, label) < 0)
            continue;
        add_row(exposition, labels, view, view->regions[i]);
        free(labels);
        omitted--;
    }
    if (profile->region_count > 0)
        set(exposition, OMITTED_REGIONS, (double)omitted, "%s", own);
    if (profile->role.size > 0)
        set(exposition, JOB_RANKS, profile->role.size, "%s", own);
    double taken = stamp.taken > 0 ? floor((double)stamp.taken / 1e6) / 1e3 : NAN;
    set(exposition, UPDATED, taken, "%s", own);
    set(exposition, ALIVE_UNTIL, stamp.interval > 0 ? gflops_stamp_deadline(stamp) : taken, "%s",
        own);
    free(own);
}

void gflops_exposition_renew(gflops_exposition *exposition, bool after_reset)
{
    exposition->was_reset |= after_reset;
    exposition->out_of_memory = false;
    for (size_t i = 0; i < exposition->count; i++) {
        exposition->series[i].shown = false;
        if (after_reset)
            exposition->series[i].base = exposition->series[i].value;
    }
}

int gflops_exposition_write(FILE *file, const void *context)
{
    const gflops_exposition *exposition = context;
    if (exposition->out_of_memory)
        return -ENOMEM;
    for (metric of = 0; of < METRIC_COUNT; of++) {
        const char *name = metrics[of].name;
        size_t written = 0;
        for (size_t i = 0; i < exposition->count; i++) {
            const gflops_series *series = &exposition->series[i];
            if (series->metric != of || !series->shown)
                continue;
            if (written++ == 0)
                fprintf(file, "# HELP gflops_%s %s\n# TYPE gflops_%s %s\n", name, metrics[of].help,
                        name, is_counter(of) ? "counter" : "gauge");
            if (series->value == floor(series->value))
                fprintf(file, "gflops_%s{%s} %.0f\n", name, series->labels, series->value);
            else
                fprintf(file, "gflops_%s{%s} %s\n", name, series->labels,
                        gflops_number_exact(series->value).text);
        }
    }
    return 0;
}

void gflops_exposition_free(gflops_exposition *exposition)
{
    for (size_t i = 0; i < exposition->count; i++)
        free(exposition->series[i].labels);
    free(exposition->series);
    for (size_t i = 0; i < exposition->regions.capacity; i++)
        free(exposition->regions.slots[i].item);
    gflops_lookup_free(&exposition->places);
    gflops_lookup_free(&exposition->regions);
    gflops_lookup_free(&exposition->labels);
    *exposition = (gflops_exposition){0};
}
