#include "instrument/tracer/linux/maps.h"

#include "instrument/tracer/base/inode_set.h"
#include "instrument/tracer/base/tree.h"
#include "instrument/tracer/linux/maps_file.h"
#include "instrument/tracer/linux/origins.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define PERMISSIONS (PROT_READ | PROT_WRITE | PROT_EXEC)
/* The module of a file whose path has not been asked for. Most hold no code. */
#define UNNAMED UINT32_MAX
/* Between a file's first page and its code. */
#define MAX_SEGMENTS 16

/* A mapping of any kind. Areas never overlap. */
typedef struct area {
    gflops_tree_node node; /* its key is the start */
    uintptr_t end, base;
    dev_t device;
    uint64_t inode;
    uint32_t module;
    uint64_t epoch; /* in which it was last known to be there */
    uint8_t protection;
    bool shared, from_file;
} area;

static struct {
    gflops_tree tree;
    gflops_arena arena;
    gflops_tree_node *unused; /* linked by lower */
    bool lacks_some;          /* of the lines last read, for want of memory */
    uint64_t epoch, other_pages;
    size_t count;
    size_t lines_read; /* the last time, if that was in this epoch */
} areas;

/* The files that have had a shared mapping which is writable. */
static gflops_inode_set written_files;

static area *at_or_below(uintptr_t address)
{
    return (area *)gflops_tree_at_or_below(&areas.tree, address);
}

static area *first_in(uintptr_t start, uintptr_t end)
{
    area *found = at_or_below(start);
    if (!found || found->end <= start)
        found = (area *)gflops_tree_at_or_above(&areas.tree, start);
    return found && found->node.key < end && start < end ? found : NULL;
}

static area *area_at(uintptr_t address)
{
    area *found = first_in(address, address + 1);
    return found && found->epoch == areas.epoch ? found : NULL;
}

static bool is_code(const area *a)
{
    return (a->protection & PROT_READ) && (a->protection & PROT_EXEC);
}

/* As /proc/self/statm has them, which leaves out the kernel's vsyscall page. */
static uint64_t other_pages_of(const area *a)
{
    bool is_data = (a->protection & PROT_WRITE) && !a->shared;
    return is_data || (intptr_t)a->end < 0
               ? 0
               : (a->end - a->node.key) >> __builtin_ctzl(gflops_page_size);
}

static void erase(area *a)
{
    areas.other_pages -= other_pages_of(a);
    areas.count--;
    gflops_tree_remove(&areas.tree, &a->node);
    a->node.lower = areas.unused;
    areas.unused = &a->node;
}

/* Without memory, the range stays unknown. */
static bool insert(area model, uintptr_t start, uintptr_t end)
{
    area *a = (area *)areas.unused ?: gflops_arena_take(&areas.arena, sizeof *a);
    if (!a)
        return false;
    areas.unused = a->node.lower;
    if (model.shared && (model.protection & PROT_WRITE))
        gflops_inode_set_add(&written_files, model.inode);
    *a = model;
    a->node.key = start;
    a->end = end;
    gflops_tree_insert(&areas.tree, &a->node);
    areas.other_pages += other_pages_of(a);
    areas.count++;
    return true;
}

void gflops_maps_forget(uintptr_t start, uintptr_t end)
{
    for (area *a; (a = first_in(start, end));) {
        const area old = *a;
        erase(a);
        if (old.node.key < start)
            insert(old, old.node.key, start);
        if (old.end > end)
            insert(old, end, old.end);
    }
}

void gflops_maps_abandon(void)
{
    memset(&areas, 0, sizeof areas);
}

void gflops_maps_invalidate(void)
{
    areas.epoch++;
    areas.lines_read = 0;
}

size_t gflops_maps_count(void)
{
    return areas.count;
}

static bool are_alike(const area *a, const area *b)
{
    return a->protection == b->protection && a->shared == b->shared &&
           a->from_file == b->from_file && a->module == b->module && a->device == b->device &&
           a->inode == b->inode && a->base == b->base && a->epoch == b->epoch;
}

/* Joins neighbours as the kernel does, so that there are no more areas than mappings. */
static void replace(area model, uintptr_t start, uintptr_t end)
{
    const area *below = area_at(start - 1), *above = area_at(end);
    start = below && are_alike(below, &model) ? below->node.key : start;
    end = above && are_alike(above, &model) ? above->end : end;
    gflops_maps_forget(start, end);
    insert(model, start, end);
}

static bool name(area *a);

