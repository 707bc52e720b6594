#include "tools/commands/peak/output.h"

#include "lib/base/array.h"
#include "lib/measure/kernels/kernel.h"
#include "lib/model/format/number.h"
#include "lib/store/json/writer.h"
#include "lib/text/table.h"

#include <string.h>

static bool is_roof(const gflops_peak *peak)
{
    const gflops_kernel *roof = gflops_kernel_roof(gflops_peak_unit(peak));
    return roof && strcmp(peak->isa, roof->isa) == 0 &&
           strcmp(peak->kernel, gflops_kernel_name(roof)) == 0;
}

static void add_rate(gflops_table *table, const gflops_peak *peak)
{
    gflops_table_add(table, "%s%s", peak->disturbed ? "≥" : "",
                     gflops_number_rate(peak->gflops, "").text);
    if (peak->disturbed)
        gflops_table_tone(table, GFLOPS_TONE_WARNING);
    else if (is_roof(peak))
        gflops_table_tone(table, GFLOPS_TONE_STRONG);
}

static void add_kernel(gflops_table *table, const gflops_peak *peak)
{
    gflops_table_add(table, "%s", gflops_precisions[peak->precision].name);
    gflops_table_add(table, "%s", peak->isa);
    gflops_table_add(table, "%s", peak->kernel);
}

static void add_rate_on(gflops_table *table, const gflops_machine *machine,
                        const gflops_peak *kernel, unsigned threads)
{
    for (size_t i = 0; i < machine->peak_count; i++) {
        if (gflops_peaks_are_one_series(&machine->peaks[i], kernel) &&
            machine->peaks[i].threads == threads) {
            add_rate(table, &machine->peaks[i]);
            return;
        }
    }
    gflops_table_add(table, GFLOPS_UNKNOWN_TEXT);
}

static void print_kernels(const gflops_machine *machine, gflops_page *page)
{
    unsigned most = 1;
    for (size_t i = 0; i < machine->peak_count; i++)
        most = machine->peaks[i].threads > most ? machine->peaks[i].threads : most;
    char all[32];
    snprintf(all, sizeof all, "%u threads", most);
    const gflops_column columns[] = {
        {.title = "Precision"},
        {.title = "ISA"},
        {.title = "Kernel"},
        {.title = "Per cycle", .numeric = true, .drop_rank = 1},
        {.title = "1 thread", .numeric = true},
        {.title = all, .numeric = true, .hidden = most == 1},
    };

    gflops_table table = {.columns = columns, .column_count = LENGTH(columns)};
    for (size_t i = 0; i < machine->peak_count; i++) {
        const gflops_peak *peak = &machine->peaks[i];
        if (i > 0 && gflops_peaks_are_one_series(peak, peak - 1))
            continue;
        add_kernel(&table, peak);
        gflops_table_add(&table, "%.4g", peak->flop_per_cycle);
        add_rate_on(&table, machine, peak, 1);
        add_rate_on(&table, machine, peak, most);
    }
    gflops_page_heading(page, "Flop per cycle of one core, and GFlops, by kernel");
    gflops_table_print(&table, page);
    gflops_table_free(&table);
}

static void print_roofs(const gflops_machine *machine, gflops_page *page)
{
    static const gflops_column columns[] = {
        {.title = "Precision"},
        {.title = "ISA", .drop_rank = 1},
        {.title = "Kernel", .drop_rank = 2},
        {.title = "Threads", .numeric = true},
        {.title = "Flop per cycle", .numeric = true},
        {.title = "GHz", .numeric = true},
        {.title = "GFlops", .numeric = true},
    };
    gflops_table table = {.columns = columns, .column_count = LENGTH(columns)};
    for (size_t i = 0; i < machine->peak_count; i++) {
        const gflops_peak *peak = &machine->peaks[i];
        if (!is_roof(peak))
            continue;
        add_kernel(&table, peak);
        gflops_table_add(&table, "%u", peak->threads);
        gflops_table_add(&table, "%.5g", peak->flop_per_cycle);
        gflops_table_add(&table, "%.2f", peak->gflops / peak->flop_per_cycle);
        add_rate(&table, peak);
    }
    if (table.cell_count > 0) {
        gflops_page_heading(page, "Peaks that work is held against");
        gflops_table_print(&table, page);
    }
    gflops_table_free(&table);
}

static int print_page(const gflops_peak_result *result, gflops_page page)
{
    const gflops_machine *machine = &result->machine;
    gflops_page_heading(&page, "Machine");
    gflops_page_item(&page, GFLOPS_TONE_PLAIN, "", "%s, %s, %u CPU%s allowed, on %u core%s",
                     *machine->cpu ? machine->cpu : "Unknown CPU", machine->arch, machine->cores,
                     machine->cores == 1 ? "" : "s", machine->physical_cores,
                     machine->physical_cores == 1 ? "" : "s");
    gflops_peak_print_caches(machine, &page);
    if (machine->peak_count > 0)
        print_kernels(machine, &page);
    print_roofs(machine, &page);
    if (machine->peak_count > 0 &&
        gflops_precision_is_integer(machine->peaks[machine->peak_count - 1].precision))
        gflops_page_item(&page, GFLOPS_TONE_FAINT, "",
                         "The figures of int8 and int16 are integer operations, 2 for a product.");
    gflops_peak_print_timings(machine, &page);
    gflops_peak_print_bandwidths(result, &page);

    size_t disturbed = 0;
    for (size_t i = 0; i < machine->peak_count; i++)
        disturbed += machine->peaks[i].disturbed;
    for (size_t i = 0; i < machine->bandwidth_count; i++)
        disturbed += machine->bandwidths[i].disturbed;
    if (disturbed > 0) {
        gflops_page_break(&page);
        gflops_page_item(&page, GFLOPS_TONE_WARNING, "≥ ",
                         "The machine was busy, so the true figure may be higher (%zu of %zu). Run "
                         "again when it is quiet.",
                         disturbed, machine->peak_count + machine->bandwidth_count);
    }
    return page.status;
}

