/* A runtime that tells of its code: registering gdb|jitdump OBJECT...
 *
 * Each object has one function, `double f(long n)`, in a .text that needs no relocation. Each is
 * loaded at an address of its own, or with REUSE set at the same one; called with 1000; and freed.
 */
#include "machine_code.h"

#include <elf.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE sysconf(_SC_PAGESIZE)

typedef struct entry {
    struct entry *next, *previous;
    const void *object;
    uint64_t size;
} entry;

static volatile struct {
    uint32_t version, action;
    entry *changed, *first;
} __jit_debug_descriptor = {.version = 1};

static void *new_pages(size_t size, int protection)
{
    return mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* The second entry is damaged, and its page shows when the first has been read. */
static void register_and_wait(const void *object, size_t size)
{
    static entry first, second;
    void *page = new_pages(PAGE, PROT_READ);
    first = (entry){&second, NULL, object, size};
    second = (entry){NULL, &first, page, PAGE};
    __jit_debug_descriptor.first = &first;
    unsigned char was_read = 0;
    for (int tries = 0; tries < 20000 && mincore(page, PAGE, &was_read) == 0 && !was_read; tries++)
        usleep(1000);
    __jit_debug_descriptor.first = NULL;
}

static void dump(const void *code, size_t size, const char *name, uint32_t machine)
{
    static int fd;
    uint32_t pid = (uint32_t)getpid();
    if (!fd) {
        char path[4096];
        snprintf(path, sizeof path, "%s/jit-%u.dump", getenv("JITDUMPDIR") ?: ".", pid);
        fd = open(path, O_RDWR | O_CREAT, 0600);
        const uint32_t header[10] = {0x4A695444, 1, sizeof header, machine, 0, pid};
        if (mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0) == MAP_FAILED ||
            write(fd, header, sizeof header) < 0)
            exit(EXIT_FAILURE);
    }
    uint64_t load[] = {0, 0, pid, (uintptr_t)code, (uintptr_t)code, size, 0};
    load[0] = (sizeof load + strlen(name) + 1 + size) << 32;
    if (write(fd, load, sizeof load) < 0 || write(fd, name, strlen(name) + 1) < 0 ||
        write(fd, code, size) < 0)
        exit(EXIT_FAILURE);
}

static void run(const char *way, const char *path, char *code)
{
    static _Alignas(Elf64_Ehdr) char object[1 << 16];
    ssize_t size = read(open(path, O_RDONLY), object, sizeof object);
    Elf64_Shdr *text = (Elf64_Shdr *)(object + ((Elf64_Ehdr *)object)->e_shoff);
    while (!(text->sh_flags & SHF_EXECINSTR))
        text++;
    write_code(code, object + text->sh_offset, text->sh_size);
    text->sh_addr = (uintptr_t)code;
    if (strcmp(way, "gdb") == 0)
        register_and_wait(object, (size_t)size);
    else
        dump(code, text->sh_size, path, ((Elf64_Ehdr *)object)->e_machine);
    ((double (*)(long))(void *)code)(1000);
}

int main(int argc, char **argv)
{
    if (getenv("IN_CHILD") && fork() > 0)
        return wait(NULL) < 0;
    char *code = new_pages((size_t)argc * PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
    for (int i = 2; i < argc; i++)
        run(argv[1], argv[i], code + (getenv("REUSE") ? 0 : i * PAGE));
}