void gflops_maps_note_map(uintptr_t start, const long arguments[6])
{
    uintptr_t end = gflops_page_up(start + (uintptr_t)arguments[1]);
    area model = {.epoch = areas.epoch,
                  .protection = arguments[2] & PERMISSIONS,
                  .shared = (arguments[3] & MAP_TYPE) != MAP_PRIVATE};
    struct statx status = {0};
    if (arguments[3] & MAP_ANONYMOUS) {
        replace(model, start, end);
    } else if (gflops_kernel_is_regular_file(arguments[4], &status)) {
        model.base = start - (uintptr_t)arguments[5];
        model.device = gflops_device_of(status.stx_dev_major, status.stx_dev_minor);
        model.inode = status.stx_ino;
        model.module = UNNAMED;
        model.from_file = true;
        replace(model, start, end);
        /* A runtime tells profilers of its jitdump by mapping its first page as code. */
        area *a = area_at(start);
        if (a && is_code(a) && model.base == start && end - start == gflops_page_size)
            name(a);
    } else {
        gflops_maps_forget(start, end);
    }
}

void gflops_maps_note_protection(uintptr_t start, uintptr_t end, long protection)
{
    if (protection & (PROT_GROWSDOWN | PROT_GROWSUP)) {
        gflops_maps_forget(0, UINTPTR_MAX);
        return;
    }
    end = gflops_page_up(end);
    for (const area *a; (a = first_in(start, end));) {
        area changed = *a;
        changed.protection = protection & PERMISSIONS;
        uintptr_t from = a->node.key > start ? a->node.key : start;
        start = a->end < end ? a->end : end;
        replace(changed, from, start);
    }
}

void gflops_maps_note_move(uintptr_t start, const long arguments[6])
{
    uintptr_t from = (uintptr_t)arguments[0], end = gflops_page_up(start + (uintptr_t)arguments[2]);
    uintptr_t old_end = gflops_page_up(from + (uintptr_t)arguments[1]);
    const area *a = area_at(from);
    bool is_plain = a && a->end >= old_end && !a->from_file;
    const area model = is_plain ? *a : (area){0};
    gflops_maps_forget(from, old_end);
    if (is_plain)
        replace(model, start, end);
    else
        gflops_maps_forget(start, end);
}

/* Where the file's first page is, or 0. */
static uintptr_t head_of(const area *code)
{
    const area *a = code;
    for (int i = 0; a && a->inode == code->inode && i < MAX_SEGMENTS; i++) {
        if (a->base == a->node.key && (a->protection & PROT_READ) && !a->shared)
            return a->base;
        a = at_or_below(a->node.key - 1);
    }
    return 0;
}

/* Where a reading may stop, and how far it has come. */
typedef struct progress {
    uintptr_t address;
    uint64_t other_pages;
    size_t least_lines;

    size_t lines;
    uintptr_t end;
    bool has_stopped;
} progress;

static bool keep_line(const gflops_maps_line *line, void *data)
{
    progress *p = data;
    if (line->start >= line->end)
        return true;

    bool from_file = line->inode != 0 || line->path[0] == '[';
    const area model = {
        .base = from_file ? line->start - line->offset : 0,
        .device = line->device,
        .inode = line->inode,
        .module = line->inode ? UNNAMED : 0,
        .protection = (line->permissions[0] == 'r' ? PROT_READ : 0) |
                      (line->permissions[1] == 'w' ? PROT_WRITE : 0) |
                      (line->permissions[2] == 'x' ? PROT_EXEC : 0),
        .shared = line->permissions[3] == 's',
        .from_file = from_file,
        .epoch = areas.epoch,
    };
    /* Lines can overlap when a mapping changes between two reads. */
    gflops_maps_forget(p->end < line->start ? p->end : line->start, line->end);
    p->end = line->end;
    areas.lacks_some = !insert(model, line->start, line->end);
    if (areas.lacks_some)
        return false;
    area *a = area_at(line->start);
    if (is_code(a))
        a->module =
            gflops_origin_get(line->path, a->inode, a->base, head_of(a), a->node.key, a->end);
    p->has_stopped = ++p->lines >= p->least_lines && line->end > p->address &&
                     (!p->other_pages || p->other_pages == areas.other_pages);
    return !p->has_stopped;
}

static bool read_until(const char *path, progress *p)
{
    bool opened = gflops_maps_each_line(path, keep_line, p);
    if (p->lines > 0 && !p->has_stopped)
        gflops_maps_forget(p->end, UINTPTR_MAX);
    areas.lines_read = p->lines;
    return opened;
}

