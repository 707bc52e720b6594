/* gflops-loader: does for a program what the kernel's exec would, and starts it under the tracer.
 *
 * The program gets its own dynamic loader and libc, and the process's first stack and heap. The
 * loader's libc is not used again, but for Zydis's copies of memory. */
#include "instrument/tracer/core/backend.h"
#include "instrument/tracer/loader/exec.h"
#include "instrument/tracer/loader/image.h"
#include "instrument/tracer/loader/segments.h"

#include <alloca.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define EXIT_CANNOT_RUN 126

typedef struct handover {
    int fd;
    uint64_t image, signal_mask;
    char shared_counters[sizeof gflops_own.shared_counters->path];
    const char *name;
} handover;

typedef struct launch {
    handover given;
    size_t argc, envc;
    char **argv, **envp;
    const Elf64_auxv_t *auxv;
    char *strings_end; /* of the environment */
    gflops_elf elf;
    gflops_loaded program, interpreter;
} launch;

static const gflops_tracer tracer = {GFLOPS_TRACER_VERSION, gflops_backend_gate};

static bool parse_handover(const char *text, handover *given)
{
    int name_at = 0;
    unsigned long image = 0, mask = 0;
    /* NOLINTNEXTLINE(cert-err34-c): written by this same program */
    if (sscanf(text, GFLOPS_HANDOVER "%d %lu %lu %63s%n", &given->fd, &image, &mask,
               given->shared_counters, &name_at) != 4 ||
        text[name_at] != ' ')
        return false;
    given->image = image;
    given->signal_mask = mask;
    given->name = text + name_at + 1;
    return true;
}

static bool take_environment(launch *l)
{
    while (l->envp[l->envc])
        l->envc++;
    l->auxv = (const Elf64_auxv_t *)(l->envp + l->envc + 1);
    if (l->envc == 0 || !parse_handover(l->envp[--l->envc], &l->given))
        return false;
    l->strings_end = l->envp[l->envc];
    l->envp[l->envc] = NULL;
    for (char **variable = l->envp; *variable; variable++)
        if (gflops_exec_is_disguised(*variable))
            **variable = (char)(**variable ^ GFLOPS_ESCAPE_BIT);
    return true;
}

static bool open_shared_counters(const launch *l)
{
    gflops_own.shared_counters = gflops_shared_counters_open(l->given.shared_counters);
    if (!gflops_own.shared_counters)
        return false;
    gflops_own.offset = l->given.image;
    gflops_own.image = gflops_shared_counters_map(gflops_own.shared_counters, l->given.image,
                                                  sizeof(gflops_image), NULL);
    return gflops_own.image != NULL;
}

static bool load(launch *l)
{
    if (gflops_elf_read(l->given.fd, &l->elf) != 0 || !gflops_segments_map(&l->elf, &l->program))
        return false;
    char path[PATH_MAX];
    if (!gflops_elf_interpreter(&l->elf, path))
        return true;
    gflops_elf interpreter;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool loaded = fd >= 0 && gflops_elf_read(fd, &interpreter) == 0 &&
                  gflops_segments_map(&interpreter, &l->interpreter);
    if (fd >= 0)
        close(fd);
    return loaded;
}

static void find_own_program(const launch *l)
{
    char link[64];
    gflops_append_number(gflops_append_text(link, "/proc/self/fd/"), (uint64_t)l->given.fd);
    if (readlink(link, gflops_own.program, sizeof gflops_own.program - 1) > 0)
        memcpy(gflops_own.image->program, gflops_own.program, sizeof gflops_own.program);
}

static uint64_t aux_value(const launch *l, const Elf64_auxv_t *entry)
{
    switch (entry->a_type) {
    case AT_PHDR:
        return l->program.headers;
    case AT_PHNUM:
        return l->elf.header.e_phnum;
    case AT_BASE:
        return l->interpreter.bias;
    case AT_ENTRY:
        return l->program.entry;
    case AT_EXECFN:
        return (uintptr_t)l->given.name;
    default:
        return entry->a_un.a_val;
    }
}

static size_t count_aux(const launch *l)
{
    size_t count = 0;
    while (l->auxv[count].a_type != AT_NULL)
        count++;
    return count;
}

