/* Draws what is inside and along a roofline's axes. The styles are in tools/formats/roofline.c. */
#include "lib/text/summary.h"
#include "tools/formats/svg/roofline.h"

#include <math.h>
#include <string.h>

#define FONT_SIZE GFLOPS_ROOFLINE_FONT_SIZE
/* From the middle of a line of text down to its baseline. */
#define BASELINE 4
/* Up to so many dots all get a label. Of a crowd only the longest do, and the others are faint. */
#define MAX_LABELS 32
#define LABELS_IN_A_CROWD 12
/* Dots that are this close look like one, and share a label of several lines. */
#define SAME_PLACE 4
#define MAX_LINES 5
/* A label this near a dot is read as that dot's. */
#define CLEARANCE 14
#define MAX_TICKS 9
/* An axis of at most so many powers of ten also has ticks at 2 and 5. */
#define FINE_SPAN 3.6
#define ROOF_NAME_COLUMNS 16
#define TOOLTIP_NAME_COLUMNS 80

static void draw_line(gflops_svg *svg, const char *class, gflops_plot_point from,
                      gflops_plot_point to)
{
    fprintf(svg->file, "<line class=\"%s\" x1=\"%.1f\" y1=\"%.1f\" x2=\"%.1f\" y2=\"%.1f\"/>\n",
            class, from.x, from.y, to.x, to.y);
}

static void draw_tick(const gflops_roofline *roofline, gflops_svg *svg,
                      const gflops_plot_axis *axis, int digit, int exponent)
{
    double power = log10(digit) + exponent;
    if (power < axis->low || power > axis->high)
        return;
    char text[32];
    if (exponent < -4 || exponent > 4)
        snprintf(text, sizeof text, "%de%d", digit, exponent);
    else
        snprintf(text, sizeof text, "%g", digit * pow(10, exponent));

    const gflops_box *plot = &roofline->plot;
    double at = gflops_axis_position(axis, power);
    if (axis == &roofline->x) {
        draw_line(svg, "grid", (gflops_plot_point){at, plot->top},
                  (gflops_plot_point){at, plot->bottom});
        gflops_svg_write(svg, "tick x", at, plot->bottom + 17, text);
    } else {
        draw_line(svg, "grid", (gflops_plot_point){plot->left, at},
                  (gflops_plot_point){plot->right, at});
        gflops_svg_write(svg, "tick y", plot->left - 7, at + BASELINE, text);
    }
}

static void draw_ticks(const gflops_roofline *roofline, gflops_svg *svg,
                       const gflops_plot_axis *axis)
{
    double span = axis->high - axis->low;
    int stride = (int)ceil(span / MAX_TICKS);
    for (int exponent = (int)floor(axis->low); exponent <= axis->high; exponent++) {
        if (exponent % stride == 0)
            draw_tick(roofline, svg, axis, 1, exponent);
        if (span <= FINE_SPAN) {
            draw_tick(roofline, svg, axis, 2, exponent);
            draw_tick(roofline, svg, axis, 5, exponent);
        }
    }
}

static void draw_axes(const gflops_roofline *roofline, gflops_svg *svg)
{
    const gflops_box *plot = &roofline->plot;
    bool has_integers = false;
    for (size_t i = 0; i < roofline->placed_count; i++)
        has_integers |= gflops_metrics_are_integer(&roofline->dots[i].row->metrics);
    draw_ticks(roofline, svg, &roofline->x);
    draw_ticks(roofline, svg, &roofline->y);
    fprintf(svg->file, "<rect class=\"frame\" x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\"/>\n",
            plot->left, plot->top, plot->right - plot->left, plot->bottom - plot->top);
    gflops_svg_write(svg, "axis", (plot->left + plot->right) / 2, plot->bottom + 37,
                     has_integers ? "Flop or integer operations per byte" : "Flop per byte");
    fprintf(svg->file,
            "<text class=\"axis\" transform=\"translate(%d %g) rotate(-90)\">%s</text>\n",
            GFLOPS_ROOFLINE_MARGIN + 9, (plot->top + plot->bottom) / 2,
            has_integers ? "GFlops or Gops" : "GFlops");
}

/* Moves labels, given from the top down, as little as keeps them apart and beside the plot: each
 * run of labels that touch is centred on where its members want to be. */
