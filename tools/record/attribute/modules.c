#include "tools/record/attribute/modules.h"

#include "tools/record/reader/binary.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define JIT_PATH "[jit]"
#define DELETED " (deleted)"
#define MAX_JITS (GFLOPS_ATTRIBUTE_MAX_MODULES / 2)

/* The module that a mapping last stood for. */
typedef struct latest_module {
    uint64_t inode; /* or a JIT's process */
    uint32_t path;
    gflops_module_id id;
} latest_module;

typedef struct object_key {
    uint64_t hash;
} object_key;

static const char *const fixed_paths[GFLOPS_FIRST_OWN_MODULE] = {
    [GFLOPS_MODULE_UNKNOWN] = "[unknown]",
    [GFLOPS_MODULE_KERNEL] = "[kernel]",
    [GFLOPS_MODULE_OTHER] = "[other]",
    [GFLOPS_MODULE_ANY_JIT] = JIT_PATH,
};

bool gflops_modules_init(gflops_modules *modules)
{
    struct rlimit descriptors = {0};
    getrlimit(RLIMIT_NOFILE, &descriptors);
    *modules = (gflops_modules){
        .items = calloc(GFLOPS_ATTRIBUTE_MAX_MODULES, sizeof *modules->items),
        .paths = gflops_texts_new(),
        .latest = GFLOPS_SET_OF(latest_module, path),
        .object_keys = GFLOPS_SET_OF(object_key, hash),
        .spare_descriptors = descriptors.rlim_cur / 2,
    };
    if (!modules->items)
        return false;
    for (size_t i = 0; i < GFLOPS_FIRST_OWN_MODULE; i++)
        modules->items[modules->count++] = (gflops_code_module){.path = fixed_paths[i], .fd = -1};
    return true;
}

static void free_module(const gflops_code_module *module)
{
    if (module->fd >= 0)
        close(module->fd);
    for (size_t i = 0; i < module->jit.dump_count; i++)
        close(module->jit.dumps[i]);
    for (size_t i = 0; i < module->jit.object_count; i++)
        free(module->jit.objects[i].bytes);
    free(module->jit.objects);
}

void gflops_modules_free(gflops_modules *modules)
{
    for (uint32_t i = 0; i < modules->count; i++)
        free_module(&modules->items[i]);
    gflops_set_free(&modules->object_keys);
    free(modules->items);
    gflops_texts_free(&modules->paths);
    gflops_set_free(&modules->latest);
}

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

static bool is_unchanged(const struct stat *then, const struct stat *now)
{
    return then->st_dev == now->st_dev && then->st_ino == now->st_ino &&
           then->st_size == now->st_size && nanoseconds(then->st_mtim) == nanoseconds(now->st_mtim);
}

/* A date in the future is a file server's clock, and no news. */
static bool was_written_since(const struct stat *status, uint64_t monotonic)
{
    struct timespec steady, wall;
    clock_gettime(CLOCK_REALTIME, &wall);
    clock_gettime(CLOCK_MONOTONIC, &steady);
    int64_t since = nanoseconds(wall) - (nanoseconds(steady) - (int64_t)monotonic);
    int64_t written = nanoseconds(status->st_mtim);
    return written > since && written <= nanoseconds(wall);
}

/* On an overlay, fstat and /proc/PID/maps can give one file different numbers. */
static uint64_t inode_in_maps(int fd)
{
    void *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0);
    if (page == MAP_FAILED)
        return 0;
    FILE *maps = fopen("/proc/self/maps", "re");
    uint64_t found = 0, start, inode;
    while (maps && !found &&
           fscanf(maps, "%" SCNx64 "-%*x %*s %*s %*s %" SCNu64 "%*[^\n]", &start, &inode) == 2)
        if (start == (uintptr_t)page)
            found = inode;
    if (maps)
        fclose(maps);
    munmap(page, 1);
    return found;
}

