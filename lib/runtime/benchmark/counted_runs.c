#include "lib/runtime/benchmark/counted_runs.h"

#include "instrument/tracer/interface/tracer.h"
#include "lib/model/counts/bursts.h"
#include "lib/runtime/tracer/hotspots.h"

#include <errno.h>
#include <sys/auxv.h>

#define SINGLE_RUNS 2

static uint64_t runs_due(const gflops_counted_runs *counted_runs,
                         const gflops_batch_plan *batch_plan)
{
    if (!counted_runs->wanted || batch_plan->phase < GFLOPS_PHASE_SAMPLE)
        return 0;
    if (counted_runs->batches < SINGLE_RUNS)
        return 1;
    return counted_runs->batches == SINGLE_RUNS && batch_plan->phase == GFLOPS_PHASE_DONE
               ? batch_plan->runs
               : 0;
}

uint64_t gflops_counted_runs_start(gflops_counted_runs *counted_runs,
                                   const gflops_batch_plan *batch_plan, gflops_meter *meter,
                                   const gflops_site_ *site)
{
    counted_runs->batch_runs = runs_due(counted_runs, batch_plan);
    if (counted_runs->batch_runs > 0)
        gflops_trace_begin_simulating(meter, site, counted_runs->frame, counted_runs->cold);
    return counted_runs->batch_runs;
}

static void keep_thread_work(gflops_counted_runs *counted_runs, gflops_trace_count *count)
{
    if (count->thread_work.count > count->threads)
        return;
    gflops_thread_work_free(&counted_runs->thread_work);
    counted_runs->thread_work = count->thread_work;
    counted_runs->thread_work_runs = counted_runs->batch_runs;
    count->thread_work = (gflops_thread_work){0};
}

void gflops_counted_runs_stop(gflops_counted_runs *counted_runs, gflops_meter *meter)
{
    gflops_trace_count count = gflops_trace_end(meter);
    counted_runs->incomplete |= count.incomplete;
    counted_runs->wanted = count.known;
    if (count.known) {
        gflops_flop_range_add(&counted_runs->flop_range, gflops_lanes_flop(&count.lanes).all_active,
                              counted_runs->batch_runs);
        gflops_flop_range_add(&counted_runs->arithmetic_range,
                              gflops_lanes_arithmetic(&count.lanes), counted_runs->batch_runs);
        counted_runs->incomplete |= gflops_lanes_merge(&counted_runs->lanes, &count.lanes);
        gflops_lanes scaled = {0};
        counted_runs->incomplete |= gflops_bursts_scale_all(&count.lanes, &scaled);
        gflops_steady_traffic_consider(&counted_runs->steady, &scaled, counted_runs->batch_runs);
        gflops_lanes_free(&scaled);
        gflops_top_k_merge(&counted_runs->hotspots, &count.hotspots);
        keep_thread_work(counted_runs, &count);
        counted_runs->runs += counted_runs->batch_runs;
        if (counted_runs->threads < count.threads)
            counted_runs->threads = count.threads;
    }
    gflops_lanes_free(&count.lanes);
    gflops_top_k_free(&count.hotspots);
    gflops_thread_work_free(&count.thread_work);
    counted_runs->batches++;
    counted_runs->batch_runs = 0;
}

/* Under `gflops run`, that command chooses between counted bytes and declared ones. */
static int record_mean(const gflops_counted_runs *counted_runs, gflops_entry *entry)
{
    bool declared = entry->sources[GFLOPS_SOURCE_MACROS].bytes > 0 && !getauxval(GFLOPS_AT_TRACER);
    gflops_lanes lanes = {0};
    int status = gflops_steady_traffic_apply(&counted_runs->steady, &counted_runs->lanes,
                                             counted_runs->runs, declared, &lanes)
                     ? -ENOMEM
                     : gflops_tally_set_mean(&entry->sources[GFLOPS_SOURCE_TRACE], &lanes,
                                             counted_runs->runs, &entry->incomplete);
    gflops_lanes_free(&lanes);
    return status;
}

int gflops_counted_runs_record(const gflops_counted_runs *counted_runs, gflops_entry *entry)
{
    gflops_tally *macros = &entry->sources[GFLOPS_SOURCE_MACROS];
    entry->incomplete |= counted_runs->incomplete;
    if (counted_runs->incomplete & GFLOPS_INCOMPLETE_NO_TRACER && macros->length == 0)
        macros->known = false;
    if (counted_runs->runs == 0)
        return 0;

    entry->threads = entry->threads_at_once = counted_runs->threads ?: 1;
    return record_mean(counted_runs, entry)
        ?: gflops_thread_work_record(&counted_runs->thread_work, counted_runs->thread_work_runs, entry)
        ?: gflops_entry_set_hotspots(entry, &counted_runs->hotspots, counted_runs->runs);
}

void gflops_counted_runs_free(gflops_counted_runs *counted_runs)
{
    gflops_lanes_free(&counted_runs->lanes);
    gflops_top_k_free(&counted_runs->hotspots);
    gflops_thread_work_free(&counted_runs->thread_work);
}