static void spread(double *ys, size_t count, const gflops_box *plot)
{
    struct run {
        double top;
        size_t count;
    } runs[GFLOPS_MAX_COMPUTE_ROOFS];
    size_t run_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct run run = {ys[i], 1};
        for (; run_count > 0; run_count--) {
            struct run above = runs[run_count - 1];
            double overlap = above.top + (double)above.count * GFLOPS_LABEL_HEIGHT - run.top;
            if (overlap <= 0)
                break;
            size_t joined = above.count + run.count;
            run = (struct run){above.top - overlap * (double)run.count / (double)joined, joined};
        }
        runs[run_count++] = run;
    }

    size_t done = 0;
    for (size_t i = 0; i < run_count; i++) {
        for (size_t member = 0; member < runs[i].count; member++, done++) {
            double highest = plot->top + (double)done * GFLOPS_LABEL_HEIGHT;
            double lowest = plot->bottom - (double)(count - 1 - done) * GFLOPS_LABEL_HEIGHT;
            double y = runs[i].top + (double)member * GFLOPS_LABEL_HEIGHT;
            ys[done] = fmin(fmax(y, highest), lowest);
        }
    }
}

static void label_compute_roof(gflops_svg *svg, const gflops_roof *roof, bool is_peak,
                               gflops_plot_point end, double y)
{
    char rate[sizeof(gflops_number) + 1];
    snprintf(rate, sizeof rate, "%s%s", roof->estimated || roof->disturbed ? "~" : "",
             gflops_number_significant(roof->peak.gflops).text);
    gflops_svg_text name = {"GFLOPS_PEAK"};
    if (strcmp(roof->peak.isa, GFLOPS_ISA_GIVEN) != 0)
        name =
            gflops_svg_format(svg, ROOF_NAME_COLUMNS, "%s %s", roof->peak.isa, roof->peak.kernel);

    char text[sizeof rate + sizeof name.text + 1];
    snprintf(text, sizeof text, "%s %s", rate, name.text);
    draw_line(svg, "pointer", end, (gflops_plot_point){end.x + 12, y});
    gflops_svg_write(svg, is_peak ? "compute peak" : "compute", end.x + 16, y + BASELINE, text);
}

static void draw_roofs(const gflops_roofline *roofline, gflops_svg *svg, gflops_label_map *map)
{
    const gflops_roofs *roofs = &roofline->roofs;
    gflops_plot_point ends[GFLOPS_MAX_COMPUTE_ROOFS][2];
    double ys[GFLOPS_MAX_COMPUTE_ROOFS] = {0};
    for (size_t i = 0; i < roofs->compute_count; i++) {
        gflops_roofline_compute_line(roofline, i, ends[i]);
        ys[i] = ends[i][1].y;
    }
    spread(ys, roofs->compute_count, &roofline->plot);
    for (size_t i = 0; i < roofs->compute_count; i++) {
        bool is_peak = i == roofs->peak;
        if (!is_peak)
            draw_line(svg, "compute", ends[i][0], ends[i][1]);
        gflops_label_map_add_line(map, ends[i][0], ends[i][1],
                                  is_peak ? GFLOPS_COVER_LINE : GFLOPS_COVER_FAINT_LINE);
        label_compute_roof(svg, &roofs->compute[i], is_peak, ends[i][1], ys[i]);
    }

    for (size_t i = 0; i < roofs->memory_count; i++) {
        gflops_plot_point line[2];
        gflops_roofline_memory_line(roofline, i, line);
        draw_line(svg, "memory", line[0], line[1]);
        gflops_label_map_add_line(map, line[0], line[1], GFLOPS_COVER_LINE);
    }
    if (roofs->peak < roofs->compute_count)
        draw_line(svg, "compute peak", ends[roofs->peak][0], ends[roofs->peak][1]);
}

gflops_svg_text gflops_roofline_memory_text(const gflops_memory_roof *roof)
{
    gflops_svg_text text;
    snprintf(text.text, sizeof text.text, "%s %s%s GB/s", gflops_level_name(roof->bandwidth.level),
             roof->estimated || roof->bandwidth.disturbed ? "~" : "",
             gflops_number_significant(roof->bandwidth.gbytes_per_second).text);
    return text;
}

static bool label_memory_roof(const gflops_roofline *roofline, gflops_svg *svg,
                              gflops_label_map *map, size_t roof)
{
    gflops_plot_point ends[2];
    gflops_roofline_memory_line(roofline, roof, ends);
    gflops_svg_text text = gflops_roofline_memory_text(&roofline->roofs.memory[roof]);
    gflops_label label =
        gflops_label_map_place_along(map, ends[0], ends[1], gflops_svg_width(text.text, FONT_SIZE));
    if (!label.placed)
        return false;
    double degrees = atan2(ends[1].y - ends[0].y, ends[1].x - ends[0].x) * 180 / M_PI;
    fprintf(svg->file,
            "<text class=\"memory\" y=\"%d\" transform=\"translate(%.1f %.1f) rotate(%.1f)\">%s"
            "</text>\n",
            BASELINE, label.start.x, label.start.y, degrees, text.text);
    return true;
}

