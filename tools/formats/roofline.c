/* The report as a roofline in SVG: a heading, the plot, and under it all that the plot leaves out.
 */
#include "tools/formats/svg/roofline.h"
#include "lib/text/summary.h"
#include "tools/formats/sections/report.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define MARGIN GFLOPS_ROOFLINE_MARGIN
#define FONT_SIZE GFLOPS_ROOFLINE_FONT_SIZE
#define TEXT_WIDTH (GFLOPS_ROOFLINE_WIDTH - 2 * MARGIN)
#define LINE_HEIGHT 17
#define BLOCK_GAP 9
#define TITLE_SIZE 17
/* Up to so many rows outside the plot are all listed; of more, the longest. */
#define MAX_LISTED_ROWS 32
#define LISTED_OF_A_CROWD 12
#define MAX_UNMARKED_WARNINGS 5
#define SENTENCE_COLUMNS 400

/* The colours of dots are Okabe and Ito's, and no meaning rests on colour alone. The picture has
 * its own background, since the page around it may not follow the reader's scheme. Some renderers
 * have no var(), so each scheme spells its rules out. */
/* clang-format off */
#define SCHEME(paper, ink, faint, rule, grid, innermost, foreign)               \
    ".paper{fill:" paper "}.paper,.grid{stroke:" grid "}\n"                     \
    ".frame,.pointer,line.compute{stroke:" rule "}\n"                           \
    ".leader,line.memory{stroke:" faint "}line.peak{stroke:" ink "}\n"          \
    "text,text.compute.peak{fill:" ink "}\n"                                    \
    "tspan,.faint,.tick,text.compute,text.memory{fill:" faint "}\n"             \
    "circle,.label,.hint,text.memory{stroke:" paper "}\n"                             \
    ".innermost{fill:" innermost "}.innermost.doubtful{stroke:" innermost "}\n" \
    ".enclosing{fill:" rule "}.enclosing.doubtful{stroke:" faint "}\n"          \
    ".foreign{fill:" foreign "}.foreign.doubtful{stroke:" foreign "}\n"
/* clang-format on */
#define LIGHT SCHEME("#fff", "#1f2328", "#59636e", "#98a1ab", "#eaedf0", "#0072b2", "#d55e00")
#define DARK SCHEME("#0d1117", "#e6edf3", "#9ba5b0", "#606b78", "#1f252d", "#56b4e9", "#e69f00")

static const char style[] =
    "text{font-family:" GFLOPS_SVG_FONTS ";font-size:12px}\n"
    ".title{font-size:17px}.title,.heading,text.peak{font-weight:bold}\n"
    ".x,.axis{text-anchor:middle}.y,.before,.number{text-anchor:end}\n"
    ".label,.hint,text.memory{paint-order:stroke;stroke-width:5px;stroke-linejoin:round}\n"
    ".frame{fill:none}line.compute{stroke-dasharray:3 3}line.memory{stroke-width:1.25}\n"
    "line.peak{stroke-width:2;stroke-dasharray:none}circle{fill-opacity:.85}\n"
    ".crowd{opacity:.4}.crowd circle{fill-opacity:.4;stroke-width:0}.leader{stroke-width:.75}\n"
    ".crowd .doubtful{fill-opacity:0;stroke-width:1}\n"
    ".doubtful{fill-opacity:.15;stroke-width:1.5;stroke-dasharray:3 1.5}\n" LIGHT
    "@media (prefers-color-scheme:dark){\n" DARK "}\n";

typedef struct sheet {
    const gflops_roofline *roofline;
    gflops_svg svg;
    double y; /* of the next line's baseline */
} sheet;

static void write_wrapped(sheet *page, const char *class, double x, gflops_svg_text text)
{
    for (char *rest = text.text; *rest; rest += strspn(rest, " ")) {
        size_t length = gflops_svg_line_length(rest, FONT_SIZE, MARGIN + TEXT_WIDTH - x);
        char next = rest[length];
        rest[length] = '\0';
        gflops_svg_write(&page->svg, class, x, page->y, rest);
        rest[length] = next;
        rest += length;
        page->y += LINE_HEIGHT;
    }
}