/* Returns where the auxiliary vector begins. */
static uint64_t *write_vectors(const launch *l, uint64_t *at)
{
    *at++ = l->argc;
    memcpy(at, l->argv, (l->argc + 1) * sizeof *at);
    at += l->argc + 1;
    memcpy(at, l->envp, (l->envc + 1) * sizeof *at);
    at += l->envc + 1;
    uint64_t *auxv = at;
    for (const Elf64_auxv_t *entry = l->auxv; entry->a_type != AT_NULL; entry++) {
        *at++ = entry->a_type;
        *at++ = aux_value(l, entry);
    }
    const uint64_t ending[] = {GFLOPS_AT_TRACER, (uintptr_t)&tracer, AT_NULL, 0};
    memcpy(at, ending, sizeof ending);
    return auxv;
}

/* For /proc/self/environ, auxv and stat. A kernel that cannot shows the loader's. */
static void inform_kernel(const launch *l, const uint64_t *stack, uint64_t *auxv)
{
    uintptr_t heap = (uintptr_t)GFLOPS_SYSCALL(brk, 0);
    uintptr_t variables = (uintptr_t)(l->envc ? l->envp[0] : l->strings_end);
    struct prctl_mm_map map = {
        .start_code = l->program.start,
        .end_code = l->program.end,
        .start_data = l->program.end,
        .end_data = l->program.end,
        .start_brk = heap,
        .brk = heap,
        .start_stack = (uintptr_t)stack,
        .arg_start = (uintptr_t)l->argv[0],
        .arg_end = variables,
        .env_start = variables,
        .env_end = (uintptr_t)l->strings_end,
        .auxv = (__u64 *)auxv,
        .auxv_size = (uint32_t)(count_aux(l) * sizeof *l->auxv),
        .exe_fd = UINT32_MAX,
    };
    GFLOPS_SYSCALL(prctl, PR_SET_MM, PR_SET_MM_MAP, &map, sizeof map);
    GFLOPS_SYSCALL(prctl, PR_SET_NAME, basename(l->given.name));
    if (l->program.runs_stack)
        GFLOPS_SYSCALL(mprotect, gflops_page_down((uintptr_t)l->strings_end), gflops_page_size,
                       PROT_READ | PROT_WRITE | PROT_EXEC | PROT_GROWSDOWN);
}

/* Nothing returns to this frame, so the program's stack begins in it. */
static _Noreturn void start(const launch *l, gflops_task *task)
{
    const size_t alignment = 16;
    size_t words = l->argc + l->envc + 3 + 2 * (count_aux(l) + 2);
    uintptr_t room = (uintptr_t)alloca(words * sizeof(uint64_t) + alignment);
    uint64_t *stack = (uint64_t *)((room + alignment - 1) & -alignment);
    inform_kernel(l, stack, write_vectors(l, stack));
    close(l->given.fd);
    task->cpu.deferred = ~l->given.signal_mask;
    gflops_backend_run(task, l->interpreter.entry ?: l->program.entry, (uintptr_t)stack);
}

static int run_natively(const launch *l)
{
    if (gflops_own.image) {
        gflops_own.image->obstacle = GFLOPS_OBSTACLE_NO_ROOM;
        gflops_own.image->state = GFLOPS_IMAGE_NATIVE;
    }
    fcntl(l->given.fd, F_SETFD, FD_CLOEXEC);
    GFLOPS_SYSCALL(rt_sigprocmask, SIG_SETMASK, &l->given.signal_mask, NULL, sizeof(uint64_t));
    fexecve(l->given.fd, l->argv, l->envp);
    perror("gflops-loader: cannot run the program");
    return EXIT_CANNOT_RUN;
}

int main(int argc, char **argv, char **envp)
{
    launch l = (launch){.argc = (size_t)argc, .argv = argv, .envp = envp};
    if (!take_environment(&l)) {
        fputs("gflops-loader is a part of 'gflops run', and is not run by hand\n", stderr);
        return EXIT_CANNOT_RUN;
    }
    if (!open_shared_counters(&l) || !load(&l))
        return run_natively(&l);
    find_own_program(&l);
    gflops_task *task = gflops_image_start();
    if (!task)
        return run_natively(&l);
    start(&l, task);
}
