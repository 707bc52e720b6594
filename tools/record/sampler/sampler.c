#include "tools/record/sampler/sampler.h"

#include <sys/param.h>

/* A little faster than was asked, so as not to keep step with the kernel's tick or a program's. */
#define NANOSECONDS_PER_HERTZ 997000000

gflops_sampler gflops_sampler_make(gflops_attribution *attribution, unsigned hertz)
{
    return (gflops_sampler){attribution, .period = NANOSECONDS_PER_HERTZ / hertz};
}

void gflops_sampler_free(gflops_sampler *sampler)
{
    gflops_unwinder_free(&sampler->unwinder);
}

uint64_t gflops_sampler_take_rounds(const gflops_sampler *sampler, int64_t *nanoseconds,
                                    uint64_t most)
{
    if (*nanoseconds <= 0)
        return 0;
    uint64_t rounds = MIN(((uint64_t)*nanoseconds + sampler->period / 2) / sampler->period, most);
    *nanoseconds = (int64_t)((uint64_t)*nanoseconds - rounds * sampler->period);
    return rounds;
}

static bool is_added_wait(gflops_sampler *sampler, const gflops_sample *sample, uint64_t rounds,
                          gflops_call_path *path)
{
    if (sample->part != GFLOPS_TIME_running || sampler->added_waits < (double)rounds)
        return false;
    *path = gflops_attribution_path_of(sampler->attribution, sample);
    if (!gflops_attribution_is_wait(sampler->attribution, *path))
        return false;
    sampler->added_waits -= (double)rounds;
    gflops_attribution_add_overhead(sampler->attribution, sample->region, sample->seconds);
    return true;
}

gflops_call_path gflops_sampler_add(gflops_sampler *sampler, const gflops_observation *seen)
{
    gflops_frames frames;
    frames.depth = seen->where != NULL;
    frames.cut = true;
    if (seen->where) {
        frames.places[0] =
            gflops_address_space_place(seen->where->space, seen->where->pc, sampler->attribution);
        if (seen->where->stack)
            gflops_unwinder_walk(&sampler->unwinder, sampler->attribution, seen->where, &frames);
    }

    /* The parts are in the order in which they go back in time: it slept, waited, and ran. */
    uint64_t round = seen->time / sampler->period;
    gflops_call_path path = seen->path;
    for (int part = 0; part < GFLOPS_TIME_PART_COUNT; part++) {
        if (seen->rounds[part] == 0)
            continue;
        gflops_sample sample = {
            frames.places,
            frames.depth,
            frames.cut,
            .lacks_callers = seen->where && !seen->where->stack,
            .part = part,
            .region = seen->region,
            .in_kernel = part == GFLOPS_TIME_kernel ||
                         (part == GFLOPS_TIME_waiting_for_core && seen->waited_in_kernel),
            .seconds = gflops_sampler_seconds(sampler, (double)seen->rounds[part]),
            .round = round,
            .earlier_rounds = (uint32_t)MIN(seen->rounds[part] - 1, UINT16_MAX),
            .clock_ghz = part == GFLOPS_TIME_running ? seen->clock_ghz : 0,
            .path = seen->path,
        };
        sampler->clock_ghz_sum += sample.clock_ghz;
        sampler->clock_readings += sample.clock_ghz > 0;
        if (!is_added_wait(sampler, &sample, seen->rounds[part], &path))
            path = gflops_attribution_add_sample(sampler->attribution, &sample);
        round -= seen->rounds[part];
    }
    return path;
}
