#include "tools/record/sampler/load.h"

#include <stdlib.h>
#include <sys/param.h>

/* Threads that wait for a core have not yet told of the last few. */
#define LEAST_ROUNDS 8

static double lost_share(const struct gflops_round_load *load)
{
    uint32_t in_overhead = load->threads[GFLOPS_ACTIVITY_OVERHEAD];
    return in_overhead ? (double)in_overhead / (in_overhead + load->threads[GFLOPS_ACTIVITY_WORK])
                       : 0;
}

static unsigned threads_of(const struct gflops_round_load *load)
{
    return load->threads[GFLOPS_ACTIVITY_WORK] + load->threads[GFLOPS_ACTIVITY_WAIT] +
           load->threads[GFLOPS_ACTIVITY_OVERHEAD];
}

double gflops_load_add(gflops_load *load, uint64_t last, uint64_t count, gflops_activity activity)
{
    uint64_t unplaced = count;
    double added_waits = 0;
    for (uint64_t age = 0; age < MIN(count, GFLOPS_LOAD_ROUNDS); age++) {
        struct gflops_round_load *each = &load->rounds[(last - age) % GFLOPS_LOAD_ROUNDS];
        if (each->round < last - age)
            *each = (struct gflops_round_load){.round = last - age};
        if (each->round != last - age)
            continue;
        load->lost_rounds -= lost_share(each);
        added_waits -= lost_share(each) * each->threads[GFLOPS_ACTIVITY_WAIT];
        each->threads[activity]++;
        load->lost_rounds += lost_share(each);
        added_waits += lost_share(each) * each->threads[GFLOPS_ACTIVITY_WAIT];
        unplaced--;
    }
    if (activity == GFLOPS_ACTIVITY_OVERHEAD) {
        load->overhead_rounds += count;
        load->lost_rounds += (double)unplaced;
    }
    load->has_waits |= activity == GFLOPS_ACTIVITY_WAIT;
    return added_waits;
}

double gflops_load_add_preemption(gflops_load *load, uint64_t last, uint64_t count)
{
    unsigned threads = MAX(threads_of(&load->rounds[(last - 1) % GFLOPS_LOAD_ROUNDS]), 1);
    load->overhead_rounds += count;
    load->lost_rounds += (double)count / (load->has_waits ? 1 : threads);
    return load->has_waits ? (double)count * (threads - 1) : 0;
}

static int compare_counts(const void *a, const void *b)
{
    unsigned first = *(const unsigned *)a, second = *(const unsigned *)b;
    return (first > second) - (first < second);
}

unsigned gflops_load_take_threads(gflops_load *load, uint64_t round)
{
    unsigned counts[GFLOPS_LOAD_ROUNDS];
    size_t length = 0;
    uint64_t rounds = MIN(MAX(round - load->taken, LEAST_ROUNDS), GFLOPS_LOAD_ROUNDS);
    for (uint64_t age = 0; age < rounds; age++) {
        const struct gflops_round_load *each = &load->rounds[(round - age) % GFLOPS_LOAD_ROUNDS];
        if (each->round == round - age && threads_of(each) > 0)
            counts[length++] = threads_of(each);
    }
    load->taken = round;
    qsort(counts, length, sizeof *counts, compare_counts);
    return length > 0 ? counts[length - 1 - length / 10] : 0;
}
