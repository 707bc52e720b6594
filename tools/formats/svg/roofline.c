#include "tools/formats/svg/roofline.h"

#include "lib/derive/notes.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#define MAX_RADIUS 13
#define MIN_RADIUS 3
/* What an axis has beyond its contents at each end, as a share of their span; and the least span,
 * in powers of ten. */
#define PADDING 0.09
#define MIN_SPAN 1.7
/* A function with so many times less flop than the total would stretch the axes, and say nothing.
 */
#define MOST_FLOP_RATIO 10000
/* A few operations in another precision do not move a row off its roofs. */
#define OWN_SHARE 0.99

static const char *absence_of(const gflops_view *view, const gflops_row *row)
{
    const gflops_metrics *metrics = &row->metrics;
    if (!metrics->counted)
        return "not counted";
    gflops_main_work work = gflops_metrics_main_work(metrics);
    if (work.count == 0)
        return "no flop";
    if (row->function && view->function_count > 1 &&
        work.count * MOST_FLOP_RATIO < gflops_metrics_main_work(&view->total.metrics).count)
        return "little flop";
    if (work.rate > 0)
        return metrics->bytes == 0 ? "no bytes" : NULL;
    return row->function ? "few samples" : "no time";
}

static gflops_dot_kind kind_of(const gflops_dot *dot, gflops_peak_need need)
{
    if (dot->is_mixed || dot->need.unit != need.unit || dot->need.threads != need.threads)
        return GFLOPS_DOT_FOREIGN;
    return dot->encloses ? GFLOPS_DOT_ENCLOSING : GFLOPS_DOT_INNERMOST;
}

gflops_dot gflops_dot_of(const gflops_view *view, size_t index)
{
    const gflops_row *row = gflops_view_shown(view, index);
    gflops_peak_need need = gflops_roofs_need_of(row->entry, &row->metrics);
    double flop[GFLOPS_UNIT_COUNT] = {0};
    gflops_entry_split_flop(row->entry, flop);
    gflops_traffic traffic =
        gflops_traffic_derive(row->entry, &row->metrics, &view->profile->machine);
    gflops_level level = traffic.binding < GFLOPS_LEVEL_COUNT ? traffic.binding : GFLOPS_LEVEL_L1;
    gflops_main_work work = gflops_metrics_main_work(&row->metrics);
    gflops_level_traffic *binding = &traffic.levels[level];
    binding->flop_per_byte = binding->bytes > 0 ? work.count / binding->bytes : NAN;
    return (gflops_dot){
        .row = row,
        .work = work,
        .seconds = gflops_row_seconds(row),
        .absence = absence_of(view, row),
        .need = need,
        .is_mixed = flop[need.unit] < OWN_SHARE * work.count,
        .encloses = index == 0
                        ? gflops_view_shown_count(view) > 1
                        : index < view->region_count && view->regions[index]->depth > row->depth,
        .doubtful = *gflops_marks_of(row, GFLOPS_FIGURE_RATE | GFLOPS_FIGURE_INTENSITY).text,
        .level = level,
        .traffic = *binding,
        .roof_gflops = fmin(binding->flop_per_byte * binding->roof_gbytes_per_second, work.peak),
    };
}

static int compare_dots(const void *a, const void *b)
{
    const gflops_dot *first = a, *second = b;
    if (!first->absence != !second->absence)
        return first->absence ? 1 : -1;
    if (first->seconds != second->seconds)
        return first->seconds < second->seconds ? 1 : -1;
    return (int)first->row->depth - (int)second->row->depth;
}

static void include(gflops_plot_axis *axis, double power)
{
    axis->low = fmin(axis->low, power);
    axis->high = fmax(axis->high, power);
}

/* An axis that is too short grows at its low end, where slow work would be. */
static void pad(gflops_plot_axis *axis, double usual_high)
{
    if (axis->low > axis->high)
        include(axis, usual_high);
    axis->low = fmin(axis->low, axis->high - MIN_SPAN);
    double padding = PADDING * (axis->high - axis->low);
    axis->low -= padding;
    axis->high += padding;
}

static double compute_power(const gflops_roofs *roofs, size_t roof)
{
    return log10(roofs->compute[roof].peak.gflops);
}

static double memory_power(const gflops_roofs *roofs, size_t roof)
{
    return log10(roofs->memory[roof].bandwidth.gbytes_per_second);
}

