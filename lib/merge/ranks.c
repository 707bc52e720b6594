#include "lib/merge/ranks.h"

#include "lib/base/system/cpu_list.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* The threads that one rank ran on its CPUs. */
typedef struct cpu_demand {
    size_t node, binding;
    uint64_t threads;
} cpu_demand;

static int compare_stays(const void *a, const void *b)
{
    const gflops_stay *first = a, *second = b;
    if (first->rank != second->rank)
        return first->rank < second->rank ? -1 : 1;
    return gflops_stay_compare_starts(first, second);
}

/* Of the processes of one rank. Sources are never summed. */
static int add_portion(gflops_ranks *ranks, const gflops_entry *entry, const gflops_stay *stays,
                       size_t count)
{
    gflops_entry together = {.seconds = stays->seconds, .threads_at_once = stays->threads_at_once};
    if (count > 1 && gflops_overlap_settle(&together, stays, count) != 0)
        return -ENOMEM;
    ranks->seconds_estimated |= together.seconds_estimated;
    gflops_portion *portion = &ranks->portions[ranks->count++];
    *portion = (gflops_portion){.rank = stays->rank,
                                .seconds = together.seconds,
                                .threads = together.threads_at_once ?: 1,
                                .counted = true};
    uint32_t overflow = 0; /* which the entry has too */
    gflops_source source = gflops_entry_source(entry);
    for (size_t i = 0; i < count; i++) {
        portion->calls = gflops_count_add(portion->calls, stays[i].calls, &overflow);
        ranks->seconds_estimated |= stays[i].estimated;
        portion->flop += stays[i].flop;
        portion->worked |= stays[i].worked;
        portion->counted &= stays[i].counted && (stays[i].source == source || !stays[i].worked);
    }
    return 0;
}

static int compare_demands(const void *a, const void *b)
{
    const cpu_demand *first = a, *second = b;
    if (first->node != second->node)
        return first->node < second->node ? -1 : 1;
    return (first->binding > second->binding) - (first->binding < second->binding);
}

/* A limit of 0 is none. */
static uint64_t cap(uint64_t count, uint64_t limit)
{
    return limit && count > limit ? limit : count;
}

/* Ranks with the same CPUs share them, and all together have no more than the node gave them. */
static gflops_use use_of(const gflops_job *job, const cpu_demand *demands, size_t count,
                         unsigned at_once)
{
    gflops_cpu_set all_cpus = {0}, all_cores = {0};
    uint64_t threads = 0, cores = 0;
    for (size_t at = 0; at < count;) {
        size_t index = demands[at].binding;
        uint64_t wanted = 0;
        for (; at < count && demands[at].binding == index; at++)
            wanted += demands[at].threads;
        const gflops_binding *binding = &job->bindings[index];
        threads += cap(wanted, binding->most_threads);
        cores += cap(cap(wanted, binding->most_threads), binding->most_cores);
        gflops_cpu_list_add(&all_cpus, binding->cpus);
        gflops_cpu_list_add(&all_cores, binding->cores);
    }
    threads = cap(cap(threads, gflops_cpu_set_count(&all_cpus)), at_once);
    cores = cap(cap(cores, gflops_cpu_set_count(&all_cores)), threads);
    return (gflops_use){demands->node, (unsigned)threads, (unsigned)cores};
}

/* A rank that only waited raises no peak. */
static size_t list_demands(const gflops_ranks *ranks, cpu_demand *demands)
{
    bool any_worked = false;
    for (size_t i = 0; i < ranks->count; i++)
        any_worked |= ranks->portions[i].worked;
    size_t count = 0;
    for (size_t i = 0; i < ranks->count; i++) {
        const gflops_portion *portion = &ranks->portions[i];
        if (portion->worked || !any_worked)
            demands[count++] =
                (cpu_demand){gflops_job_node_of(ranks->job, portion->rank),
                             ranks->job->ranks[portion->rank].binding, portion->threads};
    }
    qsort(demands, count, sizeof *demands, compare_demands);
    return count;
}

static int find_uses(gflops_ranks *ranks, unsigned at_once)
{
    cpu_demand *demands = calloc(ranks->count + 1, sizeof *demands);
    ranks->uses = calloc(cap(ranks->count, ranks->job->node_count) + 1, sizeof *ranks->uses);
    bool ready = demands && ranks->uses;
    size_t count = ready ? list_demands(ranks, demands) : 0;
    for (size_t at = 0, end; at < count; at = end) {
        for (end = at; end < count && demands[end].node == demands[at].node;)
            end++;
        ranks->uses[ranks->use_count++] = use_of(ranks->job, demands + at, end - at, at_once);
    }
    free(demands);
    return ready ? 0 : -ENOMEM;
}

static int compare_shares(const void *a, const void *b)
{
    const gflops_share *first = a, *second = b;
    if (first->rank != second->rank)
        return first->rank < second->rank ? -1 : 1;
    if (first->pid != second->pid)
        return first->pid < second->pid ? -1 : 1;
    return (first->thread > second->thread) - (first->thread < second->thread);
}

int gflops_ranks_settle(gflops_entry *entry, const gflops_job *job, gflops_stay *stays,
                        size_t count)
{
    if (!job)
        return 0;
    gflops_ranks *ranks = entry->ranks = calloc(1, sizeof *ranks);
    if (!ranks || !(ranks->portions = calloc(count, sizeof *ranks->portions)))
        return -ENOMEM;
    ranks->job = job;

    if (entry->share_count > 1)
        qsort(entry->shares, entry->share_count, sizeof *entry->shares, compare_shares);
    qsort(stays, count, sizeof *stays, compare_stays);
    for (size_t at = 0, end; at < count; at = end) {
        for (end = at; end < count && stays[end].rank == stays[at].rank;)
            end++;
        if (add_portion(ranks, entry, stays + at, end - at) != 0)
            return -ENOMEM;
    }
    return job->placed ? find_uses(ranks, entry->threads_at_once) : 0;
}

void gflops_ranks_take_times(gflops_entry *entry, const gflops_entry *timed)
{
    gflops_ranks *own = entry->ranks;
    const gflops_ranks *other = timed ? timed->ranks : NULL;
    if (own && other)
        own->seconds_estimated = other->seconds_estimated;
    for (size_t i = 0, twin = 0; own && i < own->count; i++) {
        while (other && twin < other->count &&
               gflops_ranks_number_at(other, twin) < gflops_ranks_number_at(own, i))
            twin++;
        bool found = other && twin < other->count &&
                     gflops_ranks_number_at(other, twin) == gflops_ranks_number_at(own, i) &&
                     other->portions[twin].calls == own->portions[i].calls;
        own->portions[i].seconds = found ? other->portions[twin].seconds : NAN;
    }
}