/* For sentences of our own, which have no text of the user's in them. */
__attribute__((format(printf, 2, 3))) static void say(sheet *page, const char *format, ...)
{
    gflops_svg_text text;
    va_list args;
    va_start(args, format);
    vsnprintf(text.text, sizeof text.text, format, args);
    va_end(args);
    write_wrapped(page, "faint", MARGIN, text);
}

static gflops_svg_text title_of(gflops_svg *svg, const gflops_view *view)
{
    const char *program = view->profile->program ? basename(view->profile->program) : "";
    if (!*program)
        program = "Roofline";
    gflops_svg_text title = gflops_svg_format(svg, 24, "%s", program);
    const gflops_metrics *metrics = &view->total.metrics;
    size_t length = strlen(title.text);
    if (!isnan(metrics->gflops))
        snprintf(title.text + length, sizeof title.text - length, ": %s",
                 gflops_summary_rates_text(&view->total, GFLOPS_FIGURE_RATE).text);
    length = strlen(title.text);
    if (!isnan(metrics->peak_percent))
        snprintf(title.text + length, sizeof title.text - length, ", %s of peak",
                 gflops_summary_figure(&view->total, GFLOPS_FIGURE_PERCENT).text);
    return title;
}

static void draw_heading(sheet *page, const char *title)
{
    const gflops_machine *machine = &page->roofline->view->profile->machine;
    gflops_peak_need need = page->roofline->roofs.need;
    gflops_svg_text subtitle =
        gflops_svg_format(&page->svg, 90, "Roofs for %s on %u thread%s of %s",
                          gflops_unit_name(need.unit), need.threads, need.threads == 1 ? "" : "s",
                          *machine->cpu ? machine->cpu : "an unknown CPU");
    gflops_svg_write(&page->svg, "title", MARGIN, MARGIN + TITLE_SIZE - 3, title);
    gflops_svg_write(&page->svg, "faint", MARGIN, MARGIN + TITLE_SIZE + LINE_HEIGHT, subtitle.text);
}

static double draw_key(sheet *page, double x, gflops_dot_kind kind, bool doubtful, const char *text)
{
    fputs("<circle ", page->svg.file);
    gflops_roofline_write_dot_class(&page->svg, kind, doubtful);
    fprintf(page->svg.file, " cx=\"%.1f\" cy=\"%.1f\" r=\"5.5\"/>\n", x + 6, page->y - 4);
    gflops_svg_write(&page->svg, "key", x + 17, page->y, text);
    return x + 17 + gflops_svg_width(text, FONT_SIZE) + 14;
}

static void draw_legend(sheet *page)
{
    static const char *const meanings[GFLOPS_DOT_KIND_COUNT] = {
        [GFLOPS_DOT_INNERMOST] = "Region or benchmark",
        [GFLOPS_DOT_ENCLOSING] = "Includes others",
        [GFLOPS_DOT_FOREIGN] = "Other precisions or threads",
    };
    const gflops_roofline *roofline = page->roofline;
    bool used[GFLOPS_DOT_KIND_COUNT] = {0}, doubtful = false, tethered = false;
    for (size_t i = 0; i < roofline->placed_count; i++) {
        used[roofline->dots[i].kind] = true;
        doubtful |= roofline->dots[i].doubtful;
        tethered |= roofline->dots[i].level != GFLOPS_LEVEL_L1;
    }
    double x = MARGIN;
    for (int kind = 0; kind < GFLOPS_DOT_KIND_COUNT; kind++)
        if (used[kind])
            x = draw_key(page, x, kind, false,
                         kind == GFLOPS_DOT_INNERMOST && roofline->view->function_count > 0
                             ? "Function or region"
                             : meanings[kind]);
    if (doubtful)
        draw_key(page, x, GFLOPS_DOT_ENCLOSING, true, "Incomplete, partial or estimated");
    page->y += LINE_HEIGHT + 3;

    const char *bytes = gflops_summary_bytes_sentence(roofline->view);
    say(page, "Area is time; labels give the percent of peak. %s", bytes ? bytes : "");
    if (tethered)
        say(page,
            "A line leads to a dot's flop per byte at the level that binds it, and on to that "
            "roof. Those bytes are estimated.");
}

