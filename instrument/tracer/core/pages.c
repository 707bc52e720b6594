#include "instrument/tracer/core/pages.h"

#include "instrument/tracer/base/inode_set.h"
#include "instrument/tracer/base/program.h"
#include "instrument/tracer/base/tree.h"
#include "instrument/tracer/linux/maps_file.h"

#include <fcntl.h>
#include <sys/uio.h>

#define BATCH 32
/* Comparing a page costs about a tenth of translating a fragment. Once that has cost more than its
 * fragments did, the page is dropped, in case it is no longer in use. If it comes back, it stays
 * several times as long, and for as long again as reading the mappings took that this needed. */
#define FEW_PAGES 12
#define COMPARISONS_PER_FRAGMENT 16
#define BITS_PER_COMEBACK 3
#define COMPARISONS_PER_MAPPING 8

typedef struct page {
    gflops_tree_node node;      /* its key is the address */
    struct page *older;         /* in the list of those that may have fragments */
    gflops_fragment *fragments; /* NULL when all are dropped */
    bool listed, is_mutable, from_file;
    uint8_t expiries;
    uint64_t comparisons_left;
    uint32_t module;
    uint64_t inode;
    uint16_t low, high; /* the bytes that were used */
    uint8_t *copy;
} page;

static struct {
    gflops_arena arena;
    gflops_tree tree;
    page *newest;
    size_t listed_count;
    void *spare_copies; /* each begins with the address of the next */
} pages;

static gflops_inode_set files; /* that pages were ever from */
static uint8_t fetched[BATCH * GFLOPS_MIN_PAGE];

static page *first_from(uintptr_t address)
{
    return (page *)gflops_tree_at_or_above(&pages.tree, address);
}

static page *get(uintptr_t address)
{
    page *found = first_from(address);
    if (!found || found->node.key != address) {
        if (!(found = gflops_arena_take(&pages.arena, sizeof *found)))
            return NULL;
        found->node.key = address;
        gflops_tree_insert(&pages.tree, &found->node);
    }
    if (!found->listed) {
        found->listed = true;
        found->older = pages.newest;
        pages.newest = found;
        pages.listed_count++;
    }
    return found;
}

static uint8_t *take_copy(void)
{
    void **copy = pages.spare_copies ?: gflops_arena_take(&pages.arena, GFLOPS_MIN_PAGE);
    pages.spare_copies = copy ? *copy : NULL;
    return (uint8_t *)copy;
}

static gflops_fragment **next_in(const page *p, gflops_fragment *fragment)
{
    return &fragment->same_page[gflops_min_page_down(fragment->pc) != p->node.key];
}

static bool add_to(uintptr_t address, gflops_fragment *fragment, const gflops_mapping *source)
{
    page *p = get(address);
    if (!p)
        return false;
    if (!p->fragments) {
        p->is_mutable = true;
        p->from_file = source->from_file;
        p->module = source->module;
        p->low = GFLOPS_MIN_PAGE;
        p->high = 0;
        p->comparisons_left = p->expiries ? COMPARISONS_PER_MAPPING * gflops_maps_count() : 0;
    }
    if (p->is_mutable && !source->is_mutable && !gflops_program) {
        if (!p->copy && !(p->copy = take_copy()))
            return false;
        memcpy(p->copy, (const void *)address, GFLOPS_MIN_PAGE);
    }
    p->is_mutable &= source->is_mutable;
    p->inode = source->inode;
    p->comparisons_left += (uint64_t)COMPARISONS_PER_FRAGMENT << (BITS_PER_COMEBACK * p->expiries);
    gflops_inode_set_add(&files, source->inode);

    uintptr_t end = fragment->pc + fragment->source_size;
    uint16_t low = fragment->pc > address ? (uint16_t)(fragment->pc - address) : 0;
    uint16_t high = end - address < GFLOPS_MIN_PAGE ? (uint16_t)(end - address) : GFLOPS_MIN_PAGE;
    /* Bytes that were not in use have not been compared, and may have changed since the copy. */
    if (!source->is_mutable && !gflops_program && p->fragments) {
        if (low < p->low)
            memcpy(p->copy + low, (const uint8_t *)address + low, p->low - low);
        if (high > p->high)
            memcpy(p->copy + p->high, (const uint8_t *)address + p->high, high - p->high);
    }
    p->low = low < p->low ? low : p->low;
    p->high = high > p->high ? high : p->high;
    *next_in(p, fragment) = p->fragments;
    p->fragments = fragment;
    return true;
}

bool gflops_pages_add(gflops_fragment *fragment, const gflops_mapping *source)
{
    uintptr_t first = gflops_min_page_down(fragment->pc);
    uintptr_t last = gflops_min_page_down(fragment->pc + fragment->source_size - 1);
    bool added =
        add_to(first, fragment, source) && (last == first || add_to(last, fragment, source));
    fragment->dropped = !added;
    return added;
}

static bool drop(page *p)
{
    for (gflops_fragment *fragment = p->fragments; fragment; fragment = *next_in(p, fragment))
        gflops_code_drop(fragment);
    p->fragments = NULL;
    return true;
}

/* Visits the pages of the range that have fragments; false as soon as visit is. */
static bool each_in(uintptr_t start, uintptr_t end, bool (*visit)(page *))
{
    for (page *p = first_from(gflops_min_page_down(start)); p && p->node.key < end;
         p = first_from(p->node.key + 1))
        if (p->fragments && !visit(p))
            return false;
    return true;
}

static bool stop(page *p)
{
    (void)p;
    return false;
}

bool gflops_pages_concern(uintptr_t start, uintptr_t end)
{
    return gflops_maps_overlap(start, end) || !each_in(start, end, stop);
}

