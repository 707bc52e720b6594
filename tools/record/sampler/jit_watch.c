/* A runtime keeps a list of ELF objects at its symbol __jit_debug_descriptor, with the newest
 * first. A debugger stops it at each change. We only read its memory, which disturbs nothing and
 * works without the tracer, but the list may change under us. Files are read and not mapped, since
 * they may be cut short meanwhile. */
#include "tools/record/sampler/jit_watch.h"

#include "lib/base/array.h"
#include "tools/record/attribute/store.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define DESCRIPTOR_NAME "__jit_debug_descriptor"
#define MAX_BYTES_OF_ALL_OBJECTS (UINT64_C(1) << 30)

typedef struct descriptor {
    uint32_t version, action;
    uint64_t changed, first;
} descriptor;

typedef struct entry {
    uint64_t next, previous, object, size;
} entry;

static bool read_at(int fd, uint64_t offset, void *bytes, size_t size)
{
    return pread(fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

/* C++ has many constants of the descriptor's size, whose names are not worth a read each. */
static uint64_t find_in_table(int fd, const Elf64_Shdr *table, const Elf64_Shdr *names,
                              const Elf64_Phdr *constants)
{
    static Elf64_Sym symbols[4096];

    for (uint64_t at = 0; at < table->sh_size; at += sizeof symbols) {
        size_t count = MIN(table->sh_size - at, sizeof symbols) / sizeof *symbols;
        if (!read_at(fd, table->sh_offset + at, symbols, count * sizeof *symbols))
            break;
        char name[sizeof DESCRIPTOR_NAME];
        for (const Elf64_Sym *s = symbols; s < symbols + count; s++)
            if (s->st_size == sizeof(descriptor) && ELF64_ST_TYPE(s->st_info) == STT_OBJECT &&
                s->st_shndx != SHN_UNDEF &&
                s->st_value - constants->p_vaddr >= constants->p_memsz &&
                read_at(fd, names->sh_offset + s->st_name, name, sizeof name) &&
                memcmp(name, DESCRIPTOR_NAME, sizeof name) == 0)
                return s->st_value;
    }
    return 0;
}

/* How far the descriptor is from the base of the file's code; 0 if it has none. */
static uint64_t find_descriptor(int fd)
{
    Elf64_Ehdr header;
    Elf64_Phdr segments[64], code = {0}, constants = {0};
    Elf64_Shdr sections[128];
    if (!read_at(fd, 0, &header, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_phnum > LENGTH(segments) || header.e_shnum > LENGTH(sections) ||
        !read_at(fd, header.e_phoff, segments, header.e_phnum * sizeof *segments) ||
        !read_at(fd, header.e_shoff, sections, header.e_shnum * sizeof *sections))
        return 0;
    for (size_t i = header.e_phnum; i-- > 0;) {
        if (segments[i].p_type == PT_LOAD && segments[i].p_flags & PF_X)
            code = segments[i];
        if (segments[i].p_type == PT_GNU_RELRO)
            constants = segments[i];
    }
    uint64_t address = 0;
    for (const Elf64_Shdr *s = sections; s < sections + header.e_shnum && !address; s++)
        if ((s->sh_type == SHT_DYNSYM || s->sh_type == SHT_SYMTAB) && s->sh_link < header.e_shnum)
            address = find_in_table(fd, s, &sections[s->sh_link], &constants);
    return address ? address - code.p_vaddr + code.p_offset : 0;
}

static uint64_t descriptor_of(gflops_code_module *module)
{
    if (module->kind == GFLOPS_MODULE_FILE && !module->was_searched) {
        module->was_searched = true;
        int fd = gflops_module_open(module);
        if (fd >= 0) {
            module->jit_descriptor = find_descriptor(fd);
            close(fd);
        }
    }
    return module->jit_descriptor;
}

/* A new object can get the memory of a freed one, so its last bytes are part of its key. LLVM puts
 * the names and the section headers there. */
static bool find_key(int memory, const entry *e, pid_t pid, uint64_t *key)
{
    uint8_t tail[8192];
    size_t size = MIN(e->size, sizeof tail);
    if (!read_at(memory, e->object + e->size - size, tail, size))
        return false;
    *key = XXH3_64bits_withSeed(tail, size, e->object ^ (uint64_t)pid << 42);
    return true;
}

/* False if the object changed while it was read. */
static bool copy_object(gflops_modules *modules, gflops_jit *jit, int memory, const entry *e,
                        uint64_t key)
{
    gflops_jit_object *objects =
        e->size <= MAX_BYTES_OF_ALL_OBJECTS - modules->object_bytes
            ? gflops_array_grow(jit->objects, jit->object_count, sizeof *objects)
            : NULL;
    jit->objects = objects ?: jit->objects;
    uint8_t *bytes = objects ? malloc(e->size ?: 1) : NULL;
    uint64_t key_after;
    if (bytes && (!read_at(memory, e->object, bytes, e->size) ||
                  !find_key(memory, e, jit->pid, &key_after) || key_after != key)) {
        free(bytes);
        return false;
    }
    if (!gflops_set_get(&modules->object_keys, &key, GFLOPS_SET_MAX) || !bytes) {
        jit->lacks_objects = true;
        free(bytes);
        return true;
    }
    jit->objects[jit->object_count++] = (gflops_jit_object){bytes, e->size};
    modules->object_bytes += e->size;
    return true;
}

/* Returns whether no new object is left. Links that agree both ways cannot form a circle. */
static bool read_list(gflops_modules *modules, gflops_jit *jit, int memory, uint64_t first)
{
    bool is_whole = true;
    entry e;
    for (uint64_t at = first, previous = 0, key; at; previous = at, at = e.next) {
        if (!read_at(memory, at, &e, sizeof e) || e.previous != previous)
            return false;
        if (!find_key(memory, &e, jit->pid, &key))
            is_whole = false;
        else if (!gflops_set_get(&modules->object_keys, &key, 0))
            is_whole &= copy_object(modules, jit, memory, &e, key);
        else if (!jit->is_behind)
            break;
    }
    return is_whole;
}

void gflops_jit_watch(const gflops_address_space *space, gflops_attribution *attribution)
{
    gflops_modules *modules = &attribution->modules;
    gflops_jit *jit = NULL;
    bool is_behind = false;
    for (size_t i = 0; i < space->area_count; i++) {
        uint64_t offset = descriptor_of(&modules->items[space->areas[i].module]);
        if (!offset)
            continue;
        char path[32];
        snprintf(path, sizeof path, "/proc/%d/mem", space->pid);
        int memory = open(path, O_RDONLY | O_CLOEXEC);
        if (memory < 0)
            return;
        descriptor found;
        if (read_at(memory, space->areas[i].base + offset, &found, sizeof found) &&
            found.version == 1 && found.first && (jit = gflops_modules_jit(modules, space->pid)))
            is_behind |= !read_list(modules, jit, memory, found.first);
        close(memory);
    }
    if (jit)
        jit->is_behind = is_behind;
}