static int open_by_name(const char *path, uint64_t inode, struct stat *status)
{
    int fd = gflops_open_regular(path, status);
    if (fd >= 0 && status->st_ino != inode && inode_in_maps(fd) != inode) {
        close(fd);
        return -1;
    }
    return fd;
}

/* A living process still has its program, and perhaps a library that it loaded by descriptor. Only
 * a privileged user may follow map_files. */
static int open_through_process(const gflops_code_mapping *mapping, struct stat *status)
{
    char pattern[64];
    snprintf(pattern, sizeof pattern, "/proc/%d/{exe,map_files/*,fd/*}", mapping->pid);
    glob_t links;
    if (glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &links) != 0)
        return -1;

    int fd = -1;
    for (size_t i = 0; i < links.gl_pathc && fd < 0; i++)
        if (stat(links.gl_pathv[i], status) == 0 && status->st_ino == mapping->inode)
            fd = open_by_name(links.gl_pathv[i], mapping->inode, status);
    globfree(&links);
    return fd;
}

static int open_mapped(const gflops_code_mapping *mapping, const char *path, struct stat *status)
{
    int fd = open_by_name(path, mapping->inode, status);
    if (fd < 0 && !mapping->ended) {
        char inside[PATH_MAX + 32];
        snprintf(inside, sizeof inside, "/proc/%d/root%s", mapping->pid, path);
        fd = open_by_name(inside, mapping->inode, status);
    }
    if (fd < 0 && !mapping->ended)
        fd = open_through_process(mapping, status);
    return fd;
}

static void hold_file(gflops_modules *modules, gflops_code_module *module,
                      const gflops_code_mapping *mapping)
{
    int fd = open_mapped(mapping, module->path, &module->status);
    if (fd < 0 || (mapping->ended && was_written_since(&module->status, mapping->ended)))
        module->kind = GFLOPS_MODULE_LOST_FILE;

    if (module->kind == GFLOPS_MODULE_FILE && modules->spare_descriptors > 0) {
        modules->spare_descriptors--;
        module->fd = fd;
    } else if (fd >= 0) {
        close(fd);
    }
}

/* A file that is held cannot lose its inode to another, but it can be written over. */
static bool is_current(const gflops_code_module *module, const gflops_code_mapping *mapping)
{
    struct stat now;
    if (module->kind == GFLOPS_MODULE_LOST_FILE)
        return stat(module->path, &now) != 0 || now.st_ino != mapping->inode ||
               (mapping->ended && was_written_since(&now, mapping->ended));
    if (module->kind != GFLOPS_MODULE_FILE)
        return true;
    if ((module->fd >= 0 ? fstat(module->fd, &now) : stat(module->path, &now)) != 0)
        return true;
    return is_unchanged(&module->status, &now);
}

static bool is_jitdump(const char *path)
{
    return path && strstr(path, "/jit-") &&
           fnmatch("jit-+([0-9]).dump?( ?deleted?)", basename(path), FNM_EXTMATCH) == 0;
}

/* Julia maps its code twice where it may not write to /proc/self/mem, and .NET always. */
bool gflops_path_is_generated(const char *path)
{
    return !path || !*path || is_jitdump(path) || strstr(path, "/memfd:julia-codegen") == path ||
           strstr(path, "/memfd:doublemapper") == path;
}

static gflops_module_kind kind_of(const char *path)
{
    if (gflops_path_is_generated(path))
        return GFLOPS_MODULE_JIT;
    if (strcmp(path, "[vdso]") == 0)
        return GFLOPS_MODULE_VDSO;
    return *path == '/' ? GFLOPS_MODULE_FILE : GFLOPS_MODULE_OPAQUE;
}

static void copy_plain_path(char plain[PATH_MAX], const char *path)
{
    snprintf(plain, PATH_MAX, "%s", path);
    size_t length = strlen(plain), mark = strlen(DELETED);
    if (length > mark && strcmp(plain + length - mark, DELETED) == 0)
        plain[length - mark] = '\0';
}

