#include "instrument/tracer/linux/origins.h"

#include "instrument/tracer/base/program.h"
#include "instrument/tracer/interface/tracer.h"

#include <fcntl.h>

#define DELETED " (deleted)"
#define BUCKET_BITS 12
#define EARLY_MODULES 256

static gflops_arena arena;
static struct {
    gflops_extent extent;
    GFLOPS_SPARSE const gflops_origin *origins[GFLOPS_MAX_MODULES];
} * table;
static uint32_t count = 1;
static uint32_t buckets[1 << BUCKET_BITS];

static size_t plain_length(const char *path)
{
    size_t length = 0;
    while (path[length] && !(gflops_text_begins(path + length, DELETED) &&
                             path[length + sizeof DELETED - 1] == '\0'))
        length++;
    return length;
}

/* A linker that writes a file anew often gets the old one's inode. The build id comes from memory,
 * since asking about the path is slow on a cluster's file system. */
static gflops_file_head examine(const char *path, uintptr_t head)
{
    static uint8_t bytes[GFLOPS_FILE_HEAD_BYTES];
    if (!head || !gflops_kernel_read(bytes, head, sizeof bytes))
        return (gflops_file_head){0};
    gflops_file_head found = gflops_file_head_read(bytes, sizeof bytes);
    struct stat status = {0};
    if (found.is_elf && !*found.id.text && *path == '/' &&
        GFLOPS_SYSCALL(newfstatat, AT_FDCWD, path, &status, 0) == 0)
        found.id = gflops_file_id_of_status(&status);
    return found;
}

static uint32_t *bucket_of(const char *path, uintptr_t base)
{
    uint64_t hash = base;
    for (size_t i = 0, length = plain_length(path); i < length; i++)
        hash = (hash + (uint8_t)path[i]) * 0x9e3779b97f4a7c15;
    return &buckets[hash >> (64 - BUCKET_BITS)];
}

static const gflops_origin *find_latest(const char *path, uintptr_t base, uint32_t *number)
{
    for (*number = *bucket_of(path, base); *number; *number = table->origins[*number]->same_bucket)
        if (table->origins[*number]->base == base &&
            gflops_text_begins(path, table->origins[*number]->path))
            return table->origins[*number];
    return NULL;
}

/* A runtime may map a part of its own code a second time, without the file's head, as V8 does. */
static const gflops_origin *find_first_mapping(const char *path, uint64_t inode)
{
    for (uint32_t number = 1; number < count && number < EARLY_MODULES; number++) {
        const gflops_origin *origin = table->origins[number];
        if (origin->is_elf && origin->inode == inode && gflops_text_begins(path, origin->path))
            return origin;
    }
    return NULL;
}

uint32_t gflops_origin_get(const char *path, uint64_t inode, uintptr_t base, uintptr_t head,
                           uintptr_t start, uintptr_t end)
{
    if (inode == 0 && !gflops_text_begins(path, "[vdso]"))
        return 0;
    gflops_file_head now = examine(path, head);
    uint32_t known;
    const gflops_origin *latest = find_latest(path, base, &known);
    if (latest &&
        (*now.id.text ? memcmp(&now.id, &latest->id, sizeof now.id) == 0 : latest->inode == inode))
        return known;

    size_t length = plain_length(path);
    table = table ?: gflops_sparse_new(sizeof *table, GFLOPS_ARCH_MAX_PAGE);
    gflops_origin *origin =
        table && gflops_sparse_grow(table->origins, sizeof table->origins, &table->extent,
                                    (count + 1) * sizeof(void *))
            ? gflops_arena_take(&arena, sizeof *origin + length + 1)
            : NULL;
    if (!origin ||
        (gflops_program && !gflops_program->add_module(count, path, inode, base, start, end))) {
        /* Its code passes for generated, which matters only where functions are counted. */
        if (gflops_program)
            gflops_program->note_undercount(GFLOPS_UNDERCOUNT_LIMIT);
        return 0;
    }
    *origin = (gflops_origin){
        base, inode, now.is_elf, head - now.address, now.id, *bucket_of(path, base), head};
    const gflops_origin *first = head ? NULL : find_first_mapping(path, inode);
    if (first) {
        origin->is_elf = true;
        origin->bias = base + (first->bias - first->base);
        origin->id = first->id;
    }
    memcpy(origin->path, path, length);
    table->origins[count] = origin;
    *bucket_of(path, base) = count;
    return count++;
}

const gflops_origin *gflops_origin_of(uint32_t module)
{
    return module ? table->origins[module] : NULL;
}
