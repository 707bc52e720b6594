#include "instrument/tracer/core/code.h"

#include "instrument/tracer/base/program.h"
#include "instrument/tracer/core/backend.h"
#include "instrument/tracer/core/pages.h"
#include "instrument/tracer/core/targets.h"

#include <sys/mman.h>

/* Zones grow with the cache, in whole huge pages. */
#define HUGE_PAGE (2UL << 20)
#define LEAST_ZONE_BYTES (2 * HUGE_PAGE)
#define MOST_ZONE_BYTES (32UL << 20)
/* Leaves half a branch's range for the size of the module. */
#define ZONE_REACH (GFLOPS_ARCH_REACH / 2)
#define MAX_BYTES (256UL << 20)
#define MAX_ZONES 256
#define BUCKETS (1UL << 17)
/* Above this, the free space over a module is what the main stack grows into. */
#define STACK_AREA (gflops_address_end / 64 * 63)

typedef struct generation {
    uint64_t number;
    gflops_arena arena;
    gflops_zone *zones;
    unsigned zone_count;
    size_t code_bytes;
    gflops_fragment *spare_landings[2]; /* without probes, and with */
    struct generation *older;
    gflops_fragment *buckets[BUCKETS];
} generation;

static generation *current;
gflops_zone *gflops_zones;

