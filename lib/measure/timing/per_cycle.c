/* A burst is a few samples of one loop, of some microseconds each, with readings of the clock
 * before, between and after them. Interference only adds time to either, so the burst's figure is
 * its best sample over its highest reading. The readings are so close to the samples that they see
 * the same clock, even on cores that lower it for wide vectors.
 *
 * The loop's figure is that of its second-best burst, which one misread clock cannot raise. */
#include "lib/measure/timing/per_cycle.h"

#include "lib/base/clock.h"
#include "lib/measure/timing/core_clock.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#define SAMPLES_PER_BURST 3
#define SAMPLE_NANOSECONDS 6000
#define SAMPLE_TIMER_STEPS 200
/* Some cores take 20 us to wake the upper halves of their vector units. */
#define WARMING_SAMPLES 4

/* A busy core must not spoil the figures, but each move may have to wait for a time slice. */
#define NANOSECONDS_ON_ONE_CPU 4000000
#define LONGEST_NANOSECONDS 250000000
#define LEAST_PASSES 3
/* Where those left a loop without two good bursts. One missing timing leaves a profile with none.
 */
#define PASSES_FOR_A_FIGURE 10

#define ROUNDING_TOLERANCE 0.025
#define STATE_ALIGNMENT 64

typedef struct best_two {
    double best, second;
} best_two;

typedef struct timed_trial {
    char *state;
    uint64_t iterations;
    best_two per_cycle;
} timed_trial;

typedef struct measuring {
    gflops_cycle_trial *trials;
    timed_trial *timed;
    size_t count;
    unsigned passes;
    const int *cpus;
    unsigned cpu_count;
    uint64_t sample_nanoseconds, timer_nanoseconds;
    best_two clock_ghz;
} measuring;

double gflops_per_cycle_round(double instructions_per_cycle)
{
    double rate = instructions_per_cycle;
    double nearest = rate > 0.8 ? round(rate) : 2 / round(2 / rate);
    return fabs(rate / nearest - 1) <= ROUNDING_TOLERANCE ? nearest : 0;
}

static void offer(best_two *two, double value)
{
    two->second = fmax(two->second, fmin(two->best, value));
    two->best = fmax(two->best, value);
}

static uint64_t time_loop(const gflops_timed_loop *loop, void *state, uint64_t iterations)
{
    uint64_t start = gflops_clock_nanoseconds();
    loop->run(loop->context, state, iterations);
    return gflops_clock_nanoseconds() - start;
}

static void run_burst(measuring *own, const gflops_timed_loop *loop, timed_trial *timed)
{
    while (time_loop(loop, timed->state, WARMING_SAMPLES * timed->iterations) <
           WARMING_SAMPLES * own->sample_nanoseconds)
        timed->iterations += timed->iterations / 2 + 1;

    uint64_t least = UINT64_MAX;
    double clock_ghz = gflops_core_clock_ghz();
    for (int i = 0; i < SAMPLES_PER_BURST; i++) {
        uint64_t nanoseconds = time_loop(loop, timed->state, timed->iterations);
        least = nanoseconds < least ? nanoseconds : least;
        clock_ghz = fmax(clock_ghz, gflops_core_clock_ghz());
    }
    /* An interruption while warming can leave the samples too short for the timer. */
    if (least < own->sample_nanoseconds / 2 || clock_ghz == 0)
        return;
    double cycles = (double)(least - own->timer_nanoseconds) * clock_ghz;
    offer(&timed->per_cycle, (double)timed->iterations * loop->units_per_iteration / cycles);
    offer(&own->clock_ghz, clock_ghz);
}

/* Returns whether the figure needs no more bursts. */
static bool conclude(gflops_cycle_trial *trial, double per_cycle)
{
    double size = trial->units_per_instruction;
    double rounded =
        size > 0 && per_cycle > 0 ? size * gflops_per_cycle_round(per_cycle / size) : 0;
    trial->per_cycle = rounded ?: per_cycle;
    return per_cycle > 0 && (rounded > 0 || !trial->fills_pipes);
}

static void *run_passes(void *argument)
{
    measuring *own = argument;
    unsigned visits = 0;
    gflops_timing_thread_pin(own->cpus[0]);
    for (size_t i = 0; i < own->count; i++) {
        const gflops_timed_loop *loop = &own->trials[i].loop;
        own->trials[i].wrong = !loop->prepare(loop->context, own->timed[i].state, 0);
    }

    uint64_t start = gflops_clock_nanoseconds(), arrived = start;
    for (unsigned pass = 1;; pass++) {
        bool settled = pass >= own->passes;
        unsigned least = LEAST_PASSES;
        for (size_t i = 0; i < own->count; i++) {
            if (own->trials[i].wrong)
                continue;
            run_burst(own, &own->trials[i].loop, &own->timed[i]);
            settled &= conclude(&own->trials[i], own->timed[i].per_cycle.second);
            least = own->trials[i].per_cycle > 0 ? least : PASSES_FOR_A_FIGURE;
        }
        uint64_t now = gflops_clock_nanoseconds();
        if (settled || (pass >= least && now - start > LONGEST_NANOSECONDS))
            return NULL;
        if (now - arrived > NANOSECONDS_ON_ONE_CPU) {
            gflops_timing_thread_pin(own->cpus[++visits % own->cpu_count]);
            arrived = gflops_clock_nanoseconds();
        }
    }
}

static size_t state_bytes(const gflops_cycle_trial *trial)
{
    return trial->loop.state_size + -trial->loop.state_size % STATE_ALIGNMENT;
}

int gflops_per_cycle_measure(gflops_cycle_trial *trials, size_t count, unsigned passes,
                             const int *cpus, unsigned cpu_count, double *clock_ghz)
{
    *clock_ghz = 0;
    uint64_t step = gflops_timer_step_nanoseconds();
    if (count == 0 || step == 0)
        return count == 0 ? 0 : -ETIME;
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += state_bytes(&trials[i]);
    char *states = aligned_alloc(STATE_ALIGNMENT, bytes);
    measuring own = {trials,
                     calloc(count, sizeof *own.timed),
                     count,
                     passes,
                     cpus,
                     cpu_count,
                     .timer_nanoseconds = step,
                     .sample_nanoseconds =
                         (uint64_t)fmax(SAMPLE_NANOSECONDS, SAMPLE_TIMER_STEPS * (double)step)};

    int error = states && own.timed ? 0 : ENOMEM;
    for (size_t i = 0, offset = 0; !error && i < count; offset += state_bytes(&trials[i++]))
        own.timed[i] = (timed_trial){states + offset, .iterations = 1};
    pthread_t thread;
    if (!error && !(error = gflops_timing_thread_start(&thread, run_passes, &own)))
        pthread_join(thread, NULL);
    *clock_ghz = own.clock_ghz.second;
    free(own.timed);
    free(states);
    return -error;
}