bool gflops_maps_refresh(void)
{
    return gflops_maps_read(GFLOPS_OWN_MAPS);
}

bool gflops_maps_read(const char *path)
{
    return read_until(path, &(progress){.address = UINTPTR_MAX});
}

uintptr_t gflops_maps_update(uintptr_t address, uint64_t other_pages)
{
    if (!address && !other_pages)
        return 0;
    progress p = {.address = address, .other_pages = other_pages};
    read_until(GFLOPS_OWN_MAPS, &p);
    return p.has_stopped ? p.end : UINTPTR_MAX;
}

static char *append_hexadecimal(char *end, uintptr_t number)
{
    for (int shift = (63 - __builtin_clzl(number | 1)) / 4 * 4; shift >= 0; shift -= 4)
        *end++ = "0123456789abcdef"[number >> shift & 15];
    *end = '\0';
    return end;
}

/* The link is there only if the kernel's mapping has just this range. */
static bool name(area *a)
{
    static char path[PATH_MAX];
    char link[64], *end = gflops_append_text(link, "/proc/self/map_files/");
    append_hexadecimal(gflops_append_text(append_hexadecimal(end, a->node.key), "-"), a->end);
    long length = GFLOPS_SYSCALL(readlinkat, AT_FDCWD, link, path, sizeof path - 1);
    if (length <= 0)
        return false;
    path[length] = '\0';
    a->module = gflops_origin_get(path, a->inode, a->base, head_of(a), a->node.key, a->end);
    return true;
}

uint64_t gflops_maps_file_written_through(uintptr_t address)
{
    const area *a = area_at(address);
    return a && a->shared && (a->protection & PROT_WRITE) ? a->inode : 0;
}

/* A private mapping shows what is written to its file. One that is no ELF module is a JIT's, and
 * may be written by any means, or by another process. */
static bool file_may_change(const area *a)
{
    const gflops_origin *origin = gflops_origin_of(a->module);
    return a->inode &&
           (!origin || !origin->is_elf || gflops_inode_set_has(&written_files, a->inode));
}

bool gflops_maps_recall(uintptr_t address, gflops_mapping *mapping)
{
    area *a = area_at(address);
    if (!a || !is_code(a) || (a->module == UNNAMED && !name(a)))
        return false;
    bool is_writable = a->protection & PROT_WRITE, has_alias = a->shared || file_may_change(a);
    *mapping = (gflops_mapping){
        .start = a->node.key,
        .end = a->end,
        .is_mutable = is_writable || has_alias,
        .is_protectable = is_writable && !has_alias,
        .from_file = a->from_file,
        .module = a->module,
        .device = a->device,
        .inode = a->inode,
        .base = a->base,
    };
    return true;
}

static bool is_readable(uintptr_t address)
{
    char byte;
    return gflops_kernel_read(&byte, address, 1);
}

bool gflops_maps_find(uintptr_t address, gflops_mapping *mapping)
{
    if (gflops_maps_recall(address, mapping))
        return true;
    /* Twice as far each time, so that addresses which rise take few readings. */
    progress p = {.address = address, .least_lines = 2 * areas.lines_read};
    if (read_until(GFLOPS_OWN_MAPS, &p) && !areas.lacks_some)
        return gflops_maps_recall(address, mapping);

    /* After a chroot, or with no descriptor or memory left, whatever can be read is taken for code
     * that may change at any time. */
    uintptr_t page = gflops_page_down(address);
    *mapping = (gflops_mapping){.start = page, .end = page + gflops_page_size, .is_mutable = true};
    return is_readable(address);
}

bool gflops_maps_may_be_code(uintptr_t address)
{
    const area *a = area_at(address);
    return a ? is_code(a) : is_readable(address);
}

bool gflops_maps_overlap(uintptr_t start, uintptr_t end)
{
    const area *a = first_in(start, end);
    while (a && !is_code(a))
        a = first_in(a->end, end);
    return a != NULL;
}

typedef struct pair {
    uintptr_t low, high;
    bool together;
} pair;

static bool look_for_pair(const gflops_maps_line *found, void *data)
{
    pair *wanted = data;
    wanted->together = found->start <= wanted->low && wanted->high <= found->end;
    return found->end <= wanted->low;
}

bool gflops_maps_together(uintptr_t low, uintptr_t high)
{
    pair wanted = {low, high, true};
    gflops_maps_each_line(GFLOPS_OWN_MAPS, look_for_pair, &wanted);
    return wanted.together;
}
