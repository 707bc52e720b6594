#include "tools/dashboard/rooflines.h"

#include "tools/formats/svg/roofline.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* Flags, by a number of threads, those that some row or some measurement has. The caller frees
 * them. NULL when out of memory. */
static bool *find_teams(const gflops_view *view)
{
    const gflops_machine *machine = &view->profile->machine;
    bool *teams = calloc(GFLOPS_MACHINE_MAX_THREADS + 1, sizeof *teams);
    if (!teams)
        return NULL;
    unsigned most = GFLOPS_MACHINE_MAX_THREADS;
    if (machine->cores > 0 && machine->cores < most)
        most = machine->cores;
    for (size_t i = 0; i < gflops_view_shown_count(view); i++)
        if (gflops_view_shown(view, i)->metrics.peak_threads <= most)
            teams[gflops_view_shown(view, i)->metrics.peak_threads] = true;
    for (size_t i = 0; i < machine->peak_count; i++)
        if (machine->peaks[i].threads <= most)
            teams[machine->peaks[i].threads] = true;
    for (size_t i = 0; i < machine->bandwidth_count; i++)
        if (machine->bandwidths[i].threads <= most)
            teams[machine->bandwidths[i].threads] = true;
    return teams;
}

/* A bit for each precision that has a roof or a row; for f64 if none has. */
static unsigned find_precisions(const gflops_roofline *roofline)
{
    const gflops_machine *machine = &roofline->view->profile->machine;
    unsigned precisions = 0;
    for (size_t i = 0; i < machine->peak_count; i++)
        precisions |= 1U << machine->peaks[i].precision;
    for (const gflops_dot *dot = roofline->dots; dot < roofline->dots + roofline->count; dot++)
        if (dot->work.count > 0)
            precisions |= 1U << gflops_unit_precision(dot->need.unit);
    return precisions ?: 1U << GFLOPS_PRECISION_f64;
}

static void write_pair(gflops_json *json, const char *key, double first, double second)
{
    gflops_json_begin_array(json, key);
    gflops_json_real(json, NULL, first);
    gflops_json_real(json, NULL, second);
    gflops_json_end_array(json);
}

/* Leaves its object open. */
static void begin_roof(gflops_json *json, const gflops_plot_point ends[2], bool estimated,
                       bool disturbed)
{
    gflops_json_begin_object(json, NULL);
    write_pair(json, "from", ends[0].x, ends[0].y);
    write_pair(json, "to", ends[1].x, ends[1].y);
    gflops_json_bool(json, "estimated", estimated);
    gflops_json_bool(json, "disturbed", disturbed);
}

static void write_roofline(gflops_json *json, const gflops_roofline *roofline)
{
    const gflops_roofs *roofs = &roofline->roofs;
    gflops_plot_point ends[2];
    gflops_json_begin_object(json, NULL);
    gflops_json_string(json, "precision", gflops_unit_name(roofs->need.unit));
    gflops_json_whole(json, "threads", roofs->need.threads);
    write_pair(json, "x", exp10(roofline->x.low), exp10(roofline->x.high));
    write_pair(json, "y", exp10(roofline->y.low), exp10(roofline->y.high));

    gflops_json_begin_array(json, "compute");
    for (size_t i = 0; i < roofs->compute_count; i++) {
        const gflops_roof *roof = &roofs->compute[i];
        gflops_roofline_compute_line(roofline, i, ends);
        begin_roof(json, ends, roof->estimated, roof->disturbed);
        gflops_json_string(json, "isa", roof->peak.isa);
        gflops_json_string(json, "kernel", roof->peak.kernel);
        gflops_json_real(json, "gflops", roof->peak.gflops);
        gflops_json_bool(json, "reference", i == roofs->peak);
        gflops_json_end_object(json);
    }
    gflops_json_end_array(json);

    gflops_json_begin_array(json, "memory");
    for (size_t i = 0; i < roofs->memory_count; i++) {
        const gflops_memory_roof *roof = &roofs->memory[i];
        gflops_roofline_memory_line(roofline, i, ends);
        begin_roof(json, ends, roof->estimated, roof->bandwidth.disturbed);
        gflops_json_string(json, "level", gflops_level_name(roof->bandwidth.level));
        gflops_json_real(json, "gbytes_per_second", roof->bandwidth.gbytes_per_second);
        gflops_json_end_object(json);
    }
    gflops_json_end_array(json);
    gflops_json_end_object(json);
}

void gflops_dashboard_write_rooflines(gflops_json *json, const gflops_view *view)
{
    gflops_roofline roofline;
    int status = gflops_roofline_build(&roofline, view, (gflops_box){.right = 1, .bottom = 1});
    bool *teams = status == 0 ? find_teams(view) : NULL;
    if (!teams)
        json->status = -ENOMEM;
    unsigned precisions = teams ? find_precisions(&roofline) : 0;
    gflops_json_begin_array(json, "rooflines");
    for (unsigned threads = 1; teams && threads <= GFLOPS_MACHINE_MAX_THREADS; threads++) {
        for (int precision = 0; teams[threads] && precision < GFLOPS_PRECISION_COUNT; precision++) {
            if (!(precisions & 1U << precision))
                continue;
            gflops_roofline_set_roofs(&roofline, (gflops_peak_need){precision, threads});
            write_roofline(json, &roofline);
        }
    }
    gflops_json_end_array(json);
    gflops_roofline_free(&roofline);
    free(teams);
}

void gflops_dashboard_write_dot(gflops_json *json, const gflops_view *view, size_t index)
{
    gflops_dot dot = gflops_dot_of(view, index);
    gflops_precision precision = gflops_unit_precision(dot.need.unit);
    gflops_json_string(json, "precision",
                       dot.work.count > 0 ? gflops_precisions[precision].name : NULL);
    gflops_json_whole(json, "threads", dot.need.threads);
    gflops_json_bool(json, "mixed", dot.is_mixed || dot.need.unit != (gflops_unit)precision);
    gflops_json_string(json, "absence", dot.absence);
    if (dot.level != GFLOPS_LEVEL_L1)
        write_pair(json, "tether", dot.traffic.flop_per_byte, dot.roof_gflops);
}
