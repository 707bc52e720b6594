/* A file that gflops run is asked to start: a script's first line, or an ELF file, which is mapped
 * as by the loader and read as for its functions. Nothing of it runs. */
#include "instrument/file_id.h"
#include "instrument/tracer/loader/segments.h"
#include "tests/fuzz/harness.h"
#include "tools/record/reader/binary.h"

#include <sys/mman.h>
#include <unistd.h>

static int lowest_free_descriptor(void)
{
    int fd = dup(STDERR_FILENO);
    close(fd);
    return fd;
}

static void check_script(const gflops_script *script, const uint8_t *data, size_t size)
{
    const char *interpreter = script->interpreter, *argument = script->argument;
    REQUIRE(*interpreter && !strpbrk(interpreter, " \t\n"));
    REQUIRE(memmem(data, size, interpreter, strlen(interpreter)));
    if (!argument)
        return;
    REQUIRE(!strchr(argument, '\n') && memmem(data, size, argument, strlen(argument)));
    REQUIRE(!strchr(" \t", argument[0]) && !strchr(" \t", argument[strlen(argument) - 1]));
}

/* Earlier segments may lie under it. */
static void check_last_segment(const gflops_elf *elf, const gflops_loaded *loaded,
                               const uint8_t *data)
{
    const Elf64_Phdr *last = NULL;
    for (const Elf64_Phdr *s = elf->segments; s < elf->segments + elf->header.e_phnum; s++)
        if (s->p_type == PT_LOAD)
            last = s;
    REQUIRE(last);
    const uint8_t *start = (const uint8_t *)(loaded->bias + last->p_vaddr);
    REQUIRE((uintptr_t)start >= loaded->start && (uintptr_t)start + last->p_memsz <= loaded->end);
    if (!(last->p_flags & PF_R) || !start)
        return;
    REQUIRE(last->p_filesz == 0 || memcmp(start, data + last->p_offset, last->p_filesz) == 0);
    if (last->p_memsz > last->p_filesz && (last->p_flags & PF_W))
        REQUIRE(start[last->p_filesz] == 0 && start[last->p_memsz - 1] == 0);
}

static bool try_mapping(const gflops_elf *elf, const uint8_t *data)
{
    gflops_loaded loaded;
    bool mapped = gflops_segments_map(elf, &loaded);
    if (mapped)
        check_last_segment(elf, &loaded, data);
    if (loaded.end > loaded.start)
        munmap((void *)loaded.start, loaded.end - loaded.start);
    return mapped;
}

static void try_reading(const uint8_t *data, size_t size)
{
    gflops_file_head head = gflops_file_head_read(data, size);
    REQUIRE(strlen(head.id.text) == strspn(head.id.text, "0123456789abcdef"));

    gflops_binary binary = {data, size, -1, .path = "input"};
    if (!gflops_binary_is_elf(&binary))
        return;
    size_t count;
    gflops_address_range *ranges =
        gflops_binary_unwound(&binary, (gflops_address_range){0}, &count);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *bytes = gflops_binary_bytes(&binary, ranges[i]);
        REQUIRE(!bytes || (bytes >= data &&
                           ranges[i].end - ranges[i].start <= size - (size_t)(bytes - data)));
    }
    free(ranges);
}

bool fuzz_one(const uint8_t *data, size_t size)
{
    try_reading(data, size);
    fuzz_write("input", data, size);
    fuzz_write("interpreter", "", 0);

    int free_before = lowest_free_descriptor();
    gflops_target target;
    int verdict = gflops_examine("input", &target);
    bool accepted = target.script_count > 0;
    if (accepted)
        check_script(target.scripts, data, size);
    else if (verdict == 0)
        accepted = try_mapping(&target.elf, data);
    if (verdict == 0)
        close(target.elf.fd);
    REQUIRE(lowest_free_descriptor() == free_before);
    return accepted;
}