/* The axes hold every dot, and every corner where a memory roof meets the highest compute roof. */
static void choose_axes(gflops_roofline *roofline)
{
    const gflops_roofs *roofs = &roofline->roofs;
    gflops_box plot = roofline->plot;
    gflops_plot_axis x = {INFINITY, -INFINITY, plot.left, plot.right};
    gflops_plot_axis y = {INFINITY, -INFINITY, plot.bottom, plot.top};
    for (size_t i = 0; i < roofline->placed_count; i++) {
        include(&x, log10(roofline->dots[i].work.per_byte));
        include(&y, log10(roofline->dots[i].work.rate));
        if (roofline->dots[i].level != GFLOPS_LEVEL_L1)
            include(&x, log10(roofline->dots[i].traffic.flop_per_byte));
    }
    for (size_t i = 0; i < roofs->compute_count; i++)
        include(&y, compute_power(roofs, i));
    for (size_t i = 0; i < roofs->memory_count && roofs->compute_count > 0; i++) {
        double corner = compute_power(roofs, 0) - memory_power(roofs, i);
        /* With some of the slope before it, and of the level after it. */
        include(&x, corner - 0.7);
        include(&x, corner + 0.2);
    }
    if (roofline->placed_count > 0 && (roofs->memory_count == 0 || roofs->compute_count == 0))
        include(&x, fmax(x.high, (x.low + x.high + MIN_SPAN) / 2));
    pad(&x, 1);
    for (size_t i = 0; i < roofs->memory_count && roofs->compute_count == 0; i++)
        include(&y, memory_power(roofs, i) + (x.low + x.high) / 2);
    pad(&y, 2);
    roofline->x = x;
    roofline->y = y;
}

double gflops_axis_position(const gflops_plot_axis *axis, double power)
{
    return axis->from + (axis->to - axis->from) * (power - axis->low) / (axis->high - axis->low);
}

static gflops_plot_point point_at(const gflops_roofline *roofline, double x_power, double y_power)
{
    return (gflops_plot_point){gflops_axis_position(&roofline->x, x_power),
                               gflops_axis_position(&roofline->y, y_power)};
}

static void place_dots(gflops_roofline *roofline)
{
    for (size_t i = 0; i < roofline->placed_count; i++) {
        gflops_dot *dot = &roofline->dots[i];
        dot->kind = kind_of(dot, roofline->roofs.need);
        dot->centre = point_at(roofline, log10(dot->work.per_byte), log10(dot->work.rate));
        if (dot->level != GFLOPS_LEVEL_L1)
            dot->anchor =
                point_at(roofline, log10(dot->traffic.flop_per_byte), log10(dot->work.rate));
        dot->radius = fmax(MIN_RADIUS, MAX_RADIUS * sqrt(dot->seconds / roofline->dots->seconds));
    }
}

int gflops_roofline_build(gflops_roofline *roofline, const gflops_view *view, gflops_box plot)
{
    size_t count = gflops_view_shown_count(view);
    *roofline = (gflops_roofline){.view = view, .plot = plot, .count = count};
    roofline->dots = calloc(count, sizeof *roofline->dots);
    if (!roofline->dots)
        return -ENOMEM;

    for (size_t i = 0; i < count; i++) {
        roofline->dots[i] = gflops_dot_of(view, i);
        roofline->placed_count += !roofline->dots[i].absence;
    }
    qsort(roofline->dots, count, sizeof *roofline->dots, compare_dots);
    return 0;
}

void gflops_roofline_set_roofs(gflops_roofline *roofline, gflops_peak_need need)
{
    gflops_roofs_find(&roofline->roofs, &roofline->view->profile->machine, need);
    choose_axes(roofline);
    place_dots(roofline);
}

void gflops_roofline_free(gflops_roofline *roofline)
{
    free(roofline->dots);
    roofline->dots = NULL;
}

void gflops_roofline_compute_line(const gflops_roofline *roofline, size_t roof,
                                  gflops_plot_point ends[2])
{
    const gflops_roofs *roofs = &roofline->roofs;
    double rate = compute_power(roofs, roof);
    double start = roofs->memory_count > 0 ? INFINITY : -INFINITY;
    for (size_t i = 0; i < roofs->memory_count; i++)
        start = fmin(start, rate - memory_power(roofs, i));
    ends[0] = point_at(roofline, fmax(start, roofline->x.low), rate);
    ends[1] = point_at(roofline, roofline->x.high, rate);
}

void gflops_roofline_memory_line(const gflops_roofline *roofline, size_t roof,
                                 gflops_plot_point ends[2])
{
    const gflops_roofs *roofs = &roofline->roofs;
    double bandwidth = memory_power(roofs, roof);
    double top = roofs->compute_count > 0 ? compute_power(roofs, 0) : roofline->y.high;
    double start = fmax(roofline->x.low, roofline->y.low - bandwidth);
    double end = fmin(roofline->x.high, top - bandwidth);
    ends[0] = point_at(roofline, start, start + bandwidth);
    ends[1] = point_at(roofline, end, end + bandwidth);
}