static long map_code(uintptr_t address, size_t size, int flags)
{
    return GFLOPS_SYSCALL(mmap, address, size, PROT_READ | PROT_WRITE | PROT_EXEC,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
}

static bool is_near(uintptr_t a, uintptr_t b)
{
    return (a > b ? a - b : b - a) < ZONE_REACH;
}

/* Far is slower, but works. Above a low module, as much room as possible is left for its heap. */
static long map_code_near(uintptr_t pc, size_t size)
{
    long anywhere = map_code(0, size, 0);
    if (gflops_kernel_failed(anywhere) || is_near((uintptr_t)anywhere, pc))
        return anywhere;

    const uintptr_t step = MOST_ZONE_BYTES, origin = pc & -step;
    long near = -ENOMEM;
    for (uintptr_t d = 2 * step; near < 0 && d < ZONE_REACH - step; d += step)
        if (origin > d)
            near = map_code(origin - d, size, MAP_FIXED_NOREPLACE);
    for (uintptr_t d = ZONE_REACH - step; near < 0 && d > 0; d -= step)
        if (origin < STACK_AREA)
            near = map_code(origin + d, size, MAP_FIXED_NOREPLACE);
    if (near < 0)
        return anywhere;
    gflops_kernel_unmap((void *)anywhere, size);
    return near;
}

static size_t size_of(const gflops_zone *zone)
{
    return (size_t)((uint8_t *)zone->end - zone->base);
}

static size_t most_fragments(size_t zone_size)
{
    return zone_size / sizeof(gflops_link);
}

static gflops_zone *add_zone(uintptr_t pc, size_t size)
{
    size_t index_size = most_fragments(size) * sizeof(gflops_zone_entry);
    gflops_zone *zone = gflops_arena_take(&current->arena, sizeof *zone);
    if (!zone || !(zone->entries = gflops_kernel_map(index_size)))
        return NULL;
    long base = map_code_near(pc, size);
    if (gflops_kernel_failed(base)) {
        gflops_kernel_unmap(zone->entries, index_size);
        return NULL;
    }
    /* A large program jumps all over its megabytes. A small one would only wait for their zeros. */
    if (gflops_program && current->code_bytes >= HUGE_PAGE)
        GFLOPS_SYSCALL(madvise, base, size, MADV_HUGEPAGE);
    zone->base = zone->next = (uint8_t *)base;
    zone->links = zone->end = (gflops_link *)(zone->base + size);
    zone->home = is_near((uintptr_t)base, pc) ? (uintptr_t)base : pc;
    zone->older = current->zones;
    gflops_backend_start_zone(zone);
    gflops_zones = current->zones = zone;
    current->zone_count++;
    return zone;
}

static size_t room_in(const gflops_zone *zone)
{
    return (size_t)((uint8_t *)zone->links - zone->next);
}

/* With 0, wherever it is. */
static gflops_zone *zone_with_room(uintptr_t near)
{
    for (gflops_zone *zone = current->zones; zone; zone = zone->older)
        if ((!near || is_near(zone->home, near)) && room_in(zone) > GFLOPS_ARCH_FRAGMENT_BYTES &&
            zone->fragment_count < most_fragments(size_of(zone)))
            return zone;
    return NULL;
}

static gflops_zone *zone_for(uintptr_t pc)
{
    size_t size = LEAST_ZONE_BYTES + current->code_bytes / 4 / HUGE_PAGE * HUGE_PAGE;
    return zone_with_room(pc) ?: add_zone(pc, size < MOST_ZONE_BYTES ? size : MOST_ZONE_BYTES)
               ?: add_zone(pc, 2 * GFLOPS_ARCH_FRAGMENT_BYTES) ?: zone_with_room(0);
}

void gflops_code_reserve(uintptr_t pc)
{
    add_zone(pc, MOST_ZONE_BYTES / 2);
}

static bool add_generation(void)
{
    generation *fresh = gflops_kernel_map(sizeof *fresh);
    if (!fresh)
        return false;
    fresh->number = current ? current->number + 1 : 1;
    fresh->older = current;
    current = fresh;
    gflops_zones = NULL;
    return true;
}

int gflops_code_start(void)
{
    long probe = map_code(0, gflops_page_size, 0);
    if (gflops_kernel_failed(probe))
        return probe == -ENOMEM ? -ENOMEM : -EACCES;
    gflops_kernel_unmap((void *)probe, gflops_page_size);
    return current || add_generation() ? 0 : -ENOMEM;
}

static void free_unused_generations(void)
{
    uint64_t oldest_used = current->number;
    GFLOPS_EACH_TASK (task) {
        uint64_t pinned = task->generation;
        if (pinned && pinned < oldest_used)
            oldest_used = pinned;
    }
    generation *kept = current;
    while (kept->older && kept->older->number >= oldest_used)
        kept = kept->older;
    for (generation *unused = kept->older, *older; unused; unused = older) {
        older = unused->older;
        for (gflops_zone *zone = unused->zones; zone; zone = zone->older) {
            gflops_kernel_unmap(zone->base, size_of(zone));
            gflops_kernel_unmap(zone->entries,
                                most_fragments(size_of(zone)) * sizeof *zone->entries);
        }
        gflops_arena_free(&unused->arena);
        gflops_kernel_unmap(unused, sizeof *unused);
    }
    kept->older = NULL;
}

static gflops_fragment **bucket_of(uintptr_t pc)
{
    return &current->buckets[(pc >> 3 ^ pc >> 20) % BUCKETS];
}

void gflops_code_drop(gflops_fragment *fragment)
{
    if (fragment->dropped)
        return;
    fragment->dropped = true;
    gflops_fragment **at = bucket_of(fragment->pc);
    while (*at != fragment)
        at = &(*at)->same_bucket;
    *at = fragment->same_bucket;

    if (fragment->indirect)
        gflops_targets_remove(fragment);
    gflops_backend_close_landings(fragment);
    for (gflops_link *link = fragment->incoming; link; link = link->next) {
        link->linked = false;
        gflops_backend_aim(link, NULL);
    }
    fragment->incoming = NULL;
}

void gflops_code_flush(void)
{
    for (gflops_zone *zone = current->zones; zone; zone = zone->older)
        for (size_t i = zone->fragment_count; i-- > 0;)
            gflops_code_drop(zone->entries[i].fragment);
    gflops_pages_clear();
    add_generation();
}

void gflops_code_abandon(void)
{
    gflops_targets_clear();
    gflops_maps_abandon();
    gflops_pages_clear();
    if (add_generation())
        current->older = NULL;
}

gflops_fragment *gflops_code_add_fragment(gflops_zone *zone, const gflops_written *written)
{
    size_t point_bytes = written->point_count * sizeof(gflops_point);
    gflops_fragment *fragment = gflops_arena_take(&current->arena, sizeof *fragment + point_bytes);
    if (!fragment)
        return NULL;
    fragment->start = written->start;
    fragment->size = (uint16_t)(written->end - written->start);
    fragment->probed = written->probed;
    fragment->point_count = (uint16_t)written->point_count;
    memcpy(fragment->points, written->points, point_bytes);
    for (gflops_link *link = zone->links; link < written->older_links; link++)
        link->owner = fragment;
    zone->next = written->end;
    return fragment;
}

/* An instruction may straddle two mappings. */
static bool find_source(uintptr_t pc, gflops_mapping *source)
{
    if (!gflops_maps_find(pc, source))
        return false;
    gflops_mapping next;
    if (source->end - pc < GFLOPS_ARCH_INSTRUCTION_BYTES && gflops_maps_may_be_code(source->end) &&
        gflops_maps_find(source->end, &next)) {
        source->end += GFLOPS_ARCH_INSTRUCTION_BYTES;
        source->is_mutable |= next.is_mutable;
        source->is_protectable |= next.is_protectable;
    }
    return true;
}

static gflops_fragment *find(uintptr_t pc, bool indirect, bool probed)
{
    gflops_fragment *fragment = *bucket_of(pc);
    while (fragment &&
           (fragment->pc != pc || fragment->probed != probed || (indirect && !fragment->indirect)))
        fragment = fragment->same_bucket;
    return fragment;
}

/* Saves each a visit to the dispatcher. */
static void link_to_known(gflops_link *first, const gflops_link *end)
{
    for (gflops_link *link = first; link < end; link++)
        __builtin_prefetch(*bucket_of(link->target));
    for (gflops_link *link = first; link < end; link++) {
        gflops_fragment *target = link->exit == GFLOPS_EXIT_BRANCH
                                      ? find(link->target, false, link->owner->probed)
                                      : NULL;
        if (target)
            gflops_code_link(link, target);
    }
}

static void index_fragment(gflops_zone *zone, gflops_fragment *fragment)
{
    zone->entries[zone->fragment_count++] = (gflops_zone_entry){fragment->start, fragment};
}

static bool add_spare_landing(gflops_zone *zone, bool probed)
{
    gflops_fragment **spare = &current->spare_landings[probed];
    if (!*spare && (*spare = gflops_backend_spare_landing(zone, probed))) {
        (*spare)->dropped = true;
        index_fragment(zone, *spare);
    }
    return *spare;
}

static gflops_fragment *translate(uintptr_t pc, bool indirect, bool probed, int *error)
{
    gflops_mapping source;
    *error = EFAULT;
    if (!find_source(pc, &source))
        return NULL;

    *error = ENOMEM;
    if (current->code_bytes + current->arena.size > MAX_BYTES || current->zone_count == MAX_ZONES)
        gflops_code_flush();
    gflops_zone *zone = zone_for(pc);
    if (!zone || !add_spare_landing(zone, false) || !add_spare_landing(zone, true))
        return NULL;
    gflops_slots_replenish();
    size_t room = room_in(zone);
    const gflops_link *older_links = zone->links;
    gflops_fragment *fragment = gflops_backend_translate(zone, pc, &source, indirect, probed);
    current->code_bytes += room - room_in(zone);
    if (!fragment || !gflops_pages_add(fragment, &source))
        return NULL;

    index_fragment(zone, fragment);
    fragment->same_bucket = *bucket_of(pc);
    *bucket_of(pc) = fragment;
    link_to_known(zone->links, older_links);
    return fragment;
}

static void forget_landings(gflops_task *task, const gflops_fragment *spare)
{
    for (size_t i = 0; i < GFLOPS_LANDINGS; i++)
        task->cpu.landings[spare->probed][i] = (uintptr_t)spare->start;
}

gflops_fragment *gflops_code_get(gflops_task *task, uintptr_t pc, bool indirect, int *error)
{
    if (current->older)
        free_unused_generations();
    gflops_fragment *fragment = find(pc, indirect, task->journal.burst.on);
    if (!fragment) {
        fragment = translate(pc, indirect, task->journal.burst.on, error);
        task->journal.burst.translations++;
    }
    if (fragment && indirect)
        gflops_targets_add(fragment);
    if (fragment && task->landings_generation != current->number) {
        forget_landings(task, current->spare_landings[false]);
        forget_landings(task, current->spare_landings[true]);
        task->landings_generation = current->number;
    }
    task->generation = current->number;
    return fragment;
}

void gflops_code_link(gflops_link *link, gflops_fragment *target)
{
    if (link->linked || link->owner->dropped || link->owner->probed != target->probed)
        return;
    link->linked = true;
    link->next = target->incoming;
    target->incoming = link;
    gflops_backend_aim(link, target->start + target->body);
}

static gflops_place place_in(const gflops_zone *zone, const uint8_t *address)
{
    if (address >= (const uint8_t *)zone->links) {
        size_t index = (size_t)(address - (const uint8_t *)zone->links) / sizeof(gflops_link);
        return (gflops_place){.link = zone->links + index};
    }
    size_t low = 0, high = zone->fragment_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (zone->entries[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return (gflops_place){.fragment = low ? zone->entries[low - 1].fragment : NULL};
}

gflops_place gflops_code_place(uintptr_t address)
{
    for (const generation *g = current; g; g = g->older)
        for (const gflops_zone *zone = g->zones; zone; zone = zone->older)
            if (address - (uintptr_t)zone->base < size_of(zone))
                return place_in(zone, (const uint8_t *)address);
    return (gflops_place){0};
}
