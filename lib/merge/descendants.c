/* Keeps a merge from counting work twice, where a descendant wrote a file of its own. */
#include "lib/base/hash_map.h"
#include "lib/merge/merge.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* In seconds from the ancestor's start. */
static double end_of(const gflops_profile *profile, const gflops_profile *ancestor)
{
    return (double)(profile->started - ancestor->started) / 1e9 + gflops_profile_lifetime(profile);
}

static const gflops_share *share_of(const gflops_entry *entry, int64_t pid)
{
    for (size_t i = 0; i < entry->share_count; i++)
        if (entry->shares[i].pid == pid)
            return &entry->shares[i];
    return NULL;
}

/* A descendant's region may stand elsewhere in the ancestor's tree, and in several places. */
static gflops_entry *next_twin(const gflops_profile *ancestor, const gflops_entry *region,
                               int64_t pid, gflops_entry *after)
{
    size_t first = after ? (size_t)(after - ancestor->regions) + 1 : 0;
    for (size_t i = first; i < ancestor->region_count; i++)
        if (strcmp(ancestor->regions[i].name, region->name) == 0 &&
            share_of(&ancestor->regions[i], pid))
            return &ancestor->regions[i];
    return NULL;
}

/* The parent of the twin is the twin of the parent, as far as the descendant's path goes. */
static bool has_same_path(const gflops_profile *ancestor, const gflops_entry *twin,
                          const gflops_profile *child, const gflops_entry *region)
{
    while (region->parent != GFLOPS_NO_PARENT && twin->parent != GFLOPS_NO_PARENT) {
        region = &child->regions[region->parent];
        twin = &ancestor->regions[twin->parent];
        if (strcmp(region->name, twin->name) != 0)
            return false;
    }
    return true;
}

static gflops_entry *best_twin(const gflops_profile *ancestor, const gflops_profile *child,
                               const gflops_entry *region)
{
    gflops_entry *first = next_twin(ancestor, region, child->pid, NULL);
    for (gflops_entry *twin = first; twin; twin = next_twin(ancestor, region, child->pid, twin))
        if (has_same_path(ancestor, twin, child, region))
            return twin;
    return first;
}

static int move_list(const char *key, gflops_entry *twin, gflops_entry *region)
{
    const gflops_field *list = gflops_schema_find(&gflops_entry_schema, key, &(void *){twin});
    return gflops_field_absorb(list, twin, region, false, &twin->incomplete);
}

static int move_regions(gflops_profile *ancestor, gflops_profile *child)
{
    for (size_t i = 0; i < child->region_count; i++) {
        gflops_entry *region = &child->regions[i], *twin = best_twin(ancestor, child, region);
        if (!twin)
            continue;
        if (twin->hardware)
            gflops_hardware_absorb(&twin->hardware, &region->hardware, false);
        if (move_list("spots", twin, region) != 0 || move_list("callers", twin, region) != 0)
            return -ENOMEM;
    }
    while (child->region_count > 0)
        gflops_entry_free(&child->regions[--child->region_count]);
    return 0;
}

/* The innermost region that has all of the descendant's work, or GFLOPS_NO_PARENT. */
static size_t region_around(const gflops_profile *ancestor, int64_t pid)
{
    const gflops_share *all = share_of(&ancestor->total, pid);
    for (size_t i = ancestor->region_count; all && i-- > 0;) {
        const gflops_share *share = share_of(&ancestor->regions[i], pid);
        if (share && gflops_tally_arithmetic(&share->tally) == gflops_tally_arithmetic(&all->tally))
            return i;
    }
    return GFLOPS_NO_PARENT;
}

/* Puts an empty region above all of the profile's. */
static int add_outermost(gflops_profile *profile, const gflops_entry *model)
{
    gflops_entry outermost = {strdup(model->name), GFLOPS_NO_PARENT, .threads = 1,
                              .threads_at_once = 1};
    gflops_entry *regions =
        outermost.name ? reallocarray(profile->regions, profile->region_count + 1, sizeof *regions)
                       : NULL;
    if (!regions) {
        free(outermost.name);
        return -ENOMEM;
    }
    for (size_t i = profile->region_count++; i > 0; i--) {
        regions[i] = regions[i - 1];
        regions[i].parent = regions[i].parent == GFLOPS_NO_PARENT ? 0 : regions[i].parent + 1;
    }
    for (int source = 0; source < GFLOPS_SOURCE_COUNT; source++)
        outermost.sources[source].known = model->sources[source].known;
    regions[0] = outermost;
    profile->regions = regions;
    return 0;
}

