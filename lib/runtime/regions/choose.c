#include "lib/runtime/regions/choose.h"

#include "lib/runtime/state/thread.h"

#include <stdlib.h>

/* Fewer nodes than so many times those wanted are quick enough as they are. */
#define LEAST_EXCESS 10

typedef struct timed_node {
    gflops_node *node;
    uint64_t wall;
} timed_node;

/* A parent's place comes before its children's. */
static void give_place(gflops_node *node, unsigned *count)
{
    if (!node || !node->parent || node->place)
        return;
    give_place(node->parent, count);
    node->place = ++*count;
}

unsigned gflops_regions_choose(size_t wanted)
{
    bool is_large = wanted > 0 && gflops_newest_node->number > LEAST_EXCESS * wanted;
    timed_node *longest = is_large ? calloc(wanted, sizeof *longest) : NULL, *least = longest;
    for (gflops_node *node = gflops_newest_node; node->parent; node = node->older) {
        node->place = longest ? 0 : node->number;
        if (!longest || node->wall <= least->wall)
            continue;
        *least = (timed_node){node, node->wall};
        for (size_t i = 0; i < wanted; i++)
            least = longest[i].wall < least->wall ? &longest[i] : least;
    }
    if (!longest)
        return gflops_newest_node->number;

    unsigned count = 0;
    for (size_t i = 0; i < wanted; i++)
        give_place(longest[i].node, &count);
    GFLOPS_EACH_THREAD (thread)
        for (unsigned depth = 1; depth <= thread->depth; depth++)
            give_place(thread->frames[depth].record->node, &count);
    free(longest);
    return count;
}
