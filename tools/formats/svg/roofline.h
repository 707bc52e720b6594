/* A roofline: its roofs, its axes, and where each row goes, for the SVG report and the
 * dashboard alike. Positions are in the units of the plot's box. */
#ifndef GFLOPS_TOOLS_FORMATS_SVG_ROOFLINE_H
#define GFLOPS_TOOLS_FORMATS_SVG_ROOFLINE_H

#include "lib/derive/roofs.h"
#include "lib/derive/traffic.h"
#include "tools/formats/svg/label_map.h"
#include "tools/formats/svg/svg.h"

#define GFLOPS_ROOFLINE_WIDTH 800
#define GFLOPS_ROOFLINE_MARGIN 20
#define GFLOPS_ROOFLINE_FONT_SIZE 12

/* Ranges are kept as powers of ten, since a quotient of two rates may overflow. */
typedef struct gflops_plot_axis {
    double low, high;
    double from, to; /* the positions of low and high */
} gflops_plot_axis;

typedef enum gflops_dot_kind {
    GFLOPS_DOT_INNERMOST,
    GFLOPS_DOT_ENCLOSING,
    GFLOPS_DOT_FOREIGN, /* its peak is not that of these roofs */
    GFLOPS_DOT_KIND_COUNT,
} gflops_dot_kind;

typedef struct gflops_dot {
    const gflops_row *row;
    gflops_main_work work; /* which gives its place */
    double seconds;
    /* Why the row has no place on the axes, in which case it has no position; or NULL. */
    const char *absence;
    gflops_peak_need need; /* of most of that */
    bool is_mixed;         /* so much is of other precisions that no roofs are its own */
    bool encloses;
    gflops_dot_kind kind;
    bool doubtful; /* its place is incomplete, partial or estimated */
    gflops_plot_point centre;
    double radius;
    /* Where the traffic of a level beyond L1 binds it: that level, and the dot's place by those
     * bytes, and the rate that the roofs allow there. Else GFLOPS_LEVEL_L1. */
    gflops_level level;
    gflops_level_traffic traffic;
    gflops_plot_point anchor;
    double roof_gflops;
} gflops_dot;

typedef struct gflops_roofline {
    const gflops_view *view;
    gflops_roofs roofs;
    gflops_box plot;
    gflops_plot_axis x, y;
    /* One for each row that is shown: those with a place, then the others; each longest first. */
    gflops_dot *dots;
    size_t placed_count, count;
} gflops_roofline;

/* Of a row that is shown, with neither its kind nor its position. */
gflops_dot gflops_dot_of(const gflops_view *view, size_t index);

/* Returns 0 or -ENOMEM. Free the roofline either way. */
int gflops_roofline_build(gflops_roofline *roofline, const gflops_view *view, gflops_box plot);
void gflops_roofline_free(gflops_roofline *roofline);

/* Chooses the roofs, fits the axes to them and to the dots, and places those. */
void gflops_roofline_set_roofs(gflops_roofline *roofline, gflops_peak_need need);

double gflops_axis_position(const gflops_plot_axis *axis, double power);

/* The ends of the part of a roof that is in the plot, the left one first. */
void gflops_roofline_compute_line(const gflops_roofline *roofline, size_t roof,
                                  gflops_plot_point ends[2]);
void gflops_roofline_memory_line(const gflops_roofline *roofline, size_t roof,
                                 gflops_plot_point ends[2]);

/* What the plot found no room to say, and leaves to the text under it. */
typedef struct gflops_roofline_omissions {
    size_t dot_labels;
    bool memory_labels;
} gflops_roofline_omissions;

gflops_roofline_omissions gflops_roofline_draw_plot(const gflops_roofline *roofline,
                                                    gflops_svg *svg);

/* "L2 ~85.0 GB/s". */
gflops_svg_text gflops_roofline_memory_text(const gflops_memory_roof *roof);

/* The classes of a dot's circle. */
void gflops_roofline_write_dot_class(gflops_svg *svg, gflops_dot_kind kind, bool doubtful);

#endif
