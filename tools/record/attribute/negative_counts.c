#include "tools/record/attribute/negative_counts.h"

#include <stdlib.h>

typedef enum nearness {
    SAME_KIND = 1,
    SAME_FUNCTION,
    SAME_ADDRESS
} nearness;

static int compare_within(const gflops_path_count *a, const gflops_path_count *b,
                          const gflops_names *names, nearness near)
{
    uint32_t left[] = {a->kind, gflops_names_site(names, a->path)->function,
                       names->site_of_path[a->path]};
    uint32_t right[] = {b->kind, gflops_names_site(names, b->path)->function,
                        names->site_of_path[b->path]};
    for (size_t i = 0; i < near; i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

static int compare_counts(const void *a, const void *b, void *names)
{
    return compare_within(a, b, names, SAME_ADDRESS);
}

static void set_off(gflops_path_count *group, size_t length)
{
    size_t payer = 0;
    for (size_t i = 0; i < length; i++) {
        while (group[i].count < 0 && payer < length) {
            if (group[payer].count <= 0) {
                payer++;
                continue;
            }
            int64_t rest = group[payer].count + group[i].count;
            group[payer].count = rest > 0 ? rest : 0;
            group[i].count = rest > 0 ? 0 : rest;
        }
    }
}

static void settle(gflops_path_count *counts, size_t length, const gflops_names *names)
{
    qsort_r(counts, length, sizeof *counts, compare_counts, (void *)names);
    for (nearness near = SAME_ADDRESS; near >= SAME_KIND; near--) {
        size_t first = 0;
        for (size_t end = 1; end <= length; end++) {
            if (end < length && compare_within(&counts[first], &counts[end], names, near) == 0)
                continue;
            set_off(&counts[first], end - first);
            first = end;
        }
    }
}

gflops_path_count *gflops_settle_counts(const gflops_attribution *attribution,
                                        const gflops_names *names, size_t *length)
{
    gflops_path_count *counts =
        calloc(attribution->count_count + GFLOPS_KIND_COUNT, sizeof *counts);
    if (!counts)
        return NULL;
    size_t all = 0;
    for (uint32_t i = 0; i < attribution->count_count; i++) {
        counts[all] = attribution->counts[i];
        all += counts[all].kind < GFLOPS_KIND_FIRST_FLOW;
    }
    for (uint32_t kind = 0; kind < GFLOPS_KIND_FIRST_FLOW; kind++)
        if (attribution->other_counts[kind])
            counts[all++] = (gflops_path_count){GFLOPS_PATH_OTHER, kind,
                                                .count = attribution->other_counts[kind]};

    bool any_negative = false;
    for (size_t i = 0; i < all; i++)
        any_negative |= counts[i].count < 0;
    if (any_negative)
        settle(counts, all, names);

    *length = 0;
    for (size_t i = 0; i < all; i++)
        if (counts[i].count > 0)
            counts[(*length)++] = counts[i];
    return counts;
}