int gflops_peak_text(const gflops_peak_result *result, FILE *file)
{
    return print_page(result, gflops_page_text(file, fileno(file)));
}

int gflops_peak_markdown(const gflops_peak_result *result, FILE *file)
{
    return print_page(result, gflops_page_markdown(file));
}

static void add_blanks(gflops_table *table, int count)
{
    while (count-- > 0)
        gflops_table_add(table, "%s", "");
}

static void add_peak_row(gflops_table *table, const gflops_peak *peak)
{
    add_kernel(table, peak);
    gflops_table_add(table, "%u", peak->threads);
    gflops_table_add(table, "%s", gflops_number_exact(peak->gflops).text);
    gflops_table_add(table, "%s", peak->disturbed ? "true" : "false");
    gflops_table_add(table, "%s", is_roof(peak) ? "true" : "false");
    add_blanks(table, 3);
    gflops_table_add(table, "%s", gflops_number_exact(peak->flop_per_cycle).text);
}

static void add_bandwidth_row(gflops_table *table, const gflops_bandwidth *bandwidth)
{
    add_blanks(table, 1);
    gflops_table_add(table, "%s", gflops_streams_widest()->isa);
    gflops_table_add(table, "%s", bandwidth->kernel);
    gflops_table_add(table, "%u", bandwidth->threads);
    add_blanks(table, 1);
    gflops_table_add(table, "%s", bandwidth->disturbed ? "true" : "false");
    gflops_table_add(table, "true");
    gflops_table_add(table, "%s", gflops_level_name(bandwidth->level));
    gflops_table_add(table, "%s", gflops_number_exact(bandwidth->gbytes_per_second).text);
    gflops_table_add(table, "%s", gflops_number_whole(bandwidth->working_set_bytes).text);
    add_blanks(table, 1);
}

int gflops_peak_csv(const gflops_peak_result *result, FILE *file)
{
    static const gflops_column columns[] = {
        {.title = "precision"},
        {.title = "isa"},
        {.title = "kernel"},
        {.title = "threads", .numeric = true},
        {.title = "gflops", .numeric = true},
        {.title = "disturbed"},
        {.title = "roof"},
        {.title = "level"},
        {.title = "gbytes_per_second", .numeric = true},
        {.title = "working_set_bytes", .numeric = true},
        {.title = "flop_per_cycle", .numeric = true},
    };
    const gflops_machine *machine = &result->machine;
    gflops_table table = {.columns = columns, .column_count = LENGTH(columns)};
    for (size_t i = 0; i < machine->peak_count; i++)
        add_peak_row(&table, &machine->peaks[i]);
    for (size_t i = 0; i < machine->bandwidth_count; i++)
        add_bandwidth_row(&table, &machine->bandwidths[i]);
    int status = gflops_table_print_csv(&table, file);
    gflops_table_free(&table);
    return status;
}

static void write_peak(gflops_json *json, const gflops_peak *peak)
{
    gflops_json_begin_object(json, NULL);
    gflops_json_string(json, "precision", gflops_precisions[peak->precision].name);
    gflops_json_string(json, "isa", peak->isa);
    gflops_json_string(json, "kernel", peak->kernel);
    gflops_json_whole(json, "threads", peak->threads);
    gflops_json_real(json, "gflops", peak->gflops);
    gflops_json_real(json, "flop_per_cycle", peak->flop_per_cycle);
    gflops_json_bool(json, "disturbed", peak->disturbed);
    gflops_json_bool(json, "roof", is_roof(peak));
    gflops_json_end_object(json);
}

/* The whole is also a profile's "machine" object. */
int gflops_peak_json(const gflops_peak_result *result, FILE *file)
{
    const gflops_machine *machine = &result->machine;
    gflops_json json = {.file = file};
    gflops_json_begin_object(&json, NULL);
    gflops_json_string(&json, "fingerprint", machine->fingerprint);
    gflops_json_string(&json, "cpu", *machine->cpu ? machine->cpu : NULL);
    gflops_json_string(&json, "arch", machine->arch);
    gflops_json_string(&json, "isas", machine->isas);
    gflops_json_whole(&json, "cores", machine->cores);
    gflops_json_whole(&json, "physical_cores", machine->physical_cores);
    if (machine->highest_clock_ghz > 0)
        gflops_json_real(&json, "highest_clock_ghz", machine->highest_clock_ghz);
    gflops_json_begin_array(&json, "peaks");
    for (size_t i = 0; i < machine->peak_count; i++)
        write_peak(&json, &machine->peaks[i]);
    gflops_json_end_array(&json);
    gflops_peak_write_timings(&json, &machine->timings);
    gflops_peak_write_memory(&json, result);
    gflops_json_end_object(&json);
    return json.status;
}