void gflops_roofline_write_dot_class(gflops_svg *svg, gflops_dot_kind kind, bool doubtful)
{
    static const char *const names[GFLOPS_DOT_KIND_COUNT] = {
        [GFLOPS_DOT_INNERMOST] = "innermost",
        [GFLOPS_DOT_ENCLOSING] = "enclosing",
        [GFLOPS_DOT_FOREIGN] = "foreign",
    };
    fprintf(svg->file, "class=\"%s%s\"", names[kind], doubtful ? " doubtful" : "");
}

static void draw_dot(const gflops_view *view, gflops_svg *svg, const gflops_dot *dot)
{
    const gflops_row *row = dot->row;
    const char *name = row == &view->total ? "total" : gflops_summary_name(row);
    fputs("<circle ", svg->file);
    gflops_roofline_write_dot_class(svg, dot->kind, dot->doubtful);
    fprintf(svg->file, " cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\"><title>", dot->centre.x, dot->centre.y,
            dot->radius);
    gflops_svg_escape(svg, gflops_svg_format(svg, TOOLTIP_NAME_COLUMNS, "%s", name).text);
    char figures[sizeof(gflops_rates_text) + 2 * sizeof(gflops_figure) + 32];
    snprintf(figures, sizeof figures, ": %s, %s%s %s/byte, %s",
             gflops_summary_rates_text(row, GFLOPS_FIGURE_RATE).text,
             gflops_marks_of(row, GFLOPS_FIGURE_INTENSITY).text,
             gflops_number_significant(dot->work.per_byte).text,
             gflops_metrics_are_integer(&row->metrics) ? "operations" : "flop",
             gflops_summary_figure(row, GFLOPS_FIGURE_TIME).text);
    gflops_svg_escape(svg, figures);
    fputs("</title></circle>\n", svg->file);
}

/* From the dot to its place by the bytes of the level that binds it, and up to that roof. */
static void draw_tether(const gflops_roofline *roofline, gflops_svg *svg, const gflops_dot *dot)
{
    if (dot->level == GFLOPS_LEVEL_L1)
        return;
    double roof = gflops_axis_position(&roofline->y, log10(dot->roof_gflops));
    fprintf(svg->file,
            "<path class=\"leader tether\" fill=\"none\" d=\"M%.1f %.1fH%.1fV%.1fm-4 0h8\"/>\n",
            dot->centre.x, dot->centre.y, dot->anchor.x,
            fmin(fmax(roof, roofline->plot.top), roofline->plot.bottom));
}

/* Unlabelled dots go underneath, and among the others the small ones on top. */
static void draw_dots(const gflops_roofline *roofline, gflops_svg *svg, gflops_label_map *map,
                      size_t labelled)
{
    fputs("<g class=\"crowd\">\n", svg->file);
    for (size_t i = labelled; i < roofline->placed_count; i++) {
        const gflops_dot *dot = &roofline->dots[i];
        draw_dot(roofline->view, svg, dot);
        gflops_label_map_add_dot(map, dot->centre, dot->radius, GFLOPS_COVER_DOT);
    }
    fputs("</g>\n", svg->file);
    for (size_t i = 0; i < labelled; i++)
        draw_tether(roofline, svg, &roofline->dots[i]);
    for (size_t i = 0; i < labelled; i++) {
        const gflops_dot *dot = &roofline->dots[i];
        draw_dot(roofline->view, svg, dot);
        gflops_label_map_add_dot(map, dot->centre, dot->radius, GFLOPS_COVER_TAKEN);
        gflops_label_map_add_dot(map, dot->centre, dot->radius + CLEARANCE, GFLOPS_COVER_NEAR_DOT);
    }
}

/* What follows the name: the marks of the dot's place, its percent of peak, and that peak where it
 * is not the plot's. */