static gflops_module_id find_or_add(gflops_modules *modules, const gflops_code_mapping *mapping)
{
    gflops_module_kind kind = kind_of(mapping->path);
    bool is_jit = kind == GFLOPS_MODULE_JIT;
    gflops_module_id overflow = is_jit ? GFLOPS_MODULE_ANY_JIT : GFLOPS_MODULE_OTHER;
    bool has_room = modules->count < GFLOPS_ATTRIBUTE_MAX_MODULES &&
                    !(is_jit && modules->jit_count == MAX_JITS);

    char path[PATH_MAX];
    copy_plain_path(path, is_jit ? JIT_PATH : mapping->path);
    latest_module key = {
        .inode = is_jit ? (uint64_t)mapping->pid : mapping->inode,
        .path = has_room ? gflops_texts_get(&modules->paths, path)
                         : gflops_texts_find(&modules->paths, path),
    };
    uint32_t number = gflops_set_get(&modules->latest, &key, has_room ? GFLOPS_SET_MAX : 0);
    if (!key.path || !number)
        return overflow;

    latest_module *latest = gflops_set_item(&modules->latest, number);
    if (latest->id && is_current(&modules->items[latest->id], mapping))
        return latest->id;
    if (!has_room)
        return overflow;

    latest->id = modules->count++;
    modules->jit_count += is_jit;
    gflops_code_module *module = &modules->items[latest->id];
    *module = (gflops_code_module){
        .kind = kind,
        .path = gflops_texts_item(&modules->paths, key.path),
        .jit.pid = mapping->pid,
        .fd = -1,
    };
    if (kind == GFLOPS_MODULE_FILE)
        hold_file(modules, module, mapping);
    if (module->kind != GFLOPS_MODULE_FILE || module->status.st_ino == mapping->inode)
        return latest->id;

    /* On an overlay the tracer may know the file by its other number. */
    key.inode = module->status.st_ino;
    uint32_t other = gflops_set_get(&modules->latest, &key, GFLOPS_SET_MAX);
    latest = gflops_set_item(&modules->latest, number);
    latest_module *twin = other ? gflops_set_item(&modules->latest, other) : latest;
    if (twin->id && is_unchanged(&modules->items[twin->id].status, &module->status))
        latest->id = twin->id;
    return twin->id = latest->id;
}

gflops_jit *gflops_modules_jit(gflops_modules *modules, pid_t pid)
{
    gflops_module_id id = find_or_add(modules, &(gflops_code_mapping){pid, .path = ""});
    return id == GFLOPS_MODULE_ANY_JIT ? NULL : &modules->items[id].jit;
}

static void hold_jitdump(gflops_modules *modules, const gflops_code_mapping *mapping)
{
    gflops_jit *jit = gflops_modules_jit(modules, mapping->pid);
    if (!jit || jit->dump_count == GFLOPS_MAX_JITDUMPS || modules->spare_descriptors == 0)
        return;
    char path[PATH_MAX];
    copy_plain_path(path, mapping->path);
    struct stat status;
    int fd = open_mapped(mapping, path, &status);
    if (fd >= 0) {
        modules->spare_descriptors--;
        jit->dumps[jit->dump_count++] = fd;
    }
}

gflops_module_id gflops_modules_get(gflops_modules *modules, const gflops_code_mapping *mapping)
{
    if (is_jitdump(mapping->path))
        hold_jitdump(modules, mapping);
    return find_or_add(modules, mapping);
}

bool gflops_module_is_readable(const gflops_code_module *module)
{
    return module->kind != GFLOPS_MODULE_OPAQUE && module->kind != GFLOPS_MODULE_LOST_FILE;
}

int gflops_module_open(const gflops_code_module *module)
{
    struct stat now;
    int fd = module->fd >= 0 ? fcntl(module->fd, F_DUPFD_CLOEXEC, 0)
                             : gflops_open_regular(module->path, &now);
    if (fd >= 0 && (fstat(fd, &now) != 0 || !is_unchanged(&module->status, &now))) {
        close(fd);
        return -1;
    }
    return fd;
}
