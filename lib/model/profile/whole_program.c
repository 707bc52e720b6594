#include "lib/model/profile/whole_program.h"

#include "lib/model/profile/job.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const gflops_ending_names[] = {
    [GFLOPS_ENDING_EXIT] = "exit",
    [GFLOPS_ENDING_SIGNAL] = "signal",
    [GFLOPS_ENDING_EXEC] = "exec",
    [GFLOPS_ENDING_RUNNING] = "running",
};

const char *const gflops_run_timing_names[] = {
    [GFLOPS_RUN_TIMING_TRACED] = "traced",
    [GFLOPS_RUN_TIMING_NATIVE] = "native",
    [GFLOPS_RUN_TIMING_UNTRACED] = "untraced",
    [GFLOPS_RUN_TIMING_MIXED] = "mixed",
};

bool gflops_whole_exists(const gflops_whole *whole)
{
    return whole->command || whole->timing != GFLOPS_RUN_TIMING_UNKNOWN ||
           whole->function_count > 0 || whole->execution_count > 0 ||
           whole->timeline.step_count > 0;
}

const char *gflops_function_module_name(const gflops_function *function)
{
    return *function->module == '[' ? function->module : basename(function->module);
}

gflops_cost gflops_function_cost(const gflops_function *function)
{
    return (gflops_cost){function->entry.sources[GFLOPS_SOURCE_TRACE], function->samples,
                         .seconds = function->thread_seconds};
}

int gflops_cost_add(gflops_cost *sum, const gflops_cost *part, uint32_t *incomplete)
{
    return gflops_record_absorb(&gflops_cost_schema, sum, (gflops_cost *)part, false, incomplete);
}

void gflops_function_scale(gflops_function *function, gflops_scale scale)
{
    gflops_entry *entry = &function->entry;
    gflops_record_scale(&gflops_function_schema, function, scale);
    entry->seconds = function->samples > 0 ? entry->seconds * scale.seconds : NAN;
    for (size_t i = 0; i < entry->share_count; i++) {
        gflops_tally_scale(&entry->shares[i].tally, scale.counts);
        entry->shares[i].seconds *= scale.seconds;
    }
    for (size_t i = 0; entry->ranks && i < entry->ranks->count; i++)
        entry->ranks->portions[i].seconds *= scale.seconds;
}

int gflops_whole_take_stacks(gflops_whole *whole, gflops_whole *other)
{
    /* They are all that its schema adds up at the top. */
    int status = 0;
    GFLOPS_EACH_FIELD (field, &gflops_whole_schema)
        if (field->merge == GFLOPS_MERGE_SUM)
            status = status ?: gflops_field_absorb(field, whole, other, false, NULL);
    return status;
}

static double step_seconds(const gflops_timeline *timeline, size_t index)
{
    return timeline->steps[index].end - (index > 0 ? timeline->steps[index - 1].end : 0);
}

static int extend_step(gflops_interval *step, double end, const gflops_tally *work)
{
    /* The total is at least as large as any step, and carries the mark of an overflow. */
    uint32_t overflow = 0;
    if (end > step->end)
        step->end = end;
    return gflops_tally_add(&step->tally, work, &overflow);
}

/* Joins the steps in pairs. */
static int coarsen(gflops_timeline *timeline)
{
    int status = 0;
    size_t count = timeline->step_count / 2;
    for (size_t i = 0; i < count; i++) {
        gflops_interval first = timeline->steps[2 * i], second = timeline->steps[2 * i + 1];
        status = extend_step(&first, second.end, &second.tally) ?: status;
        gflops_tally_free(&second.tally);
        timeline->steps[i] = first;
    }
    timeline->step_count = count;
    /* A little under the mean, or steps that come a moment early would be joined to the next. */
    timeline->grain = 0.9 * timeline->steps[count - 1].end / (double)count;
    return status;
}

int gflops_timeline_add(gflops_timeline *timeline, double end, const gflops_tally *work)
{
    size_t count = timeline->step_count;
    if (count > 0 && (end <= timeline->steps[count - 1].end ||
                      step_seconds(timeline, count - 1) < timeline->grain))
        return extend_step(&timeline->steps[count - 1], end, work);

    if (count == GFLOPS_PROFILE_MAX_STEPS) {
        int status = coarsen(timeline);
        if (status < 0)
            return status;
    }
    gflops_interval *steps = reallocarray(timeline->steps, timeline->step_count + 1, sizeof *steps);
    if (!steps)
        return -ENOMEM;
    timeline->steps = steps;
    steps[timeline->step_count] = (gflops_interval){0};
    return extend_step(&steps[timeline->step_count++], end, work);
}

void gflops_timeline_free(gflops_timeline *timeline)
{
    for (size_t i = 0; i < timeline->step_count; i++)
        gflops_tally_free(&timeline->steps[i].tally);
    free(timeline->steps);
    *timeline = (gflops_timeline){0};
}

void gflops_execution_free(gflops_execution *execution)
{
    gflops_record_free(&gflops_execution_schema, execution);
}

void gflops_whole_free(gflops_whole *whole)
{
    gflops_record_free(&gflops_whole_schema, whole);
}

bool gflops_function_has_rate(const gflops_function *function)
{
    return function->samples >= GFLOPS_SAMPLES_FOR_A_RATE;
}
