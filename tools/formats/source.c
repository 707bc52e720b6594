/* The report as annotated source: for each function shown, the lines that did its work, and the
 * instructions of its hottest loops. */
#include "lib/derive/calls/short_name.h"
#include "lib/derive/script_view.h"
#include "lib/derive/whole_program_view.h"
#include "lib/model/profile/code_owner.h"
#include "tools/formats/listing.h"
#include "tools/formats/sections/cost.h"
#include "tools/formats/sections/loops.h"

enum {
    FIRST_INTEGER = GFLOPS_COST_COLUMN_COUNT,
    NUMBER = FIRST_INTEGER + 2,
    SOURCE,
    COLUMN_COUNT
};

/* Prints a table for each file of one function. */
typedef struct source_printer {
    const gflops_view *view;
    const gflops_function *function;
    gflops_page *page;
    gflops_column columns[COLUMN_COUNT];
    gflops_table table;
} source_printer;

static void add_blanks(gflops_table *table)
{
    for (int i = 0; i < NUMBER; i++)
        gflops_table_add(table, "%s", "");
}

static void begin_file(void *context)
{
    source_printer *printer = context;
    printer->table = (gflops_table){.columns = printer->columns, .column_count = COLUMN_COUNT};
}

static void add_line(void *context, const gflops_listed_line *line)
{
    source_printer *printer = context;
    gflops_table *table = &printer->table;
    if (line->follows_gap) {
        add_blanks(table);
        gflops_table_add(table, "⋮");
        gflops_table_add(table, "%s", "");
    }
    if (line->cost) {
        gflops_entry entry;
        gflops_row row = gflops_view_cost_row(printer->view, line->cost,
                                              printer->function->entry.incomplete, &entry);
        gflops_report_add_cost(table, printer->view, &row, line->cost);
        gflops_summary_add_integers(table, &row);
    } else {
        add_blanks(table);
    }
    gflops_table_add(table, "%u", line->number);
    gflops_table_tone(table, GFLOPS_TONE_FAINT);
    if (!line->text && line->inlined)
        gflops_table_add(table, "(in %s)", gflops_short_name_of(line->inlined).text);
    else
        gflops_table_add(table, "%s", line->text ?: "");
    gflops_table_tone(table, line->cost && line->text ? GFLOPS_TONE_PLAIN : GFLOPS_TONE_FAINT);
}

static void end_file(void *context, const gflops_listed_file *file)
{
    source_printer *printer = context;
    gflops_page *page = printer->page;
    gflops_page_break(page);
    gflops_page_item(page, GFLOPS_TONE_FAINT, "", "%s", file->path);
    if (file->obstacle)
        gflops_page_item(page, GFLOPS_TONE_WARNING, "Not shown: ", "%s.", file->obstacle);
    if (file->warning)
        gflops_page_item(page, GFLOPS_TONE_WARNING, "Warning: ", "%s", file->warning);
    gflops_table_print(&printer->table, page);
    gflops_table_free(&printer->table);
}

static void print_lines(const gflops_report *report, const gflops_function *function,
                        gflops_page *page)
{
    source_printer printer = {
        .view = report->view,
        .function = function,
        .page = page,
        .columns[FIRST_INTEGER] =
            {.title = "Integer ops",
             .numeric = true,
             .hidden = !gflops_view_function_row(report->view, function)->metrics.has_integer_work},
        .columns[FIRST_INTEGER + 1] = {.title = "Gops", .hidden = true},
        .columns[NUMBER] = {.title = "Line", .numeric = true},
        .columns[SOURCE] = {.title = "Source", .elastic = true, .prose = true, .kept_width = 72},
    };
    gflops_report_cost_columns(printer.columns, report->view, "Time");
    printer.columns[FIRST_INTEGER - 1].hidden = true;
    int status = gflops_listing_walk(&(gflops_listing){
        .profile = report->view->profile,
        .function = function,
        .folder = report->source_folder,
        .begin_file = begin_file,
        .add_line = add_line,
        .end_file = end_file,
        .context = &printer,
    });
    page->status = page->status ?: status;
}

static void print_function(const gflops_report *report, const gflops_row *row, gflops_page *page)
{
    const gflops_function *function = row->function;
    gflops_page_heading(
        page, "%s (%s): %s flop, %s sample%s", function->entry.name,
        gflops_function_module_name(function), gflops_summary_figure(row, GFLOPS_FIGURE_FLOP).text,
        gflops_number_grouped(function->samples).text, function->samples == 1 ? "" : "s");
    if (function->line_count == 0) {
        /* A module in brackets, such as [jit], is no file that could be built again. */
        gflops_page_item(page, GFLOPS_TONE_FAINT, "", "It has no lines%s.",
                         *function->module == '[' ? "" : "; they come from debug information (-g)");
        return;
    }
    print_lines(report, function, page);

    gflops_wide placed = 0;
    for (size_t i = 0; i < function->line_count; i++)
        placed += gflops_tally_flop(&function->lines[i].cost.tally);
    if (placed < row->metrics.flop)
        gflops_page_item(page, GFLOPS_TONE_FAINT, "", "%s of its flop are on no line.",
                         gflops_number_grouped(row->metrics.flop - placed).text);
}

int gflops_report_source(const gflops_report *report, FILE *file)
{
    const gflops_view *view = report->view;
    gflops_page page = gflops_page_text(file, fileno(file));
    const gflops_script_view *script = gflops_view_leading_script(view);
    if (script && script->view.function_count > 0) {
        gflops_report of_script = {&view->script->view, .source_folder = report->source_folder};
        for (size_t i = 0; i < script->view.function_count && !ferror(file); i++)
            if (!gflops_script_file_is_frozen(script->view.functions[i]->function->file))
                print_function(&of_script, script->view.functions[i], &page);
        gflops_page_break(&page);
        gflops_page_item(&page, GFLOPS_TONE_FAINT, "", "%s",
                         gflops_script_view_sentence(view).text);
    }
    for (size_t i = 0; i < view->function_count && !ferror(file); i++) {
        print_function(report, view->functions[i], &page);
        gflops_report_instructions(report, view->functions[i], &page);
    }
    gflops_page_break(&page);
    if (view->function_count < view->busy_function_count)
        gflops_page_item(&page, GFLOPS_TONE_FAINT, "",
                         "%s of %s functions are shown; --filter and --top choose others.",
                         gflops_number_grouped(view->function_count).text,
                         gflops_number_grouped(view->busy_function_count).text);
    gflops_summary_print_notes(view, &page);
    return page.status;
}