static void explain_roofs(sheet *page, gflops_roofline_omissions omissions)
{
    const gflops_roofs *roofs = &page->roofline->roofs;
    bool rough = false;
    for (size_t i = 0; i < roofs->compute_count; i++)
        rough |= roofs->compute[i].estimated || roofs->compute[i].disturbed;
    gflops_svg_text list = {""};
    char *end = list.text;
    for (size_t i = 0; i < roofs->memory_count; i++) {
        rough |= roofs->memory[i].estimated || roofs->memory[i].bandwidth.disturbed;
        end = stpcpy(end, i > 0 ? ", " : "");
        end = stpcpy(end, gflops_roofline_memory_text(&roofs->memory[i]).text);
    }

    if (roofs->compute_count == 0)
        say(page,
            "The profile has no compute roof for this precision; " GFLOPS_HOW_TO_ADD_ROOFS ".");
    if (roofs->compute_left_out)
        say(page, "Only the highest compute roofs are drawn.");
    if (roofs->memory_count == 0)
        say(page, "The profile has no memory roof for these threads; " GFLOPS_HOW_TO_ADD_ROOFS ".");
    else if (omissions.memory_labels)
        say(page, "The memory roofs are %s.", list.text);
    if (rough)
        say(page, "A roof with ~ is scaled from other threads, or was measured on a busy machine.");
}

static void draw_list_row(sheet *page, const char *class, const char *const cells[5])
{
    static const double xs[] = {MARGIN, 510, 590, 670, 700};
    char number[32];
    snprintf(number, sizeof number, "%s number", class);
    for (size_t i = 0; i < 5; i++)
        gflops_svg_write(&page->svg, i == 0 || i == 4 ? class : number, xs[i], page->y, cells[i]);
    fprintf(page->svg.file, "<path class=\"grid\" d=\"M%d %gh%d\"/>\n", MARGIN, page->y + 5.5,
            TEXT_WIDTH);
    page->y += LINE_HEIGHT + 2;
}

static void list_absent(sheet *page)
{
    const gflops_roofline *roofline = page->roofline;
    size_t count = roofline->count - roofline->placed_count;
    if (count == 0)
        return;
    page->y += BLOCK_GAP;
    draw_list_row(page, "heading",
                  (const char *[]){"Not in the plot", "Time", "GFlops", "% peak", "Why"});
    size_t listed = count <= MAX_LISTED_ROWS ? count : LISTED_OF_A_CROWD;
    for (size_t i = 0; i < listed; i++) {
        const gflops_dot *dot = &roofline->dots[roofline->placed_count + i];
        gflops_svg_text name = gflops_svg_name(&page->svg, roofline->view, dot->row);
        gflops_figure time = gflops_summary_figure(dot->row, GFLOPS_FIGURE_TIME);
        gflops_figure rate = gflops_summary_figure(dot->row, GFLOPS_FIGURE_RATE);
        if (gflops_metrics_are_integer(&dot->row->metrics))
            snprintf(rate.text, sizeof rate.text, "%.24s Gops",
                     gflops_summary_figure(dot->row, GFLOPS_FIGURE_INTEGER_RATE).text);
        gflops_figure percent = gflops_summary_figure(dot->row, GFLOPS_FIGURE_PERCENT);
        draw_list_row(
            page, "absent",
            (const char *[]){name.text, time.text, rate.text, percent.text, dot->absence});
    }
    if (count > listed)
        say(page, "And %s more, none of them longer; 'gflops report' lists all.",
            gflops_number_grouped(count - listed).text);
}

