/* What gflops peak says of the times of single instructions. */
#include "lib/base/array.h"
#include "lib/model/format/number.h"
#include "lib/text/table.h"
#include "tools/commands/peak/output.h"

#define NONE GFLOPS_TIMING_COUNT

static const struct instruction {
    const char *name;
    gflops_timing_id scalar, chain, subnormal;
} instructions[] = {
    {"add", GFLOPS_TIMING_add_scalar, GFLOPS_TIMING_chain_add, GFLOPS_TIMING_subnormal_add},
    {"mul", GFLOPS_TIMING_mul_scalar, GFLOPS_TIMING_chain_mul, GFLOPS_TIMING_subnormal_mul},
    {"fma", GFLOPS_TIMING_fma_scalar, GFLOPS_TIMING_chain_fma, GFLOPS_TIMING_subnormal_fma},
    {"div f32", GFLOPS_TIMING_div32_scalar, GFLOPS_TIMING_chain_div32, NONE},
    {"div f64", GFLOPS_TIMING_div64_scalar, GFLOPS_TIMING_chain_div64, NONE},
    {"sqrt f32", GFLOPS_TIMING_sqrt32_scalar, GFLOPS_TIMING_chain_sqrt32, NONE},
    {"sqrt f64", GFLOPS_TIMING_sqrt64_scalar, GFLOPS_TIMING_chain_sqrt64, NONE},
    {"load", GFLOPS_TIMING_load_scalar, NONE, NONE},
    {"store", GFLOPS_TIMING_store_scalar, GFLOPS_TIMING_chain_store, NONE},
};

static void add_time(gflops_table *table, const gflops_machine *machine, gflops_timing_id timing)
{
    const gflops_timings *timings = &machine->timings;
    double nanoseconds = timing == NONE ? 0 : timings->nanoseconds[timing];
    if (nanoseconds > 0)
        gflops_table_add(table, "%s%s", timings->disturbed ? "≤" : "",
                         gflops_number_significant(nanoseconds * machine->highest_clock_ghz).text);
    else
        gflops_table_add(table, "%s", "");
}

void gflops_peak_print_timings(const gflops_machine *machine, gflops_page *page)
{
    const gflops_timings *timings = &machine->timings;
    static const gflops_width widths[] = {GFLOPS_WIDTH_scalar, GFLOPS_WIDTH_v128, GFLOPS_WIDTH_v256,
                                          GFLOPS_WIDTH_v512};
    if (!gflops_timings_exist(timings))
        return;
    const gflops_column columns[] = {
        {.title = "Instruction"},
        {.title = "Scalar", .numeric = true},
        {.title = "128-bit", .numeric = true, .drop_rank = 2},
        {.title = "256-bit",
         .numeric = true,
         .hidden = timings->nanoseconds[GFLOPS_TIMING_add_v256] == 0},
        {.title = "512-bit",
         .numeric = true,
         .hidden = timings->nanoseconds[GFLOPS_TIMING_add_v512] == 0},
        {.title = "In a chain", .numeric = true},
        {.title = "Subnormal", .numeric = true, .drop_rank = 1},
    };
    gflops_table table = {.columns = columns, .column_count = LENGTH(columns)};
    for (const struct instruction *at = instructions; at < instructions + LENGTH(instructions);
         at++) {
        gflops_table_add(&table, "%s", at->name);
        for (size_t i = 0; i < LENGTH(widths); i++)
            add_time(&table, machine, gflops_timing_at(at->scalar, widths[i]));
        add_time(&table, machine, at->chain);
        add_time(&table, machine, at->subnormal);
    }
    gflops_page_heading(page, "Cycles for each instruction, on one core");
    gflops_table_print(&table, page);
    gflops_table_free(&table);
    if (timings->disturbed)
        gflops_page_item(page, GFLOPS_TONE_WARNING, "≤ ",
                         "The cores were busy, so these times may be too long.");
}

void gflops_peak_write_timings(gflops_json *json, const gflops_timings *timings)
{
    if (!gflops_timings_exist(timings))
        return;
    gflops_json_begin_object(json, GFLOPS_TIMINGS_KEY);
    gflops_json_bool(json, "disturbed", timings->disturbed);
    for (int timing = 0; timing < GFLOPS_TIMING_COUNT; timing++)
        if (timings->nanoseconds[timing] > 0)
            gflops_json_real(json, gflops_timing_names[timing], timings->nanoseconds[timing]);
    gflops_json_end_object(json);
}