static gflops_svg_text remark_on(const gflops_dot *dot)
{
    const gflops_metrics *metrics = &dot->row->metrics;
    gflops_figure percent = {0};
    if (!isnan(metrics->peak_percent))
        percent = gflops_summary_figure(dot->row, GFLOPS_FIGURE_PERCENT);

    gflops_svg_text remark = {""};
    char *end = remark.text;
    gflops_marks marks = gflops_marks_of(dot->row, GFLOPS_FIGURE_RATE | GFLOPS_FIGURE_INTENSITY);
    for (const char *mark = marks.text; *mark; mark++)
        if (!strchr(percent.text, *mark))
            *end++ = *mark;
    if (*percent.text)
        end += sprintf(end, " %s", percent.text);
    if (dot->level != GFLOPS_LEVEL_L1)
        end += sprintf(end, ", ~%.3g%% of %s", gflops_traffic_roof_percent(&dot->traffic),
                       gflops_level_name(dot->level));
    if (dot->kind == GFLOPS_DOT_FOREIGN)
        sprintf(end, " (%s × %u)",
                gflops_unit_list_of(metrics->with_peak | metrics->without_peak).text,
                metrics->peak_threads);
    return remark;
}

/* The first dot is the largest. Returns whether there was room. */
static bool label_dots(const gflops_view *view, gflops_svg *svg, gflops_label_map *map,
                       const gflops_dot *const *dots, size_t count)
{
    gflops_svg_text names[MAX_LINES], remarks[MAX_LINES];
    double width = 0;
    for (size_t i = 0; i < count; i++) {
        names[i] = gflops_svg_name(svg, view, dots[i]->row);
        remarks[i] = remark_on(dots[i]);
        width = fmax(width, gflops_svg_width(names[i].text, FONT_SIZE) +
                                gflops_svg_width(remarks[i].text, FONT_SIZE));
    }
    gflops_plot_point centre = dots[0]->centre;
    gflops_label label = gflops_label_map_place_by(map, centre, dots[0]->radius, width, count);
    if (!label.placed)
        return false;
    if (label.has_leader)
        draw_line(svg, "leader", label.leader[0], label.leader[1]);

    /* The width is an estimate, so the text hangs from the end that is next to its dot. */
    bool before = label.start.x + width < centre.x;
    for (size_t i = 0; i < count; i++) {
        double y = label.start.y + ((double)i - (double)(count - 1) / 2) * GFLOPS_LABEL_HEIGHT;
        fprintf(svg->file, "<text class=\"label%s\" x=\"%.1f\" y=\"%.1f\">",
                before ? " before" : "", label.start.x + (before ? width : 0), y + BASELINE);
        gflops_svg_escape(svg, names[i].text);
        /* librsvg drops a space at the start of a tspan. */
        bool spaced = *remarks[i].text == ' ';
        fputs(spaced ? " <tspan>" : "<tspan>", svg->file);
        gflops_svg_escape(svg, remarks[i].text + spaced);
        fputs("</tspan></text>\n", svg->file);
    }
    return true;
}

static bool coincide(const gflops_dot *a, const gflops_dot *b)
{
    return hypot(a->centre.x - b->centre.x, a->centre.y - b->centre.y) <= SAME_PLACE;
}

/* Returns the number of dots that got a label. */
static size_t label_longest(const gflops_roofline *roofline, gflops_svg *svg, gflops_label_map *map,
                            size_t count)
{
    bool grouped[MAX_LABELS] = {0};
    size_t labelled = 0;
    for (size_t first = 0; first < count; first++) {
        if (grouped[first])
            continue;
        const gflops_dot *group[MAX_LINES] = {&roofline->dots[first]};
        size_t lines = 1;
        for (size_t i = first + 1; i < count && lines < MAX_LINES; i++) {
            if (!grouped[i] && coincide(group[0], &roofline->dots[i])) {
                group[lines++] = &roofline->dots[i];
                grouped[i] = true;
            }
        }
        if (label_dots(roofline->view, svg, map, group, lines))
            labelled += lines;
    }
    return labelled;
}

gflops_roofline_omissions gflops_roofline_draw_plot(const gflops_roofline *roofline,
                                                    gflops_svg *svg)
{
    gflops_roofline_omissions omissions = {.dot_labels = roofline->placed_count};
    gflops_label_map map;
    int status = gflops_label_map_init(&map, roofline->plot);
    if (status != 0) {
        svg->status = status;
        return omissions;
    }

    size_t labelled =
        roofline->placed_count <= MAX_LABELS ? roofline->placed_count : LABELS_IN_A_CROWD;
    draw_axes(roofline, svg);
    draw_roofs(roofline, svg, &map);
    draw_dots(roofline, svg, &map, labelled);
    for (size_t i = 0; i < roofline->roofs.memory_count; i++)
        omissions.memory_labels |= !label_memory_roof(roofline, svg, &map, i);
    omissions.dot_labels -= label_longest(roofline, svg, &map, labelled);
    gflops_label_map_free(&map);
    return omissions;
}