static void list_notes(sheet *page)
{
    const gflops_view *view = page->roofline->view;
    if (view->note_count > 0)
        page->y += BLOCK_GAP;
    size_t unmarked = 0;
    for (size_t i = 0; i < view->note_count; i++) {
        const gflops_note *note = &view->notes[i];
        if (!*note->mark && note->warning && ++unmarked > MAX_UNMARKED_WARNINGS)
            continue;
        if (*note->mark)
            gflops_svg_write(&page->svg, "heading", MARGIN, page->y, note->mark);
        write_wrapped(
            page, "note", MARGIN + (*note->mark ? 14 : 0),
            gflops_svg_format(&page->svg, SENTENCE_COLUMNS, "%s%s",
                              *note->mark || !note->warning ? "" : "Warning: ", note->text));
    }
    if (unmarked > MAX_UNMARKED_WARNINGS)
        say(page, "'gflops report' shows all %s warnings.", gflops_number_grouped(unmarked).text);
}

static void draw_sheet(sheet *page, const char *title)
{
    const gflops_roofline *roofline = page->roofline;
    const gflops_view *view = roofline->view;
    draw_heading(page, title);
    gflops_roofline_omissions omissions = gflops_roofline_draw_plot(roofline, &page->svg);

    const gflops_box *plot = &roofline->plot;
    page->y = plot->bottom + 66;
    if (roofline->placed_count > 0)
        draw_legend(page);
    else
        gflops_svg_write(&page->svg, "axis hint", (plot->left + plot->right) / 2, plot->bottom - 24,
                         view->function_count > 0
                             ? "No dots: a function needs flop, samples, and loads or stores."
                             : "No dots: a region needs flop, time, and declared bytes.");
    if (omissions.dot_labels > 0)
        say(page, "%s of %s dots have no label; --filter and --top choose fewer.",
            gflops_number_grouped(omissions.dot_labels).text,
            gflops_number_grouped(roofline->placed_count).text);
    if (view->region_count < view->profile->region_count)
        say(page, "%s of %s regions are shown.", gflops_number_grouped(view->region_count).text,
            gflops_number_grouped(view->profile->region_count).text);
    if (view->function_count < view->busy_function_count)
        say(page, "%s of %s functions are shown.", gflops_number_grouped(view->function_count).text,
            gflops_number_grouped(view->busy_function_count).text);
    explain_roofs(page, omissions);
    list_absent(page);
    list_notes(page);
}

/* The height comes first in the file and is known last, so the content waits in memory. */
static int write_document(const gflops_roofline *roofline, FILE *file)
{
    char *content = NULL;
    size_t size = 0;
    sheet page = {.roofline = roofline, .svg.file = open_memstream(&content, &size)};
    if (!page.svg.file)
        return -ENOMEM;
    gflops_svg_text title = title_of(&page.svg, roofline->view);
    draw_sheet(&page, title.text);
    bool failed = ferror(page.svg.file);
    int status = fclose(page.svg.file) != 0 || failed ? -ENOMEM : page.svg.status;

    if (status == 0) {
        gflops_svg svg = {.file = file};
        double height = page.y - LINE_HEIGHT + MARGIN;
        gflops_svg_begin(&svg, GFLOPS_ROOFLINE_WIDTH, height, title.text, style);
        fprintf(file,
                "<rect class=\"paper\" x=\".5\" y=\".5\" width=\"%d\" height=\"%g\" rx=\"6\"/>\n",
                GFLOPS_ROOFLINE_WIDTH - 1, height - 1);
        fwrite(content, 1, size, file);
        status = gflops_svg_end(&svg);
    }
    free(content);
    return status;
}

int gflops_report_roofline(const gflops_report *report, FILE *file)
{
    gflops_roofline roofline;
    /* The right margin holds the labels of the compute roofs. */
    const gflops_box plot = {.left = 72, .top = 72, .right = 630, .bottom = 452};
    int status = gflops_roofline_build(&roofline, report->view, plot);
    if (status == 0) {
        gflops_roofline_set_roofs(&roofline, report->roofs);
        status = write_document(&roofline, file);
    }
    gflops_roofline_free(&roofline);
    return status;
}
