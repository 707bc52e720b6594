/* The keys "limit" and "explanation" of an entry in the JSON report. */
#include "lib/derive/advice/advice.h"
#include "tools/formats/json.h"

#include <string.h>

static void write_factors(gflops_json *json, const gflops_explanation *explanation)
{
    if (!gflops_explanation_has_factors(explanation)) {
        gflops_json_null(json, "factors");
        return;
    }
    gflops_json_begin_object(json, "factors");
    for (int factor = 0; factor < GFLOPS_FACTOR_COUNT; factor++)
        gflops_json_real(json, gflops_factors[factor].key, explanation->factors[factor]);
    gflops_json_end_object(json);
}

static void write_place(gflops_json *json, const gflops_source_location *place)
{
    if (!place->module) {
        gflops_json_null(json, "place");
        return;
    }
    gflops_json_begin_object(json, "place");
    gflops_json_string(json, "function", place->function);
    gflops_json_string(json, "file", place->file);
    gflops_json_known(json, "line", place->line > 0, place->line);
    gflops_json_string(json, "module", place->module);
    gflops_json_whole(json, "offset", place->offset);
    gflops_json_end_object(json);
}

static void write_notices(gflops_json *json, const gflops_explanation *explanation)
{
    gflops_json_begin_object(json, "notices");
    gflops_notice notice;
    for (unsigned cursor = 0; gflops_notice_next(explanation, &cursor, &notice);)
        gflops_json_string(json, notice.key, notice.words.text);
    gflops_json_end_object(json);
}

/* Two factors may stand for one limit. */
static void write_limit_seconds(gflops_json *json, const gflops_explanation *explanation)
{
    if (!(explanation->seconds > 0))
        return;
    gflops_json_begin_object(json, "limit_seconds");
    double seconds = 0;
    for (int limit = 0; limit < GFLOPS_LIMIT_COUNT; limit++) {
        const char *key = gflops_factors[limit].limit;
        seconds += explanation->limit_seconds[limit];
        if (limit < GFLOPS_NO_LIMIT && strcmp(key, gflops_factors[limit + 1].limit) == 0)
            continue;
        if (seconds > 0)
            gflops_json_real(json, key, seconds);
        seconds = 0;
    }
    gflops_json_end_object(json);
}

static void write_bounds(gflops_json *json, const gflops_bounds *bounds)
{
    const struct {
        const char *key;
        double nanoseconds;
    } rows[] = {
        {"arithmetic", bounds->mix},
        {"divider", bounds->divider},
        {"chain", bounds->chain},
        {"dependencies", bounds->dependencies},
        {"issue", bounds->instructions},
        {"gathers", bounds->gathers},
        {"L1", bounds->memory[GFLOPS_LEVEL_L1]},
        {"L2", bounds->memory[GFLOPS_LEVEL_L2]},
        {"L3", bounds->memory[GFLOPS_LEVEL_L3]},
        {"DRAM", bounds->memory[GFLOPS_LEVEL_DRAM]},
        {"cache_latency", bounds->misses},
        {"subnormals", bounds->subnormal},
        {"branches", bounds->branches},
        {"loop_exits", bounds->exits},
    };
    gflops_json_begin_object(json, "bound_seconds");
    for (size_t i = 0; i < LENGTH(rows); i++)
        if (rows[i].nanoseconds > 0)
            gflops_json_real(json, rows[i].key, 1e-9 * rows[i].nanoseconds);
    gflops_json_end_object(json);
}

void gflops_report_write_loop(gflops_json *json, const gflops_profile *profile,
                              const gflops_function *function, const gflops_function_loop *loop)
{
    const char *key = loop ? "own" : "outside_loops";
    gflops_loop_explanation found;
    if (!gflops_loop_explain(profile, function, loop, &found)) {
        gflops_json_null(json, key);
        return;
    }
    gflops_width width = gflops_mix_width(&found.mix);
    gflops_json_begin_object(json, key);
    gflops_json_real(json, "running_seconds", found.seconds);
    gflops_json_string(json, "limit", gflops_factors[found.breakdown.limit].limit);
    gflops_json_string(json, "sentence", gflops_loop_sentence(&found).text);
    gflops_json_real(json, "trip_count", gflops_mix_trip_count(&found.mix));
    gflops_json_real(json, "instructions_per_cycle", found.instructions_per_cycle);
    gflops_json_string(json, "width",
                       width < GFLOPS_WIDTH_COUNT ? gflops_widths[width].name : NULL);
    gflops_json_real(json, "model_seconds", 1e-9 * gflops_bounds_time(&found.bounds));
    write_bounds(json, &found.bounds);
    gflops_json_end_object(json);
}

void gflops_report_write_limit(gflops_json *json, const gflops_profile *profile,
                               const gflops_row *row)
{
    gflops_explanation explanation = gflops_explain(profile, row);
    gflops_json_string(json, "limit", gflops_explanation_limit(&explanation));
    write_limit_seconds(json, &explanation);
    if (explanation.diagnosis == GFLOPS_DIAGNOSIS_NOT_TRACED) {
        gflops_json_null(json, "explanation");
        return;
    }
    bool limited = explanation.diagnosis == GFLOPS_DIAGNOSIS_LIMITED;
    bool memory = gflops_explanation_has_factors(&explanation) &&
                  explanation.factors[GFLOPS_FACTOR_memory] != 1;
    gflops_sentence advice = gflops_explanation_advice(&explanation);
    gflops_json_begin_object(json, "explanation");
    write_factors(json, &explanation);
    gflops_json_string(json, "chief", limited ? gflops_factors[explanation.chief].key : NULL);
    gflops_json_string(json, "memory_level", memory ? gflops_level_name(explanation.level) : NULL);
    gflops_json_bool(json, "rough", explanation.rough);
    gflops_json_string(json, "sentence", gflops_explanation_sentence(&explanation).text);
    gflops_json_string(json, "advice", *advice.text ? advice.text : NULL);
    write_place(json, &explanation.place);
    write_notices(json, &explanation);
    gflops_json_end_object(json);
}
