/* The parts of a report that a program also prints at its exit. Failures go to the page's status.
 */
#ifndef GFLOPS_TEXT_SUMMARY_H
#define GFLOPS_TEXT_SUMMARY_H

#include "lib/derive/notes.h"
#include "lib/derive/view.h"
#include "lib/model/format/number.h"
#include "lib/text/table.h"

/* The tree of the regions shown, under the total; if brief, without the lesser columns. */
void gflops_summary_print_regions(const gflops_view *view, gflops_page *page, bool brief);

/* What the tables leave unsaid: a peak common to all rows, where the bytes are from, the warnings,
 * and what each mark means. */
void gflops_summary_print_notes(const gflops_view *view, gflops_page *page);
void gflops_summary_print_note(const gflops_note *note, gflops_page *page);

/* Prints a view to a descriptor, fitted to its terminal. Returns 0 or a negative errno value. */
int gflops_summary_write(const gflops_profile *profile, const gflops_selection *selection, int fd,
                         void (*print)(gflops_view *view, gflops_page *page, const void *context),
                         const void *context);

typedef struct gflops_figure {
    char text[sizeof(gflops_marks) + sizeof(gflops_number)];
    gflops_tone tone;
} gflops_figure;

/* One of the row's GFLOPS_FIGURE_ values, after its marks; and the same as a cell. */
gflops_figure gflops_summary_figure(const gflops_row *row, unsigned figure);
void gflops_summary_add_figure(gflops_table *table, const gflops_row *row, unsigned figure);

/* "1.20 GFlops and 412.30 Gops", or for a row without integer work "1.20 GFlops". The figure is
 * GFLOPS_FIGURE_RATE or GFLOPS_FIGURE_PEAK. */
typedef struct gflops_rates_text {
    char text[2 * sizeof(gflops_figure) + 32];
} gflops_rates_text;
gflops_rates_text gflops_summary_rates_text(const gflops_row *row, unsigned figure);

/* Whether a row that is shown has integer work. Only then has a table columns for it. */
bool gflops_summary_shows_integers(const gflops_view *view);

/* Adds two cells, for these columns. They are empty for a row without integer operations. */
void gflops_summary_add_integers(gflops_table *table, const gflops_row *row);
#define GFLOPS_INTEGER_COLUMNS(shown)                                              \
    {.title = "Integer ops", .numeric = true, .drop_rank = 4, .hidden = !(shown)}, \
    {                                                                              \
        .title = "Gops", .numeric = true, .hidden = !(shown)                       \
    }

/* Adds six cells: flop per byte, GB/s, GFlops, percent of peak, its bar, and the peak. */
void gflops_summary_add_rates(gflops_table *table, const gflops_row *row);

/* One of the rows shown, where all are held against the same peak; else NULL. */
const gflops_row *gflops_summary_common_peak(const gflops_view *view);

/* Says that the bytes of the rows shown were declared. NULL where none were. */
const char *gflops_summary_bytes_sentence(const gflops_view *view);

/* The name as people see it: an empty one would not show. */
const char *gflops_summary_name(const gflops_row *row);

/* Prints the table that a program shows at exit to a descriptor, fitted to its terminal. */
int gflops_profile_print(const gflops_profile *profile, int fd);

/* Prints a benchmark's line, then a line for each thing that its reader must know: that no
 * operation was counted, that the rate is impossible, that the count is incomplete. */
int gflops_benchmark_print(FILE *file, const gflops_benchmark *benchmark,
                           const gflops_machine *machine);

#endif