/* For regions that only the descendant knows of: they go under the one that counted their work. */
static int nest_regions(const gflops_profile *ancestor, gflops_profile *child)
{
    size_t at = child->region_count > 0 ? region_around(ancestor, child->pid) : GFLOPS_NO_PARENT;
    for (; at != GFLOPS_NO_PARENT; at = ancestor->regions[at].parent)
        if (add_outermost(child, &ancestor->regions[at]) != 0)
            return -ENOMEM;
    return 0;
}

static void empty_total(gflops_entry *total, const gflops_entry *ancestors)
{
    gflops_entry_forget_shares(total);
    for (int source = 0; source < GFLOPS_SOURCE_COUNT; source++) {
        gflops_tally_free(&total->sources[source]);
        total->sources[source] = (gflops_tally){.known = ancestors->sources[source].known};
    }
    total->incomplete &= ~GFLOPS_INCOMPLETE_NO_MACROS;
    total->partly_traced = false;
}

static int subtract(gflops_tally *tally, const gflops_tally *less, uint32_t *incomplete)
{
    if (tally->lanes.length == 0) {
        gflops_work work, other;
        gflops_tally_get(tally, &work);
        gflops_tally_get(less, &other);
        for (size_t i = 0; i < GFLOPS_COUNTER_COUNT; i++)
            work.ops[i] -= MIN(work.ops[i], other.ops[i]);
        work.bytes -= MIN(work.bytes, other.bytes);
        return tally->known ? gflops_tally_set(tally, &work) : 0;
    }
    /* A share has no widths, so each counter is taken from the widths in turn. */
    gflops_work other;
    gflops_tally_get(less, &other);
    gflops_lanes rest = {0};
    for (unsigned i = 0; i < tally->lanes.length; i++) {
        struct gflops_lane_count item = tally->lanes.items[i];
        uint64_t none = 0, *taken = item.kind == GFLOPS_KIND_BYTES ? &other.bytes : &none;
        if (item.kind < GFLOPS_KIND_FIRST_IDLE)
            taken = &other.ops[gflops_kind_counter(item.kind)];
        uint64_t count = MIN(item.count, *taken);
        *taken -= count;
        *incomplete |= gflops_lanes_add(&rest, item.kind, item.count - count);
    }
    int status = gflops_tally_set_lanes(tally, &rest, incomplete);
    gflops_lanes_free(&rest);
    return status;
}

static int subtract_share(gflops_entry *entry, const gflops_entry *twin, int64_t pid)
{
    const gflops_share *share = share_of(twin, pid);
    if (!share)
        return 0;
    entry->calls -= MIN(entry->calls, share->calls);
    gflops_entry_forget_shares(entry);
    return subtract(&entry->sources[gflops_entry_source(twin)], &share->tally, &entry->incomplete);
}

/* The ancestor has what the descendant had done by the time of its file. */
static int keep_rest(const gflops_profile *ancestor, gflops_profile *child)
{
    int status = subtract_share(&child->total, &ancestor->total, child->pid);
    for (size_t i = 0; child->parentage.shares_regions && i < child->region_count; i++) {
        const gflops_entry *twin = best_twin(ancestor, child, &child->regions[i]);
        if (twin)
            status |= subtract_share(&child->regions[i], twin, child->pid);
    }
    return status ? -ENOMEM : 0;
}

static int fold(gflops_profile *child, gflops_part *parts, const gflops_lookup *ids)
{
    gflops_profile *partial = NULL;
    for (unsigned i = child->parentage.ancestor_count; i-- > 0;) {
        size_t found =
            gflops_lookup_find(ids, gflops_key_of(child->parentage.counted_by[i], 0, NULL, NULL));
        gflops_profile *ancestor = found == GFLOPS_NOT_FOUND ? NULL : &parts[found].profile;
        /* An ancestor that was reset after the descendant's end has none of its work. */
        if (!ancestor || ancestor == child || end_of(child, ancestor) < 0)
            continue;
        if (end_of(child, ancestor) > gflops_profile_lifetime(ancestor)) {
            partial = ancestor;
            continue;
        }
        empty_total(&child->total, &ancestor->total);
        return child->parentage.shares_regions ? move_regions(ancestor, child)
                                               : nest_regions(ancestor, child);
    }
    return partial ? keep_rest(partial, child) : 0;
}

int gflops_parts_fold_descendants(gflops_part *parts, size_t count)
{
    gflops_lookup ids = {0};
    int status = 0;
    for (size_t i = 0; status == 0 && i < count; i++) {
        uint64_t id = parts[i].profile.parentage.id;
        if (id && gflops_lookup_add(&ids, gflops_key_of(id, 0, NULL, NULL), i) == GFLOPS_NOT_FOUND)
            status = -ENOMEM;
    }
    for (size_t i = count; status == 0 && ids.count > 0 && i-- > 0;)
        status = fold(&parts[i].profile, parts, &ids);
    gflops_lookup_free(&ids);
    return status;
}