void gflops_pages_drop(uintptr_t start, uintptr_t end)
{
    each_in(start, end, drop);
}

bool gflops_pages_may_be_from(uint64_t inode)
{
    return gflops_inode_set_has(&files, inode);
}

void gflops_pages_drop_file(uint64_t inode)
{
    for (page *p = gflops_pages_may_be_from(inode) ? pages.newest : NULL; p; p = p->older)
        if (p->inode == inode && !p->is_mutable)
            drop(p);
}

static bool has_copy(const page *p)
{
    return p->fragments && !p->is_mutable;
}

static void keep_if_same(page *p, const uint8_t *bytes)
{
    if (memcmp(p->copy + p->low, bytes, p->high - p->low) != 0)
        drop(p);
}

/* The same bytes from another file would be counted right, but under the old file's name. */
static void drop_unmapped(uintptr_t below)
{
    for (page *p = pages.newest; p; p = p->older) {
        gflops_mapping now = {0};
        if (!p->fragments || p->node.key >= below)
            continue;
        if (!gflops_maps_recall(p->node.key, &now) || now.is_mutable != p->is_mutable ||
            now.module != p->module || now.inode != p->inode)
            drop(p);
        else
            p->from_file = now.from_file;
    }
}

/* The kernel reads them, since they may be gone. It pins each remote page, but copies from local
 * ones directly, so writing them to the buffer is several times quicker than reading them into it.
 */
static bool compare_batch(pid_t tid, page **batch, size_t count)
{
    struct iovec code[BATCH], buffer = {fetched, 0};
    for (size_t i = 0; i < count; i++) {
        code[i] = (struct iovec){(void *)(batch[i]->node.key + batch[i]->low),
                                 batch[i]->high - batch[i]->low};
        buffer.iov_len += code[i].iov_len;
    }
    if (GFLOPS_SYSCALL(process_vm_writev, tid, code, count, &buffer, 1, 0) != (long)buffer.iov_len)
        return false;
    const uint8_t *at = fetched;
    for (size_t i = 0; i < count; i++) {
        keep_if_same(batch[i], at);
        at += batch[i]->high - batch[i]->low;
    }
    return true;
}

static bool compare_in_batches(pid_t tid)
{
    page *batch[BATCH] = {0};
    size_t count = 0;
    for (page *p = pages.newest; p; p = p->older) {
        if (!has_copy(p))
            continue;
        batch[count++] = p;
        if (count == BATCH && !compare_batch(tid, batch, count))
            return false;
        count %= BATCH;
    }
    return count == 0 || compare_batch(tid, batch, count);
}

/* A page that is mapped may still not be there, as when its file has been cut short. */
static void compare_singly(void)
{
    for (page *p = pages.newest; p; p = p->older) {
        if (!has_copy(p))
            continue;
        if (gflops_kernel_read(fetched, p->node.key + p->low, p->high - p->low))
            keep_if_same(p, fetched);
        else
            drop(p);
    }
}

/* Of those that are from no file and do not check their source; or 0. */
static uintptr_t highest_generated(void)
{
    uintptr_t highest = 0;
    for (const page *p = pages.newest; p; p = p->older)
        if (has_copy(p) && !p->from_file && p->node.key > highest)
            highest = p->node.key;
    return highest;
}

/* Also takes those without fragments off the list, which each span's start goes through. */
static void drop_expired(void)
{
    for (page **at = &pages.newest, *p; (p = *at);) {
        if (p->fragments && pages.listed_count > FEW_PAGES && --p->comparisons_left == 0) {
            p->expiries++;
            drop(p);
        }
        if (p->fragments) {
            at = &p->older;
            continue;
        }
        *at = p->older;
        p->listed = false;
        pages.listed_count--;
        if (p->copy) {
            *(void **)p->copy = pages.spare_copies;
            pages.spare_copies = p->copy;
            p->copy = NULL;
        }
    }
}

bool gflops_pages_are_mapped_as_before(void)
{
    const uint64_t alias = GFLOPS_QUERY_WRITABLE | GFLOPS_QUERY_SHARED | GFLOPS_QUERY_OR_NEXT;
    const uint64_t code = GFLOPS_QUERY_READABLE | GFLOPS_QUERY_EXECUTABLE;
    long status, fd = GFLOPS_SYSCALL(openat, AT_FDCWD, GFLOPS_OWN_MAPS, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    gflops_maps_query found = {0};
    do
        status = gflops_maps_ask(fd, found.end, alias, &found);
    while (status == 0 && !gflops_pages_may_be_from(found.inode));

    bool same = status == -ENOENT;
    for (const page *p = pages.newest; same && p; p = p->older) {
        if (!p->fragments)
            continue;
        bool is_known = p->node.key >= found.start && p->node.key < found.end;
        same = (is_known || gflops_maps_ask(fd, p->node.key, code, &found) == 0) &&
               found.inode == p->inode && (p->is_mutable || found.flags == code);
    }
    GFLOPS_SYSCALL(close, fd);
    return same;
}

void gflops_pages_revalidate(pid_t tid, bool thorough, uint64_t other_pages)
{
    drop_expired();
    gflops_maps_invalidate();
    uintptr_t known = gflops_maps_update(thorough ? UINTPTR_MAX : highest_generated(), other_pages);
    drop_unmapped(known);
    if (compare_in_batches(tid))
        return;
    if (known != UINTPTR_MAX)
        drop_unmapped(gflops_maps_update(UINTPTR_MAX, 0));
    if (!compare_in_batches(tid))
        compare_singly();
}

void gflops_pages_clear(void)
{
    gflops_arena_free(&pages.arena);
    memset(&pages, 0, sizeof pages);
}
