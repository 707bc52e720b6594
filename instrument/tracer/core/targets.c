#include "instrument/tracer/core/targets.h"

/* Targets that each begin a page share a few chains. To run through a longer one would take more
 * time than to ask the dispatcher, which adds the fragment again. */
#define MAX_CHAIN 32

gflops_target_table *gflops_targets;
static uintptr_t end_of_chain;

void gflops_targets_clear(void)
{
    for (size_t i = 0; gflops_targets && i < GFLOPS_TARGET_BUCKETS; i++)
        gflops_targets[false][i] = gflops_targets[true][i] = end_of_chain;
}

void gflops_targets_start(gflops_target_table tables[2], uintptr_t miss)
{
    gflops_targets = tables;
    end_of_chain = miss;
    gflops_targets_clear();
}

static uintptr_t entry_of(const gflops_fragment *fragment)
{
    return (uintptr_t)fragment->start + GFLOPS_ENTRY_AT;
}

static uintptr_t *next_of(uintptr_t entry)
{
    return gflops_targets_next((uint8_t *)entry - GFLOPS_ENTRY_AT);
}

static uintptr_t *chain_of(const gflops_fragment *fragment)
{
    return &gflops_targets[fragment->probed]
                          [fragment->pc / GFLOPS_ARCH_CODE_ALIGNMENT % GFLOPS_TARGET_BUCKETS];
}

static void take_out(uintptr_t *at)
{
    uintptr_t entry = *at;
    __atomic_store_n(at, *next_of(entry), __ATOMIC_RELEASE);
    /* A thread that is in this entry must not go on to one that is dropped later. */
    __atomic_store_n(next_of(entry), end_of_chain, __ATOMIC_RELEASE);
}

/* The word that leads to the fragment's entry, or else to the last that a chain may have; or NULL.
 */
static uintptr_t *place_in_chain(const gflops_fragment *fragment)
{
    uintptr_t *at = chain_of(fragment);
    for (unsigned length = 1; *at != end_of_chain; length++, at = next_of(*at))
        if (*at == entry_of(fragment) || length == MAX_CHAIN)
            return at;
    return NULL;
}

void gflops_targets_add(const gflops_fragment *fragment)
{
    uintptr_t entry = entry_of(fragment), *at = place_in_chain(fragment);
    if (at && *at == entry)
        return;
    if (at)
        take_out(at);
    __atomic_store_n(next_of(entry), *chain_of(fragment), __ATOMIC_RELEASE);
    __atomic_store_n(chain_of(fragment), entry, __ATOMIC_RELEASE);
}

void gflops_targets_remove(const gflops_fragment *fragment)
{
    uintptr_t *at = place_in_chain(fragment);
    if (at && *at == entry_of(fragment))
        take_out(at);
}
