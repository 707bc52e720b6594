#include "lib/region/portions.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* They are kept in the order of their threads. */
static struct gflops_portion *portion_of(gflops_portions *portions, unsigned thread)
{
    size_t place = portions->count;
    while (place > 0 && portions->items[place - 1].thread > thread)
        place--;
    if (place > 0 && portions->items[place - 1].thread == thread)
        return &portions->items[place - 1];
    if (portions->count == GFLOPS_MAX_PORTIONS)
        return NULL;

    int saved_errno = errno;
    struct gflops_portion *items =
        reallocarray(portions->items, portions->count + 1, sizeof *items);
    errno = saved_errno;
    if (!items)
        return NULL;
    memmove(&items[place + 1], &items[place], (portions->count++ - place) * sizeof *items);
    items[place] = (struct gflops_portion){.thread = thread};
    portions->items = items;
    return &items[place];
}

void gflops_portions_add(gflops_portions *portions, unsigned thread, const gflops_lanes *lanes)
{
    struct gflops_portion *portion = portion_of(portions, thread);
    portions->lost |= !portion || gflops_lanes_merge(&portion->lanes, lanes) != 0;
}

void gflops_portions_merge(gflops_portions *portions, const gflops_portions *more)
{
    portions->lost |= more->lost;
    for (size_t i = 0; i < more->count; i++)
        gflops_portions_add(portions, more->items[i].thread, &more->items[i].lanes);
}

int gflops_portions_record(const gflops_portions *portions, uint64_t runs, gflops_entry *entry)
{
    if (portions->lost || portions->count < 2 || entry->share_count > 0)
        return 0;
    entry->shares = calloc(portions->count, sizeof *entry->shares);
    int status = entry->shares ? 0 : -ENOMEM;
    for (size_t i = 0; status == 0 && i < portions->count; i++) {
        gflops_share *share = &entry->shares[entry->share_count++];
        *share = (gflops_share){.thread = portions->items[i].thread, .seconds = NAN};
        status = gflops_tally_set_mean(&share->tally, &portions->items[i].lanes, runs,
                                       &entry->incomplete);
    }
    return status;
}

void gflops_portions_free(gflops_portions *portions)
{
    for (size_t i = 0; i < portions->count; i++)
        gflops_lanes_free(&portions->items[i].lanes);
    free(portions->items);
    *portions = (gflops_portions){0};
}
